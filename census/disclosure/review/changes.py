"""What changed between two weeks: who joined or left, and who gained or lost a finding, and why."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from census.disclosure.ledger.findings import WHY_GONE, Visibility, counted_findings, findings, why_gone
from census.disclosure.ledger.replay import Ledger
from census.editions.members import Member
from census.editions.record import WeekRecord
from census.zombies.model import ZombieFinding

WHY_LOST: dict[str, str] = {
    **{str(why): words for why, words in WHY_GONE.items()},
    "set_aside": "it was judged harmless or wrong, or was withdrawn",
    "rule_removed": "the rule was removed again",
    "allowed": "a comment now says that the rule is back on purpose",
    "not_a_zombie": "the line is still there, but is no longer read as a zombie",
    "not_read": "the repository could not be read well enough to tell",
}


class FindingChange(NamedTuple):
    repo: str
    kind: str  # `tool` or `zombie`
    file: str
    what: str  # the tool's name, or the rule
    why: str | None = None  # a key of WHY_LOST, if it is lost


class Changes(NamedTuple):
    joined: list[str]
    left: list[str]
    gained: list[FindingChange]
    lost: list[FindingChange]


def changes_between(ledger: Ledger, before: WeekRecord, after: WeekRecord) -> Changes:
    """Only repositories in both weeks are compared, so that turnover never looks like a fix."""

    def who(record: WeekRecord, member: Member) -> object:
        return ledger.member(record.edition.week, member) or member.key

    earlier = {who(before, member): _findings_only(member) for member in before.cohort}
    joined, gained, lost = [], list[FindingChange](), list[FindingChange]()
    for member in after.cohort:
        if (was := earlier.pop(who(after, member), None)) is None:
            joined.append(member.name)
        else:
            gained += _gained(was, member)
            lost += _lost(was, member)
    return Changes(sorted(joined), sorted(m.name for m in earlier.values()), sorted(gained), sorted(lost))


def _findings_only(member: Member) -> Member:
    """Drop what the comparison does not need, since a whole week's readings do not fit in memory."""
    tools, zombies = member.tools if findings(member) else None, member.zombies if _zombies(member) else None
    return replace(member, tools=tools, zombies=zombies)


def _gained(was: Member, member: Member) -> Iterator[FindingChange]:
    tools, zombies = {finding.tool_key for finding in counted_findings(was)}, _zombies(was)
    for finding in counted_findings(member):
        if finding.tool_key not in tools:
            yield FindingChange(member.name, "tool", finding.tool["file"], finding.tool["name"])
    for key, line in _zombies(member).items():
        if key not in zombies:
            yield FindingChange(member.name, "zombie", line["file"], line["text"])


def _lost(was: Member, member: Member) -> Iterator[FindingChange]:
    counted, found = ({f.tool_key for f in each(member)} for each in (counted_findings, findings))
    for finding in counted_findings(was):
        if finding.tool_key in counted:
            continue
        why: str = why_gone(finding, member) if Visibility(member).has_read(finding.tool) else "not_read"
        why = "set_aside" if finding.tool_key in found else why
        yield FindingChange(member.name, "tool", finding.tool["file"], finding.tool["name"], why)
    walking = _zombies(member)
    for key, line in _zombies(was).items():
        if key not in walking:
            yield FindingChange(
                member.name, "zombie", line["file"], line["text"], _why_no_zombie(line, member)
            )


def _zombies(member: Member) -> dict[tuple[str, str], ZombieFinding]:
    lines = member.zombies["findings"] if member.zombies else []
    return {(line["returned_in"], line["text"]): line for line in lines if line["state"] == "walking"}


def _why_no_zombie(line: ZombieFinding, member: Member) -> str:
    reading = member.zombies
    if reading is None or reading["not_scored"] not in (None, "no_instruction_files", "no_structured_rules"):
        return "not_read"
    same = (now for now in reading["findings"] if now["returned_in"] == line["returned_in"])
    states = {now["state"] for now in same if line["retracted_text"] == now["retracted_text"]}
    if "restored_with_intent" in states:
        return "allowed"
    return "rule_removed" if "laid_to_rest" in states or reading["not_scored"] else "not_a_zombie"
