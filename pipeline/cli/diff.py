"""`census diff`: what changed between two weeks, and what only looks like a change."""

import click
import msgspec

from census.basics.text import count, percent
from census.disclosure.review.changes import WHY_LOST, changes_between
from census.editions.week_tables import tables_of
from census.formats.edition import Figure
from census.publication.editions_of_week import newest_record
from census.publication.turnover import compare_weeks
from census.site.wording import words_for
from census.weeks import Week
from pipeline.cli.disclosure_context import DisclosureContext
from pipeline.cli.output import json_option, print_json, say, say_table


@click.command("diff")
@click.argument("labels", metavar="WEEK WEEK", nargs=2)
@json_option
def command(labels: tuple[str, str], as_json: bool) -> None:
    """Compare two weeks: who joined and left, who gained or lost a finding, and the rates on those in both.

    Each week is taken at its newest edition, which may be a draft. The output is private.

    \b
    Example:
      census diff 2026-W10 2026-W11
    """
    context = DisclosureContext()
    before, after = (newest_record(context.stores, week) for week in [*map(Week.parse, labels)])
    joined, left, gained, lost = changes_between(context.ledger, before, after)
    comparison = compare_weeks(tables_of(before), tables_of(after))
    same_methods = before.methods == after.methods
    if as_json:
        print_json(
            {
                "from": str(before.edition.week),
                "to": str(after.edition.week),
                "same_methods": same_methods,
                "joined": joined,
                "left": left,
                "both": comparison.both.height,
                "gained": [change._asdict() for change in gained],
                "lost": [change._asdict() for change in lost],
                "rates": msgspec.to_builtins(comparison.figures),
            }
        )
        return
    both = count(comparison.both.height, "repository", "repositories")
    say(
        f"From {before.edition} to {after.edition}: "
        f"{len(joined):,} joined, {len(left):,} left, {both} in both",
        bold=True,
    )
    if not same_methods:
        say("The weeks were read by different methods, so a difference may come from that.", colour="yellow")
    rows = [(words_for(name), _rate(one.before), _rate(one.now)) for name, one in comparison.figures.items()]
    say_table(("ON THOSE IN BOTH", str(before.edition.week), str(after.edition.week)), rows)
    sections = {
        "Gained a finding": [f"{one.repo}  {one.file}  {one.what[:60]}" for one in gained],
        "Lost a finding": [f"{one.repo}  {one.what[:60]}: {WHY_LOST[str(one.why)]}" for one in lost],
        "Joined": joined,
        "Left": left,
    }
    for heading, lines in sections.items():
        for line in ("", heading) if lines else ():
            say(line, bold=True)
        for line in lines:
            say(f"  {line}")


def _rate(figure: Figure) -> str:
    observed = figure.present + figure.absent
    return f"{percent(figure.present, observed)} of {observed:,}" if observed else "not observed"
