"""Integrals, roots, sums and sample curves on arrays, against SciPy's own routines and mpmath."""

import pickle
import shutil
import subprocess

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, special, stats
from sklearn.metrics import roc_curve

import rocsym as rs
from rocsym.codegen import function as compiling
from tests.support.symbols import a, b, k, m, s, u

N = rs.Normal
TWO = rs.Mixture([(1, N(0, 1)), (1, N(2, 1))])
LABELS, SCORES = np.arange(600) % 2, np.random.default_rng(0).normal(np.arange(600) % 2).round(1)


def mean(law, function):
    return integrate.quad(lambda p: function(law.ppf(p)), 0, 1, epsabs=0, epsrel=1e-11)[0]


def _two_normals(m, q):
    cut = optimize.brentq(
        lambda t: np.log((special.ndtr(-t) + special.ndtr(2 - t)) / 2 / q), -20, 30, xtol=1e-15
    )
    return special.ndtr(m - cut)


def _counts(a, b):
    values = np.arange(3000)
    return stats.poisson.pmf(values, a) @ (
        stats.nbinom.sf(values, b, 0.25) + stats.nbinom.pmf(values, b, 0.25) / 2
    )


def _count_curve(a, q):
    values = np.arange(3000, -2, -1)
    return np.interp(q, stats.poisson.sf(values, a), stats.poisson.sf(values, a + 2))


def _logistic_area(m):
    return mean(stats.norm(), stats.logistic(m).sf)


# The result, its points by the symbols' names, and the value at one of them.
CASES = {
    "half line": (
        lambda: rs.auc(rs.roc(rs.Frechet(k, 1), rs.LogNormal(m, 1))),
        {"k": [0.05, 2, 300], "m": [1, -2, 0.3]},
        lambda k, m: mean(stats.norm(m), lambda y: np.exp(-np.exp(min(-k * y, 700)))),
    ),
    "narrow peak": (
        lambda: rs.auc(rs.roc(N(m, s), rs.Logistic(0, 1))),
        {"m": [1, 30, -3], "s": [1e-5, 1e-3, 2]},
        lambda m, s: mean(stats.norm(), lambda z: special.expit(-m - s * z)),
    ),
    "far tail": (
        lambda: rs.auc(rs.roc(N(m, 1), rs.Logistic(0, 1))),
        {"m": [60, 400]},
        lambda m: np.exp(0.5 - m),
    ),
    "singular ends": (
        lambda: rs.auc(rs.roc(rs.Beta(a, b), rs.Kumaraswamy(a + 1, b))),
        {"a": [0.1, 2], "b": [0.1, 30]},
        lambda a, b: mean(
            stats.uniform(),
            lambda p: (
                (-np.expm1((a + 1) * np.log1p(-special.betainccinv(b, a, p)))) ** b
                if p > 0.5
                else (1 - special.betaincinv(a, b, p) ** (a + 1)) ** b
            ),
        ),
    ),
    "root": (lambda: rs.roc(TWO, N(m, 1)), {"m": [3, 3, -1], "q": [1e-90, 0.5, 0.99]}, _two_normals),
    "root of an integral": (
        lambda: rs.auc(rs.roc(N(0, 1), rs.Logistic(m, 1))).solve(m, u),
        {"u": [0.6, 0.95]},
        lambda u: optimize.brentq(lambda m: _logistic_area(m) - u, 0, 9, xtol=1e-13),
    ),
    "sum": (
        lambda: rs.auc(rs.roc(rs.Poisson(a), rs.NegativeBinomial(b, 0.25))),
        {"a": [0.5, 900], "b": [2.5, 280]},
        _counts,
    ),
    "curve of counts": (
        lambda: rs.roc(rs.Poisson(a), rs.Poisson(a + 2)),
        {"a": [3, 700], "q": [1e-12, 0.4]},
        _count_curve,
    ),
    "two betas": (
        lambda: rs.auc(rs.roc(rs.Beta(a, 2.5), rs.Beta(1.5, b))),
        {"a": [0.7, 3.3], "b": [1.2, 0.6]},
        lambda a, b: mean(stats.beta(a, 2.5), stats.beta(1.5, b).sf),
    ),
    "sample": (
        lambda: rs.roc_from_scores(LABELS, SCORES),
        {"q": [0.001, 0.3333, 0.98765]},
        lambda q: np.interp(q, *roc_curve(LABELS, SCORES)[:2]),
    ),
}


