"""Polynomials on [0, 1] as rows of coefficients in the orthonormal Legendre basis, and the maps between them."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from math import comb, factorial, sqrt

from flint import arb, arb_mat, arb_poly, ctx

SIDES = LEFT, RIGHT = 0, 1


def row(entries: Sequence[arb], size: int) -> arb_mat:
    return arb_mat(1, size, [*entries, *[0] * (size - len(entries))])


def norm(coefficients: arb_mat, start: int = 0) -> float:
    """The root mean square of the part from this degree on, which bounds its absolute integral."""
    if start:
        return sqrt(sum(float(each) ** 2 for each in coefficients.entries()[start:]))
    return sqrt(abs(float((coefficients * coefficients.transpose())[0, 0])))


class Basis:
    """For degrees below `size`. Powers of u lose 2.6 bits a degree, which the working precision must cover."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._to_powers = self._matrix(
            lambda n, k: (-1) ** (n + k) * comb(n, k) * comb(n + k, k) * arb(2 * n + 1).sqrt()
        )
        self._from_powers = (arb_mat.hilbert(size, size) * self._to_powers.transpose()).mid()
        self._halves = [(self._composed(side, arb(0.5)) * self._from_powers / 2).mid() for side in SIDES]
        self._wholes = [2 * half.transpose() for half in self._halves]

    def _matrix(self, entry: Callable[[int, int], object]) -> arb_mat:
        return arb_mat([[entry(n, k) for k in range(self.size)] for n in range(self.size)])

    def _composed(self, offset: int, scale: arb) -> arb_mat:
        """To the powers of v, where u = (offset + v) scale."""
        return self._to_powers * self._matrix(lambda n, k: comb(n, k) * offset ** max(n - k, 0) * scale**n)

    def half(self, density: arb_mat, side: int) -> arb_mat:
        """A density on one half of its interval, as one on [0, 1] with the same mass."""
        return (density * self._halves[side]).mid()

    def whole(self, left: arb_mat, right: arb_mat) -> arb_mat:
        """The projection of the densities of two halves, which keeps their moments."""
        return (left * self._wholes[LEFT] + right * self._wholes[RIGHT]).mid()

    def details(self, left: arb_mat, right: arb_mat) -> list[arb_mat]:
        """What that projection leaves out on each half."""
        whole = self.whole(left, right)
        return [part - self.half(whole, side) for side, part in zip(SIDES, (left, right), strict=True)]

    def polynomial(self, coefficients: arb_mat) -> arb_poly:
        return arb_poly((coefficients * self._to_powers).mid().entries())

    @cached_property
    def _to_jets(self) -> list[arb_mat]:
        factorials = self._matrix(lambda n, k: factorial(n) * (n == k))
        return [(self._composed(side, arb(1)) * factorials).mid() for side in SIDES]

    @cached_property
    def _from_jets(self) -> list[arb_mat]:
        left = self._matrix(lambda n, k: self._from_powers[n, k] / factorial(n))
        return [left, self._matrix(lambda n, k: (-1) ** (n + k) * left[n, k])]

    def jet(self, coefficients: arb_mat, side: int) -> arb_poly:
        """The derivatives at one end. Those of a convolution are a product of such polynomials."""
        return arb_poly((coefficients * self._to_jets[side]).entries())

    def of_jet(self, jet: arb_poly, side: int) -> arb_mat:
        return (row(jet.coeffs(), self.size) * self._from_jets[side]).mid()

    @cached_property
    def gauss(self) -> tuple[list[arb], list[arb]]:
        """The nodes and weights of Gauss's rule."""
        rule = [arb.legendre_p_root(self.size, k, weight=True) for k in range(self.size)]
        return [((1 - x) / 2).mid() for x, _ in rule], [(weight / 2).mid() for _, weight in rule]

    @cached_property
    def _from_values(self) -> arb_mat:
        powers = arb_mat(
            [[weight * u**k for k in range(self.size)] for u, weight in zip(*self.gauss, strict=True)]
        )
        return (powers * self._to_powers.transpose()).mid()

    def through(self, values: Sequence[arb]) -> arb_mat:
        """The polynomial with these values at Gauss's nodes."""
        return (row(values, self.size) * self._from_values).mid()

    @cached_property
    def marks(self) -> list[arb]:
        """Chebyshev's points, without 0 and with 1."""
        return [((1 - (arb(k + 1) / self.size).cos_pi()) / 2).mid() for k in range(self.size)]

    @cached_property
    def _from_masses(self) -> arb_mat:
        masses = self._to_powers * self._matrix(lambda k, n: self.marks[n] ** (k + 1) / (k + 1))
        return masses.mid().inv().mid()

    def of_masses(self, masses: Sequence[arb]) -> arb_mat:
        """The density with these masses between 0 and each of the marks."""
        return (row(masses, self.size) * self._from_masses).mid()


def basis(size: int) -> Basis:
    """At the working precision."""
    return _basis(size, ctx.prec)


@lru_cache(maxsize=16)
def _basis(size: int, bits: int) -> Basis:
    return Basis(size)


def solve(polynomial: arb_poly, value: arb, bits: int) -> arb:
    """Where a rising polynomial has this value on [0, 1]: Newton's steps, or halving where they leave the bracket."""
    slope, low, high, u, least = polynomial.derivative(), arb(0), arb(1), arb(0.5), arb((1, -bits))
    for _ in range(4 * bits):
        excess = (polynomial(u) - value).mid()
        low, high = (low, u) if excess > 0 else (u, high)
        after = (u - excess / slope(u)).mid()
        if not low <= after <= high:
            after = ((low + high) / 2).mid()
        if abs(after - u) < least:
            return after
        u = after
    return u
