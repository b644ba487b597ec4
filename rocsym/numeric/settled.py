"""Parts of an integrand that are all but constant on a piece, and the error of holding them so."""

from collections.abc import Mapping
from typing import NamedTuple

from flint import arb

from rocsym.numeric.bounds import Ranges, Slopes
from rocsym.numeric.elementary import exp, is_positive
from rocsym.numeric.functions import floor
from rocsym.numeric.graph import (
    PRODUCT,
    SUM,
    ZERO,
    Node,
    Visit,
    as_node,
    expanded,
    rebuild,
    rewritten,
    substitute,
    terms,
    variable,
)
from rocsym.numeric.interval import ABOVE_ALL, span
from rocsym.numeric.walk import exact_ball

STEPS = (is_positive, floor)


class Settled(NamedTuple):
    """A part that is next to a whole number: everywhere, or as a term of one sum."""

    part: Node
    whole: int
    within: Node | None = None

    def distance(self, survey: Ranges) -> arb:
        return (survey(self.part) - span(arb(self.whole))).magnitude()


def settled_parts(node: Node, survey: Ranges, near: arb) -> tuple[Settled, ...]:
    """The outermost parts that stay next to a whole number, or are negligible beside their neighbours."""
    found: list[Settled] = []
    seen, waiting = set(), [node]
    while waiting:
        part = waiting.pop()
        if not part.variables or not part.args or part in seen:
            continue
        seen.add(part)
        values, inner = survey(part), list(part.args)
        if part.op is SUM:
            least = near * max(values.low, -values.high, arb(0))
            for term, weight in terms(part)[1]:
                is_small = survey(term).magnitude() * abs(exact_ball(weight)) < least
                if is_small and term.variables and term.op not in STEPS:
                    found.append(Settled(term, 0, part))
                    inner.remove(term)
        elif part.op in STEPS:
            if values.low == values.high:
                found.append(Settled(part, int(values.low.unique_fmpz())))
                continue
        elif part.op not in (PRODUCT, exp):
            close = [each for each in (Settled(part, n) for n in (-1, 1, 2)) if each.distance(survey) < near]
            if close:
                found += close
                continue
        waiting += inner
    return tuple(found)


def _replaced(node: Node, replacements: Mapping[Settled, Node]) -> Node:
    done = {each.part: new for each, new in replacements.items() if each.within is None}
    in_sums = {(each.within, each.part): new for each, new in replacements.items()}

    def rule(part: Node, visit: Visit) -> Node:
        return rebuild(part, (in_sums.get((part, arg)) or visit(arg) for arg in part.args))

    return rewritten(node, rule, done)


class Approximation:
    """An integrand with its settled parts replaced by their whole numbers.

    On a straight path, each part is its whole number plus a `share` of its gap. The share is 0 in the approximation
    and 1 in the integrand, so the mean value theorem bounds the error, if the path has no break. A ratio of two
    gaps has one, or does not lose its gaps at all.
    """

    def __init__(self, node: Node, settled: tuple[Settled, ...]) -> None:
        self.share, self.gaps = variable(), {each: variable() for each in settled}
        places = {
            each: as_node(each.whole) if each.part.op in STEPS else each.whole + self.share * gap
            for each, gap in self.gaps.items()
        }
        path, slopes = _replaced(node, places), Slopes(self.share)
        self.node = substitute(path, {self.share: ZERO})
        self.wide = expanded(self.node)
        change = slopes(path) if self.node.variables <= node.variables else None
        self._change, self._breaks = change and expanded(change), slopes.breaks(path)

    def largest_error(self, survey: Ranges) -> arb:
        if self._change is None or self._breaks is None:
            return ABOVE_ALL
        fixed = {gap: arb(0, each.distance(survey)) for each, gap in self.gaps.items()}
        fixed[self.share] = arb(0.5, 0.5)
        ranges = Ranges(survey.slopes, survey.whole.low, survey.whole.high, fixed)
        return ranges(self._change).magnitude() if all(map(ranges.sign, self._breaks)) else ABOVE_ALL
