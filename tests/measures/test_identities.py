"""Identities that hold for every pair, and agreement with a fine partition of the line."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocsym as rs
from rocsym.distributions.families import FAMILIES
from tests.support.brute import Binned, Mixed
from tests.support.definitions import kl_by_quadrature
from tests.support.random_laws import MEASURES, curve_of, random_law

QUICK = [
    rs.Normal,
    rs.Exponential,
    rs.Gamma,
    rs.Beta,
    rs.Uniform,
    rs.Laplace,
    rs.Pareto,
    rs.LogNormal,
    rs.Rayleigh,
]
GRID = [Fraction(n, 6) for n in range(7)]


def laws(families):
    return st.builds(random_law, st.sampled_from(families), st.integers(0, 10**6).map(random.Random))


@given(laws(FAMILIES), laws(FAMILIES))
def test_the_areas_of_a_pair_and_its_swap_add_up_to_one(first, second):
    area = float(rs.auc(rs.roc(first, second)).evalf(14))
    assert area + float(rs.auc(rs.roc(second, first)).evalf(14)) == pytest.approx(1, abs=1e-13)
    assert area + float(rs.auc(rs.roc(first, second, "lower")).evalf(14)) == pytest.approx(1, abs=1e-13)


@given(laws(FAMILIES), laws(FAMILIES))
def test_a_divergence_is_its_definition_and_not_negative(p, q):
    found = float(rs.kl_divergence(p, q).evalf(12))
    assert found >= 0
    assert found == pytest.approx(kl_by_quadrature(p, q), rel=1e-7, abs=1e-9)


@settings(max_examples=10)
@given(laws(QUICK), laws(QUICK))
def test_the_ratio_curve_is_concave_and_above_both_threshold_curves(controls, cases):
    best, higher, lower = (
        np.array([float(curve_of(controls, cases, order)(q).evalf(14)) for q in GRID])
        for order in ("ratio", "higher", "lower")
    )
    assert (np.diff(best, 2) < 1e-12).all()
    assert (best > np.maximum(higher, lower) - 1e-12).all()
    phi = np.array([float(rs.concentration_curve(controls, cases)(p).evalf(14)) for p in GRID])
    assert (np.diff(phi, 2) > -1e-12).all()
    assert phi == pytest.approx(1 - best[::-1], abs=1e-12)


@settings(max_examples=8)
@given(laws(QUICK), laws(QUICK))
def test_corollary_1(controls, cases):
    fpr, tpr = Binned(controls, cases).curve("ratio")
    p, phi = 1 - fpr[::-1], 1 - tpr[::-1]
    gini = float(rs.gini(rs.concentration_curve(controls, cases)).evalf(9))
    assert gini == pytest.approx(2 * np.trapezoid(p - phi, p), abs=2e-5)
    assert float(rs.auc(rs.lr_roc(controls, cases)).evalf(9)) == pytest.approx((1 + gini) / 2, abs=1e-8)


def test_dinegentropy_is_that_of_the_curve_itself_in_either_order():
    controls, cases = rs.Normal(0, 1), rs.Normal(1, 2)
    ratio = rs.likelihood_ratio(controls, cases)
    expected = (kl_by_quadrature(controls, cases) + kl_by_quadrature(cases, controls)) / np.log(2)
    for curve in (rs.roc(controls, cases), rs.lr_roc(controls, cases), rs.roc(ratio.controls, ratio.cases)):
        assert float(rs.dinegentropy(curve).evalf(10)) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("controls", "cases", "order"),
    [
        (rs.Normal(0, 1), rs.Logistic(1, 0.75), "higher"),
        (rs.Weibull(2, 1), rs.Pareto(2, 0.5), "lower"),
        (rs.Normal(0, 1), rs.Normal(1, 2), "ratio"),
        (rs.Cauchy(0, 1), rs.Cauchy(2, 1), "ratio"),
        (rs.Laplace(0, 1), rs.Laplace(1, 1), "ratio"),
        (rs.Uniform(0, 2), rs.Triangular(1, 1.5, 4), "ratio"),
        (rs.Exponential(1), rs.Lomax(0.5, 1), "ratio"),
    ],
    ids=str,
)
def test_measures_agree_with_a_fine_partition(controls, cases, order):
    curve = curve_of(controls, cases, order)
    found = {name: float(measure(curve).evalf(7)) for name, measure in MEASURES.items()}
    assert found == pytest.approx(Binned(controls, cases).measures(order), abs=2e-5)


@pytest.mark.parametrize(
    ("controls", "components", "measure"),
    [
        (
            rs.ChiSquared(2.75),
            [(1, rs.LogNormal(-0.5, 2.5)), (1, rs.ChiSquared(2.5))],
            "youden",
        ),  # its tails cancel
        (
            rs.Beta(2, 2),
            [(1, rs.Beta(0.8, 0.6))],
            "precision at 0.2",
        ),  # roots next to an end and to a turning point
        (rs.Uniform(0, 1), [(1, rs.Beta(0.5, 0.7))], "auc"),
        (
            rs.InverseGaussian(2.5, 2.5),
            [(1, rs.Beta(1.75, 0.5))],
            "precision at 0.2",
        ),  # a root at 1 - exp(-1/x)
    ],
)
def test_ratios_that_strain_the_numerics(controls, components, measure):
    found = MEASURES[measure](rs.lr_roc(controls, rs.Mixture(components)))
    assert float(found) == pytest.approx(
        Binned(controls, Mixed(components)).measures("ratio")[measure], abs=2e-5
    )
