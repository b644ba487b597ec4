"""The regularized incomplete beta function, Student's t, and their inverses."""

from functools import partial

import sympy as sp
from flint import arb, ctx

from rocsym.numeric.elementary import NAN, exp, log, sigmoid, softplus
from rocsym.numeric.functions import HALF, accurate, loggamma
from rocsym.numeric.graph import ONE, SUM, ZERO, Node, Operation, at, factors
from rocsym.numeric.walk import constant, is_infinite
from rocsym.special.base import (
    Forms,
    Probability,
    Quantile,
    Share,
    SymmetricProbability,
    SymmetricQuantile,
)
from rocsym.special.kernels import log_gamma_ratio
from rocsym.special.tails import on_unit_interval, quantile, symmetric_quantile, tail, tail_operation
from rocsym.symbolic.terms import Routine, Term, call, where

_MOST_BITS_IN_DOUBT = 500


@accurate
def _beta_lower(a: arb, b: arb, s: arb) -> arb:
    if is_infinite(s) or not (a > 0 and b > 0 and s.is_finite()):
        return arb(int(s > 0)) if is_infinite(s) else NAN
    if ctx.prec > _MOST_BITS_IN_DOUBT and max(a.rad(), b.rad()) >= 0.5:
        return NAN  # a shape that may be either of two whole numbers would take Arb minutes, for nothing
    if s.mid() > ((a + 1) / (b + 1)).log():
        return 1 - (1 / (1 + s.exp())).beta_lower(b, a, regularized=1)
    odds = s.exp()
    return (odds / (1 + odds)).beta_lower(a, b, regularized=1)


def _log_beta(a: Node, b: Node) -> Node:
    return loggamma(a) + loggamma(b) - loggamma(a + b)


def _beta_slope(a: Node, b: Node, s: Node) -> Node:
    return exp(-a * softplus(-s) - b * softplus(s) - _log_beta(a, b))


def _beta_mirror(a: Node, b: Node, s: Node) -> Node | None:
    return _BETA(b, a, -s) if constant(a - b if s is ZERO else s) > 0 else None


_BETA: Operation = tail_operation("beta_lower", _beta_lower, _beta_slope, mirror=_beta_mirror)
_routine = partial(Routine, is_positive=True, takes_probability=True)


def _at_least_once(n: arb, x: arb) -> arb:
    """I(x; 1, n) = 1 - (1 - x)^n. It takes a ball around 1, which the logit does not."""
    if x < 0.5:
        return -(n * (-x).log1p()).expm1()
    return 1 - ((1 - x) ** n if x < 1 else arb(0).union(abs(1 - x).upper() ** n))


_AT_LEAST_ONCE = tail_operation(
    "at_least_once", _at_least_once, lambda n, x: n * exp((n - 1) * log(1 - x)), breaks=at(1), domain=(0, 1)
)


def _logit(x: Node) -> Node:
    """For x = n/(n + d) it is log(n/d), in which nothing cancels."""
    for share, sign in ((x, 1), (1 - x, -1)):
        for part, power in factors(share)[1]:
            if part.op is SUM and part.variables and power == -1:
                return sign * log(share * part / (part - share * part))
    return log(x) - log(1 - x)


def _logit_of_quantile(a: Node, b: Node, p: Node) -> Node:
    lower, upper = (lambda s: tail(_BETA, a, b, s)), (lambda s: tail(_BETA, b, a, -s))
    return quantile(lower, upper, p, 1 - p, log((1 + a) / (1 + b)), a * b / (a + b))


class BetaI(Probability):
    r"""$I_x(a, b) = \int_0^x t^{a-1} (1 - t)^{b-1} \, dt / \mathrm{B}(a, b)$ is the regularised incomplete beta
    function.

    It is written `BetaI(a, b, x)`.
    """

    nargs = 3
    shifts = (1, -1)
    edges, positive = (0, 1), slice(2)
    latex_form = r"I_{{{2}}}\left({0}, {1}\right)"
    text_form = "I({2}; {0}, {1})"
    routine = _routine(
        "beta lower",
        "special.betainc({0}, {1}, {2})",
        "pbeta({2}, {0}, {1})",
        "_mp.betainc(_tame({0}, 1e6), _tame({1}, 1e6), 0, _tame({2}), regularized=True)",
        "long_pbeta({0}, {1}, {2})",
    )
    other_routine = _routine(
        "beta upper", "_beta_above({0}, {1}, {2})", "pbeta({2}, {0}, {1}, lower.tail = FALSE)"
    )

    @staticmethod
    def log_divisor(a: Term, b: Term) -> Term:
        return call("lgamma", a + 1) - log_gamma_ratio(b + a, b, a)

    @staticmethod
    def graph(a: Node, b: Node, x: Node) -> Node:
        return _AT_LEAST_ONCE(b, x) if a is ONE else tail(_BETA, a, b, _logit(x))

    @classmethod
    def eval(cls, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        return x if x == sp.S.Half and a == b else super().eval(a, b, x)

    def slope(self) -> sp.Expr:
        a, b, x = self.args
        return x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))

    def complement(self) -> sp.Expr:
        a, b, x = self.args
        return BetaI(b, a, 1 - x)

    def in_sympy(self) -> Forms:
        a, b, x = self.args
        return super().in_sympy() | {
            sp.betainc_regularized: sp.betainc_regularized(a, b, 0, x),
            sp.betainc: sp.betainc(a, b, 0, x) / sp.beta(a, b),
            sp.hyper: x**a * sp.hyper([a, 1 - b], [a + 1], x) / (a * sp.beta(a, b)),
        }


