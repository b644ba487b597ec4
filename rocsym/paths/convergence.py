"""Whether the integral of an unbounded function along a curve exists.

Quadrature and summation see only where the mass is, and a pole or a divergence may lie far beyond. So algebra must show
that the function is real and finite inside the square, and that the integral converges at its edges: either by the
tails of each integral in the formula, or by comparison with the extreme curves between which this one lies.
"""

from collections.abc import Callable, Iterator

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import attempt, between, decline, known
from rocsym.algebra.domains import Requirement, requirements
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Singular
from rocsym.errors import ConditionError, DerivationError
from rocsym.groups import CONTROLS
from rocsym.numeric.magnitude import bound_on_unit_cube
from rocsym.paths.integrand import FPR, RATES, TPR, Integrand
from rocsym.symbolic.conditions import NONNEGATIVE
from rocsym.symbolic.discrete import Data, LongSum
from rocsym.symbolic.implicit import Root

_ZERO, _ONE = sp.S.Zero, sp.S.One
_BETWEEN = sp.Rational(5, 13)  # a share at which a user's function is unlikely to vanish


def if_it_exists(value: sp.Expr, integrand: Integrand, concavity: Callable[[], bool]) -> sp.Expr:
    """The value that a path found, or ±∞, or an error. One with symbols is checked when they get values."""
    if value.is_infinite:
        return _infinite(integrand)
    if value.free_symbols or not value.has(sp.Integral, sp.Sum, Data):
        return value
    is_concave = concavity()
    with between(FPR, _ZERO, _ONE), between(TPR, FPR if is_concave else _ZERO, _ONE):
        for need in _requirements(integrand.formula):
            if not any(known(each.expr, each.signs) for each in need):
                raise DerivationError(
                    f"the integrand may have a pole on the curve, or not be real: it needs {need[0]}"
                )
    if always_converges(integrand, is_concave):
        return value
    if (converges := attempt(_all_converge, value)) is None:
        raise DerivationError(
            "the integrand is unbounded, and its integral could not be shown to converge at the ends of this curve"
        )
    return value if converges else _infinite(integrand)


def always_converges(integrand: Integrand, is_concave: bool = False) -> bool:
    """Whether the integral is shown to converge at the ends of every curve, or of every concave one."""
    extremes = _extremes(integrand, is_concave)
    return _is_separable(integrand) and all(
        attempt(_converges, each, integrand.own_rate, _ZERO, _ONE) for each in extremes
    )


def _infinite(integrand: Integrand) -> sp.Expr:
    """One infinite part decides only if no other can have the opposite sign."""
    with between(FPR, _ZERO, _ONE), between(TPR, _ZERO, _ONE):
        unbounded = sp.Add(*(term for term in sp.Add.make_args(integrand.formula) if term.has(*RATES)))
        for side in (1, -1):
            if known(side * unbounded, NONNEGATIVE):
                return side * sp.oo
    raise ConditionError("the integral diverges")


def _requirements(formula: sp.Expr) -> Iterator[Requirement]:
    pieces = (piece for cases in formula.atoms(sp.Piecewise) for piece, _ in cases.args)
    needs = (need for part in (formula, *pieces) for need in requirements(part) if need[0].expr.has(*RATES))
    return (
        need
        for need in needs
        if not any(each.expr.is_Number and known(each.expr, each.signs) for each in need)
    )


def _is_separable(integrand: Integrand) -> bool:
    """Whether each pole is in one rate alone, so that the function is largest on an extreme curve."""
    poles = (need[0].expr for need in _requirements(integrand.formula) if 0 not in need[0].signs)
    return all(
        len(factor.free_symbols) < 2 or bound_on_unit_cube(1 / factor) is not None
        for pole in poles
        for factor in sp.Mul.make_args(factored(pole))
    )


def _extremes(integrand: Integrand, is_concave: bool) -> Iterator[sp.Expr]:
    """The function on the perfect curve, on the diagonal or else the worst curve, and between the two."""
    own, perfect = integrand.own_rate, sp.S(int(integrand.against is CONTROLS))
    worst = own if is_concave else 1 - perfect
    for other in (perfect, worst, perfect + _BETWEEN * (worst - perfect)):
        try:
            yield integrand(*(own, other)[:: 1 if integrand.against is CONTROLS else -1])
        except (ConditionError, Singular):
            yield sp.oo


def _converges(function: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> bool:
    if function.has(sp.Integral, Root):
        decline()
    with between(x, low, high):
        return not function.has(sp.oo, -sp.oo, sp.zoo) and all(
            end.converges(_ONE, safe.hold_awkward(function)) for end in ends(x, low, high)
        )


def _all_converge(value: sp.Expr) -> bool:
    """It declines unless the value is made of plain integrals."""
    if isinstance(value, sp.Integral):
        return _converges(value.function, *value.limits[0]) if len(value.limits) == 1 else decline()
    is_folded = isinstance(value, LongSum) and value.function is sp.Add
    if isinstance(value, sp.Sum | Data) and not is_folded:
        decline()
    return False not in [_all_converge(part) for part in (value.data if is_folded else value.args)]
