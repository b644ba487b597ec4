"""Areas where a function of the marker is normal under both laws, so that ranking two readings is a matter of signs."""

from collections.abc import Sequence

import sympy as sp

from rocsym.algebra.cases import between, known, known_equal, note
from rocsym.algebra.powers import absolute, square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.variables import CASE_MARKER, MARKER, X, dummy
from rocsym.calculus.integration.terms import linear
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import Piece
from rocsym.ratios.stretches import Stretch
from rocsym.special import NormalCDF, OwenT
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.steps import saying

_INNER = dummy("w", "the function of the marker that is normal")
_VERTEX = dummy("m", "the vertex of the log ratio")


def _normal_scores(pieces: Sequence[Piece]) -> tuple[sp.Expr, list[tuple[sp.Expr, sp.Expr]]] | None:
    """w(x), which is x or ln x, and each law's a and b, if its distribution function is Φ(a + b w)."""
    if not all(isinstance(piece.cdf, NormalCDF) for piece in pieces) or not known_equal(
        *(each.low for each in pieces)
    ):
        return None
    inner = sp.log(X) if pieces[0].cdf.has(sp.log(X)) else X
    with between(_INNER, -sp.oo, sp.oo):
        scores = [piece.cdf.args[0].xreplace({inner: _INNER}) for piece in pieces]
        lines = [line for score in scores if not score.has(X) and (line := linear(score, _INNER))]
    return (inner, lines) if len(lines) == len(pieces) else None


def area_of_threshold(controls: Continuous, cases: Continuous, upper: bool) -> sp.Expr | None:
    pieces = [*controls.pieces(), *cases.pieces()]
    if (
        len(pieces) != 2
        or (found := _normal_scores(pieces)) is None
        or not all(known(b, POSITIVE) for _, b in found[1])
    ):
        return None
    inner, ((a0, b0), (a1, b1)) = found
    readings = [inner.xreplace({X: each}) for each in (CASE_MARKER, MARKER)][:: 1 if upper else -1]
    mean = factored((a0 / b0 - a1 / b1) * (1 if upper else -1))
    variance = factored(b0**-2 + b1**-2)
    words = saying(
        "the difference {} is normal, with mean {} and variance {}, so ",
        readings[0] - readings[1],
        mean,
        variance,
    )
    return note(
        "the difference of two normal variables", NormalCDF(mean / square_root(variance)), sentence=words
    )


def binormal_area(stretches: Sequence[Stretch]) -> sp.Expr | None:
    """For the likelihood ratio, whose log is a parabola.

    With the vertex at m, a case outranks a control as (Y - X)(Y + X - 2m) has the sign of the curvature.
    The two factors are jointly normal, and the two orthants in which they agree add up to Owen's T.
    """
    if len(stretches) != 2 or stretches[0].pieces != stretches[1].pieces:
        return None
    if (found := _normal_scores(stretches[0].pieces)) is None:
        return None
    inner, lines = found
    b = factored(lines[1][1] / lines[0][1])
    a = factored(b * lines[0][0] - lines[1][0])
    if not known(b, POSITIVE):
        return None
    area = 1 - 2 * OwenT(a / square_root(1 + b**2), 2 * b / absolute(1 - b**2))
    y, x = (inner.xreplace({X: each}) for each in (CASE_MARKER, MARKER))
    vertex = factored(
        (lines[0][0] * lines[0][1] - lines[1][0] * lines[1][1]) / (lines[1][1] ** 2 - lines[0][1] ** 2)
    )
    note(
        "the vertex of the log ratio",
        vertex,
        _VERTEX,
        sentence=("the log ratio is a parabola, with its vertex at ",),
    )
    words = saying(
        "the signs of {} and {} tell which reading outranks the other; they are jointly normal, "
        "and Owen's function gives the chance of the two orthants",
        y - x,
        y + x - 2 * _VERTEX,
    )
    return note("the orthants of a bivariate normal law", area, sentence=words)
