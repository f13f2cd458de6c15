"""`census allow`: declare that a rule is meant to be back."""

import click

from census.maintain.rules import checked_reason, with_allow
from pipeline.cli.output import print_json, say
from pipeline.cli.rule_editing import places, rule_at, rule_options, write_files


@click.command("allow")
@rule_options
def command(place: str, reason: str, as_json: bool) -> None:
    """Declare that a rule is meant to be back, with a comment at the end of its line.

    Once that is committed the rule is restored with intent, and no longer scored.

    \b
    Example:
      census allow CLAUDE.md:12 --reason "the migration robot is gone"
    """
    reason = checked_reason(reason)
    root, rule = rule_at(place)
    write_files(
        root,
        {file: with_allow((root / file).read_bytes(), lines, reason) for file, lines in rule.copies.items()},
    )
    if as_json:
        print_json({"rule": rule.text, "reason": reason, "marked": places(rule)})
        return
    say(f"Allowed: {rule.text}", bold=True)
    say(f"Marked at {', '.join(places(rule))}. Commit the change.")
