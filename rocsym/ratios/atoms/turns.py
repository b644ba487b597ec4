"""Where the likelihood ratio of two count laws turns: blocks of whole numbers on which it is monotone.

In Katz's class, which holds the Poisson, binomial and negative binomial laws, f(k + 1)/f(k) = (α + βk)/(k + 1). So the
ratio of two such laws moves with the sign of a quadratic in k. For mixtures the steps are scanned in ball arithmetic,
until one term is proved to outweigh the others for ever. For other masses, the signs of the steps are found as those
of any function are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby, pairwise
from math import lcm
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, decline, is_at_most, is_below, is_positive, sign
from rocsym.algebra.powers import merge_powers, split_log
from rocsym.algebra.rational import factored
from rocsym.calculus.monotone import sign_runs
from rocsym.distributions.lattice import Lattice, first_whole, floor
from rocsym.distributions.parts import K, Parts, by_value, gathered
from rocsym.errors import ParameterError
from rocsym.groups import Group
from rocsym.numeric import work
from rocsym.ratios.atoms.levels import Block, Runs, order
from rocsym.summation.balls import at_wholes, ball

_MOST_SCANNED = 400_000
"""Whole numbers times pairs of components."""
_MOST_COMPONENTS = 12
_MOST_UNSURE = 50
_MOST_ROOT = 10
_BITS = 128
_PLAIN = (sp.exp, sp.log, sp.gamma, sp.factorial, sp.binomial, sp.beta, sp.RisingFactorial)
"""The functions in masses whose steps are followed."""
_NO_TURNS = "the turns of the likelihood ratio of these masses could not be found"


def step_factor(controls: Lattice, cases: Lattice) -> sp.Expr:
    """L(k + 1)/L(k), as a formula in `K`."""
    calls = sp.Tuple(controls.mass(K), cases.mass(K)).atoms(sp.Function, sp.Sum, sp.Integral)
    if any(K in each.free_symbols and not isinstance(each, _PLAIN) for each in calls):
        decline(_NO_TURNS)
    factor = cases.step(K) / controls.step(K)
    return factored(factor) if factor.is_rational_function(K) else merge_powers(factor)


def step_gain(controls: Lattice, cases: Lattice) -> sp.Expr:
    """A function of `K` with the sign of L(k + 1) - L(k). In Katz's class it is a polynomial of degree 2 at most."""
    if not (controls.katz and cases.katz):
        factor = step_factor(controls, cases)
        # A power that clears the roots is above 1 where the factor is, and its terms do not cancel far out.
        powers = [each.as_base_exp() for each in sp.Mul.make_args(factor)]
        times = lcm(*(power.q for base, power in powers if power.is_Rational and base.has(K)))
        cleared = sp.Mul(*(safe.power(base, power * times) for base, power in powers))
        if times <= _MOST_ROOT and cleared.is_rational_function(K) and cleared.has(K):
            return factored(cleared - 1)
        with between(K, controls.low, controls.high):
            return sp.expand_mul(split_log(factor))
    first, second = (
        run.require_katz().growth[0] + run.require_katz().growth[1] * (K - run.shift)
        for run in (controls, cases)
    )
    if controls.shift != cases.shift:
        first, second = first * (K - cases.shift + 1), second * (K - controls.shift + 1)
    return second - first


def _at(expr: sp.Expr, k: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {K: k})


def never_negative(gain: sp.Expr, low: sp.Expr, high: sp.Expr) -> bool:
    if not gain.has(K) or low == high:
        return sign(_at(gain, low)) >= 0
    if low != -sp.oo and gain.is_polynomial(K) and not gain.diff(K, 2).has(K):
        return _is_never_negative(gain, low, high)
    return all(run.sign >= 0 for run in attempt(sign_runs, gain, K, low, high) or decline(_NO_TURNS))


def _is_never_negative(quadratic: sp.Expr, low: sp.Expr, high: sp.Expr) -> bool:
    slope = quadratic.diff(K)
    bend = slope.diff(K)
    if sign(_at(quadratic, low)) < 0:
        return False
    if ((sign(bend) or sign(_at(slope, low))) if high == sp.oo else sign(_at(quadratic, high))) < 0:
        return False
    if not is_positive(bend):
        return True
    vertex = low - _at(slope, low) / bend
    return is_at_most(vertex, low) or is_at_most(high, vertex) or sign(_at(quadratic, vertex)) >= 0


