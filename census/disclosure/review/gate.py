"""The one gate between a draft and its seal, which the commands, the schedule and Dagster's UI all pass."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from census.basics.store import Store
from census.basics.text import count
from census.disclosure.ledger.entry import Entry
from census.disclosure.review.items import Item, Review, unjudged_tools
from census.editions.plan import Plan, current_plan, replace_plan
from census.editions.record import SealedWeek, is_sealed
from census.editions.stores import Stores
from census.errors import AwaitsReview, Outage
from census.publication import log
from census.publication.drafts import load_draft, no_draft, seal
from census.weeks import Edition


class Approval(NamedTuple):
    """A person has asked for the edition to be published."""

    unjudged: bool = False
    """Whether it may go out with findings that nobody has judged."""


def hold(private: Store, plan: Plan) -> Plan:
    """Make the edition wait for a person. That lasts until it is published or discarded, whoever runs it."""
    if plan.review or is_sealed(private, plan.edition):
        return plan
    return replace_plan(private, replace(plan, review=True))


def is_waiting(private: Store, plan: Plan) -> bool:
    """Whether the edition is held, and has a draft that passed every check."""
    draft = load_draft(private, plan.edition) if plan.review else None
    return draft is not None and not any(draft.faults.values())


def without_drafts_only(stores: Stores, entries: list[Entry]) -> list[Entry]:
    """Leave out what only a waiting or discarded draft has found. Nobody is to be told of that yet."""
    published = log.latest_editions(log.read_log(stores))
    weeks = {week for entry in entries for week in entry.weeks}
    drafts = {
        week
        for week in weeks - published.keys()
        if not (plan := current_plan(stores.private, week)) or plan.review
    }
    return [entry for entry in entries if entry.ever_notified or entry.weeks - drafts]


def seal_if_allowed(
    stores: Stores, plan: Plan, approval: Approval | None, now: datetime
) -> SealedWeek | None:
    """Seal the edition, or return None if it has to wait for an approval."""
    edition = plan.edition
    if draft := load_draft(stores.private, edition):
        if approval is None and plan.review and not any(draft.faults.values()):
            return None
        review, items = Review.open(stores, now), list[Item]()
        for member in draft.record.members:
            if review.judged(edition.week, member) != member:
                raise Outage(
                    f"A finding was judged or withdrawn after the draft of {edition} was made.",
                    "Run it again from `draft` on, as the job publish_week and `census publish` do.",
                )
            items += review.of(edition.week, member)
        if approval:
            require_judged(edition, items, approval)
    elif approval is None and plan.review and not is_sealed(stores.private, edition):
        raise no_draft(edition)  # One that another run finishes just now must not slip through.
    return seal(stores, edition)


def require_judged(edition: Edition, items: list[Item], approval: Approval) -> None:
    if (unjudged := unjudged_tools(items)) and not approval.unjudged:
        raise AwaitsReview(
            f"{edition} is not published: nobody has judged {count(len(unjudged), 'finding')}.",
            f"`census review list {edition.week}` shows what is left. To publish all the same, add "
            "--unjudged, or set `unjudged` in Dagster.",
        )
