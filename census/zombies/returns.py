"""The walk along the first-parent line: every retraction, and every return that undoes one."""

from typing import NamedTuple

from census.git.ancestry import Branch, Merges
from census.git.history import Commit
from census.zombies.comparison import Comparison, ScopeComparison
from census.zombies.contents import Contents, Place
from census.zombies.scopes import Members
from census.zombies.timeline import Timeline

Rule = tuple[str, str]
"""A rule's identity: its scope and its text."""


class Retraction(NamedTuple):
    scope: str
    text: str
    commit: Commit
    before: Members


class Return(NamedTuple):
    retraction: Retraction
    text: str
    commit: Commit
    place: Place


class Walk:
    def __init__(self, timeline: Timeline) -> None:
        self.retractions: list[Retraction] = []
        self.returns: list[Return] = []
        self.reworded: dict[Rule, Return] = {}
        """New rules whose key a retraction had left without a rule."""
        self.gone: dict[Rule, Retraction] = {}
        """The retractions that no return has undone."""
        self.members: dict[str, Members] = {}
        """Of each scope, at the pin once the walk is over."""
        self._timeline = timeline
        self._library = timeline.library
        self._vacant_keys: dict[tuple[str, str | None], Retraction] = {}
        self._merges = Merges(timeline.history)
        for commit, branches in self._merges:
            if branches:
                self._merge(commit, branches)
            if commit in timeline.changes:
                self._step(commit)

    def _step(self, commit: Commit) -> None:
        change = self._timeline.changes[commit]
        comparison = Comparison(change, self._library)
        for scope, compared in comparison.scopes.items():
            self.members[scope] = change[scope][1]
            self._arrivals(commit, scope, compared)
        for scope, rule in sorted(comparison.retractions(), key=lambda found: found[1].text):
            retraction = self.gone[scope, rule.text] = Retraction(scope, rule.text, commit, change[scope][0])
            self.retractions.append(retraction)
            self.reworded.pop((scope, rule.text), None)
            if rule.key not in comparison.scopes[scope].after.keys:
                self._vacant_keys[scope, rule.key] = retraction

    def _arrivals(self, commit: Commit, scope: str, compared: ScopeComparison) -> None:
        refilled = []
        for text, rule in compared.added_rules.items():
            if retraction := self.gone.pop((scope, text), None):
                self.returns.append(Return(retraction, text, commit, compared.after.places[text]))
                refilled.append((scope, rule.key))
            elif retraction := self._vacant_keys.get((scope, rule.key)):
                place = compared.after.places[text]
                self.reworded.setdefault((scope, text), Return(retraction, text, commit, place))
        for key in refilled:
            self._vacant_keys.pop(key, None)

    def _merge(self, merge: Commit, branches: list[Branch]) -> None:
        """Note the rules that a merge keeps although another parent retracted them."""
        changes = self._timeline.changes
        overridden: dict[Rule, Return] = {}
        for branch in branches:
            edits = [commit for commit in branch.line if commit in changes]
            if not edits:
                continue
            merged: dict[str, Contents] = {}
            for base in self._merges.bases(branch):
                since_base = Comparison(self._timeline.between(base, branch.line[0]), self._library)
                for scope, rule in since_base.retractions():
                    if scope not in merged:
                        ours = self.members.get(scope, ())
                        merged[scope] = Contents(
                            changes.get(merge, {}).get(scope, (ours, ours))[1], self._library
                        )
                    text = rule.text
                    if (
                        text in merged[scope].rules
                        and text in Contents(self.members.get(scope, ()), self._library).rules
                    ):
                        if retraction := self._dropped(edits, scope, text):
                            overridden.setdefault(
                                (scope, text), Return(retraction, text, merge, merged[scope].places[text])
                            )
        self.retractions += (found.retraction for found in overridden.values())
        self.returns += overridden.values()

    def _dropped(self, edits: list[Commit], scope: str, text: str) -> Retraction | None:
        """The newest of the commits whose first parent still had the rule."""
        for commit in edits:
            before, _ = self._timeline.changes[commit].get(scope, ((), ()))
            if text in Contents(before, self._library).rules:
                return Retraction(scope, text, commit, before)
        return None
