"""A formula against its definition, by number, for a reader to see."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import sympy as sp

from rocsym.algebra.substitution import Values
from rocsym.curve import Curve
from rocsym.distributions.base import Continuous
from rocsym.errors import PrecisionError, RocsymError
from rocsym.groups import Group
from rocsym.paths.base import Order
from rocsym.publishing.blocks import Block, Math, Paragraph, Table, separated
from rocsym.publishing.views import placed
from rocsym.result import Result
from rocsym.result.abbreviations import telling_points
from rocsym.symbolic.conditions import Conditions
from rocsym.symbolic.latex import to_latex

DIGITS = 12
_LEAST_ROWS, _MOST_ROWS = 2, 4
_LEAD = "Numeric check."

Compared = tuple[Any, sp.Expr, sp.Expr]
_Pair = tuple[Mapping[sp.Symbol, object], Result, Result]


def checked(result: Result) -> list[Compared] | None:
    """The formula and its definition at seeded points; `None` if the formula is the definition."""
    if result.by_definition().expr == result.expr:
        return None

    def pair(point: Values) -> _Pair:
        there = result.substituted(point)
        return point, there, there.by_definition()

    return list(_compared([partial(pair, point) for point in _points(result.conditions, result.expr)]))


def check_of_result(result: Result) -> list[Block]:
    if (rows := checked(result)) is None:
        return [Paragraph("None is made: no closed form was put in for an integral or a sum.", _LEAD)]
    return _table("The formula, against the definition evaluated numerically.", "Definition", rows)


def check_of_curve(curve: Curve) -> list[Block]:
    """At a threshold, the curve must take one error rate to the other."""
    controls = curve.controls
    if not (isinstance(controls, Continuous) and isinstance(curve.cases, Continuous)):
        return []

    def pair(point: Values) -> _Pair:
        there = curve.substituted(point)
        threshold = (
            1
            if curve.order == Order.RATIO
            else controls.substituted(point).quantile(sp.Rational(3, 5)).evalf(20)
        )
        fpr, tpr = (there.rate(group, threshold) for group in Group)
        x, y = placed(curve, fpr, tpr)
        return (
            {**point, curve.variable: to_latex(sp.Float(f"{float(x):.{DIGITS}g}", ""))},
            curve.formula.substituted({**point, curve.variable: sp.Rational(str(x.evalf(2 * DIGITS)))}),
            y,
        )

    rows = list(_compared([partial(pair, point) for point in _points(curve.conditions, curve.expr)]))
    return _table("The formula, against the two laws' own tails at a threshold.", "From the laws", rows)


def _points(conditions: Conditions, expr: sp.Expr) -> list[Values]:
    """Points with unequal values first, and among them one for each case that they reach."""
    found = telling_points(conditions)
    tests = [pair.args[1] for pair in expr.args] if expr.is_Piecewise else []
    by_case: dict[tuple[bool, ...], Values] = {}
    for point in found:
        by_case.setdefault(tuple(_plainly_holds(test, point) for test in tests), point)
    chosen = [*by_case.values()][:_MOST_ROWS]
    return chosen + [point for point in found if point not in chosen][: max(0, _LEAST_ROWS - len(chosen))]


def _plainly_holds(test: sp.Basic, point: Values) -> bool:
    return not test.has(sp.Function, sp.Integral) and test.xreplace(point) is sp.true


def _table(sentence: str, against: str, rows: list[Compared]) -> list[Block]:
    lines = [
        (separated([Math(f"{to_latex(symbol)} = {value}") for symbol, value in point.items()]), *both)
        for point, *both in rows
    ]
    if not lines:
        return [Paragraph("None could be made: no point was found at which both sides have digits.", _LEAD)]
    if not lines[0][0]:
        return [Paragraph(sentence, _LEAD), Table(("Formula", against), [line[1:] for line in lines])]
    return [Paragraph(sentence, _LEAD), Table(("At", "Formula", against), lines)]


def _compared(rows: list[Callable[[], _Pair]]) -> Iterator[Compared]:
    for row in rows:
        try:
            point, *sides = row()
            ours, theirs = (side.evalf(DIGITS) for side in sides)
        except RocsymError:
            continue
        if ours != theirs and not (
            theirs.is_finite and abs(ours - theirs) <= abs(theirs) * 10 ** (2 - DIGITS)
        ):
            raise PrecisionError(
                f"a formula gives {ours} at {point} and its definition {theirs}; this is a fault in rocsym"
            )
        yield point, ours, theirs
