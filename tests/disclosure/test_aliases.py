"""Renames, transfers and reused names, as both gates see them."""

import pytest

from census.disclosure.consent.record import guests
from census.errors import CensusError, Refused
from tests.disclosure.office import W9, W10, W11, W12, CrowdedOffice, address, clean, flawed

OLD, NEW, MOVED = "acme/numbat", "acme/wombat", "zenith/numbat"


@pytest.fixture
def office(home):
    return CrowdedOffice(home)


def by_id(name, number=1, make=flawed):
    return make(name, key=f"github:{number}")


@pytest.mark.parametrize(
    "sightings",
    [
        [by_id(OLD), by_id(NEW)],
        [flawed(OLD), by_id(OLD)],
        [by_id(OLD), flawed(OLD)],
        [flawed(OLD), by_id(OLD), by_id(NEW)],
        [by_id(OLD), by_id(NEW), by_id(OLD)],
    ],
    ids=["renamed", "listed, then discovered", "discovered, then listed", "all three", "renamed back"],
)
def test_one_repository_keeps_its_entry_and_its_consent(office, sightings):
    office.run(W10, sightings[0])
    office.clear(OLD)
    office.grant(OLD)
    weeks = [W10, W11, W12][: len(sightings)]
    for week, seen in zip(weeks[1:], sightings[1:], strict=True):
        office.run(week, seen)
    present = sightings[-1].name
    assert (office.entry().repo, office.entry().state) == (present, "cleared")
    office.refresh()
    assert office.names() == {present: [(str(w), m.name) for w, m in zip(weeks, sightings, strict=True)]}
    for week in weeks:
        office.release(week, present)
    assert [one["repositories"][0]["name"] for one in office.released().values()] == [
        m.name for m in sightings
    ]
    office.verify()
    office.revoke(OLD)
    assert office.names() == {}


def test_a_listing_under_the_new_name_joins_the_id_once_that_is_seen_there(office):
    office.run(W10, by_id(OLD))
    office.clear(OLD)
    office.grant(OLD)
    office.run(W11, flawed(NEW))
    office.run(W12, by_id(NEW))
    office.refresh()
    assert office.names() == {NEW: [("2026-W10", OLD), ("2026-W11", NEW), ("2026-W12", NEW)]}
    assert office.blockers(W12, NEW) == ["its maintainer has not been notified"]


def test_a_rerun_of_an_old_week_does_not_bring_the_old_name_back(office):
    office.run(W10, by_id(OLD))
    office.run(W11, by_id(NEW))
    office.run(W10, by_id(OLD), clean("acme/other"), revision=2)
    assert office.entry().repo == NEW


def test_consent_lapses_for_good_when_the_repository_changes_owner(office):
    office.run(W9, by_id(OLD))
    office.grant(OLD)
    office.run(W10, by_id(MOVED))
    assert (office.consents(), office.names(), guests(office.stores, [])) == ({MOVED: "lapsed"}, {}, [])
    office.run(W12.plus(1), by_id(OLD))
    assert office.consents() == {OLD: "lapsed"}


def test_a_new_owner_opens_none_of_the_former_owners_rows(office):
    office.run(W10, by_id(OLD))
    office.run(W11, by_id(MOVED))
    with pytest.raises(Refused, match="is now zenith/numbat"):
        office.grant(OLD)
    office.grant(MOVED)
    assert office.names() == {MOVED: [("2026-W11", MOVED)]}
    assert not office.says("acme")


def test_a_new_owner_is_not_named_on_the_former_owners_notice(office):
    office.run(W10, by_id(OLD))
    office.clear(OLD)
    first, told = office.entry().id, office.now.date()
    office.wait(days=3)
    office.run(W11, by_id(MOVED))
    assert (office.entry().id, office.blockers(W11, MOVED)) == (
        first,
        ["its maintainer has not been notified"],
    )
    with pytest.raises(Refused, match="changed owner later"):
        office.record(MOVED, "notified", on=told)
    office.clear(MOVED)
    assert office.blockers(W11, MOVED) == []


@pytest.mark.parametrize("listed_first", [False, True])
def test_a_stranger_who_takes_the_name_gets_neither_consent_nor_clearance(office, listed_first):
    if listed_first:
        office.run(W9, flawed(OLD))
    office.run(W10, by_id(OLD))
    office.clear(OLD)
    office.grant(OLD)
    office.run(W11, by_id(OLD, 2))
    assert office.names() == {}
    assert sorted(entry.state for entry in office.entries()) == ["cleared", "new"]
    assert office.blockers(W11, OLD) == ["its maintainer has not been notified"]
    with pytest.raises(CensusError, match="Several repositories"):
        office.record(OLD, "notified")
    with pytest.raises(Refused, match="belongs to another repository"):
        office.grant(OLD, 1)

    office.run(W12, by_id(OLD, 2), by_id(NEW))
    office.refresh()
    assert [week for week, _ in office.names()[NEW]] == ["2026-W09"] * listed_first + ["2026-W10", "2026-W12"]
    assert list(office.names()) == [NEW]


def test_the_strangers_own_consent_opens_only_its_own_rows(office):
    office.run(W10, by_id(OLD))
    office.run(W11, by_id(OLD, 2))
    office.grant(OLD)
    assert office.names() == {OLD: [("2026-W11", OLD)]}


def test_a_listing_under_a_vacated_name_is_not_taken_for_the_repository_that_left_it(office):
    office.run(W9, by_id(OLD))
    office.run(W10, by_id(NEW))
    office.grant(NEW)
    assert guests(office.stores, [address(OLD)]) == [address(NEW, 1)]
    office.run(W11, flawed(OLD))
    assert office.names() == {NEW: [("2026-W09", OLD), ("2026-W10", NEW)]}


def test_a_dispute_under_any_alias_shuts_the_gate(office):
    office.run(W9, by_id(OLD))
    office.run(W10, by_id(NEW))
    office.record(NEW, "notified", "disputed")
    office.run(W11, flawed(OLD))
    (listed,) = (entry for entry in office.entries() if entry.repo == OLD)
    office.clear(listed.id)
    assert office.blockers(W11, listed.id) == office.blockers(W11) == ["it is in dispute"]


def test_guests_are_those_who_consent_and_are_not_selected_under_any_key(office):
    office.run(W10, by_id(OLD, make=clean))
    office.grant(OLD)
    office.grant("acme/outside")
    assert guests(office.stores, []) == [address(OLD, 1), address("acme/outside")]
    assert guests(office.stores, [address(NEW, 1), address("acme/outside", 7)]) == []
    assert guests(office.stores, [address(OLD)]) == [address("acme/outside")]
