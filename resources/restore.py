"""Restoring from a backup. Nothing that the stores hold is replaced unasked."""

import contextlib
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from census.basics.store import ReadableStore
from census.disclosure.ledger.log_continuity import BrokenLog, listed_keys, require_signers
from census.disclosure.repair.interruptions import marked, unfinished
from census.errors import CensusError, Refused
from census.signing.keyring import KEYRING, Keyring, unlock_with_any
from resources.backup_file import opened
from resources.keys import master_keys
from resources.settings import Settings
from resources.stores import open_stores
from resources.stores.copying import add_missing, differing, may_change, some_of


class Restored(NamedTuple):
    made_at: str
    written: int
    already_there: int


def restore(
    settings: Settings,
    path: Path,
    now: datetime,
    *,
    with_public: bool = False,
    replacing: Collection[str] = (),
    old_key: str | None = None,
    command: str = "census restore FILE",
) -> Restored:
    """Add what the stores lack. Everything is checked before anything is written.

    If this is interrupted, every other command says to run `command`.
    """
    private, public = open_stores(settings)
    keys = master_keys(settings)
    with opened(path, [*keys, old_key] if old_key else keys) as backup:
        if unknown := set(replacing) - {KEYRING, *backup.private.keys()}:
            raise CensusError(f"The backup holds no {min(unknown)}.", "Give --replace a private store's key.")
        _require_same_signer(public, backup.keyring)
        takes_keyring = KEYRING in replacing or _lacks_keys(private, keys, backup.keyring)
        if takes_keyring:
            _require_newest_key(public, backup.keyring)
        copies = [(backup.private, private), *([(backup.public, public)] if with_public else [])]
        for source, target in copies:
            _require_agreement(source, target, replacing)

        replaced = set(replacing) - {KEYRING}
        # The mark of an interrupted move or reanchoring stays, since a restore does not finish those.
        earlier = unfinished(private)
        is_other_work = earlier is not None and earlier.work != "restore"
        with contextlib.nullcontext() if is_other_work else marked(private, "restore", command):
            for key in replacing:
                if (present := private.get(key)) is not None:
                    private.put_if_absent(f"replaced/{now:%Y%m%dT%H%M%SZ}/{key}", present)
            # The keyring first, so that no run which starts meanwhile makes a new one.
            if takes_keyring:
                private.put(KEYRING, backup.keyring.lock(keys[0]))
            for key in replaced:
                private.put(key, backup.private.get(key))
            added = sum(add_missing(source, target, source.keys()) for source, target in copies)
        written = takes_keyring + len(replaced) + added
        return Restored(
            backup.made_at, written, 1 + sum(len(source.keys()) for source, _ in copies) - written
        )


def _require_same_signer(public: ReadableStore, keyring: Keyring) -> None:
    if (keys := listed_keys(public)) and keys[0] not in keyring.signing_keys:
        raise _foreign()


def _require_newest_key(public: ReadableStore, keyring: Keyring) -> None:
    try:
        require_signers(public, keyring.signing_keys)
    except BrokenLog as broken:
        raise BrokenLog(f"Nothing was restored. {broken.cause}", broken.next_step) from None


def _lacks_keys(private: ReadableStore, keys: Sequence[str], backed_up: Keyring) -> bool:
    stored = private.get(KEYRING)
    if stored is None:
        return True
    try:
        present, _ = unlock_with_any(stored, keys)
    except CensusError:
        raise Refused(
            "Nothing was restored: the store's own keyring does not open with the master key.",
            "Set the present key, and give an older backup's with --old-key. "
            f"If the keyring is damaged, add --replace {KEYRING}.",
        ) from None
    if present.opens_all_of(backed_up):
        return False
    if backed_up.opens_all_of(present):
        return True
    raise _foreign()


def _foreign() -> Refused:
    return Refused(
        "Nothing was restored: the backup belongs to another deployment, whose keys differ.",
        "Check CENSUS_HOME and the stores' addresses, or restore into empty stores.",
    )


def _require_agreement(source: ReadableStore, target: ReadableStore, replacing: Collection[str]) -> None:
    """Two histories must not be mixed. Of a file that may change, the store's own version stays."""
    shared = sorted(set(source.keys()).intersection(target.keys()).difference(replacing))
    fixed = [key for key in shared if not may_change(key)]
    if other := differing(source, target, fixed):
        raise Refused(
            f"Nothing was restored: {target} and the backup differ in {some_of(other)}.",
            "If a private file is damaged, add --replace KEY. Otherwise use a newer backup or empty stores.",
        )
