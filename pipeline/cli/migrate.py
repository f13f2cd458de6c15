"""`census migrate`: from the embedded default to S3."""

import click

from census.basics.text import count
from pipeline.cli.copy_report import report
from pipeline.cli.output import json_option
from pipeline.settings import load_settings
from resources.migration import move_to_buckets


@click.command("migrate")
@json_option
def command(as_json: bool) -> int:
    """Move the stores in CENSUS_HOME to the buckets in CENSUS_PRIVATE_URL and CENSUS_PUBLIC_URL.

    Every byte is compared afterwards. The folders stay, but no command uses them again. If this is
    interrupted, run it again.

    \b
    Example:
      export CENSUS_PRIVATE_URL=s3://census-private CENSUS_PUBLIC_URL=s3://census-public
      CENSUS_MASTER_KEY=$(cat "$CENSUS_HOME/master.key") census migrate
    """
    settings = load_settings()
    files = move_to_buckets(settings)
    done = (
        f"Copied and compared {count(files['private'], 'private file')} and {files['public']:,} public. "
        f"{settings.home}/private and public are closed; remove them once you have a backup of the buckets. "
        "Keep the master key: it is in no bucket and in no backup."
    )
    return report(settings, {"files": files}, done, as_json)
