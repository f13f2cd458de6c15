"""The models of programs, and how a command line finds its row."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from census.tools.model import Does
from census.tools.models.packages import listed

_NOT_KNOWN = "\x00"
_A_FILE = r"(?!/dev/|NUL\b|-)[^\s\x00]\S*"


class Command(NamedTuple):
    """One row. It holds for a line that starts with its words, and has what `options` and `operands` ask."""

    words: list[str]  # after the program; a `*` stands for any letters of one word
    does: Does
    options: list[str]  # If there are any, one of them must be given.
    operands: int  # So many words that are no options must follow.
    unless: list[str]  # With one of these options it may do more.
    has_writing_options: bool  # So the caller's text must not stand where an option could.


class Programs:
    def __init__(self) -> None:
        self._rows: dict[str, list[Command]] = defaultdict(list)
        self._valued: dict[str, list[str]] = {}

    def add(self, model: dict[str, Any]) -> None:
        """Add one file. Its `aliases` also name its programs, and its `valued` options take a value."""
        for row in model["call"]:
            facts = row.get("options", []), row.get("operands", 0), row.get("unless", [])
            for program, *words in map(str.split, listed(row["name"])):
                command = Command(words, row["does"], *facts, row.get("has_writing_options", False))
                for name in (program, *model.get("aliases", [])):
                    self._rows[name].append(command)
                    self._valued[name] = model.get("valued", [])

    def row(self, line: str) -> Command | None:
        """Return the first row that holds for a line. Its program must come first."""
        program, *rest = line.split() or [""]
        program = program.removesuffix(".exe")
        if program not in self._rows:
            program = next((name for name in self._rows if "*" in name and fnmatchcase(program, name)), "")
        valued = self._valued.get(program, [])
        operands = [
            word
            for before, word in zip(["", *rest], rest, strict=False)
            if not (word.startswith("-") or before in valued or ">" in word + before[-1:])
        ]
        # Unknown words before the subcommand are taken for options. That may clear, but never accuses.
        fixed = operands[next((n for n, word in enumerate(operands) if word != _NOT_KNOWN), 0) :]
        for row in self._rows.get(program, []):
            given = fixed if row.does == "reads" and row.words else operands
            is_named = len(given) >= len(row.words) + row.operands and all(map(fnmatchcase, given, row.words))
            if is_named and (not row.options or has_option(line, row.options)):
                return row._replace(does="unknown") if has_option(line, row.unless) else row
        return None


def has_option(line: str, options: list[str]) -> bool:
    return any(_as_pattern(option).search(line) for option in options)


@cache
def _as_pattern(option: str) -> re.Pattern[str]:
    """In an option, `*` stands for any letters. `FILE` as its value is a place that is known to be a file."""
    name, _, value = (re.escape(part).replace(r"\*", "[A-Za-z]*") for part in option.partition(" "))
    value = _A_FILE if value == "FILE" else value
    return re.compile(rf" {name}[ =]?{value}(?!\S)" if value else rf" {name}(?![\w-])")
