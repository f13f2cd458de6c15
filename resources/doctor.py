"""The checks of git, the key and the stores. Each returns what it found, or raises what is wrong."""

import contextlib
import re
import secrets
import stat
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from census.basics.store import Store
from census.basics.text import count
from census.cohort.addresses import is_on_github
from census.disclosure.ledger.audit_chains import AuditChains
from census.disclosure.ledger.clock import require_not_fast
from census.disclosure.ledger.event_order import clock_fault
from census.disclosure.ledger.log_continuity import require_signers
from census.disclosure.ledger.lost_editions import is_abandoned, require_kept
from census.disclosure.ledger.replay import Ledger
from census.disclosure.repair.interruptions import Unfinished
from census.errors import CensusError
from census.git.environment import git_program, hardened_environment
from census.publication import log
from resources.clocks import outside_times
from resources.health import faults
from resources.keys import NothingStored, master_keys, unlock_for_recovery, unlock_stores
from resources.settings import Settings
from resources.stores import open_stores
from resources.stores.paths import SCRATCH

if TYPE_CHECKING:
    from resources.stores.bucket import BucketStore

_LEAST_GIT = (2, 39)


def check_git() -> str:
    said = subprocess.run(
        [git_program(), "version"], env=hardened_environment(), capture_output=True, text=True, check=False
    ).stdout
    version = re.search(r"(\d+)\.(\d+)[.\d]*", said)
    if version is None or (int(version[1]), int(version[2])) < _LEAST_GIT:
        found = f"is version {version[0]}" if version else "does not tell its version"
        raise CensusError(f"{git_program()} {found}.", "Install git {}.{} or later.".format(*_LEAST_GIT))
    return f"version {version[0]}"


def check_key(settings: Settings) -> str:
    try:
        unlock_for_recovery(settings)
    except Unfinished:
        return "not tried while the stores are half-way through a change"
    except NothingStored:
        if not (settings.master_key or settings.uses_s3):
            return "the first run makes it"
        master_keys(settings)
        return "well formed; the first run makes the keyring"
    return "opens the keyring"


def check_history(settings: Settings) -> str:
    """Whether the private store holds all that the public one rests on."""
    try:
        stores = unlock_stores(settings)
    except NothingStored:
        return "none yet"
    require_signers(stores.public, stores.keyring.signing_keys)
    editions = log.editions(log.read_log(stores))
    for edition in sorted(editions):
        if not is_abandoned(stores, edition):
            require_kept(stores, edition)
    AuditChains.open(stores)
    return f"{count(len(editions), 'edition')}, none lost unless given up; the ledger reaches its anchor"


def check_publication(settings: Settings) -> str:
    """Check that the public store says what the records say, and that no work is half done."""
    try:
        stores = unlock_stores(settings)
    except NothingStored:
        return "none yet"
    if found := faults(settings, stores, datetime.now(UTC)):
        raise CensusError(" ".join(map(str, found)))
    return "names, corrections, releases and pages are what the records say"


def check_clock(settings: Settings) -> str:
    now, reads_github = datetime.now(UTC), False
    with contextlib.suppress(NothingStored):
        chains = AuditChains(unlock_stores(settings))
        if fault := clock_fault(chains.both, now):
            raise fault
        reads_github = any(is_on_github(one.address.key) for one in Ledger(chains, now).aliases.all())
    outside = outside_times(settings, reads_github=reads_github)
    require_not_fast(open_stores(settings)[0], now, outside)
    return "not behind the newest recorded event" + "".join(f", nor ahead of {source}" for source in outside)


def check_store(store: Store) -> str:
    store.keys("keys")
    with _probe(store) as key:
        if store.get(key) != key.encode():
            raise CensusError(f"{store} does not give back what was just written.", "Use another server.")
    return f"{store} can be listed, written, read and deleted from"


def check_conditional_writes(*stores: Store) -> str:
    for store in stores:
        with _probe(store) as key:
            if store.put_if_absent(key, b"second") or store.get(key) != key.encode():
                raise CensusError(
                    f"{store} let a write-if-absent replace a file.",
                    "Use a server that enforces If-None-Match.",
                )
    return "a second write-if-absent is refused"


def check_apart(private: Store, public: Store) -> str:
    """Two names, such as a bucket's and an alias for it, can stand for one place."""
    with _probe(private) as key:
        if public.get(key) is not None:
            raise CensusError(
                "What is written to the private store appears in the public one.", "Give each its own place."
            )
    return "the stores do not overlap"


def check_modes(settings: Settings) -> str:
    for path in (settings.home / "private", settings.cache, settings.master_key_file):
        if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise CensusError(f"Other users have access to {path}.", "Take it away with `chmod go-rwx`.")
    return "closed to other users"


def check_private_bucket(bucket: "BucketStore") -> str:
    # A policy can open a single folder, so a file of each is tried.
    with _probe(bucket) as key:
        opened = {
            "read": any(map(bucket.anyone_can_read, [key, *bucket.samples()])),
            "list": bucket.anyone_can_list(),
            "write to": bucket.anyone_can_write(key),
        }
    if verbs := [verb for verb, is_open in opened.items() if is_open]:
        raise CensusError(f"Anyone can {' and '.join(verbs)} {bucket}.", "Remove its public policy at once.")
    return "refuses anonymous reads, listings and writes"


def check_buckets_apart(private: "BucketStore", public: "BucketStore") -> str:
    with _probe(private) as key:
        if public.lets_anyone_into(private, key):
            raise CensusError(
                f"Anyone can read {private} through {public}: the server does not keep its buckets apart.",
                "Close the server to the public at once, and upgrade it. SeaweedFS needs 4.34 or later.",
            )
    return "the public bucket's address does not lead into the private one"


def check_public_bucket(bucket: "BucketStore") -> str:
    with _probe(bucket) as key:
        if bucket.anyone_can_write(key):
            raise CensusError(f"Anyone can write to {bucket}.", "Allow the public s3:GetObject alone.")
        if bucket.anyone_can_read(key):
            return "anyone can read it, and nobody anonymous can write"
    return "closed to anonymous readers, so the site needs a server or a CDN in front"


@contextlib.contextmanager
def _probe(store: Store) -> Iterator[str]:
    """The key of a file that holds its own key, for as long as the block lasts."""
    key = f"{SCRATCH}/doctor-{secrets.token_hex(8)}"
    store.put_if_absent(key, key.encode())
    try:
        yield key
    finally:
        store.delete(key)


def check_operator(settings: Settings) -> str:
    given = {
        "CENSUS_OPERATOR": settings.operator,
        "CENSUS_CONTACT": settings.contact,
        "CENSUS_SITE_URL": settings.site_url,
    }
    if unset := [name for name, value in given.items() if not value]:
        raise CensusError(
            f"Not set: {', '.join(unset)}.",
            "Without them, letters and the site cannot say who runs this census.",
        )
    return f"{settings.operator}, {settings.contact}, {settings.site_url}"
