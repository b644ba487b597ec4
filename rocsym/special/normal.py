"""The normal distribution function and its relatives."""

import sympy as sp

from rocsym.numeric.elementary import exp, is_positive, select
from rocsym.numeric.functions import PI, erfc, erfcinv, square_root
from rocsym.numeric.graph import INFINITY, ONE, ZERO, Node, as_node, variable
from rocsym.numeric.integrals import integral
from rocsym.special.base import (
    Forms,
    SpecialFunction,
    SymmetricProbability,
    SymmetricQuantile,
)
from rocsym.special.tails import symmetric_quantile
from rocsym.symbolic.terms import Routine, Term, call

_ROOT_TWO = square_root(as_node(2))


def normal_density(z: sp.Expr) -> sp.Expr:
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


class NormalCDF(SymmetricProbability):
    r"""$\Phi(z) = \int_{-\infty}^{z} e^{-t^2/2} \, dt / \sqrt{2\pi}$ is the standard normal distribution function."""

    nargs = 1
    is_smooth_everywhere = True
    latex_form = r"\Phi\left({0}\right)"
    text_form = "Φ({0})"
    routine = Routine(
        "normal",
        "special.ndtr({0})",
        "pnorm({0})",
        "_mp.ncdf(_tame({0}))",
        "long_pnorm({0})",
        is_positive=True,
        steepness=lambda z, p: call("min", p, 1 - p) * (abs(z) + 2),
    )
    log_routine = Routine(
        "log normal",
        "special.log_ndtr({0})",
        "pnorm({0}, log.p = TRUE)",
        steepness=lambda z, y: call("min", -y, 1) * (abs(z) + 2),
    )

    @staticmethod
    def graph(z: Node) -> Node:
        return erfc(-z / _ROOT_TWO) / 2

    def slope(self) -> sp.Expr:
        return normal_density(self.args[0])

    def _eval_rewrite_as_tractable(self, z: sp.Expr, **hints: object) -> sp.Expr | None:
        if z.has(SpecialFunction):
            return None
        in_erf = NormalCDF(z).rewrite(sp.erf)
        return in_erf.rewrite("tractable", deep=True, limitvar=hints.get("limitvar"))

    def in_sympy(self) -> Forms:
        (z,), half = self.args, sp.S.Half
        return super().in_sympy() | {
            sp.erf: (1 + sp.erf(z / sp.sqrt(2))) / 2,
            sp.erfc: sp.erfc(-z / sp.sqrt(2)) / 2,
            sp.hyper: half + z * sp.hyper([half], [3 * half], -(z**2) / 2) / sp.sqrt(2 * sp.pi),
        }


class NormalQuantile(SymmetricQuantile):
    r"""$\Phi^{-1}(p)$ is the standard normal quantile."""

    nargs = 1
    inverts = NormalCDF
    latex_form = r"\Phi^{{-1}}\left({0}\right)"
    text_form = "Φ⁻¹({0})"
    routine = NormalCDF.routine.inverse(
        "special.ndtri({0})",
        "qnorm({0})",
        steepness=lambda p, z: 1 / (call("min", p, 1 - p) * (abs(z) + 0.5)),
    )

    @staticmethod
    def graph(p: Node) -> Node:
        return symmetric_quantile(lambda above: _ROOT_TWO * erfcinv(2 * above), p)

    def in_sympy(self) -> Forms:
        (p,) = self.args
        centred, from_tail = sp.sqrt(2) * sp.erfinv(2 * p - 1), -sp.sqrt(2) * sp.erfcinv(2 * p)
        return {sp.erf: centred, sp.erfinv: centred, sp.erfc: from_tail, sp.erfcinv: from_tail}


class OwenT(SpecialFunction):
    r"""$T(h, a) = \int_0^a e^{-h^2 (1 + t^2)/2} / (2\pi (1 + t^2)) \, dt$ is Owen's T function."""

    nargs = 2
    is_smooth_everywhere = True
    latex_form = r"T\left({0}, {1}\right)"
    text_form = "T({0}, {1})"
    routine = Routine("Owen's T", "special.owens_t({0}, {1})")

    @staticmethod
    def graph(h: Node, a: Node) -> Node:
        t = variable()
        return integral(exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), t, ZERO, a) / (2 * PI)

    @classmethod
    def eval(cls, h: sp.Expr, a: sp.Expr) -> sp.Expr | None:
        if a == 0:
            return sp.S.Zero
        if a in (sp.oo, -sp.oo):
            return sp.sign(a) * NormalCDF(-abs(h)) / 2
        return sp.atan(a) / (2 * sp.pi) if h == 0 else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        h, a = self.args
        if argindex == 1:
            return -normal_density(h) * (NormalCDF(a * h) - sp.S.Half)
        return sp.exp(-(h**2) * (1 + a**2) / 2) / (2 * sp.pi * (1 + a**2))

    def in_sympy(self) -> Forms:
        return {sp.Integral: self._integral_of_slope(sp.S.Zero)}


def _drift(error: Term, h: Term, k: Term, rho: Term) -> Term:
    """The slope of Φ₂ in its correlation is its density (Plackett, 1954), which has no bound towards ±1."""
    above, below = 1 + rho + error, 1 - rho + error
    height = call("exp", -((h + k) * (h + k) / above + (h - k) * (h - k) / below) / 4)
    return error * height / call("sqrt", above * below)


class BivariateNormalCDF(SpecialFunction):
    r"""$\Phi_2(h, k; \rho)$ is the chance that two standard normal variables of correlation $\rho$ lie below
    $h$ and $k$.
    """

    nargs = 3
    edges = (-1, 1)
    latex_form = r"\Phi_2\left({0}, {1}; {2}\right)"
    text_form = "Φ₂({0}, {1}; {2})"
    # No library keeps its digits in the tails, so the code brings a quadrature along, from codegen/helpers.py.
    routine = Routine(
        "binormal", "_binormal({0}, {1}, {2})", "binormal({0}, {1}, {2})", is_positive=True, drift=_drift
    )

    @staticmethod
    def graph(h: Node, k: Node, rho: Node) -> Node:
        """An integral of positive terms, so that a far tail keeps its digits."""
        if rho is ONE:
            return NormalCDF.graph(select(is_positive(h - k), k, h))
        if rho is -ONE:
            return is_positive(h + k) * (NormalCDF.graph(h) - NormalCDF.graph(-k))
        x = variable()
        given = NormalCDF.graph((k - rho * x) / square_root(1 - rho**2))
        return integral(exp(-(x**2) / 2) * given, x, -INFINITY, h) / square_root(2 * PI)

    @classmethod
    def eval(cls, h: sp.Expr, k: sp.Expr, rho: sp.Expr) -> sp.Expr | None:
        if -sp.oo in (h, k):
            return sp.S.Zero
        if sp.oo in (h, k) or rho == 0:
            return NormalCDF(h) * NormalCDF(k)
        if h == 0 and k == 0:
            return sp.Rational(1, 4) + sp.asin(rho) / (2 * sp.pi)
        return None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        h, k, rho = self.args
        spread = sp.sqrt(1 - rho**2)
        if argindex == 3:
            return normal_density(h) * normal_density((k - rho * h) / spread) / spread
        moved, other = (h, k) if argindex == 1 else (k, h)
        return normal_density(moved) * NormalCDF((other - rho * moved) / spread)

    def in_sympy(self) -> Forms:
        h, k, _ = self.args
        independent = (NormalCDF(h) * NormalCDF(k)).rewrite(sp.erfc)
        return {sp.Integral: independent + self._integral_of_slope(sp.S.Zero)}
