"""Two tests side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run, sign_runs
from rocsym.calculus.smooth_parts import smooth_parts
from rocsym.curve import Curve, require_curve
from rocsym.errors import ConditionError, ParameterError, PrecisionError, RocsymError
from rocsym.measures.crossings import order_curves
from rocsym.measures.lorenz import WithDebts, paid_alike
from rocsym.measures.summary import Summary, summary
from rocsym.paths.crossings.ordering import Ordering
from rocsym.result import Result, read_values
from rocsym.result.typeset import listing
from rocsym.symbolic.breaking import break_lines
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.display import ARTICLE_WIDTH, in_environment, read_width
from rocsym.symbolic.latex import escape_latex
from rocsym.symbolic.steps import RESULT, Step
from rocsym.symbolic.text import to_text

Side = Literal["first", "second"]

_SIDES: dict[int, Side | None] = {1: "first", -1: "second", 0: None}
_TIE_DIGITS = 60
_SHOWN_STRETCHES = 12


class Stretch(NamedTuple):
    """A range of false positive rates, and the test with the higher ROC there; `None` if they coincide."""

    low: Result
    high: Result
    better: Side | None


@dataclass(frozen=True, repr=False)
class Verdict:
    """Which test a criterion prefers. `outcome` is "first", "second", "tie", or `None` for no verdict."""

    outcome: Side | Literal["tie"] | None
    reason: str
    winner: Curve | None = None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Verdict):
            return (self.outcome, self.winner) == (other.outcome, other.winner)
        return other == (self.winner if isinstance(other, Curve) else self.outcome)

    def __hash__(self) -> int:
        return hash(self.outcome)

    def __bool__(self) -> bool:
        return self.outcome is not None

    def __repr__(self) -> str:
        return f"{self.outcome or 'no verdict'}: {self.reason}"


@dataclass(frozen=True, repr=False)
class Comparison:
    """Two curves: where they cross, which is better where, and their summaries `first` and `second`.

    Of two Lorenz or concentration curves the better is the higher, which is the more equal, and rates are shares p.
    """

    first: Summary
    second: Summary

    @property
    def summaries(self) -> tuple[Summary, Summary]:
        return self.first, self.second

    @property
    def conditions(self) -> Conditions:
        return merged(self.first.curve.conditions, self.second.curve.conditions)

    @property
    def _is_of_shares(self) -> bool:
        return self.first.curve.kind != "roc"

    @cached_property
    def _ordering(self) -> Ordering:
        curves = self.first.curve, self.second.curve
        try:
            cases = explore(
                lambda: (_order_shares if self._is_of_shares else order_curves)(*curves), self.conditions
            )
        except Declined as declined:
            raise ConditionError(
                f"could not find the crossings, since {str(declined) or 'no rule applies'}; give numbers"
            ) from None
        if len(cases) > 1 and not any(curve.free_symbols for curve in curves):
            # Numbers that no digit tells apart are taken to be equal.
            cases = [case for case in cases if all(0 in answer.signs for answer in case.answers)][:1]
            cases = [replace(case, value=case.value and case.value._replace(proved=False)) for case in cases]
        found = [case.value for case in cases if case.value is not None]
        error = next((case.error for case in cases if case.error), None)
        if error or not found or any(each.runs != found[0].runs for each in found):
            raise error or ConditionError("the crossings depend on the parameters; give numbers with subs")
        return min(found, key=lambda each: each.proved)

    @property
    def proved(self) -> bool:
        """Whether it is proved that `crossings` are all; if not, they come from a numerical search."""
        return self._ordering.proved

    def _point(self, rate: sp.Expr) -> Result:
        first, second = (sp.Function(f"{'L' if self._is_of_shares else 'ROC'}_{n}")(rate) for n in (1, 2))
        equation = Step("the curves change order where ", second, first)
        return Result(
            safe.release(rate), self.conditions, record=(equation, Step(RESULT, safe.release(rate)))
        )

    @cached_property
    def stretches(self) -> tuple[Stretch, ...]:
        """The ranges between the crossings, each with the test that is `better` there."""
        return tuple(
            Stretch(self._point(low), self._point(high), _SIDES[sign])
            for low, high, sign in self._ordering.runs
        )

    @cached_property
    def crossings(self) -> tuple[Result, ...]:
        """The false positive rates inside (0, 1) at which the better test changes, in order.

        Touching is no crossing. Where the curves run together before they change places, it is where they meet.
        """
        apart = [stretch for stretch in self.stretches if stretch.better]
        return tuple(left.high for left, right in pairwise(apart) if left.better != right.better)

    @property
    def dominant(self) -> Curve | None:
        """The curve that is proved to be nowhere below the other, and somewhere above it; else `None`."""
        return getattr(self, min(self._better)).curve if self.proved and len(self._better) == 1 else None

    @property
    def _better(self) -> set[Side]:
        """The tests that were seen to be the higher somewhere."""
        return {stretch.better for stretch in self.stretches if stretch.better}

    def _dominance(self) -> str:
        if len(self._better) == 2 or self.proved:
            return min(self._better) if len(self._better) == 1 else "neither"
        if not self._better:
            return "not proved; the curves were not told apart"
        return f"not proved; the {min(self._better)} was not seen below the other {self._seen_range()}"

    def _seen_range(self) -> str:
        low, high = (to_text(self._point(margin).evalf(2)) for margin in self._ordering.margins)
        rates = "shares" if self._is_of_shares else "false positive rates"
        return f"at {rates} from {low} to {'1' if high == '0' else f'1 - {high}'}"

    @cached_property
    def by_dinegentropy(self) -> Verdict:
        """Singpurwalla and Lai's verdict: the larger dinegentropy wins; of two curves of shares, the smaller."""
        for name, each in zip(("first", "second"), self.summaries, strict=True):
            if not each.divergences:
                return Verdict(None, f"the {name} law has debts, and so no dinegentropy")
            side = 1 if self._is_of_shares else _sign(each.auc - sp.S.Half)
            if side is None or side < 0:
                state = "may be" if side is None else "is"
                return Verdict(
                    None, f"the {name} test's AUC {state} below 1/2, and dinegentropy ignores direction"
                )
        values = [each.dinegentropy for each in self.summaries]
        infinite = [value.expr == sp.oo for value in values]
        if all(infinite):
            return Verdict(None, "both dinegentropies are infinite")
        difference = (
            _sign(values[0] - values[1])
            if not any(value.expr.has(sp.oo) and value.expr.is_Piecewise for value in values)
            else None
        )
        if difference is None:
            depends = any(value.free_symbols for value in values)
            return Verdict(None, "it depends on the parameters" if depends else _tie_in_digits(*values))
        if (winner := _SIDES[-difference if self._is_of_shares else difference]) is None:
            return Verdict("tie", "the dinegentropies are equal")
        size = "smaller" if self._is_of_shares else "larger"
        return Verdict(winner, f"its dinegentropy is the {size}", getattr(self, winner).curve)

    def subs(self, mapping: object = None, /, **by_name: object) -> "Comparison":
        """The comparison at other values of the parameters."""
        values = read_values(self.first.curve.free_symbols | self.second.curve.free_symbols, mapping, by_name)
        own = (
            {symbol: values[symbol] for symbol in values if symbol in each.curve.free_symbols}
            for each in self.summaries
        )
        return Comparison(*(each.subs(mine) for each, mine in zip(self.summaries, own, strict=True)))

    def findings(self, digits: int = 8) -> list[tuple[str, str]]:
        """The conclusions in words, each with its label."""
        verdict = ("By dinegentropy", str(self.by_dinegentropy))
        try:
            stretches = self.stretches
        except RocsymError as error:
            return [("Crossings", f"unknown: {error}"), verdict]
        crossings = [_shown(each, digits, exactly=True) for each in self.crossings[:_SHOWN_STRETCHES]]
        better = [
            f"{each.better or 'neither'} on ({_shown(each.low, digits)}, {_shown(each.high, digits)})"
            for each in stretches[:_SHOWN_STRETCHES]
        ]
        for shown, whole in ((crossings, self.crossings), (better, stretches)):
            shown += [f"and {len(whole) - len(shown)} more"] * (len(whole) > len(shown))
        caveat = "" if self.proved else " (by a numerical search; not proved to be all)"
        as_seen = "" if self.proved or not stretches else f" (as seen {self._seen_range()})"
        return [
            ("Crossings", (", ".join(crossings) or "none") + caveat),
            ("More equal" if self._is_of_shares else "Higher ROC", ", ".join(better) + as_seen),
            ("Dominant", self._dominance()),
            verdict,
        ]

    def __repr__(self) -> str:
        lines = [
            (label, f"first:  {a}\nsecond: {b}")
            for (label, a), (_, b) in zip(self.first.rows(), self.second.rows(), strict=False)
        ]
        lines += self.findings()
        width = max(len(label) for label, _ in lines) + 2
        return "\n".join(label.ljust(width) + text.replace("\n", "\n" + " " * width) for label, text in lines)

    def latex(
        self, *, env: str | None = None, let: object = None, width: float | None = ARTICLE_WIDTH
    ) -> str:
        """Both summaries and the findings, for display mathematics. The options are those of `Result.latex`."""
        rows = [
            (rf"{label}\text{{, {side}}}", result)
            for pair in zip(self.first.labelled(), self.second.labelled(), strict=False)
            for side, (_, label, result) in zip(("first", "second"), pair, strict=True)
        ]
        lines = listing(rows, self.conditions, let, width)
        for label, text in self.findings():
            lines += break_lines(rf"\text{{{escape_latex(f'{label}: {text}')}}}", read_width(width))
        return in_environment(lines, env)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex()}$"


