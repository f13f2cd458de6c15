"""The walk along the first-parent line: every retraction, and every return that undoes one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from census.git.ancestry import Branch, Merges
from census.git.history import Commit
from census.zombies.comparison import Comparison, retractions
from census.zombies.contents import Contents
from census.zombies.file import Place
from census.zombies.method import enforce
from census.zombies.timeline import Timeline

Rule = tuple[str, str]
"""A rule's identity: its scope and its text."""


class Retraction(NamedTuple):
    scope: str
    text: str
    commit: Commit
    place: Place  # in the commit's first parent
    with_file: bool  # whether that whole file left the scope


class Return(NamedTuple):
    retraction: Retraction
    text: str
    commit: Commit
    place: Place
    overridden: bool = False

    @property
    def rule(self) -> Rule:
        return self.retraction.scope, self.text


class Walk:
    def __init__(self, timeline: Timeline) -> None:
        self.retractions: list[Retraction] = []
        self.returns: list[Return] = []
        self.reworded: dict[Rule, Return] = {}
        """New rules whose key a retraction had left without a rule."""
        self.scopes: defaultdict[str, Contents] = defaultdict(lambda: Contents(timeline.library))
        """As of the commit that the walk has reached, which in the end is the pin."""
        self._timeline = timeline
        self._gone: dict[Rule, Retraction] = {}  # the retractions that no return has undone
        self._vacant_keys: dict[tuple[str, str], Retraction] = {}
        self._merges = Merges(timeline.history)
        for commit, branches in self._merges:
            change = timeline.changes.get(commit, {})
            compared = {scope: Comparison(self.scopes[scope], edit) for scope, edit in change.items()}
            if branches:
                self._note_overridden(commit, branches, compared)
            if compared:
                self._step(commit, compared)
            enforce("retractions", len(self.retractions))

    def _step(self, commit: Commit, compared: dict[str, Comparison]) -> None:
        for scope, comparison in compared.items():
            self.scopes[scope] = comparison.after
            self._note_arrivals(commit, scope, comparison)
        for scope, rule in retractions(compared):
            retraction = _retraction(scope, rule.text, commit, compared[scope].before, compared[scope].after)
            if self._only_unlinks(retraction):
                continue
            self.retractions.append(retraction)
            self._gone[scope, rule.text] = retraction
            self.reworded.pop((scope, rule.text), None)
            if not compared[scope].after.has_key(rule.key):
                self._vacant_keys[scope, rule.key] = retraction

    def _note_arrivals(self, commit: Commit, scope: str, comparison: Comparison) -> None:
        refilled = []
        for text, rule in comparison.added.items():
            if retraction := self._gone.pop((scope, text), None):
                self.returns.append(Return(retraction, text, commit, comparison.after.place(text)))
                refilled.append((scope, rule.key))
            elif retraction := self._vacant_keys.get((scope, rule.key)):
                found = Return(retraction, text, commit, comparison.after.place(text))
                self.reworded.setdefault(found.rule, found)
        for key in refilled:
            self._vacant_keys.pop(key, None)

    def _note_overridden(
        self, merge: Commit, branches: list[Branch], compared: dict[str, Comparison]
    ) -> None:
        """Note the rules that a merge keeps although another parent retracted them."""

        def merged(scope: str) -> Contents:
            return compared[scope].after if scope in compared else self.scopes[scope]

        overridden: dict[Rule, Retraction] = {}
        for branch in branches:
            edits = [commit for commit in branch.line if commit in self._timeline.changes]
            for base in self._merges.bases(branch) if edits else ():
                since_base = self._compare(merge.parents[0], base, branch.line[0])
                for scope, comparison in since_base.items():
                    comparison.removed = {
                        text: rule
                        for text, rule in comparison.removed.items()
                        if merged(scope).has_rule(text) and self.scopes[scope].has_rule(text)
                    }
                kept = defaultdict(set)
                for scope, rule in retractions(since_base):
                    kept[scope].add(rule.text)
                for scope, texts in kept.items():
                    for retraction in self._drops(edits, scope, texts, since_base[scope].after):
                        if not self._only_unlinks(retraction):
                            overridden.setdefault((scope, retraction.text), retraction)
        for (scope, text), retraction in overridden.items():
            self.retractions.append(retraction)
            self.returns.append(Return(retraction, text, merge, merged(scope).place(text), overridden=True))

    def _only_unlinks(self, retraction: Retraction) -> bool:
        """Removing a link to a whole folder changes how a tool is set up, and judges no rule in it."""
        folders = self._timeline.linked_folders
        return retraction.with_file and folders.relinks(retraction.commit, retraction.place.file)

    def _compare(self, here: Commit, older: Commit, newer: Commit) -> dict[str, Comparison]:
        """The scopes that differ between two commits. The walk stands `here`."""
        change = self._timeline.between(older, newer)
        detour = self._timeline.between(here, older) if change else {}
        return {
            scope: Comparison(self.scopes[scope].edited(detour.get(scope, {})), edit)
            for scope, edit in change.items()
        }

    def _drops(self, edits: list[Commit], scope: str, texts: set[str], tip: Contents) -> Iterator[Retraction]:
        """For each rule that a branch's `tip` lacks, the newest commit whose first parent still had it."""
        parent = tip
        for commit in edits:
            if texts and (edit := self._timeline.changes[commit].get(scope)):
                child, parent = parent, parent.edited(edit, direction=-1)
                dropped = sorted(filter(parent.has_rule, texts))
                texts = texts.difference(dropped)
                yield from (_retraction(scope, text, commit, parent, child) for text in dropped)


def _retraction(scope: str, text: str, commit: Commit, before: Contents, after: Contents) -> Retraction:
    place = before.place(text)
    return Retraction(scope, text, commit, place, with_file=not after.has_path(place.file))
