"""`census tools`: the tool reading of one repository."""

from collections import Counter
from pathlib import Path

import click

from census.git.repository import Repository
from census.text import count
from census.tools.model import NotObservable, Place, Reason, Tool, ToolReading
from census.tools.reading import read_tools
from pipeline.cli.output import json_option, print_json, say

_WHY_NO_TOOLS: dict[NotObservable, str] = {
    "unreadable": "no tool was found, but some source files could not be read",
    "sdk_without_tools": "the code uses an agent SDK but shows no tool; they may live in a dependency",
    "unsupported_language": "most of the code is in a language that the method does not read",
    "over_limit": "the source is larger than the method's limit",
}
_REASONS: dict[Reason, str] = {
    "hint_not_static": "the hint is decided at run time",
    "description_not_static": "no hint, and the description is built at run time",
    "no_body": "its body was not found",
    "over_limit": "it takes more steps than the method allows",
}
_LISTED = 5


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
    unmeasured = _why_unmeasured(reading)
    if as_json:
        print_json(reading)
    else:
        for tool in reading["tools"]:
            if tool["deep_verdict"] == "contradicted":
                show_finding(tool)
        if every_tool and reading["tools"]:
            _list(reading["tools"])
        if unmeasured:
            say(f"Not observable: {unmeasured}.", colour="yellow")
        else:
            _summarize(reading["tools"])
        _show_gaps(reading)
    return 3 if unmeasured else int(any(tool["deep_verdict"] == "contradicted" for tool in reading["tools"]))


def _why_unmeasured(reading: ToolReading) -> str | None:
    if reading["not_observable"]:
        return _WHY_NO_TOOLS[reading["not_observable"]]
    if set(reading["adapters"].values()) == {"not_applicable"}:
        return "the commit has no Python, TypeScript, JavaScript or Go outside tests and vendored code"
    return None


def show_finding(tool: Tool) -> None:
    """The claim, then each effect behind the calls that lead to it."""
    where = "in its own body" if tool["verdict"] == "contradicted" else "in the deep reading"
    say(f"{tool['file']}:{tool['line']}: {tool['name']} is contradicted {where}", colour="red", bold=True)
    if tool["claim_at"]:
        _step("claim", tool["claim_at"], f"read-only by {tool['claim_source']} [{tool['claim_rule']}]")
    for effect in tool["effects"]:
        for call in effect["chain"]:
            _step("calls", call)
        _step("effect", effect, f"{effect['kind'].replace('_', ' ')} [{effect['rule']}]")
    say()


def _step(label: str, place: Place, note: str = "") -> None:
    say(f"  {label:<7}{place['file']}:{place['line']}  {note}".rstrip())
    say(f"           {place['text']}")


def _list(tools: list[Tool]) -> None:
    width = min(40, max(len(tool["name"]) for tool in tools))
    for tool in tools:
        reason = f"  ({_REASONS[tool['reason']]})" if tool["reason"] else ""
        states = f"{tool['claim']:<16}{tool['deep_verdict'] or '':<16}"
        say(f"{tool['name']:<{width}}  {states}{tool['file']}:{tool['line']}{reason}")
    say()


def _summarize(tools: list[Tool]) -> None:
    claims = Counter(tool["claim"] for tool in tools)
    if not tools:
        say("No tools found.")
        return
    say(
        f"{count(len(tools), 'tool')}. Claims: {claims['read_only']} read-only, {claims['writes']} writes, "
        f"{claims['none']} none, {claims['not_observable']} not observable.",
        bold=True,
    )
    readings = {
        "Own body": Counter(tool["verdict"] for tool in tools),
        "Deep": Counter(tool["deep_verdict"] for tool in tools),
    }
    for title, verdicts in readings.items() if claims["read_only"] else []:
        say(
            f"{title}: {verdicts['contradicted']} contradicted, {verdicts['consistent']} consistent, "
            f"{verdicts['not_observable']} not observable."
        )


def _show_gaps(reading: ToolReading) -> None:
    gaps: dict[str, list[str]] = {
        "No grammar is installed for": [
            name for name, end in reading["adapters"].items() if end == "unavailable"
        ],
        "Not read in full": reading["partly_read"],
        "Registrations whose tool is named at run time": [
            f"{at['file']}:{at['line']}" for at in reading["unnamed"]
        ],
    }
    for title, items in gaps.items():
        if items:
            more = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
            say(f"{title}: {', '.join(items[:_LISTED])}{more}", colour="yellow")
