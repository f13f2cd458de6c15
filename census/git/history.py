"""One pass over the commits behind a pin: their graph, and what each changed against its first parent.

No blob is read, so this works in a blobless clone.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from census.errors import CensusError
from census.git.repository import SYMLINK, Repository, TreeEntry

# A commit and a changed file are both a pair of fields. The options after the format undo whatever
# the repository's own configuration may say.
_LOG = (
    *("log", "-z", "--raw", "--diff-merges=first-parent", "--format=%H%x00%ct %P"),
    *("--root", "--no-abbrev", "--no-renames", "--no-color", "--no-relative", "--no-notes"),
    *("--no-decorate", "--encoding=UTF-8", "-O/dev/null"),
)
_NOT_FILES = ("000000", "160000")


class Shallow(CensusError):
    """The clone lacks the start of the history."""


class TooManyCommits(CensusError):
    """The history is longer than the caller allows."""


class Commit:
    __slots__ = ("date", "id", "parents")

    def __init__(self, id: str) -> None:
        self.id = id
        self.date = 0  # the committer's, in seconds since 1970
        self.parents: list[Commit] = []


class Extent(NamedTuple):
    """How far back a pass goes.

    It stops at the newest commit of the first-parent line that is dated before `horizon`, unless that
    commit holds a file that `matters`. The commit then stands as a root that adds all its files, and
    older commits as empty roots.
    """

    horizon: int
    matters: Callable[[str], bool]
    max_commits: int


class _Commits(dict[bytes, Commit]):
    def __missing__(self, id: bytes) -> Commit:
        commit = self[id] = Commit(id.decode())
        return commit


class History:
    """The commits behind `pin`, with the versions of symlinks and of files with one of the `endings`."""

    def __init__(self, repo: Repository, pin: str, endings: tuple[str, ...], extent: Extent) -> None:
        self.line: list[Commit] = []  # the pin's first-parent line, oldest first
        self.symlinks: set[str] = set()  # every path that has been one
        self._commits = _Commits()
        self._endings = tuple(ending.encode() for ending in endings)
        self._records: defaultdict[str, list[tuple[Commit, bytes]]] = defaultdict(list)
        with repo.stream(*_LOG, pin, "--") as log:
            self._read(repo, log, self._commits[pin.encode()], extent)
        self.line.reverse()
        self.commits = list(self._commits.values())
        self.paths = sorted(self._records)

    def paths_under(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]

    def versions(self, path: str) -> list[tuple[Commit, TreeEntry | None]]:
        """Each commit in which the path differs from the first parent, and what it is there."""
        found: list[tuple[Commit, TreeEntry | None]] = []
        for commit, record in self._records.get(path, ()):
            _, mode, _, oid, _ = record.decode().split()
            found.append((commit, None if mode in _NOT_FILES else TreeEntry(path, mode, oid)))
        return found

    def _read(self, repo: Repository, log: IO[bytes], pin: Commit, extent: Extent) -> None:
        commits, endings, id_length = self._commits, self._endings, len(pin.id)
        cut_off = repo.shallow_commits()
        commit = pin
        next_on_line: Commit | None = pin
        may_stop = True
        for pairs in _pairs(log):
            for head, tail in pairs:
                if len(head) != id_length:
                    if tail.endswith(endings) or b"120000 " in head:
                        self._record(commit, head, tail.decode("utf-8", "replace"))
                    continue
                commit = commits[head]
                if commit.id in cut_off:
                    raise Shallow("The clone is shallow.", "Run `git fetch --unshallow`.")
                date, *parents = tail.split(b" ")
                commit.date = int(date) if date.isdigit() else 0
                commit.parents = [commits[parent] for parent in parents if parent]
                if commit is next_on_line:
                    self.line.append(commit)
                    next_on_line = commit.parents[0] if commit.parents else None
                    if may_stop and commit.date < extent.horizon:
                        if self._stop_at(commit, repo.files(commit.id), extent):
                            return
                        may_stop = False
            if len(commits) > extent.max_commits:
                raise TooManyCommits(f"The history has more than {extent.max_commits:,} commits.")

    def _stop_at(self, commit: Commit, files: list[TreeEntry], extent: Extent) -> bool:
        kept = [f for f in files if f.mode == SYMLINK or f.path.encode().endswith(self._endings)]
        if any(extent.matters(file.path) for file in kept):
            return False
        commit.parents = []
        for file in kept:
            self._record(commit, f":000000 {file.mode} 0 {file.oid} A".encode(), file.path)
        return True

    def _record(self, commit: Commit, record: bytes, path: str) -> None:
        self._records[path].append((commit, record))
        if record.split(b" ", 2)[1] == b"120000":
            self.symlinks.add(path)


def _pairs(log: IO[bytes]) -> Iterator[Iterator[tuple[bytes, bytes]]]:
    """The NUL-ended fields of the log, two by two, in batches."""
    rest = b""
    while chunk := log.read(1 << 16):
        fields = (rest + chunk).split(b"\0")
        whole = (len(fields) - 1) & ~1
        rest = b"\0".join(fields[whole:])
        yield zip(fields[0:whole:2], fields[1:whole:2], strict=True)
