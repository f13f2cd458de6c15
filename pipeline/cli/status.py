"""`census status`: weeks, gaps, failures, due notices and lines to review."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import click

from census.text import count
from pipeline.cli.output import json_option, print_json, say
from pipeline.overview import DUE_SOON, TROUBLE, overview
from pipeline.settings import load_settings
from resources.keys import NothingStored, open_archive

_SHOWN = 10
_NOTICES = {
    "to_notify": "Not notified yet (census ledger notice REPO)",
    "period_ending": f"Response period ends within {DUE_SOON.days} days",
    "disputed": "In dispute",
    "cleared": "Cleared and not released (census salt release WEEK --repo REPO)",
}


@click.command("status")
@json_option
def command(as_json: bool) -> int:
    """Show the weeks, gaps and failures, the notices that are due and the lines to review.

    Exits 1 if a week failed, was withheld, or is still unpublished a day after its cut-off.

    \b
    Example:
      census status --json
    """
    settings = load_settings()
    try:
        state = overview(settings, open_archive(settings), datetime.now(UTC))
    except NothingStored:
        notices: dict[str, list[object]] = {group: [] for group in _NOTICES}
        state = {"healthy": True, "weeks": [], "site_failure": None, "notices": notices, "review": []}
    if as_json:
        print_json(state)
    elif not state["weeks"]:
        say(f"No week has been run in {settings.home}. Start with `census run`, or try `census demo`.")
    else:
        _print(state)
    return 0 if state["healthy"] else 1


def _print(state: dict[str, Any]) -> None:
    say("Weeks", bold=True)
    for words, run in groupby(state["weeks"], _in_words):
        weeks = list(run)
        first, last = weeks[0]["week"], weeks[-1]["week"]
        span = first if first == last else f"{first} to {last}"
        command = f"census run --week {first}" if first == last else f"census backfill {first} {last}"
        hint = f" ({command})" if weeks[0]["state"] in ("missed", "due", "unfinished") else ""
        say(f"  {span:<20}  {words}{hint}", colour="red" if weeks[0]["state"] in TROUBLE else None)
    if failure := state["site_failure"]:
        say(f"The site is out of date: {failure['cause']} {failure['next_step']}", colour="red")
    for group, heading in _NOTICES.items():
        lines = [
            f"{entry['id']}  {entry['repo']}  {entry['tool']}"
            + (f"  until {entry['due'][:10]}" if group == "period_ending" else "")
            for entry in state["notices"][group]
        ]
        _section(heading, lines)
    review = [
        f"{line['repo']}  {line['file']}:{line['line']}  {line['text'][:80]}" for line in state["review"]
    ]
    _section("Rules that came back in other words, for a person to judge", review)


def _in_words(week: dict[str, Any]) -> str:
    revision = week["published_revision"] or 0
    if "cause" in week:
        stands = " (what was published stands)" if revision else ""
        return f"{week['state']} in {week['step']}{stands}: {week['cause']} {week['next_step']}"
    if week["state"] == "published":
        return "published" if revision == 1 else f"published, revision {revision}"
    if week["state"] == "unfinished":
        return "a revision is unfinished" if revision else "running or unfinished"
    return "missed: begun but unfinished" if week.get("begun") else str(week["state"])


def _section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say()
        say(f"{heading}: {len(lines):,}", bold=True)
        for line in lines[:_SHOWN]:
            say(f"  {line}")
    if len(lines) > _SHOWN:
        say(f"  and {count(len(lines) - _SHOWN, 'more', 'more')}; --json lists them all")
