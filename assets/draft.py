"""From the readings to the draft, on which every check runs."""

import polars as pl

from assets.cohort import excluded_repos, funnel_of
from assets.steps import Counts, WeekContext
from assets.weekly import table_schema, weekly_asset
from census import __version__
from census.cohort.selection import Funnel
from census.disclosure.review.items import Review
from census.editions import columns
from census.editions.asset_tables import with_readings
from census.editions.outcomes import require_enough_read
from census.editions.packed import height
from census.editions.readings import READING_OF, present_method
from census.editions.receipts import signed_batches
from census.editions.record import WeekRecord
from census.editions.week_tables import WeekTables, week_tables
from census.errors import Outage
from census.publication.drafts import make_draft
from census.signing.envelope import public_key

GROUP = "private_week"


@weekly_asset(GROUP, columns.REPOSITORIES, deps=[excluded_repos])
def draft(
    week: WeekContext,
    discovered_repos: pl.LazyFrame,
    eligible_repos: pl.LazyFrame,
    zombie_readings: pl.LazyFrame,
    tool_readings: pl.LazyFrame,
    scores: pl.LazyFrame,
    ledger_entries: pl.LazyFrame,
) -> tuple[pl.LazyFrame, Counts]:
    """The week as four private tables, and the public files that they give, staged in the private store.

    This asset hands on the table of repositories. Those of tools, operations and zombie findings lie beside
    it, as `draft_tools`, `draft_operations` and `draft_zombies`. It takes in the judgements that stand. Until
    it is sealed, a draft can be made again or discarded.
    """
    if week.sealed:
        tables = week_tables(signed_batches(week.stores, week.sealed), week.week)
    else:
        funnel = funnel_of(week, discovered_repos, eligible_repos, scores)
        tables = _staged(week, _record(week, funnel, zombie_readings, tool_readings), scores, ledger_entries)
    week.tables.write("draft_tools", tables.tools)
    week.tables.write("draft_operations", tables.operations)
    week.tables.write("draft_zombies", tables.zombies)
    return tables.repositories, {
        "tools": height(tables.tools),
        "zombie_findings": height(tables.zombies),
        "draft_tools": table_schema(columns.TOOLS),
        "draft_operations": table_schema(columns.OPERATIONS),
        "draft_zombies": table_schema(columns.ZOMBIES),
    }


def _record(week: WeekContext, funnel: Funnel, zombies: pl.LazyFrame, tools: pl.LazyFrame) -> WeekRecord:
    plan, members = week.plan, with_readings(zombies, tools)
    require_enough_read(plan.edition, members)
    used = {table: present_method(reading) for table, reading in READING_OF.items()}
    return WeekRecord(
        edition=plan.edition,
        source=plan.source,
        discovered_at=week.discovery.finished_at,
        reconstructed=week.is_reconstructed,
        synthetic=plan.synthetic,
        frame=dict(plan.frame),
        funnel=funnel,
        methods={table: method.pin for table, method in used.items()},
        engines={table: method.engine for table, method in used.items()},
        program_version=__version__,
        signer=public_key(week.stores.keyring.signing_key),
        revision_reason=plan.revision_reason,
        members=Review.open(week.stores, week.deployment.now()).all_judged(week.week, members),
    )


def _staged(
    week: WeekContext, record: WeekRecord, scores: pl.LazyFrame, ledger_entries: pl.LazyFrame
) -> WeekTables:
    """What is published must be what the assets before it show, and each finding must have its entry."""
    tables = make_draft(week.stores, record).tables
    findings = tables.tools.filter(pl.col("deep_verdict") == "contradicted")
    unrecorded = findings.join(ledger_entries, on=["key", "file", "tool", "ordinal"], how="anti")
    if height(unrecorded) or not tables.repositories.select(*columns.SCORES).collect().equals(
        scores.collect()
    ):
        raise Outage(
            "The scores or the ledger entries are older than the readings.", "Run the whole week again."
        )
    return tables
