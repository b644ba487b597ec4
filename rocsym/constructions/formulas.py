"""Read a function that a user typed: its variable and its parameters."""

from collections.abc import Callable, Iterator
from itertools import islice

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.variables import X, dummy, unused_name
from rocsym.constructions.presumed import Presumed
from rocsym.errors import ParameterError
from rocsym.result import read_argument
from rocsym.special import BetaI, GammaP, GammaQ, NormalQuantile
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE, Condition, Conditions, merged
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
    sp.betainc_regularized: lambda a, b, low, high: BetaI(a, b, high) - BetaI(a, b, low),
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
    if next(islice(sp.preorder_traversal(function), _MOST_NODES, None), None) is not None:
        raise ParameterError(
            f"{name} is too long: the limit is {_MOST_NODES} symbols, numbers and operations"
        )
    namesakes = {each: X for each in (symbol, *function.free_symbols) if is_named_by(each, symbol)}
    function = safe.replace(function, namesakes)
    shapes = [
        Condition(each.args[0], POSITIVE) for each in function.atoms(sp.lowergamma) if not each.args[0].has(X)
    ]
    plain = in_plainer_functions(function, X)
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


def shown(function: sp.Expr, parameters: set[sp.Symbol], preferred: str = "x") -> tuple[str, str]:
    """A function of `X` as text, and the name that its variable has there, which is no parameter's."""
    name = unused_name(preferred, {each.name for each in parameters})
    return to_text(safe.replace(function, {X: dummy(name)})), name


def in_plainer_functions(expr: sp.Expr, *variables: sp.Symbol) -> sp.Expr:
    """With the functions of these variables spelled as the rules know them."""

    def plainer(node: sp.Expr) -> sp.Expr:
        plain = _PLAINER[type(node)](*node.args) if node.has(*variables) else None
        return node if plain is None else plain

    return expr.replace(lambda each: type(each) in _PLAINER, plainer)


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
