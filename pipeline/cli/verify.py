"""`census verify`: check a publication."""

from dataclasses import asdict
from pathlib import Path

import click

from census.verification.publication import verify
from census.verification.sources import FolderSource
from pipeline.cli.output import json_option, print_json, say


@click.command("verify")
@click.argument("where", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--key", help="The public key that must have signed the log.")
@json_option
def command(where: Path, key: str | None, as_json: bool) -> None:
    """Check a publication's signatures, hashes, scores and figures.

    \b
    Example:
      census verify .census/public
    """
    report = verify(FolderSource(where), key)
    if as_json:
        print_json({"verified": True, **asdict(report)})
    else:
        say(f"Verified. Signed by {report.keys[-1]}, which was {'' if key else 'not '}pinned.")