@lru_cache(maxsize=8)
def blocks_of(controls: Parts, cases: Parts) -> tuple[Block, ...]:
    """All the atoms of two laws with numbers for parameters, in rising order."""
    blocks = [block for whole in whole_blocks(controls, cases) for block in _monotone(whole)]
    return tuple(sorted(blocks, key=lambda block: by_value(block.first)))


def whole_blocks(controls: Parts, cases: Parts) -> list[Block]:
    """Single atoms, and the whole numbers on which both laws have one formula, whatever the ratio does there."""
    laws = controls, cases
    values = [value for value, _ in gathered((*controls.atoms, *cases.atoms))]
    blocks = [Block(value, value, masses=(controls.mass(value), cases.mass(value))) for value in values]
    edges = {end for law in laws for run in law.runs for end in (run.low, run.high + 1)}
    edges |= {edge for value in values if value.is_finite for edge in (-floor(-value), floor(value) + 1)}
    edges |= {sp.S.Zero} if edges == {-sp.oo, sp.oo} else set()
    for first, after in pairwise(sorted(edges)):
        own, other = (tuple(run for run in law.runs if run.holds(first)) for law in laws)
        if (own or other) and (first == -sp.oo or not any(law.single(first) for law in laws)):
            blocks.append(Block(first, after - 1, runs=(own, other)))
    return blocks


class _Term(NamedTuple):
    """What two components add to f₁(k + 1) f₀(k) - f₁(k) f₀(k + 1): `weight`·g₀·g₁·(the gap of their steps)."""

    weight: sp.Expr
    first: Lattice
    second: Lattice

    @property
    def gain(self) -> sp.Expr:
        return sign(self.weight) * step_gain(self.first, self.second)

    @property
    def value(self) -> sp.Expr:
        gap = sp.together(self.second.step(K) - self.first.step(K))
        return self.weight * self.first.mass(K) * self.second.mass(K) * gap

    def growth(self) -> tuple[sp.Expr, sp.Expr]:
        """The top and the bottom of its value at k + 1 over that at k, both positive once `gain` is settled."""
        runs = self.first, self.second
        tops = (run.require_katz().growth[0] + run.require_katz().growth[1] * (K - run.shift) for run in runs)
        gain = self.gain * (K - self.first.shift + 1 if self.first.shift == self.second.shift else 1)
        gain *= sign(sp.Poly(gain, K).LC())
        return sp.Mul(*tops) * _at(gain, K + 1), sp.Mul(*(K - run.shift + 2 for run in runs)) * gain


def _terms(runs: Runs) -> list[_Term]:
    """A component that both laws have cancels here exactly, which no ball could show."""
    weights: dict[Lattice, list[sp.Expr]] = {}
    for group in Group:
        for run in runs[group]:
            plain = replace(run, weight=sp.S.One, skipped=run.counts.bottom, last=sp.oo)
            weights.setdefault(plain, [sp.S.Zero, sp.S.Zero])[group] += run.weight
    terms = (
        _Term(weights[first][0] * weights[second][1] - weights[first][1] * weights[second][0], first, second)
        for first, second in combinations(weights, 2)
    )
    return [term for term in terms if sp.expand(term.gain) != 0]


def _monotone(whole: Block) -> list[Block]:
    if whole.first == -sp.oo and any(whole.runs):
        return [block.reflected() for block in _monotone(whole.reflected())]
    terms = _terms(whole.runs) if whole.first != whole.last else []
    if not terms:
        return [whole]
    changes = [next(same) for _, same in groupby(_trends(whole, terms), key=lambda change: change[1])]
    ends = [*(start - 1 for start, _ in changes[1:]), whole.last]
    return [
        whole._replace(first=start, last=end, trend=trend)
        for (start, trend), end in zip(changes, ends, strict=True)
    ]


