"""How long an HTTP reply asks its client to wait."""

import contextlib
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

LONGEST_WAIT = 3_700
"""GitHub's longest limit resets within an hour, so nothing waits for more seconds than this."""


def stated_wait(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the headers state, or None. Their names are looked up in lower case.

    A point in time is the server's, so it is compared with the reply's own date and not with this clock.
    """
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if retry_after.isdecimal():
        return float(retry_after)
    if named := http_time(retry_after):
        until = named.timestamp()
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        until = float(reset)
    else:
        return None
    now = http_time(headers.get("date", "")) or datetime.now(UTC)
    return max(0, until - now.timestamp()) + 1


def http_time(text: str) -> datetime | None:
    """Return the time that a header gives, or None. One that names no zone is in UTC."""
    with contextlib.suppress(ValueError):
        time = parsedate_to_datetime(text)
        return time.replace(tzinfo=time.tzinfo or UTC)
    return None
