"""`census clock`: vouching for the machine's clock where nothing else can."""

from datetime import datetime

import click

from census.disclosure.ledger.clock import confirm_date
from census.weeks import timestamp
from pipeline.cli.disclosure_context import DisclosureContext
from pipeline.cli.output import json_option, print_json, say


@click.command("clock")
@click.argument("today", metavar="DATE", type=click.DateTime(["%Y-%m-%d"]))
@json_option
def command(today: datetime, as_json: bool) -> None:
    """Confirm today's date, when a run or a release doubts the clock. Exits 1 if the clock disagrees.

    That happens offline after a long pause. Take the date from a calendar, and never from this machine.

    \b
    Example:
      census clock 2026-03-09
    """
    context = DisclosureContext()
    confirm_date(context.stores, today.date(), context.now)
    if as_json:
        print_json({"confirmed": timestamp(context.now)})
    else:
        say(f"The clock agrees: it is {context.now:%Y-%m-%d %H:%M} UTC.")
