"""A week's review as a person sees it: its items, which of them are new, and what has gone."""

from datetime import datetime
from typing import NamedTuple

from census.disclosure.review.changes import FindingChange, changes_between
from census.disclosure.review.counted import counting_editions
from census.disclosure.review.items import Item, Review
from census.editions.record import WeekRecord
from census.editions.stores import Stores
from census.publication.editions_of_week import record_before
from census.weeks import Edition, Week


class WeekReview(NamedTuple):
    items: list[Item]
    since: Week | None  # the published week with which it is compared
    new: set[str]  # the ids of the items that that week lacks
    gone: list[FindingChange]
    counted: dict[str, list[Edition]]  # the sealed editions that count an item, by its id


def review_of(stores: Stores, record: WeekRecord, now: datetime) -> WeekReview:
    review = Review.open(stores, now)
    items, before = review.items(record), record_before(stores, record.edition.week)
    new = {item.id for item in items}
    counted = counting_editions(stores, review, items)
    if before is None:
        return WeekReview(items, None, new, [], counted)
    new -= {item.id for item in review.items(before)}
    gone = changes_between(review.ledger, before, record).lost
    return WeekReview(items, before.edition.week, new, gone, counted)
