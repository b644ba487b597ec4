"""Discrete markers with infinitely many values: list them until the mass that is left is negligible.

The listed combinations are the sides of a polygon. The mass that is left out is known, and widens every ball, so the
digits are proved.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import starmap
from math import lcm, prod

import sympy as sp
from flint import arb, arb_poly, ctx

from rocsym.algebra import safe
from rocsym.algebra.rational import factored
from rocsym.distributions.parts import K
from rocsym.errors import PrecisionError
from rocsym.groups import CASES, Group
from rocsym.numeric import work
from rocsym.numeric.graph import variable
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import tabulate
from rocsym.paths.log_ratio.sources import Points, Query
from rocsym.paths.polygons.enclosed import Polygon, Segment, by_ratio, merged
from rocsym.ratios.markers.counts import Counts
from rocsym.summation.balls import ball

MOST_VALUES = 50_000
MOST_COMBINATIONS = 400_000
_SLACK_BITS = 30
_OF_THE_POLYGON: dict[Query, Callable[..., arb]] = {
    Query.TPR: Polygon.height,
    Query.AREA_UNTIL: Polygon.area,
    Query.MEET_ANTIDIAGONAL: Polygon.meet_antidiagonal,
    Query.SHORTFALL: Polygon.integrate,
}

Cell = tuple[arb, arb]
"""The controls' and the cases' mass at one value."""


def cells_of_counts(counts: Counts, bits: int) -> list[Cell]:
    """Both masses at each value of a count, for all but a mass of 2^-bits under each law."""
    index = variable()
    masses: list[dict[object, arb]] = [
        defaultdict(arb, {value: ball(mass) for value, mass in each.atoms}) for each in counts
    ]
    done, size = 0, 16
    totals = [ball(each.total) for each in counts]
    while any(
        (total - sum(found.values())).mid() > arb((1, -bits))
        for total, found in zip(totals, masses, strict=True)
    ):
        if done >= MOST_VALUES:
            raise PrecisionError(
                f"a discrete marker needs more than {MOST_VALUES:,} values, which is the limit beside other markers"
            )
        for listing, found in zip(counts, masses, strict=True):
            for low, high, mass in listing.runs:
                way, count = -1 if high < low else 1, int(min(done + size, abs(high - low) + 1))
                values = range(int(low) + way * done, int(low) + way * count, way)
                node = Translation({K: index})(mass)
                balls = tabulate(node, index, list(map(arb, values))) if values else []
                for value, mass_there in zip(values, balls, strict=True):
                    found[value] += mass_there
        done, size = done + size, size * 5 // 4
    cells = [(mass, masses[1][value]) for value, mass in masses[0].items()]
    if not all(controls > 0 and cases > 0 for controls, cases in cells):
        raise work.Unresolved("a mass of a discrete marker cannot be told from zero")
    return cells


def cells_of_points(points: Points) -> list[Cell]:
    return [(ball(mass), ball(mass) * ball(level).exp()) for level, mass in points]


def _places(points: Points, copies: int) -> list[int]:
    """A whole number for each level, such that two sums of so many levels are equal if those of the numbers are."""
    first, second, *_ = levels = [sp.expand_log(safe.release(level), force=True) for level, _ in points]
    steps = [factored((level - first) / (second - first)) for level in levels]
    if all(step.is_Rational for step in steps):
        return [int(step * lcm(*(each.q for each in steps))) for step in steps]
    return [0, *((copies + 1) ** power for power in range(len(points) - 1))]


def has_few_powers(listed: "Listed") -> bool:
    """Whether the values of the repeated finite markers can be listed."""
    repeated = ((points, n) for points, n in Counter(listed[1]).items() if n > 1 and len(points) > 1)
    return prod(n * max(_places(points, n)) + 1 for points, n in repeated) <= MOST_COMBINATIONS


def _cells_of_copies(points: Points, copies: int) -> list[Cell]:
    """The masses are the coefficients of a power of the generating polynomial."""
    cells = cells_of_points(points)
    if copies == 1 or len(cells) == 1:
        return [(controls**copies, cases**copies) for controls, cases in cells]
    by_place = dict(zip(_places(points, copies), cells, strict=True))
    if copies * max(by_place) > MOST_COMBINATIONS:
        raise PrecisionError(f"these markers have more than {MOST_COMBINATIONS:,} combinations of values")
    rows = [by_place.get(place, (0, 0)) for place in range(max(by_place) + 1)]
    controls, cases = ((arb_poly(list(column)) ** copies).coeffs() for column in zip(*rows, strict=True))
    return [cell for cell in zip(controls, cases, strict=True) if not cell[0].is_zero()]


def _together(markers: Sequence[list[Cell]], bits: int) -> list[Cell]:
    """The products that are not negligible under both laws."""
    least, total = arb((1, -bits - 10)), [(arb(1), arb(1))]
    for cells in markers:
        # Each law's heaviest values come first, so the search for partners can stop early.
        orders = [
            sorted(range(len(cells)), key=[-cell[group].mid() for cell in cells].__getitem__)
            for group in Group
        ]
        products: list[Cell] = []
        for before in total:
            partners: set[int] = set()
            for group, order in zip(Group, orders, strict=True):
                partners.update(_heavier(cells, order, group, least / before[group]))
            products += [(before[0] * cells[k][0], before[1] * cells[k][1]) for k in partners]
            if len(products) > MOST_COMBINATIONS:
                raise PrecisionError(
                    f"these discrete markers need more than {MOST_COMBINATIONS:,} combinations of values, "
                    "which is the limit; ask for fewer digits or use fewer markers"
                )
        total = products
    return total


def _heavier(cells: list[Cell], order: list[int], group: Group, mass: arb) -> list[int]:
    return order[: bisect_left(order, True, key=lambda index: not cells[index][group] > mass)]


class Outcomes:
    """The listed values. `finite` is each law's chance that the ratio is neither 0 nor ∞."""

    def __init__(self, cells: list[Cell], finite: Sequence[arb]) -> None:
        self.cells, self.finite, self.start = cells, finite, 1 - finite[CASES]
        self.rest = [finite[group] - sum(cell[group] for cell in cells) for group in Group]
        self.lost = [abs(each).upper() for each in self.rest]

    @cached_property
    def polygon(self) -> Polygon:
        ends = Segment(arb(0), self.start), Segment(1 - self.finite[0], arb(0))
        return Polygon(
            [*starmap(Segment, self.cells), *ends, Segment(self.rest[0], self.rest[1], is_rest=True)]
        )

    @cached_property
    def _falling(self) -> list[Cell]:
        return [cell for cluster in reversed(by_ratio(self.cells)) for cell in cluster]

    def gain(self, level: arb) -> arb:
        """The greatest TPR - exp(level) FPR."""
        slope = level.exp()
        gains = sum((cases - slope * controls).max(0) for controls, cases in self.cells)
        return self.start + gains + arb(0, self.lost[1])

    def error_rate(self, group: Group, level: arb) -> arb:
        """The controls' mass above the level, or the cases' up to it. A value that may tie may count or not."""
        total, slope = arb(0, self.lost[group]), level.exp()
        for cell in self.cells:
            excess = (cell[1] - slope * cell[0]) * (-1 if group is CASES else 1)
            if not excess < 0:
                total += cell[group] if excess > 0 else cell[group].union(0)
        return total

    def level_with(self, group: Group, rate: arb) -> arb:
        """The log ratio of the value at which a group's error rate, in doubt by what is lost, passes this."""
        mass = 1 - rate if group is CASES else rate
        levels, total = [], (self.start if group is CASES else 0) + arb(0, self.lost[group])
        for cell in self._falling:
            total += cell[group]
            if not total < mass:
                levels.append((cell[1] / cell[0]).log())
            if total > mass:
                return reduce(arb.union, levels)
        return arb("nan")


