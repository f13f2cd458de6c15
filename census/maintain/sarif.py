"""Findings as SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from census import __version__
from census.basics.hashes import sha256
from census.basics.text import printable
from census.tools.hints.verdicts import CONTRADICTING
from census.tools.model import SourceLocation, Tool, contradicted_hints
from census.zombies.advice import ADVICE
from census.zombies.model import ZombieFinding

_RULES = {
    "zombie-rule": (
        "error",
        "A rule that was retracted is back",
        "Remove it with `census retire FILE:LINE --reason TEXT`, or keep it with `census allow`.",
    ),
    "reworded-rule": (
        "note",
        "A retracted rule's key is back with other wording",
        "A person has to judge this. It is not scored.",
    ),
    "repaired-file": (
        "note",
        "A lost instruction file was put back",
        "Nothing needs fixing, unless the file was meant to stay away. It is not scored.",
    ),
    "line-came-back": (
        "warning",
        "A retracted line of prose, or of a skill, sub-agent or command, is back",
        "Delete it, or end it with a `census:allow` comment. It is not scored.",
    ),
    "read-only-tool-writes": (
        "error",
        "A tool claims to be read-only, and its own body has an effect",
        "Correct the claim, or remove the effect.",
    ),
    "read-only-tool-writes-deep": (
        "error",
        "A tool claims to be read-only, and code that it calls has an effect",
        "Correct the claim, or remove the effect.",
    ),
    "tool-contradicts-hint": (
        "error",
        "A tool's destructive or open-world hint is false, and its code contradicts that",
        "Correct the hint, or remove the operation.",
    ),
    "undeclared-tool": (
        "error",
        "A tool does not say whether it is read-only",
        "Give it a hint. `census tools --suggest` says which one its code supports.",
    ),
}


def as_sarif(
    findings: Iterable[ZombieFinding],
    tools: Iterable[Tool],
    unmeasured: Sequence[str],
    *,
    complete: bool,
    wide: Iterable[ZombieFinding] = (),
    undeclared: Iterable[Tool] = (),
) -> Any:
    """`unmeasured` says what was not read. Without `complete`, no results must not pass for a clean run."""
    rules = [
        {
            "id": id_,
            "shortDescription": {"text": title},
            "fullDescription": {"text": f"{title}."},
            "help": {"text": fix},
            "defaultConfiguration": {"level": level},
        }
        for id_, (level, title, fix) in _RULES.items()
    ]
    notes = [{"level": "warning" if complete else "error", "message": _message(note)} for note in unmeasured]
    run = {
        "tool": {"driver": {"name": "Agent Census", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": complete, "toolExecutionNotifications": notes}],
        "results": [
            *(_zombie(f, rule) for f in findings if (rule := _zombie_rule(f))),
            *(_zombie(f, "line-came-back") for f in wide),
            *(result for tool in tools for result in _of_tool(tool)),
            *map(_undeclared, undeclared),
        ],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _zombie_rule(finding: ZombieFinding) -> str | None:
    if finding["state"] == "review" and not finding["ended_in"]:
        return "repaired-file" if finding["mechanism"] == "repair" else "reworded-rule"
    return "zombie-rule" if finding["state"] == "walking" else None


def _zombie(finding: ZombieFinding, rule: str) -> dict[str, Any]:
    back = f"in {finding['returned_in'][:12]}" if finding["returned_in"] else "in this change"
    text = (
        f'"{finding["retracted_text"]}" was retracted in {finding["retracted_in"][:12]}, and came back {back}'
    )
    advice = ADVICE[finding["mechanism"]]
    text += f' as "{finding["text"]}".' if rule == "reworded-rule" else f", {advice.how}. {advice.fix}"
    where = _location(finding["file"], finding["line"])
    return _result(rule, text, where, finding["scope"], finding["text"])


def _of_tool(tool: Tool) -> Iterator[dict[str, Any]]:
    results = [_tool(tool)] if tool["effects"] else []
    for hint in contradicted_hints(tool):
        operation = CONTRADICTING[hint](tool["operations"])[0]
        text = f'"{tool["name"]}" sets {hint} to false, and has this operation: {operation["text"]}.'
        where = _location(tool["file"], tool["line"])
        results.append(_result("tool-contradicts-hint", text, where, tool["file"], tool["name"], hint))
    suppression = {"kind": "inSource", "justification": printable(tool["explained"] or "")}
    return ({**result, "suppressions": [suppression]} if tool["explained"] else result for result in results)


def _tool(tool: Tool) -> dict[str, Any]:
    kinds = sorted({effect["kind"].replace("_", " ") for effect in tool["effects"]})
    rule = "read-only-tool-writes" if tool["verdict"] == "contradicted" else "read-only-tool-writes-deep"
    text = f'"{tool["name"]}" claims to be read-only, and has this effect: {", ".join(kinds)}.'
    claim = [_step(tool["claim_at"], "claim")] if tool["claim_at"] else []
    flows = [
        [*claim, *(_step(call, "calls") for call in effect["chain"]), _step(effect, effect["rule"])]
        for effect in tool["effects"]
    ]
    return {
        **_result(rule, text, _location(tool["file"], tool["line"]), tool["file"], tool["name"]),
        "codeFlows": [{"threadFlows": [{"locations": steps}]} for steps in flows],
    }


def _undeclared(tool: Tool) -> dict[str, Any]:
    text = f'"{tool["name"]}" does not say whether it is read-only.'
    return _result("undeclared-tool", text, _location(tool["file"], tool["line"]), tool["file"], tool["name"])


def _result(rule: str, text: str, where: dict[str, Any], *identity: str) -> dict[str, Any]:
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "level": _RULES[rule][0],
        "message": _message(text),
        "locations": [where],
        "partialFingerprints": {"census/v1": sha256("\0".join(identity).encode())},
    }


def _step(place: SourceLocation, label: str) -> dict[str, Any]:
    return {
        "location": {
            **_location(place["file"], place["line"]),
            "message": _message(f"{label}: {place['text']}"),
        }
    }


def _location(file: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message brackets make links and braces make placeholders, unless they are escaped."""
    escaped = printable(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
