"""One version of one file in a scope: its rules, and where they stand."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from census.zombies.grammar import Line
from census.zombies.pages import Block, Page
from census.zombies.survival import Prose


class Place(NamedTuple):
    file: str
    line: int
    allow: str | None  # the reason, if the rule has an allow comment there


class File:
    """Its indexes are made on demand, and last as long as the version is in a scope."""

    def __init__(self, path: str, page: Page) -> None:
        self.path = path
        self.page = page

    @cached_property
    def rules(self) -> dict[str, Line]:
        """By their text. Of two copies, the one with an allow comment, or else the first."""
        rules = list(filter(None, reversed(self._by_line)))
        return {rule.text: rule for rule in rules + [rule for rule in rules if rule.allow is not None]}

    @cached_property
    def keys(self) -> set[str]:
        return {rule.key for rule in self.rules.values()}

    @cached_property
    def texts(self) -> set[str]:
        return texts_in(self.page.blocks)

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.page)

    def place(self, text: str) -> Place:
        rule = self.rules[text]
        return Place(self.path, self._numbers[rule], rule.allow)

    @cached_property
    def _numbers(self) -> dict[Line | None, int]:
        """The number of the first line on which each rule stands."""
        return dict(zip(reversed(self._by_line), range(len(self._by_line), 0, -1), strict=True))

    @cached_property
    def _by_line(self) -> list[Line | None]:
        return list(chain.from_iterable([block.rules for block in self.page.blocks]))


def texts_in(blocks: Iterable[Block]) -> set[str]:
    """Of all lines, rules or not."""
    return {line.text for block in blocks for line in block.lines}
