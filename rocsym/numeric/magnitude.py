"""A bound on the size of a formula while each of its symbols lies between 0 and 1, by interval arithmetic."""

import sympy as sp
from flint import arb

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.bounds import Ranges, Slopes
from rocsym.numeric.graph import variable
from rocsym.numeric.translate import Translation


def bound_on_unit_cube(formula: sp.Expr) -> sp.Integer | None:
    """A whole number that the formula never exceeds in size, or None if none is found.

    >>> u, v = sp.symbols("u v")
    >>> bound_on_unit_cube(sp.exp(u) * v), bound_on_unit_cube(v / u)
    (3, None)
    """
    nodes = {symbol: variable() for symbol in formula.free_symbols}
    with work.working(may_estimate=False):
        ranges = Ranges(Slopes(variable()), arb(0), arb(1), dict.fromkeys(nodes.values(), arb(0.5, 0.5)))
        ranges.values.update(dict.fromkeys(nodes.values(), ranges.whole))
        try:
            size = ranges(Translation(nodes)(formula)).magnitude()
        except (PrecisionError, work.Unresolved):
            return None
        return sp.Integer(int(size.ceil().unique_fmpz())) if size < 2**50 else None
