"""The method files: patterns, weights and limits, named by version and pinned by their hash."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

TOOLS = "tools-v3"
ZOMBIES = "zombies-v3"

_FOLDER = Path(__file__).parent


class MethodFile(NamedTuple):
    name: str
    sha256: str
    source: bytes
    data: dict[str, Any]


@cache
def load(name: str) -> MethodFile:
    source = (_FOLDER / f"{name}.toml").read_bytes()
    return MethodFile(name, hashlib.sha256(source).hexdigest(), source, tomllib.loads(source.decode()))


def names() -> list[str]:
    """Every method version that this release knows, the superseded ones included."""
    return sorted(path.stem for path in _FOLDER.glob("*-v*.toml"))
