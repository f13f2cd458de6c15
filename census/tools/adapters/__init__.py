"""One adapter per language: a tree-sitter grammar, and the lowering of its trees to `census.tools.syntax`."""

import importlib
from functools import cache
from typing import NamedTuple

import tree_sitter

from census.tools.adapters.base import Lowering
from census.tools.adapters.ecmascript import EcmaScript
from census.tools.adapters.go import Go
from census.tools.adapters.python import Python
from census.tools.model import Language
from census.tools.rules import method
from census.tools.syntax import File, Scope


class Adapter(NamedTuple):
    family: str  # files of one family import each other, and share the method's rules
    grammar: str
    entry: str
    lowering: type[Lowering]


ADAPTERS: dict[Language, Adapter] = {
    "python": Adapter("python", "tree_sitter_python", "language", Python),
    "typescript": Adapter("ecmascript", "tree_sitter_typescript", "language_typescript", EcmaScript),
    "javascript": Adapter("ecmascript", "tree_sitter_javascript", "language", EcmaScript),
    "go": Adapter("go", "tree_sitter_go", "language", Go),
}


@cache
def _parser(grammar: str, entry: str) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(getattr(importlib.import_module(grammar), entry)()))


def parser_for(language: Language, path: str = "") -> tree_sitter.Parser:
    adapter = ADAPTERS[language]
    return _parser(adapter.grammar, "language_tsx" if path.endswith(".tsx") else adapter.entry)


def is_available(language: Language) -> bool:
    """Whether the grammar is installed, and was built for this tree-sitter."""
    try:
        parser_for(language)
    except (ImportError, ValueError):
        return False
    return True


def lower(file: File) -> Scope:
    """The top of a file. What the parser recovers round a syntax error is kept, and the file is marked."""
    scope = Scope(file)
    root = parser_for(file.language, file.path).parse(file.data).root_node
    too_large = root.descendant_count > method().limits.file_nodes
    if too_large or root.has_error:
        file.complete = False
    try:
        if not too_large:
            ADAPTERS[file.language].lowering(scope, method().limits.syntax_depth).lower(root)
    except RecursionError:
        file.complete = False
        return Scope(file)
    return scope
