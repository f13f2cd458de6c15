"""Lists that a repository names as holding its read-only tools."""

from census.tools.definitions.finder import occurrences
from census.tools.evaluation.context import OVER_LIMIT
from census.tools.evaluation.evaluator import Evaluator
from census.tools.evaluation.values import Constant, Items, items_of
from census.tools.syntax import Expr, File, scopes_near

_WORDS = (b"READ_ONLY", b"READONLY", b"read_only", b"readonly", b"eadOnly", b"eadonly")


def read_only_lists(ev: Evaluator, tool_names: set[str]) -> dict[str, Expr]:
    """Return where each tool is listed. A list of mostly other names is about another program."""
    found: dict[str, Expr] = {}
    for file in ev.project.files.values() if tool_names else ():
        if any(word in file.data for word in _WORDS):
            ev.allow_steps()
            try:
                lists = _lists_in(ev, file)
            except OVER_LIMIT:
                file.complete = False
                continue
            for listed in lists:
                if 2 * len(listed.keys() & tool_names) > len(listed):
                    found = listed | found
    return found


def _lists_in(ev: Evaluator, file: File) -> list[dict[str, Expr]]:
    names = dict.fromkeys(
        found["name"] for found in ev.method.definitions.read_only_list.finditer(file.data.decode())
    )
    top = ev.project.scope(file.path) if names else None
    values = [
        ev.value(binding.value, ev.env_of(scope))
        for name in names
        for scope in (scopes_near(top, occurrences(file, name)) if top else ())
        for binding in scope.bindings.get(name, [])[:1]
    ]
    items = ([*map(ev.get, items_of(one) or [])] for one in values if isinstance(one, Items))
    return [
        {
            one.value: one.origin
            for one in listed
            if isinstance(one, Constant) and isinstance(one.value, str) and one.origin
        }
        for listed in items
    ]
