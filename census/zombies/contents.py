"""What the files of one scope say in one commit."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from census.zombies.grammar import Line
from census.zombies.library import Library
from census.zombies.pages import Block
from census.zombies.scopes import Members
from census.zombies.survival import Prose


class Place(NamedTuple):
    file: str
    line: int
    allow: str | None  # the reason, if any copy of the rule in the scope has an allow comment


class Contents:
    def __init__(self, members: Members, library: Library) -> None:
        self._members = members
        self._library = library

    @cached_property
    def blocks(self) -> list[Block]:
        return list(chain.from_iterable(self._library.page(file).blocks for file in self._members))

    @cached_property
    def rules(self) -> dict[str, Line]:
        """By their text."""
        return rules_in(self.blocks)

    @cached_property
    def keys(self) -> set[str | None]:
        return {rule.key for rule in self.rules.values()}

    @cached_property
    def texts(self) -> set[str]:
        """Of all lines, rules or not."""
        return texts_in(self.blocks)

    @cached_property
    def prose(self) -> Prose:
        return Prose([self._library.page(file) for file in self._members])

    @cached_property
    def places(self) -> dict[str, Place]:
        """Where each rule first stands, by its text."""
        places: dict[str, Place] = {}
        for file in sorted(self._members):
            for number, rule in self._library.page(file).rules():
                first = places.get(rule.text)
                if first is None or (first.allow is None and rule.allow is not None):
                    places[rule.text] = Place(file.path, number, rule.allow)
        return places


def rules_in(blocks: Iterable[Block]) -> dict[str, Line]:
    return {rule.text: rule for block in blocks for rule in block.rules if rule}


def texts_in(blocks: Iterable[Block]) -> set[str]:
    return {line.text for block in blocks for line in block.lines}
