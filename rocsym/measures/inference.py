"""The variance of a measure whose parameters are estimated, by the delta method.

To first order it is gᵀ Σ g, where g is the gradient of the measure and Σ the covariance of the estimates. For maximum
likelihood in large samples, Σ is the inverse of the Fisher information (van der Vaart, Asymptotic Statistics,
chapters 3 and 5).
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement
from typing import TypeVar

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import answers, is_zero
from rocsym.algebra.facts import Facts
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.substitution import may_meet, resolve
from rocsym.distributions.base import Law
from rocsym.distributions.family import POSITIVE
from rocsym.distributions.joint import read_symmetric
from rocsym.distributions.joint_matrices import (
    Matrix,
    eigenvalue_sums,
    inverse_form,
    linked_groups,
    part,
    pivots,
)
from rocsym.errors import ConditionError, ParameterError, PrecisionError
from rocsym.measures.information import independent_blocks, information
from rocsym.pairs import require_law
from rocsym.result import Recipe, Result
from rocsym.result.arguments import namesakes, read_orders
from rocsym.result.assembly import conditions_for
from rocsym.symbolic.conditions import NONNEGATIVE, ZERO, Condition, Conditions, merged
from rocsym.symbolic.text import to_text

Item = TypeVar("Item", Law, Result)

_POINTS, _DIGITS = 20, (3, 10, 30)
_SINGULAR = "the Fisher information is singular"
_SEMIDEFINITE = "the covariance must be positive semidefinite"


def delta_variance(result: object, symbols: object, covariance: object) -> Result:
    """The variance of a result whose `symbols` are estimates with this covariance, to first order.

    The covariance is nested lists, an array or a matrix; for one symbol, its variance will do.

    >>> import rocsym as rs
    >>> a = sp.Symbol("a")
    >>> delta_variance(rs.auc(rs.roc(rs.Exponential(a), rs.Exponential(1))), a, 0.25)
    1/(4 (a + 1)^4)
    """
    measure = Result(result)
    estimated = _read_symbols(symbols, measure)
    is_single = not isinstance(covariance, Sequence) and not getattr(covariance, "shape", ())
    rows = [[covariance]] if is_single and len(estimated) == 1 else covariance
    matrix, conditions = _read_covariance(rows, len(estimated))
    guides = tuple(guide for entry in _leaves(rows) for guide in getattr(entry, "guides", ()))
    places = _upper_triangle(len(estimated))
    entries = [
        _in_symbols(measure.symbols, Result(matrix[i][j], conditions, guides=guides)) for i, j in places
    ]
    return _combined(
        "by the delta method, ", partial(_delta_form, len(estimated)), measure, estimated, entries
    )


def mle_variance(result: object, samples: Iterable[tuple[Law, object]]) -> Result:
    """The large-sample variance of a result at the maximum likelihood estimates from these samples.

    Each sample is a law and a size. All the symbols of the laws are estimated, and any others count as known.

    >>> import rocsym as rs
    >>> m, n = sp.symbols("m n")
    >>> mle_variance(rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 1))), [(rs.Normal(m, 1), n)])
    exp(-m^2/2)/(4 π n)
    """
    measure = Result(result)
    laws, sizes = _read_samples(samples, measure)
    estimated = sorted(set().union(*(law.free_symbols for law in laws)), key=str)
    if not estimated:
        raise ParameterError("these laws have no symbols to estimate; write them with those of the result")
    entries = [
        replace(_total_information(laws, sizes, estimated[i], estimated[j]), label=f"I_{i + 1}{j + 1}")
        for i, j in _upper_triangle(len(estimated))
    ]
    conditions = merged(*(each.conditions for each in (*entries, *sizes)))
    entries[0] = replace(entries[0], conditions=_where_regular(estimated, entries, conditions))
    rule = "by the delta method, at the inverse of the information, "
    return _combined(rule, partial(_inverse_form, len(estimated)), measure, estimated, entries)


def _total_information(laws: Sequence[Law], sizes: Sequence[Result], *pair: sp.Symbol) -> Result:
    """One entry, over all the observations and their independent markers."""
    terms: list[Result] = []
    for law, size in zip(laws, sizes, strict=True):
        for block, copies in independent_blocks(law):
            count = size if copies == 1 else size * Result(copies, law.conditions)
            terms += [count, information(block, *pair)] if block.free_symbols.issuperset(pair) else []
    return (
        terms[0].then("the information of independent observations adds up", _weighted_sum, *terms[1:])
        if terms
        else Result(0)
    )


def _combined(
    rule: str, form: partial, measure: Result, symbols: Sequence[sp.Symbol], entries: Sequence[Result]
) -> Result:
    """The form of the gradient and the entries. The steps of the measure itself are told once."""
    first, *others = (measure.diff(symbol) for symbol in symbols)
    others = [replace(each, record=each.record[-2:]) for each in others]
    gradient = [replace(each, label=f"g_{place}") for place, each in enumerate((first, *others), 1)]
    return _of_parts(rule, form, *gradient, *entries, closed=True)


def _of_parts(rule: str, form: partial, *parts: Result, closed: bool) -> Result:
    """Unlike other functions of results, it takes no limit where it is singular: the method fails there."""
    return replace(parts[0].then(rule, form, *parts[1:]), recipe=Recipe(_of_parts, (rule, form, *parts)))


def _upper_triangle(size: int) -> list[tuple[int, int]]:
    return list(combinations_with_replacement(range(size), 2))


def _mirrored(size: int, triangle: Sequence[sp.Expr]) -> Matrix:
    entries = dict(zip(_upper_triangle(size), triangle, strict=True))
    return tuple(tuple(entries[min(i, j), max(i, j)] for j in range(size)) for i in range(size))


def _weighted_sum(*pairs: sp.Expr) -> sp.Expr:
    return sp.Add(*map(sp.Mul, pairs[::2], pairs[1::2]))


def _delta_form(size: int, *parts: sp.Expr) -> sp.Expr:
    covariance = _mirrored(size, parts[size:])
    return sp.Add(*(parts[i] * covariance[i][j] * parts[j] for i in range(size) for j in range(size)))


def _eliminated(method: Callable[..., list[sp.Expr]], matrix: Matrix) -> list[sp.Expr]:
    """What the method makes of a matrix. If that is too long to multiply out, each entry stands as a letter."""
    with suppress(ParameterError):
        return method(matrix)
    letters = {entry: sp.Dummy() for row in matrix for entry in row if not entry.is_Rational}
    found = method(tuple(tuple(letters.get(entry, entry) for entry in row) for row in matrix))
    return [safe.replace(each, {letter: entry for entry, letter in letters.items()}) for each in found]


def _pivots(matrix: Matrix) -> list[sp.Expr]:
    """For each parameter, the information that is left when those before it are estimated too."""
    return list(pivots(matrix))


def _inverse_form(size: int, *parts: sp.Expr) -> sp.Expr:
    """The gradient goes in last, so that its long formulas are not multiplied out."""
    matrix, slots = _mirrored(size, [*map(safe.release, parts[size:])]), [sp.Dummy() for _ in range(size)]

    def form(group: list[int], block: Matrix) -> list[sp.Expr]:
        if 0 in _pivots(block):
            raise ConditionError(f"{_SINGULAR} at these values")
        return [factored(inverse_form(block, tuple(slots[place] for place in group)))]

    forms = (_eliminated(partial(form, group), part(matrix, group))[0] for group in linked_groups(matrix))
    return safe.replace(sp.Add(*forms), dict(zip(slots, parts, strict=False)))


def _where_regular(symbols: Sequence[sp.Symbol], triangle: Sequence[Result], given: Conditions) -> Conditions:
    """The conditions, narrowed to where the information is not singular. It is an error if that is next to nowhere."""
    guides = tuple(guide for entry in triangle for guide in entry.guides)

    def vanishes(pivot: sp.Expr, share: sp.Expr) -> bool:
        factors = [each for each, power in factor_list(pivot)[1] if power > 0 and each.free_symbols]
        if pivot == 0 or any(is_zero(each) for each in factors if each.is_polynomial()):
            return True
        return _is_lost(share, merged(given, answers()), guides)

    def check() -> None:
        matrix = _mirrored(len(symbols), [resolve(entry.expr, {}) for entry in triangle])
        for group in linked_groups(matrix):
            for place, pivot in zip(group, _eliminated(_pivots, part(matrix, group)), strict=False):
                if vanishes(pivot, sp.S.One if place == group[0] else pivot / matrix[place][place]):
                    *before, name = (to_text(symbols[at]) for at in group if at <= place)
                    fault = (
                        f"cannot tell {name} from {', '.join(before)}" if before else f"say nothing of {name}"
                    )
                    raise ConditionError(f"{_SINGULAR}: the samples {fault}")

    conditions = conditions_for(check, given)
    for each in conditions:
        if isinstance(each, Condition) and each.signs == ZERO and each not in given:
            raise ConditionError(each.reason)
    return conditions


def _is_lost(share: sp.Expr, conditions: Conditions, guides: tuple) -> bool:
    """Whether a share of the information is 0 to many digits at a general point. Algebra may not show that."""
    if share.is_Rational:
        return False
    points = [each for each in sample_points(conditions, _POINTS) if len({0, *each.values()}) > len(each)]
    if not points:
        return False
    # Values near 1 make the quickest integrals.
    point = min(points, key=lambda each: sum(abs(value) + 1 / abs(value) for value in each.values()))
    with suppress(PrecisionError, ConditionError):
        number = Result(1 + share, (), guides=guides).substituted(point)
        return all(abs(number.evalf(digits) - 1) < 10.0 ** (1 - digits) for digits in _DIGITS)
    return False


def _read_symbols(symbols: object, measure: Result) -> list[sp.Symbol]:
    listed = [symbols] if isinstance(symbols, sp.Symbol | str) else symbols
    if isinstance(listed, sp.MatrixBase):
        listed = list(listed)
    if (
        not isinstance(listed, Sequence | sp.Tuple)
        or not listed
        or not all(isinstance(each, sp.Symbol | str) for each in listed)
    ):
        raise ParameterError("give the estimated symbols as a list, in the order of the covariance")
    found = read_orders(list(listed), measure.symbols)
    if len({symbol.name for symbol in found}) < len(found):
        raise ParameterError("each estimated symbol must be listed once")
    return found


def _leaves(nested: object) -> list[object]:
    return (
        [leaf for each in nested for leaf in _leaves(each)] if isinstance(nested, list | tuple) else [nested]
    )


def _read_covariance(covariance: object, size: int) -> tuple[Matrix, Conditions]:
    wanted = f"there {'is 1 symbol' if size == 1 else f'are {size} symbols'}"
    matrix, conditions, rounding = read_symmetric(covariance, size, "the covariance", wanted)
    # Rounding may take a singular matrix just beyond the edge.
    padded = tuple(
        tuple(entry * (1 + rounding * int(i == j and entry.is_Rational)) for j, entry in enumerate(row))
        for i, row in enumerate(matrix)
    )
    variances = [row[place] for place, row in enumerate(matrix)]
    for needed in variances + [
        each for group in linked_groups(matrix) for each in eigenvalue_sums(part(padded, group))[1:]
    ]:
        condition, facts = (
            Condition(factored(needed), NONNEGATIVE, reason=_SEMIDEFINITE),
            Facts().given(conditions),
        )
        if not may_meet(condition, facts):
            raise ParameterError(
                f"{_SEMIDEFINITE}, but it gives some combination of the estimates a negative variance"
            )
        conditions = merged(conditions, [condition] if needed.free_symbols else [])
    return matrix, conditions


def _read_samples(samples: object, measure: Result) -> tuple[list[Law], list[Result]]:
    given = list(samples) if isinstance(samples, Iterable) else []
    if not given or not all(isinstance(each, tuple | list) and len(each) == 2 for each in given):
        raise ParameterError("mle_variance needs a list of (law, sample size) pairs")
    laws, sizes, symbols = [], [], measure.symbols
    for number, (law, size) in enumerate(given, 1):
        laws.append(_in_symbols(symbols, require_law(law, f"the law of sample {number}")))
        sizes.append(_in_symbols(symbols, POSITIVE.read(size, f"the size of sample {number}")))
        symbols = symbols | laws[-1].free_symbols
    return laws, sizes


def _in_symbols(symbols: set[sp.Symbol], item: Item) -> Item:
    """A symbol means the one of its name among these, whatever each assumes of itself."""
    own = item.symbols if isinstance(item, Result) else item.free_symbols
    renamed = namesakes(sp.Tuple(*own), symbols)
    return item.substituted(renamed) if renamed else item
