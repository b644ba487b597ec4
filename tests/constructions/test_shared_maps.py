"""Typed laws that share an inner function, against quadrature on the scale on which they were typed."""

import mpmath as mp
import pytest
import sympy as sp

import rocsym as rs
from tests.support.symbols import R, a, b, c, x

q = sp.Symbol("q")
HALF_LINE = (0, sp.oo)
LINDLEY = 1 - (1 + c + c * x) / (1 + c) * sp.exp(-c * x)
BASELINES = {
    "Lindley": LINDLEY,
    "inverse Lindley": (1 + c / ((1 + c) * x)) * sp.exp(-c / x),
    "Chen": 1 - sp.exp(1 - sp.exp(x**c)),
    "modified Weibull": 1 - sp.exp(-(x**c) * sp.exp(x)),
    "Gompertz-Makeham": 1 - sp.exp(-x - (sp.exp(c * x) - 1) / c),
    "linear failure rate": 1 - sp.exp(-x - c * x**2 / 2),
    "Birnbaum-Saunders": rs.Normal(0, c).cdf(x).expr.subs(x, sp.sqrt(x) - 1 / sp.sqrt(x)),
}
GENERATORS = {
    "exponentiated": lambda g, t: g**t,
    "proportional hazards": lambda g, t: 1 - (1 - g) ** t,
    "proportional odds": lambda g, t: g / (g + t * (1 - g)),
    "Kumaraswamy": lambda g, t: 1 - (1 - g**2) ** t,
    "transmuted": lambda g, t: g + g * (1 - g) / (1 + t),
}
AT = {a: R(3, 2), b: R(7, 3), c: R(4, 5)}


def typed(cdf):
    return rs.from_cdf(cdf, x, HALF_LINE)


@pytest.mark.parametrize("baseline", BASELINES.values(), ids=BASELINES)
def test_powers_of_any_baseline(baseline):
    assert rs.auc(rs.roc(typed(baseline**a), typed(baseline**b))).expr == b / (a + b)
    assert rs.roc(typed(baseline), typed(1 - (1 - baseline) ** b))(q).expr == q**b


@pytest.mark.parametrize("hazard", [sp.log(1 + x), x * sp.log(1 + x), sp.log(1 + x) ** 2, x / sp.log(2 + x)])
def test_a_logarithm_in_the_shared_map_is_not_lost(hazard):
    area = rs.auc(rs.roc(typed(1 - (1 + hazard) ** -a), typed(1 - 1 / (1 + hazard))))
    assert float(area.subs(a=3)) == pytest.approx(3 / 4)


@pytest.mark.parametrize("generator", GENERATORS.values(), ids=GENERATORS)
def test_generated_laws_agree_with_quadrature(generator):
    cdfs = [generator(LINDLEY, t) for t in (a, b)]
    area = rs.auc(rs.roc(*map(typed, cdfs)))
    integrand = sp.lambdify(x, (cdfs[0] * cdfs[1].diff(x)).subs(AT), "mpmath")
    assert area.form == "closed"
    assert float(area.subs(AT)) == pytest.approx(float(mp.quad(integrand, [1e-12, 1, 5, 60])), rel=1e-9)


@pytest.mark.parametrize("name", ["Lindley", "Chen", "modified Weibull"])
def test_the_cut_off_goes_back_to_where_the_densities_cross(name):
    cdfs = [(1 - (1 - BASELINES[name]) ** t).subs(AT) for t in (b, a)]
    cut = float(rs.best_threshold(rs.roc(*map(typed, cdfs))))
    assert float(cdfs[0].diff(x).subs(x, cut)) == pytest.approx(float(cdfs[1].diff(x).subs(x, cut)))
    assert rs.best_threshold(rs.roc(*map(typed, cdfs[::-1]))).expr == sp.oo


def test_a_family_or_a_density_may_be_the_baseline():
    tail = rs.Normal(0, 1).sf(x).expr
    assert rs.auc(rs.roc(rs.Normal(0, 1), rs.from_cdf(1 - tail**a, x))).expr == 1 / (a + 1)
    density = rs.from_pdf((BASELINES["Chen"] ** a).diff(x), x, HALF_LINE)
    assert rs.auc(rs.roc(density, typed(BASELINES["Chen"] ** b))).expr == b / (a + b)


def test_one_formula_on_two_supports_is_no_shared_map():
    laws = [rs.from_cdf(sp.sin(x) ** t, x, (low, low + sp.pi / 2)) for t, low in ((2, 0), (4, sp.pi))]
    assert rs.auc(rs.roc(*laws)).expr == 1


def test_the_mean_of_topp_and_leone():
    found = rs.mean(rs.from_cdf((x * (2 - x)) ** a, x, (0, 1)))
    assert not found.expr.has(rs.special.BetaI)
    for shape in (0.5, 1, 3):
        expected = mp.quad(lambda t, shape=shape: 1 - (t * (2 - t)) ** shape, [0, 1])
        assert float(found.subs(a=shape)) == pytest.approx(float(expected))


def test_the_gini_index_of_topp_and_leone_is_short():
    found = rs.gini(rs.lorenz_curve(rs.from_cdf((x * (2 - x)) ** a, x, (0, 1))))
    once, twice = (mp.quad(lambda t, n=n: (t * (2 - t)) ** (1.5 * n), [0, 1]) for n in (1, 2))
    assert sp.count_ops(found.expr) < 20
    assert float(found.subs(a=1.5)) == pytest.approx(float((once - twice) / (1 - once)))
