"""An edition before it is public: its draft, the seal, and discarding either.

A draft is everything that the edition would be, with the result of every check. It can be made again or
discarded any number of times. The seal is one write-if-absent, which only a draft without a fault gets.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from census.basics.hashes import sha256
from census.basics.store import ReadableStore, Store
from census.editions.asset_tables import tables_folder
from census.editions.failures import failure_key
from census.editions.members import Member, in_batches
from census.editions.plan import Inputs, Plan, plan_key, review_wish_key, store_plan
from census.editions.receipts import Signed, sign_receipts, with_receipts
from census.editions.record import (
    SealedWeek,
    WeekRecord,
    as_record,
    is_sealed,
    part_keys,
    record_document,
    record_key,
    sealed_record,
    store_part,
)
from census.editions.salts import create_salts, salts_key
from census.editions.stores import Stores
from census.editions.week_tables import WeekTables, week_tables
from census.errors import AwaitsReview, Outage, Refused, Withheld
from census.formats import documents
from census.formats.private import RecordPart, RecordV2, StoredDraft
from census.publication import log
from census.publication.layout import LAYOUT, Layout
from census.publication.leaks import mentions
from census.publication.staging import (
    DRAFT,
    Faults,
    StagedFiles,
    clear_drafts,
    drafts_folder,
    find_faults,
    require_no_fault,
)
from census.weeks import Edition

MEND_AND_RERUN = "Mend the cause and run it again."


@dataclass(frozen=True)
class Draft:
    tables: WeekTables
    faults: Faults


@dataclass(frozen=True)
class StagedDraft:
    """A draft as it is read back from the private store."""

    record: WeekRecord
    files: StagedFiles
    faults: Faults
    sha256: str  # of its record


def make_draft(stores: Stores, record: WeekRecord, layout: Layout = LAYOUT) -> Draft:
    """Sign the receipts, stage the public files and check them. The draft replaces any earlier one."""
    edition, private = record.edition, stores.private
    if stores.public.keys(edition.folder):
        sealed_record(stores, edition)  # Salts and a record that were lost must not be made anew.
    require_nameless_reason(stores, edition, record.revision_reason, record.members)
    # The salts come first, so that a sealed record without salts can only mean that they were lost.
    if not is_sealed(private, edition):
        create_salts(stores, edition)
    signer = stores.keyring.signing_keys[record.signer]
    parts: list[RecordPart] = []

    def stored_batches() -> Iterator[list[Signed]]:
        for members in in_batches(record.members):
            receipts = sign_receipts(signer, record, members)
            parts.append(store_part(private, drafts_folder(edition), members, receipts))
            yield with_receipts(members, receipts)

    tables = week_tables(stored_batches(), edition.week)
    document = record_document(record, parts)
    staged = StagedFiles(private, edition, sha256(_record_file(document)))
    staged.write(stores, record, tables, layout)
    try:
        faults = find_faults(stores, record, staged, layout)
    except Outage:
        if not is_sealed(private, edition):
            raise
        return Draft(tables, {})  # Another run has published the edition, and cleared the staged files away.
    private.put(_draft_key(edition), documents.dump(StoredDraft(document, faults)))
    return Draft(tables, faults)


def load_draft(private: Store, edition: Edition) -> StagedDraft | None:
    """Return None if the edition has no draft, or is sealed."""
    stored = private.get(_draft_key(edition))
    if stored is None or is_sealed(private, edition):
        return None
    draft = documents.load(StoredDraft, stored, _draft_key(edition))
    digest = sha256(_record_file(draft.record))
    record = as_record(private, edition, draft.record, drafts_folder(edition), digest)
    return StagedDraft(record, StagedFiles(private, edition, digest), draft.faults, digest)


def start_again(private: Store, plan: Plan, inputs: Inputs | None, now: datetime) -> Plan:
    """Give an edition a new plan. The old plan's draft goes first, so that it can never be sealed."""
    clear_drafts(private, plan.edition)
    return store_plan(private, plan, inputs, now, over=True)


