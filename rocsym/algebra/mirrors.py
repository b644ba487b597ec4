"""One formula for two cases that share it, that mirror each other, or of which one cuts the other off.

The K-L divergence of two Laplace laws is derived for μ₀ < μ₁ and for μ₀ > μ₁, and printed once, in |μ₁ - μ₀|. Each such
formula is a guess made from one case. It is kept if it is proved to give the other case too, and is hardly longer.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Case
from rocsym.algebra.domains import Requirement, requirements
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.sums import size
from rocsym.special.base import SymmetricProbability
from rocsym.symbolic.conditions import NONNEGATIVE, NONPOSITIVE, POSITIVE, REAL, ZERO, Condition, Signs
from rocsym.symbolic.implicit import Root

_MOST_FORMULAS = 16
_OPAQUE = (sp.Integral, sp.Sum, Root, sp.Piecewise)
_EXP = sp.Function("exp")


def normal_form(expr: sp.Basic, facts: Facts) -> sp.Basic:
    """A spelling to compare by: two formulas that share it are equal wherever neither divides by zero.

    >>> a, b = sp.symbols("a b", positive=True)
    >>> normal_form((b / a) ** (1 / (b - a)), Facts()) == normal_form((a / b) ** (1 / (a - b)), Facts())
    True
    """
    if safe.is_leaf(expr) or isinstance(expr, _OPAQUE) or not isinstance(expr, sp.Expr):
        return expr
    if (normal_form, expr) not in facts.memo:
        facts.memo[normal_form, expr] = factored(_respelt(expr, facts))
    return facts.memo[normal_form, expr]


def _respelt(expr: sp.Expr, facts: Facts) -> sp.Expr:
    if expr.is_Pow and expr.exp.free_symbols and facts.signs(expr.base) == POSITIVE:
        expr = sp.exp(expr.exp * safe.log(expr.base), evaluate=False)
    args = [normal_form(arg, facts) for arg in expr.args]
    if isinstance(expr, sp.exp | sp.log | SymmetricProbability):
        constant, factors = factor_list(args[-1])
        if isinstance(expr, sp.exp):
            return _EXP(args[0]) if constant >= 0 else 1 / _EXP(factored(-args[0]))
        if isinstance(expr, SymmetricProbability) and constant < 0:
            return 1 - expr.func(*args[:-1], factored(-args[-1]))
        if isinstance(expr, sp.log) and constant > 0 and all(facts.signs(u) == POSITIVE for u, _ in factors):
            return sp.Add(safe.log(constant), *(times * safe.log(base) for base, times in factors))
    return safe.build(expr, args)


def merge_mirrors(cases: Sequence[Case], base: Facts, focus: sp.Expr | None) -> None:
    """Give one value to all the cases that can share it. The ranges of the symbol in `focus` stay ranges."""
    groups: dict[sp.Expr, list[Case]] = {}
    for case in cases:
        if case.error is None and not case.value.has(*_OPAQUE, sp.oo, -sp.oo):
            groups.setdefault(case.value, []).append(case)
    if not 1 < len(groups) <= _MOST_FORMULAS:
        return
    for rule, (first, second) in product(
        (_shared, _mirrored, _cut_off), permutations(sorted(groups, key=size), 2)
    ):
        here, there = groups[first], groups[second]
        for formula in rule(here, there, _gaps(here, there, focus), base):
            if sp.count_ops(formula) <= 1.25 * max(map(sp.count_ops, (first, second))) + 2:
                for case in here + there:
                    case.value = formula
                merge_mirrors(cases, base, focus)
                return


def _gaps(here: list[Case], there: list[Case], focus: sp.Expr | None) -> Iterator[sp.Expr]:
    """What is not negative in the first cases and not positive in the second, of all that both asked about."""
    asked = {answer.expr for answer in there[0].answers}
    for expr in dict.fromkeys(answer.expr for answer in here[0].answers):
        if expr in asked and not (focus is not None and focus.free_symbols & expr.free_symbols):
            for gap in () if any(_has_signs(expr, each, ZERO) for each in (here, there)) else (expr, -expr):
                if _has_signs(gap, here, NONNEGATIVE) and _has_signs(gap, there, NONPOSITIVE):
                    yield gap


def _gives(formula: sp.Expr, cases: list[Case], base: Facts) -> bool:
    return normal_form(formula, base) == normal_form(cases[0].value, base) and _is_defined(
        formula, cases, base
    )


def _shared(here: list[Case], there: list[Case], _: Iterator[sp.Expr], base: Facts) -> Iterator[sp.Expr]:
    """The formula of the first cases, if the second only spell it otherwise."""
    if here[0].value.free_symbols and _gives(here[0].value, there, base):
        yield here[0].value


def _mirrored(here: list[Case], there: list[Case], gaps: Iterator[sp.Expr], base: Facts) -> Iterator[sp.Expr]:
    """The formula of the first cases in |a - b|, or also in max(a, b) and min(a, b); perhaps with a sign."""
    own = here[0].value
    for gap in gaps if own.free_symbols and there[0].value.free_symbols else ():
        a, b = sp.Add(*(u for u in gap.args if u.is_Symbol)), -sp.Add(*(u for u in gap.args if u.is_Mul))
        distance = sp.Abs(-gap if gap.could_extract_minus_sign() else gap, evaluate=False)
        # What to put in to reach the second cases, and what to put in to hold in all.
        guesses = [({}, {}), ({gap: -gap}, {gap: distance})]
        if a.is_Symbol and b.is_Symbol and gap == a - b:
            ends = {a: sp.Max(a, b, evaluate=False), b: sp.Min(a, b, evaluate=False)}
            is_legible = _put(own, gap, {gap: distance, **ends}).count(sp.Max) <= 1
            guesses += [({gap: -gap, a: b, b: a}, {gap: distance, **ends})] * is_legible
        for side, (mirror, either) in product((1, -1), guesses):
            if not _gives(side * _put(own, gap, mirror), there, base):
                continue
            formula, at_zero = _put(own, gap, either), [Condition(gap, ZERO)]
            if side > 0:
                yield formula
            elif formula.is_Add and all(case.facts.signs(case.value) <= NONNEGATIVE for case in here + there):
                yield sp.Abs(formula, evaluate=False)
            elif all(
                0 not in case.facts.signs(gap) or case.facts.given(at_zero).signs(own) == ZERO
                for case in here + there
            ):
                yield sp.sign(gap, evaluate=False) * formula


def _cut_off(here: list[Case], there: list[Case], gaps: Iterator[sp.Expr], base: Facts) -> Iterator[sp.Expr]:
    """The larger or the smaller of a formula and a number, if the number takes over just where they cross."""
    own, number = here[0].value, there[0].value
    if own.free_symbols and not number.free_symbols and any(gaps) and _is_defined(own, there, base):
        for extreme, excess in ((sp.Max, own - number), (sp.Min, number - own)):
            if _has_signs(excess, here, NONNEGATIVE) and _has_signs(excess, there, NONPOSITIVE):
                yield extreme(number, own, evaluate=False)


def _put(expr: sp.Expr, gap: sp.Expr, values: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """Like `replace`, but it finds the multiples of the gap too, and leaves their squares alone."""
    base = expr.base if expr.is_Pow and expr.exp.is_even else expr
    if values and (base.is_Add or base == gap) and (multiple := factored(base / gap)).is_Rational:
        return sp.Mul(multiple, values[gap]) if base is expr else expr
    if not values or safe.is_leaf(expr):
        return values.get(expr, expr)
    return safe.build(
        expr, [_put(arg, gap, values) if isinstance(arg, sp.Expr) else arg for arg in expr.args]
    )


def _has_signs(expr: sp.Expr, cases: list[Case], signs: Signs) -> bool:
    return all(case.facts.signs(expr) <= signs for case in cases)


def _is_defined(formula: sp.Expr, cases: list[Case], base: Facts) -> bool:
    """Whether all that the formula needs to be real and finite is known in these cases, or needed by their own."""

    def spelt(options: Requirement) -> tuple:
        return tuple((normal_form(each.expr, base), each.signs) for each in options)

    granted = set(map(spelt, requirements(cases[0].value)))
    return all(
        spelt(options) in granted
        or any(each.signs != REAL and _has_signs(each.expr, cases, each.signs) for each in options)
        for options in requirements(formula)
    )
