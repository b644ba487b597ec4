"""The rules of signs, rewriting and limits against ball arithmetic, at zeros, edges and negative whole numbers."""

import itertools
import random

import pytest
import sympy as sp

from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import Declined, attempt, between, explore
from rocsym.algebra.continuity import is_continuous
from rocsym.algebra.facts import Facts
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import real_power, split_log
from rocsym.algebra.tidy import tidy
from rocsym.calculus.monotone import sign_runs, slope_of
from rocsym.special import GammaP, NormalQuantile
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, POSITIVE, REAL, Condition
from rocsym.symbolic.implicit import Root
from tests.support.random_formulas import POINTS, R, ball, random_formula, sign_of

m, n, x = sp.symbols("m n x")
GRID = [{m: first, n: second} for first, second in itertools.product(POINTS, POINTS)]
COUNT = 200


def decided(work, conditions=()):
    """The value of work that opens no case, or `None` if it declines."""
    try:
        return explore(work, conditions, most=1)[0].value
    except Declined:
        return None


def formulas(seed, symbols, depth=3):
    generator = random.Random(seed)
    return [random_formula(generator, symbols, generator.randint(1, depth)) for _ in range(COUNT)]


def test_no_sign_that_occurs_is_ruled_out():
    generator = random.Random(0)
    for formula, given in zip(formulas(1, [m, n]), formulas(2, [m, n], depth=2), strict=True):
        condition = Condition(
            generator.choice([given, m]), generator.choice([REAL, POSITIVE, NONNEGATIVE, NEGATIVE, {0}])
        )
        facts = Facts().given([Condition(condition.expr, frozenset(condition.signs))])
        possible, simpler = facts.signs(formula), facts.same_sign(formula)
        for point in GRID:
            sign = sign_of(ball(formula, point))
            if sign is not None and sign_of(ball(condition.expr, point)) in condition.signs:
                assert sign in possible, (formula, condition, point)
                assert sign_of(ball(simpler, point)) in (sign, None), (formula, condition, point)


def test_no_sign_that_occurs_on_an_interval_is_ruled_out():
    generator = random.Random(3)
    for formula in [m * x + 1, m * x**2 + n, *formulas(4, [x, x, m])]:
        low, high = sorted(generator.sample([-sp.oo, *POINTS, sp.pi, 2 * sp.pi, sp.oo], 2))
        possible = Facts().within(x, low, high).signs(formula)
        for inside in (each for each in [*POINTS, R(1, 4), R(-5, 4), sp.S(5)] if low < each < high):
            for value in POINTS[::2]:
                sign = sign_of(ball(formula, {x: inside, m: value, n: -value}))
                assert sign in (*possible, None), (formula, low, high, inside, value)


def test_runs_of_one_sign_and_inverses_hold_between_their_ends():
    generator, inverted = random.Random(8), 0
    for formula in formulas(9, [x], depth=2):
        low, high = sorted(generator.sample([*POINTS, sp.S(7)], 2))
        inside = [low + (high - low) * R(step, 17) for step in range(1, 17)]
        values = [ball(formula, {x: point}) for point in inside]
        if not all(value.is_finite() for value in values):
            continue

        def work(formula=formula, low=low, high=high):
            with between(x, low, high):
                if not is_continuous(formula, x):
                    raise Declined
            trends = attempt(sign_runs, slope_of(formula, x), x, low, high, False) or []
            is_monotone = len(trends) == 1 and trends[0].sign
            inverse = invert(formula, x, m, low, high, trends[0].sign) if is_monotone else None
            return attempt(sign_runs, formula, x, low, high, False) or [], trends, inverse

        runs, trends, inverse = decided(work) or ([], [], None)
        for run, (point, value) in itertools.product(runs, zip(inside, values, strict=True)):
            if ball(run.low - point, {}) < 0 < ball(run.high - point, {}):
                assert sign_of(value) in (run.sign, 0, None), (formula, run, point)
        for run, place in itertools.product(trends, range(15)):
            if ball(run.low - inside[place], {}) < 0 < ball(run.high - inside[place + 1], {}):
                assert sign_of(values[place + 1] - values[place]) in (run.sign, None), (formula, run, place)
        if inverse is not None and not inverse.has(Root, NormalQuantile, sp.LambertW):
            back = ball(inverse.xreplace({m: formula}), {x: inside[5]})
            assert back.overlaps(ball(inside[5], {})), (formula, low, high, inverse)
            inverted += 1
    assert inverted > COUNT / 5


