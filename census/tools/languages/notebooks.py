"""The code of a Jupyter notebook as one Python file, in which each line keeps its number in the notebook."""

import json
import re

_TIMED = re.compile(r"^([ \t]*)%time(?:it)? ")
_HARMLESS = re.compile(r"^([ \t]*)(?:%%|\?).*")
_MAGIC = re.compile(r"^([ \t]*)(?:\w+ ?= ?)?[%!].*")
_DEFINED = re.compile(r"(?m)^(?:async )?(?:def|class) (\w+)")


def code_of(data: bytes) -> bytes | None:
    """Return None if the file is no notebook. A cell for another interpreter is left out."""
    try:
        notebook = json.loads(data)
        cells = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        cells = [cell.splitlines(keepends=True) if isinstance(cell, str) else cell for cell in cells]
        cells = [
            cell for cell in cells if cell and not re.match(r"%%(?!time|capture|writefile \S+\.py)", cell[0])
        ]
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        return (
            _laid_out(_of_one_file(cells), data.decode()).encode("utf-8", "replace")
            if language.lower().startswith("python")
            else b""
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _of_one_file(cells: list[list[str]]) -> list[list[str]]:
    """Leave out a cell that writes a file of its own, if that defines a name which an earlier cell has."""
    kept, names = [], set[str]()
    for cell in cells:
        defined = set(_DEFINED.findall("".join(cell)))
        if not (cell[0].startswith("%%writefile") and defined & names):
            kept.append(cell)
            names |= defined
    return kept


def _as_python(line: str) -> str:
    """A line for the shell or for IPython becomes a call that no model has."""
    return _MAGIC.sub(r"\1notebook_magic()", _HARMLESS.sub(r"\1pass", _TIMED.sub(r"\1", line)))


def _laid_out(cells: list[list[str]], text: str) -> str:
    """Jupyter writes each line of a cell on a line of its own, after that cell's `"source": [`."""
    lines: list[str] = []
    starts, done, number = iter(re.finditer(r'"source": \[\r?\n[ ]*(.*)', text)), 0, 1
    for cell in cells:
        first = {json.dumps(cell[0], ensure_ascii=is_escaped) for is_escaped in (True, False)}
        if start := next((one for one in starts if one[1].rstrip(",\r") in first), None):
            number, done = number + text.count("\n", done, start.start()), start.start()
            lines += [""] * (number - len(lines))
        lines += [_as_python(line.rstrip("\r\n")) for line in cell]
    return "\n".join(lines) + "\n"
