"""A function of both rates, to be integrated along a ROC curve, with what it takes to bound the error.

On a straight side the integral is exact if the function is a polynomial or a ratio of linear functions. A sum over
infinitely many sides, or a curve that is known only approximately, needs two bounds: on the function's size, and on how
far the integral drifts when the curve moves. They come from interval arithmetic unless the integrand declares them.
Without them the digits are estimated.
"""

import operator
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, between, explore, known, only_case, sign, unrecorded
from rocsym.algebra.continuity import operations_on
from rocsym.algebra.domains import requirements, smooth_where
from rocsym.algebra.limits import limit_at
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import Values, put
from rocsym.algebra.variables import dummy
from rocsym.distributions.expectation import closed_or_integral
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric import work
from rocsym.numeric.magnitude import bound_on_unit_cube
from rocsym.paths.side import Side
from rocsym.symbolic.conditions import NONNEGATIVE, POSITIVE, Condition
from rocsym.symbolic.discrete import LongSum
from rocsym.symbolic.implicit import integral

FPR, TPR = RATES = dummy("u", "the false positive rate"), dummy("v", "the true positive rate")
SHIFT = dummy("e", "how far a curve moves")
_SHARE = dummy("s", "of a side")
_ZERO, _ONE = sp.S.Zero, sp.S.One
_IN_THE_SQUARE = tuple(Condition(each, POSITIVE) for rate in RATES for each in (rate, 1 - rate))


ANY_SIDE = Side(FPR, TPR, dummy("a", "across a side"), dummy("b", "up a side"))


