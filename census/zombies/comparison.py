"""What happened to the rules between two commits: which are retracted, and which are new."""

from census.zombies.contents import Contents, rules_in, texts_in
from census.zombies.grammar import Line
from census.zombies.library import Library
from census.zombies.pages import Block
from census.zombies.scopes import Change, Members


class ScopeComparison:
    """Looks at the paragraphs that differ, and at the whole scope only where those leave a doubt."""

    def __init__(self, before: Members, after: Members, library: Library) -> None:
        self.before = Contents(before, library)
        self.after = Contents(after, library)

        def blocks(members: Members, unchanged: Members) -> set[Block]:
            return set().union(*(library.page(file).blocks for file in set(members).difference(unchanged)))

        old, new = blocks(before, after), blocks(after, before)
        self._added = new - old
        self.removed_rules = rules_in(old - new)
        self.added_rules = rules_in(self._added)
        for text in self.removed_rules.keys() & self.added_rules.keys():
            del self.removed_rules[text], self.added_rules[text]

    def gained(self, texts: set[str]) -> set[str]:
        """Those of `texts` that are on a line of the scope now, and were on none."""
        arrived = texts & texts_in(self._added)
        return arrived and arrived - self.before.texts


class Comparison:
    def __init__(self, change: Change, library: Library) -> None:
        self.scopes = {scope: ScopeComparison(*members, library) for scope, members in change.items()}

    def retractions(self) -> list[tuple[str, Line]]:
        """Each retracted rule with its scope."""
        gone = [
            (scope, rule)
            for scope, compared in self.scopes.items()
            for text, rule in compared.removed_rules.items()
            if not compared.after.prose.holds(text)
        ]
        if not gone or len(self.scopes) == 1:
            return gone
        texts = {rule.text for _, rule in gone}
        moved = set().union(*(compared.gained(texts) for compared in self.scopes.values()))
        return [(scope, rule) for scope, rule in gone if rule.text not in moved]
