"""Exact formulas and digits for the mathematics of diagnostic tests."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rocsym.api import *  # noqa: F403

# ruff: noqa: F405
__all__ = [
    "GB2",
    "Bernoulli",
    "Beta",
    "BetaPrime",
    "Binomial",
    "Categorical",
    "Cauchy",
    "ChiSquared",
    "Comparison",
    "ConditionError",
    "Curve",
    "Dagum",
    "Distribution",
    "Exponential",
    "Frechet",
    "Gamma",
    "GeneralizedGamma",
    "Geometric",
    "Gumbel",
    "HalfNormal",
    "Independent",
    "InverseGamma",
    "InverseGaussian",
    "Kumaraswamy",
    "Laplace",
    "Law",
    "LogLogistic",
    "LogNormal",
    "Logistic",
    "Lomax",
    "Mixture",
    "MultivariateNormal",
    "Nakagami",
    "NegativeBinomial",
    "NoncentralChiSquared",
    "Normal",
    "ParameterError",
    "Pareto",
    "Poisson",
    "PrecisionError",
    "Rayleigh",
    "Result",
    "Rice",
    "RocsymError",
    "Sample",
    "SinghMaddala",
    "StudentT",
    "Summary",
    "Triangular",
    "Uniform",
    "Verification",
    "Weibull",
    "auc",
    "auc_variance",
    "average_precision",
    "best_threshold",
    "compare",
    "concentration_curve",
    "dinegentropy",
    "equal_error_rate",
    "export",
    "from_cdf",
    "from_pdf",
    "from_scipy",
    "from_sympy",
    "gini",
    "is_proper",
    "kl_divergence",
    "kl_terms",
    "length_biased",
    "likelihood_ratio",
    "lorenz_curve",
    "lr_roc",
    "plot",
    "privacy_delta",
    "reference_values",
    "reflected",
    "roc",
    "roc_from_cdf",
    "roc_from_scores",
    "sensitivity",
    "specificity",
    "summary",
    "tradeoff_curve",
    "transform",
    "verify",
    "verify_on_incomes",
    "verify_on_scores",
    "youden",
]


def __getattr__(name: str) -> object:
    """Load the library on first use, so that the command can refuse bad input without waiting for SymPy."""
    if name not in __all__:
        raise AttributeError(f"module 'rocsym' has no attribute {name!r}")
    return getattr(import_module("rocsym.api"), name)


def __dir__() -> list[str]:
    return __all__
