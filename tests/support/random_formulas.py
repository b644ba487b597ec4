"""Seeded random formulas, and their values in Arb's balls, by no code of rocsym's."""

import sympy as sp
from flint import arb, ctx, fmpq

R = sp.Rational
POINTS = [sp.S(each) for each in (-3, -2, -1, R(-1, 2), 0, R(1, 2), 1, R(3, 2), 2, 3)]
IN_ARB = {
    **{
        getattr(sp, name): getattr(arb, name)
        for name in "exp log sin cos tan cot asin acos atan sinh cosh tanh asinh acosh atanh".split()  # noqa: SIM905
    },
    sp.erf: arb.erf,
    sp.erfc: arb.erfc,
    sp.gamma: arb.gamma,
    sp.floor: arb.floor,
    sp.sign: arb.sgn,
    sp.Abs: abs,
    sp.acot: lambda z: arb.pi() / 2 if z.is_zero() else (1 / z).atan(),
}


def random_formula(generator, symbols, depth):
    """A formula that SymPy has not turned into a complex or an infinite one."""
    while True:
        formula = _grown(generator, symbols, depth)
        known = all(type(each) in (*IN_ARB, sp.Min, sp.Max) for each in formula.atoms(sp.Function))
        if (
            known
            and formula.free_symbols
            and not formula.has(sp.I, sp.nan, sp.zoo, sp.oo, -sp.oo, sp.AccumBounds)
        ):
            return formula


def _grown(generator, symbols, depth):
    if depth == 0:
        return generator.choice(symbols if generator.random() < 0.75 else POINTS)
    first, second = (_grown(generator, symbols, each) for each in (depth - 1, generator.randrange(depth)))
    match generator.randrange(8):
        case 0:
            return first + second
        case 1:
            return first - second
        case 2:
            return first * second
        case 3:
            return first ** generator.choice([second, *symbols])
        case 4:
            return first ** generator.choice([-2, -1, 2, 3, R(1, 2), R(1, 3)])
    return generator.choice(list(IN_ARB))(first)


def ball(formula, point, bits=300):
    """Its value, which is not finite if any part of it is undefined or not real."""
    with ctx.workprec(bits):
        return _ball(formula, point)


def _ball(formula, point):
    formula = point.get(formula, formula)
    if formula.is_Rational:
        return arb(fmpq(int(formula.p), int(formula.q)))
    if not formula.args:
        return {sp.pi: arb.pi(), sp.E: arb.const_e()}.get(formula, arb.nan())
    args = [_ball(arg, point) for arg in formula.args]
    if not all(arg.is_finite() for arg in args):
        return arb.nan()
    if formula.is_Add:
        return sum(args)
    if formula.is_Mul:
        return args[0] * _ball(sp.Mul(*formula.args[1:], evaluate=False), point)
    if formula.is_Pow:
        return args[0] ** args[1]
    if type(formula).__name__ == "NormalCDF":
        return (-args[0] / arb(2).sqrt()).erfc() / 2
    if type(formula).__name__ == "Held":
        return args[0]
    return IN_ARB[type(formula)](*args) if type(formula) in IN_ARB else arb.nan()


def sign_of(value):
    """The sign of a ball, or `None` if it has none."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value.is_zero() else None
