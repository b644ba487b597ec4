"""The chain rule, through integrals, sums and roots.

An integral follows Leibniz's rule. It is first cut where its integrand jumps, so that a jump is a moving end like any
other. Where the integrand is singular at a moving end, the variable of integration is carried along with the ends, as
in Reynolds's transport theorem: that is a change to fixed limits and back. A sum is differentiated term by term, and a
root by the implicit function theorem.

A kink under an integral, a sum or a root becomes two cases, with no value where they tie. An integral passes over
single ties. In a sum or a root, or on a whole stretch, a tie may be a kink of the result, which then has no value.
"""

from collections.abc import Iterator, Mapping
from functools import reduce

import sympy as sp
from sympy.core.relational import Relational

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    answers,
    assume,
    attempt,
    between,
    bound_variables,
    briefly,
    gap,
    is_at_most,
    is_zero,
    known,
    sign,
    signs,
)
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.inversion import invert
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import addends
from rocsym.algebra.tidy import tidy
from rocsym.errors import ConditionError, DerivationError
from rocsym.special import Probability, SpecialFunction
from rocsym.special.shapes import spelled_out, variable_for
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE, SIGNS_OF_RELATION, ZERO
from rocsym.symbolic.discrete import RoughSummand, Sum, Summand
from rocsym.symbolic.implicit import Root, integral
from rocsym.symbolic.text import to_text

Rates = Mapping[sp.Symbol, sp.Expr]
"""How fast each symbol moves."""

BINDERS = (Root, sp.Integral, sp.Sum)
STEPS = (sp.floor, sp.ceiling)
_JUMPS = (sp.Piecewise, sp.sign, sp.Heaviside)
WITH_CASES = (*_JUMPS, sp.Abs, sp.Min, sp.Max)
_WITH_PARAMETERS = (sp.hyper, sp.meijerg, sp.besseli, sp.besselk, sp.expint, sp.lowergamma, sp.uppergamma)
_EFFORT_TO_TIDY = 400


class OnBoundary(Exception):
    """The formula changes at this very value of the symbol."""


def side_of(expr: sp.Expr, rates: Rates) -> int:
    """The sign all around the current point. Raises `OnBoundary` if the expression moves through zero there."""
    if _moves(expr, rates) and is_zero(expr):
        raise OnBoundary
    return sign(expr)


def _moves(expr: sp.Basic, rates: Rates) -> bool:
    return not expr.free_symbols.isdisjoint(rates)


def _is_bound(expr: sp.Basic) -> bool:
    """Whether it holds the variable of an integral, a sum or a root around it, on which no case may depend."""
    return not expr.free_symbols.isdisjoint(bound_variables())


def slope(expr: sp.Expr, rates: Rates) -> sp.Expr:
    """The derivative in the current case, wherever each operation is smooth."""
    if not _moves(expr, rates):
        return sp.S.Zero
    if expr.is_Symbol:
        return rates[expr]
    if expr.is_Add:
        total = sp.Add(*(slope(arg, rates) for arg in expr.args))
        # As x is carried along with a, the rate of x - a must show that it vanishes at a.
        return factored(total) if len(rates) > 1 and expr.is_rational_function(*rates) else total
    if expr.is_Mul:
        return _of_product(expr, rates)
    if expr.is_Pow:
        base, exponent = expr.args
        by_exponent = slope(exponent, rates) * safe.log(base) if _moves(exponent, rates) else 0
        return expr * (by_exponent + (slope(base, rates) * exponent / base if _moves(base, rates) else 0))
    if isinstance(expr, Root):
        return _of_root(expr, rates)
    if isinstance(expr, sp.Integral | sp.Sum):
        return (_of_sum if isinstance(expr, sp.Sum) else _of_integral)(*_outermost(expr), rates)
    return (_of_cases if isinstance(expr, WITH_CASES) else _of_function)(expr, rates)


def score(product: sp.Expr, rates: Rates) -> sp.Expr:
    """The derivative of the logarithm, factor by factor."""
    return sp.Add(*(slope(factor, rates) / factor for factor in sp.Mul.make_args(product)))


