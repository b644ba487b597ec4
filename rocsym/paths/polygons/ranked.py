"""The likelihood-ratio test of two laws whose atoms are too many to put in order one by one.

The masses above a level of the ratio are formulas. Areas are sums over all the atoms, which are listed as balls only
when digits are asked for; see `enclosed`.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import sympy as sp
from flint import arb, ctx

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_positive, known_equal, note, only_case
from rocsym.distributions.lattice import Lattice, first_whole
from rocsym.distributions.parts import K, Parts
from rocsym.distributions.sample import looked_up
from rocsym.errors import PrecisionError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric import series
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.integrand import Integrand
from rocsym.paths.polygons.enclosed import Polygon, Segment
from rocsym.ratios.atoms.indicators import by_indicators, if_positive
from rocsym.ratios.atoms.levels import Block, Level, by_level, level_holding, mass_of, masses_above
from rocsym.ratios.atoms.shared import Shared
from rocsym.ratios.atoms.turns import blocks_of, whole_blocks
from rocsym.summation.balls import at_wholes, ball, charge, column
from rocsym.summation.rows import TallyRows, rows_of_tally
from rocsym.summation.sums import TwoLaws
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.discrete import LongSum

_RULE = "the level sets of the likelihood ratio"


class LongPolygon(Path):
    """Its areas are sums over the atoms in the order of the ratio, which are only made as they are evaluated."""

    _stand_in: type[LongSum] = LongSum

    @abstractmethod
    def segments(self) -> Iterator[Segment]:
        """Both masses of every atom, as balls at the current precision."""

    @abstractmethod
    def above(self, ratio: sp.Expr, inclusive: bool = False) -> tuple[sp.Expr, sp.Expr]:
        """The masses of the controls and the cases where the ratio exceeds a number, or also equals it."""

    def _number(self, name: str, measure: Callable[..., arb], *arguments: object) -> sp.Expr:
        """What a method of the enclosed polygon gives."""
        value = self._stand_in(f"{name} of the ranked values", _measured, self, measure, *arguments)
        return note("straight lines join the values in the order of their ratio", value)

    def tpr(self, q: sp.Expr) -> sp.Expr:
        q = safe.release(q)
        if q.free_symbols:
            return looked_up("curve of many pieces", Path.height, (self,), q)
        return self.above(sp.oo, inclusive=True)[1] if known_equal(q, 0) else self._inner_height(q)

    def _inner_height(self, q: sp.Expr) -> sp.Expr:
        return self._number("height", Polygon.height, q)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        return self._area_up_to(safe.release(stop)) - self._area_up_to(safe.release(start))

    def _area_up_to(self, q: sp.Expr) -> sp.Expr:
        if q.free_symbols:
            return looked_up("area of the ranked values", LongPolygon._area_up_to, (self,), q)
        return q if q == 0 else self._number("area", Polygon.area, q)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        return OperatingPoint(*self.above(safe.release(slope)), slope)

    def meet_antidiagonal(self) -> sp.Expr:
        return self._number("meeting with the antidiagonal", Polygon.meet_antidiagonal)

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        if integrand.free_symbols:
            return super()._integrate(integrand, method)
        return self._number("integral", Polygon.integrate, integrand)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return self._number("sum over the ties", Polygon.sum_over_ties, power)


def _measured(path: LongPolygon, measure: Callable[..., arb], *arguments: object) -> arb:
    return measure(_polygon(path, ctx.prec), *arguments)


@lru_cache(maxsize=1)
def _polygon(path: LongPolygon, bits: int) -> Polygon:
    return Polygon(only_case(lambda: list(path.segments())))


def _where_both_count(block: Block) -> list[int]:
    """Whole numbers outside which one of the laws has next to no mass. The polygon measures how much."""
    bulks = ([bulk_of(run, block.first, block.last) for run in runs] for runs in block.runs)
    ranges = min(bulks, key=lambda each: sum(max(own.stop - own.start, 0) for own in each))
    count = sum(max(each.stop - each.start, 0) for each in ranges)
    if count > series.MOST_TERMS:
        raise PrecisionError(f"the sum needs more than {series.MOST_TERMS:,} terms, which is the limit")
    charge(count)
    return sorted(set().union(*ranges))


def bulk_of(run: Lattice, first: sp.Expr, last: sp.Expr) -> range:
    """Of these whole numbers, those around the centre whose masses count at the current precision."""
    middle = min(max(sp.S(int(ball(run.centre).mid().floor().unique_fmpz())), run.low), run.high)
    least = (ball(1 - run.katz.growth[1]).min(1) if run.katz else 1) * arb(2) ** -ctx.prec

    def is_slight(k: sp.Expr) -> bool:
        return ball(run.mass(k)) < least

    low, stop = (
        first_whole(lambda k: not is_slight(k), run.low, middle),
        first_whole(is_slight, middle, run.high + 1),
    )
    return range(max(low, first), min(stop, last + 1))


def _beside_densities(laws: tuple[Parts, Parts], blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Only levels and masses matter here, so a density is one block, and a block without a start is turned round."""
    zero = sp.S.Zero
    return (
        *(each.reflected() if each.first == -sp.oo else each for each in blocks),
        *(Block(zero, zero, masses=(weight, zero)) for weight, _ in laws[CONTROLS].densities),
        *(Block(zero, zero, masses=(zero, weight)) for weight, _ in laws[CASES].densities),
    )


