"""Releasing survey salts: the one path by which a finding gets a name, for the command line and Dagster.

1. Finish what an interrupted release left.
2. Ask the gate and record the release in the ledger, as one step. A dispute comes either before that link,
   and then it shuts the gate, or after it.
3. Correct what was withdrawn, before any salt shows whose it was.
4. Write each file, and then its entry in the log.
"""

from dataclasses import replace
from datetime import datetime
from functools import partial

from census.basics.hashes import sha256
from census.disclosure.ledger.audit_chains import LEDGER, Attribution, AuditChains
from census.disclosure.ledger.clock import FOR_A_PERIOD, OutsideTimes, require_reached
from census.disclosure.ledger.events import Target
from census.disclosure.ledger.replay import Ledger
from census.disclosure.release.corrections import publish_corrections
from census.disclosure.release.gate import Gate, ReleasePlan, release_path
from census.disclosure.release.public_state import refresh_state
from census.editions.stores import Stores
from census.errors import Refused
from census.formats.edition import MANIFEST
from census.formats.events import Released
from census.publication import log
from census.signing import envelope
from census.signing.chain import Link
from census.site import refresh_site
from census.weeks import Week, timestamp


def preview(stores: Stores, week: Week, target: Target | None, now: datetime) -> ReleasePlan:
    """What blocks a release, and the files that it has yet to write."""
    ledger = Ledger(AuditChains.open(stores), now)
    return _outstanding(stores, Gate(stores, week).plan(ledger, target))


def release(
    stores: Stores,
    week: Week,
    target: Target | None,
    attribution: Attribution,
    seen: ReleasePlan | None = None,
    outside: OutsideTimes | None = None,
) -> ReleasePlan:
    """Release a repository or, with None, the week; given a preview, nothing but what was `seen` in it."""
    chains, gate = AuditChains.open(stores), Gate(stores, week)
    if not log.rotation_is_finished(stores):
        raise Refused(
            "Nothing is released: the log could not take its entry, since the signing key is being rotated.",
            "Run this again. If the rotation was interrupted, `census repair` finishes it.",
        )
    finish_interrupted(stores, week, attribution.at)  # 1
    plan = ReleasePlan([], [], [])

    def decide() -> Released | None:
        nonlocal plan
        plan = _outstanding(stores, gate.plan(Ledger(chains, attribution.at), target))
        plan.require_open()
        if seen and any(file not in seen.files for file in plan.files):
            raise Refused("Nothing is released: the release has changed since its preview.", "Run it again.")
        if not plan.files:
            return None
        require_reached(stores, plan.waited_until, FOR_A_PERIOD, attribution.at, outside or {})
        return Released(*attribution.stamp(), str(week), plan.entries, [file.path for file in plan.files])

    chains.append(LEDGER, decide)  # 2
    publish_corrections(stores, attribution.at)  # 3
    manifests = log.editions(log.read_log(stores))
    for file in plan.files:  # 4
        manifest_sha256 = manifests[file.edition].body["manifest_sha256"]
        subjects = {f"{file.edition.folder}/{MANIFEST}": {"sha256": manifest_sha256}}
        receipt = envelope.sign(stores.keyring.signing_key, "release", subjects, file.predicate)
        stores.public.put_if_absent(file.path, receipt)
    _log_releases(stores, week, attribution.at)
    refresh_state(stores, attribution.at)
    refresh_site(stores.public, stores.keyring.signing_key)
    return plan


def finish_interrupted(stores: Stores, week: Week, now: datetime) -> bool:
    """Also when the gate has shut since: a file without its log entry fails every verification."""
    if interrupted := _log_releases(stores, week, now):
        refresh_state(stores, now)
        refresh_site(stores.public, stores.keyring.signing_key)
    return interrupted


def unlogged_releases(stores: Stores, folder: str = "releases") -> list[str]:
    """The files that an interrupted release left without their entry."""
    paths = stores.public.keys(folder)
    logged = _logged(log.read_log(stores))
    return [path for path in paths if path not in logged]


def _outstanding(stores: Stores, plan: ReleasePlan) -> ReleasePlan:
    """Without the files that are public already, by themselves or with their week."""
    there = set(stores.public.keys("releases"))
    return replace(plan, files=[f for f in plan.files if there.isdisjoint((f.path, release_path(f.edition)))])


def _log_releases(stores: Stores, week: Week, now: datetime) -> bool:
    """Give each of the week's release files its entry. One that is there has passed the gate."""
    unlogged = unlogged_releases(stores, f"releases/{week}")
    for path in unlogged:
        receipt = stores.public.get(path) or b""
        predicate = envelope.read(receipt, "release", stores.keyring.signing_keys, path).predicate
        edition = {"week": predicate["week"], "revision": predicate["revision"]}
        entry = {"kind": "release", "at": timestamp(now), **edition, "path": path, "sha256": sha256(receipt)}
        log.append_entry(stores, partial(_unless_logged, entry))
    return bool(unlogged)


def _logged(links: list[Link]) -> set[str]:
    return {link.body["path"] for link in links if link.body["kind"] == "release"}


def _unless_logged(entry: dict[str, object], links: list[Link]) -> dict[str, object] | None:
    return None if entry["path"] in _logged(links) else entry
