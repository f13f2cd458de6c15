"""The blobs of one reading, fetched in batches and parsed once, within the method's limits."""

import re
from collections.abc import Iterable, Iterator

from census.git.repository import SYMLINK, NoContent, Repository, TreeEntry
from census.zombies.method import ZombieMethod
from census.zombies.model import Unmeasurable
from census.zombies.parsing import ParsedFile, Parser

_LFS_POINTER = re.compile(rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n")
_NO_TEXT = ParsedFile((), (), ())


class BlobCache:
    """Callers say what they `want`, and one `load` then brings it all."""

    def __init__(self, repo: Repository, method: ZombieMethod) -> None:
        self.unread: dict[str, Unmeasurable] = {}
        """This says why a blob has no content. That ends the reading only if a comparison needs the blob."""
        self.pointers: set[str] = set()
        """These blobs are Git LFS pointers. They have no lines here, but their files are not empty."""
        self._parsed: dict[str, ParsedFile] = {}
        self._targets: dict[str, str] = {}  # Where each symlink points.
        self._repo = repo
        self._parser = Parser(method)
        self._limits = method.limits
        self._wanted: dict[str, list[TreeEntry]] = {}
        self._versions = 0
        self._bytes = 0

    def want(self, file: TreeEntry) -> bool:
        """Ask for the file's blob, and return whether it is still to be loaded."""
        if file.oid in (self._targets if file.mode == SYMLINK else self._parsed) or file.oid in self.unread:
            return False
        self._wanted.setdefault(file.oid, []).append(file)
        return True

    def load(self) -> None:
        """Fetch and parse every blob that was asked for since the last call."""
        wanted, self._wanted = self._wanted, {}
        for oid, data in self._fetch(list(wanted)):
            files = wanted[oid]
            if isinstance(data, NoContent):
                self.unread[oid] = self._why_unread(files[0], data)
                continue
            for is_link in {file.mode == SYMLINK for file in files}:
                if is_link:
                    # Editors add a line end to a link's target, and what was meant is still plain.
                    self._targets[oid] = data.decode("utf-8", "replace").strip()
                elif _LFS_POINTER.match(data):
                    self.pointers.add(oid)
                    self._parsed[oid] = _NO_TEXT
                else:
                    self._parsed[oid] = self._parser.parse(data)

    def contents(self, files: Iterable[TreeEntry]) -> Iterator[tuple[str, bytes]]:
        """Yield the id and the bytes of files that are in no scope. One past the size limit is left out."""
        by_oid = {file.oid: file for file in files}
        for oid, data in self._fetch(list(by_oid)):
            if data is NoContent.MISSING:
                raise self._why_unread(by_oid[oid], NoContent.MISSING)
            if isinstance(data, bytes):
                yield oid, data

    def target(self, oid: str) -> str:
        """Return the path at which a symlink points."""
        if oid in self.unread:
            raise self.unread[oid]
        return self._targets[oid]

    def is_parsed(self, file: TreeEntry) -> bool:
        return file.mode != SYMLINK and file.oid in self._parsed

    def parsed(self, file: TreeEntry) -> ParsedFile:
        if file.oid in self.unread:
            raise self.unread[file.oid]
        return self._parsed[file.oid]

    def imports(self, file: TreeEntry) -> tuple[str, ...]:
        """Return the paths that a file imports. A file that could not be read imports nothing."""
        return self._parsed.get(file.oid, _NO_TEXT).imports

    def _fetch(self, oids: list[str]) -> Iterator[tuple[str, bytes | NoContent]]:
        self._versions += len(oids)
        self._limits.enforce("versions", self._versions)
        for oid, data in self._repo.blobs(oids, self._limits.amounts["file_bytes"]):
            if isinstance(data, bytes):
                self._bytes += len(data)
                self._limits.enforce("total_bytes", self._bytes)
            yield oid, data

    def _why_unread(self, file: TreeEntry, why: NoContent) -> Unmeasurable:
        if why is NoContent.MISSING:
            return Unmeasurable("missing_objects", f"The clone lacks a version of {file.path} ({file.oid}).")
        return self._limits.error("file_bytes", f"A version of {file.path}")
