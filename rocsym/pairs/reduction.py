"""Reduce several markers to one with the same law of the likelihood ratio, or else to that law itself."""

from collections import Counter
from functools import cache, partial
from math import prod

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, note, unrecorded
from rocsym.distributions.base import Continuous, Distribution
from rocsym.distributions.families.bounded import Uniform
from rocsym.distributions.families.real_line import Normal
from rocsym.distributions.invariance import without_shared_map
from rocsym.distributions.joint import MOST_MARKERS, Joint
from rocsym.distributions.parts import gathered, parts_of
from rocsym.distributions.sample import Categorical
from rocsym.errors import DerivationError
from rocsym.groups import Group
from rocsym.paths.log_ratio.convolved import ConvolvedPath
from rocsym.ratios.markers.components import Normals, Single, differing
from rocsym.ratios.markers.convolution import Convolution, require_few_breaks
from rocsym.ratios.markers.counts import (
    MarkerLaws,
    Table,
    as_one_count,
    as_trials,
    combined,
    counts_of,
    has_density,
    is_endless,
    table_of,
)
from rocsym.ratios.markers.quadratic import Block, Squares, collected, of_normals, of_stretches
from rocsym.ratios.markers.summands import Marker, Quadratic, Summand, of_marker, tidy_and_hold
from rocsym.ratios.parts import stretches_of_parts
from rocsym.ratios.stretches import Stretch, ratio_stretches

MOST_ROUNDS = 10_000
"""Copies of a marker whose log ratios have no closed sum."""
_MOST_TRIALS_LISTED, _MOST_EXACT_COPIES = 16, 32


def _times(copies: sp.Expr) -> int:
    if not copies.is_Integer or copies > MOST_ROUNDS:
        raise DerivationError(
            f"these log ratios have no closed sum, so their copies must be a number up to {MOST_ROUNDS:,}"
        )
    return int(copies)


def _repeated(table: Table, copies: sp.Expr) -> list[Table]:
    if len(table) > 1:
        return [table] * _times(copies)
    return [tuple((safe.power(ratio, copies), safe.power(mass, copies)) for ratio, mass in table)]


def _are_few(tables: list[Table]) -> bool:
    """Whether to multiply them out exactly. Many copies of numbers are far quicker to list in ball arithmetic."""
    numbers = [number for table in set(tables) for row in table for number in row]
    if any(number.free_symbols for number in numbers):
        return len(tables) <= MOST_MARKERS
    most = _MOST_EXACT_COPIES if all(number.is_Rational for number in numbers) else _MOST_EXACT_COPIES // 4
    return all(copies <= most or len(table) == 1 for table, copies in Counter(tables).items())


def reduction(controls: Joint, cases: Joint) -> MarkerLaws | ConvolvedPath:
    found = differing(controls, cases)
    pairs = {each.laws: copies for each, copies in found.items() if isinstance(each, Single)}
    count = sp.Add(*found.values())
    if count == 1 and pairs:
        return next(iter(pairs))
    blocks = [
        of_normals(each).repeated(copies) for each, copies in found.items() if isinstance(each, Normals)
    ]
    counted = {pair: copies for pair, copies in pairs.items() if not has_density(pair)}
    if counted and len(counted) == len(found):
        is_few = count.is_Integer and count <= _MOST_TRIALS_LISTED
        if total := as_one_count(counted) or (
            not (is_few or any(map(is_endless, counted))) and as_trials(counted)
        ):
            return total
    endless, tables, markers, shares = [], [], [], []
    for pair, copies in pairs.items():
        if pair in counted and is_endless(pair):
            total = as_one_count({pair: copies})
            endless += [counts_of(total)] if total else [counts_of(pair)] * _times(copies)
            continue
        if pair in counted:
            tables += _repeated(table_of(pair), copies)
            continue
        with unrecorded():
            marker = of_marker(_stretches(*pair))
            squares = (
                attempt(of_stretches, marker.stretches) if marker.stretches and not marker.atoms else None
            )
        if squares is not None:
            blocks.append(squares.repeated(copies))
            shares.append([safe.power(mass, copies) for mass in marker.masses])
        elif marker.stretches:
            markers += [marker] * _times(copies)
        else:
            tables += _repeated(
                tuple((tidy_and_hold(safe.exp(level)), mass) for level, mass in marker.atoms), copies
            )
    if not all(tables):
        return Uniform(0, 1), Uniform(1, 2)  # some marker tells the laws apart for certain
    finite = tuple(prod((each[law] for each in shares), start=sp.S.One) for law in Group)
    quadratic = _quadratic(blocks, finite)
    if not markers and not endless and quadratic is None and _are_few(tables):
        return _as_categories(combined(tables))
    if not (markers or tables or endless) and quadratic is not None and (named := _named(quadratic)):
        return named
    parts = (*filter(None, [quadratic]), *markers, *map(cache(_as_marker), tables))
    return ConvolvedPath(parts, partial(_summed, quadratic, markers, tables), tuple(endless))


def _stretches(controls: Distribution, cases: Distribution) -> list[Stretch]:
    if isinstance(controls, Continuous) and isinstance(cases, Continuous):
        return ratio_stretches(*without_shared_map(controls, cases)[:2])
    return stretches_of_parts(parts_of(controls), parts_of(cases))


def _quadratic(blocks: list[Block], shares: tuple[sp.Expr, ...]) -> Quadratic | None:
    squares = collected([each for each in blocks if isinstance(each, Squares)])
    kept = (*squares, *(each for each in blocks if not isinstance(each, Squares)))
    return Quadratic(kept, shares) if kept else None


def _named(quadratic: Quadratic) -> MarkerLaws | None:
    block, *others = quadratic.blocks
    if others or quadratic.masses != (1, 1) or not isinstance(block, Squares):
        return None
    if block.w == 0:
        note(
            "the log ratio is normal; its variance is the squared Mahalanobis distance",
            block.v,
            sp.Symbol("Δ") ** 2,
        )
    elif block.v == 0:
        note("the log ratio is linear in a gamma variable of this shape", block.df / 2, sp.Symbol("shape"))
    return block.as_pair()


def _as_categories(table: Table) -> MarkerLaws:
    """The last two categories hold what each law has where the other has nothing."""
    if table == ((1, 1),):
        return Normal(0, 1), Normal(0, 1)
    sides = [mass for _, mass in table], [tidy_and_hold(ratio * mass) for ratio, mass in table]
    first, second = (
        Categorical(
            {
                **dict(enumerate(map(safe.release, masses))),
                -1 - law: safe.release(tidy_and_hold(1 - sp.Add(*masses))),
            }
        )
        for law, masses in enumerate(sides)
    )
    return first, second


def _as_marker(table: Table) -> Marker:
    points = gathered((tidy_and_hold(safe.log(ratio)), safe.hold_awkward(mass)) for ratio, mass in table)
    return Marker(
        points,
        (),
        tuple(tidy_and_hold(sp.Add(*(mass * ratio**law for ratio, mass in table))) for law in Group),
    )


def _summed(quadratic: Quadratic | None, markers: list[Marker], tables: list[Table]) -> Summand:
    """Inside an integral a marker needs the inverse of its ratio, so those with the fewest stretches go first."""
    outer = sorted(markers, key=lambda each: len(each.stretches))
    total: Summand = quadratic or outer.pop(0)
    if tables:
        table = combined(tables)
        require_few_breaks(len(table))
        outer.append(_as_marker(table))
    for depth, marker in enumerate(outer):
        total = Convolution(marker, total, depth)
    return total
