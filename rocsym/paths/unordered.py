"""The likelihood-ratio test of a few outcomes whose symbolic masses can be in too many orders to list.

Sums of minima and maxima need no order. The least FNR + t·FPR is Σ min(p₁, t p₀), and the area is half the sum, over
all ordered pairs of outcomes, of the larger way to pair a control with a case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import sympy as sp

from rocsym.algebra.cases import decline, note
from rocsym.algebra.rational import factored
from rocsym.distributions.base import Law
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.ratios.atoms.indicators import if_positive

MOST_OUTCOMES = 16
_RULE = "a form that holds for every order of the ratios"

Outcome = tuple[sp.Expr, sp.Expr]
"""The controls' and the cases' mass, either of which may be 0."""


def unordered_path(pairs: Sequence[tuple[Law, Law]]) -> "UnorderedPath | None":
    """For independent markers, if each has a short table of masses under both laws."""
    outcomes = [(sp.S.One, sp.S.One)]
    for pair in pairs:
        controls, cases = (law.short_table(MOST_OUTCOMES) for law in pair)
        if controls is None or cases is None:
            return None
        own = [
            (controls.get(value, sp.S.Zero), cases.get(value, sp.S.Zero))
            for value in sorted({*controls, *cases})
        ]
        outcomes = [(a * c, b * d) for (a, b), (c, d) in product(outcomes, own)]
        if len(outcomes) > MOST_OUTCOMES:
            return None
    return UnorderedPath(tuple(outcomes))


def _most(*values: sp.Expr) -> sp.Expr:
    return sp.Max(*values, evaluate=False)


def _least(*values: sp.Expr) -> sp.Expr:
    return sp.Min(*values, evaluate=False)


@dataclass(frozen=True)
class UnorderedPath(Path):
    outcomes: tuple[Outcome, ...]

    def _overlap(self, slope: sp.Expr) -> sp.Expr:
        """The least FNR + slope·FPR."""
        return sp.Add(*(_least(cases, factored(slope * controls)) for controls, cases in self.outcomes))

    @property
    def _slopes(self) -> list[sp.Expr]:
        return [factored(cases / controls) for controls, cases in self.outcomes if controls != 0]

    def tpr(self, q: sp.Expr) -> sp.Expr:
        # A concave polygon is the least of the lines through its sides.
        return note(_RULE, _least(*(1 + slope * q - self._overlap(slope) for slope in self._slopes)))

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if (start, stop) != (0, 1):
            return super().area(start, stop, method)
        pairings = (_most(a * d, c * b) for (a, b), (c, d) in combinations(self.outcomes, 2))
        return note(_RULE, sp.Add(*(a * b / 2 for a, b in self.outcomes), *pairings))

    def best(self, slope: sp.Expr) -> OperatingPoint:
        # Written so, the false positive rates cancel in the gain.
        fpr = sp.Add(*(if_positive(controls, cases - slope * controls) for controls, cases in self.outcomes))
        return OperatingPoint(fpr, 1 - self._overlap(slope) + slope * fpr, slope)

    def meet_antidiagonal(self) -> sp.Expr:
        return note(_RULE, _most(*(self._overlap(slope) / (1 + slope) for slope in self._slopes)))

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        decline("the ties depend on the parameters")
