"""Lattices: atoms on consecutive whole numbers, between ends that may be infinite.

`Lattice.of` makes one from a formula for its masses. `within`, `moved`, `reflected` and `times` make others from it,
and `sum` adds up a function of its values.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import mul

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    facts,
    is_at_most,
    is_below,
    is_positive,
    known,
    known_equal,
)
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration.terms import linear
from rocsym.calculus.series import MOST_WRITTEN_OUT, closed_sum, step_of
from rocsym.distributions.masses import (
    BinomialMasses,
    FormulaMasses,
    K,
    KatzMasses,
    Masses,
    NegativeBinomialMasses,
    PoissonMasses,
    Sides,
)
from rocsym.numeric import approximate
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, POSITIVE
from rocsym.symbolic.discrete import Sum, Summand

_MOST_DOUBLINGS = 400


@dataclass(frozen=True)
class Lattice:
    """`weight` times the masses of `shift` plus a count, for the counts from `skipped` to `last`."""

    counts: Masses
    weight: sp.Expr = sp.S.One
    shift: sp.Expr = sp.S.Zero
    skipped: sp.Expr = sp.S.Zero
    last: sp.Expr = sp.oo
    """Infinite also where the counts end by themselves."""

    @classmethod
    def of(
        cls,
        mass: sp.Expr,
        low: sp.Expr,
        high: sp.Expr,
        *,
        total: sp.Expr | None = None,
        tails: Sides = (None, None),
        bounds: Sides = (None, None),
        centre: sp.Expr | None = None,
    ) -> "Lattice":
        """The lattice with this mass at each whole number from `low` to `high`, within a case of a derivation.

        Poisson, binomial and negative binomial masses are recognised, and so are tails that have a formula.
        Any other tail is a `Sum`. Each further argument spares work, and may be left out.

        Args:
            mass: a formula in `K`, which may hold a `Sum` or an `Integral`. It is positive, with a finite sum.
            low: a whole number, a symbol that stands for one, or -∞.
            high: likewise, or ∞. It is not below `low`.
            total: the sum of all the masses.
            tails: formulas in `K` for the mass up to it and the mass above it, for low ≤ K < high; or None.
            bounds: likewise, for upper bounds on those two. They prove the digits of a sum of the masses.
            centre: a point near the largest masses, from which sums start.
        """
        low, high = sp.S(low), sp.S(high)
        if found := _of_katz(mass, low, high, total):
            return found
        if high != sp.oo and (found := _of_katz(safe.replace(mass, {K: -K}), -high, -low, total)):
            return found.reflected()
        high = low if known_equal(low, high) else high
        centre = _peak(mass, low, high) if centre is None else centre
        is_alone = (low, high, tails, bounds) == (-sp.oo, sp.oo, (None, None), (None, None))
        if is_alone and (centre.is_Rational or centre.is_integer) and (shift := sp.floor(centre)) != 0:
            # Shifted copies of one law then have the same masses, so that their totals cancel.
            moved = safe.replace(mass, {K: K + shift})
            return cls.of(moved, low, high, total=total, centre=centre - shift).moved(shift)
        if tails == (None, None):
            below, above = (attempt(closed_sum, mass, K, *ends) for ends in ((low, K), (K + 1, high)))
            tails = below, above
        if total is None:
            total = attempt(closed_sum, mass, K, low, high)
        return cls(FormulaMasses(mass, (low, high), centre, tails, bounds, total), skipped=low)

    @property
    def low(self) -> sp.Expr:
        return self.skipped if self.skipped.is_infinite else self.shift + self.skipped

    @property
    def high(self) -> sp.Expr:
        last = self.counts.top if self.last == sp.oo else self.last
        return last if last.is_infinite else self.shift + last

    @property
    def centre(self) -> sp.Expr:
        """A point near the largest masses, had none been cut off."""
        return self.shift + self.counts.centre

    @property
    def total(self) -> sp.Expr:
        return self.tail(self.low - 1, upper=True)

    @property
    def support(self) -> sp.Set:
        return sp.Range(self.low, self.high + 1)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return (
            sp.Tuple(self.weight, self.shift, self.skipped, self.last).free_symbols | self.counts.free_symbols
        )

    @property
    def katz(self) -> KatzMasses | None:
        """The counts, if they are Poisson, binomial or negative binomial. Some may be cut off."""
        return self.counts if isinstance(self.counts, KatzMasses) else None

    def require_katz(self) -> KatzMasses:
        return self.katz or decline()

    @property
    def is_whole_katz(self) -> bool:
        """Whether it is a multiple of one of those three laws, shifted, with nothing cut off."""
        return self.katz is not None and (self.skipped, self.last) == (0, sp.oo)

    def times(self, share: sp.Expr) -> "Lattice":
        return replace(self, weight=share * self.weight)

    def moved(self, by: sp.Expr) -> "Lattice":
        """With a whole number added to each value."""
        return replace(self, shift=self.shift + by)

    def reflected(self) -> "Lattice":
        """With each value negated."""
        first = -(self.counts.top if self.last == sp.oo else self.last)
        last = sp.oo if self.skipped == self.counts.bottom else -self.skipped
        return Lattice(self.counts.reflected(), self.weight, -self.shift, first, last)

    def within(self, low: sp.Expr, high: sp.Expr) -> "Lattice | None":
        """The atoms from `low` to `high` with the masses that they had, if there are any. An end may be any point."""
        wholes = self.low, self.high
        first = -floor(-low, (-self.low, -self.high)) if is_below(self.low, low) else self.low
        last = floor(high, wholes) if is_below(high, self.high) else self.high
        if first == sp.oo or last == -sp.oo or is_below(last, first):
            return None
        return self.between(first, last)

    def between(self, first: sp.Expr, last: sp.Expr) -> "Lattice":
        """Like `within`, for two of its own values or ends."""
        run = self if first == self.low else self.starting_at(first)
        return run if last == self.high else replace(run, last=last - self.shift)

    def starting_at(self, k: sp.Expr) -> "Lattice":
        return replace(self, skipped=k if k.is_infinite else k - self.shift)

    def has_at_most(self, count: int) -> bool:
        return bool((self.high - self.low).is_Integer and self.high - self.low < count)

    def first_atoms(self, count: int) -> list[tuple[sp.Expr, sp.Expr]]:
        """If it can be, each mass is a plain multiple of the first, so that sums of them collapse and ties show."""
        points = [self.low + index for index in range(count)]
        if (
            count < 2
            or self.step(self.low).free_symbols
            or not (self.katz or self.step(self.low).is_Rational)
        ):
            return [(k, self.mass(k)) for k in points]
        return list(
            zip(
                points, accumulate(map(self.step, points[:-1]), mul, initial=self.mass(self.low)), strict=True
            )
        )

    def holds(self, point: sp.Expr) -> bool:
        return is_at_most(self.low, point) and is_at_most(point, self.high)

    def mass(self, k: sp.Expr) -> sp.Expr:
        return self.weight * self.counts.mass(k - self.shift)

    def step(self, k: sp.Expr) -> sp.Expr:
        """The mass at k + 1 over that at k."""
        return self.counts.step(k - self.shift)

    def tail(self, k: sp.Expr, upper: bool) -> sp.Expr:
        """The mass above k, or up to it, for low - 1 ≤ k ≤ high."""
        counts, j = self.counts, k if k.is_infinite else k - self.shift

        def uncut(j: sp.Expr, upper: bool) -> sp.Expr:
            is_before = j == counts.bottom - 1
            if is_before or j == sp.oo or known_equal(j, counts.top):
                return counts.total if is_before == upper else sp.S.Zero
            return counts.tail(j, upper)

        after, last = (j, self.last) if upper else (self.skipped - 1, j)
        # Far from the centre, only the tails that point away from it do not cancel.
        if self.skipped != counts.bottom and _is_far(self.skipped - counts.centre):
            upper = True
        elif self.last != sp.oo and _is_far(counts.centre - self.last):
            upper = False
        return self.weight * (uncut(after, upper) - uncut(last, upper)) * (1 if upper else -1)

    def most_beyond(self, k: sp.Expr, upper: bool, function: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        """A function of a bound on the mass above k or below it. Katz's steps are monotone, and tend to beta."""
        if not self.katz:
            if not upper and self.low != -sp.oo:
                return function(sp.S.One)
            return function(self.weight * self.counts.most(k - self.shift, upper))
        step, beta = self.step(k), self.katz.growth[1]
        times = 1 / (1 - step) + 1 / (1 - beta) if upper else k - self.shift
        if not step.has(k):
            return function(times * self.mass(k) if upper else sp.S.One)
        falls_away = (sp.Lt if upper else sp.Gt)(step, 1, evaluate=False)
        return sp.Piecewise(
            (function(times * self.mass(k)), falls_away), (function(sp.S.One), True), evaluate=False
        )

    def divergent_ends(self, function: sp.Expr) -> list[Approach]:
        """The infinite ends at which the integral test proves that `sum` diverges. Each can tell the sign there."""
        ends = [Approach(K, end, -sp.sign(end)) for end in (self.low, self.high) if end.is_infinite]
        with between(K, self.low, self.high):
            return [end for end in ends if attempt(end.converges, self.mass(K), function) is False]

    def sum(self, function: sp.Expr, closed: bool = True) -> sp.Expr:
        """The sum of the masses times a function of `K`, which must converge.

        With `closed` set it is a closed form, or it declines. Else it is a `Sum`, whose remainder is bounded from
        the form of its terms when it is evaluated; where that fails, its digits are marked as estimated.
        """
        if not function.has(K):
            return function * self.total
        if self.has_at_most(MOST_WRITTEN_OUT):
            atoms = self.first_atoms(self.high - self.low + 1)
            return sp.Add(*(mass * safe.replace(function, {K: k}) for k, mass in atoms))
        if not closed:
            return Sum(Summand(self.mass(K) * function, sp.oo, sp.oo, self.centre), (K, self.low, self.high))
        if self.katz and function.is_polynomial(K):
            return self._of_polynomial(self.katz, function)
        is_even = (self.low, self.high) == (-sp.oo, sp.oo) and self.counts.mass(K) == self.counts.mass(-K)
        if is_even and linear(function, K):
            return safe.replace(function, {K: self.shift}) * self.total
        if (found := attempt(closed_sum, self.mass(K) * function, K, self.low, self.high)) is not None:
            return found
        if function.is_Add:
            return sp.Add(*map(self.sum, function.args))
        if not self.katz and isinstance(self.counts.reflected(), KatzMasses):
            return self.reflected().sum(safe.replace(function, {K: -K}))
        powers = sp.Mul(*(each for each in sp.Mul.make_args(function) if each.is_polynomial(K)))
        tilted = (
            _of_katz(self.mass(K) * function / powers, self.low, self.high) if powers != function else None
        )
        return (tilted or decline()).sum(powers)

    def _of_polynomial(self, counts: KatzMasses, polynomial: sp.Expr) -> sp.Expr:
        """The count j times its mass is the mean times the length-biased mass, which lowers the degree."""
        at_start = safe.replace(polynomial, {K: self.shift})
        if counts.top == 0 or (self.last.free_symbols | self.skipped.free_symbols):
            return at_start * self.weight if counts.top == 0 else decline()
        skipped = max(self.skipped - 1, sp.S.Zero)
        biased = Lattice(counts.biased(), self.weight * counts.mean, self.shift + 1, skipped, self.last - 1)
        return at_start * self.total + biased.sum(sp.quo(polynomial - at_start, K - self.shift, K))


