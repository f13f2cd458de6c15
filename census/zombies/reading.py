"""The zombie reading of one commit, from the history to the score."""

from functools import cache

from census.errors import GitError
from census.git.history import Shallow, TooManyCommits
from census.git.repository import Repository
from census.zombies.contents import Contents
from census.zombies.events import group_events, score_inputs
from census.zombies.method import METHOD
from census.zombies.model import Finding, ScoreInputs, State, Unmeasurable, ZombieReading
from census.zombies.returns import Return, Walk
from census.zombies.scopes import Members
from census.zombies.score import score
from census.zombies.timeline import Timeline

_STATES: list[State] = ["walking", "review", "restored_with_intent", "laid_to_rest"]


def read_zombies(repo: Repository, commit: str) -> ZombieReading:
    """The reading of `commit`, a full id. What cannot be measured has no score, and a reason."""
    reading = ZombieReading(
        commit=commit,
        method=METHOD.name,
        method_sha256=METHOD.sha256,
        files=[],
        rules=0,
        score=None,
        not_scored=None,
        not_scored_detail=None,
        inputs=ScoreInputs(walking=0, revivals=0, retractions=0, kept=0),
        findings=[],
    )
    try:
        _measure(_timeline(repo, commit), reading)
    except Unmeasurable as error:
        reading["not_scored"] = error.reason
        reading["not_scored_detail"] = error.detail
    return reading


def _timeline(repo: Repository, commit: str) -> Timeline:
    try:
        return Timeline(repo, commit)
    except Shallow as error:
        raise Unmeasurable("shallow_history", error.cause) from error
    except TooManyCommits as error:
        raise Unmeasurable("over_limit", error.cause) from error
    except GitError as error:
        raise Unmeasurable("missing_objects", "The clone lacks a commit or a tree.") from error


def _measure(timeline: Timeline, reading: ZombieReading) -> None:
    reading["files"] = timeline.files()
    if not reading["files"]:
        raise Unmeasurable("no_instruction_files", "No commit holds an instruction file.")
    walk = Walk(timeline)
    at_pin = {scope: Contents(members, timeline.library) for scope, members in walk.members.items()}
    findings = _findings(walk, at_pin, timeline)
    events = group_events([f for f in findings if f["state"] in ("walking", "laid_to_rest")])
    retraction_dates = [retraction.commit.date for retraction in walk.retractions]
    reading["rules"] = sum(len(contents.rules) for contents in at_pin.values())
    reading["inputs"] = score_inputs(events, retraction_dates, timeline.history.line[-1].date)
    reading["findings"] = findings
    if not reading["rules"]:
        raise Unmeasurable("no_structured_rules", "No line at this commit has the form `key: value`.")
    reading["score"] = score(reading["inputs"])


def _findings(walk: Walk, at_pin: dict[str, Contents], timeline: Timeline) -> list[Finding]:
    @cache
    def contents(members: Members) -> Contents:
        return Contents(members, timeline.library)

    def finding(found: Return, state: State) -> Finding:
        retraction = found.retraction
        standing = at_pin[retraction.scope].places.get(found.text)
        reasons = [place.allow for place in (standing, found.place) if place and place.allow is not None]
        place = standing if standing and state != "laid_to_rest" else found.place
        return Finding(
            state="restored_with_intent" if reasons else state,
            scope=retraction.scope,
            file=place.file,
            line=place.line,
            text=found.text,
            retracted_in=retraction.commit.id,
            returned_in=found.commit.id,
            retracted_at=retraction.commit.date,
            returned_at=found.commit.date,
            churn=False,
            retracted_file=contents(retraction.before).places[retraction.text].file,
            retracted_text=retraction.text,
            returned_file=found.place.file,
            reason=reasons[0] if reasons else None,
        )

    def stands(found: Return) -> bool:
        return found.text in at_pin[found.retraction.scope].rules

    latest = {(found.retraction.scope, found.text): found for found in walk.returns}
    findings = [
        finding(
            found,
            "walking"
            if stands(found) and latest[found.retraction.scope, found.text] is found
            else "laid_to_rest",
        )
        for found in walk.returns
    ]
    findings += [
        finding(found, "review")
        for rule, found in walk.reworded.items()
        if stands(found) and rule not in latest
    ]
    return sorted(
        findings,
        key=lambda f: (
            _STATES.index(f["state"]),
            f["returned_at"],
            f["returned_in"],
            f["file"],
            f["line"],
            f["scope"],
            f["retracted_in"],
        ),
    )
