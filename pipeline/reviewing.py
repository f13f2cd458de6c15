"""The review in Dagster: jobs that draft, judge, publish and discard. They call what the commands call."""

from typing import Any

import dagster as dg

from assets.draft import draft
from assets.resources import StoresResource
from assets.sealing import review
from assets.steps import Counts
from census.disclosure.consent.names import refresh_public
from census.disclosure.review.gate import Approval
from census.disclosure.review.judging import judge
from census.editions.judgements import LINE_JUDGEMENTS, TOOL_JUDGEMENTS
from pipeline.discarding import discard_edition, edition_to_discard
from pipeline.operator_jobs import WEEK_FIELD, attribution, configured_week, run_nameless
from pipeline.watch import NO_RETRIES
from resources.deployment import Deployment

PUBLISH_JOB = "publish_week"

_JUDGEMENT = dg.Enum("Judgement", [dg.EnumValue(name) for name in (*TOOL_JUDGEMENTS, *LINE_JUDGEMENTS)])


def approval_config(approval: Approval) -> dict[str, Any]:
    """Return the run config with which a person asks for a draft to be published."""
    return {"ops": {"receipts": {"config": {"publish": True, "unjudged": approval.unjudged}}}}


draft_week = dg.define_asset_job(
    "draft_week",
    dg.AssetSelection.assets(review).upstream(),
    config={"ops": {"discovered_repos": {"config": {"draft": True}}}},
    description="One week as far as its review. Nothing becomes public until publish_week is run.",
)
publish_week = dg.define_asset_job(
    PUBLISH_JOB,
    dg.AssetSelection.assets(draft).downstream(),
    config=approval_config(Approval()),
    description="Seal and publish a week's draft, with its judgements. It fails while a finding has none.",
)


@dg.op(
    config_schema={
        "items": dg.Field([str], description="Ids from the `review` asset, such as f-0123456789."),
        "judgement": dg.Field(_JUDGEMENT, description="The first three are of a tool, the others of a line."),
    },
    out=dg.Out(dg.Nothing),
)
def record_judgement(
    context: dg.OpExecutionContext,
    deployment: dg.ResourceParam[Deployment],
    stores: dg.ResourceParam[StoresResource],
) -> None:
    """Record one judgement of some items. Setting aside what an edition has counted withdraws it."""
    config = context.op_config

    def work() -> Counts:
        judged = judge(stores.open(), config["items"], config["judgement"], attribution(context, deployment))
        corrections = refresh_public(stores.open(), deployment.now())["corrections"]
        return {"judged": len(judged.items), "withdrawn": len(judged.withdrawn), "corrections": corrections}

    run_nameless(context, deployment, work)


@dg.op(config_schema={"week": WEEK_FIELD}, out=dg.Out(dg.Nothing))
def discard_draft(
    context: dg.OpExecutionContext,
    deployment: dg.ResourceParam[Deployment],
    stores: dg.ResourceParam[StoresResource],
) -> None:
    """Drop a week's edition that was never public."""

    def work() -> Counts:
        settings, now = deployment.settings, deployment.now()
        edition = edition_to_discard(settings, stores.open(), configured_week(context), now)
        discard_edition(settings, stores.open(), edition, now)
        return {"discarded": str(edition)}

    run_nameless(context, deployment, work)


@dg.job(description="Say what a finding is: confirmed, harmless or wrong.", tags=NO_RETRIES)
def judge_findings() -> None:
    record_judgement()


@dg.job(description="Drop a draft, or undo the launch of a wrong week.", tags=NO_RETRIES)
def discard_week() -> None:
    discard_draft()


JOBS: list[Any] = [draft_week, judge_findings, publish_week, discard_week]
