"""Which paths are instruction files, which folder each governs, and where a relative path leads."""

import posixpath
import re
from collections.abc import Iterator

from census.zombies.method import FILES

_PATTERNS: list[str] = FILES["patterns"]
_SKIPPED = frozenset(FILES["skipped_folders"])
_LONGEST_PATH = 4096  # no system can check out a longer one

ENDINGS = tuple(sorted({pattern[pattern.rindex(".") :] for pattern in _PATTERNS}))
"""Every instruction file and every import ends in one of these."""
_FIRST_NAMES = frozenset(pattern.partition("/")[0] for pattern in _PATTERNS)
_FOLDERS = frozenset(pattern.partition("/")[0] for pattern in _PATTERNS if "/" in pattern)
_EXCEPTED = tuple(FILES["excepted"])
_INSTRUCTION_FILE = re.compile(
    "|".join(
        re.escape(pattern).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*") for pattern in _PATTERNS
    ),
    re.DOTALL,
)


def scope_of(path: str) -> str | None:
    """The folder that an instruction file governs, as "" or "a/b/". None for any other path."""
    names = path.split("/")
    if _FIRST_NAMES.isdisjoint(names) or not _SKIPPED.isdisjoint(names[:-1]) or len(path) > _LONGEST_PATH:
        return None
    start = 0
    for name in names:
        if _INSTRUCTION_FILE.fullmatch(path, start) and not path.startswith(_EXCEPTED, start):
            return path[:start]
        start += len(name) + 1
    return None


def may_be_rule_folder(path: str) -> bool:
    """Whether the path is, or is inside, a folder such as `.cursor`."""
    names = path.split("/")
    return not _FOLDERS.isdisjoint(names) and _SKIPPED.isdisjoint(names)


def is_importer(path: str) -> bool:
    """Whether an `@path.md` in this instruction file is followed."""
    return path.rpartition("/")[2] in FILES["importers"]


def parents(path: str) -> Iterator[str]:
    """The folders that the path lies in, from the top."""
    end = path.find("/")
    while end > 0:
        yield path[:end]
        end = path.find("/", end + 1)


def beside(path: str, relative: str) -> str:
    """The path that `relative` means from the folder of `path`, or "" if that is outside the tree."""
    if relative.startswith(("/", "~")) or len(relative) > _LONGEST_PATH:
        return ""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
    return "" if target == "." or target.partition("/")[0] == ".." else target
