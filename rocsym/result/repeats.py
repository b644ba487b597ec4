"""Name the long parts that a formula repeats: Φ(z) Φ(-z), where z = …"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Set

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.facts import Facts
from rocsym.algebra.mirrors import normal_form
from rocsym.algebra.sums import size
from rocsym.algebra.variables import unused_name
from rocsym.symbolic.implicit import Root

_NAMES = ("z", "w", "v", *(f"z_{index}" for index in range(1, 40)))
_MOST_NAMES = 4
_SHORTEST, _LEAST_SAVING = 7.0, 12.0  # in ink, as `size` counts it; "where z =" has its cost too


def with_repeats_named(
    expr: sp.Expr, known: Mapping[sp.Symbol, sp.Expr], taken: Set[str]
) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr]]:
    """The formula in the `known` names and in new ones, and what the new ones stand for.

    >>> a, b, c = sp.symbols("a b c")
    >>> ratio = (a - b) / sp.sqrt(a**2 + b**2 + c**2)
    >>> with_repeats_named(sp.cos(ratio) + sp.exp(-ratio) + sp.atan(ratio), {}, set())
    (cos(z) + atan(z) + exp(-z), {z: (a - b)/sqrt(a**2 + b**2 + c**2)})
    """
    taken = {*taken, *(each.name for each in (*known, *expr.atoms(sp.Symbol)))}
    for name, part in known.items():
        expr = _with_name(expr, part, name) if size(part) >= _SHORTEST else expr
    new: dict[sp.Symbol, sp.Expr] = {}
    while len(new) < _MOST_NAMES and (best := _best_part(expr)) is not None:
        name = sp.Symbol(unused_name(_NAMES, taken))
        taken.add(name.name)
        expr, new[name] = _with_name(expr, best, name), best
    return expr, new


def _parts(expr: sp.Basic) -> Iterator[sp.Expr]:
    """Every part that has a value of its own, as often as it occurs. Conditions are left as they are."""
    if safe.is_leaf(expr) or isinstance(expr, sp.logic.boolalg.Boolean | Root):
        return
    is_negation = expr.is_Mul and len(expr.args) == 2 and expr.args[0] == -1
    if isinstance(expr, sp.Expr) and not (
        is_negation or expr.has(sp.Dummy, sp.Piecewise, sp.Order, sp.oo, -sp.oo)
    ):
        yield 1 / expr if expr.is_Pow and expr.exp.is_Rational and expr.exp < 0 and expr.exp != -1 else expr
    for arg in expr.args:
        yield from _parts(arg)


def _up_to_sign(expr: sp.Expr) -> tuple[int, Hashable]:
    """A sign, and what a part shares with its negative."""
    sign, factors = 1, []
    for factor in sp.Mul.make_args(expr):
        base, power = factor.args if factor.is_Pow else (factor, sp.S.One)
        if (base.is_Add or base.is_Number) and power.is_Integer and base.could_extract_minus_sign():
            sign, base = -sign if power % 2 else sign, -base
        factors += [(base, power)] * (base != 1)
    return sign, frozenset(factors)


def _best_part(expr: sp.Expr) -> sp.Expr | None:
    """The one whose name would save the most ink, in the spelling that is used most."""
    spellings = Counter(part for part in _parts(expr) if size(part) >= _SHORTEST)
    parts: dict[Hashable, list[sp.Expr]] = {}
    for part, count in spellings.most_common():
        parts.setdefault(_up_to_sign(part)[1], []).extend([part] * count)
    saving, best = max(
        (((len(each) - 1) * size(each[0]), each[0]) for each in parts.values()),
        key=lambda pair: pair[0],
        default=(0, None),
    )
    return best if saving >= _LEAST_SAVING else None


def _spelling(expr: sp.Expr) -> sp.Basic:
    return normal_form(expr, Facts())


def _with_name(expr: sp.Expr, part: sp.Expr, name: sp.Symbol) -> sp.Expr:
    side, key = _up_to_sign(part)
    found = {1 / part: 1 / name} if part.is_Pow else {}
    for each in set(_parts(expr)):
        sign, own = _up_to_sign(each)
        if own == key:
            found[each] = sign * side * name
        elif each.is_Pow and each.free_symbols == part.free_symbols and _spelling(each) == _spelling(part):
            found[each] = name
    return safe.replace(expr, found)
