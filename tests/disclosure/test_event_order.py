"""A clock that has fallen back, as after a machine is resumed from a snapshot."""

import pytest

from census.disclosure.consent import record as consent
from census.disclosure.ledger.audit_chains import AuditChains
from census.disclosure.repair.recovery import reanchor
from census.errors import Refused
from tests.disclosure.office import W10, W11, address, clean, flawed
from tests.support.cli import failed_checks
from tests.support.once import built_once

REPO, TOLD, LISTED = "acme/numbat", "zenith/dunnart", "marsh/quokka"


@pytest.fixture
@built_once
def behind(office):
    """The newest event is a consent, and the clock is 100 days before it."""
    office.run(W10, flawed(REPO), flawed(TOLD), clean(LISTED))
    office.clear(TOLD)
    office.wait(days=101)
    office.grant(LISTED)
    office.wait(days=-100)
    return office


@pytest.mark.parametrize(
    "attempt",
    [
        lambda office: office.record(REPO, "notified"),
        lambda office: office.record(REPO, "attempted"),
        lambda office: office.record(TOLD, "extended"),
        lambda office: office.grant(REPO),
        lambda office: office.release(W10, TOLD),
    ],
)
def test_an_event_that_is_dated_long_before_the_newest_is_refused(behind, attempt):
    behind.run(W11, flawed(REPO))  # A week goes on, and its early date does not become the newest.
    heads = AuditChains.open(behind.stores).heads
    with pytest.raises(Refused, match=r"Nothing was recorded\. The clock says"):
        attempt(behind)
    assert AuditChains.open(behind.stores).heads == heads
    behind.wait(days=100, hours=-1)
    attempt(behind)


def test_whatever_shuts_a_gate_is_recorded_all_the_same(behind):
    assert behind.record(TOLD, "disputed").entries[0].state == "disputed"
    assert behind.record(REPO, "withdrawn").entries[0].state == "withdrawn"
    behind.revoke(LISTED)
    assert behind.names() == {}

    behind.wait(days=50)
    older = consent.Request("example/census#1", behind.now)
    behind.wait(days=50)
    assert not consent.grant(behind.stores, address(LISTED), behind.attribution(), older)


def test_the_way_on_from_an_event_that_was_dated_in_the_future_voids_every_notice(behind):
    with pytest.raises(Refused, match="nothing to repair"):
        reanchor(behind.stores, behind.attribution())
    reanchor(behind.stores, behind.attribution(), dates_were_wrong=True)
    assert behind.blockers(W10, TOLD) == ["its maintainer has not been notified"]
    assert behind.record(REPO, "notified").entries[0].state == "notified"


def test_doctor_finds_a_clock_that_is_behind_the_records(behind):
    behind.wait(days=36_500)
    behind.record(REPO, "attempted")
    assert set(failed_checks()) == {"clock"}
