"""Laurent series in a small positive step, with exact coefficients.

Sums, products and quotients are those of truncated power series (Knuth, The Art of Computer Programming, vol. 2,
section 4.7), and any other function is composed through Taylor's formula. A series knows up to which power it is
right; where terms cancel, the work is done again with more of them. Cases, absolute values and the like take the
branch that holds for all small steps. Whatever is not analytic there, such as ln t, declines.

Each coefficient that is divided by, or that chooses a branch, is asked for its sign. So the cases of the
derivation say for which values of the other symbols the series holds.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    Declined,
    ask,
    attempt,
    between,
    decline,
    facts,
    is_zero,
    known,
    remembered,
    sign,
    spend,
)
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.expansions import Expansion, Small, T, raised
from rocsym.algebra.powers import real_power
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.errors import ConditionError
from rocsym.numeric import numeric_sign
from rocsym.symbolic.conditions import SIGNS_OF_RELATION, ZERO

STEP = dummy("h", "a small positive step")
_ARGUMENT = dummy("z", "of Taylor's formula")
_LENGTHS = (2, 3, 5, 8, 12)
_DEPTHS = (2, 4, 7)

Answer = TypeVar("Answer")


class _TooShort(Declined):
    """Every term that was worked out has cancelled."""


class NoPowerSeries(Exception):
    """The expression has no series in whole powers of the step. The message says why."""


@dataclass(frozen=True)
class Series:
    """The sum of `terms[n]·STEPⁿ`, but for a multiple of STEP to the power `order`."""

    terms: dict[int, sp.Expr]
    order: int

    @classmethod
    def of(cls, terms: dict[int, sp.Expr], order: int) -> "Series":
        spend(sum(1 + size(term) / 50 for term in terms.values()))
        tidied = {n: factored(term) for n, term in terms.items() if n < order}
        if any(term.has(sp.nan, sp.zoo, sp.oo, -sp.oo) for term in tidied.values()):
            decline()
        return cls({n: term for n, term in tidied.items() if not known(term, ZERO)}, order)

    def __getitem__(self, n: int) -> sp.Expr:
        if n >= self.order:
            raise _TooShort
        return self.terms.get(n, sp.S.Zero)

    def __add__(self, other: "Series") -> "Series":
        order = min(self.order, other.order)
        return Series.of({n: self[n] + other[n] for n in {*self.terms, *other.terms} if n < order}, order)

    def __mul__(self, other: "Series") -> "Series":
        first, second = (min(each.terms, default=each.order) for each in (self, other))
        terms: dict[int, sp.Expr] = {}
        for m, left in self.terms.items():
            for n, right in other.terms.items():
                terms[m + n] = terms.get(m + n, sp.S.Zero) + left * right
        return Series.of(terms, min(first + other.order, second + self.order))

    def times(self, factor: sp.Expr, power: int = 0) -> "Series":
        return Series.of({n + power: factor * term for n, term in self.terms.items()}, self.order + power)

    def lowest(self, up_to: int | None = None) -> int:
        """The power of the first term that is not zero, or `up_to` if there is none before that."""
        for n in sorted(self.terms):
            if up_to is not None and n >= up_to:
                break
            if not vanishes(self.terms[n]):
                return n
        if up_to is None or up_to > self.order:
            raise _TooShort
        return up_to


def vanishes(coefficient: sp.Expr) -> bool:
    """Whether it is zero. It declines in a case where that is an equation that cannot be put to use."""
    coefficient = tidy(coefficient)
    if not coefficient.free_symbols and numeric_sign(coefficient) is None:
        decline("a coefficient cannot be told from zero")
    return known(coefficient, ZERO) or (is_zero(coefficient) and (facts().is_solved or decline()))


def _at(function: sp.Expr, centre: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    return safe.hold_awkward(tidy(safe.replace(function, centre)))


def effort_of_derivative(expr: sp.Expr) -> float:
    """An integral costs far more than its size shows, since its sign is found by quadrature."""
    return size(expr) / 10 * (1 + 10 * bool(expr.has(sp.Integral, sp.Sum)))


def _taylor(function: sp.Expr, argument: Series) -> Series:
    """A function of `_ARGUMENT` at a series."""
    return _composed(function, {_ARGUMENT: argument})


def _composed(function: sp.Expr, arguments: dict[sp.Symbol, Series]) -> Series:
    """Taylor's formula, in one argument after the other."""
    if any(argument.lowest(up_to=0) < 0 for argument in arguments.values()):
        decline()
    centre = {slot: _at(argument[0], {}) for slot, argument in arguments.items()}
    needs = smooth_where(function)
    if needs is None or not all(ask(safe.replace(each.expr, centre), each.signs) for each in needs):
        decline()
    order = min(argument.order for argument in arguments.values())
    terms = [(function, Series({0: sp.S.One}, order))]
    for slot, argument in arguments.items():
        small = Series({n: term for n, term in argument.terms.items() if 0 < n < order}, order)
        for slope, power in list(terms):
            for n in range(1, order):
                power = small if power.terms == {0: 1} else power * small
                if min(power.terms, default=order) >= order:
                    break
                spend(effort_of_derivative(slope))
                slope = slope.diff(slot) / n
                terms.append(decline() if slope.has(sp.Derivative) else (slope, power))
    return reduce(Series.__add__, (power.times(_at(slope, centre)) for slope, power in terms))


