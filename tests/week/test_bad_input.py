"""Each of these gets one clear message, and leaves nothing half-made."""

import os
from datetime import UTC, datetime

import pytest

from census.weeks import Week
from tests.support.cli import census
from tests.support.weeks import WEEK, agent_repo, listing

THIS_WEEK = Week.last_finished(datetime.now(UTC)).plus(1)


def refused(result, cause):
    assert (result.status, result.err.count("Error:")) == (2, 1), result.err
    assert cause in result.err
    return True


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "--week", "March"], "'March' is not a week"),
        (["run", "--week", ""], "'' is not a week"),
        (["run", "--week", "2025-W53"], "does not exist"),
        (["run", "--week", THIS_WEEK], "has not finished"),
        (["run", "--week", THIS_WEEK.plus(5)], "is in the future"),
        (["run", "--repos", "nowhere.txt"], "Cannot read nowhere.txt"),
        (["run", "--repos", "."], "Is a directory"),
        (["run", "--frame", "nowhere.toml"], "Cannot read nowhere.toml"),
        (["run", "--revise", "--reason", "why"], "nothing to revise"),
        (["run"], "Cannot reach GitHub at http://127.0.0.1:9"),
        (["backfill", "2026-W10", "2026-W08"], "comes after"),
        (["backfill", "2026-W10", THIS_WEEK], "has not finished"),
        (["explain", WEEK, "acme/alpha"], "No week has been run"),
    ],
    ids=str,
)
def test_a_bad_request_stores_nothing(home, tmp_path, args, cause):
    result = census(*args, "--json", cwd=tmp_path)
    assert refused(result, cause)
    assert result.json["error"]
    assert not home.exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CENSUS_WORKERS", "0"),
        ("CENSUS_RESPONSE_DAYS", "13"),
        ("CENSUS_CLONE_SECONDS", "ten"),
        ("CENSUS_GITHUB_API", "localhost"),
        ("CENSUS_MASTER_KEY", "hunter2"),
        ("GITHUB_TOKEN", "two words"),
        ("DAGSTER_HOME", "/nonexistent"),
    ],
)
def test_a_bad_setting_is_named(home, tmp_path, name, value):
    assert refused(census("run", "--repos", listing(tmp_path, "acme/alpha"), **{name: value}), name)
    assert not home.exists()


def test_a_rejected_token_stores_nothing(hub, home):
    result = census("run", GITHUB_TOKEN="stale-secret")
    assert refused(result, "rejected GITHUB_TOKEN")
    assert "stale-secret" not in result.err
    assert not home.exists()


def test_a_bad_list_stores_nothing(home, tmp_path):
    assert refused(census("run", "--repos", listing(tmp_path, "acme/alpha", "--upload-pack=x")), "line 2")
    assert not home.exists()


def test_an_unwritable_home_is_named(tmp_path):
    agent_repo(tmp_path / "acme/alpha")
    (tmp_path / "file").touch()
    (tmp_path / "locked").mkdir(0o500)
    # Permissions do not bind root.
    for home in [tmp_path / "file/home"] + [tmp_path / "locked/home"] * (os.geteuid() != 0):
        result = census("run", "--repos", listing(tmp_path, "./acme/alpha"), CENSUS_HOME=home)
        assert refused(result, f"Cannot write to {home}")


def test_status_of_a_new_home_makes_nothing(home):
    result = census("status")
    assert (result.status, "No week has been run" in result.out, home.exists()) == (0, True, False)
    assert refused(census("status", "--from", "2026-W10"), f"No week has been run in {home}")
