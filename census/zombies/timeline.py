"""How the instruction files differ between commits."""

from collections import defaultdict

from census.git.ancestry import Descent
from census.git.history import Commit, Extent, History
from census.git.repository import Repository
from census.zombies.library import Library
from census.zombies.method import HISTORY, LIMITS
from census.zombies.paths import ENDINGS, scope_of
from census.zombies.scopes import Change, trace_scopes

_EXTENT = Extent(HISTORY["horizon"], lambda path: scope_of(path) is not None, LIMITS["commits"])


class Timeline:
    def __init__(self, repo: Repository, pin: str) -> None:
        self.library = Library(repo)
        endings = ENDINGS
        while True:
            self.history = History(repo, pin, endings, _EXTENT)
            self._descent = Descent(self.history)
            scopes = trace_scopes(self.history, self._descent, self.library)
            # A symlink may point at any file. That is rare, and cheaper than remembering every file.
            targets = {path for scope in scopes.values() for path in scope.reached}
            unknown = [path for path in targets if not path.endswith(endings)]
            if not unknown:
                break
            endings = (*endings, *unknown)

        changes: defaultdict[Commit, Change] = defaultdict(dict)
        for name, scope in scopes.items():
            for commit, members in scope.changes.items():
                changes[commit][name] = members
        self.changes = dict(changes)
        """What each commit changed against its first parent. Most commits have no entry."""
        self._latest: dict[Commit, Commit | None] = {}

    def files(self) -> list[str]:
        """Every path that has been part of a scope on the first-parent line, and the symlinks to them."""
        on_line = set(self.history.line)
        paths = {
            path
            for path in self.history.symlinks
            if scope_of(path) is not None
            and any(commit in on_line for commit, _ in self.history.versions(path))
        }
        files = set()
        for commit in on_line.intersection(self.changes):
            for _, members in self.changes[commit].values():
                files.update(members)
        return sorted(paths.union(file.path for file in files))

    def between(self, older: Commit, newer: Commit) -> Change:
        """The change from one commit to any other, through the point where their first parents meet."""
        number = self._descent.number
        tips = [self._latest_change(older), self._latest_change(newer)]
        sides: list[Change] = [{}, {}]  # from that point to each of the two
        while tips[0] is not tips[1]:
            side = max((0, 1), key=lambda n: number[tip] if (tip := tips[n]) else -1)
            commit = tips[side]
            assert commit
            for scope, (before, after) in self.changes[commit].items():
                sides[side][scope] = before, sides[side].get(scope, (before, after))[1]
            tips[side] = self._latest_change(commit.parents[0]) if commit.parents else None
        left, right = sides
        return {
            scope: (
                left[scope][1] if scope in left else right[scope][0],
                right[scope][1] if scope in right else left[scope][0],
            )
            for scope in {**left, **right}
        }

    def _latest_change(self, commit: Commit) -> Commit | None:
        """The newest commit on this one's first-parent line that changed a scope."""
        if not self._latest:
            for each in self._descent.order:
                inherited = self._latest[each.parents[0]] if each.parents else None
                self._latest[each] = each if each in self.changes else inherited
        return self._latest[commit]
