"""Many copies of the same markers."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import signal, stats

import rocsym as rs
from rocsym import Independent, Normal

n, epsilon = sp.symbols("n epsilon")


def rounds(controls, cases, copies):
    return Independent(controls, copies=copies), Independent(cases, copies=copies)


def delta(controls, cases, level):
    return np.maximum(cases - np.exp(level) * controls, 0).sum()


def test_divergences_multiply():
    pair = rs.Laplace(0, 1), rs.Logistic(1, 1)
    assert float(rs.kl_divergence(*rounds(*pair, 1000))) == pytest.approx(
        1000 * float(rs.kl_divergence(*pair))
    )
    order_two = rs.renyi_divergence(*rounds(rs.Bernoulli(0.5), rs.Bernoulli(0.25), n), 2)
    assert float(order_two.subs(n=7)) == pytest.approx(7 * np.log(0.25 / 0.75 + 0.25 / 0.25))


@pytest.mark.parametrize(
    ("controls", "cases", "area"),
    [
        (Normal(0, 10), Normal(1, 10), stats.norm.cdf(np.sqrt(1.5))),
        (rs.Exponential(1.1), rs.Exponential(1), stats.f.cdf(1.1, 600, 600)),
        (rs.Poisson(1), rs.Poisson(1.1), stats.skellam.sf([-1, 0], 330, 300).mean()),
        (rs.Uniform(0, 100), rs.Uniform(0, 101), 1 - 1.01**-300 / 2),
    ],
)
def test_closed_areas(controls, cases, area):
    for copies in (300, n):
        found = rs.auc(rs.lr_roc(*rounds(controls, cases, copies)))
        assert float(found.subs(n=300) if copies == n else found) == pytest.approx(area)


def test_one_case_among_many():
    cases = Independent(Independent(Normal(0, 1), copies=999), Normal(1, 1))
    assert float(rs.auc(rs.lr_roc(Independent(Normal(0, 1), copies=1000), cases))) == pytest.approx(
        stats.norm.cdf(0.5**0.5)
    )
    assert pickle.loads(pickle.dumps(cases)) == cases


@pytest.mark.parametrize("others", [0, 1])
def test_randomised_response(others):
    weights = [[11, 10, *[10] * others], [10, 11, *[10] * others]]
    laws = rounds(*(rs.Categorical(dict(enumerate(each))) for each in weights), 300)
    level = float(rs.privacy_delta(*laws, epsilon=epsilon).solve(epsilon, equals=1e-5))
    masses = np.polynomial.polynomial.polypow(np.array([11, 10 * others, 10]) / sum(weights[0]), 300)
    assert delta(masses, masses[::-1], level) == pytest.approx(1e-5)


def test_rounds_of_the_laplace_mechanism():
    # The log ratio is -0.1 or 0.1 outside (0, 1), and linear inside.
    edges = np.r_[-np.inf, (np.arange(200) + 0.5) / 200, np.inf]
    masses = np.diff(stats.laplace.cdf(edges, scale=10))
    total = np.ones(1)
    for _ in range(100):
        total = signal.fftconvolve(total, masses)
    found = rs.privacy_delta(*rounds(rs.Laplace(0, 10), rs.Laplace(1, 10), 100), epsilon=1)
    assert float(found.evalf(4)) == pytest.approx(delta(total, total[::-1], 1), rel=5e-4)
    with pytest.raises(rs.PrecisionError, match="fewer digits"):
        found.evalf(20)


@pytest.mark.parametrize("copies", [0, 1.5, -1, float("nan")])
def test_copies_must_be_whole(copies):
    with pytest.raises(rs.ParameterError, match="copies"):
        Independent(Normal(0, 1), copies=copies)


def test_a_symbol_needs_a_closed_sum():
    with pytest.raises(rs.RocsymError, match="must be a number"):
        rs.auc(rs.lr_roc(*rounds(rs.Laplace(0, 1), rs.Laplace(1, 1), n)))
