"""The length-biased version of a law, in which each value counts in proportion to its size.

Each part of the law is biased by itself, and weighs in with its own contribution to the mean.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, is_below, is_zero, remembered, unrecorded
from rocsym.algebra.substitution import Values
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.expectation import diverges
from rocsym.distributions.integrated import Integrated, mass_of
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.masses import K, NegativeBinomialMasses
from rocsym.distributions.parts import Parts, parts_of
from rocsym.distributions.pieces import Piece
from rocsym.distributions.sample import Categorical, Listed
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import Conditions


@dataclass(frozen=True, repr=False)
class LengthBiased(Distribution):
    original: Distribution
    conditions: Conditions
    has_density = property(lambda self: self.original.has_density)

    def parts(self) -> Parts:
        parts = parts_of(self.original)
        sized = [(value * mass, Parts.certain(value)) for value, mass in parts.atoms]
        sized += [(run.weight * size, each) for run in parts.runs for size, each in _biased_lattice(run)]
        for weight, law in parts.densities:
            sized.append((weight * _mean(law), BiasedDensity(law, self.conditions).parts()))
        sized = [(size, each) for size, each in sized if not is_zero(size)]
        mean = sp.Add(*(size for size, _ in sized))
        return Parts.mixed((size / mean, each) for size, each in sized)

    def rebuilt(self, values: Values) -> Distribution:
        return length_biased(self.original.substituted(values))

    def __repr__(self) -> str:
        return f"length_biased({self.original})"


class BiasedDensity(Integrated, LengthBiased):
    original: Continuous

    @remembered
    def pieces(self) -> list[Piece]:
        mean = safe.hold_awkward(_mean(self.original))
        return [Piece(piece.low, piece.high, X * piece.density / mean) for piece in self.original.pieces()]


def _mean(law: Continuous) -> sp.Expr:
    pieces = law.pieces()
    with unrecorded():
        return tidy(sp.Add(*(mass_of(X * piece.density, piece.low, piece.high) for piece in pieces)))


def _biased_lattice(run: Lattice) -> Iterator[tuple[sp.Expr, Parts]]:
    """k f(k) as a sum of multiples of laws. For the count j = k - shift, it is shift·f plus j f."""
    counts, shift = run.katz, run.shift
    if counts is None or not run.is_whole_katz:
        if positive := replace(run, weight=sp.S.One).within(sp.S.One, sp.oo):
            with unrecorded():
                size = attempt(positive.sum, K) or positive.sum(K, closed=False)
            biased = Lattice.of(
                K * positive.mass(K), positive.low, positive.high, total=size, centre=run.centre
            )
            yield size, Parts(runs=(biased.times(1 / size),))
        return
    if isinstance(counts, NegativeBinomialMasses) and counts.n == shift:
        # Counting trials, not failures, it stays a single lattice.
        yield counts.n / counts.p, Parts(runs=(Lattice(counts.biased(), shift=shift),))
        return
    yield shift, Parts(runs=(replace(run, weight=sp.S.One),))
    moved_on = Parts(runs=(Lattice(counts.biased(), shift=shift + 1),))
    yield counts.mean, Parts.certain(shift + 1) if is_zero(counts.top - 1) else moved_on


def length_biased(law: Law) -> Distribution:
    """The law with density or mass x f(x)/E[X]. It needs a law without negative values, and a finite mean.

    >>> import rocsym as rs
    >>> length_biased(rs.Exponential(1)).cdf(1).expr
    1 - 2*exp(-1)
    """
    if not isinstance(law := require_law(law, "the law"), Distribution):
        raise ParameterError(f"length bias needs the law of one marker, not {law}")
    conditions = conditions_for(lambda: _require_sizes(law), law.conditions)
    if isinstance(law, Listed) and law.tally:
        return Categorical.of_tally(law.tally.size_biased().normalised())
    return (LengthBiased if law.has_atoms else BiasedDensity)(law, conditions)


def length_biased_if_possible(law: Distribution) -> Distribution:
    """For a law that may have negative values. Whatever is derived from it has the condition that there are none."""
    return _IfPossible(law, law.conditions)


class _IfPossible(LengthBiased):
    def parts(self) -> Parts:
        _require_sizes(self.original)
        return super().parts()

    def rebuilt(self, values: Values) -> Distribution:
        return length_biased_if_possible(self.original.substituted(values))


def _require_sizes(law: Distribution) -> None:
    parts = parts_of(law)
    needs = "length bias, and so any measure of a Lorenz curve but its Gini index, needs"
    values = [value for value, _ in (*parts.atoms[:1], *parts.atoms[-1:])]
    pieces = [each.pieces() for _, each in parts.densities]
    lows = *values[:1], *(run.low for run in parts.runs), *(first.low for first, *_ in pieces)
    if any(is_below(low, sp.S.Zero) for low in lows):
        raise ConditionError(f"{needs} a law without negative values, but {law} has some")
    is_heavy = any(run.divergent_ends(K) for run in parts.runs if not run.katz)
    if is_heavy or any(diverges(last.density, X, last.low, last.high) for *_, last in pieces):
        raise ConditionError(f"{needs} a finite mean, but that of {law} is infinite")
    if sp.oo in values or (not parts.runs and not pieces and is_zero(values[-1])):
        raise ConditionError(f"{needs} a finite, positive mean, but {law} has none")
