"""What stands in a formula where there is no closed form: a root, or an integral with its guide."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.solvers.solveset import _domain_check

from rocsym.errors import DerivationError, RocsymError
from rocsym.symbolic.callers import locals_of
from rocsym.symbolic.kernel_sums import SEVERAL, kernels_in
from rocsym.symbolic.lambdified import Lambdified

_NOT_BY_SYMPY = "SymPy cannot look into a root, an integral or a sum; use Result.{}"


class Evaluated(Lambdified, sp.Expr):
    """Takes its digits for `sympy.N` from rocsym's numeric layer, which sets `evaluator`.

    It keeps SymPy's own calculus out, wherever that could hang or be wrong.
    """

    evaluator: ClassVar[Callable[[sp.Expr, int], sp.Expr | None]] = staticmethod(lambda expr, bits: None)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return Evaluated.evaluator(self, prec)

    def doit(self, **hints: object) -> sp.Expr:
        """Itself. `sympy.simplify` calls this, and SymPy's integration and summation may hang or be wrong."""
        return self

    def _eval_nseries(self, x: sp.Symbol, *args: object, **options: object) -> sp.Expr:
        # SymPy would go term by term under the integral sign, allowed or not. Its `limit` ignores a ValueError.
        if x in self.free_symbols:
            raise RocsymError(_NOT_BY_SYMPY.format("series or Result.limit"))
        return self

    _eval_as_leading_term = _eval_nseries

    @property
    def _argset(self) -> list[sp.Basic]:
        """What `atoms` looks into. `sympy.solve` drops each solution with an infinity among its atoms."""
        parts = (part for arg in self.args for part in (arg if isinstance(arg, sp.Tuple) else [arg]))
        return [part for part in parts if part not in (sp.oo, -sp.oo)]

    @property
    def is_Function(self) -> bool:
        """It is none, so `sympy.solve` would take it for a constant and report no solution."""
        if (solver := locals_of(sp.solve, above=1)) and self.free_symbols & solver["symset"]:
            raise DerivationError(_NOT_BY_SYMPY.format("solve"))
        return False

    @property
    def is_Atom(self) -> bool:
        """`sympy.solveset` would take an infinite end for a pole, and report no solution."""
        if locals_of(_domain_check, above=1) and self.has(sp.oo, -sp.oo):
            raise DerivationError(_NOT_BY_SYMPY.format("solve"))
        return super().is_Atom


class Integral(Evaluated, sp.Integral):
    """SymPy's integral without its quadrature, which is slow and may be wrong."""

    is_number = False  # or SymPy evaluates it merely to sort the terms of a sum

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        # SymPy's own rebuilds the integrand, and so tries to simplify the conditions of its cases.
        free = self.function.free_symbols
        for variable, *ends in self.limits:
            free = (free - {variable} if ends else free | {variable}).union(
                *(end.free_symbols for end in ends)
            )
        return free


@lru_cache(maxsize=1024)
def _free_in_root(function: sp.Expr, variable: sp.Symbol, *ends: sp.Expr) -> frozenset[sp.Symbol]:
    """Kept, since one root may stand thousands of times inside another."""
    return frozenset((function.free_symbols - {variable}).union(*(end.free_symbols for end in ends)))


class Root(Evaluated):
    """`Root(f, x, low, high)`: where the rising function f(x) reaches zero between low and high.

    It is `low` if f is positive throughout and `high` if f is negative throughout. The ends may be
    infinite, and f need not be defined at them.
    """

    is_commutative = True
    is_extended_real = True

    def __new__(cls, function: sp.Expr, variable: sp.Symbol, low: sp.Expr, high: sp.Expr) -> "Root":
        return sp.Expr.__new__(
            cls, *(sp.sympify(arg, strict=True) for arg in (function, variable, low, high))
        )

    @property
    def bound_symbols(self) -> list[sp.Symbol]:
        return [self.args[1]]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(_free_in_root(*self.args))

    @property
    def is_number(self) -> bool:
        # SymPy solves for a number merely to build an exponential of it, which takes long for a root within a root.
        is_costly = kernels_in(self) >= SEVERAL or any(arg.has(Root) for arg in self.args)
        return not self.free_symbols and not is_costly

    def _eval_subs(self, old: sp.Expr, new: sp.Expr) -> sp.Expr | None:
        return self if old == self.args[1] else None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        function, variable, low, high = self.args
        inside = sp.Subs(-function.diff(symbol) / function.diff(variable), variable, self).doit(deep=False)
        ends = [(end.diff(symbol), sp.Eq(self, end, evaluate=False)) for end in (low, high) if end.is_finite]
        return sp.Piecewise(*ends, (inside, True), evaluate=False) if ends else inside

    def _sympystr(self, printer: Any) -> str:
        return f"Root({', '.join(printer._print(arg) for arg in self.args)})"


class Solution(Root):
    """A `Root` that lies strictly between its ends. It has no value where the function does not change sign."""

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        function, variable = self.args[:2]
        return (-function.diff(symbol) / function.diff(variable)).xreplace({variable: self})


class Bracketed(Solution):
    """A `Solution` whose range an estimate has narrowed, so that its first digits need no search."""

    is_number = False


class Sampled(sp.Function):
    """A value whose formula rests on a function's values at some points. Its digits are estimated, not proved."""

    nargs = 1
    is_number = False

    @classmethod
    def eval(cls, value: sp.Expr) -> sp.Expr | None:
        return value if value.is_infinite else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return Sampled(sp.S.One)


@dataclass(frozen=True)
class Guide:
    """What the laws know about every integral over `variable` in a formula.

    Attributes:
        variable: the variable of integration.
        density: the density that weighs the integrand; a `Piecewise` that is right on the whole line.
        cdf: its distribution function, so that the mass between any two limits can be checked.
        landmarks: points around which the integrand changes, such as quantiles of both laws.
        is_bounded: whether the integrand is the density times a probability.
    """

    variable: sp.Symbol
    density: sp.Expr
    cdf: sp.Expr
    landmarks: tuple[sp.Expr, ...]
    is_bounded: bool = False


@dataclass(frozen=True)
class PendingGuide:
    """A guide that is made only if it is needed: most proofs do without."""

    variable: sp.Symbol
    make: Callable[[], Guide | None]


@lru_cache(maxsize=4096)
def parts_in(expr: sp.Basic, kind: type) -> frozenset[Any]:
    """Like `atoms`, but kept, since one part may stand thousands of times in a formula."""
    return frozenset([expr] * isinstance(expr, kind)).union(*(parts_in(arg, kind) for arg in expr.args))


def has_double_integral(expr: sp.Basic) -> bool:
    """Whether an integral or a sum moves with the variable of an integral. Such digits are slow, and not proved."""
    pairs = ((a, b) for a in parts_in(expr, sp.Integral) for b in parts_in(a.function, ExprWithLimits))
    return any(inner.free_symbols & {*outer.variables} for outer, inner in pairs)


def integral(integrand: sp.Expr, variable: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Integral:
    """An `Integral`, without the folding of cases that makes SymPy's constructor slow."""
    built = sp.Expr.__new__(Integral, sp.S(integrand), sp.Tuple(variable, low, high))
    built.is_commutative = True
    return built
