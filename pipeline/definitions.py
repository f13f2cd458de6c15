"""The Dagster definitions: the graph, its jobs, its Monday schedules and the sensors that watch it."""

import contextlib
import gc
from collections.abc import Iterator

import dagster as dg

from assets import checks, cohort, draft, publication, readings, sealing
from assets.io_manager import table_io_manager
from assets.resources import DEPLOYMENT, RESOURCES
from pipeline import disclosure, reviewing, watch
from pipeline.executors import executor
from pipeline.schedules import WEEKLY_JOB as WEEKLY_JOB
from pipeline.schedules import schedules, weekly_census
from pipeline.settings import load_settings
from resources.deployment import Deployment


def _deployment_resource(given: Deployment | None) -> dg.ResourceDefinition:
    # It takes no Dagster configuration, because the UI and the event log would show it.
    @dg.resource(description="The settings, from CENSUS_* variables, and the clock.")
    def deployment(context: dg.InitResourceContext) -> Iterator[Deployment]:
        assert context.log is not None
        with contextlib.ExitStack() as stack:
            opened = given or stack.enter_context(Deployment(load_settings(), progress=context.log.info))
            stack.enter_context(watch.watched(opened, context))
            yield opened

    return deployment


def build_definitions(deployment: Deployment | None = None) -> dg.Definitions:
    """The definitions, on a given deployment or on the one that the environment describes."""
    settings = deployment.settings if deployment else load_settings()
    return dg.Definitions(
        assets=dg.load_assets_from_modules([cohort, readings, draft, sealing, publication]),
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[weekly_census, *reviewing.JOBS, watch.week_check, *disclosure.JOBS],
        sensors=[watch.failure_sensor(settings), watch.week_missed, *reviewing.SENSORS, *disclosure.SENSORS],
        schedules=schedules(settings.schedule_on),
        resources={DEPLOYMENT: _deployment_resource(deployment), **RESOURCES, "io_manager": table_io_manager},
        # Here and not on the job, because a backfill of assets runs a job of Dagster's own.
        executor=executor(settings),
    )


defs = build_definitions()
gc.freeze()  # What is imported stays, so each process that Dagster starts need not search it for garbage.


def weekly_job() -> dg.JobDefinition:
    """What another process loads to execute a step of a run that the command line started."""
    return defs.resolve_job_def(WEEKLY_JOB)


def publish_job() -> dg.JobDefinition:
    """The same, for `census publish`."""
    return defs.resolve_job_def(reviewing.PUBLISH_JOB)
