"""Families of which some power is a gamma variable."""

import sympy as sp

from rocsym.distributions.families.cores import ONE, GammaPower
from rocsym.distributions.family import POSITIVE, Parameter

HALF = sp.S.Half


class Exponential(GammaPower):
    """The law with upper tail exp(-rate x). Give `rate`, or `scale` = 1/rate."""

    parameters = (Parameter("rate", POSITIVE, reciprocal="scale"),)
    core = staticmethod(lambda rate: (ONE, 1 / rate, ONE))


class Gamma(GammaPower):
    """The gamma law. Name its `rate`, or its `scale` = 1/rate: tools disagree on which comes second."""

    parameters = (
        Parameter("shape", POSITIVE),
        Parameter("rate", POSITIVE, reciprocal="scale", keyword_only=True),
    )
    core = staticmethod(lambda shape, rate: (shape, 1 / rate, ONE))


class ChiSquared(GammaPower):
    """The chi-squared law: a gamma law of shape df/2 and scale 2."""

    parameters = (Parameter("df", POSITIVE),)
    core = staticmethod(lambda df: (df / 2, 2 * ONE, ONE))


class InverseGamma(GammaPower):
    """The law under which scale/X is a gamma variable of rate 1."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    core = staticmethod(lambda shape, scale: (shape, scale, -ONE))


class Weibull(GammaPower):
    """The law with upper tail exp(-(x/scale)^shape)."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    core = staticmethod(lambda shape, scale: (ONE, scale, shape))


class Rayleigh(GammaPower):
    """The law with upper tail exp(-x²/(2 scale²))."""

    parameters = (Parameter("scale", POSITIVE),)
    core = staticmethod(lambda scale: (ONE, sp.sqrt(2) * scale, 2 * ONE))


class HalfNormal(GammaPower):
    """The size of a normal variable of mean 0 and standard deviation `scale`."""

    parameters = (Parameter("scale", POSITIVE),)
    core = staticmethod(lambda scale: (HALF, sp.sqrt(2) * scale, 2 * ONE))


class Nakagami(GammaPower):
    """The law under which X² is a gamma variable of this `shape`, with mean `spread`."""

    parameters = (Parameter("shape", POSITIVE), Parameter("spread", POSITIVE))
    core = staticmethod(lambda shape, spread: (shape, sp.sqrt(spread) / sp.sqrt(shape), 2 * ONE))


class Frechet(GammaPower):
    """The law with distribution function exp(-(x/scale)^(-shape))."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    core = staticmethod(lambda shape, scale: (ONE, scale, -shape))


class GeneralizedGamma(GammaPower):
    """Stacy's law, under which (X/scale)^power is a gamma variable of this `shape` and rate 1."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE), Parameter("power", POSITIVE))
    core = staticmethod(lambda shape, scale, power: (shape, scale, power))
