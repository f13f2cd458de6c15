"""A parsed file as the wide reading sees it: with each long line of prose counted as a rule."""

from copy import copy
from functools import cache

from census.zombies.grammar import Grammar
from census.zombies.paragraphs import Paragraph
from census.zombies.parsing import ParsedFile


class ProseRules:
    """This widens each distinct paragraph once, so that versions of a file still share their paragraphs."""

    def __init__(self, grammar: Grammar) -> None:
        self._is_prose = cache(grammar.is_prose)
        self._paragraph = cache(self._widen)

    def widened(self, parsed: ParsedFile) -> ParsedFile:
        return parsed._replace(paragraphs=tuple(map(self._paragraph, parsed.paragraphs)))

    def _widen(self, paragraph: Paragraph) -> Paragraph:
        hidden = set(paragraph.hidden)
        rules = list(paragraph.rules)
        for position, line in enumerate(paragraph.lines):
            if position not in hidden and self._is_prose(line.text):
                rules[position] = line
        if rules == paragraph.rules:
            return paragraph
        wide = copy(paragraph)
        wide.rules = rules
        return wide
