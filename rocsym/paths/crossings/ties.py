"""Corners and heights that no digit tells apart. They are taken to be equal, and the comparison is then no proof."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import sympy as sp

from rocsym.algebra.cases import signs
from rocsym.symbolic.conditions import POSITIVE

_assumed: ContextVar[list[sp.Expr]] = ContextVar("rocsym_ties")


@contextmanager
def assumed_ties() -> Iterator[list[sp.Expr]]:
    """Collects the differences that `exceeds` could not decide."""
    token = _assumed.set([])
    try:
        yield _assumed.get()
    finally:
        _assumed.reset(token)


def exceeds(first: sp.Expr, second: sp.Expr) -> bool:
    """Whether the first number is proved to be the larger."""
    possible = signs(first - second)
    if possible > POSITIVE:
        _assumed.get().append(first - second)
    return possible == POSITIVE
