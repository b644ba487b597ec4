"""Call the function under test, and survive whatever it does."""

import math
import warnings
from collections.abc import Callable
from textwrap import shorten
from typing import Any

from rocsym.errors import ParameterError


def require_function(function: object, name: str) -> None:
    if not callable(function):
        raise ParameterError(f"{name} must be a function, not a {type(function).__name__}")


def call(function: Callable[..., Any], /, *args: object, **named: object) -> Any:
    """What the function returns, or the exception that it raises."""
    import numpy as np

    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return function(*args, **named)
    except Exception as error:
        return error.with_traceback(None)


def as_number(given: Any) -> tuple[float, str]:
    """The number that a call gave, or NaN and what happened instead."""
    if isinstance(given, Exception):
        return math.nan, shorten(f"raised {type(given).__name__}: {given}", 160)
    try:
        value = given.item() if hasattr(given, "item") else given
        if not isinstance(value, str | bytes):
            return float(value), ""
    except OverflowError:
        return math.inf if value > 0 else -math.inf, ""
    except (TypeError, ValueError, RuntimeError):
        pass
    return math.nan, shorten(f"gave {given!r}, which is not one real number", 160)
