"""Defining an asset of a week from a plain function, whose parameters say what it needs."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypedDict, cast

import dagster as dg
import polars as pl

from assets.resources import DEPLOYMENT, KEY_OF, STORES
from assets.steps import WEEKS, Counts, WeekContext, in_step
from census import __version__
from census.editions.columns import Columns
from census.editions.packed import height
from census.weeks import Edition

Table = pl.DataFrame | pl.LazyFrame

TABLE_KINDS = {"polars", "parquet"}
STATE_TAG = "census/state"
WAITING = "waiting"
_SCHEMA = "dagster/column_schema"


class _About(TypedDict):
    description: str | None
    group_name: str
    partitions_def: dg.WeeklyPartitionsDefinition
    deps: Sequence[dg.AssetsDefinition]
    required_resource_keys: set[str]
    config_schema: dict[str, dg.Field] | None


def weekly_asset(
    group: str,
    columns: Columns,
    *,
    deps: Sequence[dg.AssetsDefinition] = (),
    kinds: Collection[str] = (),
    code_version: str = __version__,
    config: Mapping[str, dg.Field] | None = None,
) -> Callable[[Callable[..., tuple[Table, Counts]]], dg.AssetsDefinition]:
    """The function gets its week, each upstream table that it names, and each resource whose type it names.

    It returns a table with those columns, and counts for Dagster. An upstream asset whose table it does not
    read is one of its `deps`. It also gets the value of each field of `config`.
    """

    def define(work: Callable[..., tuple[Table, Counts]]) -> dg.AssetsDefinition:
        parameters = inspect.signature(work).parameters.values()

        @dg.asset(
            name=work.__name__,
            **_about(work, group, deps, config),
            code_version=code_version,
            ins={one.name: dg.AssetIn() for one in parameters if one.annotation is pl.LazyFrame},
            kinds={*TABLE_KINDS, *kinds},
            metadata=described(columns),
        )
        def asset(context: dg.AssetExecutionContext, **tables: pl.LazyFrame) -> Iterator[Any]:
            given = {**tables, **_arguments(work, context)}
            yield in_step(context, work.__name__, lambda week: labelled(week, columns, *work(week, **given)))

        return asset

    return define


def weekly_step(
    group: str, *, deps: Sequence[dg.AssetsDefinition], config: Mapping[str, dg.Field] | None = None
) -> Callable[[Callable[..., Counts | None]], dg.AssetsDefinition]:
    """The same for an asset that has no table, and returns only counts.

    It returns None while the week waits for its review. It is then skipped, and so are the assets after it.
    """

    def define(work: Callable[..., Counts | None]) -> dg.AssetsDefinition:
        name = work.__name__

        @dg.asset(
            name=name,
            **_about(work, group, deps, config),
            code_version=__version__,
            dagster_type=cast(dg.DagsterType, dg.Nothing),
            output_required=False,
            kinds={"json"},
        )
        def asset(context: dg.AssetExecutionContext) -> Iterator[Any]:
            def result(week: WeekContext) -> dg.MaterializeResult[None] | dg.AssetObservation:
                if (counts := work(week, **_arguments(work, context))) is not None:
                    return dg.MaterializeResult(metadata={**about_edition(week.plan.edition), **counts})
                context.instance.add_run_tags(context.run.run_id, {STATE_TAG: WAITING})
                waiting = {"state": "waiting for its review", "next_step": "Run the job publish_week."}
                return dg.AssetObservation(
                    name, partition=context.partition_key, metadata={"week": str(week.week), **waiting}
                )

            yield in_step(context, name, result)

        return asset

    return define


def _about(
    work: Callable[..., object],
    group: str,
    deps: Sequence[dg.AssetsDefinition],
    config: Mapping[str, dg.Field] | None,
) -> _About:
    return {
        "description": inspect.getdoc(work),
        "group_name": group,
        "partitions_def": WEEKS,
        "deps": deps,
        "required_resource_keys": resource_keys(work),
        "config_schema": dict(config) if config else None,
    }


def _arguments(work: Callable[..., object], context: dg.AssetExecutionContext) -> dict[str, object]:
    return {**resources_for(work, context), **(context.op_execution_context.op_config or {})}


def about_edition(edition: Edition) -> Counts:
    return {"week": str(edition.week), "revision": edition.revision}


def resource_keys(work: Callable[..., object]) -> set[str]:
    return {DEPLOYMENT, STORES, *_resource_parameters(work).values()}


def resources_for(work: Callable[..., object], context: Any) -> dict[str, object]:
    return {name: getattr(context.resources, key) for name, key in _resource_parameters(work).items()}


def table_schema(columns: Columns) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, str(c.dtype), c.description) for name, c in columns.items()])


def described(columns: Columns) -> dict[str, dg.TableSchema]:
    return {_SCHEMA: table_schema(columns)}


def labelled(week: WeekContext, columns: Columns, table: Table, counts: Counts) -> dg.Output[Any]:
    if list(table.collect_schema().items()) != [(name, column.dtype) for name, column in columns.items()]:
        raise TypeError("the table does not have the columns that its asset declares")
    about = {**about_edition(week.plan.edition), "dagster/row_count": height(table.lazy())}
    return dg.Output(table, metadata={**about, **counts, **described(columns)})


def _resource_parameters(work: Callable[..., object]) -> dict[str, str]:
    parameters = inspect.signature(work).parameters.values()
    return {one.name: KEY_OF[one.annotation] for one in parameters if one.annotation in KEY_OF}
