"""Where each released method can still be run. Old engines do not stay in the tree."""

from typing import NamedTuple


class ProgramRelease(NamedTuple):
    version: str
    commit: str
    parsers: tuple[str, ...]  # as its lock file pinned them
    has_checker: bool = True  # whether it can be installed without the weekly run's libraries


_PARSERS = (
    "tree-sitter==0.27.0",
    "tree-sitter-go==0.25.0",
    "tree-sitter-javascript==0.25.0",
    "tree-sitter-python==0.25.0",
    "tree-sitter-typescript==0.23.2",
)
_V0_2_0 = ProgramRelease("0.2.0", "d8d2d4a4009c2b13e20e6a75c031c5610c597ba5", _PARSERS, has_checker=False)
_TYPED_PARSERS = (
    "tree-sitter-c-sharp==0.25.0",
    "tree-sitter-java==0.23.5",
    "tree-sitter-kotlin==1.1.0",
    "tree-sitter-rust==0.24.2",
)
_V0_3_0 = ProgramRelease("0.3.0", "158d45e4dfb71aa4b6ec5ce76ce7351eeb28686f", (*_PARSERS, *_TYPED_PARSERS))

RELEASED = {"tools-v2": _V0_2_0, "zombies-v1": _V0_2_0, "tools-v3": _V0_3_0, "zombies-v2": _V0_3_0}
"""The last release that applied each method."""
