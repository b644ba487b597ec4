"""Numbers for formulas: every digit right, or an error that says why not."""

from rocsym.numeric.digits import (
    MAX_DIGITS,
    Value,
    approximate,
    enclose,
    evalf_hook,
    evaluate,
    nearest_float,
    numeric_sign,
)
from rocsym.numeric.signs import sign_pattern
from rocsym.numeric.work import progress

__all__ = [
    "MAX_DIGITS",
    "Value",
    "approximate",
    "enclose",
    "evalf_hook",
    "evaluate",
    "nearest_float",
    "numeric_sign",
    "progress",
    "sign_pattern",
]