def draft_faults(private: ReadableStore, edition: Edition) -> Faults:
    """What the checks found. A sealed edition has passed them, or else publishing will say so."""
    draft = _unless_sealed(private, edition)
    return draft.faults if draft else {}


def seal(stores: Stores, edition: Edition, checked: StagedDraft | None = None) -> SealedWeek:
    """Store the draft's record for good. If another run sealed the edition first, its record is the one.

    Given the draft that a gate has `checked`, it seals no other.
    """
    private = stores.private
    if draft := _unless_sealed(private, edition):
        if checked and checked.sha256 != sha256(_record_file(draft.record)):
            raise AwaitsReview(
                f"Nothing was sealed: {edition} got a new draft just now.",
                "Run it again to publish that one.",
            )
        require_no_fault(edition, draft.faults, MEND_AND_RERUN)
        keys = (part_keys(folder, draft.record.parts) for folder in (drafts_folder(edition), edition.folder))
        for drafted, kept in zip(*keys, strict=True):
            if (data := private.get(drafted)) is not None:
                private.put_if_absent(kept, data)
            elif not is_sealed(private, edition):  # Otherwise another run has sealed it, and tidied up.
                raise no_draft(edition)
        private.put_if_absent(record_key(edition), _record_file(draft.record))
    return sealed_record(stores, edition)


def discard(stores: Stores, edition: Edition, now: datetime) -> None:
    """Drop an edition of which nothing was ever public, so that it can be planned and run again.

    Its salts stay, and a record that was sealed is moved aside. So nothing is lost even if another process
    publishes the edition at this very moment.
    """
    private = stores.private
    require_never_public(stores, edition)
    if is_sealed(private, edition):
        own = set(private.keys(edition.folder)) - {salts_key(edition), plan_key(edition)}
        # The record goes first, since it rests on the others.
        in_turn = sorted(own, key=lambda key: key != record_key(edition))
        for key in in_turn:
            private.put(f"discarded/{now:%Y%m%dT%H%M%SZ}/{key}", private.get(key) or b"")
        for key in in_turn:
            private.delete(key)
    clear_drafts(private, edition)
    # The plan goes last, so that a discard which was interrupted can be repeated.
    of_week = failure_key(str(edition.week)), review_wish_key(edition.week)
    for key in (*private.keys(tables_folder(edition)), *of_week, plan_key(edition)):
        private.delete(key)


def require_never_public(stores: Stores, edition: Edition) -> None:
    if edition in log.editions(log.read_log(stores)):
        raise Refused(f"{edition} is published, and stays so.", "To replace it, run it with --revise.")
    if stores.public.keys(edition.folder):
        raise Refused(
            f"Files of {edition} are public already.", "Run the week again to finish publishing it."
        )


def require_nameless_reason(
    stores: Stores, edition: Edition, reason: str | None, members: Iterable[Member] = ()
) -> None:
    """The earlier editions' members count too: a revision's reason may well speak of one that it left out."""
    earlier = (sealed_record(stores, Edition(edition.week, n)).members for n in range(1, edition.revision))
    if reason and mentions(chain(members, chain.from_iterable(earlier)), reason):
        raise Withheld(
            f"{edition} is withheld: its reason, which would be public, names a repository or an owner.",
            "Run it again with a --reason that names none.",
        )


def _unless_sealed(private: ReadableStore, edition: Edition) -> StoredDraft | None:
    # The draft is read first, since it is removed only after the seal.
    stored = private.get(_draft_key(edition))
    if is_sealed(private, edition):
        return None
    if stored is None:
        raise no_draft(edition)
    return documents.load(StoredDraft, stored, _draft_key(edition))


def no_draft(edition: Edition) -> Outage:
    return Outage(f"{edition} has no draft.", "Run the assets before this one too.")


def _draft_key(edition: Edition) -> str:
    return f"{drafts_folder(edition)}/{DRAFT}"


def _record_file(document: RecordV2) -> bytes:
    return documents.dump(document, readable=False)
