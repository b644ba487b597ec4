"""The likelihood ratio of two laws with atoms: finitely many points, then a tail on which it is monotone.

The points are sorted by their ratio, merged where it is equal, and given labels that lead up to the tail. A threshold
on those labels is then the likelihood-ratio test. Unlike the blocks of `turns`, this allows symbols.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, product
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import assume, attempt, decline, gap, is_at_most, is_below, is_zero, known_equal
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice, first_whole, floor
from rocsym.distributions.parts import K, Parts, by_value, compare, gathered
from rocsym.errors import ParameterError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.ratios.atoms.levels import Block, limit_of
from rocsym.ratios.atoms.shared import Shared
from rocsym.ratios.atoms.turns import blocks_of, never_negative, step_factor, step_gain
from rocsym.symbolic.conditions import NONNEGATIVE

MOST_RANKED = 600


class TooManyRanked(ParameterError):
    """The atoms before the ratio is monotone, and past all their values, are too many to list."""


class Point(NamedTuple):
    value: sp.Expr
    controls: sp.Expr
    cases: sp.Expr

    def mass(self, group: Group) -> sp.Expr:
        return self.cases if group is CASES else self.controls

    @property
    def ratio(self) -> sp.Expr:
        return sp.oo if self.controls == 0 else self.cases / self.controls


@dataclass(frozen=True)
class Tail:
    """The whole numbers from `start` on, where the ratio never falls (trend 1), never rises (-1) or is flat (0)."""

    laws: tuple[Parts, Parts]
    start: sp.Expr
    trend: int

    def runs(self, group: Group) -> tuple[Lattice, ...]:
        return tuple(
            run.starting_at(self.start) for run in self.laws[group].runs if is_at_most(self.start, run.high)
        )

    @property
    def high(self) -> sp.Expr:
        return max((run.high for law in self.laws for run in law.runs), key=by_value)

    @property
    def limit(self) -> sp.Expr | None:
        """What the ratio tends to and never reaches, if it goes on moving for ever."""
        own, other = (tuple(run for run in self.runs(group) if run.high == sp.oo) for group in Group)
        return limit_of((own, other)).ratio if own and other and self.trend else None

    def ratio_at(self, k: sp.Expr) -> sp.Expr:
        if k == -sp.oo:
            return Block(k, self.high, self.trend, (self.runs(CONTROLS), self.runs(CASES))).level(k).ratio
        if (root := self._root) is not None and k != sp.oo:
            first = Point(self.start, *(law.mass(self.start) for law in self.laws)).ratio
            return tidy(first) * ((k - root) / (self.start - root)) ** self.trend
        if k.has(K):
            return Point(k, *(sp.Add(*(run.mass(k) for run in self.runs(group))) for group in Group)).ratio
        return Point(k, *(law.mass(k) for law in self.laws)).ratio

    @cached_property
    def _step(self) -> sp.Expr | None:
        """The factor by which the ratio grows from `K` to the next whole number, if each law has one formula."""
        runs = self.runs(CONTROLS), self.runs(CASES)
        if any(len(each) != 1 for each in runs) or runs[0][0].high != runs[1][0].high:
            return None
        return attempt(step_factor, runs[0][0], runs[1][0])

    @property
    def _factor(self) -> sp.Expr | None:
        """That factor, if it is always the same."""
        return None if (step := self._step) is None or step.has(K) else step

    @cached_property
    def _root(self) -> sp.Expr | None:
        """The r for which the ratio is a multiple of K - r, as under length bias, or else of its reciprocal."""
        if not self.trend or (step := self._step) is None or not step.has(K) or not self.start.is_Integer:
            return None
        return None if (root := factored(K - 1 / (step**self.trend - 1))).has(K) else root

    def _solved_for(self, ratio: sp.Expr, strictly: bool) -> sp.Expr:
        """The first whole number at which the ratio has come so far, which it does after the start."""
        known = self.start if self.start != -sp.oo else self.high if self.high != sp.oo else sp.S.Zero
        if (root := self._root) is not None:
            known, steps = (
                sp.S.Zero,
                tidy(root + (known - root) * (ratio / self.ratio_at(known)) ** self.trend),
            )
        else:
            factor = self._factor or decline("the answer may be any of many whole numbers")
            steps = tidy(split_log(ratio / self.ratio_at(known)) / safe.log(factor))
        turn = known + (sp.floor(steps) + 1 if strictly else sp.ceiling(steps))
        assume(gap(self.start + 1, turn), NONNEGATIVE)
        assume(gap(turn, self.high), NONNEGATIVE)
        return turn

    def reaching(self, ratio: sp.Expr, strictly: bool, most: sp.Expr = sp.oo) -> sp.Expr:
        """The first whole number at which the ratio has come this far, or the one after the last."""

        def is_reached(k: sp.Expr) -> bool:
            sides = self.ratio_at(k), ratio
            if _has_symbols(self.laws) and self._factor and not {*sides} & {0, sp.oo}:
                sides = split_log(sides[0]), split_log(sides[1])  # a high power would be multiplied out
            return self.trend * compare(*sides) >= int(strictly and k != -sp.oo)

        is_short = (self.high - self.start).is_Integer and self.high - self.start <= MOST_WRITTEN_OUT
        if _has_symbols(self.laws, ratio) and (not is_short or (self.high - self.start > 2 and self._factor)):
            if is_reached(self.start):
                return self.start
            if self.high != sp.oo and not is_reached(self.high):
                return self.high + 1
            return self._solved_for(ratio, strictly)
        if (limit := self.limit) is not None and self.trend * compare(limit, ratio) <= 0:
            return most
        if self.start == -sp.oo and is_reached(self.start):
            return self.start
        return first_whole(is_reached, self.start, min(self.high + 1, most))


def _has_symbols(laws: Sequence[Parts], *more: sp.Expr) -> bool:
    return any(each.free_symbols for each in (*laws, *more))


def tail_of(controls: Parts, cases: Parts) -> Tail | None:
    """A tail that starts after every single atom, if the runs reach that far."""
    laws = controls, cases
    runs = [run for law in laws for run in law.runs]
    if not runs:
        return None
    if all(run.katz for run in runs) or not all(run.has_at_most(MOST_RANKED) for run in runs):
        return _tail_of(laws, runs)
    return attempt(_tail_of, laws, runs) or Tail(laws, max((run.high for run in runs), key=by_value) + 1, 0)


def _tail_of(laws: tuple[Parts, Parts], runs: list[Lattice]) -> Tail:
    starts = [run.low for run in runs]
    starts += [
        floor(value, law.wholes) + 1 for law in laws for value, _ in law.atoms if not value.is_infinite
    ]
    for law in laws:
        for run in law.runs:
            # Only a binomial's steps tell of its end, by coming down to 0.
            rivals = law.runs if run.katz and run.last == sp.oo and all(each.katz for each in runs) else runs
            starts += [run.high + 1] * any(is_below(run.high, each.high) for each in rivals)
    flat = Tail(laws, max(starts, key=by_value), 0)
    if laws[0] == laws[1]:
        return flat
    gains = [
        (step_gain(first, second), first, second)
        for first in flat.runs(CONTROLS)
        for second in flat.runs(CASES)
    ]
    if all(known_equal(gain, 0) for gain, _, _ in gains):
        return flat
    ends = [run.high for run in gains[0][1:]]
    last = ends[0] - 1 if ends[0] != sp.oo and compare(*ends) == 0 else min(ends, key=by_value)

    def keeps(trend: int, k: sp.Expr) -> bool:
        return is_below(last, k) or all(never_negative(trend * gain, k, last) for gain, _, _ in gains)

    trends = [trend for trend in (1, -1) if keeps(trend, flat.start)]
    if trends:
        return Tail(laws, flat.start, sum(trends))
    if _has_symbols(laws):
        decline("the likelihood ratio turns at a point that depends on the parameters")
    trend = next((trend for trend in (1, -1) if keeps(trend, min(last, sp.S(10) ** 30))), None)
    if trend is None and last == sp.oo:
        final = next(block for block in blocks_of(*laws) if block.last == sp.oo and any(block.runs))
        return Tail(laws, final.first, final.trend)
    start = last + 1 if trend is None else first_whole(lambda k: keeps(trend, k), flat.start, last + 1)
    return Tail(laws, start, trend or 0)


def _with_one_first_atom(laws: tuple[Parts, Parts], tail: Tail) -> tuple[Parts, Parts]:
    """If infinitely many atoms come before the tail, the ratio must be flat on the lowest, which then count as one."""
    heads = [[run for run in law.runs if run.low == -sp.oo] for law in laws]
    if tail.start == -sp.oo or not any(heads):
        return laws
    if not all(known_equal(step_gain(*pair), 0) for pair in product(*heads)):
        if _has_symbols(laws):
            decline("the likelihood ratio cannot be put in order for all values of the parameters")
        raise TooManyRanked("this needs infinitely many whole numbers put in order one by one")
    edges = [run.high if run.low == -sp.oo else run.low - 1 for law in laws for run in law.runs]
    edges += [floor(value) - 1 for law in laws for value, _ in law.atoms if not value.is_infinite]
    last = min(*edges, tail.start - 1, key=by_value)
    first, second = (
        Parts(
            (*law.atoms, *((last, run.tail(last, upper=False)) for run in head)),
            tuple(rest for run in law.runs if (rest := run.within(last + 1, sp.oo))),
        )
        for law, head in zip(laws, heads, strict=True)
    )
    return first, second


def points_before(controls: Parts, cases: Parts, tail: Tail | None, most: int = MOST_RANKED) -> list[Point]:
    """Every atom of either law that is not in the tail, in rising order."""
    laws, listed = _with_one_first_atom((controls, cases), tail) if tail else (controls, cases), []
    for law in laws:
        atoms = list(law.atoms)
        for run in law.runs if tail else ():
            assert tail is not None
            count = gap(run.low, min(run.high + 1, tail.start, key=by_value))
            if not count.is_Integer:
                decline("the number of values depends on the parameters")
            if count > most:
                raise TooManyRanked(
                    f"this needs over {most} whole numbers put in order one by one, which is the limit"
                )
            atoms += run.first_atoms(int(count))
        listed.append(atoms)
    first, second = (Parts(gathered(atoms)) for atoms in listed)
    values = (value for value, _ in gathered((*first.atoms, *second.atoms)))
    return [Point(value, first.single(value), second.single(value)) for value in values]


@dataclass(frozen=True)
class Ranking:
    """Both laws, with their points relabelled so that the ratio rises with the label (trend 1) or falls."""

    laws: tuple[Parts, Parts]
    ratios: dict[sp.Expr, sp.Expr]
    tail: Tail | None

    @property
    def trend(self) -> int:
        return self.tail.trend if self.tail else 1

    def ratio_at(self, label: sp.Expr) -> sp.Expr:
        if label in self.ratios:
            return self.ratios[label]
        assert self.tail is not None
        if label == sp.oo:
            return self.tail.limit if self.tail.limit is not None else sp.oo if self.trend > 0 else sp.S.Zero
        return self.tail.ratio_at(label)


def ranking(controls: Parts, cases: Parts, most: int = MOST_RANKED) -> Ranking:
    """The atoms in the order of their ratio, up to `most` of them one by one. At most one law has a density."""
    if shared := Shared.between(controls, cases):
        controls, cases = shared.lumped()
    return (_ranking if _has_symbols((controls, cases)) else _ranking_of_numbers)(controls, cases, most)


def _ranking(controls: Parts, cases: Parts, most: int) -> Ranking:
    tail, zero = tail_of(controls, cases) if controls.runs and cases.runs else None, sp.S.Zero
    points = points_before(controls, cases, tail, most) if tail else _points_and_rest(controls, cases)
    if tail and tail.trend:
        # Points that the tail has not yet passed are ranked with the others.
        far = sp.oo if tail.trend > 0 else zero
        others = [point.ratio for point in points if point.ratio != far]
        if others and tail.start != -sp.oo:
            extreme = (max if tail.trend > 0 else min)(others, key=by_value)
            start = tail.reaching(extreme, strictly=False, most=tail.start + most + 1)
            tail = Tail(tail.laws, start, tail.trend)
            points = points_before(controls, cases, tail, most)
    if tail and not (tail.trend and tail.runs(CONTROLS) and tail.runs(CASES)):
        points.append(Point(zero, *(sp.Add(*(run.total for run in tail.runs(group))) for group in Group)))
        tail = None
    points += [Point(zero, weight, zero) for weight, _ in controls.densities]
    points += [Point(zero, zero, weight) for weight, _ in cases.densities]
    return _relabelled([point for point in points if point.controls != 0 or point.cases != 0], tail)


_ranking_of_numbers = lru_cache(maxsize=8)(_ranking)


def ratio_groups(controls: Parts, cases: Parts, most: int) -> list[Point]:
    """The masses at each value of the ratio, from the highest down. There may be only so many."""
    ranked = ranking(controls, cases)
    if all(run.has_at_most(most) or run.high.free_symbols for law in ranked.laws for run in law.runs):
        points = points_before(ranked.laws[0].listed(), ranked.laws[1].listed(), None)
        if len(points) <= most:
            return points[:: -ranked.trend]
    raise ParameterError(
        f"beside two densities, the likelihood ratio may take {most} values on the atoms; use roc"
    )


def _points_and_rest(controls: Parts, cases: Parts) -> list[Point]:
    """Where at most one law has runs: each single atom, and as one point what is left of the runs."""
    values = [value for value, _ in gathered((*controls.atoms, *cases.atoms))]
    rests = []
    for runs in (Parts(runs=law.runs) for law in (controls, cases)):
        rest = sp.Add(*(run.total for run in runs.runs), *(-runs.mass(value) for value in values))
        may_be_covered = all(run.has_at_most(len(values)) for run in runs.runs)
        rests.append(sp.S.Zero if may_be_covered and is_zero(rest) else rest)
    return [
        *(Point(value, controls.mass(value), cases.mass(value)) for value in values),
        Point(sp.nan, *rests),
    ]


def _relabelled(points: list[Point], tail: Tail | None) -> Ranking:
    falls = tail is not None and tail.trend < 0
    keys = {point: by_value(point.ratio) for point in points}
    ties = [list(tie) for _, tie in groupby(sorted(points, key=keys.__getitem__, reverse=falls), keys.get)]
    start = tail.start if tail else sp.S.Zero  # if that is -∞, there is one point at most to put before it
    ratios, atoms = {}, ([], [])  # type: ignore[var-annotated]
    for place, tie in enumerate(ties, -len(ties)):
        label = sp.oo if tail and tie[0].ratio == (0 if falls else sp.oo) else start + place
        ratios[label] = tie[0].ratio
        for group in Group:
            if (mass := sp.Add(*(point.mass(group) for point in tie))) != 0:
                atoms[group].append((label, mass))
    first, second = (Parts(tuple(atoms[group]), tail.runs(group) if tail else ()) for group in Group)
    return Ranking((first, second), ratios, tail)