def _in_r(result, points, folder):
    call = ", ".join(f"{name} = c({', '.join(map(repr, column))})" for name, column in points.items())
    (folder / "code.R").write_text(f'{result.to_code("r")}\ncat(sprintf("%.17g", formula({call})))\n')
    run = subprocess.run(["Rscript", folder / "code.R"], capture_output=True, text=True, timeout=120)
    assert not run.returncode, run.stderr
    return list(map(float, run.stdout.split()))


@pytest.mark.parametrize("name", CASES)
def test_every_back_end(name, monkeypatch, tmp_path):
    derive, points, reference = CASES[name]
    result, rows = derive(), zip(*points.values(), strict=True)
    expected = pytest.approx(
        [reference(**dict(zip(points, row, strict=True))) for row in rows], rel=1e-9, abs=0
    )
    monkeypatch.setattr(compiling, "_MOST_BY_ALGEBRA", 0)
    assert pickle.loads(pickle.dumps(result.to_function()))(**points) == expected
    exec(result.to_code(), scope := {})
    assert scope["formula"](**points) == expected
    if shutil.which("Rscript"):
        assert _in_r(result, points, tmp_path) == expected


def test_a_point_that_fails_is_exact_or_an_error(monkeypatch):
    area = rs.auc(rs.roc(N(m, s), rs.Logistic(m + s, 2 * s)))
    beyond_doubles = {"m": 1e12, "s": 1e-3}
    assert area.to_function()(**beyond_doubles) == pytest.approx(
        mean(stats.norm(), stats.logistic(1, 2).sf), rel=1e-9
    )
    exec(area.to_code(), scope := {})
    with pytest.raises(ValueError, match="nine sure digits"):
        scope["formula"](**beyond_doubles)
    monkeypatch.setattr(compiling, "_MOST_BY_ALGEBRA", 2)
    with pytest.raises(rs.PrecisionError, match="3 of these points"):
        area.to_function()(m=1e12, s=[1e-3, 2e-3, 3e-3])


def test_arrays_broadcast_across_chunks_and_reach_the_ends(monkeypatch):
    monkeypatch.setattr(compiling, "_CHUNK", 500)
    shifts, cuts = np.linspace(-1, 3, 1100)[:, None], np.array([np.inf, 2, -np.inf])
    values = rs.roc(TWO, N(m, 1)).to_function()((special.ndtr(-cuts) + special.ndtr(2 - cuts)) / 2, shifts)
    assert values == pytest.approx(special.ndtr(shifts - cuts), rel=1e-9)


def test_a_curve_takes_an_array():
    assert rs.roc(rs.Exponential(2), rs.Exponential(1))([[0, 0.25], [0.04, 1]]) == pytest.approx(
        np.array([[0, 0.5], [0.2, 1]])
    )
    with pytest.raises(rs.ParameterError, match="needs numbers for m"):
        rs.roc(N(0, 1), N(m, 1))(np.array([0.5]))
    with pytest.raises(rs.ConditionError):
        rs.roc(N(0, 1), N(1, 1))([0.5, 2])


def test_the_functions_of_a_sample():
    law, x = rs.Sample(SCORES), sp.Symbol("x")
    points, shares = np.array([-9, 0, 0.05, 0.1, 9]), np.array([0.001, 0.5, 0.777, 1])
    assert law.cdf(x).to_function()(points) == pytest.approx(np.mean(points[:, None] >= SCORES, axis=1))
    assert law.sf(x).to_function()(points) == pytest.approx(np.mean(points[:, None] < SCORES, axis=1))
    assert law.quantile(x).to_function()(shares) == pytest.approx(
        np.quantile(SCORES, shares, method="inverted_cdf")
    )


