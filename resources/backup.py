"""Writing a backup, and restoring from one.

A backup is a zip file: the keyring as it is stored, and every other file compressed and encrypted under that
keyring. It opens with the master key, and never holds it.
"""

import contextlib
import errno
import os
import secrets
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from census.basics.store import ReadableStore
from census.disclosure.ledger.log_continuity import BrokenLog, listed_keys, require_signers
from census.disclosure.repair.interruptions import marked, unfinished
from census.editions.stores import Stores
from census.errors import CensusError, NotVerified, Outage, Refused
from census.formats import documents
from census.formats.private import BackupContents
from census.formats.public import KEYS
from census.publication import log
from census.signing.keyring import KEYRING, Keyring, WrongMasterKey, unlock_with_any
from census.weeks import timestamp
from resources.health import unfinished_master_rotation
from resources.keys import master_keys, needs_next_key, unlock_for_recovery
from resources.settings import Settings
from resources.stores import open_stores
from resources.stores.copying import add_missing, differing, each, some_of

_CONTENTS = "contents.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, RuntimeError, ValueError)


class Restored(NamedTuple):
    made_at: str
    written: int
    already_there: int


def lasting_keys(private: ReadableStore) -> list[str]:
    """All but the keyring and what is true only of the moment."""
    keys = private.keys()
    return [key for key in keys if not key.startswith(("keys/", "running/", "failures/", "drafts/"))]


def back_up(settings: Settings, path: Path, now: datetime) -> dict[str, int]:
    """Write a new backup, and return how many files of each store it holds. Runs may go on meanwhile."""
    if path.exists():
        raise CensusError(f"{path} exists, and a backup never replaces a file.", "Give a new name.")
    if not path.parent.is_dir():
        raise CensusError(f"There is no folder {path.parent}.", "Create it, or give another place.")
    if any(path.resolve().is_relative_to((settings.home / name).resolve()) for name in ("private", "public")):
        raise CensusError(f"{path} is inside a store.", "Keep backups elsewhere, best on another machine.")
    # The private store is worth saving even if the public one is lost.
    stores = unlock_for_recovery(settings)
    _require_kept_key(settings, stores)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
                counts = _write(stores, file, now)
            output.flush()
            os.fsync(output.fileno())
        _require_kept_key(settings, stores)  # A rotation may have begun meanwhile.
        with _opened(scratch, master_keys(settings)[:1]):
            scratch.rename(path)
    finally:
        scratch.unlink(missing_ok=True)
    return counts


def _require_kept_key(settings: Settings, stores: Stores) -> None:
    if needs_next_key(settings, stores.private) and (fault := unfinished_master_rotation(settings, stores)):
        raise Refused(
            f"No backup was made, since the master key that you keep would not open it. {fault.cause}",
            fault.next_step,
        )


def _write(stores: Stores, file: zipfile.ZipFile, now: datetime) -> dict[str, int]:
    def add(name: str, data: bytes) -> None:
        file.writestr(name, stores.keyring.encrypt(zlib.compress(data), name))

    # Each is read before what it rests on: the log, its files, the private store, the keyring. The anchor,
    # the names and the pages are left out, since old ones would undo a later dispute or revocation.
    record = [key for folder in (log.LOG.folder, "releases", "weeks") for key in stores.public.keys(folder)]
    parts = {"public": [*record, KEYS], "private": lasting_keys(stores.private)}
    held: dict[str, list[str]] = {part: [] for part in parts}
    for part, keys in parts.items():
        for key, data in each(keys, getattr(stores, part).get):
            if data is not None:
                add(f"{part}/{key}", data)
                held[part].append(key)
    add(
        _CONTENTS,
        documents.dump(BackupContents(timestamp(now), held["public"], held["private"]), readable=False),
    )
    file.writestr(KEYRING, stores.private.get(KEYRING) or b"")
    return {"private": len(held["private"]) + 1, "public": len(held["public"])}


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
    with _opened(path, [*keys, old_key] if old_key else keys) as backup:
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
    fixed = [key for key in shared if not (key.startswith("tables/") or key.endswith(("/plan.json", KEYS)))]
    if other := differing(source, target, fixed):
        raise Refused(
            f"Nothing was restored: {target} and the backup differ in {some_of(other)}.",
            "If a private file is damaged, add --replace KEY. Otherwise use a newer backup or empty stores.",
        )


@dataclass(frozen=True)
class _Part:
    """One store's files in a backup."""

    file: zipfile.ZipFile
    keyring: Keyring
    folder: str
    listed: list[str]

    def get(self, key: str) -> bytes:
        name = self.folder + key
        return zlib.decompress(self.keyring.decrypt(self.file.read(name), name))

    def keys(self, folder: str = "") -> list[str]:
        return sorted(key for key in self.listed if not folder or key.startswith(f"{folder}/"))


class _Backup(NamedTuple):
    made_at: str
    keyring: Keyring
    private: _Part
    public: _Part


@contextlib.contextmanager
def _opened(path: Path, keys: Sequence[str]) -> Iterator[_Backup]:
    """A backup of which every file has been decrypted once."""
    with path.open("rb") as stream:
        try:
            file = zipfile.ZipFile(stream)
            keyring, _ = unlock_with_any(file.read(KEYRING), keys)
            contents = documents.load(BackupContents, _Part(file, keyring, "", []).get(_CONTENTS), _CONTENTS)
            parts = [
                _Part(file, keyring, f"{part}/", getattr(contents, part)) for part in ("private", "public")
            ]
            for part in parts:
                for key in part.listed:
                    part.get(key)
        except WrongMasterKey:
            raise CensusError(
                f"The master key does not open {path}.",
                "If the key was rotated after this backup, give the old one with --old-key FILE.",
            ) from None
        except (CensusError, OSError, *_DAMAGE) as error:
            # A wrong offset in a damaged zip file gives EINVAL. Any other error is the disk's or the mount's.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise Outage(f"Cannot read {path}: {error.strerror}.", "Try again.") from None
            raise NotVerified(
                f"{path} is damaged, from a newer release, or no backup at all.",
                "Nothing was restored. Use another backup.",
            ) from None
        yield _Backup(contents.made_at, keyring, *parts)
