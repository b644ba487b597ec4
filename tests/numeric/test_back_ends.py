"""Every back end must hold the values that real balls give."""

import pytest
import sympy as sp
from flint import acb, arb
from sympy import exp, log

from rocsym.numeric.bounds import Boxes, Ranges
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.graph import variable
from rocsym.numeric.interval import ABOVE_ALL
from rocsym.numeric.tails import TailForm
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Balls, exact_ball, tabulate
from rocsym.numeric.work import working
from rocsym.special import BetaI, GammaQ, MarcumP, NormalCDF, StudentCDF

R = sp.Rational
t = sp.Symbol("t", positive=True)
ELEMENTARY = [
    t**3 * exp(-t / 2),
    log(1 + exp(3 - t)) - t * exp(-2 * t),
    (1 - (1 - exp(-t) / 2) ** R(5, 2)) ** R(-1, 3),
    (1 + (exp(t) - 5) ** 2) ** R(-7, 4),
    exp(sp.sqrt(2) * t - exp(t / 4)),
    sp.atan(exp(t)) - sp.pi / 2,
    sp.tanh(t) * log(t + 1),
    log(sp.besseli(R(-1, 4), 1 + t)),
    sp.erfc(t / 4) * sp.sin(t),
]
SPECIAL = [
    NormalCDF(2 - t),
    GammaQ(R(7, 3), exp(t / 8)),
    BetaI(R(1, 3), 2, 1 / (1 + exp(t))),
    StudentCDF(3, t - 4),
    MarcumP(R(3, 2), 2, 1 + t),
]


@pytest.fixture(autouse=True)
def _arb():
    with working(may_estimate=False, bits=200):
        yield


def compiled(expr):
    point = variable()
    form, plain = TailForm(point, ABOVE_ALL), Translation({t: point})(expr)
    return point, form.slopes, plain, form(plain)


@pytest.mark.parametrize("expr", ELEMENTARY + SPECIAL, ids=str)
def test_real_back_ends(expr):
    point, slopes, plain, node = compiled(expr)
    for low, high in [(1, 2), (2, 9), (8, 40)]:
        places = [arb(low) + arb(high - low) * step / 8 for step in range(9)]
        bounds, envelope = Ranges(slopes, arb(low), arb(high))(node), Envelopes(slopes, arb(low))(node)
        for place, value in zip(places, tabulate(node, point, places), strict=True):
            assert value.rel_accuracy_bits() > 100
            assert value.overlaps(Balls({point: place})(plain))
            assert not (value < bounds.low or value > bounds.high)
            share = value / ((exact_ball(envelope.rate) * place).exp() * place**envelope.degree)
            assert not (share < envelope.factor.low or share > envelope.factor.high)


@pytest.mark.parametrize("expr", ELEMENTARY, ids=str)
def test_boxes_hold_mpmaths_complex_values(expr):
    point, slopes, _, node = compiled(expr)
    box = Boxes(slopes, Balls({point: arb(3)}), acb(arb(0, 0.125), arb(0, 0.125)))(node)
    assert box.is_finite()
    for corner in (sp.I, -sp.I, 1 + sp.I, -1 - sp.I):
        assert box.overlaps(acb(complex(expr.subs(t, 3 + corner / 9).evalf(20))))


@pytest.mark.parametrize("expr", SPECIAL, ids=str)
def test_slopes_agree_with_sympys_derivative(expr):
    point, slopes, _, node = compiled(expr)
    assert float(Balls({point: arb(3)})(slopes(node))) == pytest.approx(
        float(expr.diff(t).subs(t, 3)), rel=1e-13
    )


@pytest.mark.parametrize(
    "expr", [sp.sqrt(t - 2), log(t - 2), GammaQ(R(1, 2), t - 2), abs(t - 2), 1 / (t - 2)], ids=str
)
def test_a_box_over_a_cut_a_kink_or_a_pole_is_not_finite(expr):
    point, slopes, _, node = compiled(expr)
    assert not Boxes(slopes, Balls({point: arb(3)}), acb(arb(0, 1.5), arb(0, 1)))(node).is_finite()
