"""Backfills in which a week waits for its review.

Dagster fails a backfill that ends without some asset of its target, even if every run succeeded. What comes
after a review is no backfill's to make, so it is taken out of the target.
"""

import dagster as dg
from dagster._core.definitions.assets.graph.asset_graph_subset import AssetGraphSubset
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from assets.publication import anonymized_rows, weekly_publication
from assets.sealing import receipts
from assets.steps import WEEKS
from assets.weekly import STATE_TAG, WAITING

BACKFILL_TAG = "dagster/backfill"

_AFTER_THE_REVIEW = (receipts.key, anonymized_rows.key, weekly_publication.key)
_LOOKED_AT = 20


def leave_out_waiting_weeks(instance: dg.DagsterInstance, backfill_id: str) -> None:
    runs = instance.get_runs(dg.RunsFilter(tags={BACKFILL_TAG: backfill_id, STATE_TAG: WAITING}))
    weeks = WEEKS.subset_with_partition_keys(run.tags["dagster/partition"] for run in runs)
    backfill = instance.get_backfill(backfill_id)
    if not runs or backfill is None or (data := backfill.asset_backfill_data) is None:
        return
    # The names and the pages would wait for every week. The sensor consent_changed refreshes them.
    unmade = (data.target_subset - data.materialized_subset).non_partitioned_asset_keys
    waiting = AssetGraphSubset(  # type: ignore[call-arg]
        partitions_subsets_by_asset_key=dict.fromkeys(_AFTER_THE_REVIEW, weeks),
        non_partitioned_asset_keys=unmade,
    )
    narrowed = data._replace(
        target_subset=data.target_subset - waiting,
        requested_subset=data.requested_subset - waiting,
        failed_and_downstream_subset=data.failed_and_downstream_subset - waiting,
    )
    if narrowed.target_subset == data.target_subset:
        return
    if (
        backfill.status == BulkActionStatus.COMPLETED_FAILED
        and narrowed.failed_and_downstream_subset.is_empty
    ):
        backfill = backfill._replace(status=BulkActionStatus.COMPLETED_SUCCESS)
    instance.update_backfill(backfill._replace(asset_backfill_data=narrowed))


def mend_failed_backfills(instance: dg.DagsterInstance) -> None:
    """The daemon may have written a backfill over at the moment when a run narrowed it."""
    failed = BulkActionsFilter(statuses=[BulkActionStatus.COMPLETED_FAILED])
    for backfill in instance.get_backfills(failed, limit=_LOOKED_AT):
        leave_out_waiting_weeks(instance, backfill.backfill_id)
