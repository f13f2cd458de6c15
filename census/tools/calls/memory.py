"""Changes to the server's memory that outlive a call, and hold the input of the tool's caller."""

from collections.abc import Iterator

from census.tools.evaluation import lookup
from census.tools.evaluation.evaluator import Evaluator
from census.tools.evaluation.values import Env, ObjectValue, Opaque, as_unknown, options
from census.tools.operations import NOTHING, Influence, Step
from census.tools.rules import words
from census.tools.syntax import END, Attribute, Call, Expr, Function, Index, Name, Scope, spelling


def lasting_stores(ev: Evaluator, scope: Scope) -> Iterator[tuple[Expr, Expr]]:
    """Yield each target outside a function to which it assigns a plain variable, with that variable."""
    function = scope.owner
    if not isinstance(function, Function) or function.name == scope.file.family.constructor:
        return
    stores: list[tuple[Expr, Expr]] = [(target, binding.value) for target, binding in scope.stores]
    for name in scope.bindings.keys() & scope.outer_names - function.variables:
        stores += [
            (Name(name).placed_like(b.value), b.value) for b in scope.bindings[name] if b.block == (0, END)
        ]
    for target, value in sorted(stores, key=lambda store: store[0].start):
        root = _root(target)
        is_outer = root is target or (isinstance(root, Name) and lookup.is_global(root))
        is_lasting = is_outer or spelling(root) in ("this", function.receiver)
        is_cache = ev.method.places.memory_cache.search(words(spelling(target)))
        if is_lasting and isinstance(value, Name | Attribute | Index) and not is_cache:
            yield target, value


def _root(target: Expr) -> Expr:
    while isinstance(target, Attribute | Index):
        target = target.base
    return target


def store(ev: Evaluator, call: Call, env: Env) -> Step:
    """It never accuses. An instance that was made during the call does not outlive it."""
    root = _root(call.callee)
    holder = Opaque() if root is call.callee else ev.value(root, env)
    made = holder.origin if isinstance(holder, ObjectValue) else None
    is_passing = as_unknown(holder).supplied or (made and isinstance(made.scope.owner, Function))
    given = options(ev.value(call.arguments[0], env))
    if is_passing or not any(isinstance(one, Opaque) and one.supplied for one in given):
        return NOTHING
    return Step(
        "memory", "changes", spelling(call.callee), reason="server_state", influence=Influence.REACHES
    )
