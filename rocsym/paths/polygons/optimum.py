"""Where the threshold curve of two laws with atoms is best, and whether it is concave.

Both follow from the likelihood ratio, read from left to right. The curve is concave if the ratio is monotone. The gain
TPR - slope·FPR peaks where the ratio passes the slope, so only those thresholds are compared.
"""

from functools import partial
from itertools import pairwise, product

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, gap, is_at_most, is_below, is_positive, is_zero
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, floor
from rocsym.distributions.parts import Parts, by_value, compare, gathered
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import OperatingPoint, Unattained
from rocsym.paths.polygons.search import contenders
from rocsym.ratios.atoms.levels import Level, order
from rocsym.ratios.atoms.ranking import Point, points_before, tail_of
from rocsym.ratios.atoms.turns import blocks_of
from rocsym.ratios.parts import density_stretches
from rocsym.ratios.stretches import Stretch
from rocsym.special import Probability
from rocsym.summation.rates import cuts_of
from rocsym.summation.rows import ENDLESS, rows_of_runs, rows_of_tally


def without_runs(controls: Parts, cases: Parts) -> tuple[Parts, Parts]:
    """Both laws, with their lattices listed as single atoms if either has a density."""
    if not controls.densities and not cases.densities:
        return controls, cases
    if any(gap(run.low, run.high) == sp.oo for run in (*controls.runs, *cases.runs)):
        decline("it would take infinitely many atoms one by one, beside a density")
    return controls.listed(), cases.listed()


def _is_long(controls: Parts, cases: Parts) -> bool:
    """Whether there are numbers for the parameters, and a long tally or many counts beside a density."""
    laws = controls, cases
    is_beside = any(law.densities for law in laws) and not all(
        run.has_at_most(MOST_WRITTEN_OUT) for law in laws for run in law.runs
    )
    return (is_beside or any(law.tally for law in laws)) and not any(law.free_symbols for law in laws)


def _has_long_head(controls: Parts, cases: Parts) -> bool:
    """Whether these are counts whose ratio is better followed by blocks than point by point."""
    if controls.free_symbols | cases.free_symbols or not (tail := tail_of(controls, cases)):
        return False
    return any(gap(run.low, tail.start) > MOST_WRITTEN_OUT for law in (controls, cases) for run in law.runs)


def _stretches(controls: Parts, cases: Parts) -> list[Stretch]:
    """The stretches of the log ratio where there is a density, even if only one law has one."""
    if controls.densities and cases.densities:
        return density_stretches(controls, cases)
    ((_, law),), level = controls.densities + cases.densities, sp.oo if cases.densities else -sp.oo
    return [Stretch(piece.low, piece.high, 0, level, ()) for piece in law.pieces()]


def is_concave(controls: Parts, cases: Parts, upper: bool) -> bool:
    if controls == cases:
        return True
    if _is_long(controls, cases):
        outermost, is_telling = _outermost((controls, cases))
        if not (answer := _is_concave(*outermost, upper)) or is_telling:
            return answer
    return _is_concave(*without_runs(controls, cases), upper)


def _outermost(laws: tuple[Parts, Parts]) -> tuple[tuple[Parts, Parts], bool]:
    """The laws with only two atoms at each end of a stretch, and whether those left out can add nothing.

    They cannot where only one law has atoms: the ratio is then 0 at them all, or ∞, and so is the densities' between.
    """
    group = next((group for group in Group if laws[group].tally), None)
    points, stretches = rows_of_runs(laws, True) if group is None else rows_of_tally(laws, group, True)
    for rows in stretches:
        first, last = rows.first, rows.last
        ends = {row for row in (first, first + 1, last - 1, last) if abs(row) < ENDLESS - 1} or {0, 1}
        inside = sorted(row for row in ends if first <= row <= last)
        points += [sp.Rational(int(point.p), int(point.q)) for point in rows.points(inside)]
    if group is not None:
        other = laws[group.other]
        points += [value for value, _ in other.atoms]
        points += [
            floor(point) + step for point in cuts_of(other, more=points) for step in (-1, 0, 1)
        ] * bool(other.runs)
    values = [value for value, _ in gathered((point, sp.S.Zero) for point in points)]
    controls, cases = (
        Parts(tuple((value, mass) for value in values if (mass := law.mass(value)) != 0), (), law.densities)
        for law in laws
    )
    return (controls, cases), not any(all(each.mass != 0 for each in rows.rates()) for rows in stretches)


