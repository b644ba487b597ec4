"""`solve` against SciPy's root finder on SciPy's own laws, and against inverses from textbooks."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, special, stats

import rocsym as rs
from rocsym.cli import main

a, e, m, n, q, s, u, x = sp.symbols("a e m n q s u x")
N = rs.Normal


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def scipy_area(controls, cases):
    return integrate.quad(lambda p: cases.sf(controls.isf(p)), 0, 1, epsabs=1e-12)[0]


def gaussian_delta(sigma, epsilon):
    """Balle and Wang (2018), theorem 8."""
    return special.ndtr(0.5 / sigma - epsilon * sigma) - math.exp(epsilon) * special.ndtr(
        -0.5 / sigma - epsilon * sigma
    )


def poisson_delta(epsilon):
    first, second = (stats.poisson(mean).pmf(np.arange(200)) for mean in (2, 3))
    return max(np.maximum(p - math.exp(epsilon) * r, 0).sum() for p, r in ((first, second), (second, first)))


def gamma_gini(shape):
    return (
        integrate.quad(lambda t: special.gammainc(shape, t) * special.gammaincc(shape, t), 0, np.inf)[0]
        / shape
    )


def kl_to_logistic(mean):
    return stats.norm(mean).expect(lambda t: stats.norm(mean).logpdf(t) - stats.logistic.logpdf(t))


@pytest.mark.parametrize(
    ("make", "symbol", "between", "at", "expected"),
    [
        (lambda: area(N(0, 1), N(m, s)), m, None, {s: 2, u: 0.8}, 5**0.5 * special.ndtri(0.8)),
        (lambda: area(N(0, 1), N(m, s)), s, None, {m: -2, u: 0.2}, (4 / special.ndtri(0.2) ** 2 - 1) ** 0.5),
        (lambda: area(rs.Gamma(a, rate=s), rs.Gamma(a, rate=1)), s, None, {a: 2.5, u: 0.8}, stats.f(5, 5).ppf(0.8)),
        (lambda: rs.gini(rs.lorenz_curve(rs.Pareto(a, 1))), a, None, {u: 0.4}, 1.75),
        (lambda: rs.gini(rs.lorenz_curve(rs.Weibull(a, 1))), a, None, {u: 0.5}, 1),
        (lambda: rs.youden(rs.roc(N(0, 1), N(m, 1))), m, None, {u: 0.5}, 2 * special.ndtri(0.75)),
        (lambda: rs.dinegentropy(rs.roc_from_cdf(x ** (1 / n), x), base=sp.E), n, (1, sp.oo), {u: 0.5}, 2),
        (lambda: rs.dinegentropy(rs.roc_from_cdf(x ** (1 / n), x), base=sp.E), n, (0, 1), {u: 0.5}, 0.5),
        (lambda: rs.roc(N(0, 1), N(1, 2)), q, None, {u: 0.9}, special.ndtr(2 * special.ndtri(0.9) - 1)),
        (lambda: rs.Result(m / sp.sqrt(1 + m**2)), m, (0, sp.oo), {u: 0.6}, 0.75),
        (lambda: rs.privacy_delta(rs.Laplace(0, s), rs.Laplace(1, s), e), s, None, {e: 1, u: 0.5},
         1 / math.log(4 * math.e)),
    ],
)  # fmt: skip
def test_closed_inverses(make, symbol, between, at, expected):
    solution = make().solve(symbol, equals=u, between=between)
    assert solution.form == "closed"
    assert float(solution.subs(at)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("make", "target", "between", "reference", "bracket"),
    [
        (lambda: rs.privacy_delta(N(0, s), N(1, s), 1), 1e-5, None, lambda v: gaussian_delta(v, 1), (1, 9)),
        (lambda: rs.privacy_delta(N(0, 2), N(1, 2), e), 1e-5, None, lambda v: gaussian_delta(2, v), (0, 9)),
        (lambda: rs.privacy_delta(rs.Poisson(2), rs.Poisson(3), e), 1e-4, None, poisson_delta, (0, 9)),
        (lambda: rs.roc(rs.Rayleigh(1), rs.Rice(a, 1))(0.01), 0.9, None,
         lambda v: stats.rice(v).sf(stats.rayleigh.isf(0.01)), (1, 9)),
        (lambda: area(rs.Weibull(2, 1), rs.LogNormal(m, 1)), 0.8, None,
         lambda v: scipy_area(stats.weibull_min(2), stats.lognorm(1, scale=math.exp(v))), (0, 3)),
        (lambda: area(rs.Gamma(a, rate=1), N(3, 1)), 0.6, None,
         lambda v: scipy_area(stats.gamma(v), stats.norm(3)), (1, 5)),
        (lambda: area(N(1, 1), rs.Gamma(a, rate=1)), 0.8, None,
         lambda v: scipy_area(stats.norm(1), stats.gamma(v)), (1, 5)),
        (lambda: rs.Result(sp.Integral(sp.exp(-(x**2)), (x, 0, m))), 0.5, None,
         lambda v: math.erf(v) * math.pi**0.5 / 2, (0, 1)),
        (lambda: area(rs.Poisson(a), N(3, 1)), 0.8, None,
         lambda v: stats.poisson(v).pmf(np.arange(60)) @ stats.norm(3).sf(np.arange(60)), (1, 5)),
        (lambda: rs.Result(sp.Integral(sp.exp(-((x - m) ** 2)) / (1 + sp.exp(-x)), (x, -sp.oo, sp.oo))), 1, None,
         lambda v: integrate.quad(lambda t: math.exp(-((t - v) ** 2)) * special.expit(t), -30, 30)[0], (-3, 3)),
        (lambda: rs.gini(rs.lorenz_curve(rs.Gamma(a, rate=1))), 0.4, None, gamma_gini, (1, 5)),
        (lambda: rs.kl_divergence(N(m, 1), rs.Logistic(0, 1)), 1, (1, 4), kl_to_logistic, (1, 4)),
        (lambda: area(rs.Gamma(a, rate=2), rs.Gamma(a, rate=1)), 0.9, (4, 9),
         lambda v: special.betainc(v, v, 2 / 3), (4, 9)),
        (lambda: rs.roc(rs.Poisson(2), rs.Poisson(3)).formula, 0.9, None,
         lambda v: np.interp(v, *(stats.poisson(mean).sf(np.arange(40, -2, -1)) for mean in (2, 3))), (0, 1)),
    ],
)  # fmt: skip
def test_roots(make, target, between, reference, bracket):
    result = make()
    (symbol,) = result.symbols
    solution = result.solve(symbol.name, target, between)
    expected = optimize.brentq(lambda v: reference(v) - target, *bracket, xtol=1e-13)
    value = solution.evaluate(12)
    assert value.proved and float(value.number) == pytest.approx(expected, rel=1e-8)


def test_a_root_that_is_a_fraction_is_written_as_one():
    assert rs.youden(rs.roc(rs.Exponential(a), rs.Exponential(1))).solve(a, 0.25).expr == 2
    assert area(rs.StudentT(3), rs.Logistic(m, 1)).solve(m, 0.5).expr == 0


def test_what_the_target_must_meet_is_a_condition():
    spread = rs.gini(rs.lorenz_curve(rs.LogNormal(0, s))).solve(s, u)
    for outside in (0, 1, -0.5, 2):
        with pytest.raises(rs.ConditionError, match="no value of s"):
            spread.subs(u=outside)


def test_the_slope_of_a_solution_where_its_cases_meet():
    """Near 0 the AUC of a logistic shift m is 1/2 + m/6."""
    assert area(rs.Logistic(0, 1), rs.Logistic(m, 1)).solve(m, u).diff(u).subs(u=0.5).expr == 6


def test_one_measure_as_a_function_of_another():
    curve = rs.roc(rs.Logistic(0, 1), rs.Logistic(m, 1))
    by_area = pickle.loads(pickle.dumps(rs.dinegentropy(curve, base=sp.E).subs(m, rs.auc(curve).solve(m, u))))
    shift = optimize.brentq(lambda v: scipy_area(stats.logistic(), stats.logistic(v)) - 0.8, 1, 3)
    expected = 2 * shift / math.tanh(shift / 2) - 4
    assert [float(by_area.subs(u=each)) for each in (0.2, 0.5, 0.8)] == pytest.approx([expected, 0, expected])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: area(N(0, 1), N(m, 1)).solve(m, 2), "no value of m"),
        (lambda: area(N(0, 1), N(m, 1)).solve(m, 1), "no value of m"),
        (lambda: area(N(0, 1), N(m, 1)).solve(m, 0.8, between=(2, 3)), r"no value of m in \(2, 3\)"),
        (lambda: rs.kl_divergence(N(m, 1), N(0, 1)).solve(m, 2), "several values of m give it: -2, 2"),
        (lambda: rs.kl_divergence(N(m, 1), N(0, 1)).solve(m, u), "several values of m"),
        (lambda: rs.youden(rs.roc(N(0, 1), N(m, 1))).solve(m, 0), r"all of \(-∞, 0\)"),
        (lambda: rs.youden(rs.roc(rs.Poisson(2), rs.Poisson(a))).solve(a, 0), "stretch|all of"),
        (lambda: rs.kl_divergence(N(m, 1), rs.Logistic(0, 1)).solve(m, 1), "pass the target 2 times.*between="),
        (lambda: rs.roc(rs.Sample([1, 2, 2, 4]), rs.Sample([2, 3, 5])).solve(q, 0.5), "no value of q"),
        (lambda: rs.auc_variance(rs.roc(N(0, 1), N(1, 1)), n, n).solve(n, 0.001), "about 112.1.*integer"),
        (lambda: rs.Poisson(3).cdf(x).solve(x, 0.5), "jumps"),
        (lambda: rs.Result(sp.Sum(1 / (n - x), (n, 1, 3)) + x).solve(x, 1), "not shown to rise or fall"),
        (lambda: rs.Result(sp.gamma(x)).solve(x, 1 - sp.Rational(1, 10**22), between=(1, 3)), "not shown"),
        (lambda: rs.roc(N(0, 1), N(m, 1))(q).solve(m, 0.8).subs(q=0), "on the edge"),
        (lambda: rs.Result(1 / m).solve(m, 0), "no value of m"),
        (lambda: rs.Result(m).solve(s, 0), "the symbols are: m"),
        (lambda: rs.Result(m).solve(m, 0, between=(1, -1)), "low < high"),
        (lambda: rs.Result(m).solve(m, 0, between=1), "must be a range"),
        (lambda: rs.Result(m).solve(m, sp.oo), "must be finite"),
        (lambda: rs.dinegentropy(rs.roc(N(0, 1), N(m, 1))).solve(m, rs.kl_divergence(N(0, 1), N(1, 1))),
         "bits and nats"),
    ],
)  # fmt: skip
def test_none_or_several_is_an_error_that_says_so(call, words):
    with pytest.raises(rs.RocsymError, match=words):
        call()


def test_a_solution_where_the_function_only_touches_the_target_or_at_an_end():
    divergence = rs.kl_divergence(rs.Exponential(a), rs.Exponential(1))
    assert divergence.solve(a, 0).expr == divergence.solve(a, 0, between=(1, 5)).expr == 1


def test_the_target_may_hold_the_symbol():
    assert float(N(0, 1).sf(x).solve(x, N(3, 1).cdf(x))) == 1.5


def test_the_command(capsys):
    assert main(["solve", "Normal(0, 1)", "Normal(m, s)", "--equals", "u", "--at", "s=2, u=0.8"]) == 0
    assert f"{5**0.5 * special.ndtri(0.8):.12f}"[:-1] in capsys.readouterr().out
    assert main(["solve", "Normal(0, 1)", "Normal(m, s)", "--equals", "0.8"]) == 2
    assert "--for" in capsys.readouterr().err
    assert (
        main(["solve", "--curve", "x^(1/n)", "--measure", "kl", "--equals", "0", "--between", "1,inf"]) == 0
    )
    assert capsys.readouterr().out.split() == ["n", "1"]
