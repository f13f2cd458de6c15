"""Questions about the commit graph that a pass has read: first-parent forest, and what merges brought."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from census.git.history import Commit, History


class FirstParentForest:
    """The forest in which each commit hangs under its first parent, numbered depth first."""

    def __init__(self, history: History) -> None:
        children: defaultdict[Commit | None, list[Commit]] = defaultdict(list)
        for commit in history.commits:
            children[commit.parents[0] if commit.parents else None].append(commit)
        order = []
        waiting = children[None]
        while waiting:
            commit = waiting.pop()
            order.append(commit)
            waiting += children.get(commit, ())
        self.order = order
        self.number = {commit: n for n, commit in enumerate(order)}
        self._last = last = self.number.copy()
        for commit in reversed(order):
            if commit.parents and last[commit] > last[commit.parents[0]]:
                last[commit.parents[0]] = last[commit]

    def leads_to(self, older: Commit, newer: Commit) -> bool:
        """Whether `older` is on the first-parent line of `newer`."""
        return self.number[older] <= self.number[newer] <= self._last[older]


class Branch(NamedTuple):
    """What one other parent of a merge brought to the first-parent line."""

    line: list[Commit]
    """The new part of that parent's own first-parent line, newest commit first."""
    shared: set[Commit]
    """The commits of the first parent's history from which the new commits descend."""


class Merges:
    """Iterating yields each commit of the pin's first-parent line, with the branches that it merged.

    On the way it notes the step at which each commit became an ancestor, which `bases` needs.
    """

    def __init__(self, history: History) -> None:
        self._line = history.line
        self._step: dict[Commit, int] = {}

    def __iter__(self) -> Iterator[tuple[Commit, list[Branch]]]:
        for step, commit in enumerate(self._line):
            branches = []
            if len(commit.parents) > 1:
                brought: set[Commit] = set()
                branches = [self._branch(parent, brought) for parent in commit.parents[1:]]
                self._step.update(dict.fromkeys(brought, step))
            self._step[commit] = step
            yield commit, branches

    def _branch(self, tip: Commit, brought: set[Commit]) -> Branch:
        known = self._step
        seen, shared = set(), set()
        waiting = [tip]
        while waiting:
            commit = waiting.pop()
            if commit in known:
                shared.add(commit)
            elif commit not in seen:
                seen.add(commit)
                waiting += commit.parents
        brought |= seen
        line = []
        while tip in seen:
            line.append(tip)
            if not tip.parents:
                break
            tip = tip.parents[0]
        return Branch(line, shared)

    def bases(self, branch: Branch) -> list[Commit]:
        """Return the merge bases of a branch and the first parent: the shared commits behind no other."""
        if len(branch.shared) < 2:
            return list(branch.shared)
        oldest = min(self._step[commit] for commit in branch.shared)
        behind = self._ancestors(branch.shared, oldest)
        return sorted(branch.shared - behind, key=lambda commit: commit.id)

    def has_seen(self, branch: Branch, commit: Commit) -> bool:
        """Whether a branch descends from a commit of the first-parent line, or from what that merged."""
        return any(self._step[shared] >= self._step[commit] for shared in branch.shared)

    def _ancestors(self, commits: Iterable[Commit], oldest_step: int) -> set[Commit]:
        found = set()
        waiting = [parent for commit in commits for parent in commit.parents]
        while waiting:
            commit = waiting.pop()
            if commit not in found and self._step[commit] >= oldest_step:
                found.add(commit)
                waiting += commit.parents
        return found
