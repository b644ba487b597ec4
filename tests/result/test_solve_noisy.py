"""Models with noise and a detection limit, against SciPy's root finder on a quadrature of SciPy's own laws."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats

import rocsym as rs
from rocsym.algebra.cases import explore
from rocsym.algebra.variables import X
from rocsym.paths.definition import everywhere

m, x = sp.symbols("m x")
NOISE, LIMIT = 0.3, 0.4


def measured(law, noise=None):
    return rs.censored(rs.sum_of(law, noise or rs.Normal(0, NOISE)), low=LIMIT)


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def panels(ends):
    nodes, weights = np.polynomial.legendre.leggauss(16)
    halves = np.diff(ends)[:, None] / 2
    return (np.array(ends)[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()


def scipy_area(controls, cases):
    def values(law):
        if hasattr(law.dist, "pmf"):
            return np.arange(60), law.pmf(np.arange(60))
        z, weights = panels(np.linspace(-7, 7, 50))
        return law.ppf(stats.norm.cdf(z)), weights * stats.norm.pdf(z)

    (first, p), (second, q), noise = values(controls), values(cases), stats.norm(0, NOISE)
    t, weights = panels(np.linspace(LIMIT, 25, 20))
    tied = noise.cdf(LIMIT - first) @ p * (1 - noise.cdf(LIMIT - second) @ q / 2)
    return tied + weights @ (noise.pdf(t[:, None] - first) @ p * (noise.sf(t[:, None] - second) @ q))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda m: rs.Exponential(1 / sp.S(m)), lambda m: stats.expon(scale=m)),
        (lambda m: rs.Weibull(shape=1.5, scale=m), lambda m: stats.weibull_min(1.5, scale=m)),
        (rs.Poisson, stats.poisson),
    ],
    ids=["closed", "double integral", "counts"],
)
def test_a_noisy_model_needs_no_range(ours, theirs):
    expected = optimize.brentq(lambda at: scipy_area(theirs(1), theirs(at)) - 0.8, 1, 6, xtol=1e-9)
    found = area(measured(ours(1)), measured(ours(m))).solve(m, 0.8)
    assert float(found.evalf(7)) == pytest.approx(expected, rel=1e-6)


def test_the_order_passes_through_a_transform_and_a_removable_singularity():
    laws = rs.Gamma(2, rate=1), rs.Gamma(3, scale=m)
    logs = (rs.transform(measured(law, rs.Laplace(0, 0.3)), sp.log(x), x) for law in laws)
    root = float(area(*logs).solve(m, 0.85).evalf(8))
    rng = np.random.default_rng(1)
    controls, cases = (
        np.maximum(rng.gamma(shape, scale, 10**6) + rng.laplace(0, 0.3, 10**6), LIMIT)
        for shape, scale in ((2, 1), (3, root))
    )
    assert (1 + np.sign(cases - controls).mean()) / 2 == pytest.approx(0.85, abs=2e-3)


def test_uniform_noise_whose_density_has_a_kink_above_the_limit():
    laws = (measured(rs.Gamma(2, scale=scale), rs.Uniform(-0.5, 0.5)) for scale in (1, m))
    rng = np.random.default_rng(2)
    controls, cases = (
        np.maximum(rng.gamma(2, scale, 10**6) + rng.uniform(-0.5, 0.5, 10**6), LIMIT) for scale in (1, 3)
    )
    expected = (1 + np.sign(cases - controls).mean()) / 2
    assert float(area(*laws).subs(m=3)) == pytest.approx(expected, abs=2e-3)


def test_a_target_on_a_stretch_under_the_limit_is_an_error():
    noise = rs.Uniform(-0.25, 0.25)
    with pytest.raises(rs.ConditionError, match="all of"):
        area(measured(rs.Uniform(-2, -1), noise), measured(rs.Uniform(0, 1) + m, noise)).solve(m, 0.5)


def test_a_truncated_sum_as_one_formula_on_the_whole_line():
    law = rs.truncated(rs.sum_of(rs.Exponential(1), rs.Uniform(-0.5, 0.5)), low=LIMIT)
    (case,) = explore(lambda: everywhere(law.density_at, X), ())
    mass = 1 - integrate.quad(stats.expon.cdf, 0, LIMIT + 0.5)[0]
    assert float(case.value.subs(X, 2)) == pytest.approx((np.exp(-1.5) - np.exp(-2.5)) / mass)
