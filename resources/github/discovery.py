"""Searching GitHub for each stratum of a frame.

A search gives at most 1,000 results. One that has more is split by stars, and then by the day of creation,
until every part fits. The walk depends on the replies alone, so a resumed one finds them all in the store.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from census.cohort.addresses import github_key
from census.cohort.candidates import Candidate
from census.cohort.frame import Frame
from census.errors import Outage
from census.weeks import timestamp
from resources.github.client import Reply
from resources.github.replies import StoredReplies

RESULT_CAP = 1_000
PAGE_SIZE = 100

_PAGE_TRIES = 3  # GitHub cuts a slow search short, and often finishes it the next time
_NARROWINGS = 2  # how often a search that stays incomplete is split before its partial result is taken
_FIRST_DAY = date(2007, 1, 1)


class Found(NamedTuple):
    candidates: list[Candidate]
    incomplete_queries: int


class _Page(NamedTuple):
    total: int
    incomplete: bool
    candidates: list[Candidate]


@dataclass(frozen=True)
class _Slice:
    """A part of one stratum. None leaves a range open."""

    query: str
    min_stars: int
    max_stars: int | None = None
    first_day: date | None = None
    last_day: date | None = None

    def __str__(self) -> str:
        # Without fork:true GitHub leaves forks out, and their exclusion could not be recorded.
        terms = [self.query, "fork:true", f"stars:{_range(self.min_stars, self.max_stars)}"]
        if self.first_day:
            terms.append(f"created:{_range(self.first_day, self.last_day)}")
        return " ".join(terms)

    def halves(self, most_stars: int, today: date) -> list["_Slice"]:
        """Two slices that cover this one, or none if it cannot be split."""
        if self.min_stars != self.max_stars:
            top = max(self.min_stars, min(most_stars, self.max_stars or most_stars))
            # Stars have a long tail, so the geometric middle splits them more evenly.
            middle = math.isqrt(self.min_stars * top)
            return [replace(self, min_stars=middle + 1), replace(self, max_stars=middle)]
        first, last = self.first_day or _FIRST_DAY, self.last_day or today
        if first >= last:
            return []
        day = first + (last - first) // 2
        return [
            replace(self, first_day=day + timedelta(days=1)),
            replace(self, first_day=first, last_day=day),
        ]


def search_frame(replies: StoredReplies, frame: Frame, today: date, progress: Callable[[str], None]) -> Found:
    found: dict[str, Candidate] = {}
    incomplete = 0
    for n, stratum in enumerate(frame["strata"], 1):
        own: dict[str, Candidate] = {}
        incomplete += _search(replies, _Slice(stratum["query"], frame["min_stars"]), today, own, _NARROWINGS)
        # Keyed by id: a repository that was renamed between two replies is one, under its newer name.
        for key, candidate in own.items():
            if candidate.private:
                continue  # Only the token has found it, so it is in no count.
            found[key] = replace(candidate, strata=[*found.get(key, candidate).strata, stratum["name"]])
        progress(f"Searched stratum {n} of {len(frame['strata'])}: {len(found):,} found so far.")
    return Found(sorted(found.values(), key=lambda candidate: candidate.key), incomplete)


def candidate_of(item: Any) -> Candidate:
    """Raises KeyError, TypeError or ValueError unless `item` is one of GitHub's repository objects."""
    name, url = item["full_name"], item["clone_url"]
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", name) or not re.fullmatch(r"https?://[!-~]+", url):
        raise ValueError("not a repository's name and address")
    licence = item.get("license")
    return Candidate(
        key=github_key(int(item["id"])),
        name=name.lower(),
        url=url,
        github_id=int(item["id"]),
        stars=int(item["stargazers_count"]),
        license=(licence.get("spdx_id") or "NOASSERTION") if licence else "",
        fork=bool(item["fork"]),
        archived=bool(item["archived"]),
        private=bool(item.get("private")) or item.get("visibility") not in (None, "public"),
        created_at=timestamp(datetime.fromisoformat(item["created_at"])),
    )


def _search(
    replies: StoredReplies, part: _Slice, today: date, found: dict[str, Candidate], narrowings: int
) -> int:
    """Add a slice's repositories to `found`, and return how many of its searches stayed incomplete."""
    pages = [_page(replies, part, 1)]
    total = pages[0].total
    halves = part.halves(max((c.stars or 0 for c in pages[0].candidates), default=0), today)
    if total > RESULT_CAP and halves:
        return sum(_search(replies, half, today, found, narrowings) for half in halves)

    while _has_next(pages):
        pages.append(_page(replies, part, len(pages) + 1))
    own = {candidate.key: candidate for page in pages for candidate in page.candidates}
    found.update(own)
    # Repositories with equal stars can change places between two pages, so that one is on neither.
    if len(own) >= min(page.total for page in pages) and not any(page.incomplete for page in pages):
        return 0
    if narrowings and halves:
        return sum(_search(replies, half, today, found, narrowings - 1) for half in halves)
    return 1


def _has_next(pages: list[_Page]) -> bool:
    """A short page is not the last one: the total says how much is to come, and it may have grown."""
    last, room = pages[-1], len(pages) * PAGE_SIZE
    seen = sum(len(page.candidates) for page in pages)
    is_short = len(last.candidates) > 0 and seen < last.total and not last.incomplete
    return room < RESULT_CAP and (room < last.total or is_short)


def _page(replies: StoredReplies, part: _Slice, number: int) -> _Page:
    params: dict[str, str | int] = {
        "q": str(part),
        "sort": "stars",
        "order": "desc",
        "per_page": PAGE_SIZE,
        "page": number,
    }
    tries = []
    for occasion in range(_PAGE_TRIES):
        tries.append(_parsed(replies.get("/search/repositories", params, occasion, _parsed)))
        if not tries[-1].incomplete:
            return tries[-1]
    return _Page(max(page.total for page in tries), True, [c for page in tries for c in page.candidates])


def _parsed(reply: Reply) -> _Page:
    if reply.status == 422:
        raise Outage("GitHub refuses one of the frame's searches (422).", "Check the searches in the frame.")
    try:
        if reply.status == 200:
            body = reply.json()
            candidates = [candidate_of(item) for item in body["items"]]
            return _Page(int(body["total_count"]), bool(body["incomplete_results"]), candidates)
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise Outage(
        f"The answer to a search (status {reply.status}) is not a list of repositories.",
        "Check CENSUS_GITHUB_API, the proxy settings and the token's access, then run it again.",
    )


def _range(low: object, high: object | None) -> str:
    return f">={low}" if high is None else f"{low}..{high}"
