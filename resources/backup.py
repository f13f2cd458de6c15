"""Writing a backup, or a supplement to one. Runs may go on meanwhile."""

import os
import secrets
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

from census.basics.store import ReadableStore
from census.editions.stores import Stores
from census.errors import CensusError, Refused
from census.formats import documents
from census.formats.private import BackupContents
from census.formats.public import KEYS
from census.publication import log
from census.signing.keyring import KEYRING
from census.weeks import timestamp
from resources.backup_file import CONTENTS, Backup, opened_alone, supplement_of
from resources.health import unfinished_master_rotation
from resources.keys import master_keys, needs_next_key, unlock_for_recovery
from resources.settings import Settings
from resources.stores.copying import each, may_change


def lasting_keys(private: ReadableStore) -> list[str]:
    """All but the keyring and what is true only of the moment."""
    keys = private.keys()
    return [
        key for key in keys if not key.startswith(("keys/", "running/", "failures/", "drafts/", "clock/"))
    ]


def back_up(settings: Settings, path: Path, now: datetime) -> dict[str, int]:
    """Write a new backup, and return how many files of each store it holds."""
    if taken := next(filter(Path.exists, (path, supplement_of(path))), None):
        raise CensusError(f"{taken} exists, and a backup never replaces a file.", "Give a new name.")
    if not path.parent.is_dir():
        raise CensusError(f"There is no folder {path.parent}.", "Create it, or give another place.")
    if any(path.resolve().is_relative_to((settings.home / name).resolve()) for name in ("private", "public")):
        raise CensusError(f"{path} is inside a store.", "Keep backups elsewhere, best on another machine.")
    return _write_whole(settings, path, now, None)


def supplement(settings: Settings, path: Path, now: datetime) -> None:
    """Write all that the backup at `path` lacks into its supplement, in place of the earlier one."""
    with opened_alone(path, master_keys(settings), checked=False) as base:
        _write_whole(settings, supplement_of(path), now, base)


def _write_whole(settings: Settings, path: Path, now: datetime, base: Backup | None) -> dict[str, int]:
    """The file gets its name only once it has been read back."""
    # The private store is worth saving even if the public one is lost.
    stores = unlock_for_recovery(settings)
    _require_kept_key(settings, stores)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
                counts = _write(stores, file, now, base)
            output.flush()
            os.fsync(output.fileno())
        _require_kept_key(settings, stores)  # A rotation may have begun meanwhile.
        with opened_alone(scratch, master_keys(settings)[:1]):
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    return counts


def _require_kept_key(settings: Settings, stores: Stores) -> None:
    if needs_next_key(settings, stores.private) and (fault := unfinished_master_rotation(settings, stores)):
        raise Refused(
            f"No backup was made, since the master key that you keep would not open it. {fault.cause}",
            fault.next_step,
        )


def _write(stores: Stores, file: zipfile.ZipFile, now: datetime, base: Backup | None) -> dict[str, int]:
    def add(name: str, data: bytes) -> None:
        file.writestr(name, stores.keyring.encrypt(zlib.compress(data), name))

    # Each is read before what it rests on: the log, its files, the private store, the keyring. The anchor,
    # the names and the pages are left out, since old ones would undo a later dispute or revocation.
    record = [key for folder in (log.LOG.folder, "releases", "weeks") for key in stores.public.keys(folder)]
    parts = {"public": [*record, KEYS], "private": lasting_keys(stores.private)}
    held: dict[str, list[str]] = {part: [] for part in parts}
    for part, keys in parts.items():
        there = getattr(base, part).holders if base else ()
        wanted = [key for key in keys if key not in there or may_change(key)]
        for key, data in each(wanted, getattr(stores, part).get):
            if data is not None:
                add(f"{part}/{key}", data)
                held[part].append(key)
    add(
        CONTENTS,
        documents.dump(BackupContents(timestamp(now), held["public"], held["private"]), readable=False),
    )
    file.writestr(KEYRING, stores.private.get(KEYRING) or b"")
    return {"private": len(held["private"]) + 1, "public": len(held["public"])}
