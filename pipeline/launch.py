"""Running the weekly job in this process, recorded in the instance that `census ui` shows."""

import contextlib
from collections.abc import Callable, Iterator

import dagster as dg

from census.errors import CensusError
from census.weeks import Week
from pipeline.definitions import WEEKLY_JOB, build_definitions
from pipeline.instance import dagster_home
from resources.deployment import Deployment

# Failures reach the operator as one message, and the rest is in the event log.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextlib.contextmanager
def week_runner(deployment: Deployment) -> Iterator[Callable[[Week], None]]:
    """A function that runs one week, and raises whatever stopped it."""
    job = build_definitions(deployment).resolve_job_def(WEEKLY_JOB)
    with dg.DagsterInstance.from_config(str(dagster_home(deployment.settings))) as instance:

        def run_week(week: Week) -> None:
            deployment.failure = None
            result = job.execute_in_process(
                run_config=_QUIET,
                instance=instance,
                partition_key=week.monday.isoformat(),
                tags={"census/week": str(week)},
                raise_on_error=False,
            )
            if not result.success:
                raise deployment.failure or CensusError(
                    f"The run of {week} was interrupted, or Dagster failed.",
                    "Run it again to go on from where it stopped. `census ui` shows the run.",
                )

        yield run_week
