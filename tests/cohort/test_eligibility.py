from dataclasses import replace

import pytest

from census.cohort.candidates import Candidate
from census.cohort.eligibility import exclusion, rules_not_applied
from census.cohort.frame import load_frame
from census.weeks import Week

WEEK = Week.parse("2026-W10")
BARE = Candidate("github:1", "acme/alpha", "http://127.0.0.1:9/acme/alpha")
FIT = replace(BARE, stars=80, license="MIT", fork=False, archived=False, created_at="2026-03-08T23:59:59Z")


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({}, None),
        ({"stars": 79}, "too_few_stars"),
        ({"stars": 0}, "too_few_stars"),
        ({"fork": True}, "fork"),
        ({"archived": True}, "archived"),
        ({"private": True}, "private"),
        ({"created_at": "2026-03-09T00:00:00Z"}, "created_after_cut_off"),
        ({"license": ""}, "license_missing"),
        ({"license": "NOASSERTION"}, "license_unresolved"),
        ({"license": "AGPL-3.0"}, "license_not_permissive"),
        ({"license": "MPL-2.0"}, "license_not_permissive"),
        ({"license": "BUSL-1.1"}, "license_not_permissive"),
        ({"license": "MIT AND GPL-3.0"}, "license_not_permissive"),
        ({"license": "GPL-3.0 AND (MIT OR ISC)"}, "license_not_permissive"),
        ({"license": "(GPL-3.0 OR MIT)"}, None),
        ({"license": "mit"}, None),
        ({"license": "MIT License"}, None),
        ({"license": "Apache License 2.0"}, None),
        ({"license": 'BSD 3-Clause "New" or "Revised" License'}, None),
        ({"fork": True, "stars": 3}, "fork"),
    ],
)
def test_the_first_rule_that_applies_excludes(change, rule):
    assert exclusion(replace(FIT, **change), load_frame(), WEEK) == rule


def test_a_rule_without_its_fact_is_reported_and_not_applied():
    assert exclusion(BARE, load_frame(), WEEK) is None
    assert rules_not_applied([replace(BARE, stars=5)]) == ["created", "fork", "archived", "license"]
    assert rules_not_applied([FIT]) == []
