"""How an expression behaves at an end of an interval: its limit, its sign, and whether its integral converges.

The variable is written as ±t or end ± 1/t with t → ∞, and the expression is expanded in t from the inside out.
A function that has no rule here or in `asymptotic_forms` is declined.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.asymptotic_forms import at_extreme_argument, at_extreme_shape
from rocsym.algebra.cases import ask, attempt, decline, facts, is_positive, is_zero, known, remembered, sign
from rocsym.algebra.domains import continuous_where, smooth_where
from rocsym.algebra.expansions import (
    BOUNDED,
    ONE,
    Accrued,
    Expansion,
    Large,
    Scale,
    Small,
    T,
    about,
    antiderivative,
    constant,
    exponential,
    log_of,
    logarithm,
    power,
    raised,
    scale_of,
)
from rocsym.algebra.facts import is_fractional
from rocsym.algebra.variables import dummy
from rocsym.special import (
    BivariateNormalCDF,
    GammaP,
    GammaQ,
    MarcumP,
    MarcumQ,
    OwenT,
    Probability,
    SpecialFunction,
)
from rocsym.symbolic.conditions import NEGATIVE, NONZERO, POSITIVE, SIGNS_OF_RELATION

_POINT = dummy("z", "the argument of a function")
_SMOOTH = (sp.sin, sp.cos, sp.atan, sp.asinh, sp.erf, sp.erfc)
_CONTINUOUS = (*_SMOOTH, sp.asin, sp.acos, sp.sinh, sp.cosh, sp.tanh, sp.Abs, sp.exp, sp.log, SpecialFunction)
_IN_OTHER_TERMS: dict[type, Callable[..., sp.Expr]] = {
    sp.tan: lambda z: sp.Mul(sp.sin(z), 1 / sp.cos(z)),
    sp.cot: lambda z: sp.Mul(sp.cos(z), 1 / sp.sin(z)),
    sp.sec: lambda z: 1 / sp.cos(z),
    sp.csc: lambda z: 1 / sp.sin(z),
    sp.acos: lambda z: sp.pi / 2 - sp.asin(z),
    sp.acot: lambda z: sp.atan(1 / z),
    sp.sinh: lambda z: (sp.exp(z) - sp.exp(-z)) / 2,
    sp.cosh: lambda z: (sp.exp(z) + sp.exp(-z)) / 2,
    sp.tanh: lambda z: 1 - 2 / (1 + sp.exp(2 * z)),
    sp.coth: lambda z: 1 + 2 / (sp.exp(2 * z) - 1),
    sp.acosh: lambda z: sp.log(z + sp.sqrt(z - 1) * sp.sqrt(z + 1)),
    sp.atanh: lambda z: (sp.log(1 + z) - sp.log(1 - z)) / 2,
    sp.acoth: lambda z: sp.atanh(1 / z),
    sp.ceiling: lambda z: -sp.floor(-z, evaluate=False),
    sp.factorial: lambda z: safe.gamma(z + 1),
    sp.beta: safe.beta,
    sp.binomial: lambda n, k: safe.gamma(n + 1) / (safe.gamma(k + 1) * safe.gamma(n - k + 1)),
    sp.lowergamma: lambda a, z: safe.gamma(a) * GammaP(a, z) if is_positive(a) else decline(),
    sp.uppergamma: lambda a, z: safe.gamma(a) * GammaQ(a, z) if is_positive(a) else decline(),
}


@dataclass(frozen=True)
class Approach:
    """The variable `x` on its way to `end`, from above (`side` 1) or from below (`side` -1).

    At a `depth` of 1 each function has its leading terms alone, which is quick. A greater one outlasts cancellation.
    """

    x: sp.Symbol
    end: sp.Expr
    side: int
    depth: int = 1

    def limit(self, expr: sp.Expr) -> sp.Expr:
        found = attempt(lambda: self.expand(expr).limit())
        return self._limit_by_continuity(expr) if found is None else found

    def _limit_by_continuity(self, expr: sp.Expr) -> sp.Expr:
        if isinstance(expr, Large):
            return sp.oo
        if expr.is_Pow and expr.exp.has(self.x):
            if not (expr.base.has(self.x) or is_positive(expr.base)):
                decline("it is not real")
            # The limits of the base and the exponent do not settle 0⁰, ∞⁰ or 1^∞.
            return safe.exp(self.limit(expr.exp * sp.log(expr.base, evaluate=False)))
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, _CONTINUOUS)):
            decline()
        args = [self.limit(arg) if arg.has(self.x) else arg for arg in expr.args]
        if isinstance(expr, SpecialFunction) and not isinstance(expr, OwenT | BivariateNormalCDF):
            # A law has no limit that holds for every argument as a parameter goes to ∞, or a shape to 0.
            moved = [(place, args[place]) for place, old in enumerate(expr.args[:-1]) if old.has(self.x)]
            shapes = 1 if isinstance(expr, MarcumP | MarcumQ) else len(args)
            if any(each.is_infinite or (place < shapes and is_zero(each)) for place, each in moved):
                decline()
        is_root = isinstance(expr, sp.log) or (expr.is_Pow and is_fractional(expr.exp))
        if is_root and (known(args[0], NEGATIVE) or attempt(self.sign, expr.args[0]) == -1):
            decline("it is not real")
        if expr.is_Mul and any(arg.is_infinite for arg in args):
            signs = [sign(arg) for arg in args]
            return sp.Mul(*signs) * sp.oo if all(signs) else decline()
        if expr.is_Add and len(infinite := {arg for arg in args if arg.is_infinite}) == 1:
            return infinite.pop()
        if expr.is_Pow and (args[0].is_infinite or is_zero(args[0])) and not expr.exp.has(self.x):
            if args[0] == -sp.oo and safe.whole_number(expr.exp) is None:
                decline()
            args = [
                args[0] if args[0].is_infinite else sp.S.Zero,
                safe.whole_number(expr.exp) or sign(expr.exp),
            ]
        value = -sp.oo if isinstance(expr, sp.log) and is_zero(args[0]) else safe.build(expr, args)
        return value if value in (sp.oo, -sp.oo) or _is_finite(value) else decline()

    def sign(self, expr: sp.Expr) -> int:
        """The sign that the expression keeps near the end."""
        largest = self.expand(expr).leading()
        return 0 if largest is None else sign(largest[1])

    def converges(self, density: sp.Expr, statistic: sp.Expr) -> bool:
        """Whether the integral of their product converges at this end."""
        # Against dt/(t ln t ln ln t), which only just diverges; dx is dt or dt/t².
        slack = [(1, sp.S(1 if self.end.is_infinite else -1)), (2, sp.S.One), (3, sp.S.One)]
        log_weight = self._log_size(density) + log_of(scale_of(slack))

        def is_harmless(scale: Scale) -> bool:
            largest = (log_weight + log_of(scale)).leading()
            return largest is not None and not is_positive(largest[1])

        expansion = self.expand(statistic)
        terms = {scale: weight for scale, weight in expansion.terms.items() if not is_harmless(scale)}
        remainders = tuple(small for small in expansion.remainders if not is_harmless(small))
        return Expansion(terms, remainders).leading() is None

    @remembered
    def _log_size(self, expr: sp.Expr) -> Expansion:
        """The growing part of the logarithm."""
        if not expr.has(self.x):
            return constant(0)
        if expr.is_Mul:
            return reduce(Expansion.__add__, map(self._log_size, expr.args))
        if isinstance(expr, sp.exp):
            return self.expand(expr.args[0]).growing()
        if expr.is_Pow and not expr.exp.has(self.x):
            return constant(expr.exp) * self._log_size(expr.base)
        return log_of(self.expand(expr).split()[0])

    @remembered
    def expand(self, expr: sp.Expr) -> Expansion:
        if self.depth == 1:
            return self._expand(expr)
        if not (expr.is_Function and expr.has(self.x)):
            return self._expand(expr).pruned()
        for rule in (self._to_depth, self._by_slope, self._expand, self._at_continuous_point):
            if (found := attempt(rule, expr)) is not None:
                return found.pruned()
        value = self._limit_by_continuity(expr)
        return about(value) if _is_finite(value) else decline()

    def _to_depth(self, expr: sp.Function) -> Expansion:
        """A special function by its asymptotic form, or by Taylor's formula."""
        *shapes, inner = expr.args
        if any(shape.has(self.x) for shape in shapes):
            return self.expand(at_extreme_shape(expr, self.limit))
        if isinstance(expr, sp.exp | sp.log) or type(expr) in _IN_OTHER_TERMS or smooth_where(expr) is None:
            decline()
        point = self.limit(inner)
        function = expr.func(*shapes, _POINT)
        needs = smooth_where(function) or ()
        if point.is_infinite or not all(
            ask(safe.replace(each.expr, {_POINT: point}), each.signs) for each in needs
        ):
            return self.expand(at_extreme_argument(expr, point, self.depth))
        weights = [safe.replace(function, {_POINT: point})]
        for n in range(1, self.depth + 1):
            function = function.diff(_POINT) / n
            weights.append(
                decline() if function.has(sp.Derivative) else safe.replace(function, {_POINT: point})
            )
        if not all(map(_is_finite, weights)):
            decline()
        return constant(weights[0]) + self.expand(inner).only(ONE, -1).composed(weights[1:])

    def _at_continuous_point(self, expr: sp.Function) -> Expansion:
        args = [part for arg in expr.args for part in (arg if isinstance(arg, sp.Tuple) else [arg])]
        slots = {arg: sp.Dummy() for arg in args if arg.has(self.x)}
        if not all(isinstance(arg, sp.Expr) for arg in slots) or isinstance(expr, SpecialFunction):
            decline()
        outer = safe.replace(expr, slots)
        if (needs := continuous_where(outer)) is None:
            decline()
        point = {slot: self.limit(arg) for arg, slot in slots.items()}
        if not all(map(_is_finite, point.values())) or not all(
            ask(safe.replace(each.expr, point), each.signs) for each in needs
        ):
            decline()
        return about(value) if _is_finite(value := safe.replace(outer, point)) else decline()

    def _expand(self, expr: sp.Expr) -> Expansion:
        if not expr.has(self.x):
            return constant(expr)
        if expr == self.x:
            if self.end.is_infinite:
                return Expansion({T: sp.sign(self.end)})
            return constant(self.end) + Expansion({raised(T, -1): sp.S(self.side)})
        if expr.is_Add or expr.is_Mul:
            return reduce(
                Expansion.__add__ if expr.is_Add else Expansion.__mul__, map(self.expand, expr.args)
            )
        if expr.is_Pow:
            if expr.exp.has(self.x):
                log_base = logarithm(self.expand(expr.base), self.depth)
                return exponential(self.expand(expr.exp) * log_base, self.depth)
            return power(self.expand(expr.base), expr.exp, self.depth)
        if isinstance(expr, Small):
            return about(sp.S.Zero)
        if isinstance(expr, sp.Piecewise | sp.Min | sp.Max | sp.sign | sp.Heaviside):
            return self.expand(self._branch(expr))
        is_ratio_of_gammas = isinstance(expr, sp.beta | sp.binomial)
        if not expr.is_Function or (
            any(arg.has(self.x) for arg in expr.args[:-1]) and not is_ratio_of_gammas
        ):
            decline()
        if type(expr) in _IN_OTHER_TERMS:
            return self.expand(_IN_OTHER_TERMS[type(expr)](*expr.args))
        argument = self.expand(expr.args[-1])
        if isinstance(expr, sp.exp):
            return exponential(argument, self.depth)
        if isinstance(expr, sp.log):
            return logarithm(argument, self.depth)
        if isinstance(expr, sp.Abs):
            return constant(self.sign(expr.args[0])) * argument
        point = argument.limit()
        if point.is_infinite:
            return self._far_out(expr, argument, sp.sign(point))
        return self._near(expr, argument, point)

    def _branch(self, expr: sp.Expr) -> sp.Expr:
        """The formula that holds near the end."""
        if isinstance(expr, sp.Piecewise):
            chosen = next((value for value, condition in expr.args if self._holds(condition)), None)
            return decline() if chosen is None else chosen
        if isinstance(expr, sp.Min | sp.Max):
            side = 1 if isinstance(expr, sp.Max) else -1
            return reduce(lambda a, b: a if self.sign(a - b) == side else b, expr.args)
        return expr.func(self.sign(expr.args[0]), *expr.args[1:])

    def _holds(self, condition: sp.Basic) -> bool:
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self._holds, condition.args))
        if isinstance(condition, Relational) and not condition.has(sp.oo, -sp.oo):
            return self.sign(condition.lhs - condition.rhs) in SIGNS_OF_RELATION[type(condition)]
        return bool(condition) if condition in (sp.true, sp.false) else decline()

    def _far_out(self, expr: sp.Function, argument: Expansion, side: sp.Expr) -> Expansion:
        """A function whose argument goes to +∞ (`side` 1) or -∞."""
        size = constant(side) * argument
        if isinstance(expr, Probability):
            value = safe.build(expr, [*expr.args[:-1], side * sp.oo])
            if value == 0:
                return self._vanishing_probability(expr)
            return about(value) if _is_finite(value) else decline()
        if isinstance(expr, sp.sin | sp.cos | sp.floor):
            return BOUNDED + argument if isinstance(expr, sp.floor) else BOUNDED
        if isinstance(expr, sp.atan):
            return constant(side * sp.pi / 2) + constant(-1) * power(argument, -sp.S.One).to_first_order()
        if isinstance(expr, sp.asinh):
            return constant(side) * (logarithm(size) + about(sp.log(2)))
        if isinstance(expr, sp.erf | sp.erfc):
            bell = attempt(exponential, constant(-1) * size * size)
            tail = about(sp.S.Zero) if bell is None else bell * power(size, -sp.S.One)
            erf = constant(side) + tail * about(-side / sp.sqrt(sp.pi))
            return erf if isinstance(expr, sp.erf) else constant(1) + constant(-1) * erf
        if isinstance(expr, sp.besseli) and side == 1:
            return exponential(size) * power(size, -sp.S.Half) * about(1 / sp.sqrt(2 * sp.pi))
        if isinstance(expr, sp.gamma) and side == 1:
            stirling = exponential((size + constant(-sp.S.Half)) * logarithm(size) + constant(-1) * size)
            return stirling * about(sp.sqrt(2 * sp.pi))
        if isinstance(expr, sp.hyper) and side == 1 and len(expr.ap) == len(expr.bq) == 1:
            (a,), (b,) = expr.ap, expr.bq
            if known(a, POSITIVE) and known(b, POSITIVE):  # DLMF 13.7.1
                return exponential(size) * power(size, a - b) * about(safe.gamma(b) / safe.gamma(a))
        decline()

    def _near(self, expr: sp.Function, argument: Expansion, point: sp.Expr) -> Expansion:
        """A function whose argument goes to a finite point."""
        inner = expr.args[-1]
        if isinstance(expr, sp.floor):
            count = facts().steps_below(point, sp.S.One)
            if count is None:
                decline()
            return constant(count - (is_zero(point - count) and self.sign(inner - point) < 0))
        if isinstance(expr, sp.gamma) and not is_positive(point):
            # Γ(z) = Γ(z + n)/(z(z + 1)…(z + n - 1)) shows the poles.
            count = facts().steps_below(point, sp.S.One)
            if count is None:
                decline()
            return self.expand(safe.gamma(inner + 1 - count) / sp.Mul(*(inner + j for j in range(1 - count))))
        if isinstance(expr, sp.asin) and not is_positive(1 - point**2):
            side = sign(point) if is_zero(1 - point**2) else decline("it is not real")
            root = power(self.expand(1 - side * inner), sp.S.Half)
            return constant(side * sp.pi / 2) + root * about(-side * sp.sqrt(2))
        if isinstance(expr, sp.besseli) and is_zero(point):
            order = expr.args[0]
            return power(argument, order) * about(safe.power(2, -order) / safe.gamma(order + 1))
        is_entire = isinstance(expr, sp.hyper) and len(expr.ap) <= len(expr.bq)
        if not (is_entire or isinstance(expr, (*_SMOOTH, sp.asin, sp.gamma, sp.besseli, Probability))):
            decline()
        value = sp.S.One if is_entire and point == 0 else safe.build(expr, [*expr.args[:-1], point])
        if not _is_finite(value):
            decline()
        if isinstance(expr, Probability):
            if value == 0:
                return self._vanishing_probability(expr)
            # At an edge of its domain it need not have a slope.
            if known(value, NONZERO) or not all(known(point - edge, NONZERO) for edge in expr.edges):
                return about(value)
        if is_entire or (isinstance(expr, sp.besseli) and known(value, NONZERO)):
            return about(value)
        return constant(value) + _first_change(expr, point, argument.only(ONE, -1))

    def _vanishing_probability(self, expr: Probability) -> Expansion:
        return self._accrued(expr.slope() * expr.args[-1].diff(self.x))

    def _accrued(self, slope: sp.Expr) -> Expansion:
        """The function with this slope that tends to zero."""
        jacobian = {T: sp.sign(self.end)} if self.end.is_infinite else {raised(T, -1): -sp.S(self.side)}
        return antiderivative(self.expand(slope) * Expansion(jacobian))

    def _by_slope(self, expr: sp.Function) -> Expansion:
        """Where Taylor's formula fails, as at the edge of a domain, the slope may still have an expansion."""
        if isinstance(expr, Accrued):
            return attempt(self._accrued, expr.args[1]) or about(sp.S.Zero)
        if not isinstance(expr, OwenT | BivariateNormalCDF | MarcumP | MarcumQ):
            decline()
        if isinstance(expr, Probability) and expr.args[0].has(self.x):
            decline()
        value, slope = self._limit_by_continuity(expr), expr.diff(self.x)
        if not _is_finite(value) or slope.has(sp.Derivative):
            decline()
        return constant(value) + replace(self, depth=self.depth - 1)._accrued(slope)


def _first_change(expr: sp.Function, point: sp.Expr, step: Expansion) -> Expansion:
    """The first term of Taylor's series after the constant, or the second where the first is 0."""
    slope = expr.func(*expr.args[:-1], _POINT).diff(_POINT)
    weight = safe.replace(slope, {_POINT: point})
    if weight == 0 and isinstance(expr, _SMOOTH):
        weight, step = safe.replace(slope.diff(_POINT), {_POINT: point}) / 2, step * step
    return step * about(weight) if _is_finite(weight) else about(sp.S.Zero)


def _is_finite(value: sp.Expr) -> bool:
    return not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.AccumBounds)


def ends(x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> tuple[Approach, Approach]:
    return Approach(x, low, 1), Approach(x, high, -1)
