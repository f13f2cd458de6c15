"""A mark in the private store around work whose half-done state could pass for a whole one.

Half a restore looks like an older deployment, and going on from it would fork the ledger or the log. So
while the mark stands, every other command refuses, and names the one that finishes the work.
"""

import contextlib
from collections.abc import Iterator
from typing import Literal

from census.basics.store import UNFINISHED, ReadableStore, Store
from census.errors import Nameless, Refused

Work = Literal["restore", "migrate", "reanchor"]


class Unfinished(Refused, Nameless):
    """A command that changes many files is running, or was interrupted."""

    def __init__(self, work: str, command: str) -> None:
        super().__init__(
            f"The stores are half-way through a {'move' if work == 'migrate' else work}.",
            f"Unless it is still running, finish it with `{command}`.",
        )
        self.work, self.command = work, command


@contextlib.contextmanager
def marked(private: Store, work: Work, command: str) -> Iterator[None]:
    """Keep the mark in place until the block has ended without an error."""
    private.put(UNFINISHED, f"{work}\n{command}".encode(errors="replace"))
    yield
    private.delete(UNFINISHED)


def unfinished(private: ReadableStore) -> Unfinished | None:
    if (stored := private.get(UNFINISHED)) is None:
        return None
    work, _, command = stored.decode(errors="replace").partition("\n")
    return Unfinished(work, command)


def require_finished(private: ReadableStore, but: Work | None = None) -> None:
    if (found := unfinished(private)) and found.work != but:
        raise found
