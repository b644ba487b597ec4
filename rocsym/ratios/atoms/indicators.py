"""The masses above a level of the likelihood ratio as sums of indicators, for symbols that leave the level set open."""

from collections.abc import Sequence

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_at_most, is_positive
from rocsym.distributions.parts import K
from rocsym.groups import Group
from rocsym.ratios.atoms.levels import Block
from rocsym.symbolic.discrete import Sum


def if_positive(value: sp.Expr, excess: sp.Expr, inclusive: bool = False) -> sp.Expr:
    """The value where the excess is positive, or also 0 if `inclusive`; elsewhere 0."""
    if not excess.free_symbols:
        return value if (is_at_most(sp.S.Zero, excess) if inclusive else is_positive(excess)) else sp.S.Zero
    holds = (sp.Ge if inclusive else sp.Gt)(safe.release(excess), 0, evaluate=False)
    return sp.Piecewise((value, holds), (0, True), evaluate=False) if value != 0 else value


def by_indicators(
    blocks: Sequence[Block], ratio: sp.Expr, inclusive: bool = False
) -> tuple[sp.Expr, sp.Expr]:
    """The masses of the controls and the cases where the likelihood ratio exceeds a finite value."""
    totals = [sp.S.Zero, sp.S.Zero]
    for block in blocks:
        masses = [
            block.masses[group] + sp.Add(*(run.mass(K) for run in block.runs[group])) for group in Group
        ]
        for group in Group:
            term = if_positive(masses[group], masses[1] - ratio * masses[0], inclusive)
            totals[group] += (
                Sum(term, (K, block.first, block.last)) if any(block.runs) and term != 0 else term
            )
    return totals[0], totals[1]
