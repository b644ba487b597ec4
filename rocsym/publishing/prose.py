"""Sentences and equations, gathered into paragraphs and displays. An abbreviation is defined where it is first used."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy as sp

from rocsym.algebra.sums import size
from rocsym.publishing.blocks import Block, Equation, Paragraph, Span
from rocsym.result import Result
from rocsym.result.abbreviations import Definitions
from rocsym.result.typeset import in_letters
from rocsym.symbolic.steps import Words, equation, equations, listed

_LONGEST_DEFINED_IN_A_LINE = 16


class Abbreviations:
    """The user's, and the names of parts that repeat. There are none at all if `let` is None."""

    def __init__(self, let: Mapping[str, sp.Expr] | None) -> None:
        self.let = let
        self._names: Definitions = {}
        self._defined: set[sp.Symbol] = set()

    def forget(self) -> None:
        """For a new model, in which the letters are free again."""
        self._names, self._defined = {}, set()

    def plan(self, result: Result) -> None:
        """Name what this result repeats, so that the steps on the way use those names too."""
        self._names |= in_letters(result, self.let, self._names)[1]

    def short(self, result: Result, side: sp.Expr | None = None) -> tuple[sp.Expr, Definitions]:
        """The result, or a side of one of its steps; and the abbreviations that it is the first to use."""
        expr, new = in_letters(result, self.let, self._names, side)
        self._names |= new
        needed, first = set(expr.free_symbols), {}
        for name, value in reversed(self._names.items()):
            if name in needed - self._defined:
                first[name], needed = value, needed | value.free_symbols
        self._defined |= first.keys()
        return expr, dict(reversed(first.items()))


class Prose:
    """The text of one result. Its `lead` is the first words, which stand out."""

    def __init__(self, abbreviations: Abbreviations, result: Result, lead: str = "") -> None:
        self.result, self._abbreviations, self._lead = result, abbreviations, lead
        self._blocks: list[Block] = []
        self._spans: list[Span] = []
        self._is_open = False
        abbreviations.plan(result)

    def open(self, *spans: Span, anew: bool = False) -> None:
        """The first words of the next sentence."""
        self.say(*spans, anew=anew)
        self._is_open = True

    def say(self, first: Span, *rest: Span, anew: bool = False) -> None:
        """A sentence, or its words up to a display; in a paragraph of its own if `anew`."""
        if anew:
            self._flush()
        if not self._is_open:
            self._spans += [" "] * bool(self._spans)
            first = first[:1].upper() + first[1:] if isinstance(first, str) else first
        self._is_open = False
        for span in (first, *rest):
            new: Definitions = {}
            self._spans += [self._short(span, new), *((" (where ", *_listed(new), ")") if new else ())]

    def show(self, shown: Equation, is_result: bool = False) -> None:
        new: Definitions = {}
        shown = self._short(shown, new, is_result)
        self._flush()
        self._blocks.append(replace(shown, end="," if new else "."))
        if new and all(size(value) <= _LONGEST_DEFINED_IN_A_LINE for value in new.values()):
            self._spans = ["where ", *_listed(new), "."]
        elif new:
            *others, last = (Equation(name, value, end=",") for name, value in new.items())
            self._blocks += [Paragraph("where"), *others, replace(last, end=".")]

    def finished(self) -> list[Block]:
        self._flush()
        return self._blocks

    def _flush(self) -> None:
        if self._spans:
            self._blocks.append(Paragraph(tuple(self._spans), self._lead))
            self._spans, self._lead = [], ""

    def _short(self, span: Any, new: Definitions, is_result: bool = False) -> Any:
        def short(side: sp.Expr | None) -> sp.Expr:
            expr, first = self._abbreviations.short(self.result, side)
            new.update(first)
            return expr

        if isinstance(span, Equation):
            return replace(
                span, through=tuple(map(short, span.through)), expr=short(None if is_result else span.expr)
            )
        return equation(span.lhs, short(span.rhs)) if isinstance(span, sp.Eq) else span


def _listed(definitions: Definitions) -> Words:
    return listed(equations(definitions.items()))
