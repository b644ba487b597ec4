"""The whole text: the checks of the conditions, the formula with its limits, and the helpers that it uses."""

import builtins
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.substitution import Values, substitute_conditions
from rocsym.codegen.landmarks import Laws
from rocsym.codegen.limits import at_infinite_thresholds, on_singularities, range_ends
from rocsym.codegen.names import PYTHON_WORDS, identifiers, in_ascii
from rocsym.codegen.origin import twins_of
from rocsym.codegen.program import arguments
from rocsym.codegen.reference.library import needs
from rocsym.codegen.reference.printer import Block, indented
from rocsym.errors import ParameterError, RocsymError
from rocsym.symbolic.conditions import REAL, AnyCondition, AnyOf, Condition
from rocsym.symbolic.implicit import Root

RESERVED = PYTHON_WORDS | {"ValueError", "Fraction", "abs", "iv", "mp"}
_MOST_PARTS = 20_000
_MOST_SYMBOLS = 4  # among which several are tried at once for a zero
# By the costliest helper: how many bits the code may add before it gives up.
_MOST_BITS = {"def _integral(": 600, "def _hyper(": 1200, "def _root(": 4000, "def _call(": 6000, "": 30_000}


def to_mpmath(result: Any, name: str, first: sp.Symbol | None) -> str:
    """See `Result.to_code`."""
    if any(True for _ in islice(sp.preorder_traversal(result.expr), _MOST_PARTS, None)):
        raise ParameterError(f"code is written for formulas of at most {_MOST_PARTS:,} parts")
    needed, unused = arguments(result, first)
    words = identifiers([*needed, *unused], RESERVED)
    names = {symbol: words[symbol.name] for symbol in result.symbols}
    block = Block(names, {*names}, {*words.values(), *RESERVED}, Laws(result))
    value = block.fresh("value")
    for condition in result.conditions:
        _check(block, condition, [words[each] for each in unused if each in map(str, condition.free_symbols)])
    infinite = _at_infinity(block, result)
    for values, there in (*_singular_places(result), *_zeros(result)):
        with suppress(ParameterError):
            test = sp.And(*(sp.Eq(*pair, evaluate=False) for pair in values.items()))
            block.branch(block.text(test), block.inner().give(there))
    body = block.give(result.expr)
    imports, helpers, used = needs("\n".join(["def f():", *indented([*body, "_evaluate(_exact)"])]))
    if name in used and (hasattr(builtins, name) or any(line.endswith(f" {name}") for line in imports)):
        raise ParameterError(f"the code itself uses {name}; give the function another name")
    bits = next(bits for start, bits in _MOST_BITS.items() if any(x.startswith(start) for x in helpers))
    lines = [
        '"""The value at mpmath\'s current precision. It raises ArithmeticError if it cannot find every digit."""',
        *(f"{x} = _exact({x}{', may_be_infinite=True' * (x in infinite)})" for x in map(words.get, needed)),
        *(f"{words[each]} = None if {words[each]} is None else _exact({words[each]})" for each in unused),
        "",
        f"def {value}():",
        *indented(body),
        "",
        f"return _evaluate({value}, most_bits={bits})",
    ]
    header = ", ".join([*(words[each] for each in needed), *(f"{words[each]}=None" for each in unused)])
    function = "\n".join([f"def {name}({header}):", *indented(lines)])
    return "\n\n\n".join(["\n".join(imports), function, *helpers]) + "\n"


def _check(block: Block, condition: AnyCondition, optional: list[str]) -> None:
    message = in_ascii(f"the formula needs {condition}")
    try:
        test = _test(block, condition)
    except ParameterError:
        block.lines.append(f"# Not checked: {message}")
        return
    if test:
        given = "".join(f"{each} is not None and " for each in optional)
        block.branch(
            f"{given}not ({test})" if " and " in test or " or " in test else f"{given}not {test}",
            [f"raise ValueError({json.dumps(message)})"],
        )


