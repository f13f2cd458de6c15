"""`census read`: the zombie reading of one repository."""

from datetime import UTC, datetime
from pathlib import Path

import click

from census.git.repository import Repository
from census.zombies.model import days_walking
from census.zombies.reading import read_zombies
from pipeline.cli.output import json_option, print_json, say


@click.command("read")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--at", default="HEAD", metavar="REV", help="The commit to read.", show_default=True)
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), help="Count days walking to this day.")
@json_option
def command(path: Path, at: str, as_of: datetime | None, as_json: bool) -> int:
    """Find zombie rules: lines that left the agent instruction files and came back.

    \b
    Example:
      census read . --at v1.2.0
    """
    repo = Repository.open(path)
    reading = read_zombies(repo, repo.resolve(at))
    until = int((as_of.replace(tzinfo=UTC) if as_of else datetime.now(UTC)).timestamp())
    findings = [{**f, "days_walking": days_walking(f, until)} for f in reading["findings"]]
    if as_json:
        print_json({**reading, "findings": findings})
    else:
        say(f"Score: {reading['score']}")
    return 3 if reading["not_scored"] else int(reading["inputs"]["walking"] > 0)
