"""The sign oracle, tidying and asymptotics, against numbers."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import between, explore, is_positive
from rocsym.algebra.facts import Facts
from rocsym.algebra.tidy import tidy
from rocsym.result.assembly import by_cases
from rocsym.symbolic.conditions import NEGATIVE, POSITIVE, REAL, Condition
from tests.support.symbols import R, a, b, k, m, x

POINTS = [
    {a: R(1, 3), b: R(5, 2), m: R(-7, 4)},
    {a: R(2), b: R(9, 4), m: R(3, 5)},
    {a: R(1, 7), b: R(2, 3), m: R(-1, 9)},
]
A_BELOW_B = [Condition(b - a, POSITIVE)]


def compound(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(lambda p: p[0] + p[1]),
        pairs.map(lambda p: p[0] - p[1]),
        pairs.map(lambda p: p[0] * p[1]),
        pairs.map(lambda p: p[0] / (1 + p[1] ** 2)),
        parts.map(lambda p: sp.sqrt(p**2)),
        parts.map(lambda p: sp.log(a * (1 + p**2))),
        parts.map(lambda p: sp.exp(p / (1 + p**2))),
        parts.map(lambda p: (b * (1 + p**2)) ** a),
    )


formulas = st.recursive(
    st.sampled_from([a, b, m, R(1), R(2, 3), sp.gamma(a), sp.gamma(a + 1)]), compound, max_leaves=6
)


@settings(max_examples=60)
@given(formulas)
def test_tidying_keeps_the_value_and_the_oracle_keeps_the_sign(expr):
    tidied, possible = explore(lambda: tidy(expr), A_BELOW_B)[0].value, Facts().given(A_BELOW_B).signs(expr)
    for point in POINTS:
        value = float(expr.evalf(30, subs=point))
        assert float(tidied.evalf(30, subs=point)) == pytest.approx(value, rel=1e-12, abs=1e-20)
        assert abs(value) < 1e-20 or sp.sign(value) in possible


@pytest.mark.parametrize(
    ("expr", "signs"),
    [
        (a**k - b**k, NEGATIVE),
        (sp.log(b) - sp.log(a), POSITIVE),
        (1 - sp.exp(a - b), POSITIVE),
        (b - 2 * a, REAL),
    ],
)
def test_signs_that_follow_from_an_order(expr, signs):
    assert Facts().given(A_BELOW_B).signs(expr) == signs


def test_a_number_that_sympy_takes_for_zero():
    assert Facts().signs(sp.log(sp.erf(7))) == NEGATIVE


def test_implied_cases_are_merged():
    formula = by_cases(lambda: 1 / (a - 2) if is_positive(a - 1) and is_positive(a - 2) else sp.oo, ())
    assert formula.expr == sp.Piecewise((1 / (a - 2), a > 2), (sp.oo, True))


@pytest.mark.parametrize(
    ("density", "statistic", "end", "converges"),
    [
        (x**-2, x, sp.oo, False),
        (x ** R(-201, 100), x, sp.oo, True),
        (1 / (x * sp.log(x) ** 2), 1, sp.oo, True),
        (1 / (x * sp.log(x) ** 2), sp.log(x), sp.oo, False),
        (sp.exp(-(sp.log(x) ** 2)), x**50, sp.oo, True),
        (sp.exp(-x), sp.exp(x) / x, sp.oo, False),
        (x**-2, sp.log(1 + sp.exp(x)) - x, sp.oo, True),
        (x ** R(-1, 2), 1 / x, sp.S.Zero, False),
        (1 / (1 - sp.exp(-x)), sp.sqrt(x), sp.S.Zero, True),
    ],
)
def test_convergence_at_an_end(density, statistic, end, converges):
    def decide():
        with between(x, *((sp.S(2), end) if end == sp.oo else (end, sp.S.Half))):
            return Approach(x, end, -1 if end == sp.oo else 1).converges(density, sp.S(statistic))

    assert [case.value for case in explore(decide, ())] == [converges]
