"""Walking a tool's body, and the calls below it, for effects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from census.tools import effects
from census.tools.bodies import Body, names_tested
from census.tools.evaluation import members
from census.tools.evaluation.evaluator import Evaluator
from census.tools.evaluation.values import Arguments, Closure, Env, Opaque, Record, Type, Value, options
from census.tools.model import Effect, Exemption
from census.tools.rules import method, words
from census.tools.syntax import END, Attribute, Call, Class, Expr, File, Function, spelling


class Implementers:
    """Which classes of the repository have a method of some name."""

    _MOST_FILES = 3

    def __init__(self, ev: Evaluator) -> None:
        self._ev = ev
        self._known: dict[tuple[str, str], list[Type]] = {}

    def __call__(self, asking: File, name: str) -> list[Type]:
        family = self._ev.project.family(asking.path)
        if (family, name) not in self._known:
            declares = re.compile(rb"(?:(?:def|async|public|\)) |\n[ \t]+)%b[(<]" % re.escape(name.encode()))
            files = [file for file in self._ev.project.mentioning(family, name) if declares.search(file.data)]
            few = files if len(files) <= self._MOST_FILES else []
            self._known[family, name] = [found for file in few for found in self._in_file(file, name)]
        return self._known[family, name]

    def _in_file(self, file: File, name: str) -> Iterator[Type]:
        scope = self._ev.project.scope(file.path)
        for site in scope.sites if scope else []:
            env = self._ev.env_of(site.scope)
            if isinstance(site, Class) and any(
                isinstance(b.value, Function) for b in site.body.bindings.get(name, [])
            ):
                yield Type(site, env)
            elif isinstance(site, Function) and site.name == name and site.receiver_type:
                receiver = self._ev.value(site.receiver_type, env)
                yield from [receiver] if isinstance(receiver, Type) else []


@dataclass
class Walk:
    """One walk for one tool. `depth` is how many calls may be followed."""

    ev: Evaluator
    name: str
    tool_names: frozenset[str]
    implementers: Implementers
    depth: int = 0
    found: dict[Call, Effect] = field(default_factory=dict)
    spared_by: set[Exemption] = field(default_factory=set)
    _body: Body | None = None
    _open: list[Function] = field(default_factory=list)
    _called: set[Function] = field(default_factory=set)

    def through(self, body: Body) -> None:
        self._body = body
        self._scope(body.env, [], body.start, body.end)

    def _scope(self, env: Env, chain: list[Call], start: int = 0, end: int = END) -> None:
        sites = [site for site in env.scope.sites if start <= site.start < end]
        for site in sites:
            if isinstance(site, Call) and not site.decorates and self._can_run(site, env):
                self._call(site, env, chain)
        # Below the body, a nested function counts only if it is handed to a call.
        for site in sites:
            if not isinstance(site, Function) or site in self._called:
                continue
            if (not chain or isinstance(site.parent, Call)) and self._can_run(site, env):
                self._scope(self.ev.enter(Closure(site, env), None), chain)

    def _can_run(self, site: Expr, env: Env) -> bool:
        """Not if a known value rules it out, nor in the branch of another tool."""
        for guard in site.guard.chain() if site.guard else []:
            if self.ev.holds(guard, env) is False:
                return False
            tested = names_tested(self.ev, guard.test, env) if guard.test and guard.holds else []
            if self.name not in tested and not self.tool_names.isdisjoint(tested):
                return False
        return True

    def _call(self, call: Call, env: Env, chain: list[Call]) -> None:
        ev = self.ev
        for callee in options(self._callee(call, env)):
            if isinstance(callee, Opaque) and method().calls_argument.search(callee.name):
                given = ev.arguments(call, env)
                for position, slot in enumerate(given.positional[:2]):
                    rest = Arguments(given.positional[position + 1 :], given.keywords, or_unknown=True)
                    if isinstance(ev.get(slot), Closure | Opaque):
                        self._invoke(call, env, ev.get(slot), rest, chain)
            else:
                self._invoke(call, env, callee, None, chain)

    def _invoke(
        self, call: Call, env: Env, callee: Value, given: Arguments | None, chain: list[Call]
    ) -> None:
        ev = self.ev
        is_own = isinstance(callee, Closure)
        name = callee.name if isinstance(callee, Opaque) else f"?{spelling(call.callee)}" if is_own else ""
        if rules := effects.rules_for(ev.project.family(call.scope.file.path), name):
            invocation = effects.Invocation(
                call, env, name, given or ev.arguments(call, env), bool(chain), is_own
            )
            if found := effects.match(ev, invocation, rules):
                self._note(found, call, chain)
                return
        if not isinstance(callee, Closure) or callee.function in self._open:
            return
        is_nested = not chain and self._body is not None and self._body.holds(callee.function)
        if is_nested or len(chain) < self.depth:
            self._called.add(callee.function)
            self._open.append(callee.function)
            try:
                self._scope(
                    ev.enter(callee, given or ev.arguments(call, env)), chain if is_nested else [*chain, call]
                )
            finally:
                self._open.pop()

    def _callee(self, call: Call, env: Env) -> Value:
        callee = self.ev.value(call.callee, env)
        if (
            self.depth
            and isinstance(call.callee, Attribute)
            and isinstance(callee, Opaque)
            and not callee.is_imported
        ):
            return self._only_method(call.callee, env) or callee
        return callee

    def _only_method(self, callee: Attribute, env: Env) -> Closure | None:
        """For a receiver known only by an interface or a name: the one class that it names with that method."""
        ev, name = self.ev, callee.name
        if " " not in words(name):
            return None
        receiver = ev.value(callee.base, env)
        declared = (
            receiver.type.declaration.name
            if isinstance(receiver, Record) and isinstance(receiver.type, Type)
            else ""
        )
        said = set(words(declared or spelling(callee.base).rpartition(".")[2]).split())
        found = self.implementers(callee.scope.file, name)
        if len(found) != 1 or said.isdisjoint(words(found[0].declaration.name).split()):
            return None
        value = ev.get(members.field(ev, Record(rest=Opaque("?self"), type=found[0]), name))
        return value if isinstance(value, Closure) else None

    def _note(self, found: effects.Match, call: Call, chain: list[Call]) -> None:
        rule = found.rule
        if rule.reading == "deep" and not self.depth:
            return
        if found.spared_by:
            self.spared_by.add(found.spared_by)
        elif rule.kind and (call not in self.found or len(chain) < len(self.found[call]["chain"])):
            self.found[call] = {
                "kind": rule.kind,
                "rule": rule.id,
                "reading": "deep" if chain else rule.reading,
                **call.place(),
                "chain": [link.place() for link in chain],
            }
