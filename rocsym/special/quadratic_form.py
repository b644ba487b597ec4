"""The generalized chi-squared law, and the algebraic numbers that its parameters may be.

The variable is Σ (w χ²(ν) + √v Z), where each Z is one of the normal variables whose squares make up its χ².
For w ≠ 0 a term is w times a χ² of noncentrality v/(4w²), shifted; unlike that form, this one holds at w = 0.
The functions take w, ν and v of each term in turn, and then x.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise

import sympy as sp
from flint import acb_poly, arb, arb_poly, ctx

from rocsym.numeric import evalf_hook, work
from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import ZERO, Node, Operation, add, make
from rocsym.numeric.walk import constant, is_infinite
from rocsym.special.base import Probability, SpecialFunction
from rocsym.special.saddle import SPARE_BITS, Variable
from rocsym.special.series import Key, key_of
from rocsym.symbolic.lambdified import Lambdified

_SHOWN_DIGITS = 6


def _vertex(*args: Node) -> list[Node]:
    """The law is smooth but where every term is at its extreme."""
    terms = zip(args[:-1:3], args[2::3], strict=True)
    return [args[-1] + add((variance / weight / 4, 1) for weight, variance in terms if weight is not ZERO)]


_TAIL = Operation("generalized chi-squared tail", breaks=_vertex, image=(0, 1), is_costly=True)
_DENSITY = Operation(
    "generalized chi-squared density", breaks=_vertex, image=(0, float("inf")), is_costly=True
)


@lru_cache(maxsize=8)
def _variable(parameters: tuple[Key, ...], bits: int) -> Variable:
    balls = [arb(*each) for each in parameters]
    return Variable(list(zip(balls[::3], balls[1::3], balls[2::3], strict=True)))


def _ball(upper: bool | None, *args: arb) -> arb:
    """A tail, or the density if `upper` is None."""
    *parameters, x = args
    if not (all(each.is_finite() for each in parameters) and (x.is_finite() or is_infinite(x))):
        return NAN
    terms = [parameters[start : start + 3] for start in range(0, len(parameters), 3)]
    kept = [each for w, df, v in terms if not (w.is_zero() and v.is_zero()) for each in (w, df, v)]
    if not kept or not all(df > 0 and not v < 0 for _, df, v in terms):
        return NAN
    with work.precision(ctx.prec + SPARE_BITS // 2):
        variable = _variable(tuple(map(key_of, kept)), ctx.prec)
        return variable.density(x) if upper is None else variable.tail(x, upper)


_BALLS = {upper: partial(_ball, upper) for upper in (True, False, None)}


class _OfTerms(SpecialFunction):
    latex_name: str
    text_name: str
    positive = slice(1, -1, 3)

    def _slots(self) -> str:
        count = len(self.args) - 1
        terms = (f"({{{k}}}, {{{k + 1}}}, {{{k + 2}}})" for k in range(0, count, 3))
        return f"{{{count}}}; {', '.join(terms)}"

    @property
    def latex_form(self) -> str:  # type: ignore[override]
        return rf"{self.latex_name}_{{{{\tilde\chi^2}}}}\left({self._slots()}\right)"

    @property
    def text_form(self) -> str:  # type: ignore[override]
        return f"{self.text_name}_gχ²({self._slots()})"


class GeneralizedChiSquaredDensity(_OfTerms):
    r"""$f_{\tilde\chi^2}(x; (w_1, \nu_1, v_1), \dots)$ is the density at $x$ of the generalized chi-squared
    variable $\sum_i (w_i \chi^2_{\nu_i} + \sqrt{v_i} Z_i)$. Its terms are independent, and each $Z_i$ is one of the
    standard normal variables whose squares make up its $\chi^2_{\nu_i}$.
    """

    latex_name = text_name = "f"

    @staticmethod
    def graph(*args: Node) -> Node:
        return make(_DENSITY, args, _BALLS[None])


class GeneralizedChiSquaredP(_OfTerms, Probability):
    r"""$P_{\tilde\chi^2}(x; (w_1, \nu_1, v_1), \dots)$ is the lower tail at $x$ of the generalized chi-squared
    variable $\sum_i (w_i \chi^2_{\nu_i} + \sqrt{v_i} Z_i)$. Its terms are independent, and each $Z_i$ is one of the
    standard normal variables whose squares make up its $\chi^2_{\nu_i}$.

    >>> GeneralizedChiSquaredP(1, 2, 0, -1, 2, 0, 0).evalf(5)
    0.50000
    """

    latex_name = text_name = "P"

    @staticmethod
    def graph(*args: Node) -> Node:
        return make(_TAIL, args, _BALLS[False])

    def slope(self) -> sp.Expr:
        return GeneralizedChiSquaredDensity(*self.args)

    def complement(self) -> sp.Expr:
        return GeneralizedChiSquaredQ(*self.args)


class GeneralizedChiSquaredQ(_OfTerms, Probability):
    r"""$Q_{\tilde\chi^2}(x; (w_1, \nu_1, v_1), \dots)$ is the upper tail at $x$ of the generalized chi-squared
    variable $\sum_i (w_i \chi^2_{\nu_i} + \sqrt{v_i} Z_i)$. Its terms are independent, and each $Z_i$ is one of the
    standard normal variables whose squares make up its $\chi^2_{\nu_i}$.
    """

    rising = False
    latex_name = text_name = "Q"

    @staticmethod
    def graph(*args: Node) -> Node:
        return make(_TAIL, args, _BALLS[True])

    def slope(self) -> sp.Expr:
        return -GeneralizedChiSquaredDensity(*self.args)

    def complement(self) -> sp.Expr:
        return GeneralizedChiSquaredP(*self.args)


@lru_cache(maxsize=16)
def _real_roots(coefficients: tuple[Node, ...], bits: int) -> list[arb] | None:
    polynomial = acb_poly([constant(each) for each in coefficients])
    if polynomial.degree() != len(coefficients) - 1 or polynomial.coeffs()[-1].contains(0):
        return None
    try:
        roots = polynomial.roots(tol=arb((1, -bits // 2)), maxprec=2 * bits)
    except ValueError:  # they cannot be told apart at this precision
        return None
    return sorted((root.real for root in roots), key=arb.mid)


def _at_root(index: int, polynomials: Sequence[tuple[Node, ...]]) -> arb:
    wanted, value = ctx.prec, NAN
    for factor in (4, 16, 64):
        with work.precision(factor * 64 * (wanted // 64 + 1)):
            if roots := _real_roots(polynomials[0], ctx.prec):
                top, bottom = (
                    arb_poly([constant(c) for c in each])(roots[index]) for each in polynomials[1:]
                )
                value = top / bottom
        if value.rel_accuracy_bits() >= wanted:
            break
    return value


def _polynomials(lengths: Sequence[int], coefficients: Sequence) -> list[tuple]:
    cuts = (0, lengths[0], lengths[0] + lengths[1], len(coefficients))
    return [tuple(coefficients[start:stop]) for start, stop in pairwise(cuts)]


class AtRoot(SpecialFunction):
    r"""A number after $\approx$ inside a formula is an algebraic number, shown by its first digits.

    It is a ratio of two polynomials at a root of a third, whose roots are real and simple. Its arguments are the
    root's place from the left, the lengths of the first two lists of coefficients, and those lists.

    >>> AtRoot.of(1, [-2, 0, 1], [0, 1], [1]).evalf(5)
    1.4142
    """

    @classmethod
    def of(
        cls, index: int, zero: Sequence[sp.Expr], top: Sequence[sp.Expr], bottom: Sequence[sp.Expr]
    ) -> "AtRoot":
        """Each polynomial is a list of coefficients, with the constant first."""
        return cls(index, len(zero), len(top), *zero, *top, *bottom)

    @staticmethod
    def graph(index: Node, *args: Node) -> Node:
        polynomials = _polynomials([each.data for each in args[:2]], args[2:])
        return Operation("a value at a root", partial(_at_root, index.data, polynomials))()

    def _as_call(self) -> tuple[str, tuple[sp.Expr, ...]]:
        return Lambdified._as_call(self)  # as a whole, since its counts must stay whole numbers

    def _shown(self, power: str) -> tuple[str, ...]:
        slots = [f"({{{k}}})" for k in range(3, len(self.args))]
        return tuple(
            " + ".join(
                slot + (power.replace("#", str(n)) if n > 1 else " s" * n) for n, slot in enumerate(each)
            )
            for each in _polynomials([int(each) for each in self.args[1:3]], slots)
        )

    def _digits(self) -> str | None:
        value = evalf_hook(self, 64)
        return None if value is None else f"{float(value):.{_SHOWN_DIGITS}g}"

    @property
    def text_form(self) -> str:  # type: ignore[override]
        if digits := self._digits():
            return "≈" + digits
        zero, top, bottom = self._shown(" s^#")
        return f"[({top})/({bottom}) at root {self.args[0] + 1} of {zero}]"

    @property
    def latex_form(self) -> str:  # type: ignore[override]
        if digits := self._digits():
            return r"{{\approx}}" + sp.latex(sp.Float(digits)).replace("{", "{{").replace("}", "}}")
        zero, top, bottom = self._shown(" s^{{#}}")
        return rf"\left[\frac{{{{{top}}}}}{{{{{bottom}}}}} \text{{{{ at root {self.args[0] + 1} of }}}} {zero}\right]"
