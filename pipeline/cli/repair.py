"""`census repair`: make the public store say what the records say."""

from datetime import UTC, datetime

import click

from census.basics.text import count
from census.disclosure.repair.consistency import repair
from pipeline.cli.output import json_option, print_json, say
from pipeline.settings import load_settings
from resources.automatic_backups import keep_backed_up
from resources.consent_owners import confirm_consents
from resources.deployment import Deployment
from resources.health import faults
from resources.keys import unlock_stores


@click.command("repair")
@json_option
def command(as_json: bool) -> int:
    """Finish what an interrupted command left: names, corrections, log entries, the anchor and the pages.

    It publishes only what is recorded already, and is safe to run at any time. Exits 1 if a fault remains
    that needs another command or a decision.

    \b
    Example:
      census repair
    """
    settings, now = load_settings(), datetime.now(UTC)
    stores = unlock_stores(settings)
    with Deployment(settings) as deployment:
        confirm_consents(stores, deployment.github, now)
    counts = repair(stores, now)
    keep_backed_up(settings, now)
    left = faults(settings, stores, now)
    if as_json:
        done = {name: counts[name] for name in ("names", "corrections")}
        print_json({**done, "faults": [fault._asdict() for fault in left]})
    else:
        say(
            f"Published {count(counts['corrections'], 'correction')}. "
            f"The index shows {count(counts['names'], 'name')}, and the pages are current."
        )
        for fault in left:
            say(str(fault), colour="red")
    return int(bool(left))
