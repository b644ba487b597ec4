"""Gauss-Legendre rules on one piece of an integral, with a proved bound on their error."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from math import ceil, log2

from flint import acb, arb, ctx

from rocsym.numeric import work
from rocsym.numeric.bounds import Boxes, Ranges, Slopes, limits_of
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.graph import SUM, Node, expanded, summands, varying_parts
from rocsym.numeric.interval import Interval, span
from rocsym.numeric.roots import ROOT
from rocsym.numeric.settled import Approximation, Settled, settled_parts
from rocsym.numeric.walk import Balls, bits_of, tabulate

ELLIPSES = (2, 4, 16, 200)  # the sums of their half-axes, for an interval from -1 to 1
SPARE_BITS = 24
_FAR = 2**10
BOUND_COST = 24  # how many evaluations take as long as one bound


@lru_cache(maxsize=200)
def gauss_rule(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    with work.precision(bits):
        half = [arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)]
        return [-x for x, _ in half] + [x for x, _ in half[::-1]], [w for _, w in half + half[::-1]]


def usual_degree(least: int) -> int:
    """An even degree from a short list, so that rules are used again."""
    step = max(2, 2 ** (least.bit_length() - 3))
    return step * max(1, ceil(least / step))


def gauss_sum(function: Callable[[list[arb]], Sequence[arb]], low: arb, high: arb, degree: int) -> arb:
    """`function` gives the integrand's balls at a list of points."""
    abscissas, weights = gauss_rule(degree, 64 * ceil(ctx.prec / 64))
    middle, radius = (low + high) / 2, (high - low) / 2
    return radius * sum(map(arb.__mul__, weights, function([middle + radius * x for x in abscissas])))


class Integrand:
    """A function of one variable, with the forms of it that bounds need."""

    def __init__(self, node: Node, slopes: Slopes) -> None:
        self.node, self.slopes, self.variable = node, slopes, slopes.variable
        self.wide = expanded(node)
        self.is_costly = any(part.op.is_costly for part in varying_parts(node))
        self.holds_a_quadrature = any(
            part.op.is_costly and part.op is not ROOT for part in varying_parts(node)
        )
        self._approximations: dict[tuple[Settled, ...], Approximation] = {}

    def suited_to(self, survey: Ranges) -> "Integrand":
        """The same function, in the form that is easiest to bound on this piece."""
        return self

    def tail(self, start: arb) -> arb:
        """A bound on the integral of its size from `start` to infinity."""
        work.current().spend(BOUND_COST)
        envelopes = Envelopes(self.slopes, start)
        by_terms = span(sum(envelopes(term).area() for term in summands(self.wide))).high
        return by_terms if by_terms.is_finite() else envelopes(self.node).area()

    def leaves_a_domain(self, bounds: Callable[[Node], Interval], points: Sequence[arb]) -> bool:
        """Whether it is seen not to be real at one of the points. Bounds alone pass over that."""
        for argument, domain in self._restricted:
            if bounds(argument).low < domain.low or bounds(argument).high > domain.high:
                for balls in (Balls({self.variable: point}) for point in points):
                    is_outside = balls(argument) < domain.low or balls(argument) > domain.high
                    if is_outside and not balls(self.node).is_finite():
                        return True
        return False

    def tail_leaves_a_domain(self, start: arb) -> bool:
        envelopes = Envelopes(self.slopes, start, rough=True)
        return self.leaves_a_domain(lambda node: envelopes(node).range(), (start, start + _FAR))

    @cached_property
    def _restricted(self) -> list[tuple[Node, Interval]]:
        calls = (part for part in varying_parts(self.node) if part.op.domain != SUM.domain)
        pairs = ((call.args[-1], limits_of(call.op.domain)) for call in calls)
        return [pair for pair in pairs if not any(part.op.is_costly for part in varying_parts(pair[0]))]

    def survey(self, low: arb, high: arb) -> Ranges:
        work.current().spend(BOUND_COST)
        return Ranges(self.slopes, low, high)

    def in_intervals(self, point: arb, bits: int) -> arb:
        """Its value with each root as an interval, which unlike a ball can be cut off at the end of a domain."""
        with work.precision(bits):
            balls = Balls({self.variable: point})
            roots = {part: balls(part) for part in varying_parts(self.node) if part.op is ROOT}
            return Ranges(self.slopes, point, point, roots)(self.node).ball()

    def integrate(self, survey: Ranges, tolerance: arb, most_nodes: int) -> arb | None:
        """The integral over the surveyed piece, with an error of about the tolerance, or None."""
        node, slip = self.node, arb(0)
        rule = _choose_rule(self.wide, self.slopes, survey, tolerance, most_nodes)
        if rule is None:
            # A part such as exp(-exp(t)) is all but constant on the axis, and wild just off it.
            simpler = self._approximation(survey, tolerance)
            if simpler is None:
                return None
            node, slip = simpler.node, (survey.whole.high - survey.whole.low) * simpler.largest_error(survey)
            rule = (
                _choose_rule(simpler.wide, self.slopes, survey, tolerance, most_nodes)
                if slip < tolerance
                else None
            )
        if rule is None:
            return None
        degree, error = rule
        with work.precision(self._bits_for(survey, tolerance)):
            value = gauss_sum(
                partial(tabulate, node, self.variable), survey.whole.low, survey.whole.high, degree
            )
        value += arb(0, error + slip)
        return value if value.is_finite() else None

    def _bits_for(self, survey: Ranges, tolerance: arb) -> int:
        """A piece that holds little needs fewer bits, unless its values are kept for others."""
        area = (survey.whole.high - survey.whole.low) * survey(self.wide).magnitude()
        sample = survey.at_middle(self.node)
        if self.is_costly or not area.is_finite() or not sample.rel_accuracy_bits() > 0:
            return ctx.prec
        lost = max(ctx.prec - sample.rel_accuracy_bits(), 0)
        return min(ctx.prec, 64 * ceil((max(bits_of(area / tolerance), 0) + lost + SPARE_BITS) / 64))

    def _approximation(self, survey: Ranges, tolerance: arb) -> Approximation | None:
        area = (survey.whole.high - survey.whole.low) * survey(self.wide).magnitude()
        near = (tolerance / (256 * area)).min(2**-20) if area.is_finite() and area > 0 else arb(0)
        settled = settled_parts(self.node, survey, near)
        if settled and settled not in self._approximations:
            self._approximations[settled] = Approximation(self.node, settled)
        return self._approximations.get(settled)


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
