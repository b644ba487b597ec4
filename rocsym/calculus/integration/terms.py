"""A normal form for integrands, so that a rule sees one kernel however it was spelt.

The form depends on what is known about the variable: x^a splits from (x/s)^a only where x > 0.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import starmap
from operator import mul

import sympy as sp

from rocsym.algebra import ordinary, safe
from rocsym.algebra.cases import decline, facts, known, remembered, signs, spend
from rocsym.algebra.powers import absolute, merge_powers, real_power, split_log
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.sums import size
from rocsym.symbolic.conditions import NEGATIVE, NONZERO, POSITIVE, ZERO
from rocsym.symbolic.kernel_sums import MANY, kernels_in

HIGHEST_EXPANDED_POWER = 40
_HIGHEST_CLEARED_POWER = 6
_MOST_TERMS = 300


@dataclass(frozen=True)
class Term:
    """coefficient · x^power · ∏ sum^exponent · exp(exponent) · ∏ ln(base)^n · others."""

    x: sp.Symbol
    coefficient: sp.Expr = sp.S.One
    power: sp.Expr = sp.S.Zero
    sums: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    exponent: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    """The argument of the exponential: the weight of each function of x in it."""
    logs: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    others: sp.Expr = sp.S.One

    def __mul__(self, other: "Term") -> "Term":
        return Term(
            self.x,
            ordinary.product(self.coefficient, other.coefficient),
            _simple(ordinary.total(self.power, other.power)),
            _added(self.sums, other.sums),
            _added(self.exponent, other.exponent),
            _added(self.logs, other.logs),
            ordinary.product(self.others, other.others),
        )

    @cached_property
    def shape(self) -> sp.Expr:
        """All but the coefficient."""
        return ordinary.product(
            ordinary.raised(self.x, self.power),
            *starmap(ordinary.raised, self.sums.items()),
            safe.exp(ordinary.total(*starmap(ordinary.product, self.exponent.items()))),
            *(safe.log(base) ** n for base, n in self.logs.items()),
            self.others,
        )

    @property
    def expr(self) -> sp.Expr:
        return ordinary.product(self.coefficient, self.shape)

    def has_only(self, *parts: str) -> bool:
        """Whether it is a power of x times nothing but the named parts."""
        present = (name for name in ("sums", "exponent", "logs") if getattr(self, name))
        return all(name in parts for name in present) and ("others" in parts or self.others == 1)

    def without(self, *parts: str) -> "Term":
        blank = Term(self.x)
        return replace(self, **{part: getattr(blank, part) for part in parts})


def _simple(expr: sp.Expr) -> sp.Expr:
    """Cancelled, if that leaves something shorter."""
    if expr.is_Atom:
        return expr
    cancelled = factored(safe.release(expr))
    return safe.hold_awkward(cancelled) if cancelled.is_Rational or 2 * size(cancelled) < size(expr) else expr


def _added(first: dict[sp.Expr, sp.Expr], second: dict[sp.Expr, sp.Expr]) -> dict[sp.Expr, sp.Expr]:
    if not (first and second):
        return first or second
    total = dict(first)
    for key, value in second.items():
        total[key] = _simple(total[key] + value) if key in total else value
    return {key: value for key, value in total.items() if value != 0 and not known(value, ZERO)}


def degree(exponent: sp.Expr) -> int | None:
    """The exponent, if it is a whole number small enough to multiply out."""
    number = safe.whole_number(exponent)
    return number if number is not None and 0 <= number <= HIGHEST_EXPANDED_POWER else None


def collected(terms: list[Term]) -> list[Term]:
    """With like terms added up."""
    groups: dict[sp.Expr, list[Term]] = {}
    for term in terms:
        groups.setdefault(term.shape, []).append(term)
    sums = [
        group[0]
        if len(group) == 1
        else replace(group[0], coefficient=_simple(sp.Add(*(t.coefficient for t in group))))
        for group in groups.values()
    ]
    return [term for term in sums if not known(term.coefficient, ZERO)]


def product(first: list[Term], second: list[Term]) -> list[Term]:
    if len(first) * len(second) > _MOST_TERMS:
        decline()
    if len(first) > 1 or len(second) > 1:
        spend(len(second) * sum(2 + size(term.coefficient) / 3 for term in first))
    terms = [left * right for left in first for right in second]
    return collected(terms) if len(first) > 1 and len(second) > 1 else terms


@remembered
def terms_of(expr: sp.Expr, x: sp.Symbol) -> list[Term]:
    """The expression as a sum of terms. Within a product, an algebraic sum stays a factor."""
    if expr.is_Add:
        return collected([term for arg in expr.args for term in terms_of(arg, x)])
    return _factor_terms(expr, x) if expr != 0 else []


@remembered
def multiplied_out(expr: sp.Expr, x: sp.Symbol) -> list[Term]:
    """The terms, with every small whole power of a sum multiplied out."""
    if not expr.has(x):
        return [Term(x, expr)] if expr != 0 else []
    if expr.is_Add:
        return collected([term for arg in expr.args for term in multiplied_out(arg, x)])
    if expr.is_Mul and any(_is_polynomial_factor(arg, x) for arg in expr.args):
        plain = sp.Mul(*(arg for arg in expr.args if not _is_polynomial_factor(arg, x)))
        factors = [plain, *(arg for arg in expr.args if _is_polynomial_factor(arg, x))]
        return reduce(product, (multiplied_out(factor, x) for factor in factors))
    if expr.is_Pow and _is_polynomial_factor(expr, x):
        return reduce(product, [multiplied_out(expr.base, x)] * int(safe.release(expr.exp)))
    return collected([part for term in terms_of(expr, x) for part in expand_sums(term)])


def _is_polynomial_factor(expr: sp.Expr, x: sp.Symbol) -> bool:
    base, exponent = expr.args if expr.is_Pow else (expr, sp.S.One)
    return base.is_Add and base.has(x) and bool(degree(exponent))


def expand_sums(term: Term) -> list[Term]:
    whole = {base: n for base, exponent in term.sums.items() if (n := degree(exponent))}
    terms = [replace(term, sums={base: e for base, e in term.sums.items() if base not in whole})]
    for base, times in whole.items():
        terms = reduce(product, [multiplied_out(base, term.x)] * times, terms)
    return terms


def polynomial(expr: sp.Expr, x: sp.Symbol) -> dict[int, sp.Expr] | None:
    """The coefficients by degree, if this is a polynomial."""
    coefficients = {}
    for term in multiplied_out(expr, x):
        if not term.has_only() or (n := degree(term.power)) is None:
            return None
        coefficients[n] = term.coefficient
    return coefficients


def linear(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The constant and the slope, if this is a linear function."""
    coefficients = polynomial(expr, x)
    if not coefficients or max(coefficients) != 1:
        return None
    return coefficients.get(0, sp.S.Zero), coefficients[1]


