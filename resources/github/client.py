"""GET requests to GitHub, one at a time, within its rate limits. There is no other method."""

import contextlib
import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_chain, wait_fixed

from census import __version__
from census.errors import Outage
from resources.retry_after import LONGEST_WAIT, stated_wait

API_VERSION = "2026-03-10"
BRIEF_WAIT = 65
"""A caller that can do without an answer waits out a limit of a minute, and not one of an hour."""

_FAULT_WAITS = wait_chain(*map(wait_fixed, (0.5, 1, 3)))  # after a dropped connection or a 5xx
_LIMIT_TRIES = 8
_GLANCE_SECONDS = 10
_RESUME = "Run it again later: the replies so far are kept."


class RateLimited(Outage):
    """The limit does not lift within the time that the caller would wait."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    next_page: str | None = None  # the address that its Link header gives

    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def field(self, name: str) -> Any:
        document = self.json()
        return document.get(name) if isinstance(document, dict) else None


class GitHub:
    def __init__(
        self,
        api: str,
        token: str | None = None,
        progress: Callable[[str], None] = lambda _: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"agent-census/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        if token:
            headers["Authorization"] = f"Bearer {token}"
        # A renamed repository answers 301. httpx drops the token if a redirect leaves the host.
        self._http = httpx.Client(base_url=api, headers=headers, follow_redirects=True)
        self._api, self.has_token = api, bool(token)
        self._progress, self._sleep = progress, sleep
        self._quiet_until = -math.inf

    def close(self) -> None:
        self._http.close()

    def require_access(self) -> None:
        """Fail now if GitHub cannot be reached or rejects the token. This request counts against no limit."""
        self.get("/rate_limit")

    def get(
        self, path: str, params: Mapping[str, str | int] | None = None, longest_wait: float = LONGEST_WAIT
    ) -> Reply:
        """Return any answer but a rate limit, a server fault or a rejected token."""
        reply = self._get(path, params, longest_wait, with_token=self.has_token)
        if self.has_token and reply.status == 403 and not reply.field("block"):
            # An organisation's IP allow list refuses a token, and shows its public repositories without.
            # The limit without a token is another one, and must not hold up the requests that have a token.
            with contextlib.suppress(RateLimited):
                anonymous = self._get(path, params, BRIEF_WAIT, with_token=False)
                return reply if anonymous.status == 401 else anonymous
        return reply

    def pages(self, path: str, params: Mapping[str, str | int]) -> Iterator[Reply]:
        """Yield each page of a listing. Only the Link header says whether there is another."""
        yield (reply := self.get(path, params))
        while link := reply.next_page:
            if link.startswith(f"{self._api}/"):
                reply = self.get(link)
            else:
                # Behind a proxy the link names another host, which must not get the token.
                reply = self.get(path, dict(httpx.URL(link).params))
            yield reply

    def glance(self, path: str) -> Reply | None:
        """Ask once and briefly, for a caller that goes on offline. None if GitHub gives no answer now.

        After a silence or a limit, nothing is asked for a while: the next caller would only wait again.
        """
        if time.monotonic() < self._quiet_until:
            return None
        with contextlib.suppress(httpx.RequestError):
            for with_token in dict.fromkeys((self.has_token, False)):
                response = self._http.send(self._request(path, None, with_token, _GLANCE_SECONDS))
                reply = Reply(response.status_code, response.content)
                if _limit_wait(reply, response.headers, 0) is not None:
                    break
                # What is public needs no token, so one that is stale or refused is left out.
                if not (with_token and reply.status in (401, 403)):
                    return reply
        self._quiet_until = time.monotonic() + BRIEF_WAIT
        return None

    def _get(
        self, path: str, params: Mapping[str, str | int] | None, longest_wait: float, *, with_token: bool
    ) -> Reply:
        for tries in range(_LIMIT_TRIES):
            response = self._send(path, params, with_token)
            reply = Reply(response.status_code, response.content, response.links.get("next", {}).get("url"))
            if reply.status == 401 and with_token == self.has_token:
                cause = "rejected GITHUB_TOKEN" if self.has_token else "asks for a token"
                raise Outage(
                    f"GitHub {cause} (401).", "Set GITHUB_TOKEN to a valid token. It needs no scope."
                )
            wait = _limit_wait(reply, response.headers, tries)
            if wait is None:
                return reply
            if wait > longest_wait:
                break
            hint = "" if self.has_token else " A GITHUB_TOKEN raises the limit."
            self._progress(f"GitHub's rate limit is reached: waiting {wait:.0f} s.{hint}")
            self._sleep(wait)
        raise RateLimited("GitHub's rate limit did not lift.", _RESUME)

    def _request(
        self, path: str, params: Mapping[str, str | int] | None, with_token: bool, seconds: float = 60
    ) -> httpx.Request:
        request = self._http.build_request("GET", path, params=params, timeout=seconds)
        if not with_token:
            request.headers.pop("Authorization", None)
        return request

    def _send(self, path: str, params: Mapping[str, str | int] | None, with_token: bool) -> httpx.Response:
        retrying = Retrying(
            self._sleep, stop_after_attempt(4), _FAULT_WAITS, retry_if_exception_type(Outage), reraise=True
        )
        return retrying(self._send_once, self._request(path, params, with_token))

    def _send_once(self, request: httpx.Request) -> httpx.Response:
        try:
            response = self._http.send(request)
        except httpx.RequestError as error:
            raise Outage(
                f"Cannot reach GitHub at {self._api}: {error or type(error).__name__}.",
                "Check the network, the proxy settings and CENSUS_GITHUB_API, then run it again.",
            ) from None
        if response.status_code >= 500:
            raise Outage(f"GitHub keeps failing with status {response.status_code}.", _RESUME)
        return response


def _limit_wait(reply: Reply, headers: httpx.Headers, tries: int) -> float | None:
    """Seconds to wait, or None if the reply is no rate limit: a blocked repository answers 403 too."""
    if reply.status not in (403, 429) or reply.field("block"):
        return None
    if (seconds := stated_wait(headers)) is not None:
        # The floor grows, so that a reset which is wrongly in the past does not use up the tries at once.
        return max(seconds, 1 << tries)
    if reply.status == 429 or "rate limit" in str(reply.field("message")).lower():
        return min(60.0 * (1 << tries), 900.0)
    return None
