"""The clone cache: bare, blobless clones that are local to a worker and can be thrown away."""