def vertex(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """a, m and c, if this is a((x - m)² + c)."""
    coefficients = polynomial(expr, x)
    if not coefficients or max(coefficients) != 2 or not known(coefficients[2], NONZERO):
        return None
    centre = factored(-coefficients.get(1, sp.S.Zero) / (2 * coefficients[2]))
    return coefficients[2], centre, factored(coefficients.get(0, sp.S.Zero) / coefficients[2] - centre**2)


def _is_algebraic(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Made of x by arithmetic, powers and exponentials."""
    if not expr.has(x) or expr == x or isinstance(expr, sp.exp):
        return True
    return (expr.is_Add or expr.is_Mul or expr.is_Pow) and all(_is_algebraic(arg, x) for arg in expr.args)


@remembered
def _factor_terms(expr: sp.Expr, x: sp.Symbol) -> list[Term]:
    if not expr.has(x):
        return [Term(x, expr)]
    if expr.is_Mul:
        return reduce(product, (_factor_terms(arg, x) for arg in expr.args))
    if isinstance(expr, sp.log):
        return _logarithm(expr.args[0], x)
    if not _is_algebraic(expr, x):
        if expr.is_Add:
            return terms_of(expr, x)
        if expr.is_Pow and (times := degree(expr.exp)):
            return reduce(product, [terms_of(expr.base, x)] * times)
        if isinstance(expr, sp.Abs) and (plain := absolute(expr.args[0])) != expr and not plain.has(sp.Abs):
            return _factor_terms(plain, x)
    return [single(expr, x)]


@remembered
def single(expr: sp.Expr, x: sp.Symbol) -> Term:
    """The expression as one term."""
    if not expr.has(x):
        return Term(x, expr)
    if expr == x:
        return Term(x, power=sp.S.One)
    if expr.is_Mul:
        return reduce(mul, (single(arg, x) for arg in expr.args))
    if expr.is_Add:
        return _sum(expr, x)
    if isinstance(expr, sp.exp):
        return _exponential(expr.args[0], x)
    if expr.is_Pow and expr.exp.has(x):
        return _exponential(expr.exp * split_log(expr.base), x)
    if expr.is_Pow and (raised := _raised(single(expr.base, x), expr.exp)) is not None:
        return raised
    if isinstance(expr, sp.Abs) and not (plain := absolute(expr.args[0])).has(sp.Abs):
        return single(plain, x)
    return Term(x, others=expr)


def _has_positive_parts(term: Term) -> bool:
    bases = [*term.sums, *([term.x] if term.power != 0 else [])]
    return all(known(base, POSITIVE) for base in bases) and known(term.others, POSITIVE) and not term.logs


def _raised(term: Term, exponent: sp.Expr) -> Term | None:
    if term.logs or not (safe.whole_number(exponent) is not None or _has_positive_parts(term)):
        return None
    return Term(
        term.x,
        real_power(term.coefficient, exponent),
        _simple(term.power * exponent),
        {base: _simple(each * exponent) for base, each in term.sums.items()},
        {part: weight * exponent for part, weight in term.exponent.items()},
        others=ordinary.raised(term.others, exponent),
    )


def _exponential(argument: sp.Expr, x: sp.Symbol) -> Term:
    result = Term(x)
    for part in multiplied_out(argument, x):
        if part.shape == 1:
            result *= Term(x, safe.exp(part.coefficient))
        elif isinstance(part.shape, sp.log) and (
            power := _raised(single(part.shape.args[0], x), part.coefficient)
        ):
            result *= power
        else:
            result *= Term(x, exponent={part.shape: part.coefficient})
    return result


def _logarithm(argument: sp.Expr, x: sp.Symbol) -> list[Term]:
    if isinstance(argument, sp.exp):
        return terms_of(argument.args[0], x)
    if argument.is_Add and kernels_in(argument) >= MANY:
        return [Term(x, others=sp.log(argument, evaluate=False))]
    if not argument.is_Add and (split := split_log(argument)) != safe.log(argument):
        return terms_of(split, x)
    term = single(argument, x)
    if not _has_positive_parts(term):
        return [Term(x, others=sp.log(argument))]
    bases = {**term.sums, x: term.power, term.others: sp.S.One}
    parts = [
        Term(x, weight, logs={base: sp.S.One}) for base, weight in bases.items() if weight != 0 and base != 1
    ]
    parts += [single(part, x) * Term(x, weight) for part, weight in term.exponent.items()]
    return collected([Term(x, split_log(term.coefficient)), *parts])


def _sum(expr: sp.Expr, x: sp.Symbol) -> Term:
    """A sum as a factor: without denominators or a common factor, positive, and starting with ±1."""
    parts = multiplied_out(expr, x)
    if len(parts) <= 1:
        return parts[0] if parts else Term(x, sp.S.Zero)
    for part in parts:
        for base, exponent in part.sums.items():
            if (times := safe.whole_number(exponent)) is not None and -_HIGHEST_CLEARED_POWER <= times < 0:
                cleared = sp.Add(*((each * Term(x, sums={base: -exponent})).expr for each in parts))
                return _sum(cleared, x) * Term(x, sums={base: exponent})
    if len(parts) > 2 and (split := _polynomial_factors(parts)) is not None:
        return split
    if len(parts) == 3 and (shape := vertex(expr, x)) and known(shape[2], POSITIVE):
        lead, centre, offset = shape
        return Term(x, lead * offset, sums={1 + (x - centre) ** 2 / offset: sp.S.One})
    pivot = _pivot(parts)
    inverse = _raised(pivot, sp.S.NegativeOne) or Term(x)
    scaled = [part * inverse for part in parts]
    base = sp.Add(*(ordinary.product(merge_powers(factored(t.coefficient)), t.shape) for t in scaled))
    facts().learn(base, signs(sp.Mul(expr, pivot.expr, evaluate=False)))
    if known(base, NEGATIVE):
        facts().learn(-base, POSITIVE)
        return pivot * Term(x, sp.S.NegativeOne, sums={-base: sp.S.One})
    return pivot * Term(x, sums={base: sp.S.One})


def _pivot(parts: list[Term]) -> Term:
    """The part that a sum is divided by: its lowest power of x, as far as that can be told."""
    x = parts[0].x
    plain = sorted(
        (part for part in parts if part.has_only("exponent")),
        key=lambda part: sp.default_sort_key(part.shape),
    )
    powers = [safe.release(part.power - plain[0].power) for part in plain]
    if len(plain) == len(parts) and all(power.is_Rational for power in powers):
        pivot = plain[powers.index(min(powers))]
    elif len(plain) == len(parts) or any(part.shape == 1 for part in plain):
        pivot = plain[0]
    else:
        pivot = Term(x, sp.S.Zero)
    if known(pivot.coefficient, NONZERO):
        return pivot
    certain = [part.coefficient for part in sorted(parts, key=lambda part: sp.default_sort_key(part.shape))]
    return replace(pivot, coefficient=next((each for each in certain if known(each, NONZERO)), sp.S.One))


def _polynomial_factors(parts: list[Term]) -> Term | None:
    x = parts[0].x
    if not all(part.has_only() and safe.whole_number(part.power) is not None for part in parts):
        return None
    constant, factors = factor_list(safe.release(sp.Add(*(part.expr for part in parts))))
    sums = [times for base, times in factors if base.has(x) and base != x]
    if sums == [1]:
        return None
    split = sp.Mul(constant, *(base**times for base, times in factors), evaluate=False)
    return single(safe.hold_awkward(split), x)


def same_function(first: sp.Expr, second: sp.Expr, x: sp.Symbol) -> bool:
    return not terms_of(first - second, x)
