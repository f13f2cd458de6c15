"""Who may be in a cohort. An exclusion is recorded with the first rule that applies."""

import re
from collections.abc import Sequence

from census.cohort.candidates import Candidate
from census.cohort.frame import Frame
from census.weeks import Week, timestamp

RULES = {
    "private": "it is not public",
    "created_after_cut_off": "it was created after the week's cut-off",
    "fork": "it is a fork",
    "archived": "it is archived",
    "too_few_stars": "it has too few stars",
    "license_missing": "it has no licence",
    "license_unresolved": "its licence cannot be told",
    "license_not_permissive": "its licence is not on the frame's list of permissive ones",
}

_FACTS = {
    "created": "created_at",
    "fork": "fork",
    "archived": "archived",
    "stars": "stars",
    "license": "license",
}
_UNRESOLVED = ("noassertion", "other", "unknown")


def exclusion(candidate: Candidate, frame: Frame, week: Week) -> str | None:
    """The rule that keeps a candidate out, if any."""
    if candidate.private:
        return "private"
    if candidate.created_at is not None and candidate.created_at >= timestamp(week.cut_off):
        return "created_after_cut_off"
    if candidate.fork:
        return "fork"
    if candidate.archived:
        return "archived"
    if candidate.stars is not None and candidate.stars < frame["min_stars"]:
        return "too_few_stars"
    return None if candidate.license is None else _license_exclusion(candidate.license, frame["licenses"])


def rules_not_applied(candidates: Sequence[Candidate]) -> list[str]:
    return [rule for rule, fact in _FACTS.items() if any(getattr(c, fact) is None for c in candidates)]


def _license_exclusion(expression: str, permissive: Sequence[str]) -> str | None:
    if not expression:
        return "license_missing"
    if expression.lower() in _UNRESOLVED:
        return "license_unresolved"
    allowed = {_comparable(name) for name in permissive}
    # Brackets that group an AND are not worked out: then every licence named must be permissive.
    text = expression.upper()
    choices = [text] if "(" in text and " AND " in text else text.split(" OR ")
    if any(all(_comparable(name) in allowed for name in re.split(" AND | OR ", c)) for c in choices):
        return None
    return "license_not_permissive"


def _comparable(name: str) -> str:
    """`Apache License, Version 2.0`, as GitHub's pages and people write it, is `Apache-2.0`."""
    name = re.sub(r'"[^"]*"( or "[^"]*")?|\b(the|licen[cs]e|version)\b|\.0\b', "", name.lower())
    return re.sub(r"[^a-z0-9]", "", name)
