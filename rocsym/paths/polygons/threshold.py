"""The ROC curve of two laws of which at least one has atoms.

An atom is a straight side, which a test that randomises at the threshold runs through. So an integral along the curve
is a sum over one group's atoms plus an integral against its density; by parts, the sum may run over the other group's
atoms, if they are fewer.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    Declined,
    attempt,
    decline,
    explore,
    facts,
    is_at_most,
    is_below,
    known_equal,
    note,
    unrecorded,
)
from rocsym.algebra.sums import addends, size
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration import integrate
from rocsym.distributions.parts import K, Parts, by_value, compare
from rocsym.distributions.pieces import Piece, segments
from rocsym.distributions.sample import MOST_PIECES, looked_up
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Order, Path
from rocsym.paths.convergence import always_converges
from rocsym.paths.densities import density_path
from rocsym.paths.integrand import Integrand
from rocsym.paths.polygons import optimum
from rocsym.paths.polygons.differences import chance_to_outrank
from rocsym.paths.polygons.ranked import bulk_of
from rocsym.paths.side import Side
from rocsym.ratios.atoms.indicators import by_indicators
from rocsym.ratios.atoms.levels import Block
from rocsym.ratios.atoms.ranking import Ranking
from rocsym.ratios.stretches import Stretch, log_ratio, straight_stretch, stretches_of
from rocsym.summation.balls import at_wholes, ball
from rocsym.summation.rates import Rates
from rocsym.summation.sums import Span, TwoLaws
from rocsym.symbolic.discrete import Sum, Summand
from rocsym.symbolic.implicit import integral

_LONGEST_INTEGRAND, _MOST_LISTED = 300, 100_000
_MARKER = dummy("t", "the marker between atoms")
_P, _L = sp.Function("P"), sp.Function("L")
_TRAPEZOIDS = "the vertices are the two tails at each atom, and the trapezoids between them add up to "


@dataclass(frozen=True)
class AtomPath(Path):
    """Positive above a threshold, if `upper`, or else below it."""

    controls: Parts
    cases: Parts
    upper: bool
    shared_map: sp.Expr = X
    """The shared map that was cancelled, by which a threshold goes back to the user's scale."""
    trend: int = 1
    """Whether that map rises or falls."""

    @property
    def _pair(self) -> TwoLaws:
        return TwoLaws((self.controls, self.cases), self.upper)

    def side_at(self, threshold: sp.Expr) -> Side:
        return _side(*self._pair.rates_at(threshold))

    def _is_closed(self, method: Method) -> bool:
        if method is Method.BY_PARTS and not (self.controls.densities or self.cases.densities):
            decline()
        return method.is_closed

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
            return looked_up("curve of many pieces", Path.height, (self,), q)
        try:
            threshold, is_atom = self.controls.locate(q, self.upper)
        except Declined:
            if self.controls.densities:
                raise
            return note("the one segment that lies over q", self._on_any_segment(q))
        if not is_atom:
            return self.cases.beyond(threshold, self.upper, inclusive=True)
        height = self.side_at(threshold).height(q)
        return note(
            "a randomised test at the threshold", height, given=((sp.Symbol("threshold"), threshold),)
        )

    def _on_any_segment(self, q: sp.Expr) -> sp.Expr:
        def term(own: Rates, other: Rates) -> sp.Expr:
            ends = sp.Le(own.beyond, q, evaluate=False), sp.Lt(q, own.beyond + own.mass, evaluate=False)
            over = (_side(own, other).height(q), safe.connect(sp.And, ends))
            return sp.Piecewise(over, (0, True), evaluate=False)

        def bounded(span: Span) -> sp.Expr:
            """Once a side lies over q or beyond it, no later one does."""
            own, other = self._pair.rates_on(span)
            passed = sp.Le(own.beyond, q, evaluate=False), sp.Gt(own.beyond + own.mass, q, evaluate=False)
            above, below = (
                sp.Piecewise((0, each), (1, True), evaluate=False)
                for each in passed[:: 1 if self.upper else -1]
            )
            centre = next((run.centre for run in span.runs_of(self.controls)), sp.S.Zero)
            return Summand(term(own, other), below, above, centre)

        return sp.Add(
            *(
                Sum(bounded(place), (K, place.first, place.last))
                if isinstance(place, Span)
                else term(*self._pair.rates_at(place))
                for place in self._pair.places(CONTROLS)
                if isinstance(place, Span) or self.controls.mass(place) != 0
            )
        )

    def ends_in_a_jump(self) -> bool:
        own, other = (law.locate(sp.S.Zero, not self.upper)[0] for law in (self.controls, self.cases))
        order = compare(other, own) * (-1 if self.upper else 1)
        return order > 0 or (order == 0 and self.controls.mass(own) == 0 and self.cases.mass(own) != 0)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if self.controls == self.cases:
            return note("the laws are equal, so the curve is the diagonal", (stop**2 - start**2) / 2)
        if (start, stop) == (0, 1):
            note(_TRAPEZOIDS, self._wins(dummy("Y", "a case"), dummy("X", "a control")))
            laws = self._pair.laws[:: 1 if self.upper else -1]
            if method is Method.DIRECT and (area := attempt(chance_to_outrank, *laws)):
                return area
        area = self._area_up_to(safe.release(stop), method) - self._area_up_to(safe.release(start), method)
        return note("summing over one group the other's tail, with half of its mass, ", area)

    def _wins(self, case: sp.Expr, control: sp.Expr) -> sp.Expr:
        """The chance that the case is ranked first, with a tie counting half."""
        is_first = sp.Gt if self.upper == (self.trend > 0) else sp.Lt
        return _P(is_first(case, control)) + _P(sp.Eq(case, control)) / 2

    def _area_up_to(self, q: sp.Expr, method: Method) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        threshold, is_atom = (None, False) if known_equal(q, 1) else self.controls.locate(q, self.upper)
        mean = partial(self._pair.mean, closed=self._is_closed(method), beyond=threshold)
        if self.controls.runs and self._pair.is_better_summed(CASES, method.is_closed):
            # In horizontal strips, one for each atom of the cases.
            area = mean(CASES, lambda controls, _: q - controls.middle)
            if is_atom:
                area += self.side_at(threshold)._replace(tpr=0).area_until(q)
            return area
        area = mean(CONTROLS, lambda _, cases: cases.middle)
        if is_atom:
            area += self.side_at(threshold).area_until(q)
        for weight, law in self.controls.densities:
            if threshold is None:
                reach = weight
            elif is_atom:
                reach = self.controls.spread_beyond(threshold, self.upper)
            else:
                reach = q - self.controls.stepped_beyond(threshold, self.upper, inclusive=True)
            area += mean(CASES, partial(_spread_within, reach))
            for other_weight, other_law in self.cases.densities if not known_equal(reach, 0) else ():
                smooth = density_path(law, other_law, Order.HIGHER if self.upper else Order.LOWER)
                with unrecorded():
                    part = smooth.area(sp.S.Zero, safe.hold_awkward(reach / weight), method)
                # The density of a censored law is divided by its weight, which cancels term by term.
                terms = addends(part) if part.has(weight) and not weight.is_Rational else [part]
                area += sp.Add(*(weight * other_weight * term for term in terms))
        return area

    def is_concave(self) -> bool:
        return optimum.is_concave(self.controls, self.cases, self.upper)

    def best(self, slope: sp.Expr) -> OperatingPoint:
        point = optimum.best(self.controls, self.cases, self.upper, safe.release(slope))
        at = point[2]
        return point._replace(
            threshold=self.trend * at if at.is_infinite else safe.replace(self.shared_map, {X: at})
        )

    def meet_antidiagonal(self) -> sp.Expr:
        if self.controls.tally or self.cases.tally:
            return self._meet_on_tally(CONTROLS if self.controls.tally else CASES)
        # There the two rates add up to 1, so it is the median of the even mixture.
        both = Parts.mixed((sp.S.Half, law) for law in (self.controls, self.cases))
        threshold, is_atom = both.locate(sp.S.Half, self.upper, inward=False)
        if not is_atom:
            return self.controls.beyond(threshold, self.upper)
        return self.side_at(threshold).meet_antidiagonal()

    def _meet_on_tally(self, group: Group) -> sp.Expr:
        atoms = self._pair.laws[group].atoms
        places = range(len(atoms))[:: -1 if self.upper else 1]

        def is_reached(place: int) -> bool:
            return is_at_most(
                sp.S.One, sp.Add(*(law.beyond(atoms[place][0], self.upper, True) for law in self._pair.laws))
            )

        side = self.side_at(atoms[places[bisect_left(places, True, hi=len(places) - 1, key=is_reached)]][0])
        if is_below(side.fpr + side.tpr, sp.S.One):
            return side.meet_antidiagonal()
        # It lies before this value, where the tally's rate stands still.
        return 1 - side.tpr if group is CASES else side.fpr

    def cells(self) -> Iterator[tuple[sp.Expr, sp.Expr, list[Piece]]]:
        """From left to right, where there is a density and no atom: the ends, and each law as one piece there."""
        laws = optimum.without_runs(self.controls, self.cases)
        cuts = [value for value, _ in Parts.mixed((sp.S.One, law) for law in laws).atoms]
        for low, high, pieces in segments(
            *(each.pieces_with_tails() for law in laws for _, each in law.densities)
        ):
            inside = [cut for cut in cuts if compare(low, cut) < 0 and compare(cut, high) < 0]
            for left, right in zip([low, *inside], [*inside, high], strict=True):
                ends = safe.hold_awkward(left), safe.hold_awkward(right)
                yield (
                    *ends,
                    [
                        _within(law, piece, *ends)
                        for law, piece in zip(laws, (pieces[0], pieces[-1]), strict=True)
                    ],
                )

    def arcs(self) -> tuple[list[Stretch], bool] | None:
        if not (self.controls.densities and self.cases.densities):
            return None
        found = [
            ((each.low, 1), each)
            for left, right, pieces in self.cells()
            for each in stretches_of(log_ratio(pieces[0], pieces[1], left, right), left, right, pieces)
        ]
        laws = optimum.without_runs(self.controls, self.cases)
        for value, _ in Parts.mixed((sp.S.One, law) for law in laws).atoms:
            masses = [(law.beyond(value, upper=False), law.mass(value)) for law in laws]
            found.append(((value, 0), straight_stretch(masses)))
        found.sort(key=lambda each: (by_value(safe.release(each[0][0])), each[0][1]), reverse=self.upper)
        return [stretch for _, stretch in found], self.upper

    def sides(self) -> list[list[arb]] | None:
        found: dict[sp.Expr, list[arb]] = defaultdict(lambda: [arb(0), arb(0)])
        for group, law in enumerate(self._pair.laws):
            if law.densities or law.tally or not all(value.is_Rational for value, _ in law.atoms):
                return None
            for value, mass in law.atoms:
                found[value][group] += ball(mass)
            for run in law.runs:
                if (wholes := bulk_of(run, run.low, run.high))[_MOST_LISTED:]:
                    return None
                for k, mass in zip(wholes, at_wholes(run.mass(K), wholes), strict=True):
                    found[sp.S(k)][group] += mass
        return [found[value] for value in sorted(found, reverse=self.upper)]

    def _over_density(self, integrand: Integrand, method: Method) -> sp.Expr:
        total = sp.S.Zero
        for left, right, pieces in self.cells() if self._pair.laws[integrand.against].densities else ():
            own = pieces[integrand.against]
            factor = own.density and integrand(*(piece.tail(self.upper) for piece in pieces))
            if not factor.has(X):
                total += factor * own.mass(left, right)
            elif method.is_closed:
                if factor.free_symbols == {X} and size(factor) > _LONGEST_INTEGRAND:
                    decline("the formula is too long to be of use")
                total += integrate(own.density * factor, X, left, right)
            else:
                total += integral(safe.replace(own.density * factor, {X: _MARKER}), _MARKER, left, right)
        return total

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        if self.controls == self.cases and not integrand.in_steps:
            return note("the laws are equal, so the curve is the diagonal", integrand.along(Side(0, 0, 1, 1)))
        if not self.controls.free_symbols | self.cases.free_symbols and self.tpr(sp.S.Zero) == 1:
            return note("every case outranks every control", integrand.on_the_edge(is_perfect=True))
        own, other = (self._pair.laws[group] for group in (integrand.against, integrand.against.other))
        is_shorter = not (own.atoms or own.runs) or self._pair.is_better_summed(
            integrand.against.other, method.is_closed
        )
        if is_shorter and not other.densities and not integrand.in_steps and integrand.is_smooth:
            # The parts of an unbounded integrand may diverge where the whole does not.
            worst = integrand.on_the_edge(is_perfect=False)
            if integrand.is_bounded or (
                other.runs
                and (not worst.has(sp.oo, -sp.oo) if integrand.free_symbols else always_converges(integrand))
            ):
                return worst + self._over_atoms(integrand, method, by_parts=True)
        return self._over_atoms(integrand, method, by_parts=False) + self._over_density(integrand, method)

    def _over_atoms(self, integrand: Integrand, method: Method, by_parts: bool) -> sp.Expr:
        """A sum over the atoms of the integrand's own group or, by parts, over those of the other."""
        group = integrand.against.other if by_parts else integrand.against

        def factor(controls: Rates, cases: Rates) -> sp.Expr:
            side = _side(controls, cases)
            if by_parts:
                return integrand.gained_by_parts(side)
            # A formula for endless sides would divide by masses that vanish.
            return integrand.mean_on(side, closed=method.is_closed and not sp.Tuple(*side).has(K, X))

        return self._pair.mean(
            group,
            factor,
            self._is_closed(method),
            # The formula of a span may be 0/0 where a lattice starts.
            alone=[
                run.low
                for run in self._pair.laws[group].runs
                if not (integrand.is_bounded if self.upper else integrand.is_polynomial)
            ],
            remainder=partial(integrand.rest, by_parts=by_parts),
        )

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        closed = self._is_closed(method)
        if self._pair.is_better_summed(CASES):
            return self._pair.mean(CASES, lambda a, b: a.mass * b.mass ** (power - 1), closed)
        return self._pair.mean(CONTROLS, lambda _, cases: cases.mass**power, closed)


