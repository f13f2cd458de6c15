"""Which files make up a scope in each commit, once symlinks are resolved and imports followed.

What a symlink or an import points at is known only when its blob is. So a scope is traced in passes:
each notes the paths and blobs that it lacked, and the next has them.
"""

from collections import defaultdict
from collections.abc import Iterator

from census.git.ancestry import Descent
from census.git.history import Commit, History
from census.git.repository import SYMLINK, TreeEntry
from census.zombies.edits import Edit, add_to
from census.zombies.folders import LinkedFolders
from census.zombies.library import Library
from census.zombies.method import FILES, LIMITS, over_limit
from census.zombies.paths import beside, is_importer, scope_of

_Files = dict[str, TreeEntry | None]


class Scope:
    def __init__(self, roots: list[str], history: History, descent: Descent, library: Library) -> None:
        self.edits: dict[Commit, Edit] = {}
        self.reached: set[str] = set()
        """Every path at which a symlink has pointed."""
        self.settled = False
        self._history = history
        self._descent = descent
        self._library = library
        links = {path: history.symlinks.intersection([path, *_parents(path)]) for path in roots}
        self._indirect = [path for path in roots if is_importer(path) or links[path]]
        self._direct = set(roots).difference(self._indirect)
        self._followed = set(self._indirect).union(*links.values())  # every path that those have depended on
        self._tree: _Files = {}
        self._imported: dict[tuple[str, str], str] = {}

    def trace(self) -> None:
        """One pass. The scope is `settled` if nothing was lacking."""
        versions: defaultdict[Commit, _Files] = defaultdict(dict)
        for path in sorted(self._direct | self._followed):
            for commit, file in self._history.versions(path):
                versions[commit][path] = file
        self.settled = True
        self.edits = {}
        self._tree = tree = {}
        linked: Edit = {}
        # Commits come depth first, so one tree serves all branches: `above` says how to go back up.
        above: list[tuple[Commit, _Files, Edit]] = []
        for commit in sorted(versions, key=self._descent.number.__getitem__):
            while above and not self._descent.leads_to(above[-1][0], commit):
                _, replaced, relinked = above.pop()
                tree.update(replaced)
                add_to(linked, relinked, -1)
            replaced = {path: tree.get(path) for path in versions[commit]}
            tree.update(versions[commit])
            relinked = {}
            if not self._followed.isdisjoint(replaced):
                relinked = self._linked()
                add_to(relinked, linked, -1)
                add_to(linked, relinked)
            above.append((commit, replaced, relinked))
            edit = relinked.copy()
            for files, direction in (replaced, -1), (versions[commit], 1):
                add_to(edit, {f: 1 for path, f in files.items() if f and path in self._direct}, direction)
            if edit:
                self.edits[commit] = edit

    def _linked(self) -> Edit:
        """The files that importers and symlinks lead to."""
        linked: Edit = {}
        importers = []
        for path in self._indirect:
            if file := self._resolve(path):
                linked[file] = 1
                if is_importer(path):
                    importers.append((path, file))
        seen = {file for _, file in importers}
        for _ in range(FILES["import_hops"]):
            found = [pair for path, file in importers for pair in self._imports(path, file)]
            importers = list({file: (path, file) for path, file in found if file not in seen}.values())
            if not importers:
                break
            for _, file in importers:
                seen.add(file)
                linked[file] = 1
        return linked

    def _imports(self, path: str, file: TreeEntry) -> Iterator[tuple[str, TreeEntry]]:
        page = self._library.pages.get(file.oid)
        for name in page.imports if page else ():
            # Behind a symlink, an import may be meant from the folder of the file or of the link.
            for importer in dict.fromkeys((file.path, path)):
                if (importer, name) not in self._imported:
                    self._imported[importer, name] = beside(importer, name)
                target = self._imported[importer, name]
                if imported := self._resolve(target):
                    yield target, imported
                    break

    def _resolve(self, path: str) -> TreeEntry | None:
        """The file that a path leads to inside the tree, if any."""
        for _ in range(FILES["symlink_hops"] + 1):
            file = self._linked_folder(path) or self._look_up(path)
            if file is None:
                return None
            if self._library.want(file):
                self.settled = False
                return None
            if file.mode != SYMLINK or file.oid in self._library.unread:
                return file
            path = beside(file.path, self._library.target(file.oid) + path[len(file.path) :])
            if not path:
                break
            self.reached.add(path)
        return None

    def _linked_folder(self, path: str) -> TreeEntry | None:
        if self._history.symlinks:
            for folder in _parents(path):
                if folder in self._history.symlinks:
                    file = self._look_up(folder)
                    if file and file.mode == SYMLINK:
                        return file
        return None

    def _look_up(self, path: str) -> TreeEntry | None:
        if path not in self._followed and path:
            self._followed.add(path)
            _refuse_too_many(len(self._followed))
            self.settled = False
        return self._tree.get(path)


def _parents(path: str) -> Iterator[str]:
    end = path.find("/")
    while end > 0:
        yield path[:end]
        end = path.find("/", end + 1)


def trace_scopes(
    history: History, descent: Descent, library: Library, folders: LinkedFolders
) -> dict[str, Scope]:
    """Every scope that has had an instruction file, settled."""
    scope_by_path = {path: scope for path in history.paths if (scope := scope_of(path)) is not None}
    _refuse_too_many(len(scope_by_path))
    for path in scope_by_path:
        for _, version in history.versions(path):
            if version:
                library.want(version)
    library.load()
    for path, scope in folders.instruction_files():
        scope_by_path[path] = scope
        _refuse_too_many(len(scope_by_path))

    roots = defaultdict(list)
    for path, scope in sorted(scope_by_path.items()):
        roots[scope].append(path)
    scopes = {name: Scope(paths, history, descent, library) for name, paths in roots.items()}
    while unsettled := [scope for scope in scopes.values() if not scope.settled]:
        for unsettled_scope in unsettled:
            unsettled_scope.trace()
        library.load()
    return scopes


def _refuse_too_many(files: int) -> None:
    if files > LIMITS["files"]:
        raise over_limit("files")
