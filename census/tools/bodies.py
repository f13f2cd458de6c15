"""The code that runs for a tool: its handler, or its branch of a dispatcher."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from census.tools.definitions import Definition, occurrences, scopes_near
from census.tools.evaluation import library
from census.tools.evaluation.evaluator import Evaluator
from census.tools.evaluation.values import Closure, Env, Opaque, Record, Slot, string
from census.tools.forms import Form, functions_in
from census.tools.modules import nearness
from census.tools.rules import method, words
from census.tools.syntax import (
    END,
    Call,
    Expr,
    File,
    Function,
    Index,
    Literal,
    Object,
    Operation,
    Scope,
    last_name,
    spelling,
)

_MOST_FILES = 12
_NAME_TO_FUNCTION = re.compile(rb"getattr\(|globals\(\)|\[(?:\w+\.)*\w*[nN]ame\]")


class Body(NamedTuple):
    env: Env
    start: int = 0
    end: int = END

    def holds(self, function: Function) -> bool:
        owner = self.env.scope.owner
        assert owner
        inside = max(self.start, owner.start) <= function.start < min(self.end, owner.end)
        return inside and function is not owner and function.scope.file is owner.scope.file


def bodies_of(ev: Evaluator, definition: Definition, claimed_in: Form | None) -> list[Body]:
    forms = [claimed_in, *definition.forms] if claimed_in and claimed_in.is_direct else definition.forms
    handlers = next(filter(None, (form.handlers() for form in forms)), [])
    if handlers and not all(_is_stub(handler.function) for handler in handlers):
        return _entered(ev, handlers)
    return _Search(ev, definition).bodies()


def _is_stub(function: Function) -> bool:
    """An abstract method: all it does is raise."""
    calls = [last_name(site.callee) for site in function.body.sites if isinstance(site, Call)]
    text = function.scope.file.data[function.start : function.end]
    return (
        len(calls) < 2
        and not function.body.returns
        and bool(re.search(rb"NotImplemented|ot implemented", text))
    )


def _entered(ev: Evaluator, handlers: list[Closure]) -> list[Body]:
    return [Body(ev.enter(handler, None, supplied=True)) for handler in handlers]


def names_tested(ev: Evaluator, test: Expr, env: Env) -> list[str]:
    """The names that a condition such as `name == "peek"` picks out, if it tests a tool's name."""
    match test:
        case Operation("or" | "and", operands):
            return [name for operand in operands for name in names_tested(ev, operand, env)]
        case Operation("==", [left, right]):
            found = [ev.value(b, env) for a, b in ((left, right), (right, left)) if _is_tool_name(a)]
        case Operation("in", [Literal(True), group]):  # a switch without a subject
            return [name for label in group.parts() for name in names_tested(ev, label, env)]
        case Operation("in", [subject, group]) if _is_tool_name(subject):
            found = [ev.get(slot) for slot in library.items_of(ev, ev.value(group, env)) or []]
        case _:
            return []
    return [name for name in map(string, found) if name]


def _is_tool_name(subject: Expr) -> bool:
    while isinstance(subject, Call) and subject.arguments and not isinstance(subject.arguments[0], Literal):
        subject = subject.arguments[0]  # a conversion to an enumeration
    return bool(method().definitions.dispatch_subject.search(words(spelling(subject))))


class _Search:
    """Looks for a body by the tool's name, in the nearest files that mention it."""

    def __init__(self, ev: Evaluator, definition: Definition) -> None:
        self._ev, self._definition = ev, definition
        self._sites = [form.site for form in definition.forms if form.is_direct]
        holders = [
            definition.name_source,
            *self._sites,
            *(site.parent for site in self._sites if site.parent),
        ]
        labels = [holder.label for holder in holders if holder.label]
        self._clues = list(
            dict.fromkeys([definition.name, *(label for label in labels if label.lower() != "name")])
        )

    def bodies(self) -> list[Body]:
        project, home = self._ev.project, self._definition.place.scope.file
        mentioning = (
            file for clue in self._clues for file in project.mentioning(project.family(home.path), clue)
        )
        files = sorted({home, *mentioning}, key=lambda file: (-nearness(file.path, home.path), file.path))
        for _, equally_near in groupby(files[:_MOST_FILES], key=lambda file: nearness(file.path, home.path)):
            found = [bodies for file in equally_near if (bodies := self._in_file(file))]
            if found:
                # Two dispatchers equally near may belong to two servers. Neither is taken for this tool's.
                return found[0] if len(found) == 1 else []
        return []

    def _in_file(self, file: File) -> list[Body]:
        top = self._ev.project.scope(file.path)
        if not top:
            return []
        positions = sorted(position for clue in self._clues for position in occurrences(file, clue))
        positions = sorted([*positions, *(site.start for site in self._sites if site.scope.file is file)])
        scopes = list(scopes_near(top, positions))
        handlers = (
            found
            for scope in scopes
            for slot in self._paired(scope)
            if (found := functions_in(self._ev, slot))
        )
        return (
            _entered(self._ev, next(handlers, []))
            or [body for scope in scopes for body in self._branches(scope)]
            or self._namesake(file, scopes)
        )

    def _branches(self, scope: Scope) -> Iterator[Body]:
        ev, owner = self._ev, scope.owner
        for branch in scope.branches if isinstance(owner, Function) else []:
            if branch.test and self._definition.name in names_tested(ev, branch.test, ev.env_of(scope)):
                assert isinstance(owner, Function)
                acts = any(isinstance(s, Call) and branch.start <= s.start < branch.end for s in scope.sites)
                if acts or any(
                    branch.start <= r.since <= branch.end and not isinstance(r.value, Literal)
                    for r in scope.returns
                ):
                    env = ev.enter(Closure(owner, ev.env_of(owner.scope)), None, supplied=True)
                    yield Body(env, branch.start, branch.end)

    def _paired(self, scope: Scope) -> Iterator[Slot]:
        """What is written beside the tool or its name: in a table, a pair or a call of two arguments."""
        pairs: list[list[Expr]] = [pair.parts() for pair in scope.pairs]
        pairs += [[target.key, store.value] for target, store in scope.stores if isinstance(target, Index)]
        for site in scope.sites:
            if isinstance(site, Object):
                pairs += [[key, value] for key, value in site.entries if key]
            elif isinstance(site, Call) and method().definitions.pairs_handler.search(
                words(spelling(site.callee))
            ):
                layers = [site.callee, site] if isinstance(site.callee, Call) else [site]
                pairs.append([argument for layer in layers for argument in layer.arguments])
        env = self._ev.env_of(scope)
        return (Slot(pair[1], env) for pair in pairs if len(pair) == 2 and self._is_this_tool(pair[0], env))

    def _is_this_tool(self, expr: Expr, env: Env) -> bool:
        if isinstance(expr, Literal):
            return expr.value == self._definition.name
        if expr not in self._sites and not any(part in self._clues for part in spelling(expr).split(".")):
            return False
        value = self._ev.value(expr, env)
        is_site = isinstance(value, Record | Opaque) and value.origin in self._sites
        return is_site or string(value) == self._definition.name

    def _namesake(self, file: File, scopes: list[Scope]) -> list[Body]:
        """A function called like the tool, beside its schema, in a file that looks functions up by name."""
        if file is not self._definition.place.scope.file or not _NAME_TO_FUNCTION.search(file.data):
            return []
        bound = (
            binding.value for scope in scopes for binding in scope.bindings.get(self._definition.name, [])
        )
        function = next((value for value in bound if isinstance(value, Function)), None)
        return _entered(self._ev, [Closure(function, self._ev.env_of(function.scope))] if function else [])
