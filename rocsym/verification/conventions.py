"""Other things that an implementation may be computing, each found by trying it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

import sympy as sp

from rocsym.codegen.origin import arguments_of, laws_of, parameters_of
from rocsym.curve import Curve
from rocsym.errors import RocsymError
from rocsym.measures.divergence import kl_divergence
from rocsym.paths.base import Order
from rocsym.result import Result
from rocsym.verification.cases import DOUBLE, SINGLE, Case, Check, Tolerance, agrees, rounding_noise
from rocsym.verification.oracle import Oracle

_NATS_IN = {"nats": 1.0, "bits": math.log(2), "hartleys": math.log(10)}
_BASES = {"nats": sp.E, "bits": 2, "hartleys": 10}


class Convention(NamedTuple):
    """What the function does, as the rest of a sentence, and the value that it would then give."""

    clause: str
    predict: Callable[[Case], float | None]


def diagnose(
    checks: Sequence[Check], conventions: Iterator[Convention], tolerance: Tolerance, typical: float
) -> str:
    """A sentence on the conventions that give the function's values at all these points, or ""."""
    judged = sorted(
        (check for check in checks if check.exact is not None), key=lambda check: not check.has_failed
    )
    # A lone 0 or infinity would fit many conventions by chance.
    if (
        not judged
        or not judged[0].has_failed
        or (len(judged) == 1 and not 0 < abs(judged[0].value) < math.inf)
    ):
        return ""
    noise = rounding_noise(tolerance, typical)

    def fits(convention: Convention) -> bool:
        # A point may have no counterpart: a reciprocal, say, can leave the domain.
        predicted = 0
        for check in judged:
            if (value := convention.predict(check.case)) is not None:
                if not agrees(check.value, value, tolerance, noise):
                    return False
                predicted += check.has_failed
        return 2 * predicted > sum(check.has_failed for check in judged)

    clauses = [convention.clause for convention in conventions if fits(convention)]
    if not clauses and tolerance.precision == DOUBLE and all(_is_single(check, typical) for check in judged):
        clauses = ['works in single precision; if that is meant, verify it with dtype="float32"']
    return f"The function {'; or, to the same effect, it '.join(clauses)}." if clauses else ""


def _is_single(check: Check, typical: float) -> bool:
    rough = Tolerance(SINGLE, SINGLE.rtol, 0.0)
    is_close = check.exact is not None and agrees(check.value, check.exact, rough, SINGLE.rtol * typical)
    return is_close and SINGLE.rounded(check.value) == check.value


def of_value(clause: str, change: Callable[[float], float]) -> Convention:
    return Convention(clause, lambda case: None if case.exact is None else change(case.exact))


class Scale(StrEnum):
    """How an area is rescaled, by the word that stands in the name of that step."""

    RAW, MCCLISH, GINI = "raw", "McClish", "Gini"


class Area(NamedTuple):
    """A result that is an area under a curve, or a linear function of one."""

    curve: Curve
    start: sp.Expr
    stop: sp.Expr
    scale: Scale

    @property
    def is_partial(self) -> bool:
        return (self.start, self.stop) != (0, 1)


def area_in(result: Result) -> Area | None:
    match arguments_of(result):
        case (Curve() as curve, sp.Expr() as start, sp.Expr() as stop):
            return Area(curve, start, stop, Scale.RAW)
        case (str(rule), _, Result() as inner, *_) if (area := area_in(inner)) and area.scale is Scale.RAW:
            return next(
                (area._replace(scale=scale) for scale in (Scale.MCCLISH, Scale.GINI) if scale in rule), None
            )
    return None


def mcclish(raw: float, start: float, stop: float) -> float:
    chance = (stop**2 - start**2) / 2
    return (1 + (raw - chance) / (stop - start - chance)) / 2


def of_measure(result: Result, number: Callable[[sp.Expr, Case], float]) -> Iterator[Convention]:
    """Other units and scales for this kind of result. `number` gives an expression's value in a case."""
    if result.unit in _NATS_IN:
        for unit in sorted(_NATS_IN.keys() - {result.unit}):
            factor = _NATS_IN[result.unit] / _NATS_IN[unit]
            yield of_value(f"returns {unit} for {result.unit}", partial(float.__mul__, factor))
    if result.unit:
        yield of_value("has the wrong sign", float.__neg__)
    elif (area := area_in(result)) is None:
        yield of_value("returns 1 minus the value, as the other tail would be", lambda value: 1 - value)
    elif area.is_partial:
        yield from _of_partial_area(area, number)
    elif area.scale is Scale.GINI:
        yield of_value("returns the AUC, (1 + Gini)/2, for the Gini", lambda gini: (1 + gini) / 2)
        yield of_value("has the wrong sign, as if the classes or the order were reversed", float.__neg__)
        yield of_value("returns half the Gini, the area to the diagonal", lambda gini: gini / 2)
    else:
        yield of_value(
            "returns 1 - AUC, as if the classes or the direction were reversed", lambda auc: 1 - auc
        )
        yield of_value("returns the Gini, 2 AUC - 1, for the AUC", lambda auc: 2 * auc - 1)
        yield of_value(
            "picks the direction from the data, and returns max(AUC, 1 - AUC)", lambda auc: max(auc, 1 - auc)
        )


