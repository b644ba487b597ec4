"""The area under the likelihood-ratio curve where the log ratio is a parabola in a normal variable."""

from collections.abc import Sequence

import sympy as sp

from rocsym.algebra.cases import between, known, known_equal, note
from rocsym.algebra.powers import absolute, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.variables import X, dummy
from rocsym.calculus.integration.terms import linear
from rocsym.ratios.stretches import Stretch
from rocsym.special import NormalCDF, OwenT
from rocsym.symbolic.conditions import POSITIVE

_INNER = dummy("w", "the function of the marker that is normal")


def binormal_area(stretches: Sequence[Stretch]) -> sp.Expr | None:
    """With the vertex at m, a case outranks a control as (Y - X)(Y + X - 2m) has the sign of the curvature.

    The two factors are jointly normal, and the two orthants in which they agree add up to Owen's T.
    """
    if len(stretches) != 2 or stretches[0].pieces != stretches[1].pieces:
        return None
    controls, cases = stretches[0].pieces
    if not (isinstance(controls.cdf, NormalCDF) and isinstance(cases.cdf, NormalCDF)):
        return None
    inner = sp.log(X) if controls.cdf.has(sp.log(X)) else X
    with between(_INNER, -sp.oo, sp.oo):
        scores = [piece.cdf.args[0].xreplace({inner: _INNER}) for piece in (controls, cases)]
        lines = [linear(score, _INNER) for score in scores if not score.has(X)]
    if len(lines) != 2 or not (lines[0] and lines[1]) or not known_equal(controls.low, cases.low):
        return None
    b = factored(lines[1][1] / lines[0][1])
    a = factored(b * lines[0][0] - lines[1][0])
    if not known(b, POSITIVE):
        return None
    area = 1 - 2 * OwenT(a / square_root(1 + b**2), 2 * b / absolute(1 - b**2))
    given = ((sp.Symbol("a"), a), (sp.Symbol("b"), b))
    return note("the orthants of a bivariate normal law", area, given=given)
