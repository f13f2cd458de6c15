"""Backup and restore, on folders. tests/services does the same across buckets."""

import shutil
import zipfile
from datetime import timedelta

import pytest

from census.disclosure.ledger.weekly import open_entries
from census.errors import CensusError, NotVerified, Refused
from census.weeks import Week
from resources.backup import back_up
from resources.keys import unlock_stores
from resources.restore import restore
from resources.rotation import rotate_master_key
from resources.settings import Settings
from tests.support.cli import census
from tests.support.records import NOW, member, new_stores, publish_week, tool
from tests.support.weeks import files

SALTS = "weeks/2026-W10/r1/salts.json"


def add_week(home, week="2026-W10"):
    stores, members = new_stores(home), [member("acme/quokka", tool("peek", own="file_write"))]
    open_entries(stores, Week.parse(week), members, NOW)
    publish_week(stores, members, week, now=NOW + timedelta(days=30))


@pytest.fixture
def backup(home, tmp_path):
    add_week(home)
    back_up(Settings(home), tmp_path / "one.backup", NOW)
    return tmp_path / "one.backup"


def test_a_lost_private_store_comes_back(home, tmp_path):
    add_week(home)
    before, ledger = files(home / "private"), census("ledger", "list", "--json").json
    made = census("backup", tmp_path, "--json")
    shutil.rmtree(home / "private")
    assert census("ledger", "list").status == 2

    restored = census("restore", made.json["file"], "--json")
    assert (made.status, restored.status, restored.json["written"]) == (0, 0, len(before))
    after = files(home / "private")
    assert {key for key in before | after if before[key] != after[key]} <= {"keys/keyring.json"}
    assert census("ledger", "list", "--json").json == ledger != {"entries": []}
    assert restore(Settings(home), tmp_path / made.json["file"], NOW).written == 0


def test_a_backup_holds_no_name_and_no_key_in_the_clear(home, backup):
    with zipfile.ZipFile(backup) as file:
        text = b"".join(name.encode() + file.read(name) for name in file.namelist())
    assert SALTS.encode() in text
    assert b"quokka" not in text and (home / "master.key").read_bytes().strip() not in text
    assert backup.stat().st_mode & 0o777 == 0o600


def test_an_old_backup_takes_nothing_newer_away(home, backup):
    add_week(home, "2026-W11")
    before = files(home)
    assert restore(Settings(home), backup, NOW, with_public=True).written == 0
    assert files(home) == before


def test_an_old_backup_alone_says_what_is_missing_and_releases_no_name(home, backup):
    assert census("ledger", "notified", "acme/quokka", "--note", "by mail").status == 0
    shutil.rmtree(home / "private")
    result = census("restore", backup)
    assert result.status == 1 and "does not reach the public anchor" in result.err
    assert census("salt", "release", "2026-W10", "--yes").status == 1


def test_the_public_record_comes_back_without_the_anchor(home, backup):
    weeks = files(home / "public/weeks")
    for store in ("private", "public"):
        shutil.rmtree(home / store)
    result = census("restore", backup, "--public")
    assert result.status == 1 and "reanchor" in result.err
    assert census("ledger", "reanchor", "--yes", "--note", "the disk was lost").status == 0
    assert files(home / "public/weeks") == weeks and census("verify").status == 0


@pytest.mark.parametrize("key", [SALTS, "keys/keyring.json"])
def test_a_damaged_file_is_replaced_only_when_named(home, backup, key):
    (home / "private" / key).write_bytes(b"half")
    with pytest.raises(Refused, match="--replace"):
        restore(Settings(home), backup, NOW)
    assert census("restore", backup, "--replace", key).status == 0
    assert list(files(home / "private/replaced").values()) == [b"half"]


def test_a_backup_from_before_a_rotation_needs_the_old_key(home, backup):
    retired = rotate_master_key(Settings(home)).retired_file
    shutil.rmtree(home / "private")
    with pytest.raises(CensusError, match="--old-key"):
        restore(Settings(home), backup, NOW)
    assert census("restore", backup, "--old-key", retired).status == 0
    unlock_stores(Settings(home))


@pytest.mark.parametrize("lost", ["nothing", "private", "public"])
def test_another_deployments_backup_is_refused(home, backup, tmp_path, lost):
    other = tmp_path / "other"
    other.mkdir()
    shutil.copy(home / "master.key", other)
    add_week(other)
    shutil.rmtree(other / lost, ignore_errors=True)
    before = files(other)
    with pytest.raises(Refused, match="another deployment"):
        restore(Settings(other), backup, NOW)
    assert files(other) == before


def without_salts(backup):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(backup.with_suffix(".new"), "w") as new:
        for name in set(old.namelist()) - {f"private/{SALTS}"}:
            new.writestr(name, old.read(name))
    return backup.with_suffix(".new").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: b"",
        lambda path: path.read_bytes()[:-200],
        lambda path: path.read_bytes()[:300] + b"\0" * 8 + path.read_bytes()[308:],
        without_salts,
    ],
)
def test_a_damaged_backup_restores_nothing(home, backup, damage):
    backup.write_bytes(damage(backup))
    shutil.rmtree(home / "private")
    with pytest.raises(NotVerified, match="damaged"):
        restore(Settings(home), backup, NOW)
    assert not (home / "private").exists()


@pytest.mark.parametrize(
    ("place", "words"),
    [("one.backup", "never replaces"), ("home/public/b", "inside a store"), ("no/b", "no folder")],
)
def test_bad_places_for_a_backup(home, backup, tmp_path, place, words):
    before = files(tmp_path)
    with pytest.raises(CensusError, match=words):
        back_up(Settings(home), tmp_path / place, NOW)
    assert files(tmp_path) == before


def test_a_folder_that_is_not_mounted_does_not_become_a_file(home, backup, tmp_path):
    assert "no folder" in census("backup", f"{tmp_path}/unmounted/").err
    assert not (tmp_path / "unmounted").exists()
