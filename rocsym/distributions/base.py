"""What every law offers, and what a continuous law must state."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Self

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    ask,
    attempt,
    between,
    explore,
    facts,
    gap,
    is_at_most,
    is_below,
    known_equal,
    note,
)
from rocsym.algebra.facts import Facts
from rocsym.algebra.inversion import invert
from rocsym.algebra.substitution import Values, may_meet, pieces_of, restricted, substitute_conditions
from rocsym.algebra.variables import X
from rocsym.distributions.pieces import Piece, piece_around
from rocsym.errors import ParameterError
from rocsym.result import Recipe, Result, derive, read_argument, read_values
from rocsym.result.assembly import by_cases
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition, Conditions, merged
from rocsym.symbolic.text import to_text


def read_probability(value: object, name: str) -> tuple[sp.Expr, Conditions]:
    """A value in [0, 1], and the conditions that keep it there."""
    expr, conditions = read_argument(value, name)
    bounds = (Condition(expr, NONNEGATIVE), Condition(1 - expr, NONNEGATIVE))
    if not all(may_meet(bound, Facts().given(conditions)) for bound in bounds):
        raise ParameterError(f"{name} must lie between 0 and 1, not at {to_text(expr)}")
    return expr, merged(conditions, bounds)


def strictly_inside(probability: sp.Expr) -> Conditions:
    """For a symbolic probability: formulas are derived inside (0, 1), and hold at the ends as limits."""
    return merged([Condition(probability, POSITIVE), Condition(1 - probability, POSITIVE)])


class Law(ABC):
    """Anything that can be the controls or the cases of a test."""

    conditions: Conditions

    @property
    def markers(self) -> int:
        """How many numbers an observation has."""
        return 1

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set().union(*(condition.free_symbols for condition in self.conditions))

    def subs(self, mapping: object = None, /, **by_name: object) -> Self:
        """The law at other values of its symbols."""
        values = read_values(self.free_symbols, mapping, by_name)
        substitute_conditions(self.conditions, values)
        return self.at(values)

    def at(self, values: Values) -> Self:
        """Like `substituted`, and with every condition that is left, also those that the parameters came with."""
        own = restricted(values, self.free_symbols)
        law = self.substituted(values)
        if own.keys() == self.free_symbols and not any(own.conditions.values()):
            return law
        conditions = merged(law.conditions, substitute_conditions(self.conditions, own))
        if conditions != law.conditions:
            law = copy(law)
            vars(law)["conditions"] = conditions
        return law

    @abstractmethod
    def substituted(self, values: Values) -> Self:
        """Like `subs`, for exact values that are known to meet the conditions."""


class Distribution(Law):
    """The law of one real marker. The methods that end in `_at` work within a case of a derivation."""

    def pdf(self, x: object) -> Result:
        """The density at x; 0 outside the support."""
        return self._function("density_at", *read_argument(x, "x", infinite=True))

    def cdf(self, x: object) -> Result:
        """P(X ≤ x)."""
        return self._function("cdf_at", *read_argument(x, "x", infinite=True))

    def sf(self, x: object) -> Result:
        """P(X > x), without the cancellation of 1 - cdf."""
        return self._function("sf_at", *read_argument(x, "x", infinite=True))

    def strictly_below(self, x: object) -> Result:
        """P(X < x)."""
        return self.cdf(x)

    def quantile(self, p: object) -> Result:
        """The least x with P(X ≤ x) ≥ p; at 0, the lower end of the support."""
        return self._function("quantile_at", *read_probability(p, "p"))

    @property
    def support(self) -> sp.Set:
        """The closed set on which the law lives."""
        low, high = (
            by_cases(partial(self.quantile_at, p), self.conditions).expr for p in (sp.S.Zero, sp.S.One)
        )
        return sp.Interval(low, high)

    def _function(
        self, method: str, point: sp.Expr, conditions: Conditions = (), closed: bool = True
    ) -> Result:
        interior = strictly_inside(point) if method == "quantile_at" else ()
        return derive(
            lambda: note(f"the law {self}", getattr(self, method)(safe.hold_awkward(pieces_of(point, {})))),
            merged(self.conditions, conditions),
            Recipe(_function_again, (self, method, point)),
            interior=interior,
            focus=point,
        )

    def cdf_at(self, point: sp.Expr) -> sp.Expr:
        return self.tail_at(point, upper=False)

    def sf_at(self, point: sp.Expr) -> sp.Expr:
        return self.tail_at(point, upper=True)

    @abstractmethod
    def density_at(self, point: sp.Expr) -> sp.Expr: ...

    @abstractmethod
    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        """P(X > point) if `upper`, else P(X ≤ point)."""

    @abstractmethod
    def quantile_at(self, p: sp.Expr) -> sp.Expr: ...


def _function_again(law: Distribution, method: str, point: sp.Expr, closed: bool) -> Result:
    public = {"density_at": law.pdf, "cdf_at": law.cdf, "sf_at": law.sf, "quantile_at": law.quantile}
    return public[method](point)


class Continuous(Distribution):
    """A law with a density. It states its pieces, and all else follows from them."""

    @abstractmethod
    def pieces(self) -> list[Piece]:
        """From left to right, in the current case. Their distribution functions may be left out."""

    def as_image(self) -> tuple["Continuous", sp.Expr]:
        """A law and a function of `X` that turns it into this one."""
        return self, X

    def pieces_with_tails(self) -> list[Piece]:
        """The pieces with their distribution functions, for a law that has to work those out."""
        return self.pieces()

    @property
    def support(self) -> sp.Set:
        cases = [case.value for case in explore(self.pieces, self.conditions) if case.value]
        if len(cases) > 1 or all(
            known_equal(a.high, b.low) for a, b in zip(cases[0], cases[0][1:], strict=False)
        ):
            ends = (lambda: self.pieces()[0].low, lambda: self.pieces()[-1].high)
            return sp.Interval(*(by_cases(end, self.conditions).expr for end in ends))
        return sp.Union(
            *(sp.Interval(safe.release(piece.low), safe.release(piece.high)) for piece in cases[0])
        )

    def density_at(self, point: sp.Expr) -> sp.Expr:
        pieces = self.pieces()
        if point.is_infinite:
            return sp.S.Zero

        def limit(piece: Piece, end: sp.Expr) -> sp.Expr:
            with between(X, piece.low, piece.high):
                return Approach(X, end, 1 if end == piece.low else -1).limit(piece.density)

        def is_before(end: sp.Expr) -> bool:
            # Both ends belong to the support, unless the density dies there, where its formula may be 0/0.
            first, last = pieces[0], pieces[-1]
            if end != first.low and end != last.high:
                return is_below(point, end)
            cases = attempt(explore, partial(limit, first if end == first.low else last, end), facts())
            dies = cases is not None and all(case.value == 0 for case in cases)
            return (is_at_most if dies == (end == first.low) else is_below)(point, end)

        piece = piece_around(pieces, is_before)
        for end in (piece.low, piece.high):
            if known_equal(point, end) and piece.density != 0:
                return limit(piece, end)
        return safe.replace(piece.density, {X: point})

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        pieces = self.pieces_with_tails()
        # Each end goes to the side where the function is constant, since a formula may be singular there.
        piece = piece_around(
            pieces, lambda end: (is_below if end == pieces[-1].high else is_at_most)(point, end)
        )
        ends = [end for end in (piece.low, piece.high) if known_equal(point, end)]
        return piece.tail_at(ends[0] if ends else point, upper)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        return self.threshold_at(p, upper=False)

    def threshold_at(self, mass: sp.Expr, upper: bool, inward: bool = False) -> sp.Expr:
        """The point with this mass above it, or below it.

        Where a gap in the support leaves a choice, it is the outer one, unless `inward` is set.
        """
        pieces = self.pieces_with_tails()[:: -1 if upper else 1]
        for piece in pieces:
            near, far = (piece.high, piece.low) if upper else (piece.low, piece.high)
            reach = piece.tail_at(far, upper)
            if piece is pieces[-1] or ask(gap(mass, reach), POSITIVE if inward else NONNEGATIVE):
                break
        if known_equal(mass, piece.tail_at(near, upper)):
            return near
        if known_equal(mass, reach):
            return far
        return invert(piece.tail(upper), X, mass, piece.low, piece.high, -1 if upper else 1)

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        """Points that show where the mass lies: those with these masses below them, or above."""
        sides = [
            (mass, upper) for mass in masses for upper in (False, True) if not (upper and mass == sp.S.Half)
        ]
        return [self.threshold_at(mass, upper) for mass, upper in sides]
