"""A formula as it is written, in the few operations that generated code has at any precision.

Nothing here avoids cancellation: the bound on the rounding errors sees it, and the code raises its precision.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, reduce
from math import inf, prod

import sympy as sp
from sympy.core.relational import Relational

from rocsym.codegen.lowering import CONNECTIVES
from rocsym.codegen.rounding import Rounding
from rocsym.errors import ParameterError
from rocsym.special import GammaP, GammaQ, NormalCDF, NormalQuantile, SpecialFunction
from rocsym.special.meijer import in_code
from rocsym.symbolic.held import Held
from rocsym.symbolic.terms import ONE, ZERO, Term, as_term, call, variable, where

_PI = Term("pi")
_WORD = 2**53
_MOST_BITS = 4000


def _long(number: float) -> Term:
    return call("long", number)


def _whole(number: int) -> Term:
    if number.bit_length() > _MOST_BITS:
        raise ParameterError("a constant is too long to write out")
    if abs(number) <= _WORD:
        return as_term(number)
    return call("long", _whole(number // _WORD)) * _WORD + number % _WORD


def _exp(x: Term) -> Term:
    return call("exp", x)


def _log(x: Term) -> Term:
    return call("log", x)


def _root(x: Term | float) -> Term:
    return call("sqrt", x)


def _gamma(x: Term) -> Term:
    below = call("floor", call("min", x, 0))
    return _exp(call("lgamma", x)) * where(call("==", below, 2 * call("floor", below / 2)), 1, -1)


def _asin(x: Term) -> Term:
    return 2 * call("atan", x / (_root(1 - x * x) + 1))


def _named(operation: str) -> Callable[..., Term]:
    return lambda *args: call(operation, *args)


_SAME_NAME = (sp.exp, sp.log, sp.sin, sp.cos, sp.atan, sp.polygamma)
_FUNCTIONS: dict[type, Callable[..., Term]] = {
    **{kind: _named(kind.__name__) for kind in (*_SAME_NAME, sp.besseli, sp.besselk)},
    Held: lambda x: x,
    sp.Abs: abs,
    sp.Not: _named("not"),
    sp.tan: lambda x: call("sin", x) / call("cos", x),
    sp.cot: lambda x: call("cos", x) / call("sin", x),
    sp.asin: _asin,
    sp.acos: lambda x: _PI / 2 - _asin(x),
    sp.sinh: lambda x: (_exp(x) - _exp(-x)) / 2,
    sp.cosh: lambda x: (_exp(x) + _exp(-x)) / 2,
    sp.tanh: lambda x: 1 - 2 / (_exp(2 * x) + 1),
    sp.coth: lambda x: 2 / (_exp(2 * x) - 1) + 1,
    sp.asinh: lambda x: call("sign", x) * _log(abs(x) + _root(x * x + 1)),
    sp.acosh: lambda x: _log(x + _root(x * x - 1)),
    sp.atanh: lambda x: _log((x + 1) / (1 - x)) / 2,
    sp.gamma: _gamma,
    sp.loggamma: _named("lgamma"),
    sp.factorial: lambda x: _gamma(x + 1),
    sp.beta: lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    sp.binomial: lambda n, k: _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)),
    sp.digamma: lambda x: call("polygamma", 0, x),
    sp.trigamma: lambda x: call("polygamma", 1, x),
    sp.harmonic: lambda x: call("polygamma", 0, x + 1) - call("polygamma", 0, 1),
    sp.erf: lambda x: 2 * NormalCDF.routine(_root(2) * x) - 1,
    sp.erfc: lambda x: 2 * NormalCDF.routine(-_root(2) * x),
    sp.erfinv: lambda y: NormalQuantile.routine((y + 1) / 2) / _root(2),
    sp.erfcinv: lambda y: -NormalQuantile.routine(y / 2) / _root(2),
    sp.lowergamma: lambda a, x: GammaP.routine(a, x) * _gamma(a),
    sp.uppergamma: lambda a, x: GammaQ.routine(a, x) * _gamma(a),
    sp.expint: _named("Eₙ"),
    sp.Ei: _named("Ei"),
    sp.polylog: _named("the polylogarithm"),
    sp.LambertW: lambda x, branch=ZERO: call("Lambert's W", x, branch),
}
_CONSTANTS = {
    sp.pi: _PI,
    sp.oo: as_term(inf),
    -sp.oo: as_term(-inf),
    sp.E: _exp(ONE),
    sp.EulerGamma: -call("polygamma", 0, 1),
    sp.true: call("==", 1, 1),
    sp.false: call("==", 1, 0),
}


class Precise:
    """Turns expressions with no `Piecewise` into terms."""

    def __init__(self, identifiers: Mapping[str, str], rounding: Rounding) -> None:
        self.identifiers, self.rounding, self.value = identifiers, rounding, cache(self._value)

    def _value(self, expr: sp.Basic) -> Term:
        if expr.is_Symbol:
            return variable(self.identifiers[expr.name])
        if expr.is_Rational or expr.is_Float:
            top, bottom = map(_whole, map(int, sp.Rational(expr).as_numer_denom()))
            return top if bottom == ONE else call("long", top) / bottom
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if (called := in_code(expr, self.value)) is not None:
            return called
        if isinstance(expr, sp.hyper):
            return call(
                f"{len(expr.ap)}F{len(expr.bq)}", *map(self.value, (*expr.ap, *expr.bq, expr.argument))
            )
        if expr.is_Pow:
            return self._power(*expr.args)
        args = [*map(self.value, sp.ordered(expr.args) if type(expr) in CONNECTIVES else expr.args)]
        if expr.is_Add or expr.is_Mul:
            return sum(args, ZERO) if expr.is_Add else prod(args, start=ONE)
        if isinstance(expr, Relational):
            return call(
                expr.rel_op, *((self._sure(args[0] - args[1]), 0) if any(x.args for x in args) else args)
            )
        if isinstance(expr, sp.sign):
            return call("sign", self._sure(args[0]))
        if isinstance(expr, sp.floor | sp.ceiling):
            side, whole = 1 if isinstance(expr, sp.ceiling) else -1, call("floor", args[0] + 0.5)
            return where(side * self._sure(args[0] - whole) > 0, whole + side, whole)
        if type(expr) in CONNECTIVES:
            return reduce(_named(CONNECTIVES[type(expr)]), args)
        function = expr.at_any_precision if isinstance(expr, SpecialFunction) else _FUNCTIONS.get(type(expr))
        if function is None or (isinstance(expr, sp.harmonic) and len(args) > 1):
            raise ParameterError(f"generated code has {type(expr).__name__} in double precision only")
        return function(*(arg if arg.datum is None else call("long", arg) for arg in args))

    def _sure(self, gap: Term) -> Term:
        """The distance from a jump. While its sign is in doubt it divides by zero, which asks for more digits.

        What is still in doubt at 300 digits is on the jump, unless a tail or a power is too slight to be seen.
        """
        is_near, is_tie = abs(gap) < self.rounding.total(gap), self.rounding.unit < 1e-300
        for part in dict.fromkeys(_parts(gap)):
            if part.routine and part.routine.is_positive:
                is_tie &= abs(part * (1 - part)) > 1e-100
            elif part.operation == "exp" or (
                part.operation == "power" and part.args[1].operation != "number"
            ):
                is_tie &= (abs(part) > 1e-100) & (abs(part) < 1e100)
        return where(is_near, _long(0), gap) / where(is_near & call("not", is_tie), 0, 1)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Term:
        if exponent.is_Rational and exponent < 0:
            return _long(1) / self._power(base, -exponent)
        if exponent.is_Rational and exponent.q == 2:
            root = _root(self.value(base))
            return root if exponent.p == 1 else call("power", root, self.value(2 * exponent))
        return self.value(base) if exponent == 1 else call("power", self.value(base), self.value(exponent))


def _parts(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args[term.operation == "where" :]:
        yield from _parts(arg)


def cases_of(expr: sp.Expr) -> Iterator[tuple[tuple[sp.Basic, ...], sp.Expr]]:
    """Tests, and a formula with no `Piecewise`. The first case whose tests all hold is the one that counts."""
    choice = next((part for part in sp.preorder_traversal(expr) if isinstance(part, sp.Piecewise)), None)
    if choice is None:
        yield (), expr
        return
    for piece, condition in choice.args:
        for tests, formula in cases_of(expr.xreplace({choice: piece})):
            yield (tests if condition == sp.true else (condition, *tests)), formula
