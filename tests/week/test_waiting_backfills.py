"""A backfill does not fail for a week that waits for its review."""

import time

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill

from pipeline.definitions import WEEKLY_JOB, defs
from pipeline.waiting_backfills import BACKFILL_TAG, mend_failed_backfills
from tests.support.weeks import agent_repo, listing

WAITING, OTHER = "2026-03-02", "2026-03-09"


def test_what_follows_a_review_leaves_the_target_and_a_sensor_sees_to_it_again(tmp_path, monkeypatch):
    agent_repo(tmp_path / "acme/quokka")
    monkeypatch.setenv("CENSUS_REPOS", str(listing(tmp_path, "./acme/quokka")))
    monkeypatch.setenv("CENSUS_REVIEW", "required")
    graph = defs.resolve_asset_graph()
    with dg.DagsterInstance.ephemeral() as instance:
        keys, weeks = list(graph.get_all_asset_keys()), [WAITING, OTHER]
        whole = PartitionBackfill.from_asset_partitions(
            "one", graph, weeks, keys, time.time(), {}, instance, False, None, None, None
        )
        instance.add_backfill(whole)
        job = defs.resolve_job_def(WEEKLY_JOB)
        assert job.execute_in_process(
            instance=instance, partition_key=WAITING, tags={BACKFILL_TAG: "one"}
        ).success
        data = whole.asset_backfill_data
        left_out = data.target_subset - instance.get_backfill("one").asset_backfill_data.target_subset
        assert {(key.path[0], week) for key, week in left_out.iterate_asset_partitions()} == {
            *((name, WAITING) for name in ("receipts", "anonymized_rows", "weekly_publication")),
            *((name, None) for name in ("named_rows", "site")),
        }

        # The daemon writes its own copy back, and then fails it. One week has also really failed, or not.
        for failed, status in ((data.target_subset, "COMPLETED_FAILED"), (left_out, "COMPLETED_SUCCESS")):
            ended = whole._replace(asset_backfill_data=data.with_failed_and_downstream_subset(failed))
            instance.update_backfill(ended.with_status(BulkActionStatus.COMPLETED_FAILED))
            mend_failed_backfills(instance)
            assert instance.get_backfill("one").status.name == status
