"""Floating-point operations as a graph. Unlike SymPy, it keeps every operation as it was written."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True)
class Term:
    """An operation that the languages name or a `routine` spells, a `number`, or a `variable` with its identifier."""

    operation: str
    args: tuple["Term", ...] = ()
    datum: float | str | None = None
    routine: "Routine | None" = field(default=None, compare=False)
    body: "Body | Lines | None" = None
    """That of a `function`, or the numbers of a `table`."""

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation, self.args, self.datum, self.body))

    def __hash__(self) -> int:
        return self._hash

    def __add__(self, other: "Operand") -> "Term":
        other = as_term(other)
        if ZERO in (self, other):
            return other if self == ZERO else self
        if other.operation == "negate" or (isinstance(other.datum, float) and other.datum < 0):
            return call("subtract", self, -other)
        return call("subtract", other, -self) if self.operation == "negate" else call("add", self, other)

    def __sub__(self, other: "Operand") -> "Term":
        return self + -as_term(other)

    def __rsub__(self, other: float) -> "Term":
        return as_term(other) - self

    def __neg__(self) -> "Term":
        if isinstance(self.datum, float):
            return as_term(0 - self.datum)
        return self.args[0] if self.operation == "negate" else call("negate", self)

    def __mul__(self, other: "Operand") -> "Term":
        other = as_term(other)
        for first, second in ((self, other), (other, self)):
            if first in (ONE, -ONE):
                return second if first == ONE else -second
            if first.operation == "negate":
                return -(-first * second)
        return call("multiply", self, other)

    def __truediv__(self, other: "Operand") -> "Term":
        if self.operation == "negate":
            return -(-self / other)
        return self if as_term(other) == ONE else call("divide", self, other)

    def __rtruediv__(self, other: float) -> "Term":
        return as_term(other) / self

    def __lt__(self, other: "Operand") -> "Term":
        return call("<", self, other)

    def __gt__(self, other: "Operand") -> "Term":
        return call(">", self, other)

    def __and__(self, other: "Term") -> "Term":
        return call("and", self, other)

    def __abs__(self) -> "Term":
        return call("abs", self)

    __radd__, __rmul__ = __add__, __mul__


class Body(NamedTuple):
    """A function within code. Its values use nothing but its parameters."""

    parameters: tuple[str, ...]
    values: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Lines:
    """A function that starts anew at each knot, with a value and a slope. A knot itself belongs to this `side`."""

    knots: Any
    values: Any
    slopes: Any
    side: Literal["left", "right"] = "right"


Operand = Term | float


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Term("number", (), float(value))


def variable(identifier: str) -> Term:
    return Term("variable", (), identifier)


def call(operation: str, *args: Operand) -> Term:
    return Term(operation, tuple(map(as_term, args)))


def where(test: Term, then: Operand, otherwise: Operand) -> Term:
    """A choice between two ways to one value. The pieces of a formula are chosen by the operation "case"."""
    return call("where", test, then, otherwise)


ZERO, ONE = as_term(0), as_term(1)


@dataclass(frozen=True)
class Routine:
    """How generated code calls a special function: templates with `{0}`, `{1}`, ..., or None where it cannot.

    Attributes:
        scipy, r: in double precision.
        mpmath, long_r: at any precision; in R, on the numbers of codegen/long_numbers.R.
        is_positive: whether it is positive inside its domain.
        steepness: the size of its slope, from its last argument and its value, if that is known.
        drift: from the error of its last argument and all its arguments, what that adds where it is steeper than usual.
        takes_probability: whether its last argument lies in [0, 1], so that the distance from 1 counts too.
        is_doubtful: from its arguments and its value, whether SciPy is known to lose digits there.
    """

    name: str
    scipy: str
    r: str | None = None
    mpmath: str | None = None
    long_r: str | None = None
    is_positive: bool = False
    steepness: Callable[[Term, Term], Term] | None = None
    drift: Callable[..., Term] | None = None
    takes_probability: bool = False
    is_doubtful: Callable[..., Term] | None = None

    def __call__(self, *args: Operand) -> Term:
        return Term(self.name, tuple(map(as_term, args)), routine=self)

    def inverse(self, scipy: str, r: str, **facts: Any) -> "Routine":
        """The quantile of this tail. At a higher precision, a search in the tail starts from its value in doubles."""
        slots = [f"{{{n}}}" for n in range(scipy.count("{"))]
        quantile = Routine(f"{self.name} quantile", scipy, r, takes_probability=True, **facts)
        if not (self.mpmath and self.long_r):
            return quantile
        p, in_python, in_r = slots[-1], (f"float({x})" for x in slots), (f"short({x})" for x in slots)
        return replace(
            quantile,
            mpmath=f"_invert(_mp, lambda _x: {self.mpmath.replace(p, '_x')}, {p}, {scipy.format(*in_python)})",
            long_r=f"long_invert(function(.x) {self.long_r.replace(p, '.x')}, {p}, {r.format(*in_r)})",
        )
