"""Measures for choosing a threshold and for judging a test in use."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, explore, known, note
from rocsym.algebra.continuity import is_continuous
from rocsym.algebra.facts import Facts, signs_of_sum
from rocsym.algebra.piecewise import where
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import CUT_OFF, THRESHOLD, X, dummy
from rocsym.calculus.trends import Trend, trend
from rocsym.curve import Curve, require_curve
from rocsym.distributions.base import Law
from rocsym.distributions.family import NONNEGATIVE, POSITIVE, Domain
from rocsym.distributions.sample import Sample
from rocsym.errors import DerivationError, ParameterError
from rocsym.groups import CASES
from rocsym.measures.area import auc
from rocsym.measures.curves import lr_roc
from rocsym.measures.integral import along_curve
from rocsym.measures.search import equal_error_by_search, gain_by_search, threshold_by_search
from rocsym.pairs import require_pair
from rocsym.paths.base import Method, OperatingPoint, Order, Path
from rocsym.paths.integrand import FPR, SHIFT, TPR, Integrand
from rocsym.paths.threshold import ThresholdPath
from rocsym.result import Recipe, Result, checks, derive
from rocsym.result.checks import Check
from rocsym.symbolic import conditions as signs
from rocsym.symbolic.conditions import merged
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.steps import DEFINITION, Step, definition, equation, saying

_PREVALENCE = Domain("between 0 and 1, and neither of them", signs.POSITIVE, signs.POSITIVE)
_COUNT = Domain("a positive whole number", signs.POSITIVE, integer=True)

_FPR, _TPR = (sp.Function(name)(THRESHOLD) for name in ("FPR", "TPR"))
_GREATEST, _ROC = sp.Function("max_t"), sp.Function("ROC")
_Q, _R = dummy("q"), dummy("r")


def _measure(
    body: Callable[..., sp.Expr], curve: Curve, defined: Step, *arguments: Result, closed: bool = True
) -> Result:
    """A quantity that the path gives as a value or a root."""
    held = [safe.hold_awkward(each.expr) for each in arguments]
    return derive(
        lambda: body(curve.path(), *held),
        merged(curve.conditions, *(each.conditions for each in arguments)),
        Recipe(_measure, (body, curve, defined, *arguments), trend=_trend),
        definition=defined,
    )


def _trend(x: sp.Symbol, body: Callable[..., sp.Expr], curve: Curve, _: Step, *arguments: Result) -> Trend:
    """The greatest TPR - k FPR rises with the curve, and falls with k without a jump. The equal error rate falls."""
    if body not in (_gain, _excess, _equal_error):
        return Trend()
    moves = curve.trend_in(x)
    found = signs_of_sum([moves, *(trend(-each.expr, x) for each in arguments)]) | signs.ZERO
    is_steady = moves == signs.ZERO and all(is_continuous(each.expr, x) for each in arguments)
    return Trend(signs.mirrored(found) if body is _equal_error else found, is_steady)


def _best(path: Path, slope: sp.Expr) -> OperatingPoint:
    point = path.best(slope)
    if not isinstance(path, ThresholdPath):  # which gives its own reasons
        rates = equation(sp.Symbol("FPR"), point.fpr)
        words = saying(
            "the gain is greatest where the curve's slope, the likelihood ratio, passes {}. There {} and ",
            slope,
            rates,
        )
        note("the best point", point.tpr, sp.Symbol("TPR"), sentence=words)
    return point


def _gain(path: Path, slope: sp.Expr = sp.S.One) -> sp.Expr:
    point = _best(path, slope)
    return point.tpr - slope * point.fpr


def youden(curve: Curve) -> Result:
    """Youden's index: the greatest TPR - FPR.

    >>> import rocsym as rs
    >>> youden(rs.roc(rs.Exponential(2), rs.Exponential(1))).expr
    1/4
    """
    defined = definition(_GREATEST(_TPR - _FPR), "Youden's index is the greatest gain of a threshold, ")
    found = _measure(_gain, require_curve(curve, "youden"), defined)
    return replace(found, label="J", check=Check(checks.CheckedBy.SEARCH, gain_by_search, (Result(1), curve)))


def _break_even(prevalence: sp.Expr, cost_ratio: sp.Expr) -> sp.Expr:
    """The likelihood ratio at which a positive and a negative call cost the same."""
    return (1 - prevalence) / (prevalence * cost_ratio)


def _cheapest(path: Path, prevalence: sp.Expr, cost_ratio: sp.Expr) -> sp.Expr:
    return _best(path, safe.hold_awkward(tidy(_break_even(prevalence, cost_ratio)))).threshold


def best_threshold(curve: Curve, prevalence: object = sp.S.Half, cost_ratio: object = 1) -> Result:
    """The threshold of least expected cost; on a likelihood-ratio curve, a value of the ratio.

    `cost_ratio` is the cost of a miss over that of a false alarm. Of equally good thresholds it gives the one with
    the fewest positives. If calling everyone positive, or no one, is best, it is an end of the support.

    >>> import rocsym as rs
    >>> best_threshold(rs.roc(rs.Normal(0, 1), rs.Normal(2, 1))).expr
    1
    """
    arguments = _PREVALENCE.read(prevalence, "prevalence"), POSITIVE.read(cost_ratio, "cost_ratio")
    slope = Result(
        _break_even(*(each.expr for each in arguments)), merged(*(each.conditions for each in arguments))
    )
    defined = definition(
        sp.Function("argmax_t")(_TPR - slope.expr * _FPR),
        "the expected cost is least at the threshold of greatest gain, ",
    )
    found = _measure(_cheapest, require_curve(curve, "best_threshold"), defined, *arguments)
    return replace(
        found, label=CUT_OFF.name, check=Check(checks.CheckedBy.GAIN, threshold_by_search, (slope, curve))
    )


def _equal_error(path: Path) -> sp.Expr:
    return path.meet_antidiagonal()


def equal_error_rate(curve: Curve) -> Result:
    """The rate at which false positives and false negatives are equally likely.

    >>> import rocsym as rs
    >>> equal_error_rate(rs.roc(rs.Uniform(0, 2), rs.Uniform(1, 3))).expr
    1/4
    """
    defined = Step(
        DEFINITION, 1 - _ROC(_Q), _Q, sentence=("the equal error rate is the false positive rate at which ",)
    )
    found = _measure(_equal_error, require_curve(curve, "equal_error_rate"), defined)
    return replace(found, label="EER", check=Check(checks.CheckedBy.SEARCH, equal_error_by_search, (curve,)))


def average_precision(curve: Curve, prevalence: object = None) -> Result:
    """Precision integrated over recall. For samples it is the step sum, by default at their own prevalence.

    >>> import rocsym as rs
    >>> average_precision(rs.roc(rs.Normal(0, 1), rs.Normal(0, 1)), prevalence=0.2).expr
    1/5
    """
    given = read_prevalence(prevalence, require_curve(curve, "average_precision"))
    share = given.expr
    precision = share * TPR / (share * TPR + (1 - share) * FPR)
    # At a recall y, precision changes by at most 1/(prevalence·y) times the change in either rate.
    drift = 8 * SHIFT * (1 + sp.Abs(sp.log(SHIFT), evaluate=False)) / share
    return along_curve(
        curve,
        Integrand(precision, CASES, drift, in_steps=_own_prevalence(curve) is not None),
        given.conditions,
    ).called("AP")


def _own_prevalence(curve: Curve) -> sp.Expr | None:
    """The cases' share of the total weight, if both laws are samples."""
    if isinstance(controls := curve.controls, Sample) and isinstance(cases := curve.cases, Sample):
        return cases.total_weight / (controls.total_weight + cases.total_weight)
    return None


