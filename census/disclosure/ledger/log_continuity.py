"""Whether the public log can go on from what the stores hold, or whether the next entry would fork it.

Readers keep the entries that they have seen, so a second log under the same key looks like a forgery.
"""

import contextlib
from collections.abc import Collection, Sequence

from census.basics.store import ReadableStore
from census.editions.stores import Stores
from census.errors import CensusError, Nameless, NotVerified, Refused
from census.formats import documents
from census.formats.documents import D
from census.formats.events import Event, Released, Withdrawn
from census.formats.public import CATALOG, KEYS, Catalog, Keys
from census.publication import log
from census.signing.chain import Link

RESTORE_PUBLIC = (
    "Check the public store's address. If it is lost, put back a current copy of it, "
    "or else run `census restore FILE --public` with the newest backup."
)
_OR_FORK = (
    "Only if no copy has more, run `census ledger reanchor --fork-log`: "
    "readers who saw the lost entries will find that the log was rewritten."
)


class BrokenLog(Refused, Nameless):
    """The log cannot go on as the stores stand. The text names no repository."""


def require_uncut(public: ReadableStore) -> None:
    """Stop if the log has fewer entries than the site was last made from."""
    # The catalog is written after the entries that it counts, so it is read before them.
    catalog = _unless_damaged(public, CATALOG, Catalog)
    if catalog and (counted := catalog.entries) and public.get(log.LOG.key(counted)) is None:
        raise BrokenLog(
            f"The public log has lost its end: {CATALOG} counts {counted:,} entries.",
            f"{RESTORE_PUBLIC} {_OR_FORK}",
        )


def require_signers(public: ReadableStore, held: Collection[str]) -> None:
    """Stop unless every key that the log has passed to is `held`. This reads the whole log."""
    links: list[Link] = []
    with contextlib.suppress(NotVerified):  # A damaged log is another fault, and must not stop a restore.
        log.LOG.read_on(public, None, links)
    keys = {link.body["key"] if link.body["kind"] == "key" else link.signer for link in links}
    if not keys.union(listed_keys(public)) <= set(held):
        raise lost_key()


def lost_key() -> BrokenLog:
    return BrokenLog(
        "The public log is signed with a key that this keyring lacks, as when a backup is older than a "
        "rotation of the signing key. No entry, not even a correction, could be added to it.",
        "Restore a backup from after the rotation. Without one this log cannot go on: set the public store "
        "aside, and run `census restore FILE --public` to continue the backup's log in an empty one.",
    )


def require_all_logged(stores: Stores, ledger: Sequence[Event]) -> None:
    """Stop if the private store knows of anything that the log lacks. It is asked once the anchor is lost.

    With the anchor in place, the same signs only mean that a command has not got that far.
    """
    links = log.read_log(stores)
    logged = {edition.folder for edition in log.editions(links)}
    records = (key for key in stores.private.keys("weeks") if key.endswith("/record.json"))
    lacking = [folder for key in records if (folder := key.removesuffix("/record.json")) not in logged]
    released = {path for event in ledger if isinstance(event, Released) for path in event.paths}
    lacking += sorted(released - {link.body["path"] for link in links if link.body["kind"] == "release"})
    logged_until = max((link.body["at"] for link in links), default="")
    if links and any(isinstance(event, Withdrawn) and event.at > logged_until for event in ledger):
        lacking.append("the newest correction")
    if not log.rotation_is_finished(stores):
        lacking.append("the newest signing key")
    if lacking:
        more = f" and {len(lacking) - 1:,} more" if len(lacking) > 1 else ""
        raise BrokenLog(
            f"The public store has lost {_how_much(links)}: it lacks {lacking[0]}{more}.",
            f"{RESTORE_PUBLIC} {_OR_FORK}",
        )


def _how_much(links: Sequence[Link]) -> str:
    return "the end of its log" if links else "its log"


def listed_keys(public: ReadableStore) -> list[str]:
    """Return the keys in keys.json, or none if it is missing or damaged."""
    listed = _unless_damaged(public, KEYS, Keys)
    return listed.keys if listed else []


def _unless_damaged(public: ReadableStore, key: str, kind: type[D]) -> D | None:
    """Both files are made from others, so a damaged one is only stale, and a repair writes it again."""
    stored = public.get(key)
    try:
        return None if stored is None else documents.load(kind, stored, key)
    except CensusError:
        return None
