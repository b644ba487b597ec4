"""The answer to every question that rocsym is asked."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import sympy as sp

from rocsym import codegen, numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import Declined
from rocsym.algebra.piecewise import essential
from rocsym.algebra.substitution import (
    Singular,
    Values,
    describe,
    read_values,
    resolve,
    resolve_with_limits,
    substitute_conditions,
)
from rocsym.errors import ConditionError, ParameterError, PrecisionError
from rocsym.result.assembly import by_cases, presented
from rocsym.result.combination import combine, steps_of
from rocsym.result.formula_like import FormulaLike
from rocsym.result.last_resort import integrate_by_sympy
from rocsym.result.recipe import Recipe
from rocsym.result.typeset import typeset
from rocsym.symbolic.conditions import Conditions, assumptions_of, merged
from rocsym.symbolic.convolved import Convolved
from rocsym.symbolic.implicit import PendingGuide, Root
from rocsym.symbolic.inputs import exact
from rocsym.symbolic.steps import Step
from rocsym.symbolic.text import to_text

_DOUBLE_DIGITS = 17


@dataclass(frozen=True, eq=False, repr=False)
class Result(FormulaLike):
    """A formula, where it holds, and how it was derived. It goes wherever a SymPy expression goes.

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
    conditions: Conditions = ()
    unit: str | None = None
    record: tuple[Step, ...] = field(default=(), kw_only=True)
    label: str = field(default="V", kw_only=True)
    recipe: Recipe | None = field(default=None, kw_only=True)
    guides: tuple[tuple[sp.Symbol, Recipe], ...] = field(default=(), kw_only=True)

    @property
    def form(self) -> Literal["closed", "implicit", "integral"]:
        """Whether the formula is closed, needs a root, or holds an integral or an infinite sum."""
        return (
            "integral"
            if self.expr.has(sp.Integral, sp.Sum, Convolved)
            else "implicit"
            if self.expr.has(Root)
            else "closed"
        )

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The equations that the rules used, from the definition on."""
        return tuple(presented(step, self.conditions) for step in self.record)

    @property
    def symbols(self) -> set[sp.Symbol]:
        """The symbols of the formula and of its conditions."""
        return self.free_symbols.union(*(condition.free_symbols for condition in self.conditions))

    def subs(self, mapping: object = None, value: object = None, /, **by_name: object) -> "Result":
        """The result at other values, given as a dict, as a symbol and its value, or by name.

        It checks the conditions, and takes the limit where the formula has a removable singularity.
        """
        mapping = mapping if value is None else {mapping: value}
        return self.substituted(read_values(self.symbols, mapping, by_name))

    def substituted(self, values: Values) -> "Result":
        """Like `subs`, for exact values, of which those of other symbols are passed over."""
        values = {symbol: value for symbol, value in values.items() if symbol in self.symbols}
        if not values:
            return self
        conditions = substitute_conditions(self.conditions, values)
        recipe = self.recipe and self.recipe.substituted(values)
        if recipe is not None and self.form != "closed":
            # The rules may get further at these values.
            return self._derived_again(recipe, conditions)
        held = {symbol: safe.hold_awkward(value) for symbol, value in values.items()}
        try:
            formula = by_cases(lambda: resolve(self.expr, held), conditions)
        except Declined as declined:
            if recipe is None:
                raise ConditionError(f"could not substitute {describe(values)}, since {declined}") from None
            return self._derived_again(recipe, conditions)
        except Singular:
            if recipe is not None and recipe.function is not _combined:
                return self._derived_again(recipe, conditions)
            formula, recipe = (
                by_cases(lambda: resolve_with_limits(self.expr, held, self.conditions), conditions),
                None,
            )
        step = Step("substituting values", formula.expr, given=tuple(values.items()))
        guides = tuple((variable, guide.substituted(values)) for variable, guide in self.guides)
        return Result(
            *formula[:2],
            self.unit,
            record=(*self.record, step),
            label=self.label,
            recipe=recipe,
            guides=guides,
        )

    def _derived_again(self, recipe: Recipe, conditions: Conditions) -> "Result":
        again = recipe.run(closed=True)
        return replace(again, unit=self.unit, conditions=essential(merged(conditions, again.conditions)))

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
        return tuple(
            PendingGuide(variable, partial(guide.run, variable=variable)) for variable, guide in self.guides
        )

    def doit(self, timeout: float = 10, **hints: object) -> "Result":
        """Let SymPy's general integrator try the integrals, for at most `timeout` seconds.

        Its answer is kept only if it agrees with the definition at several parameter points. That is evidence and
        no proof, and the last step says so. Otherwise the result comes back as it was.
        """
        found = integrate_by_sympy(self, timeout)
        return self if found is None else replace(self, expr=found.expr, record=(*self.record, found))

    def then(self, rule: str, function: Callable[..., sp.Expr], *others: "Result") -> "Result":
        """A function of this result and others, as a result with one more step."""
        return _combined(rule, function, self, *others, closed=True)

    def _operate(self, function: Callable[..., sp.Expr], *operands: object) -> "Result":
        results: list[Any] = [
            getattr(each, "formula", each)
            if isinstance(each, FormulaLike)
            else Result(*read_argument(each, "the operand"))
            for each in operands
        ]
        units = {each.unit for each in results if each.expr != 0}
        combined = results[0].then("arithmetic", function, *results[1:])
        keeps_unit = (
            function in (operator.add, operator.sub, operator.neg, operator.pos, abs) and len(units) == 1
        )
        return replace(combined, unit=units.pop()) if keeps_unit else combined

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
        """A vectorised, tail-safe function on SciPy. It takes the symbols by name, or in alphabetical order."""
        return codegen.to_function(self)

    def to_code(self, language: str = "python", name: str = "formula") -> str:
        """The source of that function, in "python" or "r"."""
        return codegen.to_code(self, language, name)

    def __repr__(self) -> str:
        text = to_text(self.expr)
        return (
            text if not self.unit else f"{text}\n(in {self.unit})" if "\n" in text else f"{text} {self.unit}"
        )

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex(unit=True)}$"


def read_argument(value: object, name: str, *, infinite: bool = False) -> tuple[sp.Expr, Conditions]:
    """An exact expression, and the conditions that come with it."""
    expr = exact(value, name, infinite=infinite)
    return expr, merged(getattr(value, "conditions", ()), assumptions_of(expr))


def _combined(rule: str, function: Callable[..., sp.Expr], *parts: Result, closed: bool) -> Result:
    sources = parts if closed else tuple(part.by_definition() for part in parts)
    conditions = merged(*(part.conditions for part in sources))

    try:
        formula = by_cases(lambda: combine(function, [part.expr for part in sources]), conditions)
    except Declined as declined:
        raise ConditionError(f"could not combine these results, since {declined}") from None
    record = (*steps_of(rule, function, sources), Step("result", formula.expr))
    guides = tuple(guide for part in sources for guide in part.guides)
    return Result(
        *formula[:2], record=record, recipe=Recipe(_combined, (rule, function, *parts)), guides=guides
    )
