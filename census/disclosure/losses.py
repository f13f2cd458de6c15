"""Published editions whose salts or record are gone, as after restoring a backup from before them.

Such an edition stays public and verifies, but can never be named, released or revised. Every other one goes
on without it. It counts as a fault until it is restored, or an operator gives it up.
"""

from collections.abc import Iterable

from census import documents
from census.archive import Archive
from census.disclosure.books import Act
from census.disclosure.salts import load_salts, salts_key
from census.errors import CensusError, Refused
from census.publication import log
from census.record import record_key
from census.weeks import Edition, Week


def is_kept(archive: Archive, edition: Edition) -> bool:
    return not _missing(archive, edition)


def loss(archive: Archive, edition: Edition) -> CensusError:
    return CensusError(
        f"{edition} is published, but the private store has lost {' and '.join(_missing(archive, edition))}.",
        "Nothing new is made in its place. Restore it from a backup; "
        f"if none has it, run `census salt abandon {edition.week}`.",
    )


def require_kept(archive: Archive, edition: Edition) -> None:
    """Stop unless the edition has its record, and salts that open. The record is not read."""
    if not is_kept(archive, edition):
        raise loss(archive, edition)
    load_salts(archive, edition)


def lost(archive: Archive, editions: Iterable[Edition]) -> list[Edition]:
    """Those that are not kept, and not given up either."""
    return [e for e in sorted(editions) if not is_kept(archive, e) and not is_abandoned(archive, e)]


def is_abandoned(archive: Archive, edition: Edition) -> bool:
    return archive.private.get(_mark(edition)) is not None and not is_kept(archive, edition)


def abandon(archive: Archive, week: Week, act: Act) -> list[Edition]:
    """Give up the week's lost editions. Nothing is deleted, and one that is restored later counts again."""
    editions = lost(archive, log.editions_of(log.read_log(archive), week))
    if not editions:
        raise Refused(f"{week} has no lost edition left to give up.")
    for edition in editions:
        archive.private.put_if_absent(_mark(edition), documents.dump("abandonment", act.body("abandoned")))
    return editions


def _missing(archive: Archive, edition: Edition) -> list[str]:
    present = archive.private.keys(edition.folder)
    return [key for key in (salts_key(edition), record_key(edition)) if key not in present]


def _mark(edition: Edition) -> str:
    return f"{edition.folder}/abandoned.json"
