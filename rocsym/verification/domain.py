"""The shape of a result's domain: what each symbol may be, and where the formula changes."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.origin import laws_of
from rocsym.codegen.program import holds
from rocsym.codegen.source import compile_term
from rocsym.errors import RocsymError
from rocsym.numeric import numeric_sign
from rocsym.result import Result
from rocsym.symbolic.conditions import AnyOf, Condition
from rocsym.symbolic.terms import Term
from rocsym.verification.oracle import Point

MODERATE = 1e3
_MOST_BOUNDARIES = 24


class Axis(NamedTuple):
    """What one symbol may be, apart from the others."""

    signs: tuple[int, ...]
    is_whole: bool
    is_probability: bool
    is_parameter: bool  # of a law; otherwise it is an argument, such as a threshold

    def draw(self, generator: random.Random, style: int, spread: float) -> float:
        """A moderate value: with three digits, in eighths, or whole, by `style`."""
        side = generator.choice(self.signs)
        if self.is_whole:
            return side * generator.randint(1, round(12 * spread))
        if self.is_probability:
            return generator.randint(20, 980) / 1000 if style == 0 else generator.randint(1, 7) / 8
        size = 1.5 * (4 * spread) ** generator.uniform(-1, 1)
        steps = 8 if style == 1 else 1
        return side * (float(f"{size:.3g}") if style == 0 else max(round(size * steps), 1) / steps)


class Boundary(NamedTuple):
    """Where `gap` is zero, the domain ends or the formula changes."""

    gap: sp.Expr
    gauge: Callable[..., Any]  # the gap in floating point, for the search
    is_edge: bool

    def passes_through(self, point: Point) -> bool:
        values = {each: safe.hold_awkward(sp.Rational(point[each.name])) for each in self.gap.free_symbols}
        return numeric_sign(safe.replace(self.gap, values)) == 0


class Domain:
    """Answers in floating point, which is enough to choose points. The oracle has the last word."""

    def __init__(self, result: Result) -> None:
        facts, symbols = Facts().given(result.conditions), sorted(result.symbols, key=str)
        laws = laws_of(result)
        parameters = set().union(*(law.free_symbols for law in laws)) if laws else result.symbols
        whole = {each.expr for each in result.conditions if isinstance(each, Condition) and each.integer}
        self.axes = {
            symbol.name: Axis(
                tuple(side for side in (1, -1) if side in facts.signs(symbol)) or (0,),
                symbol in whole or bool(symbol.is_integer),
                -1 not in facts.signs(symbol) | facts.signs(1 - symbol),
                symbol in parameters,
            )
            for symbol in symbols
        }
        self._identifiers = {name: f"x{index}" for index, name in enumerate(self.axes)}
        self._views = Lowering(self._identifiers)
        self._tests = []
        for condition in result.conditions:
            with suppress(RocsymError):
                if (test := holds(self._views, condition)) is not None:
                    self._tests.append(self._compiled(test))
        self.boundaries: list[Boundary] = []
        edges = [
            option.expr
            for each in result.conditions
            for option in (each.options if isinstance(each, AnyOf) else [each])
            if isinstance(option, Condition) and len(option.signs) < 3
        ]
        kinks = _kinks(result.expr)
        for gap, is_edge in [*((gap, True) for gap in edges), *((gap, False) for gap in kinks)]:
            is_new = all(gap not in (known.gap, -known.gap) for known in self.boundaries)
            if is_new and gap.free_symbols and gap.free_symbols <= result.symbols:
                with suppress(RocsymError):
                    self.boundaries.append(Boundary(gap, self.gauge(gap), is_edge))
            if len(self.boundaries) == _MOST_BOUNDARIES + len(edges):
                break

    def _compiled(self, term: Term) -> Callable[..., Any]:
        function = compile_term(term, [*self._identifiers.values()])
        return lambda point: function(*(point[name] for name in self.axes))

    def gauge(self, expr: sp.Expr) -> Callable[..., Any]:
        """The expression as a function of a point, whose coordinates may be arrays."""
        return self._compiled(self._views.value(expr))

    def allows(self, point: Point) -> bool:
        return all(test(point) for test in self._tests)

    def is_moderate(self, point: Point, largest: float = MODERATE) -> bool:
        """Whether no coordinate is very large, or very near an end of its range."""
        sizes = [
            min(x, 1 - x) if self.axes[name].is_probability else abs(x) or 1 for name, x in point.items()
        ]
        return all(1 / MODERATE <= size <= largest for size in sizes)

    def branch(self, point: Point) -> tuple[float, ...]:
        """On which side of each boundary the point lies."""
        return tuple(int(gap > 0) - int(gap < 0) for gap in (each.gauge(point) for each in self.boundaries))


def _kinks(expr: sp.Expr) -> Iterator[sp.Expr]:
    for part in sp.preorder_traversal(expr):
        if isinstance(part, Relational) and not part.has(sp.floor, sp.ceiling, sp.oo, -sp.oo):
            yield part.lhs - part.rhs
        elif isinstance(part, sp.Abs | sp.sign):
            yield part.args[0]
        elif isinstance(part, sp.Min | sp.Max):
            yield part.args[0] - part.args[1]
