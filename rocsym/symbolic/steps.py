"""The record of a derivation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from rocsym.symbolic.conditions import Condition
from rocsym.symbolic.text import to_text

DEFINITION, RESULT = "definition", "result"
"""The rules of the first and the last step of a quantity."""
BOOKKEEPING = ""
"""The rule of a step that holds no idea, such as moving a constant. It is never shown on its own."""
ON_A_BOUNDARY = "the same formula comes out"

Words = tuple[Any, ...]
"""Plain text, with formulas and laws in between."""


@dataclass(frozen=True, repr=False)
class Step:
    """One idea, with the equation that it gives.

    Attributes:
        rule: the idea as a clause, or the name of the definition or identity.
        expr: the right-hand side.
        subject: the left-hand side; `None` stands for the quantity that is being derived.
        given: equations that the rule introduced, such as a change of variable.
        case: the case of the parameters in which the step was taken; empty if it holds in all.
        through: what stands between the two sides, in a chain of equalities.
        sentence: the idea in full, if the rule is only its name.

    A rule or a sentence that ends in a space runs on into its equation.
    """

    rule: str
    expr: sp.Expr
    subject: sp.Expr | None = None
    given: tuple[tuple[sp.Expr, sp.Expr], ...] = ()
    case: tuple[Condition, ...] = ()
    through: tuple[sp.Expr, ...] = ()
    sentence: Words = ()

    @property
    def words(self) -> Words:
        given = (", with ", *listed(equations(self.given))) if self.given else ()
        return self.sentence or (self.rule, *given)

    @property
    def text(self) -> str:
        """The sentence, for a terminal."""
        words = (to_text(each) if isinstance(each, sp.Basic) else str(each) for each in self.words)
        return "".join(words).rstrip(", ")

    def __repr__(self) -> str:
        case = f" (if {', '.join(map(str, self.case))})" if self.case else ""
        sides = [each for each in (self.subject, *self.through, self.expr) if each is not None]
        return f"{self.text}{case}: {' = '.join(map(to_text, sides))}"


def saying(template: str, *parts: Any) -> Words:
    """The template with a part at each {}. A part may be words itself."""
    pairs = zip(template.split("{}"), [*parts, ""], strict=True)
    words = (word for text, part in pairs for word in (text, *(part if type(part) is tuple else [part])))
    return tuple(word for word in words if not isinstance(word, str) or word)


def definition(expr: sp.Expr, template: str = "", *parts: Any) -> Step:
    return Step(DEFINITION, expr, sentence=saying(template, *parts))


def equation(left: sp.Expr, right: sp.Expr) -> sp.Basic:
    return sp.Eq(left, right, evaluate=False)


def equations(pairs: Iterable[tuple[sp.Expr, sp.Expr]]) -> list[sp.Basic]:
    return [equation(*pair) for pair in pairs]


def listed(items: Sequence[Any], last: str = " and ") -> Words:
    """a, b and c. An item may be words itself."""
    return saying(last.join(filter(None, [", ".join(["{}"] * (len(items) - 1)), "{}" * bool(items)])), *items)


def quantities(steps: Iterable[Step]) -> Iterator[tuple[Step, ...]]:
    """The steps of each quantity on the way, up to its result."""
    part: list[Step] = []
    for step in steps:
        part.append(step)
        if step.rule == RESULT:
            yield tuple(part)
            part = []
