"""Cheap exact rewrites that uncover a hidden zero, which no ball can tell from a small number."""

from fractions import Fraction
from math import floor, prod

from sympy import multiplicity, primerange

from rocsym.numeric.elementary import exp, log, log1p, real_power, sigmoid, softplus
from rocsym.numeric.functions import HALF, PI, cos, erf, erfc, gamma, polygamma, sin
from rocsym.numeric.graph import (
    ONE,
    PRODUCT,
    RATIONAL,
    SUM,
    ZERO,
    Exact,
    Node,
    add,
    as_node,
    factors,
    multiply,
    rebuild,
    summands,
    terms,
)
from rocsym.numeric.walk import constant

LONGEST_SHIFT = 200
HIGHEST_POWER = 8
MOST_TERMS = 400
SMALL_PRIMES = tuple(primerange(1000))


def canonical(node: Node) -> Node:
    """The same number, with logarithms and roots split into primes and with products multiplied out."""
    done: dict[Node, Node] = {}

    def visit(part: Node) -> Node:
        if part not in done:
            done[part] = _rewritten(rebuild(part, map(visit, part.args))) if part.args else part
        return done[part]

    node = visit(node)
    return ZERO if _numerator(node) is ZERO else node


def is_zero(node: Node) -> bool:
    """Whether a constant is proved to be zero."""
    ball = constant(node)
    return ball.is_zero() or (ball.is_finite() and ball.contains(0) and constant(canonical(node)).is_zero())


def _numerator(node: Node) -> Node:
    """The node times the sums that divide its terms."""
    for _ in range(HIGHEST_POWER):
        parts = terms(node)[1]
        divisor = next((f for part, _ in parts for f, n in factors(part)[1] if n < 0 and f.op is SUM), None)
        if divisor is None or len(parts) > MOST_TERMS or constant(divisor).contains(0):
            break
        products = [(multiply([(part, 1), (divisor, 1)]), weight) for part, weight in parts]
        node = add([(divisor, terms(node)[0]), *((_rewritten(part), weight) for part, weight in products)])
    return node


def _primes(number: Exact) -> list[tuple[int, int]]:
    """Its small prime factors and what is left, with their exponents. Full factoring may not end."""
    found = []
    for rest, sign in ((number.numerator, 1), (number.denominator, -1)):
        for prime in SMALL_PRIMES:
            count = multiplicity(prime, rest) if rest % prime == 0 else 0
            rest //= prime**count
            found.append((prime, sign * count))
        found.append((rest, sign))
    return [(factor, count) for factor, count in found if count and factor > 1]


def _rewritten(node: Node) -> Node:
    if node.op is PRODUCT:
        return _multiplied_out(node)
    if node.op is SUM:
        return add([(_rewritten(part), weight) for part, weight in terms(node)[1]], node.data[0])
    if node.op is log:
        return _logarithm(node.args[0])
    if node.op is real_power and constant(node.args[0]) > 0:
        return _exponential(_multiplied_out(node.args[1] * _logarithm(node.args[0])))
    if node.op is exp:
        return _exponential(node.args[0])
    if node.op is sigmoid:
        return (1 + _exponential(-node.args[0])) ** -1
    if node.op in (softplus, log1p):
        return _logarithm(1 + (_exponential(node.args[0]) if node.op is softplus else node.args[0]))
    if node.op in (sin, cos) and (2 * node.args[0] / PI).op is RATIONAL:
        quarters = (2 * node.args[0] / PI).data + (node.op is cos)
        return as_node((0, 1, 0, -1)[quarters % 4]) if isinstance(quarters, int) else node
    if node.op.mirror and (other := node.op.mirror(*node.args)) is not None:
        return 1 - other
    if node.op is erfc:
        return 1 - _rewritten(erf(node.args[0]))
    if node.op is erf and constant(node.args[0]) < 0:
        return -erf(-node.args[0])
    if node.op in (gamma, polygamma) and all(arg.op is RATIONAL for arg in node.args):
        return _shifted(node)
    return node


def _multiplied_out(node: Node) -> Node:
    scale, parts = factors(node)
    found = [as_node(scale)]
    for part, power in parts:
        repeats = power if part.op is SUM and 0 < power <= HIGHEST_POWER else 0
        for choices in [summands(part)] * repeats or [[part**power]]:
            if len(found) * len(choices) > MOST_TERMS:
                return node
            found = summands(add((_merged(term * choice), 1) for term in found for choice in choices))
    return add((term, 1) for term in found)


def _merged(term: Node) -> Node:
    scale, parts = factors(term)
    exponent = add((part.args[0], power) for part, power in parts if part.op is exp)
    return (
        multiply((part, power) for part, power in parts if part.op is not exp)
        * _exponential(exponent)
        * scale
    )


def _logarithm(x: Node) -> Node:
    scale, parts = factors(x)
    if scale <= 0 or not all(constant(part) > 0 for part, _ in parts):
        return log(x)
    return add(
        [(log(part), power) for part, power in [*parts, *((as_node(p), n) for p, n in _primes(scale))]]
    )


def _exponential(x: Node) -> Node:
    """exp(x), with the whole powers taken out."""
    whole = [
        (part, floor(weight))
        for part, weight in terms(x)[1]
        if part.op is log and -LONGEST_SHIFT < weight < LONGEST_SHIFT and constant(part.args[0]) > 0
    ]
    return multiply([(exp(x - add(whole)), 1), *((part.args[0], power) for part, power in whole)])


def _shifted(node: Node) -> Node:
    """Γ or ψ of a fraction, by recurrence from the unit interval."""
    x = Fraction(node.args[-1].data)
    if not 0 < x < LONGEST_SHIFT or (node.op is polygamma and node.args[0] is not ZERO):
        return node
    start = x - floor(x) or Fraction(1)
    passed = [start + step for step in range(int(x - start))]
    if node.op is polygamma:
        return polygamma(ZERO, as_node(start)) + sum(1 / number for number in passed)
    known = {ONE: ONE, HALF: exp(log(PI) / 2)}
    return known.get(as_node(start), gamma(as_node(start))) * prod(passed)
