"""Measures of mass 1 as polynomial densities on cells that are halved where the measure is rough, and their sums.

An error is a mass that is out of place times how far it is out, which is what moves a point of a ROC curve. So
atoms, poles and jumps need no case of their own: their cells shrink until that product is below the tolerance.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly

from rocsym.numeric import work
from rocsym.numeric.convolution.legendre import LEFT, RIGHT, SIDES, Basis, basis, norm, row

Cell = tuple[int, int]
"""A depth j and an index i, for the interval from i/2^j to (i + 1)/2^j."""

_GUARD_BITS = 40


@dataclass(frozen=True)
class Grid:
    """Cells from the depth `top` on, for errors of 2^-bits each. Arb must be at `working_bits`."""

    bits: int
    top: int = 0

    @property
    def size(self) -> int:
        return self.bits // 3

    @property
    def working_bits(self) -> int:
        """Enough for the powers of a product of two polynomials."""
        return self.bits + 8 * self.size + _GUARD_BITS

    @cached_property
    def basis(self) -> Basis:
        return basis(self.size)

    def least(self, depth: int) -> float:
        """The mass whose place within a cell does not matter."""
        return 2.0 ** (max(depth, 0) - self.bits)

    def spend(self, operations: int) -> None:
        work.current().spend(operations * (self.size + 16) ** 3 // 50_000 + 1)


def halves(cell: Cell) -> list[Cell]:
    return [(cell[0] + 1, 2 * cell[1] + side) for side in SIDES]


def start_of(cell: Cell) -> arb:
    return arb((cell[1], -cell[0]))


def width_of(cell: Cell) -> arb:
    return arb((1, -cell[0]))


class Jumps(NamedTuple):
    """The jumps of all derivatives at some knots of the next depth, and the mass that they stand for."""

    size: float
    jets: dict[int, arb_poly]


class Detail(NamedTuple):
    """A function on two cells, from the index `first` on, that has no low moments."""

    first: int
    ends: list[arb_poly]
    jumps: Jumps


class Density:
    """The projection of a measure on each cell, down to those on which it is a polynomial."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._cells: dict[Cell, arb_mat] = {}
        self.roots: list[Cell] = []
        self.split: dict[int, set[int]] = defaultdict(set)

    def on(self, cell: Cell) -> arb_mat:
        if cell not in self._cells:
            depth, index = cell
            self._cells[cell] = (
                arb_mat(1, self.grid.size)
                if depth == self.grid.top
                else self.grid.basis.half(self.on((depth - 1, index // 2)), index % 2)
            )
        return self._cells[cell]

    def grow(self, root: Cell, leaf: Callable[[Cell], arb_mat | None]) -> None:
        """`leaf` gives the polynomial of a cell, or None if it must be halved. It is asked from the top down."""
        self.roots.append(root)
        visited, waiting = [], [root]
        while waiting:
            if (found := leaf(cell := waiting.pop())) is None:
                visited.append(cell)
                waiting += halves(cell)
            else:
                self._cells[cell] = found
        for cell in reversed(visited):
            self._join(cell)

    def _join(self, cell: Cell) -> None:
        (depth, index), parts = cell, [self._cells[half] for half in halves(cell)]
        self._cells[cell] = self.grid.basis.whole(*parts)
        is_rough = any(half in self.split[depth + 1] for _, half in halves(cell))
        if is_rough or sum(map(norm, self.grid.basis.details(*parts))) > self.grid.least(depth):
            self.split[depth].add(index)
        else:
            for half in halves(cell):
                del self._cells[half]

    def leaves(self, least_depth: int) -> Iterator[Cell]:
        """From left to right, without those that hold next to nothing."""
        waiting = sorted(self.roots, reverse=True)
        while waiting:
            depth, index = cell = waiting.pop()
            if index in self.split[depth]:
                waiting += halves(cell)[::-1]
            elif norm(self.on(cell)) > self.grid.least(0):
                self.grid.spend(4)
                if depth >= least_depth:
                    yield cell
                else:
                    waiting += halves(cell)[::-1]

    def details(self, depth: int) -> list[Detail]:
        """What the next depth adds to each cell."""
        found, own = [], self.grid.basis
        for index in self.split[depth]:
            self.grid.spend(8)
            parts = own.details(*map(self.on, halves((depth, index))))
            (start, before), (after, end) = ([own.jet(part, side) for side in SIDES] for part in parts)
            jumps = Jumps(sum(map(norm, parts)), dict(enumerate([start, after - before, -end], 2 * index)))
            found.append(Detail(2 * index, [start, end], jumps))
        return found

    def jumps(self) -> Iterator[list[Jumps]]:
        """At each depth, the projection by its jumps, without those that do not matter.

        A jump in the highest degree has mass when it is convolved with a detail, so it could not be left out alone.
        That degree goes by whole cells instead.
        """
        own, knots = self.grid.basis, {index + side for _, index in self.roots for side in SIDES}
        highest = row([0] * (own.size - 1) + [1], own.size)
        start, end = (_on_half_the_scale(own.jet(highest, side)) for side in SIDES)
        for depth in count(self.grid.top):
            self.grid.spend(12 * len(knots))
            found, lower, least = [], {}, self.grid.least(depth)
            for index in {knot - side for knot in knots for side in SIDES}:
                weight = self.on((depth, index))[0, own.size - 1]
                lower[index] = self.on((depth, index)) - highest * weight
                if (size := abs(float(weight))) > least:
                    found.append(Jumps(size, {2 * index: start * weight, 2 * index + 2: -end * weight}))
            for knot in knots:
                before, after = lower[knot - 1], lower[knot]
                if (size := sum(map(norm, own.details(before, after)))) > least:
                    jet = own.jet(after, LEFT) - own.jet(before, RIGHT)
                    found.append(Jumps(size, {2 * knot: _on_half_the_scale(jet)}))
            yield found
            knots = {knot for each in found for knot in each.jets}
            knots |= {2 * index + step for index in self.split[depth] for step in range(3)}


def _on_half_the_scale(jet: arb_poly) -> arb_poly:
    return jet(arb_poly([0, 0.5])) * 0.5


def of_masses(mass_up_to: Callable[[arb], arb], grid: Grid) -> Density:
    """From a distribution function whose mass lies in the two top cells around 0."""

    def leaf(cell: Cell) -> arb_mat | None:
        grid.spend(30)
        start, width = start_of(cell), width_of(cell)
        before = mass_up_to(start)
        found = grid.basis.of_masses([mass_up_to(start + width * mark) - before for mark in grid.basis.marks])
        return found if norm(found, grid.size - 3) <= grid.least(cell[0]) else None

    density = Density(grid)
    for index in (-1, 0):
        density.grow((grid.top, index), leaf)
    return density


_Jets = dict[Cell, list[arb_poly]]
"""For each cell, two polynomials to be added to it, as jets at its two ends that are still to be integrated."""


def _corrections(first: Density, second: Density) -> _Jets:
    """The convolution of the projections at the top, and what each further depth adds to it.

    A depth adds each measure's details convolved with the other's projection. Details have no low moments, so
    they pass over a polynomial, and leave a trace of their own width at each jump.
    """
    grid, own = first.grid, first.grid.basis
    jets: _Jets = defaultdict(lambda: [arb_poly(), arb_poly()])
    for a, b, side in product(first.roots, second.roots, SIDES):
        term = own.jet(first.on(a), side) * own.jet(second.on(b), side)
        jets[grid.top, a[1] + b[1] + side][side] += -term if side == RIGHT else term
    for depth, *jumps in zip(count(grid.top), first.jumps(), second.jumps()):
        details = first.details(depth), second.details(depth)
        if not any(details):
            break
        for own_details, others in (
            (details[0], [*jumps[1], *(each.jumps for each in details[1])]),
            (details[1], jumps[0]),
        ):
            for detail, other in _pairs_above(grid.least(depth), own_details, others):
                grid.spend(2 * len(other.jets))
                for (knot, jet), side in product(other.jets.items(), SIDES):
                    jets[depth + 1, detail.first + knot + side][side] += detail.ends[side] * jet
    return jets


def _pairs_above(least: float, details: list[Detail], jumps: list[Jumps]) -> Iterator[tuple[Detail, Jumps]]:
    ordered = sorted(jumps, key=lambda each: -each.size)
    for detail in details:
        for other in ordered:
            if detail.jumps.size * other.size <= least:
                break
            yield detail, other


def convolved(first: Density, second: Density) -> Density:
    grid, jets = first.grid, _corrections(first, second)
    wide = basis(2 * grid.size)
    holding = {(above, index >> (depth - above)) for depth, index in jets for above in range(grid.top, depth)}
    handed_down: dict[Cell, arb_mat] = {}

    def leaf(cell: Cell) -> arb_mat | None:
        grid.spend(20)
        total = handed_down.pop(cell, arb_mat(1, wide.size))
        for side, jet in enumerate(jets.get(cell, ())):
            total += wide.of_jet(jet.left_shift(1), side)
        if cell not in holding and norm(total, grid.size) <= grid.least(cell[0]):
            return row(total.entries()[: grid.size], grid.size)
        handed_down.update((half, wide.half(total, side)) for side, half in enumerate(halves(cell)))
        return None

    density = Density(grid)
    for root in sorted(cell for cell in {*holding, *jets} if cell[0] == grid.top):
        density.grow(root, leaf)
    density.roots = [
        root
        for root in density.roots
        if root[1] in density.split[grid.top] or norm(density.on(root)) > grid.least(0)
    ]
    return density
