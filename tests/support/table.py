"""The table of all ordered pairs of families, with every parameter a symbol, and the check of one cell."""

import math
from functools import partial
from itertools import product

import sympy as sp

import rocsym as rs
from rocsym.algebra.sampling import sample_points
from rocsym.algebra.substitution import resolve
from rocsym.distributions.families import FAMILIES
from rocsym.result.assembly import by_cases
from tests.support.definitions import auc_by_quadrature, kl_by_quadrature

PAIRS = list(product(FAMILIES, repeat=2))
MEASURES = {
    "K-L": (rs.kl_divergence, kl_by_quadrature),
    "AUC": (lambda controls, cases: rs.auc(rs.roc(controls, cases)), auc_by_quadrature),
}


def symbolic(family, suffix):
    """Plain symbols, so that every sign is left to the conditions."""
    return family(**{each.name: sp.Symbol(f"{each.name}_{suffix}") for each in family.parameters})


def _piece_at(expr, point):
    """Which piece of a formula holds, by SymPy's own logic."""
    pieces = expr.args if isinstance(expr, sp.Piecewise) else [(expr, sp.true)]
    return next(
        index for index, (_, condition) in enumerate(pieces) if condition.subs(point).doit() == sp.true
    )


def faults(measure, first, second, per_piece=2, candidates=60):
    """Where a closed form differs from quadrature, at seeded points in each piece that they reach."""
    derive, by_quadrature = MEASURES[measure]
    laws = symbolic(first, 0), symbolic(second, 1)
    result = derive(*laws)
    if result.form != "closed":
        return [], 0
    points = {}
    for point in sample_points(result.conditions, candidates if result.expr.is_Piecewise else 6)[::-1]:
        points.setdefault(_piece_at(result.expr, point), []).append(point)
    chosen = [
        point for group in points.values() for point in group[: per_piece - 1] + group[per_piece - 1 :][-1:]
    ]
    found = []
    for point in chosen:
        # Bare substitution, so that it is this formula that is checked, with no limit and no second derivation.
        got = float(rs.Result(by_cases(partial(resolve, result.expr, point), ()).expr))
        want = by_quadrature(
            *(law.subs({s: v for s, v in point.items() if s in law.free_symbols}) for law in laws)
        )
        if not math.isclose(got, want, rel_tol=1e-7, abs_tol=1e-9):
            found.append(f"{measure} of {first.__name__}, {second.__name__} at {point}: {got}, not {want}")
    return found, len(chosen)
