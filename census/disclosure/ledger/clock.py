"""Whether a moment has really come. A clock that runs fast would end a response period or a week too early.

This machine's clock is never the only witness. A clock that has fallen back is the matter of event_order.py.
"""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta

from census.basics.store import ReadableStore
from census.disclosure.ledger.event_order import TOLERANCE
from census.editions.stores import Stores
from census.errors import Nameless, Refused
from census.publication import log
from census.weeks import timestamp

OutsideTimes = Mapping[str, datetime]
"""What other machines have just said that the time is, by their names. It is empty offline."""

GITHUB = "GitHub"
"""The only one that vouches for the clock. An S3 server may well share it, and so can only refute it."""

# How far the clock is believed, offline, past the last date that is known.
FOR_A_PERIOD = timedelta(days=8)
FOR_A_WEEK = timedelta(weeks=5)

_CONFIRMED = "clock/confirmed.txt"
_A_DAY = timedelta(days=1)
_IF_RIGHT = "Set the clock right. If it is right, say so with `census clock DATE`, giving today's date."


class DoubtfulClock(Refused, Nameless):
    """Something that cannot be undone would rest on a clock that may be fast."""


def require_not_fast(private: ReadableStore, now: datetime, outside: OutsideTimes) -> None:
    ahead_of = [source for source, time in outside.items() if now > time + TOLERANCE]
    confirmed = _confirmed(private) if ahead_of else None
    if ahead_of and not (confirmed and abs(now - confirmed) < _A_DAY):
        source = ahead_of[0]
        cause = f"The clock says {timestamp(now)}, but {source} says {timestamp(outside[source])}."
        raise DoubtfulClock(f"Nothing was done. {cause}", _IF_RIGHT)


def require_reached(
    stores: Stores, moment: datetime | None, slack: timedelta, now: datetime, outside: OutsideTimes
) -> None:
    """Stop unless something besides the clock shows that the moment has passed, give or take the `slack`.

    The ledger's dates show nothing, since a dispute is recorded whatever the clock says.
    """
    require_not_fast(stores.private, now, outside)
    if moment is None or GITHUB in outside:
        return
    published = (link.body["at"] for link in log.editions(log.read_log(stores)).values())
    dates = [*map(datetime.fromisoformat, published), *filter(None, [_confirmed(stores.private)])]
    if dates and moment > max(dates) + slack:
        raise DoubtfulClock(
            f"Nothing was done: only the clock says that {moment:%Y-%m-%d} has come. GitHub did not give the "
            f"time, and no week has been published since {max(dates):%Y-%m-%d}.",
            _IF_RIGHT,
        )


def confirm_date(stores: Stores, today: date, now: datetime) -> None:
    """Record that a person has compared the clock with a calendar, in whichever time zone."""
    if abs(today - now.astimezone(UTC).date()) > _A_DAY:
        raise Refused(f"The clock says {timestamp(now)}, which is not {today}.", "Set the clock right.")
    stores.private.put(_CONFIRMED, timestamp(now).encode())


def _confirmed(private: ReadableStore) -> datetime | None:
    stored = private.get(_CONFIRMED)
    return datetime.fromisoformat(stored.decode()) if stored else None
