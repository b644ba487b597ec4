"""Judge a formula as a paper prints it: by its digits at points, and then by algebra in every case of the result."""

import math
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore, facts
from rocsym.algebra.substitution import Singular, put, resolve
from rocsym.algebra.tidy import tidy
from rocsym.constructions.formulas import in_plainer_functions
from rocsym.errors import ConditionError, PrecisionError, RocsymError
from rocsym.result import Result
from rocsym.result.result import value_or_limit
from rocsym.verification.cases import DENSITY_ENDS, DOUBLE, Case, Check, Outcome, Tolerance
from rocsym.verification.conventions import of_formula
from rocsym.verification.diagnosis import diagnose
from rocsym.verification.oracle import Oracle, Reference
from rocsym.verification.report import Verification

_EXACT = DOUBLE._replace(name="exact arithmetic")
_OF_CONVENTIONS = Tolerance(_EXACT, 1e-11, 0)  # their values are doubles
_DIGITS, _DIGITS_IF_COSTLY = 60, 24
_TINIEST = sp.Float("1e-1000")  # below it, a formula such as 1 + erf(x) may cancel by too many digits
_EFFORT = 3000


def judge_printed(printed: sp.Expr, reference: Reference, rtol: float, atol: float) -> Verification:
    oracle, cases, typical, spare = reference
    claim = Oracle(Result(in_plainer_functions(printed, *oracle.symbols)), DOUBLE, oracle.deadline)
    is_costly = oracle.is_costly or claim.is_costly
    digits = _DIGITS_IF_COSTLY if is_costly else _DIGITS

    def check(case: Case) -> Check | None:
        if case.exact is None or case.region == DENSITY_ENDS:
            return Check(case, math.nan, Outcome.UNCHECKED, case.digits) if case.exact is None else None
        try:
            if 0 < abs(wanted := oracle.exact(case.inputs, digits + 1)) < _TINIEST and not case.is_ordinary:
                return None
            found = claim.exact(case.inputs, digits + 1)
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
    is_proved = not is_wrong and _is_proved(claim.result.expr, oracle.result)
    if not (is_costly and (is_wrong or is_proved)):
        extremes = (case for case in cases if not case.is_ordinary and not _is_singular(claim, case))
        checks += tuple(filter(None, map(check, extremes)))
    diagnosis = diagnose(checks, of_formula(oracle), _OF_CONVENTIONS, typical).replace(
        "The function", "The formula"
    )
    report = Verification(checks, Tolerance(_EXACT, rtol, atol), diagnosis, spare=spare)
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


def _is_proved(printed: sp.Expr, result: Result) -> bool:
    """Whether rocsym's own rewrites take the difference to 0 in every case. At 0/0 the limit counts."""
    sides = [_spelled_alike(each) for each in (printed, in_plainer_functions(result.expr, *result.symbols))]

    def vanishes() -> bool:
        pieces = [replace(result, expr=resolve(side, {})) for side in sides]
        first, second = (value_or_limit(piece, facts().solved) for piece in pieces)
        return first == second or tidy(tidy(first) - tidy(second)) == 0

    with suppress(Declined, Singular, RocsymError):
        return all(case.value for case in explore(vanishes, result.conditions, most_effort=_EFFORT))
    return False


def _spelled_alike(expr: sp.Expr) -> sp.Expr:
    expr = expr.rewrite([sp.Min, sp.Max], sp.Piecewise).replace(sp.loggamma, lambda x: sp.log(sp.gamma(x)))
    return expr.replace(sp.Pow, lambda base, exponent: sp.factor_terms(base) ** exponent)
