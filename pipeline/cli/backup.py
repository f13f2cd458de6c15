"""`census backup`: one encrypted file that holds the private store."""

from datetime import UTC, datetime
from pathlib import Path

import click

from census.basics.text import count
from pipeline.cli.copy_report import report
from pipeline.cli.output import json_option
from pipeline.settings import load_settings
from resources.backup import back_up


@click.command("backup")
@click.argument("place", metavar="FILE_OR_DIR")
@json_option
def command(place: str, as_json: bool) -> int:
    """Write the private store and the public record to a new, encrypted file. Runs may go on meanwhile.

    This is for a copy of your own. One is also taken unasked, into CENSUS_BACKUP_DIR, after each change.

    The file opens only with the master key, which is not in it: keep that elsewhere. In a folder,
    the backup is named after the time. Exits 1 if the store itself is incomplete, and refuses while a
    rotation of the master key is half done.

    \b
    Example:
      census backup /mnt/backups/
    """
    settings, now = load_settings(), datetime.now(UTC)
    if (path := Path(place)).is_dir() or place.endswith("/"):
        path /= f"census-{now:%Y%m%dT%H%M%SZ}.backup"
    files = back_up(settings, path, now)
    done = (
        f"Wrote {path} and read it back: {count(files['private'], 'private file')} "
        f"and {files['public']:,} public. It opens only with the master key."
    )
    return report(settings, {"file": str(path), "files": files}, done, as_json)
