"""Judgements: what they do to the figures, how they carry over, and the gate before the seal."""

import pytest

from census.disclosure.review.gate import Approval, seal_if_allowed, without_drafts_only
from census.disclosure.review.week_review import review_of
from census.errors import AwaitsReview, CensusError, Outage
from census.publication.drafts import discard
from census.publication.editions_of_week import newest_record
from census.publication.log import read_log
from tests.disclosure.office import W10, W11, W12, clean, flawed
from tests.support.records import member, tool

REPO = "acme/numbat"


def buckets(office, week, revision=1):
    figure = office.figures(week, revision)["survey"]["tools_contradicted"]
    return [figure[name] for name in ("present", "absent", "not_observable")]


def corrections(office):
    return sum(link.body["kind"] == "correction" for link in read_log(office.stores))


def test_a_held_draft_is_sealed_only_when_asked_and_judged(office):
    plan = office.draft(W10, flawed(REPO))
    assert seal_if_allowed(office.stores, plan, None, office.now) is None
    with pytest.raises(AwaitsReview, match="nobody has judged 1 finding"):
        office.publish(plan)
    assert not office.stores.public.keys("weeks")
    office.judge(*office.items(W10), "confirmed")
    with pytest.raises(Outage, match="judged or withdrawn after the draft"):
        seal_if_allowed(office.stores, plan, Approval(), office.now)
    office.publish(plan)
    assert buckets(office, W10) == [1, 0, 0]
    assert office.figures(W10)["survey_counts"]["review"]["confirmed"] == 1


@pytest.mark.parametrize("judgement", ["harmless", "wrong"])
def test_what_is_set_aside_is_not_clean_needs_no_notice_and_blocks_no_release(office, judgement):
    plan = office.draft(W10, flawed(REPO), clean("acme/quokka"))
    assert office.judge(*office.items(W10), judgement).withdrawn == []
    office.publish(plan)
    office.run(W11, flawed(REPO), clean("acme/quokka"))
    for week in (W10, W11):
        assert buckets(office, week) == [0, 1, 1]
        assert office.figures(week)["survey_counts"]["review"][judgement] == 1
        office.release(week)
    assert (office.entry().state, office.says("numbat"), corrections(office)) == ("set_aside", False, 0)
    office.verify()


def test_setting_aside_what_was_counted_is_a_withdrawal(office):
    office.run(W10, flawed(REPO))
    office.draft(W11, flawed(REPO))
    assert len(office.judge(*office.items(W11), "wrong").withdrawn) == 1
    assert (office.entry().state, corrections(office)) == ("withdrawn", 1)
    with pytest.raises(CensusError, match="cannot be taken back"):
        office.judge(*office.items(W11), "confirmed")


def test_a_withdrawn_finding_is_counted_in_no_later_week_or_revision(office):
    office.run(W10, flawed(REPO))
    office.record(REPO, "withdrawn")
    office.run(W10, flawed(REPO), revision=2)
    office.run(W11, flawed(REPO))
    assert [buckets(office, W10, 2), buckets(office, W11), corrections(office)] == [[0, 0, 1], [0, 0, 1], 1]


def test_a_judgement_lasts_while_the_code_only_moves_and_ends_when_the_finding_changes(office):
    office.draft(W10, flawed(REPO))
    office.judge(*office.items(W10), "harmless")
    moved, changed = (tool("peek_state", own="file_write") for _ in range(2))
    moved["effects"][0] |= {"line": 70, "text": 'open( target, "w" )'}
    changed["effects"][0]["text"] = "open(anywhere, 'w')"
    office.run(W11, flawed(REPO, moved))
    office.run(W12, flawed(REPO, changed))
    assert [item.judged for week in (W11, W12) for item in office.items(week)] == ["harmless", None]
    assert (buckets(office, W12), office.entry().state) == ([1, 0, 0], "new")


def test_a_line_is_closed_by_its_judgement_and_keeps_its_score(office):
    lines = member(REPO, zombies=["tests: run them"])
    lines.zombies["findings"].append({**lines.zombies["findings"][0], "state": "review", "scope": ""})
    office.run(W10, lines)
    (item,) = office.items(W10)
    with pytest.raises(CensusError, match="same_rule, other_rule"):
        office.judge(item, "confirmed")
    office.judge(item, "same_rule")
    office.run(W11, lines)
    before, after = (office.figures(week)["index"] for week in (W10, W11))
    assert (before["review"]["unjudged"], after["review"]["same_rule"]) == (1, 1)
    assert before["scores"] == after["scores"]


@pytest.mark.parametrize(
    ("now", "why"),
    [
        (tool("peek_state"), "effect_removed"),
        (tool("peek_state", claim="writes"), "claim_corrected"),
        (tool("peek_state", claim="none"), "claim_dropped"),
        (tool("peek_state") | {"spared_by": ["scratch_target"]}, "exempt"),
        (tool("peek_state") | {"deep_verdict": "not_observable"}, "unknown"),
        (tool("other"), "tool_gone"),
    ],
)
def test_the_review_says_what_is_new_and_why_a_finding_is_gone(office, now, why):
    office.run(W10, flawed(REPO), flawed("acme/quokka"))
    office.draft(W11, flawed(REPO, now), flawed("acme/quokka"), flawed("acme/bilby"))
    review = review_of(office.stores, newest_record(office.stores, W11), office.now)
    assert [item.repository.name for item in review.items if item.id in review.new] == ["acme/bilby"]
    assert [(change.repo, change.why) for change in review.gone] == [(REPO, why)]


def test_nobody_is_to_be_told_of_what_only_a_draft_has_found(office):
    plan = office.draft(W10, flawed(REPO))
    assert without_drafts_only(office.stores, office.entries()) == []
    discard(office.stores, plan.edition, office.now)
    assert without_drafts_only(office.stores, office.entries()) == []
    office.run(W10, flawed(REPO))
    assert len(without_drafts_only(office.stores, office.entries())) == 1
