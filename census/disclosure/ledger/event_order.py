"""Keeping the events of the ledger and the consent record in order of time.

A notice that is dated by a clock which has fallen back would start a response period that is over already.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from census.errors import Refused
from census.signing.chain import Link
from census.weeks import timestamp

TOLERANCE = timedelta(hours=2)
"""Machines' clocks differ, and a command may wait for an hour on GitHub after it has read its clock."""

NEW_CLOCK = "new_clock"
"""A `reset` with this field says that the dates before it were wrong."""

# Nothing may stand in the way of an event that shuts a gate, not even a wrong clock.
_SHUT_A_GATE = ("disputed", "withdrawn", "revoked", "lapsed")
_OPEN_NO_GATE = ("observed", "weekly_changes", "judged", "reset")


def newest_date(chains: Iterable[Sequence[Link]]) -> datetime | None:
    """Return the latest date of any event, leaving out those that were declared to be wrongly dated."""
    dates = []
    for links in chains:
        for link in reversed(links):
            dates.append(datetime.fromisoformat(link.body["at"]))
            if link.body.get(NEW_CLOCK):
                break
    return max(dates, default=None)


def clock_fault(chains: Iterable[Sequence[Link]], now: datetime) -> Refused | None:
    newest = newest_date(chains)
    if newest is None or now >= newest - TOLERANCE:
        return None
    return Refused(
        f"The clock says {timestamp(now)}, but an event is already recorded at {timestamp(newest)}.",
        "Set the clock right. Only if that event's date is the wrong one, run "
        "`census ledger reanchor --dates-were-wrong`, which voids every notice and consent.",
    )


def in_order(chains: Sequence[Sequence[Link]], body: Mapping[str, object]) -> Mapping[str, object]:
    """Return the event as it may be appended, or refuse it because it is dated long before the others."""
    at = datetime.fromisoformat(str(body["at"]))
    if body["kind"] in _OPEN_NO_GATE or (fault := clock_fault(chains, at)) is None:
        return body
    if body["kind"] not in _SHUT_A_GATE:
        raise Refused(f"Nothing was recorded. {fault.cause}", fault.next_step)
    # With its early date, a revocation would not outrank an older request to be listed.
    return {**body, "at": timestamp(newest_date(chains) or at)}
