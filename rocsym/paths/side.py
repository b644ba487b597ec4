"""One straight part of a ROC curve, which a randomised test runs through."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from rocsym.groups import CASES, Group


class Side(NamedTuple):
    """The rates at its start, and what each of them gains."""

    fpr: sp.Expr
    tpr: sp.Expr
    across: sp.Expr
    up: sp.Expr

    @classmethod
    def between(cls, start: Sequence[sp.Expr], stop: Sequence[sp.Expr]) -> "Side":
        return cls(start[0], start[1], stop[0] - start[0], stop[1] - start[1])

    @property
    def end(self) -> tuple[sp.Expr, sp.Expr]:
        return self.fpr + self.across, self.tpr + self.up

    def gain(self, group: Group) -> sp.Expr:
        return self.up if group is CASES else self.across

    def height(self, q: sp.Expr) -> sp.Expr:
        return self.tpr + (self.up and self.up * (q - self.fpr) / self.across)

    def area_until(self, q: sp.Expr) -> sp.Expr:
        return (q - self.fpr) * (self.tpr + self.height(q)) / 2

    def meet_antidiagonal(self) -> sp.Expr:
        return self.fpr + self.across * (1 - self.fpr - self.tpr) / (self.across + self.up)
