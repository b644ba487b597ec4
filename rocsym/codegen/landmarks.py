"""Where an integrand has its kinks and its peaks, as formulas that move with the parameters.

Quadrature that is not told of them may step over a peak and report a small error. They come from the form of the
integrand, and from the quartiles of the laws behind it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, between, explore
from rocsym.algebra.facts import Facts
from rocsym.algebra.piecewise import join
from rocsym.errors import RocsymError
from rocsym.special import Probability

Peak = tuple[sp.Expr, sp.Expr]
"""A centre and a width."""

_COSTLY = (sp.Integral, sp.Sum)


class Quartiles(NamedTuple):
    """Another way to give a peak."""

    lower: sp.Expr
    upper: sp.Expr


def _parts(expr: sp.Basic, x: sp.Symbol) -> list[sp.Basic]:
    """Those that depend on x, and on no variable that is bound inside the expression."""
    free = expr.free_symbols
    return [each for each in dict.fromkeys(sp.preorder_traversal(expr)) if x in each.free_symbols <= free]


def line(expr: sp.Expr, x: sp.Symbol) -> Peak | None:
    """The zero of an expression that is linear in x, and the step in x that changes it by 1."""
    if not expr.is_polynomial(x) or (slope := expr.diff(x)).has(x) or slope == 0:
        return None
    return -safe.replace(expr, {x: sp.S.Zero}) / slope, 1 / slope


def kinks(integrand: sp.Basic, x: sp.Symbol) -> Iterator[sp.Expr]:
    """What is zero where the integrand changes from one formula to another."""
    for part in _parts(integrand, x):
        if isinstance(part, sp.Abs | sp.sign | sp.Heaviside):
            yield part.args[0]
        elif isinstance(part, Relational | sp.Max | sp.Min):
            yield from (a - b for a, b in combinations(part.args, 2) if (a - b).has(x))


def peaks(integrand: sp.Expr, x: sp.Symbol) -> Iterator[Peak]:
    """The mode of each product, and where the argument of each function passes 0; in x or in its logarithm."""
    y = sp.Dummy(real=True)
    for part in _parts(integrand, x):
        if isinstance(part, sp.Expr):
            yield from _peaks_of(part, x)
            if not (in_logs := part.xreplace({sp.log(x): y})).has(x):
                yield from ((safe.exp(at), safe.exp(at) * width) for at, width in _peaks_of(in_logs, y))


def _peaks_of(part: sp.Expr, x: sp.Symbol) -> Iterator[Peak]:
    if part.is_Function and not part.is_Piecewise and (found := line(part.args[-1], x)):
        yield found[0], -found[1] if found[1].could_extract_minus_sign() else found[1]
    if isinstance(part, Probability) and not sp.Tuple(*part.args[:-1]).has(x):
        part = part.slope()  # it is steep where its density has a peak
    if not part.is_Add and (found := _mode(part, x)):
        yield found


def _mode(product: sp.Expr, x: sp.Symbol) -> Peak | None:
    """That of the factors which a normal, gamma, beta or Student's density has, and its width by Laplace's method."""
    slope = sp.S.Zero  # of their logarithm
    for factor in sp.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if not base.has(x) and exponent.is_rational_function(x):
            slope += exponent.diff(x) * sp.log(base)
        elif not exponent.has(x) and base.is_polynomial(x):
            slope += exponent * base.diff(x) / base
    top, bottom = slope.as_numer_denom()
    if not (found := line(top, x)):
        return None
    variance = found[1] * safe.replace(bottom, {x: found[0]})
    if variance == 0 or variance.has(sp.nan, sp.zoo) or variance.is_positive:
        return None
    return found[0], sp.sqrt(sp.Abs(sp.factor_terms(variance)))


def _quartiles(law: Any) -> list[sp.Expr]:
    far = law.landmarks([])  # a mixture adds these
    return [each for each in law.landmarks([sp.Rational(1, 4)]) if each not in far]


class Laws:
    """What the laws behind a result say about the integrals over each variable."""

    def __init__(self, result: Any) -> None:
        self.conditions, self.recipes = result.conditions, dict(result.guides)

    def of(self, x: sp.Symbol) -> list[Any]:
        """Those with a density. The first weighs the integrand."""
        cases = self._cases(partial(self.recipes[x].run, variable=None)) if x in self.recipes else []
        return [*cases[0].value] if cases else []

    def _cases(self, derive: Callable[[], Any]) -> list[Any]:
        with suppress(RocsymError, Declined):
            return [case for case in explore(derive, self.conditions) if case.error is None]
        return []

    def densities(self, law: Any, x: sp.Symbol) -> list[sp.Expr]:
        """Its formulas, on each range of x and in each case of the symbols."""
        return [case.value for case in self._cases(partial(law.density_at, x))]

    def peaks(self, x: sp.Symbol) -> Iterator[Peak]:
        """The mode of each law, or of each component of a mixture; or else its quartiles."""
        for law in self.of(x):
            terms = [
                term
                for density in self.densities(law, x)
                for term in sp.Add.make_args(density)
                if term.has(x)
            ]
            modes = [_mode(term, x) for term in terms]
            yield from filter(None, modes)
            yield from () if all(modes) else self._quartiles_of(law)

    def quartiles(self, x: sp.Symbol) -> list[list[Quartiles]]:
        """Those of each law, or of each component of a mixture, that have no integral or sum in them."""
        return [[*self._quartiles_of(law)] for law in self.of(x)]

    def _quartiles_of(self, law: Any) -> Iterator[Quartiles]:
        for case in self._cases(partial(_quartiles, law)):
            pairs = zip(map(safe.release, case.value[::2]), map(safe.release, case.value[1::2]), strict=False)
            yield from (Quartiles(*pair) for pair in pairs if not sp.Tuple(*pair).has(*_COSTLY))

    def weight(self, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """As `mass`, for a range in which the density has one formula; with its mass there."""

        def inside(law: Any) -> sp.Expr:
            with between(x, low, high):
                return law.density_at(x)

        def mass(law: Any) -> sp.Expr:
            return 1 - sp.Add(
                *(tail(end) for tail, end in ((law.cdf_at, low), (law.sf_at, high)) if not end.is_infinite)
            )

        return self._of_the_weighing_law(x, inside, mass)

    def mass(self, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
        """The density that weighs the integrand, and its distribution function, if that is closed."""
        return self._of_the_weighing_law(x, lambda law: law.density_at(x), lambda law: law.cdf_at(x))

    def _of_the_weighing_law(
        self, x: sp.Symbol, *two: Callable[[Any], sp.Expr]
    ) -> tuple[sp.Expr, sp.Expr] | None:
        for law in self.of(x)[:1]:
            if all(cases := [self._cases(partial(each, law)) for each in two]):
                first, second = (safe.release(join(each, Facts().given(self.conditions))) for each in cases)
                return None if sp.Tuple(first, second).has(*_COSTLY) else (first, second)
        return None


def is_smooth(term: sp.Expr, k: sp.Symbol) -> bool:
    """Whether the term of a series is as tame between whole numbers as it is on them."""
    rough = (Relational, sp.floor, sp.ceiling, sp.Mod, sp.frac, sp.sin, sp.cos, sp.tan)
    if any(sp.Tuple(*each.limits).has(k) for each in term.atoms(sp.Sum)):
        return False
    return not [*kinks(term, k)] and not any(
        isinstance(each, rough) or (each.is_Pow and each.base.is_negative) for each in _parts(term, k)
    )


def sizes(term: sp.Expr, k: sp.Symbol) -> list[sp.Expr]:
    """Numbers near which the terms of a series may rise again: the bases of its powers, and what shifts its index."""
    parts = _parts(term, k)
    bases = [each.base for each in parts if each.is_Pow and not each.base.has(k)]
    sums = [*(each for each in parts if each.is_Add), *kinks(term, k)]
    shifts = [found[0] for each in sums if (found := line(each, k))]
    return [*dict.fromkeys(each for each in (*bases, *shifts) if not (each.is_Rational and abs(each) <= 16))]
