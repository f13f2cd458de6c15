"""The values in a list's columns, as spreadsheets, JSON exports and people write them."""

import re
from collections.abc import Mapping
from decimal import Decimal

from census.cohort.listing.layout import REPOSITORY_COLUMNS
from census.errors import CensusError

_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "wahr", "vrai", "verdadero", "ja", "oui"}
_NO = {"false", "f", "no", "n", "0", "0.0", "", "-", "falsch", "faux", "falso", "nein", "non"}
_NOT_PUBLIC = ("private", "internal")
_NO_LICENSE = {"", "-", "none", "null", "n/a", "na", "nan", "#n/a"}

_GROUPED = re.compile(r"([0-9]{1,3}([,.'’_ ])[0-9]{3}(?:\2[0-9]{3}){0,2})(?:(?!\2)[.,]0+)?")
_WHOLE = re.compile(r"([0-9]{1,12})(?:[.,]0+)?")
_SCALED = re.compile(r"([0-9]{1,6}(?:[.,][0-9]{1,9})?) ?(?:k|e\+?([0-9]{1,2}))")
# Three zeros after a lone dot are thousands in one country and decimals in the next.
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}\.000")


def repository(cells: Mapping[str, object]) -> str:
    spelling = next((cells[column] for column in REPOSITORY_COLUMNS if cells.get(column)), None)
    if not isinstance(spelling, str):
        raise CensusError("no repository is given.", "Give each row a `repo`, such as owner/name.")
    owner = _text(cells.get("owner"), "login")
    return f"{owner}/{spelling}" if owner and "/" not in spelling else spelling


def stars(value: object) -> int:
    text = " ".join(_text(value).lower().split()).lstrip("'+")
    if _AMBIGUOUS.fullmatch(text):
        raise CensusError(f"{text!r} stars can be read in two ways.", "Write the number without a dot.")
    if whole := _GROUPED.fullmatch(text) or _WHOLE.fullmatch(text):
        return int(re.sub(r"[^0-9]", "", whole[1]))
    if (scaled := _SCALED.fullmatch(text)) and (power := int(scaled[2] or 3)) < 10:
        return int(Decimal(scaled[1].replace(",", ".")) * 10**power)
    problem = f"{text[:40]!r} is not a number of stars." if text else "the stars are missing."
    raise CensusError(problem, "Give each row a whole number of stars, or leave that column out.")


def flag(column: str, value: object) -> bool:
    text = _text(value).lower()
    if text not in _YES | _NO:
        raise CensusError(f"{text[:40]!r} under {column} is neither true nor false.", "Write true or false.")
    return text in _YES


def is_private(cells: Mapping[str, object]) -> bool:
    """Any one of the three columns keeps a repository out, whatever the others say."""
    visibility = _text(cells.get("visibility")).lower()
    if visibility not in ("", "public", *_NOT_PUBLIC):
        raise CensusError(f"{visibility[:40]!r} is not a visibility.", "Write public, private or internal.")
    # In a table, an empty cell is a box that is not ticked. In JSON, a field that is left out says nothing.
    not_public = cells.get("public") is not None and not flag("public", cells["public"])
    return flag("private", cells.get("private")) or not_public or visibility in _NOT_PUBLIC


def license_name(value: object) -> str:
    """Empty if the repository has no licence."""
    text = " ".join(_text(value, "spdx_id", "spdxId", "key").split())
    if text.isdecimal() or len(text) > 200 or not text.isprintable():
        raise CensusError(f"{text[:40]!r} is not a licence.", "Write an SPDX identifier, such as MIT.")
    return "" if text.lower() in _NO_LICENSE else text


def topics(value: object) -> set[str]:
    items = value if isinstance(value, list) else [value]
    return {
        topic for item in items for topic in re.findall(r"[a-z0-9][a-z0-9-]*", _text(item, "name").lower())
    }


def _text(value: object, *fields: str) -> str:
    """A value as text. Of an object, that is the first of `fields` that it has."""
    if isinstance(value, dict):
        value = next((value[field] for field in fields if value.get(field)), None)
    return "" if value is None else str(value).strip()
