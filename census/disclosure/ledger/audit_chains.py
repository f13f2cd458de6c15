"""The two private chains, the ledger and the consent record, and the public anchor that holds their ends.

Every reader and writer comes through `AuditChains`, so nothing is decided on a record that was edited or cut
short. What the links mean is in replay.py and consent/record.py.
"""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, Self

import msgspec

from census.disclosure.ledger.event_order import in_order
from census.disclosure.ledger.log_continuity import require_all_logged
from census.editions.stores import Stores
from census.errors import CensusError, Nameless, Outage, Refused
from census.formats import documents
from census.formats.events import EVENTS_OF, Event, Reanchored, Reset
from census.formats.public import Anchor
from census.signing.chain import GENESIS, Chain, Link, head
from census.signing.envelope import plain
from census.signing.identifiers import keyed_hash
from census.weeks import timestamp

LEDGER = Chain("ledger", "ledger-event")
CONSENT = Chain("consent", "consent-event")
ANCHOR = "anchor.json"

MAX_NOTE = 4_000
_TITLES = {LEDGER: "The ledger", CONSENT: "The consent record"}
_RESTORE = (
    "No name is published meanwhile. Restore it from the newest backup; "
    "if events are lost for good, see `census ledger reanchor --help`."
)
_RESTORE_ANCHOR = (
    "No name is published meanwhile. A backup does not hold it: put it back from a current copy of the "
    "public store, or else see `census ledger reanchor --help`."
)


class Damaged(Refused, Nameless):
    """The chains cannot be trusted, so every gate is shut. The text names no repository."""


class Attribution(NamedTuple):
    """Who records something, when and why. All three stay private."""

    actor: str
    at: datetime
    note: str = ""

    def require_fit(self) -> None:
        require_text(self.actor, "The actor's name")
        require_text(self.note, "The note")

    def stamp(self) -> tuple[str, str, str]:
        """Return the fields with which each event of a person begins."""
        self.require_fit()
        return timestamp(self.at), self.actor, self.note


