"""An unattended deployment: the schedule, backfills, retries and the watch for failures.

The tests share one deployment, and each has weeks of its own.
"""

import os
import signal
from datetime import UTC, datetime, timedelta

import pytest

from census.weeks import Week
from tests.support.daemon import Dagster
from tests.support.github import HANG, GitHubStandIn, Repo
from tests.support.processes import until
from tests.support.production import Production
from tests.support.weeks import NAMES, agent_repo, contents

pytestmark = pytest.mark.services

NEW_YEAR = [str(week) for week in Week.parse("2025-W50").through(Week.parse("2026-W03"))]
WEEKLY_ASSETS = (
    "discovered_repos eligible_repos cohort pinned_clones zombie_readings tool_readings scores "
    "ledger_entries draft review receipts anonymized_rows weekly_publication"
)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Days count from 2026-01-01. The rule leaves in 2025-W51 and is back in W01; numbat begins in W02."""
    folder = tmp_path_factory.mktemp("sources")
    agent_repo(folder / "quokka", zombie=True, days={"c1": -300, "c2": -15, "c3": 0})
    agent_repo(folder / "numbat", writes=True, days={"c1": 6})
    repos = [Repo(n, f"marsupials/{name}", folder / name) for n, name in enumerate(("quokka", "numbat"), 1)]
    with GitHubStandIn(repos) as hub:
        yield hub


@pytest.fixture(scope="module")
def dagster(tmp_path_factory, hub):
    folder = tmp_path_factory.mktemp("production")
    (folder / "frame.toml").write_text('[strata]\nmcp-server = "topic:mcp-server"\n')
    settings = {"CENSUS_SCHEDULE": "on", "CENSUS_FRAME": folder / "frame.toml", "CENSUS_SILENCE_SECONDS": 10}
    with Dagster(Production(folder, **hub.env, **settings, CENSUS_WORKERS=1)) as dagster:
        dagster.start_daemon()
        dagster.start_webserver()
        yield dagster
        logged = dagster.production.dagster_text()
    assert "weekly_publication" in logged and not any(name in logged for name in (*NAMES, "marsupials"))


def test_a_backfill_across_new_year_leaves_one_log_and_weeks_true_to_their_cut_offs(dagster):
    def backfill(weeks):
        keys = ", ".join(f'"{Week.parse(week).monday}"' for week in weeks)
        assets = ", ".join(f'{{path: ["{name}"]}}' for name in WEEKLY_ASSETS.split())
        return dagster.graphql(
            f"mutation {{launchPartitionBackfill(backfillParams: {{partitionNames: [{keys}], "
            f"assetSelection: [{assets}]}}) {{... on LaunchBackfillSuccess {{backfillId}}}}}}"
        )["backfillId"]

    # The later weeks are in the queue before the earlier ones are asked for.
    later = backfill(NEW_YEAR[3:])
    until(lambda: dagster.runs(NEW_YEAR[-1]), "the first backfill to start")
    earlier = backfill(NEW_YEAR[:3])
    assert [dagster.finished(week) for week in NEW_YEAR] == [["SUCCESS"]] * 6
    production = dagster.production

    order = [week for week in production.published() if week in NEW_YEAR]
    assert sorted(order) == NEW_YEAR != order
    records = [dagster.instance.get_run_record_by_id(dagster.runs(week)[0].run_id) for week in NEW_YEAR]
    at_once = [sum(r.start_time <= one.start_time < r.end_time for r in records) for one in records]
    assert max(at_once) == 2

    figures = [production.document(week, "figures") for week in NEW_YEAR]
    zombies = [week["index"]["repositories_with_zombies"] for week in figures]
    assert [bucket["present"] for bucket in zombies] == [0, 0, 0, 1, 1, 1]
    assert [bucket["not_observable"] for bucket in zombies] == [1, 1, 1, 1, 0, 0]
    assert [week["survey"]["tools_contradicted"]["present"] for week in figures] == [0, 0, 0, 0, 1, 1]
    rows = [production.document(week, "index")["rows"] for week in NEW_YEAR[3:]]
    assert [max(row["days_walking"] or 0 for row in week) for week in rows] == [3, 10, 17]
    assert all(week["reconstructed"] for week in figures)
    assert len(production.census("ledger", "list", "--json").json["entries"]) == 1

    # The pages were not part of the backfill: a sensor brings them up to date.
    until(
        lambda: all(week.encode() in (production.public.get("archive.html") or b"") for week in NEW_YEAR),
        "pages",
    )
    states = lambda: {dagster.instance.get_backfill(one).status.value for one in (earlier, later)}  # noqa: E731
    until(lambda: states() == {"COMPLETED_SUCCESS"}, "the backfills to end")


def test_a_tick_publishes_the_week_just_ended_once_even_if_it_fires_twice(dagster):
    # The last tick was on the last Monday at 03:00.
    now, production = datetime.now(UTC), dagster.production
    week = str(Week.last_finished(now - timedelta(hours=3)))
    dagster.sleep_through("every_monday", now - timedelta(days=8))
    assert dagster.finished(week) == ["SUCCESS"]
    assert dagster.runs(week)[0].tags["dagster/schedule_name"] == "every_monday"
    published = contents(production.public, "weeks") | contents(production.public, "log")

    # Dagster knows a tick again by its run. Without that run, it fires in earnest.
    dagster.instance.delete_run(dagster.runs(week)[0].run_id)
    dagster.sleep_through("every_monday", now - timedelta(days=8))
    assert dagster.finished(week) == ["SUCCESS"]
    assert contents(production.public, "weeks") | contents(production.public, "log") == published
    assert production.published().count(week) == 1


def test_failures_show_everywhere_and_are_retried_only_where_that_can_help(dagster, hub):
    production, (withheld, killed, endless) = dagster.production, ("2024-W30", "2025-W31", "2025-W32")
    dagster.launch(withheld)
    assert dagster.finished(withheld) == ["FAILURE"]

    hub.intercept = lambda path, _: HANG if ".git/" in path else None
    dagster.launch(endless, max_runtime_seconds=1, max_retries=0)
    assert dagster.finished(endless) in (["FAILURE"], ["CANCELED"])  # Dagster reports both, in either order.
    until(lambda: production.private.get(f"failures/{endless}.json"), "the sensor")

    asked, run_id = len(hub.asked(".git/")), dagster.launch(killed)
    until(lambda: len(hub.asked(".git/")) > asked, "the run to hang")
    hub.intercept = lambda *_: None
    events = (entry.dagster_event for entry in dagster.instance.all_logs(run_id) if entry.dagster_event)
    os.kill(next(event.pid for event in events if event.is_step_start), signal.SIGKILL)
    assert dagster.finished(killed, 2) == ["FAILURE", "SUCCESS"]

    status = production.census("status", "--json")
    weeks = {week["week"]: week for week in status.json["weeks"]}
    assert [weeks[week]["state"] for week in (withheld, killed, endless)] == [
        "withheld",
        "published",
        "failed",
    ]
    assert status.status == 1 and "ran out of time" in weeks[endless]["cause"]
    assert len(dagster.runs(withheld)) == 1 and production.published().count(killed) == 1

    # The sensor looks every quarter of an hour, and at once when it is started.
    dagster.forget_sensor("week_missed")
    (check, *_) = until(
        lambda: [r for r in dagster.runs(job="week_check") if f"{endless} failed" in dagster.log(r)], "it"
    )
    # One launch of a wrong week does not make every week since a missed one.
    assert (" missed" in dagster.log(check), "2024-W31" in dagster.log(check)) == (True, False)
