"""Keeping the events of the ledger and the consent record in order of time.

A notice that is dated by a clock which has fallen back would start a response period that is over already.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from census.errors import Refused
from census.formats.events import (
    Disputed,
    Event,
    Judged,
    Lapsed,
    Observed,
    Reanchored,
    Reset,
    Revoked,
    WeeklyChanges,
    Withdrawn,
)
from census.weeks import timestamp

TOLERANCE = timedelta(hours=2)
"""Machines' clocks differ, and a command may wait for an hour on GitHub after it has read its clock."""

# Nothing may stand in the way of an event that shuts a gate, not even a wrong clock.
_SHUT_A_GATE = (Disputed, Withdrawn, Revoked, Lapsed)
_OPEN_NO_GATE = (Observed, WeeklyChanges, Judged, Reset, Reanchored)


def newest_date(chains: Iterable[Sequence[Event]]) -> datetime | None:
    """Return the latest date of any event, leaving out those that were declared to be wrongly dated."""
    dates = []
    for events in chains:
        for event in reversed(events):
            dates.append(event.time)
            if isinstance(event, Reset) and event.new_clock:
                break
    return max(dates, default=None)


def clock_fault(chains: Iterable[Sequence[Event]], now: datetime) -> Refused | None:
    newest = newest_date(chains)
    if newest is None or now >= newest - TOLERANCE:
        return None
    return Refused(
        f"The clock says {timestamp(now)}, but an event is already recorded at {timestamp(newest)}.",
        "Set the clock right. Only if that event's date is the wrong one, run "
        "`census ledger reanchor --dates-were-wrong`, which voids every notice and consent.",
    )


def in_order(chains: Sequence[Sequence[Event]], event: Event) -> Event:
    """Return the event as it may be appended, or refuse it because it is dated long before the others."""
    if isinstance(event, _OPEN_NO_GATE) or (fault := clock_fault(chains, event.time)) is None:
        return event
    if not isinstance(event, _SHUT_A_GATE):
        raise Refused(f"Nothing was recorded. {fault.cause}", fault.next_step)
    # With its early date, a revocation would not outrank an older request to be listed.
    return replace(event, at=timestamp(newest_date(chains) or event.time))
