"""Lorenz curves with debts and as formulas, and the laws of a likelihood ratio, against definitions in SciPy."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats

import rocsym as rs
from rocsym.cli import main
from tests.support.names import named

a, b, p, x = sp.symbols("a b p x")


@pytest.mark.parametrize(
    ("law", "frozen"),
    [
        (rs.Normal(1, 2), stats.norm(1, 2)),
        (rs.Uniform(-1, 3), stats.uniform(-1, 4)),
        (rs.Laplace(0.5, 1), stats.laplace(0.5)),
        (rs.StudentT(3) + 2, stats.t(3, 2)),
    ],
    ids=named,
)
def test_debts(law, frozen):
    curve = rs.lorenz_curve(law)
    shares = [integrate.quad(frozen.ppf, 0, share)[0] / frozen.mean() for share in (0.1, 0.7)]
    assert [float(curve(share)) for share in (0, 0.1, 0.7, 1)] == pytest.approx([0, *shares, 1])
    spread = integrate.quad(lambda v: frozen.cdf(v) * frozen.sf(v), *frozen.support())[0]
    assert float(rs.summary(curve).gini) == pytest.approx(spread / frozen.mean())


def test_a_sample_with_debts():
    incomes = np.array([-6, -1, 0, 3, 3, 20])
    curve = rs.lorenz_curve(rs.Sample(incomes))
    assert float(rs.gini(curve)) == pytest.approx(abs(incomes[:, None] - incomes).mean() / 2 / incomes.mean())
    assert float(curve(sp.Rational(1, 4))) == pytest.approx(-6.5 / incomes.sum())


def test_divergences_hold_only_without_debts():
    general = rs.summary(rs.lorenz_curve(rs.Uniform(a, b)))
    assert [label for label, _ in general.subs(a=-1, b=3).rows()] == ["L(p)", "Gini"]
    expected = integrate.quad(lambda v: (v / 2 - 1) * math.log2(v / 2) / 2, 1, 3)[0]
    assert float(general.subs(a=1, b=3).dinegentropy) == pytest.approx(expected)
    with pytest.raises(rs.ConditionError, match="negative values"):
        rs.dinegentropy(rs.lorenz_curve(rs.Normal(1, 1)))
    with pytest.raises(rs.ConditionError, match="positive mean"):
        rs.lorenz_curve(rs.Normal(-1, 1))


def test_a_formula():
    index = rs.gini(rs.lorenz_curve(p**a, p))
    assert index.subs(a=3).expr == sp.S.Half
    with pytest.raises(rs.ConditionError, match="convex"):
        index.subs(a=0.5)


@pytest.mark.parametrize(
    "formula", [sp.sqrt(p), 3 * p**2 - 2 * p**3, sp.Min(2 * p, (1 + p) / 2), sp.Min(2 * p, 1)]
)
def test_a_formula_must_be_convex(formula):
    with pytest.raises(rs.RocsymError, match="convex"):
        rs.lorenz_curve(formula, p)


@pytest.mark.parametrize(
    "laws",
    [
        (rs.LogNormal(0, 1), rs.LogNormal(0, 2)),
        (rs.Normal(1, 1), rs.Normal(1, 2)),
        (rs.Uniform(0, 1), rs.Uniform(-1, 3)),
    ],
)
def test_the_more_equal_curve_dominates(laws):
    even, uneven = map(rs.lorenz_curve, laws)
    assert rs.compare(even, uneven).dominant == rs.compare(uneven, even).dominant == even


def test_lorenz_curves_cross_at_a_share_of_the_population():
    both = rs.compare(rs.lorenz_curve(rs.Exponential(1)), rs.lorenz_curve(rs.Pareto(1.5, 1)))
    expected = optimize.brentq(lambda v: v + (1 - v) * math.log(1 - v) - 1 + (1 - v) ** (1 / 3), 0.1, 0.99)
    assert [float(each) for each in both.crossings] == [pytest.approx(expected)]
    assert [each.better for each in both.stretches] == ["second", "first"]


@pytest.mark.parametrize(
    "laws",
    [
        (rs.Laplace(0, 1), rs.Laplace(1, 1)),
        (rs.Uniform(0, 1), rs.Triangular(0.5, 1, 2)),
        (rs.Poisson(1), rs.Poisson(2)),
        (rs.Independent(rs.Laplace(0, 1), copies=2), rs.Independent(rs.Laplace(1, 1), copies=2)),
    ],
    ids=named,
)
def test_a_threshold_on_the_ratio_is_the_likelihood_ratio_test(laws):
    ratio = rs.likelihood_ratio(*laws)
    assert float(rs.auc(rs.roc(ratio.controls, ratio.cases))) == pytest.approx(
        float(rs.auc(rs.lr_roc(*laws)))
    )


def test_the_mean_log_ratio_of_the_cases_is_the_divergence():
    """For Laplace laws a unit apart, that is 1/e."""
    ratio = rs.likelihood_ratio(rs.Laplace(0, 1), rs.Laplace(1, 1)).cases
    assert float(rs.mean(rs.transform(ratio, sp.log(x), x))) == pytest.approx(1 / math.e)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["derive", "Normal(2, 1)", "--lorenz"], f"{0.5 / math.pi**0.5:.6f}"),
        (["derive", "p^3", "--lorenz"], "1/2"),
        (["compare", "Exponential(1)", "p^2", "--lorenz"], "second on (0, 1)"),
        (["derive", "(-Exponential(3))", "1 - Exponential(1)*1 - 1"], "1/4"),
        (["derive", "max_of(Normal(0, 1), copies=2)", "max_of(Normal(0, 1), copies=5)"], "5/7"),
        (["derive", "sum_of(Normal(0, 1), Normal(0, 1))", "compound(Normal(m, 1), m, Normal(2, 1))"], "Φ(1)"),
        (["derive", "censored(Uniform(0, 2), 0, 1)", "truncated(Uniform(0, 2), high=1)"], "1/4"),
        (["derive", "binned(Uniform(0, 1), [1/2])", "pmf(k, k, 0, 1)"], "3/4"),
    ],
)
def test_the_command(capsys, words, expected):
    assert main([*words, "--digits", "6"]) == 0
    assert expected in capsys.readouterr().out
