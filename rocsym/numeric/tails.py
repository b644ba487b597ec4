"""Rewriting a function of t so that it stays easy to bound as t grows.

Powers become exponentials and merge. A sum under a logarithm or a division has its largest term taken
out, and one whose limit is zero is written without the subtraction. Which term is largest is a guess:
a wrong one costs time, but every form has the same value.
"""

from collections.abc import Callable
from functools import reduce
from math import isfinite

from flint import arb

from rocsym.numeric.bounds import Ranges, Slopes
from rocsym.numeric.elementary import (
    exp,
    expm1,
    expm1_ratio,
    is_positive,
    log,
    log1p,
    log1p_ratio,
    real_power,
    select,
    sigmoid,
    softplus,
)
from rocsym.numeric.envelope import Envelopes
from rocsym.numeric.functions import PI, atan, erfc, floor
from rocsym.numeric.graph import (
    ONE,
    PRODUCT,
    SUM,
    ZERO,
    Node,
    add,
    as_node,
    factors,
    multiply,
    rebuild,
    terms,
)
from rocsym.numeric.walk import Balls, constant
from rocsym.numeric.zeros import is_zero

FAR = arb(2) ** 60
SLACK = 4
LONGEST_PRODUCT = 40
LOW_POWER = 4
LONGEST_CHAIN = 9  # of softplus calls, each of which repeats all those before it
Pair = tuple[Node, Node]


def scaled(node: Node, scale: Node) -> Node:
    """A constant times a sum, term by term, so that like terms can meet."""
    offset, parts = terms(node)
    return add([(scale, offset), *((part * scale, weight) for part, weight in parts)])


