"""What the commands that run a week share: their options, running planned weeks, and the report."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from census.analysis.summary import summary_lines, unread_lines, week_summary, withheld_summary
from census.disclosure.review.gate import Approval
from census.editions.plan import Inputs
from census.editions.replanning import Planned
from census.errors import CensusError, Withheld
from pipeline.cli.output import json_option, print_json, say
from pipeline.settings import load_settings
from resources.deployment import Deployment
from resources.inputs import read_inputs
from resources.settings import Settings

Command = TypeVar("Command", bound=Callable[..., int])

_FILE = click.Path(path_type=Path, readable=False)


def week_options(command: Command) -> Command:
    options = (
        click.option(
            "--repos", type=_FILE, metavar="FILE", help="Read these repositories instead of searching GitHub."
        ),
        click.option(
            "--frame", type=_FILE, metavar="FILE", help="Use this frame instead of the default one."
        ),
        click.option(
            "--revise", is_flag=True, help="Add a revision of a published week. The old one is kept."
        ),
        click.option(
            "--reason", metavar="TEXT", help="Why it is revised. This is published, so name nobody."
        ),
        click.option("--draft", is_flag=True, help="Stop before the seal, and wait for `census publish`."),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def report_progress(line: str) -> None:
    with contextlib.suppress(BrokenPipeError):  # A week goes on when nobody reads any more.
        say(line, err=True)


def open_deployment() -> Deployment:
    return Deployment(load_settings(), progress=report_progress)


def given_inputs(deployment: Deployment, repos: Path | None, frame: Path | None) -> Inputs | None:
    return read_inputs(deployment, repos, frame) if repos or frame else None


def revision_reason(revise: bool, reason: str | None) -> str | None:
    if revise != (reason is not None):
        raise CensusError(
            "--revise and --reason go together.", 'For example: --revise --reason "a method fix".'
        )
    return reason and reason.strip()


def run_weeks(
    deployment: Deployment, planned: Sequence[Planned], approval: Approval | None = None
) -> list[dict[str, Any]]:
    """A summary of each week. One that is withheld does not stop the others; an error does."""
    from pipeline.launch import week_runner  # Dagster takes a second to import, which bad input is spared.

    summaries = []
    with week_runner(deployment, approval) as run_week:
        for plan, _, note in planned:
            deployment.progress(note or f"Running {plan.edition}.")
            try:
                run_week(plan.edition.week)
                summaries.append(week_summary(deployment.stores, plan.edition, deployment.now()))
            except Withheld as withheld:
                summaries.append(withheld_summary(deployment.stores, plan, withheld))
                say(withheld.cause, colour="red", err=True)
                for line in (*unread_lines(summaries[-1]), withheld.next_step):
                    say(line, err=True)
    return summaries


def print_summary(summary: dict[str, Any]) -> None:
    if summary["status"] != "withheld":
        heading, *lines = summary_lines(summary)
        say(heading, bold=True)
        for line in lines:
            say(line)


def report_week(settings: Settings, summary: dict[str, Any], as_json: bool) -> int:
    if summary["status"] == "published":
        summary["site"] = site_address(settings)
    if as_json:
        print_json(summary)
    else:
        print_summary(summary)
        if "site" in summary:
            say(f"  Site    {summary['site']}")
    return exit_status([summary])


def site_address(settings: Settings) -> str:
    return f"{(settings.public_url or str(settings.home / 'public')).rstrip('/')}/index.html"


def exit_status(summaries: Sequence[dict[str, Any]]) -> int:
    return int(any(summary["status"] == "withheld" for summary in summaries))
