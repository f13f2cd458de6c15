"""A POST is a write if it goes to a collection whose members the same repository deletes or changes.

This is the only verdict that looks beyond a tool's own operations.
"""

import re
from collections.abc import Iterable

from census.tools.model import Operation

_ADDING = re.compile(r"/(?:add|create|new)$")
_REQUEST = re.compile(
    r"(?P<verb>[A-Z]+) (?P<address>[^?#\s]*?/?[A-Za-z][\w.-]*)(?P<member>/\*)?/?(?:[?#]\S*)?\*?"
)


def collections(operations: Iterable[Operation]) -> set[str]:
    """Return the addresses below which a member is deleted or changed.

    One with an address of its own for adding, such as `/notes/add`, may well be listed by a POST.
    """
    requests = [found for one in operations if one["effect"] and (found := _REQUEST.fullmatch(one["text"]))]
    changed = {
        one["address"] for one in requests if one["member"] and one["verb"] in ("DELETE", "PATCH", "PUT")
    }
    return changed - {_ADDING.sub("", one["address"]) for one in requests if _ADDING.search(one["address"])}


def with_creations(operations: list[Operation], addresses: set[str]) -> list[Operation]:
    """Return the operations, with the doubt taken from each POST to one of these addresses."""

    def creates(operation: Operation) -> bool:
        found = _REQUEST.fullmatch(operation["text"]) if operation["effect"] == "http_create" else None
        return found is not None and not found["member"] and found["address"] in addresses

    return [{**one, "does": "adds", "reason": None} if creates(one) else one for one in operations]
