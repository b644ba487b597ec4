"""The regularized incomplete gamma functions and their inverses. `series` sums their values."""

from functools import partial

import sympy as sp

from rocsym.numeric.elementary import exp, log
from rocsym.numeric.functions import loggamma
from rocsym.numeric.graph import INFINITY, ZERO, Node
from rocsym.special.base import (
    Forms,
    Probability,
    Quantile,
)
from rocsym.special.series import gamma_lower, gamma_upper
from rocsym.special.tails import on_unit_interval, quantile, tail, tail_operation
from rocsym.symbolic.terms import Routine, Term, call


def _slope_in_log(a: Node, s: Node) -> Node:
    return exp(a * s - exp(s) - loggamma(a))


_LOWER = tail_operation("gamma_lower", gamma_lower, _slope_in_log)
_UPPER = tail_operation(
    "gamma_upper", gamma_upper, lambda a, s: -_slope_in_log(a, s), trend=-1, mirror=_LOWER
)
_tail = partial(tail, largest_shape=10**6)


def _is_cut_short(a: Term, x: Term, *_: Term) -> Term:
    """From 4.5 standard deviations below the mean, SciPy sums a series, and stops after 2,000 terms."""
    return (x > 0.985 * a) & (x < a - 4.4 * call("sqrt", a))


_BELOW = Routine(
    "gamma lower",
    "special.gammainc({0}, {1})",
    "pgamma({1}, {0})",
    "_mp.gammainc(_tame({0}, 1e6), 0, _tame({1}), regularized=True)",
    "long_pgamma({0}, {1}, 0)",
    is_positive=True,
    is_doubtful=_is_cut_short,
)
_ABOVE = Routine(
    "gamma upper",
    "special.gammaincc({0}, {1})",
    "pgamma({1}, {0}, lower.tail = FALSE)",
    "_mp.gammainc(_tame({0}, 1e6), _tame({1}), regularized=True)",
    "long_pgamma({0}, {1}, 1)",
    is_positive=True,
    is_doubtful=_is_cut_short,
)
_OF_QUANTILES = {"is_positive": True, "is_doubtful": lambda a, p, x: _is_cut_short(a, x)}
_FROM_BELOW = _BELOW.inverse("special.gammaincinv({0}, {1})", "qgamma({1}, {0})", **_OF_QUANTILES)
_FROM_ABOVE = _ABOVE.inverse(
    "special.gammainccinv({0}, {1})", "qgamma({1}, {0}, lower.tail = FALSE)", **_OF_QUANTILES
)


def _log_divisor(a: Term) -> Term:
    return call("lgamma", a + 1)


def _quantile(a: Node, below: Node, above: Node) -> Node:
    s = quantile(partial(_tail, _LOWER, a), partial(_tail, _UPPER, a), below, above, log(1 + a), a)
    return on_unit_interval(below, ZERO, INFINITY, exp(s))


class GammaP(Probability):
    r"""$P(a, x) = \int_0^x t^{a-1} e^{-t} \, dt / \Gamma(a)$ is the regularised lower incomplete gamma function."""

    nargs = 2
    shifts = (1,)
    edges, positive = (0,), slice(1)
    latex_form = r"P\left({0}, {1}\right)"
    text_form = "P({0}, {1})"
    routine, other_routine, log_divisor = _BELOW, _ABOVE, staticmethod(_log_divisor)

    @staticmethod
    def graph(a: Node, x: Node) -> Node:
        return _tail(_LOWER, a, log(x))

    @classmethod
    def eval(cls, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        return 1 - x.args[1] if isinstance(x, GammaQInverse) and x.args[0] == a else super().eval(a, x)

    def slope(self) -> sp.Expr:
        a, x = self.args
        return x ** (a - 1) * sp.exp(-x) / sp.gamma(a)

    def complement(self) -> sp.Expr:
        return GammaQ(*self.args)

    def in_sympy(self) -> Forms:
        a, x = self.args
        return super().in_sympy() | {
            sp.lowergamma: sp.lowergamma(a, x) / sp.gamma(a),
            sp.uppergamma: 1 - sp.uppergamma(a, x) / sp.gamma(a),
            sp.hyper: x**a * sp.hyper([a], [a + 1], -x) / sp.gamma(a + 1),
        }


class GammaQ(Probability):
    r"""$Q(a, x) = \int_x^\infty t^{a-1} e^{-t} \, dt / \Gamma(a)$ is the regularised upper incomplete gamma
    function.
    """

    nargs = 2
    shifts = (1,)
    edges, positive = (0,), slice(1)
    rising = False
    latex_form = r"Q\left({0}, {1}\right)"
    text_form = "Q({0}, {1})"
    routine, other_routine, log_divisor = _ABOVE, _BELOW, staticmethod(_log_divisor)

    @staticmethod
    def graph(a: Node, x: Node) -> Node:
        return _tail(_UPPER, a, log(x))

    @classmethod
    def eval(cls, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        lower = GammaP.eval(a, x)
        return None if lower is None else 1 - lower

    def slope(self) -> sp.Expr:
        return -GammaP(*self.args, evaluate=False).slope()

    def complement(self) -> sp.Expr:
        return GammaP(*self.args)

    def in_sympy(self) -> Forms:
        return {kind: 1 - form for kind, form in self.complement().in_sympy().items()} | super().in_sympy()


class GammaPInverse(Quantile):
    """$P^{-1}(a, p)$ is the point with mass $p$ below it under the gamma law of shape $a$ and rate 1."""

    nargs = 2
    inverts = GammaP
    is_extended_nonnegative = True
    latex_form = r"P^{{-1}}\left({0}, {1}\right)"
    text_form = "P⁻¹({0}, {1})"
    routine, other_routine = _FROM_BELOW, _FROM_ABOVE

    @staticmethod
    def graph(a: Node, p: Node) -> Node:
        return _quantile(a, p, 1 - p)


class GammaQInverse(Quantile):
    """$Q^{-1}(a, q)$ is the point with mass $q$ above it under the gamma law of shape $a$ and rate 1."""

    nargs = 2
    inverts = GammaQ
    is_extended_nonnegative = True
    latex_form = r"Q^{{-1}}\left({0}, {1}\right)"
    text_form = "Q⁻¹({0}, {1})"
    routine, other_routine = _FROM_ABOVE, _FROM_BELOW

    @staticmethod
    def graph(a: Node, q: Node) -> Node:
        return _quantile(a, 1 - q, q)
