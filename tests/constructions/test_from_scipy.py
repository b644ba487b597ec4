import pickle
from math import inf

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import rocsym as rs
from rocsym.constructions.adapters.scipy_objects import NAMES

# Shapes where 2.5, 1.5, 0.75, 0.5 will not do, and wherever a formula changes.
SHAPES = {
    "bernoulli": [[0.3]],
    "betabinom": [[8, 2, 3], [300, 2.3, 0.63], [0, 1, 1]],
    "betanbinom": [[5, 9.3, 1.5], [1, 2, 1]],
    "binom": [[7, 0.3]],
    "boltzmann": [[0.4, 9], [0.4, 1]],
    "crystalball": [[0.5, 2.5]],
    "dweibull": [[2.5], [0.6]],
    "erlang": [[3]],
    "foldcauchy": [[1.5], [0]],
    "foldnorm": [[1.5], [0]],
    "gausshyper": [[2.5, 1.5, 0.75, 3], [0.5, 2, -1.5, -0.5], [2, 3, 1, 0]],
    "genextreme": [[-0.2], [0], [0.3], [1], [1.5]],
    "gengamma": [[2.5, 1.5], [2.5, -1.5]],
    "genhalflogistic": [[0.7], [2.5]],
    "genhyperbolic": [[0.5, 1.5, -0.5], [-1.25, 2, 1]],
    "geninvgauss": [[2.3, 1.5], [-0.5, 2]],
    "genpareto": [[0.3], [0], [-0.4], [-1], [-2]],
    "geom": [[0.3]],
    "hypergeom": [[30, 12, 6], [21, 18, 11], [5, 5, 3], [2000, 500, 300]],
    "irwinhall": [[1], [4]],
    "johnsonsb": [[-0.5, 1.5]],
    "kappa4": [[h, k] for h in (-0.4, 0, 0.3) for k in (-0.2, 0, 0.6)],
    "logser": [[0.6]],
    "loguniform": [[0.5, 7]],
    "nbinom": [[2.5, 0.3]],
    "ncf": [[3, 5, 1.5], [4, 6, 0]],
    "nchypergeom_fisher": [[14, 8, 9, 0.5], [140, 80, 60, 2.5]],
    "nct": [[5, -1.5], [2.5, 0]],
    "ncx2": [[2.5, 1.5]],
    "nhypergeom": [[20, 7, 3], [20, 7, 0], [20, 7, 13]],
    "pearson3": [[0.7], [0], [-2]],
    "planck": [[0.4]],
    "poisson_binom": [[[0.1, 0.6, 1, 0.75]]],
    "randint": [[-2, 7]],
    "reciprocal": [[0.5, 7]],
    "rice": [[1.5], [0]],
    "skewcauchy": [[0.4], [-0.6], [0]],
    "skewnorm": [[3], [-1], [0]],
    "t": [[2.5], [inf]],
    "trapezoid": [[0.2, 0.7], [0, 0.5], [0.4, 0.4], [0.3, 1], [0, 1]],
    "triang": [[0.25], [0], [1]],
    "truncnorm": [[-1, 2], [1, inf], [-inf, inf]],
    "truncpareto": [[1.8, 5.3], [-2, 5]],
    "truncweibull_min": [[2.5, 0.25, 1.75], [0.5, 0, inf]],
    "tukeylambda": [[0.5], [0], [1], [-0.3], [3]],
    "vonmises_line": [[2.5], [0]],
    "wrapcauchy": [[0.4]],
    "zipfian": [[0.75, 15], [1, 300], [0, 4]],
}
DECLARED = [
    (name, shapes)
    for name in sorted(NAMES)
    for shapes in SHAPES.get(name, [[2.5, 1.5, 0.75, 0.5][: getattr(stats, name).numargs]])
]


def assert_alike(law, cdf, density, points):
    for point in map(float, points):
        assert float(law.cdf(point)) == pytest.approx(cdf(point), rel=1e-7)
        assert float(law.pdf(point)) == pytest.approx(density(point), rel=1e-7)


@pytest.mark.parametrize(("name", "shapes"), DECLARED, ids=str)
def test_every_declaration(name, shapes):
    family = getattr(stats, name)
    is_count = isinstance(family, stats.rv_discrete)
    frozen = family(*shapes, loc=-1) if is_count else family(*shapes, loc=-1, scale=1.5)
    law = rs.from_scipy(frozen)
    with np.errstate(invalid="ignore"):  # SciPy has no quantiles of kappa4 for h < 0 = k
        points = np.nan_to_num(frozen.ppf([0.1, 0.55, 0.8])).round(4)
    assert_alike(law, frozen.cdf, frozen.pmf if is_count else frozen.pdf, points)
    if not is_count and name not in ("pearson3", "vonmises"):  # which SciPy puts on the whole line
        assert [float(end) for end in law.hull.args[:2]] == pytest.approx(frozen.support())
    assert pickle.loads(pickle.dumps(law)) == law