def _is_far(distance: sp.Expr) -> bool:
    return bool(distance.is_Rational and distance > MOST_WRITTEN_OUT)


def _of_katz(mass: sp.Expr, low: sp.Expr, high: sp.Expr, total: sp.Expr | None = None) -> Lattice | None:
    """The lattice, if its steps are beta + (alpha - beta)/(K - shift + 1) for one of the three laws."""
    if (
        low == -sp.oo
        or mass.has(sp.Sum, sp.Integral)
        or not (step := step_of(safe.release(mass), K)).is_rational_function(K)
    ):
        return None
    top, bottom = (linear(each, K) or (each, sp.S.Zero) for each in step.as_numer_denom())
    if sp.Tuple(*top, *bottom).has(K) or (step.has(K) and bottom[1] == 0):
        return None
    shift = factored(1 - bottom[0] / bottom[1]) if step.has(K) else low
    if not (low - shift).is_Integer or low - shift < 0:
        return None
    alpha, beta = (
        factored(safe.replace(step, {K: shift})),
        factored(top[1] / bottom[1]) if step.has(K) else step,
    )
    counts: KatzMasses
    if not (known(alpha, NONNEGATIVE) and is_positive(alpha)):
        return None
    if beta == 0:
        counts = PoissonMasses(alpha)
    elif known(beta, POSITIVE) and (high == sp.oo or known(1 - beta, POSITIVE)):
        counts = NegativeBinomialMasses(
            factored(alpha / beta), 1 - beta if isinstance(beta, sp.exp) else factored(1 - beta)
        )
    elif known(beta, NEGATIVE) and (spare := factored(shift - alpha / beta - high)).is_Integer and spare >= 0:
        counts = BinomialMasses(high - shift + spare, factored(beta / (beta - 1)))
    else:
        return None
    last = sp.oo if high == sp.oo or high - shift == counts.top else high - shift
    run = Lattice(counts, sp.S.One, shift, low - shift, last)
    weight = safe.replace(mass, {K: low}) / run.mass(low) if total is None else total / run.total
    return run if tidy(weight) == 1 else run.times(weight)


