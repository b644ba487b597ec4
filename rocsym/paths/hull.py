"""The integral of a function of the slope along the concave hull of a ROC curve.

The hull is made of the points at which TPR - slope·FPR is greatest for some slope (Provost and Fawcett, Robust
classification for imprecise environments, Machine Learning 42, 2001). On a polygon they are found by quickhull: the
best point for the slope of a chord splits that chord. Counts have too many corners for that, so their masses are listed
and pooled (Fawcett and Niculescu-Mizil, PAV and the ROC convex hull, Machine Learning 68, 2007). Where the curve has
arcs, the slope falls through the values at which arcs begin and end. Between two of those values the candidates stay
the same, and the best one changes where two have the same gain, which is a root.
"""

from collections.abc import Sequence
from itertools import pairwise
from operator import add, mul

import sympy as sp
from flint import arb, ctx

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    between,
    decline,
    in_order,
    is_at_most,
    is_positive,
    known,
    known_equal,
    note,
    only_case,
)
from rocsym.algebra.substitution import put
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.groups import CONTROLS
from rocsym.paths.base import Method, Path
from rocsym.paths.peaks import Peak, peaks_of
from rocsym.paths.side import Side
from rocsym.ratios.stretches import Stretch
from rocsym.summation.balls import ball, charge, column
from rocsym.summation.sums import added
from rocsym.symbolic.conditions import NONNEGATIVE, NONPOSITIVE
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import Root

SLOPE = sp.Dummy("t", positive=True, dummy_index=dummy("t", "the slope of a hull").dummy_index)
_LEVEL = dummy("l", "the log slope of a common tangent")
_COST_OF_A_TANGENT = 2000

_Corner = tuple[sp.Expr, sp.Expr]


def over_hull(path: Path, weight: sp.Expr, method: Method) -> sp.Expr:
    """∫ weight dFPR, for a weight in `SLOPE` that is a mean of functions min(a, b·slope) with a and b in [0, 1].

    So it is 0 at a slope of 0, an upright side adds nothing, and a hull that is too low by e is off by e at most.
    """
    if (arcs := path.arcs()) is not None:
        return note("the concave hull of the curve", path.from_arcs(_over_arcs(*arcs, weight, method)))
    best = path.best(sp.S.One)
    if known_equal(best.fpr, best.tpr):
        return note("the hull is the diagonal", _at(weight, sp.S.One))
    if not (best.fpr + best.tpr + weight).free_symbols - {SLOPE} and not path.has_rational_corners():
        return Convolved("sum over the sides of the concave hull", _enclosed, path, weight)
    corners = [(sp.S.Zero, sp.S.Zero), *_corners_between(path, (sp.S.Zero, sp.S.Zero), (sp.S.One, sp.S.One))]
    sides = (Side.between(*ends)[2:] for ends in pairwise(corners))
    terms = [
        across * _at(weight, up / across) for across, up in sides if is_positive(across) and is_positive(up)
    ]
    return note("the sum over the sides of the concave hull", added(terms))


def _at(weight: sp.Expr, slope: sp.Expr) -> sp.Expr:
    return safe.hold_awkward(put(weight, {SLOPE: slope}))


def _corners_between(path: Path, first: _Corner, last: _Corner) -> list[_Corner]:
    """The corners of the hull after `first`, up to and including `last`."""
    across, up = (tidy(b - a) for a, b in zip(first, last, strict=True))
    if is_positive(across) and is_positive(up):
        fpr, tpr, _ = path.best(safe.hold_awkward(tidy(up / across)))
        if is_positive(tidy((tpr - first[1]) * across - (fpr - first[0]) * up)):
            return _corners_between(path, first, (fpr, tpr)) + _corners_between(path, (fpr, tpr), last)
    return [last]


def _enclosed(path: Path, weight: sp.Expr) -> arb:
    """Quickhull with rounded slopes, until each chord is all but a tangent. There may be no last corner."""
    tolerance, total, doubt = arb(2) ** (24 - ctx.prec), arb(0), arb(0)
    if (sides := only_case(path.sides)) and (pooled := _pooled(sides, weight)).rad() < tolerance * 2**12:
        return pooled
    waiting = [((arb(0), arb(0)), (arb(1), arb(1)))]
    while waiting:
        first, last = waiting.pop()
        across, up = last[0] - first[0], last[1] - first[1]
        if not across.min(up) > tolerance:
            # Such a side adds no more than its shorter leg, whatever lies above it.
            total += arb(0, across.min(up).abs_upper())
            continue
        charge(_COST_OF_A_TANGENT)
        mantissa, exponent = (up.mid() / across.mid()).mid().man_exp()
        slope = int(mantissa) * sp.Integer(2) ** int(exponent)
        fpr, tpr = map(ball, only_case(lambda slope=slope: path.best(safe.hold_awkward(slope)))[:2])  # type: ignore[misc]
        # Over 1 + slope, the height is the distance along both axes at once.
        gap = [(tpr - y - ball(slope) * (fpr - x)) / (1 + ball(slope)) for x, y in (first, last)]
        if gap[0] > tolerance and gap[1] > tolerance:
            waiting += [(first, (fpr, tpr)), ((fpr, tpr), last)]
        else:
            doubt = doubt.max(gap[0].abs_upper().max(gap[1].abs_upper()))
            total += across * ball(_at(weight, slope)) + arb(0, (up - ball(slope) * across).abs_upper())
    return total + arb(0, 2 * doubt.upper())


