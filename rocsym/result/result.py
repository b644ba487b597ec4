"""The answer to every question that rocsym is asked."""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Literal

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import MOST_CASES, Declined
from rocsym.algebra.limits import limit_at
from rocsym.algebra.meijer import may_be_plainer
from rocsym.algebra.piecewise import essential
from rocsym.algebra.substitution import (
    Singular,
    Values,
    describe,
    put,
    resolve,
    restricted,
    substitute_conditions,
)
from rocsym.calculus.derivatives import derivative
from rocsym.calculus.series import grows_steep
from rocsym.errors import ConditionError, DerivationError, ParameterError, PrecisionError
from rocsym.numeric.progress import task
from rocsym.result import limits
from rocsym.result.arguments import (
    namesakes,
    read_argument,
    read_function,
    read_orders,
    read_range,
    read_unknown,
    read_values,
)
from rocsym.result.assembly import Formula, by_cases, with_free_names
from rocsym.result.checks import Check, CheckedBy, by_differences, put_back
from rocsym.result.combination import Applied, combine, named_steps, steps_of, trend_of_combination
from rocsym.result.formula_like import FormulaLike, collecting_conditions
from rocsym.result.last_resort import integrate_by_sympy
from rocsym.result.number_like import NumberLike
from rocsym.result.recipe import Declared, Recipe, substituted
from rocsym.result.solving import solved
from rocsym.result.sweeps import Deferred, OnDemand, Sweep
from rocsym.result.telling import told
from rocsym.result.typeset import typeset
from rocsym.result.units import shared_unit, unit_after, unit_at
from rocsym.symbolic.conditions import Conditions, merged
from rocsym.symbolic.convolved import Convolved, LongRoot
from rocsym.symbolic.implicit import Bracketed, Guide, PendingGuide, Root
from rocsym.symbolic.inputs import exact, refuse_rest
from rocsym.symbolic.steps import RESULT, Step, equations, listed, saying
from rocsym.symbolic.text import to_text

_DOUBLE_DIGITS = 17
_MOST_CASES_OF_A_DERIVATIVE = 1000  # each corner of a polygon is one
_OF_THE_FORMULA: Any = object()


