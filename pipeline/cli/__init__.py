"""The `census` command: a module per command, imported only when that command runs."""

import importlib
import sys

import click

from census import __version__
from census.errors import CensusError
from pipeline.cli.output import report_error

COMMANDS = ("demo", "run", "backfill", "status", "explain", "ui", "read", "tools", "ledger", "verify")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="census")
def census() -> None:
    """A weekly census of zombie rules and read-only claims in AI-agent repositories.

    \b
    Example:
      census demo
    """


def main() -> None:
    """Run a command, and turn an error into one message and an exit status."""
    as_json = "--json" in sys.argv
    try:
        status = census.main(prog_name="census", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = report_error(CensusError(error.format_message()), as_json, shown=True)
    except click.Abort:
        report_error(CensusError("Interrupted."), as_json)
        status = 130
    except CensusError as error:
        status = report_error(error, as_json)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        status = report_error(CensusError(f"{error.strerror or error}{where}."), as_json)
    sys.exit(status or 0)
