import mpmath as mp
import pytest
import sympy as sp

from rocsym import special as s
from rocsym.errors import PrecisionError
from rocsym.numeric import evaluate
from rocsym.symbolic.held import Held

R = sp.Rational
SHAPES = [R(1, 1000), R(7, 3), R(200, 3), R(5000, 3)]


def close(expr, truth):
    value = evaluate(expr, 25)
    return value.proved and abs(mp.mpf(value.number._mpf_) / truth - 1) < 1e-24


@pytest.fixture(autouse=True)
def _enough_digits():
    with mp.workdps(50):
        yield


@pytest.mark.parametrize("a", SHAPES)
@pytest.mark.parametrize("share", [R(1, 50), R(99, 100), R(11, 10), 3, 2000])
def test_gamma_tails(a, share):
    x = (a + 1) * share
    assert close(s.GammaQ(a, x), mp.gammainc(mp.mpf(a), mp.mpf(x), regularized=True))
    assert close(s.GammaP(a, x), mp.gammainc(mp.mpf(a), 0, mp.mpf(x), regularized=True))


@pytest.mark.parametrize("n", [10**5, 10**8])
def test_a_huge_gamma_shape_follows_ramanujans_expansion(n):
    theta = mp.mpf(1) / 3 + 4 / mp.mpf(135 * n) - 8 / mp.mpf(2835 * n**2) - 16 / mp.mpf(8505 * n**3)
    assert close(s.GammaP(n, n), 0.5 + theta * mp.exp(n * mp.log(n) - n - mp.loggamma(n + 1)))


def test_a_huge_beta_shape_follows_the_recurrence():
    n = 10**8
    step = mp.exp(mp.loggamma(2 * n) - 2 * mp.loggamma(n) - 2 * n * mp.ln2) / n
    assert close(s.BetaI(n, n + 1, R(1, 2)), 0.5 + step)


@pytest.mark.parametrize("a", SHAPES[:3])
@pytest.mark.parametrize("x", [R(1, 10**40), R(1, 3), R(99, 100)])
def test_beta(a, x):
    assert close(s.BetaI(a, R(5, 2), x), mp.betainc(mp.mpf(a), 2.5, 0, mp.mpf(x), regularized=True))


@pytest.mark.parametrize("p", [R(1, 10**100), R(1, 3), 1 - R(1, 10**30)])
@pytest.mark.parametrize(
    ("function", "inverse", "shapes"),
    [
        (s.NormalCDF, s.NormalQuantile, ()),
        (s.GammaP, s.GammaPInverse, (R(1, 1000),)),
        (s.GammaQ, s.GammaQInverse, (10**8,)),
        (s.BetaI, s.BetaIInverse, (R(1, 1000), R(1, 50))),
        (s.StudentCDF, s.StudentQuantile, (R(1, 2),)),
    ],
)
def test_inverses_give_the_smaller_tail_back(function, inverse, shapes, p):
    value = function(*shapes, Held(inverse(*shapes, p)))
    assert close(value, mp.mpf(p)) if p < 0.5 else close(1 - value, mp.mpf(1 - p))


@pytest.mark.parametrize(("a", "b"), [(2, 1), (2, 30), (80, 81)])
def test_marcum_of_order_one_half_is_a_folded_normal(a, b):
    assert close(s.MarcumQ(R(1, 2), a, b), mp.ncdf(a - b) + mp.ncdf(-a - b))
    assert close(s.MarcumP(R(1, 2), a, b), mp.ncdf(b - a) - mp.ncdf(-a - b))


def test_the_others_by_their_identities():
    assert close(s.NormalCDF(-(10**7)), mp.ncdf(-(10**7)))
    assert close(s.StudentCDF(1, -(10**50)), mp.atan(mp.mpf(10) ** -50) / mp.pi)
    assert close(s.OwenT(20, 1), mp.ncdf(20) * mp.ncdf(-20) / 2)
    assert close(s.BivariateNormalCDF(-9, 0, -1 / sp.sqrt(2)), mp.ncdf(-9) ** 2 / 2)
    assert close(s.TricomiU(R(1, 3), R(5, 2), 4), mp.hyperu(mp.mpf(1) / 3, 2.5, 4))
    assert sp.N(s.NormalCDF(1), 20) == sp.N((1 + sp.erf(1 / sp.sqrt(2))) / 2, 20)


@pytest.mark.parametrize(
    "expr", [s.NormalQuantile(2), s.GammaPInverse(2, -1), s.BetaI(2, 3, 2), s.GammaP(-1, 1)]
)
def test_an_argument_out_of_range_is_refused(expr):
    with pytest.raises(PrecisionError):
        evaluate(expr, 10)
