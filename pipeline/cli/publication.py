"""What `census verify` and `census recheck` are pointed at: a publication, and the key that signed it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from census.errors import CensusError
from census.verification.shapes import DIGEST
from census.verification.sources import FolderSource, Source, StoreSource


def _key(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not DIGEST.fullmatch(text := text.strip().lower()):
        raise click.BadParameter("a public key is 64 hex digits.")
    return text


key_option = click.option(
    "--key", metavar="KEY", callback=_key, help="The public key, in hex, that must have signed."
)


@contextmanager
def open_source(where: str | None) -> Iterator[Source]:
    """A folder, a URL or, with None, this deployment's public store. Each imports only what it needs."""
    if where is None:
        from pipeline.settings import load_settings
        from resources.stores import open_stores

        yield StoreSource(open_stores(load_settings())[1])
    elif re.match("https?://", where, re.IGNORECASE):
        from resources.remote_publication import RemotePublication

        with RemotePublication(where) as remote:
            yield remote
    elif where and Path(where).is_dir():
        yield FolderSource(Path(where))
    else:
        raise CensusError(
            f"{where!r} is neither a folder nor an http or https address.", "Give the one that holds log/."
        )
