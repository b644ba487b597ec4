"""Read what users pass as a parameter or a value, with the conditions that come with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore
from rocsym.algebra.domains import Requirement, requirements
from rocsym.algebra.facts import Facts
from rocsym.algebra.ordinary import is_ordinary
from rocsym.algebra.substitution import Singular, Substitution, may_meet, pieces_of
from rocsym.errors import ConditionError, DerivationError, ParameterError
from rocsym.symbolic.conditions import (
    REAL,
    AnyCondition,
    AnyOf,
    Condition,
    Conditions,
    assumptions_of,
    merged,
)
from rocsym.symbolic.inputs import exact, refuse_rest
from rocsym.symbolic.text import to_text

_NEVER: Requirement = ()
_HIGHEST_ORDER = 12


def read_argument(
    value: object, name: str, *, infinite: bool = False, limits: bool = False
) -> tuple[sp.Expr, Conditions]:
    """An exact expression, and the conditions under which it is a real number.

    Args:
        value: a number, a SymPy expression or a `Result`.
        name: what to call it in an error.
        infinite: whether ±∞ is allowed.
        limits: whether it may hold at a point only as a limit.
    """
    expr = exact(value, name, infinite=infinite)
    refuse_rest(expr)
    if expr.is_Number:
        return expr, getattr(value, "conditions", ())
    own = merged(getattr(value, "conditions", ()), assumptions_of(expr))
    is_result = hasattr(value, "conditions")  # and so is real wherever those hold
    if expr.is_Atom or (is_result and (infinite or not expr.has(sp.oo, -sp.oo))):
        return expr, own

    def needs() -> Iterable[Requirement]:
        try:
            piece = pieces_of(expr, {})
        except Singular:
            return [_NEVER]
        if not (infinite or is_ordinary(piece)) and piece.is_infinite:
            return [_NEVER]
        return () if is_result else list(requirements(piece, limits=limits))

    try:
        return expr, conditions_of(needs, own, f"{name} must be a real number")
    except ConditionError as error:
        raise ParameterError(f"{error}, but is {to_text(expr)}") from None


def conditions_of(needs: Callable[[], Iterable[Requirement]], given: Conditions, reason: str) -> Conditions:
    """The given conditions, and those that meet the requirements of every case."""
    try:
        cases = explore(needs, given)
    except Declined as declined:
        raise DerivationError(f"could not check that {reason}, since {declined}") from None
    found: list[AnyCondition] = []
    for case in cases:
        elsewhere = [answer.negated() for answer in case.answers]
        for requirement in case.value or ():
            possible = [each for each in requirement if may_meet(each, case.facts)]
            if any(_is_met(each, case.facts) for each in possible):
                continue
            options = [*elsewhere, *(_reduced(each, case.facts) for each in possible)]
            if not options:
                raise ConditionError(reason)
            found.append(AnyOf(tuple(options), reason) if options[1:] else replace(options[0], reason=reason))
    return merged(given, found)


def _is_met(condition: Condition, facts: Facts) -> bool:
    """For a condition that may be met."""
    if not condition.free_symbols:
        return True
    return condition.signs != REAL and facts.signs(condition.expr) <= condition.signs


def _reduced(condition: Condition, facts: Facts) -> Condition:
    return (
        replace(condition, expr=safe.release(condition.expr))
        if condition.signs == REAL
        else facts.reduce(condition)
    )


def symbols_named(key: object, symbols: set[sp.Symbol]) -> list[sp.Symbol]:
    """The symbol itself if it is among these, or else those that have its name."""
    name = key.name if isinstance(key, sp.Symbol) else key
    return [key] if key in symbols else [symbol for symbol in symbols if symbol.name == name]


def read_values(symbols: set[sp.Symbol], mapping: object, by_name: Mapping[str, object]) -> Substitution:
    """The exact value of each symbol that is named, by itself or by its name."""
    try:
        pairs = [*dict(mapping or {}).items(), *by_name.items()]  # type: ignore[call-overload]
    except (TypeError, ValueError):
        raise ParameterError(
            "give the values as a dict or by name, as in subs({a: 3}) or subs(a=3)"
        ) from None
    values = Substitution()
    for key, value in pairs:
        name = key.name if isinstance(key, sp.Symbol) else key
        if not (matches := symbols_named(key, symbols)):
            choice = ", ".join(sorted({symbol.name for symbol in symbols})) or "none"
            raise ParameterError(f"there is no symbol {name} to substitute; the symbols are: {choice}")
        number, conditions = read_argument(value, f"the value of {name}")
        if any(values.get(symbol, number) != number for symbol in matches):
            raise ParameterError(f"{name} is given two different values")
        values.update(dict.fromkeys(matches, number))
        values.conditions.update(dict.fromkeys(matches, conditions))
        values.units += (getattr(value, "unit", None),)
        values.guides += getattr(value, "guides", ())
    return values


def namesakes(expr: sp.Expr, symbols: set[sp.Symbol]) -> dict[sp.Symbol, sp.Symbol]:
    """What the expression's symbols mean by their names: a plain q means a curve's own variable."""
    found = {each: symbols_named(each, symbols) for each in expr.free_symbols if not each.is_Dummy}
    return {each: meant[0] for each, meant in found.items() if len(meant) == 1 and meant[0] != each}


def read_orders(arguments: Sequence[object], symbols: set[sp.Symbol]) -> list[sp.Symbol]:
    """The symbols of a derivative, each as often as its order says. They are written as for `sympy.diff`."""
    flat = [part for each in arguments for part in (each if isinstance(each, tuple | sp.Tuple) else [each])]
    if not flat and len(symbols) != 1:
        raise ParameterError("say in which symbol to differentiate, as in diff(a)")
    found: list[sp.Symbol] = []
    previous: object = None
    for each in flat or symbols:
        if isinstance(each, sp.Symbol | str):
            # By its name, so that one of two namesakes is not passed over.
            meant = (
                [each] if isinstance(each, sp.Dummy) else symbols_named(getattr(each, "name", each), symbols)
            )
            meant = meant or [each] * isinstance(each, sp.Symbol)
            if len(meant) != 1:
                choice = ", ".join(sorted(symbol.name for symbol in symbols)) or "none"
                raise ParameterError(f"there is not exactly one symbol {each}; the symbols are: {choice}")
            found += meant
        elif (
            isinstance(previous, sp.Symbol | str)
            and isinstance(each, Integral)
            and 0 <= int(each) <= _HIGHEST_ORDER
        ):
            found[-1:] = found[-1:] * int(each)
        else:
            raise ParameterError(
                f"a derivative takes symbols, each with an order from 0 to {_HIGHEST_ORDER}, not {each!r}"
            )
        previous = each
    return found


def read_unknown(symbol: object, symbols: set[sp.Symbol]) -> sp.Symbol:
    """One of these symbols, given as itself or by its name."""
    meant = symbols_named(symbol, symbols) if isinstance(symbol, sp.Symbol | str) else []
    if len(meant) != 1:
        choice = ", ".join(sorted(each.name for each in symbols)) or "none"
        raise ParameterError(f"there is not exactly one symbol {symbol}; the symbols are: {choice}")
    return meant[0]


def read_range(between: object) -> Sequence[object]:
    if between is None:
        return -sp.oo, sp.oo
    if isinstance(between, sp.Interval):
        return between.args[:2]
    if not isinstance(between, tuple | list | sp.Tuple) or len(between) != 2:
        raise ParameterError(f"between must be a range (low, high), such as (0, sympy.oo), not {between!r}")
    return between


def read_function(function: object) -> tuple[sp.Symbol, Any]:
    """A new symbol, and what the function makes of it. On a number, SymPy would decide signs in floating point."""
    slot = sp.Dummy("value", real=True)
    try:
        return slot, function(slot)  # type: ignore[operator]
    except TypeError as error:
        raise ParameterError(
            f"apply needs a SymPy function, such as sympy.sqrt or lambda v: v * sympy.log(v) ({error})"
        ) from error