def _power(base: Series, exponent: sp.Expr) -> Series:
    times = safe.whole_number(exponent)
    if times is not None and 0 < times <= _LENGTHS[-1]:
        return reduce(Series.__mul__, [base] * times)
    lowest = base.lowest()
    shift = safe.whole_number(lowest * exponent)
    if shift is None or (times is None and sign(base[lowest]) < 0):
        decline()
    rest = Series({n: term for n, term in base.terms.items() if n >= lowest}, base.order)
    unit = rest.times(1 / base[lowest], -lowest)
    unit = Series({**unit.terms, 0: sp.S.One}, unit.order)
    return _taylor(_ARGUMENT**exponent, unit).times(real_power(base[lowest], exponent), shift)


@remembered
def _expand(expr: sp.Expr, length: int) -> Series:
    if not expr.has(STEP):
        return Series.of({0: _at(expr, {})}, length)
    if expr == STEP:
        return Series({1: sp.S.One}, length)
    if expr.is_Add or expr.is_Mul:
        parts = [_expand(arg, length) for arg in expr.args]
        return reduce(Series.__add__ if expr.is_Add else Series.__mul__, parts)
    if expr.is_Pow and not expr.exp.has(STEP):
        return _power(_expand(expr.base, length), expr.exp)
    if expr.is_Pow:
        logarithm = _taylor(sp.log(_ARGUMENT), _expand(expr.base, length))
        return _taylor(sp.exp(_ARGUMENT), logarithm * _expand(expr.exp, length))
    if isinstance(expr, sp.beta):
        return _expand(safe.beta(*expr.args), length)
    if isinstance(expr, Small):
        return Series({}, 0)
    slots = {arg: dummy("z", f"argument {n}") for n, arg in enumerate(expr.args) if arg.has(STEP)}
    if not expr.is_Function or not all(isinstance(arg, sp.Expr) for arg in slots):
        decline()
    function = expr.func(*(slots.get(arg, arg) for arg in expr.args))
    return _composed(function, {slot: _expand(arg, length) for arg, slot in slots.items()})


def _read(expr: sp.Expr, question: Callable[[Series], Answer], beyond: int = 0) -> Answer:
    """The answer from the shortest series that gives one."""
    reached = None
    for length in (beyond + each for each in _LENGTHS):
        with suppress(_TooShort):
            found = _expand(expr, length)
            if found.order == reached and expr.has(Small):
                break
            reached = found.order
            return question(found)
    decline("its terms cancel")


def coefficients(expr: sp.Expr, count: int) -> list[sp.Expr]:
    """So many of Taylor's coefficients of an expression in `STEP`, from the constant on."""
    return _read(
        branch(expr), lambda found: [found[n] for n in range(count)] if not found.lowest(0) else decline()
    )


def powers_below(expr: sp.Expr, order: int) -> dict[int, sp.Expr]:
    """The coefficients of a series in whole powers of the step that is right but for a multiple of STEP^order."""
    expr = branch(expr)
    if expr.is_infinite:
        raise ConditionError("an infinite value has no series")

    def of_series(found: Series) -> dict[int, sp.Expr]:
        return {n: found[n] for n in (*found.terms, order - 1) if n < order}

    def of_expansion(approach: Approach, expr: sp.Expr) -> dict[int, sp.Expr]:
        # What is left once the series is taken away must stay bounded against the next power.
        found = approach.expand(expr)
        weights = {scale: dict(scale).get(1, sp.S.Zero) for scale in found.terms}
        whole = {scale: -int(n) for scale, n in weights.items() if n.is_Integer and scale == raised(T, n)}
        rest = Expansion(
            {scale: w for scale, w in found.terms.items() if scale not in whole}, found.remainders
        )
        if (rest * Expansion({raised(T, order): sp.S.One})).growing().leading() is not None:
            raise NoPowerSeries("it has a term that need not be a whole power, such as a root or a logarithm")
        return {n: found.terms[scale] for scale, n in whole.items() if n < order}

    terms = attempt(_read, expr, of_series, max(order - 2, 0))
    return _by_asymptotics(of_expansion, expr, max(order - 2, 0)) if terms is None else terms


