"""Both tails of a gamma law at x = e^s, each to full relative accuracy, for shapes into the millions."""

from functools import lru_cache, reduce
from itertools import accumulate

from flint import acb, arb, arb_poly, ctx, fmpz

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN
from rocsym.numeric.functions import accurate
from rocsym.numeric.walk import is_infinite

LARGEST_ARB_SHAPE = 50  # above it, Arb's lower tail may be no number
Key = tuple[tuple[fmpz, fmpz], tuple[fmpz, fmpz]]


def key_of(ball: arb) -> Key:
    """A ball has no hash. `arb(*key)` gives it back."""
    return ball.mid().man_exp(), ball.rad().man_exp()


@lru_cache(maxsize=32)
def _series(shape: Key, count: int, bits: int, upper: bool) -> tuple[arb_poly, arb]:
    """The first coefficients, and the next: (a - 1)...(a - n) if `upper`, else 1/((a + 1)...(a + n))."""
    a = arb(*shape)
    steps = (a - n if upper else 1 / (a + n) for n in range(1, count + 1))
    *first, following = accumulate(steps, arb.__mul__, initial=arb(1))
    return arb_poly(first), following


def _term_count(a: arb, x: arb) -> int:
    """Enough terms for either series, rounded up so that its coefficients are used again."""
    near_mean = (2 * a.max(x) * ctx.prec).sqrt() + ctx.prec
    far_from_it = ctx.prec / abs(((a + 1) / x).log()) + 2
    return 1 << int(float((far_from_it if far_from_it < near_mean else near_mean).upper())).bit_length()


@accurate
def gamma_lower(a: arb, s: arb) -> arb:
    if is_infinite(s):
        return arb(int(s > 0))
    x = s.exp()
    if not (a > 0 and a.is_finite() and x.is_finite()):
        return NAN
    if x.mid() > (a + 1).mid():
        return 1 - gamma_upper(a, s)
    if a < LARGEST_ARB_SHAPE:
        return x.gamma_lower(a, regularized=1)
    count = _term_count(a, x.mid().max(a / 2**64))
    series, following = _series(key_of(a), count, ctx.prec, False)
    ratio = x / (a + count + 1)
    rest = following * x.abs_upper() ** count / (1 - ratio) if ratio < 1 else NAN
    return (a * s - x - (a + 1).lgamma()).exp() * (series(x) + arb(0, rest))


@accurate
def gamma_upper(a: arb, s: arb) -> arb:
    if is_infinite(s):
        return arb(int(s < 0))
    x = s.exp()
    if not (a > 0 and a.is_finite() and x.is_finite()):
        return NAN
    if not x.mid() > (a + 1).mid():
        return 1 - gamma_lower(a, s)
    count = _term_count(a + ctx.prec, x.mid()) if x > 100 * (a + ctx.prec) else _term_count(a, x.mid())
    if count < a or 50 * count < x:
        # Integration by parts leaves Γ(a - n, x), which is at most x^(a-n-1) e^-x/(1 - max(a - n - 1, 0)/x).
        series, following = _series(key_of(a), count, ctx.prec, True)
        ratio = (a - count - 1).max(0) / x
        rest = following / x**count / (1 - ratio) if ratio < 1 else NAN
        return ((a - 1) * s - x - a.lgamma()).exp() * (series(1 / x) + arb(0, rest.abs_upper()))
    # Arb's real version falls back on a slow quadrature where its series merely needs more bits.
    lost = x - a - a * (x / a).log()
    with work.precision(ctx.prec + (int(1.5 * float(lost)) if 0 < lost < ctx.prec else 0)):
        shapes = [a] if a.is_exact() else [a.lower(), a.upper()]  # it rises with the shape
        value = reduce(arb.union, (acb(x.mid()).gamma_upper(each, regularized=1).real for each in shapes))
    return value + arb(0, x.rad()) * ((a - 1) * x.log() - x - a.lgamma()).exp()
