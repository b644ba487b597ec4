"""Whatever is done to a result gives a right result, or an error."""

import math
import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from pytest import approx

import rocsym as rs
from tests.support import chains

a, b, c, m, n, q, s, w = sp.symbols("a b c m n q s w")
E, N, U = rs.Exponential, rs.Normal, rs.Uniform
HALF = sp.S.Half


def area(controls, cases):
    return rs.auc(rs.roc(controls, cases))


def gini(rate):
    """(rate - 1)/(rate + 1)."""
    return rs.gini(rs.roc(E(rate), E(1)))


def youden(rate):
    """0 up to a rate of 1, and from there it rises with the slope 1/e."""
    return rs.youden(rs.roc(E(rate), E(1)))


@pytest.mark.parametrize("seed", range(60))
def test_a_chain_agrees_with_the_numbers_put_in_first(seed):
    text, verdicts = chains.run(seed)
    assert all(verdict in chains.SOUND for _, verdict in verdicts), (text, verdicts)


class TestConditions:
    @pytest.mark.parametrize(
        ("mean", "inside", "outside"),
        [
            (sp.log(m), {m: 2}, {m: -1}),
            (sp.sqrt(m) * sp.sqrt(w), {m: 2, w: 0}, {m: -1, w: -1}),
            (sp.asin(m), {m: 1}, {m: 2}),
            (m**w, {m: -2, w: 3}, {m: -2, w: HALF}),
            (1 / m, {m: -1}, {m: 0}),
            (sp.gamma(m), {m: -HALF}, {m: -1}),
            (sp.Piecewise((sp.log(m), m > 0), (1 / (m + 1), True)), {m: 0}, {m: -1}),
        ],
    )
    def test_a_parameter_must_be_real_and_defined(self, mean, inside, outside):
        divergence = rs.kl_divergence(N(mean, 1), N(0, 1))
        assert float(divergence.subs(inside)) == approx(float(mean.subs(inside)) ** 2 / 2)
        with pytest.raises(rs.ConditionError):
            divergence.subs(outside)

    def test_a_number_that_is_not_real(self):
        with pytest.raises(rs.ParameterError, match="real"):
            N(sp.asin(2), 1)

    @pytest.mark.parametrize(
        ("assumption", "inside", "outside"),
        [("even", 4, 3), ("odd", 3, 4), ("prime", 5, 9), ("composite", 9, 5), ("irrational", sp.pi, 3)],
    )
    def test_every_assumption_is_a_condition(self, assumption, inside, outside):
        result = area(E(sp.Symbol("n", **{assumption: True})), E(1))
        assert result.subs(n=inside) == inside / (inside + sp.S.One)
        with pytest.raises(rs.ConditionError):
            result.subs(n=outside)

    @pytest.mark.parametrize(
        "use",
        [
            lambda index: area(N(0, 1), N(m, 1)).subs(m=index),
            lambda index: N(m, 1).subs(m=index).cdf(0),
            lambda index: N(index, s).subs(s=1).cdf(0),
            lambda index: rs.roc(N(0, 1), N(m, 1)).subs(m=index)(HALF),
            lambda index: rs.summary(rs.roc(N(0, 1), N(m, 1))).subs(m=index).auc,
            lambda index: rs.Mixture([(w, N(0, 1)), (1, N(1, 1))]).subs(w=index).cdf(0),
        ],
    )
    def test_a_result_brings_its_conditions(self, use):
        result = use(rs.gini(rs.lorenz_curve(rs.Pareto(c, 1))))
        with pytest.raises(rs.ConditionError, match="c > 1"):
            result.subs(c=0.75)

    def test_a_plain_symbol_is_finite_beside_infinity(self):
        def best(shift):
            return rs.auc(
                rs.lr_roc(rs.Independent(rs.Laplace(0, 1), E(1)), rs.Independent(rs.Laplace(shift, 1), E(2)))
            )

        assert float(best(m).subs(m=1)) == approx(float(best(1)))

    def test_a_limit_on_work_is_no_condition(self):
        counts = rs.Mixture([(sp.Symbol("w", nonnegative=True), rs.Poisson(2)), (1, rs.Bernoulli(HALF))])
        curve = rs.lr_roc(rs.Independent(rs.Poisson(1), N(0, 1)), rs.Independent(counts, N(1, 1)))
        with pytest.raises(rs.ConditionError):
            rs.youden(curve)


