"""The definition of each special function that a document uses."""

import inspect
from collections.abc import Iterable, Iterator

import sympy as sp

from rocsym.publishing.blocks import Block, Math, Paragraph, Span
from rocsym.special import SpecialFunction
from rocsym.symbolic.discrete import Summand

# SymPy's functions and constants, by the name of the class. Mathematics stands between dollar signs.
DEFINITIONS = {
    "gamma": r"$\Gamma(a) = \int_0^\infty t^{a-1} e^{-t} \, dt$ is the gamma function.",
    "loggamma": r"$\ln\Gamma(a)$ is the logarithm of the gamma function.",
    "beta": r"$\mathrm{B}(a, b) = \Gamma(a) \Gamma(b) / \Gamma(a + b)$ is the beta function.",
    "polygamma": r"$\psi(a) = \Gamma'(a) / \Gamma(a)$ is the digamma function; $\psi'$ and $\psi^{(n)}$ are its "
    "derivatives.",
    "lowergamma": r"$\gamma(a, x) = \int_0^x t^{a-1} e^{-t} \, dt$ is the lower incomplete gamma function.",
    "uppergamma": r"$\Gamma(a, x) = \int_x^\infty t^{a-1} e^{-t} \, dt$ is the upper incomplete gamma function.",
    "hyper": r"${}_pF_q(a_1, \dots; b_1, \dots; z) = \sum_{n \ge 0} \frac{(a_1)_n \cdots}{(b_1)_n \cdots} "
    r"\frac{z^n}{n!}$ is the hypergeometric function, continued analytically, with $(a)_n = \Gamma(a + n)/\Gamma(a)$.",
    "meijerg": r"$G^{m,n}_{p,q}$ is Meijer's function of $z$, with $a_1, \dots, a_p$ above $b_1, \dots, b_q$: "
    r"$\frac{1}{2 \pi i} \int \frac{\prod_{j \le m} \Gamma(b_j + t) \prod_{j \le n} \Gamma(1 - a_j - t)}"
    r"{\prod_{j > m} \Gamma(1 - b_j - t) \prod_{j > n} \Gamma(a_j + t)} z^{-t} \, dt$, up a vertical line on which "
    "the arguments in the numerator have positive real parts.",
    "besseli": r"$I_\nu(x)$ is the modified Bessel function of the first kind.",
    "besselk": r"$K_\nu(x)$ is the modified Bessel function of the second kind.",
    "besselj": r"$J_\nu(x)$ is the Bessel function of the first kind.",
    "bessely": r"$Y_\nu(x)$ is the Bessel function of the second kind.",
    "expint": r"$E_\nu(x) = \int_1^\infty t^{-\nu} e^{-xt} \, dt$ is the exponential integral.",
    "Ei": r"$\operatorname{Ei}(x)$ is the principal value of $\int_{-\infty}^x e^t / t \, dt$.",
    "polylog": r"$\operatorname{Li}_s(z) = \sum_{n \ge 1} z^n / n^s$ is the polylogarithm, continued analytically.",
    "LambertW": r"$W(x)$ is Lambert's function, the solution $w \ge -1$ of $w e^w = x$; $W_{-1}(x)$ is the other.",
    "zeta": r"$\zeta(s, a) = \sum_{n \ge 0} (n + a)^{-s}$ is Hurwitz's zeta function, and $\zeta(s) = \zeta(s, 1)$.",
    "harmonic": r"$H_n = 1 + 1/2 + \dots + 1/n$ is the harmonic number.",
    "EulerGamma": r"$\gamma = 0.5772\ldots$ is Euler's constant; beside a symbol of that name it is "
    r"$\gamma_{\mathrm{E}}$.",
    "Catalan": r"$G = 0.9159\ldots$ is Catalan's constant.",
}


def with_math(text: str) -> tuple[Span, ...]:
    """For rocsym's own sentences only."""
    return tuple(Math(part) if index % 2 else part for index, part in enumerate(text.split("$")) if part)


def _shown_parts(expr: sp.Basic) -> Iterator[sp.Basic]:
    yield expr
    for arg in expr.args[:1] if isinstance(expr, Summand) else expr.args:
        yield from _shown_parts(arg)


def glossary(formulas: Iterable[sp.Basic]) -> list[Block]:
    """A function of rocsym's own is defined by the first paragraph of its docstring."""
    kinds = {type(part) for formula in formulas for part in _shown_parts(formula)}
    used = {kind.__name__: kind for kind in kinds if not issubclass(kind, sp.core.function.AppliedUndef)}
    own = [
        inspect.getdoc(used[name]) or "" for name in sorted(used) if issubclass(used[name], SpecialFunction)
    ]
    texts = [" ".join(text.split("\n\n")[0].split()) for text in own]
    texts += [text for name, text in DEFINITIONS.items() if name in used]
    return [Paragraph(with_math(text)) for text in texts]
