import shutil

import pytest

from census.disclosure.ledger.weekly import open_entries
from census.disclosure.release.releasing import preview, release
from census.disclosure.repair.recovery import reopen
from census.errors import CensusError, Refused
from census.publication.log import read_log
from tests.disclosure.office import (
    W9,
    W10,
    W11,
    Killed,
    Office,
    clean,
    flawed,
    kill_at,
    once_before,
)
from tests.support.forking import kill_points
from tests.support.once import built_once
from tests.support.records import edit_record, publish_week, tool
from tests.support.weeks import contents

REPO, OTHER, CLEAN = "acme/numbat", "zenith/dunnart", "marsh/quokka"
UNTOLD = "its maintainer has not been notified"


@pytest.fixture
@built_once
def week(office):
    office.run(W10, flawed(REPO), flawed(OTHER), clean(CLEAN))
    return office


def corrections(office):
    return [link.body for link in read_log(office.stores) if link.body["kind"] == "correction"]


def test_a_preview_lists_every_blocker_and_writes_nothing(week):
    week.record(REPO, "notified")
    before = contents(week.stores.private), contents(week.stores.public)
    assert week.blockers(W10) == ["its response period runs until 2026-06-22 09:00 UTC", UNTOLD]
    with pytest.raises(Refused) as refusal:
        week.release(W10)
    assert "acme" not in str(refusal.value) and all(e.id in str(refusal.value) for e in week.entries())
    assert (contents(week.stores.private), contents(week.stores.public)) == before


def test_one_repository_is_released_alone_and_once(week):
    week.run(W11, flawed(REPO))
    week.record(REPO, "notified", note="wrote to a private address")
    week.wait(days=90)
    assert len(week.release(W10, REPO).files) == 1
    ((path, released),) = week.released().items()
    assert path == f"releases/2026-W10/r1/{released['repositories'][0]['id']}.json"
    assert week.verify().checked["releases"] == 1 and "week_salt" not in released
    assert not any(map(week.says, ("dunnart", "quokka", "private address", '"ada"')))
    before = contents(week.stores.public)
    assert week.release(W10, REPO).files == []
    assert contents(week.stores.public) == before


def test_a_repository_can_be_given_by_its_entry_or_its_salted_id(week):
    week.clear(REPO)
    plan = preview(week.stores, W10, week.entries()[0].id, week.now)
    assert week.release(W10, plan.files[0].predicate["repositories"][0]["id"]).files == plan.files


def test_a_week_names_only_those_with_findings(week):
    week.clear(REPO)
    week.clear(OTHER)
    week.release(W10)
    (released,) = week.released().values()
    assert [one["name"] for one in released["repositories"]] == [REPO, OTHER]
    assert "week_salt" in released and not week.says("quokka")
    assert week.release(W10, REPO).files == []
    week.verify()


@pytest.mark.parametrize(
    ("which", "target", "message"),
    [
        (W10, CLEAN, "no standing finding"),
        (W10, "acme/unknown", "not in the cohort"),
        (W11, None, "not published"),
    ],
)
def test_nothing_else_can_be_released(week, which, target, message):
    with pytest.raises(CensusError, match=message):
        week.release(which, target)
    assert week.released() == {}


def test_one_uncleared_entry_blocks_its_whole_repository(office):
    office.run(W10, flawed(REPO, tool("one", own="file_write"), tool("two", deep="subprocess")))
    office.clear(office.entries()[0].id)
    assert office.blockers(W10, office.entries()[0].id) == [UNTOLD]


def test_a_backfilled_week_waits_for_the_finding_that_nobody_was_told_of(week):
    week.clear(REPO)
    week.run(W9, flawed(REPO, tool("peek_state", own="file_write"), tool("since_removed", own="sql_write")))
    assert (week.blockers(W9, REPO), week.blockers(W10, REPO)) == ([UNTOLD], [])


def test_a_finding_without_an_entry_blocks_until_it_has_one(week):
    week.clear(REPO)
    publish_week(week.stores, [flawed(REPO)], "2026-W11")
    assert "no ledger entry" in week.blockers(W11)[0] and week.blockers(W11, REPO)
    reopen(week.stores, W11, week.now)
    assert week.blockers(W11) == []


def test_a_kind_of_effect_without_an_entry_blocks(office):
    open_entries(office.stores, W10, [flawed(REPO)], office.now)
    publish_week(office.stores, [flawed(REPO, tool("peek_state", own="file_write", deep="payment"))])
    office.clear(REPO)
    assert "no ledger entry" in office.blockers(W10, REPO)[0]


