"""`census read`: the zombie reading of one repository."""

from datetime import UTC, datetime
from pathlib import Path

import click

from pipeline.cli.output import json_option
from pipeline.cli.read_json import end_of_day, exit_status, print_reading, read
from pipeline.cli.read_text import describe


@click.command("read")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option(
    "--at", "revision", default="HEAD", show_default=True, metavar="REV", help="The commit to read."
)
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Count days walking up to this day, in UTC.  [default: today]",
)
@click.option("--all", "in_full", is_flag=True, help="List every file and every finding in full.")
@json_option
def command(path: Path, revision: str, as_of: datetime | None, in_full: bool, as_json: bool) -> int:
    """Find zombie rules: lines that left the agent instruction files and came back.

    PATH is a work tree or a bare repository, by default the current folder. Only commits are read,
    and nothing in them is run.

    Exits 0 if no zombie is walking, 1 if one is, 2 on an error, and 3 if nothing could be measured.

    \b
    Example:
      census read ~/src/my-agent --at v1.2.0
    """
    reading = read(path, revision)
    until = end_of_day(as_of.replace(tzinfo=UTC).timestamp() if as_of else None)
    if as_json:
        print_reading(reading, until)
    else:
        describe(reading, until, in_full)
    return exit_status(reading)
