"""Rotating the signing key, also when that is interrupted or something else is under way."""

from dataclasses import replace

import pytest

from census.errors import CensusError
from census.publication import log
from census.publication.publish import publish
from census.signing.keyring import new_secret
from census.site import refresh_site
from census.verification.publication import verify
from census.verification.sources import StoreSource
from resources.keys import unlock_stores
from resources.rotation import replace_keyring
from resources.settings import Settings
from tests.support import records
from tests.support.cli import census

MEMBERS = [records.member("someorg/somekit")]


def rotate():
    done = census("keys", "rotate-signing", "--json")
    assert done.status == 0, done.err
    return done.json


def test_old_weeks_and_names_verify_under_every_key(public, home):
    before = census("verify", public, "--json").json
    rotated = rotate()
    assert rotated["retired"] == before["keys"]
    assert census("verify", "--pages", "--since", before["head"]).status == 0
    stores = unlock_stores(Settings(home))
    records.publish_week(stores, MEMBERS, "2026-W11")
    refresh_site(stores.public, stores.keyring.signing_key)
    for key in (*rotated["retired"], rotated["key"]):
        report = verify(StoreSource(stores.public), key)
        assert report.keys[-1] == rotated["key"]
        assert report.checked["named_rows"] == before["checked"]["named_rows"] > 0


def test_an_interrupted_rotation_stops_the_log_until_it_is_run_again(public, home):
    keyring = replace_keyring(
        Settings(home), lambda k: replace(k, signing_seeds=[*k.signing_seeds, new_secret()])
    )
    stores = unlock_stores(Settings(home))
    assert verify(StoreSource(stores.public)).keys == list(keyring.signing_keys)[:-1]
    with pytest.raises(CensusError, match="`census keys rotate-signing` finishes it"):
        records.publish_week(stores, MEMBERS, "2026-W11")
    assert rotate()["key"] == list(keyring.signing_keys)[-1]
    records.publish_week(stores, MEMBERS, "2026-W11")
    refresh_site(stores.public, stores.keyring.signing_key)
    assert verify(StoreSource(stores.public)).checked["editions"] == 4


def test_a_run_that_began_before_the_rotation_cannot_sign_with_the_old_key(home):
    stale = records.new_stores(home)
    sealed = records.drafted_and_sealed(stale, records.record(stale, MEMBERS))
    rotate()
    with pytest.raises(CensusError, match="run this again"):
        publish(stale, sealed, records.NOW)
    stores = unlock_stores(Settings(home))
    publish(stores, sealed, records.NOW)
    assert [link.body["kind"] for link in log.read_log(stores)] == ["key", "week"]
    assert verify(StoreSource(stores.public), sealed.signer).checked["editions"] == 1


def test_there_is_nothing_to_rotate_before_the_first_run(home):
    assert census("keys", "rotate-signing").status == 2
    assert not (home / "master.key").exists()
