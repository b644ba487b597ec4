"""Where each public name comes from. `rocsym` loads this on first use."""

# ruff: noqa: F401
from rocsym.constructions.adapters import from_scipy, from_sympy
from rocsym.constructions.length_bias import length_biased
from rocsym.constructions.mixture import Mixture
from rocsym.constructions.transform import transform
from rocsym.constructions.typed import from_cdf, from_pdf
from rocsym.curve import Curve
from rocsym.distributions.base import Distribution, Law
from rocsym.distributions.families import (
    GB2,
    Beta,
    BetaPrime,
    Cauchy,
    ChiSquared,
    Dagum,
    Exponential,
    Frechet,
    Gamma,
    GeneralizedGamma,
    Gumbel,
    HalfNormal,
    InverseGamma,
    InverseGaussian,
    Kumaraswamy,
    Laplace,
    Logistic,
    LogLogistic,
    LogNormal,
    Lomax,
    Nakagami,
    NoncentralChiSquared,
    Normal,
    Pareto,
    Rayleigh,
    Rice,
    SinghMaddala,
    StudentT,
    Triangular,
    Uniform,
    Weibull,
)
from rocsym.distributions.families.discrete import Bernoulli, Binomial, Geometric, NegativeBinomial, Poisson
from rocsym.distributions.joint import Independent, MultivariateNormal
from rocsym.distributions.sample import Categorical, Sample
from rocsym.errors import ConditionError, ParameterError, PrecisionError, RocsymError
from rocsym.measures.area import auc, gini
from rocsym.measures.comparison import Comparison, compare
from rocsym.measures.curves import (
    concentration_curve,
    lorenz_curve,
    lr_roc,
    reflected,
    roc,
    roc_from_cdf,
    sensitivity,
    specificity,
)
from rocsym.measures.decision import (
    auc_variance,
    average_precision,
    best_threshold,
    equal_error_rate,
    is_proper,
    privacy_delta,
    tradeoff_curve,
    youden,
)
from rocsym.measures.divergence import dinegentropy, kl_divergence, kl_terms
from rocsym.measures.ratio import likelihood_ratio
from rocsym.measures.scores import roc_from_scores
from rocsym.measures.summary import Summary, summary
from rocsym.publishing.documents import export
from rocsym.publishing.plots import plot
from rocsym.result import Result
from rocsym.verification.formulas import verify
from rocsym.verification.reference_files import reference_values
from rocsym.verification.report import Verification
from rocsym.verification.samples import verify_on_incomes, verify_on_scores
