"""Mellin's convolution: a power of x times two kernels, each a function of cx^r, over the half-line.

The Mellin transform of each kernel is a quotient of gamma functions (DLMF table 1.14.5). By Parseval's formula (DLMF
1.14.36) the integral is a contour integral of the product of the two. If the powers r have a rational ratio, Gauss's
multiplication formula (DLMF 5.5.6) makes that Meijer's G. Any other formula is plainer, so the rule is closed until
a derivation has failed without it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, known, known_equal, require_positive
from rocsym.algebra.meijer import g_function
from rocsym.algebra.powers import absolute, real_power
from rocsym.algebra.rational import factored
from rocsym.algebra.reductions import reduced
from rocsym.algebra.sums import size
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration.problem import Problem, Solved
from rocsym.calculus.integration.terms import degree, single
from rocsym.special import BetaI, GammaP, GammaQ, NormalCDF
from rocsym.symbolic.conditions import NONZERO, POSITIVE

_LARGEST_RATIO = 4
_S, _G = sp.Dummy("s"), sp.Function("Gamma")  # a gamma function that stays as it is written
_Kernel = tuple[sp.Expr, sp.Expr, sp.Expr]
"""c, r and ∫ y^(s-1) f(y) dy, for f(cx^r). That converges while the gamma functions on top have positive arguments."""


class _State(NamedTuple):
    is_open: bool = False
    missed: list[Problem] | None = None

    def notice(self, problem: Problem) -> None:
        """Keep the first integral that no other rule closes and this one might."""
        if self.missed == [] and not self.is_open and rule_for(problem):
            self.missed.append(problem)


STATE = ContextVar("rocsym_mellin", default=_State())  # noqa: B039


@contextmanager
def allowing(is_open: bool) -> Iterator[list[Problem] | None]:
    token = STATE.set(_State(is_open, []))
    try:
        yield STATE.get().missed
    finally:
        STATE.reset(token)


def rule_for(problem: Problem) -> Callable[[], Solved] | None:
    """What solves the problem, if it is of this kind."""
    term, bases = problem.term, [*problem.term.sums, *problem.term.logs]
    if problem.low != 0 or problem.x in term.logs or len(bases) + len(term.exponent) > 2:
        return None
    for base in term.sums if problem.high != sp.oo else ():
        # Beside 1 - y, the factor 1 - y² is no kernel, but 1 + y is.
        if (square := 1 - (1 - base) ** 2) in bases and known(1 - base, POSITIVE):
            split = term.shape.xreplace({square: base * (2 - base)})
            return lambda: Solved("", problem.integrate(split, problem.x, problem.low, problem.high))
    if not (kernels := attempt(_kernels, problem)):
        return None
    # The order of the kernels shifts the parameters of G, and so decides how long they are.
    values = (_by_parseval(term.power + 1, *kernels[::step]) for step in (1, -1))
    return lambda: Solved("Mellin's convolution", min(values, key=lambda v: size(tidy(term.coefficient * v))))


def _monomial(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """c and r, if this is cx^r with c > 0."""
    term = single(expr, x)
    is_monomial = term.has_only() and known(term.power, NONZERO) and known(term.coefficient, POSITIVE)
    return (term.coefficient, term.power) if is_monomial else decline()


def _special(function: sp.Expr, x: sp.Symbol) -> _Kernel:
    match function, function.args:
        case NormalCDF(), [z] if known(-z, POSITIVE):
            return *_monomial(z**2 / 2, x), _G(sp.S.Half + _S) * _G(_S) / _G(1 + _S) / (2 * sp.sqrt(sp.pi))
        case GammaP() | GammaQ(), [a, y] if not a.has(x):
            s = _S if isinstance(function, GammaQ) else -_S
            return *_monomial(y, x), _G(a + _S) * _G(s) / _G(1 + s) / safe.gamma(a)
        case BetaI(), [a, b, w] if not (a.has(x) or b.has(x)):
            return *_monomial(1 / w - 1, x), _G(a - _S) * _G(b + _S) * _G(_S) / (_G(1 + _S) * _G(a) * _G(b))
        case sp.besselk(), [order, z] if not order.has(x) and known(z, POSITIVE):
            return *_monomial(z**2 / 4, x), _G(_S + order / 2) * _G(_S - order / 2) / 2
    decline()


def _kernels(problem: Problem) -> list[_Kernel] | None:
    """The two kernels. The end of a finite range belongs to a kernel (1 - y)^e, where e may be 0."""
    term, x, end = problem.term, problem.x, problem.high
    kernels = [(*_monomial(-weight * part, x), _G(_S)) for part, weight in term.exponent.items()]
    for base, times in term.logs.items():
        kernels += [(*_monomial(base - 1, x), _G(1 + _S) * _G(-_S) ** 2 / _G(1 - _S))] * int(times)
    for function, times in term.others.as_powers_dict().items() if term.others != 1 else ():
        kernels += [_special(function, x)] * (degree(times) or decline())
    for base, e in term.sums.items():
        if end != sp.oo and known(base, POSITIVE) and known_equal(problem.at(base, end), 0):
            kernels, end = [*kernels, (*_monomial(1 - base, x), _G(_S) * _G(e + 1) / _G(e + 1 + _S))], sp.oo
        else:
            y = decline() if degree(e) else _monomial(base - 1, x)
            kernels.append((*y, _G(_S) * _G(-e - _S) / _G(-e)))
    if end != sp.oo and len(kernels) == 1 and known(end, POSITIVE):
        power = absolute(kernels[0][1])
        kernels, end = [*kernels, (real_power(end, -power), power, _G(_S) / _G(1 + _S))], sp.oo
    if end != sp.oo or len(kernels) != 2:
        return None
    ratio = factored(safe.release(kernels[0][1] / kernels[1][1]))
    return kernels if ratio.is_Rational and max(abs(ratio.p), ratio.q) <= _LARGEST_RATIO else None


def _by_parseval(p: sp.Expr, first: _Kernel, second: _Kernel) -> sp.Expr:
    """∫ x^(p-1) f(ax^q) g(bx^r) dx. With q/r = m/n, the transforms are taken at ns and at p/r - ms."""
    (a, q, f), (b, r, g) = first, second
    m, n = factored(safe.release(q / r)).as_numer_denom()
    constant, z = n * real_power(b, -p / r) / absolute(r), real_power(a, n) / real_power(b, m)
    rows: defaultdict[tuple[bool, bool], list[sp.Expr]] = defaultdict(list)
    for transform, at, speed in ((f, sp.S.Zero, n), (g, p / r, -m)):
        plain, gammas = transform.as_independent(_S, as_Add=False)
        require_positive(*(each.args[0] for each in plain.atoms(_G)))
        constant *= plain.replace(_G, safe.gamma)
        for gamma, times in gammas.as_powers_dict().items():
            start, rate = factored(gamma.args[0].xreplace({_S: at})), gamma.args[0].coeff(_S) * speed
            count = abs(rate)
            rows[int(times) > 0, int(rate) > 0] += [(start + j) / count for j in range(count)] * abs(times)
            constant *= (sp.sqrt(2 * sp.pi) ** (1 - count) * real_power(count, start - sp.S.Half)) ** times
            z /= count ** (rate * times)
    left, right = rows[True, True], rows[True, False]
    # There is a line between the poles just if the integral converges.
    require_positive(*(low + high for low in left for high in right))
    value = reduced(g_function(left, right, rows[False, True], rows[False, False], z))
    return sp.Add(*(constant * each for each in sp.Add.make_args(value)))
