"""The frame: the searches, the eligibility rules and the cohort's size, fixed before measuring."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypedDict

from census.cohort.user_files import BadFile, bad_file, read_text

LISTED = "listed"
"""The stratum of a listed repository that has none of the frame's topics."""

WITHHELD = "withheld"
"""With a digest, this stands in a published frame for a search or a licence of the operator's own."""

_DEFAULT = Path(__file__).with_name("frame.toml")
_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9 _.+-]{0,59}")
# Discovery adds the first three itself, and single repositories belong in a list.
_RESERVED = re.compile(r"(?<!\S)-?(stars|created|fork|repo):", re.IGNORECASE)
_MAX_STRATA = 100
_MAX_QUERY = 200


class Stratum(TypedDict):
    name: str
    query: str


class Frame(TypedDict):
    name: str
    cohort_size: int
    min_stars: int
    licenses: list[str]
    strata: list[Stratum]


def load_frame(path: Path | None = None) -> Frame:
    """A TOML file, or a week's published frame.json. What it leaves out is the default frame's."""
    fields = _parsed(_DEFAULT)
    if path is not None:
        own = _parsed(path)
        if unknown := sorted(own.keys() - fields.keys()):
            cause = f"{path}: {unknown[0]!r} is no part of a frame."
            raise BadFile(cause, f"Use {', '.join(fields)}.", "has a field that is no part of a frame")
        fields |= {"name": "custom"} | own
    plain, quoting = _faults(fields), _faults_of_strata(fields["strata"])
    if plain or quoting:
        problem = "; ".join(plain) or "a stratum has a fault, which `census doctor` quotes"
        cause = f"{path}: {'; '.join([*plain, *quoting])}."
        raise BadFile(cause, "Mend the frame and run again.", f"is not valid: {problem}")
    return Frame(
        name=fields["name"],
        cohort_size=fields["cohort_size"],
        min_stars=fields["min_stars"],
        licenses=fields["licenses"],
        strata=[Stratum(name=name, query=query.strip()) for name, query in fields["strata"].items()],
    )


def strata_with_topics(frame: Frame, topics: set[str]) -> list[str]:
    """The strata that a repository with these topics belongs to, as far as topics can tell."""
    wanted = {s["name"]: re.findall(r"(?<!\S)topic:(\S+)", s["query"].lower()) for s in frame["strata"]}
    return [name for name, needed in wanted.items() if needed and topics.issuperset(needed)] or [LISTED]


def _parsed(path: Path) -> dict[str, Any]:
    text = read_text(path, max_megabytes=1)
    try:
        fields: dict[str, Any] = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        if isinstance(fields.get("strata"), list):
            fields["strata"] = {stratum["name"]: stratum["query"] for stratum in fields["strata"]}
    except (ValueError, RecursionError) as error:
        cause = f"{path} cannot be parsed: {error}."
        raise BadFile(cause, "A frame is TOML or JSON.", "cannot be parsed") from None
    except (KeyError, TypeError):
        cause = f"{path}: each stratum needs a name and a query."
        raise BadFile(cause, "", "has a stratum without a name or a query") from None
    if not fields:
        raise bad_file(path, "is empty", "Leave --frame out to use the default frame.")
    return {name: value for name, value in fields.items() if name not in ("format", "format_version")}


def _is_label(value: object) -> bool:
    return isinstance(value, str) and bool(_LABEL.fullmatch(value))


def _faults(fields: dict[str, Any]) -> list[str]:
    faults = [
        f"{name} must be a whole number from {least} to 1000000"
        for name, least in (("cohort_size", 1), ("min_stars", 0))
        if type(fields[name]) is not int or not least <= fields[name] <= 1_000_000
    ]
    if not _is_label(fields["name"]):
        faults.append("name must be at most 60 letters, digits, spaces, dots and hyphens")
    licenses, strata = fields["licenses"], fields["strata"]
    if not isinstance(licenses, list) or not licenses or not all(map(_is_label, licenses)):
        faults.append("licenses must be a list of SPDX identifiers")
    if not isinstance(strata, dict) or not 0 < len(strata) <= _MAX_STRATA:
        faults.append(f"strata must be a table of 1 to {_MAX_STRATA} names, each with its search")
    return faults


def _faults_of_strata(strata: object) -> list[str]:
    faults = []
    for name, query in strata.items() if isinstance(strata, dict) and len(strata) <= _MAX_STRATA else ():
        if not _is_label(name) or name == LISTED:
            faults.append(f"{name!r} cannot be a stratum's name")
        elif (
            not isinstance(query, str) or not 0 < len(query.strip()) <= _MAX_QUERY or not query.isprintable()
        ):
            faults.append(f"the search of {name!r} must be one line of at most {_MAX_QUERY} characters")
        elif re.fullmatch(rf"{WITHHELD} [0-9a-f]+", query):
            faults.append(f"the search of {name!r} was withheld when this frame was published")
        elif reserved := _RESERVED.search(query):
            faults.append(f"the search of {name!r} may not use {reserved[1]}:")
    return faults
