"""Meijer's G: SymPy's class, with digits from Arb."""

from collections.abc import Callable

import sympy as sp

from rocsym.numeric import evalf_hook
from rocsym.symbolic.lambdified import Lambdified
from rocsym.symbolic.terms import Routine, Term


class meijerg(Lambdified, sp.meijerg):  # SymPy's printers know it by this name
    """`sympy.meijerg`, but never evaluated by mpmath's series, which may not end at argument 1."""

    is_extended_real = True

    def __new__(cls, *args: object, **options: object) -> sp.Expr:
        """At an end of its domain it is NaN, so that a limit is taken there."""
        try:
            return sp.nan if args[-1] in (0, sp.oo) else super().__new__(cls, *args, **options)
        except ValueError:
            return sp.nan

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return evalf_hook(self, prec)

    def fdiff(self, argindex: int = 3) -> sp.Expr:
        """DLMF 16.19.5. The parameter that moves is one that then cancels, if there is one."""
        if argindex != 3:
            raise sp.core.function.ArgumentIndexError(self, argindex)
        an, ap, bm, bq, z = [*self.an], self.aother, [*self.bm], self.bother, self.argument
        moves = [(a - 1 not in bq, an, j, -1) for j, a in enumerate(an)]
        moves += [(b + 1 not in ap, bm, j, 1) for j, b in enumerate(bm)]
        _, row, j, step = min(moves, key=lambda move: move[0])
        weight = row[j] + min(step, 0)
        row[j] += step
        return (weight * self - step * meijerg(an, ap, bm, bq, z)) / z


def orders(function: sp.meijerg) -> tuple[int, int, int]:
    return len(function.bm), len(function.an), len(function.ap)


def in_code(expr: sp.Basic, value: Callable[[sp.Expr], Term]) -> Term | None:
    """The call in generated code, for a G or for a higher pFq of a negative argument, which is one (DLMF 16.18.1)."""
    if isinstance(expr, sp.hyper) and len(expr.bq) > 1 and expr.argument.could_extract_minus_sign():
        top, bottom = (sp.Mul(*(sp.gamma(a, evaluate=False) for a in row)) for row in (expr.bq, expr.ap))
        an, bq = ([1 - each for each in row] for row in (expr.ap, expr.bq))
        return value(top / bottom * meijerg(an, [], [0], bq, -expr.argument))
    if not isinstance(expr, sp.meijerg):
        return None
    args = [*expr.ap, *expr.bq, expr.argument]
    slots = ", ".join(f"{{{place}}}" for place in range(len(args)))
    return Routine(
        f"Meijer's G {orders(expr)}",
        f"_by_mpmath(lambda _mp, *_x: _meijer_g(_mp, {orders(expr)}, *_x), {slots})",
        mpmath=f"_meijer_g(_mp, {orders(expr)}, {slots})",
        is_doubtful=lambda *terms: abs(terms[-1]) < 1e-300,
    )(*map(value, args))
