"""Keeping other repositories out of the free text in a release: paths, quoted code and statements."""

import re
from collections import defaultdict
from collections.abc import Iterable

from census.disclosure.ledger.aliases import Aliases, RepositoryIdentity

ELISION = "[…]"

_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_MOST_PARTS = 16
# What repositories and owners are called, and statements say without meaning any of them.
_PLAIN = re.compile(
    r"(?:.{1,2}|agent|api|app|browser|cache|chat|claim|cli|client|code|context|core|data|demo|doc|example"
    r"|export|file|framework|git|github|index|kit|llm|log|mcp|mcp-server|memory|model|open|output|project"
    r"|python|read|read-only|report|repo|sdk|search|server|skill|test|the|tool|user|web|work|write)s?"
)


class Others:
    """Every repository that the ledger knows, but one."""

    def __init__(self, aliases: Aliases, own: RepositoryIdentity) -> None:
        self._names = {name for identity in aliases.all() for name in identity.names} - own.names
        own_words = {word for name in own.names for word in name.split("/")}
        words = {word for name in self._names for word in name.split("/")} - own_words
        self._words = {word for word in words if not _PLAIN.fullmatch(word)}

    def out_of_code(self, text: str) -> str:
        """Whole names only: code calls libraries by their names, and that says nothing of them."""
        lowered = text.lower()
        for name in sorted((name for name in self._names if name in lowered), key=lambda n: (-len(n), n)):
            text = re.sub(rf"(?i)(?<![\w.-]){re.escape(name)}(?![\w-])", ELISION, text)
        return text

    def out_of_prose(self, text: str) -> str:
        """Also an owner or a repository's name on its own."""
        return _WORD.sub(lambda m: ELISION if m[0].lower() in self._words else m[0], self.out_of_code(text))


class Spellings:
    """Finds the names and owners of repositories in paths and tools' names, however they are joined."""

    def __init__(self, identities: Iterable[RepositoryIdentity]) -> None:
        self._bearers: dict[str, set[RepositoryIdentity]] = defaultdict(set)
        for identity in identities:
            for word in _telling_words(identity):
                self._bearers[word].add(identity)

    def in_text(self, text: str, own: RepositoryIdentity) -> set[RepositoryIdentity]:
        """A word that is the text's own repository's too points at nobody else."""
        parts = [part.lower() for part in _PART.findall(text)]
        runs = {"".join(parts[at : at + n]) for at in range(len(parts)) for n in range(1, _MOST_PARTS + 1)}
        return {one for word in runs - _telling_words(own) for one in self._bearers.get(word, ())}


def _telling_words(identity: RepositoryIdentity) -> set[str]:
    words = (word for name in identity.names for word in (name, *name.split("/")))
    return {"".join(_PART.findall(word)) for word in words if not _PLAIN.fullmatch(word)}