def _segments(block: Block, is_flat: bool) -> Iterator[Segment]:
    controls, cases = (ball(mass_of([block], group)) for group in Group)
    if is_flat:
        yield Segment(controls, cases, partial(block.level, block.first))
        return
    wholes = _where_both_count(block)
    across, up = (at_wholes(sp.Add(*(run.mass(K) for run in runs)), wholes) for runs in block.runs)
    yield from map(Segment, across, up, (partial(block.level, sp.S(k)) for k in wholes))
    yield Segment(controls - sum(across), cases - sum(up), is_rest=True)


@dataclass(frozen=True)
class SummedPolygon(LongPolygon):
    """For counts whose ratio has no known turns. The masses in a level set are sums over all the atoms."""

    laws: tuple[Parts, Parts]
    _stand_in = Convolved

    def segments(self) -> Iterator[Segment]:
        for block in _beside_densities(self.laws, whole_blocks(*self.laws)):
            yield from _segments(block, is_flat=not all(block.runs))

    def above(self, ratio: sp.Expr, inclusive: bool = False) -> tuple[sp.Expr, sp.Expr]:
        mean = partial(TwoLaws(self.laws).mean, closed=False)
        spread = [sp.Add(*(weight for weight, _ in law.densities)) for law in self.laws]
        if ratio == sp.oo:
            return sp.S.Zero, int(inclusive) * (
                spread[CASES] + mean(CASES, lambda a, _: sp.S(int(a.mass == 0)))
            )
        if ratio == 0 and inclusive:
            return sp.S.One, sp.S.One
        fpr = mean(CONTROLS, lambda a, b: if_positive(sp.S.One, b.mass - ratio * a.mass, inclusive))
        # Written so, the false positive rates cancel in the gain, which then does not depend on ties.
        gain = mean(CASES, lambda a, b: sp.Max(1 - ratio * a.mass / b.mass, 0, evaluate=False))
        return fpr, spread[CASES] + gain + ratio * fpr


@dataclass(frozen=True)
class TurningPolygon(LongPolygon):
    """For counts whose ratio turns far from their start. A level set is a few ranges, so its masses are closed."""

    blocks: tuple[Block, ...]
    _stand_in = Convolved

    @classmethod
    def of(cls, controls: Parts, cases: Parts) -> "TurningPolygon":
        return cls(_beside_densities((controls, cases), blocks_of(controls, cases)))

    def segments(self) -> Iterator[Segment]:
        for block in self.blocks:
            yield from _segments(block, is_flat=not block.trend)

    def above(self, ratio: sp.Expr, inclusive: bool = False) -> tuple[sp.Expr, sp.Expr]:
        if ratio.free_symbols:
            return by_indicators(self.blocks, ratio, inclusive)
        return masses_above(self.blocks, Level.of(ratio), inclusive)

    def _inner_height(self, q: sp.Expr) -> sp.Expr:
        level = level_holding(self.blocks, q, [CONTROLS])
        fpr, tpr = masses_above(self.blocks, level)
        return note(_RULE, tpr + level.ratio * (q - fpr))

    def meet_antidiagonal(self) -> sp.Expr:
        level = level_holding(self.blocks, sp.S.One, list(Group))
        fpr, tpr = masses_above(self.blocks, level)
        return note(_RULE, fpr if level.ratio == sp.oo else fpr + (1 - fpr - tpr) / (1 + level.ratio))

    def quantile(self, p: sp.Expr, group: Group) -> sp.Expr:
        """The quantile of the likelihood ratio in one group."""
        if p.free_symbols:
            decline("the answer may be any of many whole numbers")
        if p != 0:
            return level_holding(self.blocks, 1 - p, [group]).ratio
        held = [block for block in self.blocks if block.runs[group] or block.masses[group] != 0]
        return min((block.level(end) for block in held for end in block[:2]), key=by_level).ratio


@dataclass(frozen=True)
class SharedPolygon(LongPolygon):
    """For a long tally that has many values in common with a count law."""

    shared: Shared

    def segments(self) -> Iterator[Segment]:
        shared, laws = self.shared, self.shared.within()
        yield Segment(ball(shared.alone(CONTROLS)), arb(0))
        yield Segment(arb(0), ball(shared.alone(CASES)))
        points, stretches = rows_of_tally(laws, shared.group, upper=True)
        for point in points:
            masses = shared.unconditional([law.mass(point) for law in laws])
            yield Segment(ball(masses[CONTROLS]), ball(masses[CASES]), partial(Level, masses))
        for rows in stretches:
            every = range(rows.first, rows.last + 1)
            given = rows.columns(every, with_tails=False)
            masses = shared.unconditional([each.mass for each in rows.rates()])
            across, up = (column(mass, given) for mass in masses)
            yield from map(Segment, across, up, (partial(self._level, rows, row) for row in every))

    def _level(self, rows: TallyRows, row: int) -> Level:
        own = rows.tally.share(rows.tally.counts[row])
        masses = self.shared.unconditional([own if group is rows.group else sp.S.Zero for group in Group])
        return Level(masses, (rows.gaps[CONTROLS].runs, rows.gaps[CASES].runs), rows.tally.value(row))

    def above(self, ratio: sp.Expr, inclusive: bool = False) -> tuple[sp.Expr, sp.Expr]:
        if ratio == sp.oo:
            return sp.S.Zero, self.shared.alone(CASES) if inclusive else sp.S.Zero
        if not ratio.free_symbols and not is_positive(ratio):
            return sp.S.One if inclusive or ratio != 0 else 1 - self.shared.alone(CONTROLS), sp.S.One

        def counted(group: Group, *masses: sp.Expr) -> sp.Expr:
            return if_positive(masses[group], masses[CASES] - ratio * masses[CONTROLS], inclusive)

        controls, cases = (self.shared.total(partial(counted, group)) for group in Group)
        return controls, cases + self.shared.alone(CASES)
