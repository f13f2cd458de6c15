"""What every step of the graph shares: its week's plan, and errors that tell Dagster no name.

Modules that define assets must not use `from __future__ import annotations`: Dagster reads annotations.
"""

import contextlib
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypeVar

import dagster as dg

from assets.resources import StoresResource
from census.cohort.candidates import Discovery, load_discovery
from census.disclosure.review.gate import ask_for_review, hold, hold_if_asked
from census.editions.asset_tables import Tables
from census.editions.failures import Failure, store_failure
from census.editions.plan import Plan, current_plan, new_plan, store_plan
from census.editions.record import SealedWeek, is_sealed, load_record
from census.editions.stores import Stores
from census.errors import AwaitsReview, CensusError, Outage, Withheld
from census.publication.drafts import start_again
from census.weeks import FIRST_WEEK, Edition, Week, timestamp
from resources.automatic_backups import keep_backed_up
from resources.deployment import Deployment
from resources.inputs import present_inputs, read_inputs, require_unchanged_inputs
from resources.week_end import require_week_ended

T = TypeVar("T")

Counts = Mapping[str, int | str | bool | dg.TableSchema | dg.MetadataValue[Any]]
"""Metadata for Dagster: counts, hashes, fixed words, the columns of tables, and small tables of counts."""

PLANNED_TAG = "census/planned"
"""It marks a run whose plan a command has just stored."""

# A key is the week's Monday, because Dagster cannot parse an ISO week label back.
WEEKS = dg.WeeklyPartitionsDefinition(start_date=FIRST_WEEK.monday.isoformat(), day_offset=1, timezone="UTC")


def week_of(partition_key: str) -> Week:
    return Week(date.fromisoformat(partition_key))


@dataclass
class WeekContext:
    """One week, as a step of its run sees it."""

    deployment: Deployment
    stores_resource: StoresResource
    week: Week
    run: dg.DagsterRun | None = None
    report: Callable[[dg.AssetMaterialization], None] = lambda _: None
    """Tells Dagster what the step has changed about another asset."""

    @property
    def stores(self) -> Stores:
        return self.stores_resource.open()

    @cached_property
    def plan(self) -> Plan:
        """The command line stores a plan before it starts a run. Any other run takes the settings'."""
        if plan := current_plan(self.stores.private, self.week):
            return plan
        now = self.deployment.now()
        self.week.require_finished(now)
        inputs = read_inputs(self.deployment)
        plan = new_plan(Edition(self.week), inputs, now)
        require_week_ended(self.deployment, plan, inputs)
        return store_plan(self.stores.private, plan, inputs, now)

    def begin(self, *, as_draft: bool) -> None:
        """Start the week, or start it again if the list or the frame in the settings has been corrected."""
        if as_draft:
            ask_for_review(self.stores.private, self.week)
        inputs = None if self._is_planned_by_command else present_inputs(self.deployment, self.plan)
        if inputs and inputs.sha256 != self.plan.inputs_sha256:
            now = self.deployment.now()
            plan = replace(new_plan(self.plan.edition, inputs, now), review=self.plan.review)
            self.plan = start_again(self.stores.private, plan, inputs, now)
            self.deployment.progress(f"Starting {plan.edition} again from the new input.")
        self.hold_for_review()

    def require_present_inputs(self) -> None:
        if not self._is_planned_by_command:
            require_unchanged_inputs(self.deployment, self.plan)

    @property
    def _is_planned_by_command(self) -> bool:
        return self.run is not None and PLANNED_TAG in self.run.tags and self.run.parent_run_id is None

    def hold_for_review(self) -> None:
        """Make the week wait for a person, if any run has asked for that or the settings require it."""
        private = self.stores.private
        self.plan = hold_if_asked(private, self.plan)
        if self.deployment.settings.review_required:
            self.plan = hold(private, self.plan)

    @property
    def is_held(self) -> bool:
        """Whether the week has yet to pass its review."""
        return self.plan.review and not is_sealed(self.stores.private, self.plan.edition)

    @cached_property
    def discovery(self) -> Discovery:
        discovery = load_discovery(self.stores.private, self.plan.discovery_id)
        if discovery is None:
            raise Outage(
                f"The discovery of {self.week} is not in the private store.", "Restore it from a backup."
            )
        return discovery

    @property
    def is_reconstructed(self) -> bool:
        return self.week.is_reconstructed(datetime.fromisoformat(self.discovery.finished_at))

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.stores.private, self.plan)

    @cached_property
    def sealed(self) -> SealedWeek | None:
        return load_record(self.stores.private, self.plan.edition)


def note_failure(deployment: Deployment, subject: str, step: str, error: Exception) -> CensusError:
    """Keep an error where only the operator sees it, and return it in the form that they are shown."""
    shown = error
    if not isinstance(shown, CensusError):
        shown = CensusError(
            f"The step {step} stopped on an unexpected {type(error).__name__}: {error}",
            f"This is a fault in census. Its traceback is in the private store, in failures/{subject}.json.",
        )
    deployment.failure = shown
    if isinstance(shown, AwaitsReview):
        return shown
    failure = Failure(
        at=timestamp(deployment.now()),
        step=step,
        withheld=isinstance(error, Withheld),
        cause=shown.cause,
        next_step=shown.next_step,
        traceback="" if shown is error else "".join(traceback.format_exception(error)),
    )
    with contextlib.suppress(CensusError):  # The store may be what failed.
        store_failure(deployment.stores.private, subject, failure)
    return shown


def guarded(deployment: Deployment, subject: str, step: str, work: Callable[[], T]) -> T:
    """Do `work`. Dagster gets an error's text only if its type promises that the text holds no name."""
    try:
        return work()
    except Exception as error:
        shown = note_failure(deployment, subject, step, error)
    # Raised out here: Dagster would also log an exception that this one was raised while handling.
    raise dg.Failure(
        shown.without_names
        or "The step failed, for a cause that may name a repository. `census status` gives it."
    )


def back_up(context: dg.OpExecutionContext | dg.AssetExecutionContext, deployment: Deployment) -> None:
    """Back up what a step has recorded. If that fails, the step has still done its work."""
    if keep_backed_up(deployment.settings, deployment.now()):
        context.log.warning("No backup was taken. `census status` gives the cause.")


def in_step(context: Any, name: str, work: Callable[[WeekContext], T]) -> T:
    """Do `work` for the week of any of Dagster's contexts."""
    return in_step_of(week_of(context.partition_key), context, name, work)


def in_step_of(week: Week, context: Any, name: str, work: Callable[[WeekContext], T]) -> T:
    of_week = WeekContext(context.resources.deployment, context.resources.stores, week)
    if not isinstance(context, dg.InputContext | dg.OutputContext):
        of_week.run, of_week.report = context.run, context.instance.report_runless_asset_event
    return guarded(of_week.deployment, str(week), name, lambda: work(of_week))
