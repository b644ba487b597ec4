"""The Neyman-Pearson curve, from the law of the log likelihood ratio Λ.

With F and T the rates above a level x, dT = exp(x) dF. So by parts every area is an integral of tails
alone, which are bounded where densities are not, and atoms need no term of their own.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    is_at_most,
    is_below,
    is_positive,
    known_equal,
    note,
    unrecorded,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import size
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import multiplied_out
from rocsym.errors import DerivationError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.integrand import FPR, TPR, Integrand
from rocsym.paths.level_sets import Tie
from rocsym.ratios.markers.convolution import is_plain
from rocsym.ratios.markers.summands import (
    Component,
    Masses,
    Quantity,
    Summand,
    atom_mass,
    mass_at,
    tidy_and_hold,
)
from rocsym.symbolic.implicit import Root, integral

LEVEL = dummy("l", "a level of the log likelihood ratio")
_FREQUENCY = dummy("t", "a frequency")
_MOST_INNER_INTEGRALS = 4
_UNKNOWN = dummy("t", "an unknown level")
_LONGEST_TO_INTEGRATE = 300

Band = tuple[sp.Expr, sp.Expr]


def _in_closed_form(integrand: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """Only polynomials and exponentials are tried: products of special functions do not close."""
    moving = (each for each in integrand.atoms(sp.Function) if each.has(LEVEL))
    if (
        not is_plain(integrand)
        or size(integrand) > _LONGEST_TO_INTEGRATE
        or not all(isinstance(each, sp.exp) for each in moving)
    ):
        decline()
    with between(LEVEL, low, high):
        terms = multiplied_out(integrand, LEVEL)
    with unrecorded():
        return integrate(sp.Add(*(term.expr for term in terms)), LEVEL, low, high)


def _tidied(expr: sp.Expr) -> sp.Expr:
    return tidy_and_hold(expr) if is_plain(expr) else expr


def _affordable(integrand: sp.Expr) -> sp.Expr:
    if integrand.has(sp.Integral):
        raise DerivationError(
            "for these markers this is an integral over a convolution without a closed form, which is past "
            "the limit; the curve's values, its rates and the divergences are still available"
        )
    return integrand


@dataclass(frozen=True)
class LogRatioPath(Path):
    """`add_up` gives the sum of the `components`, which the whole area can often do without."""

    components: tuple[Component, ...]
    add_up: Callable[[], Summand]

    @cached_property
    def total(self) -> Summand:
        return self.add_up()

    @cached_property
    def distinct(self) -> Counter[Component]:
        """Each component once, with its copies."""
        return Counter(self.components)

    @property
    def masses(self) -> Masses:
        """Each law's chance that Λ is finite."""
        return tuple(
            sp.Mul(*(safe.power(each.masses[group], n) for each, n in self.distinct.items()))
            for group in Group
        )

    @property
    def has_ties(self) -> bool:
        """Whether Λ has an atom at a finite level."""
        return all(each.atoms for each in self.distinct)

    def rate(self, group: Group, level: sp.Expr, start: sp.Expr, upper: bool = True) -> sp.Expr:
        """A law's chance that Λ is above the level, or else that it is not, infinite values included."""
        finite = self.masses[group]
        if level.is_infinite:
            inside = finite * int((level == sp.oo) != upper)
        else:
            inside = self.total.at(Quantity.ABOVE if upper else Quantity.UP_TO, group, level, start)
        return inside + (1 - finite) * int(upper == (group == CASES))

    def tail(self, group: Group, ratio: sp.Expr, upper: bool) -> sp.Expr:
        """A group's chance that the likelihood ratio exceeds a positive value, or else that it does not."""
        level = safe.log(ratio)
        return self.rate(group, level, level, upper)

    def _tie(self, level: sp.Expr) -> Tie:
        """The straight side at a level, which is empty if the level has no mass."""
        before = tuple(self.rate(group, level, level) for group in Group)
        if level == -sp.oo:
            return Tie(level, before, (sp.S.One, sp.S.One))
        mass = mass_at(self.total, level)
        return Tie(level, before, tuple(before[group] + atom_mass(level, mass, group) for group in Group))

    @cached_property
    def _ties(self) -> list[Tie]:
        return [self._tie(level) for level, _ in self.total.atoms]

    def _locate(self, excess: Callable[[tuple[sp.Expr, ...]], sp.Expr]) -> Tie | Band:
        """Where a rising function of both rates turns positive, as the level falls."""
        bands = [(-sp.oo, sp.oo)] if self.total.has_one_formula and not self.total.atoms else self.total.bands
        for band in bands[::-1]:
            bottom = band[0]
            if bottom == -sp.oo and self.masses[CONTROLS] == 1:
                break
            tie = self._tie(bottom)
            if is_positive(tidy_and_hold(excess(tie.before))):
                break
            if bottom == -sp.oo or (
                tie.after != tie.before and is_positive(tidy_and_hold(excess(tie.after)))
            ):
                return tie
        return band

    def _solve(self, band: Band, falling: Callable[[sp.Expr], sp.Expr], value: sp.Expr) -> sp.Expr:
        with between(LEVEL, *band):
            function = falling(LEVEL)
            if not is_plain(function):
                return Root(value - safe.replace(function, {LEVEL: _UNKNOWN}), _UNKNOWN, *band)
            function = tidy_and_hold(function)
        return invert(function, LEVEL, value, *band, -1)

    def point(self, group: Group, rate: sp.Expr) -> tuple[sp.Expr, Tie | Band]:
        """The level at which a law has this rate, and the part of the curve that holds it."""
        part = self._locate(lambda rates: rates[group] - rate)
        if isinstance(part, Tie):
            return part.level, part
        return self._solve(part, lambda level: self.rate(group, level, part[0]), rate), part

    def level_below(self, group: Group, mass: sp.Expr) -> sp.Expr:
        """The least level up to which a law has this mass."""
        return self.point(group, 1 - mass)[0]

    @property
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        """The least and the greatest finite level."""
        return self.total.ends

    def _tpr(self, q: sp.Expr, level: sp.Expr, part: Tie | Band) -> sp.Expr:
        if isinstance(part, Tie):
            return part.tpr(q)
        with between(LEVEL, *part):
            return safe.replace(self.rate(CASES, LEVEL, part[0]), {LEVEL: level})

    def tpr(self, q: sp.Expr) -> sp.Expr:
        if known_equal(q, 0):
            return 1 - self.masses[CASES]
        return note("the law of the sum of the log likelihood ratios", self._tpr(q, *self.point(CONTROLS, q)))

    def _over_levels(self, body: Callable[[sp.Expr], sp.Expr], bands: list[Band], method: Method) -> sp.Expr:
        """The integral of something in `LEVEL` that is given by where its band starts."""
        total = sp.S.Zero
        for low, high in bands:
            with between(LEVEL, low, high):
                integrand = _affordable(body(low))
            closed = attempt(_in_closed_form, integrand, low, high) if method.is_closed else None
            if closed is not None:
                total += closed
            elif integrand != 0:
                # The laws meet near level 0. A cut there shows that to the quadrature, however far the breaks lie.
                cuts = [low, sp.S.Zero, high] if is_below(low, 0) and is_below(0, high) else [low, high]
                total += sp.Add(*(integral(integrand, LEVEL, a, b) for a, b in pairwise(cuts)))
        return total

    def _over_misses(self, weight: Callable[[sp.Expr], sp.Expr], method: Method) -> sp.Expr:
        """∫ exp(-x) weight(1 - T) dx."""
        return self._over_levels(
            lambda start: sp.exp(-LEVEL) * weight(_tidied(self.rate(CASES, LEVEL, start, upper=False))),
            self.total.bands,
            method,
        )

    def _has_closed_tails(self, affinity: sp.Expr) -> bool:
        """Whether the tails of Λ have a formula, which would spare the integrals inside the transform."""
        if not 0 < len(affinity.atoms(sp.Integral)) <= _MOST_INNER_INTEGRALS or len(self.components) > 3:
            return False
        with suppress(DerivationError), between(LEVEL, -sp.oo, sp.oo):
            return is_plain(self.rate(CASES, LEVEL, -sp.oo, upper=False))
        return False

    def _whole_area(self, method: Method) -> sp.Expr:
        # The transform must not oscillate, or else die away fast, as that of a law without breaks does.
        is_damped = all(each.has_plain_transform for each in self.distinct) or any(
            not each.breaks for each in self.distinct
        )
        affinity = (
            sp.Mul(*(each.affinity(_FREQUENCY) ** n for each, n in self.distinct.items()))
            if is_damped
            else None
        )
        if affinity is not None and not self._has_closed_tails(affinity):
            body = affinity / (1 + 4 * _FREQUENCY**2)
            area = 1 - 2 * integral(body, _FREQUENCY, sp.S.Zero, sp.oo) / sp.pi
            return note("Fourier inversion of the difference of a case's and a control's log ratio", area)
        return note(
            "by parts, over the levels of the log ratio",
            1 - self._over_misses(lambda miss: miss**2 / 2, method),
        )

    def _until(self, q: sp.Expr, method: Method) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        level, part = (-sp.oo, None) if known_equal(q, 1) else self.point(CONTROLS, q)
        if part is None or level == -sp.oo:
            return self._whole_area(method) - (1 - q)

        def body(start: sp.Expr) -> sp.Expr:
            return sp.exp(LEVEL) * _tidied(self.rate(CONTROLS, LEVEL, start)) ** 2

        def is_passed(bottom: sp.Expr) -> bool:
            return is_at_most(level, bottom) if isinstance(part, Tie) else is_at_most(part[1], bottom)

        rest = self._over_levels(body, [band for band in self.total.bands if is_passed(band[0])], method)
        if not isinstance(part, Tie):
            with between(LEVEL, *part):
                integrand = _affordable(body(part[0]))
            # One formula may span a break, at which the integral is cut if it lies in the range.
            inner = [
                sp.Max(level, each, evaluate=False) for each in self.total.breaks if part == (-sp.oo, sp.oo)
            ]
            cuts = [level, *inner, part[1]]
            rest += sp.Add(*(integral(integrand, LEVEL, a, b) for a, b in pairwise(cuts)))
        area = q * self._tpr(q, level, part) - (safe.exp(level) * q**2 + rest) / 2
        return note("by parts, over the levels of the log ratio", area)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        return self._until(stop, method) - self._until(start, method)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        level = tidy_and_hold(split_log(slope))
        return OperatingPoint(self.rate(CONTROLS, level, level), self.rate(CASES, level, level), slope)

    def meet_antidiagonal(self) -> sp.Expr:
        part = self._locate(lambda rates: sp.Add(*rates) - 1)
        if isinstance(part, Tie):
            return part.meet_antidiagonal()

        def fpr(level: sp.Expr) -> sp.Expr:
            return self.rate(CONTROLS, level, part[0])

        level = self._solve(part, lambda x: fpr(x) - self.rate(CASES, x, part[0], upper=False), sp.S.Zero)
        with between(LEVEL, *part):
            return safe.replace(fpr(LEVEL), {LEVEL: level})

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        """As the integral of a perfect test less a shortfall, to which the infinite levels add nothing."""
        perfect = perfect_value(integrand)
        if integrand.is_polynomial and integrand.against is CONTROLS and not integrand.formula.has(FPR):
            weight = sp.Poly(integrand.shortfall(FPR, TPR), TPR).integrate().as_expr()
            return perfect - self._over_misses(
                lambda miss: safe.replace(factored(weight), {TPR: miss}), method
            )

        def shortfall(start: sp.Expr) -> sp.Expr:
            density = self.total.at(Quantity.DENSITY, integrand.against, LEVEL, start)
            errors = self.rate(CONTROLS, LEVEL, start), self.rate(CASES, LEVEL, start, upper=False)
            return density * integrand.shortfall(*errors) if density != 0 else density

        short = Integrand(integrand.shortfall(FPR, 1 - TPR), integrand.against, integrand.declared_drift)
        in_ties = sp.Add(*(tie.integrate(short, method) for tie in self._ties))
        closed = method if integrand.is_polynomial else Method.DEFINITION
        return perfect - self._over_levels(shortfall, self.total.bands, closed) - in_ties

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return sp.Add(*(mass * atom_mass(level, mass, CASES) ** power for level, mass in self.total.atoms))


def perfect_value(integrand: Integrand) -> sp.Expr:
    """The integral along the curve of a perfect test, which must be finite."""
    if (perfect := integrand.on_the_edge(is_perfect=True)).has(sp.oo, -sp.oo):
        raise DerivationError(
            "for several markers, the integrand must be finite on the curve of a perfect test"
        )
    return perfect
