"""The definition of each special function that a document uses."""

import inspect
from collections.abc import Iterable, Iterator

import sympy as sp

from rocsym.publishing.blocks import Block, Math, Paragraph, Span
from rocsym.special import SpecialFunction

_CHI = r"_{\tilde\chi^2}(x; (w_1, \nu_1, v_1), \dots)"
_CHI_SUM = (
    r"the generalized chi-squared variable $\sum_i (w_i \chi^2_{\nu_i} + \sqrt{v_i} Z_i)$. Its terms are independent, "
    r"and each $Z_i$ is one of the standard normal variables whose squares make up its $\chi^2_{\nu_i}$."
)

# By the name of the class. Mathematics stands between dollar signs.
DEFINITIONS = {
    "NormalCDF": r"$\Phi(z) = \int_{-\infty}^{z} e^{-t^2/2} \, dt / \sqrt{2\pi}$ is the standard normal distribution "
    "function.",
    "NormalQuantile": r"$\Phi^{-1}(p)$ is the standard normal quantile.",
    "OwenT": r"$T(h, a) = \int_0^a e^{-h^2 (1 + t^2)/2} / (2\pi (1 + t^2)) \, dt$ is Owen's T function.",
    "BivariateNormalCDF": r"$\Phi_2(h, k; \rho)$ is the chance that two standard normal variables of correlation "
    r"$\rho$ lie below $h$ and $k$.",
    "StudentCDF": r"$T_\nu(t)$ is the distribution function of Student's t with $\nu$ degrees of freedom.",
    "StudentQuantile": r"$T_\nu^{-1}(p)$ is the quantile of Student's t with $\nu$ degrees of freedom.",
    "BetaI": r"$I_x(a, b) = \int_0^x t^{a-1} (1 - t)^{b-1} \, dt / \mathrm{B}(a, b)$ is the regularised incomplete "
    "beta function.",
    "BetaIInverse": "$I^{-1}_p(a, b)$ is the quantile at $p$ of the beta law with parameters $a$ and $b$.",
    "GammaP": r"$P(a, x) = \int_0^x t^{a-1} e^{-t} \, dt / \Gamma(a)$ is the regularised lower incomplete gamma "
    "function.",
    "GammaQ": r"$Q(a, x) = \int_x^\infty t^{a-1} e^{-t} \, dt / \Gamma(a)$ is the regularised upper incomplete "
    "gamma function.",
    "GammaPInverse": "$P^{-1}(a, p)$ is the point with mass $p$ below it under the gamma law of shape $a$ and rate 1.",
    "GammaQInverse": "$Q^{-1}(a, q)$ is the point with mass $q$ above it under the gamma law of shape $a$ and rate 1.",
    "MarcumQ": "$Q_m(a, b)$ is Marcum's Q function: the chance that a chi-squared variable with $2m$ degrees of "
    "freedom and noncentrality $a^2$ exceeds $b^2$.",
    "MarcumP": "$P_m(a, b)$ is the chance that a chi-squared variable with $2m$ degrees of freedom and noncentrality "
    "$a^2$ is at most $b^2$.",
    "TricomiU": r"$U(a, b, z) = \int_0^\infty t^{a-1} (1 + t)^{b-a-1} e^{-zt} \, dt / \Gamma(a)$ is Tricomi's "
    "confluent hypergeometric function.",
    "GeneralizedChiSquaredP": f"$P{_CHI}$ is the distribution function at $x$ of {_CHI_SUM}",
    "GeneralizedChiSquaredQ": f"$Q{_CHI}$ is the upper tail at $x$ of {_CHI_SUM}",
    "GeneralizedChiSquaredDensity": f"$f{_CHI}$ is the density at $x$ of {_CHI_SUM}",
    "AtRoot": r"A number after $\approx$ inside a formula is an algebraic number, shown by its first digits.",
    "gamma": r"$\Gamma(a) = \int_0^\infty t^{a-1} e^{-t} \, dt$ is the gamma function.",
    "loggamma": r"$\ln\Gamma(a)$ is the logarithm of the gamma function.",
    "beta": r"$\mathrm{B}(a, b) = \Gamma(a) \Gamma(b) / \Gamma(a + b)$ is the beta function.",
    "polygamma": r"$\psi(a) = \Gamma'(a) / \Gamma(a)$ is the digamma function; $\psi'$ and $\psi^{(n)}$ are its "
    "derivatives.",
    "lowergamma": r"$\gamma(a, x) = \int_0^x t^{a-1} e^{-t} \, dt$ is the lower incomplete gamma function.",
    "uppergamma": r"$\Gamma(a, x) = \int_x^\infty t^{a-1} e^{-t} \, dt$ is the upper incomplete gamma function.",
    "hyper": r"${}_pF_q(a_1, \dots; b_1, \dots; z) = \sum_{n \ge 0} \frac{(a_1)_n \cdots}{(b_1)_n \cdots} "
    r"\frac{z^n}{n!}$ is the hypergeometric function, continued analytically, with $(a)_n = \Gamma(a + n)/\Gamma(a)$.",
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
    for arg in expr.args[:1] if type(expr).__name__ == "Summand" else expr.args:
        yield from _shown_parts(arg)


def glossary(formulas: Iterable[sp.Basic]) -> list[Block]:
    """A function of rocsym's that has no entry here is defined by the first paragraph of its docstring."""
    kinds = {type(part) for formula in formulas for part in _shown_parts(formula)}
    used = {kind.__name__: kind for kind in kinds if not issubclass(kind, sp.core.function.AppliedUndef)}
    others = [
        kind
        for name, kind in sorted(used.items())
        if issubclass(kind, SpecialFunction) and name not in DEFINITIONS
    ]
    return [
        *(Paragraph(with_math(text)) for name, text in DEFINITIONS.items() if name in used),
        *(Paragraph((inspect.getdoc(kind) or "").split("\n\n")[0]) for kind in others),
    ]
