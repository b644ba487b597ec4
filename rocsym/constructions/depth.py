"""How deep the integrals in a law may be nested.

The density, the masses and the tails of a law may hold integrals or infinite sums side by side, but none within
another. A measure then adds one more. A double integral takes seconds for 15 digits, and a triple one would take hours.
An integral that does not vary, such as a normalising constant, is worked out once and does not count.
"""

from collections.abc import Set

import sympy as sp

from rocsym.algebra.cases import Declined, explore
from rocsym.algebra.variables import X
from rocsym.distributions.base import Distribution
from rocsym.distributions.parts import K, Parts
from rocsym.errors import DerivationError

MOST_NESTED = 1


def depth(expr: sp.Basic, varying: Set[sp.Symbol]) -> int:
    """How many integrals and sums lie within each other, of those that change with these variables."""
    if not expr.has(sp.Integral, sp.Sum) or not expr.free_symbols & varying:
        return 0
    if isinstance(expr, sp.Integral | sp.Sum):
        return 1 + depth(expr.function, {*varying, *expr.variables})
    return max(depth(arg, varying) for arg in expr.args)


def _formulas(parts: Parts) -> list[sp.Expr]:
    runs = *parts.runs, *(each.run for each in parts.mapped)
    pieces = (piece for _, smooth in parts.densities for piece in smooth.pieces())
    return [*(run.mass(K) for run in runs), *(piece.density for piece in pieces)]


def is_open(parts: Parts) -> bool:
    """Whether a density, or the masses of a lattice, are integrals or sums."""
    return any(depth(formula, {X, K}) for formula in _formulas(parts))


def require_shallow(name: object, *formulas: sp.Expr) -> None:
    """Refuse the law of this name if one of its formulas, in `X` or `K`, is too deep."""
    if any(depth(formula, {X, K}) > MOST_NESTED for formula in formulas):
        raise DerivationError(
            f"{name} needs an integral or a sum within another, and a law may hold them only {MOST_NESTED} deep; "
            "replace one of its laws by one that gives a closed form, such as a normal or a Mixture of a few"
        )


def shallow(law: Distribution) -> Distribution:
    """The law, unless it is too deep in some case. A construction calls this on the law that it returns."""
    try:
        explore(lambda: require_shallow(law, *_formulas(law.parts())), law.conditions)
    except Declined as declined:
        raise DerivationError(f"could not derive {law}, since {str(declined) or 'no rule applies'}") from None
    return law