def test_a_record_from_which_a_finding_was_cut_releases_nothing(week):
    edit_record(week.stores, W10, '"contradicted"', '"consistent"')
    with pytest.raises(Refused, match="does not give the rows"):
        week.release(W10)


def test_every_edition_of_a_week_is_gated_and_released_under_its_own_salt(office):
    office.run(W10, flawed(REPO), flawed(OTHER))
    office.run(W10, flawed(REPO), revision=2)
    office.clear(REPO)
    assert office.blockers(W10) == [UNTOLD]
    office.release(W10, REPO)
    assert len({one["repositories"][0]["salt"] for one in office.released().values()}) == 2
    office.verify()


def test_a_revision_after_a_release_is_not_opened_by_it(office):
    office.run(W10, flawed(REPO))
    office.clear(REPO)
    office.release(W10)
    office.run(W10, flawed(REPO), flawed(OTHER), revision=2)
    assert (list(office.released()), office.blockers(W10)) == (["releases/2026-W10/r1/week.json"], [UNTOLD])


def test_what_only_an_unpublished_revision_has_found_blocks_nothing_unless_it_is_in_dispute(office):
    office.run(W10, clean(REPO))
    open_entries(office.stores, W10, [flawed(REPO)], office.now)
    assert office.blockers(W10) == []
    office.record(REPO, "notified", "disputed")
    assert office.blockers(W10) == ["it is in dispute"]


@pytest.mark.parametrize(
    "copy",
    [
        tool("peek_state", own="file_write", file="servers/bilby-org/Bilby/server.py"),
        tool("peek_state", own="file_write", file="vendor/bilby_org__bilby/server.py"),
        tool("peek_state", own="file_write", file="third_party/bilby.py"),
        tool("peek_state", own="file_write", file="from/BilbyOrg/server.py"),
        tool("peekBilbyState", own="file_write"),
        tool("peek_state", deep="file_write", file="bilby/io.py") | {"file": "server.py", "claim_at": None},
    ],
)
def test_a_path_or_a_tool_that_spells_another_repository_waits_until_that_is_cleared(office, copy):
    original, shelf = "bilby-org/bilby", "quokka-org/shelf"
    office.run(W10, flawed(original), flawed(shelf, copy))
    office.clear(shelf)
    office.record(original, "notified", "disputed")
    (blocker,) = office.blockers(W10, shelf)
    assert "spell the repository of e-" in blocker and "bilby" not in blocker
    office.record(original, "resolved", "agreed")
    assert office.blockers(W10, shelf) == []


def test_a_path_of_common_words_or_of_its_own_name_points_at_nobody(office):
    own = tool("peek_state", own="file_write", file="mcp-server/bilby/tools.py")
    office.run(W10, flawed("acme/mcp-server"), flawed("zenith/bilby"), flawed("marsh/bilby", own))
    office.clear("marsh/bilby")
    assert office.blockers(W10, "marsh/bilby") == []


def test_a_finding_that_a_revision_refutes_must_be_withdrawn(office):
    office.run(W10, flawed(REPO))
    office.clear(REPO)
    office.run(W10, clean(REPO), revision=2)
    assert "withdraw it" in office.blockers(W10, REPO)[0]
    office.record(REPO, "withdrawn")
    office.release(W10)
    assert [entry["revision"] for entry in corrections(office)] == [1]
    assert not office.says("numbat")


def test_a_withdrawn_finding_is_corrected_once_and_names_nobody(week):
    week.record(REPO, "withdrawn")
    week.clear(OTHER)
    week.run(W11, flawed(REPO))
    # The later week sets it aside, and so needs no correction.
    assert [(entry["week"], len(entry["tool_ids"])) for entry in corrections(week)] == [("2026-W10", 1)]
    # The week's salt would show whose it was, so its maintainer is told first.
    assert week.blockers(W10) == [UNTOLD]
    week.record(REPO, "notified")
    with pytest.raises(Refused, match="no standing finding"):
        week.release(W10, REPO)
    week.release(W10)
    assert week.says("dunnart") and not week.says("numbat")
    assert week.verify().checked["corrections"] == 1


def test_a_withdrawn_kind_of_effect_is_left_out_of_a_finding_that_stands(office):
    office.run(W10, flawed(REPO))
    office.record(REPO, "notified", "withdrawn")
    office.run(W11, flawed(REPO, tool("peek_state", own="file_write", deep="payment")))
    office.clear(REPO)
    office.release(W11, REPO)
    (finding,) = office.released_findings()
    assert (finding["reading"], [effect["kind"] for effect in finding["effects"]]) == ("deep", ["payment"])
    assert [entry["week"] for entry in corrections(office)] == ["2026-W10"]
    office.verify()


