"""Columns of whole numbers too long for 64 bits, as rows of nine-digit limbs, so that NumPy does their sums."""

from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

LIMB_DIGITS = 9
_BASE = 10**LIMB_DIGITS
_HALF_WORD = 32


@dataclass(frozen=True, eq=False)
class Limbs:
    """Number i is the sum of rows[j, i]·10^(9j). No limb is negative, or reaches 10⁹."""

    rows: Array

    @classmethod
    def carried(cls, rows: Array) -> "Limbs":
        """From limbs of up to 18 digits, which it overwrites."""
        carry = np.zeros(rows.shape[1], np.int64)
        for row in rows:
            row += carry
            carry = row // _BASE
            row -= carry * _BASE
        return cls.carried(np.vstack([rows, carry])) if carry.any() else cls(rows)

    @classmethod
    def of_decimals(cls, digits: Array, shifts: Array) -> "Limbs":
        """digits·10^shifts, for digits up to 10¹⁷."""
        places, high = shifts // LIMB_DIGITS, digits // _BASE
        scale = (10 ** np.arange(LIMB_DIGITS, dtype=np.int64))[shifts - places * LIMB_DIGITS]
        rows, columns = np.zeros((places.max() + 3, len(digits)), np.int64), np.arange(len(digits))
        rows[places, columns], rows[places + 1, columns] = (digits - high * _BASE) * scale, high * scale
        return cls.carried(rows)

    @classmethod
    def of_integers(cls, numbers: Array) -> "Limbs":
        return cls.carried(np.vstack(np.divmod(numbers, _BASE)[::-1]))

    def __len__(self) -> int:
        return self.rows.shape[1]

    def __getitem__(self, places: Array | slice) -> "Limbs":
        return Limbs(self.rows[:, places] if isinstance(places, slice) else self.rows.take(places, axis=1))

    def __add__(self, other: "Limbs") -> "Limbs":
        return Limbs.carried(self.rows + other.rows)

    def times(self, factors: Array) -> "Limbs | None":
        """The products, if the factors are short."""
        return Limbs.carried(self.rows * factors.astype(np.int64)) if factors.max() < _BASE else None

    def sums_from(self, starts: Array) -> "Limbs":
        return Limbs.carried(np.add.reduceat(self.rows, starts, axis=1))

    def running(self) -> "Limbs":
        """The sums of the first 0, 1, 2, ... numbers."""
        rows = np.zeros((len(self.rows), len(self) + 1), np.int64)
        np.cumsum(self.rows, axis=1, out=rows[:, 1:])
        return Limbs.carried(rows)

    def sum(self) -> int:
        return sum(int(row.sum()) * _BASE**place for place, row in enumerate(self.rows))

    def dot(self, other: "Limbs") -> int:
        total = 0
        for place, row in enumerate(self.rows):
            for other_place, other_row in enumerate(other.rows):
                products = row * other_row
                high, low = (products >> _HALF_WORD).sum(), (products & (2**_HALF_WORD - 1)).sum()
                total += ((int(high) << _HALF_WORD) + int(low)) * _BASE ** (place + other_place)
        return total

    def integers(self) -> Array:
        """As Python's own."""
        rows = self.rows
        pairs = [rows[at] + rows[at + 1 : at + 2].sum(axis=0) * _BASE for at in range(0, len(rows), 2)]
        total = pairs.pop().astype(object)
        for pair in reversed(pairs):
            total = total * _BASE**2 + pair.astype(object)
        return total
