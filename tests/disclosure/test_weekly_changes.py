"""The ledger's weekly event holds only what changed, and means just what a full list of members would."""

import random
from dataclasses import replace

import pytest

from census.disclosure.ledger.audit_chains import LEDGER, AuditChains
from census.disclosure.ledger.replay import Ledger
from census.disclosure.ledger.weekly import open_entries
from census.disclosure.release import corrections
from census.errors import Withheld
from census.formats.limits import SMALL
from census.publication import log
from census.weeks import timestamp
from tests.disclosure.office import W9, W10, W11, W12, Office, clean, flawed
from tests.support.records import tool, unread_member

WEEKS = (W9, W10, W11, W12)


def record(office, week, members):
    open_entries(office.stores, week, members, office.now)
    event = AuditChains.open(office.stores).links[LEDGER][-1].body
    return [item["name"] for item in event["repositories"]], [name for _, name in event["left"]]


def test_a_member_is_recorded_only_when_something_about_it_changes(office):
    steady, accused = clean("acme/steady"), flawed("acme/accused")
    assert record(office, W9, [steady, accused]) == (["acme/steady", "acme/accused"], [])
    assert record(office, W10, [replace(steady, pin="2" * 40), accused]) == ([], [])
    assert record(office, W11, [clean("acme/new"), clean("acme/accused")]) == (
        ["acme/new", "acme/accused"],
        ["acme/steady"],
    )
    assert record(office, W12, [clean("acme/new"), clean("acme/accused")]) == ([], [])
    ledger = Ledger(AuditChains.open(office.stores), office.now)
    assert [bool(ledger.member(week, steady)) for week in WEEKS] == [True, True, False, False]
    assert (office.entry().weeks, office.entry().gone_since) == ({W9, W10}, W11)


def random_run(rng):
    """Repositories come and go, swap names and owners, are listed without their id, and are mended."""
    names = (
        rng.sample(["acme/a", "acme/b", "acme/c", "zed/a"], 3)
        if rng.random() < 0.25
        else ["acme/a", "acme/b", "acme/c"]
    )
    by_id, members = rng.random() < 0.8, []
    for number, name in enumerate(names, 1):
        make = flawed if number % 2 else clean
        if rng.random() < 0.3:
            make = rng.choice((flawed, clean, lambda name: unread_member(name, "gone")))
        member = make(name)
        if rng.random() < 0.9:
            members.append(replace(member, key=f"github:{number}" if by_id else member.key))
    return rng.choice(WEEKS), members


def meaning(office, runs):
    ledger = Ledger(AuditChains.open(office.stores), office.now)
    return (
        [(one.label, one.address, one.keys, one.names, one.owners) for one in ledger.aliases.all()],
        [
            getattr(ledger.member(week, m), "label", None)
            for week in WEEKS
            for _, members in runs
            for m in members
        ],
        {e.id: (e.identity.label, e.weeks, e.looked, e.evidence, e.history) for e in ledger.entries.values()},
    )


@pytest.mark.parametrize("seed", range(8))
def test_changes_mean_what_full_lists_would(office, tmp_path, monkeypatch, seed):
    runs = [random_run(rng) for rng in [random.Random(seed)] * 14]
    in_full = Office(tmp_path / "other")
    in_full.stores = replace(in_full.stores, keyring=office.stores.keyring)
    for week, members in runs:
        open_entries(office.stores, week, members, office.now)
        with monkeypatch.context() as patched:
            patched.setattr(Ledger, "repeats", lambda *_: False)
            open_entries(in_full.stores, week, members, office.now)
        assert meaning(office, runs) == meaning(in_full, runs)
    sizes = [
        sum(len(one.stores.private.get(key)) for key in one.stores.private.keys("ledger"))
        for one in (office, in_full)
    ]
    assert sizes[0] < sizes[1]


def test_many_withdrawn_findings_are_corrected_in_several_entries(office, monkeypatch):
    monkeypatch.setattr(corrections, "_IDS_IN_ENTRY", 2)
    office.run(W10, flawed("acme/loop", *(tool(f"peek{n}", own="file_write") for n in range(5))))
    office.record("acme/loop", "withdrawn")
    assert office.refresh()["corrections"] == 5
    assert [len(link.body["tool_ids"]) for link in log.read_log(office.stores)[1:]] == [2, 2, 1]
    assert office.verify().checked["corrections"] == 3


def test_the_log_takes_the_largest_correction_and_nothing_that_a_verifier_would_refuse(office):
    def correction(ids):
        about = {"kind": "correction", "at": timestamp(office.now), "week": str(W10), "revision": 1}
        log.append_entry(office.stores, lambda _: {**about, "tool_ids": ["ab" * 32] * ids})

    correction(corrections._IDS_IN_ENTRY)
    with pytest.raises(Withheld, match="over 1 MiB"):
        correction(12_100)
    assert [len(office.stores.public.get(key)) <= SMALL for key in office.stores.public.keys("log")] == [True]


def test_a_release_that_a_verifier_would_refuse_is_not_written(office, monkeypatch):
    office.run(W10, flawed("acme/quokka"))
    office.clear("acme/quokka")
    monkeypatch.setattr("census.disclosure.release.contents.LARGE", 2_500)
    with pytest.raises(Withheld, match="every verifier refuses"):
        office.release(W10)
    assert (office.released(), office.entry().released) == ({}, set())


def test_a_finding_that_a_revision_finds_unknown_is_not_released(office):
    office.run(W10, flawed("acme/quokka", tool("peek", deep="file_write")))
    unknown = tool("peek") | {"deep_verdict": "not_observable", "behaviour": "unknown"}
    office.run(W10, flawed("acme/quokka", unknown), revision=2)
    office.clear("acme/quokka")
    assert office.blockers(W10) == [
        "a later revision read the same commit and did not find it, so withdraw it"
    ]


def test_a_finding_keeps_its_entry_and_notice_when_only_a_new_method_sees_more_of_it(office):
    def read_by(method, **effects):
        member = flawed("acme/quokka", tool("peek", **effects))
        return replace(member, tools=member.tools | {"method": method})

    office.run(W9, read_by("tools-v2", own="file_write"))
    office.clear("acme/quokka")
    before = office.entry()
    for week in (W10, W11):
        office.run(week, read_by("tools-v3", own="file_write", deep="folder_create"))
        assert (office.entry().id, office.entry().state) == (before.id, "cleared")
    office.release(W10)
    (finding,) = office.released_findings()
    assert [effect["kind"] for effect in finding["effects"]] == ["file_write"], "only what the notice told"

    # Under one method, a further kind of effect is a change in the code, and needs a notice of its own.
    office.run(W12, read_by("tools-v3", own="file_write", deep="subprocess"))
    assert sorted(entry.state for entry in office.entries()) == ["cleared", "new"]