class TestOperations:
    @pytest.mark.parametrize("left", [sp.S.One, sp.Float(1), np.float64(1), sp.cos(0), 1])
    def test_either_order_gives_a_result(self, left):
        assert float(left - N(0, 1).cdf(30)) == approx(float(mpmath.ncdf(-30)), rel=1e-14, abs=0)

    def test_a_power_must_be_real(self):
        assert (gini(a) ** w).subs(a=HALF, w=2) == sp.Rational(1, 9)
        with pytest.raises(rs.ConditionError, match="real"):
            (gini(a) ** w).subs(a=HALF, w=HALF)

    def test_a_function_keeps_its_domain_after_it_cancels(self):
        with pytest.raises(rs.ConditionError, match="real"):
            gini(a).apply(sp.log).apply(sp.exp).subs(a=HALF)

    def test_a_function_of_an_infinite_value_is_its_limit(self):
        bound = rs.kl_divergence(U(0, a), U(0, 1)).apply(lambda v: sp.sqrt(1 - sp.exp(-v)))
        assert (bound.subs(a=2), bound.subs(a=sp.Rational(3, 4))) == (1, HALF)
        assert pickle.loads(pickle.dumps(bound)).subs(a=3) == 1

    def test_a_function_may_be_a_law_s_or_hold_a_result(self):
        assert area(N(0, 1), N(1, 1)).apply(N(0, 1).quantile) == 1 / sp.sqrt(2)
        with pytest.raises(rs.ConditionError, match="a > 0"):
            gini(2).apply(lambda v: sp.exp(v * gini(a))).subs(a=-3)

    def test_a_floor_is_not_taken_in_floating_point(self):
        nearly_one = N(0, 1).cdf(40)
        assert nearly_one.apply(sp.floor) == 0
        assert rs.Poisson(1).cdf(m).subs(m=nearly_one) == sp.exp(-1)

    def test_a_function_must_take_a_symbol(self):
        with pytest.raises(rs.ParameterError, match="SymPy function"):
            gini(2).apply(math.log)

    def test_a_plain_symbol_means_the_curve_s_variable(self):
        curve = rs.roc(E(2), E(1))
        assert (curve - q).subs({q: 0.25}) == sp.Rational(1, 4)
        assert sp.diff(curve, sp.Symbol("q", positive=True)).subs(q=0.25) == 1
        assert sp.integrate(curve, (q, 0, 1)) == sp.Rational(2, 3)


class TestLimits:
    @pytest.mark.parametrize(
        ("make", "point", "limit"),
        [
            (lambda: rs.kl_divergence(E(a), E(b)) / (a - b) ** 2, {a: 2, b: 2}, sp.Rational(1, 8)),
            (lambda: rs.Result(sp.sin(a - 2 * b) / (a - 2 * b)), {a: 2, b: 1}, 1),
            (lambda: rs.Result(sp.sin(a) * sp.sin(b) / (a * b)), {a: 0, b: 0}, 1),
            (lambda: rs.Result((a**b - 1) / b), {a: 2, b: 0}, sp.log(2)),
            (lambda: rs.Result((1 - sp.cos(a)) ** (1 / sp.log(a))), {a: 0}, sp.exp(2)),
            (lambda: rs.Result(sp.floor(sp.sin(a) / a)), {a: 0}, 0),
            (lambda: youden(a) ** 2 / (a - 1), {a: 1}, 0),
            (lambda: rs.kl_divergence(U(0, 1), U(m, m + 1)).apply(sp.log), {m: 0}, -sp.oo),
            (lambda: 2 * rs.Poisson(a).pdf(n), {a: 0, n: 0}, 2),
            (lambda: rs.kl_divergence(E(a), E(b)).apply(sp.log), {a: 1, b: 1}, -sp.oo),
        ],
    )
    def test_a_limit_from_every_side(self, make, point, limit):
        assert make().subs(point) == limit

    @pytest.mark.parametrize(
        ("make", "point"),
        [
            (lambda: gini(a) / gini(b), {a: 1, b: 1}),
            (lambda: youden(a) / (a - 1), {a: 1}),
            (lambda: youden(a) * (1 / (a - 1)), {a: 1}),
            (lambda: rs.Result(a * b / (a**2 + b**2)), {a: 0, b: 0}),
            (lambda: rs.Result(a * sp.exp(1 / b)), {a: 0, b: 0}),
            (lambda: rs.Result(a**b), {a: 0, b: 0}),
            (lambda: rs.Result(sp.sign(a) * sp.sin(a) / a), {a: 0}),
            (lambda: rs.Result(sp.atan(1 / a)), {a: 0}),
        ],
    )
    def test_no_limit_where_the_sides_differ(self, make, point):
        with pytest.raises(rs.ConditionError, match="no limit"):
            make().subs(point)


