"""Items that only changed their number, under a label that the method does not list, such as `Gate 2`.

Such a label may also name a version, as in `Node 20`. So its number counts as a place in an order only
where two lines have that label with consecutive numbers. Typography deals with the listed labels.
"""

import re

from census.zombies.grammar import Grammar, Line
from census.zombies.paragraphs import Paragraph

_LABELLED = r"([\W_]{0,8}+(?:[^\W\d_]{1,20}+[ #-]{0,2}+){0,2}+)([0-9]{1,3}+)(?![0-9])(.+)"


def not_renumbered(
    gone: list[Line], old: list[Paragraph], new: list[Paragraph], grammar: Grammar
) -> list[Line]:
    """Return those rules that have `gone` from the old paragraphs, and have no other number in the new."""
    labelled = {rule: found for rule in gone if new and (found := re.match(_LABELLED, rule.text))}
    if not labelled:
        return gone
    before, after = _lines(old), _lines(new)
    plain = grammar.typography.characters
    arrived = {(label, plain(rest)) for label, _, rest in _items(after - before)}
    labels = {rule: found[1] for rule, found in labelled.items() if (found[1], plain(found[3])) in arrived}
    series = _series(_items(before)) | _series(_items(after)) if labels else set()
    return [rule for rule in gone if labels.get(rule) not in series]


def _lines(paragraphs: list[Paragraph]) -> set[Line]:
    return set().union(*(paragraph.lines for paragraph in paragraphs))


def _items(lines: set[Line]) -> set[tuple[str, int, str]]:
    """Split each line that starts with a label and a number."""
    matches = (re.match(_LABELLED, line.text) for line in lines)
    return {(found[1], int(found[2]), found[3]) for found in matches if found}


def _series(items: set[tuple[str, int, str]]) -> set[str]:
    numbers = {(label, number) for label, number, _ in items}
    return {label for label, number in numbers if (label, number + 1) in numbers}
