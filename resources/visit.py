"""A passing clone of one remote repository, for `census read` and `census tools`. Nothing is kept."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from census.errors import CensusError
from census.git.repository import Repository
from resources.clones.clone import Clone
from resources.clones.remote import Unreadable

_NEXT_STEPS = {
    "gone": "Check the spelling. Only public repositories can be read this way; clone a private one first.",
    "unreachable": "Check the network and the proxy settings.",
}


@contextlib.contextmanager
def visit(url: str, revision: str, inherited: Mapping[str, str]) -> Iterator[tuple[Repository, str]]:
    """The repository, and the commit that `revision` names in it."""
    with (
        tempfile.TemporaryDirectory(prefix="census-") as folder,
        Clone.locked(Path(folder), url, inherited) as clone,
    ):
        try:
            commit = clone.resolve(revision)
            yield clone.at(commit), commit
        except Unreadable as failure:
            cause = "it has no commit" if failure.reason == "empty" else failure.detail
            raise CensusError(f"Cannot read {url}: {cause}", _NEXT_STEPS.get(failure.reason, "")) from None
