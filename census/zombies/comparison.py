"""What happened to the rules between two commits: which are retracted, and which are new."""

from collections.abc import Iterator
from itertools import chain

from census.zombies.contents import ScopeContents
from census.zombies.edits import Edit
from census.zombies.file_version import texts_in
from census.zombies.grammar import Line
from census.zombies.method import ZombieMethod
from census.zombies.numbering import not_renumbered
from census.zombies.paragraphs import Paragraph
from census.zombies.survival import vanished


class Comparison:
    """One scope before and after an edit.

    It looks at the paragraphs that differ, and at the whole scope only where those leave a doubt. So
    `removed` and `added` may hold a rule that also stands, unchanged, elsewhere in the scope.
    """

    def __init__(self, before: ScopeContents, edit: Edit) -> None:
        self.before = before
        self.after = after = before.edited(edit)
        old: dict[Paragraph, None] = {}
        new: dict[Paragraph, None] = {}
        for path in dict.fromkeys(entry.path for entry in edit):
            was, now = before.files.get(path), after.files.get(path)
            if was and was is not now:
                old.update(dict.fromkeys(was.parsed.paragraphs))
            if now and was is not now:
                new.update(dict.fromkeys(now.parsed.paragraphs))
        self._new_paragraphs = [paragraph for paragraph in new if paragraph not in old]
        self._old_paragraphs = [paragraph for paragraph in old if paragraph not in new]
        self.removed = _rules_in(self._old_paragraphs)
        self.added = _rules_in(self._new_paragraphs)
        for text in self.removed.keys() & self.added.keys():
            del self.removed[text], self.added[text]

    def lost(self, method: ZombieMethod, pointers: set[str]) -> list[Line]:
        """Return the removed rules of which nothing survives in the scope.

        None is known to be lost while one of the scope's files is among the Git LFS `pointers`.
        """
        if not self.removed or (pointers and any(f.entry.oid in pointers for f in self.after.files.values())):
            return []
        gone = vanished(self.removed.values(), self.after.prose_with, method)
        return not_renumbered(gone, self._old_paragraphs, self._new_paragraphs, method.grammar)

    def gained(self, texts: set[str]) -> set[str]:
        """Return those of `texts` that are on a line of the scope now, and were on none."""
        return {text for text in texts & texts_in(self._new_paragraphs) if not self.before.has_line(text)}


def retractions(
    scopes: dict[str, Comparison], method: ZombieMethod, pointers: set[str]
) -> Iterator[tuple[str, Line]]:
    """Yield each rule that a scope lost and that no other gained, with its scope."""
    lost = [
        (scope, rule) for scope, comparison in scopes.items() for rule in comparison.lost(method, pointers)
    ]
    moved: set[str] = set()
    if lost and len(scopes) > 1:
        texts = {rule.text for _, rule in lost}
        moved = moved.union(*(comparison.gained(texts) for comparison in scopes.values()))
    return ((scope, rule) for scope, rule in lost if rule.text not in moved)


def _rules_in(paragraphs: list[Paragraph]) -> dict[str, Line]:
    """Return the rules of these paragraphs by their text."""
    return {rule.text: rule for rule in filter(None, chain.from_iterable([b.rules for b in paragraphs]))}
