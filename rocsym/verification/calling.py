"""Call the function under test, and survive whatever it does."""

import inspect
import math
import warnings
from collections.abc import Callable, Collection, Sequence
from textwrap import shorten
from typing import Any

from rocsym.codegen.names import PYTHON_WORDS, identifiers
from rocsym.errors import ParameterError


def require_function(function: object, name: str) -> None:
    if not callable(function):
        raise ParameterError(f"{name} must be a function, not a {type(function).__name__}")


def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def keywords_for(
    function: Callable[..., Any], names: Sequence[str], needed: Collection[str]
) -> dict[str, str]:
    """The keyword under which the function takes each name. It may leave out those that are not `needed`."""
    words = identifiers(names, PYTHON_WORDS)
    if (signature := signature_of(function)) is None:
        return {name: name for name in names}
    kinds = {name: parameter.kind for name, parameter in signature.parameters.items()}
    declared = {name for name, kind in kinds.items() if kind != inspect.Parameter.VAR_KEYWORD}
    takes_any = len(declared) < len(kinds)
    keywords = {
        name: words[name] if name not in declared and words[name] in declared else name for name in names
    }
    keywords = {
        name: word for name, word in keywords.items() if takes_any or word in declared or name in needed
    }
    try:
        signature.bind(**dict.fromkeys(keywords.values()))
    except TypeError as error:
        raise ParameterError(
            f"the function must take its arguments by the names of the symbols ({error}); "
            f"wrap it, as in lambda {', '.join(words.values())}: ..."
        ) from None
    return keywords


def require_arguments(function: Callable[..., Any], names: Sequence[str]) -> None:
    try:
        if (signature := signature_of(function)) is not None:
            signature.bind(*names)
    except TypeError as error:
        raise ParameterError(f"the function must take ({', '.join(names)}), but: {error}") from None


def attempt(function: Callable[..., Any], /, *args: object, **named: object) -> tuple[float, str]:
    """The number that the call gives, or NaN and what happened instead."""
    import numpy as np

    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            given = function(*args, **named)
    except Exception as error:
        return math.nan, shorten(f"raised {type(error).__name__}: {error}", 160)
    try:
        value = given.item() if hasattr(given, "item") else given
        if not isinstance(value, str | bytes):
            return float(value), ""
    except OverflowError:
        return math.inf if value > 0 else -math.inf, ""
    except (TypeError, ValueError, RuntimeError):
        pass
    return math.nan, shorten(f"gave {given!r}, which is not one real number", 160)
