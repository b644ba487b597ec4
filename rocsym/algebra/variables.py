"""The bound variables of formulas, and names for them that no parameter has."""

from collections.abc import Iterable
from functools import cache
from itertools import chain, count
from zlib import crc32

import sympy as sp

from rocsym.algebra import safe

_SPARE_NAMES = "xtuvwyzs"


def dummy(name: str, purpose: str = "") -> sp.Dummy:
    """A bound variable that is the same in every process, so that equal formulas stay equal when pickled."""
    return sp.Dummy(name, dummy_index=crc32(f"{name} {purpose}".encode()))


X = dummy("x")
"""The variable in which every law states its density."""
MARKER, CASE_MARKER = dummy("X"), dummy("Y")
"""What the steps call a reading; where there are two, that of a control and that of a case."""
THRESHOLD, CUT_OFF = dummy("t", "any threshold"), dummy("c", "the best threshold")


def unused_name(preferred: Iterable[str], taken: set[str]) -> str:
    names = chain(preferred, _SPARE_NAMES, (f"x_{index}" for index in count(1)))
    return next(name for name in names if name not in taken)


def renaming(variables: Iterable[sp.Dummy], taken: set[str]) -> dict[sp.Dummy, sp.Dummy]:
    """New variables for those whose names are taken, by a parameter or by each other."""
    taken, renamed = set(taken), {}
    for variable in sorted(variables, key=lambda each: (each != X, each.name, each.dummy_index)):
        name = unused_name([variable.name], taken)
        taken.add(name)
        if name != variable.name:
            renamed[variable] = dummy(name, str(variable.dummy_index))
    return renamed


def renamed(whole: sp.Basic, names: dict[sp.Dummy, sp.Dummy]) -> sp.Basic:
    """With these variables exchanged, bound or not."""

    @cache
    def visit(expr: sp.Basic) -> sp.Basic:
        if safe.is_leaf(expr):
            return names.get(expr, expr)
        args = list(map(visit, expr.args))
        return expr if args == list(expr.args) else safe.build(expr, args)

    return visit(whole) if names else whole
