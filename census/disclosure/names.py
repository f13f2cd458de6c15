"""names.json: the consenting repositories, and the index salts that open their rows."""

import contextlib
import json
from datetime import datetime
from typing import Any

from census import documents
from census.archive import Archive
from census.cohort.names import is_local
from census.disclosure.aliases import Aliases, Known, owner
from census.disclosure.books import ANCHOR, CONSENT, LEDGER, Books
from census.disclosure.consent import Consents
from census.disclosure.corrections import publish_corrections
from census.disclosure.identifiers import repository_salt
from census.disclosure.losses import is_kept
from census.disclosure.roster import Seat, roster
from census.disclosure.salts import load_salts
from census.errors import CensusError, NotVerified
from census.publication import log
from census.publication.log import NAMES
from census.publication.site import refresh_site
from census.receipts import envelope
from census.store import Store
from census.weeks import Edition, Week

HOLD = "hold.json"


def refresh_names(archive: Archive, now: datetime) -> dict[str, int]:
    """Make names.json say what the consent record does. If that cannot be known, every name goes.

    This follows every publication, so it also corrects the withdrawn findings that a new week repeats.
    """
    try:
        counts = _converge(archive)
    except CensusError:
        _take_down(archive.public)
        # A false accusation is taken back whatever else is wrong.
        with contextlib.suppress(CensusError):
            publish_corrections(archive, now)
        raise
    return {**counts, "corrections": publish_corrections(archive, now)}


def refresh_public(archive: Archive, now: datetime) -> dict[str, int]:
    """Names, corrections and the pages that show them."""
    try:
        counts = refresh_names(archive, now)
    finally:
        pages = refresh_site(archive.public)
    return {**counts, **{f"pages_{what}": n for what, n in pages.items()}}


def hold_names(public: Store) -> None:
    """Take every name down until `resume_names`: the way to revoke when a revocation cannot be recorded.

    It needs no key. The mark is public because restoring the private store must not bring a name back.
    """
    try:
        public.put(HOLD, documents.dump("hold", {}))
    finally:
        _take_down(public)  # A full disk takes no mark, and still lets files go.


def resume_names(archive: Archive, now: datetime) -> dict[str, int]:
    Books.open(archive)
    archive.public.delete(HOLD)
    return refresh_public(archive, now)


def fingerprint(private: Store, public: Store) -> str | None:
    """Changes whenever a refresh may have something to do. It needs no key. None before the first week."""
    links = [*private.keys(LEDGER.folder), *private.keys(CONSENT.folder), *public.keys(log.LOG.folder)]
    files = [documents.sha256(public.get(key) or b"") for key in (ANCHOR, NAMES, HOLD)]
    return documents.sha256("\n".join([*links, *files]).encode()) if links else None


def _take_down(public: Store) -> None:
    public.delete(NAMES)
    with contextlib.suppress(NotVerified):  # Then the refresh takes down every page that may show a name.
        refresh_site(public)


def is_held(public: Store) -> bool:
    return public.get(HOLD) is not None


def _converge(archive: Archive) -> dict[str, int]:
    """A store has no compare-and-swap, so each writer looks again after writing: the last one is right."""
    books = Books.open(archive)
    books.anchor()

    def inputs() -> tuple[object, list[Edition], bool]:
        books.catch_up()
        return books.heads, sorted(log.editions(log.read_log(archive))), is_held(archive.public)

    changed = False
    while True:
        _, editions, held = seen = inputs()
        names = [] if held else _names(archive, Consents(books), editions)
        wanted = _signed(archive, names) if names else None
        if archive.public.get(NAMES) != wanted:
            if inputs() != seen:
                continue
            changed = True
            if wanted:
                archive.public.put(NAMES, wanted)
            else:
                archive.public.delete(NAMES)
        if inputs() == seen:
            rows = sum(len(name["rows"]) for name in names)
            return {"names": len(names), "rows": rows, "changed": int(changed), "held": int(held)}


def _names(archive: Archive, consents: Consents, editions: list[Edition]) -> list[dict[str, Any]]:
    standing = {consent.known: consent for consent in consents.standing()}
    rows: dict[Known, list[dict[str, Any]]] = {known: [] for known in standing}
    for edition in (edition for edition in editions if standing and is_kept(archive, edition)):
        week_salt = load_salts(archive, edition)["index"]
        for seat in roster(archive, edition):
            known = _seated(consents.aliases, edition.week, seat)
            if known in standing and owner(seat.name) == standing[known].owner:
                salt = repository_salt(week_salt, seat.key)
                rows[known].append(
                    {"week": str(edition.week), "revision": edition.revision, "salt": salt, **seat._asdict()}
                )
    return [
        {"name": name, "key": key, "url": None if is_local(url) else url, "rows": rows[known]}
        for known in standing
        for key, name, url in [known.address]
    ]


def _seated(aliases: Aliases, week: Week, seat: Seat) -> Known | None:
    if known := aliases.member(week, seat.key, seat.name):
        return known
    # The ledger has no word on that week, so only a key that nobody else ever had will do.
    bearers = [known for known in aliases.all() if seat.key in known.keys]
    return bearers[0] if bearers == [aliases.holder(seat.key)] else None


def _signed(archive: Archive, names: list[dict[str, Any]]) -> bytes:
    listed = json.dumps([name["name"] for name in names], separators=(",", ":")).encode()
    subjects = {"names": {"sha256": documents.sha256(listed)}}
    return envelope.sign(archive.keyring.signing_key, "names", subjects, {"names": names})
