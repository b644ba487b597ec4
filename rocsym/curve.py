"""Curves on the unit square. Each is a view of the ROC of some pair of laws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, about, attempt, explore, known_equal, note
from rocsym.algebra.facts import signs_of_sum
from rocsym.algebra.piecewise import essential
from rocsym.algebra.substitution import Values, pieces_of, restricted, substitute_conditions
from rocsym.algebra.variables import unused_name
from rocsym.calculus.trends import Trend, trend
from rocsym.constructions.recoding import Censored
from rocsym.distributions.base import Distribution, Law, read_probability, strictly_inside
from rocsym.errors import ParameterError, RocsymError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric.progress import task
from rocsym.pairs import pair_of
from rocsym.paths.base import Order, Path
from rocsym.result import Recipe, Result, derive, read_values
from rocsym.result.formula_like import FormulaLike
from rocsym.result.typeset import typeset
from rocsym.symbolic.conditions import REAL, ZERO, Conditions, Signs, merged, mirrored
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import Step, definition
from rocsym.symbolic.text import to_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

Kind = Literal["roc", "reflected", "concentration", "lorenz", "tradeoff"]
_CALLS_WORTH_A_FORMULA = 4


class _Look(NamedTuple):
    text: str
    latex: str
    variable: str
    mirrors_argument: bool
    mirrors_value: bool


_LOOKS: dict[Kind, _Look] = {
    "roc": _Look("ROC", r"\operatorname{ROC}", "q", False, False),
    "reflected": _Look("R", "R", "p", True, True),
    "concentration": _Look("φ", r"\varphi", "p", True, True),
    "lorenz": _Look("L", "L", "p", True, True),
    "tradeoff": _Look("T", "T", "alpha", False, True),
}


class Parametric(NamedTuple):
    """Both rates of the test, as functions of its threshold."""

    fpr: Result
    tpr: Result
    threshold: sp.Symbol


@task
@dataclass(frozen=True, repr=False)
class Curve(FormulaLike):
    """A ROC curve, or a reflection of one. Call it to get its value at a point as a `Result`.

    Attributes:
        order: what the test thresholds: the marker, with "higher" or "lower" values positive, or the "ratio".
        kind: which view of the test's ROC this is.
        required: conditions beyond those of the two laws.

    >>> import rocsym as rs
    >>> curve = rs.roc(rs.Exponential(2), rs.Exponential(1))
    >>> curve
    ROC(q) = √q
    >>> curve(0.25).expr
    1/2
    """

    controls: Law
    cases: Law
    order: Order
    kind: Kind = "roc"
    required: Conditions = ()

    @property
    def conditions(self) -> Conditions:
        """What the parameters must meet."""
        return essential(merged(self.controls.conditions, self.cases.conditions, self.required))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The symbols among the parameters."""
        return self.controls.free_symbols | self.cases.free_symbols

    def _unused(self, name: str, **assumptions: bool) -> sp.Symbol:
        return sp.Symbol(unused_name([name], {symbol.name for symbol in self.free_symbols}), **assumptions)

    @property
    def variable(self) -> sp.Symbol:
        """The symbol in which `expr` is written. It has no assumptions, and no parameter has its name."""
        return self._unused(_LOOKS[self.kind].variable)

    @cached_property
    def formula(self) -> Result:
        """The curve at its own variable."""
        return self(self.variable)

    @property
    def expr(self) -> sp.Expr:
        """The formula. Where it is singular at 0 or 1, as q ln q is, the curve has the limit."""
        return self.formula.expr

    @property
    def form(self) -> str:
        """That of its formula; see `Result.form`."""
        return self.formula.form

    @property
    def steps(self) -> tuple[Step, ...]:
        """How its formula was derived."""
        return self.formula.steps

    def path(self) -> Path:
        """The test, within a case of a derivation."""
        return pair_of(self.controls, self.cases).path(self.order)

    def trend_in(self, x: sp.Symbol) -> Signs:
        """Whether the ROC curve rises or falls everywhere with a symbol, as it does where the laws draw apart."""
        if (censoring := self._trend_with_limits(x)) is not None:
            return censoring
        if self.order == Order.RATIO:
            return REAL if x in self.free_symbols else ZERO
        apart = signs_of_sum([self.cases.trend_in(x), mirrored(self.controls.trend_in(x))])
        return apart if self.order == Order.HIGHER else mirrored(apart)

    def gini_of_its_own(self) -> Result | None:
        """For a curve that is the ROC of no pair, as a Lorenz curve with debts is."""
        return None

    def _trend_with_limits(self, x: sp.Symbol) -> Signs | None:
        """Detection limits that both groups share replace the ends of the curve by chords, below a concave one."""
        controls, cases = self.controls, self.cases
        if (
            not (isinstance(controls, Censored) and isinstance(cases, Censored))
            or controls.cuts != cases.cuts
        ):
            return None
        whole = replace(self, controls=controls.original, cases=cases.original)
        if x in controls.original.free_symbols | cases.original.free_symbols:
            return None
        if self.order != Order.RATIO and not attempt(lambda: whole.path().is_concave()):
            return None
        return ZERO | trend(-controls.cuts[0], x) | trend(controls.cuts[1], x)

    def swapped(self) -> "Curve":
        """The same test, looking for controls: this curve read from the opposite corner."""
        return replace(self, controls=self.cases, cases=self.controls, order=self.order.opposite)

    @overload
    def __call__(self, point: "Sequence[Any] | NDArray") -> "NDArray": ...

    @overload
    def __call__(self, point: Any) -> Result: ...

    def __call__(self, point: Any) -> Any:
        """The exact value at a point. At an array of points, their values in floating point."""
        if isinstance(point, list | tuple | range) or getattr(point, "ndim", 0) > 0:
            if self.free_symbols:
                names = ", ".join(sorted(map(str, self.free_symbols)))
                raise ParameterError(
                    f"an array of values needs numbers for {names}; use subs, or to_function()"
                )
            return self._function(point)
        return self._at(point)

    def _at(self, point: object) -> Result:
        rate, conditions = read_probability(point, f"the argument {self.variable}")
        at_rate = partial(_value, self, rate, conditions)
        if not (rate.is_Rational and 0 < rate.p < rate.q):
            return at_rate()
        vars(self)["_calls"] = calls = vars(self).get("_calls", 0) + 1
        if calls <= _CALLS_WORTH_A_FORMULA or self._swept_formula is None:
            return at_rate()
        return self._swept_formula.swept({self.variable: rate}, at_rate)

    @cached_property
    def _swept_formula(self) -> Result | None:
        """The formula, if it is the quicker way to many values. A polygon finds its own segment sooner."""
        if self.free_symbols or any(getattr(law, "has_atoms", False) for law in (self.controls, self.cases)):
            return None
        if self.order == Order.RATIO and "formula" not in vars(self):  # it may cost more than many points do
            return None
        try:
            return self.formula
        except RocsymError:
            return None

    def __getstate__(self) -> dict[str, Any]:
        """Without the compiled function, which pickles as this curve."""
        return {name: value for name, value in vars(self).items() if name != "_function"}

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return self.to_function()

    def rate(self, group: Group, threshold: object) -> Result:
        """The chance that a case, or a control, tests positive at this threshold."""
        law = self.cases if group is CASES else self.controls
        if self.order == Order.RATIO:
            from rocsym.constructions.ratio_law import ratio_law  # loaded late, for a quick start

            law = ratio_law(self.controls, self.cases, group)
        assert isinstance(law, Distribution)
        rate = law.sf(threshold) if self.order != Order.LOWER else law.strictly_below(threshold)
        return replace(rate, conditions=merged(self.conditions, rate.conditions))

    @cached_property
    def parametric(self) -> Parametric:
        """Both rates by threshold, which exist even where `expr` needs a root."""
        threshold = self._unused("t", **{"positive" if self.order == Order.RATIO else "real": True})
        return Parametric(self.rate(CONTROLS, threshold), self.rate(CASES, threshold), threshold)

    def subs(self, mapping: object = None, value: object = None, /, **by_name: object) -> "Curve":
        """The curve at other values of its parameters."""
        values = read_values(self.free_symbols, mapping if value is None else {mapping: value}, by_name)
        substitute_conditions(self.conditions, values)
        return self.substituted(values)

    def substituted(self, values: Values) -> "Curve":
        controls, cases, own = (
            self.controls.substituted(values),
            self.cases.substituted(values),
            restricted(values, self.free_symbols),
        )
        return replace(
            self, controls=controls, cases=cases, required=substitute_conditions(self.required, own)
        )

    @property
    def label(self) -> str:
        """The left-hand side, such as ROC(q)."""
        is_optimal = self.kind == "roc" and self.order == Order.RATIO
        return f"{_LOOKS[self.kind].text}{'_LR' * is_optimal}({to_text(self.variable)})"

    @property
    def latex_label(self) -> str:
        index = r"_{\mathrm{LR}}" if self.kind == "roc" and self.order == Order.RATIO else ""
        return f"{_LOOKS[self.kind].latex}{index}({to_latex(self.variable)})"

    def latex(self, lhs: object = None, **options: Any) -> str:
        """As for a `Result`. With `lhs=True`, the left-hand side is the curve's own, such as ROC(q)."""
        return typeset(self.formula, self.latex_label, lhs, **options)

    def _operate(self, function: Callable[..., sp.Expr], *operands: object) -> Result:
        curves = [each for each in operands if isinstance(each, Curve)]
        if any(self.variable in each.free_symbols or each.variable in self.free_symbols for each in curves):
            raise ParameterError(
                "one curve's variable is a parameter of the other; call both at one symbol first"
            )
        return self.formula._operate(function, *operands)

    def to_function(self) -> Callable[..., Any]:
        """As for a `Result`, with the curve's variable first."""
        from rocsym.codegen.function import Function  # not loaded at the start, for speed

        is_of_densities = all(getattr(law, "has_density", False) for law in (self.controls, self.cases))
        if (self.kind, self.order) == ("roc", Order.RATIO) and is_of_densities and not self.free_symbols:
            from rocsym.codegen.tangents import ByTangents

            fpr, tpr, _ = self.parametric
            if "implicit" in (fpr.form, tpr.form):
                return ByTangents(self, Result(*read_probability(self.variable, "q")), fpr, tpr)
        return Function(self.formula, self.variable)

    def to_code(self, language: str = "python", name: str = "formula") -> str:
        """As for a `Result`, with the curve's variable first."""
        from rocsym.codegen.source import to_code

        return to_code(self.formula, language, name, self.variable)

    def __repr__(self) -> str:
        return f"{self.label} = {self.formula}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex(lhs=True)}$"


