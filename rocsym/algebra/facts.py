"""What is known about signs, and what follows from it. Every symbol is real.

An answer is the set of signs that are still possible, so "unknown" never counts as true. It speaks of the
points at which the expression is real and defined, and a negative number to a whole power is real.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from functools import lru_cache
from math import lcm, prod
from typing import Any

import sympy as sp

from rocsym.algebra.linear import Inequality, possible_signs
from rocsym.algebra.ordinary import derivative, difference, product, quotient, raised
from rocsym.algebra.rational import factor_list, factored, with_squares_completed
from rocsym.algebra.safe import absorbed, exp, hold_awkward, log, power, release, replace
from rocsym.numeric import numeric_sign
from rocsym.special import BetaI
from rocsym.special.base import Probability, Quantile, Share, SymmetricProbability, SymmetricQuantile
from rocsym.symbolic.conditions import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    REAL,
    ZERO,
    AnyCondition,
    Condition,
    Signs,
    assumed_signs,
    mirrored,
)
from rocsym.symbolic.implicit import Root, Solution

_MOST_UNKNOWNS = 6
_SIGN_OF_ARGUMENT = (sp.atan, sp.asin, sp.sinh, sp.tanh, sp.coth, sp.asinh, sp.atanh, sp.erf, sp.sign)
_POSITIVE_AT_POSITIVE = (sp.gamma, sp.beta, sp.lowergamma)
_POSITIVE_AT_ANY_ORDER = (sp.besselk, sp.uppergamma, sp.expint)
_BOUNDS = {
    **dict.fromkeys((sp.sin, sp.cos, sp.tanh, sp.erf), (-1, 1)),
    **dict.fromkeys((sp.asin, sp.atan, sp.acot), (-sp.pi / 2, sp.pi / 2)),
    sp.acos: (0, sp.pi),
}
_MOST_STEPS = 128


def is_fractional(exponent: sp.Expr) -> bool:
    """Whether this is never a whole number, so that a real power has no negative base."""
    return release(exponent).is_integer is False


def signs_of_product(groups: Iterable[Signs]) -> Signs:
    signs = POSITIVE
    for group in groups:
        signs = frozenset(left * right for left in signs for right in group)
    return signs


def signs_of_sum(groups: list[Signs]) -> Signs:
    possible = frozenset().union(*groups)
    if possible <= NONNEGATIVE or possible <= NONPOSITIVE:
        return possible if all(0 in group for group in groups) else possible - ZERO
    return REAL


@lru_cache(maxsize=4096)
def _linear_form(expr: sp.Expr) -> Inequality:
    terms = [term.as_coeff_Mul(rational=True) for term in sp.Add.make_args(expr)]
    scale = lcm(*(int(number.q) for number, _ in terms))
    weights: dict[Hashable, int] = {rest: int(number.p) * (scale // int(number.q)) for number, rest in terms}
    return Inequality(weights, weights.pop(sp.S.One, 0), True)


def _inequalities(expr: sp.Expr, signs: Signs) -> list[Inequality]:
    form, strict = _linear_form(expr), 0 not in signs
    return [form._replace(strict=strict)] * (-1 not in signs) + [form.opposite(strict)] * (1 not in signs)


def _exponentiated(logs: sp.Expr) -> sp.Expr | None:
    """For a sum of logarithms and a number, a difference of products with the same sign."""
    number = (
        sp.Add(*(term for term in logs.args if not term.free_symbols)) if logs.free_symbols else sp.S.Zero
    )
    scale, rest = (logs - number).primitive()
    weights = rest.as_coefficients_dict()
    if not all(isinstance(term, sp.log) and abs(weight) < 10 for term, weight in weights.items()):
        return None
    first = 1 if any(weight > 0 for weight in weights.values()) else -1
    powers = (raised(release(term.args[0]), first * weight) for term, weight in weights.items())
    return first * difference(product(*powers), release(exp(-first * number / scale)))


class Facts:
    """An immutable set of sign conditions.

    >>> a, b = sp.symbols("a b")
    >>> facts = Facts().given([Condition(a, POSITIVE), Condition(b - a, POSITIVE)])
    >>> facts.signs(sp.log(b / a)) == POSITIVE
    True
    """

    def __init__(self, known: dict[sp.Expr, Signs] | None = None, parent: "Facts | None" = None) -> None:
        self._known = known or {}
        self._parent = parent
        self._ranges: dict[sp.Symbol, tuple[sp.Expr, sp.Expr]] = {} if parent is None else parent._ranges
        self.solved: dict[sp.Symbol, sp.Expr] = {} if parent is None else parent.solved
        """The symbols that the known equations settle, in terms of the others."""
        self.wholes: tuple[sp.Expr, ...] = () if parent is None else parent.wholes
        """What the conditions state to be whole numbers."""
        self._signs: dict[sp.Expr, Signs] = {}
        self._children: dict[Hashable, Facts] = {}
        self.memo: dict[Hashable, Any] = {}
        """Room for results that depend on these facts alone."""

    def given(self, conditions: Iterable[AnyCondition]) -> "Facts":
        """These facts and more."""
        facts = self
        simple = [each for each in conditions if isinstance(each, Condition) and each.signs != REAL]
        # Bare symbols go first, so that b > 0 and r·b > 0 leave r > 0.
        for condition in sorted(simple, key=lambda each: not each.expr.is_Symbol):
            if condition not in facts._children:
                facts._children[condition] = facts._extended(condition)
            facts = facts._children[condition]
            if condition.integer and condition.expr not in facts.wholes:
                facts = facts._children.setdefault(condition.expr, Facts(facts._known, facts))
                facts.wholes = tuple(dict.fromkeys((*facts.wholes, condition.expr)))
        return facts

    def within(self, variable: sp.Symbol, low: sp.Expr, high: sp.Expr) -> "Facts":
        """These facts, and that the variable lies strictly between the ends."""
        if (variable, low, high) not in self._children:
            widths = [difference(variable, low)] if low != -sp.oo else []
            widths += [difference(high, variable)] if high != sp.oo else []
            widths += [variable] if self.signs(low) <= NONNEGATIVE else []
            widths += [-variable] if self.signs(high) <= NONPOSITIVE else []
            bounded = self.given(Condition(width, POSITIVE) for width in widths)
            child = self._children[variable, low, high] = Facts(bounded._known, bounded)
            child._ranges = {**self._ranges, variable: (low, high)}
        return self._children[variable, low, high]

    def learn(self, expr: sp.Expr, signs: Signs) -> None:
        """Keep something that follows from these facts, though not by the reasoning here."""
        self._signs[expr] = self.signs(expr) & signs

    def _extended(self, condition: Condition) -> "Facts":
        if self.signs(condition.expr) <= condition.signs:
            return self
        reduced = self.reduce(condition)
        allowed = reduced.signs & self.signs(reduced.expr)
        facts = Facts({**self._known, reduced.expr: allowed}, self)
        if allowed != ZERO or (solution := self._solution(reduced.expr)) is None:
            return facts
        facts.solved = {
            **{old: factored(replace(new, solution)) for old, new in self.solved.items()},
            **solution,
        }
        restated = (
            Condition(replace(expr, solution), signs)
            for expr, signs in self._known.items()
            if expr.has(*solution)
        )
        # The facts on the symbol that is gone are needed again, as facts on its solution.
        for each in restated:
            if not each.expr.has(sp.nan, sp.zoo):
                core = Facts(self._known, self).reduce(each)
                earlier = facts._known.get(core.expr, REAL)
                facts._known[core.expr] = earlier & core.signs & self.signs(core.expr)
        return facts

    def _solution(self, equation: sp.Expr) -> dict[sp.Symbol, sp.Expr] | None:
        for symbol in sorted(equation.free_symbols - self._ranges.keys(), key=str, reverse=True):
            slope = factored(derivative(equation, symbol))
            if not slope.has(symbol) and 0 not in self.signs(slope):
                solution = factored(symbol - equation / slope)
                # A step in the symbol does not show in the slope.
                if not solution.has(symbol):
                    return {symbol: solution}
        return None

    @property
    def is_contradictory(self) -> bool:
        return not all(self._known.values())

    @property
    def is_solved(self) -> bool:
        """Whether `solved` says all that is known to be zero."""
        equations = (expr for expr, signs in self._known.items() if signs == ZERO)
        return all(factored(replace(equation, self.solved)) == 0 for equation in equations)

    def admits(self, point: dict[sp.Symbol, sp.Expr]) -> bool:
        """Whether these values of the symbols may meet the facts."""
        return all(Facts().signs(replace(expr, point)) & signs for expr, signs in self._known.items())

    def same_sign(self, expr: sp.Expr) -> sp.Expr:
        """The simplest expression with the same sign."""
        flip, core = self._core(release(expr))
        return hold_awkward(flip * core)

    def reduce(self, condition: Condition) -> Condition:
        """The simplest equivalent condition."""
        flip, core = self._core(release(condition.expr))
        signs = condition.signs if flip > 0 else mirrored(condition.signs)
        if signs in (ZERO, POSITIVE) and (isinstance(core, sp.Abs) or (core.is_Pow and core.exp == 2)):
            return self.reduce(Condition(core.args[0], signs | mirrored(signs), reason=condition.reason))
        return Condition(core, signs, reason=condition.reason)

    def signs(self, expr: sp.Expr) -> Signs:
        """The signs that the expression may have."""
        expr = absorbed(expr)
        if expr is sp.nan or expr is sp.zoo:
            return REAL
        if expr.is_Rational:
            return POSITIVE if expr.p > 0 else NEGATIVE if expr.p else ZERO
        if expr.is_Number:
            return POSITIVE if expr.is_extended_positive else NEGATIVE if expr.is_extended_negative else ZERO
        if expr not in self._signs:
            inherited = self._inherited(expr)
            # A question that leads back to itself gets the answer so far.
            self._signs[expr] = inherited
            if len(inherited) > 1:
                self._signs[expr] = inherited & self._work_out(expr)
        return self._signs[expr]

    def steps_below(self, expr: sp.Expr, step: sp.Expr) -> int | None:
        """The whole number k such that k·step ≤ expr < (k + 1)·step, if there is one that can be proved."""
        counts = range(-_MOST_STEPS, _MOST_STEPS)
        place = bisect_left(counts, True, key=lambda k: not self.signs(expr - k * step) <= NONNEGATIVE)
        count = counts[max(place - 1, 0)]
        return count if place and self.signs((count + 1) * step - expr) == POSITIVE else None

    def _inherited(self, expr: sp.Expr) -> Signs:
        signs = self._known.get(expr, REAL) & (assumed_signs(expr) if expr.is_Symbol else REAL)
        ancestor = self._parent
        while ancestor is not None and expr not in ancestor._signs:
            ancestor = ancestor._parent
        return signs if ancestor is None else signs & ancestor._signs[expr]

    def _work_out(self, expr: sp.Expr) -> Signs:
        if not expr.free_symbols and (sign := numeric_sign(expr)) is not None:
            return frozenset({sign})
        signs = self._from_structure(expr)
        if len(signs) <= 1:
            return signs
        flip, core = self._core(release(expr))
        implied = self._from_inequalities(expr) if core == expr else self.signs(core)
        if core == expr and len(implied) > 1 and expr.is_Add:
            implied &= self._from_range(expr) & self._from_structure(with_squares_completed(expr))
            implied &= self._by_squaring(expr) & self._by_logarithms(expr) if len(implied) > 1 else REAL
            if (respelt := self._without_kinks(self._with_ratios_turned(expr))) != expr:
                implied &= self.signs(respelt)
        signs &= implied if flip > 0 else mirrored(implied)
        # A number that can have no sign is not real, which is no contradiction among the facts.
        return signs if signs or expr.free_symbols else REAL

    def _by_squaring(self, total: sp.Expr) -> Signs:
        """a + b√c has the sign of the term that has the larger square."""
        factors = {term: sp.Mul.make_args(term) for term in total.args}
        roots = {each for own in factors.values() for each in own if each.is_Pow and each.exp is sp.S.Half}
        if len(roots := {each for each in roots if each.free_symbols} or roots) != 1:
            return REAL
        (root,) = roots
        a = sp.Add(*(term for term, own in factors.items() if root not in own))
        b = sp.Add(*(term / root for term, own in factors.items() if root in own))
        if (excess := self.signs(factored(a**2 - b**2 * root.base))) == REAL:
            return REAL
        first, second = self.signs(a), self.signs(b)
        outcomes = {1: first - ZERO, -1: second - ZERO, 0: ZERO | (first & second)}
        return frozenset().union(*(outcomes[sign] for sign in excess))

    def _by_logarithms(self, total: sp.Expr) -> Signs:
        """In ε + ln a - ln b, the logarithms have a sign only together."""
        logs = sp.Add(*(term for term in total.args if term.has(sp.log)))
        is_mixed = logs.is_Add and logs != total
        return signs_of_sum([self.signs(logs), self.signs(total - logs)]) if is_mixed else REAL

    def _without_kinks(self, total: sp.Expr) -> sp.Expr:
        """With each |a|, max(a, b) and min(a, b) as the one of its two values that it is known to have."""
        chosen = {}
        for kink in total.atoms(sp.Abs, sp.Max, sp.Min):
            a, b, *more = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args
            if not more and not (order := self.signs(a - b)) >= NONZERO:
                chosen[kink] = a if (-1 in order) == isinstance(kink, sp.Min) else b
        return replace(total, chosen) if chosen else total

    def _with_ratios_turned(self, total: sp.Expr) -> sp.Expr:
        """With (a/b)^k spelt (b/a)^-k, as a known fact may have it."""
        ratios = (each for each in total.atoms(sp.Pow) if each.base.is_Mul and each.exp.free_symbols)
        return total.xreplace(
            {each: power(1 / each.base, -each.exp) for each in ratios if self.signs(each.base) == POSITIVE}
        )

    def _from_structure(self, expr: sp.Expr) -> Signs:
        if expr.is_Add:
            return signs_of_sum([self.signs(arg) for arg in expr.args])
        if expr.is_Mul:
            return signs_of_product(self.signs(arg) for arg in expr.args)
        if expr.is_Pow:
            return self._of_power(self.signs(expr.base), release(expr.exp))
        return self._of_function(expr)

    def _of_power(self, base: Signs, exponent: sp.Expr) -> Signs:
        if exponent.is_Integer:
            signs = base if exponent.p % 2 else frozenset(map(abs, base))
            return signs - ZERO if exponent.p < 0 else signs
        if base == POSITIVE or exponent.is_odd:
            return base
        if base == NEGATIVE and is_fractional(exponent):
            return REAL
        may_be_negative = -1 in base and not exponent.is_even and not is_fractional(exponent)
        return (NONZERO if may_be_negative else POSITIVE) | (base & ZERO)

    def _of_function(self, expr: sp.Expr) -> Signs:
        if isinstance(expr, sp.exp | sp.cosh | sp.erfc):
            return POSITIVE
        if isinstance(expr, sp.sin | sp.cos):
            angle = expr.args[0] + (sp.pi / 2 if isinstance(expr, sp.cos) else 0)
            if (count := self.steps_below(angle, sp.pi)) is None:
                return REAL
            return signs_of_product([NEGATIVE if count % 2 else POSITIVE, self.signs(angle - count * sp.pi)])
        if isinstance(expr, sp.tan | sp.cot):
            return signs_of_product(self.signs(wave(*expr.args, evaluate=False)) for wave in (sp.sin, sp.cos))
        if isinstance(expr, sp.Min | sp.Max):
            choose = min if isinstance(expr, sp.Min) else max
            groups = [self.signs(arg) or REAL for arg in expr.args]
            return frozenset(range(choose(map(min, groups)), choose(map(max, groups)) + 1))
        if isinstance(expr, sp.acos | sp.acosh):
            return NONNEGATIVE
        if isinstance(expr, sp.acot):
            return frozenset(sign or 1 for sign in self.signs(expr.args[0]))
        if isinstance(expr, _POSITIVE_AT_ANY_ORDER):
            return POSITIVE if self.signs(expr.args[1]) == POSITIVE else REAL
        if isinstance(expr, sp.hyper):
            # Every term of its series is positive.
            is_entire = len(expr.ap) <= len(expr.bq) and self.signs(expr.argument) <= NONNEGATIVE
            has_positive_terms = all(self.signs(each) == POSITIVE for each in (*expr.ap, *expr.bq))
            return POSITIVE if is_entire and has_positive_terms else REAL
        if isinstance(expr, sp.Abs):
            return frozenset(map(abs, self.signs(expr.args[0])))
        if isinstance(expr, _POSITIVE_AT_POSITIVE):
            return POSITIVE if all(self.signs(arg) == POSITIVE for arg in expr.args) else REAL
        if isinstance(expr, sp.besseli):
            return POSITIVE if self.signs(expr.args[0] + 1) == self.signs(expr.args[1]) == POSITIVE else REAL
        if isinstance(expr, Probability):
            is_past_edge = 0 in expr.edges and self.signs(expr.args[-1]) == POSITIVE
            return POSITIVE if is_past_edge or isinstance(expr, SymmetricProbability) else NONNEGATIVE
        if isinstance(expr, Quantile) and expr.inverts.edges[:1] == (0,):
            return POSITIVE if self.signs(expr.args[-1] * (1 - expr.args[-1])) == POSITIVE else NONNEGATIVE
        if isinstance(expr, Root):
            low, high = self.signs(expr.args[2]), self.signs(expr.args[3])
            least, most = min(low, default=-1), max(high, default=1)
            is_off_zero = isinstance(expr, Solution) and (least >= 0 or most <= 0)
            return frozenset(range(least, most + 1)) - (ZERO if is_off_zero else frozenset())
        if isinstance(expr, sp.polygamma) and expr.args[0].is_Integer and expr.args[0] > 0:
            signs = POSITIVE if expr.args[0].is_odd else NEGATIVE
            return signs if self.signs(expr.args[1]) == POSITIVE else REAL
        if isinstance(expr, sp.Piecewise):
            return frozenset().union(*(self.signs(value) for value, _ in expr.args))
        return REAL

    def _core(self, expr: sp.Expr) -> tuple[int, sp.Expr]:
        """A sign and a simple expression whose product has the sign of this one."""
        if ("core", expr) not in self.memo:
            self.memo["core", expr] = (1, expr)
            self.memo["core", expr] = self._strip(expr)
        return self.memo["core", expr]

    def _strip(self, expr: sp.Expr) -> tuple[int, sp.Expr]:
        has_solved = self.solved and self.solved.keys() & expr.free_symbols
        if has_solved and not (plain := replace(expr, self.solved)).has(sp.nan, sp.zoo):
            return self._core(release(plain))
        for each in (u for t in expr.args if expr.is_Add for u in sp.Mul.make_args(t) if u.func is sp.log):
            number, parts = factor_list(each.args[0]) if each.args[0].is_Add else (0, ())
            # A fraction under a logarithm, as in ln(1 - 1/(1 + a)), hides what cancels.
            if number > 0 and any(n < 0 for _, n in parts) and all(self.signs(u) == {1} for u, _ in parts):
                return self._core(replace(expr, {each: sum((n * log(u) for u, n in parts), log(number))}))
        constant, factors = factor_list(expr)
        if constant == 0:
            return 1, sp.S.Zero
        flip, unknown = (1 if constant.p > 0 else -1), []
        for base, times in factors:
            signs = REAL if base == expr else self.signs(base)
            if signs in (POSITIVE, NEGATIVE):
                flip *= min(signs) if times % 2 else 1
            elif times % 2 or (times > 0 and 0 in signs):
                unknown.append(base if times % 2 else base**2)
        if len(unknown) != 1:
            return flip, sp.Mul(*unknown)
        simpler = self._same_sign_as(unknown[0])
        if simpler is None:
            return flip, unknown[0]
        inner_flip, core = self._core(simpler)
        return flip * inner_flip, core

    def _same_sign_as(self, expr: sp.Expr) -> sp.Expr | None:
        """Undo a rising function."""
        if isinstance(expr, sp.log):
            return release(expr.args[0]) - 1
        if isinstance(expr, _SIGN_OF_ARGUMENT):
            return expr.args[0]
        if isinstance(expr, sp.acos | sp.acosh):
            return 1 - expr.args[0] if isinstance(expr, sp.acos) else expr.args[0] - 1
        if isinstance(expr, SymmetricQuantile):
            return expr.args[-1] - sp.S.Half
        if expr.is_Pow and not expr.exp.is_integer and self.signs(expr.exp) == POSITIVE:
            return expr.base if is_fractional(expr.exp) or -1 not in self.signs(expr.base) else None
        if expr.is_Add and expr.has(sp.log) and (exponentiated := _exponentiated(expr)) is not None:
            return exponentiated
        if not expr.is_Add or len(expr.args) != 2:
            return None
        first, second = expr.args
        if first == 1 and isinstance(-second, Probability) and not isinstance(-second, BetaI):
            return (-second).complement()
        if first == -1 and second.is_Mul and isinstance(second / 2, SymmetricProbability):
            return (second / 2).args[-1]
        if isinstance(second, Probability) and first == -1:
            return -second.complement()
        order = (self.signs(first), self.signs(second))
        if order not in ((POSITIVE, NEGATIVE), (NEGATIVE, POSITIVE)):
            return None
        if all(each.is_Atom or (-each).is_Atom for each in expr.args):  # no power to undo
            return None
        plus, minus = (first, second) if order[0] == POSITIVE else (second, first)
        simpler = self._against_one(quotient(-plus, minus))
        return None if simpler is None or factor_list(simpler)[1][:1] == ((expr, 1),) else simpler

    def _against_one(self, ratio: sp.Expr) -> sp.Expr | None:
        """Something with the sign of ln(ratio), for a product of powers with a common exponent."""
        pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(ratio)]
        if all(base == sp.E for base, _ in pairs):
            return sp.Add(*(exponent for _, exponent in pairs))
        if any(self.signs(base) != POSITIVE for base, _ in pairs):
            return None
        common = next((exponent for base, exponent in pairs if not base.is_Rational), sp.S.One)
        multiples = [factored(exponent / common) for _, exponent in pairs]
        if abs(common) == 1 or not all(multiple.is_Integer and abs(multiple) < 10 for multiple in multiples):
            return None
        return common * (prod(power(base, n) for (base, _), n in zip(pairs, multiples, strict=True)) - 1)

    def _from_range(self, expr: sp.Expr) -> Signs:
        """A linear function lies between its values at the ends; a quadratic beyond that at its vertex."""
        for variable, span in reversed(self._ranges.items()):
            if not expr.has(variable):
                continue
            if not expr.is_polynomial(variable):
                break
            if (bend := derivative(slope := derivative(expr, variable), variable)).has(variable):
                break
            ends = (sp.sign(t) * slope if t.is_infinite else replace(expr, {variable: t}) for t in span)
            at_ends = signs_of_sum([self.signs(end) for end in ends])
            if bend == 0 and all(end.is_infinite for end in span):
                return self.signs(replace(expr, {variable: sp.S.Zero})) if at_ends == ZERO else REAL
            if bend == 0:
                return at_ends
            curvature = self.signs(bend)
            if curvature not in (POSITIVE, NEGATIVE):
                break
            if self.signs(factored(expr - slope**2 / (2 * bend))) == curvature:
                return curvature
            if all(end.is_finite for end in span) and at_ends <= mirrored(curvature) | ZERO:
                return mirrored(curvature)
            break
        return self._as_weighted_mean(expr)

    def _as_weighted_mean(self, expr: sp.Expr) -> Signs:
        """For a weight w in [0, 1], w·a + (1 - w)·b has any sign that a and b both have."""
        bounded = {each for known in self._known if known.is_Add for each in known.free_symbols}
        for weight in sorted(expr.free_symbols & bounded - self._ranges.keys(), key=str):
            rest = 1 - weight
            is_share = self._known.keys() & {rest, -rest} and -1 not in self.signs(weight * rest)
            if is_share and expr.is_polynomial(weight) and not derivative(expr, weight).has(weight):
                first, second = (self.signs(replace(expr, {weight: sp.S(end)})) for end in (0, 1))
                return first if first == second and len(first) == 1 else REAL
        return REAL

    def _from_inequalities(self, expr: sp.Expr) -> Signs:
        """Treat each product as an unknown of its own, and reason linearly."""
        unknowns = dict.fromkeys(_linear_form(expr).weights)
        if len(unknowns) > _MOST_UNKNOWNS:
            return REAL
        waiting = {known: signs for known, signs in self._known.items() if known != expr}
        system: list[Inequality] = []
        while linked := [each for each in waiting if unknowns.keys() & _linear_form(each).weights.keys()]:
            for each in linked:
                system += _inequalities(each, waiting.pop(each))
                unknowns.update(dict.fromkeys(_linear_form(each).weights))
        for unknown in unknowns:
            system += self._bounds(unknown, is_whole_question=unknown == expr)
        return possible_signs(_linear_form(expr), system)

    def _bounds(self, unknown: Any, is_whole_question: bool) -> list[Inequality]:
        if unknown.is_Symbol:
            return _inequalities(unknown, assumed_signs(unknown))
        if is_whole_question:
            return []
        bounds = _inequalities(unknown, self.signs(unknown))
        if isinstance(unknown, Solution):
            for side, end in zip((1, -1), unknown.args[2:], strict=True):
                bounds += [] if end.is_infinite else _inequalities(side * (unknown - end), POSITIVE)
        for arg in unknown.args if isinstance(unknown, sp.Max) else ():
            bounds += _inequalities(unknown - arg, NONNEGATIVE)
        if isinstance(unknown, Share):
            return bounds + _inequalities(1 - unknown, NONNEGATIVE)
        if type(unknown) in _BOUNDS:
            least, most = _BOUNDS[type(unknown)]
            bounds += _inequalities(unknown - least, NONNEGATIVE) + _inequalities(most - unknown, NONNEGATIVE)
        if not unknown.is_Mul or not unknown.free_symbols:
            return bounds + _inequalities(excess := difference(unknown, sp.S.One), self.signs(excess))
        return bounds
