"""Index rows: their form, and each score from its inputs.

The formulas are written out here by method name. A publisher's own method file must not be able to tell a
verifier what the right score is.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from census.verification.refusal import require
from census.verification.shapes import (
    Count,
    Digest,
    Shape,
    Word,
)

Row = dict[str, Any]

INPUTS = ("walking", "revivals", "retractions", "kept")
NUMBERS = ("score", "zombies", "days_walking", *INPUTS)


class RowShape(Shape):
    id: Digest
    commitment: Digest
    not_scored: Word | None = None
    score: Count | None = None
    zombies: Count | None = None
    days_walking: Count | None = None
    walking: Count | None = None
    revivals: Count | None = None
    retractions: Count | None = None
    kept: Count | None = None


def _zombies_v1(walking: int, revivals: int, retractions: int, kept: int) -> int:
    relief = 1 - 0.3 * (kept / retractions if retractions else 0)
    exact = 100 - 45 * (1 - math.exp(-walking)) * relief - 15 * (1 - math.exp(-revivals / 3))
    return math.floor(exact + 0.5)


FORMULAS: dict[str, Callable[[int, int, int, int], int]] = dict.fromkeys(
    ("zombies-v1", "zombies-v2", "zombies-v3"), _zombies_v1
)
SURVEY_METHODS = ("tools-v1", "tools-v2", "tools-v3", "tools-v4")


def cells(row: Row, columns: Sequence[str]) -> list[Any]:
    """A row's values in order. Receipts leave out what index.json gives as null."""
    return [row.get(column) for column in columns]


def check_score(row: Row, method: str, path: str) -> None:
    which = f"has a row, {row['id']},"
    given = {name for name in ("not_scored", *NUMBERS) if row.get(name) is not None}
    if "not_scored" in given:
        require(len(given) == 1, "score", path, f"{which} with both numbers and a reason for having none")
        return
    expected = set(NUMBERS) if row.get("zombies") else set(NUMBERS) - {"days_walking"}
    possible = given == expected and row["kept"] <= row["retractions"]
    require(
        possible and bool(row["zombies"]) == bool(row["walking"]),
        "score",
        path,
        f"{which} at odds with itself",
    )
    score = FORMULAS[method](*(row[name] for name in INPUTS))
    require(
        row["score"] == score,
        "score",
        path,
        f"{which} that scores {row['score']}, but its inputs give {score}",
    )
