"""The two stores of a deployment."""

from census.errors import CensusError
from census.store import Store
from resources.settings import Settings
from resources.stores.folder import FolderStore


def open_stores(settings: Settings) -> tuple[Store, Store]:
    """The private store and the public one. Opening them writes nothing."""
    if settings.private_url or settings.public_url:
        raise CensusError(
            "This release keeps its stores in CENSUS_HOME alone.",
            "Unset CENSUS_PRIVATE_URL and CENSUS_PUBLIC_URL.",
        )
    return FolderStore(settings.home / "private", private=True), FolderStore(settings.home / "public")
