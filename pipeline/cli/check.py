"""`census check`: both readings of what is not committed yet."""

from pathlib import Path

import click

from census.basics.text import count
from census.maintain.check import Check, check
from census.maintain.retired import explained
from census.maintain.sarif import as_sarif
from census.tools.model import misdeclared
from census.zombies.advice import warning_text
from pipeline.cli import read_text, suggestions_text, tools_text
from pipeline.cli.output import json_option, print_json, say
from pipeline.cli.read_json import end_of_day, finding_json, wide_json
from pipeline.cli.reports import sarif_option, write_report
from pipeline.cli.work_tree import open_work_tree, snapshot


@click.command("check")
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--staged", is_flag=True, help="Look at what is staged, not at the work tree.")
@click.option("--base", metavar="REV", help="Report only what is new since HEAD parted from REV.")
@click.option("--wide", is_flag=True, help="Also fail if prose, or a line of a skill or command, comes back.")
@click.option("--require-claims", is_flag=True, help="Also fail on a tool that declares nothing.")
@click.option("--lenient", is_flag=True, help="Exit 0 instead of 3 when something could not be measured.")
@sarif_option
@json_option
def command(
    path: Path,
    staged: bool,
    base: str | None,
    wide: bool,
    require_claims: bool,
    lenient: bool,
    sarif: Path | None,
    as_json: bool,
) -> int:
    """Fail if the work tree brings back a retracted rule or holds a read-only tool that writes.

    It reads with the census's own code, as if the change were committed now. It changes nothing.

    Exits 1 on a finding, 2 on an error, and 3 if the history or the code cannot be read, or there is
    nothing to measure.

    \b
    Examples:
      census check
      census check --staged --base HEAD
      census check --base origin/main --sarif census.sarif
    """
    tree = open_work_tree(path)
    fork_point = None if base is None else tree.fork_point(base)
    with snapshot(tree, staged=staged) as now:
        result = check(now, fork_point, wide=wide, require_claims=require_claims)
        zombies = explained(now.repo, now.commit, result.zombies)
    reading = result.zombie_reading
    lines = reading["wide"]
    if lines and lines["findings"] is not None:
        lines = {**lines, "findings": result.wide}
    unmeasured = _unmeasured(result)
    complete = not result.is_unread and (len(unmeasured) < 2 or bool(lines and not lines["not_measured"]))
    gaps = [*unmeasured, *tools_text.gaps(result.tool_reading), *tools_text.unseen(result.tool_reading)]
    gaps += [*map(warning_text, reading["warnings"])]
    if no_wide_reading := read_text.why_no_wide_reading(reading):
        gaps.append(no_wide_reading)
    if sarif:
        report = as_sarif(
            zombies, result.tools, gaps, complete=complete, wide=result.wide, undeclared=result.undeclared
        )
        write_report(sarif, report)
    if as_json:
        print_json(
            {
                "base": fork_point,
                "findings": [finding_json(finding, end_of_day()) for finding in zombies],
                "tools": result.tools,
                "undeclared": result.undeclared,
                "explained": [tool for tool in misdeclared(result.tool_reading) if tool["explained"]],
                "unused_allows": result.tool_reading["unused_allows"],
                "already_in_base": result.earlier,
                "not_scored": result.zombie_reading["not_scored"],
                "adapters": result.tool_reading["adapters"],
                "unmeasured": gaps,
                "files": reading["files"],
                "coverage": reading["coverage"],
                "wide": wide_json(lines, end_of_day()),
            }
        )
    else:
        read_text.show_files(reading)
        if zombies:
            read_text.show_section("walking", zombies, end_of_day())
            say()
        if lines and result.wide:
            read_text.show_wide(lines, end_of_day(), in_full=True)
            say()
        for tool in result.tools:
            tools_text.show_finding(tool)
        for tool in result.undeclared:
            suggestions_text.show_missing_claim(tool)
        tools_text.show_allows(result.tool_reading)
        for gap in gaps:
            say(gap, colour="yellow")
        _conclude(result, "new " * (base is not None))
    if result.fails:
        return 1
    return 0 if complete or lenient else 3


def _unmeasured(result: Check) -> list[str]:
    reasons = [
        read_text.why_not_scored(result.zombie_reading),
        tools_text.why_unmeasured(result.tool_reading),
    ]
    return [reason for reason in reasons if reason]


def _conclude(result: Check, new: str) -> None:
    parts = []
    if not result.zombie_reading["not_scored"]:
        rules = read_text.rules_text(result.zombie_reading)
        parts.append(f"{count(len(result.zombies), f'{new}zombie')} in {rules}")
    if (wide := result.zombie_reading["wide"]) and not wide["not_measured"]:
        parts.append(f"{count(len(result.wide), f'{new}other line')} came back")
    if not tools_text.why_unmeasured(result.tool_reading):
        tools = result.tool_reading["tools"]
        read_only = sum(tool["deep_verdict"] in ("consistent", "contradicted") for tool in tools)
        parts.append(
            f"{count(len(result.tools), f'{new}contradiction')} in {count(read_only, 'read-only tool')}"
        )
        if result.undeclared:
            parts.append(f"{count(len(result.undeclared), f'{new}tool')} without a claim")
        if unseen := sum(bool(tool["reason"]) or tool["deep_verdict"] == "not_observable" for tool in tools):
            parts.append(f"{count(unseen, 'tool')} not observable")
    if parts:
        say(f"{'; '.join(parts)}.", colour="red" if result.fails else "green", bold=True)
    if result.earlier:
        say(f"Left out, since the base has them too: {count(result.earlier, 'finding')}.")
