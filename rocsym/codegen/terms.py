"""Floating-point operations as a graph. Unlike SymPy, it keeps every operation as it was written."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Term:
    """An operation that the languages name, a `number`, or a `variable` with its identifier."""

    operation: str
    args: tuple["Term", ...] = ()
    datum: float | str | None = None

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation, self.args, self.datum))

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
