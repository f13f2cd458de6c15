"""GitHub's REST API: a client that only reads, and discovery on top of it."""

from resources.github.client import GitHub, Reply

__all__ = ["GitHub", "Reply"]