def _by_asymptotics(
    question: Callable[[Approach, sp.Expr], Answer],
    expr: sp.Expr,
    beyond: int = 0,
    depths: Sequence[int] = _DEPTHS,
) -> Answer:
    with between(STEP, sp.S.Zero, sp.oo):
        for depth in depths[:-1]:
            if (found := attempt(question, Approach(STEP, sp.S.Zero, 1, beyond + depth), expr)) is not None:
                return found
        return question(Approach(STEP, sp.S.Zero, 1, beyond + depths[-1]), expr)


def sign_near(expr: sp.Expr) -> int:
    """The sign that the expression keeps for all small steps."""
    expr = branch(expr)
    if not expr.has(STEP) or known(expr, ZERO):
        return sign(expr)
    side = attempt(_read, expr, lambda found: sign(found[found.lowest()]))
    return _by_asymptotics(Approach.sign, expr) if side is None else side


def limit_near(expr: sp.Expr, depths: Sequence[int] = _DEPTHS) -> sp.Expr:
    """The limit as the step falls to zero. Where it has no power series, so many terms of an expansion are tried.

    >>> from rocsym.algebra.cases import explore
    >>> explore(lambda: limit_near((sp.exp(STEP) - 1 - STEP) / sp.sin(STEP) ** 2), ())[0].value
    1/2
    """
    expr = branch(expr)
    if not expr.has(STEP):
        return expr
    limit = attempt(_read, expr, lambda found: sign(found[n]) * sp.oo if (n := found.lowest(0)) else found[0])
    return _by_asymptotics(Approach.limit, expr, depths=depths) if limit is None else limit


def holds_near(condition: sp.Basic) -> bool:
    """Whether the condition of a `Piecewise` holds for all small steps."""
    # An equation need not tell the two signs apart.
    if isinstance(condition, sp.Eq | sp.Ne) and (
        attempt(_read, branch(condition.lhs - condition.rhs), Series.lowest) is not None
    ):
        return isinstance(condition, sp.Ne)
    if isinstance(condition, Relational):
        return sign_near(condition.lhs - condition.rhs) in SIGNS_OF_RELATION[type(condition)]
    if isinstance(condition, sp.And | sp.Or):
        return (all if isinstance(condition, sp.And) else any)(map(holds_near, condition.args))
    if isinstance(condition, sp.Not):
        return not holds_near(condition.args[0])
    return bool(condition) if condition in (sp.true, sp.false) else decline()


@remembered
def branch(expr: sp.Expr) -> sp.Expr:
    """The expression for all small steps, with no cases, absolute values, extremes or finite roundings left."""
    if isinstance(expr, sp.Piecewise):
        chosen = next((value for value, condition in expr.args if holds_near(condition)), None)
        return decline("it is undefined there") if chosen is None else branch(chosen)
    if safe.is_leaf(expr) or not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function):
        return expr
    args = [branch(arg) for arg in expr.args]
    if not any(arg.has(STEP) for arg in args):
        return expr if args == list(expr.args) else safe.build(expr, args)
    if expr.is_Pow and args[1].has(STEP) and known(args[0], ZERO):
        return sp.S.Zero if sign_near(args[1]) > 0 else decline()
    if isinstance(expr, sp.Abs):
        return sign_near(args[0]) * args[0]
    if isinstance(expr, sp.sign | sp.Heaviside):
        return expr.func(sign_near(args[0]), *args[1:])
    if isinstance(expr, sp.Min | sp.Max):
        side = 1 if isinstance(expr, sp.Max) else -1
        return reduce(lambda best, other: other if sign_near(other - best) == side else best, args)
    if isinstance(expr, sp.floor | sp.ceiling):
        # Only a plain number shows whether it is whole.
        centre = safe.release(limit_near(args[0]))
        if centre.is_infinite:
            return safe.build(expr, args)
        if not centre.is_Rational:
            decline()
        return expr.func(
            centre + sp.Rational(sign_near(args[0] - centre), 2) if centre.is_Integer else centre
        )
    return expr if args == list(expr.args) else safe.build(expr, args)
