"""The form in which two spellings of a line compare: without case, emphasis, punctuation or numbering."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property

_ENTITY = r"&#?\w{1,32};"
_AUTOLINK = r"<(https?://[^\s<>]++)>"
_NUMBER = r"[0-9]{1,3}+(?:\.[0-9]{1,2}+)*+[a-z]?"
_NUMBER_CELL = r"\| *+[0-9][0-9.,%/ ]*+(?=\|)"
# This numbers an item that is in no Markdown list, as in `**2. Build**`, `2.1 Build` or `(b) Build`.
_ITEM_NUMBER = (
    r"[0-9]{1,2}+(?:\.[0-9]{1,2}+)*+[a-z]?(?: *+(?:[.)\]]|[-:](?= )|,(?![ 0-9]))|(?<=\.[0-9]) )"
    r"|(?:[a-z]|[ivx]{2,4}+)[.)](?= )"
)
_SPELT_NUMBER = (
    r" ++(?:[a-z]|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten)(?= *+[-:.)])"
    r"|[一二三四五六七八九十]++"
)
_PUNCTUATION = ".,;:-()|"


class Typography:
    """The `[typography]` section of a method, compiled. Many readings need none of its patterns."""

    def __init__(self, spellings: Mapping[str, str], step_words: Iterable[str]) -> None:
        self._plain = {mark: plain for plain, marks in spellings.items() for mark in marks}
        self._steps = "|".join(map(re.escape, step_words))

    def words(self, text: str) -> str:
        """Return the plain form of a text, with a space wherever a word may start or end."""
        return self._plain_form(text, " ")

    def characters(self, text: str) -> str:
        """Return a text without all that a rule may lose and still survive."""
        return self._plain_form(text, "").replace(" ", "")

    def _plain_form(self, text: str, gap: str) -> str:
        if "&" in text:
            text = re.sub(_ENTITY, _character, text)
        if not text.isascii():
            text = self._marks.sub(self._plain_mark, unicodedata.normalize("NFKC", text))
        text = text.casefold().replace("\\", "").replace("_", "").replace("*", " ").replace("`", " ")
        if ">" in text:
            text = re.sub(_AUTOLINK, r"\1", text).replace("=>", "->")
        text = self._without_numbers(text)
        for mark in _PUNCTUATION:
            if mark in text:
                text = text.replace(mark, gap)
        return text.replace("'", '"')

    def _without_numbers(self, text: str) -> str:
        """Leave out the numbers of steps and items, and the cells of a table that have only a number."""
        text = self._at_line_start.sub(_without_number, f"\n{text}")[1:]
        if self._digit.search(text):
            text = self._step_number.sub(_without_number, text)
            if "|" in text:
                text = re.sub(_NUMBER_CELL, "|", text)
        return text

    def _plain_mark(self, found: re.Match[str]) -> str:
        return self._plain[found[0]]

    @cached_property
    def _marks(self) -> re.Pattern[str]:
        return re.compile(f"[{re.escape(''.join(self._plain))}]")

    @cached_property
    def _at_line_start(self) -> re.Pattern[str]:
        return re.compile(rf"(\n)[ #(\[]*+(?:{_ITEM_NUMBER}|({self._steps})(?:{_SPELT_NUMBER}))(?= *+\S)")

    @cached_property
    def _digit(self) -> re.Pattern[str]:
        return re.compile("[0-9]")

    @cached_property
    def _step_number(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![a-z])((?:{self._steps})s?) *+#?{_NUMBER}(?:-{_NUMBER})?(?![0-9a-z])")


def _without_number(found: re.Match[str]) -> str:
    return "".join(found.groups(""))


def _character(entity: re.Match[str]) -> str:
    import html  # Few files have an entity, and the table of their names is slow to load.

    return html.unescape(entity[0])
