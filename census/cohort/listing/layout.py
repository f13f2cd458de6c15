"""Finding the rows in a list: plain lines, a delimited table under its header, or JSON objects."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from census.errors import CensusError

# Each column and its other headings, which compare without case, spaces and punctuation.
_HEADINGS = {
    "url": "url urls cloneurl htmlurl giturl repourl repositoryurl githuburl link address",
    "repo": "repo repos repository repositories fullname namewithowner ownername ownerrepo slug path",
    "name": "name reponame repositoryname",
    "owner": "owner org organization organisation",
    "stars": "stars star starcount stargazers stargazerscount stargazercount githubstars",
    "license": "license licence licenses licenseinfo spdx spdxid licensespdxid",
    "fork": "fork isfork forked",
    "archived": "archived isarchived",
    "private": "private isprivate privaterepo privaterepository",
    "public": "public ispublic",
    "visibility": "visibility repovisibility repositoryvisibility visibilitylevel",
    "topics": "topics topic repositorytopics",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
REPOSITORY_COLUMNS = ("url", "repo", "name")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20
_COMMENT = re.compile(r"\s#.*")
_NOTHING = re.compile(r"""[\s,;|"']*(#.*|// .*|```\w*\s*)?|"?sep=."?\s*""", re.IGNORECASE)
# A slash between digits is a date's.
_ADDRESS_LIKE = re.compile(r"::|\\|(?<![0-9\s])/|/(?![0-9\s])")
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]+|(?:#|//|```)[^\n]*)*+")


class Row(NamedTuple):
    line: int
    cells: dict[str, object]


class BadLine(CensusError):
    def __init__(self, line: int, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.line = line


def read_rows(text: str) -> tuple[list[Row], list[int]]:
    """The rows, and the numbers of the lines that were passed over as titles."""
    lines = text.split("\n")
    filled = [(n, line) for n, line in enumerate(lines, 1) if not _NOTHING.fullmatch(line)]
    titles = [n for n, _ in takewhile(lambda numbered: _is_title(numbered[1]), filled[:_HEADER_WITHIN])]
    rest = filled[len(titles) :]
    if rest and rest[0][1].lstrip().startswith(("{", "[")):
        return list(_json_rows("\n".join(lines[rest[0][0] - 1 :]), rest[0][0])), titles
    last_chance = filled[:_HEADER_WITHIN][-1][0] if filled else 0
    for n, line in enumerate(lines[:last_chance], 1):
        if header := _header(line):
            titles = [_above_header(*above) for above in filled[:_HEADER_WITHIN] if above[0] < n]
            return list(_table_rows(lines, n, *header)), titles
    return [row for n, line in rest for row in _plain_rows(n, line)], titles


def _is_title(line: str) -> bool:
    """A single word is more likely a repository without its owner, and gets an error."""
    text = line.strip(' "')
    return text[:1].isalnum() and (" " in text or text.endswith(":")) and not _ADDRESS_LIKE.search(text)


def _column(heading: str) -> str | None:
    return None if "/" in heading.replace("owner/", "") else _COLUMNS.get(re.sub(r"[^a-z]", "", heading))


def _header(line: str) -> tuple[str, list[str | None]] | None:
    """The delimiter and the columns, if the line names a column of repositories."""
    if len(line) > 10_000:
        return None
    for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
        columns = [_column(heading) for heading in next(csv.reader([line.lower()], delimiter=delimiter), [])]
        # Some programs write the header as a comment, but "# repositories" alone is only a comment.
        needed = 2 if line.lstrip().startswith("#") else 1
        if sum(map(bool, columns)) >= needed and any(column in REPOSITORY_COLUMNS for column in columns):
            return delimiter, columns
    return None


def _above_header(n: int, line: str) -> int:
    first_cell = re.split(f"[{_DELIMITERS}]", line)[0].strip()
    if " " not in first_cell and _ADDRESS_LIKE.search(first_cell):
        raise BadLine(n, "a repository stands above the header.", "Move the header to the top.")
    return n


def _plain_rows(n: int, line: str) -> Iterator[Row]:
    entries = [cell.strip().strip("\"'“”‘’") for cell in re.split(r"[,;\t]", _COMMENT.sub("", line))]
    entries = [entry for entry in entries if entry]
    if len(entries) > 1 and not all("/" in entry for entry in entries):
        raise BadLine(n, "there are several columns, but no header.", "Add one, such as repo,stars,license.")
    return (Row(n, {"repo": entry}) for entry in entries)


def _table_rows(
    lines: Sequence[str], header_line: int, delimiter: str, columns: list[str | None]
) -> Iterator[Row]:
    if len(columns) == 1:
        for n, line in enumerate(lines[header_line:], header_line + 1):
            if not _NOTHING.fullmatch(line) and not _header(line):
                yield from _plain_rows(n, line)
        return
    # A comment may hold a lone quote, so it goes before the CSV reader sees it.
    body = ("\n" if line.lstrip().startswith("#") else f"{line}\n" for line in lines[header_line:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    n = header_line + 1
    try:
        for cells in reader:
            values = [cell.strip() for cell in cells]
            is_header_again = [_column(value.lower()) for value in values] == columns
            if not is_header_again and not _NOTHING.fullmatch(delimiter.join(values)):
                _require_aligned(n, values, columns, delimiter)
                yield Row(n, _by_column(columns, values))
            n = header_line + reader.line_num + 1
    except csv.Error as error:
        raise BadLine(n, f"this is not valid CSV ({error}).", "Check its quotes.") from None


def _require_aligned(n: int, values: list[str], columns: list[str | None], delimiter: str) -> None:
    continued = values[-1].split("\n")[1:]
    if any(line.count(delimiter) >= len(columns) - 1 for line in continued):
        raise BadLine(n, "a quote is opened and swallows the rows below.", "Close it, or remove it.")
    if delimiter == "," and "stars" in columns[:-1]:
        at = columns.index("stars")
        if columns[at + 1] and re.fullmatch(r"[0-9]{1,3},[0-9]{3}", ",".join(values[at : at + 2])):
            raise BadLine(n, "the stars are split at their comma.", 'Write 1200, or "1,200" in quotes.')
    extra = [value for value in values[len(columns) :] if value]
    if extra and not extra[0].startswith("#"):
        raise BadLine(
            n,
            f"there are {len(values)} values under {len(columns)} headings.",
            f'Put a value that holds {delimiter!r} in quotes, like "1{delimiter}200".',
        )


def _by_column(columns: Sequence[str | None], values: Sequence[object]) -> dict[str, object]:
    """Of two columns that mean the same, the first one with a value counts."""
    cells: dict[str, object] = dict.fromkeys(filter(None, columns))
    for column, value in zip(columns, values, strict=False):
        if column and cells[column] in (None, ""):
            cells[column] = _COMMENT.sub("", value).strip() if isinstance(value, str) else value
    return cells


def _json_rows(text: str, line: int) -> Iterator[Row]:
    """One object a line, an array of objects, or objects printed over several lines."""
    decoder, done = json.JSONDecoder(), 0
    position = _skip_to_object(text, 0)
    while position < len(text):
        line, done = line + text.count("\n", done, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
            raise BadLine(
                line, f"this is not valid JSON ({cause}).", "Write one object on each line."
            ) from None
        yield Row(line, _json_cells(value) if isinstance(value, dict) else {"repo": value})
        position = _skip_to_object(text, position)


def _skip_to_object(text: str, position: int) -> int:
    gap = _BETWEEN_OBJECTS.match(text, position)
    return gap.end() if gap else position


def _json_cells(fields: Mapping[str, object]) -> dict[str, object]:
    # In what GitHub's API returns, `url` is the API's own address, so the other spellings go first.
    names = sorted(fields, key=lambda name: name == "url")
    return _by_column([_column(name.lower()) for name in names], [fields[name] for name in names])
