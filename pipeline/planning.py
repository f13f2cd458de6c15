"""From what an operator asked for to each week's stored plan. Nothing is stored until all of it is sound."""

import tempfile
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from census.cohort.candidates import load_discovery
from census.disclosure.salts import load_salts
from census.errors import CensusError
from census.git.environment import git_program
from census.plan import Inputs, Plan, current_plan, is_sealed, new_plan, revised_plan, store_plan
from census.publication.log import latest_editions, read_log
from census.publication.publish import sealed_record
from census.store import ReadableStore
from census.weeks import Edition, Week
from pipeline.instance import dagster_home
from resources.deployment import Deployment
from resources.inputs import read_inputs
from resources.keys import NothingStored, open_archive
from resources.stores import open_stores


class Planned(NamedTuple):
    plan: Plan
    published: bool = False
    note: str = ""


def plan_weeks(
    deployment: Deployment, weeks: Sequence[Week], inputs: Inputs | None, reason: str | None = None
) -> list[Planned]:
    """Without `inputs`, a week that was begun keeps its own. A `reason` asks for revisions."""
    now, settings = deployment.now(), deployment.settings
    weeks[-1].require_finished(now)
    git_program()
    _require_writable_home(deployment)
    private, _ = open_stores(settings)
    published = _published(deployment, weeks)
    stored = {week: current_plan(private, week) for week in weeks}
    defaults = inputs if inputs or all(stored.values()) else read_inputs(deployment)

    planned = []
    for week, plan in stored.items():
        if plan is None:
            assert defaults is not None
            planned.append(Planned(new_plan(Edition(week), defaults, now)))
        else:
            planned.append(
                _replanned(private, plan, published.get(week) == plan.edition, inputs, reason, now)
            )
        if reason is not None and week not in published:
            raise CensusError(
                f"{week} is not published, so there is nothing to revise.", "Leave --revise out."
            )

    searches = {p.plan.discovery_id for p in planned if p.plan.source == "github" and not p.published}
    if any(load_discovery(private, discovery_id) is None for discovery_id in searches):
        deployment.github.require_access()
    if settings.dagster_home:
        dagster_home(settings)
    for plan, _, _ in planned:
        if plan != stored[plan.edition.week]:
            own = defaults if defaults and defaults.sha256 == plan.inputs_sha256 else None
            store_plan(deployment.archive.private, plan, own, now, over=stored[plan.edition.week] is not None)
    return planned


def _replanned(
    private: ReadableStore,
    plan: Plan,
    published: bool,
    inputs: Inputs | None,
    reason: str | None,
    now: datetime,
) -> Planned:
    edition = plan.edition
    same = inputs is None or inputs.sha256 == plan.inputs_sha256
    # The same command again is a rerun, even with --revise: it may have been interrupted.
    if same and reason in (None, plan.revision_reason):
        note = f"{edition} is already published, and stays as it is." if published else f"Resuming {edition}."
        return Planned(plan, published, note)
    if published and reason is not None:
        return Planned(revised_plan(plan, Edition(edition.week, edition.revision + 1), inputs, now, reason))
    if published or is_sealed(private, edition):
        note = (
            f"{edition} is frozen as it was first read, so the list, frame or reason given now is not used. "
            "To replace it once it is published, add --revise --reason TEXT."
        )
        return Planned(plan, published, note)
    note = f"Starting {edition} again from the new input."
    if edition.revision > 1:
        return Planned(
            revised_plan(plan, edition, inputs, now, reason or plan.revision_reason or ""), note=note
        )
    return Planned(new_plan(edition, inputs, now) if inputs else plan, note=note)


def _published(deployment: Deployment, weeks: Sequence[Week]) -> dict[Week, Edition]:
    """The newest published edition of each week. Stops if the private store has lost what belongs to one."""
    try:
        archive = open_archive(deployment.settings)
    except NothingStored:
        return {}
    published = {
        week: edition for week, edition in latest_editions(read_log(archive)).items() if week in weeks
    }
    for edition in published.values():
        load_salts(archive, edition)
        if not is_sealed(archive.private, edition):
            sealed_record(archive, edition)
    return published


def _require_writable_home(deployment: Deployment) -> None:
    """Tried with a file that has no name, in the nearest folder that exists, so that nothing is left."""
    home = deployment.settings.home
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
