"""The one gate between a draft and its seal, which the commands, the schedule and Dagster's UI all pass."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from census.basics.store import Store
from census.basics.text import count
from census.cohort.candidates import load_discovery
from census.disclosure.review.items import Item, Review, unjudged_tools
from census.disclosure.review.judging import withdraw_overtaken
from census.editions.plan import Plan, replace_plan, review_wish_key
from census.editions.record import SealedWeek, is_sealed
from census.editions.stores import Stores
from census.errors import AwaitsReview, CensusError, Outage
from census.publication.drafts import load_draft, no_draft, seal
from census.weeks import Edition, Week


class Approval(NamedTuple):
    """A person has asked for the edition to be published."""

    unjudged: bool = False
    """Whether it may go out with findings that nobody has judged."""


def ask_for_review(private: Store, week: Week) -> None:
    """Note the wish before the week has a plan to hold, so that it outlasts a run that fails on its list."""
    private.put(review_wish_key(week), b"This week is to wait for its review.\n")


def hold_if_asked(private: Store, plan: Plan) -> Plan:
    if private.get(review_wish_key(plan.edition.week)) is None:
        return plan
    held = hold(private, plan)
    private.delete(review_wish_key(plan.edition.week))
    return held


def hold(private: Store, plan: Plan) -> Plan:
    """Make the edition wait for a person. That lasts until it is published or discarded, whoever runs it."""
    if plan.review or is_sealed(private, plan.edition):
        return plan
    return replace_plan(private, replace(plan, review=True))


def is_waiting(private: Store, plan: Plan) -> bool:
    """Whether the edition is held, and has a draft that passed every check."""
    draft = load_draft(private, plan.edition) if plan.review else None
    return draft is not None and not any(draft.faults.values())


def seal_if_allowed(
    stores: Stores, plan: Plan, approval: Approval | None, now: datetime
) -> SealedWeek | None:
    """Seal the edition, or return None if it has to wait for an approval."""
    edition, draft = plan.edition, load_draft(stores.private, plan.edition)
    if draft is None and not is_sealed(stores.private, edition):
        if plan.review:  # A draft that another run finishes just now must not slip through.
            raise _overtaken(plan, f"{edition} has no draft, or a new one is being made")
        raise no_draft(edition)
    if draft:
        if approval is None and plan.review and not any(draft.faults.values()):
            return None
        discovery = load_discovery(stores.private, plan.discovery_id)
        if discovery and discovery.finished_at != draft.record.discovered_at:
            raise _overtaken(plan, f"{edition} was begun again from another list or frame")
        review, items = Review.open(stores, now), list[Item]()
        for member in draft.record.members:
            if review.judged(edition.week, member) != member:
                raise _overtaken(
                    plan, f"a finding was judged or withdrawn after the draft of {edition} was made"
                )
            items += review.of(edition.week, member)
        if approval:
            require_judged(edition, items, approval)
    record = seal(stores, edition, draft)
    withdraw_overtaken(stores, record, now)
    return record


def _overtaken(plan: Plan, why: str) -> CensusError:
    """A week that is held has not failed by this: it goes on waiting."""
    if plan.review:
        next_step = "Look at its review again, and then run the job publish_week or `census publish`."
        return AwaitsReview(f"Nothing was sealed: {why}.", next_step)
    return Outage(f"Nothing was sealed: {why}.", "Run the week again.")


def require_judged(edition: Edition, items: list[Item], approval: Approval) -> None:
    if (unjudged := unjudged_tools(items)) and not approval.unjudged:
        raise AwaitsReview(
            f"{edition} is not published: nobody has judged {count(len(unjudged), 'finding')}.",
            f"`census review list {edition.week}` shows what is left. To publish all the same, add "
            "--unjudged, or set `unjudged` in Dagster.",
        )
