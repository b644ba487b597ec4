"""The ROC curve of two laws of which at least one has atoms."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    decline,
    explore,
    facts,
    is_at_most,
    is_below,
    is_zero,
    known_equal,
    note,
    unrecorded,
)
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration import integrate
from rocsym.calculus.summation.rates import Rates
from rocsym.calculus.summation.sums import Span, Statistic, TwoLaws
from rocsym.distributions.lattice import PoissonMasses
from rocsym.distributions.parts import K, Parts, compare
from rocsym.distributions.pieces import segments
from rocsym.distributions.sample import MOST_PIECES, looked_up
from rocsym.paths.base import WAYS, OperatingPoint, Path, precision
from rocsym.paths.densities import density_path
from rocsym.paths.polygons import optimum
from rocsym.paths.polygons.segments import precision_along, precision_at_one_rate
from rocsym.ratios.atoms.indicators import by_indicators
from rocsym.ratios.atoms.levels import Block
from rocsym.ratios.atoms.ranking import Ranking
from rocsym.special import MarcumP, MarcumQ
from rocsym.symbolic.discrete import Sum
from rocsym.symbolic.implicit import integral

_MARKER = dummy("t", "the marker between atoms")


@dataclass(frozen=True)
class AtomPath(Path):
    """Positive above a threshold, if `upper`, or else below it."""

    controls: Parts
    cases: Parts
    upper: bool
    in_steps: bool = False
    """Whether precision is summed in steps, as it is between two samples."""
    shared_map: sp.Expr = X
    """The shared map that was cancelled, by which a threshold goes back to the user's scale."""
    trend: int = 1
    """Whether that map rises or falls."""

    @property
    def _pair(self) -> TwoLaws:
        return TwoLaws((self.controls, self.cases), self.upper)

    def _is_closed(self, way: str | None) -> bool:
        if way == WAYS[1] and not (self.controls.densities or self.cases.densities):
            decline()
        return way is not None

    def tpr(self, q: sp.Expr) -> sp.Expr:
        q = safe.release(q)
        if self.controls == self.cases:
            return q
        count = len(self.controls.atoms) + len(self.cases.atoms)
        if (
            q.free_symbols
            and count > MOST_PIECES
            and not self.controls.free_symbols | self.cases.free_symbols
        ):
            return looked_up("curve of many pieces", _height, (self,), q)
        try:
            threshold, is_atom = self.controls.locate(q, self.upper)
        except Declined:
            if self.controls.densities:
                raise
            return note("the one segment that lies over q", self._on_any_segment(q))
        if not is_atom:
            return self.cases.beyond(threshold, self.upper, closed=True)
        height = _on_segment(q, *self._pair.rates_at(threshold))
        return note(
            "a randomised test at the threshold", height, given=((sp.Symbol("threshold"), threshold),)
        )

    def _on_any_segment(self, q: sp.Expr) -> sp.Expr:
        def term(own: Rates, other: Rates) -> sp.Expr:
            ends = sp.Le(own.beyond, q, evaluate=False), sp.Lt(q, own.beyond + own.mass, evaluate=False)
            over = (_on_segment(q, own, other), safe.connect(sp.And, ends))
            return sp.Piecewise(over, (0, True), evaluate=False)

        return sp.Add(
            *(
                Sum(term(*self._pair.rates_on(place)), (K, place.first, place.last))
                if isinstance(place, Span)
                else term(*self._pair.rates_at(place))
                for place in self._pair.places(0)
                if isinstance(place, Span) or self.controls.mass(place) != 0
            )
        )

    def ends_in_a_jump(self) -> bool:
        own, other = (law.locate(sp.S.Zero, not self.upper)[0] for law in (self.controls, self.cases))
        order = compare(other, own) * (-1 if self.upper else 1)
        return order > 0 or (order == 0 and self.controls.mass(own) == 0 and self.cases.mass(own) != 0)

    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        if self.controls == self.cases:
            return note("the laws are equal, so the curve is the diagonal", (stop**2 - start**2) / 2)
        if way is not None and (start, stop) == (0, 1) and (rates := self._poisson_rates()):
            lesser, greater = (safe.power(2 * rate, sp.S.Half) for rate in rates[:: 1 if self.upper else -1])
            both = MarcumQ(1, greater, lesser) + MarcumP(1, lesser, greater)
            return (
                sp.S.Half
                if is_zero(rates[0] - rates[1])
                else note("the Skellam law of a difference", both / 2)
            )
        area = self._area_up_to(safe.release(stop), way) - self._area_up_to(safe.release(start), way)
        return note("ties count half", area)

    def _poisson_rates(self) -> list[sp.Expr]:
        runs = [
            run
            for law in (self.controls, self.cases)
            for run in law.runs
            if (run.weight, run.skipped) == (1, 0)
        ]
        counts = [run.counts for run in runs if run.shift == runs[0].shift]
        rates = [each.rate for each in counts if isinstance(each, PoissonMasses)]
        return rates if len(rates) == 2 else []

    def _area_up_to(self, q: sp.Expr, way: str | None) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        threshold, is_atom = (None, False) if known_equal(q, 1) else self.controls.locate(q, self.upper)
        mean = partial(self._pair.mean, closed=self._is_closed(way), beyond=threshold)
        if self.controls.runs and self._pair.is_better_summed(1):
            # In horizontal strips, one for each atom of the cases.
            area = mean(1, lambda controls, _: q - controls.middle)
            if is_atom:
                own, other = self._pair.rates_at(threshold)
                area += (q - own.beyond) * (_on_segment(q, own, other) - other.beyond) / 2
            return area
        area = mean(0, lambda _, cases: cases.middle)
        if is_atom:
            own, other = self._pair.rates_at(threshold)
            area += (q - own.beyond) * (other.beyond + _on_segment(q, own, other)) / 2
        for weight, law in self.controls.densities:
            if threshold is None:
                reach = weight
            else:
                reach = self.controls.spread_beyond(threshold, self.upper)
                reach = (
                    reach if is_atom else q - self.controls.stepped_beyond(threshold, self.upper, closed=True)
                )
            area += mean(1, partial(_spread_within, reach))
            for other_weight, other_law in self.cases.densities if not known_equal(reach, 0) else ():
                smooth = density_path(law, other_law, "higher" if self.upper else "lower")
                with unrecorded():
                    area += (
                        weight * other_weight * smooth.area(sp.S.Zero, safe.hold_awkward(reach / weight), way)
                    )
        return area

    def is_concave(self) -> bool:
        return optimum.is_concave(self.controls, self.cases, self.upper)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        point = optimum.best(self.controls, self.cases, self.upper, safe.release(slope))
        at = point[2]
        return point._replace(
            threshold=self.trend * at if at.is_infinite else safe.replace(self.shared_map, {X: at})
        )

    def equal_error(self) -> sp.Expr:
        if self.controls.tally or self.cases.tally:
            return self._equal_error_of_tally(int(not self.controls.tally))
        # There the two rates add up to 1, so it is the median of the even mixture.
        both = Parts.mixed((sp.S.Half, law) for law in (self.controls, self.cases))
        threshold, is_atom = both.locate(sp.S.Half, self.upper, inward=False)
        if not is_atom:
            return self.controls.beyond(threshold, self.upper)
        return _equal_error_on(*self._pair.rates_at(threshold))

    def _equal_error_of_tally(self, of: int) -> sp.Expr:
        atoms = self._pair.laws[of].atoms
        places = range(len(atoms))[:: -1 if self.upper else 1]

        def is_reached(place: int) -> bool:
            return is_at_most(
                sp.S.One, sp.Add(*(law.beyond(atoms[place][0], self.upper, True) for law in self._pair.laws))
            )

        own, other = self._pair.rates_at(
            atoms[places[bisect_left(places, True, hi=len(places) - 1, key=is_reached)]][0]
        )
        if is_below(own.beyond + other.beyond, sp.S.One):
            return _equal_error_on(own, other)
        # It lies before this value, where the tally's rate stands still.
        return 1 - other.beyond if of else own.beyond

    def _over_density(self, of: int, statistic: Statistic, way: str | None) -> sp.Expr:
        """The integral of one law's density times a statistic."""
        laws, total = self._pair.laws, sp.S.Zero
        if not laws[of].densities:
            return total
        first, second = optimum.without_runs(*laws)
        laws, densities = (first, second), [*first.densities, *second.densities]
        cuts = [value for value, _ in Parts.mixed((sp.S.One, law) for law in laws).atoms]
        for low, high, pieces in segments(*(law.pieces_with_tails() for _, law in densities)):
            own = pieces[-1 if of else 0]
            inside = [cut for cut in cuts if compare(low, cut) < 0 and compare(cut, high) < 0]
            for left, right in zip([low, *inside], [*inside, high], strict=True) if own.density != 0 else ():
                rates = [
                    Rates(
                        sp.S.Zero,
                        law.stepped_beyond(safe.release(left), self.upper, closed=not self.upper),
                        sp.Add(*(weight * piece.tail(self.upper) for weight, _ in law.densities)),
                    )
                    for law, piece in zip(laws, (pieces[0], pieces[-1]), strict=True)
                ]
                factor, ends = statistic(*rates), map(safe.hold_awkward, (left, right))
                if not factor.has(X):
                    total += factor * own.mass(*ends)
                elif way is None:
                    total += integral(safe.replace(own.density * factor, {X: _MARKER}), _MARKER, *ends)
                else:
                    total += integrate(own.density * factor, X, *ends)
        return laws[of].densities[0][0] * total

    def precision_area(self, prevalence: sp.Expr, way: str | None) -> sp.Expr:
        def at_atom(own: Rates, other: Rates) -> sp.Expr:
            if self.in_steps:
                return precision(prevalence, own.beyond + own.mass, other.beyond + other.mass)
            return precision_along(prevalence, own.beyond, other.beyond, own.mass, other.mass) / other.mass

        if self.controls == self.cases:
            return prevalence
        if not self.in_steps and self._pair.is_better_summed(0):
            return self._precision_over_controls(prevalence, way)
        # The formula of a span divides by the share of positives, which is 0 where a run starts.
        starts = [run.low for run in self.cases.runs if not self.upper]
        atoms = self._pair.mean(1, at_atom, self._is_closed(way), alone=starts)
        return atoms + self._over_density(1, lambda a, b: precision(prevalence, a.beyond, b.beyond), way)

    def _precision_over_controls(self, prevalence: sp.Expr, way: str | None) -> sp.Expr:
        """By parts: the area that is left if all the controls come first, plus what each gives back by coming late."""
        odds = (1 - prevalence) / prevalence

        def regained(own: Rates, other: Rates) -> sp.Expr:
            fpr, tpr = own.beyond, other.beyond
            before = precision_at_one_rate(odds, fpr, tpr)
            after = precision_at_one_rate(odds, fpr + own.mass, tpr + other.mass)
            along = other.mass and precision_along(prevalence, fpr, tpr, own.mass, other.mass)
            return (before + along - after) / own.mass

        # The formulas are 0·∞ where no control is positive yet.
        starts = [run.low for run in self.controls.runs if not self.upper]
        # Controls of mass m give back at most odds·m·ln(1 + 1/(odds·m)), which is below √(odds·m).
        total = self._pair.mean(
            0, regained, self._is_closed(way), alone=starts, remainder=lambda _, mass: sp.sqrt(odds * mass)
        )
        return precision_at_one_rate(odds, sp.S.One, sp.S.One) + total

    def squared_placement(self, way: str | None) -> sp.Expr:
        closed = self._is_closed(way)
        if not self.controls.free_symbols | self.cases.free_symbols and self.tpr(sp.S.Zero) == 1:
            return note("every case outranks every control", sp.S.One)
        has_no_atoms = not self.controls.atoms and not self.controls.runs
        if not self.cases.densities and (has_no_atoms or self._pair.is_better_summed(1)):
            # By parts: each atom of the cases raises the square for all the controls that it outranks.
            return 2 * self._pair.mean(
                1, lambda a, b: b.middle * (1 - a.middle) - a.mass * b.mass / 8, closed
            )
        atoms = self._pair.mean(0, lambda _, cases: cases.middle**2, closed)
        return atoms + self._over_density(0, lambda _, cases: cases.beyond**2, way)

    def tie_chance(self, way: str | None) -> sp.Expr:
        if way is not None and (rates := self._poisson_rates()):
            return sp.exp(-sum(rates)) * sp.besseli(0, 2 * safe.power(sp.Mul(*rates), sp.S.Half))
        of = int(self._pair.is_better_summed(1))
        return self._pair.mean(of, lambda *rates: rates[1 - of].mass, self._is_closed(way))


