"""A law in words and formulas."""

from collections.abc import Sequence

import sympy as sp

from rocsym.constructions.length_bias import LengthBiased
from rocsym.constructions.mixture import Mixed
from rocsym.constructions.typed import TypedDensity, TypedDistribution
from rocsym.distributions.base import Law
from rocsym.distributions.family import Parametric
from rocsym.publishing.blocks import Math, Span
from rocsym.symbolic.latex import to_latex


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
        shares = (("; ", *described(part), " with weight ", weight) for weight, part in law.components)
        return "a mixture of ", *[span for share in shares for span in share][1:]
    return (str(law).strip("<>"),)


def listed(laws: Sequence[Law]) -> tuple[Span, ...]:
    return tuple(span for law in laws for span in (" and ", *described(law)))[1:]