def _is_concave(controls: Parts, cases: Parts, upper: bool) -> bool:
    trend = 1 if upper else -1
    if controls.densities or cases.densities:
        stretches = _stretches(controls, cases)
        if any(stretch.trend == -trend for stretch in stretches):
            return False
        levels = _levels(controls, cases, stretches)
    elif bool(controls.runs) != bool(cases.runs):
        levels = [ratio for _, ratio in _around_atoms(controls, cases)]
    elif _has_long_head(controls, cases):
        ends = [block.level(end) for block in blocks_of(controls, cases) for end in (block.first, block.last)]
        return all(trend * order(after, before) >= 0 for before, after in pairwise(ends))
    else:
        tail = tail_of(controls, cases)
        if tail and tail.trend == -trend:
            return False
        levels = [point.ratio for point in points_before(controls, cases, tail)]
        if tail and (tail.runs(CONTROLS) or tail.runs(CASES)):
            levels.append(tail.ratio_at(tail.start))
    return all(is_at_most(*pair[::trend]) for pair in pairwise(levels))


def _around_atoms(controls: Parts, cases: Parts) -> list[tuple[sp.Expr, sp.Expr]]:
    """Where one law alone has runs: each atom, and the first and last whole numbers between two, with the ratio."""
    runs, wholes = (*controls.runs, *cases.runs), (*controls.wholes, *cases.wholes)
    values = [value for value, _ in gathered((*controls.atoms, *cases.atoms))]
    found = []
    for left, right in pairwise([-sp.oo, *values, sp.oo]):
        after, before = floor(left, wholes) + 1, -floor(-right, tuple(-each for each in wholes)) - 1
        spans = ((max(after, run.low, key=by_value), min(before, run.high, key=by_value)) for run in runs)
        ends = [end for span in spans if span[0] != sp.oo and is_at_most(*span) for end in span]
        found += [(end, sp.S.Zero if controls.runs else sp.oo) for end in sorted(ends, key=by_value)]
        if right in values:
            found.append((right, Point(right, controls.mass(right), cases.mass(right)).ratio))
    return found


def _levels(controls: Parts, cases: Parts, stretches: list[Stretch]) -> list[sp.Expr]:
    """The log ratio from left to right: at each atom and on both sides of it, and at the ends of each stretch."""
    levels, points = [], points_before(controls, cases, None)

    def of_next_atom() -> sp.Expr:
        ratio = points.pop(0).ratio
        return -sp.oo if ratio == 0 else ratio if ratio == sp.oo else safe.log(ratio)

    for stretch in stretches:
        while points and is_at_most(points[0].value, stretch.low):
            levels.append(of_next_atom())
        levels.append(stretch.start)
        while points and is_below(points[0].value, stretch.high):
            around = safe.replace(stretch.level, {X: safe.hold_awkward(points[0].value)})
            levels += [around, of_next_atom(), around]
        levels.append(stretch.stop)
    return levels + [of_next_atom() for _ in range(len(points))]


def _gains_by_blocks(controls: Parts, cases: Parts, slope: sp.Expr) -> list[tuple[sp.Expr, bool]]:
    gains = []
    for block in blocks_of(controls, cases):
        part = block.above(Level.of(slope))
        ranges = [(part or block, part is not None)]
        if part and part.first != block.first:
            ranges.insert(0, (block._replace(last=part.first - 1), False))
        if part and part.last != block.last:
            ranges.append((block._replace(first=part.last + 1), False))
        gains += [(end, gain) for each, gain in ranges for end in (each.first, each.last)]
    return gains


def _gains(controls: Parts, cases: Parts, slope: sp.Expr) -> list[tuple[sp.Expr, bool]]:
    """Atoms in rising order, and whether the ratio exceeds the slope there. It changes only between neighbours."""
    if bool(controls.runs) != bool(cases.runs):
        return [(value, is_below(slope, ratio)) for value, ratio in _around_atoms(controls, cases)]
    if not slope.free_symbols and _has_long_head(controls, cases):
        return _gains_by_blocks(controls, cases, slope)
    tail = tail_of(controls, cases)
    gains = [(point.value, is_below(slope, point.ratio)) for point in points_before(controls, cases, tail)]
    if gains and any(run.low == -sp.oo for run in (*controls.runs, *cases.runs)):
        gains.insert(0, (-sp.oo, gains[0][1]))
    if tail and (tail.runs(CONTROLS) or tail.runs(CASES)):
        turn = tail.reaching(slope, strictly=tail.trend > 0) if tail.trend else tail.start
        at_first = tail.trend < 0
        at_last = tail.trend > 0 if tail.trend else is_below(slope, tail.ratio_at(tail.start))
        for low, high, gain in ((tail.start, turn - 1, at_first), (turn, tail.high, at_last)):
            if low != sp.oo and high != -sp.oo and is_at_most(low, high):
                gains += [(low, gain), (high, gain)]
        # Only the order of the gains matters, and an atom at ∞ comes after the tail.
        gains.sort(key=lambda each: each[0] == sp.oo and bool(controls.single(sp.oo) + cases.single(sp.oo)))
    return gains


