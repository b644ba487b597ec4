"""Expressions as graphs with shared nodes.

SymPy's constructors are slow, and hang on large numbers. These only collect like terms and merge
exponentials. Every rewrite keeps the value wherever the original is real and finite.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

LARGEST_EXACT_BITS = 20_000
Exact = int | Fraction


@dataclass(frozen=True, eq=False)
class Operation:
    """One row of the table of functions: what each back end needs to know.

    Attributes:
        ball: its value on real balls.
        slope: its derivative in the last argument, as a graph.
        box: its value on complex boxes, not finite unless it is analytic there.
        breaks: graphs of its arguments, one of which is zero at each of its jumps, poles and branch points.
            Elsewhere it is continuous, and as smooth as its slope. If this is None, nothing is known of that.
        trend: 1 if it rises with its last argument, -1 if it falls, 0 if neither.
        domain: the range of the last argument.
        image: bounds on its values; a monotone function other than atan reaches them in the limit.
        rewrite: an exact simplification of a call, or None.
        mirror: 1 less the call, as another call, where that is the one to be preferred; else None.
        envelope: its behaviour far out, given that of its argument, or None.
        is_even: whether it is even in the last argument; `trend` is then for positive ones.
        is_costly: whether a value takes a search or a quadrature, and so is asked for only at points.
    """

    name: str
    ball: Callable[..., Any] | None = None
    slope: Callable[..., "Node"] | None = None
    box: Callable[..., Any] | None = None
    breaks: Callable[..., Sequence["Node"]] | None = None
    trend: int = 0
    domain: tuple[float, float] = (-float("inf"), float("inf"))
    image: tuple[float, float] = (-float("inf"), float("inf"))
    rewrite: Callable[..., "Node | None"] | None = None
    mirror: Callable[..., "Node | None"] | None = None
    envelope: Callable[..., Any] | None = None
    is_even: bool = False
    is_costly: bool = False

    def __call__(self, *args: "Node") -> "Node":
        simpler = self.rewrite(*args) if self.rewrite else None
        return simpler or make(self, args)


def at(*points: Exact) -> Callable[..., Sequence["Node"]]:
    """The `breaks` of a function that is analytic unless its last argument is one of these."""
    return lambda *args: [args[-1] - point for point in points]


NOWHERE = at()
RATIONAL, BALL, VARIABLE, SUM, PRODUCT = map(Operation, ("rational", "ball", "variable", "sum", "product"))


class Node:
    """An operation on other nodes. Equal nodes are one object.

    `data` is the number of a leaf, the constant and the coefficients of a sum, or the integer
    exponents of a product. `known` keeps the best ball found for a node without variables,
    and `folded` that of the constant part of a sum or a product.
    """

    __slots__ = ("args", "data", "folded", "known", "op", "variables")

    def __init__(self, op: Operation, args: tuple["Node", ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.folded: tuple[int, arb | None, list[tuple[Node, Any]]] | None = None
        self.known: tuple[int, arb, bool] | None = None
        self.variables: frozenset[Node] = (
            frozenset([self]) if op is VARIABLE else frozenset().union(*(arg.variables for arg in args))
        )

    def __add__(self, other: "Node | Exact") -> "Node":
        return add([(self, 1), (as_node(other), 1)])

    def __sub__(self, other: "Node | Exact") -> "Node":
        return add([(self, 1), (as_node(other), -1)])

    def __rsub__(self, other: Exact) -> "Node":
        return add([(self, -1)], other)

    def __neg__(self) -> "Node":
        return add([(self, -1)])

    def __mul__(self, other: "Node | Exact") -> "Node":
        return multiply([(self, 1), (other, 1)]) if isinstance(other, Node) else add([(self, other)])

    def __truediv__(self, other: "Node | Exact") -> "Node":
        return multiply([(self, 1), (as_node(other), -1)])

    def __pow__(self, exponent: int) -> "Node":
        return multiply([(self, exponent)])

    __radd__, __rmul__ = __add__, __mul__


Visit = Callable[[Node], Node]
_nodes: dict[Hashable, Node] = {}


@contextmanager
def scratch() -> Iterator[None]:
    """Forget the nodes that are made inside. Weak references would swallow a Ctrl-C in their callbacks."""
    count = len(_nodes)
    try:
        yield
    finally:
        while len(_nodes) > count:
            _nodes.popitem()


def make(op: Operation, args: tuple[Node, ...] = (), data: Any = None, key: Hashable = None) -> Node:
    key = (op, key or (args, data))
    node = _nodes.get(key)
    if node is None:
        node = _nodes[key] = Node(op, args, data)
    return node


def _plain(number: Exact) -> Exact:
    return number.numerator if number.denominator == 1 else number


def as_node(value: Node | Exact) -> Node:
    return value if isinstance(value, Node) else make(RATIONAL, (), _plain(value))


def variable() -> Node:
    return Node(VARIABLE)


def leaf(ball: arb) -> Node:
    """A constant that is known only as a ball."""
    return Node(BALL, (), ball)


ZERO, ONE = as_node(0), as_node(1)
INFINITY = leaf(arb.pos_inf())


def terms(node: Node) -> tuple[Exact, list[tuple[Node, Exact]]]:
    """A node as a rational constant plus rational multiples of other nodes."""
    if node.op is SUM:
        return node.data[0], list(zip(node.args, node.data[1], strict=True))
    return (node.data, []) if node.op is RATIONAL else (0, [(node, 1)])


def factors(node: Node) -> tuple[Exact, list[tuple[Node, int]]]:
    """A node as a rational constant times integer powers of other nodes."""
    scale: Exact = 1
    if node.op is SUM and len(node.args) == 1 and not node.data[0]:
        scale, node = node.data[1][0], node.args[0]
    if node.op is PRODUCT:
        return scale, list(zip(node.args, node.data, strict=True))
    return (node.data, []) if node.op is RATIONAL else (scale, [(node, 1)])


def add(weighted: Iterable[tuple[Node, Exact]], constant: Exact = 0) -> Node:
    collected: dict[Node, Exact] = {}
    for node, weight in weighted:
        offset, parts = terms(node)
        if offset:
            constant += offset * weight
        for part, coefficient in parts:
            collected[part] = collected.get(part, 0) + (coefficient if weight == 1 else coefficient * weight)
    kept = {node: _plain(weight) for node, weight in collected.items() if weight or node is INFINITY}
    if not kept:
        return as_node(constant)
    if len(kept) == 1:
        ((node, weight),) = kept.items()
        if weight == 1 and not constant:
            return node
        if node.op.name == "sigmoid" and weight == -constant:
            return node.op(-node.args[0]) * constant  # a quantile next to 1 keeps its distance from 1
    constant = _plain(constant)
    return make(SUM, tuple(kept), (constant, tuple(kept.values())), (constant, frozenset(kept.items())))


def multiply(powers: Iterable[tuple[Node, int]]) -> Node:
    scale: Exact = 1
    collected: dict[Node, int] = {}
    exponentials: list[tuple[Node, int]] = []
    for node, power in powers:
        number, parts = factors(node)
        size = max(number.numerator.bit_length(), number.denominator.bit_length())
        if (abs(power) > 1 and size * abs(power) > LARGEST_EXACT_BITS) or (power < 0 and not number):
            number, parts = 1, [(node, 1)]
        if number != 1:
            scale *= number if power == 1 else Fraction(number) ** power
        for part, exponent in parts:
            if part.op.name == "exp" and part.variables:
                exponentials.append((part, exponent * power))
            else:
                collected[part] = collected.get(part, 0) + exponent * power
    if collected.get(ZERO, 0) < 0:  # 0/0 is no more a number than 1/0 is
        scale = 1
    if len(exponentials) == 1 and exponentials[0][1] == 1:
        collected[exponentials[0][0]] = 1
    elif exponentials:
        collected[exponentials[0][0].op(add((part.args[0], power) for part, power in exponentials))] = 1
    kept = {node: power for node, power in collected.items() if power and node is not ONE}
    if not kept:
        return as_node(scale)
    if list(kept.values()) == [1]:
        product = next(iter(kept))
    else:
        product = make(PRODUCT, tuple(kept), tuple(kept.values()), frozenset(kept.items()))
    return product if scale == 1 else add([(product, scale)])


def rebuild(node: Node, args: Iterable[Node]) -> Node:
    """The same operation on other arguments."""
    if node.op is SUM:
        return add(zip(args, node.data[1], strict=True), node.data[0])
    if node.op is PRODUCT:
        return multiply(zip(args, node.data, strict=True))
    return node.op(*args) if node.data is None else make(node.op, tuple(args), node.data)


def rewritten(
    node: Node, rule: Callable[[Node, Visit], Node], done: Mapping[Node, Node] | None = None
) -> Node:
    """The node with the rule applied once to each call that holds a variable, and is not `done` already.

    The rule gets the call, and the function that rewrites its arguments.
    """
    found = dict(done or {})

    def visit(part: Node) -> Node:
        if part not in found:
            found[part] = rule(part, visit) if part.variables and part.args else part
        return found[part]

    return visit(node)


def substitute(node: Node, replacements: Mapping[Node, Node]) -> Node:
    """The node with some of its variables, or parts that hold a variable, replaced."""
    return rewritten(node, lambda part, visit: rebuild(part, map(visit, part.args)), replacements)


def varying_parts(node: Node) -> Iterator[Node]:
    """Every part that holds a variable, once."""
    seen, waiting = set(), [node]
    while waiting:
        part = waiting.pop()
        if part.variables and part not in seen:
            seen.add(part)
            waiting.extend(part.args)
            yield part


def own_breaks(node: Node) -> Sequence[Node] | None:
    """What is zero wherever the outermost operation is not smooth; None if that is not known."""
    if node.op is PRODUCT:
        return [factor for factor, power in factors(node)[1] if power < 0]
    if node.op is SUM or not node.args:
        return ()
    return node.op.breaks(*node.args) if node.op.breaks else None


def summands(node: Node, most: int = 64) -> list[Node]:
    """Terms that add up to the node, with products of sums multiplied out while they stay few."""
    if node.op is SUM:
        constant, parts = terms(node)
        found = [term * weight for part, weight in parts for term in summands(part, most)]
        return [*found, as_node(constant)] if constant else found
    if node.op is not PRODUCT:
        return [node]
    found = [ONE]
    for part, power in factors(node)[1]:
        choices = summands(part, most) if part.op is SUM and power == 1 else []
        if not choices or len(found) * len(choices) > most:
            choices = [part**power]
        found = [term * choice for term in found for choice in choices]
    return found


def expanded(node: Node) -> Node:
    return add((term, 1) for term in summands(node))
