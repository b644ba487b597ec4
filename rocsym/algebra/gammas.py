"""Gamma and digamma functions whose arguments differ by whole numbers, and beta functions in disguise."""

from itertools import permutations

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.powers import power_of, real_power
from rocsym.algebra.rational import factored
from rocsym.algebra.sums import is_rational_function, size
from rocsym.special import GammaP, GammaQ
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.held import Held

_LONGEST_SHIFT = 12


def _shifts(arguments: list[sp.Expr]) -> dict[sp.Expr, tuple[sp.Expr, int]]:
    """Each argument that is a shorter one of the list plus a whole number: that one, and the number."""
    anchors: list[sp.Expr] = []
    shifts = {}
    for argument in sorted(arguments, key=lambda each: (len(each.args), sp.default_sort_key(each))):
        for anchor in anchors:
            shift = factored(safe.release(argument - anchor))
            if shift.is_Integer and abs(shift) <= _LONGEST_SHIFT:
                shifts[argument] = (anchor, int(shift))
                break
        else:
            anchors.append(argument)
    return shifts


def _steps(anchor: sp.Expr, shift: int) -> list[sp.Expr]:
    return [anchor + step for step in (range(shift) if shift > 0 else range(shift, 0))]


def align_gammas(expr: sp.Expr) -> sp.Expr:
    """Write Γ(k + 1) as kΓ(k), and likewise ψ, where both arguments occur."""
    rewritten = {}
    found = safe.distinct_parts(expr, sp.gamma, sp.polygamma)
    free = expr.free_symbols if found else set()
    found = {each for each in found if each.free_symbols <= free}  # a bound variable must stay in its scope
    gammas = {each.args[0]: each for each in found if isinstance(each, sp.gamma)}
    for argument, (anchor, shift) in _shifts(list(gammas)).items():
        rewritten[gammas[argument]] = gammas[anchor] * sp.Mul(*_steps(anchor, shift)) ** sp.sign(shift)
    for order in (0, 1):
        psis = {
            each.args[1]: each for each in found if isinstance(each, sp.polygamma) and each.args[0] == order
        }
        for argument, (anchor, shift) in _shifts(list(psis)).items():
            change = sp.Add(*((-1) ** order / step ** (order + 1) for step in _steps(anchor, shift)))
            rewritten[psis[argument]] = psis[anchor] + sp.sign(shift) * change
    return safe.replace(expr, rewritten) if rewritten else expr


def in_own_betas(expr: sp.Expr) -> sp.Expr:
    """With Γ(a + b) spelt by B(a, b) if both occur, so that they can cancel."""
    named = {sp.gamma(sp.Add(*each.args), evaluate=False): each for each in expr.atoms(sp.beta)}
    spelt = {total: sp.Mul(*map(safe.gamma, each.args)) / each for total, each in named.items()}
    return align_gammas(safe.replace(expr, spelt)) if spelt else expr


def with_reflections(expr: sp.Expr) -> sp.Expr:
    """With Γ(1 - x) and ψ(1 - x) spelt by their values at x or 1 + x, if those occur: DLMF 5.5.3, 5.5.4."""
    found = [each for each in safe.distinct_parts(expr, sp.gamma, sp.polygamma) if each.free_symbols]
    for kept, other in permutations(sorted(found, key=lambda each: (size(each), str(each))), 2):
        z, is_alike = kept.args[-1], kept.args[:-1] == other.args[:-1] in ((), (0,))
        if (
            is_alike
            and (n := factored(z + other.args[-1] - 1)) in (0, 1)
            and known(x := factored(z - n), POSITIVE)
        ):
            if isinstance(kept, sp.gamma):
                expr = safe.replace(expr, {other: sp.pi * x**n / (sp.sin(sp.pi * x) * kept)})
            else:
                expr = safe.replace(expr, {other: kept + sp.pi * sp.cot(sp.pi * x) - n / x})
            return with_reflections(expr)
    return expr


def by_recurrence(expr: sp.Expr) -> sp.Expr:
    """With P, Q and Eₙ spelt by their neighbours, as what is left over may cancel in a sum: DLMF 8.8.5, 8.19.12."""
    found, spelt = safe.distinct_parts(expr, GammaP, GammaQ, sp.expint) if expr.is_Add else (), {}
    for function in (each for each in found if each.args[0].free_symbols and known(each.args[1], POSITIVE)):
        a, z = function.args
        if isinstance(function, sp.expint):
            if (later := sp.expint(a + 1, z)) in found and sp.expint(a - 1, z) not in found:
                spelt[function] = (safe.exp(-z) - a * later) / z
        elif known(less := factored(a - 1), POSITIVE):
            rest = real_power(z, less) * safe.exp(-z) / safe.gamma(a)
            spelt[function] = function.func(less, z) + (-rest if function.rising else rest)
    return safe.replace(expr, spelt) if spelt else expr


def _gammas(product: sp.Expr) -> dict[sp.Expr, int]:
    """The power of each gamma function, by its argument."""
    found = {each.args[0]: n for each, n in map(power_of, product.args) if isinstance(each, sp.gamma)}
    return {z: n for z, n in found.items() if product.is_Mul and z.free_symbols and not z.has(Held)}


def absorb_factors(product: sp.Expr) -> sp.Expr:
    """Write zΓ(z) as Γ(z + 1), and Γ(z + 1)/z as Γ(z)."""
    for z, times in _gammas(product).items():
        plain = [power_of(each) for each in product.args if abs(times) == 1 and is_rational_function(each)]
        for factor, n in (*plain, *((1 / base, -n) for base, n in plain if base.is_Symbol)):
            low, step = (z, 1) if times * n > 0 else (z - 1, -1)
            if (ratio := factored(low / factor)).is_Rational and known(low, POSITIVE):
                change, side = (sp.gamma(z + step) / sp.gamma(z)) ** times, -step * times
                return absorb_factors(sp.Mul(product, change, ratio**side, factor**side))
    return product


def name_betas(product: sp.Expr) -> sp.Expr:
    """Write Γ(a)/Γ(a + b) as B(a, b)/Γ(b) wherever Γ(b) then cancels or is √π, the plainest first."""
    powers = _gammas(product)
    gaps = {(a, b): factored(b - a) for a, b in permutations(powers, 2) if powers[a] * powers[b] < 0}
    spellings, options = {factored(z): z for z in powers}, {}
    for (a, total), gap in gaps.items():
        cancels = powers.get(b := spellings.get(gap, total - a), 0) * powers[a] > 0
        is_shared = any(other == gap and powers[low] == -powers[a] for (low, _), other in gaps.items())
        if cancels or ((is_shared or b == sp.S.Half) and known(a, POSITIVE) and known(b, POSITIVE)):
            pair, times = sorted((a, b), key=_place), min(powers[a], -powers[total], key=abs)
            times = min(times, powers[b], key=abs) if cancels else times
            named = sp.beta(*pair, evaluate=False) * sp.gamma(total) / (sp.gamma(a) * safe.gamma(b))
            rank = (not cancels, -abs(times), size(total if cancels else b), *map(_place, pair))
            options[rank] = product * named**times
    return min(product, name_betas(options[min(options)]), key=size) if options else product


def _place(argument: sp.Expr) -> tuple[bool, str]:
    return argument.is_number, " ".join(sorted(each.name for each in argument.free_symbols))
