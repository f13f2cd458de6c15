"""`consent sync`: the requests in the index's issues, followed by a check of each consent's owner.

Anybody can open an issue, edit it later, and have a form put a label on it. So a request counts only with
proof of control over the repository, and only once. Errors name no repository.
"""

import base64
import contextlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple

from census.basics.text import decode
from census.cohort.addresses import GITHUB, github_id
from census.disclosure.consent.names import refresh_public
from census.disclosure.consent.record import Consent, Consents, Request, grant, revoke
from census.disclosure.ledger.aliases import Aliases, RepositoryIdentity, name_key
from census.disclosure.ledger.audit_chains import Attribution, AuditChains
from census.disclosure.ledger.clock import DoubtfulClock, OutsideTimes, require_not_fast
from census.disclosure.ledger.replay import observe
from census.editions.stores import Stores
from census.errors import CensusError, Outage
from resources.consent_owners import ACTOR, check_owners, public_repository
from resources.github import GitHub, Reply
from resources.github.client import BRIEF_WAIT, RateLimited
from resources.publicity import by_api
from resources.retry_after import LONGEST_WAIT

PROOF_FILE = ".github/agent-census.txt"

_BY_OWNER = "its author owns the repository"
_PAGE = 100
_MOST_PAGES = 50
_SLUG = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/(?!\.\.?(?![\w.-]))[A-Za-z0-9_.-]{1,100}?"
# The heading that each issue form gives its first field, and what follows it.
_FORM = re.compile(r"^### Repository to (list|remove)[ \t\r]*$\s*(.*)", re.MULTILINE)
_ANSWER = re.compile(rf"(?:(?:https?://)?(?:www\.)?github\.com/)?({_SLUG})(?:\.git)?/?")

Result = Literal["granted", "revoked", "waiting", "superseded", "unusable"]


class RequestOutcome(NamedTuple):
    number: int
    action: str
    repo: str | None
    result: Result
    detail: str


class SyncReport(NamedTuple):
    requests: list[RequestOutcome]  # but for those that counted earlier
    lapsed: list[Consent]
    unchecked: int  # consents on whose repository GitHub gave no clear answer
    public: dict[str, int]


class _Asked(NamedTuple):
    number: int
    action: str
    name: str | None
    author_id: int | None
    author_login: str
    request: Request


def request_id(requests_repo: str | None, number: int) -> str:
    return f"{_checked(requests_repo)}#{number}"


def sync(
    stores: Stores, github: GitHub, requests_repo: str | None, now: datetime, outside: OutsideTimes
) -> SyncReport:
    """Act on the requests, and then check the owners. Without a `requests_repo`, only the latter is done.

    GitHub may answer as few as 60 questions an hour, so removals come first. Only the removal of a name that
    is public waits for the limit to lift. Whatever else the limit stops is left to the next sync.
    If the `outside` times show that the clock is fast, nothing but removals is recorded.
    """
    checked: set[str] = set()
    try:
        chains = AuditChains.open(stores)
        standing = Consents(chains).standing()
        try:
            require_not_fast(stores.private, now, outside)
        except DoubtfulClock as doubt:
            if requests_repo:
                _weigh_all(chains, github, _checked(requests_repo), now, only="remove")
            cause = doubt.cause.replace("Nothing was done.", "Only removals were acted on.")
            raise DoubtfulClock(cause, doubt.next_step) from None
        try:
            outcomes = _weigh_all(chains, github, _checked(requests_repo), now) if requests_repo else []
        finally:
            with contextlib.suppress(RateLimited):
                for label in check_owners(chains, partial(github.get, longest_wait=BRIEF_WAIT), now):
                    checked.add(label)
        after = Consents(chains)
        latest = (after.of(after.aliases[consent.identity.label]) for consent in standing)
        lapsed = [consent for consent in latest if consent and consent.state == "lapsed"]
        unchecked = {one.identity for one in after.standing()} - {after.aliases[label] for label in checked}
    finally:
        # What is recorded takes effect even if GitHub failed half-way.
        public = refresh_public(stores, now, checked)
    return SyncReport(sorted(outcomes), lapsed, len(unchecked), public)


def _weigh_all(
    chains: AuditChains, github: GitHub, requests_repo: str, now: datetime, only: str | None = None
) -> list[RequestOutcome]:
    consents = Consents(chains)
    shown = {consent.identity.address.name: consent for consent in consents.standing()}
    asked = [one for one in _open_requests(github, requests_repo) if one.request.id not in consents.requests]
    asked = [one for one in asked if only in (None, one.action)]
    # Removals first, so that a name which was asked for and then taken back is never public at all.
    asked.sort(key=lambda one: (one.action == "list", not _is_from_owner(one, shown), one.name not in shown))
    questions, outcomes = _Questions(github), []
    outage: Outage | None = None
    for one in asked:
        is_urgent = one.action == "remove" and one.name in shown
        if outage and one.action == "list":
            break
        try:
            if is_urgent and _is_from_owner(one, shown):
                outcomes.append(_remove_for_owner(chains, one, shown[str(one.name)], now))
            else:
                questions.longest_wait = LONGEST_WAIT if is_urgent else BRIEF_WAIT
                outcomes.append(_weigh(chains, questions, one, now))
        except Outage as error:
            if is_urgent or not isinstance(error, RateLimited):
                outage = outage or error  # The other removals are still tried.
            else:
                detail = "GitHub's rate limit is reached, so it is left to the next sync"
                outcomes.append(RequestOutcome(one.number, one.action, one.name, "waiting", detail))
            continue
        if is_urgent and outcomes[-1].result == "revoked":
            refresh_public(chains.stores, now)  # The next question may wait for an hour.
    if outage:
        raise outage
    return outcomes