class TailForm:
    """Rewrites functions of `variable`, which runs from 0 to `end`.

    `special` may rewrite a call that this class does not know, after its arguments. Terms are compared
    at infinity, or at `probe` if that is given.
    """

    def __init__(
        self,
        variable: Node,
        end: arb,
        special: Callable[["TailForm", Node], Node] | None = None,
        probe: arb | None = None,
    ) -> None:
        self.variable, self.end, self.special = variable, end, special
        self.slopes = Slopes(variable, self)
        self.far = Envelopes(self.slopes, FAR, rough=True)
        self.done = {variable: variable}
        self.probe = None if probe is None else Balls({variable: probe})
        self.guesses: dict[Pair, None] = {}  # in each, the first was taken to be the larger

    def suits(self, point: Balls) -> bool:
        """Whether the terms that were taken to be the largest are not far from it at this point."""
        return not any(abs(point(smaller)) > SLACK * abs(point(larger)) for larger, smaller in self.guesses)

    def _exceeds(self, first: Pair, second: Pair) -> bool:
        """Whether the first is the larger of two terms exp(G) R."""
        ratio = exp(first[0] - second[0]) * first[1]
        if self.probe is None:
            is_larger = self._trend(first[0] - second[0]) > 0
        else:
            is_larger = not abs(self.probe(ratio)) <= abs(self.probe(second[1])).mid()
        if ratio.variables:
            self.guesses[(ratio, second[1]) if is_larger else (second[1], ratio)] = None
        return is_larger

    def __call__(self, node: Node) -> Node:
        if node.variables != self.variable.variables:
            return node
        if node not in self.done:
            result = self.done[node] = self._rewrite(node)
            self.done.setdefault(result, result)
        return self.done[node]

    def _rewrite(self, node: Node) -> Node:
        op = node.op
        if op is select and not self(node.args[0]).variables:
            truth = constant(self(node.args[0]))
            if truth.is_exact():
                return self(node.args[1 if truth == 1 else 2])
        args = [self(arg) for arg in node.args]
        if op is real_power:
            logarithm = self._log(args[0])
            return exp(logarithm * args[1] if args[1].variables else scaled(logarithm, args[1]))
        if op is log:
            return self._log(args[0])
        if op is softplus:
            return self._softplus(args[0])
        if op is sigmoid:
            return exp(-self._softplus(-args[0]))
        if op is is_positive:
            return self._is_positive(args[0])
        node = rebuild(node, args)
        if node.op is SUM and op is SUM:
            return self._without_cancelling(node) if len(node.args) > 1 or node.data[0] else node
        if op is PRODUCT:
            return self._product(node)
        return self.special(self, node) if self.special else node

    def _is_positive(self, node: Node) -> Node:
        sign = Ranges(Slopes(self.variable), arb(0), self.end)(self.split(node)[1]).sign()
        return as_node(int(sign > 0)) if sign else is_positive(node)

    def _product(self, node: Node) -> Node:
        scale, parts = factors(node)
        fixed = multiply((part, power) for part, power in parts if not part.variables) * scale
        varying = []
        for part, power in parts:
            if part.variables:
                exponent, rest = (ZERO, part) if 0 < power <= LOW_POWER else self.split(part)
                if abs(power) > LOW_POWER and self._is_positive(rest) is ONE:
                    exponent, rest = self._log(part), ONE
                varying += [(exp(exponent), power), (rest, power)]
        return scaled(multiply(varying), fixed)

    def _trend(self, node: Node) -> int:
        """1 if it seems to tend to ∞, -1 if to -∞, else 0."""
        envelope = self.far(node)
        return envelope.factor.sign() if envelope.growth > (0, 0) else 0

    def _vanishes(self, node: Node) -> bool:
        envelope = self.far(node)
        return envelope.growth < (0, 0) and envelope.factor.is_finite()

    def _softplus(self, node: Node) -> Node:
        return node + softplus(-node) if self._exceeds((node, ONE), (ZERO, ONE)) else softplus(node)

    def _log(self, node: Node) -> Node:
        exponent, rest = self.split(node)
        offset, _ = terms(rest)
        if offset > 0 and rest.variables and self._vanishes(rest - offset):
            return exponent + log(as_node(offset)) + log1p(rest / offset - 1)
        return exponent + log(rest)

    def split(self, node: Node) -> Pair:
        """G and R, where the node is exp(G) R and R neither grows nor decays fast."""
        if not node.variables:
            return ZERO, node
        if node.op is exp:
            return node.args[0], ONE
        if node.op is PRODUCT:
            pairs = [(self.split(part), power) for part, power in factors(node)[1]]
            return add((g, power) for (g, _), power in pairs), multiply((r, power) for (_, r), power in pairs)
        if node.op is SUM:
            return self._split_sum(node)
        if node.op is softplus and self._trend(node.args[0]) < 0:
            return node.args[0], log1p_ratio(exp(node.args[0]))
        if node.op in (expm1, log1p) and self._vanishes(node.args[0]):
            exponent, rest = self.split(node.args[0])
            return exponent, rest * (expm1_ratio if node.op is expm1 else log1p_ratio)(node.args[0])
        return ZERO, node

    def _split_sum(self, node: Node) -> Pair:
        offset, parts = terms(node)
        grouped = {ZERO: as_node(offset)}
        for part, weight in parts:
            exponent, rest = self.split(part)
            grouped[exponent] = grouped.get(exponent, ZERO) + rest * weight
        pairs = [(exponent, rest) for exponent, rest in grouped.items() if rest is not ZERO]
        if len(pairs) <= 1:
            return pairs[0] if pairs else (ZERO, ZERO)
        for sign in (1, -1) if len(pairs) <= LONGEST_CHAIN else ():
            if all(not rest.variables and sign * constant(rest) > 0 for _, rest in pairs):
                logs = [exponent + log(rest * sign) for exponent, rest in pairs]
                return reduce(lambda a, b: a + self._softplus(b - a), logs), as_node(sign)
        largest, _ = reduce(lambda a, b: b if self._exceeds(b, a) else a, pairs)
        total = add((rest * exp(exponent - largest), 1) for exponent, rest in pairs)
        remainder = self._without_cancelling(total)
        if remainder is total:
            return largest, total
        exponent, rest = self.split(remainder)
        return largest + exponent, rest

    def _without_cancelling(self, node: Node) -> Node:
        near = self._near(node)
        return near[1] if near and is_zero(near[0]) else node

    def limit(self, node: Node) -> Node | None:
        """The exact limit at infinity, if it is finite and can be told."""
        if not node.variables:
            return node
        if self._vanishes(node):
            return ZERO
        is_monotone = (
            node.op.trend and not node.op.is_even and not any(arg.variables for arg in node.args[:-1])
        )
        side = self._trend(node.args[-1]) * node.op.trend if is_monotone else 0
        if side:
            end = node.op.image[side > 0]
            return PI * side / 2 if node.op is atan else as_node(int(end)) if isfinite(end) else None
        if not node.args or node.op.is_costly or node.op in (select, is_positive, floor):
            return None
        limits = [limit for limit in map(self.limit, node.args) if limit is not None]
        if len(limits) < len(node.args):
            return None
        # A ratio of two vanishing parts is not the ratio of their limits.
        divisors = (
            (limit for limit, power in zip(limits, node.data, strict=True) if power < 0)
            if node.op is PRODUCT
            else ()
        )
        return None if any(constant(limit).contains(0) for limit in divisors) else rebuild(node, limits)

    def _near(self, node: Node) -> Pair | None:
        """The limit c and the rest d, where the node is c + d and d is found without a subtraction."""
        if not node.variables:
            return node, ZERO
        if node.op is atan and self._trend(node.args[0]):
            side = self._trend(node.args[0])
            keeps_sign = self._is_positive(node.args[0] * side) is ONE
            return (PI * side / 2, -atan(self._product(node.args[0] ** -1))) if keeps_sign else None
        if node.op is erfc and self._trend(node.args[0]) < 0:
            return as_node(2), -erfc(-node.args[0])
        if node.op not in (SUM, PRODUCT, exp, log) or self.far(node).growth != (0, 0):
            return (ZERO, node) if self._vanishes(node) else None
        inner = [pair for pair in map(self._near, node.args) if pair is not None]
        if len(inner) < len(node.args):
            return None
        if node.op is PRODUCT:
            return _near_product(inner, node.data)
        limit = rebuild(node, (c for c, _ in inner))
        if node.op is SUM:
            return limit, add(zip((d for _, d in inner), node.data[1], strict=True))
        if node.op is exp:
            return limit, limit * _expm1(inner[0][1])
        c, d = inner[0]  # of a logarithm
        return None if c is ZERO else (limit, log1p(d / c))


def _near_product(pairs: list[Pair], powers: tuple[int, ...]) -> Pair | None:
    """(c + d)(e + f) is ce + (cf + d(e + f)), and 1/(c + d) is 1/c - d/(c(c + d))."""
    if sum(map(abs, powers)) > LONGEST_PRODUCT:
        return None
    limit, rest = ONE, ZERO
    for (c, d), power in zip(pairs, powers, strict=True):
        if power < 0:
            if constant(c).contains(0):
                return None
            c, d = c**-1, -d / (c * (c + d))
        for _ in range(abs(power)):
            limit, rest = limit * c, limit * d + rest * (c + d)
    return limit, rest


def _expm1(node: Node) -> Node:
    if node.op is softplus:
        return exp(node.args[0])
    if (-node).op is softplus:
        return -exp((-node).args[0] + node)
    return expm1(node)
