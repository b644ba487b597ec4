"""Whether linear inequalities can hold together, by Fourier-Motzkin elimination."""

from collections.abc import Hashable
from fractions import Fraction
from typing import NamedTuple

_MOST_INEQUALITIES = 300


class Inequality(NamedTuple):
    """The constant plus each unknown times its weight is positive, or also zero if not strict."""

    weights: dict[Hashable, Fraction]
    constant: Fraction
    strict: bool

    def opposite(self, strict: bool) -> "Inequality":
        return Inequality(
            {unknown: -weight for unknown, weight in self.weights.items()}, -self.constant, strict
        )


def may_hold(inequalities: list[Inequality]) -> bool:
    """False only if the inequalities are proved to contradict each other."""
    while len(inequalities) <= _MOST_INEQUALITIES:
        for weights, constant, strict in inequalities:
            if not weights and (constant < 0 or (strict and constant == 0)):
                return False
        inequalities = [each for each in inequalities if each.weights]
        if not inequalities:
            break
        inequalities = _eliminate(next(iter(inequalities[0].weights)), inequalities)
    return True


def _eliminate(unknown: Hashable, inequalities: list[Inequality]) -> list[Inequality]:
    lower = [each for each in inequalities if each.weights.get(unknown, 0) > 0]
    upper = [each for each in inequalities if each.weights.get(unknown, 0) < 0]
    remaining = [each for each in inequalities if unknown not in each.weights]
    for first in lower:
        for second in upper:
            ratio = -first.weights[unknown] / second.weights[unknown]
            weights = dict(first.weights)
            for other, weight in second.weights.items():
                weights[other] = weights.get(other, 0) + ratio * weight
            weights = {other: weight for other, weight in weights.items() if weight}
            constant = first.constant + ratio * second.constant
            remaining.append(Inequality(weights, constant, first.strict or second.strict))
    return remaining