def require_curve(curve: object, caller: str) -> Curve:
    if not isinstance(curve, Curve):
        raise ParameterError(
            f"{caller} needs a curve, such as roc(controls, cases), not a {type(curve).__name__}"
        )
    return curve


def require_roc(curve: object, caller: str) -> Curve:
    if (found := require_curve(curve, caller)).kind != "roc":
        raise ParameterError(
            f"{caller} needs a ROC curve; for {found.label} use gini, which is twice its area to the diagonal"
        )
    return found


def _value(curve: Curve, point: sp.Expr, conditions: Conditions | None = None, closed: bool = True) -> Result:
    if conditions is None:
        return curve(point)
    look = _LOOKS[curve.kind]

    def seen(tpr: sp.Expr) -> sp.Expr:
        return 1 - tpr if look.mirrors_value else tpr

    def height_at(q: sp.Expr) -> sp.Expr:
        return sp.S.One if known_equal(q, 1) else curve.path().tpr(q)

    def value() -> sp.Expr:
        q = safe.hold_awkward(pieces_of(1 - point if look.mirrors_argument else point, {}))
        if not look.mirrors_value:
            return height_at(q)
        note("the curve mirrors a ROC curve", 1 - (height := sp.Function("ROC")(q)))
        with about(height):
            return seen(height_at(q))

    result = derive(
        value,
        merged(curve.conditions, conditions),
        Recipe(_value, (curve, point), trend=_trend_of_value),
        definition=_definition(curve, point),
        interior=strictly_inside(point),
        focus=point,
    )
    if point.free_symbols and curve.order != Order.RATIO and _may_end_in_a_jump(curve):
        pieces = result.expr.args if isinstance(result.expr, sp.Piecewise) else [(result.expr, True)]
        end = sp.Eq(point, 0 if look.mirrors_argument else 1, evaluate=False)
        result = replace(result, expr=sp.Piecewise((seen(sp.S.One), end), *pieces, evaluate=False))
    return result


def _trend_of_value(x: sp.Symbol, curve: Curve, point: sp.Expr) -> Trend:
    look = _LOOKS[curve.kind]
    along = signs_of_sum([ZERO, trend(1 - point if look.mirrors_argument else point, x)])
    height = signs_of_sum([curve.trend_in(x), along]) | ZERO
    return Trend(mirrored(height) if look.mirrors_value else height)


def _may_end_in_a_jump(curve: Curve) -> bool:
    try:
        return any(case.value for case in explore(lambda: curve.path().ends_in_a_jump(), curve.conditions))
    except Declined:
        return True


def _definition(curve: Curve, point: sp.Expr) -> Step:
    look = _LOOKS[curve.kind]
    names = ("H_Y", "H_X^{-1}") if curve.order == Order.RATIO else ("F_1", "F_0^{-1}")
    outer, inner = map(sp.Function, names)
    is_lower = curve.order == Order.LOWER
    value = outer(inner(point if look.mirrors_argument != is_lower else 1 - point))
    words = "the controls are the incomes and the cases those incomes drawn in proportion to their size, so "
    return definition(
        value if look.mirrors_value != is_lower else 1 - value, words * (curve.kind == "lorenz")
    )
