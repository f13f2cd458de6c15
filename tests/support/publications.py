"""Publications whose site is not the one that this build would write now."""

from unittest import mock

from census.formats.disclosure import DISCLOSURE
from census.formats.public import CATALOG, KEYS, NAMES
from census.site import outputs
from census.site.rendering import render
from census.verification.publication import verify
from census.verification.sources import StoreSource

_DATA = ("log/", "weeks/", "releases/", KEYS, CATALOG, NAMES, DISCLOSURE)


class _DataAlone(StoreSource):
    def read(self, path, limit):
        return super().read(path, limit) if path.startswith(_DATA) else None

    def listing(self, folder):
        return [path for path in super().listing(folder) if path.startswith(_DATA)]


def verify_data(public, key=None, since=None):
    """Verify all but the site, which lags behind between two steps of a command."""
    return verify(_DataAlone(public), key, since)


def as_another_build():
    """Within this context, a refresh writes pages that differ a little from this build's."""

    def in_another_style(*args, **context):
        return render(*args, **context) + b"<!-- in another style -->"

    return mock.patch.multiple(outputs, renderer=lambda: "0" * 64, render=in_another_style)
