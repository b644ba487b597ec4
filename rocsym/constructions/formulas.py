"""Read a function that a user typed: its variable, its parameters, and its smooth parts."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import between, decline, facts, known
from rocsym.algebra.continuity import breaks, operations_on
from rocsym.algebra.substitution import Singular, resolve
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy, unused_name
from rocsym.calculus.integration.terms import degree
from rocsym.calculus.monotone import crossings_of_steps, sign_runs, zeros
from rocsym.constructions.presumed import Presumed
from rocsym.distributions.pieces import in_order
from rocsym.errors import ConditionError, ParameterError
from rocsym.result import read_argument
from rocsym.special import GammaP, GammaQ, NormalQuantile
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, Condition, Conditions, merged
from rocsym.symbolic.inputs import variable
from rocsym.symbolic.text import to_text

_PLAINER: dict[type, Callable[..., sp.Expr | None]] = {
    **{
        function: lambda z, function=function: function(z, evaluate=False).rewrite(function, sp.exp)
        for function in (sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.sech, sp.csch)
    },
    sp.sec: lambda z: 1 / sp.cos(z),
    sp.csc: lambda z: 1 / sp.sin(z),
    sp.lowergamma: lambda a, z: safe.gamma(a) * GammaP(a, z),
    sp.uppergamma: lambda a, z: safe.gamma(a) * GammaQ(a, z) if a.is_positive else None,
    sp.erfinv: lambda z: NormalQuantile((1 + z) / 2) / sp.sqrt(2),
    sp.erfcinv: lambda z: -NormalQuantile(z / 2) / sp.sqrt(2),
    sp.sign: lambda z: _step(z, -1, 0, 1),
    sp.Heaviside: lambda z, middle: _step(z, 0, middle, 1),
    # SymPy writes these for a symbol that it does not know to be real, as in real_root(x, 3).
    **dict.fromkeys((sp.re, sp.conjugate), lambda z: z if z.is_Symbol else None),
    sp.im: lambda z: sp.S.Zero if z.is_Symbol else None,
}
_MOST_NODES = 2000


def read_function(expr: object, x: object, name: str) -> tuple[sp.Expr, Conditions, Presumed]:
    """The function of `X`, the conditions under which its constants are real, and what it presumes of its variable."""
    symbol = variable(x, "the variable")
    require_not_random(expr, name)
    function, conditions = read_argument(expr, name)
    if (
        sum(1 for _ in zip(sp.preorder_traversal(function), range(_MOST_NODES + 1), strict=False))
        > _MOST_NODES
    ):
        raise ParameterError(
            f"{name} is too long: the limit is {_MOST_NODES} symbols, numbers and operations"
        )
    namesakes = {each: X for each in (symbol, *function.free_symbols) if is_named_by(each, symbol)}
    function = safe.replace(function, namesakes)
    shapes = [
        Condition(each.args[0], POSITIVE) for each in function.atoms(sp.lowergamma) if not each.args[0].has(X)
    ]
    plain = function.replace(lambda each: type(each) in _PLAINER, _plainer)
    own = [each for each in conditions if not each.free_symbols & namesakes.keys()]
    presumed = Presumed.of(namesakes, getattr(expr, "conditions", ()))
    return plain, merged(own, _constants_are_real(function), shapes), presumed


def is_named_by(symbol: sp.Symbol, variable: sp.Symbol) -> bool:
    """Whether the symbol is the variable. A `Dummy` stands for itself alone, and any other for its name."""
    return symbol == variable or (not variable.is_Dummy and symbol.name == variable.name)


def require_not_random(expr: object, name: str, *allowed: type) -> None:
    nodes = sp.preorder_traversal(expr if isinstance(expr, sp.Basic) else sp.S.Zero)
    for node in nodes:
        if isinstance(node, allowed):
            nodes.skip()
        elif type(node).__module__.startswith("sympy.stats"):
            raise ParameterError(
                f"{name} holds a sympy.stats {type(node).__name__}, which rocsym does not work out; "
                "put its value in its place"
            )


def shown(function: sp.Expr, parameters: set[sp.Symbol]) -> tuple[str, str]:
    """A function of `X` as text, and the name that its variable has there, which is no parameter's."""
    name = unused_name("x", {each.name for each in parameters})
    return to_text(safe.replace(function, {X: dummy(name)})), name


def _plainer(node: sp.Expr) -> sp.Expr:
    plain = _PLAINER[type(node)](*node.args) if node.has(X) else None
    return node if plain is None else plain


def _step(z: sp.Expr, below: int, at: sp.Expr | int, above: int) -> sp.Expr:
    pieces = [(below, sp.Lt(z, 0, evaluate=False)), (above, sp.Gt(z, 0, evaluate=False)), (at, True)]
    return sp.Piecewise(*pieces, evaluate=False)


