"""Everything that puts a name to an identifier: named rows and releases, and the corrections to them."""

import re
from collections import defaultdict
from typing import Annotated, Any, Literal

from census.basics.hashes import sha256
from census.formats.disclosure import DISCLOSURE
from census.formats.limits import LARGE
from census.formats.public import NAMES
from census.signing import identifiers
from census.verification import scores
from census.verification.editions import Verified
from census.verification.history import LogEntry, VerifiedLog, folder_of
from census.verification.refusal import require
from census.verification.shapes import (
    DIGEST,
    Count,
    Digest,
    OfEdition,
    Shape,
    matching,
    same,
)
from census.verification.sources import Source, receipt, required

# Text that is hashed must have a UTF-8 form, which half a surrogate pair has not.
_Text = Annotated[str, matching(r"[^\ud800-\udfff]*")]


class _NamedRow(OfEdition):
    name: _Text
    key: _Text
    salt: Digest
    guest: Count
    row: scores.RowShape


class _Name(Shape):
    name: str
    key: str
    rows: list[_NamedRow]


class _Names(Shape):
    names: list[_Name]


class _Update(Shape):
    tool_id: Digest
    disputed: Count
    fixed: str | None = None
    statement: str | None = None


class _Disclosure(Shape):
    counts: dict[str, Count]
    updates: list[_Update]


class _Finding(Shape):
    tool: _Text
    file: _Text
    ordinal: Count
    tool_id: Digest
    reading: Literal["own_body", "deep"]


class _Repository(Shape):
    name: _Text
    key: _Text
    salt: Digest
    id: Digest
    findings: list[_Finding]


class _Release(OfEdition):
    repositories: list[_Repository]
    week_salt: Digest | None = None


def read_names(data: bytes | None, history: VerifiedLog) -> dict[str, list[Any]]:
    """The named rows of each edition, by its folder. Each has the whole entry of its name as `listed`."""
    by_edition: dict[str, list[Any]] = defaultdict(list)
    if data is None:
        return by_edition
    _, predicate, signer = receipt(data, NAMES, "names", history.keys, _Names)
    # The log does not pin this file, so a retired key, which may have been stolen, cannot vouch for it.
    require(signer == history.keys[-1], "stale_names", NAMES, "is signed by a key that is retired")
    for listed in predicate["names"]:
        for named in listed["rows"]:
            require(folder_of(named) in history.editions, "name", NAMES, "has a row of an unpublished week")
            by_edition[folder_of(named)].append({**named, "listed": listed})
    return by_edition


def check_news(data: bytes | None, history: VerifiedLog) -> None:
    """Like the names, disclosure.json is not in the log, so only the key in use can vouch for it."""
    if data is not None:
        signer = receipt(data, DISCLOSURE, "disclosure", history.keys, _Disclosure).signer
        require(signer == history.keys[-1], "stale_names", DISCLOSURE, "is signed by a key that is retired")


def check_named_row(named: Any, edition: Verified) -> None:
    row, which = named["row"], f"has a row of {named['week']}"
    opens = identifiers.repository_id(named["salt"], named["name"]) == row["id"]
    require(opens, "name", NAMES, f"{which} with a name that its salt does not give")
    published = edition.rows.get(row["id"])
    if named["guest"]:
        require(published is None, "name", NAMES, f"{which} that is called a guest, but is in the cohort")
        scores.check_score(row, edition.figures["methods"]["index"]["name"], NAMES)
    else:
        equal = published is not None and same(*(scores.cells(r, edition.columns) for r in (published, row)))
        require(equal, "name", NAMES, f"{which} that is not the published row")


def check_release(source: Source, entry: LogEntry, edition: Verified) -> Any:
    """Returns what the release says."""
    path = entry.body["path"]
    own_folder = re.escape(edition.folder.replace("weeks/", "releases/"))
    placed = re.fullmatch(rf"{own_folder}/(week|{DIGEST.pattern})\.json", path)
    require(placed, "malformed", entry.path, "puts a release outside its week's folder")
    data = required(source, path, LARGE)
    require(sha256(data) == entry.body["sha256"], "hash", path, "does not have the hash that the log gives")
    release = receipt(data, path, "release", entry.keys, _Release).predicate
    require(folder_of(release) == edition.folder, "name", path, "belongs to another week or revision")
    for repository in release["repositories"]:
        salt = repository["salt"]
        if week_salt := release.get("week_salt"):
            derived = identifiers.repository_salt(week_salt, repository["key"]) == salt
            require(derived, "name", path, "has a repository's salt that the week's salt does not give")
        opens = identifiers.repository_id(salt, repository["name"]) == repository["id"]
        require(
            opens and repository["id"] in edition.surveyed,
            "name",
            path,
            "has a name that its salt does not give",
        )
        for finding in repository["findings"]:
            id_ = identifiers.tool_id(salt, finding["file"], finding["tool"], finding["ordinal"])
            counted = id_ == finding["tool_id"] and id_ in edition.contradicted[finding["reading"]]
            require(counted, "finding", path, "has a finding that the week's survey does not hold")
    return release


def check_correction(entry: LogEntry, edition: Verified) -> None:
    contradicted = edition.contradicted["own_body"] | edition.contradicted["deep"]
    fault = "withdraws a finding that the week's survey does not hold"
    require(contradicted.issuperset(entry.body["tool_ids"]), "finding", entry.path, fault)
