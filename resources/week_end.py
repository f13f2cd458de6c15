"""Whether a week has really ended. Its pins are kept for good, so this is asked before it gets a plan."""

from census.cohort.addresses import is_on_github
from census.disclosure.ledger.clock import FOR_A_WEEK, require_not_fast, require_reached
from census.editions.plan import Inputs, Plan
from resources.clocks import outside_times
from resources.deployment import Deployment
from resources.keys import NothingStored, unlock_stores
from resources.stores import open_stores


def require_week_ended(deployment: Deployment, plan: Plan, inputs: Inputs | None) -> None:
    settings, now = deployment.settings, deployment.now()
    listed = (inputs and inputs.listed) or ()
    on_github = plan.source == "github" or any(is_on_github(candidate.key) for candidate in listed)
    outside = outside_times(settings, reads_github=on_github)
    try:
        require_reached(unlock_stores(settings), plan.edition.week.cut_off, FOR_A_WEEK, now, outside)
    except NothingStored:
        require_not_fast(open_stores(settings)[0], now, outside)
