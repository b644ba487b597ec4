"""A long tally as the parts of a law, whose atoms are made only as they are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from rocsym.distributions.parts import Atom, Parts, require_listable

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

MOST_MADE_AT_ONCE = 100


@dataclass(frozen=True)
class _Atoms(Sequence[Atom]):
    """Any may be looked up. Going through them all is refused if they are too many."""

    tally: "Tally"

    def __len__(self) -> int:
        return len(self.tally)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            rows = range(len(self))[place]
            require_listable(len(rows))
            return tuple(self[row] for row in rows)
        return self.tally.value(place), self.tally.share(self.tally.counts[place])

    @cached_property
    def _all(self) -> tuple[Atom, ...]:
        return self[:]

    def __iter__(self) -> Iterator[Atom]:
        return iter(self._all)


@dataclass(frozen=True)
class TalliedParts(Parts):
    atoms: _Atoms  # type: ignore[assignment]

    @property
    def tally(self) -> "Tally":
        return self.atoms.tally

    def _mass_before(self, place: int) -> sp.Expr:
        return self.tally.share(self.tally.cumulative[place])

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set()


def parts_of_tally(tally: "Tally") -> Parts:
    return TalliedParts(_Atoms(tally)) if len(tally) > MOST_MADE_AT_ONCE else Parts(tuple(tally.atoms()))