def test_a_line_of_slope_zero_has_the_sign_of_its_constant():
    slope = sp.log(6) - sp.log(2) - sp.log(3)
    assert Facts().within(x, -sp.oo, sp.oo).signs(sp.expand(slope * x) - 1) == NEGATIVE


def test_tidying_keeps_the_value():
    nested = [
        (m**n) ** R(1, 2),
        (m**n) ** n,
        (m**2) ** n,
        (m**3) ** n,
        (m * n) ** n,
        sp.exp(n * sp.log(m**n)),
    ]
    for formula in [*nested, *formulas(5, [m, n])]:
        tidied = decided(lambda formula=formula: tidy(formula))
        for point in GRID:
            before, after = ball(formula, point), ball(tidied, point)
            assert before.overlaps(after) or not before.is_finite(), (formula, tidied, point)


def test_a_power_of_a_negative_number_keeps_its_sign():
    whole = sp.Symbol("n", integer=True)
    assert decided(lambda: real_power(m**n, R(1, 2))).subs({m: -2, n: 2}) == 2
    assert decided(lambda: real_power(m**whole, x)).subs({m: -2, whole: 1, x: 3}) == -8
    assert decided(lambda: split_log(m**n)).subs({m: -2, n: 2}) == 2 * sp.log(2)


def test_limits_and_signs_are_those_near_the_end():
    generator, found = random.Random(6), 0
    for formula in formulas(7, [x]):
        end = generator.choice([-sp.oo, sp.oo, *map(sp.S, (-2, -1, 0, 0, 0, 1, 1))])
        side = -sp.sign(end) if end.is_infinite else generator.choice([1, -1])
        approach = Approach(x, end, side)
        steps = (R(1, 2**20), R(1, 2**400))
        near, nearer = (
            ball(formula, {x: -side / step if end.is_infinite else end + side * step}, 3000) for step in steps
        )
        limit, sign = (
            decided(lambda rule=rule, f=formula: rule(f)) for rule in (approach.limit, approach.sign)
        )
        if not nearer.is_finite():
            continue
        case = (formula, end, side, limit, sign)
        assert sign is None or sign_of(nearer) in (sign, None), case
        if limit is not None and limit.is_infinite:
            assert not int(sp.sign(limit)) * (nearer - near) <= 0, case
        elif limit is not None:
            gaps = [abs(each - ball(limit, {}, 3000)) for each in (near, nearer)]
            assert not gaps[1] > 0.9 * gaps[0], case
            found += 1
    assert found > COUNT / 3


@pytest.mark.parametrize(
    ("formula", "end", "side", "limit"),
    [
        ((1 - sp.cos(x)) ** (1 / sp.log(x)), 0, 1, sp.exp(2)),
        ((1 + 1 / x) ** x, sp.oo, -1, sp.E),
        (sp.acos(1 - x) / sp.sqrt(x), 0, 1, sp.sqrt(2)),
        (sp.acot(x), 0, -1, -sp.pi / 2),
        (sp.tan(x), sp.pi / 2, 1, -sp.oo),
        (sp.floor(1 - x**2), 0, 1, 0),
        (sp.sign(x) * sp.sinh(x) / sp.tanh(x), 0, -1, -1),
        (x * sp.exp(x**2) * sp.erfc(x), sp.oo, -1, 1 / sp.sqrt(sp.pi)),
        ((x + 1) * sp.gamma(x), -1, 1, -1),
        (sp.asinh(x) - sp.log(x), sp.oo, -1, sp.log(2)),
        (sp.sin(x) / x, sp.oo, -1, 0),
        (sp.sin(1 / x), 0, 1, None),
        (sp.sqrt(x), 0, -1, None),
        (GammaP(x, sp.exp(-1 / x)), 0, 1, None),
    ],
    ids=str,
)
def test_a_textbook_limit(formula, end, side, limit):
    assert decided(lambda: tidy(Approach(x, sp.S(end), side).limit(formula))) == limit


def test_a_fact_on_a_power_of_a_ratio_holds_in_either_spelling():
    a, b = sp.symbols("a b", positive=True)
    assert Facts().given([Condition((a / b) ** n - m, POSITIVE)]).signs((b / a) ** -n - m) == POSITIVE
