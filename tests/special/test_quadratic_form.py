"""The generalized chi-squared law, against named special cases and Imhof's integral."""

import mpmath as mp
import pytest
import sympy as sp

from rocsym.numeric import evaluate
from rocsym.special.quadratic_form import (
    AtRoot,
    GeneralizedChiSquaredDensity,
    GeneralizedChiSquaredP,
    GeneralizedChiSquaredQ,
)
from rocsym.symbolic.text import to_text

R = sp.Rational


@pytest.fixture(autouse=True)
def precise():
    with mp.workdps(40):
        yield


def assert_proved(expr, expected, digits=20):
    value = evaluate(expr, digits + 2)
    assert value.proved
    assert abs(mp.mpf(value.number) / expected - 1) < 10**-digits


@pytest.mark.parametrize("x", [R(1, 10**12), R(3), R(10**6)])
def test_both_tails_of_a_plain_chi_squared(x):
    half = mp.mpf(x.p) / x.q / 2
    assert_proved(GeneralizedChiSquaredP(1, 1, 0, 1, 2, 0, x), mp.gammainc(1.5, 0, half, regularized=True))
    assert_proved(GeneralizedChiSquaredQ(1, 1, 0, 1, 2, 0, x), mp.gammainc(1.5, half, regularized=True))


@pytest.mark.parametrize("x", [-300, 0, 2])
def test_a_difference_of_exponentials_is_an_asymmetric_laplace_variable(x):
    below = mp.exp(mp.mpf(x) / 6) * 3 / 4 if x <= 0 else 1 - mp.exp(-mp.mpf(x) / 2) / 4
    assert_proved(GeneralizedChiSquaredP(1, 2, 0, -3, 2, 0, x), below)


@pytest.mark.parametrize("x", [-30, 1, 1000])
def test_a_tiny_weight_leaves_a_normal_variable(x):
    assert_proved(GeneralizedChiSquaredQ(R(1, 10**40), 1, 1, x), mp.ncdf(-x))


def test_twenty_terms_against_imhof():
    terms = [(R(2 * k - 15, 20), 1, R(1, k)) for k in range(1, 21)]
    floats = [(mp.mpf(w.p) / w.q, mp.mpf(v.p) / v.q) for w, _, v in terms]

    def body(t):
        gaps = [(1 - 2j * w * t, v) for w, v in floats]
        return mp.exp(-3j * t - sum(mp.log(gap) + v * t * t / gap for gap, v in gaps) / 2).imag / t

    with mp.workdps(18):
        expected = 0.5 + mp.quad(body, [0, 0.5, 1, 2, 4, 8, 16], method="gauss-legendre") / mp.pi
    assert_proved(GeneralizedChiSquaredQ(*(each for term in terms for each in term), 3), expected, 12)


def test_outside_the_support_and_the_density():
    assert evaluate(GeneralizedChiSquaredP(1, 2, 0, 2, 1, 0, 0), 15).number == 0
    assert float(evaluate(GeneralizedChiSquaredQ(1, 2, 0, 2, 1, 0, -1), 15).number) == 1
    assert_proved(GeneralizedChiSquaredDensity(1, 2, 0, 1, 4, 0, 3), 9 * mp.exp(-1.5) / 16)


def test_a_value_at_a_root():
    value = AtRoot.of(0, [-2, 0, 1], [1], [3, 1])
    assert_proved(value, 1 / (3 - mp.sqrt(2)), 30)
    assert to_text(value) == "≈0.630602"
