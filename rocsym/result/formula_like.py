"""What lets an object with an `.expr` go wherever a SymPy expression goes."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy as sp

from rocsym.errors import ParameterError
from rocsym.symbolic.inputs import exact
from rocsym.symbolic.latex import to_latex


def _arithmetic(function: Callable[..., sp.Expr]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def direct(self: "FormulaLike", other: object) -> Any:
        return self._operate(function, self, other) if _is_scalar(other) else NotImplemented

    def reflected(self: "FormulaLike", other: object) -> Any:
        return self._operate(function, other, self) if _is_scalar(other) else NotImplemented

    return direct, reflected


def _is_scalar(value: object) -> bool:
    return hasattr(value, "_sympy_") or (hasattr(value, "__float__") and not hasattr(value, "__len__"))


def _comparison(relation: type[sp.Rel]) -> Callable[..., Any]:
    def compare(self: "FormulaLike", other: object) -> Any:
        if not _is_scalar(other):
            return NotImplemented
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

    __array_priority__ = 100

    def _operate(self, function: Callable[..., sp.Expr], *operands: object) -> Any:
        raise NotImplementedError

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.expr.free_symbols

    def _sympy_(self) -> sp.Expr:
        return self.expr

    def _latex(self, printer: object = None) -> str:
        return to_latex(self.expr)

    def diff(self, *symbols: object, **options: object) -> sp.Expr:
        return self.expr.diff(*symbols, **options)

    def __eq__(self, other: object) -> bool:
        try:
            return bool(self.expr == exact(other, "the other side", infinite=True))
        except ParameterError:
            return False

    def __hash__(self) -> int:
        return hash(self.expr)

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __pow__, __rpow__ = _arithmetic(operator.pow)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (sp.Lt, sp.Le, sp.Gt, sp.Ge))

    def __neg__(self) -> Any:
        return self._operate(operator.neg, self)

    def __pos__(self) -> Any:
        return self._operate(operator.pos, self)

    def __abs__(self) -> Any:
        return self._operate(abs, self)
