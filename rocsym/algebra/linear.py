"""The signs that a linear form can take under linear inequalities, by Fourier-Motzkin elimination."""

from collections.abc import Hashable
from functools import lru_cache
from math import gcd
from typing import NamedTuple

_MOST_INEQUALITIES = 200

_Row = tuple[tuple[int, ...], bool]


class Inequality(NamedTuple):
    """The constant plus each unknown times its weight is positive, or also zero if not strict."""

    weights: dict[Hashable, int]
    constant: int
    strict: bool

    def opposite(self, strict: bool) -> "Inequality":
        return Inequality(
            {unknown: -weight for unknown, weight in self.weights.items()}, -self.constant, strict
        )


def possible_signs(form: Inequality, system: list[Inequality]) -> frozenset[int]:
    """A sign is left out only if the inequalities are proved to exclude it."""
    unknowns = list(dict.fromkeys(unknown for each in (form, *system) for unknown in each.weights))

    def row(each: Inequality, value: int = 0) -> _Row:
        return (each.constant, value, *(each.weights.get(unknown, 0) for unknown in unknowns)), each.strict

    # Column 1 is the form's value, tied to it by two inequalities; the unknowns after it are eliminated.
    ties = [row(form._replace(strict=False), -1), row(form.opposite(strict=False), 1)]
    return _project(frozenset([*ties, *map(row, system)]), len(unknowns) + 2)


@lru_cache(maxsize=4096)
def _project(rows: frozenset[_Row], width: int) -> frozenset[int]:
    columns = list(range(2, width))
    while columns:
        if len(rows) > _MOST_INEQUALITIES:
            return frozenset({-1, 0, 1})
        column = min(columns, key=lambda each: _growth(rows, each))
        columns.remove(column)
        rows = _eliminate(column, rows)
    return frozenset(sign for sign in (-1, 0, 1) if _may_have(sign, rows, width))


def _may_have(sign: int, rows: frozenset[_Row], width: int) -> bool:
    def bound(side: int) -> _Row:
        return (0, side, *[0] * (width - 2)), sign != 0

    rest = _eliminate(1, rows | {bound(side) for side in ((sign,) if sign else (1, -1))})
    return all(weights[0] > 0 or (weights[0] == 0 and not strict) for weights, strict in rest)


def _growth(rows: frozenset[_Row], column: int) -> int:
    lower = sum(weights[column] > 0 for weights, _ in rows)
    upper = sum(weights[column] < 0 for weights, _ in rows)
    return lower * upper - lower - upper


def _eliminate(column: int, rows: frozenset[_Row]) -> frozenset[_Row]:
    remaining = {row for row in rows if row[0][column] == 0}
    upper = [row for row in rows if row[0][column] < 0]
    for first, is_strict in rows:
        if (up := first[column]) > 0:
            for second, also_strict in upper:
                down = -second[column]
                weights = [down * a + up * b for a, b in zip(first, second, strict=True)]
                common = gcd(*weights) or 1
                remaining.add((tuple(weight // common for weight in weights), is_strict or also_strict))
    return frozenset(remaining)
