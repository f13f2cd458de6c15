"""Finding every definition in a repository: through loops and wrappers, and each tool once.

Files are scanned at rest, with every function's arguments unknown. A site whose name depends on an
argument makes its function a wrapper. The calls of a wrapper are then found and entered, and the site is
read again for each.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from census.tools.definitions import candidates
from census.tools.definitions.candidates import Candidate
from census.tools.definitions.forms import Form
from census.tools.evaluation import classes
from census.tools.evaluation.context import OVER_LIMIT
from census.tools.evaluation.evaluator import Evaluator
from census.tools.evaluation.values import (
    HOLE,
    SUPPLIED,
    Arguments,
    Closure,
    Constant,
    Env,
    ObjectValue,
    Text,
    Type,
    Value,
    as_unknown,
    fitting,
    items_of,
    options,
    rendered,
    string,
)
from census.tools.rules import Method
from census.tools.syntax import Attribute, Call, Class, Expr, File, Function, last_name, scopes_near

_OWN_TEXT = 120
_COMMON = 20  # A method whose name is in more files is only sought where its class is named too.


@dataclass(eq=False)
class Definition:
    name: str
    place: Expr
    name_source: Expr
    is_weak: bool
    description: Expr | None  # where it is written
    forms: list[Form] = field(default_factory=list)  # those read where they are written come first


def _triggered(method: Method, file: File) -> list[int]:
    rules, text, path = method.definitions, file.data.lower(), file.path.lower()
    is_among_tools = "tool" in path or "mcp" in path or b"tool" in text
    triggers = rules.triggers + (rules.triggers_among_tools if is_among_tools else [])
    return sorted(found.start() for trigger in triggers for found in re.finditer(trigger.encode(), text))


class Finder:
    def __init__(self, ev: Evaluator) -> None:
        self._ev = ev
        self._found: dict[tuple[Expr, str], Definition] = {}
        self._waiting: dict[Function, dict[Expr, None]] = defaultdict(dict)
        self._wrappers: list[tuple[Function, int]] = []
        self._unnamed: dict[Expr, Candidate] = {}
        self._named: set[Expr] = set()

    def find(self) -> tuple[list[Definition], list[Expr]]:
        """The definitions, and the sites that register tools whose names could not be told."""
        method = self._ev.method
        for file in self._ev.project.files.values():
            self._scan(file, _triggered(method, file), partial(candidates.may_define, method), 0)
        for wrapper, depth in self._wrappers:  # grows while it is read
            self._scan_callers(wrapper, depth)
        for site, candidate in self._unnamed.items():
            with self._within_limits(site.scope.file):
                if site not in self._named and self._settle(candidate):
                    self._named.add(site)
        unnamed = [
            site
            for site in self._unnamed
            if site not in self._named and candidates.is_registration(method, site)
        ]
        return self._distinct(), unnamed

    @contextlib.contextmanager
    def _within_limits(self, file: File) -> Iterator[None]:
        self._ev.allow_steps()
        try:
            yield
        except OVER_LIMIT:
            file.complete = False

    def _scan(self, file: File, positions: list[int], wanted: Callable[[Expr], bool], depth: int) -> None:
        """A file is given up at the first site that goes over a limit, so that it cannot do so many times."""
        with self._within_limits(file):
            scope = self._ev.project.scope(file.path) if positions and not file.is_generated else None
            for near in scopes_near(scope, positions) if scope else []:
                for site in filter(wanted, near.sites):
                    self._ev.allow_steps()
                    for env in list(self._runs(site, None)):
                        self._ev.allow_steps()
                        self._read(site, env, [site], depth)

    def _scan_callers(self, wrapper: Function, depth: int) -> None:
        owner = wrapper.scope.owner
        name = (
            owner.name
            if isinstance(owner, Class) and classes.is_constructor(wrapper)
            else wrapper.name or wrapper.label
        )
        family = wrapper.scope.file.family

        def calls_it(site: Expr) -> bool:
            return isinstance(site, Call) and candidates.callee_name(site).rpartition(".")[2] == name

        files = self._ev.project.mentioning(family, name, wrapper.scope.file.path) if name else []
        if len(files) > _COMMON and isinstance(owner, Class):
            files = [file for file in files if owner.name.encode() in file.data]
        for file in files:
            self._scan(file, file.occurrences(name or ""), calls_it, depth)

    def _runs(self, expr: Expr, root: Env | None) -> Iterator[Env]:
        """The environments in which an expression is reached from `root`, or from the top of its file."""
        ev, owner = self._ev, expr.scope.owner
        if root and root.scope is expr.scope:
            bases = [root]
        elif not owner:
            bases = [ev.env_of(expr.scope)]
        else:
            bases = [inner for outer in self._runs(owner, root) for inner in self._inside(owner, outer)]
        for base in bases:
            yield from ev.turns(expr.guard, base)

    def _inside(self, owner: Function | Class, outer: Env) -> list[Env]:
        ev, call = self._ev, owner.parent
        if (
            isinstance(owner, Function)
            and isinstance(call, Call)
            and ev.method.values.methods.get(last_name(call.callee)) in ("each", "map", "flat_map")
        ):
            listed = ev.value(call.callee.base, outer) if isinstance(call.callee, Attribute) else None
            if listed and (items := items_of(listed)):
                return [ev.enter(Closure(owner, outer), Arguments([item], or_unknown=True)) for item in items]
        if outer is ev.env_of(owner.scope):
            return [ev.env_of(owner.body)]
        return [
            ev.enter(Closure(owner, outer), None) if isinstance(owner, Function) else Env(owner.body, outer)
        ]

    def _read(self, site: Expr, env: Env, route: list[Expr], depth: int) -> None:
        """`route` leads from the site that was scanned, through wrappers, to this one."""
        if depth and isinstance(site, Call) and len(route) <= self._ev.method.limits.wrapper_depth:
            self._enter(site, env, route, depth)
        for candidate in candidates.read(self._ev, site, env):
            candidate.form.is_direct = len(route) == 1 and env is self._ev.env_of(site.scope)
            if len(route) == 1 or not candidate.by_holder:
                self._note(candidate, route, depth)

    def _enter(self, call: Call, env: Env, route: list[Expr], depth: int) -> None:
        ev = self._ev
        for callee in fitting(options(ev.value(call.callee, env)), call.count):
            entered: list[Env] = []
            if isinstance(callee, Closure) and callee.function in self._waiting:
                entered = [ev.enter(callee, ev.arguments(call, env))]
            elif isinstance(callee, Type):
                record = ObjectValue(type=callee, arguments=ev.arguments(call, env))
                entered = list(classes.construction(ev, record).envs.values())
            for root in entered:
                owner = root.scope.owner
                for site in list(self._waiting.get(owner, []) if isinstance(owner, Function) else []):
                    for inner in list(self._runs(site, root)) if site not in route else []:
                        if ev.can_run(site.guard, inner):
                            ev.allow_steps()
                            self._read(site, inner, [*route, site], depth)

    def _note(self, candidate: Candidate, route: list[Expr], depth: int) -> None:
        form, slot = candidate.form, candidate.name
        value = form.value(slot) if slot else None
        if len(route) > 1 and candidates.is_something_else(self._ev.method, route[0]):
            return
        if isinstance(value, Constant):
            if self._add(candidate, value):
                self._named.update(route)
            return
        waits_on = as_unknown(value).waits_on if value else form.site.scope.owner
        if isinstance(waits_on, Function) and not candidates.only_converts(candidate):
            self._wait(route, waits_on, depth)
        if value and len(route) == 1:
            self._unnamed.setdefault(form.site, candidate)

    def _wait(self, route: list[Expr], function: Function, depth: int) -> None:
        site = next((site for site in route if _is_inside(site, function)), None)
        wrapper: Function | None = function
        while site and wrapper and depth < self._ev.method.limits.wrapper_depth:
            if wrapper not in self._waiting:
                self._wrappers.append((wrapper, depth + 1))
            self._waiting[wrapper][site] = None
            wrapper = _returned_by(wrapper)

    def _add(self, candidate: Candidate, name: Constant) -> bool:
        text, form = string(name), candidate.form
        if not text or not self._ev.method.definitions.tool_name.search(text):
            return False
        source = name.origin or form.site
        if (source, text) not in self._found:
            described = form.first(self._ev.method.keys.description)
            description = self._ev.source(described).expr if described else None
            self._found[source, text] = Definition(text, source, source, candidate.is_weak, description)
        definition = self._found[source, text]
        if form.is_direct and not any(other.is_direct for other in definition.forms):
            written = candidate.name.expr if candidate.name else None
            definition.place = written or (source if isinstance(source, Function) else form.site)
        definition.is_weak &= candidate.is_weak
        definition.forms.insert(
            sum(other.is_direct for other in definition.forms) if form.is_direct else len(definition.forms),
            form,
        )
        return True

    def _settle(self, candidate: Candidate) -> bool:
        """For a name that stayed open: its default, its fixed part, or the name of the decorated function."""
        form = candidate.form
        assert candidate.name
        value = form.value(candidate.name)
        name = next((o for o in reversed(options(value)) if isinstance(o, Constant) and string(o)), None)
        if not name and isinstance(form.site, Call) and form.site.decorates:
            target = form.site.arguments[0]
            is_generic = isinstance(as_unknown(value).waits_on, Function) and not isinstance(value, Text)
            name = Constant(target.name, target) if isinstance(target, Function) and not is_generic else None
        description = form.first(self._ev.method.keys.description)
        if not name and isinstance(value, Text) and description and _is_written_out(form.value(description)):
            name = Constant(re.sub(f"[{HOLE}{SUPPLIED}]+", "*", rendered(value)), form.site)
        return bool(name and self._add(candidate, name))

    def _distinct(self) -> list[Definition]:
        """Drop what is only another view of a tool: it was registered under a new name, or marked twice."""
        found = list(self._found.values())
        sure = {h.function for d in found if not d.is_weak for form in d.forms for h in form.given_handlers}
        dropped = {
            d for d in found if d.is_weak and any(h.function in sure for h in d.forms[0].given_handlers)
        }
        dropped |= self._fronted(found)
        by_description = defaultdict(list)
        for definition in found:
            by_description[definition.description].append(definition)
        for description, sharing in by_description.items():
            written = [d for d in sharing if d.forms[0].is_direct]
            if description and len(written) == 1 and len(sharing) == 2:
                renamed = next(d for d in sharing if d is not written[0])
                renamed.forms[:0], renamed.place = written[0].forms, written[0].place
                dropped.add(written[0])
        return [definition for definition in found if definition not in dropped]

    def _fronted(self, found: list[Definition]) -> set[Definition]:
        """Classes that nothing registers, to which a registered function of the same name hands its work."""
        in_class = {
            (definition.name, home): definition
            for definition in found
            if all(form.is_direct for form in definition.forms)
            and (home := _class_of(definition.forms[0].site))
        }
        names = {name for name, _ in in_class}
        fronted = set()
        for definition in found:
            form = definition.forms[0]
            if (
                definition.name in names
                and candidates.is_registration(form.method, form.site)
                and not _class_of(form.site)
            ):
                with self._within_limits(form.site.scope.file):
                    keys = [(definition.name, called) for called in self._classes_called(form)]
                    fronted |= {in_class[key] for key in keys if key in in_class}
        return fronted

    def _classes_called(self, form: Form) -> Iterator[Class]:
        for handler in form.handlers():
            body = handler.function.body
            for site in body.sites:
                if isinstance(site, Call) and isinstance(site.callee, Attribute):
                    receiver = self._ev.value(site.callee.base, self._ev.env_of(body))
                    if isinstance(receiver, ObjectValue) and isinstance(receiver.type, Type):
                        yield receiver.type.declaration


def _is_written_out(description: Value) -> bool:
    """Whether a description is one tool's own, and no template for many."""
    return bool(string(description)) or len(rendered(description)) > _OWN_TEXT


def _class_of(site: Expr) -> Class | None:
    """The class that a site is, or in which it is written."""
    while not isinstance(site, Class) and site.scope.owner:
        site = site.scope.owner
    return site if isinstance(site, Class) else None


def _is_inside(site: Expr, function: Function) -> bool:
    return site.scope.file is function.scope.file and function.start <= site.start < function.end


def _returned_by(function: Function) -> Function | None:
    """The function that makes this one, as a decorator factory makes its decorator."""
    owner = function.scope.owner
    returned = (exit_.value for exit_ in function.scope.returns)
    is_returned = any(value is function or last_name(value) == function.name for value in returned)
    return owner if isinstance(owner, Function) and is_returned else None