class _Questions:
    """One sync's questions about requests. Each is asked once, and none after the limit has stopped one."""

    def __init__(self, github: GitHub) -> None:
        self.longest_wait: float = BRIEF_WAIT
        self._github = github
        self._replies: dict[str, Reply] = {}
        self._limited: RateLimited | None = None

    def get(self, path: str) -> Reply:
        if path not in self._replies:
            if self._limited:
                raise self._limited
            try:
                self._replies[path] = self._github.get(path, longest_wait=self.longest_wait)
            except RateLimited as limited:
                self._limited = limited
                raise
        return self._replies[path]


def _is_from_owner(asked: _Asked, shown: Mapping[str, Consent]) -> bool:
    """Say whether the author is the account that consented, which takes no question to GitHub."""
    consent = shown.get(asked.name or "")
    if consent is None or not name_key(consent.identity.address).startswith(f"{GITHUB}/"):
        return False
    if consent.owner_id is None:
        return asked.author_login == consent.owner
    return asked.author_id == consent.owner_id


def _remove_for_owner(chains: AuditChains, asked: _Asked, consent: Consent, now: datetime) -> RequestOutcome:
    attribution = Attribution(ACTOR, now, f"{asked.request.id}: {_BY_OWNER}")
    revoke(chains.stores, lambda aliases: [aliases[consent.identity.label]], attribution, asked.request)
    return RequestOutcome(asked.number, asked.action, asked.name, "revoked", _BY_OWNER)


def _checked(requests_repo: str | None) -> str:
    if not re.fullmatch(_SLUG, requests_repo or ""):
        raise CensusError(
            "CENSUS_REQUESTS_REPO does not name a repository.",
            "Set it to the owner/name on GitHub whose issues take the requests.",
        )
    return str(requests_repo).lower()


def _open_requests(github: GitHub, requests_repo: str) -> Iterator[_Asked]:
    query = {"state": "open", "sort": "created", "direction": "asc", "per_page": str(_PAGE)}
    for reply in islice(github.pages(f"/repos/{requests_repo}/issues", query), _MOST_PAGES):
        issues = reply.json()
        try:
            asked = [one for issue in issues if (one := _asked(issue, requests_repo))]
        except (AttributeError, KeyError, TypeError, ValueError):
            issues = None
        if reply.status != 200 or not isinstance(issues, list):
            raise Outage(
                f"The issues of CENSUS_REQUESTS_REPO cannot be read (status {reply.status}).",
                "Check its spelling, and that it is public and has issues turned on.",
            )
        yield from asked
        if reply.next_page is None:
            return
    raise Outage(f"CENSUS_REQUESTS_REPO has {_PAGE * _MOST_PAGES:,} open issues or more.", "Close some.")


def _asked(issue: Any, requests_repo: str) -> _Asked | None:
    form = _FORM.search(issue.get("body") or "")
    if form is None or "pull_request" in issue:
        return None
    answer = _ANSWER.fullmatch(form[2].strip().strip("`<>"))
    number = int(issue["number"])
    request = Request(request_id(requests_repo, number), datetime.fromisoformat(issue["created_at"]))
    author = issue.get("user") or {}
    login = str(author.get("login", "")).lower()
    return _Asked(number, form[1], answer and answer[1].lower(), author.get("id"), login, request)


def _weigh(chains: AuditChains, github: _Questions, asked: _Asked, now: datetime) -> RequestOutcome:
    def outcome(result: Result, detail: str) -> RequestOutcome:
        return RequestOutcome(
            asked.number, asked.action, found.address.name if found else asked.name, result, detail
        )

    reply = github.get(f"/repos/{asked.name}") if asked.name else None
    found = public_repository(reply)
    if reply and found is None and by_api(reply) != "no":
        return outcome("waiting", f"GitHub gave no clear answer about the repository (status {reply.status})")
    if found is None:
        return outcome("unusable", "it names no public repository on GitHub")
    # The line is good for this action, repository and issue alone: not in a fork, nor after an edit.
    line = f"{asked.action} {found.address.name} {asked.request.id}"
    if asked.author_id == found.owner_id:
        proof = _BY_OWNER
    elif line.split() in _proof_lines(github, found.address.name):
        proof = f"the repository's {PROOF_FILE} confirms it"
    else:
        return outcome("waiting", f"{PROOF_FILE} lacks the line `{line}`")

    attribution = Attribution(ACTOR, now, f"{asked.request.id}: {proof}")
    label = observe(chains, [found.address], now).label
    if asked.action == "remove":
        revoke(chains.stores, lambda aliases: _meant(aliases, label, asked), attribution, asked.request)
        return outcome("revoked", proof)
    if grant(chains.stores, found.address, attribution, asked.request, found.owner_id):
        return outcome("granted", proof)
    return outcome("superseded", "consent was ended after it was asked for, so it takes a new request")


def _meant(aliases: Aliases, label: str, asked: _Asked) -> list[RepositoryIdentity]:
    """Return the repository, and also what is known only by the name that has just led to it."""
    by_name = aliases.holder(f"{GITHUB}/{asked.name}")
    if by_name and by_name is not aliases[label] and github_id(by_name.address.key) is None:
        return [aliases[label], by_name]
    return [aliases[label]]


def _proof_lines(github: _Questions, name: str) -> list[list[str]]:
    content = github.get(f"/repos/{name}/contents/{PROOF_FILE}").field("content")
    try:
        return [line.lower().split() for line in decode(base64.b64decode(content)).splitlines()]
    except (TypeError, ValueError):
        return []
