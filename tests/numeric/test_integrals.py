import pytest
import sympy as sp
from sympy import exp, log, oo, pi, sqrt

from rocsym.errors import PrecisionError
from rocsym.numeric import enclose, evaluate
from rocsym.special import BetaI, GammaP, MarcumQ, NormalCDF
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Guide, Root, integral

R = sp.Rational
x, y = sp.symbols("x y", real=True)


def over(integrand, low, high, variable=x):
    return integral(integrand, variable, sp.S(low), sp.S(high))


def bell(z):
    return exp(-(z**2) / 2) / sqrt(2 * pi)


KNOWN = {
    "a far peak": (over(bell(x - 1000), -oo, oo), 1),
    "two far peaks": (over(bell(x) + bell(x - 1000), -oo, oo), 2),
    "a narrow peak": (over(bell(x * 10**40), -oo, oo), R(1, 10**40)),
    "a branch cut nearby": (over(sqrt(x), 1, 4), R(14, 3)),
    "limits reversed": (over(sqrt(x), 4, 0), R(-16, 3)),
    "singular at 0": (over(x ** R(-999, 1000) * log(x), 0, 1), -(10**6)),
    "singular at 1": (over((1 - x) ** R(-9, 10), 0, 1), 10),
    "a power of a power": (over(x * (1 - x**2) ** R(-9, 10), 0, 1), 5),
    "a heavy tail": (over(x ** R(-11, 10), 1, oo), 10),
    "a logarithmic tail": (over(1 / (x * log(x) ** 2), 2, oo), 1 / log(2)),
    "a kink": (over(exp(-abs(x - 1)), -oo, oo), 2),
    "a double exponential": (over(x * exp(-x - exp(-x)), -oo, oo), sp.EulerGamma),
    "a wave": (over(exp(-x) * sp.sin(x), 0, oo), R(1, 2)),
    "a heavy tail times a light one": (over(NormalCDF(x) / (1 + x**2), -oo, oo), pi / 2),
    "a tiny result": (over(bell(x - 40) * NormalCDF(-x), -oo, oo), sp.erfc(20) / 2),
    "tiny shapes": (
        over((x * (1 - x)) ** R(-99, 100) * BetaI(R(1, 100), R(1, 100), x), 0, 1),
        sp.beta(R(1, 100), R(1, 100)) / 2,
    ),
    "a huge shape": (over(exp((10**5 - 1) * log(x) - x - sp.loggamma(Held(10**5))), 0, oo), 1),
    "an incomplete gamma": (over(exp(-x) * GammaP(R(5, 2), x), 0, oo), 2 ** R(-5, 2)),
    "Marcum's Q": (over(x * exp(-(x**2) / 2) * MarcumQ(1, 2, x), 0, oo), 1 - exp(-1) / 2),
    "Bessel's I on both sides": (
        over(bell(x) * sp.besseli(0, x), -oo, oo),
        exp(R(1, 4)) * sp.besseli(0, R(1, 4)),
    ),
    "an inner integral": (over(bell(x) * over(bell(y), -oo, x, y), -oo, oo), R(1, 2)),
    "a root of an integral": (Root(over(exp(-y), 0, x, y) - R(1, 2), x, 0, oo), log(2)),
    "a root as a limit": (over(x, 0, Root(y**2 - 2, y, 0, oo)), 1),
}


@pytest.mark.parametrize("name", KNOWN)
def test_proved_integrals(name):
    expr, truth = KNOWN[name]
    value = evaluate(expr, 25)
    assert value.proved
    assert abs(value.number / sp.N(truth, 40) - 1) < 1e-24


def test_a_root_inside_is_estimated():
    expr = over(Root(y**2 - x, y, 0, oo), 0, 1)
    assert evaluate(expr, 20) == (sp.Float("0.66666666666666666667", 20), False)
    with pytest.raises(PrecisionError, match="no proved enclosure"):
        enclose(expr, 20)


def test_a_root_next_to_a_turning_point():
    mirror = Root((x - 1) ** 2 * 3 - 3 * (y**2 - 2 * y + 1), y, -oo, 1)
    assert str(evaluate(over(exp(mirror), 1, oo), 10).number) == "2.718281828"


def test_a_guide_finds_far_mass_or_exposes_its_loss():
    density = (bell(x) + bell(x - 1000)) / 2
    cdf = (NormalCDF(x) + NormalCDF(x - 1000)) / 2
    expr = over(density * Root(y - x, y, -oo, oo), -oo, oo)
    marks = tuple(map(sp.S, (-5, 0, 5, 995, 1000, 1005)))
    assert evaluate(expr, 10, [Guide(x, density, cdf, marks)]).number == sp.Float(500, 10)
    with pytest.raises(PrecisionError, match="miss some of the law's mass"):
        evaluate(over(density * Root(y - x - 1, y, -oo, oo), -oo, oo), 5, [Guide(x, density, cdf, marks[:3])])


@pytest.mark.parametrize(
    "expr",
    [
        over(1 / x, 0, 1),
        over(x**2 / (1 + x**2), -oo, oo),
        over(1 / (x * log(x)), 2, oo),
        over(exp(-x) + R(1, 10**60), 0, oo),
    ],
)
def test_a_divergent_integral_is_never_a_number(expr):
    with pytest.raises(PrecisionError, match="may diverge"):
        evaluate(expr, 10)


@pytest.mark.parametrize("integrand", [sqrt(x - 2), 1 / (x - 1)])
def test_a_bad_point_inside_is_refused(integrand):
    with pytest.raises(PrecisionError):
        evaluate(over(integrand, 0, 3), 5)


def test_sympy_takes_its_digits_from_rocsym():
    assert sp.N(2 * over(bell(x - 1000), -oo, oo), 20) == sp.Float(2, 20)
