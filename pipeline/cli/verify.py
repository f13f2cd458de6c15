"""`census verify`: check a publication."""

import re
import sys
from dataclasses import asdict
from pathlib import Path

import click

from census.basics.text import count
from census.formats.limits import SMALL
from census.verification.history import Seen, seen_in
from census.verification.publication import Report, verify
from census.verification.refusal import Refusal
from census.verification.shapes import DIGEST
from census.verification.sources import FolderSource, Source, SourceStore
from pipeline.cli.output import json_option, print_json, say
from pipeline.cli.publication import key_option, open_source

_SITE = {
    "signed": "every page, script, badge and download as it was signed",
    "unsigned": "not signed, since an old release wrote them",
    "absent": "none, so this is the data alone",
}


def _seen(_context: click.Context, _option: click.Parameter, text: str | None) -> Seen | None:
    if text is None:
        return None
    if noted := re.fullmatch(rf"(?:([1-9][0-9]{{0,7}}):)?({DIGEST.pattern})", text.strip().lower()):
        return Seen(int(noted[1]) if noted[1] else None, noted[2])
    if seen := seen_in(FolderSource(Path()).read(text, SMALL) or b""):
        return seen
    raise click.BadParameter("give NUMBER:HASH as an earlier check printed it, or a saved file from log/.")


@click.command("verify")
@click.argument("where", metavar="[DIR_OR_URL]", required=False)
@key_option
@click.option(
    "--since", metavar="ENTRY", callback=_seen, help="A log entry seen earlier: NUMBER:HASH, or its file."
)
@click.option("--pages", is_flag=True, help="Also make the site again with this build, and compare.")
@json_option
def command(where: str | None, key: str | None, since: Seen | None, pages: bool, as_json: bool) -> int:
    """Check a publication: its log and hashes, each score, figure and name, and its site.

    Without DIR_OR_URL, it checks this deployment's own. Exits with 1 if the publication is refused.

    \b
    Example:
      census verify https://census.example.org --key "$KEY"
    """
    try:
        with open_source(where) as source:
            report = verify(source, key, since, _progress)
            if pages:
                _compare_pages(source)
    except Refusal as refusal:
        say(f"Refused: {refusal.cause}", colour="red", err=True)
        say(refusal.next_step, err=True)
        if as_json:
            why = {"code": refusal.code, "path": refusal.path}
            print_json({"verified": False, **why, "error": refusal.cause, "next_step": refusal.next_step})
        return refusal.exit_status
    if as_json:
        print_json({"verified": True, **asdict(report), "pages": pages})
    else:
        _describe(report, since is not None, pages)
    return 0


def _progress(done: int, total: int) -> None:
    if done < total and done % (5 if sys.stderr.isatty() else 25) == 0:
        say(f"Checked {done} of {total} editions.", err=True)


def _compare_pages(source: Source) -> None:
    from census.site import first_difference

    if path := first_difference(SourceStore(source)):
        raise Refusal("page", path, f"{path} is not what the signed files give.")


def _describe(report: Report, since: bool, pages: bool) -> None:
    checked = report.checked
    lines = {
        "Log": count(checked["entries"], "entry", "entries")
        + (", with the one that you saw" if since else ""),
        "Weeks": f"{count(checked['editions'], 'edition')}, {count(checked['files'], 'signed file')}, "
        f"{count(checked['rows'], 'row')}, {count(checked['downloads'], 'Parquet file')}",
        "Names": f"{count(checked['named_rows'], 'named row')}, {count(checked['releases'], 'release')}, "
        f"{count(checked['corrections'], 'correction')}",
        "Pages": "all as the signed files give them" if pages else _SITE[report.site],
        "Signed by": report.keys[-1],
        "Before that": ", ".join(reversed(report.keys[:-1])),
        "Not checked": "" if report.listed else "whether the server holds files that do not belong",
    }
    say("Verified. Each score follows from its inputs, and each figure from its rows.", colour="green")
    for heading, line in lines.items():
        if line:
            say(f"  {heading:<12} {line}")
    if report.site == "unsigned" and not pages:
        say(
            "Only the names in the findings were checked on the pages. Rely on nothing else there.",
            colour="yellow",
        )
    if report.pinned:
        say("The signer is the one that you pinned, or its successor.")
    else:
        say("The signer was not pinned, so this does not show who published. Give --key.", colour="yellow")
    say(f"Next time, add: --since {report.head}")
