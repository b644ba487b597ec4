"""A bound on the rounding error of a formula, as more operations to run beside it.

This is a running error bound (Higham, Accuracy and Stability of Numerical Algorithms, section 3.3): each operation
adds a rounding of its own to the errors of its operands, times its slope. Products, quotients and sums of one sign
only add a few roundings to the relative error, and are counted here, once. What is left to run is the error of
the operations that can magnify one, above all the difference of two rounded numbers.

The bound is of first order, and the slopes of special functions are generous estimates. It tells where more
precision is needed, and proves nothing.
"""

from collections.abc import Callable, Collection
from enum import IntEnum
from functools import cache
from math import inf, isfinite
from typing import NamedTuple

from rocsym.special import NormalCDF
from rocsym.symbolic.terms import ONE, ZERO, Term, as_term, call, where

DOUBLE = as_term(2.0**-53)
_UNDERFLOW, _LEAST_NORMAL = 5e-324, 2.3e-308
_LIBRARY_ROUNDINGS = 20  # of a special function
_SENSITIVITY = 10  # of a special function with no slope below, to relative errors of its arguments


class Risk(IntEnum):
    """What can happen at arguments of ordinary size."""

    NONE = 0
    CANCELS = 1  # the error is small, but the value may be smaller
    MAGNIFIED = 2  # what has cancelled is then divided by something, so the error may be large


class Error(NamedTuple):
    """At most so many `roundings` of the value, plus the `rest`."""

    roundings: float = 0
    rest: Term = ZERO
    risk: Risk = Risk.NONE


_EXACT = Error()


# The size of the slope, from the argument x and the value y.
_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    **dict.fromkeys(("exp", "cosh"), lambda x, y: y),
    **dict.fromkeys(("sin", "cos"), lambda x, y: ONE),
    **dict.fromkeys(("asin", "acos", "acosh"), lambda x, y: 1 / call("sqrt", abs(1 - x * x))),
    "expm1": lambda x, y: y + 1,
    "sinh": lambda x, y: abs(y) + 1,
    "tan": lambda x, y: y * y + 1,
    "tanh": lambda x, y: 1 - y * y,
    **dict.fromkeys(("atan", "atan2"), lambda x, y: 1 / (x * x + 1)),  # that is atan2(1, x)
    "asinh": lambda x, y: 2 / (abs(x) + 1),
    "atanh": lambda x, y: 1 / (1 - x * x),
    "erf": lambda x, y: 2 * call("exp", -(x * x)),
    "erfc": lambda x, y: 2 * call("min", y, 2 - y) * (abs(x) + 1),
}
_GAMMAS = {"lgamma", "digamma", "polygamma"}
_KEEP_THE_SIGN = {"expm1", "log1p", "sinh", "tanh", "atan", "asin", "asinh", "atanh", "erf", "long"}
_BRANCH_AT_ONE = ("2F1", "Meijer")
_POSITIVE = {"exp", "cosh", "erfc", "pi", "scaled besseli", "scaled besselk"}


def _is_positive(term: Term) -> bool:
    return term.routine.is_positive if term.routine else term.operation in _POSITIVE


