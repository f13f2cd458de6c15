"""Where the symlinks and imports of one scope lead, inside the tree of one commit."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from census.git.history import History
from census.git.repository import SYMLINK, TreeEntry
from census.zombies.blob_cache import BlobCache
from census.zombies.edits import Edit
from census.zombies.method import ZombieMethod
from census.zombies.paths import beside, parents

Tree = dict[str, TreeEntry | None]
"""A tree holds some paths of a commit, with None where there is no file."""


class Links:
    """This follows links and imports as far as paths and blobs are known, and notes those that it lacks."""

    def __init__(self, roots: list[str], history: History, blobs: BlobCache, method: ZombieMethod) -> None:
        self._method = method
        self._every_path = history.every_path
        symlinks = history.symlinks
        on_the_way = {path: symlinks.intersection([path, *parents(path)]) for path in roots}
        self.starts = [path for path in roots if method.paths.import_hops(path) or on_the_way[path]]
        """The instruction files that may lead elsewhere."""
        self.followed = set(self.starts).union(*on_the_way.values())
        """Every path on which an answer has depended."""
        self.settled = False
        """Whether nothing has been lacking since the last pass began."""
        self._hops = {path: method.paths.import_hops(path) for path in self.starts}
        self._symlinks = symlinks
        self._blobs = blobs
        self._beside = cache(beside)  # every version of a file repeats the same imports

    def files(self, tree: Tree) -> Edit:
        """Return the files that the starts lead to. The tree must have the paths that are `followed`."""
        linked: Edit = {}
        # The files that have the most hops left go first, so each file is followed once, as far as it can be.
        by_hops: defaultdict[int, list[tuple[str, TreeEntry]]] = defaultdict(list)
        for path, hops in self._hops.items():
            if file := self._resolve(tree, path):
                linked[file] = 1
                by_hops[hops].append((path, file))
        seen = set()
        for hops in range(max(by_hops, default=0), 0, -1):
            for path, file in by_hops[hops]:
                if (path, file) not in seen:
                    seen.add((path, file))
                    for target, imported in self._imports(tree, path, file):
                        linked[imported] = 1
                        by_hops[hops - 1].append((target, imported))
        return linked

    def _imports(self, tree: Tree, path: str, file: TreeEntry) -> Iterator[tuple[str, TreeEntry]]:
        for name in self._blobs.imports(file):
            if name.endswith(self._method.paths.code_endings):
                continue
            # Behind a symlink, an import may be meant from the folder of the file or of the link.
            for importer in dict.fromkeys((file.path, path)):
                target = self._beside(importer, name)
                if imported := self._resolve(tree, target):
                    yield target, imported
                    break

    def _resolve(self, tree: Tree, path: str) -> TreeEntry | None:
        """Return the file that a path leads to, if any."""
        for _ in range(self._method.symlink_hops + 1):
            file = self._linked_folder(tree, path) or self._look_up(tree, path)
            if file is None:
                return None
            if self._blobs.want(file):
                self.settled = False
                return None
            if file.mode != SYMLINK or file.oid in self._blobs.unread:
                return file
            path = beside(file.path, self._blobs.target(file.oid) + path[len(file.path) :])
            if not path:
                break
        return None

    def _linked_folder(self, tree: Tree, path: str) -> TreeEntry | None:
        for folder in parents(path):
            if folder in self._symlinks:
                file = self._look_up(tree, folder)
                if file and file.mode == SYMLINK:
                    return file
        return None

    def _look_up(self, tree: Tree, path: str) -> TreeEntry | None:
        if path not in self.followed and path in self._every_path:
            self.followed.add(path)
            self._method.limits.enforce("files", len(self.followed))
            self.settled = False
        return tree.get(path)
