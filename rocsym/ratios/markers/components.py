"""Split two laws of several markers into pairs that are independent of each other under both."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import sympy as sp

from rocsym.algebra.cases import between, is_at_most, is_zero
from rocsym.algebra.powers import square_root
from rocsym.algebra.rational import factored
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import vertex
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.families.real_line import Normal
from rocsym.distributions.joint import Joint, MultivariateNormal, require_few_correlated, width
from rocsym.distributions.joint_matrices import Matrix, Pencil, Vector, linked_groups, part
from rocsym.errors import ParameterError
from rocsym.ratios.stretches import log_density

_pencil = lru_cache(maxsize=64)(Pencil)


@dataclass(frozen=True)
class Single:
    """One marker, with its law under the controls and under the cases."""

    place: int = field(compare=False)
    laws: tuple[Distribution, Distribution]


@dataclass(frozen=True)
class Normals:
    """Markers that are jointly normal under both laws."""

    places: tuple[int, ...] = field(compare=False)
    means: tuple[Vector, ...]
    covs: tuple[Matrix, ...]

    @cached_property
    def pencil(self) -> Pencil:
        return _pencil(*self.covs, tuple(b - a for a, b in zip(*self.means, strict=True)))


def normal_moments(law: Law) -> tuple[sp.Expr, sp.Expr] | None:
    """The mean and the variance, if the log density is a parabola on the whole line."""
    if isinstance(law, Normal):
        return law.values["mean"], law.values["sd"] ** 2
    pieces = law.pieces() if isinstance(law, Continuous) else []
    if len(pieces) != 1 or (pieces[0].low, pieces[0].high) != (-sp.oo, sp.oo):
        return None
    exponent = log_density(pieces[0])
    with between(X, -sp.oo, sp.oo):
        parabola = vertex(exponent, X)
    return parabola and (parabola[1], factored(-1 / (2 * parabola[0])))


def _by_marker(blocks: Sequence[Law]) -> tuple[list[Distribution | None], list[sp.Expr | None], Matrix]:
    """Each marker's law if it stands alone, its mean if it is normal, and the covariances of the normal ones."""
    laws: list[Distribution | None] = []
    means: list[sp.Expr | None] = []
    rows = []
    for block in blocks:
        before, after = ((sp.S.Zero,) * n for n in (len(laws), width(blocks) - len(laws) - block.markers))
        if isinstance(block, MultivariateNormal):
            own, centres, cov = [None] * block.markers, block.mean, block.cov
        else:
            centre, variance = normal_moments(block) or (None, sp.S.One)
            own, centres, cov = [block], (centre,), ((variance,),)  # type: ignore[list-item]
        laws += own
        means += centres
        rows += [(*before, *row, *after) for row in cov]
    return laws, means, tuple(rows)


def components(controls: Sequence[Law], cases: Sequence[Law]) -> list[Single | Normals]:
    sides = _by_marker(controls), _by_marker(cases)
    means, covs = [side[1] for side in sides], [side[2] for side in sides]
    found: list[Single | Normals] = []
    for group in linked_groups(*covs):
        other = next((place for place in group for each in means if each[place] is None), None)
        if other is None:
            require_few_correlated(group)
            centres = tuple(tuple(each[place] for place in group) for each in means)
            found.append(Normals(tuple(group), centres, tuple(part(cov, group) for cov in covs)))
        elif len(group) == 1:
            first, second = (
                own[other] or Normal(mean[other], square_root(cov[other][other])) for own, mean, cov in sides
            )
            found.append(Single(other, (first, second)))
        else:
            raise ParameterError(
                f"marker {other + 1} is correlated with others under one law and is not normal under the other; "
                "correlated markers must be normal under both laws"
            )
    return found


def _side_by_side(controls: Joint, cases: Joint) -> Iterator[tuple[Sequence[Law], Sequence[Law], sp.Expr]]:
    """Blocks of the same markers under both laws, and how many times they repeat."""
    if controls.is_short:
        yield controls.blocks, cases.blocks, sp.S.One
        return
    sides = list(controls.rounds), list(cases.rounds)
    while all(sides):
        (first, m), (second, n) = heads = [side.pop(0) for side in sides]
        if width(first) != width(second):
            raise ParameterError("both laws must repeat the same groups of markers, if they have so many")
        yield first, second, (common := m if is_at_most(m, n) else n)
        for side, (blocks, copies) in zip(sides, heads, strict=True):
            side[:0] = [] if is_zero(copies - common) else [(blocks, copies - common)]


def differing(controls: Joint, cases: Joint) -> dict[Single | Normals, sp.Expr]:
    """The components with their copies, without those that are plainly the same under both laws."""

    def differs(each: Single | Normals) -> bool:
        sides = [each.laws] if isinstance(each, Single) else [each.means, each.covs]
        return any(first != second for first, second in sides)

    found: Counter = Counter()
    for first, second, copies in _side_by_side(controls, cases):
        for each in filter(differs, components(first, second)):
            found[each] += copies
    return found
