"""`census salt release`: putting names to the survey's findings."""

import contextlib
import re
from functools import partial

import click

from census.basics.text import count
from census.disclosure.consent.names import refresh_public
from census.disclosure.ledger.audit_chains import Damaged
from census.disclosure.ledger.lost_editions import abandon
from census.disclosure.release.gate import ReleasePlan
from census.disclosure.release.releasing import finish_interrupted
from census.weeks import Week
from pipeline.cli.confirmation import confirm, yes_option
from pipeline.cli.disclosure_context import DisclosureContext, attribution_options
from pipeline.cli.output import json_option, print_json, say
from resources.releases import preview, release


@click.group("salt")
def command() -> None:
    """Release the survey's salts once the ledger allows it, or give up lost ones.

    \b
    Example:
      census salt release 2026-W10 --repo acme/agent --dry-run
    """


@command.command("release")
@click.argument("week")
@click.option("--repo", metavar="REPO", help="One repository, also by an entry's id or its salted id.")
@click.option("--dry-run", is_flag=True, help="Show what would become public, or all that blocks it.")
@yes_option
@attribution_options
@json_option
def release_salt(
    week: str, repo: str | None, dry_run: bool, yes: bool, note: str, actor: str | None, as_json: bool
) -> int:
    """Publish a repository's name, salt and findings, or a whole week's. This cannot be undone.

    Without --repo, the week's salt becomes public too, and anyone can test any name against it. Every
    edition of the week is released. No flag skips a gate.

    \b
    Example:
      census salt release 2026-W10 --repo acme/agent --dry-run
      census salt release 2026-W10
    """
    which, context = Week.parse(week), DisclosureContext()
    # An empty --repo, as from an unset variable, must be an error and never mean the whole week.
    target = None if repo is None else repo if re.fullmatch(r"[0-9a-f]{64}", repo) else context.target(repo)
    plan = preview(context.deployment, which, target)
    if not dry_run and finish_interrupted(context.stores, which, context.now):
        say("A release had been interrupted. What it wrote is in the log now.", err=True)
    proceeds = not dry_run and not plan.blockers
    if not as_json or (proceeds and not yes):
        _say_plan(which, plan, err=as_json)
    if proceeds:
        confirm("Publish this? It cannot be taken back.", yes or not plan.files)
        plan = release(context.deployment, which, target, context.attribution(actor, note), plan)
    if as_json:
        print_json(_described(which, plan, released=proceeds))
    elif proceeds and plan.files:
        say(f"Released, in {count(len(plan.files), 'file')}. `census verify` checks the names.", bold=True)
    elif plan.files and not plan.blockers:
        say("Nothing blocks it. This was a dry run, so nothing is released.")
    return int(bool(plan.blockers))


@command.command("abandon")
@click.argument("week")
@attribution_options
@json_option
def abandon_salts(week: str, note: str, actor: str | None, as_json: bool) -> None:
    """Accept that a published week's salts or record are lost, so that it no longer counts as a fault.

    Try every backup first. The week stays public, and can never be named, released or revised. Nothing is
    deleted: if it is restored after all, it counts again.

    \b
    Example:
      census salt abandon 2026-W10 --note "published after the last backup"
    """
    context = DisclosureContext()
    editions = abandon(context.stores, Week.parse(week), context.attribution(actor, note))
    with contextlib.suppress(Damaged):  # An old backup also needs a reanchoring, which ends in a refresh.
        refresh_public(context.stores, context.now)
    if as_json:
        print_json({"week": str(editions[0].week), "revisions": [edition.revision for edition in editions]})
    else:
        say(f"Gave up {', '.join(map(str, editions))}.")


def _described(week: Week, plan: ReleasePlan, *, released: bool) -> dict[str, object]:
    """No salt is printed: what is not released must stay secret, and what is released is in its file."""
    files = [
        {
            "path": file.path,
            "revision": file.edition.revision,
            "with_week_salt": "week_salt" in file.predicate,
            "repositories": [
                {field: one[field] for field in ("name", "key", "id", "pin", "findings")}
                for one in file.predicate["repositories"]
            ],
        }
        for file in ([] if plan.blockers else plan.files)
    ]
    blockers = [blocker._asdict() for blocker in plan.blockers]
    return {"week": str(week), "released": released, "blockers": blockers, "files": files}


def _say_plan(week: Week, plan: ReleasePlan, *, err: bool) -> None:
    line = partial(say, err=err)
    if plan.blockers:
        line(f"Nothing is released: {week} has {count(len(plan.blockers), 'blocker')}.", colour="red")
        for blocker in plan.blockers:
            line(f"  {blocker.id}  {blocker.repo}  {blocker.tool}: {blocker.reason}")
        return
    if not plan.files:
        line("That is released already.")
    for file in plan.files:
        line(f"To be published for {file.edition}:", bold=True)
        if "week_salt" in file.predicate:
            line("  the week's survey salt, with which anyone can test any name")
        for one in file.predicate["repositories"]:
            line(f"  {one['name']} ({one['key']}) at {one['pin']}, with its salt")
            for finding in one["findings"]:
                kinds = ", ".join(sorted({effect["kind"] for effect in finding["effects"]}))
                fixed = f"; fixed {finding['fixed']}" if finding["fixed"] else ""
                line(f"    {finding['tool']} ({finding['file']}:{finding['line']}): {kinds}{fixed}")
                for words in (finding["statement"] or "").splitlines():
                    line(f"      > {words}")
