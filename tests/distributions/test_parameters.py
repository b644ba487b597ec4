from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import rocsym as rs
from tests.support.symbols import R, a, k, x


@pytest.mark.parametrize(
    "tenth",
    [
        0.1,
        np.float64(0.1),
        Fraction(1, 10),
        Decimal("0.1"),
        sp.Float(0.1),
        sp.Float("0.1", 40),
        mpmath.mpf(0.1),
    ],
)
def test_a_tenth_is_exact_however_it_is_given(tenth):
    assert rs.Normal(tenth, 1).mean == R(1, 10)


def test_a_narrow_float_is_widened_first():
    assert rs.Normal(np.float32(0.1), np.int8(1)).mean == R("0.10000000149011612")


def test_floats_inside_an_expression_are_exact():
    assert rs.Exponential(0.1 * a).rate == a / 10


def test_rate_and_scale_are_reciprocal():
    assert rs.Gamma(2, scale=4) == rs.Gamma(2, rate=R(1, 4))
    assert rs.Exponential(scale=a) == rs.Exponential(1 / a)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rs.Gamma(2, 3), "rate or a scale"),
        (lambda: rs.Gamma(2), "either rate or scale"),
        (lambda: rs.Exponential(1, scale=1), "not both"),
        (lambda: rs.Normal(0, -1), "sd must be positive"),
        (lambda: rs.Normal(0, -a), "sd must be positive"),
        (lambda: rs.Normal(0, sigma=1), "no parameter sigma"),
        (lambda: rs.Normal(0), "mean, sd"),
        (lambda: rs.Normal(True, 1), "not a bool"),
        (lambda: rs.Normal(sp.log(-2), 1), "real"),
        (lambda: rs.Normal(Decimal("1e999999999"), 1), "4000 digits"),
        (lambda: rs.Uniform(2, 1), "low < high"),
        (lambda: rs.Triangular(0, 3, 2), "mode ≤ high"),
        (lambda: rs.Normal(0, 1).quantile(2), "between 0 and 1"),
        (lambda: rs.roc(rs.Normal, rs.Normal(0, 1)), "give it its parameters"),
        (lambda: rs.roc(rs.Normal(0, 1), rs.Normal(0, 1), "up"), "direction"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        make()


def test_the_density_at_an_end_is_its_limit():
    density = rs.Gamma(k, rate=3).pdf(x)
    assert [density.subs(k=shape, x=0).expr for shape in (R(1, 2), 1, 2)] == [sp.oo, 3, 0]


@pytest.mark.parametrize("shape", [10**8, 0.1234567890123456, Fraction(1, 10**30)])
def test_long_parameters_are_not_multiplied_out(shape):
    context = mpmath.mp.clone()
    context.dps = 60
    ratio = Fraction(str(shape))
    expected = (
        context.mpf(ratio.numerator)
        / ratio.denominator
        * (context.log(context.mpf(12) / 7) - context.mpf(5) / 12)
    )
    found = rs.kl_divergence(rs.Gamma(shape, rate=12), rs.Gamma(shape, rate=7))
    assert float(found) == pytest.approx(float(expected), rel=1e-15)
