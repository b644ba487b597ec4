"""Integrate term by term, by the first rule that matches."""

from contextlib import suppress
from functools import cache, partial
from math import prod

import sympy as sp

from rocsym.algebra.cases import attempt, between, bound_variables, decline, facts, known_equal, note
from rocsym.algebra.substitution import Singular, resolve
from rocsym.calculus.integration import (
    beta_kernels,
    elementary,
    gamma_kernels,
    mellin,
    noncentral,
    quadratic_kernels,
    rational,
    substitutions,
    waves,
)
from rocsym.calculus.integration.problem import Problem, Rule, Solved, term_by_term, weighted_sum
from rocsym.calculus.integration.terms import Term, terms_of
from rocsym.calculus.integration.wedges import joined
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.kernel_sums import MANY, kernels_in
from rocsym.symbolic.steps import BOOKKEEPING

# Kernels with the plainest answers come first, then rewrites, then hypergeometric functions.
RULES: tuple[Rule, ...] = (
    elementary.power_rule,
    gamma_kernels.gamma_integral,
    elementary.polynomial_times_exponential,
    substitutions.midpoint_substitution,
    beta_kernels.beta_integral,
    quadratic_kernels.student_integral,
    quadratic_kernels.poisson_integral,
    gamma_kernels.gamma_ratio,
    gamma_kernels.bessel_k_integral,
    noncentral.bessel_i_integral,
    noncentral.noncentral_comparison,
    beta_kernels.beta_comparison,
    quadratic_kernels.gaussian_integral,
    quadratic_kernels.normal_orthant,
    elementary.tail_by_parts,
    rational.partial_fractions,
    noncentral.odd_dimensions,
    quadratic_kernels.odd_student_tail,
    waves.polynomial_times_wave,
    waves.product_of_waves,
    waves.fourier_coefficient,
    gamma_kernels.laplace_transform_of_kummer,
    elementary.dilogarithm,
    elementary.polynomial_by_parts,
    substitutions.quantile_substitution,
    substitutions.exponential_substitution,
    substitutions.logarithmic_substitution,
    substitutions.power_substitution,
    rational.common_root,
    rational.chebyshev_substitution,
    quadratic_kernels.root_substitution,
    quadratic_kernels.euler_substitution,
    substitutions.shift_single,
    elementary.multiply_out,
    gamma_kernels.exponential_integral,
    gamma_kernels.confluent_integral,
    gamma_kernels.parabolic_integral,
    beta_kernels.unbounded_beta_integral,
    beta_kernels.euler_integral,
    elementary.logarithm_by_parts,
    substitutions.shift,
    elementary.chain_rule,
    waves.squared_sine_substitution,
    elementary.by_sign,
)

# These two bounds make the search end.
_DEEPEST = 8
_MOST_DEAD_ENDS = 12
_MOST_TERMS = 100


def integrate(integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The integral from low to high ≥ low, in closed form. It declines unless it converges and a rule fits."""
    if any(x in each.free_symbols for each in sp.S(integrand).atoms(sp.Sum)):
        decline()  # no rule looks into a sum, and each change of variable would rebuild it
    counts = {each: kernels_in(each) or 1 for each in sp.Mul.make_args(integrand)}
    is_inside = any(count >= MANY and not each.is_Add for each, count in counts.items())
    if is_inside or prod(counts.values()) > max(_MOST_TERMS, *counts.values()):
        decline()  # a long sum stands inside a function, or the product of two is too long
    return joined(_Search().integrate(0, integrand, x, sp.S(low), sp.S(high)))


def _by_convolution(problem: Problem) -> Solved | None:
    """Mellin's rule takes an integral whole, before a substitution cuts it up, unless the other rules close it."""
    if (rule := mellin.rule_for(problem)) is None:
        return None
    with mellin.allowing(False):
        plain = attempt(integrate, problem.term.shape, problem.x, problem.low, problem.high)
    return rule() if plain is None else Solved("", plain)


@cache
def _variable(index: int) -> sp.Dummy:
    return sp.Dummy("uvwyz"[index % 5])


class _Search:
    def __init__(self) -> None:
        self._dead_ends = 0

    def integrate(self, depth: int, integrand: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        if integrand == 0 or known_equal(low, high):
            return sp.S.Zero
        if facts().solved:
            with suppress(Singular):
                integrand = resolve(integrand, facts().solved)
        with between(x, low, high):
            terms = terms_of(integrand, x)
            if [term.shape for term in terms] != [integrand]:
                note(BOOKKEEPING, term_by_term(terms, low, high), integral(integrand, x, low, high))
            return weighted_sum((term, self._solve(depth, term, low, high)) for term in terms)

    def _solve(self, depth: int, term: Term, low: sp.Expr, high: sp.Expr) -> sp.Expr:
        fresh = _variable(len(bound_variables()) - 1)
        problem = Problem(term, low, high, partial(self.integrate, depth + 1), fresh)
        for rule in (_by_convolution, *RULES) if mellin.STATE.get().is_open else RULES:
            if depth > _DEEPEST or self._dead_ends > _MOST_DEAD_ENDS:
                break
            if (solved := attempt(rule, problem)) is not None:
                return note(solved.rule, solved.value, problem.integral) if solved.rule else solved.value
        self._dead_ends += 1
        mellin.STATE.get().notice(problem)
        decline()
