"""One version of one file in a scope: its rules, and where they stand."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from census.git.repository import TreeEntry
from census.zombies.grammar import Grammar, Line
from census.zombies.paragraphs import Paragraph
from census.zombies.parsing import ParsedFile
from census.zombies.survival import Prose


class RuleLocation(NamedTuple):
    file: str
    line: int
    allow: str | None  # This is the reason, if the rule has an allow comment there.


class FileVersion:
    """A file's lookup tables are made on demand, and last as long as the version is in a scope."""

    def __init__(self, entry: TreeEntry, parsed: ParsedFile, grammar: Grammar) -> None:
        self.entry = entry
        self.path = entry.path
        self.parsed = parsed
        self.grammar = grammar

    @cached_property
    def rules(self) -> dict[str, Line]:
        """The rules by their text. Of two copies, the one with an allow comment counts, or else the first."""
        rules = list(filter(None, reversed(self._by_line)))
        return {rule.text: rule for rule in rules + [rule for rule in rules if rule.allow is not None]}

    @cached_property
    def keys(self) -> set[str]:
        return {rule.key for rule in self.rules.values()}

    @cached_property
    def texts(self) -> set[str]:
        return texts_in(self.parsed.paragraphs)

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.parsed, self.grammar)

    def locate(self, text: str) -> RuleLocation:
        rule = self.rules[text]
        return RuleLocation(self.path, self._numbers[rule], rule.allow)

    @cached_property
    def _numbers(self) -> dict[Line | None, int]:
        """The number of the first line on which each rule stands."""
        return dict(zip(reversed(self._by_line), range(len(self._by_line), 0, -1), strict=True))

    @cached_property
    def _by_line(self) -> list[Line | None]:
        return list(chain.from_iterable([paragraph.rules for paragraph in self.parsed.paragraphs]))


def texts_in(paragraphs: Iterable[Paragraph]) -> set[str]:
    """Return the text of every line, whether or not it is a rule."""
    return {line.text for paragraph in paragraphs for line in paragraph.lines}
