"""The worked results of Singpurwalla and Lai (2020) and of Gasparini and Sacchetto (2020)."""

import pytest
import sympy as sp

import rocsym as rs
from rocsym.special import NormalCDF
from tests.support.symbols import R, a, agrees, b, m0, m1, n, s0, s1, x

LN2 = sp.log(2)


@pytest.mark.parametrize(
    ("shapes", "area", "dinegentropy"),
    [
        ((1, 3), R(3, 4), 4 / (3 * LN2)),
        ((2, 6), R(3, 4), 1201 / (420 * LN2)),
        ((3, 1), R(1, 4), 4 / (3 * LN2)),
    ],
)
def test_beta_curves(shapes, area, dinegentropy):
    found = rs.summary(rs.roc_from_cdf(rs.Beta(*shapes)))
    assert (found.auc.expr, found.gini.expr, found.dinegentropy.expr) == (area, 2 * area - 1, dinegentropy)
    assert found.dinegentropy.unit == "bits"


def test_the_printed_kl_terms():
    terms = rs.kl_terms(rs.roc_from_cdf(rs.Beta(1, 3)))
    assert (str(terms.controls.evalf(6)), str(terms.cases.evalf(6))) == ("1.30043", "0.623166")


@pytest.mark.parametrize("symbol", [n, sp.Symbol("n")])
def test_root_curves(symbol):
    found = rs.dinegentropy(rs.roc_from_cdf(x ** (1 / symbol), x))
    assert found.expr == (symbol - 1) ** 2 / (symbol * LN2)
    assert found.subs(n=1).evalf() == 0
    assert agrees(found.subs(n=1000), 998001 / (1000 * LN2), 60)


def test_two_exponentials():
    r, t = sp.symbols("r t", positive=True)
    pair = rs.Exponential((1 + r) * a), rs.Exponential(a)
    curve, phi, ratio = rs.lr_roc(*pair), rs.concentration_curve(*pair), rs.likelihood_ratio(*pair)
    assert curve.expr == curve.variable ** (1 / (1 + r))
    assert phi.expr == 1 - (1 - phi.variable) ** (1 / (1 + r))
    assert sp.simplify(rs.auc(curve) - (1 + r) / (2 + r)) == 0
    at = {"r": 2, "t": 2}
    assert agrees(ratio.controls.cdf(t).subs(at), 1 - R(1, 6) ** R(3, 2))
    assert agrees(ratio.cases.cdf(t).subs(at), 1 - R(1, 6) ** R(1, 2))
    assert agrees(ratio.controls.quantile(R(1, 5)).subs(r=2), R(5, 4) ** R(2, 3) / 3)
    assert ratio.controls.cdf(t).subs(r=2, t=R(1, 4)).expr == ratio.controls.cdf(-1).expr == 0


def test_the_direction_of_the_ratio_follows_the_parameters():
    area = rs.auc(rs.lr_roc(rs.Exponential(a), rs.Exponential(b)))
    assert [area.subs(a=first, b=second).expr for first, second in ((3, 1), (1, 3), (2, 2))] == [
        R(3, 4),
        R(3, 4),
        R(1, 2),
    ]


def test_the_length_biased_exponential():
    law = rs.Exponential(a)
    pair = law, rs.length_biased(law)
    curve, lorenz = rs.lr_roc(*pair), rs.lorenz_curve(law)
    q, p = curve.variable, lorenz.variable
    assert curve.expr == q - q * sp.log(q)
    assert lorenz.expr == rs.concentration_curve(*pair).expr == p + (1 - p) * sp.log(1 - p)
    assert rs.likelihood_ratio(*pair).cases.cdf(2).expr == 1 - 3 * sp.exp(-2)
    assert rs.gini(lorenz).expr == R(1, 2)
    assert [curve(0).expr, curve.formula.subs({q: 0}).expr, curve(1).expr, lorenz(1).expr] == [0, 0, 1, 1]


def test_two_normals():
    curve = rs.roc(rs.Normal(m0, s0), rs.Normal(m1, s1))
    assert rs.auc(curve).expr == NormalCDF((m1 - m0) / sp.sqrt(s0**2 + s1**2))
    fixed = curve.subs(m0=0, s0=1, m1=3, s1=2)
    assert rs.sensitivity(fixed, 1).expr == NormalCDF(1)
    assert rs.specificity(fixed, 2).expr == NormalCDF(2)
    assert rs.reflected(rs.reflected(curve)) == curve