def test_a_statement_and_a_fix_go_with_the_finding(week):
    week.record(REPO, "notified", "agreed", "disputed", "fixed")
    week.record(REPO, "resolved", statement="The numbat tool writes only when its user asks.")
    week.release(W10, REPO)
    (finding,) = week.released_findings()
    assert (finding["statement"], finding["fixed"]) == (
        "The numbat tool writes only when its user asks.",
        "2026-03-24",
    )


def test_a_fix_that_did_not_hold_is_not_shown(week):
    week.record(REPO, "notified", "agreed", "fixed")
    week.run(later := W11.plus(4), flawed(REPO))
    week.release(later, REPO)
    assert "fixed" not in week.released_findings()[0]


@pytest.mark.parametrize(
    "words", ["Zenith/Dunnart", "https://github.com/zenith/dunnart.git", "quokka's", "(ZENITH)"]
)
def test_a_statement_that_names_another_repository_is_refused(week, words):
    week.record(REPO, "notified", "disputed")
    with pytest.raises(Refused, match="names another repository") as refusal:
        week.record(REPO, "resolved", statement=f"So does {words} too.")
    assert "[…]" in refusal.value.next_step
    assert week.entries()[0].state == "disputed"


def test_a_statement_may_use_common_words_that_are_also_names(office):
    office.run(W10, flawed(REPO), clean("tools/agent"), clean("acme/server"))
    office.record(REPO, "notified", "disputed")
    said = "At acme, the agent and its tools share one server."
    assert office.record(REPO, "resolved", statement=said).entries[0].statement == said


def test_other_repositories_are_left_out_of_quoted_code_and_of_older_statements(office):
    quoting = tool("peek_state", own="subprocess")
    quoting["effects"][0]["text"] = "run('git clone https://github.com/Zenith/dunnart.git')"
    office.run(W10, flawed(REPO, quoting))
    office.record(REPO, "notified", "agreed", "disputed")
    office.record(REPO, "resolved", statement="We copied it from dunnart.")
    office.run(W11, flawed(OTHER))
    office.release(W10, REPO)
    (finding,) = office.released_findings()
    assert finding["statement"] == "We copied it from […]."
    assert not office.says("dunnart")


def test_a_dispute_that_lands_during_a_release_shuts_the_gate(week):
    week.clear(REPO)
    with pytest.raises(Refused, match="in dispute"):
        week.meddled(once_before("ledger/", lambda: week.record(REPO, "disputed"))).release(W10, REPO)
    assert not week.says("numbat")


def test_nothing_is_released_that_the_preview_did_not_show(week):
    week.clear(REPO)
    seen = preview(week.stores, W10, week.entries()[0].id, week.now)
    week.run(W10, flawed(REPO), revision=2)
    with pytest.raises(Refused, match="changed since its preview"):
        release(week.stores, W10, week.entries()[0].id, week.attribution(), seen)


def test_two_releases_at_once_give_one_entry_in_the_log(week):
    week.clear(REPO)
    week.meddled(once_before("log/", lambda: week.release(W10, REPO))).release(W10, REPO)
    assert week.verify().checked["releases"] == 1


def test_a_release_that_is_killed_at_any_write_ends_whole_when_run_again(week, tmp_path):
    week.run(W10, flawed(REPO), flawed(OTHER), revision=2)
    week.clear(REPO)
    week.record(OTHER, "notified", "withdrawn")
    writes = []
    Office(shutil.copytree(week.home, tmp_path / "whole")).meddled(writes.append).release(W10)
    for n in kill_points([f"public/{key}" for key in writes]):
        copy = Office(shutil.copytree(week.home, tmp_path / str(n)))
        with pytest.raises(Killed):
            copy.meddled(kill_at(n)).release(W10)
        assert not copy.released() or len(corrections(copy)) == 2
        copy.release(W10)
        checked = copy.verify().checked
        assert (checked["releases"], checked["corrections"]) == (2, 2)
        assert copy.refresh()["pages_written"] == 0
    assert len(writes) > 8


def test_a_killed_release_goes_no_further_once_the_gate_has_shut(week):
    def kill_at_the_second_edition(key):
        if key.startswith("releases/2026-W10/r2"):
            raise Killed

    week.run(W10, flawed(REPO), revision=2)
    week.clear(REPO)
    with pytest.raises(Killed):
        week.meddled(kill_at_the_second_edition).release(W10, REPO)
    week.record(REPO, "disputed")
    with pytest.raises(Refused, match="in dispute"):
        week.release(W10, REPO)
    assert week.verify().checked["releases"] == 1
