"""Disclosure in Dagster: the release job, and the sensors that keep the public names current.

They call what the commands call. Run config and the event log hold no names, so a repository is given by
a ledger entry's id or by its salted id.
"""