@task
@dataclass(frozen=True, eq=False, repr=False)
class Result(FormulaLike, NumberLike):
    """A formula, where it holds, and how it was derived. It goes wherever a SymPy expression goes.

    `Result(expr)` makes one of any real expression or number.

    Attributes:
        expr: plain SymPy, in the user's own symbols.
        conditions: where the formula holds.
        unit: "bits", "nats" and the like for a divergence, else `None`.
        label: the letter that stands for it in the steps of a result that is built on it.

    >>> import rocsym as rs
    >>> a, b = sp.symbols("a b", positive=True)
    >>> area = rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b)))
    >>> area.expr
    a/(a + b)
    >>> area.subs(a=2, b=1).evalf(20)
    0.66666666666666666667
    """

    expr: sp.Expr
    conditions: Conditions = _OF_THE_FORMULA
    unit: str | None = None
    record: tuple[Step, ...] = field(default=(), kw_only=True)
    label: str = field(default="V", kw_only=True)
    recipe: Recipe | None = field(default=None, kw_only=True)
    guides: tuple[tuple[sp.Symbol, Recipe], ...] = field(default=(), kw_only=True)
    check: Check | None = field(default=None, kw_only=True)
    conventions: Recipe | None = field(default=None, kw_only=True)
    _deferred: ClassVar[Deferred | None] = None

    def __post_init__(self) -> None:
        if self.conditions is not _OF_THE_FORMULA:
            return
        if isinstance(self.expr, FormulaLike):
            vars(self).update(self.expr.formula.__getstate__())
        else:
            expr, conditions = read_argument(self.expr, "the expression", infinite=True, limits=True)
            vars(self).update(expr=expr, conditions=conditions)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def formula(self) -> "Result":
        return self

    @property
    def form(self) -> Literal["closed", "implicit", "integral"]:
        """Whether the formula is closed, needs a root, or holds an integral or an infinite sum."""
        return (
            "integral"
            if self.expr.has(sp.Integral, sp.Sum, Convolved)
            else "implicit"
            if self.expr.has(Root, LongRoot)
            else "closed"
        )

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The ideas that the rules used, each with its equation, from the definition on."""
        return told(self.record, self.conditions)

    @property
    def symbols(self) -> set[sp.Symbol]:
        """The symbols of the formula and of its conditions."""
        return set(self._symbols)

    @cached_property
    def _symbols(self) -> set[sp.Symbol]:
        return self.free_symbols.union(*(condition.free_symbols for condition in self.conditions))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set() if self._deferred else self.expr.free_symbols

    def subs(self, mapping: object = None, value: object = None, /, **by_name: object) -> "Result":
        """The result at other values, given as a dict, as a symbol and its value, or by name.

        It checks the conditions, and takes the limit where the formula has a removable singularity. With a
        fraction or a decimal for every symbol, the digits come at once, and the formula there is derived only if
        it is looked at. So a loop of `float(result.subs(...))` is quick.
        """
        mapping = mapping if value is None else {mapping: value}
        return self.swept(read_values(self._symbols, mapping, by_name))

    def swept(self, values: Values, derive: Callable[[], "Result"] | None = None) -> "Result":
        """What `derive` gives, which is by default `substituted`. At an ordinary point that call is put off."""
        derive = derive or partial(self.substituted, values)
        if (
            point := self._sweep.point(values, partial(numeric.nearest_float, digits=_DOUBLE_DIGITS))
        ) is None:
            return derive()
        made = object.__new__(Result)
        vars(made).update(_deferred=Deferred(point, derive))
        return made

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self)

    def substituted(self, values: Values) -> "Result":
        """Like `subs`, for exact values, of which those of other symbols are passed over."""
        values = restricted(values, self.symbols)
        if not values:
            return self
        if self.expr.getO() is not None:
            return limits.series_at(self, values)
        conditions = substitute_conditions(self.conditions, values)
        recipe = self.recipe and self.recipe.substituted(values)
        check, unit = self.check and self.check.substituted(values), unit_at(self.unit, values)
        conventions = self.conventions and self.conventions.substituted(values)
        shared_unit([unit, *values.units] if unit else [], "combine")

        def again(recipe: Recipe) -> Result:
            found = recipe.run(closed=True)
            everything, guides = essential(merged(conditions, found.conditions)), found.guides + values.guides
            return replace(
                found, unit=unit, conditions=everything, guides=guides, check=check, conventions=conventions
            )

        def held() -> Values:
            return {symbol: safe.hold_awkward(resolve(value, {})) for symbol, value in values.items()}

        def in_cases(value: Callable[[], sp.Expr]) -> Formula:
            return _in_cases(value, conditions, f"substitute {describe(values)}")

        has_cases = any(value.has(sp.Piecewise) for value in values.values())
        is_open = self.form != "closed" or any(may_be_plainer(g, values) for g in self.expr.atoms(sp.meijerg))
        if recipe is not None and (is_open or grows_steep(self.expr, values)) and not has_cases:
            return again(recipe)  # The rules may get further at these values.
        try:
            formula = in_cases(lambda: resolve(self.expr, held()))
        except DerivationError:
            if recipe is None:
                raise
            return again(recipe)
        except Singular:
            try:
                if recipe is not None:
                    return again(recipe)
            except ConditionError:
                # The parts of a combination may make 0/0, where the whole has a limit.
                if recipe is not None and recipe.function is not _combined:
                    raise
            formula, recipe = in_cases(lambda: value_or_limit(self, held())), None
        step = Step(
            "substituting values",
            formula.expr,
            given=tuple(values.items()),
            sentence=saying("at {}, ", listed(equations(values.items()))),
        )
        guides = tuple((variable, guide.substituted(values)) for variable, guide in self.guides)
        return replace(
            self,
            expr=formula.expr,
            conditions=formula.conditions,
            unit=unit,
            record=(*self.record, step, Step(RESULT, formula.expr)),
            recipe=recipe,
            check=check,
            conventions=conventions,
            guides=guides + values.guides,
        )

    def by_definition(self) -> "Result":
        """The same quantity as the integral that defines it, with no closed form put in."""
        return self if self.recipe is None else replace(self.recipe.run(closed=False), unit=self.unit)

    def evaluate(self, digits: int = 15) -> numeric.Value:
        """The number, and whether its digits are proved or estimated."""
        return self._numerically(numeric.evaluate, digits)

    def evalf(self, digits: int = 15) -> sp.Expr:
        """A SymPy `Float` with every digit right, or exactly 0 or ±∞. Else it raises `PrecisionError`."""
        return self.evaluate(digits).number

    def enclose(self, digits: int = 15) -> Any:
        """An `mpmath.iv` interval that is proved to hold the value. Else it raises `PrecisionError`."""
        return self._numerically(numeric.enclose, digits)

    def __float__(self) -> float:
        return self._numerically(numeric.nearest_float, _DOUBLE_DIGITS)

    def _numerically(self, method: Callable[..., Any], digits: int) -> Any:
        if self._deferred:
            with suppress(PrecisionError):
                return method(self._deferred.point, digits)
        refuse_rest(self.expr)
        if self.free_symbols:
            names = sorted({symbol.name for symbol in self.free_symbols})
            raise ParameterError(
                f"a number needs a value for {', '.join(names)}; give it with subs({names[0]}=...)"
            )
        try:
            return method(self.expr, digits, self._guides)
        except PrecisionError as first:
            defined = self.by_definition() if self.form != "integral" else self
            if defined.expr == self.expr or defined.free_symbols:
                raise
            try:
                return method(defined.expr, digits, defined._guides)
            except PrecisionError:
                raise first from None

    @cached_property
    def _guides(self) -> tuple[PendingGuide, ...]:
        return tuple(guide.as_guide(variable) for variable, guide in self.guides)

    def doit(self, timeout: float = 10, **hints: object) -> "Result":
        """Let SymPy's general integrator try the integrals, for at most `timeout` seconds.

        Its answer is kept only if it agrees with the definition at several parameter points. That is evidence and
        no proof, and the last step says so. Otherwise the result comes back as it was.
        """
        found = integrate_by_sympy(self, timeout)
        return (
            self
            if found is None
            else replace(self, expr=found.expr, record=(*self.record, found, Step(RESULT, found.expr)))
        )

    def called(self, label: str, defined: Step | None = None) -> "Result":
        """Under another letter, and perhaps with another first step, as a part of a larger result."""
        return replace(self, label=label, record=(defined, *self.record[1:]) if defined else self.record)

    def declaring(self, conventions: Callable[..., Declared], *args: object) -> "Result":
        """With the other things that people compute under this measure's name, for `verify` to try.

        `conventions(*args, value=symbol)` gives a dict. Each key ends the sentence "The function ...". Its entry is
        what such a function returns: an expression in `value` and the result's symbols, or a call that derives it.
        """
        return replace(self, conventions=Recipe(conventions, args))

    def then(self, rule: str, function: Callable[..., sp.Expr], *others: "Result") -> "Result":
        """A function of this result and others, as a result with one more step."""
        return _combined(rule, function, self, *others, closed=True)

    def _operate(self, function: Callable[..., sp.Expr], *operands: object) -> "Result":
        results = [
            each.formula if isinstance(each, FormulaLike) else _operand(each, self.symbols)
            for each in operands
        ]
        if function is operator.pow:
            # A plain number stays in the formula, so that 0 to the power 0 is 1 only if that exponent is fixed.
            slots = [sp.Dummy(real=True) if each.record or each.symbols else each.expr for each in results]
            return _applied("arithmetic", safe.power(*slots), dict(zip(slots, results, strict=True)))
        unit = unit_after(function, results)
        return replace(results[0].then("arithmetic", function, *results[1:]), unit=unit)

    def apply(self, function: Callable[[sp.Expr], object]) -> "Result":
        """A SymPy function of this result, as a result. Where the function is real becomes a condition.

        >>> import rocsym as rs
        >>> rs.Normal(0, 1).cdf(40).apply(sp.log).evalf(5)
        -3.6559e-350
        """
        with collecting_conditions() as brought:
            slot, outcome = read_function(function)
        if not isinstance(outcome, FormulaLike) and not brought:
            expr = exact(outcome, "the function's value")
            others = {each: _operand(each, self.symbols) for each in namesakes(expr, self.symbols)}
            return _applied("arithmetic", expr, {slot: self, **others})
        formula = Result(outcome)
        formula = replace(formula, conditions=merged(formula.conditions, brought))
        return replace(formula.substituted(read_values({slot}, {slot: self}, {})), unit=None)

    def diff(self, *symbols: object, n: object = None, evaluate: bool = True) -> Any:
        """The derivative, as in `diff(a)`, `diff(a, 2)` or `diff(a, b)`; a symbol may be given by its name.

        Where two cases meet it is the true derivative. A kink or a jump is left out by a condition.

        >>> import rocsym as rs
        >>> a, b = sp.symbols("a b")
        >>> rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b))).diff(a)
        b/(a + b)^2
        """
        result, order = self, read_orders(symbols if n is None else (*symbols, n), self.symbols)
        if not evaluate:
            return sp.Derivative(self.expr, *order)
        refuse_rest(self.expr)
        if not order:
            return self
        for symbol in order:
            result = _differentiated(result, symbol)
        recipe = Recipe(_as_it_is, (_Derivative(self, tuple(order), result),))
        return replace(
            result, recipe=recipe, check=Check(CheckedBy.DIFFERENCES, by_differences, (self, tuple(order)))
        )

    def solve(self, symbol: object, equals: object, between: object = None) -> "Result":
        """The one value of a symbol at which this result `equals` a target: a formula if it can be, else a root.

        What the target must meet becomes a condition. No solution, or several, is an error; `between=(low, high)`
        narrows the range, and takes in its ends.

        >>> import rocsym as rs
        >>> m, u = sp.symbols("m u")
        >>> shift = rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 1))).solve(m, equals=u)
        >>> shift, shift.conditions
        (√2 Φ⁻¹(u), (u > 0, u < 1))
        """
        refuse_rest(self.expr)
        shared_unit([self.unit, getattr(equals, "unit", None)], "equate")
        unknown = read_unknown(symbol, self.symbols)
        target, low, high = (_operand(each, self.symbols) for each in (equals, *read_range(between)))
        if target.expr.is_infinite or unknown in low.symbols | high.symbols:
            raise ParameterError(f"the target must be finite, and the range must not depend on {unknown}")
        # Interval arithmetic bounds an integral over a range of values, but not a G.
        has_g = any(each.has(unknown) for each in self.expr.atoms(sp.meijerg))
        formula = solved(self.by_definition() if has_g else self, unknown, target, low, high)
        steps, (name,) = named_steps([self])
        aim = Step(
            "the equation", target.expr, name, sentence=saying("the equation to solve for {} is ", unknown)
        )
        root = formula.expr
        guides = substituted(self.guides, {unknown: root.args[2]}) if isinstance(root, Bracketed) else ()
        return Result(
            *formula[:2],
            record=(*steps, aim, *formula.steps, Step(RESULT, formula.expr)),
            label=unknown.name,
            guides=getattr(equals, "guides", ()) + guides,
            check=Check(CheckedBy.EQUATION, put_back, (self, unknown, target)),
        )

    def limit(self, symbol: object, to: object, side: object = None) -> "Result":
        """The limit as a symbol tends to a value or to ±∞, from within the conditions.

        Where both sides are open it is an error if they differ; `side` is "+" from above and "-" from below.

        >>> import rocsym as rs
        >>> k = sp.Symbol("k")
        >>> (k * rs.kl_divergence(rs.Gamma(k, rate=1), rs.Gamma(k + 1, rate=1))).limit(k, sp.oo)
        1/2
        """
        return limits.limit(self, symbol, to, side)

    def series(self, symbol: object, at: object = 0, order: object = 4) -> "Result":
        """Taylor's or Laurent's series, up to an `Order` term; about ±∞ it is in powers of 1/symbol.

        >>> import rocsym as rs
        >>> m = sp.Symbol("m")
        >>> rs.auc(rs.roc(rs.Logistic(0, 1), rs.Logistic(m, 1))).series(m)
        1/2 + m/6 - m^3/180 + O(m^4)
        """
        return limits.series(self, symbol, at, order)

    def removeO(self) -> "Result":
        """A series without its `Order` term, which has no value to compute with."""
        return limits.without_rest(self)

    def latex(self, lhs: object = None, **options: Any) -> str:
        r"""The formula as LaTeX; with no options, the bare formula without dollar signs.

        Args:
            lhs: a left-hand side: text, which stays text, or a SymPy expression.
            env: "inline", "display", or "equation", "align" or "gather", with or without a star.
            let: abbreviations by name. The formula is rewritten in them, checked, and followed by their definitions.
            unit: whether a divergence shows its unit; by default, if there is an `lhs` or an `env`.
            conditions: whether to state where the formula holds.
            width: in ems. A wider formula is broken into lines; `None` never breaks one.

        >>> import rocsym as rs
        >>> a, b = sp.symbols("a b", positive=True)
        >>> print(rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(b))).latex("AUC", let={"r": a / b}))
        \text{AUC} = \frac{r}{r + 1}, \quad \text{where } r = \frac{a}{b}
        """
        return typeset(self, None, lhs, **options)

    def to_function(self) -> Callable[..., Any]:
        """A vectorised function on SciPy, which pickles. It takes the symbols by name, or in alphabetical order."""
        from rocsym.codegen.function import Function  # not loaded at the start, for speed

        return Function(self)

    def to_code(self, language: str = "python", name: str = "formula") -> str:
        """The source of that function, in "python" or "r"; or in "mpmath", at any precision."""
        from rocsym.codegen.source import to_code

        return to_code(self, language, name)

    def __repr__(self) -> str:
        text = to_text(self.expr)
        return (
            text if not self.unit else f"{text}\n(in {self.unit})" if "\n" in text else f"{text} {self.unit}"
        )

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex(unit=True)}$"


for _field in fields(Result):
    setattr(Result, _field.name, OnDemand(_field.name))


def _in_cases(
    value: Callable[[], sp.Expr], conditions: Conditions, task: str, most: int = MOST_CASES
) -> Formula:
    try:
        return by_cases(value, conditions, most=most)
    except Declined as declined:
        raise DerivationError(f"could not {task}, since {str(declined) or 'no rule applies'}") from None


def _differentiated(result: Result, symbol: sp.Symbol) -> Result:
    slope = partial(derivative, result.expr, symbol, result.conditions)
    try:
        formula = _in_cases(slope, result.conditions, "differentiate this", _MOST_CASES_OF_A_DERIVATIVE)
    except DerivationError:
        if (defined := result.by_definition()).expr == result.expr:
            raise
        return _differentiated(replace(defined, recipe=None), symbol)
    expr = with_free_names(formula.expr, formula.conditions, {each: each for each, _ in result.guides})
    steps = steps_of("derivative", lambda name: sp.Derivative(name, symbol), [result])
    guides = tuple((variable, Recipe(_without_bound, (guide,))) for variable, guide in result.guides)
    return Result(expr, formula.conditions, result.unit, record=(*steps, Step(RESULT, expr)), guides=guides)


def _without_bound(guide: Recipe, variable: sp.Symbol | None) -> Any:
    """The guide of an integral, for its derivative: that lies in the same place, but may exceed the density."""
    made = guide.run(variable=variable)
    return replace(made, is_bounded=False) if isinstance(made, Guide) else made


@dataclass(frozen=True)
class _Derivative:
    """A derivative with its source, for the values at which its formula alone will not do."""

    source: Result
    order: tuple[sp.Symbol, ...]
    formula: Result

    def substituted(self, values: Values) -> Result:
        if self.source.recipe is not None and self.source.form != "closed":
            self.source.substituted(values)  # whether a function of an integral is real shows only there
        try:
            return self.formula.substituted(values)
        except ConditionError:
            # The other symbols may as well get their numbers first, as q = 0 on a curve.
            first = {
                each for each, value in values.items() if each not in self.order and not value.free_symbols
            }
            if not first & self.source.symbols:
                raise
            return self.source.substituted(restricted(values, first)).diff(*self.order).substituted(values)


def _as_it_is(derivative: _Derivative | Result, closed: bool) -> Result:
    if closed or not (isinstance(derivative, _Derivative) and derivative.formula.expr.has(sp.meijerg)):
        return derivative.formula
    # A G has no derivative in its parameters, but its definition has.
    return replace(derivative.source.by_definition(), recipe=None).diff(*derivative.order)


def _operand(value: object, symbols: set[sp.Symbol]) -> Result:
    expr, conditions = read_argument(value, "the operand", infinite=True, limits=True)
    renamed = namesakes(expr, symbols)
    return Result(put(expr, renamed), substitute_conditions(conditions, renamed))


def value_or_limit(result: Result, values: Values) -> sp.Expr:
    try:
        return resolve(result.expr, values)
    except Singular:
        return limit_at(result.expr, values, result.conditions)


def _applied(rule: str, formula: sp.Expr, operands: dict[sp.Expr, Result]) -> Result:
    """The formula with these results in its slots. Each of its other symbols stands for itself."""
    operands = operands | {
        each: Result(each) for each in sorted(formula.free_symbols - operands.keys(), key=str)
    }
    slots = tuple(slot if slot.is_Symbol else sp.Dummy() for slot in operands)
    return _combined(rule, Applied(formula, slots), *operands.values(), closed=True)


def _combined(rule: str, function: Callable[..., sp.Expr], *parts: Result, closed: bool) -> Result:
    refuse_rest(*(part.expr for part in parts))
    sources = parts if closed else tuple(part.by_definition() for part in parts)
    conditions, formulas = merged(*(part.conditions for part in sources)), [part.expr for part in sources]
    if isinstance(function, Applied):
        conditions = function.real_where(formulas, conditions)
    formula = _in_cases(lambda: combine(function, formulas, conditions), conditions, "combine these results")
    record = (*steps_of(rule, function, sources), Step(RESULT, formula.expr))
    guides = tuple(guide for part in sources for guide in part.guides)
    return Result(
        *formula[:2],
        record=record,
        recipe=Recipe(_combined, (rule, function, *parts), trend=trend_of_combination),
        guides=guides,
    )
