"""Rechecking: what a receipt, a named row or a release states, against a fresh reading of the repository.

Getting that reading is the caller's job.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from census import methods
from census.disclosure.identifiers import TABLES, Table, with_ordinals
from census.disclosure.quoting import ELISION
from census.errors import CensusError
from census.publication.rows import index_row
from census.receipts import envelope, private
from census.record import Member, Unread
from census.verification import disclosures, scores
from census.verification.editions import verify_edition
from census.verification.history import folder_of, read_history, require_key
from census.verification.shapes import DIGEST, EDITION, shaped
from census.verification.sources import LARGE, Source, optional
from census.weeks import Week

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_ORIGIN = {"name": str, "url?": str, "pin?": _COMMIT}
_PRIVATE = {**EDITION, **_ORIGIN, "method": {"name": str, "sha256": DIGEST}, "reading?": {}}
_PLACE = {"file": str, "line": int}
_EVIDENCE = {"findings": [{"line": int, "claim_at?": _PLACE, "effects": [{**_PLACE, "kind": str}]}]}


@dataclass(frozen=True)
class Stated:
    """One statement about one repository at one commit."""

    kind: str  # private_receipt, named_row or release
    table: Table
    week: str
    revision: int
    name: str
    url: str | None
    pin: str | None  # None if the repository was not read
    method: dict[str, str]
    program_version: str | None
    signer: str
    differences: Callable[[Any], Iterator[str]]

    @property
    def obstacle(self) -> str | None:
        """Why a fresh reading could not be compared with it."""
        if self.pin is None:
            return "The repository was not read that week, so there is nothing to redo."
        known = methods.ZOMBIES if self.table == "index" else methods.TOOLS
        if self.method != {"name": known, "sha256": methods.load(known).sha256}:
            release = f"census {self.program_version}"
            return f"It was read with a {self.method['name']} that this release lacks. Use {release}."
        return None


def in_receipt(receipt: bytes, where: str, key: str | None) -> Stated:
    for table in TABLES:
        try:
            _, said, signer = envelope.read(receipt, private.kind(table), [key] if key else None, where)
        except envelope.BadReceipt as bad:
            if bad.code != "malformed":
                raise
            continue
        shaped(said, _PRIVATE, where)
        reading = said.get("reading")
        origin = said["week"], said["revision"], said["name"], said.get("url"), reading and said.get("pin")
        compare = partial(_reading_differences, reading)
        return Stated(
            "private_receipt", table, *origin, said["method"], said.get("program_version"), signer, compare
        )
    raise CensusError(
        f"{where} is not a private receipt.",
        "For a named row or a released finding, give the publication's folder or URL, and --repo.",
    )


def in_publication(source: Source, name: str, week: Week | None, key: str | None) -> list[Stated]:
    """A repository's named row and its released findings, both verified: of that week, or else the newest."""
    names_file = optional(source, disclosures.NAMES, LARGE)
    history = read_history(source)
    if key:
        require_key(history, key)
    names = disclosures.read_names(names_file, history)
    found: dict[Table, Stated] = {}
    for entry in sorted(
        history.editions.values(), key=lambda e: (e.body["week"], e.body["revision"]), reverse=True
    ):
        label, revision = entry.body["week"], entry.body["revision"]
        if week and label != str(week):
            continue
        folder = folder_of(entry.body)
        rows = [n for n in names[folder] if "index" not in found and name in (n["name"], n["listed"]["name"])]
        releases = [] if "survey" in found else history.about(folder, "release")
        if not rows and not releases:
            continue
        edition = verify_edition(source, entry)
        candidates: list[tuple[str, Table, Any, Callable[[Any], Iterator[str]]]] = []
        for named in rows:
            disclosures.check_named_row(named, edition)
            origin = {**named, "url": named["listed"].get("url")}
            candidates.append(("named_row", "index", origin, partial(_row_differences, named)))
        for release in releases:
            for repository in disclosures.check_release(source, release, edition)["repositories"]:
                if repository["name"] == name:
                    findings = shaped(repository, _EVIDENCE, release.body["path"])["findings"]
                    candidates.append(
                        ("release", "survey", repository, partial(_finding_differences, findings))
                    )
        for kind, table, origin, compare in candidates:
            shaped(origin, _ORIGIN, f"The {kind.replace('_', ' ')} of {label}")
            unread = origin.get("row", {}).get("not_scored") in get_args(Unread)
            where = origin["name"], origin.get("url"), None if unread else origin.get("pin")
            how = edition.figures["methods"][table], edition.figures.get("program_version"), history.keys[-1]
            found[table] = Stated(kind, table, label, revision, *where, *how, compare)
    return list(found.values())


def _reading_differences(stated: Any, reading: Any) -> Iterator[str]:
    return _differences("", stated, envelope.plain(reading))


def _row_differences(named: Any, reading: Any) -> Iterator[str]:
    member = Member(named["key"], named["name"], "", zombies=reading)
    fresh = vars(index_row(member, Week.parse(named["week"]), named["salt"], b""))
    for field in ("not_scored", *scores.NUMBERS):
        yield from _differences(field, named["row"].get(field), fresh[field])


def _finding_differences(findings: list[Any], reading: Any) -> Iterator[str]:
    """Each released finding must be found again. A release may leave one out, since it was withdrawn."""
    tools = {(tool["file"], tool["name"], ordinal): tool for tool, ordinal in with_ordinals(reading["tools"])}
    for finding in findings:
        label = f"{finding['tool']} in {finding['file']}"
        tool = tools.get((finding["file"], finding["tool"], finding["ordinal"]))
        if tool is None:
            yield f"{label}: no such tool is found"
            continue
        verdict = tool["verdict"] if finding["reading"] == "own_body" else tool["deep_verdict"]
        yield from _differences(f"{label}: verdict", "contradicted", verdict)
        yield from _differences(f"{label}: line", finding["line"], tool["line"])
        if finding.get("claim_at") and not _quotes(finding["claim_at"], tool["claim_at"]):
            yield f"{label}: its claim is not as quoted"
        for effect in finding["effects"]:
            if not any(
                effect["kind"] == fresh["kind"] and _quotes(effect, fresh) for fresh in tool["effects"]
            ):
                yield f"{label}: no {effect['kind']} as quoted is found at {effect['file']}:{effect['line']}"


def _quotes(quoted: Any, place: Any) -> bool:
    """A release takes other repositories' names out of the lines that it quotes."""
    if place is None or (quoted["file"], quoted["line"]) != (place["file"], place["line"]):
        return False
    first, *later = str(quoted.get("text", "")).split(ELISION)
    if not later:
        return bool(first == place["text"])
    return bool(place["text"].startswith(first) and all(part in place["text"] for part in later))


def _differences(where: str, stated: Any, found: Any) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        for field in {**stated, **found}:
            yield from _differences(f"{where}.{field}".lstrip("."), stated.get(field), found.get(field))
    elif isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for n, pair in enumerate(zip(stated, found, strict=True)):
            yield from _differences(f"{where}[{n}]", *pair)
    elif isinstance(stated, list) and isinstance(found, list):
        yield f"{where}: stated {len(stated)} items, found {len(found)}"
        yield from (f"{where}: not found again: {_brief(item)}" for item in stated if item not in found)
        yield from (f"{where}: found, but not stated: {_brief(item)}" for item in found if item not in stated)
    elif stated != found:
        yield f"{where}: stated {_brief(stated)}, found {_brief(found)}"


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 300 else f"{text[:300]}…"