def _constants_are_real(expr: sp.Basic) -> Iterator[Condition]:
    if isinstance(expr, sp.Piecewise):
        return
    if expr.is_Pow and not expr.base.has(X):
        if not expr.exp.is_integer:
            yield Condition(expr.base, NONNEGATIVE if expr.exp.is_positive else POSITIVE)
        elif expr.exp.is_negative:
            yield Condition(expr.base, NONZERO)
    if isinstance(expr, sp.log | sp.gamma | sp.beta) and not expr.has(X):
        yield from (Condition(arg, POSITIVE) for arg in expr.args)
    for arg in expr.args:
        yield from _constants_are_real(arg)


def _switches(expr: sp.Expr) -> list[sp.Expr]:
    """The functions whose signs choose between formulas."""
    found = [each.args[0] for each in expr.atoms(sp.Abs)]
    found += [each.lhs - each.rhs for each in expr.atoms(Relational)]
    found += [
        a - b
        for each in expr.atoms(sp.Min, sp.Max)
        for a in each.args
        for b in each.args[: each.args.index(a)]
    ]
    return sorted((each for each in found if each.has(X) and each.is_finite is not False), key=sp.count_ops)


def smooth_parts(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """The interval, cut at the kinks, jumps and poles of a typed function, with the plain formula on each part."""
    expr = safe.hold_awkward(expr)
    if stairs := _stairs(expr, low, high):
        return [part for left, right, formula in stairs for part in smooth_parts(formula, left, right)]
    for switch in _switches(expr):
        with between(X, low, high):
            is_settled = known(switch, POSITIVE) or known(switch, NEGATIVE)
        if not is_settled:
            runs = sign_runs(switch, X, low, high)
            return [
                part
                for run in runs
                for part in smooth_parts(_settled(expr, switch, run.sign), run.low, run.high)
            ]
        with between(X, low, high):
            expr = _settled(expr, switch, 1 if known(switch, POSITIVE) else -1)
        return smooth_parts(expr, low, high)
    with between(X, low, high):
        try:
            expr = resolve(expr, {})
        except Singular:
            raise ConditionError(
                f"the function has no value between {to_text(low)} and {to_text(high)}; "
                "end a Piecewise with (0, True), or narrow the support"
            ) from None
    return [(left, right, expr) for left, right in _between_breaks(expr, low, high)]


def _stairs(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """The interval, cut at the steps of one floor or ceiling of a line, with its value put in on each part."""
    for node in sorted(expr.atoms(sp.floor, sp.ceiling), key=sp.default_sort_key):
        cuts = crossings_of_steps(node.args[0], sp.S.One, X, low, high)
        if cuts is not None:
            parts = [
                (a, b, safe.replace(node.args[0], {X: (a + b) / 2})) for a, b in pairwise([low, *cuts, high])
            ]
            counts = [facts().steps_below(tidy(middle), sp.S.One) for _, _, middle in parts]
            if None not in counts:
                return [
                    (a, b, safe.replace(expr, {node: sp.S(count) + int(isinstance(node, sp.ceiling))}))
                    for (a, b, _), count in zip(parts, counts, strict=True)
                ]
    return []


def _between_breaks(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """The interval, cut from the inside of the expression out, so that only continuous functions are solved."""
    intervals = [(low, high)]
    for node in operations_on(X, expr):
        intervals = [
            pair for left, right in intervals for pair in pairwise([left, *_cuts(node, left, right), right])
        ]
    return intervals


def _cuts(node: sp.Basic, low: sp.Expr, high: sp.Expr) -> list[sp.Expr]:
    with between(X, low, high):
        is_root = node.is_Pow and degree(node.exp) is None and not known(node.exp - 1, POSITIVE)
        bases = [node.base] if is_root else breaks(node) or []
    if isinstance(node, sp.asin | sp.acos):  # asin(sin x) has kinks
        bases = [1 - node.args[0], 1 + node.args[0]]
    return in_order(cut for base in bases if base.has(X) for cut in zeros(base, X, low, high))


def between_zeros(slope: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """The interval, cut where a density or a slope touches 0. Its logarithm is not smooth there."""
    return list(pairwise([low, *zeros(slope, X, low, high, by_intervals=False), high]))


def continuous_parts(expr: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """Like `smooth_parts`, for a function that is to be judged by its slope, which shows no jump."""
    parts = smooth_parts(expr, low, high)
    for left, right, formula in parts:
        with between(X, left, right):
            for node in operations_on(X, formula):
                if breaks(node) is None:
                    decline(f"the jumps and poles of {to_text(node)} could not be listed")
    return parts


def _settled(expr: sp.Expr, switch: sp.Expr, sign: int) -> sp.Expr:
    """The expression where the switch has this sign."""
    chosen: dict[sp.Basic, sp.Basic] = {
        each: sign * switch for each in expr.atoms(sp.Abs) if each.args[0] == switch
    }
    chosen |= {each: each.func(sign, 0) for each in expr.atoms(Relational) if each.lhs - each.rhs == switch}
    for each in expr.atoms(sp.Min, sp.Max):
        for a, b in ((a, b) for a in each.args for b in each.args if a - b == switch):
            loser = a if (sign > 0) == isinstance(each, sp.Min) else b
            chosen[each] = each.func(*(arg for arg in each.args if arg != loser), evaluate=False)
    return expr.xreplace(chosen)