def require_text(text: str, what: str) -> None:
    if len(text) > MAX_NOTE:
        raise CensusError(f"{what} is over {MAX_NOTE:,} characters long.", "Shorten it.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise CensusError(f"{what} is not UTF-8 text.", "Check the terminal's encoding.")


def _typed(chain: Chain, link: Link) -> Event:
    try:
        event: Event = msgspec.convert(link.body, EVENTS_OF[chain.folder])
    except msgspec.ValidationError:
        # An event that is passed over might be one that shuts a gate.
        cause = f"{chain.key(link.sequence)} holds an event that this release does not know."
        raise Damaged(cause, "Upgrade.") from None
    return event


def _body(chain: Chain, event: Event) -> dict[str, object]:
    body: dict[str, object] = plain(msgspec.to_builtins(event))
    msgspec.convert(body, EVENTS_OF[chain.folder])  # A link can never be taken back.
    return body


class AuditChains:
    def __init__(self, stores: Stores) -> None:
        """Read both chains without comparing them with the anchor. All but a repair use `open`."""
        self.stores = stores
        self._signers = stores.keyring.signing_keys
        self.links: dict[Chain, list[Link]] = {LEDGER: [], CONSENT: []}
        self._events: dict[Chain, list[Event]] = {LEDGER: [], CONSENT: []}
        self._read(lambda chain: self.links[chain].extend(chain.read(stores.private, self._signers)))

    @classmethod
    def open(cls, stores: Stores) -> Self:
        chains = cls(stores)
        chains.catch_up()
        return chains

    @property
    def heads(self) -> tuple[str, str]:
        return head(self.links[LEDGER]), head(self.links[CONSENT])

    def events(self, chain: Chain) -> list[Event]:
        """Return what the chain's links say, in their order."""
        known = self._events[chain]
        known += [_typed(chain, link) for link in self.links[chain][len(known) :]]
        return known

    @property
    def both(self) -> list[list[Event]]:
        return [self.events(chain) for chain in self.links]

    def catch_up(self) -> bool:
        """Read what others have appended, check it against the anchor, and say whether there was any."""
        before = self.heads
        # The anchor first: it is written after the links that it covers, and chains only grow.
        stored = self.stores.public.get(ANCHOR)
        self._read(lambda chain: chain.read_on(self.stores.private, self._signers, self.links[chain]))
        if stored is not None:
            self._check(stored)
        elif any(self.links.values()):
            if self.stores.public.get(ANCHOR) is None:
                require_all_logged(self.stores, self.events(LEDGER))
                raise Damaged(
                    f"The public {ANCHOR} is missing, so nothing shows that the ledger is whole.",
                    _RESTORE_ANCHOR,
                )
            self.catch_up()
        return self.heads != before

    def append(self, chain: Chain, decide: Callable[[], Event | None]) -> bool:
        """Add what `decide` gives, unless that is None. It is asked again if another writer came first."""
        self.catch_up()
        while (event := decide()) is not None:
            body = _body(chain, in_order(self.both, event))
            # An anchor precedes the first link, so that links without one can only mean that it was lost.
            if not any(self.links.values()):
                self.stores.public.put_if_absent(ANCHOR, self._anchor())
            if chain.put_next(self.stores.private, self.stores.keyring.signing_key, self.links[chain], body):
                break
            self.catch_up()
        self.anchor()
        return event is not None

    def anchor(self) -> None:
        """Move the anchor to the ends of the chains, also for a writer that died before it could."""
        self.catch_up()
        while any(self.links.values()) and self.stores.public.get(ANCHOR) != self._anchor():
            self.stores.public.put(ANCHOR, self._anchor())
            # That may have replaced a newer anchor, in which case there are newer links to read.
            self.catch_up()

    def reanchor(self, event: Reanchored | Reset) -> None:
        """Anchor the chains as they stand, behind an event in each that shuts every gate."""
        for chain, links in self.links.items():
            key = self.stores.keyring.signing_key
            while not chain.put_next(self.stores.private, key, links, _body(chain, event)):
                chain.read_on(self.stores.private, self._signers, links)
            chain.read_on(self.stores.private, self._signers, links)
        self.stores.public.put(ANCHOR, self._anchor())

    def _read(self, read: Callable[[Chain], None]) -> None:
        for chain, title in _TITLES.items():
            try:
                read(chain)
            except Outage:
                raise  # A store that does not answer says nothing about what it holds.
            except CensusError as error:
                raise Damaged(f"{title} cannot be trusted. {error}", _RESTORE) from None

    def _anchor(self) -> bytes:
        # The nonce changes both digests whenever either chain grows, so nobody can tell which one did.
        nonce = keyed_hash(self.stores.keyring.anchor_key, "nonce", *self.heads)
        digests = {chain.folder: self._digest(nonce, chain, head(self.links[chain])) for chain in _TITLES}
        return documents.dump(documents.build(Anchor, {"nonce": nonce, **digests}))

    def _digest(self, nonce: str, chain: Chain, link_sha256: str) -> str:
        return keyed_hash(self.stores.keyring.anchor_key, "anchor", nonce, chain.folder, link_sha256)

    def _check(self, stored: bytes) -> None:
        try:
            anchor = documents.load(Anchor, stored, ANCHOR)
        except CensusError:
            raise Damaged(
                f"The public {ANCHOR} is damaged, or from a newer release.", _RESTORE_ANCHOR
            ) from None
        for chain, title in _TITLES.items():
            hashes = [GENESIS, *(link.sha256 for link in self.links[chain])]
            if all(
                getattr(anchor, chain.folder) != self._digest(anchor.nonce, chain, h)
                for h in reversed(hashes)
            ):
                raise Damaged(
                    f"{title} does not reach the public {ANCHOR}: its newest events were removed or changed, "
                    "as after restoring an old backup.",
                    _RESTORE,
                )
