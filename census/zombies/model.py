"""What a zombie reading says. It is plain JSON, and depends on the commit and the method alone."""

from typing import Literal, TypedDict

State = Literal["walking", "laid_to_rest", "restored_with_intent", "review"]
NotScored = Literal[
    "no_instruction_files", "no_structured_rules", "shallow_history", "missing_objects", "over_limit"
]


class ScoreInputs(TypedDict):
    walking: int
    revivals: int
    retractions: int
    kept: int


class Finding(TypedDict):
    state: State
    file: str
    line: int
    text: str
    retracted_in: str
    returned_in: str
    retracted_at: int  # commit dates, in seconds since 1970
    returned_at: int
    churn: bool


class ZombieReading(TypedDict):
    commit: str
    method: str
    method_sha256: str
    files: list[str]
    rules: int
    score: int | None
    not_scored: NotScored | None
    inputs: ScoreInputs
    findings: list[Finding]


def days_walking(finding: Finding, as_of: int) -> int | None:
    """Whole days from a zombie's return to `as_of`, in seconds since 1970. None if it is not walking."""
    if finding["state"] != "walking":
        return None
    return max(0, (as_of - finding["returned_at"]) // 86_400)
