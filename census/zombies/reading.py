"""The zombie reading of one commit, from the history to the score."""

from census.git.repository import Repository
from census.zombies.events import group_events, score_inputs
from census.zombies.method import METHOD
from census.zombies.model import STATES, Finding, ScoreInputs, State, Unmeasurable, ZombieReading
from census.zombies.returns import Return, Walk
from census.zombies.score import score
from census.zombies.timeline import Timeline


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
        _measure(Timeline(repo, commit), reading)
    except Unmeasurable as error:
        reading["not_scored"] = error.reason
        reading["not_scored_detail"] = error.detail
    return reading


def _measure(timeline: Timeline, reading: ZombieReading) -> None:
    reading["files"] = timeline.files()
    if not reading["files"]:
        raise Unmeasurable("no_instruction_files", "No commit holds an instruction file.")
    walk = Walk(timeline)
    reading["findings"] = findings = _findings(walk)
    events = group_events([f for f in findings if f["state"] in ("walking", "laid_to_rest")])
    retraction_dates = [retraction.commit.date for retraction in walk.retractions]
    reading["inputs"] = score_inputs(events, retraction_dates, timeline.history.line[-1].date)
    reading["rules"] = sum(contents.count_rules() for contents in walk.scopes.values())
    if not reading["rules"]:
        raise Unmeasurable("no_structured_rules", "No line at this commit has the form of a rule.")
    reading["score"] = score(reading["inputs"])


def _findings(walk: Walk) -> list[Finding]:
    """By state, date of return and place."""
    latest = {found.rule: found for found in walk.returns}
    standing = {
        (scope, text): walk.scopes[scope].place(text)
        for scope, text in [*latest, *walk.reworded]
        if walk.scopes[scope].has_rule(text)
    }

    def finding(found: Return, state: State) -> Finding:
        at_pin = standing.get(found.rule)
        reasons = [place.allow for place in (at_pin, found.place) if place and place.allow is not None]
        place = at_pin if at_pin and state != "laid_to_rest" else found.place
        return Finding(
            state="restored_with_intent" if reasons else state,
            scope=found.retraction.scope,
            file=place.file,
            line=place.line,
            text=found.text,
            retracted_in=found.retraction.commit.id,
            returned_in=found.commit.id,
            retracted_at=found.retraction.commit.date,
            returned_at=found.commit.date,
            churn=False,
            overridden=found.overridden,
            retracted_file=found.retraction.place.file,
            retracted_line=found.retraction.place.line,
            retracted_text=found.retraction.text,
            retracted_with_file=found.retraction.with_file,
            returned_file=found.place.file,
            returned_line=found.place.line,
            reason=reasons[0] if reasons else None,
        )

    findings = [
        finding(
            found, "walking" if found.rule in standing and latest[found.rule] is found else "laid_to_rest"
        )
        for found in walk.returns
    ]
    findings += (
        finding(found, "review")
        for rule, found in walk.reworded.items()
        if rule in standing and rule not in latest
    )
    return sorted(
        findings,
        key=lambda f: (
            STATES.index(f["state"]),
            f["returned_at"],
            f["returned_in"],
            f["file"],
            f["line"],
            f["scope"],
        ),
    )