def _order_shares(first: Curve, second: Curve) -> Ordering:
    """Two curves of shares are their ROC curves turned about the centre, which reverses the order and the axis."""
    curves: tuple[Curve, ...] = first, second
    if any(isinstance(each, WithDebts) for each in curves) and not (curves := paid_alike(first, second)):
        one, other = (safe.hold_awkward(each(X).expr) for each in (first, second))
        parts = smooth_parts(one - other, X, sp.S.Zero, sp.S.One)
        return Ordering([run for low, high, gap in parts for run in sign_runs(gap, X, low, high)], True)
    found = order_curves(*(replace(each, kind="roc") for each in curves))
    runs = [Run(1 - high, 1 - low, -sign) for low, high, sign in reversed(found.runs)]
    return Ordering(runs, found.proved, found.unseen and found.unseen[::-1])


def _shown(rate: Result, digits: int, exactly: bool = False) -> str:
    if rate.free_symbols or rate.expr.is_Rational:
        return str(rate)
    is_near_one = (1 - rate).evalf(3) < sp.Rational(1, 10**4)
    decimal = f"1 - {to_text((1 - rate).evalf(digits))}" if is_near_one else to_text(rate.evalf(digits))
    return (
        f"{rate} = {decimal}"
        if exactly and rate.form == "closed" and not rate.expr.has(sp.CRootOf)
        else decimal
    )


