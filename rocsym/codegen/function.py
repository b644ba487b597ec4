"""A result as a vectorised function: doubles where their error bound allows, and exact values elsewhere."""

import inspect
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from math import inf, isinf, nan, prod
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.codegen.languages import PYTHON
from rocsym.codegen.limits import at_infinity
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.names import identifiers
from rocsym.codegen.origin import as_defined
from rocsym.codegen.program import GOOD, GOOD_IF_OPEN, NEGLIGIBLE, USELESS, Program, arguments, holds
from rocsym.codegen.source import compile_term, compile_with_error
from rocsym.errors import ConditionError, ParameterError, PrecisionError, RocsymError
from rocsym.numeric import graph, work
from rocsym.numeric.elementary import select
from rocsym.numeric.progress import counted, task
from rocsym.numeric.translate import UNDEFINED, Translation
from rocsym.numeric.walk import Balls, is_infinite
from rocsym.special import TricomiU
from rocsym.symbolic.conditions import AnyCondition

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_BY_ALGEBRA = 1000  # distinct points of one call that take a substitution each, which is slow
_FEW = 50  # such points, which are too few to be worth a shortcut
_PRECISIONS = (160, 400, 1200, 4000)
_CHUNK = 16_384  # points whose intermediate values stay in the processor's cache
_BATCH = 500  # points for which Arb, whose precision is process-wide, is held at a time


