"""From the draft, through its review, to the seal."""

import dagster as dg
import polars as pl

from assets import results
from assets.draft import GROUP, draft, draft_unless_selected
from assets.readings import ledger_entries, scores
from assets.steps import Counts, WeekContext
from assets.weekly import weekly_asset
from census.disclosure.review.gate import Approval, is_waiting, seal_if_allowed
from census.disclosure.review.items import unjudged_tools
from census.disclosure.review.week_review import review_of
from census.editions import columns
from census.editions.failures import failure_key
from census.editions.receipts import signed_members
from census.editions.week_tables import receipt_table
from census.publication.drafts import no_draft
from census.publication.editions_of_week import readable_record

_APPROVAL = {
    "publish": dg.Field(bool, default_value=False, description="Seal a week that waits for its review."),
    "unjudged": dg.Field(bool, default_value=False, description="Do so even if a finding is not judged."),
}


@weekly_asset(GROUP, columns.REVIEW, deps=[draft])
def review(week: WeekContext) -> tuple[pl.DataFrame, Counts]:
    """What a person should read: each contradicted tool, and each line that the method cannot decide.

    `census review show ID` gives an item's source, which Dagster may not show. The job judge_findings or
    `census review judge` records what the person says.
    """
    week.hold_for_review()
    record = readable_record(week.stores, week.plan.edition)
    if record is None:
        raise no_draft(week.plan.edition)
    items, since, new, gone = review_of(week.stores, record, week.deployment.now())
    if waiting := is_waiting(week.stores.private, week.plan):
        week.stores.private.delete(failure_key(str(week.week)))
    rows = ({**vars(i), "kind": i.kind, "key": i.repository.key, "new": i.id in new} for i in items)
    return columns.table(columns.REVIEW, rows), {
        "waiting": waiting,
        "unjudged_findings": len(unjudged_tools(items)),
        "compared_with": str(since or "no earlier week"),
        "new": len(new),
        "gone": len(gone),
        "items": results.review_items(items, new),
    }


# Dagster orders only direct parents, and a run may leave out `draft` and `review`.
@weekly_asset(GROUP, columns.RECEIPTS, deps=[review, scores, ledger_entries], config=_APPROVAL, may_wait=True)
def receipts(week: WeekContext, publish: bool, unjudged: bool) -> tuple[pl.DataFrame | None, Counts]:
    """The seal: the draft's record is stored for good, with a signed private receipt for each reading.

    A draft with a fault is refused, whether or not its checks were run. One that waits for its review stays
    as it is, until the job publish_week or `census publish` is run. After the seal a rerun reads nothing.
    """
    week.hold_for_review()
    if not publish:
        week.require_present_inputs()
        draft_unless_selected(week)
    approval = Approval(unjudged) if publish else None
    record = seal_if_allowed(week.stores, week.plan, approval, week.deployment.now())
    if record is None:
        return None, {"state": "waiting for its review", "next_step": "Run the job publish_week."}
    table = receipt_table(signed_members(week.stores, record))
    return table, {"receipts": table.height + table["survey_sha256"].count(), "signer": record.signer}
