"""Restores that would end in a log that cannot go on, or in a second one. Each is stopped, with a way out."""

import shutil

import pytest

from census.disclosure.ledger.log_continuity import BrokenLog
from census.disclosure.repair.consistency import repair
from census.disclosure.repair.recovery import reanchor
from census.errors import Refused
from census.signing.keyring import KEYRING, new_secret
from census.verification.history import Seen
from census.verification.publication import verify
from census.verification.sources import StoreSource
from resources.backup import back_up
from resources.keys import NEXT_KEY, unlock_for_recovery, unlock_stores
from resources.restore import restore
from resources.rotation import rotate_master_key, rotate_signing_key
from resources.settings import Settings
from tests.disclosure.office import W10, W11, Office, flawed
from tests.support.cli import census
from tests.support.weeks import files

REPO = "acme/numbat"


@pytest.fixture
def office(home, tmp_path):
    office = Office(home)
    office.run(W10, flawed(REPO))
    office.clear(REPO)
    office.refresh()
    back_up(Settings(home), tmp_path / "old", office.now)
    return office


def go_on(home, now, **options):
    stores = unlock_for_recovery(Settings(home))
    reanchor(stores, Office(home, stores, now).attribution(), **options)
    repair(stores, now)


def withdraws(home):
    office = Office(home)
    office.record(REPO, "withdrawn")
    office.refresh()
    return office.verify().checked["corrections"] > 0


@pytest.mark.parametrize("way_out", ["a newer backup", "an empty public store"])
def test_a_backup_from_before_a_new_signing_key_is_refused(office, home, tmp_path, way_out):
    settings = Settings(home)
    rotate_signing_key(settings, office.now)
    back_up(settings, tmp_path / "new", office.now)
    assert restore(settings, tmp_path / "old", office.now).written == 0  # The store still has the key.
    shutil.rmtree(home / "private")
    before = files(home)
    with pytest.raises(BrokenLog, match=r"Nothing was restored.*from after the rotation"):
        restore(settings, tmp_path / "old", office.now)
    assert files(home) == before

    if way_out == "a newer backup":
        restore(settings, tmp_path / "new", office.now)
    else:
        shutil.move(home / "public", tmp_path / "aside")
        restore(settings, tmp_path / "old", office.now, with_public=True)
        go_on(home, office.now)
    assert withdraws(home)


def test_a_keyring_that_lacks_the_logs_key_stops_everything_until_a_newer_backup(office, home, tmp_path):
    old_keyring = office.stores.private.get(KEYRING)
    rotate_signing_key(Settings(home), office.now)
    back_up(Settings(home), tmp_path / "new", office.now)
    office.stores.private.put(KEYRING, old_keyring)
    before = files(home / "public"), files(home / "private")
    for args in (("status",), ("keys", "rotate-signing"), ("salt", "release", W10, "--yes")):
        refused = census(*args)
        assert refused.status == 1 and "a key that this keyring lacks" in refused.err
    assert (files(home / "public"), files(home / "private")) == before
    restore(Settings(home), tmp_path / "new", office.now)
    assert withdraws(home)


@pytest.mark.parametrize("lost", ["public", "public/log"])
def test_a_lost_log_leads_to_a_restore_and_never_to_a_second_log(office, home, tmp_path, lost):
    sequence, head = office.verify().head.split(":")
    shutil.rmtree(home / lost)
    before = files(home)
    for args in (("status",), ("ledger", "reanchor", "--yes")):
        refused = census(*args)
        assert refused.status == 1 and "`census restore FILE --public`" in refused.err
    with pytest.raises(BrokenLog):
        unlock_stores(Settings(home))
    assert files(home) == before
    back_up(Settings(home), tmp_path / "the private store alone", office.now)

    restore(Settings(home), tmp_path / "old", office.now, with_public=True)
    if lost == "public":
        go_on(home, office.now)
    assert withdraws(home)
    verify(StoreSource(office.stores.public), since=Seen(int(sequence), head))


@pytest.mark.parametrize(
    "later",
    [
        lambda office: office.run(W11, flawed(REPO)),
        lambda office: office.release(W10),
        lambda office: office.record(REPO, "withdrawn"),
        lambda office: rotate_signing_key(Settings(office.home), office.now),
    ],
)
def test_going_on_from_a_log_that_lacks_its_end_has_to_be_asked_for(office, home, tmp_path, later):
    office.wait(days=1)
    later(office)
    shutil.rmtree(home / "public")
    restore(Settings(home), tmp_path / "old", office.now, with_public=True)
    with pytest.raises(BrokenLog, match="--fork-log"):
        go_on(home, office.now)
    go_on(home, office.now, fork_log=True)
    assert office.verify().checked["editions"] == 1


@pytest.mark.parametrize("key_is_in", ["a file", "a variable"])
def test_no_backup_is_made_that_only_the_next_master_key_opens(office, home, tmp_path, key_is_in):
    old, new = (home / "master.key").read_text().strip(), new_secret()
    office.stores.private.put(KEYRING, office.stores.keyring.lock(new))
    if key_is_in == "a file":
        (home / NEXT_KEY).write_text(new)
    settings = Settings(home) if key_is_in == "a file" else Settings(home, master_key=old, new_master_key=new)
    with pytest.raises(Refused, match="No backup was made"):
        back_up(settings, tmp_path / "new", office.now)
    assert not list(tmp_path.glob("*new*"))

    rotate_master_key(settings)
    back_up(Settings(home, master_key=new), tmp_path / "new", office.now)
