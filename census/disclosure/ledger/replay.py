"""The ledger: its links replayed into entries.

The weekly event is made in weekly.py, what an operator records in events.py, and what a release asks of the
entries in release/gate.py.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from census.cohort.addresses import Address
from census.disclosure.ledger.aliases import Aliases, RepositoryIdentity, name_key, owner
from census.disclosure.ledger.audit_chains import LEDGER, AuditChains, unknown_link
from census.disclosure.ledger.entry import EVENTS, Entry, Evidence, HistoryEvent
from census.disclosure.ledger.findings import ToolFinding, ToolKey, signature
from census.disclosure.ledger.membership import MemberKey
from census.editions.judgements import SET_ASIDE, WITHDRAWN
from census.editions.members import Member
from census.editions.stores import Stores
from census.signing.chain import Link
from census.weeks import Week, timestamp

ID_PATTERN = r"e-[0-9a-f]{10}"
WEEKLY_CHANGES = "weekly_changes"


class Ledger:
    """What the links come to at a moment."""

    def __init__(self, chains: AuditChains, now: datetime) -> None:
        self.now = now
        self.aliases = Aliases()
        self.entries: dict[str, Entry] = {}
        self.digests: dict[Week, str] = {}  # of the readings that each week recorded last
        self.judged: dict[str, HistoryEvent] = {}  # the last judgement of each item of a review, by its id
        self._entries_of: dict[RepositoryIdentity | None, dict[ToolKey, list[Entry]]] = {}
        # What the newest weekly event says of each member that has entries.
        self._carried: dict[MemberKey, dict[str, Any]] = {}
        for link in chains.links[LEDGER]:
            self._replay(link)

    def member(self, week: Week, member: Member) -> RepositoryIdentity | None:
        return self.aliases.member(week, member.key, member.name)

    def of(self, identity: RepositoryIdentity | None) -> list[Entry]:
        return [entry for entries in self._entries_of.get(identity, {}).values() for entry in entries]

    def touching(self, identity: RepositoryIdentity | None, finding: ToolFinding, week: Week) -> list[Entry]:
        own = self._entries_of.get(identity, {}).get(finding.tool_key, ())
        touching = [entry for entry in own if entry.touches(finding, week)]
        # An entry that follows a withdrawn one is about another form of the finding, and not about this.
        settled = frozenset().union(*(entry.kinds for entry in touching if entry.withdrawn))
        return [e for e in touching if e.withdrawn or week in e.weeks or not (settled and e.kinds <= settled)]

    def covering(self, identity: RepositoryIdentity | None, finding: ToolFinding, week: Week) -> list[Entry]:
        """The entries of a finding. There are none unless every kind of effect in it has one."""
        touching = self.touching(identity, finding, week)
        return [] if uncovered(finding, touching) else touching

    def repeats(self, item: Mapping[str, Any]) -> bool:
        """Whether the newest weekly event says just this of the member, so that the next one need not."""
        carried = self._carried.get((item["key"], item["name"]), {})
        same_findings = all(item[name] == carried.get(name) for name in ("pin", "found", "gone", "why"))
        return same_findings and self.aliases.membership.is_unchanged(item)

    def sorted(self) -> list[Entry]:
        return sorted(
            self.entries.values(), key=lambda entry: (entry.repo, entry.identity.label, entry.tool_key)
        )

    def _replay(self, link: Link) -> None:
        body = link.body
        kind, at = body["kind"], datetime.fromisoformat(body["at"])
        if kind in ("observed", WEEKLY_CHANGES) and "week" in body:
            self._replay_week(link, at)
        elif kind == "observed":
            for item in body["repositories"]:
                self.see(item, None, link.sequence, at)
        elif kind in EVENTS:
            for id_ in body["entries"]:
                self.entries[id_].apply(body)
        elif kind == "judged":
            self._replay_judgement(body, at)
        elif kind == "released":
            for id_ in body["entries"]:
                self.entries[id_].released.add(Week.parse(body["week"]))
                self.entries[id_].history.append(
                    HistoryEvent(f"released {body['week']}", at, body["actor"], body["note"])
                )
        elif kind == "reset":
            for entry in self.entries.values():
                entry.void_notice(HistoryEvent("reanchored", at, body["actor"], body["note"]))
        else:
            raise unknown_link(LEDGER, link)

    def see(
        self, sighting: Mapping[str, Any], week: Week | None, sequence: int, at: datetime
    ) -> RepositoryIdentity:
        before = self.aliases.get(sighting["repository"])
        former_owner = before and owner(before.address.name)
        joined = self.aliases.get(sighting.get("joins") or "")
        identity = self.aliases.apply(sighting, week, sequence)
        if former_owner not in (None, owner(identity.address.name)):
            # A release would name the new owner, who has been told nothing.
            for entry in self.of(identity):
                entry.transferred = at
                entry.void_notice(HistoryEvent("changed owner", at))
        for entry in self.of(joined):
            entry.identity = identity
            self._file(entry)
        self._entries_of.pop(joined, None)
        return identity

    def _replay_judgement(self, body: Mapping[str, Any], at: datetime) -> None:
        judged = HistoryEvent(body["judgement"], at, body["actor"], body["note"])
        for item in body["items"]:
            self.judged[item["id"]] = judged
            for id_ in item.get("entries", ()):
                self.entries[id_].judgements[item["signature"]] = judged
                self.entries[id_].history.append(judged._replace(kind=f"judged {judged.kind}"))
        for id_ in body["withdrawn"]:
            self.entries[id_].apply({**body, "kind": "withdrawn", "on": body["at"]})

    def _file(self, entry: Entry) -> None:
        self._entries_of.setdefault(entry.identity, {}).setdefault(entry.tool_key, []).append(entry)

    def _replay_week(self, link: Link, at: datetime) -> None:
        body, membership = link.body, self.aliases.membership
        week, items = Week.parse(body["week"]), {(i["key"], i["name"]): i for i in body["repositories"]}
        self.digests[week] = body["digest"]
        # An `observed` event, as release 0.2.0 wrote it, lists every member.
        left = (
            [(key, name) for key, name in body["left"]]
            if "left" in body
            else [*membership.present.keys() - items]
        )
        for member in (*left, *items):
            self._carried.pop(member, None)
        for item in self._carried.values():
            self._note_reading(self.aliases[item["repository"]], item, week, at, body.get("method"))
        for member, item in items.items():
            self._note_reading(self.see(item, week, link.sequence, at), item, week, at, body.get("method"))
            if "found" in item or "gone" in item:
                found = [{"entry": one["entry"]} for one in item.get("found", ())]
                self._carried[member] = {**item, "found": found} if found else item
        membership.add_event(week, items.values(), left)

    def _note_reading(
        self,
        identity: RepositoryIdentity,
        item: Mapping[str, Any],
        week: Week,
        at: datetime,
        method: str | None,
    ) -> None:
        for id_ in item.get("gone", []):
            self.entries[id_].looked[week] = False
        for id_, why in item.get("why", {}).items():
            self.entries[id_].why[week] = why
        for found in item.get("found", []):
            entry = self.entries.get(found["entry"])
            if entry is None:
                tool = found["tool"]
                tool_key = tool["file"], tool["name"], found["ordinal"]
                evidence = Evidence(week, item["pin"], tool)
                entry = Entry(
                    found["entry"], identity, tool_key, frozenset(found["kinds"]), evidence, at, self.now
                )
                entry.history.append(HistoryEvent("opened", at))
                # A backfilled finding may be gone from later weeks that were read before it.
                read_in = self.aliases.membership.completely_read(identity.label)
                entry.looked = {later: False for later in read_in if later > week}
                self.entries[entry.id] = entry
                self._file(entry)
            elif week >= entry.evidence.week:
                entry.evidence = Evidence(week, item["pin"], found.get("tool", entry.evidence.tool))
            if "tool" in found:
                entry.note_form(found["tool"])
            entry.method, entry.untold = method, entry.untold.union(found.get("untold", ()))
            entry.weeks.add(week)
            entry.looked[week] = True


def uncovered(finding: ToolFinding, touching: Sequence[Entry]) -> list[str]:
    """The kinds of effect in a finding that none of its entries has."""
    return sorted(finding.kinds.difference(*(entry.kinds | entry.untold for entry in touching)))


def judgement_of(finding: ToolFinding, covering: Sequence[Entry]) -> str | None:
    """Return what a person last said of the finding in just this form, or that it is withdrawn."""
    said = (judged.kind for entry in covering if (judged := entry.judgements.get(signature(finding.tool))))
    judgement = next(said, None)
    if judgement not in SET_ASIDE and covering and all(entry.withdrawn for entry in covering):
        return WITHDRAWN
    return judgement


def entries(stores: Stores, now: datetime) -> list[Entry]:
    """Every entry, by repository and tool."""
    return Ledger(AuditChains.open(stores), now).sorted()


def observe(chains: AuditChains, addresses: Sequence[Address], now: datetime) -> RepositoryIdentity:
    """Record, outside any week, the addresses that one repository has had, the present one last."""

    def decide() -> dict[str, object] | None:
        ledger = Ledger(chains, now)
        identity = ledger.aliases.holder(addresses[-1].key)
        at_present = ledger.aliases.holder(name_key(addresses[-1]))
        if identity and identity is at_present and identity.names >= {address.name for address in addresses}:
            return None
        items = []
        for address in addresses:
            items.append(ledger.aliases.sighting(address, None))
            ledger.see(items[-1], None, len(chains.links[LEDGER]) + 1, now)
        return {"kind": "observed", "at": timestamp(now), "repositories": items}

    chains.append(LEDGER, decide)
    identity = Ledger(chains, now).aliases.holder(addresses[-1].key)
    assert identity is not None
    return identity
