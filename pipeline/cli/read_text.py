"""A zombie reading, worded for the maintainer who has to act on it."""

import shlex
from collections.abc import Sequence
from datetime import UTC, datetime

from census.basics.text import count
from census.maintain.retired import ExplainedFinding
from census.zombies.advice import ADVICE, warning_text
from census.zombies.model import (
    MECHANISMS,
    STATES,
    NotScored,
    State,
    WideReading,
    ZombieFinding,
    ZombieReading,
    days_walking,
)
from census.zombies.proof import confirming_commands
from pipeline.cli.output import say

_LISTED = 10  # This many findings that need no action are listed, and the rest is left to --all.

_HEADINGS: dict[State, tuple[str, str | None]] = {
    "walking": ("Walking: retracted, back, and in force", "red"),
    "review": ("To review: a retracted key is back with other wording (not scored)", "yellow"),
    "restored_with_intent": ("Restored with intent (not scored)", None),
    "laid_to_rest": ("Laid to rest: came back, and has gone since", None),
}
_FIXES: dict[State, str] = {
    "walking": "To remove a line from every file of its scope",
    "review": "If a line revives what was retracted",
}
_NEXT_STEPS: dict[NotScored, str] = {
    "no_instruction_files": "Only commits are read: commit your CLAUDE.md, AGENTS.md or the like first.",
    "no_structured_rules": "Only lines such as `- tests: run them first` are scored. --wide reads prose too.",
    "shallow_history": "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`, and read again.",
    "missing_objects": "Read a clone made without --filter, and keep instruction files out of Git LFS.",
    "over_limit": "The limits are part of the method, so no option lifts them.",
}


def describe(reading: ZombieReading, every: list[ExplainedFinding], as_of: int, in_full: bool) -> None:
    say(f"Commit {reading['commit'][:12]}, method {reading['method']} ({reading['method_sha256'][:12]})")
    show_files(reading)
    repairs = [f for f in every if f["state"] == "review" and f["mechanism"] == "repair"]
    for state in STATES:
        findings = [
            f for f in every if f["state"] == state and (state, f["mechanism"]) != ("review", "repair")
        ]
        if findings:
            show_section(state, findings, as_of, in_full)
        if state == "review" and repairs:
            _show_repairs(repairs, as_of, in_full)
    if reading["wide"]:
        show_wide(reading["wide"], as_of, in_full)
    say()
    for warning in reading["warnings"]:
        say(f"Warning: {warning_text(warning)}", colour="yellow")
    if reason := reading["not_scored"]:
        say(f"Not scored: {reason}. {reading['not_scored_detail']}", colour="yellow", bold=True)
        say(_NEXT_STEPS[reason])
    else:
        _score(reading)


def show_files(reading: ZombieReading) -> None:
    only_wide = sorted(set(reading["wide"]["files"]).difference(reading["files"])) if reading["wide"] else []
    for lead, noun, files in (
        ("Scanned", "file", reading["files"]),
        ("With --wide, also", "more file", only_wide),
    ):
        if files:
            say(f"{lead} the history of {count(len(files), noun)}:")
            for path in files:
                say(f"  {path}")


def why_not_scored(reading: ZombieReading) -> str | None:
    reason = reading["not_scored"]
    if reason == "no_instruction_files":  # `census check` needs no commit, so that advice would mislead.
        return f"Zombie rules are not scored: {reason}."
    return reason and f"Zombie rules are not scored: {reason}. {_NEXT_STEPS[reason]}"


def why_no_wide_reading(reading: ZombieReading) -> str | None:
    return _why_unmeasured(reading["wide"]) if reading["wide"] else None


def _why_unmeasured(wide: WideReading) -> str | None:
    reason = wide["not_measured"]
    return reason and f"The wide reading could not be made: {reason}. {wide['not_measured_detail']}"


def rules_text(reading: ZombieReading) -> str:
    """Count the rules, with their share of the text. That is rounded down, so that 100% means every line."""
    lines, tracked = reading["coverage"]["lines"], reading["coverage"]["tracked"]
    return f"{count(tracked, 'rule')} ({tracked * 100 // lines}% of {count(lines, 'line')})"


def show_section(state: State, findings: list[ExplainedFinding], as_of: int, in_full: bool = False) -> None:
    heading, colour = _HEADINGS[state]
    say()
    say(f"{heading}: {len(findings):,}", colour=colour, bold=True)
    _list(findings, as_of, in_full or state in _FIXES)
    if state in _FIXES:
        say()
        if state == "walking":
            _advise(findings)
        # An edit between a generator's markers would not last, so the commands are shown for another line.
        if by_hand := next((f for f in findings if f["mechanism"] != "generated_block"), None):
            place = shlex.quote(f"{by_hand['file']}:{by_hand['line']}")
            say(f"  {_FIXES[state]}: census retire {place} --reason TEXT")
            say(f"  If it is meant to be back: census allow {place} --reason TEXT")
        elif state != "walking":
            _advise(findings)


