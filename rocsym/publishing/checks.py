"""Each formula against a second way to its value, at round numbers, for a reader to see."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from rocsym.algebra.sampling import sample_points
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.curve import Curve
from rocsym.distributions.base import Distribution
from rocsym.errors import PrecisionError, RocsymError
from rocsym.groups import Group
from rocsym.paths.base import Order
from rocsym.publishing.blocks import Block, Heading, Math, Number, Paragraph, Table
from rocsym.publishing.views import placed
from rocsym.result import Result
from rocsym.result.checks import CheckedBy, Compared
from rocsym.symbolic.conditions import Condition, Conditions
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import listed

_DIGITS, _SHOWN_DIGITS = 12, 8
_MOST_ROWS, _MOST_TRIES = 4, 200
_ROUND = tuple(sp.Rational(tenths, 10) for tenths in (2, 3, 5, 8, 12, 15, 20, 25))
_RARER = tuple(map(sp.S, (0, 0, 1, 1, -1, -2, 5, 10)))
_WHOLE = tuple(map(sp.S, (2, 3, 5, 8, 10)))


class Row(NamedTuple):
    point: Values
    formula: sp.Expr
    other: sp.Expr
    method: CheckedBy


def checked(result: Result) -> list[Row]:
    """One row for each case that round values reach. There is none if the formula is its own definition."""

    def at(point: Values, further: Values) -> Result:
        return result.removeO().substituted({**point, **further})

    def by_definition(point: Values) -> Compared:
        return Compared(there := result.substituted(point), there.by_definition())

    if check := result.check:
        return _rows(lambda point: check.at(partial(at, point), point), check.method, result, is_exact=False)
    return (
        []
        if result.by_definition().expr == result.expr
        else _rows(by_definition, CheckedBy.DEFINITION, result)
    )


def checked_curve(curve: Curve) -> list[Row]:
    """At a threshold, the curve must take one error rate to the other."""

    def by_tails(point: Values) -> Compared:
        there = curve.substituted(point)
        x, y = placed(curve, *(_rate(there, group) for group in Group))
        place = sp.Rational(str(x.evalf(2 * _DIGITS)))
        return Compared(
            curve.formula.substituted({**point, curve.variable: place}), y, {curve.variable: place}
        )

    return [] if curve.expr.has(Convolved) else _rows(by_tails, CheckedBy.TAILS, curve)


def _rate(curve: Curve, group: Group) -> Result:
    """Half of a tie with the threshold counts, so that the point does not lie on a corner of a polygon."""
    if curve.order == Order.RATIO:
        return curve.rate(group, 1)
    law = (curve.controls, curve.cases)[group]
    assert isinstance(law, Distribution) and isinstance(curve.controls, Distribution)
    threshold = curve.controls.quantile(sp.Rational(3, 5))
    place = threshold if curve.controls.has_atoms else threshold.evalf(20)
    below = (law.cdf(place) + law.strictly_below(place)) / 2
    return below if curve.order == Order.LOWER else 1 - below


def _rows(
    compare: Callable[[Values], Compared], method: CheckedBy, shown: Result | Curve, is_exact: bool = True
) -> list[Row]:
    rows = []
    for point in _points(shown.conditions, shown.expr):
        try:
            *sides, chosen = compare(point)
            ours, theirs = (each.evalf(_DIGITS) for each in sides)
        except RocsymError:
            continue
        if (
            is_exact
            and ours != theirs
            and not (theirs.is_finite and abs(ours - theirs) <= abs(theirs) * 10 ** (2 - _DIGITS))
        ):
            raise PrecisionError(
                f"a formula gives {ours} at {point} and its definition {theirs}; this is a fault in rocsym"
            )
        rows.append(Row({**point, **chosen}, ours.evalf(_SHOWN_DIGITS), theirs.evalf(_SHOWN_DIGITS), method))
    return rows


def _points(conditions: Conditions, expr: sp.Expr) -> list[Values]:
    """For each case the first point that reaches it, of the least dull ones."""
    tests = [pair.args[1] for pair in expr.args] if expr.is_Piecewise else [sp.true]
    by_case: dict[int | None, Values] = {}
    for point in sorted(_round_points(conditions), key=_dullness):
        case = next((place for place, test in enumerate(tests) if _plainly_holds(test, point)), None)
        with suppress(RocsymError):
            if case not in by_case and substitute_conditions(conditions, point) is not None:
                by_case[case] = point
        if len(by_case) == min(len(tests), _MOST_ROWS):
            break
    return [*by_case.values()] or [*sample_points(conditions, 4)[-1:]]


def _dullness(point: Values) -> tuple[int, int]:
    """Values that are equal, 0 or 1 would hide a slip. Values that rise, as μ₀ < μ₁, make the test a useful one."""
    return -len({*point.values()} - {0, 1}), sum(
        bool(first > second) for first, second in pairwise(point.values())
    )


def _round_points(conditions: Conditions) -> Iterator[Values]:
    """A symbol's values go by its name, so that the results of one model are mostly checked at one point."""
    symbols = sorted(set().union(*(each.free_symbols for each in conditions)), key=str)
    whole = {each.expr for each in conditions if isinstance(each, Condition) and each.integer}
    for attempt in range(_MOST_TRIES if symbols else 1):
        values = _ROUND + _RARER * (attempt > _MOST_TRIES / 4)
        yield {
            each: random.Random(f"{attempt} {each}").choice(_WHOLE if each in whole else values)
            for each in symbols
        }


def _plainly_holds(test: sp.Basic, point: Values) -> bool:
    """Only to spread the points: nothing rests on SymPy's comparisons here."""
    with suppress(TypeError):
        return not test.has(sp.Integral, sp.Sum) and test.xreplace(point) is sp.true
    return False


def decimal(value: sp.Expr) -> sp.Expr:
    """A value of a symbol, with no more digits than it has."""
    return (
        value
        if value.is_Integer
        else sp.Float(
            f"{float(value):.12g}" if value.is_Rational and 10**12 % value.q == 0 else f"{float(value):.8g}",
            "",
        )
    )


def table_of_checks(checks: Sequence[tuple[Number, list[Row]]]) -> Iterator[Block]:
    rows = [
        [
            number,
            listed([_assigned(*pair) for pair in row.point.items()], ", "),
            row.formula,
            row.other,
            row.method.word,
        ]
        for number, own in checks
        for row in own
    ]
    unchecked = listed([number for number, own in checks if not own])
    yield Heading("Numeric checks", 1)
    if rows:
        methods = dict.fromkeys(row.method for _, own in checks for row in own)
        meanings = "; ".join(f"“{each.word}” is {each}" for each in methods)
        yield Paragraph(f"Each formula stands beside a value that was computed in another way: {meanings}.")
        yield Table(("Eq.", "At", "Formula", "Check", "By"), rows)
    if unchecked:
        yield Paragraph(("No other way gave a number for ", *unchecked, "."))


def _assigned(symbol: sp.Symbol, value: sp.Expr) -> Math:
    return Math(f"{to_latex(symbol)} = {to_latex(decimal(value))}")
