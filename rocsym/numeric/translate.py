"""From SymPy's expressions to graphs."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import mul

import sympy as sp
from flint import arb, fmpz_poly

from rocsym.errors import DerivationError, ParameterError, PrecisionError
from rocsym.numeric import bessel, work
from rocsym.numeric.elementary import NAN, is_positive, power, select
from rocsym.numeric.functions import CONSTANTS, TABLE, from_mpf
from rocsym.numeric.graph import (
    INFINITY,
    LARGEST_EXACT_BITS,
    ONE,
    VARIABLE,
    ZERO,
    Node,
    Operation,
    add,
    as_node,
    leaf,
    multiply,
    variable,
)
from rocsym.numeric.hypergeometric import hyper
from rocsym.numeric.integrals import Hints, integral
from rocsym.numeric.meijer import meijer_g
from rocsym.numeric.roots import root
from rocsym.numeric.series import series
from rocsym.numeric.walk import constant
from rocsym.symbolic.convolved import Rising
from rocsym.symbolic.discrete import LongSum, Lookup
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Bracketed, Guide, PendingGuide, Root, Sampled, Solution

UNDEFINED = leaf(NAN)
ATOMS = {**CONSTANTS, sp.oo: INFINITY, -sp.oo: -INFINITY, sp.true: ONE, sp.false: ZERO}
ATOMS |= dict.fromkeys((sp.nan, sp.zoo, sp.I), UNDEFINED)
RELATIONS: dict[type, Callable[[Node], Node]] = {
    sp.StrictGreaterThan: is_positive,
    sp.StrictLessThan: lambda gap: is_positive(-gap),
    sp.GreaterThan: lambda gap: 1 - is_positive(-gap),
    sp.LessThan: lambda gap: 1 - is_positive(gap),
    sp.Ne: lambda gap: is_positive(gap) + is_positive(-gap),
    sp.Eq: lambda gap: 1 - is_positive(gap) - is_positive(-gap),
}
CONNECTIVES: dict[type, Callable[..., Node]] = {
    sp.And: lambda *truths: reduce(mul, truths),
    sp.Or: lambda *truths: 1 - reduce(mul, [1 - truth for truth in truths]),
    sp.Not: lambda truth: 1 - truth,
    sp.ITE: select,
}


def _unproved_one() -> arb:
    work.current().estimate("the shape of a likelihood ratio was read at points")
    return arb(1)


_UNPROVED = Operation("estimate", _unproved_one)


class Translation:
    """Turns expressions into graphs, with the given symbols as variables."""

    def __init__(
        self, variables: dict[sp.Symbol, Node] | None = None, guides: Sequence[Guide | PendingGuide] = ()
    ) -> None:
        self.variables, self.guides = variables or {}, guides
        self.integrated: frozenset[Node] = frozenset()
        """The variables of the integrals around, to which a single point is nothing."""
        self.done: dict[sp.Basic, Node] = dict(self.variables)

    def __call__(self, expr: sp.Basic) -> Node:
        node = self.done.get(expr)
        if node is None:
            node = self.done[expr] = self._translate(expr)
        return node

    def _translate(self, expr: sp.Basic) -> Node:
        if expr.is_Rational:
            return as_node(Fraction(expr.p, expr.q))
        if expr.is_Add:
            return add((self(arg), 1) for arg in expr.args)
        if expr.is_Mul:
            return multiply((self(arg), 1) for arg in expr.args)
        if expr.is_Pow:
            return power(self(expr.base), self(expr.exp))
        if expr.is_Float:
            exact = abs(expr._mpf_[2]) < LARGEST_EXACT_BITS
            return self(sp.Rational(expr)) if exact else leaf(from_mpf(expr._mpf_))
        if expr.is_Symbol:
            raise ParameterError(f"{expr} has no value; substitute a number for it first")
        if expr in ATOMS:
            return ATOMS[expr]
        if isinstance(expr, Held | sp.UnevaluatedExpr):
            return self(expr.args[0])
        if type(expr) in RELATIONS:
            return RELATIONS[type(expr)](ZERO if expr.lhs == expr.rhs else self(expr.lhs) - self(expr.rhs))
        if isinstance(expr, Root | sp.Integral):
            return self._implicit(expr)
        if isinstance(expr, sp.Sum | LongSum):
            return series(expr, lambda own: type(self)({**self.variables, **own}))
        return self._function(expr)

    def _function(self, expr: sp.Basic) -> Node:
        if isinstance(expr, sp.Piecewise):
            if (gap := self._passing_tie(expr)) is not None:
                return select(is_positive(gap), *(self(value) for value, _ in expr.args))
            node = leaf(NAN)  # a new one, which cannot cancel against another
            for value, condition in reversed(expr.args):
                node = select(self(condition), self(value), node)
            return node
        if isinstance(expr, sp.hyper):
            return hyper([*map(self, expr.ap)], [*map(self, expr.bq)], self(expr.argument))
        if isinstance(expr, sp.meijerg):
            an, ap, bm, bq = ([*map(self, row)] for row in (*expr.args[0], *expr.args[1]))
            return meijer_g(an, ap, bm, bq, self(expr.argument))
        if isinstance(expr, Lookup) and isinstance(expr.args[0], Rising):
            return _looked_up(expr.args[0])(self(expr.args[1]))
        if isinstance(expr, Sampled):
            return _UNPROVED() * self(expr.args[0])
        if isinstance(expr, sp.CRootOf):
            return _polynomial_root(expr)
        if isinstance(expr, sp.besseli) and self(expr.argument).variables:
            return bessel.bessel_i(*map(self, expr.args))
        kind = type(expr)
        row = getattr(kind, "graph", None) or TABLE.get(kind) or CONNECTIVES.get(kind)
        if row is None:
            raise PrecisionError(f"there is no numerical method for {kind.__name__}")
        return row(*map(self, expr.args))

    def _passing_tie(self, cases: sp.Piecewise) -> Node | None:
        """The g of two cases g > 0 and g < 0, if a variable of integration takes it through the point between."""
        above, below = cases.args[0][1], cases.args[-1][1]
        if len(cases.args) != 2 or (type(above), type(below)) != (sp.Gt, sp.Lt) or above.args != below.args:
            return None
        gap = self(above.lhs) - self(above.rhs)
        if len(gap.variables & self.integrated) > 1:
            raise DerivationError("a double integral across a moving kink has no numerical derivative")
        return gap if gap.variables & self.integrated else None

    def _implicit(self, expr: Root | sp.Integral) -> Node:
        if isinstance(expr, Root):
            body, symbol, low, high = expr.args
        elif isinstance(expr.function, sp.Integral) and isinstance(expr.function.function, sp.Max):
            raise DerivationError(
                "a double integral across a kink has no numerical method; give the result that holds it "
                "its numbers first, and then put it into a law or another result"
            )
        elif len(expr.limits[-1]) == 3:
            body = expr.function if len(expr.limits) == 1 else sp.Integral(expr.function, *expr.limits[:-1])
            symbol, low, high = expr.limits[-1]
        else:
            raise ParameterError("an integral needs both of its limits to have a value")
        bound = variable()
        inner = type(self)({**self.variables, symbol: bound}, self.guides)
        if isinstance(expr, Root):
            kind = {"may_be_an_end": not isinstance(expr, Solution), "is_narrow": isinstance(expr, Bracketed)}
            return root(inner(body), bound, self(low), self(high), **kind)
        inner.integrated = self.integrated | {bound}
        guide = next((guide for guide in self.guides if guide.variable == symbol), None)

        def hints() -> Hints | None:
            made = guide.make() if isinstance(guide, PendingGuide) else guide
            if made is None:
                return None
            plain = Translation({symbol: bound}, [other for other in self.guides if other is not guide])
            # A density that is an integral is then evaluated once, for the integrand and for the check of the mass.
            plain.done |= {each: node for each, node in inner.done.items() if isinstance(each, sp.Integral)}
            landmarks = [plain(mark) for mark in made.landmarks]
            return Hints(plain(made.density), plain(made.cdf), landmarks, made.is_bounded)

        free = expr.free_symbols
        is_plain = len(free) <= 1 and all(self(each).op is VARIABLE for each in free)
        kept = _proved_values(expr) if is_plain else None
        return integral(
            inner(_with_shares(body, symbol)), bound, self(low), self(high), hints if guide else None, kept
        )


@lru_cache(maxsize=256)
def _with_shares(product: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """With v/(u + v) as 1/(u/v + 1), for a tail v. Intervals bound only the second where both tails die."""
    factors = sp.Mul.make_args(product)
    tails = [each for each in factors if hasattr(each, "complement") and each.has(x)]
    for tail, factor in (
        (tail, each) for tail in tails for each in factors if each.is_Pow and each.exp == -1
    ):
        if factor.base.is_Add and any(tail in sp.Mul.make_args(term) for term in factor.base.args):
            rest = (each for each in factors if each not in (tail, factor))
            return sp.Mul(*rest, 1 / sp.Add(*(term / tail for term in factor.base.args)))
    return product


@lru_cache(maxsize=32)
def _proved_values(expr: sp.Integral) -> dict[tuple, arb]:
    return {}


def _polynomial_root(expr: sp.CRootOf) -> Node:
    polynomial = fmpz_poly([int(number) for number in reversed(expr.poly.clear_denoms()[1].all_coeffs())])
    index = expr.index

    def ball() -> arb:
        real = [z.real for z, count in polynomial.complex_roots() for _ in range(count) if z.imag.is_zero()]
        return sorted(real, key=arb.mid)[index] if index < len(real) else NAN

    return Operation("polynomial root", ball)()


def _looked_up(table: Rising) -> Operation:
    def at(point: arb) -> arb:
        mantissa, exponent = map(int, point.man_exp())
        if abs(exponent) > LARGEST_EXACT_BITS:
            return NAN
        accounts = work.current()
        before, accounts.is_searching = accounts.is_searching, True
        try:
            return constant(Translation()(table.function(*table.data, mantissa * sp.S(2) ** exponent)))
        finally:
            accounts.is_searching = before

    def ball(point: arb) -> arb:
        if not point.is_finite():
            return NAN
        return at(point) if point.is_exact() else at(point.lower()).union(at(point.upper()))

    return Operation("table", ball, is_costly=True)
