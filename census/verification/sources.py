"""Where a publication's bytes come from, and reading them as documents and receipts within limits."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from census.basics.store import ReadableStore
from census.formats.limits import LARGE
from census.signing import envelope
from census.verification.refusal import Refusal, require
from census.verification.shapes import (
    Count,
    Shape,
    same,
    shaped,
)


class _Document(Shape):
    format: str
    format_version: Count


class Source(Protocol):
    def read(self, path: str, limit: int) -> bytes | None:
        """None if there is no such file. Of a file past the limit, limit + 1 bytes are enough."""

    def listing(self, folder: str) -> list[str] | None:
        """Every path below a folder, or None where files cannot be listed."""


@dataclass(frozen=True)
class FolderSource:
    """A stranger's folder. Only regular files are read, since a pipe or a device might never end."""

    root: Path

    def read(self, path: str, limit: int) -> bytes | None:
        if not (self.root / path).is_file():
            return None
        with (self.root / path).open("rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size) + 1)

    def listing(self, folder: str) -> list[str]:
        found = (path for path in (self.root / folder).rglob("*") if path.is_symlink() or not path.is_dir())
        return sorted(path.relative_to(self.root).as_posix() for path in found)


@dataclass(frozen=True)
class StoreSource:
    store: ReadableStore

    def read(self, path: str, limit: int) -> bytes | None:
        return self.store.get(path)

    def listing(self, folder: str) -> list[str]:
        return self.store.keys(folder)


@dataclass(frozen=True)
class SourceStore:
    """The other way round, for code that reads a store."""

    source: Source

    def get(self, key: str) -> bytes | None:
        return optional(self.source, key, LARGE)

    def keys(self, folder: str = "") -> list[str]:
        return self.source.listing(folder) or []


def optional(source: Source, path: str, limit: int) -> bytes | None:
    data = source.read(path, limit)
    require(len(data or b"") <= limit, "oversized", path, f"is larger than the limit of {limit >> 20} MiB")
    return data


def required(source: Source, path: str, limit: int) -> bytes:
    data = optional(source, path, limit)
    if data is None:
        raise Refusal("missing", path, f"{path} is missing.")
    return data


def document(data: bytes, path: str, kind: str, shape: object) -> Any:
    try:
        body = envelope.parse_json(data)
    except ValueError:
        raise Refusal("malformed", path, f"{path} is not JSON of strings and small integers.") from None
    shaped(body, _Document, path)
    known = same([body["format"], body["format_version"]], [kind, 1])
    require(known, "unknown_format", path, f"is not version 1 of the {kind} format")
    return shaped(body, shape, path)


def receipt(
    data: bytes, path: str, kind: str, signers: Collection[str] | None, shape: object
) -> envelope.Statement:
    try:
        statement = envelope.read(data, kind, signers, path)
    except envelope.BadReceipt as bad:
        raise Refusal(bad.code, path, bad.cause) from None
    shaped(statement.predicate, shape, path)
    return statement
