"""From the text of `--measure` to a further row of the table."""

import ast
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import rocsym
from rocsym.algebra.substitution import Values, describe
from rocsym.cli.laws import LawReader
from rocsym.cli.report import Row
from rocsym.cli.syntax import shown, suggestion
from rocsym.curve import Curve
from rocsym.errors import ConditionError, ParameterError
from rocsym.symbolic.text import to_text


def _privacy_delta(curve: Curve, epsilon: object) -> Any:
    return rocsym.privacy_delta(curve.controls, curve.cases, epsilon)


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
    "equal_error_rate": rocsym.equal_error_rate,
    "is_proper": rocsym.is_proper,
    "privacy_delta": _privacy_delta,
    "roc": _value,
    "sensitivity": rocsym.sensitivity,
    "specificity": rocsym.specificity,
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

    args = [argument(each) for each in call.args]
    named = {str(keyword.arg).lower(): argument(keyword.value) for keyword in call.keywords}
    signature = inspect.signature(measure)
    try:
        signature.bind(None, *args, **named)
    except TypeError:
        expected = ", ".join(list(signature.parameters)[1:]) or "none"
        raise ParameterError(f"cannot use {shown(node)}; the arguments of {typed} are: {expected}") from None
    return lambda curve: measure(curve, *args, **named)


class Measured(NamedTuple):
    """The measures of a curve: as rows, as conclusions in words, and as objects for a document."""

    rows: list[Row]
    findings: dict[str, str]
    objects: list[object]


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