def _test(block: Block, condition: AnyCondition) -> str:
    """Empty if every argument passes it."""
    if isinstance(condition, AnyOf):
        return " or ".join(_test(block, option) or "True" for option in condition.options)
    if not isinstance(condition, Condition):
        raise ParameterError("it has no test")
    tests = [] if condition.signs == REAL else [block.text(condition.relation())]
    if condition.signs == REAL and not condition.expr.is_polynomial():
        tests.append(f"mp.isfinite(_ends({block.text(condition.expr)})[0])")
    if condition.integer:
        tests.append(
            block.text(sp.Eq(condition.expr, sp.floor(condition.expr, evaluate=False), evaluate=False))
        )
    return " and ".join(tests)


def _at_infinity(block: Block, result: Any) -> set[str]:
    """Write the limits at infinite thresholds, and give the arguments that may be infinite."""
    limits = [*at_infinite_thresholds(result)] if result.form == "closed" else []
    words = {x: block.names[x] for x in sorted({x for ends, _ in limits for x in ends}, key=str)}
    inner = block.inner()
    for ends, limit in limits:
        with suppress(ParameterError):
            tests = [
                f"{word} == float('{float(ends[x])}')" if x in ends else f"abs({word}) != float('inf')"
                for x, word in words.items()
            ]
            inner.branch(" and ".join(tests), inner.inner().give(limit))
    if words:
        refusal = 'raise ValueError("the code has no limit for these infinite values; give finite ones")'
        sizes = ", ".join(f"abs({word})" for word in words.values())
        block.branch(f"float('inf') in [{sizes}]", [*inner.lines, refusal])
    return {*words.values()}


def _singular_places(result: Any) -> Iterator[tuple[Values, sp.Expr]]:
    for values, limit in on_singularities(result):
        if sp.Tuple(*values, *values.values()).free_symbols <= result.free_symbols:
            with suppress(RocsymError):
                if limit is sp.nan and result.form != "closed":  # the limit may be an integral too
                    there = result.substituted(values)
                    is_new = {*there.conditions} - {*substitute_conditions(result.conditions, values)}
                    limit = limit if is_new else there.expr
            yield values, limit
    for place in range_ends(result) if result.expr.has(Root) else ():  # a root may be at infinity there
        with suppress(RocsymError):
            if (there := result.substituted(place)).form == "closed":
                yield place, there.expr


def _zeros(result: Any) -> Iterator[tuple[Values, sp.Expr]]:
    """Plain places at which it is 0, as a divergence is for equal laws. An interval around 0 cannot show that."""
    if twins := twins_of(result):
        with suppress(RocsymError):
            if (
                sp.Tuple(*twins.items()).free_symbols <= result.free_symbols
                and result.substituted(twins).expr == 0
            ):
                yield twins, sp.S.Zero
    if result.form != "closed" or result.expr.is_rational_function():
        return
    symbols = sorted(result.free_symbols, key=str)
    alike = [{x: other} for x, y in combinations(symbols, 2) for other in (y, 1 / y)]
    places = [*({x: at} for x in symbols for at in (sp.S.Zero, sp.S.Half, sp.S.One)), *alike]
    # With its shapes at 1, a law may be one of another family.
    for shapes in (
        (*combinations(symbols, 1), *combinations(symbols, 2)) if len(symbols) <= _MOST_SYMBOLS else ()
    ):
        ones = dict.fromkeys(shapes, sp.S.One)
        places += [ones | pair for pair in ({}, *alike) if not sp.Tuple(*pair.items()).has(*shapes)]
    found = [twins, {value: x for x, value in twins.items()}] if twins else []
    for place in places:
        with suppress(RocsymError, TypeError):
            is_new = not any(each.items() <= place.items() for each in found)
            if is_new and safe.replace(result.expr, place) == 0 and result.substituted(place).expr == 0:
                found.append(place)
                yield place, sp.S.Zero
