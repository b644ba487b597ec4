"""Marcum's Q function, the upper tail of a noncentral chi variable, and its complement.

The square of the variable is a Poisson mixture of gamma laws, so each tail is a series of positive terms. For large
parameters the density is integrated instead.
"""

from functools import lru_cache, partial
from itertools import accumulate
from operator import mul
from typing import Any

import sympy as sp
from flint import arb, arb_poly, ctx

from rocsym.numeric.bessel import log_series
from rocsym.numeric.elementary import NAN, exp, log
from rocsym.numeric.functions import square_root
from rocsym.numeric.graph import INFINITY, ZERO, Node, as_node, variable
from rocsym.numeric.integrals import integral
from rocsym.numeric.walk import constant, is_infinite
from rocsym.special.base import Forms, Probability
from rocsym.special.gamma import GammaP, GammaQ
from rocsym.special.series import Key, gamma_lower, gamma_upper, key_of
from rocsym.special.tails import LARGEST_SERIES_SHAPE, tail_operation
from rocsym.symbolic.discrete import Sum, Summand
from rocsym.symbolic.terms import Routine, Term

MOST_SERIES_TERMS = 8000


@lru_cache(maxsize=32)
def _poisson_series(shape: Key, rate: Key, count: int, bits: int, upper: bool) -> tuple[arb_poly, arb]:
    """The terms x^n w(n)/Γ(shape + n + 1) below `count`, and the coefficient of the next.

    w(n) is the chance that a Poisson variable is above n if `upper`, and otherwise at most n.
    """
    m, mean = (arb(*key) for key in (shape, rate))
    masses = list(accumulate(range(1, count + 1), lambda mass, n: mass * mean / n, initial=(-mean).exp()))
    if upper:
        beyond = gamma_lower(arb(count + 1), mean.log())
        weights = list(accumulate(masses[:0:-1], initial=beyond))[::-1]
    else:
        weights = [*accumulate(masses[:-1]), arb(1)]
    scales = accumulate(range(1, count + 1), lambda scale, n: scale / (m + n), initial=(m + 1).rgamma())
    coefficients = list(map(mul, weights, scales))
    return arb_poly(coefficients[:-1]), coefficients[-1]


