"""The consent record: whose name the index may show. This is the index's gate; names.py publishes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from census.archive import Archive
from census.cohort.names import Address
from census.disclosure.aliases import Aliases, Known, name_key, owner
from census.disclosure.books import CONSENT, LEDGER, Act, Books, unknown_link
from census.disclosure.ledger import Ledger, observe
from census.errors import Refused
from census.receipts.chain import Link
from census.weeks import timestamp

_NEVER = datetime.min.replace(tzinfo=UTC)


class Request(NamedTuple):
    """The issue in which a maintainer asked. Each counts once."""

    id: str  # owner/name#number
    asked_at: datetime


@dataclass(frozen=True)
class Consent:
    """The last word on one repository."""

    known: Known
    state: Literal["granted", "revoked", "lapsed"]
    act: Act
    owner: str = ""  # who gave it. Rows from another owner's time are not theirs to open.
    owner_id: int | None = None
    why_lapsed: str | None = None


class Consents:
    """What the consent record comes to."""

    def __init__(self, books: Books) -> None:
        self.aliases: Aliases = Ledger(books, _NEVER).aliases
        self.requests: set[str] = set()
        self._latest: dict[Known, Consent] = {}
        self._ended_at: dict[Known, datetime] = {}
        self._reset_at = _NEVER
        for link in books.links[CONSENT]:
            self._replay(link)

    def all(self) -> list[Consent]:
        return sorted(
            self._latest.values(), key=lambda consent: (consent.known.address.name, consent.known.label)
        )

    def standing(self) -> list[Consent]:
        return [consent for consent in self.all() if consent.state == "granted"]

    def of(self, known: Known) -> Consent | None:
        return self._latest.get(known)

    def is_superseded(self, known: Known, request: Request) -> bool:
        """Whether consent was ended after the request was made, so that the request cannot bring it back."""
        return request.asked_at <= max(self._reset_at, self._ended_at.get(known, _NEVER))

    def _replay(self, link: Link) -> None:
        body = link.body
        act = Act(body["actor"], datetime.fromisoformat(body["at"]), body["note"])
        if "request" in body:
            self.requests.add(body["request"])
        # A label is unknown only if the ledger lost its end, and then a reset follows.
        named = [known for label in body.get("repositories", []) if (known := self.aliases.get(label))]
        if body["kind"] == "granted":
            for known in named:
                why = self._why_lapsed(known, body["owner"], body["ledger"])
                state: Literal["granted", "lapsed"] = "lapsed" if why else "granted"
                self._latest[known] = Consent(known, state, act, body["owner"], body.get("owner_id"), why)
        elif body["kind"] in ("revoked", "lapsed"):
            for known in named:
                self._latest[known] = Consent(known, body["kind"], act, why_lapsed=body.get("why"))
                asked_at = datetime.fromisoformat(body.get("asked_at", body["at"]))
                self._ended_at[known] = max(asked_at, self._ended_at.get(known, _NEVER))
        elif body["kind"] == "reset":
            self._reset_at = act.at
            for known, consent in self._latest.items():
                if consent.state != "revoked":
                    self._latest[known] = Consent(
                        known, "lapsed", act, why_lapsed="the books were reanchored"
                    )
        else:
            raise unknown_link(CONSENT, link)

    def _why_lapsed(self, known: Known, granted_by: str, ledger_length: int) -> str | None:
        since = [name for sequence, name in known.owners if sequence > ledger_length]
        if {*since, owner(known.address.name)} != {granted_by}:
            return "the repository changed owner"
        return "its name now belongs to another repository" if self.aliases.is_displaced(known) else None


def guests(archive: Archive, selected: Sequence[Address]) -> list[Address]:
    """The consenting repositories that are not among the selected."""
    taken = {key for address in selected for key in (address.key, name_key(address))}
    addresses = (consent.known.address for consent in Consents(Books.open(archive)).standing())
    return [address for address in addresses if taken.isdisjoint((address.key, name_key(address)))]


def grant(
    archive: Archive, address: Address, act: Act, request: Request | None = None, owner_id: int | None = None
) -> bool:
    """Record consent for the repository that is at an address now. False if that changes nothing."""
    books = Books.open(archive)
    _require_present(Consents(books).aliases, address)
    label = observe(books, [address], act.at).label

    def decide() -> dict[str, object] | None:
        consents = Consents(books)
        known = consents.aliases[label]
        if request is None:
            if (consent := consents.of(known)) and consent.state == "granted":
                return None
        elif request.id in consents.requests or consents.is_superseded(known, request):
            return None
        return act.body(
            "granted",
            repositories=[label],
            owner=owner(address.name),
            owner_id=owner_id,
            ledger=len(books.links[LEDGER]),
            request=request and request.id,
        )

    return books.append(CONSENT, decide)


def _require_present(aliases: Aliases, address: Address) -> None:
    known = aliases.holder(address.key)
    if known and aliases.is_displaced(known):
        raise Refused(
            f"The name {address.name} now belongs to another repository than {address.key}.",
            "Grant it once a run or `census consent sync` has seen its new name.",
        )
    for former in [] if known else aliases.all():
        if address.key in former.keys:
            raise Refused(
                f"{address.name} is now {former.address.name}. Its old name may be a stranger's.",
                "If its present maintainer consents, grant under the present name.",
            )


def revoke(
    archive: Archive, choose: Callable[[Aliases], list[Known]], act: Act, request: Request | None = None
) -> list[Known]:
    """End the consent of the chosen repositories, and return those that had given any."""
    books = Books.open(archive)
    ended: list[Known] = []

    def decide() -> dict[str, object] | None:
        consents = Consents(books)
        chosen = choose(consents.aliases)
        ended[:] = [known for known in chosen if (c := consents.of(known)) and c.state != "revoked"]
        # Recorded even where nothing stands, so that no older request can still add the name.
        asked = {"request": request.id, "asked_at": timestamp(request.asked_at)} if request else {}
        return (
            act.body("revoked", repositories=[known.label for known in chosen], **asked) if chosen else None
        )

    books.append(CONSENT, decide)
    return ended


def lapse(books: Books, known: Known, act: Act, why: str) -> None:
    """End a consent for a reason that only GitHub could show."""
    books.append(CONSENT, lambda: act.body("lapsed", repositories=[known.label], why=why))
