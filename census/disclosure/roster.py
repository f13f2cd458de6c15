"""Who is in a published edition, with each one's index row.

A record holds every reading and runs to megabytes, and names.json needs a line from every edition there
has been. So the lines are kept beside the record, encrypted; they can always be made again.
"""

import contextlib
import json
from typing import Any, NamedTuple

from census import documents
from census.archive import Archive
from census.disclosure.salts import load_salts
from census.errors import CensusError, NotVerified
from census.publication.publish import sealed_record
from census.publication.rows import index_row
from census.receipts.private import sign_receipts
from census.weeks import Edition


class Seat(NamedTuple):
    key: str
    name: str
    pin: str | None
    guest: bool
    row: dict[str, Any]


def roster(archive: Archive, edition: Edition) -> list[Seat]:
    key = f"{edition.folder}/roster.json"
    if stored := archive.private.get(key):
        with contextlib.suppress(CensusError):
            return [Seat(*seat) for seat in json.loads(archive.keyring.decrypt(stored, key))]
    record = sealed_record(archive, edition)
    salt, receipts = load_salts(archive, edition)["index"], sign_receipts(archive, record)
    seats = [
        Seat(m.key, m.name, m.pin, m.guest, vars(index_row(m, edition.week, salt, receipts["index", m.key])))
        for m in record.members
    ]
    rows = sorted((seat.row for seat in seats if not seat.guest), key=lambda row: row["id"])
    require_published(edition, rows == _published(archive, edition, "index")["rows"])
    archive.private.put(key, archive.keyring.encrypt(json.dumps(seats).encode(), key))
    return seats


def published_findings(archive: Archive, edition: Edition) -> set[str]:
    """The identifiers of the tools that the public survey counts as contradicted."""
    figures = _published(archive, edition, "survey")["figures"]
    return {*figures["tools_contradicted"]["present"], *figures["tools_contradicted_deep"]["present"]}


def _published(archive: Archive, edition: Edition, table: str) -> Any:
    key = f"{edition.folder}/{table}.json"
    return documents.load(table, archive.public.get(key) or b"", key)


def require_published(edition: Edition, agrees: bool) -> None:
    if not agrees:
        raise NotVerified(
            f"The private record of {edition} does not give the rows that were published.",
            "Run `census verify` on the public store, and restore whichever side is damaged from a backup.",
        )
