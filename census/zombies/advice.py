"""The words for each mechanism, its fix and each warning, which the terminal and SARIF share."""

from typing import NamedTuple

from census.zombies.model import Mechanism, ReadingWarning


class Advice(NamedTuple):
    how: str  # This completes "It came back ...".
    fix: str


ADVICE: dict[Mechanism, Advice] = {
    "repair": Advice(
        "as its lost file was put back",
        "Nothing needs fixing, unless the file was meant to stay away.",
    ),
    "generated_block": Advice(
        "in a block that a generator writes",
        "Change the generator's setting or template: it will undo any edit between its markers.",
    ),
    "overridden_merge": Advice(
        "by a merge that overrode the retraction",
        "Look through that merge: it kept one side's file, and may have lost more of the other's changes.",
    ),
    "revert": Advice(
        "by the exact reverse of the retracting change",
        "If the revert was meant for other changes in that commit, make the retraction again by itself.",
    ),
    "file_restored": Advice(
        "in a new file that is much like the old one",
        "Check whether that file should exist, and whether a template or an old branch still holds it.",
    ),
    "stale_copy": Advice(
        "as an older copy was written over its file",
        "Compare the file with its previous version: newer edits may have been lost as well.",
    ),
    "passage": Advice(
        "with other lines of the same retraction",
        "Decide on the passage as a whole, and update the place that it was copied from.",
    ),
    "single_line": Advice(
        "by itself",
        "Read the retracting commit, and see whether its reason still holds.",
    ),
}

_WARNINGS = {
    "unclosed_fence": "opens a code fence that is never closed, so what follows is read as text",
    "unclosed_comment": "opens a comment that is never closed, so what follows is read as text",
    "was_in_lfs": "has been in Git LFS, and no retraction in its scope could be seen for that time",
}


def warning_text(warning: ReadingWarning) -> str:
    place = f"{warning['file']}:{warning['line']}" if warning["line"] else warning["file"]
    return f"{place} {_WARNINGS[warning['kind']]}."
