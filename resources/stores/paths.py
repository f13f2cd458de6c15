"""What every store agrees on about keys."""

SCRATCH = ".scratch"
"""A folder for a store's own use. Listings leave it out, and it is no part of a publication."""


def require_inside(key: str) -> str:
    if key.startswith("/") or ".." in key.split("/"):
        raise ValueError("a key must stay inside its store")
    return key
