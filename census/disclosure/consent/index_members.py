"""Who is in a published edition, with each one's index row.

A record holds every reading and runs to megabytes, and names.json needs a line from every edition there
has been. So the lines are kept beside the record, encrypted; they can always be made again.
"""

import contextlib
import json
from typing import Any, NamedTuple

from census.disclosure.ledger.lost_editions import require_published
from census.editions.receipts import signed_members
from census.editions.record import sealed_record
from census.editions.salts import load_salts
from census.editions.scores import index_row
from census.editions.stores import Stores
from census.errors import CensusError
from census.publication.published import PublishedEdition
from census.weeks import Edition


class IndexMember(NamedTuple):
    key: str
    name: str
    pin: str | None
    guest: bool
    row: dict[str, Any]


def index_members(stores: Stores, edition: Edition) -> list[IndexMember]:
    key = f"{edition.folder}/roster.json"
    if stored := stores.private.get(key):
        with contextlib.suppress(CensusError):
            return [IndexMember(*fields) for fields in json.loads(stores.keyring.decrypt(stored, key))]
    record, salt = sealed_record(stores, edition), load_salts(stores, edition)["index"]
    unclaimed = {row["id"]: row for row in PublishedEdition(stores.public, edition).index_rows()}
    members = []
    for member, receipts in signed_members(stores, record):
        row = index_row(member, edition.week, salt, receipts["index"])
        if not member.guest:
            # The edition may have fewer columns than this release would give it, or more.
            published = unclaimed.pop(row["id"], {})
            require_published(
                edition, bool(published) and all(row.get(c, v) == v for c, v in published.items())
            )
            row = published
        members.append(IndexMember(member.key, member.name, member.pin, member.guest, row))
    require_published(edition, not unclaimed)
    stores.private.put(key, stores.keyring.encrypt(json.dumps(members).encode(), key))
    return members
