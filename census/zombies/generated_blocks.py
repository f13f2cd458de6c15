"""The parts of a file that a generator writes, known by the comments at their beginning and end."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from census.zombies.paragraphs import Paragraph

_MOST_OPEN = 32  # Only this many unclosed markers are remembered, which bounds the cost of an end marker.


def generated_blocks(paragraphs: Sequence[Paragraph], mechanisms: Mapping[str, Any]) -> list[range]:
    """Return the line numbers from each marker such as `BEGIN NAME` to its `END NAME`."""
    begins, ends = set(mechanisms["block_begins"]), set(mechanisms["block_ends"])
    blocks = []
    opened: list[tuple[int, list[str]]] = []
    for number, comment in _comments(paragraphs):
        words = re.findall(r"[^\W_]+", comment.casefold())
        kind = next((word for word in words if word in begins or word in ends), None)
        name = [word for word in words if word not in begins and word not in ends and word != "of"]
        if kind is None or any(word in mechanisms["block_by_hand"] for word in name):
            continue
        if kind in begins:
            opened = [*opened[1 - _MOST_OPEN :], (number, name)]
            continue
        # Either marker may say more than the other, such as a version or "do not edit". If both do, they
        # still start alike.
        matches = [n for n, (_, begun) in enumerate(opened) if {*name} <= {*begun} or {*begun} <= {*name}]
        if matches := matches or [n for n, (_, begun) in enumerate(opened) if name[0] == begun[0]]:
            blocks.append(range(opened[matches[-1]][0], number + 1))
            del opened[matches[-1] :]
    return blocks


def _comments(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[int, str]]:
    first = 1
    for paragraph in paragraphs:
        for position, comment in paragraph.comments:
            yield first + position, comment
        first += len(paragraph.rules)
