"""The master key: opening a deployment's archive with it, and replacing it.

Keys are made on first use and at no other time: wherever something exists that a lost key made or
opened, the answer is to stop.
"""

import contextlib
import fcntl
import json
import re
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from census.archive import Archive
from census.documents import sha256
from census.errors import CensusError
from census.receipts.keyring import KEYRING, Keyring, WrongMasterKey, new_secret
from census.store import Store, write_once
from resources.settings import Settings
from resources.stores import open_stores
from resources.stores.folder import FolderStore

_KEYED_FOLDERS = ("weeks", "ledger", "consent")
_NEXT_KEY = "master.key.next"
_LEASE = "keys/lease.json"
_LEASE_SECONDS = 600


class NothingStored(CensusError):
    """The deployment has never run."""


class Rotation(NamedTuple):
    fingerprint: str  # of the new key
    retired_file: Path | None  # where the old key is kept, if it was in a file


def open_archive(settings: Settings, *, create: bool = False) -> Archive:
    """With `create`, a deployment that has nothing yet gets its keys."""
    private, public = open_stores(settings)
    stored = private.get(KEYRING)
    if stored is None and _has_history(private, public):
        # Looked for again, since a first run elsewhere may have stored the keyring and then its week.
        stored = private.get(KEYRING)
        if stored is None:
            raise CensusError(
                "This deployment has a history, but its private store has no keyring.",
                f"Restore {KEYRING} from a backup. New keys would not fit what is published.",
            )
    if stored is None:
        if not create:
            raise NothingStored("No week has been run in this CENSUS_HOME.", "Start with `census run`.")
        if not settings.master_key and not settings.uses_s3:
            _home(settings).put_if_absent(settings.master_key_file.name, _key_file(new_secret()))
        stored = write_once(private, KEYRING, Keyring.generate().lock(master_keys(settings)[0]))
    try:
        keyring, _ = _unlock(settings, stored)
    except WrongMasterKey:
        # A rotation may have finished between reading the keyring and reading the key.
        keyring, _ = _unlock(settings, private.get(KEYRING) or stored)
    return Archive(private, public, keyring)


def replace_keyring(settings: Settings, change: Callable[[Keyring], Keyring]) -> Keyring:
    """Store a changed keyring under the same master key, in one write."""
    with _sole_writer(settings) as (private, stored):
        keyring, master_key = _unlock(settings, stored)
        changed = change(keyring)
        if not changed.opens_all_of(keyring):
            raise ValueError("a keyring may gain keys, but never lose one")
        if changed != keyring:
            private.put(KEYRING, changed.lock(master_key))
        return changed


def rotate_master_key(settings: Settings) -> Rotation:
    """Put the keyring under a new master key. Run again, it finishes a rotation that was interrupted.

    1. The new key is safe before anything depends on it: the operator holds it, or it is on disk.
    2. One write replaces the keyring. Either key is tried on opening, so both sides of that write work.
    3. A key file takes its place. The old key is kept, since older backups open with no other.
    """
    home, name = _home(settings), settings.master_key_file.name
    with _sole_writer(settings) as (private, stored):
        keyring, opened_by = _unlock(settings, stored)
        old = master_keys(settings)[0]
        new = _new_master_key(settings, old)  # 1
        if opened_by != new:  # 2
            # Whoever has the old key and an old backup must not be able to open the salts to come.
            private.put(KEYRING, replace(keyring, data_keys=[*keyring.data_keys, new_secret()]).lock(new))
        if settings.master_key:
            return Rotation(_fingerprint(new), None)
        retired = None
        if old != new:  # 3
            retired = settings.home / f"{name}.retired-{_fingerprint(old)}"
            home.put(retired.name, _key_file(old))
            home.put(name, _key_file(new))
        home.delete(_NEXT_KEY)
        return Rotation(_fingerprint(new), retired)


def _new_master_key(settings: Settings, old: str) -> str:
    if not settings.master_key:
        if settings.new_master_key:
            raise CensusError(
                "CENSUS_NEW_MASTER_KEY is set, but this deployment keeps its key in a file.",
                "Unset it to have a new file made, or give the present key in CENSUS_MASTER_KEY.",
            )
        return _from_file(write_once(_home(settings), _NEXT_KEY, _key_file(new_secret())), _NEXT_KEY)
    new = settings.new_master_key and _checked(settings.new_master_key, "CENSUS_NEW_MASTER_KEY")
    if not new or new == old:
        raise CensusError(
            "The key is given in CENSUS_MASTER_KEY, so its successor must be given in CENSUS_NEW_MASTER_KEY.",
            "Make a different one with `openssl rand -hex 32`, and save it before you rotate.",
        )
    return new


@contextlib.contextmanager
def _sole_writer(settings: Settings) -> Iterator[tuple[Store, bytes]]:
    """The private store and its keyring. Of two changes at once, one would lose its keys.

    A file lock keeps out this machine's other processes and dies with its holder. A lease in the store
    keeps out other machines; one that this machine left behind is therefore void.
    """
    private = open_archive(settings).private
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
            yield private, private.get(KEYRING) or b""
        finally:
            private.delete(_LEASE)


def _has_history(private: Store, public: Store) -> bool:
    return bool(public.keys("log") or public.keys("weeks") or any(map(private.keys, _KEYED_FOLDERS)))


def _unlock(settings: Settings, stored: bytes) -> tuple[Keyring, str]:
    """The keyring, and the master key that opened it."""
    *others, last = master_keys(settings)
    for master_key in others:
        with contextlib.suppress(WrongMasterKey):
            return Keyring.unlock(stored, master_key), master_key
    return Keyring.unlock(stored, last), last


def master_keys(settings: Settings) -> list[str]:
    """The master key and, during a rotation, its successor."""
    if settings.master_key:
        given = {"CENSUS_MASTER_KEY": settings.master_key, "CENSUS_NEW_MASTER_KEY": settings.new_master_key}
        return [_checked(key, where) for where, key in given.items() if key]
    if settings.uses_s3:
        raise CensusError(
            "CENSUS_MASTER_KEY is not set. With S3 it must be, since a key on one disk is soon lost.",
            "Give this deployment's key. For a new one, make it with `openssl rand -hex 32` and save it.",
        )
    home, name = _home(settings), settings.master_key_file.name
    # The successor is read first, since it is removed only after it has become the key.
    following, present = home.get(_NEXT_KEY), home.get(name)
    if present is None:
        raise CensusError(
            "The master key is missing, and the stored salts and signing key are encrypted under it.",
            f"Set CENSUS_MASTER_KEY, or restore {name} in CENSUS_HOME from a backup.",
        )
    return [_from_file(present, name), *([_from_file(following, _NEXT_KEY)] if following else [])]


def _home(settings: Settings) -> FolderStore:
    return FolderStore(settings.home, private=True)


def _key_file(key: str) -> bytes:
    return f"{key}\n".encode()


def _from_file(stored: bytes, name: str) -> str:
    return _checked(stored.decode("utf-8-sig", "replace").strip(), name)


def _checked(key: str, where: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", key):
        raise CensusError(f"{where} is not a master key.", "A key is 64 hex digits: `openssl rand -hex 32`.")
    return key.lower()


def _fingerprint(key: str) -> str:
    return sha256(bytes.fromhex(key))[:8]
