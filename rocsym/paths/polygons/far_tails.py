"""Proof that one law's upper tail stays below a multiple of another's for ever, from their components."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import sign_runs, slope_of
from rocsym.distributions.lattice import Lattice, floor
from rocsym.distributions.parts import Parts
from rocsym.distributions.pieces import Piece
from rocsym.ratios.stretches import log_density
from rocsym.summation.balls import ball

Component = Lattice | tuple[sp.Expr, Piece]
"""Counts without end, or the weight and the last piece of a density without end."""


def _components(law: Parts) -> list[Component]:
    last = [(weight, density.pieces_with_tails()[-1]) for weight, density in law.densities]
    return [
        *(run for run in law.runs if run.high == sp.oo),
        *(each for each in last if each[1].high == sp.oo),
    ]


def _decay(component: Component, shift: int) -> sp.Expr:
    """The slope of the logarithm of its density at `X`, or the logarithm of its step near there."""
    if isinstance(component, Lattice):
        return safe.log(safe.hold_awkward(component.step(X + shift)))
    return slope_of(log_density(component[1]), X)


def _fades_from(first: Component, second: Component) -> int | None:
    """From which whole number on the first's tail over the second's does not grow in a step of 1."""
    ends = (each.low if isinstance(each, Lattice) else safe.release(each[1].low) for each in (first, second))
    low = max(*(floor(end) for end in ends), sp.S.Zero) + 3
    # Steps are monotone, so two shifts cover every step that a pair of neighbouring cells of a density meets.
    shifts = (0,) if isinstance(first, Lattice) == isinstance(second, Lattice) else (-2, 1)
    if any(isinstance(each, Lattice) and not each.katz for each in (first, second)):
        return None
    starts = []
    for excess in {_decay(first, shift) - _decay(second, shift) for shift in shifts}:
        last = sign_runs(excess, X, low, sp.oo)[-1]
        if last.sign > 0:
            return None
        starts.append(int(floor(safe.release(last.low))) + 2)
    return max(starts)


def _tails(component: Component, k: sp.Expr) -> tuple[arb, arb]:
    """The mass from k on, and that after k."""
    if isinstance(component, Lattice):
        return ball(component.tail(k - 1, upper=True)), ball(component.tail(k, upper=True))
    tail = ball(component[0] * component[1].tail_at(safe.hold_awkward(k), upper=True))
    return tail, tail


@dataclass(frozen=True)
class FarTails:
    """Two laws with numbers for parameters, beyond their last atom that stands alone and their last kink."""

    lighter: Parts
    heavier: Parts

    def _outlasting(self) -> Iterator[tuple[Component, int]]:
        for other in _components(self.heavier) if self.lighter.single(sp.oo) == 0 else ():
            starts = [attempt(_fades_from, own, other) for own in _components(self.lighter)]
            if None not in starts:
                yield other, max(filter(None, starts), default=0)

    @cached_property
    def outlasting(self) -> list[tuple[Component, int]]:
        """Components of the heavier law against which all of the lighter fade, and from where."""
        return list(self._outlasting())

    def stay_below(self, multiple: arb, start: int) -> bool:
        """Whether the lighter tail is proved to be below this multiple of the heavier from `start` on."""
        own = [_tails(each, sp.S(start)) for each in _components(self.lighter)]
        others = (_tails(other, sp.S(start)) for other, settled in self.outlasting if start >= settled)
        return any(sum((a / c).max(b / d) for a, b in own) < multiple for c, d in others)
