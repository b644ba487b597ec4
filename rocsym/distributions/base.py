"""What every law offers, and what a law of one marker or a density must state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    Declined,
    attempt,
    between,
    decline,
    explore,
    facts,
    is_at_most,
    is_below,
    known_equal,
    note,
)
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import Values, may_meet, pieces_of, restricted, substitute_conditions
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.series import with_closed_sums
from rocsym.calculus.trends import trend
from rocsym.distributions.parts import K, Parts
from rocsym.distributions.pieces import Piece, piece_around, threshold_among
from rocsym.errors import ParameterError
from rocsym.numeric.progress import task
from rocsym.result import Recipe, Result, derive, read_argument, read_values
from rocsym.result.assembly import by_cases
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, REAL, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.discrete import Sum
from rocsym.symbolic.steps import saying
from rocsym.symbolic.text import to_text

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

# For annotations in modules that must not load NumPy, as `drawing.Drawing` does.
Drawing = Any
Array = Any

_ANY_POINT = dummy("y", "any point")

Course = tuple[int, sp.Expr, sp.Expr]
"""Whether a function rises (1) or falls (-1), and its limits at -∞ and at ∞."""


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
    _key: tuple
    """What tells it from other laws of its class."""
    affine: ClassVar[Callable[..., "Distribution"]]
    """`affine.affine`, as a method. The package sets it."""
    __array_ufunc__ = None  # so that a NumPy number on the left leaves the operation to us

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
        return self.substituted(values)

    def substituted(self, values: Values) -> Self:
        """Like `subs`, for exact values. It keeps every condition that is left, also those of the parameters."""
        law, own = self.rebuilt(values), restricted(values, self.free_symbols)
        conditions = merged(law.conditions, substitute_conditions(self.conditions, own))
        if conditions != law.conditions:
            law = copy(law)
            vars(law)["conditions"] = conditions
        return law  # type: ignore[return-value]

    @abstractmethod
    def rebuilt(self, values: Values) -> "Law":
        """The law made again from its arguments at these values. `substituted` sees to the conditions."""

    @task
    def sample(self, size: int | Sequence[int], rng: object = None) -> Array:
        """Random draws, in an array of this size or shape; several markers add a last axis. `rng` is as in SciPy.

        >>> import rocsym as rs
        >>> rs.Independent(rs.Normal(0, 1), rs.Poisson(3)).sample(100, rng=1).shape
        (100, 2)
        """
        from rocsym.distributions.drawing import sample  # loads NumPy

        return sample(self, size, rng)

    def draws(self, drawing: Drawing) -> Array:
        """The general way to draw. A law may have a quicker one."""
        return drawing.by_inversion(self)

    def parts(self) -> Parts:
        """The normal form of a law of one marker, in the current case."""
        raise ParameterError(f"{self} cannot be paired or mixed with another law")

    @property
    def tally(self) -> "Tally | None":
        """The law as arrays, if it has finitely many values and these and their masses are fractions."""
        return None

    def trend_in(self, x: sp.Symbol) -> Signs:
        """Whether the whole law moves up or down as a symbol rises on its current range: the stochastic order."""
        return REAL if x in self.free_symbols else ZERO

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        """So many rational values at most, with formulas for their masses that hold where they are 0 too."""
        return None

    def __add__(self, shift: object) -> "Distribution":
        return self.affine(shift=shift)

    def __sub__(self, shift: object) -> "Distribution":
        return self.affine(less=shift)

    def __rsub__(self, shift: object) -> "Distribution":
        return self.affine(-1, shift)

    def __mul__(self, scale: object) -> "Distribution":
        return self.affine(scale)

    def __truediv__(self, divisor: object) -> "Distribution":
        return self.affine(over=divisor)

    def __neg__(self) -> "Distribution":
        return self.affine(-1)

    __radd__, __rmul__ = __add__, __mul__

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a law cannot be changed; make a new {type(self).__name__}, or use subs")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._key == self._key

    def __hash__(self) -> int:
        return hash((type(self), self._key))


class Distribution(Law):
    """The law of one real marker. It states its `parts`, and all else follows from them.

    The methods that end in `_at` work within a case of a derivation.
    """

    @property
    def has_atoms(self) -> bool:
        """Whether it may have an atom at some values of its symbols. A law that has none is a `Continuous`."""
        return True

    @property
    def has_density(self) -> bool:
        """Whether it may have a density at some values of its symbols."""
        return any(law.has_density for law in self.sources())

    def as_monotone_image(self) -> tuple["Distribution", sp.Expr, int]:
        """A law of counts, a function of `X` that turns it into this one, and whether that rises (1) or falls."""
        return self, X, 1

    def sources(self) -> tuple["Distribution", ...]:
        """The laws that it is made from, if it has every moment that they all have."""
        return ()

    def as_compound(self) -> tuple["Distribution", sp.Symbol, "Distribution"] | None:
        """A law, a symbol in it, and the law of that symbol, if together they make this one."""
        return None

    def trend_in(self, x: sp.Symbol) -> Signs:
        if x not in self.free_symbols:
            return ZERO
        cases = explore(lambda: trend(self.sf_at(_ANY_POINT), x), facts())
        # Between two cases, an atom may pass the point. Without atoms the tail is continuous.
        if self.has_atoms and any(x in answer.free_symbols for case in cases for answer in case.answers):
            return REAL
        return frozenset().union(ZERO, *(case.value or REAL for case in cases))

    def pdf(self, x: object) -> Result:
        """The mass at x if that is an atom, and else the density; 0 outside the support."""
        return self._function("density_at", *read_argument(x, "x", infinite=True))

    def cdf(self, x: object) -> Result:
        """P(X ≤ x)."""
        return self._function("cdf_at", *read_argument(x, "x", infinite=True))

    def sf(self, x: object) -> Result:
        """P(X > x), without the cancellation of 1 - cdf."""
        return self._function("sf_at", *read_argument(x, "x", infinite=True))

    def strictly_below(self, x: object) -> Result:
        """P(X < x)."""
        return self._function("below_at", *read_argument(x, "x", infinite=True))

    def quantile(self, p: object) -> Result:
        """The least x with P(X ≤ x) ≥ p; at 0, the lower end of the support."""
        return self._function("quantile_at", *read_probability(p, "p"))

    @property
    def support(self) -> sp.Set:
        """The closed set on which the law lives; with symbols, the union over their values."""
        cases = explore(lambda: self.parts().support(), self.conditions)
        return sp.Union(*(each for case in cases for each in case.value or ()))

    @property
    def hull(self) -> sp.Interval:
        """The least interval that holds the support."""
        low, high = (
            by_cases(partial(self.quantile_at, p), self.conditions).expr for p in (sp.S.Zero, sp.S.One)
        )
        return sp.Interval(low, high)

    def _function(self, method: str, point: sp.Expr, conditions: Conditions) -> Result:
        interior = strictly_inside(point) if method == "quantile_at" else ()
        return derive(
            lambda: note(
                "the law",
                getattr(self, method)(safe.hold_awkward(pieces_of(point, {}))),
                sentence=saying("for {}, ", self),
            ),
            merged(self.conditions, conditions),
            Recipe(_function_again, (self, method, point)),
            interior=interior,
            focus=point,
        )

    def cdf_at(self, point: sp.Expr) -> sp.Expr:
        return self.tail_at(point, upper=False)

    def sf_at(self, point: sp.Expr) -> sp.Expr:
        return self.tail_at(point, upper=True)

    def below_at(self, point: sp.Expr) -> sp.Expr:
        return self.beyond(safe.release(point), upper=False, inclusive=False)

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        """P(X > point) if `upper`, else P(X ≤ point)."""
        if point == sp.oo:
            return sp.S(int(not upper))
        return self.beyond(safe.release(point), upper, inclusive=not upper)

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        """The mass above the point or below it; with that at the point if `inclusive`."""
        return self.parts().beyond(point, upper, inclusive)

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        """P(X = point)."""
        mass = self.parts().mass(point := safe.release(point))
        return with_closed_sums(mass) if point.is_Integer else mass

    def density_at(self, point: sp.Expr) -> sp.Expr:
        mass = self.mass_at(point)
        if not self.has_density:
            return mass
        if mass.has(Sum):
            decline("it depends on whether the point is one of infinitely many atoms")
        return mass or sp.Add(*(weight * law.density_at(point) for weight, law in self.parts().densities))

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        parts, p = self.parts(), safe.release(p)
        if known_equal(p, 0) or known_equal(p, 1):
            return parts.locate(sp.S.Zero, upper=known_equal(p, 1))[0]
        try:
            return parts.locate(p, upper=False, inward=False)[0]
        except Declined:
            is_whole = all(value.is_Integer for value, _ in parts.atoms)
            if parts.densities or parts.mapped or not parts.runs or not is_whole:
                raise
        # A whole number is the lowest one plus the count of those that fall short.
        low, high = (parts.locate(sp.S.Zero, upper)[0] for upper in (False, True))
        cdf = self.cdf(K).expr if parts.atoms or parts.runs[1:] else parts.runs[0].tail(K, upper=False)
        short = sp.Piecewise((1, sp.Lt(cdf, p, evaluate=False)), (0, True), evaluate=False)
        if low == -sp.oo:
            low = sp.S.Zero if high == sp.oo else high
            return low + Sum(short, (K, low, high - 1)) - Sum(1 - short, (K, -sp.oo, low - 1))
        return low + Sum(short, (K, low, high - 1))


def _function_again(law: Distribution, method: str, point: sp.Expr, closed: bool) -> Result:
    public = {"density_at": law.pdf, "cdf_at": law.cdf, "sf_at": law.sf, "quantile_at": law.quantile}
    return public.get(method, law.strictly_below)(point)


class Continuous(Distribution):
    """A law that is a density alone. It states its pieces, and is its own only part."""

    is_typed: ClassVar[bool] = False  # a user's formula may hide a map that another law shares
    has_atoms, has_density = False, True

    def parts(self) -> Parts:
        return Parts(densities=((sp.S.One, self),))

    @abstractmethod
    def pieces(self) -> list[Piece]:
        """From left to right, in the current case. Their distribution functions may be left out."""

    def as_image(self) -> tuple["Continuous", sp.Expr]:
        """A law and a function of `X` that turns it into this one."""
        return self, X

    @property
    def parent(self) -> "Continuous":
        """The law of which this one is an order statistic, or else itself."""
        return self

    def with_parent(self, parent: "Continuous") -> "Continuous":
        """The same order statistic of another law."""
        return parent

    def trend_against(self, other: "Continuous") -> int:
        """1 or -1 if the way it was made shows that its density over the other's rises or falls; else 0."""
        return 0

    @property
    def is_averaged(self) -> bool:
        """Whether the density is, or holds, a convolution or a mean over a prior."""
        return self.as_compound() is not None

    @staticmethod
    def ratio_course(controls: "Continuous", cases: "Continuous") -> Course | None:
        """If a theorem on laws of this kind shows that a pair's log ratio is strictly monotone on the whole line."""
        return None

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
        return threshold_among(self.pieces_with_tails(), mass, upper, inward)

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        """Points that show where the mass lies: those with these masses below them, or above."""
        sides = [
            (mass, upper) for mass in masses for upper in (False, True) if not (upper and mass == sp.S.Half)
        ]
        return [self.threshold_at(mass, upper) for mass, upper in sides]