def _of_product(product: sp.Expr, rates: Rates) -> sp.Expr:
    """Under an integral or a sum, a density stays in one piece, and is multiplied by its score."""
    kept, rest = sp.sift(
        product.args, lambda factor: _is_bound(product) and _is_own_factor(factor, rates), binary=True
    )
    terms = [sp.Mul(*rest[:at], slope(factor, rates), *rest[at + 1 :]) for at, factor in enumerate(rest)]
    density = sp.Mul(*kept)
    return density * sp.Add(*terms, sp.Mul(score(density, rates), *rest))


def _is_own_factor(factor: sp.Expr, rates: Rates) -> bool:
    """Whether it is a factor of its derivative."""
    base, exponent = factor.as_base_exp()
    is_whole_power = _moves(factor, rates) and exponent.is_Integer and exponent > 0
    return not is_whole_power or isinstance(base, sp.gamma | sp.binomial)


def _of_function(function: sp.Expr, rates: Rates) -> sp.Expr:
    if isinstance(function, STEPS):
        if _is_bound(function):
            raise DerivationError(f"the jumps of {to_text(function)} could not be followed")
        side_of(function.args[0] - function, rates)
        return sp.S.Zero
    if isinstance(function, _WITH_PARAMETERS) and _moves(sp.Tuple(*function.args[:-1]), rates):
        spelled = spelled_out(function, lambda each: known(each, POSITIVE))
        return _no_formula(function) if spelled is None else slope(spelled, rates)
    if (
        isinstance(function, sp.zeta)
        and _moves(function.args[0], rates)
        and known(function.args[0] - 1, POSITIVE)
    ):
        n, order, first = variable_for(function, "n"), function.args[0], sp.Mul(*function.args[1:])
        return slope(Sum(Summand((n + first - 1) ** -order, sp.oo, sp.oo, 1), (n, 1, sp.oo)), rates)
    # A large shape is held, since the derivative has its gamma function.
    held = safe.hold_awkward(function) if isinstance(function, SpecialFunction) else function
    total = sp.S.Zero
    for place, arg in enumerate(function.args, 1):
        if (inner := slope(arg, rates)) != 0:
            try:
                total += held.fdiff(place) * inner
            except sp.core.function.ArgumentIndexError:
                _no_formula(function)
    return _no_formula(function) if safe.distinct_parts(total, sp.Derivative) else total


def _no_formula(function: sp.Expr) -> sp.Expr:
    raise DerivationError(f"no formula is known for this derivative of {to_text(function)}")


def _switch(node: sp.Expr) -> sp.Expr:
    """The expression whose sign makes the first choice among the cases."""
    if isinstance(node, sp.Piecewise):
        relation = next(
            each for each in sp.preorder_traversal(node.args[0][1]) if isinstance(each, Relational)
        )
        return relation.lhs - relation.rhs
    return node.args[1] - node.args[0] if isinstance(node, sp.Min | sp.Max) else node.args[0]


def _taken(node: sp.Expr, side: int) -> sp.Expr:
    """What is left of the cases where their switch has this sign."""
    if isinstance(node, sp.Min | sp.Max):
        left = [node.args[(side > 0) == isinstance(node, sp.Max)], *node.args[2:]]
        return safe.build(node, left) if left[1:] else left[0]
    if not isinstance(node, sp.Piecewise):
        return side * node.args[0] if isinstance(node, sp.Abs) else node.func(side, *node.args[1:])
    switch = _switch(node)
    truths = {
        each: sp.S(side in SIGNS_OF_RELATION[type(each)])
        for each in node.atoms(Relational)
        if each.lhs - each.rhs == switch
    }
    pieces = [(value, case.xreplace(truths)) for value, case in node.args]
    if not (pieces := [piece for piece in pieces if piece[1] != sp.false]):
        raise ConditionError("the formula is undefined there")
    return pieces[0][0] if pieces[0][1] == sp.true else sp.Piecewise(*pieces, evaluate=False)


def _of_cases(node: sp.Expr, rates: Rates) -> sp.Expr:
    switch = _switch(node)
    if not _is_bound(switch) or len(signs(switch)) == 1:
        return slope(_taken(node, side_of(switch, rates)), rates)
    if isinstance(node, sp.Piecewise) and not _moves(_switches(node), rates):
        return sp.Piecewise(*((slope(value, rates), case) for value, case in node.args), evaluate=False)
    relations = {1: sp.Gt, -1: sp.Lt} | ({} if _moves(switch, rates) else {0: sp.Eq})
    pieces = [
        (slope(_taken(node, side), rates), is_(switch, 0, evaluate=False)) for side, is_ in relations.items()
    ]
    return sp.Piecewise(*pieces, evaluate=False)


