"""The public way to the law of a function of a marker."""

from dataclasses import replace

from rocsym.constructions import discrete
from rocsym.constructions.formulas import read_function, smooth_parts
from rocsym.constructions.image import Transformed
from rocsym.constructions.validity import Doubts, require_real, valid_where
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.errors import ConditionError, ParameterError
from rocsym.pairs import require_law
from rocsym.symbolic.conditions import merged


def transform(law: Law, expr: object, x: object) -> Distribution:
    """The law of `expr`, a function of `x`, when `x` has the given law. The function need not be monotone.

    >>> import sympy as sp, rocsym as rs
    >>> x = sp.Symbol("x")
    >>> transform(rs.Uniform(-1, 1), x**2, x).cdf(0.25).expr
    1/2
    """
    if not isinstance(law := require_law(law, "the law"), Distribution):
        raise ParameterError(f"transform needs the law of one marker, not {law}")
    if not isinstance(law, Continuous):
        return discrete.transform(law, expr, x)
    function, conditions, presumed = read_function(expr, x, "the function")
    image = Transformed(law, function, merged(law.conditions, conditions))

    def check(doubts: Doubts) -> None:
        for piece in law.pieces():
            presumed.require_between(piece.low, piece.high)
            for low, high, formula in smooth_parts(function, piece.low, piece.high):
                require_real(formula, low, high, "the function", doubts)
        if not all(stretch.trend for stretch in image.stretches()):
            raise ConditionError(
                "the function is constant on a part of the support, so its value has no density"
            )

    return replace(image, conditions=valid_where(check, image.conditions, settled=law.free_symbols))
