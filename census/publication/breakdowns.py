"""The week's figures by language, framework and stratum. No cell describes fewer than five repositories."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import get_args

import polars as pl

from census.editions.week_tables import WeekTables
from census.formats.edition import FEWEST_REPOSITORIES, Cell, Cells
from census.publication.counting import figures_in, with_buckets
from census.publication.layout import Layout
from census.tools.model import Framework, Language

OTHER = "other"


def breakdowns(tables: WeekTables, layout: Layout, strata: Iterable[str]) -> dict[str, Cells]:
    """A language or a framework has the figures over tools, and a stratum has them all."""
    subjects = with_buckets(tables, layout, "language", "framework", "stratum")
    cohort, tools = subjects["repositories"], subjects["tools"]
    in_strata = tools.join(cohort.select("key", "stratum"), on="key")
    return {
        "language": _cells("language", get_args(Language), [tools]),
        "framework": _cells("framework", get_args(Framework), [tools]),
        "stratum": _cells("stratum", strata, [cohort, in_strata]),
    }


def large_enough(groups: Mapping[str, set[str]], rest: Collection[str] = ()) -> set[str]:
    """Return the names of the groups of repositories that may be shown. The others join the `rest`."""
    shown = {name: keys for name, keys in groups.items() if len(keys) >= FEWEST_REPOSITORIES}
    merged = set(rest).union(*(keys for name, keys in groups.items() if name not in shown))
    # The rest follows from the week's total, so it has to reach the floor too. It takes in the smallest cell.
    if shown and 0 < len(merged) < FEWEST_REPOSITORIES:
        del shown[min(shown, key=lambda name: len(shown[name]))]
    return set(shown)


def _cells(column: str, words: Iterable[str], tables: Sequence[pl.DataFrame]) -> Cells:
    def among(names: Collection[str]) -> pl.Expr:
        return pl.col(column).is_in(list(names)).fill_null(False)

    def cell(belongs: pl.Expr) -> Cell:
        rows = [table.filter(belongs) for table in tables]
        return Cell(rows[0]["key"].n_unique(), figures_in(*rows))

    names = [word for word in words if word != OTHER]
    shown = set(names)
    # A stratum's figures of the survey describe only its repositories with tools, so each table has a floor.
    while True:
        before = set(shown)
        for table in tables:
            groups = {name: set(table.filter(among([name]))["key"]) for name in names if name in shown}
            empty = {name for name, keys in groups.items() if not keys and table is not tables[0]}
            shown = empty | large_enough(groups, table.filter(~among(shown))["key"].to_list())
        if shown == before:
            break
    return {
        **{name: cell(among([name])) if name in shown else None for name in names},
        OTHER: cell(~among(shown)),
    }
