"""The Neyman-Pearson curve, from the law of the log likelihood ratio Λ.

With F and T the rates above a level x, dT = exp(x) dF. So by parts every area is an integral of tails
alone, which are bounded where densities are not, and atoms need no term of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    attempt,
    between,
    is_at_most,
    is_below,
    is_positive,
    known_equal,
    note,
    unrecorded,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import split_log
from rocsym.algebra.variables import dummy
from rocsym.rules.integration import integrate
from rocsym.rules.joint.convolution import is_plain
from rocsym.rules.joint.summands import (
    ABOVE,
    CASES,
    CONTROLS,
    DENSITY,
    LAWS,
    UP_TO,
    Summand,
    atom_mass,
    mass_at,
    neat,
)
from rocsym.rules.ratio_sweep import Tie
from rocsym.rules.sweep import OperatingPoint, Sweep, precision
from rocsym.symbolic.implicit import integral

LEVEL = dummy("l", "a level of the log likelihood ratio")
_FREQUENCY = dummy("t", "a frequency")

Band = tuple[sp.Expr, sp.Expr]


@dataclass(frozen=True)
class LevelSweep(Sweep):
    """`is_damped` says that the Fourier transform of Λ's law dies away without oscillating, or fast."""

    total: Summand
    is_damped: bool

    def rate(self, law: int, level: sp.Expr, start: sp.Expr, upper: bool = True) -> sp.Expr:
        """A law's chance that Λ is above the level, or else that it is not, infinite values included."""
        finite = self.total.masses[law]
        if level.is_infinite:
            inside = finite * int((level == sp.oo) != upper)
        else:
            inside = self.total.at(ABOVE if upper else UP_TO, law, level, start)
        return inside + (1 - finite) * int(upper == (law == CASES))

    def _tie(self, level: sp.Expr) -> Tie:
        """It is empty at a level without mass."""
        before = tuple(self.rate(law, level, level) for law in LAWS)
        if level == -sp.oo:
            return Tie(level, before, (sp.S.One, sp.S.One))
        mass = mass_at(self.total, level)
        return Tie(level, before, tuple(before[law] + atom_mass(level, mass, law) for law in LAWS))

    @cached_property
    def _ties(self) -> list[Tie]:
        return [self._tie(level) for level, _ in self.total.atoms]

    def _locate(self, excess: Callable[[tuple[sp.Expr, ...]], sp.Expr]) -> Tie | Band:
        """Where a rising function of both rates turns positive, as the level falls."""
        bands = [(-sp.oo, sp.oo)] if self.total.has_one_formula and not self.total.atoms else self.total.bands
        for bottom, top in bands[::-1]:
            if bottom == -sp.oo and self.total.masses[CONTROLS] == 1:
                break
            tie = self._tie(bottom)
            if is_positive(neat(excess(tie.before))):
                break
            if bottom == -sp.oo or (tie.after != tie.before and is_positive(neat(excess(tie.after)))):
                return tie
        return bottom, top

    def _solve(self, band: Band, falling: Callable[[sp.Expr], sp.Expr], value: sp.Expr) -> sp.Expr:
        with between(LEVEL, *band):
            function = falling(LEVEL)
            function = neat(function) if is_plain(function) else function
        return invert(function, LEVEL, value, *band, -1)

    def point(self, law: int, rate: sp.Expr) -> tuple[sp.Expr, Tie | Band]:
        """The level at which a law has this rate, and the part of the curve that holds it."""
        part = self._locate(lambda rates: rates[law] - rate)
        if isinstance(part, Tie):
            return part.level, part
        return self._solve(part, lambda level: self.rate(law, level, part[0]), rate), part

    def _tpr(self, q: sp.Expr, level: sp.Expr, part: Tie | Band) -> sp.Expr:
        if isinstance(part, Tie):
            return part.tpr(q)
        with between(LEVEL, *part):
            return safe.replace(self.rate(CASES, LEVEL, part[0]), {LEVEL: level})

    def tpr(self, q: sp.Expr) -> sp.Expr:
        if known_equal(q, 0):
            return 1 - self.total.masses[CASES]
        return note("the law of the sum of the log likelihood ratios", self._tpr(q, *self.point(CONTROLS, q)))

    def ends_in_a_jump(self) -> bool:
        return False

    def is_concave(self) -> bool:
        return True

    def _over_levels(self, body: Callable[[sp.Expr], sp.Expr], bands: list[Band], way: str | None) -> sp.Expr:
        """The integral of something in `LEVEL` that is given by where its band starts."""
        total = sp.S.Zero
        for low, high in bands:
            with between(LEVEL, low, high):
                integrand = body(low)
            with unrecorded():
                closed = (
                    attempt(integrate, integrand, LEVEL, low, high) if way and is_plain(integrand) else None
                )
            if closed is not None:
                total += closed
            elif integrand != 0:
                # The laws meet near level 0. A cut there shows that to the quadrature, however far the breaks lie.
                cuts = [low, sp.S.Zero, high] if is_below(low, 0) and is_below(0, high) else [low, high]
                total += sp.Add(
                    *(integral(integrand, LEVEL, a, b) for a, b in zip(cuts, cuts[1:], strict=False))
                )
        return total

    def _of_misses(self, weight: Callable[[sp.Expr], sp.Expr], way: str | None) -> sp.Expr:
        """1 - ∫ exp(-x) weight(1 - T) dx."""
        return 1 - self._over_levels(
            lambda start: sp.exp(-LEVEL) * weight(self.rate(CASES, LEVEL, start, upper=False)),
            self.total.bands,
            way,
        )

    def _whole_area(self, way: str | None) -> sp.Expr:
        if self.is_damped:
            body = self.total.affinity(_FREQUENCY) / (1 + 4 * _FREQUENCY**2)
            area = 1 - 2 * integral(body, _FREQUENCY, sp.S.Zero, sp.oo) / sp.pi
            return note("Fourier inversion of the difference of a case's and a control's log ratio", area)
        return note(
            "by parts, over the levels of the log ratio", self._of_misses(lambda miss: miss**2 / 2, way)
        )

    def _until(self, q: sp.Expr, way: str | None) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        level, part = (-sp.oo, None) if known_equal(q, 1) else self.point(CONTROLS, q)
        if part is None or level == -sp.oo:
            return self._whole_area(way) - (1 - q)

        def body(start: sp.Expr) -> sp.Expr:
            return sp.exp(LEVEL) * self.rate(CONTROLS, LEVEL, start) ** 2

        def is_passed(bottom: sp.Expr) -> bool:
            return is_at_most(level, bottom) if isinstance(part, Tie) else is_at_most(part[1], bottom)

        rest = self._over_levels(body, [band for band in self.total.bands if is_passed(band[0])], way)
        if not isinstance(part, Tie):
            with between(LEVEL, *part):
                integrand = body(part[0])
            # One formula may span a break, at which the integral is cut if it lies in the range.
            inner = [
                sp.Max(level, each, evaluate=False) for each in self.total.breaks if part == (-sp.oo, sp.oo)
            ]
            cuts = [level, *inner, part[1]]
            rest += sp.Add(*(integral(integrand, LEVEL, a, b) for a, b in zip(cuts, cuts[1:], strict=False)))
        area = q * self._tpr(q, level, part) - (safe.exp(level) * q**2 + rest) / 2
        return note("by parts, over the levels of the log ratio", area)

    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        return self._until(stop, way) - self._until(start, way)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        level = neat(split_log(slope))
        return OperatingPoint(self.rate(CONTROLS, level, level), self.rate(CASES, level, level), slope)

    def equal_error(self) -> sp.Expr:
        part = self._locate(lambda rates: sp.Add(*rates) - 1)
        if isinstance(part, Tie):
            return part.equal_error()

        def fpr(level: sp.Expr) -> sp.Expr:
            return self.rate(CONTROLS, level, part[0])

        level = self._solve(part, lambda x: fpr(x) - self.rate(CASES, x, part[0], upper=False), sp.S.Zero)
        with between(LEVEL, *part):
            return safe.replace(fpr(LEVEL), {LEVEL: level})

    def precision_area(self, prevalence: sp.Expr, way: str | None) -> sp.Expr:
        def shortfall(start: sp.Expr) -> sp.Expr:
            density = self.total.at(DENSITY, CASES, LEVEL, start)
            fpr, tpr = (self.rate(law, LEVEL, start) for law in LAWS)
            return density * precision(1 - prevalence, tpr, fpr) if density != 0 else density

        in_ties = (
            tie.mass(CASES) - tie.mean(CASES, partial(precision, prevalence), way) for tie in self._ties
        )
        return 1 - self._over_levels(shortfall, self.total.bands, None) - sp.Add(*in_ties)

    def squared_placement(self, way: str | None) -> sp.Expr:
        along_lines = self._of_misses(lambda miss: miss**2 * (1 - miss / 3), way)
        # Within a tie every control has the middle placement, so the spread along the line comes off.
        return (
            along_lines
            - sp.Add(*(mass * atom_mass(at, mass, CASES) ** 2 for at, mass in self.total.atoms)) / 12
        )

    def tie_chance(self, way: str | None) -> sp.Expr:
        return sp.Add(*(mass * atom_mass(level, mass, CASES) for level, mass in self.total.atoms))
