"""`census doctor` on the embedded default. tests/services has the buckets."""

import pytest

from tests.support.cli import failed_checks
from tests.support.records import member, new_stores, publish_week


def test_a_new_home_is_healthy_and_gets_no_keys(home):
    assert failed_checks() == {}
    assert not (home / "master.key").exists() and not list((home / "public").rglob("doctor*"))


def test_every_fault_is_reported_at_once(home, tmp_path):
    publish_week(new_stores(home), [member("acme/quokka")])
    (home / "private/weeks/2026-W10/r1/salts.json").unlink()
    (home / "master.key").chmod(0o644)
    (tmp_path / "dagster.yaml").write_text("nux: {enabled: false}\n")
    git = tmp_path / "git"
    git.write_text("#!/bin/sh\necho git version 2.34.1\n")
    git.chmod(0o755)
    found = failed_checks(DAGSTER_HOME=tmp_path, PATH=tmp_path)
    assert set(found) == {"git", "private access", "history", "dagster"}
    assert "2.34.1" in found["git"] and "salts" in found["history"] and "telemetry" in found["dagster"]


@pytest.mark.parametrize("env", [{"CENSUS_REPOS": "nowhere.txt"}, {"CENSUS_PUBLIC_URL": "s3://alone"}])
def test_a_bad_setting_fails_its_check(env):
    assert set(failed_checks(**env)) == {"settings"}


def test_a_clock_that_is_ahead_of_githubs_fails_its_check(hub):
    hub.clock_offset = -7 * 86_400
    assert {check: "GitHub says" in said for check, said in failed_checks().items()} == {"clock": True}
