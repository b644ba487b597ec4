"""Where a density ends or jumps, its value is a convention: one point has no mass, and textbooks differ on it."""

import math
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.variables import unused_name
from rocsym.codegen.origin import arguments_of
from rocsym.distributions.base import Distribution
from rocsym.errors import RocsymError
from rocsym.result import Result
from rocsym.verification.domain import Domain
from rocsym.verification.oracle import Oracle, Point

_ROUNDINGS = 2  # an end such as 1/10 is no double
_BESIDE_ZERO = 1e-40


class DensityEnds:
    """Of the densities from which a result was derived."""

    def __init__(self, oracle: Oracle) -> None:
        self._variable = unused_name(["t"], {symbol.name for symbol in oracle.symbols})
        self._densities = []
        for law, argument in _densities_in(oracle.result):
            with suppress(RocsymError):
                density = law.pdf(sp.Symbol(self._variable))
                if (density.symbols | argument.free_symbols) - oracle.result.symbols == {
                    sp.Symbol(self._variable)
                }:
                    domain = Domain(density)
                    values = Oracle(density, oracle.precision, oracle.deadline)
                    self._densities.append((not law.has_atoms, argument, domain, values))

    def __contains__(self, point: Point) -> bool:
        return any(self._jumps(point, *density) for density in self._densities)

    def _jumps(
        self, point: Point, has_no_atom: bool, argument: sp.Expr, domain: Domain, values: Oracle
    ) -> bool:
        given = {each: safe.hold_awkward(sp.Rational(point[each.name])) for each in argument.free_symbols}
        try:
            middle = float(Result(safe.release(safe.replace(argument, given))))
        except RocsymError:
            return False
        step = _ROUNDINGS * values.precision.epsilon * abs(middle) or _BESIDE_ZERO
        before, at, after = ({**point, self._variable: middle + side * step} for side in (-1, 0, 1))
        branch = domain.branch(before)
        if not math.isfinite(middle) or (branch == domain.branch(after) and 0 not in branch):
            return False
        with suppress(RocsymError):
            left, right = values.exact(before), values.exact(after)
            if not _is_close(left, right):
                return has_no_atom or any(_is_close(values.exact(at), each) for each in (left, right))
        return False


def _is_close(first: sp.Expr, second: sp.Expr) -> bool:
    return first == second or bool(abs(first - second) < abs(first) / 1000)


def _densities_in(result: Result) -> Iterator[tuple[Distribution, sp.Expr]]:
    match arguments := arguments_of(result):
        case (Distribution() as law, "density_at", sp.Expr() as argument):
            yield law, argument
    for each in arguments:
        if isinstance(each, Result):
            yield from _densities_in(each)
