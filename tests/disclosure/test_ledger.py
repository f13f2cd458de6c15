from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from census.disclosure.ledger.weekly import open_entries
from census.errors import CensusError, Refused
from tests.disclosure.office import W9, W10, W11, W12, clean, flawed, once_before
from tests.support.once import built_once
from tests.support.records import member, tool, tool_reading, unread_member
from tests.support.weeks import contents

REPO = "acme/numbat"


@pytest.fixture
@built_once
def opened(office):
    office.run(W10, flawed(REPO))
    return office


def test_an_entry_is_stable_from_week_to_week(opened):
    first = opened.entry().id
    moved_down = {**tool("peek_state", own="file_write"), "line": 50}
    assert opened.run(W11, flawed(REPO, moved_down, pin="b" * 40)) == {"entries": 1, "opened": 0, "gone": 0}
    entry = opened.entry()
    assert (entry.id, entry.weeks) == (first, {W10, W11})
    assert (entry.evidence.pin, entry.evidence.tool["line"]) == ("b" * 40, 50)


def test_opening_a_week_again_writes_nothing(opened):
    before = contents(opened.stores.private), contents(opened.stores.public)
    assert open_entries(opened.stores, W10, [flawed(REPO)], opened.now)["opened"] == 0
    assert (contents(opened.stores.private), contents(opened.stores.public)) == before


def test_each_contradicted_tool_has_one_entry_and_nothing_else_has_any(office):
    twins = [tool("twin", own="file_write"), tool("twin", own="file_write")]
    rest = [tool("both", own="file_write", deep="subprocess"), tool("fine"), tool("open", "writes")]
    office.run(W10, member(REPO, *twins, *rest), flawed("acme/guest", guest=True))
    assert [(entry.tool, sorted(entry.kinds)) for entry in office.entries()] == [
        ("both", ["file_write", "subprocess"]),
        ("twin", ["file_write"]),
        ("twin", ["file_write"]),
    ]


def test_a_new_kind_of_effect_is_a_new_entry(opened):
    opened.clear(REPO)
    opened.run(W11, flawed(REPO, tool("peek_state", own="file_write", deep="payment")))
    assert {(*entry.kinds, entry.state) for entry in opened.entries()} == {
        ("file_write", "cleared"),
        ("payment", "new"),
    }
    assert (opened.blockers(W10), len(opened.blockers(W11))) == ([], 1)


def test_a_finding_that_goes_and_comes_back_keeps_its_entry(opened):
    opened.record(REPO, "notified")
    assert opened.run(W11, clean(REPO))["gone"] == 1
    assert opened.entry().gone_since == W11
    opened.run(W12, flawed(REPO))
    assert (opened.entry().gone_since, opened.entry().state) == (None, "notified")


@pytest.mark.parametrize(
    "later",
    [
        unread_member(REPO, "too_slow"),
        member(REPO, tools=tool_reading(python="partial")),
        member(REPO, tool("peek_state", "not_observable")),
        member(REPO, {**tool("peek_state"), "verdict": "not_observable"}),
        member(REPO, tools={**tool_reading(), "not_observable": "sdk_without_tools"}),
        member(
            REPO, tools={**tool_reading(), "unnamed": [{"file": "a.py", "line": 1, "language": "python"}]}
        ),
        clean("acme/other"),
    ],
    ids=["unread", "partial", "claim", "body", "sdk", "unnamed", "unselected"],
)
def test_a_finding_that_was_not_looked_at_is_not_gone(opened, later):
    opened.run(W11, later)
    assert opened.entry().gone_since is None


def test_a_backfilled_finding_is_gone_if_a_later_week_lacks_it(office):
    office.run(W11, clean(REPO))
    office.run(W9, flawed(REPO))
    assert (office.entry().state, office.entry().gone_since) == ("new", W11)


def test_an_earlier_week_does_not_replace_the_evidence(opened):
    opened.run(W9, flawed(REPO, pin="a" * 40))
    assert opened.entry().evidence.week == W10


@pytest.mark.parametrize(
    ("events", "state"),
    [
        ("attempted attempted", "attempted"),
        ("attempted notified", "notified"),
        ("notified fixed", "notified"),
        ("notified agreed", "cleared"),
        ("notified agreed extended", "notified"),
        ("notified agreed disputed", "disputed"),
        ("notified agreed disputed resolved", "cleared"),
        ("notified disputed extended resolved", "notified"),
        ("notified disputed withdrawn", "withdrawn"),
        ("withdrawn attempted notified", "withdrawn"),
    ],
)
def test_the_state_follows_from_the_events(opened, events, state):
    opened.record(REPO, *events.split())
    assert opened.entry().state == state
    assert [step.kind for step in opened.entry().history] == ["opened", *events.split()]


