"""From discovery to the week's cohort."""

from datetime import date

import dagster as dg
import polars as pl

from assets import results
from assets.steps import Counts, WeekContext
from assets.weekly import weekly_asset
from census.cohort import selection
from census.cohort.addresses import Address
from census.cohort.candidates import Discovery, load_discovery, store_discovery
from census.cohort.eligibility import exclusion
from census.disclosure.consent.record import guests
from census.editions import columns
from census.editions.asset_tables import candidate_table, candidates_in
from census.editions.members import Member
from census.editions.outcomes import require_enough_read
from census.weeks import timestamp
from resources.consent_owners import confirm_consents
from resources.github import GitHub
from resources.github.discovery import search_frame
from resources.github.replies import StoredReplies

GROUP = "private_cohort"


_DRAFT = dg.Field(bool, default_value=False, description="Make the week wait for a review before its seal.")


@weekly_asset(GROUP, columns.CANDIDATES, kinds=["github"], config={"draft": _DRAFT})
def discovered_repos(week: WeekContext, github: GitHub, draft: bool) -> tuple[pl.DataFrame, Counts]:
    """Every repository that the frame's GitHub searches find, or that the operator listed.

    A discovery is stored once, with GitHub's raw replies. A rerun asks for none of them again. Until
    the week is sealed, a corrected CENSUS_REPOS or CENSUS_FRAME starts it again.
    """
    week.begin(as_draft=draft)
    plan, deployment, private = week.plan, week.deployment, week.stores.private
    if plan.source == "github" and load_discovery(private, plan.discovery_id) is None:
        replies = StoredReplies(github, private, plan.discovery_id)
        found = search_frame(replies, plan.frame, date.fromisoformat(plan.planned_on), deployment.progress)
        store_discovery(private, plan.discovery_id, Discovery(timestamp(deployment.now()), *found))
    return candidate_table(week.discovery.candidates), {
        "discovered": len(week.discovery.candidates),
        "source": plan.source,
        "incomplete_queries": week.discovery.incomplete_queries,
        "reconstructed": week.is_reconstructed,
    }


@weekly_asset(GROUP, columns.EXCLUSIONS)
def excluded_repos(week: WeekContext, discovered_repos: pl.LazyFrame) -> tuple[pl.DataFrame, Counts]:
    """Each discovered repository that is kept out, with the first rule that it fails."""
    table = _exclusions(week, discovered_repos)
    by_rule = {f"excluded_{rule}": n for rule, n in table["excluded_by"].value_counts().iter_rows()}
    return table, {"excluded": table.height, **by_rule}


@weekly_asset(GROUP, columns.CANDIDATES)
def eligible_repos(week: WeekContext, discovered_repos: pl.LazyFrame) -> tuple[pl.DataFrame, Counts]:
    """The discovered repositories that no rule excludes."""
    excluded = _exclusions(week, discovered_repos).lazy()
    table = discovered_repos.join(excluded, on="key", how="anti", maintain_order="left").collect()
    return table, {"eligible": table.height}


@weekly_asset(GROUP, columns.COHORT)
def cohort(week: WeekContext, eligible_repos: pl.LazyFrame, github: GitHub) -> tuple[pl.DataFrame, Counts]:
    """The repositories to read: taken from each stratum in turn, plus consenting guests."""
    eligible = {candidate.key: candidate for candidate in candidates_in(eligible_repos)}
    taken = selection.select(list(eligible.values()), week.plan.frame)
    selected = [Address(key, eligible[key].name, eligible[key].url) for key in taken]
    members = [Member(*address, stratum=taken[address.key]) for address in selected]
    require_enough_read(week.plan.edition, members)
    # Before anything is read, so that the ledger takes no stranger for the repository whose name it has.
    confirm_consents(week.stores, github, week.deployment.now())
    members += [Member(*address, guest=True) for address in guests(week.stores, selected)]
    counts = {"selected": len(taken), "strata": len(set(taken.values())), "guests": len(members) - len(taken)}
    funnel = results.funnel(len(week.discovery.candidates), len(eligible), len(taken))
    return columns.table(columns.COHORT, map(vars, members)).sort("key"), {**counts, "funnel": funnel}


def funnel_of(
    week: WeekContext, discovered_repos: pl.LazyFrame, eligible_repos: pl.LazyFrame, cohort: pl.LazyFrame
) -> selection.Funnel:
    """Each number is counted in its own stage's table, so that a stage which loses a row shows."""
    verdicts = _exclusions(week, discovered_repos)["excluded_by"].to_list()
    verdicts += [None] * eligible_repos.collect().height
    strata = cohort.collect()["stratum"].drop_nulls().to_list()
    return selection.funnel(week.discovery, week.plan.frame, verdicts, strata)


def _exclusions(week: WeekContext, discovered_repos: pl.LazyFrame) -> pl.DataFrame:
    rows = (
        {**vars(candidate), "excluded_by": rule}
        for candidate in candidates_in(discovered_repos)
        if (rule := exclusion(candidate, week.plan.frame, week.week))
    )
    return columns.table(columns.EXCLUSIONS, rows)
