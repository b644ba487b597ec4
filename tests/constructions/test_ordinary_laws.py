"""Laws that statisticians type, against SciPy's own laws and quadrature."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats
from sympy import cos, exp, oo, pi, sin
from sympy import stats as random

import rocsym as rs
from rocsym.symbolic.conditions import Condition

a, k, m, s, x = sp.symbols("a k m s x")
R = sp.Rational
VALUES = {a: R(1, 2), k: 3, m: R(-1, 3), s: 2}


def swerling_1(pulses):
    tail = sp.lowergamma(pulses - 1, x / (1 + 1 / s)) / sp.gamma(pulses - 1)
    return (1 + 1 / s) ** (pulses - 2) / s * tail * exp(-x / (1 + s))


DENSITIES = {
    "cardioid": ((1 + a * cos(x - m)) / (2 * pi), 0, 2 * pi),
    "cardioid with a zero": ((1 + cos(x)) / (2 * pi), 0, 2 * pi),
    "rectified": (abs(cos(x)) / 4, 0, 2 * pi),
    "cubed sine": (3 * sin(x) ** 3 / 4, 0, pi),
    "raised cosine": ((1 + cos(pi * (x - m) / s)) / (2 * s), m - s, m + s),
    "von Mises": (exp(k * cos(x - m)) / (2 * pi * sp.besseli(0, k)), -pi, pi),
    "wrapped Cauchy": ((1 - a**2) / (2 * pi * (1 + a**2 - 2 * a * cos(x))), -pi, pi),
    "damped wave": (2 * exp(-x) * (1 + sin(x)) / 3, 0, oo),
    "stairs": (sp.floor(x + 1) / 6, 0, 3),
    "Swerling 1": (swerling_1(5), 0, oo),
    "Swerling 1, any count": (swerling_1(k + 1), 0, oo),
    "Swerling 3": (
        x ** (k - 1) * exp(-x) * sp.hyper([2], [k], x * s / (2 + s)) / (sp.gamma(k) * (1 + s / 2) ** 2),
        0,
        oo,
    ),
}


@pytest.mark.parametrize("name", DENSITIES)
def test_a_density_is_proved_to_be_one(name):
    density, low, high = DENSITIES[name]
    law = rs.from_pdf(density, x, (low, high))
    assert all(isinstance(each, Condition) for each in law.conditions)
    values = {symbol: VALUES[symbol] for symbol in law.free_symbols}
    function = sp.lambdify(x, density.subs(values), "mpmath")
    expected = integrate.quad(function, float(sp.S(low).subs(values)), 1.25, points=[1])[0]
    assert float(law.cdf(1.25).subs(values)) == pytest.approx(expected, rel=1e-8)


def test_the_measures_of_a_density_that_touches_zero():
    law, flat = rs.from_pdf((1 + cos(x)) / (2 * pi), x, (0, 2 * pi)), rs.Uniform(0, 2 * pi)
    assert float(rs.kl_divergence(law, flat).evalf(8)) == pytest.approx(1 - np.log(2))
    assert float(rs.youden(rs.roc(flat, law))) == pytest.approx(1 / (2 * np.pi))
    assert float(law.quantile(0.25 + 1 / (2 * np.pi))) == pytest.approx(np.pi / 2)


NORMAL, UNIT = (rs.Normal(0, 1), stats.norm()), (rs.Uniform(0, 1), stats.uniform())


@pytest.mark.parametrize(
    ("laws", "function", "inverse"),
    [
        (UNIT, sp.tan(x), np.arctan),
        (UNIT, -sp.cot(x) + 2, lambda y: np.arctan(1 / (2 - y))),
        (UNIT, sp.atanh(x), np.tanh),
        (UNIT, sp.acosh(1 + x), lambda y: np.cosh(y) - 1),
        (UNIT, sp.erfinv(x), special.erf),
        (NORMAL, sp.asinh(x), np.sinh),
        (NORMAL, x * abs(x), np.sqrt),
        (NORMAL, x**3, np.cbrt),
        (NORMAL, sp.real_root(x, 3), lambda y: y**3),
    ],
)
def test_a_rising_transform(laws, function, inverse):
    law, twin = rs.transform(laws[0], function, x), laws[1]
    assert float(law.cdf(0.75)) == pytest.approx(twin.cdf(inverse(0.75)))
    assert float(law.quantile(twin.cdf(inverse(0.75)))) == pytest.approx(0.75)
    assert law.pdf(0.75).form == "closed"


def test_a_transform_is_cut_at_its_jumps():
    first, second = (rs.transform(rs.Normal(mean, 1), sp.acot(x), x) for mean in (0, 1))
    assert float(first.cdf(np.pi / 4)) == pytest.approx(0.5 + special.ndtr(-1))
    assert float(rs.auc(rs.roc(first, second))) == pytest.approx(0.5810948072)
    assert float(rs.transform(rs.Uniform(0, 3), sp.tan(x), x).cdf(0)) == pytest.approx(1 - np.pi / 6)
    with pytest.raises(rs.RocsymError, match="jumps"):
        rs.transform(rs.Normal(0, 1), x + 2 * sp.floor(x), x)


def test_curves_with_corners():
    clipped = rs.roc_from_cdf(sp.Min(1, a * x), x)
    assert rs.auc(clipped).subs(a=2).expr == R(3, 4)
    assert [str(each) for each in clipped.cases.conditions] == ["a ≥ 1"]
    assert rs.auc(rs.roc_from_cdf(sp.Max(0, 2 * x - 1), x)).expr == R(1, 4)
    assert rs.from_cdf(sp.acos(1 - 2 * x) / pi, x, (0, 1)).quantile(R(1, 3)).expr == R(1, 4)


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        (random.Maxwell("Z", 1.3), stats.maxwell(scale=1.3).cdf(0.8)),
        (random.RaisedCosine("Z", 0.3, 1.3), stats.cosine(0.3, 1.3 / np.pi).cdf(0.8)),
        (random.Reciprocal("Z", 0.3, 1.7), stats.loguniform(0.3, 1.7).cdf(0.8)),
        (random.UniformSum("Z", 3), 0.8**3 / 6),
        (random.BetaNoncentral("Z", 1.5, 2, 0.7), stats.ncf(3, 4, 0.7).cdf(4 * 0.8 / (3 * 0.2))),
        (
            random.Davis("Z", 1.3, 2.5, 0.5),
            integrate.quad(lambda t: t**1.5 / np.expm1(t), 1.3 / 0.3, 90)[0]
            / special.gamma(2.5)
            / special.zeta(2.5),
        ),
    ],
)
def test_a_sympy_law_with_floats(variable, expected):
    assert float(rs.from_sympy(variable).cdf(0.8).evalf(10)) == pytest.approx(expected)


def test_a_shared_map_is_not_followed_across_a_gap():
    # It rises on both sides of the gap, and is near 1 to its left and near -1 to its right.
    function = x * sp.sqrt(x**2 - 1) - x
    pair = (rs.transform(rs.Uniform(*ends), function, x) for ends in ((-1.01, -1), (1, 1.01)))
    assert rs.auc(rs.roc(*pair)).expr == 0
