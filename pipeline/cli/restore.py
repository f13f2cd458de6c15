"""`census restore`: bring back from a backup what the stores lack."""

import shlex
from datetime import UTC, datetime
from pathlib import Path

import click

from census.basics.text import count
from pipeline.cli.copy_report import report
from pipeline.cli.output import json_option
from pipeline.settings import load_settings
from resources.automatic_backups import newest_that_opens
from resources.keys import key_in_file, master_keys, take_spare_key
from resources.restore import restore

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("restore")
@click.argument("path", metavar="[FILE]", type=_FILE, required=False)
@click.option("--public", is_flag=True, help="Also restore the public log, weeks and releases.")
@click.option(
    "--replace", metavar="KEY", multiple=True, help="Replace this damaged private file. A copy of it is kept."
)
@click.option("--old-key", metavar="FILE", type=_FILE, help="The master key from before a rotation.")
@json_option
def command(
    path: Path | None, public: bool, replace: tuple[str, ...], old_key: Path | None, as_json: bool
) -> int:
    """Add from a backup whatever the private store lacks. Nothing newer is lost.

    Without FILE it takes the newest automatic backup. A supplement, FILE.since, is restored with its backup.

    Exits 1 if it refuses, or if something is still missing afterwards, as when the backup is older than the
    last week or ledger event. It refuses a backup that lacks the key with which the public log is signed.

    \b
    Examples:
      census restore --public
      census restore /mnt/backups/census-20260309T040000Z.backup
    """
    settings, key = load_settings(), key_in_file(old_key) if old_key else None
    take_spare_key(settings)
    path = path or newest_that_opens(settings, [*master_keys(settings), *filter(None, [key])])
    again = ["census", "restore", str(path.absolute()), *["--public"] * public]
    again += [word for damaged in replace for word in ("--replace", damaged)]
    again += ["--old-key", str(old_key.absolute())] if old_key else []
    done = restore(
        settings,
        path,
        datetime.now(UTC),
        with_public=public,
        replacing=replace,
        old_key=key,
        command=shlex.join(again),
    )
    words = f"Restored {count(done.written, 'file')} as of {done.made_at}; {done.already_there:,} were there."
    return report(settings, done._asdict(), words, as_json)
