"""The named families."""

from rocsym.distributions.families.bounded import Beta, Kumaraswamy, Triangular, Uniform
from rocsym.distributions.families.detection import InverseGaussian, NoncentralChiSquared, Rice
from rocsym.distributions.families.gamma_group import (
    ChiSquared,
    Exponential,
    Frechet,
    Gamma,
    GeneralizedGamma,
    HalfNormal,
    InverseGamma,
    Nakagami,
    Rayleigh,
    Weibull,
)
from rocsym.distributions.families.income import (
    GB2,
    BetaPrime,
    Dagum,
    LogLogistic,
    LogNormal,
    Lomax,
    Pareto,
    SinghMaddala,
)
from rocsym.distributions.families.real_line import Cauchy, Gumbel, Laplace, Logistic, Normal, StudentT

FAMILIES = (
    Normal,
    Logistic,
    Laplace,
    Cauchy,
    Gumbel,
    StudentT,
    Exponential,
    Gamma,
    ChiSquared,
    InverseGamma,
    Weibull,
    Rayleigh,
    HalfNormal,
    Nakagami,
    Frechet,
    GeneralizedGamma,
    LogNormal,
    Pareto,
    Lomax,
    LogLogistic,
    BetaPrime,
    GB2,
    SinghMaddala,
    Dagum,
    InverseGaussian,
    NoncentralChiSquared,
    Rice,
    Uniform,
    Beta,
    Kumaraswamy,
    Triangular,
)
