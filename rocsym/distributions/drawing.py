"""Random draws. A family names NumPy's generator, a construction combines the draws of the laws that it is made of,
and any other law is drawn from its parts, by inverting their distribution functions.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, only_case
from rocsym.algebra.variables import X
from rocsym.distributions.inversion import bisected, inverse
from rocsym.distributions.parts import K, MappedLattice
from rocsym.distributions.scores import Array
from rocsym.errors import DerivationError, ParameterError
from rocsym.numeric.progress import counted
from rocsym.result import Result

_CHUNK, _PILOT, _MOST_READINGS = 2**16, 10**4, 10**10
_POINT = sp.Dummy("point", real=True)

Draw = Callable[["Drawing"], Array]


class Drawing(NamedTuple):
    """A request for `size` draws. Within a compound law, `given` has a value of each random parameter for each."""

    rng: np.random.Generator
    size: int
    given: Mapping[sp.Symbol, Array] = {}

    def value(self, expr: Any) -> Any:
        """A float; or an array, if the formula holds a random parameter."""
        return self.given[expr] if expr in self.given else _compiled(expr)(self.given)

    def knowing(self, symbol: sp.Symbol, values: Array) -> "Drawing":
        return self._replace(given={**self.given, symbol: values})

    def only(self, rows: Array) -> "Drawing":
        return Drawing(self.rng, len(rows), {symbol: values[rows] for symbol, values in self.given.items()})

    def at(self, function: Callable[[sp.Expr], Result], points: Array) -> Array:
        """A function of a law, such as its `pdf`, at one point for each draw."""
        return self.knowing(_POINT, points).value(_formula(function))

    def is_many(self, copies: sp.Expr) -> bool:
        return bool(copies.is_Integer and copies > 200)  # inversion is then quicker than so many readings

    def tells_apart(self, law: Any) -> bool:
        """Whether the law has no atoms, nor makes any by rounding or overflow."""
        return not law.has_atoms and len(np.unique(_pilot(law))) > _PILOT - 3

    def inside(self, law: Any) -> Array:
        """Draws that do not round to an end of a density's support, where a function may have a pole."""
        if law.has_atoms or law.free_symbols:
            return law.draws(self)
        low, high = _ends(law)
        return law.draws(self).clip(np.nextafter(low, high), np.nextafter(high, low))

    def mixed(self, components: Sequence[tuple[sp.Expr, Draw]]) -> Array:
        """Each draw comes from one of the components, whose shares add up to 1."""
        if len(components) == 1:
            return components[0][1](self)
        found, levels = np.empty(self.size), self.rng.random(self.size)
        chosen = sum(end <= levels for end in accumulate(self.value(share) for share, _ in components[:-1]))
        for place, (_, draw) in enumerate(components):
            if len(rows := np.flatnonzero(chosen == place)):
                found[rows] = draw(self.only(rows))
        return found

    def combined(self, readings: Sequence[tuple[Draw, sp.Expr]], operation: str, empty: float) -> Array:
        """For each draw, so many readings of each kind, joined by the NumPy function of this name."""
        found, join = np.full(self.size, float(empty)), getattr(np, operation)
        for draw, copies in readings:
            ends = np.cumsum(np.broadcast_to(self.value(copies), self.size), dtype=float)
            if (total := ends[-1]) > _MOST_READINGS:
                raise ValueError(f"they take {total:.3g} readings one by one, which is too many")
            for start in counted(range(0, int(total), _CHUNK), "readings"):
                places = np.arange(start, min(start + _CHUNK, int(total)))
                rows = places // int(copies) if copies.is_Integer else ends.searchsorted(places, "right")
                join.at(found, rows, draw(self.only(rows)).astype(float))
        return found

    def within(self, law: Any, ends: tuple[sp.Expr, sp.Expr]) -> Array | None:
        """Draws of the law that fall in a range, by rejection; None if under a tenth do."""
        found, ends = np.empty(0), self.value(ends)
        while len(found) < self.size and (_pilot(law).clip(*ends) == _pilot(law)).mean() > 0.1:
            more = law.draws(Drawing(self.rng, 2 * (self.size - len(found)) + 20))
            found = np.append(found, more[more.clip(*ends) == more])
        return found[: self.size] if len(found) else None

    def side_by_side(self, rounds: Sequence[tuple[Sequence[Any], sp.Expr]]) -> Array:
        drawn = ([law.draws(Drawing(self.rng, self.size * int(n))) for law in laws] for laws, n in rounds)
        return np.hstack([np.column_stack(columns).reshape(self.size, -1) for columns in drawn])

    def normal_ratio(self, means: tuple, covs: tuple, group: int) -> Array:
        """The second of two normal densities over the first, at draws from one of them."""
        roots, centres = np.linalg.cholesky(self.value(covs)), self.value(means)[..., None]
        offsets = roots[group] @ self.rng.standard_normal((len(roots[0]), self.size))
        squares = (np.linalg.solve(roots, offsets + (centres[group] - centres)) ** 2).sum(axis=1)
        return np.exp(np.subtract(*(squares / 2 + np.linalg.slogdet(roots)[1][:, None])))

    def by_inversion(self, law: Any) -> Array:
        if not law.free_symbols:
            return self.mixed(_components(law))
        levels, ends = 1 - self.rng.random(self.size), np.full(self.size, np.inf)
        return bisected(lambda x, rows: self.only(rows).at(law.cdf, x) >= levels[rows], -ends, ends)


