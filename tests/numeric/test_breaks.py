"""Jumps, kinks and poles are never passed over, whatever the slope looks like."""

import random

import mpmath
import pytest
import sympy as sp
from flint import acb, arb
from sympy import (
    Abs,
    acos,
    acot,
    asin,
    atan,
    besselj,
    cos,
    erf,
    erfc,
    exp,
    floor,
    hyper,
    log,
    oo,
    pi,
    sin,
    sqrt,
    tan,
)

import rocsym as rs
from rocsym.numeric import evaluate, sign_pattern
from rocsym.numeric.bounds import Boxes, Ranges, Slopes
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.functions import TABLE
from rocsym.numeric.graph import own_breaks, variable, varying_parts
from rocsym.numeric.interval import ABOVE_ALL
from rocsym.numeric.tails import TailForm
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Balls, exact_ball
from rocsym.numeric.work import working

R = sp.Rational
x = sp.Symbol("x")
JUST_PAST_ONE = R(1001, 1000)
# An integrand, and its limits with its breaks between them.
BROKEN = [
    (2 + atan(tan(x)), [1, pi / 2, 2]),
    (exp(5 * x + 9 * atan(tan(x))), [1, pi / 2, 2]),
    (acot(x - sqrt(2)), [0, sqrt(2), 3]),
    (2 + asin(sin(x)), [0, pi / 2, 4]),
    (sp.asec(1 / cos(x)), [2, pi, R(63, 20)]),
    (sp.atan2(x - 1, -1), [0, 1, 3]),
    (sqrt(1 + cos(2 * x)), [0, pi / 2, R(79, 50)]),
    (floor(x**2), [0, *map(sqrt, range(1, 17))]),
    (x * sp.frac(x), [0, 1, 2, R(5, 2)]),
    (sp.Min(1, x**2) * besselj(0, x), [0, 1, JUST_PAST_ONE]),
    (1 + sp.Piecewise((sp.Si(x), (x > 1) & (x < JUST_PAST_ONE)), (0, True)), [0, 1, JUST_PAST_ONE, 3]),
    (sp.Piecewise((exp(100 - x) * sp.LambertW(x), x > 100), (0, True)), [0, 100, 110, 200, oo]),
    (sp.LambertW(x * exp(x)), [-JUST_PAST_ONE, -1, 0]),
    (atan(sp.gamma(x)), [-R(1, 300), 0, 1]),
    (besselj(R(1, 2), x**2), [-R(1, 300), 0, 1]),
]


def by_mpmath(integrand, cuts):
    context = mpmath.mp
    with context.workdps(40):
        points = [context.inf if cut == oo else context.mpf(sp.N(cut, 45)) for cut in cuts]
        return sp.Float(context.quad(sp.lambdify(x, integrand, "mpmath"), points).real, 40)


@pytest.mark.parametrize(("integrand", "cuts"), BROKEN, ids=str)
def test_integrals_across_breaks(integrand, cuts):
    expected = by_mpmath(integrand, cuts)
    for digits in (15, 30):
        found = evaluate(sp.Integral(integrand, (x, cuts[0], cuts[-1])), digits).number
        assert abs(sp.Float(found, 40) / expected - 1) < 6 * 10.0**-digits


def test_endless_steps():
    assert float(evaluate(sp.Integral(floor(x) * exp(-x), (x, 0, oo)), 15).number) == pytest.approx(
        1 / (mpmath.e - 1), rel=1e-14
    )


def test_a_ratio_of_two_vanishing_tails():
    ratio = (1 - erf(x + R(1, 100))) / (1 - erf(x))
    expected = by_mpmath(exp(-x) * (erfc(x + R(1, 100)) / erfc(x)) ** 2, [0, 3, 7])
    assert abs(evaluate(sp.Integral(exp(-x) * ratio**2, (x, 0, 7)), 10).number - expected) < 1e-10


@pytest.mark.parametrize(
    ("integrand", "expected"),
    [
        # Laplace transforms of 1F1 and of the incomplete gamma function
        (x**2 * exp(-x) * hyper([2], [3], 5 * x / 7), R(49, 2)),
        (exp(-x / 3) * sp.lowergamma(R(7, 3), x), 3 * mpmath.gamma(7 / 3) * 0.75 ** (7 / 3)),
        (exp(-x) * sp.asinh(x), mpmath.pi / 2 * (mpmath.struveh(0, 1) - mpmath.bessely(0, 1))),
    ],
    ids=str,
)
def test_tails_of_typed_densities_are_proved(integrand, expected):
    value = evaluate(sp.Integral(integrand, (x, 0, oo)), 15)
    assert (float(value.number), value.proved) == (pytest.approx(float(expected), rel=1e-13), True)


