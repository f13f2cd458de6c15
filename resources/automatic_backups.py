"""The backups that nobody asks for: a whole one after each week, and a supplement after each event."""

import contextlib
import fcntl
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from census.basics.store import ReadableStore
from census.disclosure.ledger.audit_chains import CONSENT, LEDGER, AuditChains
from census.editions.failures import BACKUP, Failure, failure_key, store_failure
from census.editions.salts import SALTS
from census.editions.stores import Stores
from census.errors import CensusError, NotVerified, Outage
from census.formats.edition import MANIFEST
from census.publication import log
from census.signing.keyring import KEYRING
from census.weeks import timestamp
from resources.backup import back_up, supplement
from resources.backup_file import Backup, OtherKey, Part, opened, supplement_of
from resources.keys import keep_spare_key, master_keys, unlock_stores
from resources.settings import Settings

KEPT = 8
"""How many whole backups stay, each the last of its day."""

_DAY = len("census-0123456789ab-20260309")


class NewestBackup(NamedTuple):
    file: Path
    made_at: str
    is_current: bool  # whether it holds every event and every entry of the log


def keep_backed_up(settings: Settings, now: datetime) -> CensusError | None:
    """Back up whatever is recorded and in no backup yet.

    The work before it has succeeded, so an error is only returned, and is kept for `census status`.
    """
    if settings.backup_dir is None:
        return None
    try:
        stores = unlock_stores(settings)
        AuditChains.open(stores)
    except CensusError:  # There is nothing yet, or there is damage, which must not displace a sound backup.
        return None
    try:
        with _alone_in(settings.backup_dir, stores):
            _bring_up_to_date(settings, settings.backup_dir, stores, now)
        keep_spare_key(settings)
        if stores.private.get(failure_key(BACKUP)) is not None:
            stores.private.delete(failure_key(BACKUP))
    except (CensusError, OSError) as error:
        return _noted(stores, error, now)
    return None


def newest_backup(settings: Settings, stores: Stores) -> NewestBackup | None:
    for path in _own_backups(settings, stores):
        with contextlib.suppress(OtherKey, NotVerified, OSError), _peek(settings, path) as backup:
            is_current = _is_continued(backup, stores) and _has_every_link(backup, stores)
            return NewestBackup(path, backup.made_at, is_current)
    return None


def newest_that_opens(settings: Settings, keys: list[str]) -> Path:
    """Find the backup to restore when the stores, and with them the deployment's id, may be gone."""
    found = settings.backup_dir.glob("census-*-*.backup") if settings.backup_dir else ()
    for path in sorted(found, key=lambda path: path.name.rpartition("-")[2], reverse=True):
        with contextlib.suppress(OtherKey), opened(path, keys, checked=False):
            return path
    raise CensusError(
        f"No backup in {settings.backup_dir} opens with the master key.",
        "Give the file, or set CENSUS_BACKUP_DIR to its folder.",
    )


@contextlib.contextmanager
def _alone_in(folder: Path, stores: Stores) -> Iterator[None]:
    """Two weeks that end at once would each prune the other's backup."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for half_written in folder.glob(f".{_prefix(stores)}*"):
            half_written.unlink()
        yield


def _bring_up_to_date(settings: Settings, folder: Path, stores: Stores, now: datetime) -> None:
    for path in _own_backups(settings, stores):
        with contextlib.suppress(OtherKey, NotVerified), _peek(settings, path) as backup:
            if _is_continued(backup, stores) and _has_every_edition(backup, stores):
                if not _has_every_link(backup, stores):
                    supplement(settings, path, now)
                return
    path = folder / f"{_prefix(stores)}{now:%Y%m%dT%H%M%S.%fZ}.backup"
    back_up(settings, path, now)
    for old in _superseded(settings, stores, path):
        supplement_of(old).unlink(missing_ok=True)
        old.unlink(missing_ok=True)


def _superseded(settings: Settings, stores: Stores, newest: Path) -> Iterator[Path]:
    """A backup with a salt or an event that the newest one lacks always stays: it may be the last copy."""
    with _peek(settings, newest) as backup:
        safe = _irreplaceable(backup)
    days = [newest.name[:_DAY]]
    for path in _own_backups(settings, stores):
        if path.name[:_DAY] not in days and len(days) < KEPT:
            days.append(path.name[:_DAY])
        elif path != newest:
            # One that does not open is from before a rotation, or is damaged. It goes by its age alone.
            held: set[str] = set()
            with contextlib.suppress(OtherKey, NotVerified), _peek(settings, path) as backup:
                held = _irreplaceable(backup)
            if held <= safe:
                yield path


def _irreplaceable(backup: Backup) -> set[str]:
    salts = (key for key in backup.private.keys("weeks") if key.endswith(SALTS))
    return {*salts, *backup.private.keys(LEDGER.folder), *backup.private.keys(CONSENT.folder)}


def _chains(backup: Backup, stores: Stores) -> Iterator[tuple[str, Part, ReadableStore]]:
    yield LEDGER.folder, backup.private, stores.private
    yield CONSENT.folder, backup.private, stores.private
    yield log.LOG.folder, backup.public, stores.public


def _is_continued(backup: Backup, stores: Stores) -> bool:
    """Whether the stores go on from the backup. After a rotation or a reanchoring they may not."""
    return backup.stored_keyring == stores.private.get(KEYRING) and all(
        part.get(last) == store.get(last)
        for folder, part, store in _chains(backup, stores)
        for last in part.keys(folder)[-1:]
    )


def _has_every_link(backup: Backup, stores: Stores) -> bool:
    return all(part.keys(folder) == store.keys(folder) for folder, part, store in _chains(backup, stores))


def _has_every_edition(backup: Backup, stores: Stores) -> bool:
    published = log.editions(log.read_log(stores))
    return all(f"{edition.folder}/{MANIFEST}" in backup.public.holders for edition in published)


def _peek(settings: Settings, path: Path) -> contextlib.AbstractContextManager[Backup]:
    return opened(path, master_keys(settings), checked=False)


def _own_backups(settings: Settings, stores: Stores) -> list[Path]:
    """The newest comes first. Those that a person took, and other deployments', are named otherwise."""
    found = settings.backup_dir.glob(f"{_prefix(stores)}*.backup") if settings.backup_dir else ()
    return sorted(found, reverse=True)


def _prefix(stores: Stores) -> str:
    return f"census-{next(iter(stores.keyring.signing_keys))[:12]}-"


def _noted(stores: Stores, error: CensusError | OSError, now: datetime) -> CensusError:
    cause = error.cause if isinstance(error, CensusError) else f"{error.strerror}: {error.filename}."
    next_step = error.next_step if isinstance(error, CensusError) else "Mend that, or set CENSUS_BACKUP_DIR."
    failure = Failure(
        at=timestamp(now), step=BACKUP, withheld=False, cause=cause, next_step=next_step, traceback=""
    )
    with contextlib.suppress(Outage):  # The store may be what failed.
        store_failure(stores.private, BACKUP, failure)
    return CensusError(f"No backup was taken. {cause}", next_step)
