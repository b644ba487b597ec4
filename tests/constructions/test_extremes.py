from itertools import product

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import rocsym as rs
from tests.support.symbols import R, a, agrees, b, c, d, k, n, s

STANDARD = rs.Normal(0, 1)


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


@pytest.mark.parametrize("law", [STANDARD, rs.Laplace(0, s), rs.Mixture([(1, STANDARD), (2, rs.Beta(2, 3))])])
def test_maxima_of_one_law_compare_by_their_numbers(law):
    assert area(rs.max_of(law, copies=n), rs.max_of(law, copies=k)).expr == k / (n + k)


def test_copies_of_a_law_that_works_out_its_pieces():
    triangle = rs.sum_of(rs.Uniform(0, 1), copies=2)
    assert rs.max_of(triangle, copies=n).cdf(1).subs(n=3).expr == R(1, 8)


def test_families_that_are_closed_under_extremes():
    assert sp.simplify(area(rs.min_of(rs.Exponential(a), rs.Exponential(b)), rs.Exponential(c)).expr) == (
        a + b
    ) / (a + b + c)
    found = area(rs.max_of(rs.Frechet(k, a), copies=n), rs.Frechet(k, c)).expr
    assert sp.simplify(found - c**k / (n * a**k + c**k)) == 0
    median = rs.max_of(rs.Gumbel(a, 1), rs.Gumbel(b, 1)).quantile(0.5)
    assert median.form == "closed"
    assert float(median.subs(a=1, b=2)) == pytest.approx(stats.gumbel_r(np.logaddexp(1, 2)).median())


@pytest.mark.parametrize(("extreme", "of_values"), [(rs.max_of, max), (rs.min_of, min)])
@pytest.mark.parametrize("values", [[1, 2, 2, 5], [*range(30), 2]])
def test_ties_among_atoms(extreme, of_values, values):
    other = [2, 3]
    listed = rs.Sample([of_values(draws) for draws in product(values, values, other, other)])
    law = extreme(rs.Sample(values), rs.Sample(other), copies=2)
    assert rs.total_variation(law, listed).expr == 0
    assert law.quantile(0.5).expr == listed.quantile(0.5).expr


@pytest.mark.parametrize("copies", [2, 7])
def test_maxima_of_counts(copies):
    laws = [rs.max_of(rs.Poisson(rate), copies=copies) for rate in (2, 3)]
    low, high = (np.diff(stats.poisson(rate).cdf(np.arange(-1, 20)) ** copies) for rate in (2, 3))
    assert float(area(*laws)) == pytest.approx(high @ (np.cumsum(low) - low / 2))
    assert float(rs.kl_divergence(*laws)) == pytest.approx(stats.entropy(low, high))


def test_atoms_beside_a_density():
    law = rs.max_of(rs.Bernoulli(0.5), rs.Uniform(0, 2))
    assert [law.pdf(1).expr, law.pdf(0.5).expr, law.cdf(1).expr] == [R(1, 4), R(1, 4), R(1, 2)]
    assert area(law, rs.Uniform(0, 2)).expr == R(7, 16)
    endless = rs.max_of(rs.Poisson(2), rs.Exponential(1))
    point = float(endless.quantile(0.3))
    assert stats.poisson(2).cdf(point) * stats.expon.cdf(point) == pytest.approx(0.3)


def test_a_pool_that_holds_one_case():
    pool = rs.roc(
        rs.max_of(STANDARD, copies=n), rs.max_of(rs.max_of(STANDARD, copies=n - 1), rs.Normal(d, 1))
    )
    assert agrees(rs.auc(pool).subs(n=1, d=2), (1 + sp.erf(1)) / 2)
    assert rs.auc(pool.subs(n=1)).form == "closed"
    gain = lambda t: mp.ncdf(t) ** 3 * (mp.ncdf(t) - mp.ncdf(t - 2))  # noqa: E731
    best = gain(mp.findroot(lambda t: mp.diff(gain, t), 1.5))
    assert float(rs.youden(pool.subs(n=4, d=2))) == pytest.approx(float(best))


def test_the_best_of_three_variants():
    shapes = (1200, 8800), (1300, 8700), (1340, 8660)
    first, second, third = (stats.beta(*each) for each in shapes)
    expected, _ = integrate.quad(lambda t: first.cdf(t) * second.cdf(t) * third.pdf(t), 0.1, 0.17)
    *rivals, best = (rs.Beta(*each) for each in shapes)
    assert float(area(rs.max_of(*rivals), best)) == pytest.approx(expected)


@pytest.mark.parametrize("copies", [0, -1, 2.5, float("nan")])
def test_copies_are_whole_and_not_all_zero(copies):
    with pytest.raises(rs.ParameterError):
        rs.max_of(STANDARD, copies=copies)
    with pytest.raises(rs.RocsymError):
        rs.min_of(STANDARD, copies=n).subs(n=copies)
