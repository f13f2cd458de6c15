"""The index's gate: who has asked to be named, and the names that are published for them."""
