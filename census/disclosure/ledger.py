"""The ledger: its links replayed into entries, and the weekly link that opens new ones.

What an operator records is in events.py, and what a release asks of the entries in gate.py.
"""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from census.archive import Archive
from census.cohort.names import Address
from census.disclosure.aliases import Aliases, Known, name_key, owner
from census.disclosure.books import LEDGER, Books, unknown_link
from census.disclosure.entry import EVENTS, Entry, Evidence, Step
from census.disclosure.findings import Finding, findings, would_show
from census.disclosure.identifiers import keyed_hash
from census.documents import sha256
from census.receipts.chain import Link
from census.receipts.envelope import plain
from census.record import Member
from census.weeks import Week, timestamp

ID_PATTERN = r"e-[0-9a-f]{10}"


class Ledger:
    """What the links come to at a moment."""

    def __init__(self, books: Books, now: datetime) -> None:
        self.now = now
        self.aliases = Aliases()
        self.entries: dict[str, Entry] = {}
        self.digests: dict[Week, str] = {}  # of the readings that each week recorded last
        self._entries_of: dict[Known, list[Entry]] = {}
        self._wholly_read: dict[Known, set[Week]] = {}
        for link in books.links[LEDGER]:
            self._replay(link)

    def member(self, week: Week, member: Member) -> Known | None:
        return self.aliases.member(week, member.key, member.name)

    def of(self, known: Known | None) -> list[Entry]:
        return self._entries_of.get(known, []) if known else []

    def covering(self, known: Known | None, finding: Finding) -> list[Entry]:
        """The entries of a finding. There are none unless every kind of effect in it has one."""
        touching = [entry for entry in self.of(known) if entry.touches(finding)]
        return [] if finding.kinds.difference(*(entry.kinds for entry in touching)) else touching

    def sorted(self) -> list[Entry]:
        return sorted(self.entries.values(), key=lambda entry: (entry.repo, entry.known.label, entry.spot))

    def _replay(self, link: Link) -> None:
        body = link.body
        kind, at = body["kind"], datetime.fromisoformat(body["at"])
        if kind == "observed":
            week = Week.parse(body["week"]) if "week" in body else None
            if week:
                self.digests[week] = body["digest"]
            for item in body["repositories"]:
                known = self.see(item, week, link.sequence, at)
                if week:
                    self._note_reading(known, item, week, at)
        elif kind in EVENTS:
            for id_ in body["entries"]:
                self.entries[id_].apply(body)
        elif kind == "released":
            for id_ in body["entries"]:
                self.entries[id_].released.add(Week.parse(body["week"]))
                self.entries[id_].history.append(
                    Step(f"released {body['week']}", at, body["actor"], body["note"])
                )
        elif kind == "reset":
            for entry in self.entries.values():
                entry.void_notice(Step("reanchored", at, body["actor"], body["note"]))
        else:
            raise unknown_link(LEDGER, link)

    def see(self, sighting: Mapping[str, Any], week: Week | None, sequence: int, at: datetime) -> Known:
        before = self.aliases.get(sighting["repository"])
        former_owner = before and owner(before.address.name)
        joined = self.aliases.get(sighting.get("joins") or "")
        known = self.aliases.apply(sighting, week, sequence)
        if former_owner not in (None, owner(known.address.name)):
            # A release would name the new owner, who has been told nothing.
            for entry in self.of(known):
                entry.transferred = at
                entry.void_notice(Step("changed owner", at))
        for entry in self._entries_of.pop(joined, []) if joined else []:
            entry.known = known
            self._entries_of.setdefault(known, []).append(entry)
        return known

    def _note_reading(self, known: Known, item: Mapping[str, Any], week: Week, at: datetime) -> None:
        wholly_read = self._wholly_read.setdefault(known, set())
        if item.get("whole"):
            wholly_read.add(week)
        for id_ in item.get("gone", []):
            self.entries[id_].looked[week] = False
        for found in item.get("found", []):
            entry = self.entries.get(found["entry"])
            if entry is None:
                tool = found["tool"]
                spot = tool["file"], tool["name"], found["ordinal"]
                evidence = Evidence(week, item["pin"], tool)
                entry = Entry(found["entry"], known, spot, frozenset(found["kinds"]), evidence, at, self.now)
                entry.history.append(Step("opened", at))
                # A backfilled finding may be gone from later weeks that were read before it.
                entry.looked = {later: False for later in wholly_read if later > week}
                self.entries[entry.id] = entry
                self._entries_of.setdefault(known, []).append(entry)
            elif week >= entry.evidence.week:
                entry.evidence = Evidence(week, item["pin"], found.get("tool", entry.evidence.tool))
            entry.weeks.add(week)
            entry.looked[week] = True