def _within(law: Parts, piece: Piece, left: sp.Expr, right: sp.Expr) -> Piece:
    """The whole law between two neighbouring cuts, where its density, if it has one, is that piece."""
    weight = law.densities[0][0] if law.densities else sp.S.Zero
    below, above = (
        law.stepped_beyond(safe.release(left), upper, inclusive=not upper) for upper in (False, True)
    )
    return piece.between(left, right).weighted(weight, below, above)


def _side(controls: Rates, cases: Rates) -> Side:
    """The side of the curve at an atom."""
    return Side(controls.beyond, cases.beyond, controls.mass, cases.mass)


def _spread_within(reach: sp.Expr, controls: Rates, cases: Rates) -> sp.Expr:
    return reach - controls.spread


@dataclass(frozen=True)
class RankedPath(AtomPath):
    """The likelihood-ratio test: a threshold on labels that are in the order of the ratio."""

    @classmethod
    def of(cls, ranking: Ranking) -> "RankedPath":
        return cls(*ranking.laws, ranking.trend > 0)

    def is_concave(self) -> bool:
        return True

    def _wins(self, case: sp.Expr, control: sp.Expr) -> sp.Expr:
        return _P(_L(case) > _L(control)) + _P(sp.Eq(_L(case), _L(control))) / 2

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
        for place in dict.fromkeys([*self._pair.places(CONTROLS), *self._pair.places(CASES)]):
            if isinstance(place, Span):
                blocks.append(
                    Block(*place[1:], runs=(tuple(place.runs_of(laws[0])), tuple(place.runs_of(laws[1]))))
                )
            elif any(masses := (laws[0].mass(place), laws[1].mass(place))):
                blocks.append(Block(place, place, masses=masses))
        return blocks