class BetaIInverse(Quantile, Share):
    """$I^{-1}_p(a, b)$ is the quantile at $p$ of the beta law with parameters $a$ and $b$.

    It is written `BetaIInverse(a, b, p)`.
    """

    nargs = 3
    inverts = BetaI
    is_nonnegative = True
    latex_form = r"I^{{-1}}_{{{2}}}\left({0}, {1}\right)"
    text_form = "I⁻¹({2}; {0}, {1})"
    routine = BetaI.routine.inverse(
        "special.betaincinv({0}, {1}, {2})", "qbeta({2}, {0}, {1})", is_positive=True
    )
    other_routine = BetaI.other_routine.inverse(
        "special.betainccinv({0}, {1}, {2})", "qbeta({2}, {0}, {1}, lower.tail = FALSE)", is_positive=True
    )

    @staticmethod
    def graph(a: Node, b: Node, p: Node) -> Node:
        return on_unit_interval(p, ZERO, ONE, sigmoid(_logit_of_quantile(a, b, p)))

    @classmethod
    def eval(cls, a: sp.Expr, b: sp.Expr, p: sp.Expr) -> sp.Expr | None:
        return p if p == sp.S.Half and a == b else super().eval(a, b, p)

    def complement(self) -> sp.Expr:
        a, b, p = self.args
        return BetaIInverse(b, a, 1 - p)


def _student(df: arb, t: arb) -> arb:
    if is_infinite(t):
        return arb(int(t > 0))
    if t.contains(0):
        return arb(0.5, t.abs_upper())  # the density is below 1
    smaller = _beta_lower(df / 2, arb(0.5), (df / (t * t)).log()) / 2
    return smaller if t < 0 else 1 - smaller


def _student_slope(df: Node, t: Node) -> Node:
    return exp(-(df + 1) / 2 * log(1 + t**2 / df) - log(df) / 2 - _log_beta(df / 2, HALF))


def _student_mirror(df: Node, t: Node) -> Node | None:
    return _STUDENT(df, -t) if constant(t) > 0 else None


_STUDENT: Operation = tail_operation("student", _student, _student_slope, mirror=_student_mirror)


class StudentCDF(SymmetricProbability):
    r"""$T_\nu(t)$ is the distribution function of Student's t with $\nu$ degrees of freedom."""

    nargs = 2
    positive = slice(1)
    latex_form = r"T_{{{0}}}\left({1}\right)"
    text_form = "T_{0}({1})"
    routine = Routine("student", "special.stdtr({0}, {1})", "pt({1}, {0})", is_positive=True)

    @classmethod
    def at_any_precision(cls, *args: Term) -> Term:
        df, t = args
        smaller = BetaI.routine(df / 2, 0.5, df / (df + t * t)) / 2
        return where(t < 0, smaller, 1 - smaller)

    @staticmethod
    def graph(df: Node, t: Node) -> Node:
        return tail(_STUDENT, df, t)

    def slope(self) -> sp.Expr:
        df, t = self.args
        height = sp.gamma((df + 1) / 2) / (sp.sqrt(sp.pi * df) * sp.gamma(df / 2))
        return height * (1 + t**2 / df) ** (-(df + 1) / 2)

    def in_sympy(self) -> Forms:
        df, t = self.args
        within = BetaI(sp.S.Half, df / 2, t**2 / (df + t**2)).in_sympy()  # the chance of |T| < |t|
        return {kind: (1 + sp.sign(t) * form) / 2 for kind, form in within.items()} | super().in_sympy()


class StudentQuantile(SymmetricQuantile):
    r"""$T_\nu^{-1}(p)$ is the quantile of Student's t with $\nu$ degrees of freedom."""

    nargs = 2
    inverts = StudentCDF
    latex_form = r"T_{{{0}}}^{{-1}}\left({1}\right)"
    text_form = "T_{0}⁻¹({1})"
    # SciPy's search goes astray from about 1e50 on.
    routine = StudentCDF.routine.inverse(
        "stats.t.ppf({1}, {0})", "qt({1}, {0})", is_doubtful=lambda df, p, t: abs(t) > 1e45
    )

    @classmethod
    def at_any_precision(cls, *args: Term) -> Term:
        df, p = args
        share = BetaIInverse.routine(df / 2, 0.5, 2 * call("min", p, 1 - p))
        return call("sign", p - 0.5) * call("sqrt", df / share - df)

    @staticmethod
    def graph(df: Node, p: Node) -> Node:
        return symmetric_quantile(
            lambda above: exp((log(df) - _logit_of_quantile(df / 2, HALF, 2 * above)) / 2), p
        )
