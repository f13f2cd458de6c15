"""The ways back after damage. None of them clears an entry or restores a consent."""

from datetime import datetime

from census.archive import Archive
from census.disclosure.books import Act, Books, Damaged
from census.disclosure.ledger import open_entries
from census.disclosure.losses import is_kept
from census.errors import Refused
from census.publication import log
from census.publication.publish import sealed_record
from census.weeks import Week


def reopen(archive: Archive, week: Week | None, now: datetime) -> int:
    """Open the entries that published editions lack, in one week or in all. Returns how many."""
    links = log.read_log(archive)
    editions = (
        log.editions_of(links, week)
        if week
        else [e for e in sorted(log.editions(links)) if is_kept(archive, e)]
    )
    records = (sealed_record(archive, edition) for edition in editions)
    return sum(open_entries(archive, r.edition.week, r.members, now)["opened"] for r in records)


def reanchor(archive: Archive, act: Act) -> int:
    """Go on from books that have lost their end or their anchor. Returns how many entries were opened again.

    Any lost event may have been a dispute or a revocation, so no notice and no consent survives this.
    """
    books = Books(archive)
    try:
        books.catch_up()
    except Damaged:
        books.reanchor(act)
        return reopen(archive, None, act.at)
    raise Refused("The ledger and the consent record reach the anchor, so there is nothing to repair.")