class Rounding:
    """The errors of terms, in arithmetic whose rounding is `unit`. Variables are exact."""

    def __init__(self, never_negative: Collection[Term], unit: Term = DOUBLE) -> None:
        self.never_negative, self.unit = never_negative, unit
        self.error, self.sign = cache(self._error), cache(self._sign)
        self.may_overflow, self.may_underflow = cache(self._may_overflow), cache(self._may_underflow)

    def total(self, term: Term) -> Term:
        """The bound on the absolute error."""
        roundings, rest, _ = self.error(term)
        if not roundings:
            return rest
        share = as_term(roundings * 2.0**-53) if self.unit == DOUBLE else roundings * self.unit
        return rest + share * self._size(term)

    def _size(self, term: Term) -> Term:
        return self.sign(term) * term if self.sign(term) else abs(term)

    def _sign(self, term: Term) -> int:
        """1 if it is never negative, -1 if it is never positive, else 0."""
        operation, signs = term.operation, [*map(self.sign, term.args)]
        if isinstance(term.datum, float):
            return -1 if term.datum < 0 else 1
        if term in self.never_negative or operation in ("abs", "sqrt") or _is_positive(term):
            return 1
        if operation in ("negate", "subtract"):
            signs[-1] *= -1
        if operation in ("multiply", "divide"):
            return signs[0] * signs[1]
        if operation == "power":
            return int(signs[0] == 1 or term.args[1] == as_term(2))
        if operation in ("where", "case"):
            signs = signs[1:]
        elif operation not in {"add", "subtract", "negate", "min", "max", *_KEEP_THE_SIGN}:
            return 0
        return signs[0] if len(set(signs)) == 1 else 0

    def _may_overflow(self, term: Term) -> bool:
        if term.operation in ("add", "subtract", "negate", "multiply", "power"):
            is_steep = term.operation == "power" and term.args[1].operation != "number"
            return is_steep or any(map(self.may_overflow, term.args))
        return term.operation in ("exp", "expm1", "sinh", "cosh")

    def _may_underflow(self, term: Term) -> bool:
        if term.operation in {
            "add",
            "negate",
            "multiply",
            "divide",
            "power",
            "where",
            "case",
            *_KEEP_THE_SIGN,
        }:
            return (all if term.operation == "add" else any)(map(self.may_underflow, term.args))
        return bool(term.args) and _is_positive(term)

    def _error(self, term: Term) -> Error:
        operation, args = term.operation, term.args
        if isinstance(number := term.datum, float):
            is_short = not isfinite(number) or (abs(number) < 2**53 and (number % 1 * 1024).is_integer())
            return Error(int(not is_short and self.unit == DOUBLE))
        if not args:
            return Error(int(operation != "variable"))
        if operation == "value of":
            return Error(2, call("error of", *args), Risk.MAGNIFIED)
        if operation in ("negate", "abs", "long"):
            return self.error(args[0])
        if operation in ("where", "case"):
            return self._choice(term)
        errors = [*map(self.error, args)]
        risk = max(each.risk for each in errors)
        if operation in ("floor", "ceiling", "sign"):
            if errors[0] == _EXACT or self.unit != DOUBLE:
                return _EXACT
            sides = (call(operation, args[0] + side * 2 * self.total(args[0])) for side in (1, -1))
            return Error(0, where(call("==", *sides), 0, inf), risk or Risk.CANCELS)
        if operation in ("min", "max"):
            return Error(max(each.roundings for each in errors), errors[0].rest + errors[1].rest, risk)
        if operation in ("add", "subtract"):
            if self.sign(term) or errors == [_EXACT] * 2:
                return Error(
                    max(each.roundings for each in errors) + 1, errors[0].rest + errors[1].rest, risk
                )
            return Error(1, self.total(args[0]) + self.total(args[1]), max(risk, Risk.CANCELS))
        if operation in ("multiply", "divide"):
            return self._product(term, *errors)
        if operation in ("power", "sqrt"):
            return self._power(term, *(*args, as_term(0.5))[:2])
        return self._function(term, risk)

    def _choice(self, term: Term) -> Error:
        test, yes, no = term.args[0], *map(self.error, term.args[1:])
        rest = yes.rest if yes.rest == no.rest else where(test, yes.rest, no.rest)
        # The two sides of a `where` are one function. Those of a `case` may differ, so its test must be sure.
        risk = max(yes.risk, no.risk)
        for left, right in _comparisons(test) if term.operation == "case" and self.unit == DOUBLE else ():
            errors = self.error(left), self.error(right)
            if (left.args or right.args) and errors != (_EXACT, _EXACT):
                jump = inf if errors[0].risk or errors[1].risk else rest + abs(term.args[1] - term.args[2])
                rest = where(abs(left - right) < self.total(left) + self.total(right), jump, rest)
                risk = risk or Risk.CANCELS
        return Error(max(yes.roundings, no.roundings), rest, risk)

    def _product(self, term: Term, first: Error, second: Error) -> Error:
        (a, b), risk = term.args, max(first.risk, second.risk)
        if term.operation == "multiply":
            rest = _times(first.rest, self._size(b) + second.rest) + _times(second.rest, self._size(a))
            is_scaled = (not first.risk or not b.args) and (not second.risk or not a.args)
        else:
            rest = first.rest + _times(second.rest, self._size(term))
            rest = rest if rest == ZERO else rest / self._least(b, second.rest)
            if self.unit == DOUBLE and a.operation != "number" and self.may_overflow(b):
                rest += call("multiply", 0, b)  # NaN where the divisor has overflowed
                risk = risk or Risk.CANCELS
            if self.unit == DOUBLE and self.may_underflow(b):
                rest, risk = rest + _LEAST_NORMAL * (self._size(term) + 1) / self._size(b), Risk.MAGNIFIED
            is_scaled = b.operation == "number"
        return Error(first.roundings + second.roundings + 1, rest, risk if is_scaled else _magnified(risk))

    def _least(self, term: Term, error: Term) -> Term:
        return self._size(term) if error == ZERO else call("max", self._size(term) - error, 0)

    def _power(self, term: Term, base: Term, exponent: Term) -> Error:
        roundings, rest, risk = self.error(base)
        if isinstance(n := exponent.datum, float) and n > 0:
            if rest != ZERO and n >= 1:
                rest = n * rest * call("power", self._size(base) + rest, n - 1)
            elif rest != ZERO:
                rest = rest * term / self._size(base)
            return Error(n * roundings + 1, rest, risk if n >= 1 else _magnified(risk))
        share = ZERO
        if self.error(base) != _EXACT:
            share += self._size(exponent) * self.total(base) / self._least(base, rest)
        share += _times(self.total(exponent), abs(call("log", self._size(base))))
        risk = max(
            _magnified(risk), Risk.NONE if self.error(exponent).risk < Risk.MAGNIFIED else Risk.MAGNIFIED
        )
        return Error(1, self._unless_lost(exponent, _times(share, self._size(term))), risk)

    def _function(self, term: Term, risk: Risk) -> Error:
        operation, x = term.operation, term.args[-1]
        error, is_rounded = self.total(x), any(self.error(each) != _EXACT for each in term.args)
        if operation in ("log", "log1p"):
            if operation == "log" and self.unit == DOUBLE and self.may_underflow(x):
                error += _LEAST_NORMAL
            inner = x if operation == "log" else x + 1
            rest = ZERO if error == ZERO else error / (call("max", inner - error, 0) if risk else inner)
            if operation == "log1p":
                return Error(1, rest, risk)
            return Error(1, rest, _magnified(risk) or Risk(is_rounded))
        if operation in _GAMMAS:
            pole = x if self.sign(x) == 1 else call("max", x, abs(x - call("floor", x + 0.5)))
            if operation == "lgamma":
                slope = abs(term) / (abs(x) + 1) + 1 / pole + 2
            else:
                slope = (abs(term) + 1) * (term.args[0] + 2 if operation == "polygamma" else 2) / pole
            # Next to their zeros, the libraries give these to an absolute error only.
            return Error(4, _times(error, slope) + 4 * self.unit, _magnified(risk) or Risk.CANCELS)
        routine, is_never_zero = term.routine, _is_positive(term)
        if steepness := routine.steepness if routine else _SLOPES.get(operation):
            rest, roundings = self._unless_lost(x, _times(error, steepness(x, term))), 4
            if routine is NormalCDF.routine or operation == "erfc":  # these need only a small absolute error
                risk = risk if risk == Risk.MAGNIFIED else Risk.NONE
            elif operation in ("asin", "atanh") or not (is_never_zero or operation in _KEEP_THE_SIGN):
                risk = risk or Risk(is_rounded)
        else:
            rest, roundings = self._by_relative_errors(term), _LIBRARY_ROUNDINGS
            risk = risk or Risk(is_rounded and operation.startswith(_BRANCH_AT_ONE))
        if routine and routine.drift and error != ZERO:
            rest += routine.drift(error, *term.args)
        if routine and routine.is_doubtful and self.unit == DOUBLE:
            rest = where(routine.is_doubtful(*term.args, term), inf, rest)
            risk = Risk.MAGNIFIED
        if is_never_zero and rest != ZERO and self.unit == DOUBLE:
            rest += _UNDERFLOW
        return Error(roundings, rest, risk)

    def _by_relative_errors(self, term: Term) -> Term:
        share = ZERO
        for index, arg in enumerate(term.args, 1):
            if self.error(arg) != _EXACT:
                # Doubles come with both tails, and use the nearer.
                is_share = term.routine and term.routine.takes_probability
                is_near_one = is_share and index == len(term.args) and self.unit != DOUBLE
                size = call("min", arg, 1 - arg) if is_near_one else self._size(arg)
                if index == len(term.args) and term.operation.startswith(_BRANCH_AT_ONE):
                    size = call("min", size, abs(1 - arg))
                share += self.total(arg) / (size + 1e-300)
        return _times(share, _SENSITIVITY * self._size(term))

    def _unless_lost(self, x: Term, error: Term) -> Term:
        """A slope says nothing about a function, such as exp(-x), of an argument with no right digit."""
        _, rest, risk = self.error(x)
        return where(100 * rest > abs(x) + 1, inf, error) if risk else error


def _comparisons(test: Term) -> list[tuple[Term, ...]]:
    is_compound = test.operation in ("and", "or", "not")
    return [pair for part in test.args for pair in _comparisons(part)] if is_compound else [test.args]


def _magnified(risk: Risk) -> Risk:
    return Risk.MAGNIFIED if risk else Risk.NONE


def _times(error: Term, factor: Term) -> Term:
    return ZERO if error == ZERO else error * factor
