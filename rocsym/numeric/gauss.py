"""Gauss-Legendre rules on one piece of an integral, with a proved bound on their error."""

from functools import cached_property, lru_cache
from math import ceil, log2

from flint import acb, arb, ctx

from rocsym.numeric import work
from rocsym.numeric.bounds import Boxes, Ranges, Slopes
from rocsym.numeric.elementary import exp, is_positive
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.functions import floor
from rocsym.numeric.graph import PRODUCT, SUM, Node, as_node, expanded, substitute, summands, terms, variable
from rocsym.numeric.interval import ABOVE_ALL, Interval, span
from rocsym.numeric.walk import exact_ball, tabulate

ELLIPSES = (2.5, 5, 12, 48, 400)  # the sums of their half-axes, for an interval from -1 to 1
BOUND_COST = 12  # how many evaluations take as long as one bound
STEPS = (is_positive, floor)
Settled = tuple[tuple[Node, int], ...]


@lru_cache(maxsize=200)
def _rule(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    with work.precision(bits):
        half = [arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)]
        return [-x for x, _ in half] + [x for x, _ in half[::-1]], [w for _, w in half + half[::-1]]


def usual_degree(least: int) -> int:
    """An even degree from a short list, so that rules are used again."""
    step = max(2, 2 ** (least.bit_length() - 3))
    return step * max(1, ceil(least / step))


def gauss_sum(node: Node, t: Node, low: arb, high: arb, degree: int) -> arb:
    abscissas, weights = _rule(degree, 64 * ceil(ctx.prec / 64))
    middle, radius = (low + high) / 2, (high - low) / 2
    values = tabulate(node, t, [middle + radius * x for x in abscissas])
    return radius * sum(map(arb.__mul__, weights, values))


def bits_of(ball: arb) -> float:
    """About log2 of a finite size, held within the range of a float."""
    if ball.is_zero():
        return -1e300
    mantissa, exponent = ball.abs_upper().man_exp()
    return float(min(max(exponent + mantissa.bit_length(), -(10**300)), 10**300))


class Integrand:
    """A function of one variable, with the forms of it that bounds need."""

    def __init__(self, node: Node, slopes: Slopes) -> None:
        self.node, self.slopes, self.variable = node, slopes, slopes.variable
        self.wide = expanded(node)
        self._approximations: dict[Settled, Approximation] = {}

    def tail(self, start: arb) -> arb:
        """A bound on the integral of its size from `start` to infinity."""
        work.current().spend(BOUND_COST)
        envelopes = Envelopes(self.slopes, start)
        by_terms = span(sum(envelopes(term).area() for term in summands(self.wide))).high
        return min(by_terms, envelopes(self.node).area())

    def survey(self, low: arb, high: arb) -> Ranges:
        work.current().spend(BOUND_COST)
        return Ranges(self.slopes, low, high)

    def integrate(self, survey: Ranges, tolerance: arb, most_nodes: int) -> arb | None:
        """The integral over the surveyed piece, with an error below the tolerance, or None."""
        low, high = survey.whole.low, survey.whole.high
        found = _choose_rule(self.wide, self.slopes, survey, tolerance, most_nodes)
        if found is None:
            found = self._rule_without_settled_parts(survey, tolerance, most_nodes)
        if found is None:
            return None
        degree, error = found
        return gauss_sum(self.node, self.variable, low, high, degree) + arb(0, error)

    def _rule_without_settled_parts(
        self, survey: Ranges, tolerance: arb, most: int
    ) -> tuple[int, arb] | None:
        """A part such as exp(-exp(t)) is all but constant on the axis, and wild just off it.

        The rule is chosen for the function with that part held constant. The two functions differ by
        little, which counts once in the integral and once in the sum.
        """
        length = survey.whole.high - survey.whole.low
        size = survey(self.wide).magnitude()
        near = (tolerance / (256 * length * size)).min(2**-20) if size.is_finite() and size > 0 else arb(0)
        settled = _settled_parts(self.node, survey, near)
        if not settled:
            return None
        if settled not in self._approximations:
            self._approximations[settled] = Approximation(self, settled)
        approximation = self._approximations[settled]
        slip = 2 * length * approximation.largest_error(survey)
        if not slip < tolerance:
            return None
        found = _choose_rule(approximation.wide, self.slopes, survey, tolerance, most)
        return found and (found[0], found[1] + slip)


