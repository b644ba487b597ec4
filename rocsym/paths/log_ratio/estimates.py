"""A measure of a numerical convolution: in floats where they are enough, and else to as many digits as are asked."""

from contextlib import suppress
from math import ceil

import sympy as sp
from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.digits import GUARD_BITS
from rocsym.paths.log_ratio.refined import refined
from rocsym.paths.log_ratio.sources import ERROR_RATES, LEVELS, Query, Source

_BITS_OF_FLOATS = 36
_SPARE_BITS = 12
_BITS_STEP = 8  # so that the measures of one curve share a convolution
_MOST_BITS = 184
_MOST_WITH_ATOMS = 16  # beside a density; their sum has too many jumps for the cells
_NOT_IN_FLOATS = (Query.MEAN, Query.DENSITY, *LEVELS)
_AT_A_LEVEL = (*ERROR_RATES, Query.DENSITY)
_SUBJECT = "the law of the ratio of these markers is a numerical convolution"


def estimated(source: Source, query: Query, *arguments: sp.Expr) -> arb:
    work.current().estimate(_SUBJECT)
    wanted = ctx.prec - GUARD_BITS
    rough = _in_floats(source, wanted + 4, query, arguments) if wanted <= _BITS_OF_FLOATS else None
    if rough is not None and _is_enough(rough, wanted):
        return rough
    try:
        return _refined(source, wanted, query, arguments)
    except PrecisionError as error:
        rough = _in_floats(source, _BITS_OF_FLOATS, query, arguments) if rough is None else rough
        digits = 0 if rough is None else rough.rel_accuracy_bits() * 3 // 10 - 1
        remedy = f" (about {digits} come quickly here)" if digits > 0 else ""
        raise PrecisionError(f"{_SUBJECT}, and {error}{remedy}") from None


def _is_enough(ball: arb, wanted: int) -> bool:
    return ball.rel_accuracy_bits() > wanted + 1 or (
        work.current().is_searching and ball.rad() < 2.0**-wanted
    )


def _refined(source: Source, wanted: int, query: Query, arguments: tuple[sp.Expr, ...]) -> arb:
    """Errors are absolute, so a small value takes a finer grid."""
    if not source.squares and not any(stretches for _, stretches in source.markers):
        raise PrecisionError("its atoms are too many to list; ask for fewer digits")
    if sum(bool(points and stretches) for points, stretches in source.markers) > _MOST_WITH_ATOMS:
        raise PrecisionError(f"more than {_MOST_WITH_ATOMS} of the ratios have atoms; ask for fewer digits")
    bits = max(wanted, _BITS_OF_FLOATS) + _SPARE_BITS
    while (bits := _BITS_STEP * ceil(bits / _BITS_STEP)) <= _MOST_BITS:
        ball = refined(source, bits, query, *arguments)
        # A level is an exponent, so it is its absolute error that counts.
        judged = ball.exp() if query in LEVELS else ball
        accuracy = judged.rel_accuracy_bits()
        if _is_enough(judged, wanted):
            return ball
        if query is Query.SHORTFALL and not ball.rad() < 2.0 ** (-bits / 8) * abs(ball.mid()).max(1):
            raise PrecisionError("this integral does not settle, so it may diverge")
        if query in _AT_A_LEVEL and ball.rad() > 2.0 ** (-bits / 4):
            raise PrecisionError(
                "this threshold lies on an atom or a pole of the ratio, or too far out; move it"
            )
        bits += wanted + _SPARE_BITS // 2 - max(accuracy, 0)
    raise PrecisionError("it has at most 50 decimal places; ask for fewer digits")


def _in_floats(source: Source, bits: int, query: Query, arguments: tuple[sp.Expr, ...]) -> arb | None:
    from rocsym.paths.log_ratio.discretised import in_floats  # NumPy and SciPy are slow to import

    if query in _NOT_IN_FLOATS:
        return None
    with suppress(PrecisionError), work.working(may_estimate=True, bits=ctx.prec):
        return in_floats(source, bits, query, *arguments)
    return None
