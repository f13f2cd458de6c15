"""`census tools`: the tool reading of one repository."""

from pathlib import Path

import click

from census.maintain.sarif import as_sarif
from census.maintain.suggestions import suggested
from census.tools.model import misdeclared, unexplained
from census.tools.reading import read_tools
from pipeline.cli.output import json_option, print_json
from pipeline.cli.reports import sarif_option, write_report
from pipeline.cli.suggestions_text import show_suggestions
from pipeline.cli.target import opened
from pipeline.cli.tools_text import describe, gaps, unseen, why_unmeasured


@click.command("tools")
@click.argument("target", metavar="[PATH_OR_REPO]", default=".")
@click.option("--at", default="HEAD", metavar="REV", help="The commit to read.", show_default=True)
@click.option("--all", "every_tool", is_flag=True, help="List every tool, with its operations.")
@click.option("--suggest", is_flag=True, help="Give each undeclared tool the hint that its code supports.")
@sarif_option
@json_option
def command(target: str, at: str, every_tool: bool, suggest: bool, sarif: Path | None, as_json: bool) -> int:
    """Find agent tools that claim to be read-only but write.

    Give a work tree or a bare repository, by default the current folder, or a public repository's URL or
    owner/name. One commit's Python, notebooks, TypeScript, JavaScript, Go, Rust, C#, Java and Kotlin are
    read, and none of it is run.

    Exits 1 if a tool's hint is contradicted and no `census:allow` comment explains it, 2 on an error, 3 if
    nothing could be measured, and otherwise 0.

    \b
    Examples:
      census tools . --at v1.2.0 --all
      census tools --suggest
    """
    with opened(target, at) as (repo, commit):
        reading = read_tools(repo, commit)
    found, unmeasured = misdeclared(reading), why_unmeasured(reading)
    if sarif:
        notes = [*filter(None, [unmeasured]), *gaps(reading), *unseen(reading)]
        write_report(sarif, as_sarif([], found, notes, complete=not unmeasured))
    if as_json:
        with_hints = [{**tool, "suggested": suggested(tool)} for tool in reading["tools"]]
        print_json({**reading, "tools": with_hints} if suggest else reading)
    else:
        describe(reading, every_tool)
        if suggest:
            show_suggestions(reading)
    return 3 if unmeasured else int(bool(unexplained(found)))
