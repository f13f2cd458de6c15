"""Work that a test process leaves out, since no result depends on it. A new interpreter still does it all."""

import atexit
import functools
import importlib
import os

_SQLITE_STORAGE = (
    "event_log.sqlite.sqlite_event_log",
    "runs.sqlite.sqlite_run_storage",
    "schedules.sqlite.sqlite_schedule_storage",
)
_engines = {}


def skip_flushing():
    """A flush guards against a power cut, and not against the kills that tests make."""
    os.fsync = lambda descriptor: None


@functools.cache
def speed_up_dagster():
    """Dagster loads all of its migrations for each database, and makes an engine for each statement."""
    from alembic.script import ScriptDirectory
    from dagster._core.storage.sql import get_alembic_config

    ScriptDirectory.from_config = functools.cache(ScriptDirectory.from_config)
    for name in _SQLITE_STORAGE:
        module = importlib.import_module(f"dagster._core.storage.{name}")
        module.create_engine = _kept_engine
        ScriptDirectory.from_config(get_alembic_config(module.__file__)).get_heads()
    atexit.register(close_databases)


def close_databases():
    while _engines:
        _engines.popitem()[1].pool.dispose()


def _kept_engine(url, poolclass, **options):
    import sqlalchemy

    if url not in _engines:
        _engines[url] = engine = sqlalchemy.create_engine(url, **options)
        engine.dispose = lambda: None
        sqlalchemy.event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous=OFF"))
    return _engines[url]