@dataclass(frozen=True)
class Integrand:
    """`formula`, in `FPR` and `TPR`, against the rate of one group.

    Attributes:
        declared_drift: in `SHIFT`, a bound on the change of the integral if the curve moves so far along each axis.
        in_steps: whether each side counts with the value at its end, as in the average precision of two samples.
    """

    formula: sp.Expr
    against: Group = CONTROLS
    declared_drift: sp.Expr | None = None
    in_steps: bool = False

    @property
    def own_rate(self) -> sp.Symbol:
        return RATES[self.against]

    @property
    def other_rate(self) -> sp.Symbol:
        return RATES[self.against.other]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.formula.free_symbols - {*RATES}

    def substituted(self, values: Values) -> "Integrand":
        drift = None if self.declared_drift is None else put(self.declared_drift, values)
        return Integrand(put(self.formula, values), self.against, drift, self.in_steps)

    def __call__(self, fpr: sp.Expr, tpr: sp.Expr) -> sp.Expr:
        """The value at these rates. On an edge of the square it may be a limit, as that of v ln v is."""
        rates, formula = {FPR: sp.S(fpr), TPR: sp.S(tpr)}, safe.hold_awkward(self.formula)
        edges = {rate: value for rate, value in rates.items() if value in (0, 1)}
        if edges and safe.replace(formula, edges).has(sp.nan, sp.zoo):
            with between(FPR, _ZERO, _ONE), between(TPR, _ZERO, _ONE):
                formula = limit_at(formula, edges, _IN_THE_SQUARE)
        return safe.replace(formula, rates)

    @property
    def is_smooth(self) -> bool:
        """Whether it is analytic all over the open square, as the rules of integration need it to be."""
        needs = [
            smooth_where(node) for rate in RATES for node in operations_on(rate, self.formula) if node.args
        ]
        with between(FPR, _ZERO, _ONE), between(TPR, _ZERO, _ONE):
            return all(each is not None and all(known(one.expr, one.signs) for one in each) for each in needs)

    @cached_property
    def is_polynomial(self) -> bool:
        return bool(self.formula.is_polynomial(*RATES))

    @property
    def is_bounded(self) -> bool:
        return self.is_polynomial or self.declared_drift is not None or self.size is not None

    @cached_property
    def _fraction(self) -> tuple[sp.Expr, sp.Expr] | None:
        """Its numerator and denominator, if both are linear and the denominator rises with both rates."""
        top, bottom = self.formula.as_numer_denom()
        slopes = [[part.diff(rate) for rate in RATES] for part in (top, bottom)]
        if sp.Tuple(*slopes[0], *slopes[1]).has(*RATES) or not self.formula.is_rational_function(*RATES):
            return None
        rises = self.declared_drift is not None or all(known(slope, POSITIVE) for slope in slopes[1])
        return (top, bottom) if rises and known(bottom.xreplace({FPR: 0, TPR: 0}), NONNEGATIVE) else None

    @cached_property
    def _polynomial_mean(self) -> sp.Expr:
        on_side = self.formula.xreplace(
            {FPR: FPR + _SHARE * ANY_SIDE.across, TPR: TPR + _SHARE * ANY_SIDE.up}
        )
        return sp.Add(*(term / (power + 1) for (power,), term in sp.Poly(on_side, _SHARE).terms()))

    def mean_on(self, side: Side, closed: bool = True) -> sp.Expr:
        """The mean along a side. Unless `closed` is set, an integral that needs a rule is left as it is."""
        fpr, tpr, across, up = side = Side(*map(sp.S, side))
        if self.in_steps:
            return self(*side.end)
        if self.is_polynomial:
            return safe.replace(self._polynomial_mean, dict(zip(ANY_SIDE, side, strict=True)))
        if self._fraction is not None:
            return _mean_of_fraction(*self._fraction, side)
        on_side = self(fpr + _SHARE * across, tpr + _SHARE * up)
        if not on_side.has(_SHARE):
            return on_side
        with unrecorded():
            return (closed_or_integral if closed and self.is_smooth else integral)(
                on_side, _SHARE, _ZERO, _ONE
            )

    def along(self, side: Side, closed: bool = True) -> sp.Expr:
        """The integral along a side."""
        return _ZERO if side.gain(self.against) == 0 else side.gain(self.against) * self.mean_on(side, closed)

    def along_any(self, side: Side, closed: bool = True) -> sp.Expr:
        """The same as one formula for all sides like this one, which has zeros and the symbols of `ANY_SIDE`."""
        inside = (*side, 1 - side.fpr - side.across, 1 - side.tpr - side.up)
        given = [Condition(each, POSITIVE) for each in inside if each.free_symbols]
        # On a slanted side a closed form would divide by gains that may all but vanish.
        if closed and side.gain(self.against.other) == 0:
            with suppress(Declined):
                (case,) = explore(lambda: self.along(side), given, most=1)
                if case.value is not None:
                    return case.value
        return only_case(lambda: self.along(side, closed=False))

    def on_the_edge(self, is_perfect: bool) -> sp.Expr:
        """The integral along the curve of a perfect test, through (0, 1), or of the worst one, through (1, 0)."""
        edge = sp.S(int(is_perfect == (self.against is CONTROLS)))
        return self.along(Side(0, edge, 1, 0) if self.against is CONTROLS else Side(edge, 0, 0, 1))

    def shortfall(self, fpr: sp.Expr, miss: sp.Expr) -> sp.Expr:
        """The value on a perfect test's curve less that at these two rates of error, which may be tiny."""
        return safe.replace(self._shortfall, {FPR: fpr, TPR: miss})

    @cached_property
    def _shortfall(self) -> sp.Expr:
        perfect = self(FPR, 1) if self.against is CONTROLS else self(0, TPR)
        return safe.hold_awkward(factored(safe.release(perfect - self.formula).xreplace({TPR: 1 - TPR})))

    def gained_by_parts(self, side: Side) -> sp.Expr:
        """What a side adds to the integral of the worst test, for each unit of the other group's rate that it gains.

        With H the integral over the own rate at a fixed other rate, it is the side's own integral less its gain in H.
        """
        if self.is_polynomial and side != ANY_SIDE:
            return safe.replace(self._polynomial_gain, dict(zip(ANY_SIDE, side, strict=True)))

        def level(fpr: sp.Expr, tpr: sp.Expr) -> sp.Expr:
            if self.against is CASES:
                return self.along(Side(fpr, 0, 0, tpr), closed=False)
            return -self.along(Side(fpr, tpr, 1 - fpr, 0), closed=False)

        gain = level(*side.end) - level(side.fpr, side.tpr)
        return (self.along(side, closed=False) - gain) / side.gain(self.against.other)

    @cached_property
    def _polynomial_gain(self) -> sp.Expr:
        return factored(self.gained_by_parts(ANY_SIDE))

    @cached_property
    def size(self) -> sp.Expr | None:
        """A bound on the function's size on the unit square, if one is found."""

        def hide_shares(part: sp.Expr) -> sp.Expr:
            """Algebra shows that v/(u + v) or √v lies in [0, 1], where intervals do not."""
            is_share = part.has(*RATES) and known(part, NONNEGATIVE) and known(1 - part, NONNEGATIVE)
            # A sign is known only for where the part is real, and √(v - u) is not so all over the square.
            if is_share and all(
                any(known(each.expr, each.signs) for each in need) for need in requirements(part)
            ):
                return sp.Dummy()
            return part.func(*map(hide_shares, part.args)) if part.is_Add or part.is_Mul else part

        if self.free_symbols:
            return None
        return bound_on_unit_cube(explore(lambda: hide_shares(self.formula), _IN_THE_SQUARE)[0].value)

    @cached_property
    def drift(self) -> sp.Expr | None:
        """As `declared_drift`. Between two rising curves that are e apart lies an area of 4e at most."""
        if (
            self.declared_drift is not None
            or self.size is None
            or not explore(lambda: self.is_smooth, ())[0].value
        ):
            return self.declared_drift
        slope = bound_on_unit_cube(self.formula.diff(self.other_rate))
        return None if slope is None else (4 * slope + 2 * self.size) * SHIFT

    @property
    def sensitivity(self) -> sp.Expr:
        """About how many times a small error of the curve shows in the integral."""
        return _ONE if self.drift is None else safe.replace(self.drift, {SHIFT: _ONE}) / 8

    def rest(self, mass: sp.Expr, latest: sp.Expr, by_parts: bool = False) -> sp.Expr:
        """How much the sides that have this mass can add to a sum whose `latest` factor is known."""
        if not by_parts and self.size is not None:
            return self.size * mass
        if by_parts and self.drift is not None:
            return safe.replace(self.drift, {SHIFT: mass})
        return _MARGIN * mass * (1 + sp.Abs(latest, evaluate=False))


