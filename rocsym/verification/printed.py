"""Judge a formula as a paper prints it: by its digits at points, and then by algebra in every case of the result."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore, facts
from rocsym.algebra.domains import requirements
from rocsym.algebra.facts import Facts
from rocsym.algebra.substitution import Singular, pieces_of, put, resolve, substitute_conditions
from rocsym.algebra.tidy import tidy
from rocsym.constructions.formulas import in_plainer_functions
from rocsym.errors import ConditionError, PrecisionError, RocsymError
from rocsym.result import Result
from rocsym.result.result import value_or_limit
from rocsym.symbolic.conditions import REAL, Condition
from rocsym.verification.cases import DENSITY_ENDS, DOUBLE, Case, Check, Outcome, Tolerance
from rocsym.verification.conventions import of_formula
from rocsym.verification.density_ends import DensityEnds
from rocsym.verification.diagnosis import diagnose
from rocsym.verification.grid import Grid
from rocsym.verification.oracle import GIVEN, Oracle, Reference
from rocsym.verification.report import Verification

_EXACT = DOUBLE._replace(name="exact arithmetic")
_OF_CONVENTIONS = Tolerance(_EXACT, 1e-11, 0)  # their values are doubles
_DIGITS, _DIGITS_IF_COSTLY = 60, 24
_TINIEST = sp.Float("1e-1000")  # below it, a formula such as 1 + erf(x) may cancel by too many digits
_EFFORT = 3000


def judge_printed(printed: sp.Expr, reference: Reference, rtol: float, atol: float) -> Verification:
    oracle, cases, typical, spare, shortfall = reference
    claim = Oracle(Result(in_plainer_functions(printed, *oracle.symbols)), DOUBLE, oracle.deadline)
    is_costly = oracle.is_costly or claim.is_costly
    digits = _DIGITS_IF_COSTLY if is_costly else _DIGITS

    def check(case: Case) -> Check | None:
        if case.exact is None or case.region == DENSITY_ENDS:
            return Check(case, math.nan, Outcome.UNCHECKED, case.digits) if case.exact is None else None
        point, case = case.inputs, replace(case, inputs={k: float(x) for k, x in case.inputs.items()})
        try:
            if 0 < abs(wanted := oracle.exact(point, digits + 1)) < _TINIEST and not case.is_ordinary:
                return None
            found = claim.exact(point, digits + 1)
        except PrecisionError as error:
            return Check(case, math.nan, Outcome.UNCHECKED, str(error))
        except ConditionError:
            return Check(case, math.nan, Outcome.WRONG, "is undefined or not real")
        gap = sp.S.Zero if found == wanted else found - wanted
        is_right = gap == 0 or (gap.is_finite and abs(gap) <= (10.0**-digits + rtol) * abs(wanted) + atol)
        outcome, value = Outcome.PASSED if is_right else Outcome.WRONG, float(found)
        return Check(case, value, outcome, f"gave {value!r}, off by {float(gap):.3g}", gap=float(gap))

    checks = tuple(filter(None, (check(case) for case in cases if case.is_ordinary)))
    is_wrong = any(each.has_failed for each in checks)
    doubts = [] if is_wrong else [*_doubts(claim.result.expr, oracle)]
    is_proved = not is_wrong and not doubts
    if all(case.region != GIVEN for case in cases):
        checks += tuple(filter(None, map(check, filter(None, doubts))))
    if not (is_costly and (is_wrong or is_proved)):
        extremes = (case for case in cases if not case.is_ordinary and not _is_singular(claim, case))
        checks += tuple(filter(None, map(check, extremes)))
    diagnosis = diagnose(checks, of_formula(oracle), _OF_CONVENTIONS, typical, "formula")
    report = Verification(checks, Tolerance(_EXACT, rtol, atol), diagnosis, spare=spare, shortfall=shortfall)
    if report.failures:
        note = "Decimals are read exactly as written. To judge an approximation, give rtol or atol."
        usual = [each.error for each in report.failures if each.case.is_ordinary]
        return replace(report, note=note * (max(usual, default=math.inf) < typical / 50))
    if is_proved:
        return replace(report, proved=True, note="Agreement is proved by algebra, in every case.")
    closely = "within the tolerance" if rtol or atol else f"to {digits} digits"
    return replace(report, note=f"Agreement is not proved, only seen at points, {closely}." * bool(report))


def _is_singular(claim: Oracle, case: Case) -> bool:
    """As p ln(p/q) is at an edge of the domain. Papers leave its value there to convention."""
    values = {each: safe.hold_awkward(sp.Rational(case.inputs[each.name])) for each in claim.symbols}
    return bool({0, 1} & {*case.inputs.values()}) and put(claim.result.expr, values).has(sp.nan, sp.zoo)


def _doubts(printed: sp.Expr, oracle: Oracle) -> Iterator[Case | None]:
    """A point, if one is needed, in each case of the formula that is not proved, and where a root may not be real."""
    result, granted = oracle.result, {*requirements(oracle.result.expr, limits=True)}
    total = _spelled_alike(printed).replace(sp.Piecewise, lambda *own: sp.Piecewise(*own, (sp.nan, True)))
    try:
        for case in explore(lambda: pieces_of(total, {}), result.conditions, most_effort=_EFFORT):
            needs = (need[0] for need in requirements(case.value, limits=True) if need not in granted)
            unreal = [Condition(x.expr, REAL - x.signs) for x in needs if case.facts.signs(x.expr) - x.signs]
            if unreal or not _is_proved(printed, result, case.facts):
                yield _point_in(case.answers, oracle) if case.answers else None
                points = (_point_in([*case.answers, each], oracle) for each in unreal)
                yield next((each for each in points if each.inputs), None)
    except (Declined, Singular, RocsymError):
        yield Case({}, "each case", True, None, "the cases of the formula could not be listed")


def _point_in(marks: list[Condition], oracle: Oracle) -> Case:
    """Equations are solved exactly, since no double meets one such as a = π."""
    region, conditions = " and ".join(map(str, marks)), (*oracle.result.conditions, *marks)
    solved = Facts().given(conditions).solved
    left = [replace(each, expr=put(each.expr, solved)) for each in conditions if isinstance(each, Condition)]
    for start in Grid(oracle, 0).towards(left):
        values = {each: sp.Rational(start[each.name]) for each in oracle.symbols}
        values |= {each: put(value, values) for each, value in solved.items()}
        with suppress(ConditionError):
            substitute_conditions(conditions, values)
            is_end = {each.name: float(x) for each, x in values.items()} in DensityEnds(oracle)
            return oracle.case({x.name: values[x] for x in values}, DENSITY_ENDS if is_end else region, True)
    return Case({}, region, True, None, f"neither a point nor a proof was found for {region}")


def _is_proved(printed: sp.Expr, result: Result, given: Facts) -> bool:
    """Whether rocsym's rewrites, which take roots and logarithms to be real, leave 0. At 0/0 the limit counts."""
    sides = [_spelled_alike(each) for each in (printed, in_plainer_functions(result.expr, *result.symbols))]

    def vanishes() -> bool:
        pieces = [replace(result, expr=resolve(side, {})) for side in sides]
        first, second = (value_or_limit(piece, facts().solved) for piece in pieces)
        return first == second or tidy(tidy(first) - tidy(second)) == 0

    with suppress(Declined, Singular, RocsymError):
        return all(case.value for case in explore(vanishes, given, most_effort=_EFFORT))
    return False


def _spelled_alike(expr: sp.Expr) -> sp.Expr:
    expr = expr.replace(sp.sign, lambda x: 2 * sp.Heaviside(x) - 1).replace(sp.Abs, lambda x: sp.Max(x, -x))
    expr = expr.rewrite([sp.Min, sp.Max, sp.Heaviside, sp.KroneckerDelta], sp.Piecewise)
    expr = expr.replace(sp.ITE, lambda *parts: sp.ITE(*parts).to_nnf(simplify=False))
    expr = expr.replace(sp.loggamma, lambda x: sp.log(sp.gamma(x)))
    return expr.replace(sp.Pow, lambda base, exponent: sp.factor_terms(base) ** exponent)
