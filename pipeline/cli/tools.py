"""`census tools`: the tool reading of one repository."""

from pathlib import Path

import click

from census.maintain.sarif import as_sarif
from census.tools.model import contradicted
from census.tools.reading import read_tools
from pipeline.cli.output import json_option, print_json
from pipeline.cli.reports import sarif_option, write_report
from pipeline.cli.target import opened
from pipeline.cli.tools_text import describe, gaps, why_unmeasured


@click.command("tools")
@click.argument("target", metavar="[PATH_OR_REPO]", default=".")
@click.option("--at", default="HEAD", metavar="REV", help="The commit to read.", show_default=True)
@click.option("--all", "every_tool", is_flag=True, help="List every tool, not only the contradicted ones.")
@sarif_option
@json_option
def command(target: str, at: str, every_tool: bool, sarif: Path | None, as_json: bool) -> int:
    """Find agent tools that claim to be read-only but write.

    Give a work tree or a bare repository, by default the current folder, or a public repository's URL or
    owner/name. The Python, TypeScript, JavaScript and Go of one commit are read, and none of it is run.

    Exits 0 if no tool is contradicted, 1 if one is, 2 on an error, and 3 if nothing could be measured.

    \b
    Example:
      census tools . --at v1.2.0 --all
    """
    with opened(target, at) as (repo, commit):
        reading = read_tools(repo, commit)
    found, unmeasured = contradicted(reading), why_unmeasured(reading)
    if sarif:
        notes = [*filter(None, [unmeasured]), *gaps(reading)]
        write_report(sarif, as_sarif([], found, notes, complete=not unmeasured))
    if as_json:
        print_json(reading)
    else:
        describe(reading, every_tool)
    return 3 if unmeasured else int(bool(found))
