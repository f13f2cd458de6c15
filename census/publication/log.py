"""The public log: what was published, in the order in which it was. An entry here is what publishes."""

from collections.abc import Callable, Mapping, Sequence

from census import documents
from census.archive import Archive
from census.receipts.chain import Chain, Link
from census.weeks import Edition, Week

LOG = Chain("log", "log-entry")
KEYS = "keys.json"
KEY_ACCEPTANCE = "key-acceptance"
CATALOG = "catalog.json"


def read_log(archive: Archive) -> list[Link]:
    return LOG.read(archive.public, archive.keyring.signing_keys)


def append_entry(archive: Archive, decide: Callable[[list[Link]], Mapping[str, object] | None]) -> list[Link]:
    """Append what `decide` gives for the log as it stands. Every entry has a `kind` and a time, `at`."""
    keyring = archive.keyring
    archive.public.put_if_absent(KEYS, documents.dump("keys", {"keys": list(keyring.signing_keys)}))
    return LOG.append(archive.public, keyring.signing_key, keyring.signing_keys, decide)


def editions(log: Sequence[Link]) -> dict[Edition, Link]:
    """Every published edition, with the entry that published it."""
    return {
        Edition(Week.parse(link.body["week"]), link.body["revision"]): link
        for link in log
        if link.body["kind"] in ("week", "revision")
    }


def latest_editions(log: Sequence[Link]) -> dict[Week, Edition]:
    """The newest edition of each published week, the oldest week first."""
    return {edition.week: edition for edition in sorted(editions(log))}
