"""From a syntax tree to a law, or to a curve that is given directly."""

import ast
import inspect
import operator
from collections.abc import Callable, Iterable
from functools import partialmethod
from typing import Any

import sympy as sp

import rocsym
from rocsym.cli.formulas import FUNCTIONS, FormulaReader, function_named
from rocsym.cli.syntax import shown, suggestion
from rocsym.curve import Curve
from rocsym.distributions.base import Law
from rocsym.distributions.families import ALL_FAMILIES
from rocsym.errors import ParameterError

BUILT = {
    "pdf": "pdf(FORMULA, LOW, HIGH)",
    "cdf": "cdf(FORMULA, LOW, HIGH)",
    "pmf": "pmf(FORMULA, k, LOW, HIGH)",
    "from_pdf": "from_pdf(FORMULA, x, support=(LOW, HIGH))",
    "from_cdf": "from_cdf(FORMULA, x, support=(LOW, HIGH))",
    "from_pmf": "from_pmf(FORMULA, k, support=(LOW, HIGH))",
    "sum_of": "sum_of(LAW, ..., copies=N)",
    "max_of": "max_of(LAW, ..., copies=N)",
    "min_of": "min_of(LAW, ..., copies=N)",
    "truncated": "truncated(LAW, LOW, HIGH)",
    "censored": "censored(LAW, LOW, HIGH)",
    "binned": "binned(LAW, [CUT, ...])",
    "compound": "compound(LAW, SYMBOL, LAW)",
    "projected": "projected(MARKERS, [WEIGHT, ...])",
    "length_biased": "length_biased(LAW)",
    "transform": "transform(LAW, FORMULA, x)",
    "Sample": "Sample([VALUE, ...], weights=[WEIGHT, ...])",
    "Categorical": "Categorical({VALUE: WEIGHT, ...})",
    "Mixture": "Mixture([(WEIGHT, LAW), ...])",
    "Independent": "Independent(LAW, ..., copies=N)",
    "MultivariateNormal": "MultivariateNormal([MEAN, ...], [[COVARIANCE, ...], ...])",
}
# What other tools call a family, where the nearest spelling would be the wrong family or none.
_OTHER_NAMES = {"gaussian": "Normal", "gauss": "Normal", "n": "Normal", "chi2": "ChiSquared", "t": "StudentT"}


def _key(name: str) -> str:
    return name.lower().replace("_", "")


def _items(node: ast.expr) -> list[ast.expr]:
    """Square brackets are read as round ones, so a list of one item is just that item."""
    return node.elts if isinstance(node, ast.Tuple) else [node]


_AFFINE: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FAMILIES = {family.__name__: family for family in ALL_FAMILIES}
_NAMES = {_key(name): name for name in (*_FAMILIES, *BUILT)}


