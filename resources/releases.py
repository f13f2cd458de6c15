"""A release as the commands and the jobs make it: the gate's checks, and what only the outside can say."""

from dataclasses import replace

from census.cohort.addresses import is_on_github
from census.disclosure.consent.names import refresh_public
from census.disclosure.ledger.audit_chains import Attribution, AuditChains
from census.disclosure.ledger.clock import FOR_A_PERIOD, OutsideTimes, require_reached
from census.disclosure.ledger.events import Target
from census.disclosure.ledger.replay import Ledger
from census.disclosure.release import releasing
from census.disclosure.release.gate import Blocker, ReleasePlan
from census.weeks import Week
from resources.clocks import outside_times
from resources.consent_owners import confirm_consents
from resources.deployment import Deployment
from resources.publicity import still_public

_NOT_PUBLIC = "its repository is no longer public, so its code may not be quoted"


def preview(deployment: Deployment, week: Week, target: Target | None) -> ReleasePlan:
    stores, now = deployment.stores, deployment.now()
    plan = releasing.preview(stores, week, target, now)
    if plan.blockers or not plan.files:
        return plan
    require_reached(stores, plan.waited_until, FOR_A_PERIOD, now, _outside(deployment, plan))
    closed = {address for address in plan.named if still_public(deployment.github, address) == "no"}
    entries = map(Ledger(AuditChains.open(stores), now).entries.__getitem__, plan.entries)
    blockers = [Blocker(e.id, _NOT_PUBLIC, e.repo, e.tool) for e in entries if e.identity.address in closed]
    return replace(plan, blockers=blockers)


def release(
    deployment: Deployment, week: Week, target: Target | None, attribution: Attribution, seen: ReleasePlan
) -> ReleasePlan:
    """Release nothing but what was `seen` in a preview."""
    seen.require_open()
    confirmed = confirm_consents(deployment.stores, deployment.github, attribution.at)
    plan = releasing.release(deployment.stores, week, target, attribution, seen, _outside(deployment, seen))
    refresh_public(deployment.stores, attribution.at, confirmed)  # Rows may have waited for these findings.
    return plan


def _outside(deployment: Deployment, plan: ReleasePlan) -> OutsideTimes:
    return outside_times(deployment.settings, reads_github=any(is_on_github(one.key) for one in plan.named))
