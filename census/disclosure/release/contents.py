"""What a release says of a repository and its findings. Whether it may be said is the matter of gate.py."""

from typing import Any, NamedTuple

from census.cohort.addresses import is_local
from census.disclosure.ledger.entry import Entry
from census.disclosure.ledger.findings import ToolFinding
from census.disclosure.ledger.quoting import Others
from census.disclosure.ledger.replay import Ledger, judgement_of
from census.disclosure.release.public_state import news_of
from census.editions.members import Member
from census.formats import documents
from census.formats.limits import LARGE, require_receipt_fits
from census.formats.public import Release
from census.signing import identifiers
from census.weeks import Edition


class Surveyed(NamedTuple):
    """A repository in one edition of the survey."""

    edition: Edition
    member: Member
    salt: str

    @property
    def id(self) -> str:
        return identifiers.repository_id(self.salt, self.member.name)


class ReleaseFile(NamedTuple):
    edition: Edition
    path: str
    predicate: dict[str, Any]


def release_file(
    edition: Edition, path: str, repositories: list[dict[str, Any]], **fields: str
) -> ReleaseFile:
    predicate = {
        "week": str(edition.week),
        "revision": edition.revision,
        **fields,
        "repositories": repositories,
    }
    documents.build(Release, predicate)
    next_step = "Nothing is released. Release each repository by itself, or withdraw some findings."
    require_receipt_fits(predicate, LARGE, f"The release of {edition}", next_step)
    return ReleaseFile(edition, path, predicate)


def released_repository(
    ledger: Ledger, one: Surveyed, standing: list[tuple[ToolFinding, list[Entry]]]
) -> dict[str, Any]:
    member, others = one.member, Others(ledger.aliases, standing[0][1][0].identity)
    return {
        "name": member.name,
        "key": member.key,
        "salt": one.salt,
        "id": one.id,
        "url": None if is_local(member.url) else member.url,
        "pin": member.pin,
        "findings": [_finding(one, finding, upheld, others) for finding, upheld in standing],
    }


def _finding(one: Surveyed, finding: ToolFinding, upheld: list[Entry], others: Others) -> dict[str, Any]:
    def quoted(place: Any) -> dict[str, Any]:
        return {"file": place["file"], "line": place["line"], "text": others.out_of_code(place["text"])}

    tool = finding.tool
    effects = [
        {"kind": e["kind"], "rule": e["rule"], "reading": e["reading"], **quoted(e)}
        | {"chain": [quoted(call) for call in e["chain"]]}
        for e in tool["effects"]
        if any(e["kind"] in entry.kinds for entry in upheld)
    ]
    in_body = tool["verdict"] == "contradicted" and any(effect["reading"] == "own_body" for effect in effects)
    return {
        "tool": tool["name"],
        "file": tool["file"],
        "line": tool["line"],
        "ordinal": finding.ordinal,
        "tool_id": finding.tool_id(one.salt),
        "reading": "own_body" if in_body else "deep",
        "claim_at": tool["claim_at"] and quoted(tool["claim_at"]),
        "effects": effects,
        "confirmed": int(judgement_of(finding, upheld) == "confirmed"),
        "explained": (reason := tool.get("explained")) and others.out_of_prose(reason),
        **news_of(upheld, one.edition.week, others),
    }
