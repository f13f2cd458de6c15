"""The blobs of one reading, fetched in batches and parsed once, within the method's limits."""

from census.git.repository import SYMLINK, NoContent, Repository, TreeEntry
from census.zombies.method import LIMITS, enforce, over_limit
from census.zombies.model import Unmeasurable
from census.zombies.pages import Page, Parser


class Library:
    """Callers say what they `want`, and one `load` then brings it all."""

    def __init__(self, repo: Repository) -> None:
        self._pages: dict[str, Page] = {}
        self._targets: dict[str, str] = {}  # of symlinks
        self.unread: dict[str, Unmeasurable] = {}
        """Why a blob has no content. That ends the reading only if a comparison needs the blob."""
        self._repo = repo
        self._parser = Parser()
        self._wanted: dict[str, list[TreeEntry]] = {}
        self._versions = 0
        self._bytes = 0

    def want(self, file: TreeEntry) -> bool:
        """Whether the file's blob is still to be loaded."""
        if file.oid in (self._targets if file.mode == SYMLINK else self._pages) or file.oid in self.unread:
            return False
        self._wanted.setdefault(file.oid, []).append(file)
        return True

    def load(self) -> None:
        wanted, self._wanted = self._wanted, {}
        self._versions += len(wanted)
        enforce("versions", self._versions)
        for oid, data in self._repo.blobs(wanted, LIMITS["file_bytes"]):
            files = wanted[oid]
            if isinstance(data, NoContent):
                self.unread[oid] = _why_unread(files[0], data)
                continue
            self._bytes += len(data)
            enforce("total_bytes", self._bytes)
            for is_link in {file.mode == SYMLINK for file in files}:
                if is_link:
                    # Editors add a line end to a link's target, and what was meant is still plain.
                    self._targets[oid] = data.decode("utf-8", "replace").strip()
                else:
                    self._pages[oid] = self._parser.page(data)

    def target(self, oid: str) -> str:
        if oid in self.unread:
            raise self.unread[oid]
        return self._targets[oid]

    def page(self, file: TreeEntry) -> Page:
        if file.oid in self.unread:
            raise self.unread[file.oid]
        return self._pages[file.oid]

    def imports(self, file: TreeEntry) -> tuple[str, ...]:
        """A file that is unread has none."""
        page = self._pages.get(file.oid)
        return page.imports if page else ()


def _why_unread(file: TreeEntry, why: NoContent) -> Unmeasurable:
    if why is NoContent.MISSING:
        return Unmeasurable("missing_objects", f"The clone lacks a version of {file.path} ({file.oid}).")
    return over_limit("file_bytes", f"A version of {file.path}")
