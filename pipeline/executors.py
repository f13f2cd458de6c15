"""Where a run's steps execute: in its own process, in a process each, or on Celery workers."""

import dagster as dg

from resources.settings import Settings


def executor(settings: Settings) -> dg.ExecutorDefinition:
    """A shard keeps every core of its machine busy with reader processes, whichever this is."""
    if settings.executor == "multiprocess":
        # Without the preload, each step would spend seconds on imports.
        preload = ["pipeline.definitions", "dagster_postgres"]
        return dg.multiprocess_executor.configured(
            {"max_concurrent": 2, "start_method": {"forkserver": {"preload_modules": preload}}}
        )
    if settings.executor == "celery":
        from pipeline.workers import require_shared_state

        require_shared_state(settings)
        from dagster_celery import celery_executor

        # By the variable's name, so that a password in it stays out of Dagster's records.
        broker = {"env": "CENSUS_BROKER_URL"}
        return celery_executor.configured({"broker": broker, "backend": broker})
    return dg.in_process_executor
