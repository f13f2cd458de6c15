"""The log: its chain, the succession of its keys, and whether it goes on from what was seen before."""

from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from census.basics.hashes import sha256
from census.formats.limits import MOST_ENTRIES, SMALL
from census.formats.public import CATALOG, KEY_ACCEPTANCE, KEYS
from census.signing.chain import GENESIS, LOG
from census.signing.envelope import tidied
from census.verification.refusal import Refusal, require
from census.verification.shapes import (
    Count,
    Digest,
    OfEdition,
    Shape,
    Time,
    matching,
    same,
    shaped,
)
from census.verification.sources import Source, document, optional, receipt, required


class _Numbered(Shape):
    sequence: Count


class _Entry(_Numbered):
    kind: str
    at: Time


class _Publishes(OfEdition):
    manifest_sha256: Digest
    reason: str | None = None


class _Release(OfEdition):
    path: Annotated[str, matching(r"releases/[0-9A-Za-z/-]+\.json")]
    sha256: Digest


class _Correction(OfEdition):
    tool_ids: list[Digest]


class _NewKey(Shape):
    key: Digest
    acceptance: str


class _Catalog(Shape):
    entries: Count


class _Keys(Shape):
    keys: list[Digest]


_KINDS = {
    "week": _Publishes,
    "revision": _Publishes,
    "release": _Release,
    "correction": _Correction,
    "key": _NewKey,
}


class LogEntry(NamedTuple):
    path: str
    sha256: str
    body: dict[str, Any]
    keys: tuple[str, ...]  # its signer, last, and every key before that one


class Seen(NamedTuple):
    """A log entry that someone noted earlier."""

    sequence: int | None
    sha256: str


@dataclass
class VerifiedLog:
    entries: list[LogEntry] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    editions: dict[str, LogEntry] = field(default_factory=dict)  # by folder

    def about(self, folder: str, kind: str) -> list[LogEntry]:
        return [e for e in self.entries if e.body["kind"] == kind and folder_of(e.body) == folder]


def folder_of(edition: dict[str, Any]) -> str:
    return f"weeks/{edition['week']}/r{edition['revision']}"


def read_history(source: Source) -> VerifiedLog:
    # Read before the log, so that an entry which is appended meanwhile cannot look like a lost one.
    catalog = optional(source, CATALOG, SMALL)
    listed = source.listing(LOG.folder)
    history = VerifiedLog()
    while (data := optional(source, path := LOG.key(len(history.entries) + 1), SMALL)) is not None:
        require(
            len(history.entries) < MOST_ENTRIES, "oversized", path, "is past the limit of 100,000 entries"
        )
        _add(history, path, data)
    chained = {entry.path for entry in history.entries}
    for file in listed or ():
        require(file in chained, "chain", file, f"is not part of the log, which ends before {path}")
    if catalog is not None:
        head = document(catalog, CATALOG, "catalog", _Catalog)["entries"]
        require(head <= len(history.entries), "truncated", path, f"is missing, though {CATALOG} counts it")
    if not history.entries:
        require(not source.listing("weeks"), "truncated", path, "is missing, so no week is published")
        raise Refusal("missing", path, f"{path} is missing, so this is no publication.")
    keys = document(required(source, KEYS, SMALL), KEYS, "keys", _Keys)["keys"]
    require(keys == history.keys, "truncated", KEYS, "does not list the keys that the log does")
    return history


def require_key(history: VerifiedLog, key: str) -> None:
    """Any key of the succession will do: each has signed the hash of all that came before it."""
    fault = f"starts a log that is signed by {history.keys[-1]}, and never by the key that you gave"
    require(key in history.keys, "wrong_key", LOG.key(1), fault)


def seen_in(saved: bytes) -> Seen | None:
    """From a saved copy of an entry's file, or None if it is no such thing."""
    try:
        data = tidied(saved)
        return Seen(receipt(data, "", LOG.kind, None, _Numbered).predicate["sequence"], sha256(data))
    except Refusal:
        return None


def require_seen(history: VerifiedLog, seen: Seen) -> None:
    hashes = [entry.sha256 for entry in history.entries]
    if not seen.sequence:
        fault = "does not hold the entry that you saw: history was rewritten or shortened"
        require(seen.sha256 in hashes, "history", LOG.folder, fault)
        return
    path = LOG.key(seen.sequence)
    require(seen.sequence <= len(hashes), "history", path, "is gone: history was shortened")
    fault = "is not the entry that you saw: history was rewritten"
    require(hashes[seen.sequence - 1] == seen.sha256, "history", path, fault)


def _add(history: VerifiedLog, path: str, data: bytes) -> None:
    subjects, body, signer = receipt(data, path, LOG.kind, None, _Entry)
    previous = {"previous": {"sha256": history.entries[-1].sha256 if history.entries else GENESIS}}
    follows = body["sequence"] == len(history.entries) + 1 and same(subjects, previous)
    require(follows, "chain", path, "does not follow the entry before it")
    history.keys = history.keys or [signer]
    require(signer == history.keys[-1], "wrong_key", path, "is not signed by the key that was in use")
    kind = body["kind"]
    require(kind in _KINDS, "unknown_format", path, "is of a kind that this verifier does not know")
    shaped(body, _KINDS[kind], path)
    entry = LogEntry(path, sha256(data), body, tuple(history.keys))
    history.entries.append(entry)

    if kind == "key":
        # Without the new key's own word, anybody could end a forged log by handing it to a trusted key.
        accepted = receipt(
            body["acceptance"].encode(errors="replace"), path, KEY_ACCEPTANCE, [body["key"]], Shape
        )
        require(same(accepted.subjects, previous), "chain", path, "has a key that accepted another history")
        require(body["key"] not in history.keys, "chain", path, "brings back a key that was used before")
        history.keys.append(body["key"])
    elif kind in ("week", "revision"):
        earlier = sum(e.body["week"] == body["week"] for e in history.editions.values())
        in_turn = body["revision"] == earlier + 1 and (kind == "week") == (earlier == 0)
        require(in_turn, "chain", path, "publishes a revision out of turn")
        history.editions[folder_of(body)] = entry
    else:
        require(folder_of(body) in history.editions, "chain", path, "is about a week that is not published")
