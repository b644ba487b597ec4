"""Truncation, detection limits, rating scales and flat transforms."""

import pickle

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from tests.support.symbols import R, a, agrees, b, c, m, x

STANDARD = rs.Normal(0, 1)


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def area_of_masses(controls, cases):
    return np.dot(cases, np.cumsum(controls) - np.asarray(controls) / 2)


def test_a_truncation_far_out_keeps_its_digits():
    with mp.workdps(40):
        tail = [mp.ncdf(-mp.mpf(point)) for point in ("400", "400.001", "401")]
        expected = str((tail[0] - tail[1]) / (tail[0] - tail[2]))
    assert agrees(rs.truncated(STANDARD, 400, 401).cdf(400.001), expected)
    assert float(rs.truncated(STANDARD, -41, -40).quantile(0.3)) == pytest.approx(
        stats.truncnorm(-41, -40).ppf(0.3)
    )


def test_a_truncation_keeps_the_atoms_at_its_ends():
    assert rs.truncated(rs.Poisson(2), 1, 2).pdf(2).expr == R(1, 2)
    assert rs.truncated(rs.Poisson(2) / 2, 0.5, 1).pdf(1).expr == R(1, 2)
    mixed = rs.Mixture([(1, rs.Sample([0, 5])), (1, rs.Uniform(0, 4))])
    assert rs.truncated(mixed, 0, 2).cdf(1).expr == R(3, 4)


def test_the_divergence_of_censored_lifetimes_counts_the_events_that_are_seen():
    found = rs.kl_divergence(*(rs.censored(rs.Exponential(rate), 0, c) for rate in (a, b)))
    expected = (1 - sp.exp(-a * c)) * (sp.log(a / b) + b / a - 1)
    assert found.form == "closed"
    assert agrees(found.subs(a=2, b=3, c=R(1, 2)), expected.subs({a: 2, b: 3, c: R(1, 2)}))


def test_a_detection_limit_is_solved_for():
    limit = float(area(rs.censored(STANDARD, m), rs.censored(rs.Normal(1, 1), m)).solve(m, 0.7))
    ties = mp.ncdf(limit) * mp.ncdf(limit - 1) / 2
    assert ties + mp.quad(lambda t: mp.npdf(t, 1) * mp.ncdf(t), [limit, mp.inf]) == pytest.approx(0.7)


def test_the_curve_is_straight_past_a_detection_limit():
    curve = rs.roc(*(rs.censored(rs.Exponential(rate), 0, c) for rate in (a, b)))
    assert len(curve(sp.Symbol("q")).expr.args) == 2
    assert agrees(curve(0.1).subs(a=2, b=1, c=1), sp.E / 10)


def test_a_value_on_a_cut_goes_below_it():
    found = area(*(rs.binned(rs.Poisson(rate), [a, b]) for rate in (2, 3))).subs(a=1, b=3)
    masses = [np.diff(stats.poisson(rate).cdf([-1, 1, 3, np.inf])) for rate in (2, 3)]
    assert float(found) == pytest.approx(area_of_masses(*masses))
    assert rs.binned(rs.Uniform(0, 4), [-1, 1, 1, 9]).support == sp.FiniteSet(1, 3)


@pytest.mark.parametrize(
    ("made", "in_numpy"),
    [
        (lambda law: rs.truncated(law, -1, 0.5), lambda v: v[(v >= -1) & (v <= 0.5)]),
        (lambda law: rs.censored(law, -1, 0.5), lambda v: np.clip(v, -1, 0.5)),
        (lambda law: rs.binned(law, [-1, 0.5]), lambda v: np.searchsorted([-1, 0.5], v)),
        (lambda law: rs.transform(law, sp.Min(x, 1), x), lambda v: np.minimum(v, 1)),
        (lambda law: rs.transform(law, sp.sign(x), x), np.sign),
    ],
)
def test_a_long_sample_stays_a_sample(made, in_numpy):
    values = np.append(np.random.default_rng(0).normal(size=5000), [-1, 0, 0.5, 1])
    assert made(rs.Sample(values)) == rs.Sample(in_numpy(values))


def test_a_flat_stretch_is_an_atom():
    dead_zone = rs.transform(rs.Uniform(-2, 2), sp.Piecewise((x + 1, x < -1), (0, x < 1), (x - 1, True)), x)
    assert [dead_zone.pdf(0).expr, dead_zone.cdf(0.5).expr] == [R(1, 2), R(7, 8)]
    excess = rs.transform(rs.Poisson(2), sp.Max(x - 3, 0), x)
    assert float(excess.pdf(0)) == pytest.approx(stats.poisson(2).cdf(3))
    assert float(excess.pdf(2)) == pytest.approx(stats.poisson(2).pmf(5))


def test_a_rounded_density_is_a_count():
    assert area(rs.transform(rs.Exponential(sp.log(2)), sp.ceiling(x), x), rs.Geometric(0.5)).expr == R(1, 2)
    rounded = [rs.transform(rs.Normal(mean, 1), sp.floor(x + R(1, 2)), x) for mean in (0, 1)]
    masses = [-np.diff(stats.norm(mean).sf(np.arange(-6.5, 9))) for mean in (0, 1)]
    assert float(area(*rounded)) == pytest.approx(area_of_masses(*masses))
    assert float(rs.kl_divergence(*rounded)) == pytest.approx(stats.entropy(*masses))
    shifted = area(rounded[0], rs.transform(rs.Normal(a, 1), sp.floor(x + R(1, 2)), x))
    assert float(shifted.limit(a, 0)) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (lambda: rs.truncated(rs.Uniform(0, 1), 2, 3), "no mass from 2 to 3"),
        (lambda: rs.truncated(rs.Poisson(1), 0.2, 0.8), "no mass"),
        (lambda: rs.truncated(rs.Sample([1, 2]), 3), "no mass"),
        (lambda: rs.truncated(STANDARD, float("nan")), "low"),
        (lambda: rs.censored(STANDARD, 2, 1), "low must lie below high"),
        (lambda: rs.binned(STANDARD, [0, 2, 1]), r"cuts\[1\] must lie below cuts\[2\]"),
        (lambda: rs.binned(STANDARD, 3), "must be a list"),
        (lambda: rs.binned(STANDARD, [a, b]).subs(a=2, b=1), "a < b"),
        (lambda: rs.censored(rs.Independent(STANDARD, STANDARD), 0), "one marker"),
    ],
)
def test_bad_input(made, message):
    with pytest.raises(rs.RocsymError, match=message):
        made()


def test_they_print_as_typed_and_survive_pickling():
    law = rs.binned(rs.censored(rs.truncated(rs.Poisson(a), 1), high=9), [2, 4])
    assert repr(law) == "binned(censored(truncated(Poisson(rate=a), 1, ∞), -∞, 9), [2, 4])"
    assert pickle.loads(pickle.dumps(law)) == law
