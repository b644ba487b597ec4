"""The divergences, against textbook formulas, their definitions, and identities between them."""

import math
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

import rocsym as rs
from tests.support.divergences import KINDS, MEASURES, T, broken_identities, number, random_pair

a, b, r = sp.symbols("a b r")
HALF = Fraction(1, 2)
SHIFT = rs.Normal(0, 1), rs.Normal(1, 1)
COUNTS = rs.Poisson(1), rs.Poisson(2)
BOTH = tuple(rs.Mixture([(1, rs.Poisson(n)), (1, rs.Exponential(Fraction(1, n)))]) for n in (1, 2))


def over_counts(f):
    """The divergence of `COUNTS`, by its definition."""
    return float(sum(2**k / math.factorial(k) * f.subs(T, math.e / 2**k) for k in range(40))) / math.e**2


def ramp(size):
    """Two samples whose ratios are 2k/(size + 1), for k from 1 to the size."""
    return rs.Sample(np.repeat(np.arange(size), np.arange(size) + 1)), rs.Sample(np.arange(size))


@pytest.mark.parametrize("kind", KINDS)
def test_a_random_pair_agrees_with_the_definitions_and_the_identities(kind):
    p, q, rows = random_pair(kind, random.Random(5))
    for name, (measure, by_definition, tolerance) in MEASURES.items():
        if not math.isnan(expected := by_definition(rows)):
            assert number(measure(p, q)) == pytest.approx(expected, rel=tolerance, abs=tolerance), name
    assert broken_identities(p, q) == []


@pytest.mark.parametrize(
    ("rates", "order", "expected"),
    [
        ((3, 1), 2, math.log(9 / 5)),
        ((3, 1), 1, math.log(3) - 2 / 3),
        ((3, 1), 0, 0),
        ((1, 2), 2, math.inf),
        ((1, 3), 2, math.inf),
    ],
)
def test_renyi_is_closed_in_its_order(rates, order, expected):
    result = rs.renyi_divergence(rs.Exponential(a), rs.Exponential(b), r)
    assert result.form == "closed"
    assert float(result.subs(a=rates[0], b=rates[1], r=order)) == pytest.approx(expected)


def test_renyi_of_gamma_laws_is_closed_between_the_orders_0_and_1():
    result = rs.renyi_divergence(rs.Gamma(a, rate=1), rs.Gamma(b, rate=1), r)
    assert result.form == "closed"
    assert float(result.subs(a=1, b=3, r=HALF)) == pytest.approx(math.log(2))


def test_renyi_of_order_0_is_minus_the_log_of_the_shared_mass():
    assert rs.renyi_divergence(rs.Uniform(0, 1), rs.Uniform(0, 8), 0, base=2).evalf() == 3.0


def test_a_series_that_only_just_diverges_is_infinite():
    assert rs.renyi_divergence(rs.NegativeBinomial(2, HALF), rs.NegativeBinomial(3, 0.75), 2).expr == sp.oo


def test_a_series_with_a_growing_integrand_has_proved_digits():
    found = rs.f_divergence(rs.Poisson(3), rs.Poisson(2), abs(T - 1) ** 3, T).evaluate(25)
    with mp.workdps(30):
        terms = (2**k / mp.factorial(k) * abs(mp.mpf(1.5) ** k / mp.e - 1) ** 3 for k in range(150))
        assert found.proved
        assert abs(mp.mpf(found.number) - mp.fsum(terms) / mp.e**2) < 1e-23


def test_the_order_of_a_large_sample_may_be_a_symbol():
    counts = np.random.default_rng(0).integers(1, 999, (2, 300))
    p, q = (rs.Sample(np.repeat(np.arange(300), each)) for each in counts)
    first, second = counts / counts.sum(axis=1, keepdims=True)
    assert float(rs.renyi_divergence(p, q, r).subs(r=2)) == pytest.approx(np.log(np.sum(first**2 / second)))


def test_a_power_of_the_ratio_multiplies_over_markers():
    p, q = rs.Independent(rs.Poisson(3), SHIFT[0]), rs.Independent(rs.Poisson(1), SHIFT[1])
    assert rs.f_divergence(p, q, (T - 1) ** 2, T).expr == sp.exp(5) - 1


def test_correlated_normal_markers():
    p, q = (
        rs.MultivariateNormal([0, 0], [[1, HALF], [HALF, 1]]),
        rs.MultivariateNormal([0, 0], [[1, 0], [0, 1]]),
    )
    result = rs.renyi_divergence(p, q, r)
    assert float(result.subs(r=2)) == pytest.approx(-math.log(3 / 4))  # χ² + 1 = 1/(1 - ρ²)
    assert result.subs(r=3).expr == sp.oo


def test_any_f_of_counts_that_must_be_listed():
    p, q = rs.Independent(rs.Poisson(3), rs.Poisson(1)), rs.Independent(rs.Poisson(1), rs.Poisson(2))
    first, second = (
        np.outer(*([rate**k / math.factorial(k) * math.exp(-rate) for k in range(60)] for rate in rates))
        for rates in ((3, 1), (1, 2))
    )
    found = rs.f_divergence(p, q, (T - 1) ** 2 / (T + 1), T).evaluate(12)
    assert found.proved
    assert float(found.number) == pytest.approx(np.sum((first - second) ** 2 / (first + second)))


def test_a_kink_may_be_a_parameter():
    result = rs.f_divergence(rs.Exponential(1), rs.Exponential(2), sp.Max(T - a, 0), T)
    assert [result.subs(a=at).expr for at in (-1, Fraction(1, 4), 2)] == [2, sp.S(3) / 4, sp.S(1) / 8]


