"""What the `review` asset shows. It changes with each judgement, seal and discard, and is then told again."""

from collections.abc import Iterable
from datetime import datetime

import dagster as dg

from assets import results
from assets.steps import Counts, week_of
from assets.weekly import about_edition
from census.disclosure.review.gate import is_waiting
from census.disclosure.review.items import unjudged_tools
from census.disclosure.review.week_review import review_of
from census.editions.plan import Plan, current_plan
from census.editions.record import WeekRecord, is_sealed
from census.editions.stores import Stores
from census.publication.editions_of_week import readable_record
from census.weeks import Week

REVIEW = dg.AssetKey("review")


def review_counts(stores: Stores, plan: Plan, record: WeekRecord, now: datetime) -> Counts:
    review, waiting = review_of(stores, record, now), is_waiting(stores.private, plan)
    state = "sealed" if is_sealed(stores.private, plan.edition) else "waiting" if waiting else "a draft"
    return {
        "state": state,
        "waiting": waiting,
        "unjudged_findings": len(unjudged_tools(review.items)),
        "counted_findings": len(review.counted),
        "compared_with": str(review.since or "no earlier week"),
        "new": len(review.new),
        "gone": len(review.gone),
        "items": results.review_items(review),
    }


def review_report(stores: Stores, week: Week, now: datetime) -> dg.AssetMaterialization:
    plan = current_plan(stores.private, week)
    counts: Counts = {"week": str(week), "state": "no draft", "waiting": False}
    if plan and (record := readable_record(stores, plan.edition)):
        counts = {**about_edition(plan.edition), **review_counts(stores, plan, record, now)}
    return dg.AssetMaterialization(REVIEW, partition=week.monday.isoformat(), metadata=counts)


def report_again(
    instance: dg.DagsterInstance, stores: Stores, now: datetime, weeks: Iterable[Week] | None = None
) -> int:
    """Correct what Dagster shows of the review of some weeks, or of all. Return how many had changed."""
    shown, changed = set(map(week_of, instance.get_materialized_partitions(REVIEW))), 0
    for week in sorted(shown if weeks is None else shown.intersection(weeks)):
        report = review_report(stores, week, now)
        of_week = dg.AssetRecordsFilter(REVIEW, asset_partitions=[week.monday.isoformat()])
        (record,) = instance.fetch_materializations(of_week, limit=1).records
        if record.asset_materialization is None or record.asset_materialization.metadata != report.metadata:
            instance.report_runless_asset_event(report)
            changed += 1
    return changed
