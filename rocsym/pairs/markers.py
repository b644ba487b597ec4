"""Rules for several markers."""

from functools import partial
from types import ModuleType

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, explore, is_coarse, note
from rocsym.algebra.variables import X, dummy
from rocsym.distributions.base import Continuous
from rocsym.distributions.joint import Joint
from rocsym.pairs import atoms as discrete
from rocsym.pairs import densities as continuous
from rocsym.pairs.reduction import reduction
from rocsym.paths.base import Method, OperatingPoint, Order, Path
from rocsym.paths.threshold import ThresholdPath
from rocsym.paths.unordered import unordered_path
from rocsym.ratios.markers.components import Normals, Single, differing
from rocsym.ratios.markers.counts import MarkerLaws
from rocsym.ratios.markers.quadratic import Correlated, Shift
from rocsym.symbolic.implicit import integral


def _rules(pair: MarkerLaws) -> ModuleType:
    return continuous if all(isinstance(law, Continuous) for law in pair) else discrete


class _ShiftPath(ThresholdPath):
    """The curve of a shift needs no case of its own for a distance of zero; only its ties do."""

    def _by_ratio(self) -> Path:
        return continuous.path(self.controls, self.cases, "ratio")

    def is_concave(self) -> bool:
        return True

    def best(self, slope: sp.Expr) -> OperatingPoint:
        return self._by_ratio().best(slope)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        return self._by_ratio().sum_over_ties(power, method)


def path(controls: Joint, cases: Joint, order: Order) -> Path:
    if (
        is_coarse()
        and len(controls.blocks) == len(cases.blocks)
        and (unordered := unordered_path(list(zip(controls.blocks, cases.blocks, strict=True))))
    ):
        return unordered
    reduced = reduction(controls, cases)
    if isinstance(reduced, Shift):
        return _ShiftPath(*reduced, upper=True)
    return reduced if isinstance(reduced, Path) else _rules(reduced).path(*reduced, order)


def _kl_of(component: Single | Normals) -> sp.Expr:
    if isinstance(component, Normals):
        return Correlated(component.pencil).kl()
    rule = partial(_rules(component.laws).kl, *component.laws)
    closed = attempt(rule, True)
    return rule(False) if closed is None else closed


def kl(p: Joint, q: Joint, closed: bool) -> sp.Expr:
    """The sum over independent components, each in closed form if it has one."""
    found = differing(p, q)
    if len(found) == 1 and isinstance(found[0], Single):
        return _rules(found[0].laws).kl(*found[0].laws, closed)
    terms = [_kl_of(component) for component in found]
    total = sp.oo if sp.oo in terms else sp.Add(*terms)
    # A guide speaks for all integrals over X, and these have different laws.
    own = dummy("x", "one of several markers")
    renamed = {
        each: integral(safe.replace(each.function, {X: own}), own, *each.limits[0][1:])
        for each in total.atoms(sp.Integral)
        if each.variables == [X]
    }
    return note("K-L divergences add over independent markers", total.xreplace(renamed))


def guide(weighing: Joint, other: Joint, variable: sp.Symbol) -> object:
    if weighing.free_symbols or other.free_symbols:
        return None
    found = explore(lambda: differing(weighing, other), ())[0].value or []
    if len(found) == 1 and isinstance(found[0], Single):
        return _rules(found[0].laws).guide(*found[0].laws, variable)
    return None
