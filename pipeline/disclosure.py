"""Disclosure in Dagster: the release job, and the sensors that keep the public names current.

They call what the commands call. Run config and the event log hold no names, so a repository is given by
a ledger entry's id or by its salted id.
"""

import re
from collections import Counter
from typing import Any

import dagster as dg

from assets.publication import named_rows, site
from assets.resources import StoresResource
from assets.steps import Counts
from assets.weekly import STATE_TAG
from census.disclosure.consent.names import fingerprint
from census.disclosure.ledger.audit_chains import CONSENT
from census.disclosure.ledger.events import is_entry_id
from census.disclosure.release.releasing import finish_interrupted
from census.errors import CensusError
from pipeline.operator_jobs import WEEK_FIELD, attribution, configured_week, on_change, run_nameless
from pipeline.watch import NO_RETRIES
from resources.clocks import outside_times
from resources.consent_requests import sync
from resources.deployment import Deployment
from resources.github import GitHub
from resources.releases import preview, release
from resources.stores import open_stores

_RELEASE_CONFIG = {
    "week": WEEK_FIELD,
    "repository": dg.Field(
        str,
        description="A ledger entry's id or a repository's salted id, never a name. `all` releases the week.",
    ),
    "dry_run": dg.Field(bool, default_value=True, description="Set it to false to publish, for good."),
}


@dg.op(config_schema=_RELEASE_CONFIG, out=dg.Out(dg.Nothing))
def release_salts(context: dg.OpExecutionContext, deployment: dg.ResourceParam[Deployment]) -> None:
    """Publish survey salts, names and findings, if the ledger allows it."""
    config = context.op_config

    def work() -> Counts:
        week, target = configured_week(context), _target(config["repository"])
        if config["dry_run"]:
            context.instance.add_run_tags(context.run.run_id, {STATE_TAG: "dry run"})
        else:
            finish_interrupted(deployment.stores, week, deployment.now())
        plan = preview(deployment, week, target)
        plan.require_open()
        if not config["dry_run"]:
            plan = release(deployment, week, target, attribution(context, deployment), plan)
        named = {one["key"] for file in plan.files for one in file.predicate["repositories"]}
        counts = {"dry_run": config["dry_run"], "files": len(plan.files), "repositories": len(named)}
        if config["dry_run"]:
            context.log.warning("This was a dry run, and nothing is released. Set dry_run to false for that.")
        else:
            context.instance.add_run_tags(context.run.run_id, {STATE_TAG: "released"})
            context.log_event(dg.AssetObservation(site.key, metadata={"released": str(week), **counts}))
        return counts

    run_nameless(context, deployment, work)


def _target(repository: str) -> str | None:
    if repository == "all":
        return None
    if not is_entry_id(repository) and not re.fullmatch(r"[0-9a-f]{64}", repository):
        raise CensusError(
            "`repository` is neither a ledger entry's id, a salted id nor `all`.",
            "If it is a name, delete this run: its config is part of Dagster's records.",
        )
    return repository


@dg.op(out=dg.Out(dg.Nothing))
def sync_consent(
    context: dg.OpExecutionContext,
    deployment: dg.ResourceParam[Deployment],
    stores: dg.ResourceParam[StoresResource],
    github: dg.ResourceParam[GitHub],
) -> None:
    """Read the requests in the index's issues, and check each consent's owner."""

    def work() -> Counts:
        settings, now = deployment.settings, deployment.now()
        report = sync(stores.open(), github, settings.requests_repo, now, outside_times(settings))
        results = Counter(str(request.result) for request in report.requests)
        return {**results, "lapsed": len(report.lapsed), "unchecked": report.unchecked, **report.public}

    run_nameless(context, deployment, work)


# A refused release is never tried again by itself: the gate might open with nobody watching.
@dg.job(
    description="Release a repository's survey salt, or a week's. It is a dry run unless told otherwise.",
    tags=NO_RETRIES,
)
def salt_release() -> None:
    release_salts()


@dg.job(description="Self-list and removal requests from GitHub.")
def consent_sync() -> None:
    sync_consent()


names_refresh = dg.define_asset_job(
    "names_refresh", [named_rows, site], description="names.json, corrections and the pages."
)


@dg.sensor(
    job=names_refresh,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Refreshes names and pages when the ledger, a consent or names.json changes, and once a day.",
)
def consent_changed(
    context: dg.SensorEvaluationContext, deployment: dg.ResourceParam[Deployment]
) -> dg.RunRequest | dg.SkipReason:
    if state := fingerprint(*open_stores(deployment.settings)):
        return on_change(context, f"{deployment.now():%Y-%m-%d} {state}")
    return dg.SkipReason("Nothing is published yet.")


@dg.sensor(
    job_name=consent_sync.name,  # Given the job itself, Dagster warns on every load.
    minimum_interval_seconds=3_600,
    description="Syncs every hour if CENSUS_REQUESTS_REPO is set, and otherwise daily to check the owners.",
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def consent_requests(
    context: dg.SensorEvaluationContext, deployment: dg.ResourceParam[Deployment]
) -> dg.RunRequest | dg.SkipReason:
    if deployment.settings.requests_repo:
        return dg.RunRequest()
    if open_stores(deployment.settings)[0].keys(CONSENT.folder):
        return on_change(context, f"{deployment.now():%Y-%m-%d}")
    return dg.SkipReason("CENSUS_REQUESTS_REPO is not set, and nobody has consented.")


JOBS: list[Any] = [salt_release, consent_sync, names_refresh]  # Dagster exports no type for an asset job.
SENSORS = [consent_changed, consent_requests]