def _on_segment(q: sp.Expr, controls: Rates, cases: Rates) -> sp.Expr:
    return cases.beyond + (cases.mass and cases.mass * (q - controls.beyond) / controls.mass)


def _equal_error_on(controls: Rates, cases: Rates) -> sp.Expr:
    return controls.beyond + controls.mass * (1 - controls.beyond - cases.beyond) / (
        controls.mass + cases.mass
    )


def _spread_within(reach: sp.Expr, controls: Rates, cases: Rates) -> sp.Expr:
    return reach - controls.spread


def _height(path: AtomPath, q: sp.Expr) -> sp.Expr:
    return sp.S.One if q == 1 else path.tpr(q)


@dataclass(frozen=True)
class RankedPath(AtomPath):
    """The likelihood-ratio test: a threshold on labels that are in the order of the ratio."""

    @classmethod
    def of(cls, ranking: Ranking, in_steps: bool) -> "RankedPath":
        return cls(*ranking.laws, ranking.trend > 0, in_steps)

    def is_concave(self) -> bool:
        return True

    def best(self, slope: sp.Expr) -> OperatingPoint:
        search = partial(optimum.best, self.controls, self.cases, self.upper, safe.release(slope))
        has_symbols = slope.free_symbols | self.controls.free_symbols | self.cases.free_symbols
        has_fixed_ends = not any(run.high.free_symbols for law in self._pair.laws for run in law.runs)
        # It is tried aside, so that a search which fails leaves no cases behind.
        if has_symbols and has_fixed_ends and attempt(explore, search, facts()) is None:
            return OperatingPoint(*by_indicators(self._blocks(), slope), slope)
        return OperatingPoint(*search()[:2], slope)

    def _blocks(self) -> list[Block]:
        laws = self._pair.laws
        blocks = []
        for place in dict.fromkeys([*self._pair.places(0), *self._pair.places(1)]):
            if isinstance(place, Span):
                blocks.append(
                    Block(*place[1:], runs=(tuple(place.runs_of(laws[0])), tuple(place.runs_of(laws[1]))))
                )
            elif any(masses := (laws[0].mass(place), laws[1].mass(place))):
                blocks.append(Block(place, place, masses=masses))
        return blocks
