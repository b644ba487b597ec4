"""Where the formula for a sum of log ratios is missing, or too costly to evaluate, a numerical convolution."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import between, is_at_most, is_below, known_equal, note, unrecorded
from rocsym.errors import DerivationError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.paths.base import Method, OperatingPoint, Path
from rocsym.paths.integrand import FPR, TPR, Integrand
from rocsym.paths.log_ratio.enumeration import Listed, enumerated, has_few_powers, tied
from rocsym.paths.log_ratio.estimates import estimated
from rocsym.paths.log_ratio.formula import LEVEL, Band, LogRatioPath, perfect_value
from rocsym.paths.log_ratio.sources import ERROR_RATES, LEVELS, Query, Source, source_of
from rocsym.ratios.markers.convolution import MOST_BREAKS
from rocsym.ratios.markers.counts import Counts
from rocsym.ratios.markers.summands import Marker, Masses, Quadratic, Summand
from rocsym.special import BetaI
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.discrete import Lookup
from rocsym.symbolic.implicit import Root

_MOST_LISTED_COUNTS = 4
_MOST_CONVOLVED_BY_RULES = 8
_RULE = "a numerical convolution of the log ratios"
_PAST_THE_LIMIT = (
    "this is past the limit for these markers, whose ratio's law is only a numerical convolution; "
    "with numbers for all parameters, the curve's values, its rates and the area under it are available"
)
_RATES = "FPR above a ratio", "FNR up to a ratio"


def _number(method: Callable[..., arb], source: tuple, query: Query, *arguments: Any) -> sp.Expr:
    if query is Query.TPR and arguments[0] == 1:
        return sp.S.One
    return Convolved(f"{query.value.format(*arguments)}, by convolution", method, source, query, *arguments)


def _curve(method: Callable[..., arb], source: tuple, start: sp.Expr, q: sp.Expr) -> sp.Expr:
    return start if q == 0 else _number(method, source, Query.TPR, q)


def _at_ratio(method: Callable[..., arb], source: tuple, query: Query, ratio: sp.Expr) -> sp.Expr:
    return _number(method, source, query, safe.release(safe.log(ratio)))


def _moving_parts(formula: sp.Expr, *kinds: type) -> list[sp.Expr]:
    """The parts of these kinds that must be evaluated at each node of an integral."""
    return [
        part
        for outer in formula.atoms(sp.Integral)
        for part in outer.function.atoms(*kinds)
        if part.free_symbols & set(outer.variables)
    ]


def _is_nested(formula: sp.Expr) -> bool:
    return bool(_moving_parts(formula, Root, sp.Integral))


def _has_special_functions(formula: sp.Expr) -> bool:
    """Quotients and cubes of special functions that cancel in the tails take minutes to integrate."""
    parts = _moving_parts(formula, Root, sp.Integral, sp.Function)
    return not all(isinstance(part, sp.exp) for part in parts)


def _ratio_has_no_inverse(marker: Marker) -> bool:
    """Whether its ratio turns, or has no explicit inverse."""
    for stretch in marker.stretches:
        with unrecorded(), between(LEVEL, stretch.floor, stretch.ceiling):
            if stretch.turns or stretch.point_at(LEVEL).has(Root):
                return True
    return False


@dataclass(frozen=True)
class ConvolvedPath(LogRatioPath):
    """`counts` are further markers, with infinitely many values, for which there is no formula at all."""

    counts: tuple[Counts, ...] = ()

    @cached_property
    def total(self) -> Summand:
        if self._has_no_formula:
            raise DerivationError(_PAST_THE_LIMIT)
        return self.add_up()

    @property
    def _has_no_formula(self) -> bool:
        return (
            bool(self.counts)
            or self._has_no_closed_convolution
            or sum(self.distinct[each] for each in self._markers if _ratio_has_no_inverse(each)) > 1
        )

    @property
    def masses(self) -> Masses:
        return tuple(
            mass * sp.Mul(*(each[group].total for each in self.counts))
            for group, mass in zip(Group, super().masses, strict=True)
        )

    @cached_property
    def _source(self) -> Source | None:
        return source_of(self.components, self.counts)

    @property
    def _markers(self) -> list[Marker]:
        return [each for each in self.distinct if isinstance(each, Marker)]

    @cached_property
    def _has_no_closed_convolution(self) -> bool:
        spread = [each for each in self.components if not isinstance(each, Marker) or each.stretches]
        if not spread or len(self.components) > MOST_BREAKS or len(spread) > _MOST_CONVOLVED_BY_RULES:
            return True
        return len(spread) > 1 and self._a_ratio_has_no_inverse

    @cached_property
    def _a_ratio_has_no_inverse(self) -> bool:
        return self._source is not None and any(map(_ratio_has_no_inverse, self._markers))

    @property
    def _is_discrete(self) -> bool:
        return all(isinstance(each, Marker) and not each.stretches for each in self.components)

    @property
    def _listed(self) -> Listed:
        return self.counts, tuple(tuple(each.atoms) for each in self.components)

    @property
    def _method(self) -> tuple[Callable[..., arb], tuple]:
        assert self._source is not None
        if self._is_discrete and len(self.counts) <= _MOST_LISTED_COUNTS and has_few_powers(self._listed):
            return enumerated, (self._listed, sp.Tuple(*self.masses))
        return estimated, self._source

    def _number(self, query: Query, *arguments: sp.Expr) -> sp.Expr:
        number = _number(*self._method, query, *map(safe.release, arguments))
        return note(_RULE, number)

    def _solve(self, band: Band, falling: Callable[[sp.Expr], sp.Expr], value: sp.Expr) -> sp.Expr:
        """A search over integrals is quick only beside a plain normal shift, which makes them smooth."""
        is_smooth = any(
            isinstance(each, Quadratic) and each.has_normal_part and not each.has_one_formula
            for each in self.components
        )
        with between(LEVEL, *band):
            is_costly = not is_smooth and falling(LEVEL).has(sp.Integral, BetaI)
        if is_costly and self._source is not None:
            raise DerivationError(_PAST_THE_LIMIT)
        return super()._solve(band, falling, value)

    def _formula(
        self, derive: Callable[[], sp.Expr], is_costly: Callable[[sp.Expr], bool] = _is_nested
    ) -> sp.Expr | None:
        """None if a number should stand in for it, because it is past a limit or too costly to evaluate."""
        if self._source is None:
            return derive()
        with suppress(DerivationError):
            formula = derive()
            return None if is_costly(formula) else formula
        return None

    def _either(
        self,
        derive: Callable[[], sp.Expr],
        query: Query,
        *arguments: sp.Expr,
        is_costly: Callable[[sp.Expr], bool] = _is_nested,
    ) -> sp.Expr:
        if any(each.free_symbols for each in arguments):
            return derive()
        formula = self._formula(derive, is_costly)
        return self._number(query, *arguments) if formula is None else formula

    @property
    def ends(self) -> tuple[sp.Expr, sp.Expr]:
        if self.counts:
            return super().ends
        least, most = (sp.Add(*(n * each.ends[side] for each, n in self.distinct.items())) for side in (0, 1))
        return least, most

    def level_below(self, group: Group, mass: sp.Expr) -> sp.Expr:
        derive = partial(super().level_below, group, mass)
        if (formula := derive() if mass.free_symbols else self._formula(derive)) is not None:
            return formula
        return self._number(LEVELS[group], mass if group is CASES else 1 - mass)

    def density(self, group: Group, ratio: sp.Expr) -> sp.Expr | None:
        """The density of the ratio at a number, if it must be found without a formula."""
        if (
            ratio.free_symbols
            or self.has_ties
            or self.masses[group] != 1
            or self._formula(lambda: self.total.ends[0]) is not None
        ):
            return None
        if ratio == sp.oo or is_at_most(ratio, sp.S.Zero):
            return sp.S.Zero
        level = safe.log(ratio)
        if not self.counts and (is_below(level, self.ends[0]) or is_below(self.ends[1], level)):
            return sp.S.Zero
        # The density of Λ is the controls', and the cases' is greater by the ratio.
        return self._number(Query.DENSITY, level) / (1 if group is CASES else ratio)

    def _tail_formula(self, group: Group, ratio: sp.Expr, upper: bool) -> sp.Expr | None:
        """The tail as a formula, or None. Outside the range of Λ there is one whatever the markers."""
        if self._source is not None and not self.counts and not ratio.free_symbols:
            least, most = self.ends
            if is_at_most(most, level := safe.log(ratio)) or is_below(level, least):
                end = -sp.oo if is_below(level, least) else sp.oo
                return self.rate(group, end, end, upper)
        return self._formula(partial(super().tail, group, ratio, upper))

    def _table(self, name: str, query: Query, ratio: sp.Expr) -> sp.Expr:
        """A quantity at a ratio, which is worked out once that is a number."""
        table = Convolved(f"{name}, by convolution", _at_ratio, *self._method, query)
        return (
            Lookup(table, safe.release(ratio)) if ratio.free_symbols else table.function(*table.data, ratio)
        )

    def tail(self, group: Group, ratio: sp.Expr, upper: bool) -> sp.Expr:
        formula = self._tail_formula(group, ratio, upper)
        if formula is not None:
            return formula
        error = self._table(_RATES[group], ERROR_RATES[group], ratio)
        return error if upper != (group == CASES) else 1 - error

    def best(self, slope: sp.Expr) -> OperatingPoint:
        if slope.free_symbols and self._formula(lambda: self.total.ends[0]) is not None:
            return super().best(slope)
        if slope.free_symbols:
            gain, alarms = (
                self._table(name, query, slope)
                for name, query in (("gain", Query.GAIN), (_RATES[0], Query.FALSE_ALARMS))
            )
            return OperatingPoint(alarms, gain + slope * alarms, slope)
        tpr, fpr = self._tail_formula(CASES, slope, True), self.tail(CONTROLS, slope, True)
        # The gain is smoother in the level than either rate, so it has more digits. Written so, the rates cancel.
        tpr = self._number(Query.GAIN, safe.log(slope)) + slope * fpr if tpr is None else tpr
        return OperatingPoint(fpr, tpr, slope)

    def tpr(self, q: sp.Expr) -> sp.Expr:
        if not q.free_symbols:
            return self._either(partial(super().tpr, q), Query.TPR, q)
        formula = self._formula(partial(super().tpr, q))
        if formula is not None:
            return formula
        return Lookup(
            Convolved("ROC, by convolution", _curve, *self._method, 1 - self.masses[CASES]), safe.release(q)
        )

    def _over_levels(self, body: Callable[[sp.Expr], sp.Expr], bands: list[Band], method: Method) -> sp.Expr:
        if self._a_ratio_has_no_inverse:
            raise DerivationError(_PAST_THE_LIMIT)
        return super()._over_levels(body, bands, method)

    def _whole_area(self, method: Method) -> sp.Expr:
        has_plain_transform = not self.counts and all(each.has_plain_transform for each in self.distinct)
        if has_plain_transform or not (self.counts or self._has_no_closed_convolution):
            return super()._whole_area(method)
        return 1 - self._over_misses(lambda miss: miss**2 / 2, method)

    def _until(self, q: sp.Expr, method: Method) -> sp.Expr:
        if known_equal(q, 0):
            return sp.S.Zero
        return self._either(partial(super()._until, q, method), Query.AREA_UNTIL, q)

    def meet_antidiagonal(self) -> sp.Expr:
        return self._either(super().meet_antidiagonal, Query.MEET_ANTIDIAGONAL)

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        derive = partial(super()._integrate, integrand, method)
        if integrand.free_symbols:
            return Path._integrate(self, integrand, method) if self._has_no_formula else derive()
        if (formula := self._formula(derive, _has_special_functions)) is not None:
            return formula
        short = Integrand(integrand.shortfall(FPR, 1 - TPR), integrand.against, integrand.drift)
        return perfect_value(integrand) - note(_RULE, _number(*self._method, Query.SHORTFALL, short))

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        formula = self._formula(partial(super().sum_over_ties, power, method)) if self.has_ties else sp.S.Zero
        return (
            Convolved("sum over the ties, by convolution", tied, self._listed, power)
            if formula is None
            else formula
        )
