"""Celery workers. They share Postgres, the broker and the buckets, and each has its own clone cache."""

import warnings
from importlib.util import find_spec
from typing import Any

from census.errors import CensusError, Outage
from resources.settings import Settings

_PING_SECONDS = 3


def require_shared_state(settings: Settings) -> None:
    if find_spec("dagster_celery") is None:
        raise CensusError("Celery is not installed.", "Install the project with its extra: '.[celery]'.")
    needed = {
        "CENSUS_BROKER_URL": settings.broker_url,
        "CENSUS_PRIVATE_URL": settings.private_url,
        "CENSUS_PUBLIC_URL": settings.public_url,
        "DAGSTER_HOME": settings.dagster_home,
    }
    if missing := [name for name, value in needed.items() if not value]:
        raise CensusError(
            f"Celery workers need a broker, two buckets and Postgres. Not set: {', '.join(missing)}.",
            "docs/deploying.md shows the settings.",
        )
    if not str(settings.broker_url).startswith(("redis://", "rediss://")):
        raise CensusError("CENSUS_BROKER_URL is not a Redis address.", "Write it like redis://host:6379/0.")


def celery_app(settings: Settings) -> Any:
    """dagster-celery's app. Its own `worker start` would write the broker's password to disk."""
    require_shared_state(settings)
    from dagster_celery.app import app

    # dagster-celery registers its task anew for each step, which does no harm.
    warnings.filterwarnings("ignore", message="Task name .* already registered")
    app.conf.update(
        broker_url=settings.broker_url,
        result_backend=settings.broker_url,
        # A step that waits behind a busy worker's shard could be running on an idle one.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
    )
    return app


def count_workers(settings: Settings) -> int:
    """How many workers answer. Raises if none does, since a run would wait for one without end."""
    app = celery_app(settings)
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=1)
            answers = app.control.ping(timeout=_PING_SECONDS, connection=broker)
    except (OperationalError, RedisError, ValueError):
        raise Outage(
            "The broker cannot be reached.", "Check CENSUS_BROKER_URL and the Redis server."
        ) from None
    if not answers:
        raise Outage("No Celery worker answers.", "Start one with `census worker`.")
    return len(answers)
