"""Digits, enclosures and signs: try a precision, look at the ball, raise it, and in the end refuse."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from math import ceil, log2
from numbers import Integral
from textwrap import shorten
from typing import Any, NamedTuple

import mpmath
import sympy as sp
from flint import arb, ctx, fmpz

from rocsym.errors import ParameterError, PrecisionError
from rocsym.numeric import work
from rocsym.numeric.elementary import NAN
from rocsym.numeric.functions import as_mpf
from rocsym.numeric.graph import Node
from rocsym.numeric.integrals import INTEGRAL
from rocsym.numeric.points import Point
from rocsym.numeric.roots import ROOT
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import ball_sign, bits_of, constant, is_infinite
from rocsym.numeric.zeros import is_zero
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Evaluated, Guide, PendingGuide, parts_in

MAX_DIGITS = 100_000
MAX_ROOT_DIGITS = 5_000
MAX_INTEGRAL_DIGITS = 1_000
GUARD_BITS = 46
PROBE_BITS = (
    2  # at which SymPy's constructors ask for a sign; a search or a quadrature is too costly for that
)
SIGN_EVALUATIONS = 50_000
_GUARD_BITS_OF_A_POINT = (36, 100)
Guides = Sequence[Guide | PendingGuide]


class Value(NamedTuple):
    """A number whose digits are all right, and whether a proof or an estimate says so."""

    number: sp.Expr
    proved: bool


class Limits(NamedTuple):
    """For a kind of formula: the most digits, and the most extra bits spent on cancellation."""

    kind: str
    digits: int
    extra_bits: int


LIMITS = {
    INTEGRAL: Limits("an integral", MAX_INTEGRAL_DIGITS, 1200),
    ROOT: Limits("a root", MAX_ROOT_DIGITS, 8000),
    None: Limits("a closed form", MAX_DIGITS, 34_000),
}


def evaluate(expr: sp.Expr | Point, digits: int, guides: Guides = ()) -> Value:
    """The value to so many significant digits, or exactly 0, oo or -oo.

    >>> evaluate(sp.log(sp.erf(7)), 10)
    Value(number=-4.183825608e-23, proved=True)
    >>> evaluate(sp.log(4) - 2 * sp.log(2), 10).number
    0
    """
    bits = _bits(digits)
    with work.working(may_estimate=True) as accounts:

        def rounds_one_way(ball: arb) -> bool:
            accuracy = ball.rel_accuracy_bits()
            # Far more bits than needed, and still in doubt: it lies halfway, and either way is right.
            is_a_tie = accuracy > bits + GUARD_BITS and not isinstance(expr, Point)
            return is_a_tie or (accuracy > bits and _rounded(ball, digits)[0])

        ball = _settle(expr, guides, digits, rounds_one_way)
        if ball.is_zero() or is_infinite(ball):
            return Value(sp.oo if ball > 0 else -sp.oo if ball < 0 else sp.S.Zero, not accounts.estimated)
        _, mantissa, exponent = _rounded(ball, digits)
        with work.precision(bits + GUARD_BITS + exponent.bit_length()):
            decimal = as_mpf((mantissa * arb(10) ** exponent).mid())
        return Value(sp.Float._new(decimal, mpmath.libmp.dps_to_prec(int(digits))), not accounts.estimated)


def nearest_float(expr: sp.Expr | Point, digits: int, guides: Guides = ()) -> float:
    """The double that is nearest to the value. The search starts at so many digits.

    >>> nearest_float(sp.log(sp.erf(7)), 17)
    -4.183825607779414e-23
    """
    bits = _bits(digits)

    def rounds_one_way(ball: arb) -> bool:
        accuracy = ball.rel_accuracy_bits()
        return accuracy > bits + GUARD_BITS or (
            accuracy > bits and float(ball.lower()) == float(ball.upper())
        )

    with work.working(may_estimate=True):
        return float(_settle(expr, guides, digits, rounds_one_way))


def enclose(expr: sp.Expr | Point, digits: int, guides: Guides = ()) -> Any:
    """An `mpmath.iv` interval that is proved to hold the value, with a relative width below 10^-digits.

    >>> interval = enclose(sp.sqrt(2), 20)
    >>> 1.414 < interval.a and interval.b < 1.415 and interval.delta < 1e-20
    True
    """
    bits = _bits(digits) + 2
    with work.working(may_estimate=False):
        ball = _settle(expr, guides, digits, lambda ball: ball.rel_accuracy_bits() > bits)
        if is_infinite(ball):
            return mpmath.iv.make_mpf((mpmath.libmp.finf if ball > 0 else mpmath.libmp.fninf,) * 2)
        with work.precision(bits + GUARD_BITS):
            return mpmath.iv.make_mpf((as_mpf(ball.lower()), as_mpf(ball.upper())))


@lru_cache(maxsize=1024)
def evalf_hook(expr: sp.Expr, bits: int) -> sp.Expr | None:
    """What `sympy.N` needs of a class: its value to so many bits, or None."""
    if expr.free_symbols or bits <= PROBE_BITS:
        return None
    try:
        number = evaluate(expr, mpmath.libmp.prec_to_dps(bits) + 3).number
    except PrecisionError:
        return None
    return sp.Float(number, precision=bits) if number.is_Float else number


def approximate(expr: sp.Expr) -> sp.Rational:
    """About 15 digits of a finite value, for heuristics. What cannot be told from zero is zero.

    >>> float(approximate(sp.pi))
    3.141592653589793
    """
    with work.working(may_estimate=True):
        ball = _attempts(_graph(expr), (96, 256, 1024), lambda ball: ball.rel_accuracy_bits() > 53)
        if not ball.is_finite():
            raise PrecisionError("the value is not a finite real number")
        if ball.contains(0):
            return sp.S.Zero
        with work.precision(53):
            mantissa, exponent = (+ball.mid()).mid().man_exp()
    if abs(exponent) > 10**6:
        raise PrecisionError("the value is too large or too small to be written as a fraction")
    return int(mantissa) * sp.Integer(2) ** int(exponent)


def numeric_sign(expr: sp.Expr) -> int | None:
    """-1, 0 or 1 if that is proved, else None.

    >>> numeric_sign(sp.log(sp.erf(7))), numeric_sign(sp.sqrt(-2))
    (-1, None)
    """
    expr = sp.sympify(expr, strict=True)
    while isinstance(expr, Held):
        expr = expr.args[0]
    return (expr.p > 0) - (expr.p < 0) if expr.is_Rational else _proved_sign(expr)


@lru_cache(maxsize=4096)
def _proved_sign(expr: sp.Expr) -> int | None:
    if expr.free_symbols or any(map(_has_no_proof, parts_in(expr, sp.Integral))):
        return None
    try:
        with work.working(may_estimate=False, allowance=SIGN_EVALUATIONS):
            return sign_of(_graph(expr))
    except PrecisionError:
        return None


@lru_cache(maxsize=256)
def _has_no_proof(integral: sp.Integral) -> bool:
    """Kept, or the proof would fail anew for each part of a formula that holds the integral."""
    with suppress(PrecisionError), work.working(may_estimate=False, allowance=SIGN_EVALUATIONS):
        if not integral.free_symbols:
            _attempts(_graph(integral), (64, 192), arb.is_finite)
        return False
    return True


def sign_of(node: Node) -> int | None:
    ball = _attempts(node, (64, 192) if _limits(node) is LIMITS[INTEGRAL] else (64, 256, 2400), ball_sign)
    return ball_sign(ball) or (0 if ball.is_zero() else None)


Evaluated.evaluator = staticmethod(evalf_hook)  # it lies in a layer that cannot import this one


def _attempts(node: Node, precisions: Sequence[int], is_good: Callable[[arb], object]) -> arb:
    for bits in precisions:
        with work.precision(bits):
            try:
                ball = constant(node)
                if bits == precisions[1] and is_zero(node):
                    ball = arb(0)
            except work.Unresolved:
                ball = NAN
            if ball.is_zero() or is_good(ball):
                break
    return ball


def _graph(expr: sp.Expr, guides: Guides = ()) -> Node:
    return Translation(guides=guides)(sp.sympify(expr, strict=True))


def _bits(digits: int) -> int:
    if isinstance(digits, bool) or not isinstance(digits, Integral) or not 1 <= digits <= MAX_DIGITS:
        raise ParameterError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
    return ceil(int(digits) * log2(10))


def _limits(node: Node) -> Limits:
    seen, waiting = {node}, [node]
    while waiting:
        part = waiting.pop()
        inner = {*part.args, *([part.data.function] if part.op is ROOT else [])} - seen
        seen |= inner
        waiting.extend(inner)
    operations = {None, *(part.op for part in seen)}
    return next(limits for operation, limits in LIMITS.items() if operation in operations)


def _settle(expr: sp.Expr | Point, guides: Guides, digits: int, is_good: Callable[[arb], bool]) -> arb:
    """A ball that is good enough, exactly zero or exactly infinite."""
    needed = _bits(digits)
    if isinstance(expr, Point):
        for bits in (needed + extra for extra in _GUARD_BITS_OF_A_POINT):
            ball = expr.ball(bits)
            with work.precision(bits):
                if ball.is_zero() or (ball.is_finite() and is_good(ball)):
                    return ball
        raise PrecisionError("too many digits cancel")
    limits = _limits(node := _graph(expr, guides))
    if digits > limits.digits:
        raise ParameterError(
            f"{limits.kind} is evaluated to at most {limits.digits:,} digits, not {digits:,}"
        )
    extra, failures, rewritten = GUARD_BITS, 0, False
    work.current().usual_bits = needed + 2 * GUARD_BITS
    while True:
        with work.precision(needed + extra):
            work.current().estimated = False
            reason = "it is undefined or not real, or lies on a singular point"
            try:
                ball = constant(node)
                if ball.is_zero() or is_infinite(ball) or (ball.is_finite() and is_good(ball)):
                    return ball
                if ball.contains(0) and not rewritten:
                    rewritten = True
                    if is_zero(node):
                        return arb(0)
            except work.Unresolved as failure:
                ball, reason, failures = NAN, str(failure), failures + 1
            if ball.is_finite():
                reason = f"it is only known to be {shorten(ball.str(min(digits, 10)), 60)}"
                reason += ", and may be exactly zero" if ball.contains(0) else ""
            # Terms so huge that the limit could not bring their difference down to ordinary size.
            hopeless = (
                ball.is_finite()
                and ball.contains(0)
                and extra > 1000
                and bits_of(ball) > 4 * limits.extra_bits
            )
            # mpmath is too slow to be asked again and again for a value that is not real.
            hopeless |= work.current().estimated and not ball.is_finite() and extra > 2000
            if extra >= limits.extra_bits or failures > 2 or hopeless:
                raise PrecisionError(
                    f"no value to {digits} digits at a working precision of {ctx.dps}: {reason}"
                )
            accuracy = ball.rel_accuracy_bits() if ball.is_finite() else 0
            more = max(needed - accuracy, 0) + GUARD_BITS if accuracy > 4 else ctx.prec
            extra = min(extra + max(more, extra // 2), limits.extra_bits)


def _rounded(ball: arb, digits: int) -> tuple[bool, fmpz, fmpz]:
    """Whether the whole ball rounds alike, and its middle as `digits` digits times a power of ten."""
    middle, radius, exponent = ball.mid_rad_10exp(int(digits) + 20)
    dropped = max(len(abs(middle).str()) - int(digits), 0)
    unit = fmpz(10) ** dropped
    lowest, nearest, highest = ((2 * (middle + shift) + unit) // (2 * unit) for shift in (-radius, 0, radius))
    return lowest == highest, nearest, exponent + dropped
