"""What one call that leaves the repository's code does: it writes, it only reads, or that is unknown."""
