"""The zombie reading of one commit, from the history to the score."""

from census.git.repository import Repository
from census.zombies.events import group_events, score_inputs
from census.zombies.findings import findings_of
from census.zombies.method import METHOD
from census.zombies.model import ScoreInputs, Unmeasurable, ZombieReading
from census.zombies.returns import Walk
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
    reading["findings"] = findings = findings_of(walk)
    events = group_events([f for f in findings if f["state"] in ("walking", "laid_to_rest")])
    retraction_dates = [retraction.commit.date for retraction in walk.retractions]
    reading["inputs"] = score_inputs(events, retraction_dates, timeline.history.line[-1].date)
    reading["rules"] = sum(contents.count_rules() for contents in walk.scopes.values())
    if not reading["rules"]:
        raise Unmeasurable("no_structured_rules", "No line at this commit has the form of a rule.")
    reading["score"] = score(reading["inputs"])
