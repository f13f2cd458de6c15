"""The sections of the method file that the reading follows."""

from census import methods
from census.zombies.model import Unmeasurable

METHOD = methods.load(methods.ZOMBIES)
FILES = METHOD.data["files"]
RULES = METHOD.data["rules"]
HISTORY = METHOD.data["history"]
SCORE = METHOD.data["score"]
LIMITS: dict[str, int] = METHOD.data["limits"]


def over_limit(limit: str, where: str = "") -> Unmeasurable:
    """The error that ends a reading at one of the LIMITS."""
    return Unmeasurable(
        "over_limit", f"{where or 'The history'} is past the limit {limit} = {LIMITS[limit]:,}."
    )


def enforce(limit: str, amount: int) -> None:
    """End the reading if an amount in the history is past its limit."""
    if amount > LIMITS[limit]:
        raise over_limit(limit)
