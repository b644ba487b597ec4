"""The record of a derivation."""

from dataclasses import dataclass

import sympy as sp

from rocsym.symbolic.conditions import Condition
from rocsym.symbolic.text import to_text


@dataclass(frozen=True, repr=False)
class Step:
    """One equation that a rule used.

    Attributes:
        rule: the name of the definition, substitution or identity.
        expr: the right-hand side.
        subject: the left-hand side; `None` stands for the quantity that is being derived.
        given: equations that the rule introduced, such as a change of variable.
        case: the case of the parameters in which the step was taken; empty if it holds in all.
    """

    rule: str
    expr: sp.Expr
    subject: sp.Expr | None = None
    given: tuple[tuple[sp.Expr, sp.Expr], ...] = ()
    case: tuple[Condition, ...] = ()

    def __repr__(self) -> str:
        given = "".join(f", {to_text(left)} = {to_text(right)}" for left, right in self.given)
        case = f" (if {', '.join(map(str, self.case))})" if self.case else ""
        subject = "" if self.subject is None else f"{to_text(self.subject)} = "
        return f"{self.rule}{given}{case}: {subject}{to_text(self.expr)}"
