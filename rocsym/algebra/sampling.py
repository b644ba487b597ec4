"""Seeded points that meet a set of conditions, for checks by number."""

import random
from collections.abc import Iterator
from itertools import islice

import sympy as sp

from rocsym.algebra.substitution import substitute_conditions
from rocsym.errors import ConditionError
from rocsym.symbolic.conditions import Condition, Conditions

_MOST_TRIES = 600


def _candidates(symbols: list[sp.Symbol], conditions: Conditions) -> Iterator[dict[sp.Symbol, sp.Rational]]:
    # Equal and whole values come first: that is where a generic formula is likeliest to be wrong.
    for whole in (1, 2, 3):
        yield dict.fromkeys(symbols, sp.Integer(whole))
    own = [each for each in conditions if isinstance(each, Condition) and each.expr.is_Symbol]
    generator = random.Random(0)
    for attempt in range(_MOST_TRIES):
        point = {}
        for symbol in symbols:
            sides = [
                side for side in (1, -1) if all(side in each.signs for each in own if each.expr == symbol)
            ]
            is_whole = attempt % 4 == 0 or any(each.integer for each in own if each.expr == symbol)
            size = sp.Rational(generator.randint(1, 30), generator.choice((7, 11, 31)))
            may_be_zero = (
                all(0 in each.signs for each in own if each.expr == symbol) and generator.random() < 0.3
            )
            point[symbol] = generator.choice([0] if may_be_zero else sides or [0]) * (
                sp.Integer(generator.randint(1, 6)) if is_whole else size
            )
        yield point


def sample_points(conditions: Conditions, count: int) -> list[dict[sp.Symbol, sp.Rational]]:
    """Up to `count` different points for the symbols of the conditions."""
    symbols = sorted(set().union(*(each.free_symbols for each in conditions)), key=str)

    def allowed() -> Iterator[dict[sp.Symbol, sp.Rational]]:
        seen = []
        for point in _candidates(symbols, conditions):
            if point not in seen:
                seen.append(point)
                try:
                    substitute_conditions(conditions, point)
                except ConditionError:
                    continue
                yield point

    return list(islice(allowed(), count))
