"""The private tables of some weeks, with names, for the operator's own research."""

from collections.abc import Sequence

import polars as pl

from census.basics.cells import inert
from census.disclosure.ledger.entry import Entry
from census.editions import columns
from census.editions.record import WeekRecord
from census.editions.week_tables import tables_of
from census.weeks import Week


def exported_tables(records: Sequence[WeekRecord], entries: Sequence[Entry]) -> dict[str, pl.LazyFrame]:
    """Return each table by its name. The ledger's has the entries that any of these weeks has found."""
    weeks = [_of_week(record) for record in records]
    tables = {name: pl.concat(week[name] for week in weeks) for name in weeks[0]}
    wanted = {record.edition.week for record in records}
    rows = (_ledger_row(entry) for entry in entries if entry.weeks & wanted)
    return {**tables, "ledger": columns.table(columns.EXPORTED_LEDGER, rows).lazy()}


def for_spreadsheet(table: pl.LazyFrame) -> pl.LazyFrame:
    """A list becomes its words with spaces between them, and no text can be taken for a formula."""
    flat = table.with_columns(pl.selectors.list().list.join(" "))
    return flat.with_columns(pl.selectors.string().map_elements(inert, pl.String))


def _of_week(record: WeekRecord) -> dict[str, pl.LazyFrame]:
    tables, edition = tables_of(record), record.edition
    names = tables.repositories.select("key", repo="name")
    about = {"week": pl.lit(str(edition.week)), "revision": pl.lit(edition.revision, pl.Int64)}
    return {
        name: table.join(names, on="key", maintain_order="left")
        .with_columns(**about)
        .select(*columns.EXPORTED, *table.collect_schema())
        for name, table in vars(tables).items()
        if name != "receipts"
    }


def _ledger_row(entry: Entry) -> dict[str, object]:
    first: Week = min(entry.weeks)
    fix = entry.fixed_after(entry.evidence.week)
    return {
        "week": str(first),
        "repo": entry.repo,
        "entry": entry.id,
        "file": entry.tool_key[0],
        "tool": entry.tool,
        "kinds": sorted(entry.kinds),
        "state": entry.state,
        "judgement": entry.judgement,
        "notified": entry.notified and entry.notified.date(),
        "fixed": fix and fix.date(),
        "gone_since": entry.gone_since and str(entry.gone_since),
        "gone_by": entry.gone_since and entry.gone_since.cut_off.date(),
        "why_gone": entry.why_gone,
        "released": sorted(map(str, entry.released)),
    }
