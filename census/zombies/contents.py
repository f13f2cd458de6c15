"""What the files of one scope say in one commit."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from census.git.repository import TreeEntry
from census.zombies.grammar import Line
from census.zombies.library import Library
from census.zombies.pages import Block, Page
from census.zombies.scopes import Edit
from census.zombies.survival import Prose


class Place(NamedTuple):
    file: str
    line: int
    allow: str | None  # the reason, if the rule has an allow comment there


class File:
    """One version of a file, with indexes that last as long as the version is in a scope."""

    def __init__(self, path: str, page: Page) -> None:
        self.path = path
        self.page = page

    @cached_property
    def rules(self) -> dict[str, Line]:
        """By their text. Of two copies, the one with an allow comment, or else the first."""
        rules = list(filter(None, reversed(self._by_line)))
        return {rule.text: rule for rule in rules + [rule for rule in rules if rule.allow is not None]}

    @cached_property
    def keys(self) -> set[str | None]:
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


class Contents:
    """Starts empty. Each later state is `edited` from an earlier one, and shares its unchanged files."""

    def __init__(self, library: Library) -> None:
        self.files: dict[TreeEntry, File] = {}
        self._ways: dict[TreeEntry, int] = {}  # a file may be in a scope under its name and through a link
        self._library = library

    def edited(self, edit: Edit, direction: int = 1) -> "Contents":
        """The contents after an edit, or before it if `direction` is -1."""
        new = Contents(self._library)
        new.files, new._ways = self.files.copy(), self._ways.copy()
        for entry, difference in edit.items():
            if ways := new._ways.pop(entry, 0) + difference * direction:
                new._ways[entry] = ways
                if entry not in new.files:
                    new.files[entry] = File(entry.path, self._library.page(entry))
            else:
                new.files.pop(entry, None)
        return new

    def has_rule(self, text: str) -> bool:
        return any(text in file.rules for file in self.files.values())

    def has_key(self, key: str | None) -> bool:
        return any(key in file.keys for file in self.files.values())

    def has_line(self, text: str) -> bool:
        return any(text in file.texts for file in self.files.values())

    def count_rules(self) -> int:
        return len(set().union(*(file.rules for file in self.files.values())))

    def has_path(self, path: str) -> bool:
        return any(entry.path == path for entry in self.files)

    def place(self, text: str) -> Place:
        """Where a rule of the scope stands. A copy with an allow comment speaks for all."""
        places = [file.place(text) for file in self.files.values() if text in file.rules]
        return min(places, key=lambda place: (place.allow is None, place.file))


def texts_in(blocks: Iterable[Block]) -> set[str]:
    """Of all lines, rules or not."""
    return {line.text for block in blocks for line in block.lines}
