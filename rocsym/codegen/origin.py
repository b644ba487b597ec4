"""What a result's recipe tells of the laws behind it. Those lie in higher layers, and are known by their parts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from rocsym.errors import RocsymError


def arguments_of(result: Any) -> tuple[Any, ...]:
    """What the result was derived from, with the values that were put in since."""
    try:
        return () if result.recipe is None else replace(result.recipe, function=lambda *args: args).run()
    except RocsymError:
        return ()


def as_defined(result: Any) -> Iterator[Any]:
    """The integral behind a closed form, if there is one, and it needs no symbol that has cancelled in that form."""
    with suppress(RocsymError):
        if result.form == "closed" and result.free_symbols:
            defined = result.by_definition()
            if defined.form != "closed" and defined.free_symbols == result.free_symbols:
                yield defined


def origins_of(item: Any) -> Iterator[Any]:
    """The curves and laws that a result was derived from."""
    if hasattr(item, "recipe"):
        for argument in arguments_of(item):
            yield from origins_of(argument)
    elif hasattr(item, "controls") or hasattr(item, "markers"):
        yield item


def laws_of(result: Any) -> list[Any]:
    """The different laws of one derivation, controls first."""
    found = (
        (each.controls, each.cases) if hasattr(each, "controls") else [each] for each in origins_of(result)
    )
    return list({id(law): law for laws in found for law in laws}.values())


def parameters_of(law: Any) -> dict[str, sp.Expr]:
    """The declared parameters of a named family."""
    return law.values if hasattr(law, "parameters") else {}


def twins_of(result: Any) -> dict[sp.Symbol, sp.Expr]:
    """The values of symbols at which two laws of one family coincide, as far as they are plain to see."""
    laws = laws_of(result)
    if len(laws) < 2 or type(laws[0]) is not type(laws[1]):
        return {}
    twins: dict[sp.Symbol, sp.Expr] = {}
    for pair in zip(parameters_of(laws[0]).values(), parameters_of(laws[1]).values(), strict=True):
        if pair[0] == pair[1]:
            continue
        for fixed, moved in (pair, pair[::-1]):
            if not moved.is_Symbol and fixed != 0 and moved != 0:
                fixed, moved = 1 / fixed, 1 / moved
            used = set(twins).union(fixed.free_symbols, *(each.free_symbols for each in twins.values()))
            if moved.is_Symbol and moved not in used and not fixed.free_symbols & set(twins):
                twins[moved] = fixed
                break
    return twins
