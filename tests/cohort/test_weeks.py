from datetime import UTC, datetime, timedelta, timezone

import pytest

from census.errors import CensusError
from census.weeks import Week

CUT_OFF = datetime(2026, 3, 9, tzinfo=UTC)


@pytest.mark.parametrize("label", ["2026-W10", "2026-w10", "2026W10", " 2026-W10 "])
def test_a_week_ends_on_monday_at_midnight(label):
    assert (str(Week.parse(label)), Week.parse(label).cut_off) == ("2026-W10", CUT_OFF)


def test_weeks_follow_the_iso_year():
    weeks = Week.parse("2026-W52").through(Week.parse("2027-W01"))
    assert [str(week) for week in weeks] == ["2026-W52", "2026-W53", "2027-W01"]
    assert str(Week.parse("2026-W01").monday) == "2025-12-29"


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("10", "not a week"),
        ("2026-03-09", "not a week"),
        ("2025-W53", "W01 to W52"),
        ("2026-W00", "does not exist"),
        ("2023-W52", "starts at 2024-W01"),
        ("9999-W52", "outside the census"),
    ],
)
def test_a_bad_label_is_refused(label, cause):
    with pytest.raises(CensusError, match=cause):
        Week.parse(label)


def test_a_week_is_finished_at_its_cut_off_in_utc():
    week, just_before = Week.parse("2026-W10"), CUT_OFF - timedelta(seconds=1)
    assert Week.last_finished(CUT_OFF) == week
    assert Week.last_finished(just_before.astimezone(timezone(timedelta(hours=9)))) == week.plus(-1)
    week.require_finished(CUT_OFF)
    with pytest.raises(CensusError, match="has not finished: its cut-off is 2026-03-09"):
        week.require_finished(just_before)
    with pytest.raises(CensusError, match="is in the future"):
        week.plus(1).require_finished(just_before)


def test_a_discovery_over_seven_days_late_is_a_reconstruction():
    week = Week.parse("2026-W10")
    assert not week.is_reconstructed(CUT_OFF + timedelta(days=7))
    assert week.is_reconstructed(CUT_OFF + timedelta(days=7, seconds=1))