def test_a_function_that_is_its_own_slope():
    value = evaluate(sp.Integral(sp.erfinv(x), (x, 0, 1)), 15).number
    assert float(value) == pytest.approx(1 / mpmath.sqrt(mpmath.pi), rel=1e-14)


def test_the_far_tail_of_erf():
    assert abs(mpmath.mpf(evaluate(1 - erf(200), 15).number) / mpmath.erfc(200) - 1) < 1e-13


@pytest.mark.parametrize(
    "expr",
    [
        log(-1),
        asin(2),
        R(-8) ** R(1, 3),
        sp.acosh(R(1, 2)),
        sp.LambertW(-1),
        sp.Integral(tan(x), (x, 1, 2)),
        sp.Integral(exp(-(x**2)) * sqrt(x + 100), (x, -oo, oo)),
        sp.Integral(exp(-1000 * (x - 2) ** 2) * sin(sqrt(x - 1)), (x, 0, 3)),
    ],
    ids=str,
)
def test_what_is_not_real_has_no_value(expr):
    with pytest.raises(rs.PrecisionError):
        evaluate(expr, 30)


def test_signs_across_a_jump():
    assert sign_pattern(acot(x) + x / 10, x, -5, 5) == ([0], [-1, 1])
    with pytest.raises(rs.PrecisionError, match=r"not smooth, near 1\.57"):
        sign_pattern(atan(tan(x)) + R(1, 10), x, 1, 2)


@pytest.mark.parametrize("function", TABLE, ids=str)
def test_every_function_declares_its_breaks(function):
    count = max(function.nargs) if function.nargs.is_FiniteSet else 3
    with working(may_estimate=True):
        node = TABLE[function](*(variable() for _ in range(count)))
        assert all(own_breaks(part) is not None for part in varying_parts(node))


OUTER = [
    *(atan, acot, tan, sp.cot, sin, cos, Abs, sp.sign, floor, sp.frac, erf, sp.asinh, sp.tanh),
    lambda u: atan(tan(u)),
    lambda u: asin(sin(u)),
    lambda u: acos(cos(u)),
    lambda u: sqrt(u**2),
    lambda u: log(1 + u**2),
    lambda u: sp.atan2(u, -1),
    lambda u: sp.Max(u, 1, evaluate=False),
    lambda u: hyper([1], [R(5, 2)], sin(u)),
    lambda u: 1 / u,
]


def random_function(generator):
    def line():
        # With a slope of 1, the pole of tan cancels in the derivative of atan(tan x).
        return generator.choice((1, R(generator.randint(1, 9), 4))) * x + R(generator.randint(-40, 10), 7)

    first, second, third = generator.choices(OUTER, k=3)
    other = generator.choice((third(line()), line()))
    total = (
        generator.choice((first(second(line())), atan(tan(line())))) + generator.choice((-3, 1, 5)) * other
    )
    return generator.choice((total, exp(total + x), total * exp(-x)))


@pytest.mark.parametrize("seed", range(150))
def test_bounds_hold_the_values_at_points(seed):
    generator = random.Random(seed)
    expr = random_function(generator)
    with working(may_estimate=False, bits=100):
        point = variable()
        form, plain = TailForm(point, ABOVE_ALL), Translation({x: point})(expr)
        for node, slopes in ((plain, Slopes(point)), (form(plain), form.slopes)):
            low, width = arb(generator.uniform(1, 5)), arb(2.0 ** generator.randint(-4, 1))
            ranges = Ranges(slopes, low, (low + width).mid())
            bounds, envelope = ranges.sharpen(node), Envelopes(slopes, low)(node)
            box = Boxes(slopes, ranges.at_middle, acb(arb(0, width / 2), arb(0, width / 8)))(node)
            for place in (low + width * (step + 0.5) / 16 for step in range(16)):
                value = Balls({point: place})(plain)
                assert not (value < bounds.low or value > bounds.high)
                assert not (box.is_finite() and value.is_finite()) or box.real.overlaps(value)
            for place in (low * 1.3**step for step in range(12)):
                scale = (exact_ball(envelope.rate) * place).exp() * place**envelope.degree
                share = Balls({point: place})(plain) / scale
                assert not (share < envelope.factor.low or share > envelope.factor.high)
