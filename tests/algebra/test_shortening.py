"""Formulas come out as they are usually written, and every rewrite keeps the value."""

import random

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

import rocsym as rs
from rocsym.algebra.cases import explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.shortening import shortened
from rocsym.algebra.tidy import tidy
from rocsym.special import BetaI, BivariateNormalCDF, NormalCDF, OwenT

a, b, d, k, n, q = SYMBOLS = sp.symbols("a b d k n q", positive=True)
m, x = sp.symbols("m x", real=True)
HALF, Phi = sp.S.Half, NormalCDF
IN_MPMATH = [
    {"NormalCDF": mp.ncdf, "BetaI": lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True)},
    "mpmath",
]


def value(expr, point):
    plain = expr.replace(Phi, sp.Function("NormalCDF")).replace(BetaI, sp.Function("BetaI"))
    with mp.workdps(60):
        return sp.lambdify(list(point), plain, IN_MPMATH)(
            *(mp.mpf(each.p) / each.q for each in point.values())
        )


def logistic_shift():
    return rs.roc(rs.Logistic(0, 1), rs.Logistic(d, 1))


def gini(law):
    return rs.gini(rs.lorenz_curve(law))


TEXTBOOK = {
    "logistic Youden": (lambda: rs.youden(logistic_shift()), sp.tanh(d / 4)),
    "logistic dinegentropy": (
        lambda: rs.dinegentropy(logistic_shift(), base=sp.E),
        2 * d * sp.coth(d / 2) - 4,
    ),
    "Youden for two logistic centres": (
        lambda: rs.youden(rs.roc(rs.Logistic(a, k), rs.Logistic(b, k))),
        sp.tanh((b - a) / (4 * k)),
    ),
    "Rayleigh dinegentropy": (
        lambda: rs.dinegentropy(rs.roc(rs.Rayleigh(a), rs.Rayleigh(b)), base=sp.E),
        (a / b - b / a) ** 2,
    ),
    "Rayleigh cut-off": (
        lambda: rs.best_threshold(rs.roc(rs.Rayleigh(a), rs.Rayleigh(b))),
        2 * a * b * sp.sqrt(sp.log(b / a) / (b**2 - a**2)),
    ),
    "log-logistic cut-off": (
        lambda: rs.best_threshold(rs.roc(rs.LogLogistic(k, a), rs.LogLogistic(k, b))),
        sp.sqrt(a * b),
    ),
    "proper binormal AUC": (
        lambda: rs.auc(rs.lr_roc(rs.Normal(0, 1), rs.Normal(0, b))),
        1 - 2 * sp.atan(1 / b) / sp.pi,
    ),
    "Lomax partial AUC": (
        lambda: rs.auc(rs.roc(rs.Lomax(k, a), rs.Lomax(k, b)), fpr=(0, q)),
        (b / a) ** k * q**2 / 2 * sp.hyper([k, 2 * k], [2 * k + 1], (a - b) / a * q ** (1 / k)),
    ),
    "beta Gini": (lambda: gini(rs.Beta(a, b)), 2 * sp.beta(2 * a, 2 * b) / (a * sp.beta(a, b) ** 2)),
    "beta prime Gini": (
        lambda: gini(rs.BetaPrime(a, b)),
        2 * sp.beta(2 * a, 2 * b - 1) / (a * sp.beta(a, b) ** 2),
    ),
    "Topp-Leone Gini": (
        lambda: gini(rs.from_cdf((x * (2 - x)) ** a, x, support=(0, 1))),
        a * (sp.beta(a, 3 * HALF) - 2 * sp.beta(2 * a, 3 * HALF)) / (1 - a * sp.beta(a, 3 * HALF)),
    ),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_formula_is_right_and_about_as_short_as_in_print(name):
    derive, usual = TEXTBOOK[name]
    result = derive()
    cases = [each.expr for each in result.expr.args] if result.expr.is_Piecewise else [result.expr]
    assert max(map(sp.count_ops, cases)) <= 1.25 * sp.count_ops(usual) + 2
    for numbers in ("3/2 7/3 6/5 5/2 1 1/10", "1 2 1 1 1 1/2"):
        point = dict(zip(SYMBOLS, map(sp.Rational, numbers.split()), strict=True))
        own = {symbol: number for symbol, number in point.items() if symbol in result.symbols}
        assert float(result.subs(own)) == pytest.approx(float(value(usual, point)), rel=1e-14)


def test_the_spellings_of_common_results():
    assert rs.youden(logistic_shift()).expr == sp.tanh(d / 4)
    assert rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 1)), fpr=(0, q)).subs(m=0).expr == q**2 / 2
    assert "(a + b)/2" in str(rs.best_threshold(rs.roc(rs.Normal(a, 1), rs.Normal(b, 1))))
    assert "b √(2 ln(b)/(b^2 - 1))" in str(rs.best_threshold(rs.roc(rs.Normal(0, 1), rs.Normal(0, b))))
    assert (rs.Result(Phi(m) * sp.log(b)) + Phi(-m) * sp.log(b)).expr == sp.log(b)


