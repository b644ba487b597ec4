"""Every family's log density, typed from the textbooks in mpmath. It shares no code with rocsym."""

import mpmath

mp = mpmath.mp.clone()
mp.dps = 30
log, exp, lgamma, inf = mp.log, mp.exp, mp.loggamma, mp.inf


def lbeta(a, b):
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def stacy(shape, scale, power):
    def density(x):
        return log(abs(power) / x) + shape * power * log(x / scale) - (x / scale) ** power - lgamma(shape)

    return density, [0, inf], scale


def gb2(a, b, p, q):
    return (
        lambda x: log(a / x) + a * p * log(x / b) - (p + q) * mp.log1p((x / b) ** a) - lbeta(p, q),
        [0, inf],
        b,
    )


def located(standard, loc, scale):
    return lambda x: standard((x - loc) / scale) - log(scale), [-inf, loc, inf], loc + scale


def student(df, loc=0, scale=1):
    return located(
        lambda z: -(df + 1) / 2 * mp.log1p(z**2 / df) - log(df) / 2 - lbeta(df / 2, 0.5), loc, scale
    )


def noncentral(df, noncentrality):
    if noncentrality == 0:
        return stacy(df / 2, 2, 1)

    def density(x):
        bessel = mp.besseli(df / 2 - 1, mp.sqrt(noncentrality * x))
        return -(x + noncentrality) / 2 + (df / 4 - 0.5) * log(x / noncentrality) + log(bessel / 2)

    return density, [0, inf], df + noncentrality


def rice(nu, scale):
    return (
        lambda x: log(x / scale**2 * mp.besseli(0, x * nu / scale**2)) - (x**2 + nu**2) / (2 * scale**2),
        [0, inf],
        nu + scale,
    )


def triangular(low, mode, high):
    def density(x):
        return log(2 / (high - low) * ((x - low) / (mode - low) if x < mode else (high - x) / (high - mode)))

    return density, [low, mode, high], mode


# Each gives the log density, the ends and kinks of the support, and a point in the bulk.
LOG_DENSITIES = {
    "Normal": lambda mean, sd: located(lambda z: -(z**2 + log(2 * mp.pi)) / 2, mean, sd),
    "Logistic": lambda loc, scale: located(lambda z: -abs(z) - 2 * mp.log1p(exp(-abs(z))), loc, scale),
    "Laplace": lambda loc, scale: located(lambda z: -abs(z) - log(2), loc, scale),
    "Cauchy": lambda loc, scale: located(lambda z: -log(mp.pi * (1 + z**2)), loc, scale),
    "Gumbel": lambda loc, scale: located(lambda z: -z - exp(-z), loc, scale),
    "StudentT": student,
    "Exponential": lambda rate: stacy(1, 1 / rate, 1),
    "Gamma": lambda shape, rate: stacy(shape, 1 / rate, 1),
    "ChiSquared": lambda df: stacy(df / 2, 2, 1),
    "InverseGamma": lambda shape, scale: stacy(shape, scale, -1),
    "Weibull": lambda shape, scale: stacy(1, scale, shape),
    "Rayleigh": lambda scale: stacy(1, mp.sqrt(2) * scale, 2),
    "HalfNormal": lambda scale: stacy(mp.mpf(0.5), mp.sqrt(2) * scale, 2),
    "Nakagami": lambda shape, spread: stacy(shape, mp.sqrt(spread / shape), 2),
    "Frechet": lambda shape, scale: stacy(1, scale, -shape),
    "GeneralizedGamma": stacy,
    "LogNormal": lambda meanlog, sdlog: (
        lambda x: -(((log(x) - meanlog) / sdlog) ** 2 + log(2 * mp.pi)) / 2 - log(sdlog * x),
        [0, inf],
        exp(meanlog),
    ),
    "Pareto": lambda shape, scale: (
        lambda x: log(shape / x) - shape * log(x / scale),
        [scale, inf],
        2 * scale,
    ),
    "Lomax": lambda shape, scale: gb2(1, scale, 1, shape),
    "LogLogistic": lambda shape, scale: gb2(shape, scale, 1, 1),
    "BetaPrime": lambda a, b: gb2(1, 1, a, b),
    "GB2": gb2,
    "SinghMaddala": lambda a, b, q: gb2(a, b, 1, q),
    "Dagum": lambda a, b, p: gb2(a, b, p, 1),
    "InverseGaussian": lambda mean, shape: (
        lambda x: log(shape / (2 * mp.pi * x**3)) / 2 - shape * (x - mean) ** 2 / (2 * mean**2 * x),
        [0, inf],
        mean,
    ),
    "NoncentralChiSquared": noncentral,
    "Rice": rice,
    "Uniform": lambda low, high: (lambda x: -log(high - low), [low, high], (low + high) / 2),
    "Beta": lambda a, b: (
        lambda x: (a - 1) * log(x) + (b - 1) * log(1 - x) - lbeta(a, b),
        [0, 1],
        a / (a + b),
    ),
    "Kumaraswamy": lambda a, b: (
        lambda x: log(a * b) + (a - 1) * log(x) + (b - 1) * log(-mp.expm1(a * log(x))),
        [0, 1],
        mp.mpf(0.5),
    ),
    "Triangular": triangular,
}


def reference(law):
    """The entry above for a rocsym family with rational parameters."""
    values = {name: mp.mpf(int(value.p)) / int(value.q) for name, value in law.values.items()}
    return LOG_DENSITIES[type(law).__name__](**values)
