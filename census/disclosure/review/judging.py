"""Finding an item of a review by its id, and recording what a person says of it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from census.disclosure.ledger.audit_chains import LEDGER, Attribution, AuditChains
from census.disclosure.ledger.entry import Entry
from census.disclosure.ledger.events import is_entry_id
from census.disclosure.ledger.findings import signature
from census.disclosure.ledger.lost_editions import is_kept
from census.disclosure.ledger.replay import Ledger
from census.disclosure.review.items import ITEM_PATTERN, Item, Review, ToolItem
from census.editions.judgements import LINE_JUDGEMENTS, SET_ASIDE, TOOL_JUDGEMENTS
from census.editions.plan import planned_weeks
from census.editions.record import load_record
from census.editions.stores import Stores
from census.errors import Nameless, Refused
from census.publication import log
from census.publication.editions_of_week import editions_so_far, readable_record
from census.weeks import Week

_LISTS_THEM = "`census review list WEEK` shows the ids."


class JudgementResult(NamedTuple):
    items: list[Item]
    withdrawn: list[Entry]


def find_items(stores: Stores, review: Review, ids: Sequence[str]) -> list[Item]:
    """Return each item as the newest edition that has it shows it. An entry's id stands for its finding."""
    wanted = list(dict.fromkeys(id_.strip().lower() for id_ in ids))
    if not all(re.fullmatch(ITEM_PATTERN, id_) or is_entry_id(id_) for id_ in wanted):
        raise Nameless("That is not the id of an item, such as f-0123456789.", _LISTS_THEM)
    found: dict[str, Item] = {}
    for item in _newest_first(stores, review):
        entries = item.entries if isinstance(item, ToolItem) else []
        for id_ in {item.id, *(entry.id for entry in entries)}.intersection(wanted):
            found.setdefault(id_, item)
        if len(found) == len(wanted):
            return list({found[id_].id: found[id_] for id_ in wanted}.values())
    missing = ", ".join(id_ for id_ in wanted if id_ not in found)
    raise Nameless(f"No draft and no published week has {missing}.", _LISTS_THEM)


def judge(stores: Stores, ids: Sequence[str], judgement: str, attribution: Attribution) -> JudgementResult:
    """Record one judgement of some items, in one event. Setting aside what was counted withdraws it."""
    chains, withdrawn = AuditChains.open(stores), list[str]()

    def decide() -> dict[str, object] | None:
        review = Review(stores, Ledger(chains, attribution.at))
        items = find_items(stores, review, ids)
        for item in items:
            _require_fit(item, judgement)
        withdrawn[:] = _to_withdraw(stores, review, items, judgement)
        if not withdrawn and all(item.judged == judgement for item in items):
            return None
        return attribution.body("judged", judgement=judgement, items=_stored(items), withdrawn=withdrawn)

    chains.append(LEDGER, decide)
    after = Review(stores, Ledger(chains, attribution.at))
    return JudgementResult(find_items(stores, after, ids), [after.ledger.entries[id_] for id_ in withdrawn])


def would_withdraw(stores: Stores, ids: Sequence[str], judgement: str, now: datetime) -> bool:
    review = Review.open(stores, now)
    return bool(_to_withdraw(stores, review, find_items(stores, review, ids), judgement))


def _to_withdraw(stores: Stores, review: Review, items: Sequence[Item], judgement: str) -> list[str]:
    tools = [item for item in items if isinstance(item, ToolItem)]
    counted = _counted(stores, review, tools) if judgement in SET_ASIDE else []
    return [entry.id for item in counted for entry in item.entries if not entry.withdrawn]


def _newest_first(stores: Stores, review: Review) -> Iterator[Item]:
    published = log.latest_editions(log.read_log(stores))
    for week in sorted({*planned_weeks(stores.private), *published, *review.ledger.digests}, reverse=True):
        for edition in reversed(editions_so_far(stores, week)):
            if record := readable_record(stores, edition):
                yield from (item for member in record.members for item in review.of(week, member))


def _require_fit(item: Item, judgement: str) -> None:
    fitting = TOOL_JUDGEMENTS if isinstance(item, ToolItem) else LINE_JUDGEMENTS
    if judgement not in fitting:
        raise Nameless(
            f"{item.id} is a {item.kind}, and nothing was recorded.",
            f"Judge it as one of: {', '.join(fitting)}.",
        )
    if not isinstance(item, ToolItem):
        return
    if not item.entries:
        raise Nameless(f"{item.id} has no ledger entry.", f"Run `census ledger open {item.week}` first.")
    if judgement not in SET_ASIDE and all(entry.withdrawn for entry in item.entries):
        raise Refused(f"{item.id} is withdrawn, and a withdrawal cannot be taken back.")


def _counted(stores: Stores, review: Review, items: Sequence[ToolItem]) -> list[ToolItem]:
    """Return the items that a sealed edition counts. One whose record is lost may have counted any."""
    weeks_of = {item.id: {week for entry in item.entries for week in entry.weeks} for item in items}
    published, counted = log.editions(log.read_log(stores)), set[str]()
    for week in set[Week]().union(*weeks_of.values()):
        for edition in editions_so_far(stores, week):
            if edition in published and not is_kept(stores, edition):
                counted.update(id_ for id_, weeks in weeks_of.items() if week in weeks)
            elif record := load_record(stores.private, edition):
                counted.update(
                    item.id
                    for member in record.cohort
                    for item in review.of(week, member)
                    if isinstance(item, ToolItem)
                    and member.tool_judgements.get(item.position) not in SET_ASIDE
                )
    return [item for item in items if item.id in counted]


def _stored(items: Sequence[Item]) -> list[dict[str, object]]:
    return [
        {"id": item.id, "entries": [entry.id for entry in item.entries], "signature": signature(item.tool)}
        if isinstance(item, ToolItem)
        else {"id": item.id}
        for item in items
    ]
