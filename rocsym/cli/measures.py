"""From the text of `--measure` to a further row of the table."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

import rocsym
from rocsym.cli.laws import LawReader
from rocsym.cli.syntax import shown, suggestion
from rocsym.curve import Curve
from rocsym.errors import ParameterError


def _privacy_delta(curve: Curve, epsilon: object) -> Any:
    return rocsym.privacy_delta(curve.controls, curve.cases, epsilon)


def _tradeoff_curve(curve: Curve) -> Curve:
    return rocsym.tradeoff_curve(curve.controls, curve.cases)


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
