"""`census consent`: whose name the index shows."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import click

from census.basics.text import count
from census.cohort.addresses import is_local
from census.disclosure.consent import names
from census.disclosure.consent import record as consent
from census.disclosure.consent.record import Consent, Consents, Request
from census.disclosure.ledger.audit_chains import AuditChains
from census.disclosure.repair.interruptions import Unfinished
from census.errors import CensusError, Refused
from census.weeks import timestamp
from pipeline.cli.disclosure_context import DisclosureContext, attribution_options, told_apart
from pipeline.cli.output import json_option, print_json, say, say_table
from resources import consent_requests
from resources.clocks import outside_times
from resources.consent_owners import confirm_consents, introduce, refresh_confirmed, waiting_rows_note
from resources.deployment import Deployment
from resources.keys import NothingStored
from resources.stores import open_stores

_RESUME = "repeat the revocation, then run `census consent resume`."

request_option = click.option(
    "--request", type=click.IntRange(1), metavar="NUMBER", help="The issue that you approve by this."
)


@click.group("consent")
def command() -> None:
    """Consent to a name in the index. It opens nothing in the survey.

    \b
    Example:
      census consent grant acme/agent --note "asked by mail"
    """


@command.command("list")
@json_option
def list_consents(as_json: bool) -> None:
    """List the consents that stand, and those that were revoked or have lapsed.

    \b
    Example:
      census consent list
    """
    context = DisclosureContext()
    consents = Consents(AuditChains.open(context.stores)).all()
    if as_json:
        print_json(
            {"consents": [_described(one) for one in consents], "held": names.is_held(context.stores.public)}
        )
        return
    names_of = told_apart(one.identity for one in consents)
    rows = [
        (
            names_of[one.identity],
            one.state,
            f"{one.attribution.at:%Y-%m-%d}",
            one.attribution.actor,
            one.why_lapsed or one.attribution.note,
        )
        for one in consents
    ]
    if rows:
        say_table(("REPOSITORY", "STATE", "RECORDED", "BY", "NOTE"), rows)
    else:
        say("Nobody has consented yet.")
    _warn_if_held(context)


@command.command()
@click.argument("repo")
@attribution_options
@request_option
@json_option
def grant(repo: str, note: str, actor: str | None, request: int | None, as_json: bool) -> None:
    """Publish a repository's name with its index rows, at once and for all weeks.

    You vouch that its maintainer asked. One outside the cohort is read from the next run on.

    \b
    Example:
      census consent grant acme/agent --note "asked by mail"
    """
    context = DisclosureContext()
    address = context.address(repo)
    is_new = not context.ledger.aliases.ever_called(address)
    if is_new and is_local(address.url) and not Path(address.url).is_dir():
        raise CensusError(f"There is no repository at {address.url}.", "Check the path.")
    context.require_clock_not_fast()
    introduce(context.stores, context.deployment.github, address, context.now)
    changed = consent.grant(
        context.stores, address, context.attribution(actor, note), _approved(context, request)
    )
    if request and not changed:
        raise Refused(f"Request #{request} has counted already.", "To consent anew, leave out --request.")
    public = refresh_confirmed(context.stores, context.deployment.github, context.now)
    if as_json:
        print_json({"repo": address.name, "key": address.key, "changed": changed, **_counts(public)})
        return
    say(f"{address.name} ({address.key}) consents{'.' if changed else ' already.'}")
    if is_new:
        say("It has been in no week so far. It is read from the next run on, and counts in no figure.")
    _say_public(context, public)


@command.command()
@click.argument("repo")
@attribution_options
@request_option
@json_option
def revoke(repo: str, note: str, actor: str | None, request: int | None, as_json: bool) -> None:
    """Take a name and its index salts down, at once and for all weeks.

    Any name that the repository has had will do. If this cannot be recorded, every name is taken down.

    \b
    Example:
      census consent revoke acme/agent --note "asked by mail"
    """
    context = DisclosureContext()
    attribution, approved = context.attribution(actor, note), _approved(context, request)
    attribution.require_fit()
    with _or_every_name(context):
        aliases = context.ledger.aliases
    address = context.address(repo)
    if not aliases.ever_called(address):
        raise CensusError(f"The census knows no {address.name}.", "`census consent list` shows who consents.")
    with _or_every_name(context):
        ended = consent.revoke(
            context.stores, lambda aliases: aliases.ever_called(address), attribution, approved
        )
    try:
        public = names.refresh_public(context.stores, context.now)
    except CensusError as error:
        raise CensusError(
            f"The revocation is recorded, but the name may still be public.\n{error.cause}",
            f"{error.next_step}\nOnce that is mended, repeat the revocation.",
        ) from None
    if as_json:
        print_json({"revoked": [identity.address.name for identity in ended], **_counts(public)})
        return
    for identity in ended:
        say(
            f"{identity.address.name} ({identity.address.key}) no longer consents. Copies cannot be recalled."
        )
    if not ended:
        say(f"{address.name} had no consent to revoke.")
    _say_public(context, public)


@command.command()
@json_option
def sync(as_json: bool) -> None:
    """Read the requests in CENSUS_REQUESTS_REPO's issues, and check each consent's owner.

    \b
    Example:
      CENSUS_REQUESTS_REPO=acme/census census consent sync
    """
    context = DisclosureContext()
    settings = context.settings
    with Deployment(settings, progress=lambda line: say(line, err=True)) as deployment:
        report = consent_requests.sync(
            context.stores, deployment.github, settings.requests_repo, context.now, outside_times(settings)
        )
    if as_json:
        requests, lapsed = [one._asdict() for one in report.requests], [_described(c) for c in report.lapsed]
        print_json(
            {"requests": requests, "lapsed": lapsed, "unchecked": report.unchecked, **_counts(report.public)}
        )
        return
    if report.requests:
        rows = [(f"#{o.number}", o.action, o.repo or "?", o.result, o.detail) for o in report.requests]
        say_table(("ISSUE", "ASKS TO", "REPOSITORY", "RESULT", "WHY"), rows)
    else:
        say(
            "No new request."
            if settings.requests_repo
            else "No request was read: CENSUS_REQUESTS_REPO is not set."
        )
    if any(one.result == "waiting" for one in report.requests):
        say("If you know a request to be the maintainer's: census consent grant|revoke REPO --request NUMBER")
    for one in report.lapsed:
        say(f"The consent of {one.identity.address.name} has lapsed: {one.why_lapsed}.", colour="yellow")
    if report.unchecked:
        say(
            f"GitHub did not say who owns {count(report.unchecked, 'repository', 'repositories')}.",
            colour="yellow",
        )
    _say_public(context, report.public)


@command.command()
@json_option
def resume(as_json: bool) -> None:
    """Publish names again, after a revocation that could not be recorded took them all down.

    Repeat that revocation first.

    \b
    Example:
      census consent resume
    """
    context = DisclosureContext()
    confirmed = confirm_consents(context.stores, context.deployment.github, context.now)
    public = names.resume_names(context.stores, context.now, confirmed)
    if as_json:
        print_json(_counts(public))
    else:
        _say_public(context, public)


@contextlib.contextmanager
def _or_every_name(context: DisclosureContext) -> Iterator[None]:
    """Taking a name down must not depend on a key, or on the private store."""
    try:
        yield
    except NothingStored:
        raise
    except CensusError as error:
        if isinstance(error, Unfinished) and error.work == "migrate":
            raise  # The rest of the move would copy the names in again, and refuse a bucket with a hold.
        try:
            names.hold_names(open_stores(context.settings)[1])
        except CensusError as second:
            raise CensusError(
                f"The revocation is not recorded, and the name may be public or come back.\n{second.cause}",
                f"{second.next_step}\nOnce that is mended, {_RESUME}",
            ) from None
        raise Refused(
            f"The revocation is not recorded, so every name in the index was taken down.\n{error.cause}",
            f"{error.next_step}\nOnce that is mended, {_RESUME}",
        ) from None


def _approved(context: DisclosureContext, number: int | None) -> Request | None:
    return (
        Request(consent_requests.request_id(context.settings.requests_repo, number), context.now)
        if number
        else None
    )


def _described(one: Consent) -> dict[str, object]:
    return {
        "repo": one.identity.address.name,
        "keys": sorted(one.identity.keys),
        "state": one.state,
        "why_lapsed": one.why_lapsed,
        "at": timestamp(one.attribution.at),
        "actor": one.attribution.actor,
        "note": one.attribution.note,
    }


def _counts(public: dict[str, int]) -> dict[str, object]:
    return {
        **{name: public[name] for name in ("names", "rows", "closed_editions")},
        "held": bool(public["held"]),
    }


def _say_public(context: DisclosureContext, public: dict[str, int]) -> None:
    say(f"The index shows {count(public['names'], 'name')}, with {count(public['rows'], 'row')}.")
    if public["waiting_rows"]:
        say(waiting_rows_note(public["waiting_rows"]), colour="yellow")
    if closed := public["closed_editions"]:
        say(
            f"It names no row of {count(closed, 'edition')}, where the counts would then give a finding "
            "away. Those rows follow once the findings are released."
        )
    _warn_if_held(context)


def _warn_if_held(context: DisclosureContext) -> None:
    if names.is_held(context.stores.public):
        say(f"All names are held back since a revocation was not recorded: {_RESUME}", colour="yellow")
