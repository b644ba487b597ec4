"""What a typed function presumes of its variable, which must be true wherever the law has mass.

SymPy has simplified by a symbol's assumptions before rocsym sees the function: for a positive x, |x| arrives as x.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import ask, between, is_at_most, is_below, known
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import sign_runs
from rocsym.distributions.base import Distribution
from rocsym.errors import ConditionError, ParameterError
from rocsym.symbolic.conditions import REAL, AnyOf, Condition, Conditions, assumed_signs
from rocsym.symbolic.text import to_text

_KINDS = ("integer", "even", "odd", "prime", "composite", "rational", "algebraic")
_ANY_REAL, _ANY_WHOLE = sp.Dummy(real=True), sp.Dummy(integer=True)


@dataclass(frozen=True)
class Presumed:
    """The symbols that stood for the variable, and the conditions on `X` of a result that was the function."""

    symbols: tuple[sp.Symbol, ...]
    conditions: tuple[AnyOf, ...]

    @classmethod
    def of(cls, symbols: Iterable[sp.Symbol], conditions: Conditions) -> "Presumed":
        names = dict.fromkeys(symbols, X)
        if any(symbol.is_real is False for symbol in names):
            raise ParameterError("the variable must be real")
        own = []
        plain = [Condition(symbol, REAL) for symbol in names]
        for each in (each for each in conditions if each.free_symbols & names.keys() and each not in plain):
            if not isinstance(each, Condition | AnyOf):
                raise ParameterError(
                    f"the function holds only if {each}, which cannot be checked on a support"
                )
            options = each.options if isinstance(each, AnyOf) else (each,)
            own.append(AnyOf(tuple(replace(one, expr=safe.replace(one.expr, names)) for one in options)))
        return cls(tuple(each for each in names if assumed_signs(each) != REAL or _kinds(each)), tuple(own))

    def require_between(self, low: sp.Expr, high: sp.Expr) -> None:
        """On an open interval."""
        where = f"between {to_text(low)} and {to_text(high)}"
        for symbol in self.symbols:
            allowed = assumed_signs(symbol)
            fits = (-1 in allowed or is_at_most(sp.S.Zero, low)) and (
                1 in allowed or is_at_most(high, sp.S.Zero)
            )
            fits = fits and (0 in allowed or not (is_below(low, sp.S.Zero) and is_below(sp.S.Zero, high)))
            _require(fits and _is_of_kind(_ANY_REAL, symbol), symbol, where)
        self._require_conditions(partial(_holds_between, low, high), _ANY_REAL, where)

    def _require_conditions(self, holds: Callable[[Condition], bool], sample: sp.Expr, where: str) -> None:
        """`sample` is a number of the kind that the variable takes there."""
        for each in self.conditions:
            fitting = (
                one for one in each.options if not one.integer or one.expr.xreplace({X: sample}).is_integer
            )
            if not any(map(holds, fitting)):
                needed = " or ".join(map(str, each.options))
                raise ConditionError(f"the function holds only if {needed}, but the law has mass {where}")

    def require_at(self, value: sp.Expr) -> None:
        for symbol in self.symbols:
            _require(
                ask(value, assumed_signs(symbol)) and _is_of_kind(value, symbol),
                symbol,
                f"at {to_text(value)}",
            )
        self._require_conditions(
            lambda each: ask(safe.replace(each.expr, {X: value}), each.signs), value, f"at {to_text(value)}"
        )

    def require_on(self, law: Distribution) -> None:
        """Wherever the law has mass."""
        if not (self.symbols or self.conditions):
            return
        parts = law.parts()
        for value, _ in parts.atoms:
            self.require_at(value)
        for run in parts.runs:
            for end in {run.low, run.high} - {sp.oo, -sp.oo}:
                self.require_at(end)
            any_value = _ANY_WHOLE + (
                run.low if run.low != -sp.oo else -sp.Dummy(integer=True, positive=True)
            )
            where = f"on the whole numbers from {to_text(run.low)} to {to_text(run.high)}"
            for symbol in self.symbols:
                allowed = assumed_signs(symbol)
                fits = (1 in allowed or run.high != sp.oo) and (-1 in allowed or run.low != -sp.oo)
                fits = fits and (0 in allowed or not run.holds(sp.S.Zero))
                _require(fits and _is_of_kind(any_value, symbol), symbol, where)
            self._require_conditions(partial(_holds_between, run.low, run.high), any_value, where)
        for lattice in parts.mapped:
            self.require_at(first := lattice.value(lattice.run.low))
            self.require_at(lattice.limit if lattice.reaches_limit else first)
            self.require_between(*(first, lattice.limit)[:: lattice.trend])
        for piece in (piece for _, smooth in parts.densities for piece in smooth.pieces()):
            self.require_between(piece.low, piece.high)


def _holds_between(low: sp.Expr, high: sp.Expr, condition: Condition) -> bool:
    with between(X, low, high):
        if known(condition.expr, condition.signs):
            return True
    return all(run.sign in condition.signs for run in sign_runs(condition.expr, X, low, high))


def _kinds(symbol: sp.Symbol) -> dict[str, bool]:
    """What it assumes besides its sign. That a negative number is not prime is a matter of its sign."""
    stated = {kind: getattr(symbol, f"is_{kind}") for kind in _KINDS}
    is_by_sign = ("prime", "composite") if 1 not in assumed_signs(symbol) else ()
    return {kind: answer for kind, answer in stated.items() if answer is not None and kind not in is_by_sign}


def _is_of_kind(value: sp.Expr, symbol: sp.Symbol) -> bool:
    return all(
        getattr(safe.release(value), f"is_{kind}") == answer for kind, answer in _kinds(symbol).items()
    )


def _require(fits: bool, symbol: sp.Symbol, where: str) -> None:
    if not fits:
        raise ConditionError(
            f"the assumptions of the variable {symbol.name} do not hold {where}, where the law has mass, and SymPy "
            f"may have simplified the function by them; write it in sympy.Symbol({symbol.name!r}, real=True)"
        )
