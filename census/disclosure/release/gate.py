"""The survey's gate: what a release would publish, and all that blocks it. Nothing here writes.

A release covers every published edition of its week, since each has its own salts and findings. Errors
and blockers reach Dagster's event log, so their texts name no repository.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from census.cohort.addresses import Address, is_local
from census.disclosure.ledger.aliases import RepositoryIdentity, name_key
from census.disclosure.ledger.entry import Entry
from census.disclosure.ledger.events import Target
from census.disclosure.ledger.findings import ToolFinding, ToolKey, Visibility, counted_findings, findings
from census.disclosure.ledger.lost_editions import require_published
from census.disclosure.ledger.quoting import Others
from census.disclosure.ledger.replay import Ledger, judgement_of
from census.disclosure.release.corrections import corrected
from census.disclosure.release.public_state import news_of
from census.editions.judgements import SET_ASIDE
from census.editions.members import Member
from census.editions.record import sealed_record
from census.editions.salts import load_salts
from census.editions.stores import Stores
from census.errors import CensusError, Refused
from census.formats import documents
from census.formats.limits import LARGE, require_receipt_fits
from census.formats.public import Release
from census.publication import log
from census.publication.published import published_findings
from census.signing import identifiers
from census.weeks import Edition, Week


class Surveyed(NamedTuple):
    """A repository in one edition of the survey."""

    edition: Edition
    member: Member
    salt: str

    @property
    def id(self) -> str:
        return identifiers.repository_id(self.salt, self.member.name)


class _LastWord(NamedTuple):
    position: int
    visibility: Visibility
    found: set[ToolKey]


class Blocker(NamedTuple):
    id: str  # an entry's, or the tool's salted identifier if it has no entry
    reason: str
    repo: str
    tool: str

    def __str__(self) -> str:
        return f"{self.id}: {self.reason}"


class ReleaseFile(NamedTuple):
    edition: Edition
    path: str
    predicate: dict[str, Any]


@dataclass(frozen=True)
class ReleasePlan:
    blockers: list[Blocker]
    files: list[ReleaseFile]
    entries: list[str]  # those whose findings the files hold

    def require_open(self) -> None:
        if self.blockers:
            lines = "".join(f"\n  {blocker}" for blocker in self.blockers)
            raise Refused(f"Nothing is released:{lines}", "`census ledger show ID` tells more.")


def release_path(edition: Edition, repository_id: str = "week") -> str:
    return f"{log.release_folder(edition)}/{repository_id}.json"


class Gate:
    """One week's published editions, read once. The ledger may change between one question and the next."""

    def __init__(self, stores: Stores, week: Week) -> None:
        links = log.read_log(stores)
        self._week, self._corrected = week, corrected(links)
        self._salts = {e: load_salts(stores, e)["survey"] for e in log.editions_of(links, week)}
        self._surveyed: list[Surveyed] = []
        # For each accused commit, what the newest edition that read it saw. Other readings are not kept.
        self._last_word: dict[tuple[str | None, str], _LastWord] = {}
        for edition, week_salt in self._salts.items():
            found: set[str] = set()
            for member in sealed_record(stores, edition).cohort:
                salt, own = identifiers.repository_salt(week_salt, member.key), findings(member)
                found.update(finding.tool_id(salt) for finding in counted_findings(member))
                commits = [(member.pin, key) for key in _keys(member)]
                if own or any(commit in self._last_word for commit in commits):
                    last_word = _LastWord(len(self._surveyed), Visibility(member), {f.tool_key for f in own})
                    self._last_word |= dict.fromkeys(commits, last_word)
                kept = replace(member, zombies=None, tools=member.tools if own else None)
                self._surveyed.append(Surveyed(edition, kept, salt))
            # A salt opens what was published, so a finding that the record has lost would pass unchecked.
            require_published(edition, found == published_findings(stores.public, edition))

    def plan(self, ledger: Ledger, target: Target | None) -> ReleasePlan:
        """For the repository that an address, an entry id or a salted id stands for; with None, the week."""
        scope = self._surveyed if target is None else self._repository(ledger, target)
        blockers = [blocker for one in scope for blocker in self._blockers(ledger, one)]
        # Also what only a run that was never published has found, and what may be the same repository's.
        identities = {identity for one in scope if (identity := ledger.member(self._week, one.member))}
        if target is not None:
            identities.update(*map(ledger.aliases.namesakes, list(identities)))
        # An entry that an edition counts has had its say above, so this spares only what nobody counted.
        spared = {entry for one in self._surveyed for entry in self._set_aside(ledger, one)}
        for entry in ledger.sorted():
            in_scope = self._week in entry.weeks and (target is None or entry.identity in identities)
            if in_scope and entry not in spared and not entry.is_set_aside:
                blockers += _uncleared(entry)

        named: dict[Edition, list[dict[str, Any]]] = {edition: [] for edition in self._salts}
        entries: set[str] = set()
        for one in sorted(scope, key=lambda one: (one.member.name, one.member.key)):
            if standing := self._standing(ledger, one):
                named[one.edition].append(_repository(ledger, one, standing))
                entries.update(entry.id for _, upheld in standing for entry in upheld)
        if target is None:
            files = [_file(e, release_path(e), named[e], week_salt=salt) for e, salt in self._salts.items()]
        else:
            files = [_file(e, release_path(e, one["id"]), [one]) for e in named for one in named[e]]
            if not files and not blockers:
                raise Refused(f"That repository has no standing finding in {self._week}, so it is not named.")
        return ReleasePlan(list(dict.fromkeys(blockers)), files, sorted(entries))

    def _repository(self, ledger: Ledger, target: Target) -> list[Surveyed]:
        def who(one: Surveyed) -> RepositoryIdentity | str:
            return ledger.member(self._week, one.member) or one.member.key

        if isinstance(target, Address):
            meant = {who(one) for one in self._surveyed if target.key in _keys(one.member)}
            meant = meant or {identity for identity in ledger.aliases.all() if target.key in identity.keys}
        elif entry := ledger.entries.get(target):
            meant = {entry.identity}
        else:
            meant = {who(one) for one in self._surveyed if one.id == target}
        scope = [one for one in self._surveyed if who(one) in meant]
        if not scope:
            has_namesake = isinstance(target, Address) and any(
                s.member.name == target.name for s in self._surveyed
            )
            raise CensusError(
                f"That repository is not in the cohort of {self._week}.",
                "Another of that name is: give its key or an entry's id, as `census ledger list` shows them."
                if has_namesake
                else "`census explain` says why.",
            )
        if len(set(map(who, scope))) > 1:
            raise CensusError(
                f"Several repositories of {self._week} have had that name.", "Give the id of a ledger entry."
            )
        return scope

    def _set_aside(self, ledger: Ledger, one: Surveyed) -> Iterator[Entry]:
        counted = {finding.tool_key for finding in counted_findings(one.member)}
        for finding in findings(one.member):
            if finding.tool_key not in counted:
                yield from ledger.covering(ledger.member(self._week, one.member), finding, self._week)

    def _blockers(self, ledger: Ledger, one: Surveyed) -> Iterator[Blocker]:
        identity = ledger.member(self._week, one.member)
        for finding in counted_findings(one.member):
            covering, name = ledger.covering(identity, finding, self._week), finding.tool["name"]
            if not identity or not covering:
                reason = f"it has no ledger entry, which `census ledger open {self._week}` mends"
                yield Blocker(finding.tool_id(one.salt), reason, one.member.name, name)
                continue
            for entry in covering:
                yield from _uncleared(entry)
                if not entry.withdrawn and self._is_refuted(one, finding):
                    reason = "a later revision read the same commit and did not find it, so withdraw it"
                    yield Blocker(entry.id, reason, entry.repo, entry.tool)
            for other in ledger.aliases.namesakes(identity):
                for entry in ledger.of(other):
                    if entry.tool == name and entry.state not in ("withdrawn", "set_aside"):
                        yield from _uncleared(entry)

    def _is_refuted(self, one: Surveyed, finding: ToolFinding) -> bool:
        words = (self._last_word[one.member.pin, key] for key in _keys(one.member))
        last = max(words, key=lambda word: word.position)
        return finding.tool_key not in last.found and last.visibility.has_read(finding.tool)

    def _standing(self, ledger: Ledger, one: Surveyed) -> list[tuple[ToolFinding, list[Entry]]]:
        """The findings that are not withdrawn, in the ledger or in the log, each with its entries."""
        identity = ledger.member(self._week, one.member)
        return [
            (finding, upheld)
            for finding in counted_findings(one.member)
            for covering in [ledger.covering(identity, finding, self._week)]
            if (upheld := [entry for entry in covering if not entry.withdrawn])
            and judgement_of(finding, covering) not in SET_ASIDE
            and finding.tool_id(one.salt) not in self._corrected
        ]


def _uncleared(entry: Entry) -> list[Blocker]:
    return [Blocker(entry.id, entry.obstacle, entry.repo, entry.tool)] if entry.obstacle else []


def _keys(member: Member) -> set[str]:
    return {member.key, name_key(Address(member.key, member.name, member.url))}


def _file(edition: Edition, path: str, repositories: list[dict[str, Any]], **fields: str) -> ReleaseFile:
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


def _repository(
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