@pytest.mark.parametrize(
    "f",
    [
        sp.Piecewise((sp.sqrt(T - 1), T > 1), (0, True)),
        sp.Piecewise((1 / (T - 1), T > 2), (1, True)),
        sp.Piecewise((sp.log(T - 1), T > 2), (0, True)),
        sp.Piecewise((1 / (T - 3), T < 2), (T, True)),
        sp.Piecewise((1 / (T - 1), (T < HALF) | (T > 2)), (0, True)),
        sp.cosh(sp.log(T)),
    ],
)
def test_f_need_be_regular_only_where_each_branch_holds(f):
    ratios = [sp.Rational(k, 4) for k in (1, 2, 4, 9)]
    samples = rs.Sample(np.repeat(range(4), [1, 2, 4, 9])), rs.Sample(range(4))
    cuts = [-12, *(0.5 - math.log(t) for t in (2, 1, 0.5)), 12]
    function = sp.lambdify(T, f, "mpmath")
    normals = mp.quad(lambda x: mp.npdf(x, 1) * function(mp.exp(0.5 - x)), cuts)
    expected = [float(normals), over_counts(f), float(sum(f.subs(T, t) for t in ratios)) / 4]
    assert [number(rs.f_divergence(*laws, f, T)) for laws in (SHIFT, COUNTS, samples)] == pytest.approx(
        expected
    )


def test_a_branch_must_stay_clear_of_its_pole():
    f = sp.Piecewise((1 / (T - 1), a < T), (1, True))
    result = rs.f_divergence(*COUNTS, f, T)
    assert number(result.subs(a=2)) == pytest.approx(over_counts(f.subs(a, 2)))
    with pytest.raises(rs.ConditionError, match="singular"):
        result.subs(a=1)


@pytest.mark.parametrize("divisor", [a * T + 1, a * T + 1 - a])
def test_a_divisor_may_have_a_parameter(divisor):
    f = (T - 1) ** 2 / divisor
    result = rs.f_divergence(*COUNTS, f, T)
    for value in (0, Fraction(1, 3), 1):
        assert number(result.subs(a=value)) == pytest.approx(over_counts(f.subs(a, value)))


def test_a_kink_needs_no_curve():
    # The two exponential laws are 1/4 apart.
    assert number(rs.total_variation(*BOTH)) == pytest.approx((over_counts(abs(T - 1) / 2) + 1 / 4) / 2)


def test_a_long_sum_takes_a_ratio_at_a_jump_exactly():
    step = sp.Piecewise((1, Fraction(20, 61) <= T), (0, True))
    assert number(rs.f_divergence(*ramp(60), step, T)) == pytest.approx(51 / 60)


def test_a_long_sum_is_closed_at_the_order_0():
    assert rs.renyi_divergence(*ramp(120), r).subs(r=0).expr == 0


def test_chernoff_where_the_best_power_is_solved_for():
    result = rs.chernoff_information(rs.Exponential(a), rs.Exponential(1))
    slope = math.log(3) / 2
    assert result.form == "closed"
    assert float(result.subs(a=3)) == pytest.approx(slope - 1 - math.log(slope))


@pytest.mark.parametrize("side", [1, -1])
def test_chernoff_at_an_end(side):
    assert rs.chernoff_information(*(rs.Uniform(0, 1), rs.Exponential(1))[::side]).expr == -sp.log(
        1 - sp.exp(-1)
    )


@pytest.mark.parametrize(
    ("laws", "f", "cause"),
    [
        (SHIFT, 1 / (T - 1) ** 2, "singular"),
        (SHIFT, sp.sqrt(T - 1), "real"),
        (SHIFT, sp.Piecewise((1 / (T - 1), T > 1), (0, True)), "singular point at 1"),
        (SHIFT, sp.Piecewise((sp.sqrt(T - 2), T > 1), (0, True)), "real"),
        (SHIFT, sp.Piecewise((sp.sqrt(T - 2), sp.Eq(T, 1)), (0, True)), "real"),
        (SHIFT, a**2, "symbol of f"),
        (SHIFT, sp.exp(T), "no known bound"),
        ((rs.Uniform(0, 2), rs.Uniform(1, 3)), T**2 - 1 / T, "undefined"),
    ],
)
def test_an_f_without_a_mean_is_refused(laws, f, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        rs.f_divergence(*laws, f, T)


def test_the_bounds_of_a_series_are_not_printed():
    assert "with" not in str(rs.hellinger_distance(rs.Poisson(3), rs.NegativeBinomial(2, HALF)))


def test_a_series_whose_terms_are_all_zero_ends():
    # The ratio of the counts stays below 3/2. That of the densities is 2y, with y = exp(-x).
    p, q = (rs.Mixture([(1, rs.Poisson(m)), (1, rs.Exponential(rate))]) for m, rate in ((1, 2), (1.1, 1)))
    found = rs.f_divergence(p, q, sp.Piecewise((sp.log(T - 1) ** 2, T > 1.5), (0, True)), T)
    expected = mp.quad(lambda y: mp.log(2 * y - 1) ** 2, [0.75, 1]) / 2
    assert float(found) == pytest.approx(float(expected))


def test_chances_that_are_exponentials_are_not_factored_as_polynomials():
    first, second = sp.exp(-sp.Rational(15, 8)), 1 - sp.exp(-sp.Rational(5, 12)) / 2
    found = rs.kl_divergence(rs.Bernoulli(first), rs.Bernoulli(second))
    expected = first * sp.log(first / second) + (1 - first) * sp.log((1 - first) / (1 - second))
    assert float(found) == pytest.approx(float(expected))
    assert sp.count_ops(found.expr) < 40
