"""The master key, and opening a deployment's archive with it.

Keys are made on first use and at no other time: wherever something exists that a lost key made or
opened, the answer is to stop.
"""

import re

from census.archive import Archive
from census.errors import CensusError
from census.receipts.keyring import KEYRING, Keyring, new_secret
from census.store import Store, write_once
from resources.settings import Settings
from resources.stores import open_stores
from resources.stores.folder import FolderStore

_KEYED_FOLDERS = ("weeks", "ledger", "consent")


class NothingStored(CensusError):
    """The deployment has never run."""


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
        master_key = _master_key(settings, create=True)
        stored = write_once(private, KEYRING, Keyring.generate().lock(master_key))
    return Archive(private, public, Keyring.unlock(stored, _master_key(settings, create=False)))


def _has_history(private: Store, public: Store) -> bool:
    return bool(public.keys("log") or public.keys("weeks") or any(map(private.keys, _KEYED_FOLDERS)))


def _master_key(settings: Settings, *, create: bool) -> str:
    if settings.master_key:
        return _checked(settings.master_key, "CENSUS_MASTER_KEY")
    home, name = FolderStore(settings.home, private=True), settings.master_key_file.name
    stored = write_once(home, name, f"{new_secret()}\n".encode()) if create else home.get(name)
    if stored is None:
        raise CensusError(
            "The master key is missing, and the stored salts and signing key are encrypted under it.",
            f"Set CENSUS_MASTER_KEY, or restore {name} in CENSUS_HOME from a backup.",
        )
    return _checked(stored.decode("utf-8-sig", "replace").strip(), name)


def _checked(key: str, where: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", key):
        raise CensusError(f"{where} is not a master key.", "A key is 64 hex digits: `openssl rand -hex 32`.")
    return key