def _sign(value: Result) -> int | None:
    """`None` if it cannot be established, or is not the same for all parameters."""
    if value.free_symbols:
        signs = Facts().given(value.conditions).signs(value.expr)
        return min(signs) if len(signs) == 1 else 1 if signs == {0, 1} and value.unit is None else None
    try:
        return int(sp.sign(value.evalf(3)))
    except PrecisionError:
        return None


def _tie_in_digits(first: Result, second: Result) -> str:
    try:
        agree = first.evalf(_TIE_DIGITS) == second.evalf(_TIE_DIGITS)
    except PrecisionError as error:
        return f"a dinegentropy could not be evaluated ({error})"
    return (
        f"the dinegentropies agree to {_TIE_DIGITS} digits, but are not proved equal"
        if agree
        else "undecided"
    )


def compare(first: Curve, second: Curve, base: object = 2) -> Comparison:
    """Two tests side by side: their crossings, which one dominates, and the verdict by dinegentropy.

    Of two Lorenz or concentration curves, the more equal one dominates.

    >>> import rocsym as rs
    >>> both = compare(rs.roc_from_cdf(rs.Beta(1, 3)), rs.roc_from_cdf(rs.Beta(2, 6)))
    >>> both.crossings[0].evalf(7), both.dominant, both.by_dinegentropy.outcome
    (0.2801579, None, 'second')
    """
    kinds = {require_curve(curve, "compare").kind for curve in (first, second)}
    if kinds != {"roc"} and not kinds <= {"lorenz", "concentration"}:
        raise ParameterError(
            f"compare needs two ROC curves, or two Lorenz or concentration curves, not {first.label} and "
            f"{second.label}; reflected or lr_roc turns a curve into its ROC"
        )
    return Comparison(summary(first, base), summary(second, base))
