"""`census demo`: the real pipeline on a small synthetic cohort, offline, in a home of its own."""

import os
import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path
from shutil import which

import click

from census.basics.text import count
from census.disclosure.ledger.audit_chains import Attribution
from census.disclosure.review.gate import Approval
from census.disclosure.review.items import Review, unjudged_tools
from census.disclosure.review.judging import judge
from census.errors import CensusError
from census.publication.editions_of_week import newest_record
from census.weeks import Week
from pipeline import demo
from pipeline.cli import weeks
from pipeline.cli.output import json_option, print_json, say
from pipeline.demo.stories import JUDGEMENTS
from pipeline.planning import plan_weeks
from pipeline.settings import load_settings
from resources.deployment import Deployment
from resources.inputs import read_inputs
from resources.settings import DEMO_LIST, DEMO_MARK, Settings
from resources.stores.folder import FolderStore


@click.command("demo")
@click.option(
    "--home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the demo keeps everything.  [default: CENSUS_HOME with -demo added]",
)
@json_option
def command(home: Path | None, as_json: bool) -> int:
    """Build a small synthetic cohort and run the real pipeline on it for four weeks, offline.

    The last week is drafted, reviewed and then published.

    \b
    Example:
      census demo
    """
    real = load_settings()
    # Fresh settings, so that no bucket, key or Dagster instance of a real deployment is touched.
    home = home or Path(f"{real.home if os.environ.get('CENSUS_HOME', '').strip() else '.census'}-demo")
    settings = Settings(home.absolute(), workers=real.workers, inherited=real.inherited)
    last = Week.last_finished(datetime.now(UTC))
    first = _claim(settings.home, last.plus(1 - demo.WEEKS))
    listing = settings.home / DEMO_LIST
    if not listing.exists():
        demo.build_cohort(listing, first)

    with Deployment(settings, progress=_weeks_only) as deployment:
        inputs = read_inputs(deployment, listing)
        summaries = []
        for week in first.through(last):
            # Each week runs as if on the Monday that ends it.
            deployment.now = lambda week=week: week.cut_off  # type: ignore[misc]
            planned = plan_weeks(deployment, [week], inputs, draft=week == last)
            if week == last or not planned[0].published:
                (summary,) = weeks.run_weeks(deployment, planned)
                if summary["status"] == "waiting":
                    _review(deployment, week)
                    (summary,) = weeks.run_weeks(
                        deployment, [planned[0]._replace(note="Sealing.")], Approval()
                    )
                summaries.append(summary)

    site = weeks.site_address(settings)
    if as_json:
        ran = [summary["week"] for summary in summaries]
        print_json({**summaries[-1], "weeks": ran, "home": str(settings.home), "site": site})
    else:
        say()
        weeks.print_summary(summaries[-1])
        say(f"  Site    {site}")
        _suggest(settings.home, last)
    return weeks.exit_status(summaries)


def _review(deployment: Deployment, week: Week) -> None:
    """Play the operator, who reads each finding of the draft before it is published."""
    stores, now = deployment.stores, deployment.now()
    findings = unjudged_tools(Review.open(stores, now).items(newest_record(stores, week)))
    weeks.report_progress(f"{week} waits as a draft, with {count(len(findings), 'finding')} to judge.")
    for item in findings:
        judgement, note = JUDGEMENTS[item.repository.name]
        judge(stores, [item.id], judgement, Attribution("demo", now, note), may_withdraw=False)
        weeks.report_progress(f"  {item.id}  {item.repository.name}: {judgement}, since {note}")
    weeks.report_progress(f"Publishing {week}.")


def _weeks_only(line: str) -> None:
    if line.startswith("Running"):
        weeks.report_progress(line)


def _claim(home: Path, first: Week) -> Week:
    """Mark an empty folder as the demo's, and return the week in which its cohort begins."""
    folder = FolderStore(home)
    if (marked := folder.get(DEMO_MARK)) is not None:
        return Week.parse(marked.decode())
    if home.is_dir() and any(path.name != ".scratch" for path in home.iterdir()):
        raise CensusError(f"{home} holds something other than a demo.", "Give --home an empty folder.")
    folder.put(DEMO_MARK, str(first).encode())
    return first


def _suggest(home: Path, week: Week) -> None:
    here = shlex.quote(str(home.relative_to(Path.cwd()) if home.is_relative_to(Path.cwd()) else home))
    say()
    say("Try next", bold=True)
    if which("census") is None:
        say(f'  export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"')
    say(f"  export CENSUS_HOME={here}")
    example = "synthetic-harbor/lantern"
    for line, why in (
        ("census serve", "the public site"),
        ("census verify $CENSUS_HOME/public", "check every signature and figure"),
        ("census ui", "the asset graph and each week's lineage"),
        (f"census explain {week} {example}", "one repository's way through it"),
        (f"census read $CENSUS_HOME/repos/{example}", "a zombie rule"),
        (f"census tools $CENSUS_HOME/repos/{example}", "a read-only tool that writes"),
        (f"census review list {week}", "the findings, and what a person said"),
        ("census status", "who has to be notified"),
    ):
        say(f"  {line:<58} # {why}")
    say("For a real week, unset CENSUS_HOME and run `census run`.")
