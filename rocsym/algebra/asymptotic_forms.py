"""Special functions in simpler terms, where an argument goes to an end of its domain or a shape to 0 or ∞.

Each form is an identity, in which `Small` stands for something that tends to zero. What has no form declines.
"""

from collections.abc import Callable, Sequence

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_positive, is_zero
from rocsym.algebra.expansions import Small
from rocsym.algebra.reductions import reduce_once
from rocsym.algebra.variables import dummy
from rocsym.special import (
    BetaI,
    BetaIInverse,
    GammaP,
    GammaPInverse,
    GammaQ,
    GammaQInverse,
    MarcumP,
    MarcumQ,
    NormalCDF,
    NormalQuantile,
    Probability,
    StudentCDF,
    StudentQuantile,
)
from rocsym.special.base import Quantile, SymmetricQuantile

HALF = sp.S.Half
_Z = dummy("z", "of Stirling's series")

Limit = Callable[[sp.Expr], sp.Expr]


def _place(point: sp.Expr) -> sp.Expr:
    """The point, as a plain 0 or 1 if it is that in the current case."""
    return point if point.is_infinite else next((sp.S(n) for n in (0, 1) if is_zero(point - n)), point)


def at_extreme_argument(function: sp.Function, point: sp.Expr, depth: int) -> sp.Expr:
    """The function as its last argument tends to the point, with about `depth` terms after the first."""
    *shapes, z = function.args
    point = _place(point)

    def series(above: Sequence[sp.Expr], below: Sequence[sp.Expr], w: sp.Expr) -> sp.Expr:
        terms = [sp.S.One]
        for n in range(depth):
            terms.append(terms[-1] * w * sp.prod(a + n for a in above) / sp.prod(b + n for b in below))
        return sp.Add(*terms, w**depth * Small(z))

    if isinstance(function, sp.gamma | sp.loggamma | sp.polygamma):
        return _of_gamma(function, point, depth)
    if isinstance(function, Quantile):
        return _far_quantile(function, point)
    if isinstance(function, Probability) and point == function.ends()[1]:
        return 1 - function.complement()
    # The series are those of the DLMF, 7.12.1, 8.11.2, 8.7.1, 8.17.8, 10.40.1, 10.40.2 and 10.25.2.
    match function, point, shapes:
        case NormalCDF(), sp.S.NegativeInfinity, _:
            return -function.slope() / z * series([HALF], [], -2 / z**2)
        case GammaQ(), sp.oo, [a]:
            return -function.slope() * series([1 - a], [], -1 / z)
        case GammaP(), 0, [a]:
            return function.slope() * z / a * series([], [a + 1], z)
        case BetaI(), 0, [a, b]:
            return function.slope() * z * (1 - z) / a * series([a + b], [a + 1], z)
        case StudentCDF(), sp.S.NegativeInfinity, [df]:
            return BetaI(df / 2, HALF, df / (df + z**2)) / 2
        case sp.atan(), sp.oo | sp.S.NegativeInfinity, _:
            return sp.sign(point) * sp.pi / 2 - sp.atan(1 / z)
        case sp.asinh(), sp.oo | sp.S.NegativeInfinity, _:
            return sp.sign(point) * sp.log(sp.sign(point) * z + sp.sqrt(z**2 + 1))
        case sp.erf() | sp.erfc(), _, _:
            return reduce_once(function)
        case sp.besseli(), sp.oo, [a]:
            return sp.exp(z) / sp.sqrt(2 * sp.pi * z) * series([HALF - a, HALF + a], [sp.S.One], 1 / (2 * z))
        case sp.besselk(), sp.oo, [a]:
            return (
                sp.exp(-z) * sp.sqrt(sp.pi / (2 * z)) * series([HALF - a, HALF + a], [sp.S.One], -1 / (2 * z))
            )
        case sp.besseli(), 0, [a] if is_positive(a + 1):
            return (z / 2) ** a / safe.gamma(a + 1) * series([], [sp.S.One, a + 1], z**2 / 4)
    decline()


