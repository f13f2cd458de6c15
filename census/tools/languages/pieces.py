"""Parsing one expression by itself, where a grammar leaves it as bare tokens or would misread it."""

import importlib
from functools import cache

from tree_sitter import Language, Node, Parser, Range

_STATEMENTS = ("source_file", "expression_statement")


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(importlib.import_module(grammar).language()))


def expression_at(grammar: str, data: bytes, start: int, end: int) -> Node | None:
    """Return the expression between two positions, with its place in the file, if there is one."""
    parser = _parser(grammar)
    parser.included_ranges = [Range((0, start), (0, end), start, end)]
    node = parser.parse(data).root_node
    # Alone, an expression may lack what ends a statement. Nothing inside it may be wrong.
    while node.type in _STATEMENTS or (node.is_error and node.child_count == 1):
        parts = [part for part in node.named_children if not part.is_extra or part.is_error]
        if len(parts) != 1:
            return None
        node = parts[0]
    return None if node.has_error else node