def read_prevalence(given: object, curve: Curve) -> Result:
    """The share of cases that was given, or else that of the curve's two samples."""
    if given is None and (given := _own_prevalence(curve)) is None:
        raise ParameterError("this depends on the share of cases; give it as prevalence=...")
    return _PREVALENCE.read(given, "prevalence")


def ties(curve: Curve, power: int, closed: bool = True) -> Result:
    """The sum, over the values that both groups take, of the controls' mass times this power of the cases'."""

    def value(method: Method) -> sp.Expr:
        return curve.path().sum_over_ties(power, method)

    masses = sp.Function("f_0")(X) * sp.Function("f_1")(X) ** power
    return derive(
        partial(value, Method.DEFINITION),
        curve.conditions,
        Recipe(ties, (curve, power)),
        closed_ways=[partial(value, Method.DIRECT)] * closed,
        definition=definition(sp.Function("sum_x")(masses), "over the values that both groups take, "),
        label="T",
    )


def _less_spread(squared_height: sp.Expr, ties: sp.Expr) -> sp.Expr:
    return squared_height - ties / 12


def _squared_placement(curve: Curve, label: str, defined: Step) -> Result:
    """The mean, over controls, of the squared share of cases that outrank one, with ties counting half."""
    square, spread = along_curve(curve, Integrand(TPR**2)).called(label, defined), ties(curve, 2)
    rule = "within a tie every reading has the middle placement"
    return square if spread.expr == 0 else square.then(rule, _less_spread, spread).called(label)


