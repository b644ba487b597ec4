"""The one walker over graphs, and its back ends for real balls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, cycle, repeat
from operator import add, mul, not_, truediv
from typing import Any, Generic, TypeVar

from flint import arb, ctx, fmpq

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN, select
from rocsym.numeric.graph import BALL, PRODUCT, RATIONAL, SUM, Exact, Node, factors, terms

Number = TypeVar("Number")


def exact_ball(number: Exact) -> arb:
    return arb(number) if isinstance(number, int) else arb(fmpq(number.numerator, number.denominator))


def is_infinite(ball: arb) -> bool:
    """Whether this is exactly +∞ or -∞."""
    return not ball.is_finite() and (ball > 0 or ball < 0)


def ball_sign(ball: arb) -> int:
    """1 or -1 if every number in it has that sign, else 0."""
    return (ball > 0) - (ball < 0)


def as_fraction(point: arb) -> Fraction:
    """Of an exact ball, whose exponent the caller knows to be moderate."""
    mantissa, exponent = map(int, point.man_exp())
    return mantissa * Fraction(2) ** exponent


def bits_of(ball: arb) -> float:
    """About log2 of a finite size, held within the range of a float."""
    if ball.is_zero():
        return -1e300
    mantissa, exponent = ball.abs_upper().man_exp()
    return float(min(max(exponent + mantissa.bit_length(), -(10**300)), 10**300))


def integer_power(ball: Any, exponent: int) -> Any:
    """Arb's own power is not a number for a ball that holds zero."""
    if exponent <= 2:
        return ball if exponent == 1 else ball * ball
    if not ball.contains(0):
        return ball**exponent
    half = integer_power(ball, exponent // 2) if exponent > 3 else ball
    return half * half * ball if exponent % 2 else half * half


class Walk(Generic[Number]):
    """Evaluates each node once, in the arithmetic of a subclass."""

    def __init__(self, values: Mapping[Node, Number]) -> None:
        self.values = dict(values)

    def __call__(self, node: Node) -> Number:
        value = self.values.get(node)
        if value is None:
            value = self.values[node] = self.compute(node) if node.variables else self.lift(constant(node))
        return value

    def compute(self, node: Node) -> Number:
        if node.op is SUM:
            return self.total(node)
        return self.product(node) if node.op is PRODUCT else self.apply(node)

    def total(self, node: Node) -> Number:
        fixed, varying = _folded(node)
        result: Any = None if fixed is None else self.lift(fixed)
        for arg, weight in varying:
            term: Any = self(arg) if weight is None else self(arg) * self.lift(weight)  # type: ignore[operator]
            result = term if result is None else result + term
        return result

    def product(self, node: Node) -> Number:
        fixed, varying = _folded(node)
        result: Any = None if fixed is None else self.lift(fixed)
        for arg, exponent in varying:
            value: Any = self(arg) if abs(exponent) == 1 else self.power(self(arg), abs(exponent))
            if exponent < 0:
                result = self.lift(arb(1)) if result is None else result
                result = result / value
            else:
                result = value if result is None else result * value
        return result

    def lift(self, ball: arb) -> Number:
        raise NotImplementedError

    def power(self, value: Number, exponent: int) -> Number:
        return integer_power(value, exponent)

    def apply(self, node: Node) -> Number:
        raise NotImplementedError


def _folded(node: Node) -> tuple[arb | None, list[tuple[Node, Any]]]:
    """The constant part of a sum or a product as one ball, and the other parts with their weights or powers."""
    if node.folded is not None and node.folded[0] >= ctx.prec:
        return node.folded[1:]
    varying: list[tuple[Node, Any]]
    if node.op is SUM:
        offset, parts = terms(node)
        fixed = [constant(arg) * exact_ball(weight) for arg, weight in parts if not arg.variables]
        fixed += [exact_ball(offset)] if offset else []
        varying = [
            (arg, None if weight == 1 else exact_ball(weight)) for arg, weight in parts if arg.variables
        ]
    else:
        powers = factors(node)[1]
        sizes = [(integer_power(constant(arg), abs(n)), n) for arg, n in powers if not arg.variables]
        fixed = [size if n > 0 else 1 / size for size, n in sizes]
        varying = [(arg, n) for arg, n in powers if arg.variables]
    folded = reduce(add if node.op is SUM else mul, fixed) if fixed else None
    if node.variables and not any(arg.known and arg.known[2] for arg in node.args):  # no estimate is hidden
        node.folded = ctx.prec, folded, varying
    return folded, varying


def function_of(node: Node) -> Callable[..., arb]:
    """What gives the ball of a call: its row of the table, or the solver that the node carries."""
    return node.op.ball or node.data


class Balls(Walk[arb]):
    """Real balls at one point."""

    def lift(self, ball: arb) -> arb:
        return ball

    def apply(self, node: Node) -> arb:
        if node.op is select:
            condition = self(node.args[0])
            if condition.is_exact():
                return self(node.args[1 if condition == 1 else 2])
        return function_of(node)(*map(self, node.args))

    def product(self, node: Node) -> arb:
        value = super().product(node)
        if value.is_finite():
            return value
        # Arb forgets the sign of ∞ times a ball.
        pairs = [(self(arg), exponent) for arg, exponent in zip(node.args, node.data, strict=True)]
        exponents = [exponent for ball, exponent in pairs if is_infinite(ball)]
        if exponents and min(exponents) > 0 and all(ball_sign(ball) for ball, _ in pairs):
            negative = sum(exponent for ball, exponent in pairs if ball < 0) % 2
            return arb.neg_inf() if negative else arb.pos_inf()
        return value

    def total(self, node: Node) -> arb:
        value = super().total(node)
        if value.is_finite():
            return value
        pairs = zip(map(self, node.args), node.data[1], strict=True)
        unbounded = [ball * ((weight > 0) - (weight < 0)) for ball, weight in pairs if not ball.is_finite()]
        alike = unbounded and all(is_infinite(ball) and ball == unbounded[0] for ball in unbounded)
        return unbounded[0] if alike else NAN


def constant(node: Node) -> arb:
    """The ball of a node without variables, which is found once for each precision."""
    if node.op is RATIONAL:
        return exact_ball(node.data)
    if node.op is BALL:
        return node.data
    accounts = work.current()
    if node.known is None or node.known[0] < ctx.prec or (node.known[2] and not accounts.may_estimate):
        before, accounts.estimated = accounts.estimated, False
        try:
            node.known = (ctx.prec, Balls({}).compute(node), accounts.estimated)
        finally:
            accounts.estimated |= before
    accounts.estimated |= node.known[2]
    return node.known[1]


class Column:
    """Balls at many points, so that the walk is paid for once. A constant is a single ball."""

    __slots__ = ("balls",)

    def __init__(self, balls: Sequence[arb]) -> None:
        self.balls = balls

    @staticmethod
    def map(function: Callable[..., arb], *columns: "Column") -> "Column":
        if all(len(column.balls) == 1 for column in columns):
            return Column([function(*(column.balls[0] for column in columns))])
        spread = (repeat(column.balls[0]) if len(column.balls) == 1 else column.balls for column in columns)
        return Column(list(map(function, *spread)))

    def __add__(self, other: "Column") -> "Column":
        return Column.map(add, self, other)

    def __mul__(self, other: "Column") -> "Column":
        return Column.map(mul, self, other)

    def __truediv__(self, other: "Column") -> "Column":
        return Column.map(truediv, self, other)


class Columns(Walk[Column]):
    """Real balls at all the nodes of a quadrature rule."""

    def lift(self, ball: arb) -> Column:
        return Column([ball])

    def power(self, value: Column, exponent: int) -> Column:
        return value * value if exponent == 2 else Column([integer_power(x, exponent) for x in value.balls])

    def apply(self, node: Node) -> Column:
        if node.op is select:
            conditions = self(node.args[0]).balls
            for truth, branch in ((1, node.args[1]), (0, node.args[2])):
                if all(condition == truth for condition in conditions):
                    return self(branch)
            if all(map(arb.is_exact, conditions)):
                taken = [condition == 1 for condition in conditions]
                first, second = self._only(node.args[1], taken), self._only(node.args[2], [*map(not_, taken)])
                return Column([next(first if is_first else second) for is_first in taken])
        return Column.map(function_of(node), *map(self, node.args))

    def _only(self, branch: Node, taken: list[bool]) -> Iterator[arb]:
        """Its balls at the points where it is taken. Elsewhere it may have no value."""
        known = {
            node: column if len(column.balls) == 1 else Column([*compress(column.balls, taken)])
            for node, column in self.values.items()
        }
        return cycle(Columns(known)(branch).balls)


def tabulate(node: Node, variable: Node, points: Sequence[arb]) -> Sequence[arb]:
    """The node's ball at each point."""
    work.current().spend(len(points))
    balls = Columns({variable: Column(points)})(node).balls
    return balls if len(balls) == len(points) else [balls[0]] * len(points)