def _pooled(sides: list[list[arb]], weight: sp.Expr) -> arb:
    """By pooling adjacent violators: a side that is steeper than the one before joins it."""
    hull: list[tuple[arb, arb]] = []
    for across, up in (map(arb.mid, side) for side in sides):
        while hull and (up * hull[-1][0]).mid() >= (hull[-1][1] * across).mid():
            across, up = map(add, hull.pop(), (across, up))
        hull.append((across, up))
    slight = arb(2) ** (8 - ctx.prec)
    kept = [(across, up / across) for across, up in hull if across.min(up) > slight] or [(arb(0), arb(1))]
    # The hull is off by each mass that is in doubt or not listed, and by a slight one for each side or near tie.
    doubt = 2 * sum((slight + across.rad() + up.rad() for across, up in sides), arb(0))
    doubt += sum(abs(1 - sum(masses)) for masses in zip(*hull, strict=True))
    widths, slopes = zip(*kept, strict=True)
    return sum(map(mul, widths, column(weight, {SLOPE: slopes})), arb(0, doubt.upper()))


def _winners(peaks: list[Peak], top: sp.Expr, bottom: sp.Expr) -> list[tuple[Peak, sp.Expr]]:
    """The peaks that are best as the level falls from top to bottom, each with the level at which it takes over."""
    found: list[tuple[Peak, sp.Expr]] = []
    for peak in peaks:
        level = top
        while found and (level := _overtaking(found[-1][0], peak, found[-1][1], bottom)) == found[-1][1]:
            found.pop()
            level = top
        if level != bottom:
            found.append((peak, level))
    return found


def _overtaking(first: Peak, second: Peak, top: sp.Expr, bottom: sp.Expr) -> sp.Expr:
    """The level below which the later peak is better. Its FPR is greater, so it gains as the level falls."""
    for end, signs in ((top, NONPOSITIVE), (bottom, NONNEGATIVE)):
        if not end.is_infinite and known(tidy(first.gain(end) - second.gain(end)), signs):
            return end
    if first.end is not None and second.end is not None:
        across, up = map(tidy, Side.between(first.point(top), second.point(top))[2:])
        if not is_positive(up) or not is_positive(across):
            return top if is_positive(up) else bottom
        level = safe.log(up / across)
        return top if is_at_most(top, level) else bottom if is_at_most(level, bottom) else level
    with between(_LEVEL, bottom, top):
        return Root(first.gain(_LEVEL) - second.gain(_LEVEL), _LEVEL, bottom, top)


def _over_arcs(stretches: Sequence[Stretch], upper: bool, weight: sp.Expr, method: Method) -> sp.Expr:
    """The integral along a hull with arcs. The stretches are those of the log slope, from (0, 0) on."""
    levels = in_order([-sp.oo, sp.oo, *(level for each in stretches for level in (each.floor, each.ceiling))])
    terms, reached = [], sp.S.Zero
    for top, bottom in pairwise(levels[::-1]):
        peaks = list(peaks_of(stretches, upper, top, just_below=True))
        if len(peaks) > 2 and any(each.stretch.level.free_symbols - {X} for each in peaks):
            decline("the corners of the hull depend on the parameters")
        winners = _winners(peaks, top, bottom)
        for (peak, high), (_, low) in pairwise([*winners, (winners[-1][0], bottom)]):
            if high != sp.oo:
                terms.append((peak.point(high).fpr - reached) * _at(weight, safe.exp(high)))
            if peak.end is None:
                ends = [peak.place(level) for level in (high, low)][:: -1 if upper else 1]
                slope = safe.exp(peak.stretch.level)
                terms.append(
                    method.integral(peak.stretch.pieces[CONTROLS].density * _at(weight, slope), X, *ends)
                )
            reached = peak.point(low).fpr
    return sp.Add(*terms)
