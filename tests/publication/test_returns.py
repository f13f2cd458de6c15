"""What a week publishes about returns: mechanisms, lifetimes, coverage and the wide reading."""

import json
from dataclasses import replace

import pytest

from census.site.refresh import refresh_site
from census.verification.publication import verify
from census.verification.sources import FolderSource
from census.weeks import Week
from tests.support.records import member, new_stores, publish_week, unread_member, zombie_reading
from tests.support.repos import DAY
from tests.vectors.verifiers import node

CUT_OFF = int(Week.parse("2026-W10").cut_off.timestamp())


def finding(mechanism, state="walking", age=2, lived=None, **fields):
    returned_at = CUT_OFF - age * DAY
    ended = {} if lived is None else {"ended_in": "beef" + "3" * 36, "ended_at": returned_at + lived * DAY}
    (template,) = zombie_reading("wombat: burrow")["findings"]
    return {**template, "mechanism": mechanism, "state": state, "returned_at": returned_at, **ended, **fields}


def with_findings(name, *findings, wide=(), **fields):
    walks = any(f["state"] == "walking" for f in findings)
    reading = {**zombie_reading(*["x"] * walks), "findings": list(findings)}
    reading["wide"] = {**reading["wide"], "findings": None if wide is None else list(wide)}
    return replace(member(name, **fields), zombies=reading)


@pytest.fixture
def published(home):
    def publish(*members):
        stores = new_stores(home)
        folder = home / "public" / publish_week(stores, members).edition.folder
        refresh_site(stores.public, stores.keyring.signing_key)
        verify(FolderSource(home / "public"), None, None)
        assert node(home / "public").returncode == 0
        figures, index = (json.loads((folder / f"{name}.json").read_text()) for name in ("figures", "index"))
        return figures["index"], index["rows"], (home / "public/index.html").read_text()

    return publish


def test_returns_are_counted_by_mechanism_and_age_and_the_wide_reading_apart(published):
    reworded = finding("single_line", "review", retracted_text="wombat: dig")
    index, rows, page = published(
        *(
            with_findings(f"a/reverted{n}", finding("revert", age=age))
            for n, age in enumerate((0, 6, 7, 89, 90))
        ),
        *(with_findings(f"a/stale{n}", finding("stale_copy", "laid_to_rest", 50, lived=n)) for n in range(4)),
        with_findings("a/repaired", finding("repair", "review"), finding("repair", "review"), reworded),
        with_findings("a/wordy", wide=[finding("passage")] * 3),
        with_findings("a/failed", wide=None),
        with_findings("a/guest", finding("stale_copy"), wide=[finding("revert")], guest=True),
        unread_member("a/gone", "gone"),
    )
    assert {name: cell for name, cell in index["returns"].items() if cell} == {
        "revert": {"repositories": 5, "commits": 5, "lines": 5, "walking": 5},
        "other": {"repositories": 5, "commits": 5, "lines": 6, "walking": 0},
    }
    ages = "under_a_day", "under_a_week", "under_30_days", "under_90_days", "longer"
    assert [index["lifetimes"]["walking"][age] for age in ages] == [1, 1, 1, 1, 1]
    assert [index["lifetimes"]["ended"][age] for age in ages] == [1, 3, 0, 0, 0]
    wide = index["wide"]
    assert [wide["repositories"][name] for name in ("present", "absent", "not_observable")] == [1, 10, 2]
    assert (wide["lines"], wide["returns"]["passage"], wide["returns"]["other"]["lines"]) == (3, None, 3)
    assert (index["zombies"], index["repositories_with_zombies"]["present"]) == (5, 5)
    assert index["coverage"] == {"lines": 144, "tracked": 17, "basis_points": 1181}
    assert {(row["score"], row["coverage"]) for row in rows} == {(67, 15), (100, 5), (None, None)}
    for words in "By a revert", "Lines that came back", "None of this is scored", "11.8%":
        assert words in page
    assert "stale copy" not in page


def test_a_reading_by_the_first_method_publishes_none_of_it(published):
    reading = zombie_reading("wombat: burrow")
    for field in "coverage", "warnings", "wide":
        del reading[field]
    for field in "mechanism", "ended_in", "ended_at":
        del reading["findings"][0][field]
    index, (row,), page = published(replace(member("a/one"), zombies=reading))
    assert [index[name] for name in ("coverage", "returns", "lifetimes", "wide")] == [None] * 4
    assert (row["score"], row["coverage"], "Lines that came back" in page) == (67, None, False)
