"""Whether the characters of a rule live on in a scope: recased, re-wrapped or extended."""

import re
from itertools import accumulate

from census.zombies.pages import Page

_WORD = re.compile(r"\w")


def _words(text: str) -> list[str]:
    return text.casefold().replace("*", " ").replace("`", " ").split()


class Prose:
    """The text of some pages without case, whitespace, `*` and backticks."""

    def __init__(self, pages: list[Page]) -> None:
        self._words = _words(" \0 ".join(" ".join(l.text for b in p.blocks for l in b.lines) for p in pages))
        self._characters = "".join(self._words)
        self._gaps = {0, *accumulate(map(len, self._words))}

    def holds(self, text: str) -> bool:
        wanted = "".join(_words(text)).removesuffix(".")
        start = self._characters.find(wanted)
        while start >= 0:
            if self._is_edge(start) and self._is_edge(start + len(wanted)):
                return True
            start = self._characters.find(wanted, start + 1)
        return False

    def _is_edge(self, at: int) -> bool:
        return at in self._gaps or not (
            _WORD.match(self._characters, at - 1) and _WORD.match(self._characters, at)
        )