def _outermost(expr: sp.Integral | sp.Sum) -> tuple[sp.Expr, sp.Symbol, sp.Expr, sp.Expr]:
    """The body, variable and limits of the last of perhaps several integrations or summations."""
    if any(len(limit) != 3 for limit in expr.limits):
        raise DerivationError("an integral needs both of its limits to be differentiated")
    wrap = Sum if isinstance(expr, sp.Sum) else lambda body, limit: integral(body, *limit)
    return reduce(wrap, expr.limits[:-1], expr.function), *expr.limits[-1]


def _neat(body: sp.Expr) -> sp.Expr:
    with briefly(_EFFORT_TO_TIDY):
        return attempt(tidy, body) or body


def _of_sum(term: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr, rates: Rates) -> sp.Expr:
    if slope(low, rates) != 0 or slope(high, rates) != 0:
        raise DerivationError("the number of terms of a sum is whole, so there is no derivative in it")
    term, *bounds = term.args if isinstance(term, Summand) else [term]
    if not bounds and (high - low).is_infinite and term.has(*_JUMPS):
        raise DerivationError(
            "the sum may jump at any of infinitely many places, so it was not differentiated"
        )
    with between(index, low - sp.S.Half, high + sp.S.Half):
        _require_steady_ends(term, [end for end in ends(index, low, high) if end.end.is_infinite], rates)
        change = slope(term, rates)
    if change == 0:
        return change
    return Sum(RoughSummand(change, *bounds) if bounds else change, (index, low, high))


def _side_at_end(limit: sp.Expr, rates: Rates) -> int:
    """Like `side_of` for a limit, which is plain 0 also where only the equation of the current case makes it so."""
    if limit == 0 and any(each.signs == ZERO and _moves(each.expr, rates) for each in answers()):
        raise OnBoundary
    return side_of(limit, rates)


def _rooms(root: Root) -> Iterator[tuple[sp.Expr, int, sp.Expr]]:
    """Each end that the root may reach, the way inward, and something that is positive unless it does."""
    function, x, low, high = root.args
    for end, inward in ((low, 1), (high, -1)):
        if not (end.is_infinite or known(root - end, NONZERO)):
            with between(x, low, high), briefly():
                height = attempt(Approach(x, end, inward).limit, function)
            yield end, inward, inward * (root - end) if height is None else -inward * tidy(height)


def end_reached(root: Root, rates: Rates) -> sp.Expr | None:
    """The end at which a root stays around the current point. If there is none, the case learns that."""
    for end, inward, room in _rooms(root):
        if not _is_bound(room):
            if _side_at_end(room, rates) <= 0:
                return end
            assume(inward * (root - end), POSITIVE)
    return None


def _of_root(root: Root, rates: Rates) -> sp.Expr:
    if (end := end_reached(root, rates)) is not None:
        return slope(end, rates)
    function, x, low, high = root.args
    stuck = [
        (slope(end, rates), sp.Le(room, 0, evaluate=False))
        for end, _, room in _rooms(root)
        if not known(room, POSITIVE)
    ]
    with between(x, low, high):
        change = _neat(-slope(function, rates) / slope(function, {x: sp.S.One}))
    inside = safe.replace(change, {x: root})
    return sp.Piecewise(*stuck, (inside, True), evaluate=False) if stuck else inside


