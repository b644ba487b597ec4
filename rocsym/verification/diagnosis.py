"""Say why a function fails: by a convention that gives its values, or else by what the failing points share.

The latter is a rule such as "a < 1", which holds at every failing point, and at too few others to be chance.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from rocsym.verification.cases import DENSITY_ENDS, DOUBLE, LARGE_SAMPLES, Check, Outcome, Tolerance
from rocsym.verification.conventions import Convention

_NEARLY_ALL = 0.85  # of the ordinary points; if so many fail, the function fails throughout
_LEVEL = 0.05  # of significance, for all the rules together
Traits = dict[str, float]


def diagnose(
    checks: Sequence[Check], known: Iterable[Convention], tolerance: Tolerance, typical: float, subject: str
) -> str:
    """A sentence or two on these checks, or "" if none has failed."""
    checks = [x for x in checks if x.outcome != Outcome.UNCHECKED and x.case.region != DENSITY_ENDS]
    if not (failed := [each for each in checks if each.has_failed]):
        return ""
    if any(each.case.is_ordinary for each in failed):
        telling = [each for each in checks if each.case.is_ordinary]
    else:
        # No convention predicts an exception, though one such as float32 may well cause it.
        telling = [x for x in checks if not math.isnan(x.value) and x.case.region != LARGE_SAMPLES]
    telling.sort(key=lambda each: not each.has_failed)
    if clauses := _fitting(telling, [*known], tolerance, typical):
        return f"The {subject} {'; or, to the same effect, it '.join(clauses)}."
    failed = [each for each in failed if each.outcome == Outcome.WRONG] or failed
    return f"No convention fits. The {subject} is {failed[0].outcome} {_where(failed, checks)}.{_how(failed)}"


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
    for places in range(1, 10) if is_visible and len(failed) > 2 else ():
        if all(x.value == round(x.value, places) and x.error < 0.51 / 10**places for x in checks):
            return [f"rounds its value to {places} decimal places"]
    if tolerance.precision == DOUBLE and all(check.is_single(typical) for check in checks):
        return ['works in single precision; if that is meant, verify it with dtype="float32"']
    return []


def _where(failed: list[Check], checks: list[Check]) -> str:
    passed = [check for check in checks if not check.has_failed]
    usual = [check.has_failed for check in checks if check.case.is_ordinary]
    if not passed or sum(usual) > _NEARLY_ALL * len(usual) > 0:
        return f"throughout: {len(checks) - len(passed)} of the {len(checks)} points fail"
    share = f"that is at {len(failed)} of the {len(checks)} points"
    telling = [x for x in passed if x.exact != 0] or passed
    if failed[0].outcome == Outcome.WRONG:  # such code passes by saturation or symmetry, which tells nothing
        telling = [x for x in telling if x.case.is_ordinary and x.exact not in (0.5, 1)] or telling
    if rule := _shared(*([*map(_traits, group)] for group in (failed, passed, telling))):
        return f"only where {rule}; {share}"
    return f"in these regions: {', '.join(dict.fromkeys(each.case.region for each in failed))}; {share}"


def _shared(failed: list[Traits], passed: list[Traits], telling: list[Traits]) -> str:
    """The rule, or else the pair of rules, with the fewest exceptions among the `telling` passed points; or ""."""
    distinct = len({tuple(f"{x:.2g}" for x in point.values()) for point in failed})
    singles = dict(_rules(failed, passed, telling))
    bounds = combinations((rule for rule in singles if " or " not in rule), 2)
    pairs = {f"{x} and {y}": [*map(min, singles[x], singles[y])] for x, y in bounds}
    for rules, tried in ((singles, len(failed[0])), (pairs, len(failed[0]) ** 2)):
        # Of two rules that are about as good, the earlier is the plainer, and so the likelier cause.
        enough = min(map(sum, rules.values()), default=0) + len(telling) // 10
        for rule, exceptions in zip(rules, map(sum, rules.values()), strict=True):
            # Fisher's exact test with Bonferroni's correction. For a fitted bound, close points count as one.
            count = len(failed) if rule in failed[0] else distinct
            chance = math.comb(count + exceptions, count) / math.comb(count + len(telling), count)
            is_equation = rule in failed[0] and " = " in rule and not exceptions  # one point can show that
            if exceptions <= min(enough, len(failed) / 2) and (chance * tried < _LEVEL or is_equation):
                return rule
    return ""


def _rules(failed: list[Traits], passed: list[Traits], telling: list[Traits]) -> Iterator[tuple[str, list]]:
    """What holds at every failed point, with whether it holds at each telling one."""
    for name, first in failed[0].items():
        if isinstance(first, bool):
            if all(point.get(name) for point in failed):
                yield name, [point.get(name, False) for point in telling]
            continue
        # A quantity stays out of each gap between its failed values.
        for low, high in pairwise([-math.inf, *sorted({point[name] for point in failed}), math.inf]):
            if inside := [point[name] for point in passed if low < point[name] < high]:
                sides = (low, min(inside), "≤", "<"), (high, max(inside), "≥", ">")
                rule = " or ".join(f"{name} {_bound(*side)}" for side in sides if math.isfinite(side[0]))
                yield rule, [not low < point[name] < high for point in telling]


def _bound(failed: float, passed: float, weak: str, strict: str) -> str:
    """With the roundest number that parts a failed value from the nearest passed one."""
    rounded = (float(f"{x:.{n}g}") for n in range(1, 18) for x in (passed, failed, (passed + failed) / 2))
    number = next(x for x in rounded if min(failed, passed) <= x <= max(failed, passed))
    return f"{weak if number == failed else strict} {repr(number).removesuffix('.0')}"


def _traits(check: Check) -> Traits:
    """Truths and quantities of a point, the plainest first."""
    inputs, size = check.inputs, min(abs(check.exact or 0), DOUBLE.largest)
    traits: Traits = {}
    if isinstance(sample := inputs.get("scores", inputs.get("values")), tuple | list):
        traits["the sample has ties"] = len(set(sample)) < len(sample)
        traits["the number of rows"] = len(sample)
        steps = (high - low for low, high in pairwise(sorted(set(sample))))
        traits["the least step between values"] = min(steps, default=DOUBLE.largest)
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
        cause = " A count may have overflowed 32 bits." if failed[0].case.size ** 2 >= 2**31 else ""
        return f" It first fails at {failed[0].case.size:,} rows.{cause}"
    ratios = [each.value / each.exact for each in failed if each.exact]
    gaps = [each.gap or each.value - (each.exact or 0) for each in failed]
    for words, sizes in (("{:.7g} times the exact value", ratios), ("off by {:.7g}", gaps)):
        is_constant = len(sizes) > 2 and all(math.isclose(size, sizes[0], rel_tol=1e-7) for size in sizes)
        if is_constant and 0 < abs(sizes[0]) < math.inf and abs(sizes[0] - 1) > 1e-6:
            return f" There it is always {words.format(sizes[0])}."
    return ""
