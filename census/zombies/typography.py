"""The form in which two spellings of a line compare: without case, emphasis, typography or numbering."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property

_ENTITY = re.compile(r"&#?\w{1,32};")
_AUTOLINK = re.compile(r"<(https?://[^\s<>]++)>")
_DASHES = re.compile(r"--+")
_NUMBER = r"[0-9]{1,3}+(?:\.[0-9]{1,2}+)*+[a-z]?"
# This numbers an item that is in no Markdown list, as in `**2. Build**`, `(b) Build` or `| 2 | Build |`.
_ITEM_NUMBER = (
    r"(?m)^[ #|(\[]*+(?:(?:[0-9]{1,2}+(?:\.[0-9]{1,2}+)*+[a-z]?)(?: *+(?:[.)\]|]|-(?= )|,(?![ 0-9]))|(?<=\.[0-9]) )"
    r"|(?:[a-z]|[ivx]{2,4}+)[.)](?= ))(?= *+\S)"
)


class Typography:
    """The `[typography]` section of a method, compiled."""

    def __init__(self, spellings: Mapping[str, str], step_words: Iterable[str]) -> None:
        self._steps = "|".join(map(re.escape, step_words))
        self._plain = {mark: plain for plain, marks in spellings.items() for mark in marks}
        self._marks = re.compile(f"[{re.escape(''.join(self._plain))}]")

    def words(self, text: str) -> str:
        """Return the plain form of a text, with a space wherever a word may start or end."""
        if "&" in text:
            text = _ENTITY.sub(_character, text)
        if not text.isascii():
            text = self._marks.sub(self._plain_mark, unicodedata.normalize("NFKC", text))
        text = text.casefold().replace("\\", "").replace("_", "").replace("*", " ").replace("`", " ")
        if ">" in text:
            text = _AUTOLINK.sub(r"\1", text).replace("=>", "->")
        text = text.replace(":", "-")  # Editors trade a rule's dash for a colon, and its colon for a dash.
        if "--" in text:
            text = _DASHES.sub("-", text)
        return self._without_numbers(text.replace("'", '"'))

    def characters(self, text: str) -> str:
        """Return a text without all that a rule may lose and still survive."""
        return self.words(text).replace(" ", "")

    def _without_numbers(self, text: str) -> str:
        return self._step_number.sub(r"\1", self._item_number.sub("", text))

    @cached_property
    def _item_number(self) -> re.Pattern[str]:
        return re.compile(_ITEM_NUMBER)

    @cached_property
    def _step_number(self) -> re.Pattern[str]:
        spelt = r"(?:[a-z]|[ivx]{2,4}|one|two|three|four|five|six|seven|eight|nine|ten)(?= *+[-.)])"
        number = rf"(?: *+#?{_NUMBER}(?:-{_NUMBER})?(?![0-9a-z])| ++{spelt}|[一二三四五六七八九十]++)"
        return re.compile(rf"((?<![a-z])(?:{self._steps})s?){number}")

    def _plain_mark(self, found: re.Match[str]) -> str:
        return self._plain[found[0]]


def _character(entity: re.Match[str]) -> str:
    import html  # Few files have an entity, and the table of their names is slow to load.

    return html.unescape(entity[0])