@task
class Function:
    """A formula as a function of arrays. It pickles as the result that it comes from."""

    __name__ = "formula"

    def __init__(self, result: Any, first: sp.Symbol | None = None) -> None:
        self._result, self._first = result, first
        self._needed, unused = arguments(result, first)
        self._symbols = sorted(result.free_symbols, key=str)
        self._checks = [_Check(condition) for condition in result.conditions]
        self._evaluators = {(0.0,) * len(self._symbols): _Evaluator(result, self._symbols)}
        self._words = identifiers([*self._needed, *unused], PYTHON.reserved)
        kinds = inspect.Parameter
        self.__signature__ = inspect.Signature(
            [
                kinds(word, kinds.POSITIONAL_OR_KEYWORD, default=None if name in unused else kinds.empty)
                for name, word in self._words.items()
            ]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps((self._result, self._first))

    def __repr__(self) -> str:
        return f"<formula{self.__signature__}>"

    def __call__(self, /, *args: object, **named: object) -> Any:
        import numpy as np

        given = self._read(args, named)
        for check in self._checks:
            check(given)
        shape = np.broadcast_shapes(*(given[name].shape for name in self._needed))
        columns = [given[symbol.name] for symbol in self._symbols]
        if not any(np.isinf(column).any() for column in columns):
            return self._at((0.0,) * len(columns))(columns, shape)[()]
        columns, values = [np.broadcast_to(column, shape).ravel() for column in columns], np.empty(shape)
        patterns, places = _distinct([np.where(np.isinf(column), column, 0) for column in columns])
        for index, ends in enumerate(patterns):
            chosen = np.flatnonzero(places == index)
            rest = [np.where(end, 0, column[chosen]) for end, column in zip(ends, columns, strict=True)]
            values.flat[chosen] = self._at(tuple(ends))(rest, chosen.shape)
        return values[()]

    def for_drawing(self) -> Callable[["NDArray"], "NDArray"] | None:
        """Of its one symbol, if that is quick: with NaN where an exact value would be needed, and may take long."""
        import numpy as np

        evaluator = self._at((0.0,) * len(self._symbols))
        if not evaluator.is_open:
            return self if evaluator.is_compiled else None

        def at(points: "NDArray") -> "NDArray":
            values, errors = evaluator.in_doubles([points], points.shape)
            return np.where(errors <= USELESS * np.abs(values) + NEGLIGIBLE, values, np.nan)

        return at

    def with_errors(self) -> Callable[[float], "NDArray"] | None:
        """Of its one symbol, if it has code: the value in doubles alone, and its error."""
        import numpy as np

        evaluator = self._at((0.0,))
        return (lambda x: evaluator.in_doubles([np.asarray(x)], ())) if evaluator.is_compiled else None

    def _read(self, args: tuple[object, ...], named: dict[str, object]) -> dict[str, "NDArray"]:
        import numpy as np

        try:
            bound = self.__signature__.bind(
                *args, **{self._words.get(name, name): value for name, value in named.items()}
            )
            given = {
                name: np.asarray(bound.arguments[word])
                for name, word in self._words.items()
                if name in self._needed or bound.arguments.get(word) is not None
            }
            if any(column.dtype.kind not in "biufO" for column in given.values()):
                raise TypeError("the values must be real numbers")
            given = {name: column.astype(float, copy=False) for name, column in given.items()}
            np.broadcast_shapes(*(column.shape for column in given.values()))
        except (TypeError, ValueError, OverflowError) as error:
            raise ParameterError(f"cannot call formula{self.__signature__}: {error}") from None
        return given

    def _at(self, ends: tuple[float, ...]) -> "_Evaluator":
        """For the points at which the symbols are ±∞, or finite where this says 0."""
        if ends not in self._evaluators:
            values = {symbol: sp.sympify(end) for symbol, end in zip(self._symbols, ends, strict=True) if end}
            self._evaluators[ends] = _Evaluator(at_infinity(self._result, values), self._symbols)
        return self._evaluators[ends]


@lru_cache(maxsize=16)
def _unpickled(pickled: bytes) -> Function:
    """A pool sends the function again with each task, and a worker need compile it only once."""
    return Function(*pickle.loads(pickled))


def require_few_exact_values(count: int) -> None:
    if count > _MOST_BY_ALGEBRA:
        raise PrecisionError(
            f"{count:,} of these points need a slow exact evaluation, and one call makes "
            f"{_MOST_BY_ALGEBRA:,} at most; call it on fewer points at a time"
        )


def _distinct(columns: Sequence["NDArray"]) -> tuple[list[list[float]], "NDArray"]:
    """The different points among these, and which of them each one is."""
    import numpy as np

    table = np.column_stack([each.ravel() for each in np.broadcast_arrays(*columns)])
    points, places = np.unique(table, axis=0, return_inverse=True)
    return points.tolist(), places.ravel()


def _neutral(symbols: Sequence[sp.Symbol]) -> dict[str, str]:
    """What is compiled holds these identifiers, numbers and the table of operations; no text of the user's."""
    return {symbol.name: f"x{index}" for index, symbol in enumerate(symbols)}


def _exactly(symbols: Sequence[sp.Symbol], point: Sequence[float]) -> Values:
    if any(each != each for each in point):
        raise ConditionError("a value is NaN")
    return {symbol: sp.Rational(each) for symbol, each in zip(symbols, point, strict=True)}


class _Check:
    """Enforces a condition in floating point if it can, and else exactly, once for each point of its symbols."""

    def __init__(self, condition: AnyCondition) -> None:
        self.condition, self.symbols = condition, sorted(condition.free_symbols, key=str)
        self.test: Callable[..., Any] | None = None
        self.passed: set[tuple[float, ...]] = set()
        neutral = _neutral(self.symbols)
        with suppress(ParameterError):
            if (test := holds(Lowering(neutral), condition)) is not None:
                self.test = compile_term(test, [*neutral.values()])

    def __call__(self, given: Mapping[str, "NDArray"]) -> None:
        import numpy as np

        if not self.symbols or any(symbol.name not in given for symbol in self.symbols):
            return
        columns = [given[symbol.name] for symbol in self.symbols]
        if self.test is not None:
            if (passes := self.test(*columns)).all():
                return
            # A test may fail by overflow or by rounding, so exact arithmetic has the last word.
            columns = [column[passes == 0] for column in np.broadcast_arrays(*columns)]
            if not np.isfinite(columns).all():
                raise ConditionError(f"the values are outside the condition {self.condition}")
        for point in map(tuple, _distinct(columns)[0]):
            if any(map(isinf, point)):
                raise ConditionError(f"the condition {self.condition} cannot be checked at infinity")
            if point not in self.passed:
                substitute_conditions((self.condition,), _exactly(self.symbols, point))
                self.passed.add(point)


class _Evaluator:
    """Values at finite points that meet the conditions: by SciPy, else in ball arithmetic, else by `subs`."""

    def __init__(self, result: Any, symbols: Sequence[sp.Symbol]) -> None:
        self.result, self.symbols = result, symbols
        self.doubles: Callable[..., Any] = lambda *_: (nan, nan)
        self.formulas: list[tuple[Values, sp.Expr]] = [({}, result.expr)]
        self.is_compiled = self.is_open = False
        neutral = _neutral(symbols)
        for form in _forms(result):
            with suppress(ParameterError, PrecisionError):
                program = Program(form, neutral)
                self.formulas = program.formulas if form is result else self.formulas
                error = program.doubles.error(program.value).rest
                self.doubles = compile_with_error(program.value, error, [*neutral.values()], program.is_open)
                self.is_compiled, self.is_open = True, program.is_open
                break

    def in_doubles(self, columns: Sequence["NDArray"], shape: tuple[int, ...]) -> "NDArray":
        """The values and their errors, a chunk of points at a time."""
        import numpy as np

        both = np.empty((2, *shape))
        if prod(shape) <= _CHUNK:
            both[0], both[1] = self.doubles(*columns)
            return both
        flat = [
            each.reshape(()) if each.size == 1 else np.broadcast_to(each, shape).ravel() for each in columns
        ]
        values, errors = both.reshape(2, -1)
        for start in counted(range(0, len(values), _CHUNK), "points"):
            chunk = slice(start, start + _CHUNK)
            values[chunk], errors[chunk] = self.doubles(
                *(each[chunk] if each.ndim else each for each in flat)
            )
        return both

    def __call__(self, columns: Sequence["NDArray"], shape: tuple[int, ...]) -> "NDArray":
        import numpy as np

        both = self.in_doubles(columns, shape)
        values, error = both[0, ...], both[1, ...]
        with np.errstate(all="ignore"):
            is_good = (error - (GOOD_IF_OPEN if self.is_open else GOOD) * np.abs(values) <= NEGLIGIBLE) | (
                error == 0
            )
            if not (lost := ~is_good | np.isnan(values)).any():
                return values
        points, places = _distinct([np.broadcast_to(each, shape)[lost] for each in columns or [values]])
        points = [point[: len(columns)] for point in points]
        found, (doubles, errors) = np.array(self._in_balls(points)), np.empty((2, len(points)))
        doubles[places], errors[places] = values[lost], np.broadcast_to(error, shape)[lost]
        # A bound is NaN after an infinite step. At a rate of 0 or 1, as in exp(log 0), that does no harm.
        is_edge = (
            np.isnan(found)
            & np.isnan(errors)
            & (not self.is_open)
            & np.isfinite(doubles)
            & np.isin(points, (0, 1)).any(1)
        )
        found = np.where(is_edge, doubles, found) if is_edge.sum() > _FEW else found
        require_few_exact_values(len(left := np.flatnonzero(np.isnan(found))))
        for index in (left[place] for place in counted(range(len(left)), "exact values")):
            found[index] = self._by_algebra(points[index], doubles[index], errors[index])
        values[lost] = found[places]
        return values

    def _by_algebra(self, point: Sequence[float], double: float, error: float) -> float:
        try:
            return float(self.result.substituted(_exactly(self.symbols, point)))
        except PrecisionError:
            if (
                not self.is_open and error <= USELESS * abs(double) < inf
            ):  # as at huge shapes, where balls give out before doubles
                return double
            raise

    def _in_balls(self, points: Sequence[Sequence[float]]) -> list[float]:
        """The value at each point, or NaN. The formula is translated once for many, which `subs` cannot do."""
        found = [nan] * len(points)
        for start in range(0, len(points) if self.result.form == "closed" else 0, _BATCH):
            with suppress(RocsymError), work.working(may_estimate=False) as accounts:
                variables = {symbol: graph.variable() for symbol in self.symbols}
                translate, node = Translation(variables), UNDEFINED
                for place, expr in reversed(self.formulas):
                    tests = (sp.Eq(*pair, evaluate=False) for pair in place.items())
                    is_there = prod(map(translate, tests), start=graph.ONE)
                    node = select(is_there, translate(expr), node) if place else translate(expr)
                for index in range(start, min(start + _BATCH, len(points))):
                    accounts.spent = 0
                    with suppress(PrecisionError):
                        at = dict(zip(variables.values(), map(arb, points[index]), strict=True))
                        found[index] = _nearest(node, at)
        return found


def _forms(result: Any) -> Iterator[Any]:
    """The result; but first its defining integral if it holds a function that SciPy lacks, which is slower."""
    special = safe.distinct_parts(result.expr, sp.meijerg, sp.expint, TricomiU, sp.hyper)
    if any(not isinstance(each, sp.hyper) or len(each.ap) > 1 for each in special):
        yield from as_defined(result)
    yield result


def _nearest(node: graph.Node, at: Mapping[graph.Node, arb]) -> float:
    for bits in _PRECISIONS:
        with work.precision(bits), suppress(work.Unresolved):
            ball = Balls(at)(node)
            if is_infinite(ball):
                return inf if ball > 0 else -inf
            if ball.is_finite() and (ball.rel_accuracy_bits() > 60 or float(ball.abs_upper()) == 0):
                return float(ball)
    return nan
