"""A text file as lines that can be changed, and written back with every other byte as it was."""

import codecs
import re
from typing import NamedTuple, Self

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class TextFile(NamedTuple):
    mark: bytes
    lines: list[str]  # each with its own line end
    stray: bytes = b""  # the last byte of a UTF-16 file of odd length

    @classmethod
    def parse(cls, data: bytes) -> Self:
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        end = len(data) - (len(data) % 2 if len(mark) == 2 else 0)
        return cls(mark, _LINE.findall(data[len(mark) : end].decode(*_codec(mark))), data[end:])

    def encode(self) -> bytes:
        return self.mark + "".join(self.lines).encode(*_codec(self.mark)) + self.stray

    def appended(self, text: str) -> Self:
        end = next(filter(None, map(line_end, self.lines)), "\n")
        lines = [line if line_end(line) else line + end for line in self.lines]
        return self._replace(lines=[*lines, text + end])


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _codec(mark: bytes) -> tuple[str, str]:
    """Bytes that are not valid text, as in a Latin-1 file, pass through unchanged."""
    return _MARKS.get(mark, "utf-8"), "surrogatepass" if len(mark) == 2 else "surrogateescape"
