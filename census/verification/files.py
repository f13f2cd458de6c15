"""The files that an edition's manifest lists, each read once and held only while it is needed."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from census.basics.hashes import sha256
from census.formats.edition import MANIFEST, PART_FILES, part_name
from census.formats.limits import LARGE, PART_BYTES
from census.verification.history import folder_of
from census.verification.layouts import layout_of
from census.verification.refusal import require
from census.verification.shapes import (
    Count,
    OfEdition,
)
from census.verification.sources import Source, document, receipt, required

_FILE_NAME = re.compile(r"(methods/)?[a-z0-9][a-z0-9._-]{0,99}")


class _Manifest(OfEdition):
    bytes: dict[str, Count]


class ListedFiles:
    """A name that is one of the PART_FILES stands for that file of the part which was opened last."""

    def __init__(self, source: Source, folder: str, manifest: bytes, signers: Collection[str]) -> None:
        self._source, self.folder, self._part = source, folder, 1
        path = f"{folder}/{MANIFEST}"
        statement = receipt(manifest, path, "manifest", signers, _Manifest)
        self._require_own(statement.predicate, path)
        self.signer, self._sizes = statement.signer, statement.predicate["bytes"]
        self.sha256 = {name: digests.get("sha256") for name, digests in statement.subjects.items()}
        plain = set(self._sizes) == set(self.sha256) and all(map(_FILE_NAME.fullmatch, self._sizes))
        require(plain, "malformed", path, "lists a file without a size, or outside its folder")
        self.layout = layout_of(statement.predicate, path)
        parts = self.layout.parts
        fits = sum(self._sizes.values()) <= parts * PART_BYTES
        require(fits, "oversized", path, "lists more than the limit of 512 MiB for each part")
        later = {part_name(name, n, parts) for name in PART_FILES for n in range(1, parts + 1) if parts > 1}
        self._data = self._read(name for name in self.sha256 if name not in later)

    def open_part(self, number: int) -> None:
        if self.layout.parts > 1:
            for name in PART_FILES:
                self._data.pop(self.name(name), None)
            self._part = number
            own = set(map(self.name, PART_FILES))
            self._data |= self._read(name for name in self.sha256 if name in own)

    def name(self, name: str) -> str:
        return part_name(name, self._part, self.layout.parts) if name in PART_FILES else name

    def path(self, name: str) -> str:
        return f"{self.folder}/{self.name(name)}"

    def read(self, name: str) -> bytes:
        require(self.name(name) in self._data, "missing", self.path(name), "is not in its week's manifest")
        return self._data[self.name(name)]

    def document(self, kind: str, shape: type[OfEdition]) -> Any:
        body = document(self.read(f"{kind}.json"), self.path(f"{kind}.json"), kind, shape)
        self._require_own(body, self.path(f"{kind}.json"))
        return body

    def statement(self, name: str, data: bytes, kind: str, shape: type[OfEdition]) -> tuple[Any, Any]:
        subjects, predicate, _ = receipt(data, self.path(name), kind, [self.signer], shape)
        self._require_own(predicate, self.path(name))
        return subjects, predicate

    def require_csv(self, name: str, table: Iterable[Sequence[object]]) -> None:
        text = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in table)
        require(
            self.read(name) == text.encode(), "rows", self.path(name), "does not hold the rows of the JSON"
        )

    def _read(self, names: Iterable[str]) -> dict[str, bytes]:
        files = {}
        for name in names:
            files[name] = data = required(self._source, path := f"{self.folder}/{name}", LARGE)
            intact = len(data) == self._sizes[name] and sha256(data) == self.sha256[name]
            require(intact, "hash", path, "does not have the signed hash")
        return files

    def _require_own(self, body: dict[str, Any], path: str) -> None:
        require(folder_of(body) == self.folder, "rows", path, "belongs to another week or revision")
