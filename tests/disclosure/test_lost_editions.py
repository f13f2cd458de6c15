"""A week whose salts and record are gone, as after restoring a backup from before it."""

import shutil

import pytest

from census.disclosure.repair.recovery import reanchor
from census.errors import CensusError
from tests.disclosure.office import W9, W10, clean, flawed
from tests.support.cli import census, failed_checks
from tests.support.once import built_once

REPO, OTHER, CLEAN = "acme/numbat", "zenith/dunnart", "marsh/quokka"
FOLDER = "private/weeks/2026-W10"


@pytest.fixture
@built_once
def weeks(office):
    for week in (W9, W10):
        office.run(week, flawed(REPO), flawed(OTHER), clean(CLEAN))
    return office


def lose(office):
    return shutil.move(office.home / FOLDER, office.home / "elsewhere")


def faults():
    return [fault["cause"] for fault in census("status", "--json").json["faults"]]


def test_the_other_weeks_are_still_named_and_released(weeks):
    lose(weeks)
    weeks.stores.public.delete("anchor.json")
    reanchor(weeks.stores, weeks.attribution())
    weeks.grant(CLEAN)
    weeks.clear(REPO)
    weeks.release(W9, REPO)
    with pytest.raises(CensusError, match="2026-W10"):
        weeks.release(W10, REPO)
    assert weeks.names() == {CLEAN: [("2026-W09", CLEAN)]}
    weeks.revoke(CLEAN)
    assert not weeks.says("quokka")
    assert weeks.verify().checked["releases"] == 1


@pytest.mark.parametrize(("released", "corrections"), [(True, 2), (False, 1)])
def test_a_finding_that_the_lost_week_named_can_still_be_withdrawn(weeks, released, corrections):
    weeks.clear(REPO)
    weeks.clear(OTHER)
    if released:
        weeks.release(W10)
    lose(weeks)
    weeks.record(REPO, "withdrawn")
    assert weeks.refresh()["corrections"] == corrections
    assert weeks.refresh()["corrections"] == 0
    assert weeks.verify().checked["corrections"] == corrections


def test_a_damaged_week_does_not_hold_up_the_correction_of_another(weeks):
    weeks.stores.private.put("weeks/2026-W09/r1/salts.json", b"half")
    weeks.record(REPO, "withdrawn")
    with pytest.raises(CensusError):
        weeks.refresh()
    assert weeks.verify().checked["corrections"] == 1


def test_salts_that_do_not_open_fail_the_doctor_and_a_backup(weeks, tmp_path):
    weeks.stores.private.put("weeks/2026-W09/r1/salts.json", b"half")
    assert "salts.json" in str(failed_checks())
    assert census("backup", tmp_path, "--json").json["whole"] is False


def test_it_is_a_fault_until_it_is_given_up_and_counts_again_once_restored(weeks):
    assert census("salt", "abandon", W10).status == 1
    kept = lose(weeks)
    assert "2026-W10 is published, but" in faults()[0] and "salt abandon" in str(failed_checks())

    assert census("salt", "abandon", W10, "--json").json == {"week": "2026-W10", "revisions": [1]}
    assert (faults(), failed_checks()) == ([], {})

    shutil.copytree(kept, weeks.home / FOLDER, dirs_exist_ok=True)
    weeks.grant(CLEAN)
    assert len(weeks.names()[CLEAN]) == 2
