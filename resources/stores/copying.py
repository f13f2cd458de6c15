"""Copying files into a store that may be in use, without replacing any and without a dangling reference."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import TypeVar

from census.basics.store import ReadableStore, Store
from census.disclosure.ledger.audit_chains import CONSENT, LEDGER
from census.errors import CensusError
from census.formats.edition import MANIFEST
from census.formats.public import KEYS
from census.publication.log import LOG
from census.signing.keyring import KEYRING

T = TypeVar("T")

_THREADS, _BATCH = 8, 64
_CHAINS = tuple(f"{chain.folder}/" for chain in (LOG, LEDGER, CONSENT))


def each(keys: Sequence[str], work: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    """Several requests at a time, and only a batch of answers in memory."""
    with ThreadPoolExecutor(_THREADS) as threads:
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            yield from zip(batch, threads.map(work, batch), strict=True)


def differing(source: ReadableStore, target: ReadableStore, keys: Sequence[str]) -> list[str]:
    return [key for key, same in each(keys, lambda key: source.get(key) == target.get(key)) if not same]


def add_missing(source: ReadableStore, target: Store, keys: Sequence[str]) -> int:
    """Returns how many files were written. A copy that is cut short leaves a store that is only behind."""

    def add(key: str) -> bool:
        data = source.get(key)
        if data is None:
            raise CensusError(f"{key} vanished while it was copied.", "Stop every run, and try again.")
        return target.put_if_absent(key, data)

    missing = sorted(set(keys).difference(target.keys()), key=lambda key: (_turn(key), key))
    written = 0
    for _, turn in groupby(missing, _turn):
        group = list(turn)
        # A chain with a gap is a damaged one, so links go one by one.
        added = map(add, group) if group[0].startswith(_CHAINS) else (new for _, new in each(group, add))
        written += sum(added)
    return written


def may_change(key: str) -> bool:
    """Whether a file that is worth keeping can be written again with other content."""
    return key.startswith("tables/") or key.endswith(("/plan.json", KEYS))


def some_of(keys: Sequence[str]) -> str:
    return ", ".join(keys[:3]) + (f" and {len(keys) - 3:,} more" if len(keys) > 3 else "")


def _turn(key: str) -> int:
    """Whatever vouches for a file is written after it."""
    if key == KEYRING:
        return 0
    if key.endswith((f"/{MANIFEST}", "/record.json")):
        return 2
    return 3 if key.startswith(_CHAINS) else 1
