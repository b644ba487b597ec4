"""Verify a function of a sample against the exact measure of its curve."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from rocsym.distributions.sample import Sample
from rocsym.errors import ParameterError, RocsymError
from rocsym.measures.area import auc, gini
from rocsym.measures.lorenz import lorenz_curve
from rocsym.measures.scores import roc_from_scores
from rocsym.result import Result, read_argument
from rocsym.verification.calling import attempt, require_arguments, require_function
from rocsym.verification.cases import (
    Case,
    Check,
    Inputs,
    Precision,
    Tolerance,
    judge,
    read_tolerance,
    typical_size,
)
from rocsym.verification.conventions import Convention, diagnose
from rocsym.verification.formulas import read_seed
from rocsym.verification.hard_samples import Trial, hard_incomes, hard_scores
from rocsym.verification.oracle import DIGITS, as_text
from rocsym.verification.report import Verification
from rocsym.verification.sample_conventions import of_incomes, of_scores
from rocsym.verification.shrinking import shrink

Kind = Literal["scores", "incomes"]
_ROUNDINGS = 64  # a measure is made of shares of 1, so its rounding errors are absolute; each row may add one


@dataclass(frozen=True)
class SampleOracle:
    """The exact values of a measure on hard samples."""

    measure: Callable[..., Any]
    kind: Kind
    precision: Precision
    seed: int

    def result(self, inputs: Inputs) -> Result:
        if self.kind == "scores":
            curve = roc_from_scores(inputs["labels"], inputs["scores"])
        else:
            curve = lorenz_curve(Sample([*map(Fraction, inputs["values"])]))
        found = self.measure(curve)
        if isinstance(found, Result):
            return found
        return Result(*read_argument(found, "what the measure returns", infinite=True))

    def case(self, trial: Trial) -> Case:
        try:
            found = self.result(trial.inputs)
            exact = None if found.symbols else found.evalf(DIGITS)
        except RocsymError as error:
            return Case(*trial, None, str(error))
        if exact is None:
            raise ParameterError("the measure must give a number, with no symbol left")
        roundings = max(_ROUNDINGS, *map(len, trial.inputs.values()))
        return Case(*trial, float(exact), as_text(exact), lambda _: roundings * self.precision.epsilon)

    @cached_property
    def cases(self) -> list[Case]:
        trials = [
            *(hard_scores if self.kind == "scores" else hard_incomes)(self.precision, read_seed(self.seed))
        ]
        cases = [*map(self.case, trials)]
        if all(case.exact is None for case in cases):
            raise ParameterError(f"the measure has no value for any sample of {self.kind}: {cases[0].digits}")
        return cases

    @cached_property
    def typical(self) -> float:
        return typical_size([case.exact for case in self.cases if case.is_ordinary])

    def conventions(self) -> Iterator[Convention]:
        example = self.result(next(case.inputs for case in self.cases if case.exact is not None))
        conventions = of_scores if self.kind == "scores" else of_incomes
        return conventions(example, lambda inputs: self.case(Trial(inputs, "", False)).exact)


def verify_on_scores(
    function: Callable[..., Any],
    measure: Callable[..., Any] = auc,
    rtol: float | None = None,
    *,
    atol: float = 0.0,
    dtype: object = "float64",
    seed: int = 0,
) -> Verification:
    """Compare `function(labels, scores)` with the exact measure on hard samples, and shrink a failure.

    Args:
        function: gets two NumPy arrays. The labels are 0 and 1, and high scores speak for 1.
        measure: any function of a curve, such as `auc` or `lambda curve: auc(curve, fpr=(0, 0.2))`.
        rtol: as for `verify`, and so are `atol`, `dtype` and `seed`.

    >>> def strict(labels, scores):
    ...     return (scores[labels == 1, None] > scores[labels == 0]).mean()
    >>> report = verify_on_scores(strict, auc)
    >>> report.diagnosis
    'The function counts a tie between a case and a control as 0.'
    >>> len(report.example.inputs["scores"])
    2
    """
    return _verify(function, measure, "scores", read_tolerance(rtol, atol, dtype), seed)


def verify_on_incomes(
    function: Callable[..., Any],
    measure: Callable[..., Any] = gini,
    rtol: float | None = None,
    *,
    atol: float = 0.0,
    dtype: object = "float64",
    seed: int = 0,
) -> Verification:
    """Compare `function(values)` with the exact measure of the Lorenz curve, as `verify_on_scores` does.

    >>> verify_on_incomes(lambda x: abs(x[:, None] - x).mean() / x.mean() / 2, gini).verdict
    'correct'
    """
    return _verify(function, measure, "incomes", read_tolerance(rtol, atol, dtype), seed)


def _verify(
    function: Callable[..., Any], measure: Callable[..., Any], kind: Kind, tolerance: Tolerance, seed: int
) -> Verification:
    import numpy as np

    require_function(function, "function")
    require_function(measure, "measure")
    require_arguments(function, ("labels", "scores") if kind == "scores" else ("values",))
    oracle = SampleOracle(measure, kind, tolerance.precision, seed)

    def check(case: Case) -> Check:
        # Fresh arrays, since a function may sort in place.
        columns = (
            np.array(column, dtype=np.int64 if name == "labels" else tolerance.precision.name)
            for name, column in case.inputs.items()
        )
        return judge(case, *attempt(function, *columns), tolerance, oracle.typical)

    checks = tuple(map(check, oracle.cases))
    report = Verification(
        checks, tolerance, diagnose_samples(checks, oracle.conventions(), tolerance, oracle.typical)
    )
    if not report.failures:
        return report
    gravest = [each for each in report.failures if each.outcome == report.failures[0].outcome]
    first = min(gravest, key=lambda each: len(next(iter(each.inputs.values()))))
    fewest = min(2, len(next(iter(first.inputs.values()))))

    def recheck(inputs: Inputs) -> Check | None:
        if len(next(iter(inputs.values()))) < fewest:
            return None
        stored = {
            name: tuple(x if name == "labels" else tolerance.precision.rounded(x) for x in column)
            for name, column in inputs.items()
        }
        again = check(oracle.case(Trial(stored, first.case.region, first.case.is_ordinary)))
        # It must not slip from this fault into another.
        return again if math.isnan(again.value) == math.isnan(first.value) else None

    return replace(report, example=shrink(first, recheck))


def diagnose_samples(
    checks: tuple[Check, ...], conventions: Iterator[Convention], tolerance: Tolerance, typical: float
) -> str:
    """Errors at ordinary samples are explained by themselves; if there are none, those at the extremes."""
    ordinary = [check for check in checks if check.case.is_ordinary]
    has_failed = any(check.has_failed for check in ordinary)
    # No convention predicts an exception, though one such as float32 may well cause it.
    numeric = [check for check in checks if not math.isnan(check.value)]
    return diagnose(ordinary if has_failed else numeric, conventions, tolerance, typical)
