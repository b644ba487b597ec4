"""The delta method and the Fisher information, against textbook matrices and a simulation."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import rocsym as rs

a, b, c, n, w, x = sp.symbols("a b c n w x")
N, E = rs.Normal, rs.Exponential
A, B = 2.5, 0.4
G, PI2 = np.euler_gamma, np.pi**2


def trigamma(value):
    return special.polygamma(1, value)


def by_scores(log_density, mean):
    """The information from central differences of a log density in its two parameters."""

    def entry(i, j):
        def product(point):
            scores = [
                (log_density(point, *np.add((A, B), h)) - log_density(point, *np.subtract((A, B), h))) / 2e-5
                for h in 1e-5 * np.eye(2)
            ]
            return np.exp(log_density(point, A, B)) * scores[i] * scores[j]

        return mean(product)

    return [[entry(i, j) for j in range(2)] for i in range(2)]


def on_counts(term):
    return term(np.arange(200)).sum()


def on_the_line(term):
    return integrate.quad(term, -12, 15)[0]


INFORMATION = {
    "normal": (N(a, b), lambda: np.diag([1, 2]) / B**2),
    "Laplace": (rs.Laplace(a, b), lambda: np.eye(2) / B**2),
    "logistic": (rs.Logistic(a, b), lambda: np.diag([1 / 3, (3 + PI2) / 9]) / B**2),
    "gamma": (rs.Gamma(a, rate=b), lambda: [[trigamma(A), -1 / B], [-1 / B, A / B**2]]),
    "beta": (rs.Beta(a, b), lambda: np.diag(trigamma([A, B])) - trigamma(A + B)),
    "Weibull": (
        rs.Weibull(a, b),
        lambda: [[((1 - G) ** 2 + PI2 / 6) / A**2, (G - 1) / B], [(G - 1) / B, (A / B) ** 2]],
    ),
    "Poisson and binomial": (
        rs.Independent(rs.Poisson(a), rs.Binomial(7, b)),
        lambda: np.diag([1 / A, 7 / (B * (1 - B))]),
    ),
    "negative binomial": (rs.NegativeBinomial(a, b), lambda: by_scores(stats.nbinom.logpmf, on_counts)),
    "correlated normals": (
        rs.MultivariateNormal([a, a], [[1, b], [b, 1]]),
        lambda: np.diag([2 / (1 + B), (1 + B**2) / (1 - B**2) ** 2]),
    ),
    "an atom beside a density": (
        rs.Mixture([(b, rs.Sample([0])), (1 - b, E(a))]),
        lambda: np.diag([(1 - B) / A**2, 1 / (B * (1 - B))]),
    ),
    "zero inflation": (
        rs.Mixture([(b, rs.Sample([0])), (1 - b, rs.Poisson(a))]),
        lambda: by_scores(
            lambda k, a, b: np.log(b * (k == 0) + (1 - b) * stats.poisson.pmf(k, a) + 1e-300), on_counts
        ),
    ),
    "a mixture of counts": (
        rs.Mixture([(b, rs.Geometric(0.5)), (1 - b, rs.Poisson(a))]),
        lambda: by_scores(
            lambda k, a, b: np.log(b * stats.geom.pmf(k, 0.5) + (1 - b) * stats.poisson.pmf(k, a)), on_counts
        ),
    ),
    "a mixture of densities": (
        rs.Mixture([(b, N(0, 1)), (1 - b, N(a, 1))]),
        lambda: by_scores(
            lambda t, a, b: np.log(b * stats.norm.pdf(t) + (1 - b) * stats.norm.pdf(t, a)), on_the_line
        ),
    ),
}


@pytest.mark.parametrize("name", INFORMATION)
def test_the_inverse_information(name):
    law, information = INFORMATION[name]
    gradient = np.array([B, A])
    variance = rs.mle_variance(a * b, [(law, n)]).subs(a=A, b=B, n=10)
    assert float(variance.evalf(8)) == pytest.approx(gradient @ np.linalg.solve(information(), gradient) / 10)


def test_samples_add_their_information_and_other_symbols_are_known():
    variance = rs.mle_variance(c * b, [(N(0, b), n), (N(a, b), 3)])
    assert sp.simplify(variance.expr - c**2 * b**2 / (2 * (n + 3))) == 0
    assert "n > 0" in map(str, variance.conditions)


def test_a_matrix_that_is_too_long_to_multiply_out():
    law = rs.Mixture([(w, rs.Binomial(4, a)), (1 - w, rs.Binomial(4, b))])
    variance, at = rs.mle_variance(a, [(law, 1)]), {a: 0.2, b: 0.7, w: 0.5}
    masses = sp.Matrix(
        [
            sp.binomial(4, k) * (w * a**k * (1 - a) ** (4 - k) + (1 - w) * b**k * (1 - b) ** (4 - k))
            for k in range(5)
        ]
    )
    slopes = masses.jacobian([a, b, w]).subs(at)
    information = slopes.T * sp.diag(*masses.subs(at)).inv() * slopes
    assert float(variance.subs(at)) == pytest.approx(float(information.inv()[0, 0]))
    with pytest.raises(rs.ConditionError, match="singular"):
        variance.subs(at | {b: 0.2})


def test_a_kink_that_moves_and_a_namesake():
    mode = sp.Symbol("c", positive=True)
    assert rs.mle_variance(mode, [(rs.Triangular(0, c, 1), 1)]).expr == mode * (1 - mode)


def test_both_variances_against_a_simulation():
    random, runs = np.random.default_rng(1), 4000
    controls, cases = random.normal(0, 1, (runs, 300)), random.normal(1, 2, (runs, 200))
    estimates = np.array([cases.mean(1), cases.std(1), controls.mean(1), controls.std(1)])
    simulated = special.ndtr((estimates[0] - estimates[2]) / np.hypot(estimates[1], estimates[3])).var()
    area, at = rs.auc(rs.roc(N(c, w), N(a, b))), {a: 1, b: 2, c: 0, w: 1}
    by_information = rs.mle_variance(area, [(N(c, w), 300), (N(a, b), 200)])
    by_covariance = rs.delta_variance(area, [a, b, c, w], np.cov(estimates))
    assert float(by_information.subs(at)) == pytest.approx(simulated, rel=0.07)
    assert float(by_covariance.subs(at)) == pytest.approx(simulated, rel=0.02)


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        (rs.Uniform(0, a), "support .* depends on a"),
        (rs.Pareto(b, a), "support .* depends on a"),
        (rs.Mixture([(1, rs.Sample([a])), (1, N(0, 1))]), "support .* depends on a"),
        (rs.Mixture([(1, rs.Uniform(0, a)), (1, N(0, 1))]), "jump"),
        (rs.Binomial(a, b), "whole number"),
        (N(a + b, 1), "singular.*cannot tell b from a"),
        (rs.Mixture([(1, N(0, 1)), (1, N(a * b, 1))]), "singular"),
        (rs.Mixture([(a, rs.Poisson(1)), (b, rs.Poisson(3))]), "singular"),
        (rs.from_pdf(sp.exp(-sp.sqrt(abs(x - a))) / 4, x, (-sp.oo, sp.oo)), "infinite"),
        (N(0, 1), "no symbols"),
    ],
)
def test_irregular_models_are_refused(law, cause):
    with pytest.raises(rs.RocsymError, match=cause):
        rs.mle_variance(a, [(law, 10)])


@pytest.mark.parametrize(("law", "cause"), [(N(a**3, 1), "singular"), (rs.Poisson(a), "a > 0")])
def test_irregular_points_are_left_out(law, cause):
    with pytest.raises(rs.ConditionError, match=cause):
        rs.mle_variance(a**3, [(law, 10)]).subs(a=0)


@pytest.mark.parametrize("kind", [list, np.array, sp.Matrix])
def test_a_covariance_may_be_singular_and_of_any_kind(kind):
    assert sp.expand(rs.delta_variance(a * b, [a, "b"], kind([[1, 2], [2, 4]])).expr - (2 * a + b) ** 2) == 0


def test_a_symbolic_covariance_brings_conditions():
    assert rs.delta_variance(a**2, a, w).expr == 4 * a**2 * w
    with pytest.raises(rs.ConditionError, match="semidefinite"):
        rs.delta_variance(a * b, [a, b], [[1, w], [w, 1]]).subs(w=2)


@pytest.mark.parametrize(
    ("symbols", "covariance", "cause"),
    [
        ([a, b], np.eye(3), "3 by 3, but there are 2 symbols"),
        ([a, b], [[1, 0], [1, 2]], "symmetric"),
        ([a, b], [[1, 2], [2, 1]], "semidefinite"),
        ([a, b], [[0, 1], [1, 9]], "semidefinite"),
        (a, -1, "semidefinite"),
        ([a, a], np.eye(2), "once"),
        ({a, b}, np.eye(2), "as a list"),
    ],
)
def test_a_bad_covariance_is_refused(symbols, covariance, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.delta_variance(a * b, symbols, covariance)
