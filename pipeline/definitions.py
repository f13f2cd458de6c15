"""The Dagster definitions: the graph, its weekly job and its Monday schedule."""

from collections.abc import Iterator

import dagster as dg

from assets import checks, cohort, publication, readings
from assets.io_manager import table_io_manager
from assets.steps import DEPLOYMENT
from census.weeks import Week
from pipeline import disclosure
from pipeline.settings import load_settings
from resources.deployment import Deployment

WEEKLY_JOB = "weekly_census"

weekly_census = dg.define_asset_job(WEEKLY_JOB, description="One week, from discovery to the public site.")


@dg.schedule(job=weekly_census, cron_schedule="0 3 * * 1", execution_timezone="UTC")
def every_monday(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
    """Mondays at 03:00 UTC: the week that has just ended."""
    return dg.RunRequest(
        partition_key=Week.last_finished(context.scheduled_execution_time).monday.isoformat()
    )


# It takes no Dagster configuration, because the UI and the event log would show it.
@dg.resource(description="The stores, the keys, GitHub and the clone cache, from CENSUS_* variables.")
def deployment_from_environment(context: dg.InitResourceContext) -> Iterator[Deployment]:
    assert context.log is not None
    with Deployment(load_settings(), progress=context.log.info) as deployment:
        yield deployment


def build_definitions(deployment: Deployment | None = None) -> dg.Definitions:
    """The definitions, on a given deployment or on the one that the environment describes."""
    return dg.Definitions(
        assets=dg.load_assets_from_modules([cohort, readings, publication]),
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[weekly_census, *disclosure.JOBS],
        sensors=disclosure.SENSORS,
        schedules=[every_monday],
        resources={DEPLOYMENT: deployment or deployment_from_environment, "io_manager": table_io_manager},
        # A shard already keeps every core busy with its reader processes.
        executor=dg.in_process_executor,
    )


defs = build_definitions()
