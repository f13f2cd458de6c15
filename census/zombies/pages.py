"""The rules of one version of a file: its lines, less front matter, fenced code, comments and prose.

Versions of a file share most of their paragraphs, so each distinct paragraph and line is judged once.
"""

import re
from typing import Literal, NamedTuple

from census.text import decode
from census.zombies.grammar import Line
from census.zombies.method import LIMITS, enforce, over_limit

_FRONT_MATTER = re.compile(r"---[ \t]*+\n(?s:.*?)(?<=\n)(?:---|\.\.\.)[ \t]*+(?:\n|\Z)")
_FENCE = re.compile(r"(`{3,}+)[^`]*+$|(~{3,})")
_LONGEST_REMEMBERED = 4096  # a longer paragraph seldom recurs, and its text would only fill memory


class _Fence(NamedTuple):
    marks: str
    column: int
    quotes: int


_Inside = _Fence | Literal["comment", "front matter"] | None


class Block:
    """A run of lines, read in the state in which the lines above left it."""

    __slots__ = ("imports", "leaves", "lines", "rules")

    def __init__(self, lines: tuple[Line, ...], inside: _Inside) -> None:
        self.lines = lines
        self.imports: list[str] = []
        rules: list[Line | None] = []
        below_prose = False
        for line in lines:
            if inside is not None or not line.plain:
                hidden, inside = self._markup(line, inside)
                if hidden:
                    rules.append(None)
                    below_prose = False
                    continue
            if line.key and (line.stands_alone or not below_prose):
                rules.append(line)
                below_prose = line.listed
            else:
                rules.append(None)
                below_prose = not line.breaks_prose
        if inside != "front matter":
            rules.append(None)
        self.rules = tuple(rules)
        """For each line, and for the blank one that ends a paragraph: the line if it is a rule here."""
        self.leaves = None if isinstance(inside, _Fence) and inside.quotes else inside

    def _markup(self, line: Line, inside: _Inside) -> tuple[bool, _Inside]:
        """Whether the line is hidden, and what is open after it. Notes its imports."""
        if isinstance(inside, _Fence):
            if not inside.quotes or line.quotes >= inside.quotes:
                return True, None if not line.plain and _closes(line, inside) else inside
            inside = None
        if inside is None and (fence := _FENCE.match(line.text)):
            marks = fence[1] or fence[2]
            return True, _Fence(marks, _column(line, marks), line.quotes)
        self.imports += line.imports
        if inside == "front matter" or (inside == "comment" and "-->" not in line.raw):
            return True, inside
        return inside is not None, "comment" if line.opens_comment else None


def _column(line: Line, marks: str) -> int:
    return len(line.raw[: line.raw.find(marks)].expandtabs(4))


def _closes(line: Line, fence: _Fence) -> bool:
    return (
        line.text.startswith(fence.marks)
        and not line.text.strip(fence.marks[0])
        and not line.listed
        and line.quotes == fence.quotes
        and _column(line, fence.marks) < fence.column + 4
    )


class Page(NamedTuple):
    blocks: tuple[Block, ...]
    imports: tuple[str, ...]


class _Lines(dict[str, Line]):
    _characters = 0

    def __missing__(self, raw: str) -> Line:
        self._characters += len(raw)
        if len(raw) > LIMITS["line_characters"]:
            raise over_limit("line_characters", "A line")
        enforce("distinct_lines", len(self) + 1)
        enforce("distinct_characters", self._characters)
        line = self[raw] = Line(raw)
        return line


class Parser:
    """Reads pages, and remembers the lines and paragraphs that it has judged."""

    def __init__(self) -> None:
        self._line = _Lines().__getitem__
        self._blocks: dict[_Inside, dict[str, Block]] = {None: {}}
        self._total_lines = 0

    def page(self, data: bytes) -> Page:
        text = decode(data)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._total_lines += text.count("\n")
        enforce("total_lines", self._total_lines)
        blocks = []
        if front := _FRONT_MATTER.match(text):
            blocks.append(self._block(front[0].removesuffix("\n"), "front matter"))
            text = text[front.end() :]
        inside: _Inside = None
        known = self._blocks[None]
        for paragraph in text.split("\n\n"):
            block = known.get(paragraph)
            if block is None:
                block = self._block(paragraph, inside)
                if len(paragraph) <= _LONGEST_REMEMBERED:
                    known[paragraph] = block
            blocks.append(block)
            if block.leaves is not inside:
                inside = block.leaves
                known = self._blocks.setdefault(inside, {})
        imports = tuple({path: None for b in blocks for path in b.imports}) if b"@" in data else ()
        return Page(tuple(blocks), imports)

    def _block(self, text: str, inside: _Inside) -> Block:
        return Block(tuple(map(self._line, text.split("\n"))), inside)
