"""Meijer's G at a positive argument: the integral of F(t)/(2πi), upwards between the two rows of poles of F.

F is z^(-t) times a quotient of gamma functions (DLMF 16.17.1, with t for -s). The sum of its residues is quick, and
is taken where it keeps its digits. Next to z = 1, and at large parameters or arguments, it does not; there the
integral itself is taken, along a path that starts at the saddle point of F and goes downhill.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product, zip_longest
from typing import NamedTuple

from flint import acb, acb_series, arb, ctx

from rocsym.numeric import work
from rocsym.numeric.elementary import NAN, disc
from rocsym.numeric.graph import RATIONAL, Node, Operation

_FEWEST_BITS = 16
_MOST_BITS = 600  # beyond, the integral that defines a measure is quicker than the contour
_MOST_STEPS = 2000


class GammaFactor(NamedTuple):
    """The factor Γ(start + side·t)^power of F, where the side and the power are ±1."""

    start: arb
    side: int
    power: int


def meijer_g(an: list[Node], ap: list[Node], bm: list[Node], bq: list[Node], z: Node) -> Node:
    """`ap` and `bq` are the parameters that follow the first n and the first m."""
    rows = {(-1, 1): [1 - a for a in an], (1, -1): ap, (1, 1): bm, (-1, -1): [1 - b for b in bq]}
    starts = [start for row in rows.values() for start in row]
    # No ball shows that two parameters differ by a whole number, so that is read off the graph.
    kin = [[(gap := a - b).op is RATIONAL and gap.data % 1 == 0 for b in starts].index(True) for a in starts]
    return _operation(tuple(kind for kind, row in rows.items() for _ in row), tuple(kin))(*starts, z)


@cache
def _operation(kinds: tuple[tuple[int, int], ...], kin: tuple[int, ...]) -> Operation:
    def ball(*args: arb) -> arb:
        gammas, z = [GammaFactor(start, *kind) for start, kind in zip(args, kinds, strict=False)], args[-1]
        if not z > 0 or any(not each.rad() < (abs(each) + 1) / 2**_FEWEST_BITS for each in args):
            return NAN
        summed = _by_residues(gammas, kin, z)
        if summed.rel_accuracy_bits() > min(ctx.prec, z.rel_accuracy_bits()) // 2:
            return summed
        return along if (along := by_contour(gammas, z)).is_finite() else summed

    return Operation("meijerg", ball)


def _by_residues(gammas: Sequence[GammaFactor], kin: Sequence[int], z: arb) -> arb:
    """Slater's sum, with a hypergeometric series for each row of poles (DLMF 16.17.2).

    Rows of the same `kin` overlap. They are moved apart by multiples of ε, and the sum is the term in ε⁰.
    """
    excess = sum(each.side * each.power for each in gammas)
    if not (z.log() / excess < arb(ctx.prec).log() if excess else abs(z.log()) > 0.15):
        return NAN
    side = 1 if excess > 0 or (not excess and z < 1) else -1
    rows = [j for j, each in enumerate(gammas) if (each.side, each.power) == (side, 1)]
    z, total = z**side, arb(0)
    point = z * (-1) ** sum(each.side == side for each in gammas)
    for h in rows:
        order = sum(kin[j] == kin[h] for j in rows)
        nudge = acb_series([0, 1], prec=order + 1)
        term = ((gammas[h].start + h * nudge) * z.log()).exp()
        upper: list[acb_series] = []
        lower: list[acb_series] = []
        for j, (start, own, power) in enumerate(gammas):
            if j == h:
                continue
            gap, overlaps = start - own * side * gammas[h].start, j in rows and kin[j] == kin[h]
            moved = ((gap + 0.5).floor() if overlaps else gap) + (j * (j in rows) - own * side * h) * nudge
            if j in rows:  # π/sin(πx), without its pole in ε
                sine = acb_series(moved.sin_pi().coeffs()[overlaps:], prec=order)
                if sine[0].contains(0) or ctx.cap <= order:
                    return NAN
                term *= arb.pi() * sine.inv()
            elif (own, power) != (-side, -1):
                term *= moved.gamma() if power > 0 else moved.rgamma()
            (upper if own * side * power < 0 else lower).append(1 - moved if own == side else moved)
        term *= acb_series.hypgeom(upper, lower, acb_series(point, prec=order), regularized=True)
        total += term[order - 1].real
    return total


def _bend(t: acb, *group: GammaFactor) -> arb:
    """A bound on the second derivative of the logarithm of one gamma function, or of a quotient of two.

    At a distance r from the negative axis, their series give |ψ′| ≤ 1/r² + π/r and |ψ″| ≤ 2/r³ + 4/r².
    """
    gaps = [(w if (w := start + side * t).real > 0 else w.imag).abs_lower() for start, side, _ in group]
    apart, r = sum((1 / gap + 4) / gap for gap in gaps), min(gaps)
    return arb.min(apart, abs(group[0].start - group[1].start) * (2 / r + 4) / r**2) if group[1:] else apart


def by_contour(gammas: Sequence[GammaFactor], z: arb) -> arb:
    """The integral, as twice that of Im F/(2π) along the upper half of the path. The poles are all real."""
    ranked = sorted(gammas, key=lambda each: each.start.mid())
    rows = [[each for each in ranked if each[1:] == kind] for kind in product((1, -1), repeat=2)]
    log_z, pairs = z.log(), [*zip_longest(*rows[:2]), *zip_longest(*rows[2:])]
    if sum(each.power for each in gammas) <= 0 or ctx.prec > _MOST_BITS:
        return NAN

    def log_f(t: acb) -> acb:
        return sum(power * (start + side * t).lgamma() for start, side, power in gammas) - t * log_z

    def slope(t: acb) -> acb:
        return sum(side * power * (start + side * t).digamma() for start, side, power in gammas) - log_z

    def bend(t: acb) -> arb:
        return sum(_bend(t, *filter(None, pair)) for pair in pairs)

    def rest(t: acb) -> arb:
        """A bound on the integral straight up from t. ln |Γ(x + iy)| falls at the rate arg(x + iy) ± 1/y."""
        angles = ((acb(start + side * t.real, t.imag).arg(), power) for start, side, power in gammas)
        rate = sum((power * angle).min(power * arb.pi() / 2) - 1 / t.imag for angle, power in angles)
        return (log_f(t).real - peak).exp() / rate if rate > 0 else NAN

    def scaled(t: acb, is_analytic: bool) -> acb:
        work.current().spent += len(gammas)  # Arb's integrator cannot pass on the error of `spend`
        centre, reach = t.mid(), t.rad()
        if reach < narrow and not is_analytic:
            return (log_f(t) - peak).exp()
        # Arb's own gamma functions of a box are far too wide, so ln F is bounded by Taylor's formula.
        most = (log_f(centre) + (t - centre) * slope(centre)).real + reach**2 * bend(t) / 2
        return disc((most - peak).exp().abs_upper()) if most.is_finite() else acb(NAN)

    far = sum(abs(each.start) for each in gammas) + z + 1 / z
    low, high = (side * (row[0].start if row else far).mid() for side, row in ((-1, rows[0]), (1, rows[2])))
    for _ in range(_MOST_STEPS):
        saddle = acb((low + high) / 2).mid()
        if not all(start + side * saddle.real > 0 for start, side, power in gammas if power > 0):
            return NAN
        if not (high - low) ** 2 * bend(saddle) > 0.1:
            break
        low, high = (low, saddle.real) if slope(saddle).real > 0 else (saddle.real, high)
    width, peak = (1 / bend(saddle).sqrt()).mid(), log_f(saddle).real
    narrow, slight = width / 2**_FEWEST_BITS, width / 2 ** (ctx.prec - 8)
    if not (width > 0 and peak.rad() < 2**-_FEWEST_BITS):
        return NAN
    path = [saddle, acb(saddle.real, width)]
    while not (tail := rest(t := path[-1])) < slight:
        if len(path) > _MOST_STEPS:
            return NAN
        turns = (0,) if (log_f(t).real - peak).exp() * t.imag < slight else (0, -1, 1)
        steps = ((t + t.imag * acb(turn, 1)).mid() for turn in turns)
        path.append(min(steps, key=lambda t: log_f(t).real.mid()))
    goals = {"abs_tol": slight, "rel_tol": slight / width, "eval_limit": 20 * ctx.prec}
    total = sum(acb.integral(scaled, *leg, **goals) for leg in pairwise(path))
    return (total.imag + arb(0, tail.abs_upper())) * peak.exp() / arb.pi()
