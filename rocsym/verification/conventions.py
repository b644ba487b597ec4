"""Other things that an implementation may be computing, each found by trying it."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import sympy as sp

from rocsym.codegen.origin import arguments_of, laws_of, parameters_of, twins_of
from rocsym.curve import Curve
from rocsym.errors import RocsymError
from rocsym.paths.base import Order
from rocsym.result import Result
from rocsym.result.recipe import Declared
from rocsym.verification.cases import Case
from rocsym.verification.oracle import DIGITS, Oracle, in_symbols_of

_VALUE = sp.Dummy("value", real=True)
_NATS_IN = {"nats": 1.0, "bits": math.log(2), "hartleys": math.log(10)}


class Convention(NamedTuple):
    """What the function does, as the rest of a sentence, and the value that it would then give.

    One that `is_general` is named only if none fits that is particular to the measure.
    """

    clause: str
    predict: Callable[[Case], Any]
    is_general: bool = False


def of_value(clause: str, change: Callable[[float], float], is_general: bool = False) -> Convention:
    return Convention(clause, lambda case: None if case.exact is None else change(case.exact), is_general)


def declared_by(result: Result) -> Declared:
    def read(clause: str, entry: Any) -> sp.Expr | Callable[[], Any]:
        if callable(entry) and not isinstance(entry, sp.Expr):
            return entry
        expr = in_symbols_of(result, entry, f"the convention {clause!r}", _VALUE)
        return (lambda: entry) if isinstance(entry, Result) and not expr.has(_VALUE) else expr

    declared = {} if result.conventions is None else result.conventions.run(value=_VALUE)
    return {clause: read(clause, entry) for clause, entry in declared.items()}


def value_of(declared: sp.Expr, case: Case) -> float:
    given = {each: case.exact if each == _VALUE else case.inputs[each.name] for each in declared.free_symbols}
    number = declared.xreplace({each: sp.Float(value, DIGITS) for each, value in given.items()})
    return float(number) if number.is_extended_real else math.nan


def of_unit(unit: str | None) -> Iterator[Convention]:
    if unit in _NATS_IN:
        for other in sorted(_NATS_IN.keys() - {unit}):
            factor = _NATS_IN[unit] / _NATS_IN[other]
            yield of_value(f"returns {other} for {unit}", partial(float.__mul__, factor))
    if unit:
        yield of_value("has the wrong sign", float.__neg__)
    else:
        yield of_value("returns 1 minus the value, as the other tail would be", lambda value: 1 - value, True)


def of_formula(oracle: Oracle) -> Iterator[Convention]:
    """Every convention that applies to a formula in symbols."""
    result = oracle.result

    def derived(clause: str, derive: Callable[[], Result]) -> Convention:
        @cache
        def other() -> Oracle | None:
            with suppress(RocsymError):
                if isinstance(found := derive(), Result) and found.symbols <= result.symbols:
                    return Oracle(found, oracle.precision, oracle.deadline, oracle.rtol)
            return None

        return Convention(clause, lambda case: None if (each := other()) is None else each.value(case.inputs))

    for clause, other in declared_by(result).items():
        yield derived(clause, other) if callable(other) else Convention(clause, partial(value_of, other))
    yield from of_unit(result.unit)
    match arguments_of(result):
        case (Curve() as curve, sp.Symbol() as point) if curve.kind == "roc" and curve.order != Order.RATIO:
            exchanged = replace(curve, controls=curve.cases, cases=curve.controls)
            yield derived("has controls and cases swapped", lambda: exchanged(point))
            reversed_ = replace(curve, order=curve.swapped().order)
            yield derived("takes the other direction for positive", lambda: reversed_(point))
    yield from _of_parameters(oracle)
    twins = {
        one.name: other.name for one, other in twins_of(result).items() if {one, other} <= result.symbols
    }
    names = twins | {other: one for one, other in twins.items()}

    def swapped(case: Case) -> float | None:
        return oracle.value({name: case.inputs[names.get(name, name)] for name in case.inputs})

    if twins:
        yield Convention("has the parameters of the two laws swapped", swapped, is_general=True)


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