def names_a_law(node: ast.expr) -> int:
    """0 if it does not, 1 if it may, as beta(2, 3) does, which is also a function, and 2 if it surely does."""
    names = (shown(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
    return max((1 + (function_named(name) is None) for name in names if _key(name) in _NAMES), default=0)


class LawReader(FormulaReader):
    """Reads laws and curves, and notes the parameters that they leave open."""

    def __init__(self) -> None:
        super().__init__()
        self.parameters: set[sp.Symbol] = set()

    def curve(self, node: ast.expr) -> Curve:
        """A law on [0, 1], or a distribution function in x (or in q, if it has no x)."""
        if isinstance(node, ast.Call):
            name = shown(node.func)
            if _key(name) in _NAMES or function_named(name) is None:
                return rocsym.roc_from_cdf(self.law(node))
        cdf = self.formula(node)
        for variable in map(self.symbol, "xq"):
            if variable in cdf.free_symbols:
                self.parameters |= cdf.free_symbols - {variable}
                return rocsym.roc_from_cdf(cdf, variable)
        raise ParameterError(
            f"{shown(node)} is no curve: give a formula in x or q, or a law such as beta(2, 6)"
        )

    def lorenz(self, node: ast.expr) -> Curve:
        """That of a law, or a formula in p."""
        if names_a_law(node) or (isinstance(node, ast.Call) and function_named(shown(node.func)) is None):
            return rocsym.lorenz_curve(self.law(node))
        share = self.symbol("p")
        return rocsym.lorenz_curve(self._value(node, share), share)

    def law(self, node: ast.expr) -> Law:
        if isinstance(node, ast.UnaryOp) and names_a_law(node):
            return -self.law(node.operand) if isinstance(node.op, ast.USub) else self.law(node.operand)
        if isinstance(node, ast.BinOp) and type(node.op) in _AFFINE and (surest := names_a_law(node)):
            sides = (
                self.law(each) if names_a_law(each) == surest else self._value(each)
                for each in (node.left, node.right)
            )
            try:
                return _AFFINE[type(node.op)](*sides)
            except TypeError:
                raise ParameterError(
                    f"{shown(node)} is no law; for a function of one, use transform"
                ) from None
        if not isinstance(node, ast.Call):
            raise ParameterError(f"{shown(node)} is not a law; write one as Normal(0, 1) or {BUILT['pdf']}")
        typed = shown(node.func)
        name = _NAMES.get(_key(typed))
        if name is None:
            meant = _OTHER_NAMES.get(_key(typed), typed)
            hint = suggestion(meant, _NAMES.values()) or suggestion(typed, FUNCTIONS.keys() - {typed})
            raise ParameterError(f"unknown family {typed!r}{hint}; `rocsym families` lists them")
        named = {str(keyword.arg).lower(): keyword.value for keyword in node.keywords}
        if len(named) < len(node.keywords):
            raise ParameterError(f"{shown(node)} gives an argument twice")
        if name in _FAMILIES:
            return self._member(_FAMILIES[name], node.args, named)
        build: Callable[..., Law] = getattr(self, "_" + name.removeprefix("from_").lower())
        try:
            inspect.signature(build).bind(*node.args, **named)
        except TypeError:
            raise ParameterError(f"cannot use {shown(node)}; write {BUILT[name]}") from None
        return build(*node.args, **named)

    def settings(self, settings: Iterable[tuple[str, ast.expr]]) -> dict[sp.Symbol, sp.Expr]:
        """Values for parameters of the laws read so far."""
        values = {}
        for name, node in settings:
            symbol = self.symbol(name)
            if symbol not in self.parameters:
                names = ", ".join(sorted(parameter.name for parameter in self.parameters)) or "none"
                raise ParameterError(
                    f"--at names {name}, which is not a symbolic parameter (there are: {names})"
                )
            if symbol in values:
                raise ParameterError(f"--at gives {name} twice")
            values[symbol] = self.formula(node)
        return values

    def _value(self, node: ast.expr, variable: sp.Symbol | None = None) -> sp.Expr:
        value = self.formula(node)
        self.parameters |= value.free_symbols - {variable}
        return value

    def _member(self, family: type[Law], given: list[ast.expr], named: dict[str, ast.expr]) -> Law:
        return family(*map(self._value, given), **{name: self._value(node) for name, node in named.items()})

    def _variable(self, node: ast.expr | None) -> sp.Symbol:
        variable = self.symbol("x") if node is None else self.formula(node)
        if node is not None and not variable.is_Symbol:
            raise ParameterError(f"{shown(node)} cannot be the variable; name a symbol, such as x")
        return variable

    def _values(self, node: ast.expr) -> list[sp.Expr]:
        return list(map(self._value, _items(node)))

    def _sample(self, first: ast.expr, *rest: ast.expr, weights: ast.expr | None = None) -> Law:
        if isinstance(first, ast.Tuple) and len(rest) == 1 and weights is None:
            return self._sample(first, weights=rest[0])
        values = self._values(ast.Tuple([first, *rest]) if rest else first)
        return rocsym.Sample(values, None if weights is None else self._values(weights))

    def _categorical(self, weights: ast.expr) -> Law:
        if not isinstance(weights, ast.Dict):
            raise ParameterError(f"cannot use {shown(weights)}; write {BUILT['Categorical']}")
        values = [self._value(key) for key in weights.keys if key]
        if len(set(values)) < len(values):
            raise ParameterError(f"{shown(weights)} gives a value twice")
        return rocsym.Categorical(dict(zip(values, map(self._value, weights.values), strict=True)))

    def _mixture(self, first: ast.expr, *rest: ast.expr) -> Law:
        is_list = not rest and all(isinstance(item, ast.Tuple) for item in _items(first))
        pairs = [_items(pair) for pair in (_items(first) if is_list else [first, *rest])]
        if any(len(pair) != 2 for pair in pairs):
            raise ParameterError(f"each component of a mixture is a pair; write {BUILT['Mixture']}")
        components: list[Any] = [(self._value(weight), self.law(law)) for weight, law in pairs]
        return rocsym.Mixture(components)

    def _of_readings(
        self, name: str, /, first: ast.expr, *rest: ast.expr, copies: ast.expr | None = None
    ) -> Law:
        laws = map(self.law, [first, *rest] if rest else _items(first))
        return getattr(rocsym, name)(*laws, copies=1 if copies is None else self._value(copies))

    _independent, _sum_of = partialmethod(_of_readings, "Independent"), partialmethod(_of_readings, "sum_of")
    _max_of, _min_of = partialmethod(_of_readings, "max_of"), partialmethod(_of_readings, "min_of")

    def _within(
        self, name: str, /, law: ast.expr, low: ast.expr | None = None, high: ast.expr | None = None
    ) -> Law:
        ends = (far if end is None else self._value(end) for end, far in ((low, -sp.oo), (high, sp.oo)))
        return getattr(rocsym, name)(self.law(law), *ends)

    _truncated, _censored = partialmethod(_within, "truncated"), partialmethod(_within, "censored")

    def _binned(self, law: ast.expr, cuts: ast.expr) -> Law:
        return rocsym.binned(self.law(law), self._values(cuts))

    def _projected(self, markers: ast.expr, weights: ast.expr) -> Law:
        return rocsym.projected(self.law(markers), self._values(weights))

    def _compound(self, law: ast.expr, symbol: ast.expr, prior: ast.expr) -> Law:
        before = set(self.parameters)
        found = rocsym.compound(self.law(law), self._variable(symbol), self.law(prior))
        self.parameters = before | found.free_symbols
        return found

    def _multivariatenormal(self, mean: ast.expr, cov: ast.expr) -> Law:
        return rocsym.MultivariateNormal(self._values(mean), list(map(self._values, _items(cov))))

    def _length_biased(self, law: ast.expr) -> Law:
        return rocsym.length_biased(self.law(law))

    def _transform(self, law: ast.expr, formula: ast.expr, x: ast.expr | None = None) -> Law:
        variable = self._variable(x)
        return rocsym.transform(self.law(law), self._value(formula, variable), variable)

    def _with_mass(
        self,
        name: str,
        /,
        formula: ast.expr,
        *rest: ast.expr,
        support: ast.expr | None = None,
        normalize: ast.expr | None = None,
    ) -> Law:
        if normalize is None:
            return self._typed(getattr(rocsym, name), formula, rest, support)
        if not (isinstance(normalize, ast.Constant) and isinstance(normalize.value, bool)):
            raise ParameterError(f"normalize must be True or False, not {shown(normalize)}")
        return self._typed(getattr(rocsym, name), formula, rest, support, normalize=normalize.value)

    _pdf, _pmf = partialmethod(_with_mass, "from_pdf"), partialmethod(_with_mass, "from_pmf")

    def _cdf(self, formula: ast.expr, *rest: ast.expr, support: ast.expr | None = None) -> Law:
        return self._typed(rocsym.from_cdf, formula, rest, support)

    def _typed(
        self,
        build: Callable[..., Law],
        formula: ast.expr,
        rest: tuple[ast.expr, ...],
        support: ast.expr | None,
        **options: Any,
    ) -> Law:
        """A typed density or CDF. After the formula come its variable, if named, and the ends of its support."""
        after = [*rest] if support is None else [*rest, support]
        if after and isinstance(after[-1], ast.Tuple) and len(after[-1].elts) == 2:
            after[-1:] = after[-1].elts
        elif support is not None:
            raise ParameterError(f"the support must be a pair such as (0, inf), not {shown(support)}")
        if len(after) not in (2, 3):
            raise ParameterError(
                f"give the two ends of the support of {shown(formula)}, as in {BUILT['pdf']}"
            )
        variable = self._variable(after[0] if len(after) == 3 else None)
        ends = tuple(map(self._value, after[-2:]))
        return build(self._value(formula, variable), variable, support=ends, **options)
