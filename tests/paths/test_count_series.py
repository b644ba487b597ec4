"""Closed forms for counts, against sums of SciPy's and mpmath's masses."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs

a, b, n, p, q, w = sp.symbols("a b n p q w")
R = sp.Rational
COUNTS = np.arange(600)
POINTS = [
    {a: 1.5, b: 2.25, n: 30, p: 0.4, w: 0.3},
    {a: 4, b: 4, n: 1, p: 0.5, w: 0.5},
    {a: 0.25, b: 1, n: 2, p: 0.875, w: 0.75},
]


def inflated(law):
    return rs.Mixture([(1, rs.Sample([0])), (3, law)])


def poisson(v, rate=a):
    return stats.poisson.pmf(COUNTS, v[rate])


LAWS = {
    "poisson": (rs.Poisson(a), poisson),
    "other poisson": (rs.Poisson(b), lambda v: poisson(v, b)),
    "shifted": (rs.Poisson(b) + 2, lambda v: stats.poisson.pmf(COUNTS - 2, v[b])),
    "binomial": (rs.Binomial(n, w), lambda v: stats.binom.pmf(COUNTS, v[n], v[w])),
    "forty trials": (rs.Binomial(40, w), lambda v: stats.binom.pmf(COUNTS, 40, v[w])),
    "polya": (rs.NegativeBinomial(b, w), lambda v: stats.nbinom.pmf(COUNTS, v[b], v[w])),
    "pascal": (rs.NegativeBinomial(5, w) + 5, lambda v: stats.nbinom.pmf(COUNTS - 5, 5, v[w])),
    "geometric": (rs.Geometric(p), lambda v: stats.geom.pmf(COUNTS, v[p])),
    "two successes": (rs.NegativeBinomial(2, p), lambda v: stats.nbinom.pmf(COUNTS, 2, v[p])),
    "inflated": (inflated(rs.Poisson(a)), lambda v: (3 * poisson(v) + (COUNTS == 0)) / 4),
    "truncated": (
        rs.truncated(rs.Poisson(a), 1, sp.oo),
        lambda v: poisson(v) * (COUNTS > 0) / -np.expm1(-v[a]),
    ),
}


def agrees(result, expected):
    assert result.form == "closed"
    for point in POINTS:
        value = result.subs({each: point[each] for each in result.symbols})
        assert float(value) == pytest.approx(expected(point), rel=1e-9, abs=1e-13)


def area(controls, cases):
    return cases @ (np.cumsum(controls) - controls / 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(
            (name, "geometric")
            for name in ("poisson", "shifted", "binomial", "polya", "inflated", "truncated")
        ),
        ("forty trials", "geometric"),
        ("binomial", "two successes"),
        ("poisson", "shifted"),
        ("inflated", "other poisson"),
    ],
)
def test_auc_in_both_orders(first, second):
    (one, f), (other, g) = LAWS[first], LAWS[second]
    agrees(rs.auc(rs.roc(one, other)), lambda v: area(f(v), g(v)))
    agrees(rs.auc(rs.roc(other, one)), lambda v: area(g(v), f(v)))
    if first != "forty trials":
        agrees(rs.auc(rs.roc(one, other, "lower")), lambda v: area(g(v), f(v)))


@pytest.mark.parametrize("name", ["poisson", "binomial", "polya", "truncated"])
def test_auc_against_an_exponential_is_a_generating_function(name):
    law, f = LAWS[name]
    agrees(rs.auc(rs.roc(law, rs.Exponential(p))), lambda v: f(v) @ np.exp(-v[p] * COUNTS))


@pytest.mark.parametrize("name", ["poisson", "shifted", "binomial", "polya", "pascal", "inflated"])
def test_gini_index(name):
    law, f = LAWS[name]
    distances = abs(COUNTS[:, None] - COUNTS)
    agrees(rs.gini(rs.lorenz_curve(law)), lambda v: f(v) @ distances @ f(v) / (2 * f(v) @ COUNTS))


@pytest.mark.parametrize("name", ["poisson", "binomial", "polya", "geometric"])
def test_pietra_index(name):
    law, f = LAWS[name]

    def expected(v):
        return f(v) @ abs(COUNTS / (f(v) @ COUNTS) - 1) / 2

    agrees(rs.youden(rs.lr_roc(law, rs.length_biased(law))), expected)
    agrees(rs.total_variation(law, rs.length_biased(law)), expected)


@pytest.mark.parametrize(("first", "second"), [("polya", "poisson"), ("geometric", "polya")])
def test_chance_of_a_tie(first, second):
    (one, f), (other, g) = LAWS[first], LAWS[second]
    agrees(rs.sum_of(one, -other).pdf(0), lambda v: f(v) @ g(v))


def test_a_divergence_that_is_a_bessel_function():
    (one, f), (other, g) = LAWS["poisson"], LAWS["polya"]
    agrees(rs.renyi_divergence(one, other, 2), lambda v: np.log(sum(f(v)[:100] ** 2 / g(v)[:100])))


@pytest.mark.parametrize("share", [0, 0.3, 0.5, 0.75, 1])
def test_lorenz_curve_of_a_geometric_law(share):
    law, f = LAWS["geometric"]
    curve = rs.lorenz_curve(law)(q)
    assert curve.form == "closed"
    for v in POINTS:
        expected = np.interp(share, np.cumsum(f(v)), np.cumsum(f(v) * COUNTS) * v[p])
        assert float(curve.subs({p: v[p], q: share})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("family", "size", "chance"),
    [
        (rs.Binomial, 10**5, R(3, 10)),
        (rs.Binomial, 10**9, R(1, 10**6)),
        (rs.NegativeBinomial, 10**5, R(3, 10)),
    ],
)
def test_gini_index_at_large_sizes(family, size, chance):
    """Half the mean difference is the sum of F (1 - F)."""
    with mpmath.workdps(45):
        s = mpmath.mpf(chance.p) / chance.q
        beta = -s / (1 - s) if family is rs.Binomial else 1 - s
        mean = size * abs(beta) / (1 - beta)
        reach = int(15 * mpmath.sqrt(mean / (1 - beta)))
        masses = [mpmath.mpf(1)]
        for k in range(int(mean) - reach, int(mean) + reach):
            masses.append(masses[-1] * (size * abs(beta) + beta * k) / (k + 1))
        expected = mpmath.fsum(f * (1 - f) for f in np.cumsum(masses) / mpmath.fsum(masses)) / mean
        found = rs.gini(rs.lorenz_curve(family(n, p))).subs({n: size, p: chance}).evalf(30)
        assert abs(found / expected - 1) < 1e-28


def test_a_series_with_large_parameters_is_summed_instead():
    tie = rs.sum_of(rs.NegativeBinomial(n, p), -rs.Poisson(a)).pdf(0).subs({n: 10**5, a: 10**5, p: 0.5})
    near = np.arange(90_000, 110_000)
    assert float(tie) == pytest.approx(stats.nbinom.pmf(near, 10**5, 0.5) @ stats.poisson.pmf(near, 10**5))


def test_the_steps_of_an_auc_give_its_argument():
    steps = str(rs.auc(rs.roc(rs.Geometric(R(2, 5)), rs.Poisson(3))).steps)
    assert "P(Y > X)" in steps
    assert "exponential series" in steps


@pytest.mark.parametrize("name", ["poisson", "binomial", "polya", "truncated"])
def test_a_series_that_starts_below_zero(name):
    law, f = LAWS[name]
    agrees(rs.expectation(law, 1 / (q + 1), q), lambda v: f(v) @ (1 / (COUNTS + 1)))
