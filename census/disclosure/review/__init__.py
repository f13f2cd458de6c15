"""A person reads the findings of a draft, and judges them before its seal."""
