"""Laws given by a list of values and weights."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_zero
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import Values, may_meet
from rocsym.distributions.base import Distribution
from rocsym.distributions.parts import Atom, Parts, gathered, require_listable
from rocsym.distributions.tallied import parts_of_tally
from rocsym.errors import ParameterError
from rocsym.result import read_argument
from rocsym.result.assembly import by_cases
from rocsym.result.formula_like import collecting_conditions
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition, merged
from rocsym.symbolic.discrete import Data, Lookup
from rocsym.symbolic.terms import Lines
from rocsym.symbolic.text import to_text

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

MOST_PIECES = 24
"""A formula with more pieces than this is shown as a look-up in the data."""

_MOST_SHOWN = 10


def looked_up(description: str, function: Callable[..., sp.Expr], data: tuple, point: sp.Expr) -> sp.Expr:
    """A stand-in for `function(*data, point)`, which is worked out once the point is a number."""
    return Lookup(Data(description, _work_out, function, *data), safe.release(point))


def _work_out(function: Callable[..., sp.Expr], *arguments: object) -> sp.Expr:
    return by_cases(lambda: function(*arguments), ()).expr


class Listed(Distribution):
    """Finitely many values. Fractions are kept in a tally, and anything else as `entries`."""

    _tally: "Tally | None"
    entries: tuple[Atom, ...]

    def __init__(self, values: object, weights: object = None) -> None:
        # NumPy is loaded only when there are data.
        from rocsym.distributions.sample_tally import Tally
        from rocsym.distributions.scores import as_expr, read_numbers, read_weights

        with collecting_conditions() as brought:
            points = read_numbers(values, "values")
            masses = None if weights is None else read_weights(weights, len(points))
        if masses is not None and not any(mass != 0 for mass in masses):
            raise ParameterError("every weight is 0; at least one must be positive")
        if not isinstance(points, list) and not isinstance(masses, list):
            vars(self).update(_tally=Tally.of(points, masses), entries=(), conditions=())
            return
        require_listable(len(points))
        shares = [sp.S.One] * len(points) if masses is None else list(map(as_expr, masses))
        entries = tuple(zip(map(as_expr, points), shares, strict=True))
        read = (
            read_argument(each, "a value or a weight", infinite=True) for entry in entries for each in entry
        )
        conditions = merged(brought, *(own for _, own in read))
        for position, share in enumerate(shares):
            if share.is_infinite or not may_meet(Condition(share, NONNEGATIVE), Facts().given(conditions)):
                raise ParameterError(f"weights[{position}] is {share}; it must be finite and not negative")
            conditions = merged(conditions, [Condition(share, NONNEGATIVE)])
        conditions = merged(conditions, [Condition(sp.Add(*shares), POSITIVE)])
        vars(self).update(_tally=None, entries=entries, conditions=conditions)

    @classmethod
    def of(cls, values: object, weights: object) -> Self:
        made = cls.__new__(cls)
        Listed.__init__(made, values, weights)
        return made

    @classmethod
    def of_tally(cls, tally: "Tally") -> Self:
        made = cls.__new__(cls)
        vars(made).update(_tally=tally, entries=(), conditions=())
        return made

    @property
    def tally(self) -> "Tally | None":
        return self._tally

    @property
    def total_weight(self) -> sp.Expr:
        """The sum of the weights as they were given; without weights, the number of values."""
        if self._tally is None:
            return sp.Add(*(weight for _, weight in self.entries))
        return sp.S(self._tally.total * self._tally.unit)

    def weighted_values(self) -> tuple[Atom, ...]:
        if self._tally is None:
            return self.entries
        require_listable(len(self._tally))
        total = self.total_weight
        return tuple((value, share * total) for value, share in self._tally.atoms())

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        if len(self._tally or self.entries) > most or not all(value.is_Rational for value, _ in self.entries):
            return None
        return {value: weight / self.total_weight for value, weight in gathered(self.weighted_values())}

    def parts(self) -> Parts:
        if self._tally is not None:
            return parts_of_tally(self._tally)
        total = self.total_weight
        kept = [(value, weight / total) for value, weight in self.weighted_values() if not is_zero(weight)]
        return Parts(gathered(kept))

    def _looked_up(self, name: str, method: Callable[..., sp.Expr], point: sp.Expr) -> sp.Expr | None:
        """What stands for a function of the law, if it would have too many pieces at this point."""
        if point.free_symbols and (count := len(self._tally or ())) > MOST_PIECES:
            return looked_up(f"{name} of {count:,} values", method, (self,), point)
        return None

    def lines(self, method: object) -> Lines | None:
        """One of the functions that are looked up, in floating point."""
        import numpy as np

        assert self._tally is not None
        values, below = self._tally.values.astype(float), self._tally.shares(self._tally.cumulative)
        knots, above = (
            np.append(-np.inf, values),
            self._tally.shares(self._tally.total - self._tally.cumulative),
        )
        steps: dict[object, tuple] = {
            Listed.cdf_at: (knots, below, "right"),
            Listed.sf_at: (knots, above, "right"),
            Listed.below_at: (knots, below, "left"),
            Listed.quantile_at: (below[:-1], values, "left"),
        }
        if method not in steps:
            return None
        knots, heights, side = steps[method]
        return Lines(knots, heights, np.zeros(len(knots)), side)

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        return self._looked_up("mass", Listed.mass_at, point) or super().mass_at(point)

    def tail_at(self, point: sp.Expr, upper: bool) -> sp.Expr:
        name, method = ("sf", Listed.sf_at) if upper else ("cdf", Listed.cdf_at)
        return self._looked_up(name, method, point) or super().tail_at(point, upper)

    def below_at(self, point: sp.Expr) -> sp.Expr:
        return self._looked_up("below", Listed.below_at, point) or super().below_at(point)

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        return self._looked_up("quantile", Listed.quantile_at, p) or super().quantile_at(p)

    def rebuilt(self, values: Values) -> Self:
        return self if self._tally else self.of(*zip(*substituted(self.entries, values), strict=True))

    @property
    def _key(self) -> tuple:  # type: ignore[override]
        return self._tally, self.entries

    def __repr__(self) -> str:
        name, tally = type(self).__name__, self._tally
        if tally is not None and len(tally) > _MOST_SHOWN:
            low, high = (f"{sp.Float(tally.value(end), 6):.6}" for end in (0, -1))
            return f"<{name} of {len(tally):,} distinct values from {low} to {high}>"
        shown = [(to_text(value), to_text(weight)) for value, weight in self.weighted_values()]
        return f"{name}({self._arguments(shown)})"

    def _arguments(self, shown: list[tuple[str, str]]) -> str:
        values, weights = zip(*shown, strict=True)
        return f"[{', '.join(values)}]" + (
            "" if set(weights) == {"1"} else f", weights=[{', '.join(weights)}]"
        )


class Sample(Listed):
    """The empirical law of some values, each with its weight or with weight 1.

    >>> Sample([0.1, 0.3, 0.1])
    Sample([1/10, 3/10], weights=[2, 1])
    >>> Sample([0.1, 0.3, 0.1]).cdf(0.1).expr
    2/3
    """

    @property
    def _key(self) -> tuple:  # type: ignore[override]
        return *super()._key, self.total_weight


class Categorical(Listed):
    """Finitely many values, given as {value: weight}. The weights are normalised.

    >>> Categorical({1: 3, 2: 1}).pdf(1).expr
    3/4
    """

    def __init__(self, weights: Mapping[Any, Any]) -> None:
        if not isinstance(weights, Mapping):
            raise ParameterError(
                f"Categorical needs a dict of weights, such as {{1: 3, 2: 1}}, not a {type(weights).__name__}"
            )
        super().__init__(list(weights), list(weights.values()))

    def _arguments(self, shown: list[tuple[str, str]]) -> str:
        return "{" + ", ".join(f"{value}: {weight}" for value, weight in shown) + "}"
