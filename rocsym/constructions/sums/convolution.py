"""The parts of a sum of independent readings, from theirs.

Readings whose forms pool are added first. The rest are convolved: each atom, lattice or density of one law with each
of the other. Many copies go by repeated squaring.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from math import lcm

import sympy as sp
from flint import fmpz_mpoly_ctx

from rocsym.algebra import safe
from rocsym.algebra.cases import is_zero
from rocsym.algebra.rational import factored
from rocsym.algebra.variables import dummy
from rocsym.constructions.mixture import MOST_COMPONENTS, MixedDensity
from rocsym.constructions.sums.densities import CountAndDensity, Squares, TwoDensities, difficulty
from rocsym.constructions.sums.forms import Form, form_of, gamma, normal, of_two_values, pooled
from rocsym.distributions.affine import moved
from rocsym.distributions.base import Continuous
from rocsym.distributions.families.discrete import Poisson
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, K, Lattice
from rocsym.distributions.parts import MOST_ATOMS, MappedLattice, Parts, gathered, require_listable
from rocsym.distributions.tallied import parts_of_tally
from rocsym.errors import ConditionError, DerivationError
from rocsym.special import MarcumP, MarcumQ
from rocsym.symbolic.discrete import Sum, Summand

MOST_CONVOLVED = 24
"""Copies of a law that has a density and no form."""
MOST_VALUES, MOST_BITS = 10**6, 2 * 10**8
"""Of a sum of finite laws of fractions: its values, and the bits of all their weights."""

_HIGHEST_WHOLE_SHAPE = 12
_FIRST = dummy("j", "the first of two counts")
ZERO, ONE = sp.S.Zero, sp.S.One

Reading = tuple[Parts, sp.Expr, sp.Expr]
"""A law, the factor of each reading, and how many there are."""


def total(readings: Iterable[Reading]) -> Parts:
    """The law of the sum. Its densities are left apart."""
    forms, others = [], []
    for parts, scale, copies in readings:
        if form := form_of(parts) or (copies != 1 and of_two_values(parts)):
            forms.append(form.scaled(scale).repeated(copies))
        elif not is_zero(copies):
            others.append(_repeated(moved(parts, scale, ZERO), copies))
    forms, shift = pooled(forms)
    laws = [*_joined(forms), *others]
    # Counts go together first: each one that is added to a density puts it under one more sum.
    counts = [each for each in laws if each.runs and not each.densities]
    if counts[1:] and any(each.densities for each in laws):
        laws = [
            *(each for each in laws if not any(each is count for count in counts)),
            reduce(_added, counts),
        ]
    laws.sort(key=_order)
    return moved(reduce(_added, laws) if laws else Parts.certain(0), ONE, shift)


def _order(parts: Parts) -> int:
    """Atoms come last, since each of them makes a copy of all that came before."""
    return max((difficulty(law) for _, law in parts.densities), default=4 if parts.runs else 5)


def _joined(forms: list[Form]) -> list[Parts]:
    """The laws of the forms. Those that have a named sum which convolution would not find become one."""
    squares = [form for form in forms if form.kind in (normal, gamma)]
    shapes = [form.weights for form in squares if form.kind is gamma]
    if len(squares) > 1 and not all(k.is_Integer and k <= _HIGHEST_WHOLE_SHAPE and v == 0 for k, v in shapes):
        return [
            _of_density(Squares(tuple(squares))),
            *_joined([each for each in forms if each not in squares]),
        ]
    if len(forms) == 2 and {form.kind for form in forms} == {Poisson} and forms[0].scale == -forms[1].scale:
        side = int(forms[0].scale == -1)
        return [moved(_skellam(*forms[side].weights, *forms[1 - side].weights), forms[side].scale, ZERO)]
    return [form.parts() for form in forms]


def _skellam(a: sp.Expr, b: sp.Expr) -> Parts:
    """The difference of two Poisson counts (Skellam, 1946)."""
    mass = safe.exp(-a - b) * safe.power(a / b, K / 2) * sp.besseli(sp.Abs(K), 2 * sp.sqrt(a * b))
    first, second = sp.sqrt(2 * a), sp.sqrt(2 * b)
    tails = tuple(
        sp.Piecewise((right(K + 1, second, first), K >= 0), (left(-K, first, second), True), evaluate=False)
        for right, left in ((MarcumQ, MarcumP), (MarcumP, MarcumQ))
    )
    return Parts(runs=(Lattice.of(mass, -sp.oo, sp.oo, total=ONE, tails=tails, centre=a - b),))


def _of_density(law: Continuous) -> Parts:
    return Parts(densities=((ONE, law),))


def _repeated(parts: Parts, copies: sp.Expr) -> Parts:
    if not copies.is_Integer:
        raise DerivationError(
            "the sum of these readings has no form that holds for any copies; give a number"
        )
    components = [form_of(each) for _, each in _components(parts)] if parts.densities else []
    if copies > (MOST_CONVOLVED if None in components else MOST_VALUES):
        raise DerivationError(
            f"a density whose sums have no known form may have {MOST_CONVOLVED} copies at most"
        )
    if copies == 1 or None in components:  # the pieces of a density would multiply if it were squared
        return reduce(_added, [parts] * copies)
    half = _repeated(parts, copies // 2)
    return _added(_added(half, half), parts) if copies % 2 else _added(half, half)


def _components(parts: Parts) -> Iterator[tuple[sp.Expr, Parts]]:
    """Shares and laws, each a single atom, lattice or density."""
    yield from ((mass, Parts.certain(value)) for value, mass in parts.atoms)
    for run in parts.runs:
        yield run.total, Parts(runs=(run.times(1 / run.total),))
    for each in parts.mapped:
        yield each.run.total, Parts(mapped=(replace(each, run=each.run.times(1 / each.run.total)),))
    for weight, law in parts.densities:
        if isinstance(law, MixedDensity):
            inner = ((weight * share, each) for share, each in law.components if not is_zero(share))
            yield from _components(Parts(densities=tuple(inner)))
        else:
            yield weight, _of_density(law)


def _added(first: Parts, second: Parts) -> Parts:
    laws = [_listed(first, second), _listed(second, first)]
    if not any(law.runs or law.mapped or law.densities for law in laws):
        return _of_atoms(*laws)
    for law in laws:
        _require_few(len(law.atoms))
    left, right = (list(_components(law)) for law in laws)
    if len(left) * len(right) > MOST_ATOMS:
        _require_few(len(left) * len(right))
    found = Parts.mixed((a * b, _of_components(one, other)) for a, one in left for b, other in right)
    weights: dict[Continuous, sp.Expr] = defaultdict(lambda: ZERO)
    for weight, density in found.densities:
        weights[density] += weight
    _require_few(len(weights) + len(found.runs) + len(found.mapped))
    return replace(found, densities=tuple((factored(weight), law) for law, weight in weights.items()))


def _require_few(count: int) -> None:
    if count > MOST_COMPONENTS:
        raise DerivationError(
            f"this sum is a mixture of more than {MOST_COMPONENTS} laws, which is the limit"
        )


def _listed(parts: Parts, partner: Parts) -> Parts:
    """With its short lattices as atoms. Beside a finite law, any that can be listed is short."""
    is_finite = not (partner.densities or partner.mapped) and all(
        r.has_at_most(MOST_ATOMS) for r in partner.runs
    )
    most = MOST_ATOMS if is_finite else MOST_COMPONENTS if partner.densities else MOST_WRITTEN_OUT
    return parts.listed() if parts.runs and all(run.has_at_most(most) for run in parts.runs) else parts


def _of_components(first: Parts, second: Parts) -> Parts:
    for atom, other in ((first, second), (second, first)):
        if atom.atoms and atom.atoms[0][0].is_infinite:
            return _of_atoms(atom, other) if other.atoms else atom
    forms = [form_of(first), form_of(second)]
    if None not in forms:
        found, shift = pooled(filter(None, forms))
        if len(laws := _joined(found)) == 1:
            return moved(laws[0], ONE, shift)
    for atom, other in ((first, second), (second, first)):
        if atom.atoms:
            return moved(other, ONE, atom.atoms[0][0])
    smooth = [law for each in (first, second) for _, law in each.densities]
    if len(smooth) == 2:
        # The integrals run over the law with ends, so that their limits do not move.
        return _of_density(TwoDensities(*sorted(smooth, key=lambda law: difficulty(law) == 1)))
    if not smooth:
        return _of_counts(*sorted((first, second), key=lambda law: [run.high == sp.oo for run in law.runs]))
    count = second if first.densities else first
    lattices = count.mapped or MappedLattice.of(count.runs[0])
    return Parts(
        densities=tuple(
            (each.run.total, CountAndDensity(replace(each, run=each.run.times(1 / each.run.total)), *smooth))
            for each in lattices
        )
    )


def _of_counts(spaced: Parts, consecutive: Parts) -> Parts:
    """The first count may be a whole multiple of one, if the second has values enough to fill its gaps."""
    first = spaced.runs[0] if spaced.runs else spaced.mapped[0].run
    value = _FIRST if spaced.runs else spaced.mapped[0].value(_FIRST)
    start, step = value.as_independent(_FIRST, as_Add=True)[0], value.diff(_FIRST)
    if not (consecutive.runs and start.is_Integer and step.is_Integer) or consecutive.runs[0].has_at_most(
        abs(step) - 1
    ):
        raise DerivationError(
            "of two long counts in a sum, one must take consecutive whole numbers, and the other whole ones"
        )
    second, way = consecutive.runs[0], int(sp.sign(step))
    least, most = (
        -way * end if end.is_infinite else (K - start - end) / step
        for end in (second.high, second.low)[::way]
    )
    if abs(step) > 1:
        least, most = -sp.floor(-least), sp.floor(most)
    low, high = (
        function(own, other, evaluate=False)
        if not (own.is_infinite or other.is_infinite)
        else other
        if own.is_infinite
        else own
        for function, own, other in ((sp.Max, first.low, least), (sp.Min, first.high, most))
    )
    # No chance exceeds 1, so the first count's tails bound the rest of a sum.
    bounds = [first.most_beyond(_FIRST, upper, lambda mass: mass) for upper in (False, True)]

    def mean(chance: sp.Expr) -> sp.Expr:
        return Sum(Summand(first.mass(_FIRST) * chance, *bounds, first.centre), (_FIRST, low, high))

    tails = mean(second.tail(K - value, upper=False)) if second.high == sp.oo else None, None
    reach = zip((first.low, first.high)[::way], (second.low, second.high), strict=True)
    ends = (safe.absorbed(start + step * a + b) for a, b in reach)
    centre = start + step * first.centre + second.centre
    return Parts(
        runs=(Lattice.of(mean(second.mass(K - value)), *ends, total=ONE, tails=tails, centre=centre),)
    )


def _of_atoms(first: Parts, second: Parts) -> Parts:
    if (found := _of_fractions(first, second)) is not None:
        return found
    require_listable(len(first.atoms) * len(second.atoms) // MOST_WRITTEN_OUT)
    masses: dict[sp.Expr, list[sp.Expr]] = defaultdict(list)
    for a, p in first.atoms:
        for b, q in second.atoms:
            masses[safe.absorbed(a + b)].append(p * q)
    if sp.nan in masses:
        raise ConditionError("one reading may be ∞ and another -∞, so their sum is undefined")
    require_listable(len(masses))
    return Parts(gathered((value, factored(sp.Add(*terms))) for value, terms in masses.items()))


def _of_fractions(*laws: Parts) -> Parts | None:
    """Exactly, as the product of two generating polynomials, if the values and the masses are fractions."""
    import numpy as np

    from rocsym.distributions.sample_tally import Tally  # loads NumPy

    columns = []
    for law in laws:
        atoms = [] if law.tally else list(law.atoms)
        ends = (law.atoms[0], law.atoms[-1])
        if not all(number.is_Rational for atom in (*atoms, *ends) for number in atom):
            return None
        if tally := law.tally:
            columns.append((tally.fractions(range(len(tally))), tally.counts.tolist()))
        else:
            whole = lcm(*(mass.q for _, mass in atoms))
            columns.append(([value for value, _ in atoms], [int(mass * whole) for _, mass in atoms]))
    unit = lcm(*{int(value.q) for values, _ in columns for value in values})
    places = [[int(value.p) * (unit // int(value.q)) for value in values] for values, _ in columns]
    count = min(len(places[0]) * len(places[1]), sum(each[-1] - each[0] for each in places) + 1)
    if count > MOST_VALUES or count * sum(sum(counts).bit_length() for _, counts in columns) > MOST_BITS:
        raise DerivationError(
            f"this sum has too many values: the limit is {MOST_VALUES:,}, with {MOST_BITS:,} bits in all weights"
        )
    ring = fmpz_mpoly_ctx.get(("z", 1))
    one, other = (
        ring.from_dict({(place - own[0],): weight for place, weight in zip(own, counts, strict=True)})
        for own, (_, counts) in zip(places, columns, strict=True)
    )
    product, start = one * other, places[0][0] + places[1][0]
    values = [Fraction(start + int(power), unit) for (power,) in product.monoms()[::-1]]
    return parts_of_tally(
        Tally(np.array(values, object), np.array([*map(int, product.coeffs()[::-1])], object))
    )
