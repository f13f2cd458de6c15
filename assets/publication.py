"""From the sealed week to the public store."""

from collections.abc import Callable

import dagster as dg
import polars as pl

from assets import results
from assets.resources import StoresResource
from assets.sealing import receipts
from assets.steps import Counts, WeekContext, back_up, guarded
from assets.weekly import weekly_asset
from census import __version__
from census.disclosure.consent.names import refresh_names
from census.editions import columns
from census.editions.failures import SITE, failure_key
from census.editions.packed import height, scan, to_parquet
from census.editions.record import sealed_record
from census.publication.layout import HAS_ZOMBIES
from census.publication.log import latest_editions, read_log
from census.publication.publish import files_of, publish
from census.publication.published import PublishedEdition
from census.site import announce_contact, refresh_site
from resources.deployment import Deployment

_SERVED_LOCALLY = "http://127.0.0.1:8000/"


@weekly_asset("public_week", columns.ANONYMIZED_ROWS, deps=[receipts])
def anonymized_rows(week: WeekContext) -> tuple[pl.LazyFrame, Counts]:
    """The index's and the survey's rows under salted identifiers, as the sealed week's files have them."""
    edition = week.plan.edition
    files = PublishedEdition(files_of(week.stores, sealed_record(week.stores, edition)), edition)

    def rows(name: str, arrange: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.LazyFrame:
        parts = (pl.read_csv(files.read(part), infer_schema=False) for part in files.part_names(name))
        return scan(to_parquet(arrange(part).select(*columns.ANONYMIZED_ROWS)) for part in parts)

    index = rows(
        "index.csv",
        lambda part: part.cast({"score": pl.Int64, "zombies": pl.Int64}).with_columns(
            figure=pl.lit("repositories_with_zombies"), bucket=HAS_ZOMBIES.cast(pl.String)
        ),
    )
    survey = rows("survey.csv", lambda part: part.with_columns(score=pl.lit(None, pl.Int64)))
    return pl.concat([index, survey]), {"index_rows": height(index), "survey_rows": height(survey)}


@weekly_asset("public_week", columns.FILES, deps=[anonymized_rows])
def weekly_publication(week: WeekContext) -> tuple[pl.DataFrame, Counts]:
    """The week's write-once files, their signed manifest and their entry in the public log.

    This step repeats the checks on what it is about to copy, and refuses if one fails.
    """
    edition = week.plan.edition
    record = sealed_record(week.stores, edition)
    entry = publish(week.stores, record, week.deployment.now())
    week.stores.private.delete(failure_key(str(week.week)))
    published = PublishedEdition(week.stores.public, edition)
    files = (
        {"path": f"{edition.folder}/{name}", "bytes": published.manifest.bytes[name], "sha256": digest}
        for name, digest in published.sha256.items()
    )
    return columns.table(columns.FILES, files), {
        "log_entry": entry.sequence,
        "manifest_sha256": entry.body["manifest_sha256"],
        "repositories": record.funnel["selected"],
        "reconstructed": record.reconstructed,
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
    counts = guarded(deployment, SITE, "named_rows", lambda: refresh_names(stores.open(), deployment.now()))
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
        counts = refresh_site(opened.public)
        opened.private.delete(failure_key(SITE))
        links = read_log(opened)
        return {
            "site": dg.MetadataValue.url(settings.site_url or _SERVED_LOCALLY),
            "weeks": len(latest_editions(links)),
            "published": results.published_weeks(links),
            **counts,
        }

    return dg.MaterializeResult(metadata=guarded(deployment, SITE, "site", refresh))
