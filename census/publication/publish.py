"""Sealing an edition and publishing it. Both can be run again after any interruption.

Publishing enforces every gate itself, because a Dagster check can be left out of a run.
"""

from datetime import datetime

from census.archive import Archive
from census.disclosure.salts import create_salts, load_salts
from census.documents import sha256
from census.errors import CensusError, Withheld
from census.publication import log
from census.publication.arithmetic import bucket_faults, funnel_faults
from census.publication.files import MANIFEST, Files, edition_files
from census.publication.leaks import find_leaks, mentions
from census.publication.rows import Rows, anonymize
from census.receipts.chain import Link
from census.receipts.private import sign_receipts
from census.record import Member, Record, dump_record, is_sealed, load_record, record_key
from census.weeks import Edition, timestamp


def seal(archive: Archive, record: Record) -> Record:
    """Store the record for good. If another run sealed the edition first, its record is the one."""
    edition = record.edition
    if load_record(archive.private, edition) is None:
        if archive.public.keys(edition.folder):
            return sealed_record(archive, edition)
        if record.revision_reason and mentions(_members_of_week(archive, record), record.revision_reason):
            raise Withheld(
                f"{edition} is withheld: its reason, which would be public, names a repository or an owner.",
                "Run it again with a --reason that names none.",
            )
        # Salts first, so that a sealed record without salts can only mean that they were lost.
        create_salts(archive, edition)
        archive.private.put_if_absent(record_key(edition), dump_record(record))
    return sealed_record(archive, edition)


def _members_of_week(archive: Archive, record: Record) -> list[Member]:
    """Of the earlier editions too: a revision's reason may well speak of one that it left out."""
    week = record.edition.week
    earlier = (sealed_record(archive, Edition(week, n)) for n in range(1, record.edition.revision))
    return [member for edition in (record, *earlier) for member in edition.members]


def sealed_record(archive: Archive, edition: Edition) -> Record:
    record = load_record(archive.private, edition)
    if record is None:
        raise _no_record(edition)
    return record


def require_kept(archive: Archive, edition: Edition) -> None:
    """Stop unless a published edition still has its salts and its record. The record is not read."""
    load_salts(archive, edition)
    if not is_sealed(archive.private, edition):
        raise _no_record(edition)


def _no_record(edition: Edition) -> CensusError:
    return CensusError(
        f"The private store has no record of {edition}.",
        f"If the week is published, restore {record_key(edition)} from a backup; if not, run it first.",
    )


def rows_of(archive: Archive, record: Record) -> Rows:
    return anonymize(record, load_salts(archive, record.edition), sign_receipts(archive, record))


def stage(archive: Archive, record: Record, rows: Rows) -> Files:
    return edition_files(record, rows, archive.keyring.signing_keys[record.signer])


def publish(archive: Archive, record: Record, now: datetime) -> Link:
    """Publish a sealed edition unless it is published already, and return its entry in the log."""
    edition = record.edition
    load_salts(archive, edition)
    if published := log.editions(log.read_log(archive)).get(edition):
        return published

    rows = rows_of(archive, record)
    files = stage(archive, record, rows)
    faults = [
        *funnel_faults(record.funnel, record.frame["cohort_size"]),
        *bucket_faults(rows.index, rows.survey, record.funnel["selected"]),
        *find_leaks(record, files),
    ]
    if faults:
        raise Withheld(f"{edition} is withheld: {'; '.join(faults)}.", "Nothing of it is public.")

    # The files, then their manifest, then the log: nothing points at what is not there yet.
    archive.public.put_folder(edition.folder, files)
    manifest = archive.public.get(f"{edition.folder}/{MANIFEST}")
    if manifest != files[MANIFEST]:
        raise CensusError(
            f"The public store's {edition.folder} holds files that this record does not give.",
            "No log entry refers to them. Move that folder away and run the week again.",
        )
    entry = {
        "kind": "week" if edition.revision == 1 else "revision",
        "at": timestamp(now),
        "week": str(edition.week),
        "revision": edition.revision,
        "reason": record.revision_reason,
        "manifest_sha256": sha256(manifest),
    }
    links = log.append_entry(archive, lambda so_far: None if edition in log.editions(so_far) else entry)
    return log.editions(links)[edition]
