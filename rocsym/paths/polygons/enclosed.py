"""The likelihood-ratio curve of very many atoms in ball arithmetic, with a bound on how far it can be off.

If the masses change by `error` in all, any test's rates do too, so the curve moves at most that far along each axis.
The order of nearly equal ratios, and the atoms that are left out, count as such changes.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cmp_to_key, lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple, TypeVar

import sympy as sp
from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.groups import CASES, CONTROLS
from rocsym.numeric import work
from rocsym.paths.integrand import ANY_SIDE, SHIFT, Integrand, unproved
from rocsym.paths.side import Side
from rocsym.ratios.atoms.levels import Level, proved_order
from rocsym.summation.balls import Balls, ball, column

_COST_OF_A_PROOF = 500

Masses = TypeVar("Masses", bound=tuple)
"""It starts with the controls' and the cases' mass at one value."""


class Segment(NamedTuple):
    """The masses at one level, which may be made exactly; or, if `is_rest`, those of all that is left out."""

    controls: arb
    cases: arb
    level: Callable[[], Level] | None = None
    is_rest: bool = False


def along_sides(integrand: Integrand, fprs: Balls, tprs: Balls, across: Balls, up: Balls) -> arb:
    """The integral along many sides, within an evaluation."""
    # Sides that start on an axis, or run along one, get formulas of their own, since the general one may be 0/0 there.
    kinds = defaultdict(list)
    for side in zip(fprs, tprs, across, up, strict=True):
        kinds[side[0].is_zero(), side[1].is_zero(), side[2].is_zero(), side[3].is_zero()].append(side)
    total = arb(0)
    for zeros, sides in kinds.items():
        side = Side(*(sp.S.Zero if is_zero else each for each, is_zero in zip(ANY_SIDE, zeros, strict=True)))
        total += sum(
            column(integrand.along_any(side), dict(zip(ANY_SIDE, zip(*sides, strict=True), strict=True)))
        )
    return total


class Polygon:
    def __init__(self, segments: list[Segment]) -> None:
        self.error, self._segments, ranked = arb(0), [], []
        for segment in segments:
            across, up = (max(mass.mid(), arb(0)) for mass in segment[:2])
            self.error += abs(across - segment.controls) + abs(up - segment.cases)
            if segment.is_rest:
                # Without the lesser of its masses, all that is left out has one ratio.
                self.error += 2 * min(across, up)
                across, up = (arb(0), up) if across < up else (across, arb(0))
            if not across.is_zero():
                ranked.append(((slope := (up / across).mid()), across, slope * across))
                self.error += abs(slope * across - up)
            elif not up.is_zero():
                ranked.append((arb.pos_inf(), across, up))
            self._segments += [segment] * (segment.level is not None)
        ranked.sort(key=lambda each: each[0], reverse=True)
        self.slopes, self.across, self.up = zip(*ranked, strict=True)
        self.fprs, self.tprs = (list(accumulate(steps, initial=arb(0))) for steps in (self.across, self.up))
        # Where a rate lies among the corners is decided by their middles.
        self.error = (self.error + 2 * self.fprs[-1].rad() + 2 * self.tprs[-1].rad()).upper()
        self._corners = [each.mid() for each in self.fprs]

    def _around(self, value: arb, times: arb | int) -> arb:
        return value + arb(0, (times * self.error).upper())

    def _reach(self, q: arb) -> tuple[int, arb]:
        """The last corner before q, which is not negative, and the height at q."""
        place = bisect_right(self._corners, q.mid()) - 1
        rise = self.slopes[place] * (q - self._corners[place]) if place < len(self.slopes) else 0
        return place, self.tprs[place] + rise

    def height(self, q: sp.Expr) -> arb:
        low, high = (ball(q) - 2 * self.error).lower(), (ball(q) + 2 * self.error).upper()
        return self._around(self._reach(high)[1].union(self._reach(low)[1] if low > 0 else 0), 2)

    def area(self, stop: sp.Expr) -> arb:
        if stop == 0:
            return arb(0)
        q = ball(stop)
        place, height = self._reach(q.mid())
        strips = zip(self.across[:place], pairwise(self.tprs), strict=False)
        twice = sum(across * (low + high) for across, (low, high) in strips)
        return self._around((twice + (q - self.fprs[place]) * (self.tprs[place] + height)) / 2, 6)

    def meet_antidiagonal(self) -> arb:
        sums = [(fpr + tpr).mid() for fpr, tpr in zip(self.fprs, self.tprs, strict=True)]
        place = bisect_right(sums, arb(1)) - 1
        share = (1 - sums[place]) / (self.across[place] + self.up[place])
        return self._around(self.fprs[place] + share * self.across[place], 4)

    def integrate(self, integrand: Integrand) -> arb:
        total = along_sides(integrand, self.fprs[:-1], self.tprs[:-1], self.across, self.up)
        shift = self.error.max(arb(2) ** -ctx.prec)
        if integrand.drift is not None:
            return total + arb(0, column(integrand.drift, {SHIFT: [shift]})[0].upper())
        # What the sides next to an edge of the square add shows what those that are left out may.
        sides = zip(self.fprs, self.tprs, self.across, self.up, strict=False)
        slight = [side for side in sides if side[2 + integrand.against] < shift.sqrt()]
        outer = along_sides(integrand, *zip(*slight, strict=True)) if slight else 0
        return total + arb(0, unproved(abs(outer) + shift.sqrt()).upper())

    def sum_over_ties(self, power: int) -> arb:
        return self._around(sum((across * up**power for across, up in self._ties()), arb(0)), 4 * power)

    def _ties(self) -> Iterator[tuple[arb, arb]]:
        """Both masses at each value of the ratio. Values whose balls overlap are compared exactly."""
        kept = [each for each in self._segments if not each.controls.is_zero() and not each.cases.is_zero()]
        for cluster in by_ratio(kept):
            # In the order of the marker they are in long monotone runs, which sort with few comparisons.
            for _, tie in groupby(sorted(cluster, key=_by_level), _by_level):
                yield merged(tie)


def by_ratio(cells: Sequence[Masses]) -> list[list[Masses]]:
    """By rising ratio, in clusters whose ratios overlap as balls. Each cluster keeps the given order."""
    ratios = [cell[CASES] / cell[CONTROLS] for cell in cells]
    clusters: list[list[int]] = []
    reach = arb.neg_inf()
    for place in sorted(range(len(cells)), key=lambda place: ratios[place].lower()):
        if ratios[place] > reach:
            clusters.append([])
        clusters[-1].append(place)
        reach = max(reach, ratios[place].upper())
    return [[cells[place] for place in sorted(cluster)] for cluster in clusters]


def merged(cells: Iterable[Masses]) -> tuple[arb, arb]:
    controls, cases, *_ = zip(*cells, strict=True)
    return sum(controls), sum(cases)


@cmp_to_key
def _by_level(first: Segment, second: Segment) -> int:
    assert first.level and second.level
    return _order(first.level(), second.level())


@lru_cache(maxsize=4096)
def _order(first: Level, second: Level) -> int:
    work.current().spend(_COST_OF_A_PROOF)
    found = proved_order(first, second)
    if found is None:
        raise PrecisionError("could not tell whether the likelihood ratio is the same at two values")
    return found