def _variance(
    area: sp.Expr, of_controls: sp.Expr, of_cases: sp.Expr, ties: sp.Expr, controls: sp.Expr, cases: sp.Expr
) -> sp.Expr:
    shared = (cases - 1) * (of_controls - area**2) + (controls - 1) * (of_cases - area**2)
    return (area * (1 - area) - ties / 4 + shared) / (controls * cases)


def auc_variance(curve: Curve, n_controls: object, n_cases: object) -> Result:
    """The exact variance of the empirical AUC of independent samples of these sizes (Bamber, 1975).

    >>> import rocsym as rs
    >>> auc_variance(rs.roc(rs.Normal(0, 1), rs.Normal(0, 1)), 5, 6).expr
    1/30
    """
    curve = replace(require_curve(curve, "auc_variance"), kind="roc")
    sizes = _COUNT.read(n_controls, "n_controls"), _COUNT.read(n_cases, "n_cases")
    two_cases = definition(
        integral(_ROC(_Q) ** 2, _Q, sp.S.Zero, sp.S.One),
        "the chance that two cases both outrank one control is ",
    )
    beyond = (1 - sp.Function("ROC^{-1}")(_R)) ** 2
    two_controls = definition(
        integral(beyond, _R, sp.S.Zero, sp.S.One), "the chance that one case outranks two controls is "
    )
    squares = (
        _squared_placement(curve, "Q_1", two_cases),
        _squared_placement(curve.swapped(), "Q_2", two_controls),
    )
    tied = ties(curve, 1)
    rule = "the empirical area is a mean over pairs, of which only those that share a reading are correlated"
    return (
        auc(curve)
        .then(rule, _variance, *squares, Result(0) if tied.expr == 0 else tied, *sizes)
        .called("Var")
    )


def tradeoff_curve(p: Law, q: Law) -> Curve:
    """The least chance of a miss at each level α of a test of p against q: 1 - ROC_LR.

    >>> import rocsym as rs
    >>> tradeoff_curve(rs.Normal(0, 1), rs.Normal(1, 1))
    T(α) = Φ(-1 - Φ⁻¹(α))
    """
    return replace(lr_roc(*require_pair(p, q, ("p", "q"))), kind="tradeoff")


def _excess(path: Path, epsilon: sp.Expr) -> sp.Expr:
    return _gain(path, safe.exp(epsilon))


def _larger(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    if 0 in (first, second):  # neither is negative
        return first + second
    difference = tidy(first - second)
    if known(difference, signs.NONNEGATIVE) or known(difference, signs.NONPOSITIVE):
        return first if known(difference, signs.NONNEGATIVE) else second
    return sp.Max(first, second, evaluate=False)


def privacy_delta(p: Law, q: Law, epsilon: object) -> Result:
    """The least δ for which p and q are (ε, δ)-close: the greatest P(A) - e^ε Q(A), in either direction.

    >>> import rocsym as rs
    >>> privacy_delta(rs.Laplace(0, 1), rs.Laplace(1, 1), epsilon=1).expr
    0
    """
    curve, loss = lr_roc(*require_pair(p, q, ("p", "q"))), NONNEGATIVE.read(epsilon, "epsilon")
    greatest, words = (
        _GREATEST(_TPR - safe.exp(loss.expr) * _FPR),
        "a threshold on the likelihood ratio is the best test (Neyman and Pearson), so ",
    )
    forward = _measure(
        _excess, curve, definition(greatest, "for the second law against the first, {}", words), loss
    )
    backward = _measure(_excess, curve.swapped(), definition(greatest, "with the laws exchanged, "), loss)
    larger = forward.called("delta_1").then("both directions must hold", _larger, backward.called("delta_2"))
    slope = Result(safe.exp(loss.expr), loss.conditions)
    return replace(
        larger,
        label="delta",
        check=Check(checks.CheckedBy.SEARCH, gain_by_search, (slope, curve, curve.swapped())),
    )


def is_proper(curve: Curve) -> bool | sp.Basic:
    """Whether the ROC curve is concave, or the condition on the parameters under which it is.

    >>> import rocsym as rs
    >>> is_proper(rs.roc_from_cdf(rs.Beta(2, 6)))
    False
    >>> is_proper(rs.roc(rs.Exponential(sp.Symbol("a")), rs.Exponential(sp.Symbol("b"))))
    a >= b
    """
    if require_curve(curve, "is_proper").order == Order.RATIO:
        return True
    base = Facts().given(curve.conditions)
    try:
        cases = explore(lambda: curve.path().is_concave(), base)
    except Declined as declined:
        raise DerivationError(
            f"could not decide whether the curve is concave, since {declined}; give numbers"
        ) from None
    for case in cases:
        if case.error is not None:
            raise case.error
    answer = where(cases, base)
    return bool(answer) if answer in (sp.true, sp.false) else answer
