"""The quick constructors build the very trees that SymPy's do."""

import pickle
import random

import pytest
import sympy as sp

from rocsym.algebra import ordinary
from rocsym.algebra.rational import common_divisor, factor_list

x, a, n = sp.Symbol("x"), sp.Symbol("a", positive=True), sp.Symbol("n", integer=True)
LEAVES = [x, a, n, x, a, sp.pi, sp.E, *map(sp.Rational, (1, -1, 2, -2, 3, "1/2", "-3/2"))]
BUILDERS = [
    (ordinary.total, sp.Add, 2),
    (ordinary.total, sp.Add, 3),
    (ordinary.product, sp.Mul, 2),
    (ordinary.product, sp.Mul, 3),
    (ordinary.raised, sp.Pow, 2),
    (ordinary.quotient, lambda top, bottom: top * bottom ** sp.S(-1), 2),
    (ordinary.difference, lambda first, second: first - second, 2),
    (ordinary.exp, sp.exp, 1),
    (ordinary.log, sp.log, 1),
]


def drawn(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(LEAVES)
    _, build, count = rng.choice(BUILDERS)
    return build(*(drawn(rng, depth - 1) for _ in range(count)))


@pytest.mark.parametrize(("ours", "sympys", "count"), BUILDERS)
def test_random_arguments(ours, sympys, count):
    rng = random.Random(count)
    for _ in range(150):
        args = [drawn(rng, 2) for _ in range(count)]
        assert ours(*args) == sympys(*args), args


@pytest.mark.parametrize("odd", [sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I, sp.Float(0.5), sp.S.Zero, 2])
@pytest.mark.parametrize(("ours", "sympys", "count"), BUILDERS)
def test_infinities_floats_and_zero(ours, sympys, count, odd):
    for other in (sp.S.Zero, a, sp.exp(x) + 1):
        for args in ([odd, other, x][:count], [other, odd, odd][:count]):
            assert ours(*args) == sympys(*args), args


def test_derivatives():
    rng = random.Random(0)
    for expr in [*(drawn(rng, 3) for _ in range(200)), sp.atan(x**2) ** a, sp.Integral(x * a, (x, 0, 1))]:
        assert ordinary.derivative(expr, x) == expr.diff(x), expr


def test_what_is_built_works_as_sympys_own():
    built = ordinary.product(ordinary.exp(-a), ordinary.raised(a, n), ordinary.log(ordinary.total(a, sp.pi)))
    expected = sp.exp(-a) * a**n * sp.log(a + sp.pi)
    assert hash(built) == hash(expected)
    assert pickle.loads(pickle.dumps(built)) == expected
    assert built.is_positive
    assert built.diff(a) == expected.diff(a)


def test_a_linear_sum_gives_up_its_content():
    assert factor_list(4 * x / 3 - 2 * a + 6) == (sp.Rational(-2, 3), ((3 * a - 2 * x - 9, 1),))
    assert common_divisor([sp.Rational(-4, 3), sp.Rational(6, 5)]) == sp.Rational(2, 15)
