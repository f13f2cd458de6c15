"""Reading a text file that a person saved, in whichever encoding their program chose."""

import json
import logging
from pathlib import Path

from census.errors import CensusError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Marks that editors and web pages leave behind, and that nobody can see.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))

# Its only warning, that characters were replaced, is given for an empty file and is untrue there.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class BadFile(CensusError):
    """A file that a person wrote cannot be used. The cause may quote it, and `problem` never does."""

    file = "The file"

    def __init__(self, cause: str, next_step: str, problem: str) -> None:
        super().__init__(cause, next_step)
        self._problem = problem

    @property
    def without_names(self) -> str:
        return f"{self.file} {self._problem}. {self.next_step}".strip()


def bad_file(path: Path, problem: str, next_step: str) -> BadFile:
    return BadFile(f"{path} {problem}.", next_step, problem)


def read_text(path: Path, max_megabytes: int) -> str:
    """The file's text, with every line end as a line feed."""
    from bs4.dammit import UnicodeDammit  # The checker imports this module, and lacks that package.

    try:
        with path.open("rb") as file:
            data = file.read(max_megabytes * 1_000_000 + 1)
    except OSError as error:
        cause, problem = f"Cannot read {path}: {error.strerror}.", f"cannot be read: {error.strerror}"
        raise BadFile(cause, "Check the path.", problem) from None
    if len(data) > max_megabytes * 1_000_000:
        raise bad_file(path, f"is over the limit of {max_megabytes} MB", "Check that it is the right file.")
    if data.startswith(_WORKBOOKS):
        raise bad_file(path, "is a workbook or an archive, not text", "Save it as CSV or plain text.")
    # These are tried in order. Latin-1 takes any bytes, so that no encoding is ever guessed by statistics.
    text = UnicodeDammit(data, [json.detect_encoding(data), "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise bad_file(path, "is not a text file", "Save it as UTF-8 text.")
    return text.translate(_INVISIBLE).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
