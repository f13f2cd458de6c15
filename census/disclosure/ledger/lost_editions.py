"""Published editions whose salts or record are gone, as after restoring a backup from before them.

Such an edition stays public and verifies, but can never be named, released or revised. Every other one goes
on without it. It counts as a fault until it is restored, or an operator gives it up.
"""

from collections.abc import Iterable

from census.disclosure.ledger.audit_chains import Attribution
from census.editions.record import load_record, part_keys, record_key
from census.editions.salts import load_salts, salts_key
from census.editions.stores import Stores
from census.errors import CensusError, Nameless, NotVerified, Refused
from census.formats import documents
from census.formats.private import Abandonment
from census.publication import log
from census.weeks import Edition, Week


def is_kept(stores: Stores, edition: Edition) -> bool:
    return not _missing(stores, edition)


def loss(stores: Stores, edition: Edition) -> CensusError:
    return Nameless(
        f"{edition} is published, but the private store has lost {' and '.join(_missing(stores, edition))}.",
        "Nothing new is made in its place. Restore it from a backup; "
        f"if none has it, run `census salt abandon {edition.week}`.",
    )


def require_kept(stores: Stores, edition: Edition) -> None:
    """Stop unless the edition has its record, and salts that open."""
    if not is_kept(stores, edition):
        raise loss(stores, edition)
    load_salts(stores, edition)


def require_published(edition: Edition, agrees: bool) -> None:
    if not agrees:
        raise NotVerified(
            f"The private record of {edition} does not give the rows that were published.",
            "Run `census verify` on the public store, and restore whichever side is damaged from a backup.",
        )


def lost(stores: Stores, editions: Iterable[Edition]) -> list[Edition]:
    """Those that are not kept, and not given up either."""
    return [e for e in sorted(editions) if not is_kept(stores, e) and not is_abandoned(stores, e)]


def is_abandoned(stores: Stores, edition: Edition) -> bool:
    return stores.private.get(_mark(edition)) is not None and not is_kept(stores, edition)


def abandon(stores: Stores, week: Week, attribution: Attribution) -> list[Edition]:
    """Give up the week's lost editions. Nothing is deleted, and one that is restored later counts again."""
    editions = lost(stores, log.editions_of(log.read_log(stores), week))
    if not editions:
        raise Refused(f"{week} has no lost edition left to give up.")
    at, actor, note = attribution.stamp()
    mark = Abandonment(kind="abandoned", at=at, actor=actor, note=note)
    for edition in editions:
        stores.private.put_if_absent(_mark(edition), documents.dump(mark))
    return editions


def _missing(stores: Stores, edition: Edition) -> list[str]:
    present = stores.private.keys(edition.folder)
    missing = [key for key in (salts_key(edition), record_key(edition)) if key not in present]
    # A record of version 1 has its receipts in this file and no parts, and is too large to read for nothing.
    if not missing and f"{edition.folder}/receipts.jsonl" not in present:
        record = load_record(stores.private, edition)
        if record and (parts := sorted({*part_keys(edition.folder, record.parts or ())} - {*present})):
            missing.append(parts[0])
    return missing


def _mark(edition: Edition) -> str:
    return f"{edition.folder}/abandoned.json"