def _trends(whole: Block, terms: list[_Term]) -> Iterator[tuple[sp.Expr, int]]:
    """Whole numbers, each with the way in which the ratio moves from there until the next."""
    low, high = whole.first, whole.last - 1
    for trend in (1, -1):
        if all(never_negative(trend * term.gain, low, high) for term in terms):
            return iter([(low, trend)])
    if len(terms) == 1:
        return _by_signs(terms[0].gain, low, high)
    if high == sp.oo and (trend := _bend(whole.runs)):
        turn = first_whole(lambda k: trend * order(whole.level(k + 1), whole.level(k)) >= 0, low, sp.oo)
        return iter([(low, -trend)] * int(turn != low) + [(turn, trend)])
    return _by_scan(whole, terms)


def _by_signs(gain: sp.Expr, low: sp.Expr, high: sp.Expr) -> Iterator[tuple[sp.Expr, int]]:
    while is_at_most(low, high):
        trend = 1 if sign(_at(gain, low)) >= 0 else -1
        yield low, trend
        if never_negative(trend * gain, low, high):
            return
        low = _first_negative(trend * gain, low, high)


def _first_negative(gain: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """Where it dips below 0 between whole numbers only, that is the whole number after the dip."""
    return first_whole(lambda k: not never_negative(gain, low, k), low, high + 1)


def _bend(runs: Runs) -> int:
    """A mixture over one run, where each component's ratio is geometric, is convex: once it rises, it stays so."""
    steps = (step_factor(first, second) for first in runs[0] for second in runs[1])
    if min(map(len, runs)) > 1 or any(step.has(K) for step in steps):
        return 0
    return 1 if len(runs[0]) == 1 else -1


def _by_scan(whole: Block, terms: list[_Term]) -> Iterator[tuple[sp.Expr, int]]:
    """Step by step, up to where one term outweighs the others for good."""
    if len({run for term in terms for run in term[1:]}) > _MOST_COMPONENTS:
        raise ParameterError(
            f"to order the likelihood ratio, the laws may have {_MOST_COMPONENTS} components in all"
        )
    if whole.last == sp.oo and not all(run.katz for law in whole.runs for run in law):
        decline(_NO_TURNS)
    stop, final = whole.last if whole.last != sp.oo else whole.first + 1, 0
    with work.working(may_estimate=False, bits=_BITS):
        while True:
            if (stop - whole.first) * len(terms) > _MOST_SCANNED:
                raise ParameterError(
                    f"the likelihood ratio of these mixtures may turn on over {_MOST_SCANNED // len(terms):,} "
                    "whole numbers, which is the limit"
                )
            if whole.last != sp.oo or (final := _lasting_sign(terms, stop)):
                break
            stop += (stop - whole.first) // 3 + 1
        wholes = range(whole.first, stop)
        gains = at_wholes(sp.Add(*(term.value for term in terms)), wholes)
    if sum(gain.contains(0) for gain in gains) > _MOST_UNSURE:
        raise ParameterError("the likelihood ratio of these mixtures is too nearly flat to be ordered")
    for k, gain in zip(map(sp.S, wholes), gains, strict=True):
        yield k, 1 if gain > 0 else -1 if gain < 0 else order(whole.level(k + 1), whole.level(k)) or 1
    if final:
        yield stop, final


def _lasting_sign(terms: Sequence[_Term], start: sp.Expr) -> int:
    """The sign of the sum from here on, if its largest term exceeds the opposite ones and grows as fast; else 0."""
    values = {term: ball(_at(term.value, start)) for term in terms}
    if any(value.contains(0) for value in values.values()):
        return 0
    signs = {term: 1 if value > 0 else -1 for term, value in values.items()}
    leader = max(terms, key=lambda term: abs(values[term]).mid())
    against = [term for term in terms if signs[term] != signs[leader]]
    if not abs(values[leader]) > sum(abs(values[term]) for term in against):
        return 0
    if not all(never_negative(signs[term] * term.gain, start, sp.oo) for term in terms):
        return 0
    top, bottom = leader.growth()
    for other_top, other_bottom in (term.growth() for term in against):
        lead = sp.Poly(_at(top * other_bottom - other_top * bottom, K + start), K)
        if any(is_below(coefficient, sp.S.Zero) for coefficient in lead.all_coeffs()):
            return 0
    return signs[leader]