def entries(archive: Archive, now: datetime) -> list[Entry]:
    """Every entry, by repository and tool."""
    return Ledger(Books.open(archive), now).sorted()


def open_entries(archive: Archive, week: Week, members: Sequence[Member], now: datetime) -> dict[str, int]:
    """Record who was read in a week and what was found, and open an entry for whatever has none."""
    books = Books.open(archive)
    readings = sorted((m.key, m.name, m.pin or "", would_show(m), findings(m)) for m in members)
    digest = sha256(json.dumps(readings, sort_keys=True).encode())
    known_before: set[str] = set()

    def decide() -> dict[str, object] | None:
        ledger = Ledger(books, now)
        known_before.update(ledger.entries)
        if digest == ledger.digests.get(week):
            return None
        items = []
        for member in members:
            sighting = ledger.aliases.sighting(Address(member.key, member.name, member.url), week)
            known = ledger.see(sighting, week, len(books.links[LEDGER]) + 1, now)
            items.append(sighting | _reading(archive, ledger, known, week, member))
        return {
            "kind": "observed",
            "at": timestamp(now),
            "week": str(week),
            "digest": digest,
            "repositories": items,
        }

    books.append(LEDGER, decide)
    every = Ledger(books, now).entries.values()
    return {
        "entries": sum(week in entry.weeks for entry in every),
        "opened": sum(entry.id not in known_before for entry in every),
        "gone": sum(entry.gone_since == week for entry in every),
    }


def observe(books: Books, addresses: Sequence[Address], now: datetime) -> Known:
    """Record, outside any week, the addresses that one repository has had, the present one last."""

    def decide() -> dict[str, object] | None:
        ledger = Ledger(books, now)
        known = ledger.aliases.holder(addresses[-1].key)
        at_present = ledger.aliases.holder(name_key(addresses[-1]))
        if known and known is at_present and known.names >= {address.name for address in addresses}:
            return None
        items = []
        for address in addresses:
            items.append(ledger.aliases.sighting(address, None))
            ledger.see(items[-1], None, len(books.links[LEDGER]) + 1, now)
        return {"kind": "observed", "at": timestamp(now), "repositories": items}

    books.append(LEDGER, decide)
    known = Ledger(books, now).aliases.holder(addresses[-1].key)
    assert known is not None
    return known


def _reading(archive: Archive, ledger: Ledger, known: Known, week: Week, member: Member) -> dict[str, Any]:
    found: list[dict[str, Any]] = []
    for finding in findings(member):
        tool = plain(finding.tool)
        touching = [entry for entry in ledger.of(known) if entry.touches(finding)]
        for entry in touching:
            # Evidence is stored again only when it has changed.
            is_news = week >= entry.evidence.week and tool != entry.evidence.tool
            found.append({"entry": entry.id, "tool": tool if is_news else None})
        kinds = sorted(finding.kinds.difference(*(entry.kinds for entry in touching)))
        if kinds or not touching:
            parts = known.label, *map(str, finding.spot), *kinds
            id_ = f"e-{keyed_hash(archive.keyring.anchor_key, 'entry', *parts)[:10]}"
            found.append({"entry": id_, "tool": tool, "ordinal": finding.ordinal, "kinds": kinds})
    present = {item["entry"] for item in found}
    gone = [e.id for e in ledger.of(known) if e.id not in present and would_show(member, e.evidence.tool)]
    return {
        "whole": would_show(member),
        "pin": member.pin if found else None,
        "found": found or None,
        "gone": gone or None,
    }