@pytest.mark.parametrize(
    "events",
    [
        *("agreed", "extended", "disputed", "resolved", "attempted agreed", "fixed fixed"),
        *("notified notified", "notified attempted", "notified resolved", "notified agreed agreed"),
        *("notified disputed agreed", "notified disputed disputed", "withdrawn withdrawn"),
        *("withdrawn fixed", "notified withdrawn disputed", "notified withdrawn agreed"),
    ],
)
def test_an_event_that_makes_no_sense_is_refused(opened, events):
    *earlier, last = events.split()
    for event in earlier:
        opened.record(REPO, event)
    before = contents(opened.stores.private)
    with pytest.raises(Refused, match="nothing was recorded"):
        opened.record(REPO, last)
    assert contents(opened.stores.private) == before


def test_the_period_ends_to_the_second(opened):
    opened.record(REPO, "notified", days=14)
    opened.wait(days=14, seconds=-1)
    assert opened.entry().state == "notified"
    opened.wait(seconds=1)
    assert opened.entry().state == "cleared"


def test_time_alone_clears_neither_an_attempt_nor_a_dispute(opened):
    opened.record(REPO, "attempted")
    opened.wait(days=400)
    assert opened.entry().obstacle == "its maintainer has not been notified"
    opened.record(REPO, "notified")
    opened.wait(days=400)
    opened.record(REPO, "disputed")
    opened.wait(days=400)
    assert opened.entry().obstacle == "it is in dispute"


def test_a_notice_takes_its_real_date_and_counts_from_the_end_of_that_day(opened):
    day = opened.now.date()
    opened.wait(days=5)
    for wrong in (day - timedelta(days=1), day + timedelta(days=6)):
        with pytest.raises(Refused):
            opened.record(REPO, "notified", on=wrong)
    opened.record(REPO, "notified", on=day)
    assert f"{opened.entry().due:%F %T}" == f"{day + timedelta(days=90)} 23:59:59"


def test_a_period_is_never_under_14_days_and_an_extension_never_shortens_it(opened):
    with pytest.raises(Refused, match="at least 14"):
        opened.record(REPO, "notified", days=13)
    due = opened.record(REPO, "notified").entries[0].due
    with pytest.raises(Refused, match="no extension"):
        opened.record(REPO, "extended", until=due.date())
    with pytest.raises(Refused, match="at most"):
        opened.record(REPO, "extended", days=10**9)
    assert opened.record(REPO, "extended", days=7).entries[0].due == due + timedelta(days=7)
    opened.wait(days=200)
    assert opened.record(REPO, "extended", days=7).entries[0].due == opened.now + timedelta(days=7)


def test_an_event_for_a_repository_goes_to_the_entries_that_it_fits(opened):
    opened.record(REPO, "notified")
    opened.run(W11, flawed(REPO, tool("peek_state", own="file_write"), tool("second", own="message")))
    recorded = opened.record(REPO, "agreed")
    assert [entry.tool for entry in recorded.entries] == ["peek_state"]
    assert [(entry.tool, why) for entry, why in recorded.skipped] == [
        ("second", "its maintainer has not been notified")
    ]


@pytest.mark.parametrize("target", ["e-0123456789", "acme/unknown"])
def test_an_unknown_target_is_an_error(opened, target):
    with pytest.raises(CensusError, match="has no entry"):
        opened.record(target, "notified")


@pytest.mark.parametrize("note", ["x" * 4_001, "caf\udce9"])
def test_a_note_that_cannot_be_kept_is_refused(opened, note):
    with pytest.raises(CensusError, match="The note"):
        opened.record(REPO, "attempted", note=note)


def test_operators_who_write_at_once_all_keep_their_events(opened):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: opened.record(REPO, "attempted", note=str(n)), range(24)))
    assert sorted(int(step.note) for step in opened.entry().history[1:]) == list(range(24))
    # The anchor ended at the very last event, whoever wrote it last.
    opened.stores.private.delete(opened.stores.private.keys("ledger")[-1])
    with pytest.raises(Refused, match="does not reach"):
        opened.entries()


def test_an_event_is_weighed_again_if_another_comes_first(opened):
    opened.record(REPO, "notified")
    slow = opened.meddled(once_before("ledger/", lambda: opened.record(REPO, "disputed")))
    with pytest.raises(Refused, match="in dispute"):
        slow.record(REPO, "agreed")
