import pytest

from census.disclosure.consent import record as consent
from census.disclosure.consent.names import HOLD, NAMES, hold_names, resume_names
from census.errors import CensusError
from tests.disclosure.office import W9, W10, W11, address, clean, flawed, once_before
from tests.support.once import built_once
from tests.support.records import edit_record, publish_week
from tests.support.weeks import contents

REPO = "acme/quokka"


@pytest.fixture
@built_once
def week(office):
    office.run(W10, clean(REPO, zombies=["gate: ask first"]), flawed("zenith/numbat"))
    return office


def test_consent_opens_every_edition_past_and_future_and_revoking_shuts_them_all(week):
    week.run(W10, clean(REPO), flawed("zenith/numbat"), revision=2)
    assert (week.grant(REPO), week.grant(REPO)) == (True, False)
    week.run(W9, clean(REPO), flawed("zenith/numbat"))
    assert [label for label, _ in week.names()[REPO]] == ["2026-W09", "2026-W10", "2026-W10"]
    assert week.verify().checked["named_rows"] == 3
    assert not week.says("numbat") and not week.says("peek_state") and not week.says("ask first")
    week.revoke(REPO)
    assert not week.says("quokka") and not week.says("acme")
    assert week.consents() == {REPO: "revoked"}


def test_a_guest_is_named_at_once_and_gets_a_row_that_no_week_counts(week):
    week.grant("acme/guest")
    assert week.names() == {"acme/guest": []}
    week.run(W11, clean(REPO), flawed("zenith/numbat"), clean("acme/guest", guest=True))
    assert week.names() == {"acme/guest": [("2026-W11", "acme/guest")]}
    assert week.verify().checked["named_rows"] == 1


def test_a_local_path_is_never_published(office):
    office.run(W10, flawed(REPO, key=f"local:{REPO}", url=f"/home/secretive/{REPO}"))
    consent.grant(office.stores, office.entry().identity.address, office.attribution("secretive"))
    office.refresh()
    office.clear(office.entry().id)
    office.release(W10)
    office.refresh()
    assert office.names() == {REPO: [("2026-W10", REPO)]}
    assert not office.says("secretive")


def test_a_refresh_with_nothing_to_do_writes_nothing_public(week):
    week.grant(REPO)
    before = contents(week.stores.public)
    week.wait(days=30)
    assert week.refresh()["changed"] == 0
    assert contents(week.stores.public) == before


def test_a_refresh_that_loses_a_race_with_a_revocation_takes_the_name_down_again(week):
    week.grant("zenith/numbat")
    consent.grant(week.stores, address(REPO), week.attribution())
    slower = week.meddled(once_before(NAMES, lambda: week.revoke(REPO)))
    week.meddled(once_before(NAMES, slower.refresh)).refresh()
    assert list(week.names()) == ["zenith/numbat"]
    assert not week.says("quokka")


def test_a_refresh_that_loses_a_race_with_a_hold_takes_the_names_down_again(week):
    consent.grant(week.stores, address(REPO), week.attribution())
    week.meddled(once_before(NAMES, lambda: hold_names(week.stores.public))).refresh()
    assert not week.says("quokka")
    week.verify()
    resume_names(week.stores, week.now)
    assert list(week.names()) == [REPO]


def test_damaged_salts_take_the_names_down_and_revoking_still_works(week):
    week.grant(REPO)
    week.grant("zenith/numbat")
    week.stores.private.put("weeks/2026-W10/r1/salts.json", b"half")
    with pytest.raises(CensusError, match=r"salts\.json"):
        week.revoke(REPO)
    assert not week.says("quokka")
    assert week.consents()[REPO] == "revoked"


def test_names_come_down_even_if_the_disk_has_no_room_for_the_hold(week):
    def full(key):
        if key == HOLD:
            raise CensusError("No space left on device.")

    week.grant(REPO)
    with pytest.raises(CensusError, match="No space"):
        hold_names(week.meddled(full).stores.public)
    assert not week.says("quokka")


def test_revoking_works_when_the_public_log_is_damaged_and_no_page_can_be_made(week):
    week.grant(REPO)
    week.stores.public.put("log/00000001.json", b"damaged")
    with pytest.raises(CensusError):
        week.revoke(REPO)
    assert not week.says("quokka")


def test_a_bug_in_a_page_does_not_keep_a_revoked_name_up(week, monkeypatch):
    week.grant(REPO)
    monkeypatch.setattr("census.site.refresh._update", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        week.revoke(REPO)
    assert not week.says("quokka")


def test_a_damaged_roster_is_made_again(week):
    week.grant(REPO)
    week.stores.private.put("weeks/2026-W10/r1/roster.json", b"[]")
    assert week.refresh()["rows"] == 1


def test_a_record_that_was_edited_names_nobody(week):
    edit_record(week.stores, W10, "zenith/numbat", "zenith/wombat")
    with pytest.raises(CensusError, match="does not give the rows"):
        week.grant(REPO)
    assert week.names() == {}


def test_a_week_that_the_ledger_has_not_seen_is_matched_by_key(week):
    week.grant(REPO)
    publish_week(week.stores, [clean(REPO)], "2026-W11")
    assert week.refresh()["rows"] == 2
