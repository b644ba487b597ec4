"""Hand the points to a function of parameters: by name or by position, one at a time or all at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from inspect import Parameter, signature
from itertools import islice, permutations
from math import inf, isclose, isnan
from typing import Any

import sympy as sp

from rocsym.codegen.names import PYTHON_WORDS, identifiers
from rocsym.errors import ParameterError
from rocsym.result import Result
from rocsym.verification.calling import as_number, call
from rocsym.verification.cases import Case, Precision
from rocsym.verification.oracle import GIVEN, Oracle, in_symbols_of

_MOST_ORDERS = 120
_PROBES = 6
_MISCALL = TypeError, AttributeError, IndexError  # about the kind of the arguments, and not their values


@dataclass(frozen=True)
class Caller:
    """The `arguments` go by position, and any other symbol that the function needs by its name."""

    function: Callable[..., Any]
    result: Result
    precision: Precision
    arguments: tuple[sp.Expr, ...]
    is_vectorized: bool

    def values(self, cases: Sequence[Case]) -> list[tuple[float, str]]:
        """A number for each case, or NaN and the reason. An error if the function cannot be called in this way."""
        given = self._outputs(cases)
        numbers, other = [*map(as_number, given)], replace(self, is_vectorized=not self.is_vectorized)
        if cases and all(isnan(value) for value, _ in numbers):
            is_undefined = isinstance(given[0], ArithmeticError) or not numbers[0][1]
            if not (is_undefined and cases[0].region == GIVEN):  # 0/0 at a chosen point is a finding
                raise self._refusal(numbers[0][1] or "gave NaN at every point", cases)
        # An exception is the function's own fault, unless another way to call it avoids the exception.
        first = next((index for index, each in enumerate(given) if isinstance(each, _MISCALL)), None)
        if first is not None and other.score([cases[first]]) >= 0:
            raise self._refusal(numbers[first][1], cases)
        return numbers

    def passable(self, cases: Sequence[Case]) -> list[Case]:
        """Without the points at which an argument, such as exp(m), is beyond the range of the numbers."""
        rows = zip(cases, self._rows(cases), strict=True)
        return [case for case, row in rows if not any(map(isnan, row.values()))]

    def _outputs(self, cases: Sequence[Case]) -> list[Any]:
        rows = self._rows(cases)
        if not (self.is_vectorized and rows):
            return [self._called(row) for row in rows]
        if isinstance(together := self._on_arrays(rows), list):
            return together
        # One bad point may spoil the whole call. Each goes twice, since scalar code accepts an array of one.
        apart = [self._on_arrays([row, row]) for row in rows]
        if all(isinstance(each, list) for each in apart):
            return [TypeError(f"on all points at once, {together}")] * len(rows)
        return [each[0] if isinstance(each, list) else each for each in apart]

    def _on_arrays(self, rows: list[dict[int | str, Any]]) -> list[Any] | Exception:
        import numpy as np

        def column(key: int | str) -> Any:
            if isinstance(key, int) and self.arguments[key].is_number:
                return rows[0][key]
            is_whole = all(isinstance(row[key], int) for row in rows)
            return np.array([row[key] for row in rows], np.int64 if is_whole else self.precision.name)

        given = self._called({key: column(key) for key in rows[0]})
        if isinstance(given, Exception):
            return given
        values = call(list, given)
        is_aligned = isinstance(values, list) and len(values) == len(rows)
        return values if is_aligned else TypeError("the result is no array with a value for each point")

    def _called(self, row: dict[int | str, Any]) -> Any:
        # A ufunc would write its result into one argument too many.
        if getattr(self.function, "nin", inf) < len(self.arguments):
            return TypeError(f"too many arguments: it takes {self.function.nin}")  # type: ignore[attr-defined]
        named = {key: value for key, value in row.items() if isinstance(key, str)}
        return call(self.function, *(row[place] for place in range(len(self.arguments))), **named)

    def _rows(self, cases: Sequence[Case]) -> list[dict[Any, Any]]:
        """The arguments of each call, by their place or their keyword."""

        def column(argument: sp.Expr) -> list[float]:
            if argument.is_Symbol or argument.is_Integer:
                return [case.inputs[argument.name] if argument.is_Symbol else int(argument) for case in cases]
            oracle = Oracle(Result(argument), self.precision, inf)
            return [oracle.stored(case.inputs) for case in cases]

        columns = {key: column(each) for key, each in (*enumerate(self.arguments), *self._keywords())}
        return [{key: each[row] for key, each in columns.items()} for row in range(len(cases))]

    def _keywords(self) -> Iterator[tuple[str, sp.Symbol]]:
        """A symbol that the value does not depend on goes only to a function that can take it."""
        declared = getattr(call(signature, self.function), "parameters", {})
        takes_any = not self.arguments and any(
            each.kind == Parameter.VAR_KEYWORD for each in declared.values()
        )
        words = identifiers(sorted({each.name for each in self.result.symbols}), PYTHON_WORDS)
        for symbol in sorted(self.result.symbols - sp.Tuple(*self.arguments).free_symbols, key=str):
            word = next((each for each in (symbol.name, words[symbol.name]) if each in declared), None)
            if word or takes_any or symbol in self.result.free_symbols:
                yield word or symbol.name, symbol

    def score(self, cases: Sequence[Case]) -> int:
        """At how many of the first cases the function is about right; -1 if it gives no number at any."""
        values = [as_number(each)[0] for each in self._outputs(cases[:_PROBES])]
        right = sum(isclose(x, case.exact or 0, rel_tol=1e-3) for x, case in zip(values, cases, strict=False))
        return -1 if all(map(isnan, values)) else right

    def advice(self, cases: Sequence[Case]) -> str:
        """On the order of the arguments, if another is right at the first points and this one is not."""
        if self.arguments and self.score(cases) < _PROBES == (way := self._best_way(cases)).score(cases):
            return f"Check the order of the arguments: the first points agree with {way}."
        return ""

    def _best_way(self, cases: Sequence[Case]) -> "Caller":
        """The way to call that gets the most values right. Among equals, that nearest to this one."""
        starts = self.arguments, sorted(self.result.free_symbols, key=str)
        orders = [order for start in starts for order in islice(permutations(start), _MOST_ORDERS)]
        modes = (self.is_vectorized, not self.is_vectorized)
        ways = (replace(self, arguments=order, is_vectorized=mode) for mode in modes for order in orders)
        return max(ways, key=lambda way: way.score(cases))

    def _refusal(self, remark: str, cases: Sequence[Case]) -> ParameterError:
        way, names = self._best_way(cases), ", ".join(sorted(map(str, self.result.free_symbols)))
        remedy = f"call {way}"
        if way.score(cases) < len(cases[:_PROBES]):
            takes = call(signature, self.function)
            remedy = "" if isinstance(takes, Exception) else f"its parameters are {takes}; "
            remedy += f"take the names of the symbols ({names}), or list what it takes in arguments=[...], "
            remedy += "which may hold numbers and expressions too; vectorized=True passes arrays"
        return ParameterError(f"the function could not be called as asked: it {remark}; {remedy}")

    def __str__(self) -> str:
        listed = f", arguments=[{', '.join(map(str, self.arguments))}]" * bool(self.arguments)
        return f"verify(function, result{listed}{', vectorized=True' * self.is_vectorized})"


def read_arguments(arguments: object, result: Result) -> tuple[sp.Expr, ...]:
    if not isinstance(arguments, list | tuple | None):
        raise ParameterError("arguments must be a list of symbols, names or numbers, such as [x, 0, s]")
    given = (sp.Symbol(each) if isinstance(each, str) else each for each in arguments or ())
    return tuple(in_symbols_of(result, each, "arguments") for each in given)
