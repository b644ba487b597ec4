"""Each integration rule against SciPy's quadrature, with symbolic parameters that then get values."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate as quadrature
from scipy import special, stats

from rocsym import Result
from rocsym.algebra.cases import Declined
from rocsym.calculus.integration import integrate
from rocsym.result.assembly import by_cases
from rocsym.special import BetaI, GammaP, GammaQ, MarcumP, MarcumQ, NormalCDF, StudentCDF
from rocsym.symbolic.conditions import assumptions_of
from tests.support.symbols import R, a, b, m, x

oo, exp, log = sp.oo, sp.exp, sp.log
IN_SCIPY = {
    "hyper": lambda above, below, z: special.hyp1f1(*above, *below, z),
    "NormalCDF": special.ndtr,
    "GammaP": special.gammainc,
    "GammaQ": special.gammaincc,
    "MarcumP": lambda order, a, b: stats.ncx2.cdf(b**2, 2 * order, a**2),
    "MarcumQ": lambda order, a, b: stats.ncx2.sf(b**2, 2 * order, a**2),
    "StudentCDF": special.stdtr,
    "BetaI": special.betainc,
}

INTEGRALS = [
    (x ** (m - 1) * log(x) ** 2, 1, 1 + a),
    ((1 + x) ** 2 * exp(m * x), -1, b),
    (x ** (a - 1) * exp(-b * x**2) * log(x) ** 2, 0, oo),
    (x**m * exp(-b * x), a, oo),
    (x**a * exp(m * x), 0, b),
    (sp.sqrt(1 - x) * log(1 - x), 0, 1),
    (log(1 - x) / sp.sqrt(1 - x), 0, 1),
    (x * exp(-x - exp(-x)), -oo, oo),
    (log(1 + x**2) / (1 + x**2), -oo, oo),
    (a * x / (1 + (a - 1) * x), 0, 1),
    (x**a * (1 + b * x) ** (-a - 3) * log(x) * log(1 + b * x), 0, oo),
    (x**a * (x - 1) ** b / x ** (2 * a + b + 2), 1, oo),
    (x**a * (1 + x) ** m, 0, b),
    (x**a * (1 - x) ** b / (1 + x) ** R(1, 3), 0, 1),
    (x**a * exp(-x) / (1 + b * x) ** R(3, 2), 0, oo),
    (x**a * (1 - x) ** b * exp(m * x), 0, 1),
    (x**a * exp(-b * x - 1 / x), 0, oo),
    (x ** R(-3, 2) * exp(-b * x - a / x) * log(x), 0, oo),
    (x ** R(-1, 2) * exp(-b * x - a / x), 0, 2),
    (x**a * exp(-b * x**2 + m * x), 0, oo),
    (x * exp(-(x**2)) * sp.besseli(0, a * x), 0, b),
    (x**3 * exp(-a * x**2 + x) * NormalCDF(m + b * x), -1, 2),
    (exp(-a * x**2) * NormalCDF(m + b * x) ** 2, -oo, oo),
    (x**a * exp(-x) * GammaP(b, 2 * x), 0, oo),
    (x**a * (1 - x) ** R(3, 2) * BetaI(b, R(1, 3), x), 0, 1),
    (x**3 / ((1 + a * x) ** 2 * (1 + b * x)), 0, 2),
    (x**2 * log(1 + (x - m) ** 2), 0, a),
    (1 / ((1 + x**2) * (2 + x)), 0, 1),
    (log(1 + a * x) / x, 0, b),
    (x**2 * sp.cos(m * x + 1), 0, a),
    (exp(-(x**2) / 2) * NormalCDF(x) ** a, -oo, oo),
    (x * exp(-a * x) * sp.sin(m * x + 1), 0, oo),
    (x * sp.sin(a * x) ** 2 * sp.cos(x + m), 0, b),
    (exp(m * sp.cos(2 * x - a)), 0, sp.pi),
    (1 / (a + b + b * sp.sin(x)), -sp.pi, sp.pi),
    (x**a * exp(-b * x) * sp.hyper([a], [b + 3], -x), 0, oo),
    (log(-log(x)), 0, 1),
    (exp(-(x**2)) * NormalCDF(a * x) * NormalCDF(m * x), 0, oo),
    (exp(-(x**2)) * NormalCDF(a * x) * NormalCDF(m * x) * NormalCDF(-x), -oo, oo),
    (x * exp(-a * x) * GammaP(b, 2 * x), 1, oo),
    (x**2 * GammaQ(a, b * x), 1, oo),
    (x * exp(-(x**2)) * GammaQ(R(3, 2), a * x**2), 0, b),
    (x**2 * exp(-x) * sp.besseli(0, a * sp.sqrt(x)), b, oo),
    (exp(-a * x) * sp.besseli(0, sp.sqrt(x)) * MarcumQ(3, b, sp.sqrt(x)), 0, oo),
    (x ** R(3, 2) * exp(-x) * sp.besseli(1, a * sp.sqrt(x)) * MarcumP(1, b, 2 * sp.sqrt(x)), 0, oo),
    (x**9 * exp(-2 * x) * MarcumQ(a, b, sp.sqrt(x)), 0, oo),
    (x ** R(3, 4) * exp(-x) * sp.besseli(R(3, 2), sp.sqrt(x)) * MarcumQ(R(3, 2), b, sp.sqrt(x)), 0, oo),
    (exp(m * sp.cos(x - a)) * sp.sin(x + b), -sp.pi, sp.pi),
    (exp(-a * sp.sin(2 * x)) * sp.cos(4 * x + m), 0, sp.pi),
    (exp(a * sp.cos(x) + b * sp.sin(x + m)), 0, 2 * sp.pi),
    (sp.cos(x) ** 2 / (a + b - b * sp.sin(x + m)), 0, 2 * sp.pi),
    (sp.sin(x + m) * log(a + b + b * sp.cos(1 - x)), 0, 4 * sp.pi),
    (log(1 + a - sp.sin(x)) / (1 + b + sp.cos(x + m)), -sp.pi, sp.pi),
    (log(a + (x - m) ** 2) / (b + x**2) ** 3, -oo, oo),
    (log(a + x**2) / (b + x**2) ** 2, 0, oo),
    (log(a + x**2) / (b + x**2) ** R(5, 2), -oo, oo),
    (sp.atan(a * x) / (b + x**2), 0, oo),
    (StudentCDF(5, a * x + m) / (1 + x**2) ** 2, -oo, oo),
    (x / ((a + x**2) ** 2 * (b + (x - m) ** 2)), -1, oo),
    (1 / ((1 + x) ** 2 * (1 + exp(m) * x**3)), 0, oo),
    (x**5 / ((a + x**4) * (5 - x**2)), 0, 2),
    (1 / ((1 + x ** R(1, 3)) ** 2 * (a + x ** R(2, 3)) * x ** R(1, 3)), 0, oo),
    (x**12 * (1 - x) ** R(21, 2) * BetaI(13, 11, x) * 10**7, 0, 1),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("integrand", "low", "high"), INTEGRALS, ids=str)
def test_a_rule_agrees_with_quadrature(integrand, low, high):
    formula = by_cases(lambda: integrate(integrand, x, low, high), assumptions_of(a, b, m))
    for point in ({a: 1, b: 1, m: 0}, {a: R(5, 2), b: R(2, 3), m: R(-3, 4)}, {a: R(1, 3), b: 3, m: 2}):
        function = sp.lambdify(x, integrand.subs(point), [IN_SCIPY, "scipy"])
        limits = (float(sp.S(end).subs(point)) for end in (low, high))
        expected = quadrature.quad(
            lambda t, f=function: np.nan_to_num(f(np.float64(t))), *limits, epsabs=1e-12, limit=200
        )[0]
        assert float(Result(*formula[:2]).subs(point)) == pytest.approx(expected, rel=1e-7, abs=1e-10)


@pytest.mark.parametrize(
    ("integrand", "low", "high"),
    [
        (x ** R(-3, 2) * exp(-x), 0, oo),
        (1 / x**2, -1, 1),
        (1 / (1 - x), 0, 2),
        (x / (1 + x**2), 0, oo),
        (x**-a, 1, oo),
    ],
)
def test_an_integral_that_may_diverge_is_declined(integrand, low, high):
    with pytest.raises(Declined):
        by_cases(lambda: integrate(integrand, x, low, high), ())