def _of_integral(body: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, rates: Rates) -> sp.Expr:
    if low == high:
        return sp.S.Zero
    speeds = {end: slope(end, rates) for end in (low, high)}
    moving = [end for end, speed in speeds.items() if speed != 0]
    troubles = [each.expr for node in _operations(body, x) for each in smooth_where(node) or ()]
    if (reach := _reach(body, troubles, x, low, high, rates)) is None:
        return -_of_integral(body, x, high, low, rates)
    for node in _operations(body, x):
        is_rough = isinstance(node, _JUMPS) or any(each.has(node) for each in troubles)
        if isinstance(node, WITH_CASES) and is_rough and (moving or _moves(_switches(node), rates)):
            return sp.Add(*(_of_integral(*part, rates) for part in _cut(body, node, x, low, high, rates)))
    singular = [end for end in speeds if not end.is_infinite and _is_singular(troubles, x, end, rates)]
    is_carried = not set(singular).isdisjoint(moving)
    at_ends = ((1 if end == high else -1) * speeds[end] * _at(body, x, end) for end in moving)
    if known(gap(low, high), ZERO):
        return sp.Add(*at_ends)
    with between(x, *reach):
        _require_no_hidden_jump(body, x, rates)
        _require_steady_ends(body, [end for end in ends(x, low, high) if end.end not in moving], rates)
        if is_carried:
            speed = _carried(x, speeds)
            change = _neat(slope(body, {**rates, x: speed}) + speed.diff(x) * body)
        else:
            change = _neat(slope(body, rates))
    return sp.Add(
        *(() if is_carried else at_ends),
        *(integral(part, x, low, high) for part in _apart(change, x) if part != 0),
    )


