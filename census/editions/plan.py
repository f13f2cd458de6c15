"""An edition's plan: what a run of it is to discover, and under which frame.

The plan reaches the graph through the private store, because Dagster logs a run's configuration and a list
holds names. It can be replaced until the edition is sealed.
"""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime

from census.basics.hashes import sha256
from census.basics.store import ReadableStore, Store, write_once
from census.cohort.candidates import Candidate, Discovery, store_discovery
from census.cohort.frame import Frame
from census.errors import CensusError
from census.formats import documents
from census.formats.edition import Source
from census.formats.private import StoredPlan
from census.weeks import Edition, Week, timestamp

_PLAN = "plan.json"


@dataclass(frozen=True)
class Inputs:
    frame: Frame
    listed: list[Candidate] | None = None  # None to search GitHub
    synthetic: bool = False
    # A digest of the path of each file that a command named. The settings do not replace such a file.
    given: dict[str, str] = field(default_factory=dict)

    @property
    def sha256(self) -> str:
        listed = None if self.listed is None else [vars(candidate) for candidate in self.listed]
        return sha256(json.dumps([self.frame, listed, self.synthetic]).encode())


@dataclass(frozen=True)
class Plan:
    edition: Edition
    source: Source
    frame: Frame
    synthetic: bool
    inputs_sha256: str
    planned_on: str
    revision_reason: str | None = None
    given: dict[str, str] = field(default_factory=dict)
    # Whether the edition waits for a person before it is sealed.
    review: bool = False

    @property
    def discovery_id(self) -> str:
        """Weeks that are planned on one day from the same inputs share a discovery."""
        return f"{self.planned_on}-{self.inputs_sha256[:16]}"


def load_plan(private: ReadableStore, edition: Edition) -> Plan | None:
    stored = private.get(plan_key(edition))
    return None if stored is None else _parsed(edition, stored)


def current_plan(private: ReadableStore, week: Week) -> Plan | None:
    """The plan of the week's newest edition, published or not."""
    plan, revision = None, 1
    while newer := load_plan(private, Edition(week, revision)):
        plan, revision = newer, revision + 1
    return plan


def planned_weeks(private: ReadableStore) -> list[Week]:
    return [Week.parse(key.split("/")[1]) for key in private.keys("weeks") if key.endswith(f"/r1/{_PLAN}")]


def new_plan(edition: Edition, inputs: Inputs, now: datetime, reason: str | None = None) -> Plan:
    source: Source = "github" if inputs.listed is None else "list"
    today = timestamp(now)[:10]
    return Plan(edition, source, inputs.frame, inputs.synthetic, inputs.sha256, today, reason, inputs.given)


def revised_plan(previous: Plan, edition: Edition, inputs: Inputs | None, now: datetime, reason: str) -> Plan:
    """Without new inputs a revision keeps the discovery, so that its stars stay true to the week."""
    if not 0 < len(reason) <= 500 or not reason.isprintable():
        raise CensusError("A revision's --reason must be one line of at most 500 characters.")
    if inputs is None or inputs.sha256 == previous.inputs_sha256:
        return replace(previous, edition=edition, revision_reason=reason, review=False)
    return new_plan(edition, inputs, now, reason)


def store_plan(
    private: Store, plan: Plan, inputs: Inputs | None, now: datetime, *, over: bool = False
) -> Plan:
    """The edition's plan from now on. Unless this goes `over` it, one that was stored first stays."""
    if inputs and inputs.listed is not None:
        store_discovery(private, plan.discovery_id, Discovery(timestamp(now), inputs.listed))
    if over:
        return replace_plan(private, plan)
    return _parsed(plan.edition, write_once(private, plan_key(plan.edition), _stored(plan)))


def replace_plan(private: Store, plan: Plan) -> Plan:
    private.put(plan_key(plan.edition), _stored(plan))
    return plan


def plan_key(edition: Edition) -> str:
    return f"{edition.folder}/{_PLAN}"


def review_wish_key(week: Week) -> str:
    return f"holds/{week}.txt"


def _stored(plan: Plan) -> bytes:
    fields = {name: value for name, value in vars(plan).items() if name != "edition"}
    return documents.dump(documents.build(StoredPlan, fields))


def _parsed(edition: Edition, stored: bytes) -> Plan:
    return Plan(edition, **documents.fields_of(documents.load(StoredPlan, stored, plan_key(edition))))
