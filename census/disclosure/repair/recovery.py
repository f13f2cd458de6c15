"""The ways back after damage. None of them clears an entry or restores a consent."""

from datetime import datetime

from census.disclosure.ledger.audit_chains import Attribution, AuditChains, Damaged
from census.disclosure.ledger.event_order import NEW_CLOCK, clock_fault
from census.disclosure.ledger.log_continuity import BrokenLog, require_signers, require_uncut
from census.disclosure.ledger.lost_editions import is_kept
from census.disclosure.ledger.weekly import open_entries
from census.disclosure.repair.interruptions import marked, unfinished
from census.editions.record import sealed_record
from census.editions.stores import Stores
from census.errors import Refused
from census.formats.public import CATALOG
from census.publication import log
from census.weeks import Week


def reopen(stores: Stores, week: Week | None, now: datetime) -> int:
    """Open the entries that published editions lack, in one week or in all. Returns how many."""
    links = log.read_log(stores)
    editions = (
        log.editions_of(links, week)
        if week
        else [e for e in sorted(log.editions(links)) if is_kept(stores, e)]
    )
    records = (sealed_record(stores, edition) for edition in editions)
    return sum(open_entries(stores, r.edition.week, r.members, now)["opened"] for r in records)


def reanchor(
    stores: Stores, attribution: Attribution, *, fork_log: bool = False, dates_were_wrong: bool = False
) -> int:
    """Go on from chains that have lost their end or their anchor. Return how many entries were opened again.

    Any lost event may have been a dispute or a revocation, so no notice and no consent survives this.
    """
    chains = AuditChains(stores)
    require_signers(stores.public, stores.keyring.signing_keys)
    attribution.require_fit()
    is_needed = unfinished(stores.private) is not None
    if dates_were_wrong and clock_fault(chains.links.values(), attribution.at):
        is_needed = True
    for check in (lambda: require_uncut(stores.public), chains.catch_up):
        try:
            check()
        except (BrokenLog, Damaged) as error:
            if isinstance(error, BrokenLog) and not fork_log:
                raise
            is_needed = True
    if not is_needed:
        raise Refused("The ledger and the consent record reach the anchor, so there is nothing to repair.")

    flags = " --fork-log" * fork_log + " --dates-were-wrong" * dates_were_wrong
    with marked(stores.private, "reanchor", f"census ledger reanchor --yes{flags}"):
        chains.reanchor(attribution, **({NEW_CLOCK: True} if dates_were_wrong else {}))
        if fork_log:
            stores.public.delete(CATALOG)  # It counts the entries that are now given up.
        return reopen(stores, None, attribution.at)