def _peaks_among_atoms(
    controls: Parts, cases: Parts, upper: bool, slope: sp.Expr
) -> list[tuple[sp.Expr, bool]]:
    """The thresholds at which a gain ends, and whether each must count as positive."""
    gains = _gains(controls, cases, slope)
    gains = gains[:: -1 if upper else 1]
    end = -sp.oo if upper else sp.oo
    peaks = [
        value for (_, before), (value, gain) in pairwise([(0, True), *gains, (end, False)]) if before > gain
    ]
    return [(value, False) for value in peaks] + [(end, True)] * (gains[-1] == (end, True))


def _candidates(controls: Parts, cases: Parts, upper: bool, slope: sp.Expr) -> list[tuple[sp.Expr, bool]]:
    is_long = _is_long(controls, cases) and not slope.free_symbols
    has_density = controls.densities or cases.densities
    if not is_long and not has_density:
        peaks = partial(_peaks_among_atoms, controls, cases, upper, slope)
        if slope.free_symbols | controls.free_symbols | cases.free_symbols:
            return peaks()
        if (found := attempt(peaks)) is not None:
            return found
        is_long = True  # the search needs no turning points
    points, level = [-sp.oo if upper else sp.oo], split_log(slope)
    for stretch in _stretches(controls, cases) if has_density else ():
        points += [stretch.low, stretch.high]
        if is_below(stretch.floor, level) and is_below(level, stretch.ceiling):
            points.append(stretch.point_at(level))
    points += [run.high for law in (controls, cases) for run in law.runs if run.high == sp.oo]
    if is_long and controls == cases:
        ends = [controls.locate(sp.S.Zero, side) for side in (False, True)]
        atoms = [end for end, is_atom in ends if is_atom]
    elif is_long:
        atoms = contenders((controls, cases), upper, slope, list(map(safe.release, points)))
    else:
        atoms = [value for law in without_runs(controls, cases) for value, _ in law.atoms]
    points, known = points + atoms, set(atoms)
    ordered = [value for value, _ in gathered((safe.release(point), sp.S.Zero) for point in points)]
    return [
        (value, inclusive)
        for value in ordered[:: -1 if upper else 1]
        for inclusive in (False, True)
        if not inclusive or value in known or any(compare(value, atom) == 0 for atom in atoms)
    ]


def best(controls: Parts, cases: Parts, upper: bool, slope: sp.Expr) -> OperatingPoint:
    first, *others = (
        (Unattained if inclusive else OperatingPoint)(
            controls.beyond(value, upper, inclusive), cases.beyond(value, upper, inclusive), value
        )
        for value, inclusive in _candidates(controls, cases, upper, slope)
    )
    for point in others:
        across, up = tidy(point.fpr - first.fpr), tidy(point.tpr - first.tpr)
        if is_positive(up - slope * across) or (
            isinstance(first, Unattained) and is_zero(across) and is_zero(up)
        ):
            first = point
    fpr = _unbiased(first.fpr, cases, controls, first[2], upper)
    tpr = _unbiased(first.tpr, controls, cases, first[2], upper)
    return first._replace(fpr=fpr, tpr=tpr)


def _unbiased(rate: sp.Expr, law: Parts, biased: Parts, threshold: sp.Expr, upper: bool) -> sp.Expr:
    """With the tail of a length-biased count as the count's own and a multiple of one mass, so that tails cancel."""
    for own, other in product(law.runs, biased.runs) if not threshold.is_infinite else ():
        if (counts := own.katz) and other.counts == counts.biased() and other.shift == own.shift + 1:
            j = threshold - own.shift - int(not upper)
            if isinstance(tail := other.counts.tail(j - 1, upper), Probability):
                excess = other.counts.mass(j) / factored(1 - counts.growth[1])
                rate = safe.replace(rate, {tail: counts.tail(j, upper) + (excess if upper else -excess)})
    return rate
