"""How the files of a scope differ between two commits, in a form that can be added up and reversed."""

from census.git.repository import TreeEntry

Edit = dict[TreeEntry, int]
"""The files that enter a scope (1) and leave it (-1). One that is there in two ways counts twice.

They are never symlinks, unless the link itself is unreadable.
"""


def add_to(total: Edit, edit: Edit, direction: int = 1) -> None:
    """Follow `total` with an edit, or with its reverse if `direction` is -1."""
    for file, difference in edit.items():
        if ways := total.pop(file, 0) + difference * direction:
            total[file] = ways
