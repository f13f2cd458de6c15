"""Explaining a tool finding, with a `census:allow` comment above one of its lines."""

from census.errors import CensusError
from census.git.worktree import Snapshot
from census.maintain.text_file import TextFile, line_end
from census.tools import languages, sources
from census.tools.explanations import MARKER
from census.tools.model import Language, SourceLocation, Tool, misdeclared, undeclared
from census.tools.reading import read_tools
from census.tools.rules import compiled


def source_language(path: str) -> Language | None:
    return sources.language_of(path, compiled().files)


def tools_at(snapshot: Snapshot, path: str, number: int) -> list[Tool]:
    """Return the tools that a comment at this line would explain, wholly or for one effect."""
    reading = read_tools(snapshot.repo, snapshot.commit)
    tools = [*misdeclared(reading), *undeclared(reading)]
    found = [tool for tool in tools if (path, number) in _lines_of(tool)]
    if not found:
        near = [f"{tool['file']}:{tool['line']}" for tool in misdeclared(reading)][:10]
        raise CensusError(
            f"Nothing was changed: no tool finding is at {path}:{number}.",
            f"In the work tree, findings are at {', '.join(near)}." if near else "The work tree has none.",
        )
    return found


def with_tool_allow(path: str, data: bytes, number: int, reason: str) -> bytes:
    """Return the file with the comment above a line. It refuses where that would change the code."""
    language = source_language(path)
    assert language
    file = TextFile.parse(data)
    line = file.lines[number - 1]
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    comment = f"{indent}{languages.ADAPTERS[language].lowering.comment} {MARKER} {reason}"
    file.lines.insert(number - 1, comment + (line_end(line) or line_end(file.lines[0]) or "\n"))
    changed = file.encode()
    before, after = (
        languages.tokens_of(language, path, sources.as_utf8(text)[0]) for text in (data, changed)
    )
    is_continued = number > 1 and file.lines[number - 2].rstrip("\r\n").endswith("\\")
    if path.endswith(".ipynb") or is_continued or before != after:
        raise CensusError(
            f"Nothing was changed: a comment above {path}:{number} would be part of the code or of a text.",
            f"Give another line of the finding, or write `{comment.strip()}` there yourself.",
        )
    return changed


def _lines_of(tool: Tool) -> set[tuple[str, int]]:
    places: list[Tool | SourceLocation] = [tool, *filter(None, [tool["claim_at"]])]
    places += [place for effect in tool["effects"] for place in (*effect["chain"], effect)]
    return {(place["file"], place["line"]) for place in places}