def _noncentral(upper: bool, shape: arb, rate: arb, s: arb) -> arb:
    """A tail at x = e^s of a gamma law whose shape is raised by a Poisson variable of this rate."""
    if is_infinite(s) or not (shape > 0 and rate > 0 and s.is_finite()):
        return arb(int((s < 0) == upper)) if is_infinite(s) else NAN
    x = s.exp()
    if (x.mid() > shape + rate) != upper:
        return 1 - _noncentral(not upper, shape, rate, s)
    largest_term = (x * rate).sqrt() if upper else x
    if not largest_term < MOST_SERIES_TERMS:  # Chernoff's bound, at half the rate of decay
        return arb(0, (shape * arb(2).log() + rate - x.lower() / 2).exp().abs_upper())
    count = 1 << (2 * int(float(largest_term)) + ctx.prec // 2).bit_length()
    series, following = _poisson_series(key_of(shape), key_of(rate), count, ctx.prec, upper)
    ratio = x / (shape + count + 1) * (rate / (count + 2) if upper else 1)  # bounds that of later terms
    total = (shape * s - x).exp() * (series(x) + arb(0, following * x**count / (1 - ratio)))
    return total + gamma_upper(shape, s) if upper else total


def _noncentral_slope(shape: Node, rate: Node, s: Node) -> Node:
    return exp(shape * s - exp(s) - rate + log_series(shape - 1, 2 * square_root(rate) * exp(s / 2)))


_LOWER = tail_operation("noncentral_lower", partial(_noncentral, False), _noncentral_slope)
_UPPER = tail_operation(
    "noncentral_upper", partial(_noncentral, True), lambda *args: -_noncentral_slope(*args), trend=-1
)


# The libraries lose the far tails, so the code brings a sum along, from codegen/helpers.py.
_BELOW = Routine(
    "noncentral lower",
    "_noncentral('cdf', {0}, {1}, {2})",
    "noncentral(TRUE, {0}, {1}, {2})",
    is_positive=True,
)
_ABOVE = Routine(
    "noncentral upper",
    "_noncentral('sf', {0}, {1}, {2})",
    "noncentral(FALSE, {0}, {1}, {2})",
    is_positive=True,
)


def _of_chi_squared(order: Term, a: Term, b: Term) -> tuple[Term, Term, Term]:
    return 2 * order, a * a, b * b


class _Marcum(Probability):
    nargs = 3
    shifts = (1, 1)
    edges, positive = (0,), slice(1)

    @classmethod
    def is_defined_at(cls, *numbers: Any) -> Any:
        return super().is_defined_at(*numbers) & (numbers[1] >= 0)

    @classmethod
    def in_doubles(cls, *args: Term) -> Term:
        return (_BELOW if cls.rising else _ABOVE)(*_of_chi_squared(*args))

    @classmethod
    def other_tail(cls, *args: Term) -> Term:
        return (_ABOVE if cls.rising else _BELOW)(*_of_chi_squared(*args))

    @classmethod
    def graph(cls, order: Node, a: Node, b: Node) -> Node:
        def is_small(node: Node) -> bool:
            return not node.variables and constant(node) < LARGEST_SERIES_SHAPE

        # The length of the series goes by b, so a small b serves for an a that varies.
        is_short = (
            is_small(b * b / 2)
            if a.variables
            else is_small(a * a / 2) and (b.variables or constant(a * b) < MOST_SERIES_TERMS)
        )
        if is_small(order) and is_short:
            return (_LOWER if cls.rising else _UPPER)(order, a**2 / 2, 2 * log(b) - log(as_node(2)))
        x = variable()
        exponent = (2 * order - 1) * log(x) - (order - 1) * log(as_node(2)) - (x**2 + a**2) / 2
        density = exp(exponent + log_series(order - 1, a * x))
        return integral(density, x, ZERO, b) if cls.rising else -integral(density, x, INFINITY, b)


class MarcumP(_Marcum):
    """$P_m(a, b)$ is the chance that a chi-squared variable with $2m$ degrees of freedom and noncentrality $a^2$
    is at most $b^2$.
    """

    latex_form = r"P_{{{0}}}\left({1}, {2}\right)"
    text_form = "P_{0}({1}, {2})"

    @classmethod
    def eval(cls, order: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr | None:
        return GammaP(order, b**2 / 2) if a == 0 else super().eval(order, a, b)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return super().fdiff(argindex) if argindex == 1 else -self.complement().fdiff(argindex)

    def spelled_out(self, t: sp.Dummy) -> sp.Expr:
        order, a, b = self.args
        y = b**2 / 2
        term = y ** (order + t) * sp.exp(-y) / sp.gamma(order + t + 1) * GammaQ(t + 1, a**2 / 2)
        return Sum(Summand(term, GammaQ(order + t, y), GammaP(order + t + 1, y), y), (t, 0, sp.oo))

    def slope(self) -> sp.Expr:
        order, a, b = self.args
        return b * (b / a) ** (order - 1) * sp.exp(-(a**2 + b**2) / 2) * sp.besseli(order - 1, a * b)

    def complement(self) -> sp.Expr:
        return MarcumQ(*self.args)

    def in_sympy(self) -> Forms:
        return super().in_sympy() | {sp.marcumq: 1 - sp.marcumq(*self.args)}


class MarcumQ(_Marcum):
    """$Q_m(a, b)$ is Marcum's Q function: the chance that a chi-squared variable with $2m$ degrees of freedom and
    noncentrality $a^2$ exceeds $b^2$.
    """

    rising = False
    latex_form = r"Q_{{{0}}}\left({1}, {2}\right)"
    text_form = "Q_{0}({1}, {2})"

    @classmethod
    def eval(cls, order: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr | None:
        return GammaQ(order, b**2 / 2) if a == 0 else super().eval(order, a, b)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        order, a, b = self.args
        if argindex == 1:
            return -self.complement().fdiff(argindex)
        return a * (MarcumQ(order + 1, a, b) - self) if argindex == 2 else super().fdiff(argindex)

    def slope(self) -> sp.Expr:
        return -MarcumP(*self.args, evaluate=False).slope()

    def complement(self) -> sp.Expr:
        return MarcumP(*self.args)

    def in_sympy(self) -> Forms:
        return super().in_sympy() | {sp.marcumq: sp.marcumq(*self.args)}
