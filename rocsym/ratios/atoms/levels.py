"""The level sets of a likelihood ratio that is monotone on each of some blocks of whole numbers.

In each block the set above a level is one range, found by bisection. Two levels are compared by cross-multiplying their
masses, so that ties are exact.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cmp_to_key, lru_cache
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import is_positive, sign
from rocsym.distributions.lattice import Lattice, first_whole
from rocsym.distributions.parts import K, compare
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric import numeric_sign

Runs = tuple[tuple[Lattice, ...], tuple[Lattice, ...]]
"""The controls' lattices and the cases' lattices."""

_MOST_STEPS = 300
_ZERO, _ONE = sp.S.Zero, sp.S.One


class Level(NamedTuple):
    """A value of the ratio: the cases' mass over the controls'. Each is `masses` plus that of the `runs` at `k`."""

    masses: tuple[sp.Expr, sp.Expr]
    runs: Runs = ((), ())
    k: sp.Expr = _ZERO

    @classmethod
    def of(cls, ratio: sp.Expr) -> "Level":
        return cls((_ZERO, _ONE) if ratio == sp.oo else (_ONE, ratio))

    def terms(self, group: Group, mass: Callable[[Lattice, sp.Expr], sp.Expr] | None = None) -> list[sp.Expr]:
        return [
            *sp.Add.make_args(self.masses[group]),
            *((mass or _mass)(run, self.k) for run in self.runs[group]),
        ]

    @property
    def ratio(self) -> sp.Expr:
        controls, cases = (sp.Add(*self.terms(group)) for group in Group)
        return sp.oo if controls == 0 else cases / controls


@lru_cache(maxsize=1024)
def _mass(run: Lattice, k: sp.Expr) -> sp.Expr:
    return run.mass(k)


def _cross(first: Level, second: Level, mass: Callable[[Lattice, sp.Expr], sp.Expr] | None = None) -> sp.Expr:
    """The cross product that orders two levels, multiplied out so that a shared component cancels."""
    sides = ((1, first, second), (-1, second, first))
    return sp.Add(
        *(
            side * a * b
            for side, top, low in sides
            for a in top.terms(CASES, mass)
            for b in low.terms(CONTROLS, mass)
        )
    )


def proved_order(first: Level, second: Level) -> int | None:
    """Whether the first is the higher (1) or the lower (-1), or they are equal, if that can be shown."""
    if (found := numeric_sign(_cross(first, second))) is not None:
        return found
    # A tie shows once nearby masses are written as multiples of one of them.
    counted = [
        (run.counts, level.k - run.shift) for level in (first, second) for law in level.runs for run in law
    ]

    def anchored(run: Lattice, k: sp.Expr) -> sp.Expr:
        near = (j for counts, j in counted if counts == run.counts and k - run.shift - j <= _MOST_STEPS)
        anchor = run.shift + min(near)
        return sp.Mul(run.mass(anchor), *(run.step(sp.S(each)) for each in range(anchor, k)))

    return numeric_sign(_cross(first, second, anchored))


def order(first: Level, second: Level) -> int:
    found = proved_order(first, second)
    return sign(_cross(first, second)) if found is None else found


by_level = cmp_to_key(order)


def limit_of(runs: Runs) -> Level:
    """The ratio of the runs far out. Each is a constant times βᵏk^(α/β - 1), or for β = 0 times αᵏk^shift/k!."""
    if not all(run.katz for law in runs for run in law):
        return Level.of(Approach(K, sp.oo, -1).limit(Level((_ZERO, _ZERO), runs, K).ratio))

    def rank(run: Lattice) -> tuple[sp.Expr, ...]:
        alpha, beta = run.require_katz().growth
        return beta, alpha, run.shift if beta == 0 else _ZERO

    def against(first: Lattice, second: Lattice) -> int:
        return next(filter(None, map(compare, rank(first), rank(second))), 0)

    def constant(run: Lattice) -> sp.Expr:
        return run.weight * sp.Mul(*(safe.power(*each) for each in run.require_katz().powers(-run.shift)))

    leader = max((*runs[0], *runs[1]), key=cmp_to_key(against))
    controls, cases = (sp.Add(*(constant(run) for run in law if not against(run, leader))) for law in runs)
    return Level((controls, cases))


class Block(NamedTuple):
    """A single atom with its `masses`; or whole numbers on which the ratio never falls (trend 1), or never rises."""

    first: sp.Expr
    last: sp.Expr
    trend: int = 0
    runs: Runs = ((), ())
    masses: tuple[sp.Expr, sp.Expr] = (_ZERO, _ZERO)

    def reflected(self) -> "Block":
        own, other = (tuple(run.reflected() for run in law) for law in self.runs)
        return Block(-self.last, -self.first, -self.trend, (own, other), self.masses)

    def level(self, k: sp.Expr) -> Level:
        """At an endless block's end, the limit, which it never reaches."""
        if k == -sp.oo and any(self.runs):
            return self.reflected().level(sp.oo)
        if self.trend and k == sp.oo:
            return limit_of(self.runs)
        return Level(self.masses, self.runs, self.first if k == sp.oo else k)

    def above(self, level: Level, inclusive: bool = False) -> "Block | None":
        """The part where the ratio exceeds the level, or also equals it if `inclusive`."""

        def is_above(k: sp.Expr) -> bool:
            least = int(not inclusive) if k.is_finite or not self.trend else int(self.trend * k == sp.oo)
            return order(self.level(k), level) >= least

        lowest, highest = (self.first, self.last)[:: self.trend or 1]
        if not is_above(highest):
            return None
        if not self.trend or is_above(lowest):
            return self
        turn = first_whole(lambda k: is_above(k) == (self.trend > 0), self.first, self.last)
        return self._replace(first=turn) if self.trend > 0 else self._replace(last=turn - 1)


