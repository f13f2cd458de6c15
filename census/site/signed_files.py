"""The public store as the site may read it. The site gets signed, so it must not repeat a forged file."""

from census.basics.hashes import sha256
from census.basics.store import ReadableStore
from census.errors import NotVerified
from census.formats.edition import MANIFEST
from census.publication import log
from census.publication.published import PublishedEdition
from census.signing.chain import Link
from census.weeks import Edition


class SignedFiles:
    """The files of editions and releases, each checked against the log when it is read."""

    def __init__(self, public: ReadableStore, links: list[Link]) -> None:
        self._public = public
        self._sha256 = {link.body["path"]: link.body["sha256"] for link in links if "path" in link.body}
        for edition, link in log.editions(links).items():
            self._sha256[f"{edition.folder}/{MANIFEST}"] = link.body["manifest_sha256"]
        self._editions: dict[Edition, PublishedEdition] = {}

    def edition(self, edition: Edition) -> PublishedEdition:
        if edition not in self._editions:
            self._editions[edition] = published = PublishedEdition(self, edition)
            self._sha256 |= {f"{edition.folder}/{name}": digest for name, digest in published.sha256.items()}
        return self._editions[edition]

    def get(self, key: str) -> bytes | None:
        data = self._public.get(key)
        if data is not None and sha256(data) != self._sha256.get(key):
            raise NotVerified(
                f"The public store's {key} is not as it was signed.", "Restore it from a backup."
            )
        return data

    def keys(self, folder: str = "") -> list[str]:
        return self._public.keys(folder)
