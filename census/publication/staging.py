"""An edition's public files while they are still private, and the checks that they must pass there.

Publishing copies these very bytes, so nothing can fail a check for the first time after the seal.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from census import __version__
from census.basics.hashes import file_name
from census.basics.store import ReadableStore, Store
from census.editions.record import WeekRecord
from census.editions.salts import load_salts
from census.editions.stores import Stores
from census.editions.week_tables import WeekTables
from census.errors import Outage, Withheld
from census.formats.edition import MANIFEST
from census.publication.exposure import exposed
from census.publication.figures import week_figures
from census.publication.files import edition_files
from census.publication.layout import Layout
from census.publication.leaks import find_leaks
from census.publication.public_frame import with_public_frame
from census.publication.rows import anonymize
from census.publication.turnover import turnover_of
from census.verification.editions import verify_folder
from census.verification.refusal import Refusal
from census.verification.sources import StoreSource
from census.verification.sums import funnel_faults
from census.weeks import Edition

Faults = dict[str, list[str]]
"""What does not hold, by the name of its check, in words that name no repository."""


DRAFT = "draft.json"


def drafts_folder(edition: Edition) -> str:
    return f"drafts/{edition.week}/r{edition.revision}"


class StagedFiles(Mapping[str, bytes]):
    """The files that this release makes of one record, by their names. The manifest comes last."""

    def __init__(self, private: Store, edition: Edition, record_sha256: str) -> None:
        self._private = private
        self._folder = f"{drafts_folder(edition)}/{file_name([record_sha256, __version__])}"
        self._edition = edition

    def write(self, stores: Stores, record: WeekRecord, tables: WeekTables, layout: Layout) -> None:
        rows = anonymize(tables, load_salts(stores, record.edition), layout)
        signer = stores.keyring.signing_keys[record.signer]
        public, strata = with_public_frame(record, stores.keyring.anchor_key)
        tables = replace(
            tables, repositories=tables.repositories.with_columns(pl.col("stratum").replace(strata))
        )
        figures = week_figures(tables, layout, public.funnel["strata"])
        # A comparison would carry a name that is known from one week into the other's cohort.
        if not exposed(tables, figures.survey_counts, figures.breakdowns):
            figures = figures._replace(turnover=turnover_of(stores, record, tables, layout))
        for name, data in edition_files(public, rows, figures, signer, layout):
            self._private.put(f"{self._folder}/{name}", data)

    def as_public_store(self) -> ReadableStore:
        return _AtPublicPaths(self._private, self._folder, self._edition.folder)

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __getitem__(self, name: str) -> bytes:
        data = self._private.get(f"{self._folder}/{name}")
        if data is None:
            raise Outage(f"The draft of {self._edition} was removed while it was in use.", "Run it again.")
        return data

    def __iter__(self) -> Iterator[str]:
        names = (key.removeprefix(f"{self._folder}/") for key in self._private.keys(self._folder))
        return iter(sorted(names, key=lambda name: name == MANIFEST))

    def __len__(self) -> int:
        return len(self._private.keys(self._folder))


class _AtPublicPaths:
    def __init__(self, private: ReadableStore, staged_folder: str, public_folder: str) -> None:
        self._private, self._staged, self._public = private, staged_folder, public_folder

    def get(self, key: str) -> bytes | None:
        return self._private.get(self._staged + key.removeprefix(self._public))

    def keys(self, folder: str = "") -> list[str]:
        return [self._public + key.removeprefix(self._staged) for key in self._private.keys(self._staged)]


def find_faults(stores: Stores, record: WeekRecord, staged: StagedFiles, layout: Layout) -> Faults:
    public, _ = with_public_frame(record, stores.keyring.anchor_key)
    faults: Faults = {
        "funnel_adds_up": funnel_faults(record.funnel, record.frame["cohort_size"]),
        "three_buckets_partition": [],
        "verifier_accepts": [],
        "nothing_private_leaks": find_leaks(public, staged, load_salts(stores, record.edition), layout),
    }
    try:
        verify_folder(StoreSource(staged.as_public_store()), record.edition.folder, [record.signer])
    except Refusal as refusal:
        check = "three_buckets_partition" if refusal.code == "buckets" else "verifier_accepts"
        # The refusal's own words are left out, since they may quote a field that holds a name.
        faults[check].append(f"a verifier would refuse {refusal.path} with the code `{refusal.code}`")
    return faults


def require_no_fault(edition: Edition, faults: Faults, next_step: str) -> None:
    if found := [fault for listed in faults.values() for fault in listed]:
        raise withheld(edition, found, next_step)


def withheld(edition: Edition, faults: list[str], next_step: str) -> Withheld:
    return Withheld(f"{edition} is withheld: {'; '.join(faults)}.", f"Nothing of it is public. {next_step}")


def clear_drafts(private: Store, edition: Edition) -> None:
    """What vouches for the other files goes first, so that half a draft never passes for a whole one."""
    for key in sorted(
        private.keys(drafts_folder(edition)), key=lambda key: not key.endswith((MANIFEST, DRAFT))
    ):
        private.delete(key)
