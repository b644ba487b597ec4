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
        if case.value is not None and not case.value.has(*_OPAQUE, sp.oo, -sp.oo):
            groups.setdefault(case.value, []).append(case)
    pairs = permutations(sorted(groups, key=size), 2) if 1 < len(groups) <= _MOST_FORMULAS else ()
    for rule, (own, other) in product((_shared, _mirrored, _cut_off), pairs):
        here, there = groups[own], groups[other]
        for formula in rule(here, there, _gaps(here, there, focus), base) if own.free_symbols else ():
            if sp.count_ops(formula) <= 1.25 * max(map(sp.count_ops, (own, other))) + 2:
                mirrored = [gap for gap in _gaps(here, there, focus) if formula.has(_distance(gap))]
                for case in here + there:
                    case.value = formula
                    if mirrored:
                        _mirror_answers(case, mirrored[0], base)
                merge_mirrors(cases, base, focus)
                return


def _gaps(here: list[Case], there: list[Case], focus: sp.Expr | None) -> Iterator[sp.Expr]:
    """What is not negative in the first cases and not positive in the second.

    It is sought in what both asked about, and in the first formula's sums of the same symbols.
    """
    theirs = {answer.expr for case in there for answer in case.answers}
    asked = [answer.expr for case in here for answer in case.answers if answer.expr in theirs]
    symbols = [each.free_symbols for each in asked]
    sums = (each for each in sp.S(here[0].value).atoms(sp.Add) if each.free_symbols in symbols)
    for expr in dict.fromkeys([*asked, *sp.ordered(sums)]):
        if focus is None or focus.free_symbols.isdisjoint(expr.free_symbols):
            for gap in () if any(_has_signs(expr, each, ZERO) for each in (here, there)) else (expr, -expr):
                if _has_signs(gap, here, NONNEGATIVE) and _has_signs(gap, there, NONPOSITIVE):
                    yield gap


def _shared(here: list[Case], there: list[Case], _: Iterator[sp.Expr], base: Facts) -> list[sp.Expr]:
    """The formula of the first cases, if the second only spell it otherwise."""
    return [here[0].value] * _gives(here[0].value, there, base)


def _mirrored(here: list[Case], there: list[Case], gaps: Iterator[sp.Expr], base: Facts) -> Iterator[sp.Expr]:
    """The formula of the first cases in |a - b|, or also in max(a, b) and min(a, b); perhaps with a sign."""
    own, both = here[0].value, here + there
    for gap in gaps if sp.S(there[0].value).free_symbols else ():
        # What to put in to reach the second cases, and what to put in to hold in all.
        guesses = [({}, {}), ({gap: -gap}, {gap: _distance(gap)})]
        a, b = sp.Add(*(u for u in gap.args if u.is_Symbol)), -sp.Add(*(u for u in gap.args if u.is_Mul))
        if a.is_Symbol and b.is_Symbol and gap == a - b:
            ends = {gap: _distance(gap), a: sp.Max(a, b, evaluate=False), b: sp.Min(a, b, evaluate=False)}
            guesses += [({gap: -gap, a: b, b: a}, ends)] * (_put(own, ends).count(sp.Max) <= 1)
        for side, (mirror, either) in product((1, -1), guesses):
            if not _gives(side * _put(own, mirror), there, base):
                continue
            formula = _put(own, either)
            at_zero = (case.facts.given([Condition(gap, ZERO)]) for case in both)
            if side > 0:
                yield formula
            elif formula.is_Add and all(case.facts.signs(case.value) <= NONNEGATIVE for case in both):
                yield sp.Abs(formula, evaluate=False)
            elif all(facts.is_contradictory or facts.signs(formula) == ZERO for facts in at_zero):
                yield sp.sign(gap, evaluate=False) * formula


def _cut_off(here: list[Case], there: list[Case], gaps: Iterator[sp.Expr], base: Facts) -> Iterator[sp.Expr]:
    """The larger or the smaller of a formula and a number, if the number takes over just where they cross."""
    own, number = sp.S(here[0].value), sp.S(there[0].value)
    if not number.free_symbols and any(gaps) and _is_defined(own, there, base):
        for extreme, excess in ((sp.Max, own - number), (sp.Min, number - own)):
            if _has_signs(excess, here, NONNEGATIVE) and _has_signs(excess, there, NONPOSITIVE):
                yield extreme(number, own, evaluate=False)


def _mirror_answers(case: Case, gap: sp.Expr, base: Facts) -> None:
    """Write c < a - b in one case and c < b - a in its mirror as c < |a - b|, so that their regions join."""
    values = {gap: -_distance(gap) if -1 in case.facts.signs(gap) else _distance(gap)}
    rewritten = (base.reduce(Condition(_put(each.expr, values), each.signs)) for each in case.answers)
    case.answers = [
        old if old.expr in (gap, -gap) else new for old, new in zip(case.answers, rewritten, strict=True)
    ]


def _distance(gap: sp.Expr) -> sp.Expr:
    return sp.Abs(-gap if gap.could_extract_minus_sign() else gap, evaluate=False)


def _put(expr: sp.Expr, values: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """Put in values for a gap, wherever its terms stand together, and for its ends. What is symmetric stays."""
    if not values or expr in values or safe.is_leaf(expr) or not isinstance(expr, sp.Expr):
        return values.get(expr, expr)
    gap, *ends = values
    is_square = expr.is_Pow and expr.exp.is_even and expr.base in (gap, -gap)
    if is_square or (ends and expr.xreplace(dict(permutations(ends))) == expr):
        return expr
    if expr.is_Add and gap.is_Add:
        weights = expr.as_coefficients_dict()
        multiple, *others = {weights[term] / weight for term, weight in gap.as_coefficients_dict().items()}
        if multiple and not others:
            return sp.Mul(multiple, values[gap]) + _put(expr - multiple * gap, values)
    return safe.build(expr, [_put(arg, values) for arg in expr.args])


def _has_signs(expr: sp.Expr, cases: list[Case], signs: Signs) -> bool:
    return all(case.facts.signs(expr) <= signs for case in cases)


def _gives(formula: sp.Expr, cases: list[Case], base: Facts) -> bool:
    is_alike = normal_form(formula, base) == normal_form(cases[0].value, base)
    return is_alike and _is_defined(formula, cases, base)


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