def _of_partial_area(area: Area, number: Callable[[sp.Expr, Case], float]) -> Iterator[Convention]:
    def rescaled(scale: Callable[[float, float, float], float], case: Case) -> float | None:
        if case.exact is None:
            return None
        start, stop = number(area.start, case), number(area.stop, case)
        chance = (stop**2 - start**2) / 2
        raw = (
            case.exact if area.scale is Scale.RAW else chance + (2 * case.exact - 1) * (stop - start - chance)
        )
        return scale(raw, start, stop)

    if area.scale is Scale.RAW:
        yield Convention(
            "returns McClish's standardised partial area for the raw one", partial(rescaled, mcclish)
        )
    else:
        yield Convention("returns the raw partial area for McClish's", partial(rescaled, lambda raw, *_: raw))
    yield Convention(
        "divides the partial area by the width of its range",
        partial(rescaled, lambda raw, start, stop: raw / (stop - start)),
    )


def of_formula(oracle: Oracle) -> Iterator[Convention]:
    """Every convention that applies to a formula in symbols."""
    result = oracle.result

    def number(expr: sp.Expr, case: Case) -> float:
        return float(
            expr.xreplace({symbol: sp.Rational(case.inputs[symbol.name]) for symbol in expr.free_symbols})
        )

    def derived(clause: str, derive: Callable[[], Result]) -> Convention:
        @cache
        def other() -> Oracle | None:
            with suppress(RocsymError):
                if (found := derive()).symbols <= result.symbols:
                    return Oracle(found, oracle.precision, oracle.deadline)
            return None

        return Convention(clause, lambda case: None if (each := other()) is None else each.value(case.inputs))

    yield from of_measure(result, number)
    laws = laws_of(result)
    if result.unit in _BASES and len(laws) == 2:
        reverse = partial(kl_divergence, laws[1], laws[0], _BASES[result.unit])
        swapped = derived("has the K-L arguments swapped: it returns KL(q‖p)", reverse)
        yield swapped
        for unit in sorted({"bits", "nats"} - {result.unit}):
            factor = _NATS_IN[result.unit] / _NATS_IN[unit]
            clause = f"has the K-L arguments swapped, and returns {unit} for {result.unit}"
            yield Convention(clause, partial(_times, factor, swapped))
    match arguments_of(result):
        case (Curve() as curve, sp.Symbol() as point) if curve.kind == "roc" and curve.order != Order.RATIO:
            exchanged = replace(curve, controls=curve.cases, cases=curve.controls)
            yield derived("has controls and cases swapped", lambda: exchanged(point))
            reversed_ = replace(curve, order=curve.swapped().order)
            yield derived("takes the other direction for positive", lambda: reversed_(point))
    yield from _of_parameters(oracle)


def _times(factor: float, convention: Convention, case: Case) -> float | None:
    value = convention.predict(case)
    return None if value is None else factor * value


def _of_parameters(oracle: Oracle) -> Iterator[Convention]:
    roles: dict[str, list[str]] = {}
    for law in laws_of(oracle.result):
        for role, value in parameters_of(law).items():
            if role == "rate" and value.is_Pow and value.exp == -1:
                role, value = "scale", value.base
            elif role in ("sd", "sdlog") and value.is_Pow and value.exp == sp.S.Half:
                role, value = "variance", value.base
            if value in oracle.result.free_symbols and value.name not in roles.setdefault(role, []):
                roles[role].append(value.name)

    def misread(names: list[str], change: Callable[[sp.Expr], sp.Expr], case: Case) -> float | None:
        if any(case.inputs[name] <= 0 for name in names):
            return None
        changed = {name: sp.Rational(float(change(sp.Rational(case.inputs[name])))) for name in names}
        return oracle.value({**case.inputs, **changed})

    for role, names in roles.items():
        for reading, change in _READINGS.get(role, ()):
            for group in [names, *([name] for name in names if len(names) > 1)]:
                yield Convention(
                    f"takes {' and '.join(group)} for {reading}", partial(misread, group, change)
                )


def _reciprocal(value: sp.Expr) -> sp.Expr:
    return 1 / value


_OF_SD = (
    ("a variance, not an sd", lambda value: sp.Float(value, 30) ** 0.5),
    ("a precision (1/variance), not an sd", lambda value: sp.Float(value, 30) ** -0.5),
)
_READINGS: dict[str, Sequence[tuple[str, Callable[[sp.Expr], sp.Expr]]]] = {
    "rate": (("a scale (1/rate), not a rate", _reciprocal),),
    "scale": (("a rate (1/scale), not a scale", _reciprocal),),
    "p": (("the chance of a failure, not of a success", lambda value: 1 - value),),
    "sd": _OF_SD,
    "sdlog": _OF_SD,
    "variance": (("an sd, not a variance", lambda value: value**2),),
}
