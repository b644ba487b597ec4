"""Read the objects of scipy.stats: frozen laws, tables, histograms, and the newer random variables."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import sympy as sp

from rocsym.constructions.adapters.declared import DeclaredCounts, DeclaredDensity
from rocsym.constructions.adapters.order_statistic import OrderStatistic
from rocsym.constructions.adapters.scipy_formulas import FORMULAS
from rocsym.constructions.adapters.scipy_laws import LOCATED, SCALED, STANDARD
from rocsym.constructions.adapters.scipy_masses import MASSES
from rocsym.constructions.mixture import Mixture
from rocsym.constructions.transform import transform
from rocsym.constructions.truncation import truncated
from rocsym.distributions.base import Distribution
from rocsym.distributions.families.bounded import Uniform
from rocsym.distributions.sample import Categorical
from rocsym.errors import ParameterError
from rocsym.symbolic.inputs import exact

NAMES = frozenset({*LOCATED, *SCALED, *STANDARD, *FORMULAS, *MASSES})
_MAY_BE_UNBOUNDED = {"t", "truncnorm", "truncexpon", "truncweibull_min"}
_REMEDY = "type its density with from_pdf, or its masses with from_pmf"
_x = sp.Dummy("x")


def from_scipy(law: Any) -> Distribution:
    """The rocsym law that equals a frozen `scipy.stats` law, with its `loc` and `scale`, or a SciPy random variable.

    >>> from scipy import stats
    >>> from_scipy(stats.gamma(2, scale=0.5))
    Gamma(shape=2, rate=2)
    >>> from_scipy(stats.truncate(stats.Normal(), lb=0, ub=2))
    truncated(Normal(mean=0, sd=1), 0, 2)
    """
    from scipy import stats  # slow to import

    families = stats.rv_continuous | stats.rv_discrete
    if isinstance(law, families):
        return _member(law, (), {})
    if isinstance(getattr(law, "dist", None), families):
        return _member(law.dist, law.args, law.kwds)
    if hasattr(law, "iccdf") and not isinstance(law, type):
        return _of_variable(law)
    raise ParameterError(
        "from_scipy needs a scipy.stats law of one variable, with its parameters, such as stats.norm(0, 1)"
    )


def _member(family: Any, args: tuple, keywords: Mapping[str, Any]) -> Distribution:
    from scipy import stats

    name, kind = family.name, type(family)
    is_data = kind.__module__.startswith("scipy.stats") and kind.__name__ in ("rv_sample", "rv_histogram")
    if not is_data and kind is not type(getattr(stats, name, None)):
        raise ParameterError(
            f"{kind.__name__} is not one of SciPy's own laws, and rocsym cannot read its code; {_REMEDY}"
        )
    if not is_data and name not in NAMES:
        raise ParameterError(f"rocsym has no formula for scipy.stats.{name}; {_REMEDY}")
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1, **dict(zip(names, args, strict=False)), **keywords}
    if any(each not in given for each in names):
        raise ParameterError(
            f"scipy.stats.{name} must be frozen with its shapes, as in stats.{name}({family.shapes})"
        )
    loc, scale = (_number(given[each], f"{each} of scipy.stats.{name}") for each in names[-2:])
    if not scale.is_positive:
        raise ParameterError(f"scale of scipy.stats.{name} must be positive, not {scale}")
    if is_data:
        return (_table(family) if kind.__name__ == "rv_sample" else _histogram(family)) * scale + loc
    shapes = _shapes(family, {each: given[each] for each in names[:-2]})
    if name in LOCATED:
        return LOCATED[name](*shapes, loc, scale)
    if name in SCALED:
        return SCALED[name](*shapes, scale) + loc
    if name in STANDARD:
        return STANDARD[name](*shapes) * scale + loc
    return (DeclaredCounts if name in MASSES else DeclaredDensity)(name, tuple(shapes)) * scale + loc


def _number(value: Any, name: str, infinite: bool = False) -> sp.Expr:
    if isinstance(value, list | tuple) or getattr(value, "shape", ()) != ():
        raise ParameterError(f"{name} is an array, which makes many laws; convert them one at a time")
    return exact(value.item() if hasattr(value, "ndim") else value, name, infinite=infinite)


def _shapes(family: Any, given: Mapping[str, Any]) -> list[sp.Expr]:
    name = f"scipy.stats.{family.name}"
    if family.name == "poisson_binom":  # whose one shape is a list
        return [_number(each, f"a chance of {name}") for each in given["p"]]
    shapes = [_number(given[each], f"{each} of {name}", family.name in _MAY_BE_UNBOUNDED) for each in given]
    shown = ", ".join(f"{each} = {value}" for each, value in zip(given, shapes, strict=True))
    if sp.Tuple(*shapes).free_symbols:
        if family.name in FORMULAS | MASSES:
            raise ParameterError(f"{name} needs numbers, not {shown}; {_REMEDY}")
    elif math.isnan(family.support(*map(float, shapes))[0]):  # SciPy's mark of shapes that it does not allow
        raise ParameterError(f"{name} does not exist for {shown}")
    return shapes


def _table(family: Any) -> Distribution:
    return Categorical(dict(zip(family.xk.tolist(), family.pk.tolist(), strict=True)))


def _histogram(family: Any) -> Distribution:
    heights, edges = (
        [_number(each, "a number of the histogram") for each in row] for row in family._histogram
    )
    are_counts = family._density is not None and not family._density
    return Mixture(
        (height * (1 if are_counts else high - low), Uniform(low, high))
        for height, (low, high) in zip(heights, pairwise(edges), strict=True)
    )


def _of_variable(variable: Any) -> Distribution:
    """SciPy has no public way to take a random variable apart, so this reads its private attributes."""
    from scipy import stats

    kind = type(variable)
    name = kind.__name__ if kind.__module__.startswith("scipy.stats") else None
    given = getattr(variable, "_original_parameters", {})
    if getattr(variable, "_any_invalid", False):
        raise ParameterError(f"this {kind.__name__} has parameters that SciPy does not allow")
    inner: Any = from_scipy(variable._dist) if name and hasattr(variable, "_dist") else None

    def read(key: str, default: object = None) -> sp.Expr:
        return _number(given.get(key, default), f"{key} of {name}", infinite=True)

    match name:
        case "Normal" | "StandardNormal":
            return _member(stats.norm, (read("mu", 0), read("sigma", 1)), {})
        case "Logistic":
            return _member(stats.logistic, (), {})
        case "Uniform":
            return Uniform(read("a"), read("b"))
        case "Binomial":
            return _member(stats.binom, (), given)
        case "Mixture":
            return Mixture(zip(variable.weights.tolist(), map(from_scipy, variable.components), strict=True))
        case "CustomDistribution":
            # make_distribution takes over the methods of a family, which stay bound to it.
            for method in vars(kind).values():
                if isinstance(
                    family := getattr(method, "__self__", None), stats.rv_continuous | stats.rv_discrete
                ):
                    return _member(family, (), given)
        case "ShiftedScaledDistribution":
            return inner * read("scale", 1) + read("loc", 0)
        case "TruncatedDistribution":
            return truncated(inner, read("lb", -sp.oo), read("ub", sp.oo))
        case "OrderStatisticDistribution":
            return OrderStatistic(inner, read("r"), read("n"))
        case "FoldedDistribution":
            return transform(inner, abs(_x), _x)
        case "MonotonicTransformedDistribution":
            function = {"exp": sp.exp, "log": sp.log}.get(variable._g.__name__, variable._g)
            return transform(inner, function(_x), _x)
    raise ParameterError(f"rocsym has no formula for this {kind.__name__}; {_REMEDY}")
