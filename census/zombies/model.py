"""What a zombie reading says. It is plain JSON, and depends on the commit and the method alone."""

from typing import Literal, TypedDict, get_args

DAY = 86_400  # seconds, in which commits are dated

State = Literal["walking", "laid_to_rest", "restored_with_intent", "review"]
STATES: tuple[State, ...] = ("walking", "review", "restored_with_intent", "laid_to_rest")
"""Findings are listed in this order of their states."""
NotScored = Literal[
    "no_instruction_files", "no_structured_rules", "shallow_history", "missing_objects", "over_limit"
]
Mechanism = Literal[
    "repair",
    "generated_block",
    "overridden_merge",
    "revert",
    "file_restored",
    "stale_copy",
    "passage",
    "single_line",
]
MECHANISMS: tuple[Mechanism, ...] = get_args(Mechanism)
"""These are the ways in which a line comes back. The first that fits a return counts."""
WIDE_MECHANISMS = tuple(name for name in MECHANISMS if name not in ("repair", "single_line"))
"""The wide reading lists only returns of these kinds."""


class Unmeasurable(Exception):
    """This ends a reading that can have no score."""

    def __init__(self, reason: NotScored, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


class ScoreInputs(TypedDict):
    walking: int
    revivals: int
    retractions: int
    kept: int


class ZombieFinding(TypedDict):
    state: State
    scope: str  # the folder that the rule governs: "" or "a/b/"
    file: str  # where the rule stands at the pin, or else where it returned
    line: int
    text: str
    retracted_in: str
    returned_in: str
    retracted_at: int  # commit dates, in seconds since 1970
    returned_at: int
    churn: bool
    overridden: bool  # whether `returned_in` is a merge that kept what another parent had retracted
    retracted_file: str  # where it stood in the first parent of `retracted_in`
    retracted_line: int
    retracted_text: str  # differs from `text` only if the rule came back with other wording
    retracted_with_file: bool  # whether that whole file left the scope
    returned_file: str
    returned_line: int
    reason: str | None  # what the allow comment says, if the state is restored_with_intent
    mechanism: Mechanism
    ended_in: str | None  # the commit after which this return no longer stood, or None while it stands
    ended_at: int | None


class Coverage(TypedDict):
    lines: int  # the distinct lines of text in each scope at the pin, added up
    tracked: int  # how many of those are rules


class ReadingWarning(TypedDict):
    """A part of a file could not be read, or may not have been read as its author meant it."""

    kind: Literal["unclosed_fence", "unclosed_comment", "was_in_lfs"]
    file: str
    line: int | None


class WideReading(TypedDict):
    """The lines of prose, skills, sub-agents and commands that came back. They are never scored."""

    files: list[str]
    findings: list[ZombieFinding] | None  # None if they could not be looked for
    not_measured: NotScored | Literal["failed"] | None
    not_measured_detail: str | None  # may quote a path, so it is as private as the findings


class ZombieReading(TypedDict):
    commit: str
    method: str
    method_sha256: str
    files: list[str]
    rules: int
    score: int | None
    not_scored: NotScored | None
    not_scored_detail: str | None  # may quote a path, so it is as private as the findings
    inputs: ScoreInputs
    findings: list[ZombieFinding]
    coverage: Coverage
    warnings: list[ReadingWarning]
    wide: WideReading | None  # None unless it was asked for


def has_failed_wide_reading(reading: ZombieReading) -> bool:
    """Whether the wide reading failed for a cause outside the method, so that another try may succeed."""
    wide = reading.get("wide")
    return bool(wide and wide["not_measured"] == "failed")


def wide_findings(reading: ZombieReading) -> list[ZombieFinding]:
    """Return what the wide reading found. The list is also empty if that reading was not made."""
    wide = reading.get("wide")  # A reading by the first method has no such field.
    return (wide["findings"] or []) if wide else []


def days_walking(finding: ZombieFinding, as_of: int) -> int | None:
    """Count the whole days from a zombie's return to the Unix time `as_of`. Other states give None."""
    if finding["state"] != "walking":
        return None
    return max(0, (as_of - finding["returned_at"]) // DAY)