def _at(body: sp.Expr, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    """The integrand at one of its limits. A root often meets that very point, where its digits would come hard."""
    there = safe.replace(body, {x: point})
    met = (root for root in there.atoms(Root) if point in root.args[2:])
    return safe.replace(
        there, {root: point for root in met if tidy(safe.replace(root.args[0], {root.args[1]: point})) == 0}
    )


def _apart(change: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The slope of a root takes many digits next to a turning point, at which an inner integral is too slow."""
    if not all(any(x in each.free_symbols for each in change.atoms(kind)) for kind in (Root, sp.Integral)):
        return [change]
    return [
        sp.Add(*terms) for terms in sp.sift(addends(change), lambda term: term.has(sp.Integral), binary=True)
    ]


def _reach(
    body: sp.Expr, troubles: list[sp.Expr], x: sp.Symbol, low: sp.Expr, high: sp.Expr, rates: Rates
) -> tuple[sp.Expr, sp.Expr] | None:
    """A range that holds x, or None if the limits run downward. Their order opens cases only where it matters."""
    if known(gap(low, high), ZERO):
        if body.has(*WITH_CASES) or _is_singular(troubles, x, low, rates):
            raise OnBoundary
        return low, high
    if not known(gap(low, high), NONNEGATIVE) and not body.has(*WITH_CASES):
        with between(x, -sp.oo, sp.oo):
            if all(known(each, NONZERO) for each in troubles if _moves(each, rates)):
                return -sp.oo, sp.oo
    return (low, high) if is_at_most(low, high) else None


def _carried(x: sp.Symbol, speeds: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    """The speed of a point that keeps its place between the two ends."""
    (low, first), (high, last) = speeds.items()
    if low.is_infinite or high.is_infinite:
        return first + last
    return factored((first * (high - x) + last * (x - low)) / (high - low))


def _operations(expr: sp.Basic, x: sp.Symbol) -> Iterator[sp.Expr]:
    """The parts that depend on x, outermost first. An inner integral, sum or root sees to its own."""
    if expr.args and x in expr.free_symbols and not isinstance(expr, BINDERS):
        yield from [expr] * isinstance(expr, sp.Expr)
        for arg in expr.args:
            yield from _operations(arg, x)


def _switches(node: sp.Expr) -> sp.Basic:
    return sp.Tuple(*(case for _, case in node.args)) if isinstance(node, sp.Piecewise) else node


def _cut(
    body: sp.Expr, node: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, rates: Rates
) -> list[tuple[sp.Expr, sp.Symbol, sp.Expr, sp.Expr]]:
    """The integral in one or two parts, on each of which the first choice among the node's cases is made."""
    switch = _switch(node)
    with between(x, low, high):
        steepness = tidy(slope(switch, {x: sp.S.One}))
        if steepness != 0 and (known(steepness, NONZERO) or not steepness.has(x)):
            first, last = (_side_at_end(tidy(end.limit(switch)), rates) for end in ends(x, low, high))
        elif steepness == 0 or known(switch, NONZERO):
            first = last = side_of(switch, rates)
        else:
            raise DerivationError(
                f"the integrand may jump where {to_text(switch)} = 0, which was not located"
            )
    alike = [
        each for each in _operations(body, x) if isinstance(each, WITH_CASES) and _switch(each) == switch
    ]
    if first * last >= 0:
        parts = [(first or last, low, high)]
    else:
        point = invert(switch, x, sp.S.Zero, low, high, last)
        parts = [(first, low, point), (last, point, high)]
    return [
        (safe.replace(body, {each: _taken(each, side) for each in alike}), x, a, b) for side, a, b in parts
    ]


def _is_singular(troubles: list[sp.Expr], x: sp.Symbol, end: sp.Expr, rates: Rates) -> bool:
    """Whether one of these is zero at the end. One that only passes through zero there marks a boundary."""
    values = [tidy(safe.replace(each, {x: end})) for each in troubles if x in each.free_symbols]
    finite = (value for value in values if not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo))
    if any(_moves(value, rates) and not _is_bound(value) and is_zero(value) for value in finite):
        raise OnBoundary
    return any(value == 0 or value.has(sp.nan, sp.zoo) for value in values)


def _require_steady_ends(body: sp.Expr, approaches: list[Approach], rates: Rates) -> None:
    """A term that leads at an end must not vanish, as a² does in exp(-a²x) or in 1/(a² + x²).

    The integrand then changes on ever larger or smaller scales, which its derivative at that point does not show.
    """
    for end in approaches:
        for node in _operations(body, end.x):
            is_polynomial = node.is_Add or node.is_Mul or (node.is_Pow and smooth_where(node) == [])
            for arg in () if is_polynomial else (each for each in node.args if isinstance(each, sp.Expr)):
                is_pole = any(need.expr == arg for need in smooth_where(node) or ())
                for weight in _leading_weights(arg, end, rates, floor=not is_pole):
                    side_of(weight, rates)


def _leading_weights(total: sp.Expr, end: Approach, rates: Rates, floor: bool) -> Iterator[sp.Expr]:
    """The moving factors that may be zero, of terms which may outgrow the others, and with a `floor`, 1 too."""
    constant, rest = total.as_independent(end.x, as_Add=True)
    terms = [
        (constant, sp.S.One),
        *(each.as_independent(end.x, as_Add=False) for each in sp.Add.make_args(rest)),
    ]
    for weight, shape in terms if rest != 0 else ():
        if _moves(weight, rates) and not _is_bound(weight) and 0 in signs(weight):
            others = [other for factor, other in terms if other != shape and known(factor, NONZERO)]
            ratios = (attempt(end.limit, shape / other) for other in [sp.S.One] * floor + others)
            if all(each is None or each.is_infinite for each in ratios):
                yield weight


def _require_no_hidden_jump(expr: sp.Expr, x: sp.Symbol, rates: Rates, is_bare: bool = True) -> None:
    """A moving singularity may make a jump that the derivative no longer shows, as in atan(1/(x - a)).

    A `bare` one, which stands in sums, products and logarithms alone, cancels or stays in sight of the quadrature.
    So it is let pass where the signs are past deciding, as they may be for a sum of probabilities.
    """
    if x not in expr.free_symbols or not _moves(expr, rates) or isinstance(expr, BINDERS):
        return
    is_open = isinstance(expr, sp.Add | sp.Mul | sp.log) or (expr.is_Pow and expr.exp.is_Integer)
    is_continuous = isinstance(expr, Probability) or (expr.is_Pow and known(expr.exp, POSITIVE))
    for need in (smooth_where(expr) or ()) if isinstance(expr, sp.Expr) and not is_continuous else ():
        may_pass = not need.expr.is_rational_function(x) and (is_bare if is_open else not expr.is_Pow)
        if _may_cross(need.expr, x, rates) and not may_pass:
            raise DerivationError(
                f"the integrand may be singular where {to_text(need.expr)} = 0, which moves"
            )
    for arg in expr.args:
        _require_no_hidden_jump(arg, x, rates, is_bare and is_open)


def _may_cross(trouble: sp.Expr, x: sp.Symbol, rates: Rates) -> bool:
    """Whether it may have a zero in x that moves, or that appears, as that of x² + a² does at a = 0."""
    if x not in trouble.free_symbols or not _moves(trouble, rates) or known(trouble, NONZERO):
        return False
    if _moves(constant := trouble.as_independent(x, as_Add=True)[0], rates) and not _is_bound(constant):
        side_of(constant, rates)
    return not known(trouble, NONZERO)