def test_a_correlation_next_to_minus_one_keeps_its_digits():
    from rocsym.special import BivariateNormalCDF

    orthant = rs.Result(BivariateNormalCDF(m, 0, -s / sp.sqrt(1 + s**2))).to_function()
    assert orthant(m=0, s=1e7) == pytest.approx(float(mpmath.atan(1e-7) / 2 / mpmath.pi), rel=1e-9)


@pytest.mark.parametrize("background", [0, 1])
@pytest.mark.parametrize("power", [2, 4])
def test_a_narrow_peak_of_ones_own_is_not_missed(power, background):
    x = sp.Symbol("x")
    result = rs.expectation(rs.Logistic(0, 1), background + sp.exp(-(((x - m) / s) ** power)), x)
    for centre, width in ((0.33, 1e-3), (100, 0.1)):
        peak = integrate.quad(
            lambda z: np.exp(-(z**power)) * stats.logistic.pdf(centre + width * z),  # noqa: B023
            -8,
            8,
            epsabs=0,
        )
        expected = pytest.approx(background + width * peak[0], rel=1e-9, abs=0)
        assert result.to_function()(m=centre, s=width) == expected


def test_a_narrow_weight_along_a_curve_is_not_missed():
    v = sp.Symbol("v")
    result = rs.curve_integral(rs.roc(N(0, 1), N(1, 1)), v * (1 + sp.exp(-((u - 0.3) ** 2) / s**2)), u, v)
    peak = integrate.quad(lambda z: np.exp(-z * z) * special.ndtr(1 + special.ndtri(0.3 + z / 1000)), -8, 8)
    assert result.to_function()(s=1e-3) == pytest.approx(special.ndtr(0.5**0.5) + peak[0] / 1000, rel=1e-9)
    with pytest.raises(rs.ParameterError, match="narrow peak"):
        result.to_code()


def test_source_next_to_a_branch_point_and_at_the_end_of_a_range():
    exec(rs.auc(rs.roc(rs.Lomax(2, 1), rs.Lomax(b, s))).to_code(), scope := {})
    tails = lambda y: 2 * mpmath.exp(y) * (1 + mpmath.exp(y)) ** -3 * (1 + mpmath.exp(y) * 1e15) ** -0.05  # noqa: E731
    assert scope["formula"](0.05, 1e-15) == pytest.approx(
        float(mpmath.quad(tails, range(-50, 30, 5))), rel=1e-9
    )
    exec(rs.auc(rs.roc(N(0, 1), rs.Logistic(m, 1)), fpr=(0, u)).to_code(), scope)
    assert scope["formula"](m=1, u=1) == pytest.approx(_logistic_area(1), rel=1e-9)


def test_a_sum_without_a_bound_is_refused_as_source():
    with pytest.raises(rs.ParameterError, match="without a bound"):
        rs.entropy(rs.Poisson(a)).to_code()


def test_a_curve_pickles_after_an_array():
    (curve := rs.roc(rs.Exponential(2), rs.Exponential(1)))([0.1])
    assert pickle.loads(pickle.dumps(curve))([0.25]) == pytest.approx([0.5])


def test_a_ratio_curve_with_many_turns_takes_an_array():
    edges = np.linspace(-20, 20, 400_001)
    masses = np.diff([(stats.norm.cdf(edges) + stats.norm.cdf(edges, 2)) / 2, stats.norm.cdf(edges, 1.2, 2)])
    order, rates = np.argsort(np.arctan2(*masses)), np.array([[0.01, 0.3], [0.77, 1]])
    expected = np.interp(rates, *masses[:, order].cumsum(1))
    curve = rs.lr_roc(TWO, N(1.2, 2))
    assert curve(rates) == pytest.approx(expected, abs=1e-7)
    assert pickle.loads(pickle.dumps(curve.to_function()))(q=0.3) == pytest.approx(
        float(curve(0.3)), rel=1e-9
    )
    with pytest.raises(rs.ConditionError):
        curve([0.5, 2])


def test_a_symbol_that_has_cancelled_is_not_needed():
    area = rs.auc(rs.roc(rs.Lomax(a, b), rs.Lomax(k, 2 * b)))
    expected = mean(stats.lomax(2), stats.lomax(3, scale=2).sf)
    assert area.to_function()(a=2, k=3) == pytest.approx(expected, rel=1e-9)
