"""Values of Meijer's G that have a plainer name. Formulas: DLMF 10.32.13, 13.4.17, 15.6.7, 16.17.2."""

from collections import Counter

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.powers import real_power, square_root
from rocsym.algebra.substitution import Values, put
from rocsym.special import TricomiU
from rocsym.special.meijer import meijerg
from rocsym.symbolic.conditions import POSITIVE

Row = list[sp.Expr]


def g_function(left: Row, right: Row, under_left: Row, under_right: Row, z: sp.Expr) -> sp.Expr:
    """The G whose integrand is z^(-t) ∏Γ(left + t) ∏Γ(right - t) / (∏Γ(under_left + t) ∏Γ(under_right - t)).

    Equal factors cancel. Of G at z and its mirror image at 1/z, it is the one with no more a's than b's.
    """
    if len(left) + len(under_right) < len(right) + len(under_left):
        return g_function(right, left, under_right, under_left, 1 / z)
    an, bq = ([1 - each for each in row] for row in (_less(right, under_right), _less(under_right, right)))
    return meijerg(an, _less(under_left, left), _less(left, under_left), bq, z)


def _less(row: Row, other: Row) -> Row:
    return [*(Counter(row) - Counter(other)).elements()]


def _gammas(row: Row, shift: sp.Expr) -> sp.Expr:
    """∏Γ(row + shift), with Legendre's formula for two that are 1/2 apart."""
    for low in row:
        if (high := low + sp.S.Half) in row:
            twice, rest = 2 * (low + shift), _gammas(_less(row, [low, high]), shift)
            return safe.power(2, 1 - twice) * sp.sqrt(sp.pi) * safe.gamma(twice) * rest
    return sp.Mul(*(safe.gamma(each + shift) for each in row))


def may_be_plainer(g: sp.meijerg, values: Values) -> bool:
    """Whether other rules may apply: the argument becomes 1, or a parameter gets a formula or a small half."""
    given = (values[each] for each in sp.Tuple(*g.args[:2]).free_symbols & values.keys())
    is_special = (each.free_symbols or ((2 * each).is_Integer and abs(each) < 10) for each in given)
    return any(is_special) or put(g.argument, values) == 1


def plainer_than_g(a: sp.Tuple, b: sp.Tuple, z: sp.Expr) -> sp.Expr | None:
    rows = [*b[0]], [1 - each for each in a[0]], [*a[1]], [1 - each for each in b[1]]
    left, right, under_left, under_right = rows
    if not all(known(each, POSITIVE) for each in (z, *(low + high for low in left for high in right))):
        return None
    if {*left} & {*under_left} or {*right} & {*under_right}:
        return g_function(*rows, z)
    return _by_left_poles(*rows, z) or _by_left_poles(right, left, under_right, under_left, 1 / z)


def _by_left_poles(left: Row, right: Row, under_left: Row, under: Row, z: sp.Expr) -> sp.Expr | None:
    def residue(b: sp.Expr) -> sp.Expr:
        return real_power(z, b) * _gammas(right, b) / _gammas(under, b)

    def series(b: sp.Expr, *more: sp.Expr) -> sp.Expr:
        upper, lower = [a + b for a in right], [a + b for a in under]
        return residue(b) * sp.hyper([*upper, *more], [*lower, *(a + 1 for a in more)], -z)

    has_series = len(right) <= len(under) + 1 and all(known(a + b, POSITIVE) for a in under for b in left)
    match left, under_left, right:
        case [b, c], [], [] if not under:
            return 2 * real_power(z, (b + c) / 2) * sp.besselk(b - c, 2 * square_root(z))
        case [b, c], [], [a] if not under:
            return residue(b) * _gammas(right, c) * TricomiU(a + b, 1 + b - c, z)
        case [b, c], [], [a, d] if not under:
            gauss = sp.hyper([a + b, d + b], [a + b + c + d], 1 - z)
            return residue(b) * _gammas(right, c) / safe.gamma(a + b + c + d) * gauss
        case [b], [], _ if has_series:
            return series(b)
        case [_, _], [d], _ if has_series and d - 1 in left:  # Γ(d - 1 + t)/Γ(d + t) has a single pole
            if known(gap := sum(left) - 2 * (d - 1), POSITIVE):
                return safe.gamma(gap) * residue(d - 1) - series(d - 1 + gap, gap) / gap
    return None
