"""What lets an object with an `.expr` go wherever a SymPy expression goes."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import sympy as sp

from rocsym.errors import ParameterError
from rocsym.numeric import numeric_sign
from rocsym.result.units import shared_unit
from rocsym.symbolic.callers import locals_of
from rocsym.symbolic.conditions import AnyCondition
from rocsym.symbolic.inputs import exact
from rocsym.symbolic.latex import to_latex

_collected: ContextVar[list[AnyCondition] | None] = ContextVar("rocsym_collected", default=None)


@contextmanager
def collecting_conditions() -> Iterator[list[AnyCondition]]:
    """Those of every result that SymPy takes as a bare expression meanwhile, as `sympy.sqrt(result)` does."""
    found: list[AnyCondition] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)


def _arithmetic(function: Callable[..., sp.Expr]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def direct(self: "FormulaLike", other: object) -> Any:
        return self._operate(function, self, other) if _is_scalar(other) else _on_array(function, self, other)

    def reflected(self: "FormulaLike", other: object) -> Any:
        return self._operate(function, other, self) if _is_scalar(other) else _on_array(function, other, self)

    return direct, reflected


def _is_scalar(value: object) -> bool:
    return hasattr(value, "_sympy_") or (hasattr(value, "__float__") and not hasattr(value, "__len__"))


def _on_array(function: Callable[..., Any], *operands: Any) -> Any:
    """Beside a NumPy array, a number is a float."""
    if not any(getattr(each, "__array_ufunc__", None) for each in operands):
        return NotImplemented
    return function(*(float(each.formula) if isinstance(each, FormulaLike) else each for each in operands))


def _comparison(function: Callable[..., Any], relation: type[sp.Rel]) -> Callable[..., Any]:
    def compare(self: "FormulaLike", other: object) -> Any:
        if not _is_scalar(other):
            return _on_array(function, self, other)
        shared_unit([self.formula.unit, getattr(other, "unit", None)], "compare")
        right = exact(other, "the other side", infinite=True)
        if self.expr.free_symbols or right.free_symbols:
            return relation(self.expr, right, evaluate=False)
        if self.expr == right or self.expr.is_infinite or right.is_infinite:
            return bool(relation(*(side if side.is_infinite else 0 for side in (self.expr, right))))
        # SymPy's own comparison rounds; the digits of the difference are right.
        return bool(relation(self._operate(operator.sub, self, other).evalf(3), 0))

    return compare


class FormulaLike:
    """Arithmetic gives a `Result`, whose digits are right; SymPy's functions see the plain expression."""

    if TYPE_CHECKING:

        @property
        def expr(self) -> sp.Expr: ...

        @property
        def formula(self) -> Any: ...

    is_Relational = False
    __array_priority__ = 100
    _op_priority = (
        10.005  # above an expression's, so that SymPy leaves the operation to us, and below a matrix's
    )

    def _operate(self, function: Callable[..., sp.Expr], *operands: object) -> Any:
        return self.formula._operate(function, *operands)

    def apply(self, function: Callable[[sp.Expr], object]) -> Any:
        return self.formula.apply(function)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.expr.free_symbols

    def _sympy_(self) -> sp.Expr:
        if (collected := _collected.get()) is not None:
            collected += self.formula.conditions
        if (caller := locals_of(sp.N, above=2)) and not self.expr.free_symbols:
            return self.formula.evalf(caller["n"] or 15)  # SymPy's own digits of ln Φ(10) are 0
        return self.expr

    def _latex(self, printer: object = None) -> str:
        return to_latex(self.expr)

    def diff(self, *symbols: object, n: object = None, evaluate: bool = True) -> Any:
        return self.formula.diff(*symbols, n=n, evaluate=evaluate)

    def solve(self, symbol: object, equals: object, between: object = None) -> Any:
        return self.formula.solve(symbol, equals, between)

    def limit(self, symbol: object, to: object, side: object = None) -> Any:
        return self.formula.limit(symbol, to, side)

    def series(self, symbol: object, at: object = 0, order: object = 4) -> Any:
        return self.formula.series(symbol, at, order)

    def __eq__(self, other: object) -> Any:
        """Whether the formulas are the same, or two numbers are proved to be equal, in one unit."""
        if not _is_scalar(other):
            return _on_array(operator.eq, self, other)
        try:
            shared_unit([self.formula.unit, getattr(other, "unit", None)], "compare")
            right = exact(other, "the other side", infinite=True)
        except ParameterError:
            return False
        if self.expr == right or self.formula.form != "closed" or right.free_symbols | self.expr.free_symbols:
            return self.expr == right
        return numeric_sign(self.expr - right) == 0

    def __hash__(self) -> int:
        return hash(self.expr)

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __pow__, __rpow__ = _arithmetic(operator.pow)
    __lt__, __le__ = _comparison(operator.lt, sp.Lt), _comparison(operator.le, sp.Le)
    __gt__, __ge__ = _comparison(operator.gt, sp.Gt), _comparison(operator.ge, sp.Ge)

    def __neg__(self) -> Any:
        return self._operate(operator.neg, self)

    def __pos__(self) -> Any:
        return self._operate(operator.pos, self)

    def __abs__(self) -> Any:
        return self._operate(abs, self)