class TestDerivatives:
    def test_on_the_boundary_of_two_cases(self):
        # The AUC of a logistic shift is 1/2 + m/6 - m³/180 + ...
        result = area(rs.Logistic(0, 1), rs.Logistic(m, 1))
        assert (result.diff(m).subs(m=0), result.diff(m, n=3).subs(m=0)) == (
            sp.Rational(1, 6),
            -sp.S.One / 30,
        )

    def test_the_cut_off_at_equal_variances(self):
        # Implicitly, from t² = (t - m)²/s² + 2 ln s at t = m/2.
        slope = sp.diff(rs.best_threshold(rs.roc(N(0, 1), N(m, s))), s)
        assert slope.subs(s=1, m=3) == sp.Rational(1, 3) - sp.Rational(3, 4)

    @pytest.mark.parametrize(
        ("make", "cause"),
        [
            (lambda: youden(a).diff(a).subs(a=1), "kink"),
            (lambda: abs(gini(a)).diff(a).subs(a=1), "kink"),
            (lambda: U(0, a).pdf(1).diff(a).subs(a=1), "jumps"),
            (lambda: rs.kl_divergence(U(0, a), U(0, 1)).diff(a).subs(a=2), "infinite"),
            (lambda: rs.Result(sp.sqrt(a**2)).diff(a).subs(a=0), "kink"),
            (lambda: rs.Result(sp.atan(1 / a)).diff(a).subs(a=0), "jumps"),
            (
                lambda: rs.Result(sp.Integral(sp.log(a**2 + s**2), (s, 0, 1))).diff(a).subs(a=0),
                "two cases meet",
            ),
            (lambda: (area(N(0, 1), rs.Logistic(m, 1)) - HALF).apply(sp.log).diff(m).subs(m=-1), "real"),
            (lambda: gini(a).diff(a).subs(a=-2), "a > 0"),
            (lambda: rs.Result(sp.polylog(a, HALF)).diff(a), "no formula"),
        ],
    )
    def test_where_there_is_none(self, make, cause):
        with pytest.raises(rs.ConditionError, match=cause):
            make()

    def test_sympy_s_ways_to_write_one(self):
        result = area(E(a), E(b))
        assert result.diff(a, 2) == result.diff((a, 2)) == result.diff("a", a) == -2 * b / (a + b) ** 3
        with pytest.raises(rs.ParameterError, match="which symbol"):
            result.diff()


class TestUnits:
    bits, nats = (rs.kl_divergence(E(1), E(a), base=base) for base in (2, sp.E))

    def test_what_keeps_a_unit(self):
        kept = [self.bits / 2, 0.5 * self.bits, 1 + self.bits, sum([self.bits] * 2), self.bits.diff(a)]
        dropped = [w * self.bits, self.bits * sp.log(2), 1 / self.bits, self.bits / self.bits, self.bits**2]
        assert {each.unit for each in kept} == {"bits"}
        assert {each.unit for each in dropped} == {None}
        assert rs.kl_divergence(E(1), E(2), base=b).subs(b=2).unit == "bits"

    @pytest.mark.parametrize(
        "use", [lambda x, y: x + y, lambda x, y: x / y, lambda x, y: x.subs(a=2) < y.subs(a=2)]
    )
    def test_bits_and_nats_do_not_mix(self, use):
        with pytest.raises(rs.ParameterError, match="same base"):
            use(self.bits, self.nats)

    def test_they_are_not_equal(self):
        assert self.bits.subs(a=1) != self.nats.subs(a=1)
        assert self.bits.subs(a=2) * sp.log(2) == self.nats.subs(a=2)


class TestNumbers:
    third = gini(2)

    @pytest.mark.parametrize("spec", [".3f", ".3e", "g", ".2%", "10.3", "+,.1f", ".0f"])
    def test_a_format_is_that_of_a_float(self, spec):
        assert format(self.third, spec) == format(1 / 3, spec)

    def test_digits_beyond_a_float(self):
        assert f"{self.third:.30f}" == "0." + "3" * 30
        assert f"{N(0, 1).cdf(-400):.3e}" == mpmath.nstr(mpmath.ncdf(-400), 4)
        assert str(round(self.third, 25)) == "0." + "3" * 25

    def test_whole_numbers_are_exact(self):
        nearly_one = N(0, 1).cdf(40)
        assert (int(nearly_one), round(nearly_one), math.ceil(1 - nearly_one)) == (0, 1, 1)
        assert 1 - nearly_one and not self.third - self.third

    def test_beside_floats_and_arrays(self):
        assert round(self.third, 2) == 0.33
        assert self.third == approx(1 / 3) and approx(self.third) == 1 / 3
        np.testing.assert_allclose(np.array([3.0, 6.0]) * self.third, [1, 2])
        np.testing.assert_allclose([self.third], 1 / 3)


def test_a_case_of_a_parameter_outside_its_domain_is_excluded():
    shift, scale = sp.symbols("shift scale")
    shape = rs.youden(rs.roc(rs.Uniform(0, 1), rs.Uniform(shift, shift + 1)))
    index = rs.youden(rs.roc(rs.Weibull(shape, 1), rs.Weibull(shape, scale)))
    # The curve is √q, which is furthest above the diagonal at q = 1/4.
    assert index.subs(shift=sp.S.Half, scale=4) == sp.Rational(1, 4)
    with pytest.raises(rs.ConditionError):
        index.subs(shift=-1, scale=4)


def test_a_double_integral_inside_a_law_is_refused_at_once():
    best = rs.auc(rs.lr_roc(rs.Logistic(0, 1), N(m, 1)))
    with pytest.raises(rs.RocsymError, match="its numbers first"):
        E(best).cdf(1).subs(m=1)
    assert float(E(best.subs(m=1)).cdf(1)) == approx(-math.expm1(-float(best.subs(m=1))))


def test_a_condition_with_cases_is_not_differentiated():
    rate = U(0, b).cdf(1) - U(0, a).cdf(HALF)
    found = rs.kl_divergence(E(a), E(1)).subs(a=rate).apply(lambda v: sp.Max(v, HALF / 10))
    assert float(found.subs(a=1).subs(b=HALF)) == approx(1 - math.log(2))