def test_hyperbolic_results_can_be_used_further():
    youden, divergence = rs.youden(logistic_shift()), rs.dinegentropy(logistic_shift(), base=sp.E)
    assert youden.subs(d=sp.log(9)).expr == HALF
    assert youden.solve(d, HALF).expr == 2 * sp.log(3)
    assert (divergence / d**2).limit(d, 0).expr == sp.Rational(1, 3)
    assert youden.diff(d).to_function()(1000.0) == pytest.approx(np.exp(-500), rel=1e-12, abs=0)
    assert divergence.to_function()(np.array([1e-9, 1e5])) == pytest.approx(
        [1e-18 / 3, 2e5 - 4], rel=1e-12, abs=0
    )


@pytest.mark.parametrize("side", [-1, 1])
def test_special_values_of_the_bivariate_normal(side):
    h, rho = mp.mpf(3) / 4, side / mp.sqrt(2)
    orthant = mp.quad(lambda t: mp.npdf(t) * mp.ncdf(-rho * t * mp.sqrt(2)), [-mp.inf, 0, h])
    owen = mp.quad(lambda t: mp.exp(-(h**2) * (1 + t**2) / 2) / (1 + t**2), [0, side]) / (2 * mp.pi)
    for function, expected in (
        (BivariateNormalCDF(0, a, side / sp.sqrt(2)), orthant),
        (OwenT(a, side), owen),
    ):
        plain = (rs.Result(function) * 1).expr
        assert float(value(plain, {a: 3 * HALF / 2})) == pytest.approx(float(expected), rel=1e-13)


def random_formula(pick):
    """A real formula with the kind of parts on which some rewrite acts."""
    u, s, t = sp.exp(pick([d, -d, d / 2, a - b])), pick([a, b, a + b, 1 / k]), pick([k, n, 2 * a])
    weight, shift = pick([1, -1, 2, -HALF, a, b - a, -3 / k]), pick([-2, -1, 1, 3])
    parts = [
        shift + weight * (u + pick([1, -1])) / (u + pick([1, -1, 2])),
        (u**2 + shift * u + 1) / pick([u, u**2 - 1]),
        weight * (a - b) * sp.log(s) + shift * (2 * b - 2 * a) * sp.log(t) + (a - b) ** 2 * t,
        weight * sp.sqrt(sp.log(1 + s)) / sp.sqrt(1 / (2 * b**2) + 1 / t),
        weight * (a - b) * (a + b) / ((t - s) * (t + s)),
        s**2 / t**2 + 2 * pick([1, -1]) + t**2 / s**2,
        sp.gamma(s + t) * sp.gamma(t + n) / (sp.gamma(t) * sp.gamma(s + t + n)) * pick([1, s + t, 1 / t]),
        2 ** (2 * s) * sp.gamma(s) ** 2 / sp.gamma(2 * s) * pick([s, 1 / (2 * s + 1)]),
        weight * sp.log(sp.pi * sp.gamma(s + HALF) ** 2 / sp.gamma(s) ** 2) / 2,
        BetaI(s + 2, s + 2 + shift + 1, HALF) - BetaI(s + 3, s, HALF),
        weight * Phi((b * s - t**2) / (b * t)) * u + u * Phi(t / b - s / t),
        (a / b) ** (t / (k + 1)) - (a / b) ** (t * (k + 2) / (k + 1)),
        (a**k - b**k) ** 2 / ((a * b) ** k - b ** (2 * k)),
        sp.log(1 + (u * sp.exp((a + b) / k) - u * sp.exp(a / k)) / (sp.exp(2 * b / k) - 1)),
        sp.gamma(s) / (sp.gamma(s + t) + sp.gamma(s) * sp.gamma(t)) + weight / (1 + sp.beta(s, t)),
        (1 + u) * (u**2 - u + 1) * (t - s) / ((s**2 + s * t + t**2) * (s - t) * sp.Abs(1 - 1 / s**2)),
        sp.gamma(1 + s) * sp.gamma(1 - s) + weight * (sp.digamma(1 / t) - sp.digamma(1 - 1 / t)),
        s**t * sp.hyper([t, t + n], [t + n + 1], 1 - s) + (a + sp.exp(d)) * (1 - b) * sp.exp(-d) + b,
        sp.expint(t, s) * s + t * sp.expint(t + 1, s) + weight * sp.exp(-s),
        (weight + u * Phi(a)) ** 2 - (u * Phi(a)) ** 2,
        sp.asin(weight / sp.sqrt(weight**2 + t)) + sp.atan(2 * (s + 1) / (1 - (s + 1) ** 2)),
    ]
    return pick(parts) * pick([1, 1, weight]) + pick([0, 0, pick(parts)])


@pytest.mark.parametrize("seed", range(2))
def test_rewrites_keep_the_value(seed):
    chance = random.Random(seed)
    for _ in range(20):
        formula = random_formula(chance.choice)
        (case,) = explore(lambda formula=formula: tidy(formula), ())
        point = {each: sp.Rational(chance.randint(20, 4000), 997) for each in SYMBOLS}
        expected = value(formula, point)
        for spelling in (shortened(formula, Facts()), shortened(case.value, Facts())):
            assert abs(value(spelling, point) - expected) <= 1e-40 * (1 + abs(expected)), (formula, spelling)
