"""Atoms too many to take one by one, as rows on which each law of a pair has one formula."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sp
from flint import arb, fmpq

from rocsym.algebra.variables import X, dummy
from rocsym.distributions.lattice import Lattice, floor
from rocsym.distributions.parts import K, Parts, compare
from rocsym.groups import Group
from rocsym.summation.balls import MOST_CHARGED, Balls, at_wholes, charge, column, tails_of
from rocsym.summation.rates import Gap, Rates, cuts_of
from rocsym.symbolic.discrete import LongSum

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

_MASS, _BEYOND = ([dummy(name, f"in a row, of law {group}") for group in Group] for name in "mb")
ENDLESS = 2**200
"""Stands for the last row of a stretch that has none, and its negative for the first."""
_BLOCK = 20_000


@dataclass(frozen=True)
class Rows(ABC):
    """Atoms in rising order, numbered from `first` to `last`, with what each law has around them."""

    gaps: tuple[Gap, Gap]
    first: int
    last: int

    @abstractmethod
    def points(self, rows: Sequence[int]) -> list[fmpq]: ...

    def rates(self) -> list[Rates]:
        """Both laws' rates at a row, as formulas in the symbols of `columns`."""
        return [
            Rates(_MASS[group], gap.stepped + _BEYOND[group], gap.spread)
            if self._has_atoms(group)
            else Rates(sp.S.Zero, gap.stepped, gap.spread)
            for group, gap in zip(Group, self.gaps, strict=True)
        ]

    def has_only_own_symbols(self, formula: sp.Expr) -> bool:
        return formula.free_symbols <= {X, *_MASS, *_BEYOND}

    def _has_atoms(self, group: Group) -> bool:
        return bool(self.gaps[group].runs)

    def columns(self, rows: Sequence[int], with_tails: bool = True) -> dict[sp.Symbol, Balls]:
        """The point, the masses and the tails in each of these rows, which are in rising order."""
        points = self.points(rows)
        found: dict[sp.Symbol, Balls] = {X: list(map(arb, points))}
        for group, gap in zip(Group, self.gaps, strict=True):
            if gap.runs:
                found[_MASS[group]] = _masses(gap.runs, points)
            if gap.runs and with_tails:
                found[_BEYOND[group]] = _tails(gap.runs, points, gap.upper)
        return found


def _masses(runs: Sequence[Lattice], points: Sequence[fmpq]) -> Balls:
    wholes, zero = [int(point.p) for point in points if point.q == 1], arb(0)
    masses = iter(at_wholes(sp.Add(*(run.mass(K) for run in runs)), wholes))
    return [next(masses) if point.q == 1 else zero for point in points]


def _tails(runs: Sequence[Lattice], points: Sequence[fmpq], upper: bool) -> Balls:
    """The mass strictly beyond each point."""
    edges = [int(point.floor() if upper else point.ceil() - 1) for point in points]
    distinct = list(dict.fromkeys(edges))
    each = zip(*(tails_of(run, distinct, upper) for run in runs), strict=True)
    tails = dict(zip(distinct, map(sum, each), strict=True))
    return [tails[edge] for edge in edges]


@dataclass(frozen=True)
class WholeRows(Rows):
    """The whole numbers themselves."""

    def points(self, rows: Sequence[int]) -> list[fmpq]:
        return list(map(fmpq, rows))


@dataclass(frozen=True)
class TallyRows(Rows):
    """Values of the tally that is the law of one `group`."""

    tally: "Tally"
    group: Group

    def points(self, rows: Sequence[int]) -> list[fmpq]:
        return self.tally.fractions(rows)

    def _has_atoms(self, group: Group) -> bool:
        return group == self.group or super()._has_atoms(group)

    def columns(self, rows: Sequence[int], with_tails: bool = True) -> dict[sp.Symbol, Balls]:
        tally, places = self.tally, list(rows)
        counts, below = tally.counts[places], tally.cumulative[places]
        beyond = tally.total - below - counts if self.gaps[0].upper else below
        unit = 1 / arb(tally.total)
        shares = ([unit * count for count in each.tolist()] for each in (counts, beyond))
        return super().columns(rows, with_tails) | dict(
            zip((_MASS[self.group], _BEYOND[self.group]), shares, strict=True)
        )

    def mean(self, factor: sp.Expr) -> sp.Expr:
        """The sum of the tally's mass times a formula of the `rates`."""
        if not factor.free_symbols:
            return factor * self.tally.share(
                self.tally.cumulative[self.last + 1] - self.tally.cumulative[self.first]
            )
        return LongSum(
            f"sum of {self.last + 1 - self.first:,} terms", _total, self, _MASS[self.group] * factor
        )


def _total(rows: Rows, term: sp.Expr) -> arb:
    every = range(rows.first, rows.last + 1)
    charge(min(len(every), MOST_CHARGED))
    blocks = (every[start : start + _BLOCK] for start in range(0, len(every), _BLOCK))
    return sum((sum(column(term, rows.columns(block, term.has(*_BEYOND)))) for block in blocks), arb(0))


def rows_of_tally(
    laws: tuple[Parts, Parts], group: Group, upper: bool, beyond: sp.Expr | None = None
) -> tuple[list[sp.Expr], list[TallyRows]]:
    """The values of one law's tally, or those strictly beyond a threshold: some alone, and the rest as rows."""
    own, other, tally = laws[group], laws[group.other], laws[group].tally
    assert tally is not None
    # The outermost stand alone, as a formula may be 0/0 there.
    ends = [tally.value(0), tally.value(-1)]
    cuts = cuts_of(other, more=ends if beyond is None else [*ends, beyond])
    side = 1 if upper else -1
    if beyond is not None:
        cuts = [cut for cut in cuts if side * compare(cut, beyond) >= 0]
    alone = [cut for cut in cuts if (beyond is None or compare(cut, beyond)) and own.single(cut) != 0]
    stretches = []
    for left, right in pairwise(cuts):
        first, last = own.place(left) + (own.single(left) != 0), own.place(right) - 1
        if first <= last:
            gaps = Gap(upper=upper), Gap.after(left, other, upper)
            stretches.append(TallyRows((gaps[group], gaps[group.other]), first, last, tally, group))
    return alone, stretches


def rows_of_runs(laws: tuple[Parts, Parts], upper: bool) -> tuple[list[sp.Expr], list[WholeRows]]:
    """The atoms of two laws with numbers for parameters: some alone, and the rest as rows."""
    cuts, stretches = cuts_of(*laws), []
    for left, right in pairwise(cuts):
        gaps = Gap.after(left, laws[0], upper), Gap.after(left, laws[1], upper)
        if gaps[0].runs or gaps[1].runs:
            first, last = int(max(floor(left) + 1, -ENDLESS)), int(min(-floor(-right) - 1, ENDLESS))
            stretches += [WholeRows(gaps, first, last)] * (first <= last)
    return [cut for cut in cuts if any(law.mass(cut) != 0 for law in laws)], stretches
