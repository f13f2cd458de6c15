"""The click group that holds the commands."""

import importlib
from datetime import UTC, datetime

import click

from census import __version__
from census.errors import CensusError
from pipeline.cli import COMMANDS
from pipeline.cli.installation import CHECKER_COMMANDS, is_full_install, needs_full_install
from pipeline.cli.output import report_error, say

_MAY_RECORD = ("run", "backfill", "publish", "review", "ledger", "consent", "salt", "keys")
_CHECKER_HELP = """\
Find zombie rules and read-only tools that write, and verify a published census.

This is the checker of Agent Census. The commands that run a weekly census need the full install.

\b
Example:
  census check
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS if is_full_install() else CHECKER_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name not in CHECKER_COMMANDS and not is_full_install():
            raise needs_full_install(f"`census {cmd_name}`")
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        return command

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if is_full_install():
            super().format_help_text(ctx, formatter)
            return
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(_CHECKER_HELP)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="census")
def census() -> None:
    """A weekly census of zombie rules and read-only claims in AI-agent repositories.

    \b
    Example:
      census demo
    """


@census.result_callback()
@click.pass_context
def _back_up(context: click.Context, status: int | None) -> int | None:
    if context.invoked_subcommand in _MAY_RECORD:
        from pipeline.settings import load_settings
        from resources.automatic_backups import keep_backed_up

        if error := keep_backed_up(load_settings(), datetime.now(UTC)):
            say(str(error), colour="red", err=True)
    return status


def run(as_json: bool) -> int:
    """Run the command that the arguments name, and return its exit status."""
    try:
        return census.main(prog_name="census", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return report_error(CensusError(error.format_message()), as_json, shown=True)
    except click.Abort:
        raise KeyboardInterrupt from None