def mass_of(blocks: Sequence[Block], group: Group) -> sp.Expr:
    """A group's mass in some blocks, which are in rising order."""
    ranges: dict[Lattice, list[list[sp.Expr]]] = {}
    for block in blocks:
        for run in block.runs[group]:
            own = ranges.setdefault(run, [])
            if own and own[-1][1] == block.first - 1:
                own[-1][1] = block.last
            else:
                own.append([block.first, block.last])
    inside = (_mass_between(run, *ends) for run, own in ranges.items() for ends in own)
    return sp.Add(*(block.masses[group] for block in blocks), *inside)


def _mass_between(run: Lattice, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    """By the tails that are small there, so that nothing cancels."""
    upper = last == run.high or (first != run.low and compare(first, run.centre) > 0)
    return (run.tail(first - 1, upper) - run.tail(last, upper)) * (1 if upper else -1)


def masses_above(blocks: Sequence[Block], level: Level, inclusive: bool = False) -> tuple[sp.Expr, sp.Expr]:
    parts = [part for block in blocks if (part := block.above(level, inclusive))]
    return mass_of(parts, CONTROLS), mass_of(parts, CASES)


def level_holding(blocks: Sequence[Block], mass: sp.Expr, groups: Sequence[Group]) -> Level:
    """The least level above which these groups together have at most this mass, which is less than all they have."""

    def excess(level: Level, inclusive: bool = True) -> sp.Expr:
        parts = [part for block in blocks if (part := block.above(level, inclusive))]
        return sp.Add(*(mass_of(parts, group) for group in groups)) - mass

    def passes(level: Level) -> bool:
        return is_positive(excess(level))

    flat = sorted(
        (block.level(block.first) for block in blocks if not block.trend), key=by_level, reverse=True
    )
    place = bisect_left(flat, True, key=passes)
    found = flat[place] if place < len(flat) else Level.of(_ZERO)
    for block in blocks:
        if not block.trend or not (part := block.above(found)):
            continue
        if part.last == sp.oo:
            limit = part.level(sp.oo)
            side = sign(excess(limit, inclusive=part.trend > 0)) * part.trend
            if side >= 0:
                found = limit if side == 0 else found
                continue
        found = _highest(part, passes) or found
    return found


def _highest(block: Block, passes: Callable[[Level], bool]) -> Level | None:
    """The highest level in a block that passes a test which all lower ones pass. The search starts at the lowest."""
    if block.trend < 0 and block.last == sp.oo:
        return block.level(first_whole(lambda k: passes(block.level(k)), block.first, sp.oo))
    lowest = block.first if block.trend > 0 else block.last
    count = first_whole(
        lambda n: not passes(block.level(lowest + block.trend * n)), _ZERO, block.last - block.first + 1
    )
    return block.level(lowest + block.trend * (count - 1)) if count else None
