"""For a repository's own maintainers: checking a change, and retiring or allowing a rule."""
