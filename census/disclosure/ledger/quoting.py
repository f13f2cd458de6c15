"""Keeping other repositories out of the free text in a release: quoted code and maintainers' statements."""

import re

from census.disclosure.ledger.aliases import Aliases, RepositoryIdentity

ELISION = "[…]"

_WORD = re.compile(r"\w+(?:[.-]\w+)*")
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
