"""The command reference, from the commands' own help: `python -m pipeline.cli.reference`."""

from collections.abc import Iterator

import click

from pipeline.cli.group import census

_INTRODUCTION = """\
# Commands

`make docs` writes this page from each command's `--help`.

Long work shows its progress on stderr. `--json` prints one document on stdout and never changes the exit
status; after an error that document is `{"error", "next_step"}`. Colour follows the terminal and `NO_COLOR`.

| Exit | `read`, `tools`, `check` | `run`, `backfill`, `demo` | The others |
|---|---|---|---|
| 0 | Nothing found | Published, whatever it found | Done |
| 1 | A finding | A week was withheld | A gate refused, or a check failed |
| 2 | Bad usage, or an error | The same | The same |
| 3 | Nothing could be measured | | |
"""


def commands(context: click.Context | None = None) -> Iterator[click.Context]:
    """Every command and subcommand, in the order of the help."""
    context = context or click.Context(census, info_name="census", terminal_width=100)
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from commands(click.Context(command, context, name))


def reference() -> str:
    sections = (f"\n## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in commands())
    return _INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    print(reference(), end="")
