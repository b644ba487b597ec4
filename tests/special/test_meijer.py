"""Mellin's convolution, and the Meijer G that it gives."""

import mpmath as mp
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from rocsym.algebra.tidy import tidy
from rocsym.publishing.glossary import glossary
from rocsym.special.meijer import meijerg
from tests.support.definitions import auc_by_quadrature, kl_by_quadrature

a, b, k, n = sp.symbols("a b k n", positive=True)
R = sp.Rational
POINTS = [{a: R(3, 2), b: R(7, 3), k: R(12, 5), n: R(10, 3)}, {a: 1, b: 1, k: 3, n: 4}]


def auc(controls, cases):
    return rs.auc(rs.roc(controls, cases))


QUADRATURE = {auc: auc_by_quadrature, rs.kl_divergence: kl_by_quadrature}
GAMMA = rs.Gamma(k, rate=a)


@pytest.fixture(scope="module")
def area():
    return auc(GAMMA, rs.InverseGamma(n, b))


def area_by_scipy(k, n, z):
    """P(XY < z) for two gamma variables."""
    return stats.gamma(k).expect(lambda x: stats.gamma.cdf(z / x, n), epsabs=1e-13, epsrel=1e-13)


@pytest.mark.parametrize(
    ("measure", "first", "second", "needs_g"),
    [
        (auc, GAMMA, rs.InverseGamma(n, b), True),
        (auc, GAMMA, rs.HalfNormal(b), True),
        (auc, rs.BetaPrime(n, b), GAMMA, True),
        (auc, rs.Weibull(2 * k, a), rs.Weibull(3 * k, b), True),
        (auc, rs.Beta(k, a), rs.InverseGamma(n, b), True),
        (auc, rs.Beta(n, b), GAMMA, False),
        (auc, rs.Beta(k, a), rs.BetaPrime(n, b), False),
        (auc, rs.HalfNormal(a), rs.Beta(n, b), False),
        (auc, rs.Kumaraswamy(2, k), rs.Beta(a, b), False),
        (auc, rs.Weibull(k, a), rs.Frechet(k, b), False),
        (rs.kl_divergence, GAMMA, rs.Lomax(n, b), True),
        (rs.kl_divergence, rs.StudentT(k), rs.StudentT(n), True),
        (rs.kl_divergence, rs.Kumaraswamy(2, k), rs.Beta(a, b), False),
        (rs.kl_divergence, rs.Beta(a, b), rs.Kumaraswamy(2, k), False),
        (rs.kl_divergence, rs.Beta(k, a), rs.Lomax(n, b), False),
    ],
)
def test_formulas_agree_with_quadrature(measure, first, second, needs_g):
    result = measure(first, second)
    assert (result.form, result.expr.has(sp.meijerg)) == ("closed", needs_g)
    for point in POINTS:
        laws = (law.subs({each: point[each] for each in law.free_symbols}) for law in (first, second))
        found = rs.Result(result.expr.subs(point))
        assert float(found) == pytest.approx(QUADRATURE[measure](*laws), rel=1e-7, abs=1e-10)


@pytest.mark.parametrize(
    "args",
    [
        ([1], [], [R(7, 3), R(10, 3)], [0], R(7, 2)),
        ([1, 1], [], [1, 2, 3], [0], R(1, 2)),
        ([1, R(-1, 2), 0], [], [2, 3], [0], 3),
        ([1], [], [R(1, 10**20), R(1, 10**19)], [0], 1),
        ([], [3], [1, R(1, 3), 2], [], 900),
    ],
)
def test_digits_are_proved(args):
    value = rs.Result(sp.meijerg(*args)).evaluate(30)
    assert value.proved
    assert abs(value.number / sp.meijerg(*args).evalf(60) - 1) < 1e-29


def test_digits_at_argument_one():
    """Barnes's first lemma, DLMF 5.13.3."""
    value = rs.Result(sp.meijerg([0, -1], [], [1, 3], [], 1), ()).evalf(40)
    assert abs(value - sp.gamma(2) * sp.gamma(3) * sp.gamma(4) * sp.gamma(5) / sp.gamma(7)) < 1e-39


def test_digits_at_huge_parameters(area):
    """ln X + ln Y is nearly normal, with mean 2 ln k and variance 2/k."""
    size = 10**24
    value = area.subs(k=size, n=size, a=size, b=size + 10**12)
    assert value.expr.has(sp.meijerg)
    assert float(value) == pytest.approx(float(mp.ncdf(mp.sqrt(0.5))), rel=1e-10)


@pytest.mark.parametrize(
    "rows",
    [
        ([], [], [k, n], []),
        ([1 - a], [], [k, n], []),
        ([1 - a, 1 - b], [], [k, n], []),
        ([1 - a], [k], [k, n], []),
    ],
)
def test_plainer_functions(rows):
    function = meijerg(*rows, R(2, 3))
    plain, point = tidy(function), POINTS[0]
    assert not plain.has(sp.meijerg)
    wanted = sp.meijerg(*function.args).subs(point).evalf(20)
    assert (
        abs(rs.Result(plain).subs({each: point[each] for each in plain.free_symbols}).evalf(20) / wanted - 1)
        < 1e-18
    )


def test_special_values_leave_no_g(area):
    assert area.subs(k=1).expr.has(sp.besselk)
    assert not rs.kl_divergence(rs.BetaPrime(a, k), rs.Lomax(n, b)).subs(b=1).expr.has(sp.meijerg)


def test_calculus(area):
    curve = area.subs(k=2.4, n=3.3, a=1)
    by_z = (area_by_scipy(2.4, 3.3, 2.0001) - area_by_scipy(2.4, 3.3, 1.9999)) / 2e-4
    by_k = (area_by_scipy(2.4001, 3.3, 2) - area_by_scipy(2.3999, 3.3, 2)) / 2e-4
    assert float(curve.diff(b).subs(b=2)) == pytest.approx(by_z, rel=1e-6)
    assert float(area.diff(k).subs(k=2.4, n=3.3, a=1, b=2)) == pytest.approx(by_k, rel=1e-6)
    assert area_by_scipy(2.4, 3.3, float(curve.solve(b, 0.7))) == pytest.approx(0.7, rel=1e-9)
    assert (area.limit(b, 0).expr, area.limit(b, sp.oo).expr) == (0, 1)


@pytest.mark.parametrize(("k", "n", "z"), [(2.5, 3.25, 2), (2, 3, 2), (12, 30, 400)])
def test_code(area, k, n, z):
    wanted, space = area_by_scipy(k, n, z), {}
    exec(area.to_code("mpmath"), space)
    assert space["formula"](a=1, b=z, k=k, n=n) == pytest.approx(wanted, rel=1e-11)
    assert area.to_function()(a=1, b=z, k=k, n=n) == pytest.approx(wanted, rel=1e-11)


def test_printing(area):
    assert str(area) == "G[2,1; 1,3](a b | 1; k, n, 0)/(Γ(k) Γ(n))"
    assert (
        r"G^{2,1}_{1,3}\left(a b \,\middle|\, \begin{matrix} 1 \\ k, n, 0 \end{matrix}\right)" in area.latex()
    )
    assert "Meijer" in str(glossary([area.expr]))
