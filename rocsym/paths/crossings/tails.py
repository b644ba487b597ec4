"""A proof that two curves do not cross next to an end at which both slopes tend to ∞, or both to 0.

With s = -ln FPR, the size of one log slope is shown to lie above some c·s^α and that of the other below it.
Each half of that is about one curve alone, so it is a formula in that curve's own threshold.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import exp, inf, log

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import slope_of
from rocsym.errors import PrecisionError
from rocsym.groups import CONTROLS
from rocsym.paths.crossings.shapes import Branch, End
from rocsym.ratios.stretches import log_density
from rocsym.special import SpecialFunction
from rocsym.symbolic.implicit import Root

_STEEPEST = 8

Growth = tuple[float, Sequence[float]]
"""A depth s, and there about the size of each curve's log slope."""


def apart_within(ends: Sequence[End], near: Growth, far: Growth) -> list[sp.Expr] | None:
    """Distances from the end, within the least of which the curves keep one order. Two depths suggest c and α."""
    level = ends[0].level
    if level not in (sp.oo, -sp.oo) or not all(0 < size < inf for size in (*near[1], *far[1])):
        return None
    if not all(end.level == level and end.height == 0 and end.branches for end in ends):
        return None
    powers = [log(b / a) / log(far[0] / near[0]) for a, b in zip(near[1], far[1], strict=True)]
    power = Fraction(sum(powers) / 2).limit_denominator(12)
    if not 0 < power < _STEEPEST:
        return None
    scale = sp.Rational(f"{exp(sum(map(log, near[1])) / 2 - power * log(near[0])):.6g}")
    lesser, greater = ends if far[1][0] < far[1][1] else ends[::-1]

    def reach(branch: Branch, sign: int, offset: sp.Expr) -> sp.Expr | None:
        size = sp.sign(level) * branch.stretch.level
        return _mass_compared(branch, size, scale, 1 / sp.Rational(power), sign, offset)

    # Of k branches, one holds at least 1/k of the rate, and none holds more than all of it.
    below = [reach(branch, -1, sp.S.Zero) for branch in lesser.branches]
    if None in below:
        return None
    above = (reach(branch, 1, sp.log(len(below))) for branch in greater.branches)
    found = next((each for each in above if each is not None), None)
    return None if found is None else [found, *below, lesser.reach, greater.reach]


def _mass_compared(
    branch: Branch, size: sp.Expr, scale: sp.Expr, power: sp.Expr, sign: int, offset: sp.Expr
) -> sp.Expr | None:
    """How far the branch's mass is proved to be above exp(offset - u), or below, for u = (size/scale)^power.

    Both vanish at the end, so it is enough to compare their derivatives, which hold no distribution function.
    """
    stretch = branch.stretch
    way = 1 if branch.end == stretch.low else -1
    if any(
        each.has(X) for each in size.atoms(sp.besseli, SpecialFunction)
    ):  # their tails have no tight bounds
        return None
    rise = power / scale * -way * slope_of(size, X)
    excess = (
        log_density(stretch.pieces[CONTROLS])
        + (size / scale) ** power
        - (power - 1) * sp.log(size / scale)
        - sp.log(rise)
        - offset
    )
    try:
        half = Root(way * (branch.mass - stretch.mass(CONTROLS) / 2), X, stretch.low, stretch.high)
        first_size = max(numeric.approximate(safe.replace(size, {X: half})), 0) + 1
        start = numeric.approximate(Root(way * (first_size - size), X, stretch.low, stretch.high))
        flips, signs = numeric.sign_pattern(
            safe.release(sign * excess), X, *(safe.release(branch.end), start)[::way]
        )
    except PrecisionError:
        return None
    return safe.replace(branch.mass, {X: [*flips[::way], start][0]}) if signs[::way][0] > 0 else None
