"""Invert a monotone function, by undoing its operations one at a time, or else as a root."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import assume, attempt, between, decline, facts, is_zero, known
from rocsym.algebra.facts import is_fractional
from rocsym.algebra.ordinary import product, quotient
from rocsym.algebra.powers import real_power, split_log, square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.variables import dummy
from rocsym.special import NormalQuantile, Probability
from rocsym.special.base import Quantile
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from rocsym.symbolic.convolved import LongRoot
from rocsym.symbolic.implicit import Root
from rocsym.symbolic.kernel_sums import MANY, SEVERAL, kernels_in

_INVERSES = {
    sp.exp: safe.log,
    sp.log: safe.exp,
    sp.atan: sp.tan,
    sp.acot: sp.cot,
    sp.asin: sp.sin,
    sp.acos: sp.cos,
    sp.asinh: sp.sinh,
    sp.sinh: sp.asinh,
    sp.acosh: sp.cosh,
    sp.tanh: sp.atanh,
    sp.atanh: sp.tanh,
    sp.acoth: sp.coth,
    sp.erf: lambda value: NormalQuantile((1 + value) / 2) / sp.sqrt(2),
    sp.erfc: lambda value: -NormalQuantile(value / 2) / sp.sqrt(2),
}
# Where the half turn that holds the angle starts, less kπ, and the angle on it at which the function has a value.
_ANGLES = {
    sp.sin: (-sp.pi / 2, lambda k, value: k * sp.pi + (-1) ** abs(k) * sp.asin(value)),
    sp.cos: (0, lambda k, value: (k + 1) * sp.pi - sp.acos(value) if k % 2 else k * sp.pi + sp.acos(value)),
    sp.tan: (-sp.pi / 2, lambda k, value: k * sp.pi + sp.atan(value)),
    sp.cot: (0, lambda k, value: k * sp.pi + sp.pi / 2 - sp.atan(value)),
}
_INNER = dummy("w", "inner function")


def abridged(root: sp.Expr) -> sp.Expr:
    """A long root under a short name, so that formulas which repeat it stay short."""
    is_long = kernels_in(root) >= MANY and not root.free_symbols
    return LongRoot(f"root of a sum of {kernels_in(root)} kernels", sp.S, root) if is_long else root


def value_at(formula: sp.Expr, x: sp.Symbol, point: sp.Expr) -> sp.Expr:
    if isinstance(point, LongRoot) and kernels_in(formula) >= MANY and formula.free_symbols == {x}:
        return LongRoot(f"sum of {kernels_in(formula)} kernels at a root", sp.Subs, formula, (x, point))
    return safe.replace(formula, {x: point})


def invert(expr: sp.Expr, x: sp.Symbol, value: sp.Expr, low: sp.Expr, high: sp.Expr, trend: int) -> sp.Expr:
    """The x between low and high at which a rising (trend 1) or falling (-1) expression has the value."""
    unknown = dummy(
        "t", str(len(value.atoms(Root)) + len(expr.atoms(Root))) + str(len(value.atoms(sp.Dummy)))
    )
    function = safe.replace(expr, {x: unknown})
    if kernels_in(function) >= SEVERAL:
        return abridged(Root(trend * (function - value), unknown, low, high))
    with between(unknown, low, high):
        solution = attempt(undone, function, unknown, value)
        # Between the roots of a quadratic, its sign is known only from the trend.
        may_be_roots = solution is None and sp.Tuple(low, high).has(sp.Pow) and function.has(sp.log)
        if may_be_roots and (slope := function.diff(unknown)).is_rational_function(unknown):
            assume(trend * factored(slope), NONNEGATIVE)
            solution = attempt(undone, function, unknown, value)
    # Which root of a quadratic in ln x is meant shows only on the range of ln x.
    if solution is None and not (in_logs := expr.xreplace({sp.log(x): _INNER})).has(x):
        with between(unknown, *(-sp.oo if end == 0 else safe.log(end) for end in (low, high))):
            logarithm = attempt(undone, in_logs.xreplace({_INNER: unknown}), unknown, value)
        solution = None if logarithm is None else safe.exp(logarithm)
    return Root(trend * (function - value), unknown, low, high) if solution is None else solution


def undone(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    """A formula for the x at which the expression has the value. It must be monotone on its range, and reach it."""
    if expr == x:
        return value
    if isinstance(expr, sp.Piecewise | sp.Integral | sp.Sum | Root):
        decline()
    moving = [arg for arg in expr.args if arg.has(x)]
    if len(moving) > 1:
        return _undo_repeated(expr, x, value)
    if not moving:
        decline()
    inner = moving[0]
    fixed = [arg for arg in expr.args if arg is not inner]
    if expr.is_Add:
        return undone(inner, x, value - sp.Add(*fixed))
    if expr.is_Mul:
        return undone(inner, x, quotient(value, product(*fixed)))
    if expr.is_Pow:
        if inner == expr.exp:
            return undone(inner, x, safe.log(value) / safe.log(expr.base))
        return undone(inner, x, _root(expr, value))
    if (
        isinstance(expr, Probability)
        and inner == expr.args[-1]
        and (named := expr.argument_at(value)) is not None
    ):
        return undone(inner, x, named)
    if isinstance(expr, Quantile) and inner == expr.args[-1]:
        return undone(inner, x, expr.inverts(*fixed, value))
    if type(expr) in _ANGLES:
        start, angle = _ANGLES[type(expr)]
        count = facts().steps_below(inner - start, sp.pi)
        return decline() if count is None else undone(inner, x, angle(count, value))
    if type(expr) in _INVERSES:
        return undone(inner, x, _INVERSES[type(expr)](value))
    decline()


def _root(power: sp.Pow, value: sp.Expr) -> sp.Expr:
    times = safe.whole_number(power.exp)
    if times == -1 or is_fractional(power.exp) or known(power.base, NONNEGATIVE):
        return real_power(value, 1 / power.exp)
    if times is not None and known(power.base, NEGATIVE):
        return -real_power((-1) ** abs(times) * value, 1 / power.exp)
    decline()


def _undo_repeated(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    """x occurs more than once: look for one inner function in which the equation is simple."""
    constant, moving = expr.as_independent(x, as_Add=True)
    terms = [term.as_independent(x, as_Add=False) for term in sp.Add.make_args(moving)]
    if len(terms) == 2 and all(isinstance(part, sp.log) for _, part in terms):
        (weight, first), (other_weight, second) = terms
        if known(weight + other_weight, ZERO):
            return undone(first.args[0] / second.args[0], x, safe.exp((value - constant) / weight))
    if (
        len(terms) == 2
        and all(isinstance(part, sp.atan) for _, part in terms)
        and known(value - constant, ZERO)
    ):
        (weight, first), (other_weight, second) = terms
        if (side := other_weight / weight) in (1, -1):  # as the function is odd
            return undone(factored(first.args[0] + side * second.args[0]), x, sp.S.Zero)
    if len(terms) == 2 and (solution := attempt(_log_cosh, moving, x, value - constant)) is not None:
        return solution
    if len(terms) == 1 and (squared := _without_square_roots(terms[0][1])) is not None:
        return undone(squared, x, ((value - constant) / terms[0][0]) ** 2)
    parts = (each for each in sp.postorder_traversal(expr) if isinstance(each, sp.Expr) and each != expr)
    inners = dict.fromkeys(each for each in parts if each.has(x) and not each.is_Add)
    for inner in sorted(inners, key=lambda each: not (each.is_Pow and each.exp == 2)):
        outer = expr.xreplace({inner: _INNER, inner**2: _INNER**2})
        if not outer.has(x) and (solution := attempt(_solve_simple, outer, inner, value)) is not None:
            return undone(inner, x, solution)
    return _lambert(expr, x, value)


def _log_cosh(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    """w ln(1 + exp(2z)) - wz is w ln(2 cosh z), as in the ratio of a symmetric mixture to a normal law."""
    logs = [each for each in expr.atoms(sp.log) if each.has(x) and known(each.args[0] - 1, POSITIVE)]
    if len(logs) != 1 or not known(weight := expr.coeff(logs[0]), NONZERO):
        decline()
    z = split_log(logs[0].args[0] - 1) / 2
    rest = factored((expr - weight * logs[0]) / weight + z)
    side = 1 if known(z, POSITIVE) else -1 if known(z, NEGATIVE) else decline()
    return decline() if rest.has(x) else undone(z, x, side * sp.acosh(safe.exp(value / weight - rest) / 2))


def _without_square_roots(product: sp.Expr) -> sp.Expr | None:
    """The square of a product such as x/√(1 + x²), if it keeps one sign."""
    factors = [each.as_base_exp() for each in sp.Mul.make_args(product)]
    has_root = any(exponent.is_Rational and exponent.q == 2 for _, exponent in factors)
    return sp.Mul(*(base ** (2 * n) for base, n in factors)) if has_root and known(product, NONZERO) else None


def _coefficients(expr: sp.Expr, variable: sp.Symbol, highest: int) -> list[sp.Expr]:
    """Of a polynomial of at most that degree, constant first."""
    if not expr.is_polynomial(variable):
        decline()
    coefficients = []
    for n in range(highest + 1):
        coefficients.append(factored(expr.xreplace({variable: sp.S.Zero})))
        expr = expr.diff(variable) / (n + 1)
    return coefficients if factored(expr) == 0 else decline()


def _solve_simple(outer: sp.Expr, inner: sp.Expr, value: sp.Expr) -> sp.Expr:
    """A ratio of polynomials of degree 2 at most."""
    constant, factors = factor_list(safe.release(outer))
    fixed = sp.Mul(constant, *(base**times for base, times in factors if not base.has(_INNER)))
    moving = [(base, times) for base, times in factors if base.has(_INNER)]
    top, bottom = (sp.Mul(*(base ** abs(n) for base, n in moving if side * n > 0)) for side in (1, -1))
    if len(moving) == 1 and moving[0][1] != 1 and not moving[0][0].is_Add:
        decline()
    if bottom != 1 and (line := attempt(_coefficients, factored(fixed * top - value * bottom), _INNER, 1)):
        return factored(-line[0] / line[1]) if line[1] != 0 else decline()
    above, below = _coefficients(fixed * top, _INNER, 2), _coefficients(bottom, _INNER, 2)
    # At the solution, the quadratic has the slope of the ratio times its denominator.
    slope = factored((fixed * top / bottom).diff(_INNER) * bottom).xreplace({_INNER: inner})
    if bottom != 1 and not (known(slope, NONNEGATIVE) or known(-slope, NONNEGATIVE)):
        decline()
    c, b, a = (each - value * other for each, other in zip(above, below, strict=True))
    if is_zero(a):
        return -c / b
    side = 1 if known(slope, NONNEGATIVE) else -1 if known(-slope, NONNEGATIVE) else decline()
    return (side * square_root(b**2 - 4 * a * c) - b) / (2 * a)


def _lambert(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> sp.Expr:
    """(α + βx) exp(cx) = value."""
    offset, moving = expr.as_independent(x, as_Add=True)
    exponentials = [each for each in moving.atoms(sp.exp) if each.has(x)]
    if len(exponentials) != 1:
        decline()
    shift, rate = _coefficients(exponentials[0].args[0], x, 1)
    alpha, beta = _coefficients(factored(moving / exponentials[0]), x, 1)
    if not (known(beta, NONZERO) and known(rate, NONZERO)):
        decline()
    origin = factored(rate * alpha / beta)
    above_branch_point = rate * x + origin + 1
    branch = (
        0 if known(above_branch_point, POSITIVE) else -1 if known(above_branch_point, NEGATIVE) else decline()
    )
    argument = (value - offset) * rate / beta * safe.exp(origin - shift)
    return (sp.LambertW(argument, branch) - origin) / rate
