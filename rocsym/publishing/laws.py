"""A law in words and formulas."""

from collections.abc import Sequence

import sympy as sp

from rocsym.algebra.variables import X
from rocsym.constructions.compounding import Compound
from rocsym.constructions.extremes import Extreme
from rocsym.constructions.length_bias import LengthBiased
from rocsym.constructions.mixture import Mixed
from rocsym.constructions.recoding import Binned, Censored
from rocsym.constructions.sums.laws import Summed
from rocsym.constructions.transform import Transformed
from rocsym.constructions.truncation import Truncated
from rocsym.constructions.typed import TypedDensity, TypedDistribution
from rocsym.distributions.affine import Affine
from rocsym.distributions.base import Law
from rocsym.distributions.family import Parametric
from rocsym.distributions.joint import Independent
from rocsym.publishing.blocks import Math, Span
from rocsym.symbolic.latex import to_latex
from rocsym.symbolic.steps import listed


def described(law: Law) -> tuple[Span, ...]:
    if isinstance(law, Parametric):
        values = r",\  ".join(rf"\text{{{name}}} = {to_latex(value)}" for name, value in law.values.items())
        return (Math(rf"\operatorname{{{type(law).__name__}}}({values})"),)
    if isinstance(law, LengthBiased):
        return "the length-biased version of ", *described(law.original)
    if isinstance(law, TypedDensity | TypedDistribution):
        role = "distribution function" if isinstance(law, TypedDistribution) else "density"
        scaled = " proportional to" if getattr(law, "normalize", False) else ""
        support = sp.Tuple(law.low, law.high)
        return f"the law with {role}{scaled} ", law.formula, " on ", support
    if isinstance(law, Mixed):
        shares = [(*described(part), " with weight ", weight) for weight, part in law.components]
        return "a mixture of ", *listed(shares)
    if isinstance(law, Summed) and isinstance(law.call[0], tuple):
        return "the sum of ", *_readings([(each, law.call[1]) for each in law.call[0]])
    if isinstance(law, Extreme):
        return f"the {'least' if law.upper else 'greatest'} of ", *_readings(law.readings)
    if isinstance(law, Independent):
        return "the independent markers ", *_readings(
            [(each, copies) for blocks, copies in law.rounds for each in blocks]
        )
    if isinstance(law, Truncated | Censored):
        verb, ends = (
            (" truncated to ", (law.low, law.high))
            if isinstance(law, Truncated)
            else (" censored to ", law.cuts)
        )
        return *described(law.original), verb, sp.Tuple(*ends)
    if isinstance(law, Binned):
        return *described(law.original), " binned at ", *listed(law.cuts)
    if isinstance(law, Compound):
        return *described(law.law), " with ", law.symbol, " drawn from ", *described(law.prior)
    if isinstance(law, Affine | Transformed):
        image = law.scale * X + law.shift if isinstance(law, Affine) else law.function
        return image, " for ", X, " drawn from ", *described(law.original)
    return (str(law).strip("<>"),)


def _readings(readings: Sequence[tuple[Law, sp.Expr]]) -> tuple[Span, ...]:
    return listed(
        [(*((copies, " readings of ") * (copies != 1)), *described(law)) for law, copies in readings]
    )
