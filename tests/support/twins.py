"""Each family's twin in scipy.stats."""

import numpy as np
from scipy import stats


class GB2:
    """SciPy has no GB2; its power is a beta prime variable."""

    def __init__(self, a, b, p, q):
        self.a, self.b, self.odds = a, b, stats.betaprime(p, q)

    def _odds(self, x):
        return (np.maximum(x, 0.0) / self.b) ** self.a

    def cdf(self, x):
        return self.odds.cdf(self._odds(x))

    def sf(self, x):
        return self.odds.sf(self._odds(x))

    def pdf(self, x):
        return self.odds.pdf(self._odds(x)) * self.a * self._odds(x) / x if x > 0 else 0.0

    def ppf(self, p):
        return self.b * self.odds.ppf(p) ** (1 / self.a)

    def support(self):
        return 0.0, np.inf


TWINS = {
    "Normal": lambda mean, sd: stats.norm(mean, sd),
    "Logistic": stats.logistic,
    "Laplace": stats.laplace,
    "Cauchy": stats.cauchy,
    "Gumbel": stats.gumbel_r,
    "StudentT": stats.t,
    "Exponential": lambda rate: stats.expon(scale=1 / rate),
    "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "ChiSquared": stats.chi2,
    "InverseGamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "Weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "Rayleigh": stats.rayleigh,
    "HalfNormal": stats.halfnorm,
    "Nakagami": lambda shape, spread: stats.nakagami(shape, scale=spread**0.5),
    "Frechet": lambda shape, scale: stats.invweibull(shape, scale=scale),
    "GeneralizedGamma": lambda shape, scale, power: stats.gengamma(shape, power, scale=scale),
    "LogNormal": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog)),
    "Pareto": lambda shape, scale: stats.pareto(shape, scale=scale),
    "Lomax": lambda shape, scale: stats.lomax(shape, scale=scale),
    "LogLogistic": lambda shape, scale: stats.fisk(shape, scale=scale),
    "BetaPrime": stats.betaprime,
    "GB2": GB2,
    "SinghMaddala": lambda a, b, q: stats.burr12(a, q, scale=b),
    "Dagum": lambda a, b, p: stats.burr(a, p, scale=b),
    "InverseGaussian": lambda mean, shape: stats.invgauss(mean / shape, scale=shape),
    "NoncentralChiSquared": lambda df, noncentrality: stats.ncx2(df, noncentrality),
    "Rice": lambda nu, scale: stats.rice(nu / scale, scale=scale),
    "Uniform": lambda low, high: stats.uniform(low, high - low),
    "Beta": stats.beta,
    "Kumaraswamy": lambda a, b: Kumaraswamy(a, b),
    "Triangular": lambda low, mode, high: stats.triang((mode - low) / (high - low), low, high - low),
}


class Kumaraswamy(GB2):
    """Nor has it this one, whose power is a Beta(1, b) variable."""

    def __init__(self, a, b):
        self.a, self.b, self.odds = a, 1.0, stats.beta(1, b)

    def support(self):
        return 0.0, 1.0


def twin(law):
    return TWINS[type(law).__name__](**{name: float(value) for name, value in law.values.items()})
