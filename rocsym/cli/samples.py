"""The curves of a table's columns, binned if asked, and what can be inferred from them."""

from bisect import bisect_left
from contextlib import suppress
from decimal import Context, Decimal

import numpy as np
import sympy as sp

import rocsym
from rocsym.cli.curves import Direction, curve_of
from rocsym.cli.data_options import TableOptions
from rocsym.cli.measures import MEASURES, Measured
from rocsym.cli.numerals import read_number
from rocsym.cli.scores import Numbers, Subjects
from rocsym.curve import Curve
from rocsym.distributions.scores import read_numbers
from rocsym.errors import ConditionError, ParameterError, RocsymError
from rocsym.result import Result
from rocsym.symbolic.inputs import MOST_DIGITS

_MOST_SUBJECTS = 10_000_000
_SIGNS = {Direction.HIGHER: 1, Direction.LOWER: -1}


def one_marker(
    subjects: Subjects, options: TableOptions, lr: bool, direction: Direction | None
) -> tuple[Curve, Measured]:
    """Its curve, DeLong's standard error where that exists, and the information value of groups."""
    cuts = _cuts(subjects, options)
    curve = _curve(subjects, subjects.markers[0], lr, direction, cuts)
    found: dict[str, Result | str] = {"Cuts": ", ".join(map(str, cuts))} if cuts else {}
    with suppress(ParameterError, ConditionError):
        found["Standard error (DeLong)"] = _root(rocsym.delong_variance(curve))
    if cuts or options.controls:
        found["Information value"] = value = MEASURES["information_value"](curve)
        if value.expr == sp.oo:
            found["Why infinite"] = "a group has controls or cases, but not both; merge it with another"
    return curve, Measured.of(found)


def two_markers(
    subjects: Subjects, titles: list[str], lr: bool, directions: list[Direction]
) -> tuple[list[Curve], Measured]:
    """Their curves, and DeLong's test of their AUCs or why there is none."""
    markers, weights = list(zip(subjects.markers, directions, strict=True)), subjects.weights
    found: dict[str, Result | str] = {"First": titles[0], "Second": titles[1]}
    try:
        if lr or not subjects.labels:
            raise ParameterError("it is for thresholds on scores, without --lr or --lorenz")
        if weights and (sum(weights) > _MOST_SUBJECTS or any(each % 1 for each in weights)):
            raise ParameterError(f"the weights must be whole, and count at most {_MOST_SUBJECTS:,} subjects")
        rising = (np.array(read_numbers(each, "scores")) * _SIGNS[way] for each, way in markers)
        counts = np.array(weights or 1, int)
        test = rocsym.delong_test(*(np.repeat(each, counts) for each in (subjects.labels, *rising)))
        found |= {"Difference of AUCs": test.difference, "Standard error (DeLong)": _root(test.variance)}
        found |= {"z": test.z, "p, two-sided": test.p_value}
    except RocsymError as error:
        found["DeLong's test"] = f"none: {error}"
    return [_curve(subjects, each, lr, way, []) for each, way in markers], Measured.of(found)


def _curve(subjects: Subjects, marker: Numbers, lr: bool, way: Direction | None, cuts: list) -> Curve:
    if not subjects.labels:
        return rocsym.lorenz_curve(rocsym.Sample(marker, subjects.weights))
    curve = rocsym.roc_from_scores(np.array(subjects.labels), marker, weights=subjects.weights)
    controls, cases = (rocsym.binned(law, cuts) if cuts else law for law in (curve.controls, curve.cases))
    return curve_of(controls, cases, lr, way)


def _cuts(subjects: Subjects, options: TableOptions) -> list[Decimal]:
    """Those given, or the distinct quantiles of all scores."""
    if bins := options.bins:
        options.refuse("does not go with --bins", "cuts")
        pooled, exact = rocsym.Sample(subjects.markers[0], subjects.weights), Context(prec=MOST_DIGITS)
        quantiles = sorted({pooled.quantile(sp.Rational(n, bins)).expr for n in range(1, bins)})
        return [exact.divide(cut.p, cut.q) if cut.is_finite else Decimal(float(cut)) for cut in quantiles]
    texts = [] if options.cuts is None else options.cuts.split(",")
    cuts = [cut for text in texts if (cut := read_number(text.strip(), ".")) is not None and not cut.is_nan()]
    if len(cuts) < len(texts) or cuts != sorted(set(cuts)):
        raise ParameterError(f"--cuts takes rising numbers, such as 0.5,4,8, not {options.cuts!r}")
    if cuts and len({bisect_left(cuts, Decimal(str(end(subjects.markers[0])))) for end in (min, max)}) == 1:
        raise ParameterError(f"all scores fall into one bin of --cuts {options.cuts}; give others, or --bins")
    return cuts


def _root(variance: Result) -> Result:
    return variance.then("the standard error is the root of the variance, ", sp.sqrt).called("SE")
