"""Whether each consenting repository is still the one that consented. On GitHub, a name can change hands.

Whatever lists a name or opens a row asks first. If GitHub gives no answer, the work goes on: what is public
stays, and new rows wait for the next time.
"""

import random
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from census.basics.text import count
from census.cohort.addresses import Address, github_id, is_on_github
from census.disclosure.consent.names import refresh_public
from census.disclosure.consent.record import Consent, Consents, identify, lapse
from census.disclosure.ledger.aliases import owner
from census.disclosure.ledger.audit_chains import Attribution, AuditChains
from census.disclosure.ledger.replay import observe
from census.editions.stores import Stores
from census.errors import CensusError, Refused
from census.weeks import timestamp
from resources.github import GitHub, Reply
from resources.github.discovery import candidate_of
from resources.publicity import Stranger, by_api

ACTOR = "consent sync"

Ask = Callable[[str], Reply | None]


class PublicRepository(NamedTuple):
    address: Address
    owner_id: int
    created_at: datetime


def public_repository(reply: Reply | None) -> PublicRepository | None:
    if reply is None or reply.status != 200:
        return None
    try:
        found = candidate_of(reply.json())
        address, created_at = Address(found.key, found.name, found.url), str(found.created_at)
        owner_id = int(reply.field("owner")["id"])
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    return None if found.private else PublicRepository(address, owner_id, datetime.fromisoformat(created_at))


def confirm_consents(stores: Stores, github: GitHub, now: datetime) -> set[str]:
    """Check every standing consent, and return the labels of those on which GitHub was clear.

    One that has lapsed or been renamed is recorded, and the public names follow at once.
    """
    try:
        chains = AuditChains.open(stores)
    except CensusError:
        return set()  # Whatever comes next meets that too, and a refresh then takes every name down.
    before = _listed(chains)
    checked = set(check_owners(chains, github.glance, now))
    if checked and _listed(chains) != before:
        refresh_public(stores, now, checked)
    return checked


def refresh_confirmed(stores: Stores, github: GitHub, now: datetime) -> dict[str, int]:
    """Refresh the names and the pages, with the new rows of each repository that GitHub confirms."""
    return refresh_public(stores, now, confirm_consents(stores, github, now))


def introduce(stores: Stores, github: GitHub, address: Address, now: datetime) -> None:
    """Before a grant, record which repository has the name now, or refuse if GitHub shows none."""
    reply = github.glance(f"/repos/{address.name}") if is_on_github(address.key) else None
    if _is_gone(address, reply):
        raise Refused(f"GitHub has no public repository called {address.name}.", "Check the name.")
    if (found := public_repository(reply)) is None:
        return
    if owner(found.address.name) != owner(address.name):
        raise Refused(
            f"{address.name} is now {found.address.name}.",
            "If its present maintainer consents, grant under the present name.",
        )
    if found.address.name == address.name:
        observe(AuditChains.open(stores), [found.address], now)


def waiting_rows_note(rows: int) -> str:
    return (
        f"GitHub did not confirm who owns each consenting repository, so {count(rows, 'row')} "
        "of theirs stayed unnamed. The next run or `census consent sync` asks again."
    )


def check_owners(chains: AuditChains, ask: Ask, now: datetime) -> Iterator[str]:
    """Yield the label of each standing consent that is confirmed, has lapsed, or is not on GitHub."""
    chains.catch_up()
    standing = Consents(chains).standing()
    # Each check starts somewhere else, so that GitHub's limit does not always stop at the same repositories.
    # Those that GitHub has never confirmed go first, since no id protects them yet.
    random.Random(timestamp(now)).shuffle(standing)
    for consent in sorted(standing, key=lambda consent: consent.created_at is not None):
        if not is_on_github(consent.identity.address.key) or _check(chains, ask, consent, now):
            yield consent.identity.label


def _listed(chains: AuditChains) -> list[tuple[Address, datetime | None]]:
    return [(consent.identity.address, consent.created_at) for consent in Consents(chains).standing()]


def _check(chains: AuditChains, ask: Ask, consent: Consent, now: datetime) -> bool:
    """Follow a rename, and end the consent of a repository that is gone or somebody else's."""
    was, number = consent.identity.address, github_id(consent.identity.address.key)
    reply = ask(f"/repos/{was.name}")
    successor = None
    if reply and number is not None and reply.field("id") != number:
        successor, reply = public_repository(reply), ask(f"/repositories/{number}")
    found = public_repository(reply)
    if found is None and not _is_gone(was, reply):
        return False

    if why := _why_lapsed(consent, found):
        lapse(chains, consent.identity, Attribution(ACTOR, now), why)
        # The ledger learns of both, so that no notice to the one counts for the other.
        for seen in filter(None, (found, successor)):
            observe(chains, [seen.address], now)
    elif found:
        if (found.address.key, found.address.name) != (was.key, was.name):
            # The old name first: that is what joins a consent which was given by name to the id.
            observe(chains, [found.address._replace(name=was.name), found.address], now)
        if consent.created_at is None:
            identify(chains, consent.identity, found.owner_id, found.created_at, now)
    return True


def _is_gone(address: Address, reply: Reply | None) -> bool:
    """A mirror serves git and no API. There, a repository that the API has never known may be well."""
    if reply and reply.status == 404 and github_id(address.key) is None:
        with Stranger() as stranger:
            return stranger.can_clone(address.url) != "yes"
    return by_api(reply) == "no"


def _why_lapsed(consent: Consent, found: PublicRepository | None) -> str | None:
    if found is None:
        return "the repository is gone or no longer public"
    if owner(found.address.name) != consent.owner or consent.owner_id not in (None, found.owner_id):
        return "the repository changed owner"
    # Without an id to compare, this is the sign: a repository cannot have consented before it was made.
    if github_id(consent.identity.address.key) is None and found.created_at > consent.attribution.at:
        return "its name now belongs to another repository"
    return None
