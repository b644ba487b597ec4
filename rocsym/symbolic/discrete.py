"""What stands in a formula for a series, or for data that are too many to write out."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from rocsym.symbolic.implicit import Evaluated, Integral
from rocsym.symbolic.lambdified import Lambdified
from rocsym.symbolic.terms import Lines


class Sum(Evaluated, sp.Sum):
    """A sum over one index, which SymPy's own summation never rewrites or evaluates."""

    is_number = False  # or SymPy evaluates it merely to sort the terms of a sum
    free_symbols = Integral.free_symbols

    def __new__(cls, term: sp.Expr, limits: tuple[sp.Expr, ...]) -> "Sum":
        built = sp.Expr.__new__(cls, term, sp.Tuple(*limits))
        built.is_commutative = True
        return built


class Summand(sp.Function):
    """`Summand(term, below, above, centre)`: the term of a `Sum`, with what it takes to bound the rest.

    It prints as the term. At each index, `below` and `above` bound the sums of the absolute values of all
    earlier and all later terms; ∞ leaves a bound to be found from the form of the term. The largest terms lie
    near `centre`. Further arguments come in pairs: a costly part of the term, and its gain from the previous
    index, by which it is summed instead.
    """

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        change = self.args[0].diff(symbol)
        return change if change == 0 else RoughSummand(change, *self.args[1:])

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return self.args[0]._evalf(prec)

    def doit(self, **hints: object) -> sp.Expr:
        return self.args[0].doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.args[0])

    _latex = _pretty = _pythoncode = _numpycode = _mpmathcode = _sympystr


class RoughSummand(Summand):
    """A term whose bounds only show where the large terms lie, as a sum's own do for its derivative.

    The sum goes on until its latest terms are negligible too, and its digits are estimated.
    """


class Data(sp.AtomicExpr):
    """A call on data, under a short description. Two are equal if their calls are."""

    is_commutative = True
    is_real = True
    description: str
    function: Callable[..., Any]
    data: tuple[Any, ...]

    def __new__(cls, description: str, function: Callable[..., Any], *data: Any) -> "Data":
        made = super().__new__(cls)
        made.description, made.function, made.data = description, function, data
        return made

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.description, self.function, *self.data

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.description, _Ordered((self.function, *self.data))

    def lines(self) -> Lines | None:
        """For a look-up of a method of some object: the same in floating point, if that object can give it."""
        method, owner = (*self.data, None, None)[:2]
        return owner.lines(method) if hasattr(owner, "lines") else None  # type: ignore[union-attr]

    def _sympystr(self, printer: Any) -> str:
        return f"[{self.description}]"

    def _latex(self, printer: Any) -> str:
        return rf"\left[\text{{{self.description}}}\right]"


class _Ordered(tuple):
    """SymPy sorts the terms of a sum by their content, which here has no order of its own."""

    def __lt__(self, other: tuple) -> bool:
        return hash(self) < hash(other)

    def __gt__(self, other: tuple) -> bool:
        return hash(self) > hash(other)


class LongSum(Evaluated, Data):
    """A finite sum. Its call adds up expressions, or gives a ball at Arb's current precision."""

    is_number = False


class Lookup(Lambdified, sp.Function):
    """`Lookup(data, x)`: a function with too many pieces to list. It turns into its value at a fraction x."""

    nargs = 2

    @classmethod
    def eval(cls, table: Data, point: sp.Expr) -> sp.Expr | None:
        return table.function(*table.data, point) if point.is_Number else None

    def _sympystr(self, printer: Any) -> str:
        return f"{printer._print(self.args[0])}({printer._print(self.args[1])})"

    def _latex(self, printer: Any) -> str:
        return rf"{printer._print(self.args[0])}\left({printer._print(self.args[1])}\right)"
