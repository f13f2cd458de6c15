"""Work that Dagster repeats on SQLite, done once in each test process instead."""

import functools
import importlib

_SQLITE_STORAGE = (
    "event_log.sqlite.sqlite_event_log",
    "runs.sqlite.sqlite_run_storage",
    "schedules.sqlite.sqlite_schedule_storage",
)


@functools.cache
def speed_up_dagster():
    import sqlalchemy
    from alembic.script import ScriptDirectory
    from dagster._core.storage.sql import get_alembic_config

    # Dagster makes an engine for each statement, so SQLAlchemy compiles each statement anew. These engines
    # have no pool, so one that is kept holds no connection.
    engines = {}

    def create_engine(url, **options):
        if url not in engines:
            engines[url] = sqlalchemy.create_engine(url, **options)
        return engines[url]

    # It also loads all of its migrations for each database that it makes, to learn the name of the last.
    ScriptDirectory.from_config = functools.cache(ScriptDirectory.from_config)
    for name in _SQLITE_STORAGE:
        module = importlib.import_module(f"dagster._core.storage.{name}")
        module.create_engine = create_engine
        ScriptDirectory.from_config(get_alembic_config(module.__file__)).get_heads()
