"""The mean of a function under any law of one marker: a sum over its atoms, and an integral against its density.

The function is cut at its kinks and jumps. Each stretch is closed where the rules reach, and else stays an integral or
a sum.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp
from flint import fmpq

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    briefly,
    decline,
    is_zero,
)
from rocsym.algebra.substitution import Singular, resolve
from rocsym.algebra.variables import X
from rocsym.calculus.smooth_parts import Part, smooth_parts
from rocsym.distributions.expectation import as_integral, closed_or_integral
from rocsym.distributions.lattice import (
    MOST_WRITTEN_OUT,
    Lattice,
    floor,
)
from rocsym.distributions.parts import K, MappedLattice, Parts
from rocsym.errors import ConditionError
from rocsym.groups import CONTROLS
from rocsym.summation.rates import Gap
from rocsym.summation.rows import TallyRows
from rocsym.summation.sums import added
from rocsym.symbolic.discrete import Sum, Summand
from rocsym.symbolic.text import to_text

SWITCHES = (sp.Piecewise, sp.Abs, sp.Min, sp.Max, sp.floor, sp.ceiling)
_HIGHEST_POWER = 12


def mean_over(
    parts: Parts, function: sp.Expr, x: sp.Symbol, closed: bool = True, most: sp.Expr | None = None
) -> sp.Expr:
    """The mean of a function of `x`, within a case of a derivation. The caller knows that it is finite.

    Args:
        parts: the law of `x`.
        function: it may have cases, and other bound variables, such as `X`. Where a case depends on those, it stays
            under the integral sign.
        x: the variable of the integrals that are left.
        closed: whether to look for closed forms.
        most: a bound on the size of the function, such as 1 for a probability, which bounds the rest of a sum.
    """
    mean = Mean(function, x, closed, most)
    lattices = (*map(MappedLattice, parts.runs), *parts.mapped)
    return sp.Add(mean.over_atoms(parts), *map(mean.over_lattice, lattices), *mean.over_densities(parts))


def value_at(function: sp.Expr, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    """The function at an atom."""
    values = {x: safe.hold_awkward(point)}
    with suppress(Singular):
        value = attempt(resolve, function, values)
        value = safe.replace(function, values) if value is None else value
        if not value.has(sp.I) and value.is_extended_real is not False:
            return value if value.free_symbols else safe.release(value)
    raise ConditionError(f"the function has no real value at {to_text(point)}, where the law has mass")


def stretches(function: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> list[Part]:
    """The interval, cut at the function's kinks and jumps as far as they can be placed."""
    cut = attempt(smooth_parts, function, x, low, high) if function.has(*SWITCHES) else None
    return cut or [(low, high, function)]


@dataclass(frozen=True)
class Mean:
    """The share of each kind of part in the mean; see `mean_over`."""

    function: sp.Expr
    x: sp.Symbol
    closed: bool = True
    most: sp.Expr | None = None

    def over_densities(self, parts: Parts) -> Iterator[sp.Expr]:
        integrator, x = closed_or_integral if self.closed else as_integral, self.x
        for weight, law in parts.densities:
            for piece in law.pieces():
                density = safe.replace(piece.density, {X: x})
                for low, high, formula in stretches(
                    safe.hold_awkward(self.function), x, piece.low, piece.high
                ):
                    if formula.has(x) or not (self.closed and piece.cdf.has(X)):
                        yield weight * integrator(density * formula, x, low, high)
                    else:
                        yield weight * formula * piece.mass(low, high)

    def over_atoms(self, parts: Parts) -> sp.Expr:
        if parts.tally is not None:
            with suppress(Declined):
                return self._over_tally(parts)
        return added([mass * value_at(self.function, self.x, value) for value, mass in parts.atoms])

    def _over_tally(self, parts: Parts) -> sp.Expr:
        """In arrays: exactly for a polynomial, and else in balls."""
        tally, x, total = parts.tally, self.x, sp.S.Zero
        assert tally is not None
        rows = TallyRows((Gap(), Gap()), 0, len(tally) - 1, tally, CONTROLS)
        for term in sp.Add.make_args(
            sp.expand(self.function) if self.function.is_polynomial(x) else self.function
        ):
            weight, shape = term.as_independent(x, as_Add=False)
            base, power = shape.as_base_exp()
            if base == x and power.is_Integer and 0 < power <= _HIGHEST_POWER:
                values = zip(tally.fractions(range(len(tally))), tally.counts.tolist(), strict=True)
                exact = sum((value ** int(power) * count for value, count in values), fmpq(0))
                total += weight * sp.Rational(int(exact.p), int(exact.q) * int(tally.total))
            elif shape.free_symbols <= {x}:
                for end in (0, -1):
                    value_at(shape, x, tally.value(end))
                total += weight * rows.mean(safe.replace(shape, {x: X}))
            else:
                decline()
        return total

    def over_lattice(self, lattice: MappedLattice) -> sp.Expr:
        run, function = lattice.run, safe.replace(self.function, {self.x: lattice.value(K)})
        cut = attempt(spans, run, function) or [(run, function)]
        return sp.Add(*(sum_on(*each, self.closed, self.most) for each in cut))


def sum_on(run: Lattice, function: sp.Expr, closed: bool, most: sp.Expr | None = None) -> sp.Expr:
    """The sum of a lattice's masses times a smooth function of `K`."""
    if run.has_at_most(MOST_WRITTEN_OUT):
        return added([mass * value_at(function, K, k) for k, mass in run.first_atoms(run.high - run.low + 1)])
    with briefly():
        value = attempt(run.sum, function) if closed or not function.has(K) else None
    if value is not None:
        return value
    if most is None:
        return run.sum(function, closed=False)
    bounds = (run.most_beyond(K, upper, lambda mass: most * mass) for upper in (False, True))
    return Sum(Summand(run.mass(K) * function, *bounds, run.centre), (K, run.low, run.high))


def spans(run: Lattice, function: sp.Expr) -> list[tuple[Lattice, sp.Expr]]:
    """The lattice, cut into runs on which a function of `K` has one formula, each with that formula."""
    found, first = [], run.low
    *earlier, (_, _, final) = stretches(function, K, run.low - sp.S.Half, run.high + sp.S.Half)
    for _, cut, formula in earlier:
        last = floor(cut := safe.release(cut), (run.high,))
        alone = [(last, last, function)] if is_zero(cut - last) else []
        found += [(first, last - len(alone), formula), *alone]
        first = last + 1
    within = ((run.within(low, high), formula) for low, high, formula in [*found, (first, run.high, final)])
    return [(part, formula) for part, formula in within if part]
