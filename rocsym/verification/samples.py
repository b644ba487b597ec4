"""Verify a function of a sample against the exact measure of its curve."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from rocsym.distributions.sample import Sample
from rocsym.errors import DerivationError, ParameterError, PrecisionError, RocsymError
from rocsym.measures.area import auc, gini
from rocsym.measures.curves import roc
from rocsym.measures.lorenz import lorenz_curve
from rocsym.measures.scores import roc_from_scores
from rocsym.result import Result, read_argument
from rocsym.verification.calling import as_number, call, require_function
from rocsym.verification.cases import Case, Check, Inputs, Tolerance, judge, read_tolerance, typical_size
from rocsym.verification.conventions import Convention, declared_by, of_unit, value_of
from rocsym.verification.diagnosis import diagnose
from rocsym.verification.formulas import read_seed
from rocsym.verification.growth import grown
from rocsym.verification.hard_samples import Trial, hard_incomes, hard_scores, large_sample
from rocsym.verification.oracle import DIGITS, as_text
from rocsym.verification.polygons import corners, judge_polygon
from rocsym.verification.report import Verification
from rocsym.verification.sample_conventions import of_incomes, of_polygons, of_scores
from rocsym.verification.shrinking import shrink

Kind = Literal["scores", "incomes"]
_REFUSED = "no such measure"  # as with DeLong's variance of a class of one
_ROUNDINGS = 64  # a measure is made of shares of 1, so its rounding errors are absolute; each row may add one


@dataclass(frozen=True)
class SampleOracle:
    """The exact values of a measure on hard samples."""

    measure: Callable[..., Any]
    kind: Kind
    tolerance: Tolerance
    seed: int

    @property
    def is_whole_curve(self) -> bool:
        return inspect.unwrap(self.measure) is inspect.unwrap(roc if self.kind == "scores" else lorenz_curve)

    def result(self, inputs: Inputs) -> Result:
        if self.is_whole_curve:
            return Result(0)  # the distance from the exact polygon
        if self.kind == "scores":
            curve = roc_from_scores(inputs["labels"], inputs["scores"])
        else:
            # rocsym would read any other float as its shortest decimal.
            values = [int(x) if x.is_integer() else Fraction(x) for x in inputs["values"]]
            curve = lorenz_curve(Sample(values))
        found = self.measure(curve)
        if isinstance(found, Result):
            return found
        return Result(*read_argument(found, "what the measure returns", infinite=True))

    def case(self, trial: Trial) -> Case:
        try:
            found = self.result(trial.inputs)
            exact = None if found.symbols else found.evalf(DIGITS)
        except (PrecisionError, DerivationError) as error:
            return Case(*trial, None, str(error))
        except RocsymError as error:
            return Case(trial.inputs, _REFUSED, False, None, str(error))
        if exact is None:
            raise ParameterError("the measure must give a number, with no symbol left")
        leeway = max(_ROUNDINGS, *map(len, trial.inputs.values())) * self.tolerance.precision.epsilon
        return Case(*trial, float(exact), as_text(exact), lambda _: leeway)

    @cached_property
    def cases(self) -> list[Case]:
        trials = hard_scores if self.kind == "scores" else hard_incomes
        cases = [*map(self.case, trials(self.tolerance.precision, read_seed(self.seed)))]
        if all(case.exact is None for case in cases):
            raise ParameterError(f"the measure has no value for any sample of {self.kind}: {cases[0].digits}")
        return cases

    @cached_property
    def typical(self) -> float:
        return typical_size([case.exact for case in self.cases if case.is_ordinary])

    @property
    def spare(self) -> int:
        """Samples that the measure refuses may go unchecked, if they are the fewer."""
        return min(sum(case.region == _REFUSED for case in self.cases), len(self.cases) // 2)

    def conventions(self) -> Iterator[Convention]:
        def exact(inputs: Inputs) -> float | None:
            return self.case(Trial(inputs, "", False)).exact

        def declared(clause: str, case: Case) -> float | None:
            other = declared_by(self.result(case.inputs))[clause]
            return float(other()) if callable(other) else value_of(other, case)

        if self.is_whole_curve:
            yield from of_polygons(corners)
            yield from of_scores(corners) if self.kind == "scores" else ()
            return
        example = self.result(next(case.inputs for case in self.cases if case.exact is not None))
        yield from (Convention(clause, partial(declared, clause)) for clause in declared_by(example))
        yield from of_unit(example.unit)
        yield from (of_scores if self.kind == "scores" else of_incomes)(exact)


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
        measure: any function of a curve, such as `auc` or `lambda curve: auc(curve, fpr=(0, 0.2))`. With `roc`
            the function returns the arrays of FPR and TPR, and the whole polygon is judged.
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
    require_function(function, "function")
    require_function(measure, "measure")
    oracle = SampleOracle(measure, kind, tolerance, seed)

    def output(case: Case) -> Any:
        # Fresh arrays, since a function may sort in place.
        columns = (
            np.array(column, dtype=np.int64 if name == "labels" else tolerance.precision.name)
            for name, column in case.inputs.items()
        )
        return call(function, *columns)

    def check(case: Case) -> Check:
        if oracle.is_whole_curve:
            return judge_polygon(case, output(case), tolerance)
        return judge(case, *as_number(output(case)), tolerance, oracle.typical)

    checks = tuple(map(check, oracle.cases))
    if all(math.isnan(each.value) for each in checks):
        names = ", ".join(checks[0].inputs)
        remark = next((each.remark for each in checks if each.has_failed), "") or "gave NaN"
        raise ParameterError(
            f"the function gave no number for any sample: it {remark}. It must take the arrays ({names}), as in "
            f"verify_on_{kind}(lambda {names}: ..., measure); for a whole curve the measure is roc or lorenz_curve"
        )
    report, reason = Verification(checks, tolerance, spare=oracle.spare), ""
    if report.verdict != "wrong":
        larger, reason = grown(lambda size: oracle.case(large_sample(kind, seed, size)), check)
        checks += tuple(larger)
    note = f"The largest sample had {max(each.case.size for each in checks):,} rows"
    note += f", since {reason}; an overflow of 32-bit counts may go unseen." if reason else "."
    diagnosis = diagnose(checks, oracle.conventions(), tolerance, oracle.typical, "function")
    small, report = report.failures, replace(report, checks=checks, diagnosis=diagnosis, note=note)
    if not small:
        return report
    first = min((each for each in small if each.outcome == small[0].outcome), key=lambda each: each.case.size)
    fewest = min(2, first.case.size)

    def recheck(inputs: Inputs) -> Check | None:
        has_curve = len({*inputs["labels"]}) == 2 if kind == "scores" else any(inputs["values"])
        if not has_curve or len(next(iter(inputs.values()))) < fewest:
            return None
        stored = {
            name: tuple(x if name == "labels" else tolerance.precision.rounded(x) for x in column)
            for name, column in inputs.items()
        }
        again = check(oracle.case(Trial(stored, first.case.region, first.case.is_ordinary)))
        # It must not slip from this fault into another.
        return again if math.isnan(again.value) == math.isnan(first.value) else None

    return replace(report, example=shrink(first, recheck))