Listed = tuple[tuple[Counts, ...], tuple[Points, ...]]


def listed_cells(listed: Listed, bits: int) -> list[Cell]:
    counts, tables = listed
    return _together(
        [
            *starmap(_cells_of_copies, Counter(tables).items()),
            *(cells_of_counts(each, bits) for each in counts),
        ],
        bits,
    )


@lru_cache(maxsize=2)
def _outcomes(listed: Listed, finite: sp.Tuple, bits: int) -> Outcomes:
    return Outcomes(listed_cells(listed, bits - _SLACK_BITS), [ball(mass) for mass in finite])


def enumerated(source: tuple[Listed, sp.Tuple], query: Query, *arguments: sp.Expr) -> arb:
    """A measure of the outcomes or of their polygon, as a proved ball."""
    outcomes = _outcomes(*source, ctx.prec)
    if query in _OF_THE_POLYGON:
        return _OF_THE_POLYGON[query](outcomes.polygon, *arguments)
    return query.ask(outcomes, *map(ball, arguments))


def tied(listed: Listed, power: int) -> arb:
    """The sum, over the atoms of the ratio, of the controls' mass times a power of the cases'."""
    work.current().estimate("values of the ratio that agree to many digits are taken to be tied")
    bits = ctx.prec - _SLACK_BITS
    longest = max((max(each.p.bit_length(), each.q.bit_length()) for each in _fractions(listed)), default=0)
    with work.precision(4 * (ctx.prec + longest)):
        ties = list(map(merged, by_ratio(listed_cells(listed, bits))))
    return sum(controls * cases**power for controls, cases in ties) + arb(0, arb((1, 12 - bits)))


def _fractions(item: tuple | sp.Expr) -> set[sp.Rational]:
    if isinstance(item, tuple):
        return set().union(*map(_fractions, set(item)))
    return safe.release(sp.S(item)).atoms(sp.Rational)
