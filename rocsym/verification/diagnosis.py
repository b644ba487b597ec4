"""Say why a function fails: by a convention that gives its values, or else by what the failing points share.

The latter is a rule such as "a < 1". Of the simple rules that hold at every failing point, it is the plainest that
holds at about the fewest passing points.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from rocsym.verification.cases import DENSITY_ENDS, DOUBLE, LARGE_SAMPLES, SINGLE, Check, Outcome, Tolerance
from rocsym.verification.conventions import Convention

_MOST_RULES = 2
_NEARLY_ALL = 0.85


def diagnose(
    checks: Sequence[Check], conventions: Iterable[Convention], tolerance: Tolerance, typical: float
) -> str:
    """A sentence or two on these checks, or "" if none has failed."""
    checks = [each for each in checks if each.outcome != Outcome.UNCHECKED]
    checks = [each for each in checks if each.case.region != DENSITY_ENDS]
    if not (failed := [each for each in checks if each.has_failed]):
        return ""
    if any(each.case.is_ordinary for each in failed):
        telling = [each for each in checks if each.case.is_ordinary]
    else:
        # No convention predicts an exception, though one such as float32 may well cause it.
        telling = [
            each for each in checks if not math.isnan(each.value) and each.case.region != LARGE_SAMPLES
        ]
    telling.sort(key=lambda each: not each.has_failed)
    if clauses := _fitting(telling, [*conventions], tolerance, typical):
        return f"The function {'; or, to the same effect, it '.join(clauses)}."
    failed = [each for each in failed if each.outcome == Outcome.WRONG] or failed
    return f"No convention fits. The function is {failed[0].outcome} {_where(failed, checks)}.{_how(failed)}"


def _fitting(checks: list[Check], known: list[Convention], tolerance: Tolerance, typical: float) -> list[str]:
    failed = [check for check in checks if check.has_failed]
    # A lone 0 or infinity would fit many conventions by chance.
    if not failed or (len(checks) == 1 and not 0 < abs(failed[0].value) < math.inf):
        return []
    # An error within the noise would fit any convention that leaves these values as they are.
    is_visible = not all(check.matches(check.exact, tolerance, typical) for check in failed)

    def fits(convention: Convention) -> bool:
        # A point may have no counterpart: a reciprocal, say, can leave the domain.
        predicted = 0
        for check in checks:
            if (value := convention.predict(check.case)) is not None:
                if not check.matches(value, tolerance, typical):
                    return False
                predicted += check.has_failed
        return 2 * predicted > len(failed)

    for is_general in (False, True) if is_visible else ():
        if clauses := [each.clause for each in known if each.is_general == is_general and fits(each)]:
            return clauses
    rough = Tolerance(SINGLE, SINGLE.rtol, 0.0)
    is_single = (SINGLE.rounded(x.value) == x.value and x.matches(x.exact, rough, typical) for x in checks)
    if tolerance.precision == DOUBLE and all(is_single):
        return ['works in single precision; if that is meant, verify it with dtype="float32"']
    return []


def _where(failed: list[Check], checks: list[Check]) -> str:
    passed = [check for check in checks if not check.has_failed]
    share = f"{len(checks) - len(passed)} of the {len(checks)} points fail"
    usual = [check.has_failed for check in checks if check.case.is_ordinary]
    if not passed or sum(usual) > _NEARLY_ALL * len(usual) > 0:
        return f"throughout: {share}"
    # Wrong code often passes by saturation, where the value is 0 or 1.
    saturated = (0, 1) if failed[0].outcome == Outcome.WRONG else ()
    if rule := _shared(failed, passed, saturated):
        return f"only where {rule}; {share}"
    return f"in these regions: {', '.join(dict.fromkeys(each.case.region for each in failed))}; {share}"


def _shared(these: list[Check], others: list[Check], idle: tuple[int, ...]) -> str:
    """What holds at all these points and at few others, or "". Others with an `idle` exact value do not count."""
    every, clauses = {*range(len(others))}, list[str]()
    left = {index for index in every if others[index].exact not in idle} or every
    rules = dict(_rules(these, others)) | {"anywhere": every}
    while not clauses or (len(clauses) < _MOST_RULES and len(left) > len(these) / 2):
        enough = min(len(left & each) for each in rules.values()) + len(left) // 10
        clause = next(clause for clause, each in rules.items() if len(left & each) <= enough)
        if 3 * len(left & rules[clause]) > 2 * len(left):
            break
        clauses, left = [*clauses, clause], left & rules[clause]
    return " and ".join(clauses)


def _rules(these: list[Check], others: list[Check]) -> Iterator[tuple[str, set[int]]]:
    """What holds at all these points, each with the places of the others at which it holds too."""
    traits = [_traits(check) for check in (*these, *others)]
    for name, first in traits[0].items():
        column = [each.get(name, False) for each in traits]
        own, rest = column[: len(these)], column[len(these) :]
        if isinstance(first, bool):
            yield from [(name, {index for index, holds in enumerate(rest) if holds})] * all(own)
            continue
        for side, edge in ((-1, max(own)), (1, min(own))):
            if beyond := [each for each in rest if side * each < side * edge]:
                # The bound lies between the last of these and the next; the rounder of the two is shown.
                nearest = side * max(side * each for each in beyond)
                bounds = f"{name} {'≤≥'[side > 0]} {edge:.13g}", f"{name} {'<>'[side > 0]} {nearest:.13g}"
                yield min(bounds, key=len), {index for index, x in enumerate(rest) if side * x >= side * edge}


def _traits(check: Check) -> dict[str, float]:
    """Truths and quantities of a point, the plainest first."""
    inputs, size = check.inputs, float(f"{abs(check.exact or 0):.2g}")
    traits: dict[str, float] = {}
    if isinstance(sample := inputs.get("scores", inputs.get("values")), tuple | list):
        traits["the sample has ties"] = len(set(sample)) < len(sample)
        traits["the number of rows"] = len(sample)
        steps = (high - low for low, high in pairwise(sorted(set(sample))))
        traits["the least step between values"] = float(f"{min(steps, default=math.inf):.2g}")
        traits |= {"the lowest value": min(sample), "the highest value": max(sample)}
    else:
        for (one, x), (other, y) in combinations(inputs.items(), 2):
            signs = {"=": x == y, "<": x < y, ">": x > y, "≤": x <= y, "≥": x >= y}
            traits |= {f"{one} {sign} {other}": holds for sign, holds in signs.items()}
            traits[f"{one} and {other} are within 1% of each other"] = math.isclose(x, y, rel_tol=0.01)
        traits |= {f"{name} = {value:g}": True for name, value in inputs.items() if value in (0, 1)}
        traits |= {**inputs, **{f"|{name}|": abs(value) for name, value in inputs.items()}}
    return traits | {"the size of the exact value": size}


def _how(failed: list[Check]) -> str:
    if all(math.isnan(check.value) for check in failed):
        return f" There it has no value: it {failed[0].remark or 'gave NaN'}."
    if failed[0].case.region == LARGE_SAMPLES:
        return " A count or a sum of ranks may have overflowed 32 bits."
    ratios = [each.value / each.exact for each in failed if each.exact]
    gaps = [each.gap or each.value - (each.exact or 0) for each in failed]
    for words, sizes in (("{:.7g} times the exact value", ratios), ("off by {:.7g}", gaps)):
        is_constant = len(sizes) > 2 and all(math.isclose(size, sizes[0], rel_tol=1e-7) for size in sizes)
        if is_constant and 0 < abs(sizes[0]) < math.inf and abs(sizes[0] - 1) > 1e-6:
            return f" There it is always {words.format(sizes[0])}."
    return ""
