"""Rules for pairs in which a law has atoms."""

import sympy as sp

from rocsym.distributions.base import Law
from rocsym.rules.sweep import Order, Sweep


def sweep(controls: Law, cases: Law, order: Order) -> Sweep:
    raise NotImplementedError


def kl(p: Law, q: Law, closed: bool) -> sp.Expr:
    raise NotImplementedError


def guide(weighing: Law, other: Law, variable: sp.Symbol) -> object:
    return None