def _of_gamma(function: sp.Function, point: sp.Expr, depth: int) -> sp.Expr:
    """Γ, or ln Γ and its derivatives: by their recurrence at 0, and by Stirling's series (DLMF 5.11.1) at ∞."""
    *shapes, z = function.args
    if isinstance(function, sp.gamma):
        return sp.exp(sp.loggamma(z), evaluate=False) if point == sp.oo else decline()
    times = safe.whole_number(shapes[0] + 1) if shapes else 0
    if times is None or point not in (0, sp.oo):
        decline()
    if point == 0:
        return function.func(*shapes, z + 1) - safe.replace(sp.log(_Z).diff(_Z, times), {_Z: z})
    last = 2 * (depth // 2 + 1)
    corrections = (sp.bernoulli(n) / (n * (n - 1) * _Z ** (n - 1)) for n in range(2, last + 1, 2))
    stirling = sp.Add((_Z - HALF) * sp.log(_Z), -_Z, sp.log(2 * sp.pi) / 2, *corrections)
    return safe.replace(stirling.diff(_Z, times), {_Z: z}) + Small(z) / z ** (last + times)


def _far_quantile(function: Quantile, point: sp.Expr) -> sp.Expr:
    """The inverse of the leading term of a tail."""
    *shapes, p = function.args
    rarity = -sp.log(p)
    match function, point, shapes:
        case SymmetricQuantile(), 1, _:
            return -function.func(*shapes, 1 - p)
        case GammaPInverse() | GammaQInverse(), 1, [a]:
            return (GammaQInverse if isinstance(function, GammaPInverse) else GammaPInverse)(a, 1 - p)
        case BetaIInverse(), 1, _:
            return 1 - function.complement()
        case NormalQuantile(), 0, _:
            return -sp.sqrt(2 * rarity - sp.log(4 * sp.pi * rarity) + Small(p))
        case StudentQuantile(), 0, [df]:
            return -sp.sqrt(df) * sp.sqrt(1 / BetaIInverse(df / 2, HALF, 2 * p) - 1)
        case GammaQInverse(), 0, [a]:
            return rarity + (a - 1) * sp.log(rarity) - sp.log(safe.gamma(a)) + Small(p)
        case GammaPInverse(), 0, [a]:
            return safe.power(safe.gamma(a + 1) * p, 1 / a) * (1 + Small(p))
        case BetaIInverse(), 0, [a, b]:
            return safe.power(a * safe.beta(a, b) * p, 1 / a) * (1 + Small(p))
    decline()


def at_extreme_shape(function: sp.Function, limit: Limit) -> sp.Expr:
    """A probability or a quantile of a law that tends to another, as its shapes go to their `limit`."""
    if not isinstance(function, Probability | Quantile):
        decline()
    for shape in function.args[: 1 if isinstance(function, MarcumP | MarcumQ) else -1]:
        if not (is_positive(limit(shape)) or limit(1 / shape) == sp.oo):
            decline("a shape is not positive")
    if isinstance(function, Probability):
        return _limiting_probability(function, limit) + Small(*function.args)
    if _place(limit(function.args[-1])) in (0, 1):
        decline()
    *shapes, p = function.args
    small = Small(*function.args)
    match function, shapes, [_place(limit(shape)) for shape in shapes]:
        case GammaQInverse(), [a], _:
            return at_extreme_shape(GammaPInverse(a, 1 - p), limit)
        case GammaPInverse(), [a], [sp.oo]:
            return a + sp.sqrt(a) * (NormalQuantile(p) + small)
        case GammaPInverse(), [a], [0]:
            return safe.exp(sp.log(p) / a - sp.EulerGamma) * (1 + small)
        case BetaIInverse(), [a, b], [sp.oo, sp.oo]:
            return (a + sp.sqrt(a * b / (a + b)) * (NormalQuantile(p) + small)) / (a + b)
        case BetaIInverse(), [a, b], [first, sp.oo] if first != 0:
            return GammaPInverse(a, p) / b * (1 + small)
        case BetaIInverse(), _, [sp.oo, _]:
            return 1 - function.complement()
        case StudentQuantile(), _, [sp.oo]:
            return NormalQuantile(p) + small
    decline()


def _limiting_probability(function: Probability, limit: Limit) -> sp.Expr:
    """Distribution functions that tend to a continuous one do so uniformly (Pólya), so the argument may move too.

    A large shape gives the central limit theorem. As a shape a falls to 0, the a-th power of the variable tends to a
    uniform one.
    """
    *shapes, x = function.args
    match function, shapes, [_place(limit(shape)) for shape in shapes]:
        case GammaQ() | MarcumP(), _, _:
            return 1 - _limiting_probability(function.complement(), limit)
        case GammaP(), [a], [sp.oo]:
            return NormalCDF((x - a) / sp.sqrt(a))
        case GammaP(), [a], [0]:
            return sp.S.One if limit(x) == sp.oo else x**a
        case BetaI(), [a, b], [sp.oo, sp.oo]:
            return NormalCDF((x * (a + b) - a) / sp.sqrt(a * b / (a + b)))
        case BetaI(), [a, b], [_, sp.oo]:
            return GammaP(a, b * x / (1 - x))
        case BetaI(), [a, b], [0, second] if second != 0 or _place(limit(x)) != 1:
            return b / (a + b) * x**a
        case (BetaI(), _, [sp.oo, _]) | (BetaI(), _, [_, 0]):
            return 1 - function.complement()
        case StudentCDF(), _, [sp.oo]:
            return NormalCDF(x)
        case StudentCDF(), _, [0] if not limit(x).is_infinite:
            return HALF
        case MarcumQ(), [order, a], ends if any(end.is_infinite for end in ends):
            return NormalCDF((2 * order + a**2 - x**2) / (2 * sp.sqrt(order + a**2)))
        case MarcumQ(), [_, a], [0, _] if _place(limit(x)) != 0:
            return MarcumP(1, x, a)
    decline()
