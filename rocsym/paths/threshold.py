"""The ROC curve of a threshold on a continuous marker.

With S₀ and S₁ the two tails, ROC(q) = S₁(S₀⁻¹(q)), and its slope is the likelihood ratio at the threshold (Pepe, The
Statistical Evaluation of Medical Tests for Classification and Prediction, 2003, chapter 4). Integrals along it take the
threshold as their variable, piece by piece.
"""

from dataclasses import dataclass
from functools import partial

import sympy as sp

from rocsym.algebra import ordinary, safe
from rocsym.algebra.cases import (
    attempt,
    between,
    facts,
    is_at_most,
    is_below,
    is_positive,
    known,
    known_equal,
    note,
)
from rocsym.algebra.inversion import invert
from rocsym.algebra.powers import split_log
from rocsym.algebra.reductions import reduced
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import CUT_OFF, THRESHOLD, X, dummy
from rocsym.calculus.integration import integrate
from rocsym.calculus.integration.terms import multiplied_out, polynomial, terms_of
from rocsym.distributions.base import Continuous
from rocsym.distributions.expectation import Integrator, as_integral
from rocsym.distributions.inner_functions import SharedMap
from rocsym.distributions.invariance import centre_of_symmetry, unmapped
from rocsym.distributions.pieces import overlaps, piece_around, segments
from rocsym.groups import CASES, CONTROLS
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.binormal import area_of_threshold
from rocsym.paths.integrand import Integrand
from rocsym.paths.peaks import Peak, assume_crossing, peaks_of
from rocsym.ratios.stretches import (
    Stretch,
    log_density,
    never_turns_back,
    ratio_stretches,
    turns_back_between_ends,
)
from rocsym.special import Probability
from rocsym.symbolic.conditions import NONNEGATIVE
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import equation, saying

_RATE = dummy("r", "a rate")
_FPR, _TPR = (sp.Function(name)(THRESHOLD) for name in ("FPR", "TPR"))
_LOG_RATIO = sp.log(sp.Function("L")(THRESHOLD))
_UNMAPPED_CUT_OFF = dummy("t_c", "the cut-off on the scale that is left when a shared map is cancelled")
_OVER_THRESHOLDS = "with the threshold as the variable, "


