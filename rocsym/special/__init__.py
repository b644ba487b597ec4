"""The special functions that SymPy lacks, or evaluates unsafely."""

from rocsym.special.base import Probability, SpecialFunction
from rocsym.special.beta import BetaI, BetaIInverse, StudentCDF, StudentQuantile
from rocsym.special.confluent import TricomiU
from rocsym.special.gamma import GammaP, GammaPInverse, GammaQ, GammaQInverse
from rocsym.special.marcum import MarcumP, MarcumQ
from rocsym.special.normal import BivariateNormalCDF, NormalCDF, NormalQuantile, OwenT

__all__ = [
    "BetaI",
    "BetaIInverse",
    "BivariateNormalCDF",
    "GammaP",
    "GammaPInverse",
    "GammaQ",
    "GammaQInverse",
    "MarcumP",
    "MarcumQ",
    "NormalCDF",
    "NormalQuantile",
    "OwenT",
    "Probability",
    "SpecialFunction",
    "StudentCDF",
    "StudentQuantile",
    "TricomiU",
]
