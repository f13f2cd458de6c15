"""Replacing the master key or the signing key. Run again, either finishes a rotation that was interrupted."""

import contextlib
import fcntl
import json
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from census.basics.hashes import sha256
from census.basics.store import Store, write_once
from census.disclosure.ledger.log_continuity import require_signers
from census.editions.stores import Stores
from census.errors import CensusError
from census.publication import log
from census.signing.keyring import KEYRING, Keyring, new_secret, unlock_with_any
from resources.consent_owners import refresh_confirmed
from resources.deployment import Deployment
from resources.keys import NEXT_KEY, as_key_file, key_files, master_keys, unlock_stores
from resources.settings import Settings

_LEASE = "keys/lease.json"
_LEASE_SECONDS = 600


class Rotation(NamedTuple):
    fingerprint: str  # of the new key
    retired_file: Path | None  # where the old key is kept, if it was in a file


def rotate_master_key(settings: Settings) -> Rotation:
    """Put the keyring under a new master key.

    1. The new key is safe before anything depends on it: the operator holds it, or it is on disk.
    2. One write replaces the keyring. Either key is tried on opening, so both sides of that write work.
    3. A key file takes its place. The old key is kept, since older backups open with no other.
    """
    files, name = key_files(settings), settings.master_key_file.name
    with _sole_writer(settings) as (private, keyring, opened_by):
        old, new = _old_and_new_key(settings)  # 1
        if opened_by != new:  # 2
            # Whoever has the old key and an old backup must not be able to open the salts to come.
            private.put(KEYRING, replace(keyring, data_keys=[*keyring.data_keys, new_secret()]).lock(new))
        if settings.master_key:
            return Rotation(_fingerprint(new), None)
        retired = None
        if old != new:  # 3
            retired = settings.home / f"{name}.retired-{_fingerprint(old)}"
            files.put(retired.name, as_key_file(old))
            files.put(name, as_key_file(new))
        files.delete(NEXT_KEY)
        return Rotation(_fingerprint(new), retired)


def rotate_signing_key(settings: Settings, now: datetime) -> Stores:
    """Hand the log to a new key, and return the stores with it."""
    stores = unlock_stores(settings)
    require_signers(stores.public, stores.keyring.signing_keys)

    def with_new_key(keyring: Keyring) -> Keyring:
        if not log.rotation_is_finished(replace(stores, keyring=keyring)):
            return keyring
        return replace(keyring, signing_seeds=[*keyring.signing_seeds, new_secret()])

    # The keyring first: a log that had passed to a key which nobody holds could never go on.
    stores = replace(stores, keyring=replace_keyring(settings, with_new_key))
    log.hand_over(stores, now)
    with Deployment(settings) as deployment:
        refresh_confirmed(stores, deployment.github, now)
    return stores


def replace_keyring(settings: Settings, change: Callable[[Keyring], Keyring]) -> Keyring:
    """Store a changed keyring under the same master key, in one write."""
    with _sole_writer(settings) as (private, keyring, master_key):
        changed = change(keyring)
        if not changed.opens_all_of(keyring):
            raise ValueError("a keyring may gain keys, but never lose one")
        if changed != keyring:
            private.put(KEYRING, changed.lock(master_key))
        return changed


def _old_and_new_key(settings: Settings) -> tuple[str, str]:
    if not settings.master_key:
        if settings.new_master_key:
            raise CensusError(
                "CENSUS_NEW_MASTER_KEY is set, but this deployment keeps its key in a file.",
                "Unset it to have a new file made, or give the present key in CENSUS_MASTER_KEY.",
            )
        key_files(settings).put_if_absent(NEXT_KEY, as_key_file(new_secret()))
    keys = master_keys(settings)
    if settings.master_key and keys[0] == keys[-1]:
        raise CensusError(
            "The key is given in CENSUS_MASTER_KEY, so its successor must be given in CENSUS_NEW_MASTER_KEY.",
            "Make a different one with `openssl rand -hex 32`, and save it before you rotate.",
        )
    return keys[0], keys[-1]


@contextlib.contextmanager
def _sole_writer(settings: Settings) -> Iterator[tuple[Store, Keyring, str]]:
    """The private store, its keyring and the master key that opens it.

    Of two changes at once, one would lose its keys. A file lock keeps out this machine's other processes and
    dies with its holder. A lease in the store keeps out other machines; one that this machine left behind
    is therefore void.
    """
    private = unlock_stores(settings).private
    holder = sha256(f"{socket.gethostname()}:{settings.home}".encode())
    settings.home.mkdir(parents=True, exist_ok=True)
    with (settings.home / ".keys.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lease = json.dumps({"holder": holder, "until": int(time.time()) + _LEASE_SECONDS}).encode()
        while (held := write_once(private, _LEASE, lease)) != lease:
            other = json.loads(held)
            if other["holder"] != holder and other["until"] > time.time():
                raise CensusError(
                    "Another machine is changing the keys, or was stopped while it did.",
                    f"Try again in {_LEASE_SECONDS // 60} minutes.",
                )
            private.delete(_LEASE)
        try:
            yield private, *unlock_with_any(private.get(KEYRING) or b"", master_keys(settings))
        finally:
            private.delete(_LEASE)


def _fingerprint(key: str) -> str:
    return sha256(bytes.fromhex(key))[:8]