@dataclass(frozen=True)
class ThresholdPath(Path):
    """Positive above a threshold, if `upper`, or else below it."""

    controls: Continuous
    cases: Continuous
    upper: bool
    shared_map: SharedMap = unmapped
    """The shared map that was cancelled, by which a threshold goes back to the user's scale."""

    def _threshold(self, q: sp.Expr) -> sp.Expr:
        return self.controls.threshold_at(q, self.upper, inward=True)

    def tpr(self, q: sp.Expr) -> sp.Expr:
        threshold = self._threshold(q)
        if threshold in (sp.oo, -sp.oo):
            return sp.S.Zero

        def is_before(end: sp.Expr) -> bool:
            # Compared as rates, so that the cases of the formula read as ranges of q.
            return is_at_most(self.controls.tail_at(end, self.upper), q) == self.upper

        piece = piece_around(self.cases.pieces_with_tails(), is_before)
        rate = piece.tail_at(threshold, self.upper)
        words = saying(
            "the false positive rate is {} at the threshold {}, and the curve is the cases' tail there",
            q,
            equation(THRESHOLD, threshold),
        )
        return note(
            "the cases' tail at the controls' quantile", rate, given=((THRESHOLD, threshold),), sentence=words
        )

    def ends_in_a_jump(self) -> bool:
        controls, cases = self.controls.pieces(), self.cases.pieces()
        return (
            is_below(cases[0].low, controls[0].low)
            if self.upper
            else is_below(controls[-1].high, cases[-1].high)
        )

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        if self._laws_are_equal():
            return note("the laws are equal, so the curve is the diagonal", (stop**2 - start**2) / 2)
        is_whole = method is Method.DIRECT and (start, stop) == (0, 1)
        if is_whole and self._share_a_centre():
            return note("both laws are symmetric about one point", sp.S.Half)
        if is_whole and (area := area_of_threshold(self.controls, self.cases, self.upper)) is not None:
            return area
        limits = (self._threshold(start), self._threshold(stop))
        low, high = limits[:: -1 if self.upper else 1]
        direct = partial(self._mean_tail, self.controls, self.cases, low, high)
        if not method.is_closed:
            return direct(as_integral)
        note("the threshold as the variable", direct(integral), sentence=(_OVER_THRESHOLDS,))
        if (method is Method.DIRECT) != self._prefers_parts():
            return direct(_integrate_plainly)
        first, last = (
            0 if known_equal(q, 0) else q * self.cases.tail_at(t, self.upper)
            for q, t in zip((start, stop), limits, strict=True)
        )
        swapped = partial(self._mean_tail, self.cases, self.controls, low, high)
        note("integration by parts", last - first - swapped(integral), sentence=("by parts, ",))
        return last - first - swapped(_integrate_plainly)

    def is_concave(self) -> bool:
        trend = 1 if self.upper else -1
        stretches = attempt(ratio_stretches, self.controls, self.cases)
        if stretches is None:
            if turns_back_between_ends(self.controls, self.cases, trend):
                return False
            # The ends may have singled out a case, such as equal scales, in which the turning points have a formula.
            stretches = ratio_stretches(
                *(law.substituted(facts().solved) for law in (self.controls, self.cases))
            )
        return never_turns_back(stretches, trend)

    def arcs(self) -> tuple[list[Stretch], bool]:
        return ratio_stretches(self.controls, self.cases)[:: -1 if self.upper else 1], self.upper

    def best(self, slope: sp.Expr) -> OperatingPoint:
        level, inward, stretches = split_log(slope), -1 if self.upper else 1, self.arcs()[0]
        if slope == 1 and len(stretches) > 2:
            assume_crossing(stretches)
        found = list(peaks_of(stretches, self.upper, level))
        peaks = [peak.point(level) for peak in found]
        is_at_start = found[0].end == (stretches[0].high if self.upper else stretches[0].low)
        is_at_end = found[-1].end == (stretches[-1].low if self.upper else stretches[-1].high)
        # The gain is 0 at the start of the curve and 1 - slope at its end, so one of the two can be dropped.
        if len(peaks) > 1 and is_at_end and known(slope - 1, NONNEGATIVE):
            peaks.pop()
        elif len(peaks) > 1 and is_at_start and not is_at_end and known(1 - slope, NONNEGATIVE):
            may_tie = known_equal(slope, 1) and any(not each.trend for each in stretches)
            peaks = peaks if may_tie else peaks[1:]
        best = peaks[0]
        for peak in peaks[1:]:
            if is_positive(tidy(peak.tpr - best.tpr - slope * (peak.fpr - best.fpr))):
                best = peak
        self._explain(best.threshold, found, stretches, slope)
        side = 1 if best.threshold == stretches[::inward][0].low else -1
        return best._replace(threshold=self.shared_map(best.threshold, side))

    def _explain(self, cut: sp.Expr, peaks: list[Peak], stretches: list[Stretch], slope: sp.Expr) -> None:
        """The steps of `best`."""
        pieces, degree = stretches[0].pieces, 0
        subject = CUT_OFF if self.shared_map is unmapped else _UNMAPPED_CUT_OFF
        unknown = sp.log(subject) if stretches[0].level.has(sp.log(X)) else subject
        if all(each.pieces == pieces and not each.level.is_infinite for each in stretches):
            fpr, tpr = (safe.replace(piece.tail(self.upper), {X: THRESHOLD}) for piece in pieces)
            note("both rates are tails", tpr - slope * fpr, _TPR - slope * _FPR)
            level = log_density(pieces[CASES]) - log_density(pieces[CONTROLS])
            words = saying(
                "the slope of that gain changes sign only where the likelihood ratio passes {}, and ", slope
            )
            note("the log likelihood ratio", safe.replace(level, {X: THRESHOLD}), _LOG_RATIO, sentence=words)
            inner = stretches[0].level.xreplace({sp.log(X) if unknown != subject else X: THRESHOLD})
            degree = 0 if inner.has(X) else max(polynomial(inner, THRESHOLD) or [0])
        words = saying(
            "{} at the cut-off{}. {} at which the ratio {} through {} is the maximum{}",
            "the densities are equal" if slope == 1 else "the ratio has that value",
            saying(", which is a {} equation in {}", ("linear", "quadratic")[degree - 1], unknown)
            if degree in (1, 2)
            else "",
            "Its root" if degree in (1, 2) else "The point",
            "rises" if self.upper else "falls",
            slope,
            ", and the highest such" * (sum(peak.end is None for peak in peaks) > 1),
        )
        if any(cut in (each.low, each.high) for each in stretches):
            words = ("the gain is greatest at an end of the support, or where a density jumps",)
        note("the best threshold", cut, subject, sentence=words)

    def meet_antidiagonal(self) -> sp.Expr:
        parts = segments(self.controls.pieces_with_tails(), self.cases.pieces_with_tails())
        side = 1 if self.upper else -1
        for part in parts:
            low, high, (controls, cases) = part
            at_high = controls.tail_at(high, self.upper) - cases.tail_at(high, not self.upper)
            if part is parts[-1] or not is_positive(side * tidy(at_high)):
                break
        if controls.density == 0 or cases.density == 0:
            return controls.tail(self.upper) if controls.density == 0 else cases.tail(not self.upper)
        with between(X, low, high):
            balance = _balance(reduced(controls.tail(self.upper)), reduced(cases.tail(not self.upper)))
        tails = (
            safe.replace(each, {X: THRESHOLD})
            for each in (cases.tail(not self.upper), controls.tail(self.upper))
        )
        note("both error rates are tails, and are equal at one threshold", *tails)
        threshold = note("that threshold is ", invert(balance, X, sp.S.Zero, low, high, -side), THRESHOLD)
        return controls.tail_at(threshold, self.upper)

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        parts, group = [], integrand.against
        for low, high, pieces in segments(self.controls.pieces_with_tails(), self.cases.pieces_with_tails()):
            own, rates = pieces[group], [piece.tail(self.upper) for piece in pieces]
            rates = [_plainest(rate) for rate in rates] if method.is_closed else rates
            if own.density == 0:
                continue
            if method is Method.BY_PARTS:
                # With the weighing law's own rate as the variable, its density drops out.
                ends = [own.tail_at(end, self.upper) for end in (low, high)][:: -1 if self.upper else 1]
                point = invert(own.tail(self.upper), X, _RATE, low, high, -1 if self.upper else 1)
                with between(_RATE, *ends):
                    rates[group.other] = safe.hold_awkward(tidy(safe.replace(rates[group.other], {X: point})))
                rates[group] = _RATE
                parts.append((integrand(*rates), _RATE, *ends))
            else:
                parts.append((own.density * integrand(*rates), X, low, high))
        words = ("with both rates put in, " if method is Method.BY_PARTS else _OVER_THRESHOLDS,)
        note("the threshold as the variable", sp.Add(*(integral(*part) for part in parts)), sentence=words)
        return sp.Add(*(method.integral(*part) for part in parts))

    def _laws_are_equal(self) -> bool:
        first, second = self.controls.pieces(), self.cases.pieces()
        return len(first) == len(second) and all(
            known_equal(a.low, b.low)
            and known_equal(a.high, b.high)
            and not terms_of(ordinary.difference(a.density, b.density), X)
            for a, b in zip(first, second, strict=True)
        )

    def _share_a_centre(self) -> bool:
        laws = self.controls, self.cases
        if any(law.pieces()[0].low.is_infinite != law.pieces()[-1].high.is_infinite for law in laws):
            return False
        centres = [centre_of_symmetry(law) for law in laws]
        return None not in centres and known_equal(*centres)

    def _prefers_parts(self) -> bool:
        """An elementary tail under the integral gives the plainer answer."""
        controls, cases = (
            any(
                reduced(piece.tail(self.upper)).has(Probability, sp.Integral)
                for piece in law.pieces_with_tails()
            )
            for law in (self.controls, self.cases)
        )
        return cases and not controls

    def _mean_tail(
        self, weighing: Continuous, other: Continuous, low: sp.Expr, high: sp.Expr, integrator: Integrator
    ) -> sp.Expr:
        total = sp.S.Zero
        for left, right, piece in overlaps(weighing.pieces_with_tails(), low, high):
            if piece.density == 0:
                continue
            for start, stop, partner in overlaps(other.pieces_with_tails(), left, right):
                tail = partner.tail(self.upper)
                if partner.density == 0:
                    total += tail * piece.mass(start, stop)
                else:
                    total += integrator(ordinary.product(piece.density, tail), X, start, stop)
        return total


def _integrate_plainly(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    plain = ordinary.product(*map(_plainest, sp.Mul.make_args(integrand)))
    if plain != integrand:
        note(
            "an elementary form of the tail", integral(plain, x, low, high), integral(integrand, x, low, high)
        )
    return integrate(plain, x, low, high)


def _plainest(tail: sp.Expr) -> sp.Expr:
    """Elementary if it can be, but not swapped for another special function."""
    simpler = reduced(tail)
    return tail if simpler.has(Probability) and isinstance(tail, Probability) else simpler


def _balance(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """Something with the sign of first - second, without the rising function that both are values of."""
    if isinstance(first, Probability) and first.func == second.func and first.args[:-1] == second.args[:-1]:
        difference = (first.args[-1] - second.args[-1]) * (1 if first.rising else -1)
    else:
        difference = first - second
    return sp.Add(*(term.expr for term in multiplied_out(facts().same_sign(difference), X)))