class Approximation:
    """An integrand with some of its parts replaced by whole numbers."""

    def __init__(self, integrand: Integrand, settled: Settled) -> None:
        self.integrand, self.settled = integrand, settled
        self.wide = expanded(substitute(integrand.node, {part: as_node(value) for part, value in settled}))
        self.share, self.gaps = variable(), [variable() for _ in settled]

    @cached_property
    def _change(self) -> Node | None:
        """The derivative on the straight path from the whole numbers back to the parts."""
        path = {
            part: as_node(value) if part.op in STEPS else value + self.share * gap
            for (part, value), gap in zip(self.settled, self.gaps, strict=True)
        }
        change = Slopes(self.share)(substitute(self.integrand.node, path))
        return change and expanded(change)

    def largest_error(self, survey: Ranges) -> arb:
        if self._change is None:
            return ABOVE_ALL
        fixed = {self.share: arb(0.5, 0.5)}
        for (part, value), gap in zip(self.settled, self.gaps, strict=True):
            fixed[gap] = arb(0, _distance(survey(part), value))
        return Ranges(survey.slopes, survey.whole.low, survey.whole.high, fixed)(self._change).magnitude()


def _distance(values: Interval, whole: int) -> arb:
    return (values - Interval.around(arb(whole))).magnitude()


def _settled_parts(node: Node, survey: Ranges, near: arb) -> Settled:
    """The outermost parts that stay next to a whole number, or are negligible beside their neighbours."""
    found: dict[Node, int] = {}
    seen, waiting = set(), [node]
    while waiting:
        part = waiting.pop()
        if not part.variables or part in seen or part in found:
            continue
        seen.add(part)
        values = survey(part)
        if part.op in STEPS:
            if values.low == values.high:
                found[part] = int(values.low.unique_fmpz())
                continue
        elif part.op is SUM:
            least = near * max(values.low, -values.high, arb(0))
            small = (
                term for term, w in terms(part)[1] if survey(term).magnitude() * abs(exact_ball(w)) < least
            )
            found |= {term: 0 for term in small if term.variables and term.args and term.op not in STEPS}
        elif part.args and part.op not in (PRODUCT, exp):
            whole = next((value for value in (-1, 1, 2) if _distance(values, value) < near), None)
            if whole is not None:
                found[part] = whole
                continue
        waiting.extend(part.args)
    return tuple(found.items())


def _choose_rule(
    node: Node, slopes: Slopes, survey: Ranges, tolerance: arb, most: int
) -> tuple[int, arb] | None:
    """A degree and its error, if few enough nodes will do.

    For a function of size at most M inside the ellipse ρ, n nodes on [-1, 1] err by at most
    64 M/(15 (ρ² - 1) ρ^(2n - 2)): Trefethen, Approximation Theory and Approximation Practice, 19.3.
    """
    low, high = survey.whole.low, survey.whole.high
    radius, shift = (high - low) / 2, (low + high) / 2 - survey.middle
    best: tuple[int, arb] | None = None
    for size in ELLIPSES:
        rho = arb(size)
        work.current().spend(BOUND_COST)
        offset = acb(shift + arb(0, radius * (rho + 1 / rho) / 2), arb(0, radius * (rho - 1 / rho) / 2))
        bound = Boxes(slopes, survey.at_middle, offset)(node)
        if not bound.is_finite():
            break
        scale = radius * bound.abs_upper() * 64 / (15 * (1 - 1 / (rho * rho)))
        least = max(bits_of(scale / tolerance) / (2 * log2(size)), 1)
        if least > (best[0] if best else 2 * most):
            break
        degree = usual_degree(ceil(least))
        best = degree, scale / rho ** (2 * degree)
        if degree < 2 * BOUND_COST:
            break
    return best if best and best[0] <= most else None
