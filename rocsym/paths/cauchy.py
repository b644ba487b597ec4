"""The likelihood-ratio test of two densities that are reciprocals of quadratics, as Cauchy's are.

Maps (αx + β)/(γx + δ) keep that form, and change no likelihood ratio. They leave a pair one invariant, the distance
√(((m₁ - m₀)² + (s₁ - s₀)²)/(4s₀s₁)) of its centres and scales. One of them moves both centres to 0, where the scales
are in a ratio λ, and the best test takes both tails: its rates are 2 arctan(t)/π and 2 arctan(λt)/π.
"""

from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_positive, known_equal, note
from rocsym.algebra.powers import square_root
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration.terms import vertex
from rocsym.distributions.base import Continuous
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.integrand import Integrand
from rocsym.paths.level_sets import LevelSetPath
from rocsym.symbolic.steps import saying

_T = dummy("t", "the tangent of a rate")


@dataclass(frozen=True, kw_only=True)
class CauchyPath(LevelSetPath):
    distance: sp.Expr
    scales: sp.Expr | None
    """The ratio of the scales, if the laws have one centre."""

    def _ratio(self) -> sp.Expr:
        if self.scales is not None:
            return self.scales if is_positive(self.scales - 1) else 1 / self.scales
        ratio = sp.exp(2 * sp.asinh(self.distance))
        return ratio if ratio.free_symbols else (self.distance + sp.sqrt(1 + self.distance**2)) ** 2

    def _rates(self, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        return 2 * sp.atan(t) / sp.pi, 2 * sp.atan(self._ratio() * t) / sp.pi

    def tpr(self, q: sp.Expr) -> sp.Expr:
        return self._rates(sp.tan(sp.pi * q / 2))[1]

    def meet_antidiagonal(self) -> sp.Expr:
        return sp.S.Half - sp.atan(self.distance) / sp.pi

    def best(self, slope: sp.Expr) -> OperatingPoint:
        if known_equal(slope, 1):  # the curve is its own mirror image in the antidiagonal
            return OperatingPoint(self.meet_antidiagonal(), 1 - self.meet_antidiagonal(), slope)
        above, below = self._ratio() - slope, self._ratio() * slope - 1
        if is_positive(above) and is_positive(below):
            return OperatingPoint(*self._rates(sp.sqrt(above / (self._ratio() * below))), slope)
        return OperatingPoint(corner := sp.S(int(is_positive(above))), corner, slope)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        fpr, tpr = self._rates(_T)
        limits = (sp.oo if known_equal(q, 1) else sp.tan(sp.pi * q / 2) for q in (start, stop))
        return method.integral(tpr * fpr.diff(_T), _T, *limits)

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        rates = self._rates(_T)
        return method.integral(integrand(*rates) * rates[integrand.against].diff(_T), _T, sp.S.Zero, sp.oo)


def cauchy_path(controls: Continuous, cases: Continuous) -> Path | None:
    pieces = [*controls.pieces(), *cases.pieces()]
    quadratics = [1 / each.density for each in pieces if each.low == -each.high == -sp.oo]
    shapes = [shape for each in quadratics if each.is_polynomial(X) and (shape := vertex(each, X))]
    if not len(pieces) == len(shapes) == 2:
        return None
    shift, (first, second) = shapes[1][1] - shapes[0][1], (square_root(shape[2]) for shape in shapes)
    distance = safe.hold_awkward(tidy(sp.sqrt((shift**2 + (second - first) ** 2) / (4 * first * second))))
    if known_equal(distance, 0):
        return None
    rule = (
        "both densities are reciprocals of quadratics, and a projective map gives them one centre and changes no "
        "likelihood ratio. The best test then takes both tails, and the scales are in the ratio {}, with "
    )
    name = sp.Symbol("D")
    words = saying(rule, (name + sp.sqrt(1 + name**2)) ** 2)
    note("the invariant of two Cauchy laws", distance, name, sentence=words)
    scales = second / first if known_equal(shift, 0) else None
    return CauchyPath((controls.parts(), cases.parts()), distance=distance, scales=scales)
