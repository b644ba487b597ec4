"""Mixtures of laws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_zero, remembered
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, may_meet
from rocsym.calculus.trends import is_monotone
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing
from rocsym.distributions.family import Family
from rocsym.distributions.parts import Parts
from rocsym.distributions.pieces import Piece, mixed_pieces
from rocsym.errors import ParameterError
from rocsym.numeric import approximate
from rocsym.pairs import require_law
from rocsym.result import Result, read_argument
from rocsym.result.recipe import substituted
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, REAL, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.kernel_sums import SEVERAL
from rocsym.symbolic.text import to_text

MOST_COMPONENTS = 200
_FAR_MASSES = [safe.hold_awkward(sp.Rational(1, 10**digits)) for digits in (1200, 300, 60, 10)]


@dataclass(frozen=True, repr=False)
class Mixed(Distribution):
    """Laws with their shares, which add up to 1."""

    components: tuple[tuple[sp.Expr, Distribution], ...]
    conditions: Conditions

    def sources(self) -> tuple[Distribution, ...]:
        return tuple(law for _, law in self.components)

    def parts(self) -> Parts:
        parts = Parts.mixed((share, law.parts()) for share, law in self.components if not is_zero(share))
        return with_one_density(parts, self.conditions)

    def trend_in(self, x: sp.Symbol) -> Signs:
        """With fixed shares, it moves as its components do."""
        found = ZERO.union(*(REAL if share.has(x) else law.trend_in(x) for share, law in self.components))
        return found if is_monotone(found) else super().trend_in(x)

    def draws(self, drawing: Drawing) -> Array:
        return drawing.mixed([(share, law.draws) for share, law in self.components])

    def rebuilt(self, values: Values) -> Distribution:
        return Mixture((Result(share, ()), law) for share, law in substituted(self.components, values))

    def __repr__(self) -> str:
        return f"Mixture([{', '.join(f'({to_text(share)}, {law})' for share, law in self.components)}])"


class MixedDensity(Continuous, Mixed):
    components: tuple[tuple[sp.Expr, Continuous], ...]

    @property
    def is_averaged(self) -> bool:
        return any(law.is_averaged for _, law in self.components)

    def _present(self) -> list[tuple[sp.Expr, Continuous]]:
        return [(weight, law) for weight, law in self.components if not is_zero(weight)]

    @remembered
    def pieces(self) -> list[Piece]:
        return mixed_pieces([(weight, law.pieces()) for weight, law in self._present()])

    @remembered
    def pieces_with_tails(self) -> list[Piece]:
        return mixed_pieces([(weight, law.pieces_with_tails()) for weight, law in self._present()])

    def landmarks(self, masses: Sequence[sp.Expr]) -> list[sp.Expr]:
        # The quantiles of the whole would pass over a light component, and over the flanks of a far one.
        laws = [law for _, law in self._present()]
        kept = {_place(law) if len(laws) >= SEVERAL and isinstance(law, Family) else law: law for law in laws}
        return [point for law in kept.values() for point in law.landmarks([*_FAR_MASSES, *masses])]


def _place(law: Continuous) -> tuple[object, ...]:
    """The same for kernels of one family that overlap and are about as wide, so that one can stand for all."""
    low, high = (approximate(safe.release(each)) for each in law.landmarks([sp.Rational(1, 100)])[:2])
    return (type(law), (high - low).n(1), low / 2 // (high - low)) if low < high else (law,)


def with_one_density(parts: Parts, conditions: Conditions) -> Parts:
    if len(parts.densities) < 2:
        return parts
    total = sp.Add(*(weight for weight, _ in parts.densities))
    shares = tuple((factored(weight / total), law) for weight, law in parts.densities)
    return replace(parts, densities=((total, MixedDensity(shares, conditions)),))


def Mixture(components: Iterable[tuple[object, Distribution]]) -> Distribution:
    """The law that follows each of these laws with a chance in proportion to its weight.

    >>> import rocsym as rs
    >>> Mixture([(1, rs.Uniform(0, 1)), (3, rs.Uniform(2, 3))]).cdf(2).expr
    1/4
    """
    given = list(components) if isinstance(components, Iterable) else []
    if not given or not all(isinstance(each, tuple | list) and len(each) == 2 for each in given):
        raise ParameterError("Mixture needs a list of (weight, law) pairs")
    if len(given) > MOST_COMPONENTS:
        raise ParameterError(
            f"a mixture may have {MOST_COMPONENTS} components, and this one has {len(given)}"
        )
    weights, laws, conditions = [], [], merged()
    for number, (weight, law) in enumerate(given, 1):
        value, inherited = read_argument(weight, f"weight {number}")
        if not isinstance(require_law(law, f"component {number}"), Distribution):
            raise ParameterError(f"a mixture needs laws of one marker, but component {number} is {law}")
        conditions = merged(conditions, inherited, law.conditions)
        if not may_meet(Condition(value, NONNEGATIVE), Facts().given(conditions)):
            raise ParameterError(f"weight {number} must not be negative, but is {to_text(value)}")
        conditions = merged(conditions, [Condition(value, NONNEGATIVE)])
        if value != 0:
            weights.append(value)
            laws.append(law)
    if not weights:
        raise ParameterError("the weights of a mixture must not all be 0")
    total = factored(sp.Add(*weights))
    conditions = merged(conditions, [Condition(total, POSITIVE)])
    shares = [factored(weight / total) for weight in weights]
    kind = Mixed if any(law.has_atoms for law in laws) else MixedDensity
    return kind(tuple(zip(shares, laws, strict=True)), conditions)
