"""Backups that nobody asked for, and the way back after `git clean`."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from resources.automatic_backups import KEPT, keep_backed_up, newest_backup
from resources.backup_file import supplement_of
from resources.keys import unlock_stores
from resources.restore import restore
from resources.settings import Settings
from tests.disclosure.office import W9, W10, Office, flawed
from tests.support.cli import census
from tests.support.repos import git
from tests.support.weeks import WEEK, agent_repo, contents, listing


@pytest.fixture
def settings(home, tmp_path):
    return Settings(home, backup_dir=tmp_path / "backups")


@pytest.fixture
def office(home, settings):
    office = Office(home)
    office.run(W9, flawed("acme/agent"))
    assert keep_backed_up(settings, office.now) is None
    return office


def backups(settings):
    return sorted(settings.backup_dir.glob("*.backup"))


def test_a_week_gets_a_whole_backup_and_each_event_a_supplement(office, settings, tmp_path):
    (first,) = backups(settings)
    assert keep_backed_up(settings, office.now) is None
    assert [*settings.backup_dir.glob("census-*")] == [first], "nothing is written while nothing has changed"
    for event in ("notified", "disputed"):
        office.record("acme/agent", event)
        assert not newest_backup(settings, office.stores).is_current
        keep_backed_up(settings, office.now)
        assert newest_backup(settings, office.stores).is_current
    assert sorted(settings.backup_dir.glob("census-*")) == [first, supplement_of(first)]
    assert supplement_of(first).stat().st_size < first.stat().st_size / 2

    key = (settings.home / "master.key").read_text()
    elsewhere = Settings(tmp_path / "elsewhere", master_key=key)
    shutil.copytree(settings.home / "public", elsewhere.home / "public")
    restore(elsewhere, first, office.now)
    assert contents(unlock_stores(elsewhere).private, "ledger") == contents(office.stores.private, "ledger")


def test_only_so_many_stay_and_no_backup_of_a_person_is_touched(office, settings):
    own = settings.backup_dir / "census-20260101T000000Z.backup"
    own.write_bytes(b"mine")
    for n in range(1, KEPT + 3):
        office.wait(days=7 * (n != 5), seconds=1)  # Two of the weeks are run on one day.
        office.run(W9.plus(n), flawed("acme/agent"))
        keep_backed_up(settings, office.now)
    days = [path.name.split("-")[2][:8] for path in backups(settings) if path != own]
    assert (len(days), len(set(days)), own.read_bytes()) == (KEPT, KEPT, b"mine")
    assert days[-1] == f"{office.now:%Y%m%d}"


def test_the_last_copy_of_a_salt_is_never_pruned(office, settings):
    (first,) = backups(settings)
    shutil.rmtree(settings.home / "private/weeks/2026-W09")
    office.wait(seconds=1)
    office.run(W10, flawed("acme/agent"))
    keep_backed_up(settings, office.now)
    assert len(backups(settings)) == 2 and first.exists()


def test_weeks_that_end_at_once_leave_a_backup(office, settings):
    office.run(W10, flawed("acme/agent"))
    moments = [office.now + timedelta(seconds=n) for n in range(1, 5)]
    with ThreadPoolExecutor(len(moments)) as threads:
        assert not any(threads.map(lambda now: keep_backed_up(settings, now), moments))
    assert (len(backups(settings)), newest_backup(settings, office.stores).is_current) == (1, True)


def test_a_damaged_ledger_does_not_displace_a_backup(office, settings):
    office.record("acme/agent", "notified")
    keep_backed_up(settings, office.now)
    before = {path: path.read_bytes() for path in settings.backup_dir.glob("census-*")}
    (settings.home / "private/ledger/00000002.json").unlink()
    keep_backed_up(settings, office.now)
    assert {path: path.read_bytes() for path in settings.backup_dir.glob("census-*")} == before


def test_a_backup_that_fails_is_a_fault_until_one_succeeds(office, settings, tmp_path):
    (tmp_path / "file").write_text("")
    blocked = {"CENSUS_BACKUP_DIR": tmp_path / "file/backups"}
    done = census("ledger", "notified", "acme/agent", **blocked)
    assert (done.status, "No backup was taken" in done.err) == (0, True)
    faults = census("status", "--json", **blocked).json["faults"]
    assert any("backup failed" in fault["cause"] for fault in faults)
    assert census("repair", CENSUS_BACKUP_DIR=settings.backup_dir).status == 0
    state = census("status", "--json", CENSUS_BACKUP_DIR=settings.backup_dir).json
    assert (state["faults"], state["backup"]["is_current"], state["backup"]["age_hours"]) == ([], True, 0)


def test_a_rotation_of_either_key_gets_a_backup_that_opens(office, settings):
    for rotation in ("rotate-signing", "rotate-master"):
        assert census("keys", rotation, CENSUS_BACKUP_DIR=settings.backup_dir).status == 0
        assert newest_backup(settings, unlock_stores(settings)).is_current


@pytest.fixture
def clone(tmp_path):
    """Commands in a work tree, with no CENSUS_HOME."""
    folder = tmp_path / "clone"
    folder.mkdir()
    git(folder, "init")
    agent_repo(tmp_path / "acme/agent", writes=True)
    listing(tmp_path, tmp_path / "acme/agent")

    def inside(*args):
        return census(*args, cwd=folder, CENSUS_HOME="", XDG_DATA_HOME=tmp_path / "data")

    inside.folder, inside.week = folder, ("run", "--week", WEEK, "--repos", tmp_path / "repos.txt")
    return inside


def test_a_new_deployment_lies_outside_the_work_tree(clone, tmp_path):
    assert clone(*clone.week).status == 0
    assert [path.name for path in clone.folder.iterdir()] == [".git"]
    assert (tmp_path / "data/agent-census/home/master.key").exists()
    assert "The newest backup is under an hour old" in clone("status").out


def test_a_home_in_the_work_tree_goes_on_and_outlives_git_clean(clone):
    Office(clone.folder / ".census").run(W9, flawed("acme/agent"))
    assert clone("ledger", "notified", "acme/agent").status == 0
    (before,) = clone("ledger", "list", "--json").json["entries"]
    git(clone.folder, "clean", "-fdx")

    for command in (("status",), clone.week):
        refused = clone(*command)
        assert (refused.status, "census restore --public" in refused.err) == (1, True)
    assert clone("restore", "--public").status == 1, "the anchor is gone"
    assert clone("ledger", "reanchor", "--yes").status == 0
    (after,) = clone("ledger", "list", "--json").json["entries"]
    assert (after["id"], after["due"], after["cleared"]) == (before["id"], before["due"], False)
    assert clone("verify").status == 0
