"""The values of a long tally at which another law has mass. Only they have a ratio other than 0 or ∞."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from rocsym.distributions.parts import Parts, gathered
from rocsym.distributions.tallied import parts_of_tally
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.summation.rates import Rates
from rocsym.summation.sums import TwoLaws


@dataclass(frozen=True)
class Shared:
    """Two laws, of which that of `group` is a long tally, and its rows at which both have mass."""

    laws: tuple[Parts, Parts]
    group: Group
    rows: tuple[int, ...]

    @classmethod
    def between(cls, first: Parts, second: Parts) -> "Shared | None":
        group, laws = CONTROLS if first.tally else CASES, (first, second)
        own, other, tally = laws[group], laws[group.other], laws[group].tally
        if tally is None or other.tally:
            return None
        numbers = [value for value, _ in other.atoms] + [
            end for run in other.runs for end in (run.low, run.high)
        ]
        if any(each.free_symbols for each in numbers):
            return None
        rows = {own.place(value) for value, _ in other.atoms if own.single(value) != 0}
        for run in other.runs:
            rows.update(tally.whole_rows(own.place(run.low), own.place(run.high + sp.S.Half)))
        return cls(laws, group, tuple(sorted(rows)))

    @cached_property
    def share(self) -> sp.Expr:
        """The tally's mass in the shared rows."""
        tally = self.laws[self.group].tally
        assert tally is not None
        return tally.share(tally.counts[list(self.rows)].sum())

    def _with(self, law: Parts) -> tuple[Parts, Parts]:
        return (self.laws[CONTROLS], law) if self.group is CASES else (law, self.laws[CASES])

    def within(self) -> tuple[Parts, Parts]:
        """The pair, with the tally given that its value is shared."""
        tally = self.laws[self.group].tally
        assert tally is not None
        return self._with(parts_of_tally(tally.only(self.rows)))

    def unconditional(self, masses: Sequence[sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
        """Both masses at a shared value, from those that the laws of `within` have there."""
        controls, cases = masses
        return (controls, self.share * cases) if self.group is CASES else (self.share * controls, cases)

    def lumped(self) -> tuple[Parts, Parts]:
        """The pair with the same likelihood ratio, in which all the tally's other values are one."""
        own, shared = self.laws[self.group], set(self.rows)
        atoms = list(self.within()[self.group].atoms) if self.rows else []
        lump = next((row for row in range(len(own.atoms)) if row not in shared), None)
        rest = [] if lump is None else [(own.atoms[lump][0], 1 - self.share)]
        return self._with(Parts(gathered([*((value, self.share * mass) for value, mass in atoms), *rest])))

    def total(self, term: Callable[[sp.Expr, sp.Expr], sp.Expr]) -> sp.Expr:
        """The sum over the shared values of a function of both laws' masses there."""

        def per_mass(*rates: Rates) -> sp.Expr:
            return term(*self.unconditional([each.mass for each in rates])) / rates[self.group].mass

        return TwoLaws(self.within()).mean(self.group, per_mass, closed=False) if self.rows else sp.S.Zero

    def alone(self, group: Group) -> sp.Expr:
        """A law's mass where the other has none."""
        if group == self.group:
            return 1 - self.share
        return sp.S.Zero if self.is_covered else 1 - self.total(lambda *masses: masses[group])

    @property
    def is_covered(self) -> bool:
        """Whether the tally has every value of the other law."""
        other = self.laws[self.group.other]
        if other.densities or not all(run.has_at_most(len(self.rows)) for run in other.runs):
            return False
        wholes = {k for run in other.runs for k in range(run.low, run.high + 1)}
        return len(wholes) + sum(value not in wholes for value, _ in other.atoms) == len(self.rows)