def show_wide(wide: WideReading, as_of: int, in_full: bool) -> None:
    say()
    if (findings := wide["findings"]) is None:
        say(_why_unmeasured(wide) or "", colour="yellow", bold=True)
        return
    heading = "Lines that came back in prose, skills, sub-agents and commands (not scored)"
    say(f"{heading}: {len(findings):,}", colour="yellow" if findings else None, bold=True)
    if not findings:
        return
    events: dict[tuple[str, ...], list[ZombieFinding]] = {}
    for n, f in enumerate(findings):
        key = (str(n),) if in_full else (f["retracted_in"], f["returned_in"], f["file"], f["mechanism"])
        events.setdefault(key, []).append(f)
    for first, *others in events.values():
        _details(first, as_of)
        if others:
            say(f"    with       {count(len(others), 'more line')} of that file (--all lists them)")
    say()
    _advise(findings)
    say("  Many such returns are meant. To say so, end the line with <!-- census:allow REASON -->.")


def _show_repairs(repairs: list[ExplainedFinding], as_of: int, in_full: bool) -> None:
    say()
    say(f"To review: a lost file was put back (not scored): {len(repairs):,}", bold=True)
    _list(repairs, as_of, in_full)
    say(f"  {ADVICE['repair'].fix}")


def _advise(findings: Sequence[ZombieFinding]) -> None:
    used = {finding["mechanism"] for finding in findings}
    for mechanism in filter(used.__contains__, MECHANISMS):
        say(f"  {mechanism}: {ADVICE[mechanism].fix}")


def _list(findings: list[ExplainedFinding], as_of: int, in_full: bool) -> None:
    if in_full:
        for finding in findings:
            _details(finding, as_of, finding["retired"])
        return
    for finding in findings[:_LISTED]:
        say(_summary(finding))
    if len(findings) > _LISTED:
        say(f"  and {len(findings) - _LISTED:,} more (--all lists them)")


def _summary(finding: ZombieFinding) -> str:
    text = finding["text"] if len(finding["text"]) <= 80 else f"{finding['text'][:77]}..."
    ended = f", gone in {_ended(finding)}" if finding["ended_in"] else ""
    reason = f"; reason: {finding['reason']}" if finding["reason"] else ""
    retracted, returned = _commits(finding)
    return f"  {finding['file']}: {text} (retracted in {retracted}, back in {returned}{ended}{reason})"


def _details(finding: ZombieFinding, as_of: int, retired: dict[str, str] | None = None) -> None:
    retracted, returned = _commits(finding)
    say()
    say(f"  {finding['file']}:{finding['line']}  {finding['text']}", bold=True)
    if finding["retracted_text"] != finding["text"]:
        say(f"    was        {finding['retracted_text']}")
    say(f"    retracted  {retracted}")
    say(f"    returned   {returned}")
    say(f"    how        {finding['mechanism']}: {ADVICE[finding['mechanism']].how}")
    if finding["ended_in"]:
        say(f"    ended      {_ended(finding)}")
    if (days := days_walking(finding, as_of)) is not None:
        churn = " (churn: the lines that left and returned together are one event)" * finding["churn"]
        say(f"    walking    {count(days, 'day')}{churn}")
    if retired:
        say(f"    retired    on {retired['date']}: {retired['reason']}")
    if finding["reason"] and finding["state"] == "restored_with_intent":
        say(f"    reason     {finding['reason']}")
    for n, (command, shows) in enumerate(confirming_commands(finding)):
        say(f"    {'' if n else 'confirm':<11}{command}  # {shows}")


def _ended(finding: ZombieFinding) -> str:
    return f"{(finding['ended_in'] or '')[:12]} on {_day(finding['ended_at'] or 0)}"


def _score(reading: ZombieReading) -> None:
    inputs = reading["inputs"]
    colour = "red" if inputs["walking"] else "green"
    say(
        f"Score {reading['score']} of 100, over {rules_text(reading)}",
        colour=colour,
        bold=True,
    )
    say(
        f"From {count(inputs['walking'], 'walking event')} and, in the year before the commit, "
        f"{count(inputs['revivals'], 'revival')} and {count(inputs['retractions'], 'retraction')} "
        f"({inputs['kept']:,} kept)."
    )
    say("100 means only that no zombie was found among structured rules. It does not mean that the")
    say("rules are right, consistent or followed, and the other lines are not scored.")


def _commits(finding: ZombieFinding) -> tuple[str, str]:
    returned = finding["returned_in"]
    return (
        f"{finding['retracted_in'][:12]} on {_day(finding['retracted_at'])}",
        f"{returned[:12]} on {_day(finding['returned_at'])}" if returned else "in this change",
    )


def _day(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()
