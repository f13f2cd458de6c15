"""Cloning the members of a cohort and pinning them. A week's pins are kept, and outlast its revisions."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from census.basics.hashes import file_name
from census.basics.store import Store, write_once
from census.cohort.addresses import github_id, github_key, is_local
from census.editions.members import Member, Unread
from census.editions.plan import Plan
from census.errors import Outage
from census.formats import documents
from census.formats.private import Pin
from census.weeks import timestamp
from resources.github import GitHub
from resources.github.client import BRIEF_WAIT
from resources.github.replies import StoredReplies
from resources.github.repository_lookup import locate, locate_by_search
from resources.publicity import Stranger, by_api
from resources.readers import Readers, Task
from resources.readings import reading_key
from resources.retry_after import LONGEST_WAIT

_FEW_LOOKUPS = 10
_NOT_PUBLIC = "It is not public."


def pin_members(
    private: Store, github: GitHub, readers: Readers, plan: Plan, members: Sequence[Member], now: datetime
) -> list[Member]:
    """Return each member with its pin, or with the reason why it has none.

    After a day, or for a guest, a name may have passed to another repository, which must not be read in its
    place. Otherwise GitHub is asked only about the failures: without a token it answers 60 times an hour.

    A pin is made only while its repository is public, and nothing but a pin's history is ever read.
    """
    pins = _Pins(private, github, readers, plan, members, now)
    stored = [pinned for member in members if (pinned := pins.stored(member))]
    done = {member.key: member for member in pins.still_readable(stored)}
    todo = [member for member in members if member.key not in done]
    trusted = [member for member in todo if not member.guest and plan.planned_on == pins.today]
    doubted = [member for member in todo if not member.guest and plan.planned_on != pins.today]
    guests = pins.located_guests([member for member in todo if member.guest])
    done |= pins.cloned([*pins.all_located(doubted), *guests, *trusted])
    lost = [member for member in todo if done[member.key].unread in ("gone", "blocked", "unreachable")]
    done |= pins.cloned(pins.moved(lost, done))
    return [done[member.key] for member in members]


class _Pins:
    def __init__(
        self,
        private: Store,
        github: GitHub,
        readers: Readers,
        plan: Plan,
        members: Sequence[Member],
        now: datetime,
    ) -> None:
        self._private, self._github, self._readers, self._plan = private, github, readers, plan
        self.today = timestamp(now)[:10]
        # By the address that was discovered, also where the repository has moved since.
        folder = f"pins/{plan.edition.week}"
        self._keys = {m.key: f"{folder}/{file_name([m.key, m.url])}.json" for m in members}

    def stored(self, member: Member) -> Member | None:
        stored = self._private.get(self._keys[member.key])
        return None if stored is None else self._pinned(member, stored)

    def still_readable(self, pinned: Sequence[Member]) -> list[Member]:
        """What was read stands. What was only pinned is not read from the cache once it has been closed."""

        def is_closed(member: Member) -> bool:
            if is_local(member.url) or self._private.get(reading_key("zombies", member)) is not None:
                return False
            return stranger.can_clone(member.url) == "no"

        with Stranger() as stranger:
            return [_unread(replace(m, pin=None), "gone", _NOT_PUBLIC) if is_closed(m) else m for m in pinned]

    def all_located(self, members: Sequence[Member]) -> list[Member]:
        """Locate each member. Without a token, many are first looked for together, by searches."""
        names = {number: m.name for m in members if (number := github_id(m.key)) is not None}
        urls: dict[int, str] = {}
        if len(names) > _FEW_LOOKUPS and not self._github.has_token:
            urls = locate_by_search(self._replies(), names, self.today)
        by_key = {github_key(number): url for number, url in urls.items()}
        return [replace(m, url=by_key[m.key]) if m.key in by_key else self._located(m) for m in members]

    def located_guests(self, guests: Sequence[Member]) -> list[Member]:
        """Guests are in no figure, so the week does not depend on GitHub's word about them."""
        try:
            return self.all_located(guests)
        except Outage as outage:
            return [_unread(m, "unreachable", outage.cause) if github_id(m.key) else m for m in guests]

    def moved(self, members: Sequence[Member], failed: Mapping[str, Member]) -> list[Member]:
        """Return those of the members that could not be cloned about which GitHub has news."""
        news = []
        # Each of them has a reason already, so a better one is not worth an hour's wait, or the week.
        with contextlib.suppress(Outage):
            for member in members:
                located = self._located(member, BRIEF_WAIT)
                if located.unread or located.url != failed[member.key].url:
                    news.append(located)
                elif failed[member.key].unread == "gone" and self._is_unconfirmed(member):
                    detail = f"GitHub's API has it. {failed[member.key].detail}"
                    news.append(_unread(located, "unreachable", detail))
        return news

    def _is_unconfirmed(self, member: Member) -> bool:
        """On the configured host, "gone" is the API's word already, and newer than any stored reply."""
        return github_id(member.key) is not None and not self._readers.github_host.serves(member.url)

    def _located(self, member: Member, longest_wait: float = LONGEST_WAIT) -> Member:
        """Return the member at the address that GitHub now gives for its id, or unread if there is none."""
        if (number := github_id(member.key)) is None:
            return member
        url, unread = locate(self._replies(), number, member.name, self.today, longest_wait)
        return replace(member, url=url) if url else _unread(member, unread, "GitHub's API says so.")

    def _replies(self) -> StoredReplies:
        return StoredReplies(self._github, self._private, self._plan.discovery_id)

    def cloned(self, members: Iterable[Member]) -> dict[str, Member]:
        """Clone each readable member, and return all members by key."""
        with Stranger() as stranger:
            done = {member.key: self._if_public(stranger, member) for member in members}
        wanted = [member for member in done.values() if not member.unread]
        cut_off = int(self._plan.edition.week.cut_off.timestamp())
        for n, answer in self._readers.ask_all_aloud("Cloned", [Task("pin", m.url, cut_off) for m in wanted]):
            member = wanted[n]
            if answer.unread:
                done[member.key] = _unread(member, answer.unread, answer.detail)
            else:
                pin = documents.dump(Pin(member.url, answer.value))
                done[member.key] = self._pinned(
                    member, write_once(self._private, self._keys[member.key], pin)
                )
        return done

    def _if_public(self, stranger: Stranger, member: Member) -> Member:
        """Git gets the token, which may open private repositories. Without one, the clone is the test."""
        name = self._readers.github_host.name_of(member.url)
        if member.unread or name is None or not self._github.has_token:
            return member
        if (for_strangers := stranger.can_clone(member.url)) == "yes":
            return member
        try:
            # This reply is not stored, since a repository can be closed between two runs of one day.
            reply = self._github.get(f"/repos/{name}")
        except Outage as outage:
            if for_strangers == "unknown":
                raise
            detail = f"The API could not confirm that it is gone: {outage.cause}"
            return _unread(member, "unreachable", detail)
        if (publicity := by_api(reply)) == "yes":
            return member
        if reply.status in (403, 451):
            return _unread(member, "blocked", "GitHub's API says so.")
        if publicity == "no":
            return _unread(member, "gone", _NOT_PUBLIC)
        return _unread(member, "unreachable", "GitHub does not say whether it is public.")

    def _pinned(self, member: Member, stored: bytes) -> Member:
        pinned = documents.load(Pin, stored, self._keys[member.key])
        return replace(member, url=pinned.url, pin=pinned.pin)


def _unread(member: Member, reason: Unread | None, detail: str) -> Member:
    return replace(member, zombies_unread=reason, tools_unread=reason, detail=detail)
