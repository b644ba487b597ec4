"""Two laws of several markers. The Mellin transform of the likelihood ratio multiplies over independent ones."""

from collections.abc import Iterator
from functools import cached_property
from math import comb

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import about, attempt, decline, is_coarse, is_positive, note
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X, dummy
from rocsym.distributions.base import Continuous
from rocsym.distributions.families.discrete import Binomial
from rocsym.distributions.joint import Joint
from rocsym.distributions.joint_matrices import pivots
from rocsym.groups import Group
from rocsym.pairs.atoms import AtomPair, pair_of_one_marker
from rocsym.pairs.base import UNKNOWN_GROWTH, Pair
from rocsym.pairs.function import Monomial, RatioFunction
from rocsym.pairs.growth import Growth
from rocsym.pairs.log_ratio import mean_over_levels
from rocsym.pairs.reduction import reduction
from rocsym.paths.base import Order, Path
from rocsym.paths.level_sets import LevelSetPath
from rocsym.paths.threshold import ThresholdPath
from rocsym.paths.unordered import unordered_path
from rocsym.ratios.markers.components import Normals, Single, differing
from rocsym.ratios.markers.quadratic import Correlated, Shift
from rocsym.symbolic.implicit import integral

_MOST_TRIALS_TALLIED = 64


class MarkerPair(Pair[Joint]):
    def path(self, order: Order) -> Path:
        blocks = [law.blocks if law.is_short else () for law in (self.controls, self.cases)]
        is_aligned = is_coarse() and len(blocks[0]) == len(blocks[1]) > 0
        if is_aligned and (unordered := unordered_path(list(zip(*blocks, strict=True)))):
            return unordered
        reduced = reduction(self.controls, self.cases)
        if isinstance(reduced, Shift):
            # Its curve is that of a threshold even at a distance of zero, so that needs no case of its own.
            return LevelSetPath((reduced[0].parts(), reduced[1].parts()), ThresholdPath(*reduced, upper=True))
        if isinstance(reduced, Path):
            return reduced
        # Many trials keep their formula as counts, which a table of their masses would lose.
        is_counted = not self._only and all(
            isinstance(law, Binomial) and not law.short_table(_MOST_TRIALS_TALLIED) for law in reduced
        )
        return (AtomPair if is_counted else pair_of_one_marker)(*reduced).path(order)

    @cached_property
    def _repeated(self) -> list[tuple[Pair | Normals, sp.Expr]]:
        """The components in which the laws differ, each with its copies."""
        found = differing(self.controls, self.cases).items()
        return [
            (pair_of_one_marker(*each.laws) if isinstance(each, Single) else each, n) for each, n in found
        ]

    @property
    def _components(self) -> list[Pair | Normals]:
        return [each for each, _ in self._repeated]

    @property
    def _only(self) -> Pair | None:
        """The one marker in which the laws differ, if there is no other."""
        first = self._components[0] if [copies for _, copies in self._repeated] == [1] else None
        return first if isinstance(first, Pair) else None

    def densities(self) -> tuple[Continuous, ...]:
        return self._only.densities() if self._only else ()

    def unshared(self, group: Group) -> Iterator[sp.Expr]:
        """The parts are by the first marker that the other law cannot give."""
        left = sp.S.One
        for pair, copies in self._repeated:
            before, masses = left, pair.unshared(group) if isinstance(pair, Pair) else ()
            for mass in masses if copies == 1 else [1 - _power(1 - sp.Add(*masses), copies)]:
                yield before * mass
                left -= before * mass

    def diverges(self, group: Group, growth: Growth | None) -> bool:
        return any(
            each.diverges(group, growth) if isinstance(each, Pair) else _normals_diverge(each, group, growth)
            for each in self._components
        )

    def is_symmetric(self) -> bool:
        return all(
            each.is_symmetric() if isinstance(each, Pair) else each.covs[0] == each.covs[1]
            for each in self._components
        )

    def expect_ratio(self, f: RatioFunction, closed: bool) -> sp.Expr:
        """The definition is no single integral, so a kink is read off the curve even where it is asked for."""
        return super().expect_ratio(f, closed or (not self._only and bool(f.hinges()[0])))

    def _integrate(self, f: RatioFunction, closed: bool) -> sp.Expr:
        if self._only:
            return self._only.over_shared(f, closed)
        if f.monomials() is not None:
            return self.over_shared(f, closed=True)
        reduced = reduction(self.controls, self.cases)
        if isinstance(reduced, Path):
            return mean_over_levels(self, reduced, f, closed)
        return pair_of_one_marker(*reduced).over_shared(f, closed)

    def _moment(self, term: Monomial) -> sp.Expr:
        """By Leibniz's rule for the derivatives of a product, with each factor in closed form if it has one."""
        if self._only:
            return self._only.moment(term)
        orders = range(term.n + 1)
        total = [sp.S(int(n == 0)) for n in orders]
        for place, (component, copies) in enumerate(self._repeated, 1):
            own = [_moment_of(component, Monomial(term.s, n), place) for n in orders]
            own = own if copies == 1 else [_of_power(own, copies, n) for n in orders]
            total = [sp.Add(*(comb(n, k) * total[k] * own[n - k] for k in range(n + 1))) for n in orders]
        return note("log likelihood ratios add over independent markers", total[-1])


def _power(base: sp.Expr, copies: sp.Expr) -> sp.Expr:
    return base and safe.power(safe.hold_awkward(tidy(base)), safe.hold_awkward(copies))


def _of_power(derivatives: list[sp.Expr], copies: sp.Expr, n: int) -> sp.Expr:
    """The n-th derivative of a power of a function, by Faà di Bruno's formula."""
    value, *slopes = derivatives
    if n == 0 or value == 0:
        return _power(value, copies)
    orders = (k for k in range(1, n + 1) if sp.ff(copies, k) != 0)
    return sp.Add(
        *(
            sp.prod(copies - j for j in range(k)) * _power(value, copies - k) * sp.bell(n, k, slopes)
            for k in orders
        )
    )


def _moment_of(component: Pair | Normals, term: Monomial, place: int) -> sp.Expr:
    if isinstance(component, Normals):
        return Correlated(component.pencil).moment(*term)
    with about(sp.Function(f"E_q{place}")(term.function.expr)):
        closed = attempt(component.moment, term)
        value = component.over_shared(term.function, closed=False) if closed is None else closed
    # A guide speaks for all integrals over X, and these have different laws.
    own = dummy("x", "one of several markers")
    renamed = {
        each: integral(safe.replace(each.function, {X: own}), own, *each.limits[0][1:])
        for each in value.atoms(sp.Integral)
        if each.variables == [X]
    }
    return value.xreplace(renamed)


def _normals_diverge(normals: Normals, group: Group, growth: Growth | None) -> bool:
    """A power of the ratio has a finite mean if the matrix that mixes the two covariances is positive definite."""
    power = (growth or decline(UNKNOWN_GROWTH)).power
    rows = zip(normals.covs[group], normals.covs[group.other], strict=True)
    mixed = tuple(tuple((1 + power) * b - power * a for a, b in zip(*row, strict=True)) for row in rows)
    return is_positive(power) and not all(map(is_positive, pivots(mixed)))
