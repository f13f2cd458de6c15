"""From the sealed week to the public store."""

import dagster as dg

from assets import results
from assets.resources import StoresResource
from assets.sealing import receipts
from assets.steps import Counts, WeekContext, back_up, guarded
from assets.weekly import weekly_step
from census import __version__
from census.disclosure.consent.names import refresh_names
from census.editions.failures import SITE, failure_key
from census.editions.record import sealed_record
from census.formats import documents
from census.formats.edition import FIGURES, Figures
from census.publication.log import latest_editions, read_log
from census.publication.publish import files_of, publish
from census.publication.published import PublishedEdition
from census.site import announce_contact, refresh_site
from resources.consent_owners import confirm_consents, waiting_rows_note
from resources.deployment import Deployment

_SERVED_LOCALLY = "http://127.0.0.1:8000/"


@weekly_step("public_week", deps=[receipts])
def anonymized_rows(week: WeekContext) -> Counts | None:
    """The index's and the survey's rows under salted identifiers, in the sealed week's files."""
    if week.is_held:
        return None
    edition = week.plan.edition
    files = PublishedEdition(files_of(week.stores, sealed_record(week.stores, edition)), edition)
    figures = documents.load(Figures, files.read(FIGURES), FIGURES)
    survey_rows = sum(figure.population for figure in figures.survey.values())
    return {"index_rows": figures.funnel.selected, "survey_rows": survey_rows}


@weekly_step("public_week", deps=[anonymized_rows])
def weekly_publication(week: WeekContext) -> Counts | None:
    """The week's write-once files, their signed manifest and their entry in the public log.

    This step repeats the checks on what it is about to copy, and refuses if one fails.
    """
    if week.is_held:
        return None
    edition = week.plan.edition
    record = sealed_record(week.stores, edition)
    entry = publish(week.stores, record, week.deployment.now())
    week.stores.private.delete(failure_key(str(week.week)))
    sizes = PublishedEdition(week.stores.public, edition).manifest.bytes
    return {
        "log_entry": entry.sequence,
        "manifest_sha256": entry.body["manifest_sha256"],
        "repositories": record.funnel["selected"],
        "reconstructed": record.reconstructed,
        "files": len(sizes),
        "bytes": sum(sizes.values()),
    }


@dg.asset(deps=[weekly_publication], group_name="public_site", code_version=__version__, kinds={"json"})
def named_rows(
    context: dg.AssetExecutionContext,
    deployment: dg.ResourceParam[Deployment],
    stores: dg.ResourceParam[StoresResource],
) -> dg.MaterializeResult[None]:
    """The names of those who consent, with the salts that open their index rows."""
    # This follows every week and, by its sensor, every event. The backup does not wait for it to succeed.
    back_up(context, deployment)

    def refresh() -> dict[str, int]:
        opened, now = stores.open(), deployment.now()
        counts = refresh_names(opened, now, confirm_consents(opened, deployment.github, now))
        if waiting := counts["waiting_rows"]:
            deployment.progress(waiting_rows_note(waiting))
        return counts

    counts = guarded(deployment, SITE, "named_rows", refresh)
    return dg.MaterializeResult(metadata={**counts, "dagster/row_count": counts["rows"]})


@dg.asset(deps=[named_rows], group_name="public_site", code_version=__version__, kinds={"html"})
def site(
    deployment: dg.ResourceParam[Deployment], stores: dg.ResourceParam[StoresResource]
) -> dg.MaterializeResult[None]:
    """The static pages, made from the public store alone.

    Without CENSUS_SITE_URL, its link is the address at which `census serve` shows them.
    """

    def refresh() -> Counts:
        settings, opened = deployment.settings, stores.open()
        who = settings.operator, settings.contact, settings.site_url
        announce_contact(opened.public, settings.tracker_url, settings.source_url, *who)
        counts = refresh_site(opened.public, opened.keyring.signing_key)
        opened.private.delete(failure_key(SITE))
        links = read_log(opened)
        return {
            "site": dg.MetadataValue.url(settings.site_url or _SERVED_LOCALLY),
            "weeks": len(latest_editions(links)),
            "published": results.published_weeks(links),
            **counts,
        }

    return dg.MaterializeResult(metadata=guarded(deployment, SITE, "site", refresh))
