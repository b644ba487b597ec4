"""Special functions spelled out as integrals and series, so that they can be differentiated in their parameters.

The derivative of P(a, x) in the shape a has no name of its own. It is the integral of the density's derivative in a,
and is written as that. The formulas are those of the NIST Digital Library of Mathematical Functions (DLMF).
"""

from collections.abc import Callable
from itertools import count, product
from typing import Any

import sympy as sp

from rocsym.symbolic.discrete import RoughSummand, Sum
from rocsym.symbolic.implicit import integral

IsPositive = Callable[[sp.Expr], bool]


def variable_for(function: sp.Basic, name: str) -> sp.Dummy:
    """A bound variable that the function does not use. It is the same each time, so equal formulas stay equal."""
    taken = function.atoms(sp.Dummy)
    return next(each for index in count(1) if (each := sp.Dummy(name, dummy_index=index)) not in taken)


def in_parameter(function: Any, place: int) -> sp.Expr:
    """The derivative of one of our functions in the argument at this place, from its `spelled_out` form."""
    parameter, args = sp.Dummy(positive=True), list(function.args)
    back, args[place] = {parameter: args[place]}, parameter
    spelled = function.func(*args, evaluate=False).spelled_out(variable_for(function, "t"))
    term, *bounds = spelled.function.args if isinstance(spelled, Sum) else [spelled.function]
    change, *bounds = (each.xreplace(back) for each in (term * _score(term, parameter), *bounds))
    return (
        Sum(RoughSummand(change, *bounds), *spelled.limits)
        if bounds
        else integral(change, *spelled.limits[0])
    )


def _score(density: sp.Expr, parameter: sp.Symbol) -> sp.Expr:
    """The derivative of the logarithm of a product."""
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(density) if factor.has(parameter))
    return sp.Add(*(n.diff(parameter) * sp.log(base) + n * base.diff(parameter) / base for base, n in powers))


def spelled_out(function: sp.Expr, is_positive: IsPositive) -> sp.Expr | None:
    """One of SymPy's functions with its parameters in the open, if `is_positive` shows that a formula holds."""
    t, (first, *_, z) = variable_for(function, "t"), function.args
    if isinstance(function, sp.hyper):
        return _hypergeometric(function, is_positive)
    if isinstance(function, sp.besselk):  # DLMF 10.32.9
        return integral(sp.exp(-z * sp.cosh(t)) * sp.cosh(first * t), t, sp.S.Zero, sp.oo)
    if isinstance(function, sp.besseli):  # DLMF 10.25.2
        series = _hypergeometric(sp.hyper([], [first + 1], z**2 / 4), is_positive)
        return series and (z / 2) ** first / sp.gamma(first + 1) * series
    if isinstance(function, sp.expint):
        return integral(sp.exp(-z * t) * t**-first, t, sp.S.One, sp.oo)
    if isinstance(function, sp.lowergamma | sp.uppergamma):
        ends = (sp.S.Zero, z) if isinstance(function, sp.lowergamma) else (z, sp.oo)
        return integral(t ** (first - 1) * sp.exp(-t), t, *ends)
    return None


def _hypergeometric(function: sp.hyper, is_positive: IsPositive) -> sp.Expr | None:
    above, below, z = list(function.ap), list(function.bq), function.argument
    for a, b in product(above, below) if len(below) == 1 and len(above) <= 2 else ():
        if is_positive(a) and is_positive(b - a):  # Euler's integrals, DLMF 13.4.1 and 15.6.1
            t = variable_for(function, "t")
            rest = (1 - z * t) ** (a - sum(above)) if above[1:] else sp.exp(z * t)
            weight = t ** (a - 1) * (1 - t) ** (b - a - 1) / sp.beta(a, b - a, evaluate=False)
            return integral(weight * rest, t, sp.S.Zero, sp.S.One)
    converges = len(above) <= len(below) or (is_positive(1 - z) and is_positive(1 + z))
    if not (converges and all(map(is_positive, above + below))):
        return None
    n = variable_for(function, "n")

    def quotient(factor: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        return sp.Mul(*map(factor, above)) / sp.Mul(*map(factor, [*below, sp.S.One]))

    term = z**n * quotient(lambda a: sp.gamma(a + n) / sp.gamma(a, evaluate=a == 1))
    step = sp.Abs(z * quotient(lambda a: a + n), evaluate=False)
    rest = term / sp.Max(1 - step, 0, evaluate=False)
    return Sum(RoughSummand(term, sp.oo, rest, 0), (n, 0, sp.oo))
