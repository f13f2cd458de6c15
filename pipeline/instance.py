"""Where Dagster keeps its runs: DAGSTER_HOME if that is set, or else SQLite inside CENSUS_HOME."""

from pathlib import Path

from census.errors import CensusError
from resources.settings import Settings
from resources.stores.folder import FolderStore

_CONFIG = "dagster.yaml"


def dagster_home(settings: Settings) -> Path:
    """A folder with a dagster.yaml. Without that file Dagster would turn its telemetry on."""
    if settings.dagster_home is None:
        embedded = Path(__file__).with_name("embedded_dagster.yaml").read_bytes()
        FolderStore(settings.home / "dagster", private=True).put_if_absent(_CONFIG, embedded)
        return settings.home / "dagster"
    if not (settings.dagster_home / _CONFIG).is_file():
        raise CensusError(
            f"DAGSTER_HOME is {settings.dagster_home}, which has no {_CONFIG}.",
            "Put the project's dagster.yaml there, or unset DAGSTER_HOME to use the embedded default.",
        )
    return settings.dagster_home