# Fixed draws show which way suits a law. To choose by the user's own draws would bias them.
_pilot = lru_cache(maxsize=64)(lambda law: law.draws(Drawing(np.random.default_rng(0), _PILOT)))
_ends = lru_cache(maxsize=64)(lambda law: _floats((law.hull.start, law.hull.end)))
_components = lru_cache(maxsize=64)(lambda law: only_case(lambda: list(_parts(law))))
_formula = lru_cache(maxsize=64)(lambda function: function(_POINT).expr)


def _floats(exact: Any) -> Any:
    if isinstance(exact, tuple):
        return np.array([_floats(each) for each in exact])
    return np.float64(exact if exact.is_Number else float(Result(safe.release(exact), ())))


@lru_cache(maxsize=4096)
def _compiled(expr: Any) -> Callable[[Mapping[sp.Symbol, Array]], Any]:
    if isinstance(expr, tuple) or not expr.free_symbols:
        return partial(lambda numbers, _: numbers, _floats(expr))
    # Two symbols may share a name, so they get new ones, whose alphabetical order is that of the arguments.
    names = {old: sp.Symbol(f"x{n:06}", real=True) for n, old in enumerate(sp.ordered(expr.free_symbols))}
    function = (result := Result(safe.release(safe.replace(expr, names)), ())).to_function()
    return lambda given: function(*(given[old] for old, new in names.items() if new in result.free_symbols))


def _parts(law: Any) -> Iterator[tuple[sp.Expr, Draw]]:
    """The parts of a law without symbols, with their masses; those of a density are its pieces."""
    parts = law.parts()
    yield from ((weight, smooth.draws) for weight, smooth in parts.densities if smooth is not law)
    for piece in law.pieces_with_tails() if parts.densities and parts.densities[0][1] is law else ():
        span = piece.low, piece.high, piece.below, 1 - piece.above
        yield span[3] - span[2], partial(_inverted, piece.cdf, piece.density, span, X)
    for each in (*map(MappedLattice, parts.runs), *parts.mapped):
        span = each.run.low - 1, each.run.high, sp.S.Zero, each.run.total
        yield span[3], partial(_inverted, each.run.tail(K, upper=False), sp.nan, span, each.value(K))
    if (tally := parts.tally) or parts.atoms:
        values, masses = (tally.values, tally.counts / tally.total) if tally else _floats(parts.atoms).T
        values, shares = values.astype(float), np.float64(masses / masses.sum()) if np.ptp(masses) else None
        yield sp.Float(masses.sum()), lambda drawing: drawing.rng.choice(values, drawing.size, p=shares)


@lru_cache(maxsize=256)
def _inverse(cdf: sp.Expr, pdf: sp.Expr, span: tuple) -> Callable[[Array], Array]:
    """A count has NaN for its `pdf`. A density in closed form spares most values of a `cdf` that is an integral."""
    cdf, pdf = safe.release(cdf), safe.release(pdf)
    pdf = pdf.xreplace({c: sp.Rational(_floats(c)) for c in pdf.atoms(sp.Integral) if not c.free_symbols})
    helps = cdf.has(sp.Integral) and not pdf.has(sp.Integral, sp.nan)
    first, second = (partial(lambda expr, x: _compiled(expr)({X: x, K: x}), each) for each in (cdf, pdf))
    return inverse(first, span, pdf is sp.nan, second if helps else None)


def _inverted(cdf: sp.Expr, pdf: sp.Expr, span: tuple, image: sp.Expr, drawing: Drawing) -> Array:
    *_, start, stop = span = tuple(drawing.value(span))
    points = _inverse(cdf, pdf, span)(stop - (stop - start) * drawing.rng.random(drawing.size))
    return drawing.knowing(K, points).knowing(X, points).value(image)


@np.errstate(all="ignore")
def sample(law: Any, size: Any, rng: Any) -> Array:
    """See `Law.sample`."""
    if names := ", ".join(sorted(map(str, law.free_symbols))):
        raise ParameterError(f"to draw from {law}, give numbers for {names} with subs")
    try:
        rng = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ParameterError(f"rng must be None, a seed such as 1, or a Generator, not {rng!r}") from None
    try:
        shape, columns = np.broadcast_to(0, size).shape, (law.markers,) * (law.markers > 1)
        found = np.empty((count := math.prod(shape), *columns))
    except (TypeError, ValueError, MemoryError):
        raise ParameterError(f"size must be a count or a shape that fits in memory, not {size!r}") from None
    try:
        for start in counted(range(0, count, step := max(_CHUNK // law.markers, 64)), "draws"):
            if math.isnan((draws := law.draws(Drawing(rng, min(step, count - start)))).min()):
                raise ValueError("they are past the range of floating-point numbers")
            found = found if start else found.view(draws.dtype)  # counts stay integers
            found[start : start + step] = draws
    except (Declined, ValueError) as error:
        raise DerivationError(f"could not make draws of {law}: {str(error) or 'no rule applies'}") from None
    return found.reshape(shape + columns)