def _mean_of_fraction(top: sp.Expr, bottom: sp.Expr, side: Side) -> sp.Expr:
    """The mean of a ratio of two linear functions along a side."""
    general = bottom, _step(top), _step(bottom), factored(top * _step(bottom) - bottom * _step(top))
    start, rise, growth, offset = (
        safe.replace(each, dict(zip(ANY_SIDE, side, strict=True))) for each in general
    )
    if offset == 0:
        return rise / growth
    # From a zero of the denominator, the integral diverges.
    return (
        sign(offset) * sp.oo
        if start == 0
        else (rise + offset / growth * safe.log(1 + growth / start)) / growth
    )


def _step(line: sp.Expr) -> sp.Expr:
    return line.diff(FPR) * ANY_SIDE.across + line.diff(TPR) * ANY_SIDE.up


def unproved(value: arb | int) -> arb:
    """The value, in an evaluation whose digits are from now on estimated."""
    work.current().estimate("no bound is known for the integrand, or for its slope")
    return arb(value)


_MARGIN = LongSum("a margin", unproved, 64)


def in_ring(formula: sp.Expr, values: Mapping[sp.Symbol, Any], number: Any) -> Any:
    """A rational function of arrays or polynomials. `number` converts a constant to their kind."""
    if not formula.has(*values):
        return number(formula)
    if formula.is_Symbol:
        return values[formula]
    if formula.is_Pow:
        return in_ring(formula.base, values, number) ** int(formula.exp)
    return reduce(
        operator.add if formula.is_Add else operator.mul,
        (in_ring(arg, values, number) for arg in formula.args),
    )
