import threading

import mpmath
import pytest
import sympy as sp
from flint import ctx

from rocsym.errors import ParameterError, PrecisionError
from rocsym.numeric import MAX_DIGITS, approximate, enclose, evaluate, numeric_sign
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root, integral

R = sp.Rational
x = sp.Symbol("x", real=True)
ONE_ARGUMENT = [
    "exp",
    "log",
    "Abs",
    "sign",
    "floor",
    "ceiling",
    "sin",
    "cos",
    "tan",
    "cot",
    "sec",
    "csc",
    "asin",
    "acos",
    "atan",
    "acot",
    "sinh",
    "cosh",
    "tanh",
    "coth",
    "sech",
    "csch",
    "asinh",
    "atanh",
    "erf",
    "erfc",
    "erfi",
    "erfinv",
    "gamma",
    "loggamma",
    "factorial",
    "zeta",
    "Ei",
    "LambertW",
    "catalan",
    "harmonic",
]
TWO_ARGUMENTS = [
    "binomial",
    "beta",
    "lowergamma",
    "uppergamma",
    "expint",
    "besseli",
    "besselk",
    "polylog",
    "atan2",
    "Min",
    "Max",
]


@pytest.mark.parametrize("name", ONE_ARGUMENT + TWO_ARGUMENTS)
def test_the_table_agrees_with_mpmath(name):
    arguments = [R(3, 7)] if name in ONE_ARGUMENT else [R(7, 3), R(3, 7)]
    function = getattr(sp, name)
    value = evaluate(function(*arguments, evaluate=False), 30)
    assert value.proved
    assert abs(value.number - sp.re(sp.N(function(*arguments), 50))) <= abs(value.number) * 1e-29


@pytest.mark.parametrize(
    ("expr", "digits"),
    [
        (sp.log(sp.erf(7)), "-4.1838e-23"),
        (sp.log(1 + R(1, 10**300)), "1.0000e-300"),
        (sp.erfinv(1 - R(1, 10**20)), "6.6016"),
        (sp.hyper([1, 1], [2], 1 - R(1, 10**14)), "32.236"),
        (sp.hyper([1, 1, 1], [2, 2], 1), "1.6449"),
        (3 ** Held(10**9), "5.2440e+477121254"),
        (sp.CRootOf(x**5 - x - 1, 0), "1.1673"),
        (R(123455, 10**5) - R(1, 10**12), "1.2345"),
    ],
)
def test_values_that_plain_tools_get_wrong(expr, digits):
    assert str(evaluate(expr, 5).number) == digits


def test_a_series_at_one_agrees_with_dixons_sum():
    a, b, c = R(7, 3), R(1, 5), R(3, 4)
    above = [1 + a / 2, 1 + a / 2 - b - c, 1 + a - b, 1 + a - c]
    below = [1 + a, 1 + a - b - c, 1 + a / 2 - b, 1 + a / 2 - c]
    dixon = sp.prod(map(sp.gamma, above)) / sp.prod(map(sp.gamma, below))
    assert abs(evaluate(sp.hyper([a, b, c], [1 + a - b, 1 + a - c], 1), 60).number - dixon.evalf(70)) < 1e-58


@pytest.mark.parametrize(
    "zero",
    [
        sp.log(4) - 2 * sp.log(2),
        (1 + sp.sqrt(2)) ** 2 - 3 - 2 * sp.sqrt(2),
        1 / (1 + sp.sqrt(2)) - sp.sqrt(2) + 1,
        sp.gamma(R(7, 3)) - R(4, 9) * sp.gamma(R(1, 3)),
        sp.erf(1) + sp.erfc(1) - 1,
        Root(x**3 + x, x, -1, sp.oo),
    ],
)
def test_a_hidden_zero_is_zero(zero):
    assert evaluate(zero, 20) == (0, True)
    assert numeric_sign(zero) == 0


def test_a_zero_that_no_rewrite_finds_is_refused():
    zero = sp.atan(2) + sp.atan(R(1, 2)) - sp.pi / 2
    with pytest.raises(PrecisionError, match="may be exactly zero"):
        evaluate(zero, 10)
    assert numeric_sign(zero) is None


@pytest.mark.parametrize("expr", [sp.sqrt(-2), sp.nan, sp.zoo, sp.asin(2), sp.log(1 - sp.pi, evaluate=False)])
def test_what_is_not_real_is_refused(expr):
    with pytest.raises(PrecisionError, match="not real"):
        evaluate(expr, 10)


@pytest.mark.parametrize("digits", [0, -1, 2.5, True, "9", MAX_DIGITS + 1])
def test_silly_digits_are_refused(digits):
    with pytest.raises(ParameterError, match="digits"):
        evaluate(sp.pi, digits)


def test_an_integral_has_a_lower_limit_on_digits():
    with pytest.raises(ParameterError, match="at most 1,000 digits"):
        evaluate(integral(x, x, sp.S.Zero, sp.S.One), 1001)


def test_infinity_keeps_its_sign():
    chosen = sp.Piecewise((sp.oo, sp.Gt(sp.pi, 3, evaluate=False)), (0, True), evaluate=False)
    assert evaluate(chosen * (sp.log(2) - 1), 10).number == -sp.oo


def test_a_function_from_mpmath_is_only_estimated():
    assert evaluate(sp.besselj(1, 2), 10) == (sp.Float("0.5767248078", 10), False)
    with pytest.raises(PrecisionError, match="no proved enclosure"):
        enclose(sp.besselj(1, 2), 10)


def test_an_enclosure_is_tight_whatever_the_users_precision():
    low, high = (
        sp.Rational(*map(int, mpmath.libmp.to_rational(end))) for end in enclose(sp.sqrt(2), 100)._mpi_
    )
    assert low**2 < 2 < high**2
    assert high - low < R(1, 10**100)


@pytest.mark.parametrize(
    ("root", "value"),
    [
        (Root(x**3 - 2, x, 0, sp.oo), sp.cbrt(2)),
        (Root(x + 1, x, R(1, 2), 1), R(1, 2)),
        (Root(x - 2, x, 0, 1), 1),
        (Root(x - 10**300, x, -sp.oo, sp.oo), 10**300),
        (Root(sp.log(x) + 1000, x, 0, 1), sp.exp(-1000)),
    ],
)
def test_roots(root, value):
    assert abs(evaluate(root, 40).number / sp.N(value, 50) - 1) < 1e-39
    assert abs(sp.N(root, 30) / sp.N(value, 50) - 1) < 1e-29


def test_signs_and_rough_values():
    assert [numeric_sign(each) for each in (Held(3), -R(1, 2), sp.log(sp.erf(20)), x)] == [1, -1, -1, None]
    assert abs(approximate(sp.sqrt(2)) ** 2 - 2) < 1e-14


def test_threads_get_their_own_digits_and_leave_the_precision_alone():
    expr, before, found = sp.erfi(R(1, 3)) * sp.besselk(R(1, 3), 2), (ctx.prec, mpmath.mp.prec), []
    truth = expr.evalf(80)

    def work(digits):
        found.extend(abs(evaluate(expr, digits).number / truth - 1) * 10 ** (digits - 1) for _ in range(20))

    threads = [threading.Thread(target=work, args=(digits,)) for digits in (5, 60, 5, 60)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(found) == 80
    assert max(found) < 1
    assert (ctx.prec, mpmath.mp.prec) == before
