"""Cases that mirror each other become one formula, which is right on both sides and where they met."""

import random
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from rocsym.algebra.cases import is_positive
from rocsym.algebra.facts import Facts
from rocsym.result.assembly import by_cases
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition

m0, m1, s0, s1 = SYMBOLS = sp.symbols("m0 m1 s0 s1")
GRID = np.linspace(-60, 60, 120_001)


def count_cases(result):
    folded = sp.piecewise_fold(result.expr)
    return len(folded.args) if isinstance(folded, sp.Piecewise) else 1


def points():
    """Each order of the locations, ties included, with each order of the scales."""
    generator = random.Random(0)
    for shift in (-1, 0, 1):
        for stretch in (-1, 0, 1):
            m, s, step = (sp.Rational(generator.randint(*ends), 8) for ends in ((-8, 8), (8, 12), (2, 4)))
            yield m, m + 3 * shift * step, s, s + stretch * step


def youden(controls, cases):
    return max(0, np.max(controls.cdf(GRID) - cases.cdf(GRID)))


def distance(controls, cases):
    return integrate.trapezoid(np.abs(controls.pdf(GRID) - cases.pdf(GRID)), GRID) / 2


def divergence(controls, cases):
    return integrate.trapezoid(controls.pdf(GRID) * (controls.logpdf(GRID) - cases.logpdf(GRID)), GRID)


def area(controls, cases):
    return integrate.trapezoid(controls.cdf(GRID) * cases.pdf(GRID), GRID)


def of_curve(measure):
    return lambda *laws: measure(rs.roc(*laws))


@pytest.mark.parametrize(
    ("measure", "family", "by_number", "twin", "most"),
    [
        (of_curve(rs.youden), rs.Normal, youden, stats.norm, 2),
        (of_curve(rs.youden), rs.LogNormal, youden, stats.norm, 2),
        (of_curve(rs.youden), rs.Laplace, youden, stats.laplace, 4),
        (of_curve(rs.auc), rs.Laplace, area, stats.laplace, 4),
        (rs.total_variation, rs.Normal, distance, stats.norm, 2),
        (rs.total_variation, rs.Laplace, distance, stats.laplace, 4),
        (rs.kl_divergence, rs.Laplace, divergence, stats.laplace, 1),
    ],
)
def test_few_cases_give_the_value_everywhere(measure, family, by_number, twin, most):
    result = replace(measure(family(m0, s0), family(m1, s1)), recipe=None)
    assert result.form == "closed"
    assert count_cases(result) <= most
    function = result.to_function()
    for point in points():
        a, b, c, d = numbers = list(map(float, point))
        wanted = pytest.approx(by_number(twin(a, c), twin(b, d)), abs=1e-6)
        assert float(result.subs(dict(zip(SYMBOLS, point, strict=True)))) == wanted
        assert function(*numbers) == wanted


@pytest.mark.parametrize(("family", "to_normal"), [(rs.Normal, float), (rs.LogNormal, np.log)])
def test_the_binormal_cut_off_has_three_cases(family, to_normal):
    cut_off = replace(rs.best_threshold(rs.roc(family(m0, s0), family(m1, s1))), recipe=None)
    assert count_cases(cut_off) == 3
    for point in points():
        a, b, c, d = map(float, point)
        found = to_normal(float(cut_off.subs(dict(zip(SYMBOLS, point, strict=True)))))
        controls, cases = stats.norm(a, c), stats.norm(b, d)
        assert controls.cdf(found) - cases.cdf(found) == pytest.approx(youden(controls, cases), abs=1e-6)


def test_a_merged_formula_is_smooth_where_its_cases_met():
    divergence = rs.kl_divergence(rs.Laplace(0, s0), rs.Laplace(m1, s0))
    assert divergence.diff(m1).subs({m1: 0}).expr == 0
    assert divergence.diff(m1).diff(m1).subs({m1: 0}).expr == 1 / s0**2  # Fisher's information
    assert (divergence / m1**2).limit(m1, 0).expr == 1 / (2 * s0**2)
    assert not divergence.subs({m1: sp.exp(m0)}).expr.has(sp.Abs, sp.re)


def test_a_kink_has_no_derivative_and_two_solutions():
    area = rs.auc(rs.lr_roc(rs.Exponential(s0), rs.Exponential(s1))).subs({s1: 1})
    assert count_cases(area) == 1
    with pytest.raises(rs.RocsymError, match="outside the condition"):
        area.diff(s0).subs({s0: 1})
    with pytest.raises(rs.RocsymError, match="1/3, 3"):
        area.solve(s0, sp.Rational(3, 4))
    assert area.diff(s0).solve(s0, sp.Rational(1, 9)).expr == 2


def test_a_sign_is_settled_by_a_substitution():
    apart = rs.total_variation(rs.Exponential(s0), rs.Exponential(s1))
    assert count_cases(apart) == 2
    assert apart.subs({s1: 2 * s0}).expr == apart.subs({s0: 2 * s1}).expr == sp.Rational(1, 4)


def test_the_ranges_of_a_curve_are_mirrored_with_it():
    q = sp.Symbol("q")
    curve = rs.tradeoff_curve(rs.Laplace(0, 1), rs.Laplace(m1, 1))(q)
    assert count_cases(curve) == 3
    for shift in (-1, 0, 1):
        for level in (0.1, 0.3, 0.8):
            wanted = stats.laplace.cdf(stats.laplace.isf(level) - abs(shift))
            assert float(replace(curve, recipe=None).subs({m1: shift, q: level})) == pytest.approx(wanted)


def test_a_formula_is_not_carried_to_where_it_is_undefined():
    def value():
        return sp.sqrt(m0) if is_positive(m0) else sp.S.Zero

    assert isinstance(by_cases(value, ()).expr, sp.Piecewise)


def test_cases_that_cannot_happen_are_dropped():
    d, e = sp.symbols("d e", positive=True)
    assert rs.youden(rs.roc(rs.Cauchy(0, 1), rs.Cauchy(d, 1))).expr == 2 * sp.atan(d / 2) / sp.pi
    assert count_cases(rs.privacy_delta(rs.Uniform(0, s0), rs.Uniform(0, s1), e)) == 1
    responses = rs.Bernoulli(1 / (1 + sp.exp(d))), rs.Bernoulli(sp.exp(d) / (1 + sp.exp(d)))
    delta = rs.privacy_delta(*responses, e)
    assert count_cases(delta) == 1
    assert float(delta.subs({d: 2, e: 1})) == pytest.approx((np.exp(2) - np.e) / (1 + np.exp(2)))


def test_signs_by_squaring():
    facts = Facts().given([Condition(s0, POSITIVE)])
    assert facts.signs(sp.sqrt(m0**2 + s0) - m0) == POSITIVE
    assert facts.signs(m0**2 + 1 - 2 * m0 * sp.sqrt(m0**2 + 1) + m0**2) == POSITIVE
    assert facts.signs(s0 + 1 - 2 * sp.sqrt(s0)) == NONNEGATIVE
    assert len(facts.signs(sp.sqrt(m0**2 + s0) - 2 * m0)) == 3