def test_the_hyperbolic_law_at_the_edge_of_its_shapes():
    edge, near = stats.genhyperbolic(-1.25, 1.5, 1.5), stats.genhyperbolic(-1.25, 1.5, 1.5 - 1e-10)
    assert float(rs.from_scipy(edge).pdf(0.5)) == pytest.approx(near.pdf(0.5), rel=1e-8)


@pytest.mark.parametrize(
    ("controls", "cases"),
    [
        (stats.genextreme(-0.12345678901, 1.2, 2.3), stats.genextreme(-0.2, 0.5, 2.5)),
        (stats.ncf(6, 9, 0.5), stats.ncf(5, 7, 3)),
        (stats.norm(1, 2), stats.norminvgauss(1.25, 0.5)),
    ],
    ids=lambda twin: twin.dist.name,
)
def test_areas_under_declared_laws(controls, cases):
    first, second = rs.from_scipy(controls), rs.from_scipy(cases)
    assert float(rs.auc(rs.roc(first, second))) == pytest.approx(cases.expect(controls.cdf), rel=1e-7)


def test_an_area_under_counts_of_either_sign():
    controls, cases, k = stats.skellam(3, 2), stats.skellam(4, 1.5), np.arange(-40, 50)
    area = rs.auc(rs.roc(rs.from_scipy(controls), rs.from_scipy(cases)))
    assert float(area) == pytest.approx(controls.pmf(k) @ (cases.sf(k) + cases.pmf(k) / 2), rel=1e-10)


NORMAL, GAMMA = stats.Normal(mu=1, sigma=2), stats.make_distribution(stats.gamma)(a=2.5)


@pytest.mark.parametrize(
    "variable",
    [
        stats.Normal(),
        stats.Uniform(a=-1, b=2.5),
        3 - stats.Logistic() / 4,
        stats.Binomial(n=7, p=0.3),
        stats.make_distribution(stats.poisson)(mu=2.5),
        2 * GAMMA + 1,
        stats.truncate(NORMAL, ub=2),
        stats.truncate(2 * GAMMA, 1, 4),
        stats.abs(NORMAL),
        stats.order_statistic(NORMAL, r=2, n=5),
        stats.order_statistic(stats.make_distribution(stats.laplace)(), r=150, n=300),
        stats.exp(NORMAL) - 1,
        stats.log(GAMMA),
        NORMAL**2,
        NORMAL**3,
        0.5**NORMAL,
        3 / GAMMA,
        stats.Mixture([NORMAL, GAMMA], weights=[0.3, 0.7]),
    ],
    ids=lambda variable: " ".join(str(variable).split()),
)
def test_random_variables(variable):
    is_count = str(variable).startswith(("Binomial", "Poisson"))
    points = variable.icdf([0.2, 0.8]).round(3)
    assert_alike(rs.from_scipy(variable), variable.cdf, variable.pmf if is_count else variable.pdf, points)


@pytest.mark.parametrize("density", [True, False])
def test_a_histogram(density):
    histogram = stats.rv_histogram(([2, 0, 5, 1], [0, 1, 1.5, 4, 4.5]), density=density)
    for twin in (histogram, histogram(loc=1, scale=0.5)):
        assert_alike(rs.from_scipy(twin), twin.cdf, twin.pdf, [0.5, 1.2, 1.6, 2.7, 4.2])


def test_a_table():
    table = stats.rv_discrete(values=([1, 2.5], [0.3, 0.7]))
    assert rs.from_scipy(table) == rs.Categorical({1: 0.3, 2.5: 0.7})
    assert rs.from_scipy(table(loc=2)) == rs.Categorical({3: 0.3, 4.5: 0.7})


def test_a_family_stays_a_family():
    m = sp.Symbol("m")
    assert rs.from_scipy(stats.beta(b=3, a=2)) == rs.Beta(2, 3)
    assert rs.from_scipy(stats.norm) == rs.Normal(0, 1)
    assert rs.from_scipy(stats.norm(m, np.float32(2))) == rs.Normal(m, 2)


def test_a_declared_law_prints_as_its_call():
    assert repr(rs.from_scipy(stats.skewnorm(3, scale=2))) == "2*from_scipy(stats.skewnorm(3))"


class Own(type(stats.norm)):
    def _pdf(self, x):
        return stats.laplace.pdf(x)


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        (stats.gamma, r"frozen with its shapes, as in stats.gamma\(a\)"),
        (stats.Normal, "with its parameters"),
        (stats.multivariate_normal([0, 0]), "one variable"),
        (stats.norm(0, -1), "positive"),
        (stats.Normal(sigma=-1), "does not allow"),
        (stats.norm([0, 1]), "loc .* is an array"),
        (stats.Normal(mu=[0, 1]), "mu .* is an array"),
        (stats.norm(np.nan), "NaN"),
        (stats.skewnorm(inf), "infinite"),
        (stats.skewcauchy(2), "does not exist for a = 2"),
        (stats.truncnorm(2, 1), "does not exist"),
        (stats.skewnorm(sp.Symbol("a")), "needs numbers"),
        (stats.levy_stable(1.5, 0), "from_pdf"),
        (Own(name="norm")(), "not one of SciPy's own"),
    ],
)
def test_what_has_no_twin_is_refused(law, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.from_scipy(law)
