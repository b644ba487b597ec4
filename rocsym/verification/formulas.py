"""Verify a function against a formula in symbols."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from numbers import Real
from typing import Any

import sympy as sp

from rocsym.curve import Curve
from rocsym.errors import ConditionError, ParameterError
from rocsym.result import Result, read_argument
from rocsym.verification.calling import require_function
from rocsym.verification.cases import DENSITY_ENDS, Case, Precision, judge, read_tolerance, typical_size
from rocsym.verification.conventions import of_formula
from rocsym.verification.density_ends import DensityEnds
from rocsym.verification.diagnosis import diagnose
from rocsym.verification.grid import Grid, Site
from rocsym.verification.oracle import GIVEN, Oracle, Point, Reference, in_symbols_of
from rocsym.verification.printed import judge_printed
from rocsym.verification.report import Verification, describe
from rocsym.verification.signatures import Caller, read_arguments

MOST_POINTS = 10_000
_FEWEST = 3  # points for a verdict, however costly they are
_SPARE = 10  # one in so many points of the default grid may lack a value, if they are extremes


def verify(
    function: Callable[..., Any] | sp.Expr,
    result: object,
    at: object = None,
    rtol: float | None = None,
    *,
    arguments: Sequence[object] | None = None,
    vectorized: bool = False,
    atol: float = 0.0,
    dtype: object = "float64",
    seed: int = 0,
    timeout: float = 120,
) -> Verification:
    """Compare a numeric function, or a printed formula, with the exact values of a result or a curve.

    Args:
        function: takes floats by the names of the result's symbols, and of a curve's variable. A symbol
            that must be whole comes as an int. A name such as `lambda` may be spelled `lambda_`.
            Or a SymPy expression in symbols of those names, which is judged with no allowance for rounding.
        result: a result, a curve or a SymPy expression.
        at: a list of points, each a dict; or a dict of lists, for all their combinations. By default, a
            seeded grid of the interior, every branch and boundary, nearly equal parameters, far tails, and
            large sizes.
        rtol: the relative error allowed beyond underflow and conditioning: 1e-9, or 1e-4 for float32.
        arguments: what to pass by position: symbols or their names, numbers, or expressions in the symbols.
        vectorized: whether to pass all points at once, as NumPy arrays.
        atol: an absolute error that is allowed as well.
        dtype: "float32" for a function that works in single precision.
        seed: of the default grid.
        timeout: seconds after which no further exact value is begun.

    >>> import rocsym as rs
    >>> a, b = sp.symbols("a b", positive=True)
    >>> area = rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b)))
    >>> verify(lambda a, b: a / (a + b), area).verdict
    'correct'
    >>> verify(lambda a, b: (a - b) / (a + b), area).diagnosis
    'The function returns the Gini, 2 AUC - 1, for the AUC.'
    >>> verify(1 / (1 + b / a), area).proved
    True
    """
    tolerance = read_tolerance(rtol, atol, dtype)
    formula = (oracle := oracle_for(result, tolerance.precision, timeout, tolerance.rtol)).result
    if isinstance(function, sp.Expr | Result | Curve) and not isinstance(function, sp.Lambda):
        if arguments is not None or vectorized or dtype != "float64":
            raise ParameterError("arguments, vectorized and dtype are for code; a formula takes none of them")
        printed = in_symbols_of(formula, getattr(function, "formula", function), "the formula")
        # Each value is needed once more, with more digits.
        reference = reference_for(oracle, at, seed, lambda _: oracle.load > 0.4)
        return judge_printed(printed, reference, tolerance.rtol if rtol else 0, tolerance.atol)
    require_function(function, "the first argument, if it is no SymPy expression,")
    caller = Caller(function, formula, tolerance.precision, read_arguments(arguments, formula), vectorized)

    def is_enough(cases: list[Case]) -> bool:
        # If the first points all fail, the rest of the work goes to the diagnosis.
        return oracle.load > 1 or (oracle.load > 1 / 3 and len(cases) % 3 == 0 and caller.score(cases) < 1)

    _, cases, typical, spare, shortfall = reference_for(oracle, at, seed, is_enough)
    cases = caller.passable(cases)
    values = zip(cases, caller.values(cases), strict=True)
    checks = tuple(judge(case, *given, tolerance, typical) for case, given in values)
    diagnosis = diagnose(checks, of_formula(oracle), tolerance, typical, "function")
    note = diagnosis and caller.advice(cases)
    return Verification(checks, tolerance, diagnosis, spare=spare, note=note, shortfall=shortfall)


def oracle_for(result: object, precision: Precision, timeout: object, rtol: float = 0) -> Oracle:
    if not isinstance(timeout, Real) or not float(timeout) > 0:
        raise ParameterError(f"timeout must be a positive number of seconds, not {timeout!r}")
    if not isinstance(result, Curve | Result | sp.Expr):
        raise ParameterError(
            f"result must be a result or a curve, such as auc(roc(...)), not a {type(result).__name__}; "
            "for a measure of samples, use verify_on_scores or verify_on_incomes"
        )
    formula = result.formula if isinstance(result, Curve) else result
    if not isinstance(formula, Result):
        formula = Result(*read_argument(formula, "result", infinite=True))
    return Oracle(formula, precision, time.monotonic() + float(timeout), rtol)


def reference_for(oracle: Oracle, at: object, seed: int, is_enough: Callable | None = None) -> Reference:
    grid, ends, cases = Grid(oracle, read_seed(seed)), DensityEnds(oracle), list[Case]()

    def case_at(site: Site) -> Case:
        return oracle.case(*(Site(site.point, DENSITY_ENDS, False) if site.point in ends else site))

    if at is not None:
        cases = [*map(case_at, _given_sites(at, grid))]
        usual = [oracle.value(point) for point in grid.pool[:5] if not is_enough or oracle.load < 1]
        return Reference(oracle, cases, typical_size(usual or [case.exact for case in cases]), 0, "")
    shortfall = ""
    for site in grid.sites():
        if is_enough and len(cases) >= _FEWEST and is_enough(cases):
            shortfall = f"Exact values are costly: only {len(cases)} of the grid's points were tried."
            break
        with suppress(ConditionError):
            cases.append(case_at(site))
    typical = typical_size([case.exact for case in cases if case.is_ordinary])
    return Reference(oracle, cases, typical, len(cases) // _SPARE, shortfall)


def read_seed(seed: object) -> int:
    if not isinstance(seed, int):
        raise ParameterError(f"seed must be a whole number, not {seed!r}")
    return seed


def _given_sites(at: object, grid: Grid) -> list[Site]:
    points = [_read_point(each, grid) for each in islice(_given_points(at), MOST_POINTS + 1)]
    if not 0 < len(points) <= MOST_POINTS:
        raise ParameterError(f"at must give from 1 to {MOST_POINTS:,} points")
    return [Site(point, GIVEN, grid.domain.is_moderate(point)) for point in points]


def _given_points(at: object) -> Iterator[object]:
    if hasattr(at, "columns") and hasattr(at, "to_dict"):
        yield from at.to_dict("records")
    elif isinstance(at, Mapping):
        columns = [
            islice(each, MOST_POINTS + 1)
            if isinstance(each, Iterable) and not isinstance(each, str)
            else [each]
            for each in at.values()
        ]
        yield from (dict(zip(at, values, strict=True)) for values in product(*columns))
    else:
        yield from at if isinstance(at, Iterable) else [at]


def _read_point(given: object, grid: Grid) -> Point:
    axes = grid.domain.axes
    if not isinstance(given, Mapping):
        raise ParameterError(
            f"at must be a list of dicts, or a dict of lists, with values for: {', '.join(axes)}"
        )
    named = {str(getattr(key, "name", key)): value for key, value in given.items()}
    needed = {symbol.name for symbol in grid.result.free_symbols}
    if not needed <= named.keys() <= axes.keys():
        raise ParameterError(f"at gives {describe(named)}, but the symbols are: {', '.join(axes) or 'none'}")
    point = {}
    for name, value in named.items():
        try:
            number = math.nan if isinstance(value, str | bytes) else grid.precision.rounded(float(value))
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise ParameterError(
                f"at gives {name} = {value!r}; it must be a finite {grid.precision.name} number"
            )
        point[name] = int(number) if axes[name].is_whole and number.is_integer() else number
    # A symbol that the value does not depend on may be left out.
    filled = [{**start, **point} for start in grid.pool] if point.keys() < axes.keys() else [point]
    if not filled:
        raise ParameterError(f"at must give a value for each of {', '.join(axes)}")
    return dict(sorted(next(filter(grid.domain.allows, filled), filled[0]).items()))
