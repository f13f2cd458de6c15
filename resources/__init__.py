"""The outside world: GitHub, the clone cache, the object store and the keys."""
