"""Formulas as textbooks print them, right and subtly wrong."""

import pytest
import sympy as sp
from sympy import Piecewise, erf, exp, log, sqrt

import rocsym as rs

a, b, c, d, m, q, s = sp.symbols("a b c d m q s")
N, E = rs.Normal, rs.Exponential
RESULTS = {
    "K-L": lambda: rs.kl_divergence(E(a), E(b)),
    "normal K-L": lambda: rs.kl_divergence(N(a, b), N(c, d)),
    "gamma K-L": lambda: rs.kl_divergence(rs.Gamma(a, rate=1), rs.Gamma(c, rate=1)),
    "binormal AUC": lambda: rs.auc(rs.roc(N(0, 1), N(m, s))),
    "binormal ROC": lambda: rs.roc(N(0, 1), N(m, s)),
    "logistic AUC": lambda: rs.auc(rs.roc(rs.Logistic(0, 1), rs.Logistic(m, 1))),
    "gamma AUC": lambda: rs.auc(rs.roc(rs.Gamma(a, rate=b), rs.Gamma(c, rate=d))),
    "best AUC": lambda: rs.auc(rs.lr_roc(E(sp.Symbol("a", positive=True)), E(1))),
}
KL = log(a / b) + b / a - 1


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("K-L", log(a) - log(b) + (b - a) / a),
        ("normal K-L", 0.5 * (log(d**2 / b**2) + b**2 / d**2 + (a - c) ** 2 / d**2 - 1)),
        ("gamma K-L", (a - c) * sp.digamma(a) - sp.loggamma(a) + sp.loggamma(c)),
        ("binormal AUC", 0.5 * (1 + erf(m / sqrt(2 * (1 + s**2))))),
        ("binormal ROC", (1 + erf((m / sqrt(2) + sp.erfinv(2 * q - 1)) / s)) / 2),
        ("logistic AUC", exp(m) * (exp(m) - m - 1) / (exp(m) - 1) ** 2),
        ("best AUC", Piecewise((a / (a + 1), a > 1), (1 / (a + 1), True))),
        ("best AUC", sp.Max(a, 1) / (a + 1)),
        ("gamma AUC", sp.betainc_regularized(a, c, 0, b / (b + d))),
    ],
)
def test_a_right_formula_is_proved(name, formula):
    report = rs.verify(formula, RESULTS[name]())
    assert report.verdict == "correct" and report.proved and not report.unchecked, report


@pytest.mark.parametrize(
    ("name", "formula", "words"),
    [
        ("K-L", KL + sp.Rational(1, 10**20), "off by 1e-20"),
        ("K-L", KL * (1 + sp.Rational(1, 10**50)), "throughout"),
        ("K-L", KL / 2, "0.5 times"),
        ("K-L", KL / log(2), "bits for nats"),
        ("K-L", log(b / a) + a / b - 1, "swapped"),
        ("binormal AUC", (1 + erf(m / sqrt(2 + 2 * s))) / 2, "s for a variance"),
        ("binormal AUC", (1 + erf(m / (2**0.5 * sqrt(1 + s**2)))) / 2, "read exactly as written"),
        ("best AUC", a / (a + 1), "only where a < 1"),
        ("best AUC", Piecewise((a / (a + 1), a > 1), (1 / (a + 1), a < 1)), "only where a = 1"),
        (
            "best AUC",
            Piecewise((1, (a > 77) & (a < 78)), (sp.Max(a, 1) / (a + 1), True)),
            "a > 77 and a < 78",
        ),
    ],
)
def test_a_wrong_formula_is_caught(name, formula, words):
    report = rs.verify(formula, RESULTS[name]())
    assert report.verdict == "wrong" and not report.proved and words in str(report), report


SHARE = a / (a + b)


def exponential_area():
    return rs.auc(rs.roc(E(a), E(b)))


@pytest.mark.parametrize(
    "formula",
    [
        Piecewise((0, (a > 3) & (a < 3.2) & (b > 2) & (b < 2.2)), (SHARE, True)),
        Piecewise((0, (a > 5000) & (a < 6000)), (SHARE, True)),
        Piecewise((0, sp.Eq(a, sp.pi)), (SHARE, True)),
        Piecewise((0, abs(a - 3.3) < 1e-4), (SHARE, True)),
        SHARE + sp.Heaviside(a - 3.3) * sp.Heaviside(3.31 - a),
        SHARE + sp.sign(a - 5000) - sp.sign(a - 5001),
        SHARE * sqrt(10**7 - a) * sqrt(1 / (10**7 - a)),
    ],
)
def test_every_case_of_a_formula_is_tried(formula):
    report = rs.verify(formula, exponential_area())
    assert report.verdict == "wrong" and "exact value" not in report.diagnosis, report


def test_a_case_with_no_point_needs_a_proof():
    pieces = (Piecewise((piece, sp.Eq(a**3 + a, 7)), (SHARE, True)) for piece in (0, 1 - b / (a + b)))
    assert [rs.verify(each, exponential_area()).verdict for each in pieces] == ["inconclusive", "correct"]


@pytest.mark.parametrize("mean", [sqrt(m**3) / sqrt(m), (m**3) ** sp.Rational(1, 3)])
def test_a_root_that_may_not_be_real_is_no_proof(mean):
    formula, area = (1 + erf(mean / sqrt(2 + 2 * s**2))) / 2, RESULTS["binormal AUC"]()
    report = rs.verify(formula, area, at=[{"m": 0.5, "s": 2}])
    assert report.verdict == "correct" and not report.proved
    assert "only where m < 0" in rs.verify(formula, area).diagnosis


def test_a_case_at_the_end_of_a_density_is_left_to_convention():
    assert rs.verify(sp.Heaviside(m) * a * exp(-a * m), E(a).pdf(m)).verdict == "correct"


def test_agreement_at_points_is_not_called_a_proof():
    report = rs.verify(sp.Integral(exp(-(c**2) / 2), (c, -sp.oo, m)) / sqrt(2 * sp.pi), N(0, 1).cdf(m))
    assert report.verdict == "correct" and not report.proved and "only seen at points" in report.note


def test_zero_log_zero_is_left_to_convention():
    formula = a * log(a / b) + (1 - a) * log((1 - a) / (1 - b))
    report = rs.verify(formula, rs.kl_divergence(rs.Bernoulli(a), rs.Bernoulli(b)))
    assert report.verdict == "correct" and not report.unchecked


def test_an_approximation():
    # Haley's constant: the logistic function is within 0.01 of Φ.
    haley, exact = 1 / (1 + exp(-1.702 * m)), N(0, 1).cdf(m)
    assert [rs.verify(haley, exact, atol=atol).verdict for atol in (0.01, 0.005)] == ["correct", "wrong"]
