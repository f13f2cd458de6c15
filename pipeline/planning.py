"""From what an operator asked for to each week's stored plan. Nothing is stored until all of it is sound."""

import contextlib
import tempfile
from collections.abc import Sequence
from dataclasses import replace

from census.basics.store import ReadableStore
from census.cohort.candidates import load_discovery
from census.disclosure.ledger.lost_editions import is_abandoned, require_kept
from census.disclosure.review.gate import hold
from census.editions.plan import Inputs, current_plan, new_plan, store_plan
from census.editions.record import is_sealed
from census.editions.replanning import Planned, replanned
from census.errors import CensusError
from census.git.environment import git_program
from census.publication.drafts import require_nameless_reason, start_again
from census.publication.log import latest_editions, read_log
from census.weeks import Edition, Week
from pipeline.instance import dagster_home
from resources.deployment import Deployment
from resources.inputs import present_inputs, read_inputs
from resources.keys import NothingStored, unlock_stores
from resources.settings import Settings
from resources.stores import open_stores
from resources.week_end import require_week_ended


def plan_weeks(
    deployment: Deployment,
    weeks: Sequence[Week],
    inputs: Inputs | None,
    reason: str | None = None,
    *,
    draft: bool = False,
) -> list[Planned]:
    """Without `inputs`, a week that was begun reads the settings' files again, if it was made from them.

    A `reason` asks for revisions. A `draft` waits for its review from now on.
    """
    now = deployment.now()
    weeks[-1].require_finished(now)
    _require_fit_machine(deployment.settings)
    private, _ = open_stores(deployment.settings)
    published = _published(deployment.settings, weeks)
    if reason is not None and (missing := [week for week in weeks if week not in published]):
        raise CensusError(
            f"{missing[0]} is not published, so there is nothing to revise.", "Leave --revise out."
        )

    begun = {week: plan for week in weeks if (plan := current_plan(private, week))}
    own = {week: inputs or present_inputs(deployment, plan) for week, plan in begun.items()}
    planned = {
        week: replanned(private, plan, published.get(week) == plan.edition, own[week], reason, now)
        for week, plan in begun.items()
    }
    if fresh := [week for week in weeks if week not in begun]:
        inputs = inputs or read_inputs(deployment)
        own |= dict.fromkeys(fresh, inputs)
        planned |= {week: Planned(new_plan(Edition(week), inputs, now)) for week in fresh}
    if draft:
        planned = {week: _held(private, one) for week, one in planned.items()}

    if unpublished := [week for week in weeks if not planned[week].published]:
        require_week_ended(deployment, planned[unpublished[-1]].plan, own[unpublished[-1]])

    for plan, is_published, _ in planned.values():
        if reason and not is_published:
            require_nameless_reason(deployment.stores, plan.edition, reason)

    searches = {
        p.plan.discovery_id for p in planned.values() if p.plan.source == "github" and not p.published
    }
    if any(load_discovery(private, discovery_id) is None for discovery_id in searches):
        deployment.github.require_access()

    for week in weeks:
        plan, given = planned[week].plan, own[week]
        given = given if given and given.sha256 == plan.inputs_sha256 else None
        if week not in begun:
            # Another run may have stored its plan first, and a draft must still wait.
            stored = store_plan(deployment.stores.private, plan, given, now)
            if plan.review:
                hold(deployment.stores.private, stored)
        elif plan != begun[week]:
            start_again(deployment.stores.private, plan, given, now)
    return [planned[week] for week in weeks]


def _held(private: ReadableStore, planned: Planned) -> Planned:
    edition = planned.plan.edition
    if planned.published:
        return planned
    if is_sealed(private, edition):
        raise CensusError(
            f"{edition} is sealed already, so it cannot be a draft.",
            f"`census publish {edition.week}` finishes it, and `census discard {edition.week}` drops it.",
        )
    return planned._replace(plan=replace(planned.plan, review=True))


def abandoned_weeks(settings: Settings) -> set[Week]:
    """Published, but not to be run again."""
    with contextlib.suppress(NothingStored):
        stores = unlock_stores(settings)
        return {week for week, e in latest_editions(read_log(stores)).items() if is_abandoned(stores, e)}
    return set()


def _published(settings: Settings, weeks: Sequence[Week]) -> dict[Week, Edition]:
    """The newest published edition of each week. Stops if the private store has lost what belongs to one."""
    try:
        stores = unlock_stores(settings)
    except NothingStored:
        return {}
    published = {
        week: edition for week, edition in latest_editions(read_log(stores)).items() if week in weeks
    }
    for edition in published.values():
        require_kept(stores, edition)
    return published


def _require_fit_machine(settings: Settings) -> None:
    git_program()
    if settings.dagster_home:
        dagster_home(settings)
    # Tried with a file that has no name, in the nearest folder that exists, so that nothing is left.
    home = settings.home
    for folder in (home, *(home / name for name in ("private", "public", "cache", "dagster"))):
        try:
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            with tempfile.TemporaryFile(dir=nearest):
                pass
        except OSError as error:
            raise CensusError(
                f"Cannot write to {folder}: {error.strerror}.",
                "Set CENSUS_HOME to a folder that you may write to.",
            ) from None
