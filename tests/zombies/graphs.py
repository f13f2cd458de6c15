"""Seeded random commit graphs."""

import random

from tests.zombies import naive
from tests.zombies.scripts import KEEP

RULES = [f"key {key}: {value}" for key in "abc" for value in ("one", "two", "one more", "ones")]
FILES = ["CLAUDE.md", "AGENTS.md", "api/AGENTS.md", "imported.md"]
IMPORT = "@imported.md"


class Graph:
    """Commits whose trees are {path: set of list items}."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parents, self.trees = {}, {}
        self.add([], {**{path: self.some_rules() for path in FILES}, "WARP.md": {KEEP}})

    def some_rules(self):
        return set(self.random.sample(RULES, 2))

    def add(self, parents, tree):
        name = f"c{len(self.trees)}"
        self.parents[name], self.trees[name] = parents, tree
        return name

    def toggled(self, tree, items=(*RULES, IMPORT, IMPORT)):
        tree = dict(tree)
        for item in self.random.sample(items, self.random.randint(0, 3)):
            for path in self.random.sample(FILES, self.random.randint(1, 2)):
                tree[path] = tree[path] ^ {item}
        return tree

    def grow(self, edit, merge):
        """Commit on, fork from and merge random branches."""
        for _ in range(30):
            recent = list(self.trees)[-6:]
            parents = self.random.sample(recent, min(len(recent), self.random.choice([1, 1, 1, 2, 2, 3])))
            trees = [self.trees[parent] for parent in parents]
            self.add(parents, merge(trees) if len(trees) > 1 else edit(trees[0]))

    def texts(self, name):
        tree = self.trees[name]
        return {path: "\n\n".join(f"- {item}" for item in sorted(tree[path])) or None for path in tree}

    def commits(self):
        return [(name, parents, self.texts(name)) for name, parents in self.parents.items()]

    def days(self):
        return {name: self.random.randrange(100) for name in self.trees}

    def snapshot(self, name):
        return naive.Snapshot({path: text for path, text in self.texts(name).items() if text})


def careless_graph(seed):
    """Each merge takes each file from any parent, and may edit as well."""
    graph = Graph(seed)
    graph.grow(
        graph.toggled, lambda trees: graph.toggled({p: graph.random.choice(trees)[p] for p in trees[0]})
    )
    return graph