def _peak(mass: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The top of a bell, or else an end."""
    powers = [each.as_base_exp() for each in sp.Mul.make_args(mass)]
    exponent = sp.Add(*(power * sp.log(base) for base, power in powers if not base.has(K)))
    for curve in (exponent, *(base for base, _ in powers if low == -sp.oo)):
        if curve.is_polynomial(K) and (line := linear(curve.diff(K), K)):
            return factored(-line[0] / line[1])
    return next((end for end in (low, high) if not end.is_infinite), sp.S.Zero)


def floor(point: sp.Expr, wholes: tuple[sp.Expr, ...] = ()) -> sp.Expr:
    """The greatest whole number up to the point. The `wholes` are known to be whole."""
    if point.is_infinite:
        return point
    steps = (
        side * each for each in (*point.atoms(sp.floor, sp.ceiling), *facts().wholes) for side in (1, -1)
    )
    for whole in (sp.S.Zero, *wholes, *steps):
        if whole.is_finite is not False and (rest := point - whole).is_Rational:
            return whole + rest.p // rest.q
    if point.free_symbols:
        return sp.floor(point)
    near = sp.floor(approximate(point))
    if is_below(point, near):
        return -first_whole(lambda k: is_at_most(-k, point), -near, sp.oo)
    return first_whole(lambda k: is_below(point, k + 1), near, sp.oo)


def first_whole(test: Callable[[sp.Expr], bool], low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The least whole number from `low` on that passes a test which all later ones pass, or else `high`."""
    if low == -sp.oo and not high.free_symbols:
        if not test(middle := min(high - 1, sp.S.Zero)):
            return first_whole(test, middle + 1, high)
        return 1 - first_whole(lambda k: not test(-k), 1 - middle, sp.oo)
    if not low.is_Integer or high.free_symbols:
        decline("it depends on where the symbols fall among the whole numbers")
    for doubling in range(_MOST_DOUBLINGS):
        probe = low + 2**doubling - 1
        if probe >= high or test(probe):
            high = min(probe, high)
            break
        low = probe + 1
    else:
        decline(f"the answer lies beyond 2^{_MOST_DOUBLINGS}")
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if test(middle) else (middle + 1, high)
    return high
