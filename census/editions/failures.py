"""Why the last run of a week stopped. It is kept in the private store, since the cause may hold a name."""

from typing import TypedDict, cast

from census.basics.store import ReadableStore, Store
from census.formats import documents
from census.formats.private import StoredFailure
from census.weeks import Week

SITE = "site"
"""The subject of a failure in the steps that belong to no week."""

BACKUP = "backup"
"""The subject of an automatic backup that failed."""


class Failure(TypedDict):
    at: str
    step: str
    withheld: bool
    cause: str
    next_step: str
    traceback: str


def failure_key(subject: str) -> str:
    return f"failures/{subject}.json"


def store_failure(private: Store, subject: str, failure: Failure) -> None:
    private.put(failure_key(subject), documents.dump(documents.build(StoredFailure, failure)))


def load_failure(private: ReadableStore, subject: str) -> Failure | None:
    stored = private.get(failure_key(subject))
    if stored is None:
        return None
    return cast(Failure, documents.fields_of(documents.load(StoredFailure, stored, failure_key(subject))))


def failed_weeks(private: ReadableStore) -> list[Week]:
    """A week can fail before it has a plan."""
    subjects = (key.removeprefix("failures/").removesuffix(".json") for key in private.keys("failures"))
    return [Week.parse(subject) for subject in subjects if subject not in (SITE, BACKUP)]
