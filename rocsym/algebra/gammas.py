"""Gamma and digamma functions whose arguments differ by whole numbers, and beta functions in disguise."""

from itertools import combinations_with_replacement

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.rational import factored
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


def lower_gammas(product: sp.Expr) -> sp.Expr:
    """Write each Γ(z + 1) as zΓ(z), for positive z."""
    lowered = {
        each: (each.args[0] - 1) * safe.gamma(each.args[0] - 1)
        for each in product.atoms(sp.gamma)
        if 1 in each.args[0].args and each.args[0].is_Add and known(each.args[0] - 1, POSITIVE)
    }
    return product.xreplace(lowered)


def name_betas(product: sp.Expr) -> sp.Expr:
    """Write Γ(a)Γ(b)/Γ(a + b) as B(a, b)."""
    powers = {
        base.args[0]: int(times)
        for base, times in (factor.as_base_exp() for factor in product.args)
        if isinstance(base, sp.gamma) and times.is_Integer and base.free_symbols
    }
    for a, b in combinations_with_replacement(powers, 2):
        side = 1 if powers[a] > 0 else -1
        if side * powers[b] < 1 + (a == b) or a.has(Held) or b.has(Held):
            continue
        for total, times in powers.items():
            if side * times < 0 and factored(a + b - total) == 0:
                named = sp.beta(a, b, evaluate=False) * sp.gamma(total) / (sp.gamma(a) * sp.gamma(b))
                return name_betas(product * named**side)
    return product
