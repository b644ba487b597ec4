"""Lowers what has no closed form: an integral, a root, a sum, or a look-up in data.

Each becomes a call of a routine in `on_arrays`, which takes the inner formula as a function and gives back a value with
its error. That error then runs on through the rest of the formula like any rounding error. A range is first stretched
over the whole line, by x = low + eᵘ or its like, inside the formula: what is singular at an end then only decays, and
powers of x are still taken through their logarithms.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cache
from math import inf, nan, prod
from typing import Any, NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.variables import X
from rocsym.codegen import hidden_peaks, landmarks
from rocsym.codegen.lowering import Lowering
from rocsym.codegen.rounding import Rounding
from rocsym.errors import ParameterError
from rocsym.special import Probability
from rocsym.symbolic.conditions import NONNEGATIVE, Condition
from rocsym.symbolic.discrete import Lookup, RoughSummand, Summand
from rocsym.symbolic.implicit import Root, Solution
from rocsym.symbolic.terms import ONE, ZERO, Body, Routine, Term, as_term, call, variable, where

OPEN = (Root, sp.Integral, sp.Sum, Lookup)
_UNSEEN = 1e-280  # an integral below this may have met nothing but the foot of its peak
_DEEPEST = 2  # integrals and sums within each other; each multiplies the work by about a thousand
_ROUGH = 1e6  # by which a derivative's terms are taken to exceed those of its sum, far out


def _routine(name: str, python: str, r: str, count: int) -> Routine:
    slots = ", ".join(f"{{{place}}}" for place in range(count))
    return Routine(name, f"{python}({slots})", f"{r}({slots})")


_INTEGRAL = _routine("an integral", "_integral", "integral_of", 6)
_ROOT = _routine("a root", "_root", "root_of", 4)
_SERIES = _routine("a sum", "_series", "series_of", 5)
_LINES = _routine("a look-up", "_on_lines", "on_lines", 3)
_CALLS_WITH_ERRORS = tuple(each.name for each in (_INTEGRAL, _ROOT, _SERIES, _LINES))


class _Chart(NamedTuple):
    """A range as the image of the whole line: x as a rising function of u, its slope, and its inverse."""

    u: sp.Symbol
    x: sp.Expr
    slope: sp.Expr
    inverse: Callable[[sp.Expr], sp.Expr]

    @classmethod
    def of(cls, low: sp.Expr, high: sp.Expr) -> "_Chart":
        u = sp.Dummy("u", real=True)
        if low == -sp.oo and high == sp.oo:
            return cls(u, u, sp.S.One, lambda x: x)
        if high == sp.oo:
            return cls(u, low + sp.exp(u), sp.exp(u), lambda x: _log(x - low))
        if low == -sp.oo:
            return cls(u, high - sp.exp(-u), sp.exp(-u), lambda x: -_log(high - x))
        share = 1 / (1 + sp.exp(-u))
        slope = (high - low) * share / (1 + sp.exp(u))
        return cls(u, low + (high - low) * share, slope, lambda x: _log(x - low) - _log(high - x))


def _log(expr: sp.Expr) -> sp.Expr:
    """It is NaN in code for a point outside the range, which is then passed over."""
    return sp.nan if expr.is_number and not expr.is_extended_positive else safe.log(expr)


def _is_number(term: Term) -> Term:
    return abs(term) < inf


class OpenLowering(Lowering):
    """For a whole result, whose laws tell where its integrands have their mass."""

    def __init__(self, identifiers: Mapping[str, str], result: Any) -> None:
        super().__init__(identifiers, result.conditions)
        self.never_negative = {self.value(x) for x in result.free_symbols if -1 not in self.facts.signs(x)}
        self._result, self._written = result, cache(lambda: [*hidden_peaks.written_functions(result)])
        self._laws, self._wanted, self._depth, self._sums = landmarks.Laws(result), ONE, 0, 0

    def _within(self, **changes: Any) -> "OpenLowering":
        inner = copy(self)
        vars(inner).update(changes)
        inner.value, inner.log, inner.less_one = map(cache, (inner._value, inner._log, inner._less_one))
        return inner

    def only_where(self, test: Term) -> "OpenLowering":
        """The same, but with no integral, root or sum worked out at other points."""
        return self._within(_wanted=test if self._wanted == ONE else self._wanted & test)

    def _by_cases(self, expr: sp.Piecewise, view: Callable[[sp.Expr], Term]) -> Term:
        """Only the points of its own case are worth an integral."""
        if not expr.has(*OPEN):
            return super()._by_cases(expr, view)
        (piece, condition), *others = (pair.args for pair in expr.args)
        name, test = view.__wrapped__.__name__, self.value(condition)  # type: ignore[attr-defined]

        def where_it(holds: Term, part: sp.Expr) -> Term:
            return getattr(self.only_where(holds), name)(part)

        if condition == sp.true:
            return view(piece)
        rest = where_it(call("not", test), safe.build(expr, expr.args[1:])) if others else as_term(nan)
        return call("case", test, where_it(test, piece), rest)

    def _function(self, expr: sp.Basic) -> Term:
        if isinstance(expr, Root):
            return self._root(expr)
        if isinstance(expr, sp.Integral | sp.Sum) and len(expr.limits) == 1 and len(expr.limits[0]) == 3:
            if self._sums >= _DEEPEST:
                raise ParameterError("no code is written for three integrals or sums within each other")
            return (self._series if isinstance(expr, sp.Sum) else self._integral)(
                expr.function, *expr.limits[0]
            )
        if isinstance(expr, Lookup) and (table := expr.args[0].lines()) is not None:
            x = self.value(expr.args[1])
            return call("value of", _LINES(Term("table", body=table), x, self._error(x)))
        return super()._function(expr)

    def _binding(self, x: sp.Symbol, **changes: Any) -> "OpenLowering":
        """For the formula inside, in which `x` is the variable of a function."""
        name = variable(self._unused("u" * (self._depth + 1)))
        return self._within(bound={**self.bound, x: name}, _wanted=ONE, _depth=self._depth + 1, **changes)

    def _unused(self, name: str) -> str:
        return self._unused(f"{name}_") if name in self.identifiers.values() else name

    def _error(self, term: Term) -> Term:
        return Rounding(self.never_negative).total(term)

    def _functions(self, x: Term, *outputs: Sequence[Term]) -> tuple[list[Term], Term]:
        """Functions of x, and their other arguments: the largest parts without x, which are worked out beforehand."""
        parts: dict[Term, Term] = {}

        @cache
        def has_x(term: Term) -> bool:
            return term == x or any(map(has_x, term.args))

        @cache
        def inner(term: Term) -> Term:
            if term.operation in ("and", "or") and has_x(term):  # a test from outside arrives as 0 or 1
                tests = (inner(each) if has_x(each) else call("!=", inner(each), 0) for each in term.args)
                return replace(term, args=tuple(tests))
            if has_x(term) or term.operation in ("number", "group", "function", "table", *_CALLS_WITH_ERRORS):
                return replace(term, args=tuple(map(inner, term.args)))
            name = (
                term
                if term.operation == "variable"
                else variable(self._unused(f"c{self._depth}_{len(parts)}"))
            )
            return parts.setdefault(term, name)

        bodies = [tuple(map(inner, each)) for each in outputs]
        names = tuple(str(each.datum) for each in (x, *parts.values()))
        return [Term("function", body=Body(names, each)) for each in bodies], call("group", *parts)

    def _root(self, root: Root) -> Term:
        function, x, low, high = root.args
        chart = _Chart.of(low, high)
        inside = self._binding(chart.u)
        height = inside.value(safe.replace(function, {x: chart.x}))
        functions, args = self._functions(inside.bound[chart.u], [height], [height, self._error(height)])
        u = call("value of", _ROOT(self._wanted, *functions, args))
        u = where(_is_number(u), u, nan) if isinstance(root, Solution) else u
        return self._within(bound={**self.bound, chart.u: u}).value(chart.x)

    def _integral(self, integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Term:
        chart, is_sharp = _Chart.of(low, high), self._has_sharp_factor(x, low, high)
        inside = self._binding(chart.u, _sums=self._sums + 1)
        value, (density, mass) = inside._weighed(integrand, x, chart), (ZERO, ZERO)
        with suppress(ParameterError):
            if law := self._laws.weight(x, low, high):
                density, mass = inside._weighed(law[0], x, chart), self.value(law[1])
        outputs = [value, density], [value, density, self._error(value)]
        functions, args = self._functions(inside.bound[chart.u], *outputs)
        peaks = list(dict.fromkeys(self._peaks(integrand, x, chart, is_sharp))) or [(ZERO, ONE)]
        rows = call("group", *(centre for centre, _ in peaks), *(width for _, width in peaks))
        found = call("value of", _INTEGRAL(self._wanted, *functions, rows, mass, args))
        return where(abs(found) < _UNSEEN, nan, found) if is_sharp else found

    def _has_sharp_factor(self, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> bool:
        """Whether a formula of the user's own may peak where no law does. It is refused if that could go unseen."""
        # The mass check covers the law that weighs the integrand.
        typed = (each for law in self._laws.of(x)[1:] for each in hidden_peaks.typed_laws(law))
        densities = [density for law in typed for density in self._laws.densities(law, x)]
        conditions, found = self._result.conditions, False
        for expr in (*self._written(), *densities):
            # Any other variable is a rate or a likelihood ratio.
            variables = {
                each for each in expr.free_symbols if each.is_Dummy or each == x
            } - self._result.symbols
            ranges = {each: (low, high) if each in (x, X) else (sp.S.Zero, sp.oo) for each in variables}
            if ranges and hidden_peaks.may_hide_a_peak(expr, ranges, conditions):
                raise ParameterError("no code is written for an integrand that may hide a narrow peak")
            found |= (
                bool(ranges) and expr not in densities and hidden_peaks.is_sharp(expr, ranges, conditions)
            )
        return found

    def _weighed(self, function: sp.Expr, x: sp.Symbol, chart: _Chart) -> Term:
        """A tail is multiplied in last: its logarithm would cost twice as much, and has no bound once it underflows."""
        factors = sp.Mul.make_args(safe.replace(function, {x: chart.x}) * chart.slope)
        tails = [each for each in factors if isinstance(each, Probability)]
        return prod(
            map(self.value, tails), start=self.value(sp.Mul(*(each for each in factors if each not in tails)))
        )

    def _peaks(
        self, integrand: sp.Expr, x: sp.Symbol, chart: _Chart, is_sharp: bool
    ) -> Iterator[tuple[Term, Term]]:
        """Centres and widths in u. A kink has the width 0."""
        lines = [landmarks.line(gap, x) for gap in landmarks.kinks(integrand, x)]
        if None in lines or any(each.has(x) for each in integrand.atoms(sp.floor, sp.ceiling)):
            raise ParameterError("no code is written for an integral across kinks that have no formula")
        laws = self._laws.quartiles(x)
        for lower, upper in (each for own in laws for each in own):
            with suppress(ParameterError):
                first, second = (self.value(chart.inverse(each)) for each in (lower, upper))
                middle = (first + second) / 2
                yield middle, (second - first) / 2
                if chart.x != chart.u:  # one of the two may lie outside the range
                    yield where(_is_number(middle), nan, where(_is_number(first), first, second)), ONE
        yield from ((self.value(chart.inverse(line[0])), ZERO) for line in filter(None, lines))
        # The integrand of a pair changes only where one of its laws does.
        for centre, width in (
            () if len(laws) == 2 and all(laws) and not is_sharp else landmarks.peaks(integrand, x)
        ):
            with suppress(ParameterError):
                place = self.value(chart.inverse(centre))
                wide = self.value(width) / self._within(bound={**self.bound, chart.u: place}).value(
                    chart.slope
                )
                # Next to an end of the range, a wide peak would reach out to where doubles overflow.
                yield place, wide if chart.x == chart.u else where(call("<=", abs(wide), 3), wide, 3)

    def _series(self, term: sp.Expr, k: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Term:
        plain, below, above, centre = (
            term.args[:4] if isinstance(term, Summand) else (term, sp.oo, sp.oo, low)
        )
        if (low.is_infinite and below == sp.oo) or (high.is_infinite and above == sp.oo):
            raise ParameterError("no code is written for an endless sum without a bound on its rest")
        facts = self.facts if low.is_infinite else self.facts.given([Condition(k - low, NONNEGATIVE)])
        inside = self._binding(k, facts=facts, _sums=self._sums + 1)
        value, margin = inside.value(plain), _ROUGH if isinstance(term, RoughSummand) else 1
        rests = [margin * inside.value(each) for each in (below, above)]
        functions, args = self._functions(inside.bound[k], [value, self._error(value)], rests)
        span = call("group", *map(self.value, (low, high, centre)))
        return call("value of", _SERIES(self._wanted, *functions, span, args))
