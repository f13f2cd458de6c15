"""Running a week from the command line, recorded in the instance that Dagster's UI shows."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait

import dagster as dg
from dagster._core.definitions.job_base import IJob, InMemoryJob
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._core.execution.api import execute_run
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from assets.steps import PLANNED_TAG
from census.disclosure.review.gate import Approval
from census.editions.failures import SITE, load_failure
from census.errors import CensusError, Withheld
from census.weeks import Week, timestamp
from pipeline.definitions import WEEKLY_JOB, build_definitions, publish_job, weekly_job
from pipeline.instance import open_instance
from pipeline.reviewing import PUBLISH_JOB, approval_config
from pipeline.watch import NO_RETRIES, PARTITION_TAG, WEEK_TAG, fail_killed_runs
from pipeline.workers import count_workers
from resources.deployment import Deployment

# Failures reach the operator as one message, and the rest is in the event log.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_POLL_SECONDS = 2


@contextlib.contextmanager
def week_runner(deployment: Deployment, approval: Approval | None = None) -> Iterator[Callable[[Week], None]]:
    """A function that runs one week on the settings' executor, and raises whatever stopped it.

    With an `approval` it runs the week from its draft on, and publishes it.
    """
    settings = deployment.settings
    name, elsewhere = (PUBLISH_JOB, publish_job) if approval else (WEEKLY_JOB, weekly_job)
    config = {**_QUIET, **(approval_config(approval) if approval else {})}
    job: IJob = dg.reconstructable(elsewhere)
    with open_instance(settings) as instance:
        if settings.executor == "in_process":
            job = InMemoryJob(build_definitions(deployment).resolve_job_def(name))
        fail_killed_runs(settings, instance)
        if settings.executor == "celery":
            deployment.progress(f"Celery workers that answer: {count_workers(settings)}.")

        def run_week(week: Week) -> None:
            deployment.failure = None
            # The daemon must not retry this run: whoever started it is there to do so.
            tags = {WEEK_TAG: str(week), PARTITION_TAG: str(week.monday), PLANNED_TAG: "true", **NO_RETRIES}
            run = instance.create_run_for_job(
                job.get_definition(),
                run_config=config,
                tags=tags,
                remote_job_origin=_origin(instance, name),
                job_code_origin=job.get_python_origin() if isinstance(job, ReconstructableJob) else None,
            )
            if isinstance(job, InMemoryJob):
                success = execute_run(job, run, instance).success
            else:
                success = _run_elsewhere(deployment, instance, job, run)
            if not success:
                raise deployment.failure or CensusError(
                    f"The run of {week} was interrupted, or Dagster failed.",
                    "Run it again to go on from where it stopped. `census ui` shows the run.",
                )

        yield run_week


def _origin(instance: dg.DagsterInstance, job_name: str) -> RemoteJobOrigin:
    """Say where the UI finds the job, so that it can execute the run again. The sensors know the place."""
    known = (one.origin.repository_origin.code_location_origin for one in instance.all_instigator_state())
    location = next((origin.location_name for origin in known), "pipeline.definitions")
    return RemoteJobOrigin(
        RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(location), "__repository__"), job_name
    )


def _run_elsewhere(
    deployment: Deployment, instance: dg.DagsterInstance, job: IJob, run: dg.DagsterRun
) -> bool:
    """Dagster waits without end for a killed worker, so it waits in a thread while this one watches."""
    began = timestamp(deployment.now())
    outcome: Future[bool] = Future()

    def execute() -> None:
        try:
            outcome.set_result(execute_run(job, run, instance).success)
        except BaseException as error:
            outcome.set_exception(error)

    def status() -> dg.DagsterRunStatus:
        return (instance.get_run_by_id(run.run_id) or run).status

    threading.Thread(target=execute, daemon=True).start()
    try:
        while not wait([outcome], _POLL_SECONDS).done and status() != dg.DagsterRunStatus.FAILURE:
            fail_killed_runs(deployment.settings, instance)
    except BaseException:
        if status() == dg.DagsterRunStatus.STARTED:
            instance.report_run_canceled(run, "The command that started this run was stopped.")
        raise
    if outcome.done() and outcome.result():
        return True
    fail_killed_runs(deployment.settings, instance)
    for subject in (SITE, run.tags[WEEK_TAG]):
        if (noted := load_failure(deployment.stores.private, subject)) and noted["at"] >= began:
            error = Withheld if noted["withheld"] else CensusError
            deployment.failure = error(noted["cause"], noted["next_step"])
    return False
