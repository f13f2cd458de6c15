"""The week's figures, computed by polars from its tables. The verifiers redo them from the public rows."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

import polars as pl
from msgspec.structs import replace

from census.editions.judgements import LINE_JUDGEMENTS, SET_ASIDE, TOOL_JUDGEMENTS, WITHDRAWN
from census.editions.members import Unread
from census.editions.packed import height
from census.editions.week_tables import WeekTables
from census.formats.edition import (
    Behaviours,
    Cells,
    Control,
    Figure,
    IndexFigures,
    NoScore,
    ScoreCount,
    SurveyCounts,
    Turnover,
    WideFigures,
)
from census.publication import by_language, returns
from census.publication.breakdowns import breakdowns
from census.publication.counting import counts, figure, rate, tally
from census.publication.layout import HAS_ZOMBIES, Layout, bucket
from census.publication.rows import bucketed
from census.tools.model import (
    EffectKind,
    Exemption,
    NotObservable,
    UnknownReason,
)

_CLAIM, _JUDGEMENT = pl.col("claim"), pl.col("judgement")


class WeekFigures(NamedTuple):
    index_figures: IndexFigures
    survey: dict[str, Figure]
    survey_counts: SurveyCounts
    breakdowns: dict[str, Cells]
    turnover: Turnover | None


def week_figures(
    tables: WeekTables, layout: Layout, strata: Iterable[str] = (), turnover: Turnover | None = None
) -> WeekFigures:
    subjects = bucketed(tables, layout)
    survey = {name: figure(subjects[one.subject], pl.col(name)) for name, one in layout.figures.items()}
    cells = breakdowns(tables, layout, strata)
    return WeekFigures(
        _index_figures(tables), survey, survey_counts(tables, cells["language"]), cells, turnover
    )


def survey_counts(tables: WeekTables, languages: Cells) -> SurveyCounts:
    """What is published as counts alone. No rows stand behind these, only the commitments."""
    tools, by_name = tables.tools, pl.col("by_name")
    contradicted = tools.filter(pl.col("deep_verdict") == "contradicted")
    findings = tools.filter((pl.col("deep_verdict") == "contradicted") | _JUDGEMENT.is_in(SET_ASIDE))
    # A week that an earlier release sealed has no behaviours, and must not show them as all unknown.
    has_behaviours = None not in counts(tools, pl.col("behaviour"))
    return SurveyCounts(
        by_name=figure(tools.drop_nulls("by_name"), bucket(by_name == "effect", by_name == "no_effect")),
        not_observable=tally(
            tables.cohort, pl.col("tools_not_observable"), get_args(NotObservable) + get_args(Unread)
        ),
        adapters=by_language.adapters(tables.cohort),
        languages=by_language.tool_totals(tools, languages),
        claim_sources=tally(
            tools.filter(_CLAIM == "read_only"), pl.col("claim_source"), ("annotation", "description")
        ),
        effects={
            reading: tally(contradicted, pl.col(column).explode(), get_args(EffectKind))
            for reading, column in (("own_body", "own_body_effects"), ("deep", "effects"))
        },
        spared=tally(tools, pl.col("spared_by").explode(), get_args(Exemption)),
        control=_control(tools.filter(_CLAIM == "writes")) if has_behaviours else None,
        undeclared=_behaviours(tools.filter(_CLAIM == "none")) if has_behaviours else None,
        unknown_because=tally(tools, pl.col("unknown_because").explode(), get_args(UnknownReason))
        if has_behaviours
        else None,
        review=_by_judgement(findings, (*TOOL_JUDGEMENTS, WITHDRAWN)),
        explained=height(contradicted.drop_nulls("explained")) if has_behaviours else None,
        gaps=by_language.gaps(tables.cohort) if has_behaviours else None,
    )


def _index_figures(tables: WeekTables) -> IndexFigures:
    cohort = tables.cohort
    scores = cohort.drop_nulls("score").group_by("score").len().sort("score").collect()
    figures = IndexFigures(
        repositories_with_zombies=figure(cohort, HAS_ZOMBIES),
        zombies=cohort.select(pl.col("zombies").sum()).collect().item(),
        scores=[ScoreCount(*row) for row in scores.iter_rows()],
        not_scored=tally(cohort, pl.col("not_scored"), get_args(NoScore)),
    )
    # A week that was read by the first method has none of the rest, and must not show it as zero.
    if cohort.filter(pl.col("lines").is_not_null() | pl.col("wide_lines").is_not_null()).collect().is_empty():
        return figures
    exact, wide_lines = returns.exact_returns(cohort, tables.zombies), pl.col("wide_lines")
    in_review = tables.zombies.filter(pl.col("state") == "review", pl.col("ended_in").is_null())
    return replace(
        figures,
        review=_by_judgement(in_review.join(cohort, on="key", how="semi"), LINE_JUDGEMENTS),
        coverage=returns.tracked_lines(cohort),
        returns=returns.by_mechanism(exact),
        lifetimes=returns.lifetimes(exact),
        wide=WideFigures(
            repositories=figure(cohort, bucket(wide_lines > 0, wide_lines == 0)),
            lines=cohort.select(wide_lines.sum()).collect().item(),
            returns=returns.by_mechanism(returns.wide_returns(cohort, tables.zombies), wide=True),
        ),
    )


def _by_judgement(findings: pl.LazyFrame, judgements: Iterable[str]) -> dict[str, int]:
    return tally(findings, _JUDGEMENT.fill_null("unjudged"), (*judgements, "unjudged"))


def _control(declared_writers: pl.LazyFrame) -> Control:
    own_body = _behaviours(declared_writers, "own_body", ("effect", "no_effect", "not_observable"))
    return Control(own_body, _behaviours(declared_writers))


def _behaviours(
    tools: pl.LazyFrame, column: str = "behaviour", words: Iterable[str] = ("writes", "reads", "unknown")
) -> Behaviours:
    writes, reads, unknown = tally(tools, pl.col(column), words).values()
    population = writes + reads + unknown
    return Behaviours(population, writes, reads, unknown, rate(writes, population))
