"""What each special function and each letter of a definition in a document stands for."""

import inspect
from collections.abc import Iterable, Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from rocsym.publishing.blocks import Math, Span
from rocsym.special import SpecialFunction
from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.notation import INVERSE_MARK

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


# What the undefined functions and the readings of a step stand for, by their names.
_LEGENDS = {
    ("Y",): "$X$ and $Y$ are independent readings of a control and of a case.",
    ("F_0", "F_1"): "$F_0$ and $F_1$ are the distribution functions of controls and cases.",
    ("f_0", "f_1"): "$f_0$ and $f_1$ are the densities, or masses, of controls and cases.",
    (
        "f_p",
        "f_q",
    ): "$f_p$ and $f_q$ are the densities of the first and the second law; for masses, an integral of them is a sum.",
    ("FPR", "TPR"): "FPR and TPR are the shares of controls and of cases that test positive.",
    ("E_q",): "$E_q$ is the mean, under the second law, of a function of the ratio $t = f_p/f_q$.",
    ("M",): r"$M(s) = \int f_p^s f_q^{1 - s}$, for the densities or masses of the first and the second law.",
    (
        "H_X",
        "H_Y",
    ): "$H_X$ and $H_Y$ are the distribution functions of the likelihood ratio at controls and cases.",
    ("L",): "$L(x)$ is the likelihood ratio, the cases' density over the controls'.",
}


def with_math(text: str) -> tuple[Span, ...]:
    """For rocsym's own sentences only."""
    return tuple(Math(part) if index % 2 else part for index, part in enumerate(text.split("$")) if part)


def _shown_parts(expr: sp.Basic) -> Iterator[sp.Basic]:
    yield expr
    for arg in expr.args[:1] if isinstance(expr, Summand) else expr.args:
        yield from _shown_parts(arg)


def glossary(formulas: Iterable[sp.Basic]) -> tuple[Span, ...]:
    """A function of rocsym's own is defined by the first paragraph of its docstring."""
    parts = {part for formula in formulas for part in _shown_parts(formula)}
    kinds = {type(part) for part in parts}
    names = {
        part.name.removesuffix(INVERSE_MARK) for part in parts if isinstance(part, AppliedUndef | sp.Dummy)
    }
    used = {kind.__name__: kind for kind in kinds if not issubclass(kind, AppliedUndef)}
    own = [
        inspect.getdoc(used[name]) or "" for name in sorted(used) if issubclass(used[name], SpecialFunction)
    ]
    texts = [text for meant, text in _LEGENDS.items() if names.intersection(meant)]
    texts += [" ".join(text.split("\n\n")[0].split()) for text in own]
    needed = {*used, *["beta"] * any(r"\mathrm{B}(" in text for text in texts)}
    texts += [text for name, text in DEFINITIONS.items() if name in needed]
    return with_math(" ".join(texts))
