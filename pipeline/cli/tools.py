"""`census tools`: the tool reading of one repository."""

from pathlib import Path

import click

from census.git.repository import Repository
from census.maintain.check import contradicted
from census.tools.reading import read_tools
from pipeline.cli.output import json_option, print_json
from pipeline.cli.tools_text import describe, why_unmeasured


@click.command("tools")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--at", default="HEAD", metavar="REV", help="The commit to read.", show_default=True)
@click.option("--all", "every_tool", is_flag=True, help="List every tool, not only the contradicted ones.")
@json_option
def command(path: Path, at: str, every_tool: bool, as_json: bool) -> int:
    """Find agent tools that claim to be read-only but write.

    Reads the Python, TypeScript, JavaScript and Go of one commit, and runs none of it. Exits 1 if a tool
    is contradicted, and 3 if nothing could be measured.

    \b
    Example:
      census tools . --at v1.2.0 --all
    """
    repo = Repository.open(path)
    reading = read_tools(repo, repo.resolve(at))
    if as_json:
        print_json(reading)
    else:
        describe(reading, every_tool)
    return 3 if why_unmeasured(reading) else int(bool(contradicted(reading)))
