"""The mean of a function under any law of one marker: a sum over its atoms, and an integral against its density.

The function is cut at its kinks and jumps. Each stretch is closed where the rules reach, and else stays an integral or
a sum. On a Poisson, binomial or negative binomial lattice, kⁿ rᵏ has a closed mean: a factor rᵏ tilts such a law into
another of its kind, and so does a factor k (Johnson, Kemp and Kotz, Univariate Discrete Distributions, chapter 2).
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    briefly,
    decline,
    is_below,
    is_zero,
    note,
    require_positive,
)
from rocsym.algebra.substitution import Singular, resolve
from rocsym.algebra.variables import X
from rocsym.calculus.smooth_parts import Part, smooth_parts
from rocsym.distributions.expectation import as_integral, closed_or_integral
from rocsym.distributions.lattice import (
    MOST_WRITTEN_OUT,
    BinomialMasses,
    KatzMasses,
    Lattice,
    NegativeBinomialMasses,
    PoissonMasses,
    floor,
)
from rocsym.distributions.parts import K, MappedLattice, Parts
from rocsym.errors import ConditionError
from rocsym.groups import CONTROLS
from rocsym.summation.rates import Gap
from rocsym.summation.rows import TallyRows
from rocsym.summation.sums import _exponential_terms, added
from rocsym.symbolic.discrete import RoughSummand, Sum, Summand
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
        most: a bound on the size of the function, such as 1 for a probability. Without one, an infinite sum has
            estimated digits.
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
                exact = sum(value ** int(power) * count for value, count in values)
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
        total = sp.S.Zero
        for first, last, formula in attempt(lambda: list(spans(run, function))) or [
            (run.low, run.high, function)
        ]:
            if (last - first).is_Integer and last - first < (
                2 if formula.is_polynomial(K) else MOST_WRITTEN_OUT
            ):
                places = (first + step for step in range(last - first + 1))
                total += added([run.mass(k) * value_at(formula, K, k) for k in places])
            else:
                total += self._over_span(run, formula, first, last)
        return total

    def _over_span(self, run: Lattice, factor: sp.Expr, first: sp.Expr, last: sp.Expr) -> sp.Expr:
        if not factor.has(K):
            return factor * (run.tail(first - 1, upper=True) - run.tail(last, upper=True))
        with briefly():
            value = attempt(_katz_sum, run, factor, first, last) if self.closed else None
        if value is not None:
            return note("the moments of a count", value, Sum(run.mass(K) * factor, (K, first, last)))
        size, kind = (sp.S.One, RoughSummand) if self.most is None else (self.most, Summand)
        bounds = (run.most_beyond(K, upper, lambda mass: size * mass) for upper in (False, True))
        return Sum(kind(run.mass(K) * factor, *bounds, run.shift + run.counts.mean), (K, first, last))


def spans(run: Lattice, function: sp.Expr) -> Iterator[Part]:
    """The first and last of each run of whole numbers on which a function of `K` has one formula, and that formula."""
    first = run.low
    for _, cut, formula in stretches(function, K, run.low - sp.S.Half, run.high + sp.S.Half):
        if (cut := safe.release(cut)) == run.high + sp.S.Half:
            yield first, run.high, formula
            return
        last = floor(cut, (run.high,))
        is_whole = is_zero(cut - last)
        yield first, last - int(is_whole), formula
        if is_whole:
            yield last, last, function
        first = last + 1


def _katz_sum(run: Lattice, factor: sp.Expr, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    if not isinstance(run.counts, KatzMasses):
        decline()
    total = sp.S.Zero
    for start, ratio, degree in _exponential_terms(factor):
        size, counts = (sp.S.One, run.counts) if ratio == 1 else _tilted(run.counts, ratio)
        whole = replace(run, counts=counts, skipped=sp.S.Zero)
        total += start * size * safe.power(ratio, run.shift) * _moment(whole, degree, first, last)
    return total


def _moment(run: Lattice, degree: int, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    """The sum of kⁿ f(k), from k f(k) = shift·f(k) + mean·g(k), where g is the length-biased law."""
    if degree > _HIGHEST_POWER or (run.counts.top.is_Integer and run.counts.top < degree):
        decline()
    shares, total = {0: sp.S.One}, sp.S.Zero
    runs = [run]
    for _ in range(degree):
        runs.append(replace(runs[-1], counts=runs[-1].counts.biased(), shift=runs[-1].shift + 1))
        shares = {
            j: runs[j].shift * shares.get(j, 0) + (runs[j - 1].counts.mean * shares[j - 1] if j else 0)
            for j in range(len(runs))
        }
    for share, each in zip(shares.values(), runs, strict=True):
        above = [
            0 if end == run.high else each.weight if is_below(end, each.low) else each.tail(end, upper=True)
            for end in (first - 1, last)
        ]
        total += share * (above[0] - above[1])
    return total


def _tilted(counts: KatzMasses, ratio: sp.Expr) -> tuple[sp.Expr, KatzMasses]:
    """The mean of ratioᵏ, and the law with masses in proportion to ratioᵏ f(k)."""
    require_positive(ratio)
    match counts:
        case PoissonMasses(rate):
            return safe.exp(rate * (ratio - 1)), PoissonMasses(rate * ratio)
        case BinomialMasses(n, p):
            return safe.power(1 - p + p * ratio, n), BinomialMasses(n, p * ratio / (1 - p + p * ratio))
        case NegativeBinomialMasses(n, p):
            require_positive(chance := 1 - (1 - p) * ratio)
            return safe.power(p / chance, n), NegativeBinomialMasses(n, chance)
    decline()
