"""A tool reading, worded for the maintainer who has to act on it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from census.basics.text import count
from census.tools.hints.verdicts import CONTRADICTING
from census.tools.model import (
    Effect,
    Exemption,
    Gap,
    GapKind,
    NotObservable,
    Reason,
    SourceLocation,
    Tool,
    ToolReading,
    Unknown,
    UnknownReason,
    contradicted_hints,
    misdeclared,
    unexplained,
)
from census.tools.operations import operation_line
from pipeline.cli.output import say

_WHY_NO_TOOLS: dict[NotObservable, str] = {
    "unreadable": "no tool was found, but some source files could not be read",
    "sdk_without_tools": "the code uses an agent SDK but shows no tool; they may live in a dependency",
    "unsupported_language": "the agent code is in a language that the method does not read",
    "over_limit": "the source is larger than the method's limit",
}
_REASONS: dict[Reason, str] = {
    "hint_not_static": "the hint is decided at run time",
    "description_not_static": "no hint, and the description is built at run time",
    "no_body": "its body was not found",
    "over_limit": "it takes more steps than the method allows",
    "unparsed_body": "its code did not parse",
}
_UNKNOWN: dict[UnknownReason, str] = {
    "post_or_put": "a POST or PUT",
    "changing_get": "a GET that spells a change",
    "callers_statement": "the caller's statement",
    "unknown_dependency": "a dependency's call that is not known",
    "unresolved_callee": "a callee that was not resolved",
    "unknown_command": "a command that is not known",
    "browser_or_device": "a browser or device action",
    "tools_for_a_model": "tools handed to a model",
    "housekeeping": "a write that may be housekeeping",
    "server_state": "a change to the server's memory",
    "implementations_differ": "implementations that differ",
    "unparsed_body": "code that did not parse",
    "over_limit": "a limit of the method",
    "no_body": "a body that was not found",
}
_EXEMPTIONS: dict[Exemption, str] = {
    "post_or_put": "a POST or PUT",
    "scratch_target": "a write to a scratch place",
    "read_only_command": "a read-only command",
}
_GAPS: dict[GapKind, str] = {
    "unread_language": "Tools may be in a language that was not read",
    "data_defined": "Tools may be made from data",
    "unnamed": "Registrations whose tool is named at run time",
    "partly_read": "Not read in full",
    "submodule": "Submodules, which are not read",
    "unmatched_hints": "Read-only hints that belong to no tool that was found",
}
_LISTED = 5
_QUOTED = 60


def describe(reading: ToolReading, every_tool: bool) -> None:
    for gap in gaps(reading):
        say(gap, colour="yellow")
    if reading["gaps"]:
        say()
    for tool in unexplained(misdeclared(reading)):
        show_finding(tool)
    show_allows(reading)
    if every_tool and reading["tools"]:
        _list(reading["tools"])
    _show_exemptions(reading["tools"])
    if unmeasured := why_unmeasured(reading):
        say(unmeasured, colour="yellow")
    else:
        _summarize(reading["tools"])
    for note in unseen(reading):
        say(note, colour="yellow")


def why_unmeasured(reading: ToolReading) -> str | None:
    if reading["not_observable"]:
        return f"Not observable: {_WHY_NO_TOOLS[reading['not_observable']]}."
    if set(reading["adapters"].values()) == {"not_applicable"}:
        return "Not observable: no code in a language that is read, outside tests and vendored code."
    if reading["gaps"] and not reading["tools"]:
        return "Not observable: no tool was found, but a part of the repository was not read."
    return None


def show_finding(tool: Tool) -> None:
    """The claim and each effect, behind the calls that lead to it. Then any other contradicted hint."""
    heading = f"{tool['file']}:{tool['line']}: {tool['name']} is contradicted"
    if tool["effects"]:
        where = "in its own body" if tool["verdict"] == "contradicted" else "in the deep reading"
        say(f"{heading} {where}", colour="red", bold=True)
        if tool["claim_at"]:
            _step("claim", tool["claim_at"], f"read-only by {tool['claim_source']} [{tool['claim_rule']}]")
        show_effects(tool["effects"])
    for hint in contradicted_hints(tool):
        say(f"{heading} in {hint}: false", colour="red", bold=True)
        for operation in CONTRADICTING[hint](tool["operations"]):
            say(f"  {operation_line(operation)}")
    say()


def show_allows(reading: ToolReading) -> None:
    """Say what a comment explains, and which comments explain nothing."""
    for tool in misdeclared(reading):
        if reason := tool["explained"]:
            does = "writes" if tool["effects"] else "contradicts a hint"
            say(f"{tool['file']}:{tool['line']}: {tool['name']} {does}, and a comment explains it: {reason}")
    for at in reading["unused_allows"]:
        say(
            f"{at['file']}:{at['line']}: this allow comment has no reason, or covers nothing", colour="yellow"
        )


def show_unknown(reasons: list[Unknown]) -> None:
    for unknown in reasons:
        _detail(_UNKNOWN[unknown["reason"]], unknown)


def show_effects(effects: list[Effect]) -> None:
    for effect in effects:
        for call in effect["chain"]:
            _step("calls", call)
        _step("effect", effect, f"{effect['kind'].replace('_', ' ')} [{effect['rule']}]")


def _step(label: str, place: SourceLocation, note: str = "") -> None:
    say(f"  {label:<7}{place['file']}:{place['line']}  {note}".rstrip())
    say(f"           {place['text']}")


def _list(tools: list[Tool]) -> None:
    width = min(40, max(len(tool["name"]) for tool in tools))
    for tool in tools:
        is_of_claim = tool["reason"] and tool["claim"] == "not_observable"
        reason = f"  ({_REASONS[tool['reason']]})" if tool["reason"] and is_of_claim else ""
        states = f"{tool['claim']:<16}{tool['deep_verdict'] or '':<16}{tool['behaviour']:<9}"
        say(f"{tool['name']:<{width}}  {states}{tool['file']}:{tool['line']}{reason}")
        for operation in tool["operations"]:
            say(f"  {operation_line(operation)}")
    say()


def _detail(note: str, place: SourceLocation) -> None:
    say(f"  {note}, at {place['file']}:{place['line']}: {place['text'][:_QUOTED]}")


def _show_exemptions(tools: list[Tool]) -> None:
    """List every exemption that was used, so that nothing is spared out of sight."""
    spared = [tool for tool in tools if tool["spared_by"]]
    for tool in spared:
        used = ", ".join(f"{_EXEMPTIONS[exemption]} [{exemption}]" for exemption in tool["spared_by"])
        say(f"{tool['file']}:{tool['line']}: not held against {tool['name']}: {used}")
    if spared:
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
    readings = (
        ("Own body", Counter(tool["verdict"] for tool in tools), "none in its own body"),
        ("Deep", Counter(tool["deep_verdict"] for tool in tools), "consistent"),
    )
    for title, verdicts, spared in readings if claims["read_only"] else ():
        say(
            f"{title}: {verdicts['contradicted']} contradicted, {verdicts['consistent']} {spared}, "
            f"{verdicts['not_observable']} not observable."
        )
    does = Counter(tool["behaviour"] for tool in tools)
    say(f"Behaviour: {does['writes']} writes, {does['reads']} reads, {does['unknown']} unknown.")
    reasons = Counter(reason for tool in tools for reason in {u["reason"] for u in tool["unknown_because"]})
    if reasons:
        listed = (f"{text} ({reasons[reason]})" for reason, text in _UNKNOWN.items() if reasons[reason])
        say(f"Unknown because of {', '.join(listed)}.")


def gaps(reading: ToolReading) -> Iterator[str]:
    """Say what may hide tools."""
    missing = [name for name, end in reading["adapters"].items() if end == "unavailable"]
    yield from _listed("No grammar is installed for", missing)
    for kind, title in _GAPS.items():
        yield from _listed(title, [_named(gap) for gap in reading["gaps"] if gap["kind"] == kind])


def unseen(reading: ToolReading) -> Iterator[str]:
    """Say which of the tools that were found could not be judged."""
    tools = reading["tools"]
    undecided = [t["name"] for t in tools if t["deep_verdict"] == "not_observable" and not t["reason"]]
    yield from _listed(
        "Tools whose claim or body is not observable", [t["name"] for t in tools if t["reason"]]
    )
    yield from _listed("Read-only tools that may or may not write", undecided)


def _named(gap: Gap) -> str:
    if gap["kind"] == "unread_language":
        return f"{gap['language']} (such as {gap['file']})"
    return f"{gap['file']}:{gap['line']}" if gap["line"] else gap["file"]


def _listed(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        more = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
        yield f"{title}: {', '.join(items[:_LISTED])}{more}"
