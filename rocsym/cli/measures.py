"""From the text of `--measure` to a further row of the table."""

import ast
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

import rocsym
from rocsym.algebra.substitution import Values, describe
from rocsym.cli.laws import LawReader, names_a_law
from rocsym.cli.report import Row
from rocsym.cli.syntax import shown, suggestion
from rocsym.curve import Curve
from rocsym.errors import ConditionError, ParameterError
from rocsym.symbolic.text import to_text


def _of_its_laws(measure: Callable[..., Any]) -> Callable[..., Any]:
    """A measure of two laws p and q, as one of a curve whose controls are p and whose cases are q."""

    def of_curve(curve: Curve, **named: object) -> Any:
        return measure(curve.controls, curve.cases, **named)

    of_curve.__signature__ = inspect.signature(partial(measure, None))  # type: ignore[attr-defined]
    return of_curve


def _tradeoff_curve(curve: Curve, at: object = None) -> Any:
    tradeoff = rocsym.tradeoff_curve(curve.controls, curve.cases)
    return tradeoff if at is None else tradeoff(at)


def _value(curve: Curve, at: object) -> Any:
    return curve(at)


MEASURES: dict[str, Callable[..., Any]] = {
    "auc": rocsym.auc,
    "auc_variance": rocsym.auc_variance,
    "average_precision": rocsym.average_precision,
    "best_threshold": rocsym.best_threshold,
    "chernoff_information": _of_its_laws(rocsym.chernoff_information),
    "equal_error_rate": rocsym.equal_error_rate,
    "h_measure": rocsym.h_measure,
    "hellinger_distance": _of_its_laws(rocsym.hellinger_distance),
    "information_value": lambda curve: rocsym.dinegentropy(curve, base=sp.E),
    "is_proper": rocsym.is_proper,
    "privacy_delta": _of_its_laws(rocsym.privacy_delta),
    "renyi_divergence": _of_its_laws(rocsym.renyi_divergence),
    "roc": _value,
    "sensitivity": rocsym.sensitivity,
    "specificity": rocsym.specificity,
    "total_variation": _of_its_laws(rocsym.total_variation),
    "tradeoff_curve": _tradeoff_curve,
    "youden": rocsym.youden,
}


def read_measure(reader: LawReader, node: ast.expr) -> Callable[[Curve], Any]:
    """A measure's name, perhaps with the arguments that follow the curve in the library's call."""
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    typed = shown(call.func)
    if (measure := MEASURES.get(typed.lower())) is None:
        raise ParameterError(
            f"unknown measure {typed!r}{suggestion(typed, MEASURES)}; there are: {', '.join(MEASURES)}"
        )

    def argument(node: ast.expr) -> object:
        if isinstance(node, ast.Tuple):
            return tuple(map(argument, node.elts))
        if isinstance(node, ast.Constant) and isinstance(node.value, bool):
            return node.value
        value = reader.formula(node)
        reader.parameters |= value.free_symbols
        return value

    signature = inspect.signature(measure)
    try:
        given = signature.bind(
            None, *call.args, **{str(each.arg).lower(): each.value for each in call.keywords}
        )
    except TypeError:
        expected = ", ".join(list(signature.parameters)[1:]) or "none"
        raise ParameterError(f"cannot use {shown(node)}; the arguments of {typed} are: {expected}") from None
    named = {
        name: reader.law(each) if name == "cost" or names_a_law(each) > 1 else argument(each)
        for name, each in list(given.arguments.items())[1:]
    }
    return lambda curve: measure(curve, **named)


def read_result(reader: LawReader, tree: ast.expr) -> Callable[[Curve], Any]:
    """Like `read_measure`, for one number or formula, which may be one that `derive` always shows."""
    plain: dict[str, Callable[[Curve], Any]] = {
        "curve": lambda test: test,
        "gini": rocsym.gini,
        "kl": lambda test: rocsym.kl_divergence(test.controls, test.cases),
        "kl_bits": lambda test: rocsym.kl_divergence(test.controls, test.cases, base=2),
        "dinegentropy": rocsym.dinegentropy,
    }
    apply = plain.get(shown(tree).lower()) or read_measure(reader, tree)

    def as_result(test: Curve) -> Any:
        found = apply(test)
        if not isinstance(found, rocsym.Result | rocsym.Curve):
            raise ParameterError(f"{shown(tree)} gives no number; choose another --measure")
        return found.formula if isinstance(found, rocsym.Curve) else found

    return as_result


class Measured(NamedTuple):
    """The measures of a curve: as rows, as conclusions in words, and as objects for a document."""

    rows: list[Row]
    findings: dict[str, str]
    objects: list[object]

    @classmethod
    def of(cls, found: Mapping[str, rocsym.Result | str]) -> "Measured":
        rows = [Row(name, each, each) for name, each in found.items() if not isinstance(each, str)]
        return cls(rows, {name: each for name, each in found.items() if isinstance(each, str)}, [found])


def measured(
    measures: Mapping[str, Callable[[Curve], Any]], general: Curve, specific: Curve, values: Values
) -> Measured:
    """`specific` is the general curve at these values."""
    done = Measured([], {}, [])
    for name, apply in measures.items():
        try:
            found = apply(general)
        except ConditionError:
            if specific == general:
                raise
            name, found = f"{name} at {describe(values)}", apply(specific)
        if isinstance(found, Curve):
            done.rows.append(Row.of_curve(found, apply(specific)))
        elif isinstance(found, rocsym.Result):
            done.rows.append(Row(name, found, found.substituted(values)))
        else:
            answer = found if specific == general else apply(specific)
            done.findings[name] = (
                ("yes" if answer else "no") if isinstance(answer, bool) else f"if {to_text(answer)}"
            )
        done.objects.append({name: done.findings.get(name, found)})
    return done
