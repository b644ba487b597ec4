"""Where a formula holds: an expression and the domain that it must lie in, kept apart.

A SymPy inequality cannot do this job, since `a > 0` turns into `True` for a positive symbol.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sp

from rocsym.errors import ConditionError
from rocsym.symbolic.latex import escape_latex, to_latex
from rocsym.symbolic.text import to_text

Signs = frozenset[int]

POSITIVE: Signs = frozenset({1})
ZERO: Signs = frozenset({0})
NEGATIVE: Signs = frozenset({-1})
NONNEGATIVE = POSITIVE | ZERO
NONPOSITIVE = NEGATIVE | ZERO
NONZERO = POSITIVE | NEGATIVE
REAL = NONZERO | ZERO

RELATIONS = {
    POSITIVE: sp.Gt,
    NONNEGATIVE: sp.Ge,
    NEGATIVE: sp.Lt,
    NONPOSITIVE: sp.Le,
    ZERO: sp.Eq,
    NONZERO: sp.Ne,
}
SIGNS_OF_RELATION = {relation: signs for signs, relation in RELATIONS.items()}
# What else a real symbol may assume of itself, the stronger first.
_PROPERTIES = (
    "prime",
    "composite",
    "even",
    "odd",
    "transcendental",
    "irrational",
    "rational",
    "algebraic",
    "integer",
)


def mirrored(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


@dataclass(frozen=True)
class Condition:
    """`expr` is real, has one of these `signs`, and is a whole number if `integer` is set.

    >>> a, b = sp.symbols("a b", positive=True)
    >>> print(Condition(b - a, POSITIVE))
    a < b
    """

    expr: sp.Expr
    signs: Signs
    integer: bool = False
    reason: str = field(default="", compare=False)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.expr.free_symbols

    def negated(self, reason: str = "") -> "Condition":
        return Condition(self.expr, REAL - self.signs, reason=reason)

    def relation(self) -> sp.Basic:
        """The sign requirement as an unevaluated SymPy relation, with no minus sign on either side."""
        if self.signs == REAL:
            return sp.true
        terms = sp.Add.make_args(self.expr)
        left = sp.Add(*(term for term in terms if not term.could_extract_minus_sign()))
        right = sp.Add(*(-term for term in terms if term.could_extract_minus_sign()))
        signs = self.signs
        if right.free_symbols and (
            not left.free_symbols or sp.default_sort_key(right) < sp.default_sort_key(left)
        ):
            left, right, signs = right, left, mirrored(signs)
        if right == 0 and left.is_Add:
            left, right = left.as_coeff_Add()[1], -left.as_coeff_Add()[0]
        if right.is_Rational and left.is_Mul and left.args[0].is_Rational:
            left, right = left / left.args[0], right / left.args[0]
        return RELATIONS[signs](left, right, evaluate=False)

    def __str__(self) -> str:
        if self.signs == REAL:
            return f"{to_text(self.expr)} {'an integer' if self.integer else 'real'}"
        return to_text(self.relation()) + (" (an integer)" if self.integer else "")

    __repr__ = __str__

    def latex(self) -> str:
        if self.signs == REAL:
            return rf"{to_latex(self.expr)} \in \mathbb{{{'Z' if self.integer else 'R'}}}"
        return to_latex(self.relation()) + (r" \text{ (an integer)}" if self.integer else "")


@dataclass(frozen=True)
class AnyOf:
    """At least one of several conditions holds."""

    options: tuple[Condition, ...]
    reason: str = field(default="", compare=False)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set().union(*(option.free_symbols for option in self.options))

    def __str__(self) -> str:
        return f"({' or '.join(map(str, self.options))})"

    __repr__ = __str__

    def latex(self) -> str:
        return "(" + r" \text{ or } ".join(option.latex() for option in self.options) + ")"


@dataclass(frozen=True)
class Throughout:
    """`expr` is not negative for any `variable` between `low` and `high`.

    It is checked once its other symbols have values, if those meet all of `case`.
    """

    expr: sp.Expr
    variable: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    case: tuple[Condition, ...] = ()
    reason: str = field(default="", compare=False)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        parts = self.expr, self.low, self.high, *(each.expr for each in self.case)
        return sp.Tuple(*parts).free_symbols - {self.variable}

    def __str__(self) -> str:
        expr, variable, low, high = map(to_text, (self.expr, self.variable, self.low, self.high))
        return f"{expr} ≥ 0 for {variable} in ({low}, {high}){_if_text(self.case)}"

    __repr__ = __str__

    def latex(self) -> str:
        expr, variable, low, high = map(to_latex, (self.expr, self.variable, self.low, self.high))
        return rf"{expr} \geq 0 \text{{ for }} {variable} \in ({low}, {high}){_if_latex(self.case)}"


@dataclass(frozen=True)
class Equal:
    """Two sides that algebra has not shown to agree, such as a density's mass and 1.

    They are compared by number once their symbols have values, if those meet all of `case`.
    """

    left: sp.Expr
    right: sp.Expr
    case: tuple[Condition, ...] = ()
    reason: str = field(default="", compare=False)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(self.left, self.right, *(each.expr for each in self.case)).free_symbols

    def __str__(self) -> str:
        return f"{to_text(self.left)} = {to_text(self.right)}{_if_text(self.case)}"

    __repr__ = __str__

    def latex(self) -> str:
        return f"{to_latex(self.left)} = {to_latex(self.right)}{_if_latex(self.case)}"


def _if_text(case: tuple[Condition, ...]) -> str:
    return f" if {' and '.join(map(str, case))}" if case else ""


def _if_latex(case: tuple[Condition, ...]) -> str:
    return r" \text{ if } " + r" \text{ and } ".join(each.latex() for each in case) if case else ""


@dataclass(frozen=True)
class Property:
    """`expr` has, or lacks, a property under which SymPy knows it, such as "prime"."""

    expr: sp.Expr
    name: str
    holds: bool = True
    reason: str = field(default="", compare=False)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.expr.free_symbols

    @property
    def _words(self) -> str:
        return f"{'' if self.holds else 'not '}{self.name.replace('_', ' ')}"

    def __str__(self) -> str:
        return f"{to_text(self.expr)} {self._words}"

    __repr__ = __str__

    def latex(self) -> str:
        return rf"{to_latex(self.expr)} \text{{ {escape_latex(self._words)}}}"


AnyCondition = Condition | AnyOf | Throughout | Equal | Property
Conditions = tuple[AnyCondition, ...]


def merged(*groups: Iterable[AnyCondition]) -> Conditions:
    """The conditions on symbols in all the groups, with those on one expression made into one."""
    found: dict[object, AnyCondition] = {}
    for each in (each for group in groups for each in group if each.free_symbols):
        key = each.expr if isinstance(each, Condition) else each
        earlier = found.setdefault(key, each)
        if isinstance(each, Condition) and isinstance(earlier, Condition) and earlier != each:
            signs, integer = earlier.signs & each.signs, earlier.integer or each.integer
            if not signs:
                raise ConditionError(f"the conditions {earlier} and {each} contradict each other")
            found[key] = Condition(each.expr, signs, integer, earlier.reason or each.reason)
    return tuple(found.values())


def assumed_signs(symbol: sp.Symbol) -> Signs:
    """The signs that a symbol's own assumptions allow."""
    answers = {1: symbol.is_positive, 0: symbol.is_zero, -1: symbol.is_negative}
    return frozenset(sign for sign, answer in answers.items() if answer is not False)


def assumptions_of(*exprs: sp.Expr) -> Conditions:
    """What the symbols assume of themselves. A derivation may lean on it, so it is a condition too."""
    symbols = sorted(set().union(*(expr.free_symbols for expr in exprs)), key=str)
    return tuple(condition for symbol in symbols for condition in _assumed(symbol))


@lru_cache(maxsize=1024)
def _assumed(symbol: sp.Symbol) -> Conditions:
    signs, is_whole = assumed_signs(symbol), bool(symbol.is_integer)
    found: list[AnyCondition] = [Condition(symbol, signs, is_whole)]
    stated = {name: symbol.assumptions0.get(name) for name in ("positive", "zero", "negative")}
    stated |= {"real": True, "integer": is_whole or None}
    for name, said in (
        *((name, True) for name in _PROPERTIES),
        *((name, False) for name in _PROPERTIES[::-1]),
    ):
        if said == symbol.assumptions0.get(name) != getattr(sp.Symbol("z", **stated), f"is_{name}"):
            stated[name] = said
            half = Condition((symbol - int(name == "odd")) / 2, REAL, integer=True)
            found.append(half if said and name in ("even", "odd") else Property(symbol, name, said))
    return tuple(found)
