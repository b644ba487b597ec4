"""The trapezoidal rule, for a smooth integrand of which each value is itself an integral.

After a change of variable that makes the integrand die fast at both ends, the rule's error falls exponentially with
the number of nodes, and a halved step uses every earlier one (Trefethen and Weideman, The exponentially convergent
trapezoidal rule, 2014). That takes a fifth of the values that Gauss rules on panels do. It is an estimate, which is
given only if two steps agree, and the nodes are finer than the landmarks and reach beyond them.
"""

from collections.abc import Callable, Sequence
from itertools import count, pairwise

from flint import arb, ctx

from rocsym.numeric.quadrature import NOISE_BITS

_FIRST_STEP, _HALVINGS, _FARTHEST = 0.5, 5, 24
_MILDNESS = 3  # the larger, the later the nodes begin to spread doubly exponentially
_CLUSTER = 5  # so many landmarks span a whole law
_APART = 50
_Values = Callable[[arb], list[arb]]
_Map = tuple[Callable[[arb], tuple[arb, arb]], Callable[[arb], arb]]


def _onto(low: arb, high: arb, marks: Sequence[arb]) -> _Map:
    """A map of the whole line onto the range, with its slope; and its inverse."""
    centre = marks[len(marks) // 2] if marks else arb(0)
    if low.is_finite() and high.is_finite():

        def inside(y: arb) -> tuple[arb, arb]:
            share = 1 / (1 + (2 * abs(y)).exp())
            gap = (high - low) * share
            return low + gap if y < 0 else high - gap, 2 * gap * (1 - share)

        return inside, lambda x: ((x - low) / (high - x)).log() / 2
    if low.is_finite() or high.is_finite():
        end, side = (low, 1) if low.is_finite() else (high, -1)
        width = (centre - end).mid() if marks else arb(side)
        return lambda y: (end + width * y.exp(), abs(width) * y.exp()), lambda x: ((x - end) / width).log()
    width = sorted(abs(mark - centre).mid() for mark in marks)[len(marks) * 2 // 3]
    return lambda y: (centre + width * y.sinh(), width * y.cosh()), lambda x: ((x - centre) / width).asinh()


def by_clusters(values: _Values, low: arb, high: arb, marks: Sequence[arb]) -> list[arb] | None:
    """The integrals of some functions, of which the last is a density, from low to high > low; or None.

    The `marks` are in order. Groups of them that lie far apart are taken one by one, which needs all the functions to
    die between them. One that has no mass is left out, so the caller must check the mass.
    """
    if (whole := _by_trapezoids(values, low, high, marks)) or len(marks) < 2 * _CLUSTER:
        return whole
    gaps = [(b - a).mid() for a, b in pairwise(marks)]
    usual = sorted(gaps)[len(gaps) // 2]
    starts = [index for index, gap in enumerate(gaps, 1) if gap > _APART * usual]
    groups = [marks[a:b] for a, b in pairwise([0, *starts, len(marks)])]
    if not starts or any(len({mark.man_exp() for mark in group}) < 3 for group in groups):
        return None
    found, cuts = [], [low, *((marks[index - 1] + marks[index]) / 2 for index in starts), high]
    for group, (left, right) in zip(groups, pairwise(cuts), strict=True):
        rows = [values(mark) for mark in group]
        if all(row[-1] * (group[-1] - group[0]) < arb((1, -2 * ctx.prec)) for row in rows):
            continue

        def own(x: arb, left: arb = left, right: arb = right, count: int = len(rows[0])) -> list[arb]:
            return values(x) if left < x < right else [arb(0)] * count

        ends = low if left is low else arb.neg_inf(), high if right is high else arb.pos_inf()
        if not (sums := _by_trapezoids(own, *ends, group)):
            return None
        found.append(sums)
    return [sum(column) for column in zip(*found, strict=True)]


def _by_trapezoids(values: _Values, low: arb, high: arb, marks: Sequence[arb]) -> list[arb] | None:
    forward, back = _onto(low, high, marks)
    places = sorted(float(_MILDNESS * (back(mark) / _MILDNESS).asinh()) for mark in marks) or [0.0]
    # One node within a narrow law is enough, since two steps then disagree until they resolve it.
    finest = min((b - a for a, b in zip(places, places[_CLUSTER - 1 :], strict=False)), default=1)
    if not (finest > _FIRST_STEP / 2**_HALVINGS and max(map(abs, places)) < _FARTHEST):
        return None
    goal, rows = arb((1, NOISE_BITS - ctx.prec)), []

    def add_row(t: float) -> bool:
        """Whether the terms at this node are negligible."""
        x, slope = forward(_MILDNESS * (arb(t) / _MILDNESS).sinh())
        rows.append([value * slope * (arb(t) / _MILDNESS).cosh() for value in values(x)])
        return all(
            abs(column[-1]) <= goal * max(map(arb.abs_lower, column)) for column in zip(*rows, strict=True)
        )

    reach = []
    for side, outermost in ((-1, places[0]), (1, places[-1])):
        for index in count(int(side < 0)):
            t = side * index * _FIRST_STEP
            if add_row(t) and side * (t - outermost) > 0 and index > 1:
                break
            if abs(t) > _FARTHEST or not all(map(arb.is_finite, rows[-1])):
                return None
        reach.append(t)
    # Where the terms dip to nothing and rise again, the next node shows it.
    if not all(add_row(t + side * _FIRST_STEP) for t, side in zip(reach, (-1, 1), strict=True)):
        return None
    step, sums = _FIRST_STEP, [sum(column, arb(0)) * _FIRST_STEP for column in zip(*rows, strict=True)]
    for _ in range(_HALVINGS):
        for index in range(round((reach[1] - reach[0]) / step)):
            add_row(reach[0] + (index + 0.5) * step)
        step, earlier, columns = step / 2, sums, list(zip(*rows, strict=True))
        sums = [sum(column, arb(0)) * step for column in columns]
        errors = [goal * 4 * max(map(arb.abs_upper, column)) for column in columns]
        if not all(total.rad() < 256 * error for total, error in zip(sums, errors, strict=True)):
            return None
        if step < finest and all(not abs(a - b) > e for a, b, e in zip(sums, earlier, errors, strict=True)):
            return [total + arb(0, error) for total, error in zip(sums, errors, strict=True)]
    return None
