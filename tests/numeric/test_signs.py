import pytest
import sympy as sp
from sympy import exp, log, oo

from rocsym.errors import PrecisionError
from rocsym.numeric import sign_pattern
from rocsym.special import NormalCDF

R = sp.Rational
x = sp.Symbol("x", real=True)


def logistic_score(z):
    return (-z - 2 * log(1 + exp(-z))).diff(x)


@pytest.mark.parametrize(
    ("expr", "low", "high", "points", "signs"),
    [
        ((x**2 - 2) * (x - 3) ** 2, 0, oo, [sp.sqrt(2)], [-1, 1]),
        ((x - 1) / (x - 4), -oo, oo, [1, 4], [1, -1, 1]),
        (sp.pi * x - 1, -oo, oo, [1 / sp.pi], [-1, 1]),
        (sp.S.Zero, 0, 1, [], [0]),
        (logistic_score(x) + x / 2, -oo, oo, [0], [-1, 1]),
        (logistic_score(x) - logistic_score(x - 1), -oo, oo, [], [-1]),
        (x * exp(-x) * (x - 1) ** 2, 0, oo, [], [1]),
        (x - log(1 + x), 0, oo, [], [1]),
        (sp.sin(x), 0, sp.pi, [], [1]),
        (x ** sp.sqrt(2) - x**sp.pi, 0, oo, [1], [1, -1]),
        (abs(x - 1) - R(1, 2), -oo, oo, [R(1, 2), R(3, 2)], [1, -1, 1]),
        (NormalCDF(x) - NormalCDF(2 * x - 1), -oo, oo, [1], [1, -1]),
        (log(sp.besseli(1, 2 * x) / sp.besseli(1, 3 * x)).expand(force=True).diff(x), 0, oo, [], [-1]),
    ],
)
def test_exact_patterns(expr, low, high, points, signs):
    assert sign_pattern(expr, x, low, high) == (points, signs)


@pytest.mark.parametrize(
    ("expr", "low", "points", "signs"),
    [
        (exp(x) - 3 * x, -oo, [-sp.LambertW(R(-1, 3)), -sp.LambertW(R(-1, 3), -1)], [1, -1, 1]),
        ((x - 1) * (x - 1 - R(1, 10**20)) * exp(x), 0, [1, 1 + R(1, 10**20)], [1, -1, 1]),
        (500 + log(x), 0, [exp(-500)], [-1, 1]),
    ],
)
def test_patterns_with_roots(expr, low, points, signs):
    found, pattern = sign_pattern(expr, x, low, oo)
    assert pattern == signs
    assert all(abs(sp.N(a, 30) / sp.N(b, 30) - 1) < 1e-28 for a, b in zip(found, points, strict=True))


def test_endless_changes_are_refused():
    with pytest.raises(PrecisionError):
        sign_pattern(sp.sin(x), x, 0, oo)
