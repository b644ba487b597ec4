"""Drawn lines against formulas typed here, and the options of plot."""

import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from scipy import stats

import rocsym as rs

n, x = sp.symbols("n x", positive=True)
POWER = rs.roc_from_cdf(x ** (1 / n), x)
N = stats.norm


def drawn(*curves, **options):
    return rs.plot(*curves, ax=Figure().subplots(), **options)


def lines(ax):
    return [line for line in ax.lines if (line.get_gid() or "").startswith("rocsym")]


def two_sided(q):
    return 2 * N.sf(N.isf(q / 2) / 2)


def poisson(q):
    cuts = np.arange(40, -2, -1)
    return np.interp(q, stats.poisson.sf(cuts, 2), stats.poisson.sf(cuts, 4))


EXACT = {
    "steep": (lambda: POWER.subs(n=1000), lambda q: q**0.001),
    "ratio": (lambda: rs.lr_roc(rs.Normal(0, 1), rs.Normal(0, 2)), two_sided),
    "lower": (lambda: rs.roc(rs.Normal(1, 1), rs.Normal(0, 1), "lower"), lambda q: N.cdf(N.ppf(q) + 1)),
    "far": (lambda: rs.roc(rs.Normal(10**20, 1), rs.Normal(10**20 + 1, 1)), lambda q: N.cdf(N.ppf(q) + 1)),
    "lorenz": (lambda: rs.lorenz_curve(rs.Pareto(2, 1)), lambda p: 1 - np.sqrt(1 - p)),
    "phi": (lambda: rs.concentration_curve(rs.Exponential(1), rs.Exponential(3)), lambda p: p**3),
    "tradeoff": (lambda: rs.tradeoff_curve(rs.Normal(0, 1), rs.Normal(1, 1)), lambda q: N.cdf(N.isf(q) - 1)),
    "ties": (lambda: rs.roc(rs.Poisson(2), rs.Poisson(4)), poisson),
    "sample": (
        lambda: rs.roc_from_scores([0, 0, 1, 1], [1, 2, 2, 3]),
        lambda q: np.minimum(0.5 + q, 1),
    ),
    "markers": (
        lambda: rs.lr_roc(*(rs.MultivariateNormal(mean, [[1, 0], [0, 1]]) for mean in ([0, 0], [0.6, 0.8]))),
        lambda q: N.cdf(N.ppf(q) + 1),
    ),
}


@pytest.mark.parametrize("name", EXACT)
def test_the_line_is_the_curve(name):
    curve, exact = EXACT[name]
    (line,) = lines(drawn(curve()))
    q = np.concatenate([np.logspace(-8, -2, 20), np.linspace(0.011, 0.999, 200)])
    assert np.interp(q, *line.get_data()) == pytest.approx(exact(q), abs=2e-4)


def test_a_curve_without_a_closed_form_is_drawn_too():
    controls = rs.from_pdf(sp.exp(-x) * sp.sin(x) ** 2 * 5 / 2, x, support=(0, sp.oo))
    q, height = lines(drawn(rs.roc(controls, rs.Exponential(1))))[0].get_data()
    t = np.linspace(0.2, 5, 30)
    tail = np.exp(-t) * (5 - np.cos(2 * t) + 2 * np.sin(2 * t)) / 4
    assert np.interp(np.exp(-t), height, q) == pytest.approx(tail, abs=3e-3)


def test_probit_axes_hold_the_tails():
    ax = drawn(rs.lr_roc(rs.Normal(0, 1), rs.Normal(0, 2)), scale="probit")
    q = np.logspace(-4, -1, 20)
    assert N.ppf(np.interp(q, *lines(ax)[0].get_data())) == pytest.approx(N.ppf(two_sided(q)), abs=0.01)


@pytest.mark.parametrize("wrap", [lambda *both: both, rs.compare])
def test_the_crossing_of_the_paper_is_marked(wrap):
    ax = drawn(wrap(rs.roc_from_cdf(rs.Beta(1, 3)), rs.roc_from_cdf(rs.Beta(2, 6))))
    assert ax.lines[-1].get_xydata().tolist() == [pytest.approx([0.28016, 1 - 0.71984**3], abs=2e-3)]


def test_a_sweep_is_legible_in_grey():
    found = lines(drawn(POWER, sweep={n: [1, 10, 100]}))
    assert [line.get_label() for line in found] == ["n = 1", "n = 10", "n = 100"]
    assert len({str(line._unscaled_dash_pattern) for line in found}) == 3


def test_the_shaded_area_is_half_the_gini():
    across, up = (
        drawn(rs.lorenz_curve(rs.Exponential(1)), shade=True).collections[0].get_paths()[0].vertices.T
    )
    assert abs(across @ np.roll(up, 1) - up @ np.roll(across, 1)) == pytest.approx(1 / 2, abs=1e-4)


def test_densities_and_atoms():
    controls, cases = lines(drawn(rs.roc(rs.Normal(0, 1), rs.Poisson(3)), densities=True))
    assert controls.get_ydata() == pytest.approx(N.pdf(controls.get_xdata()))
    assert cases.get_ydata() == pytest.approx(stats.poisson.pmf(np.round(cases.get_xdata()), 3))


def test_a_label_is_plain_text():
    ax = drawn(POWER.subs(n=2), labels=[r"_$\nonsense$"])
    ax.figure.draw_without_rendering()
    assert len(ax.get_legend().get_texts()) == 1


@pytest.mark.parametrize(
    ("curves", "options", "cause"),
    [
        ([POWER], {}, "needs a value for n"),
        ([POWER], {"sweep": {n: range(1, 10**9)}}, "at most 100"),
        ([POWER], {"sweep": {n: [1]}, "labels": ["a", "b"]}, "2 labels"),
        ([POWER], {"scale": "logit"}, "scale must be"),
        ([3], {}, "needs curves"),
        ([], {}, "one or more"),
    ],
)
def test_bad_input(curves, options, cause):
    with pytest.raises(rs.ParameterError, match=cause):
        rs.plot(*curves, **options)


def test_matplotlib_is_loaded_only_to_draw():
    code = "import sys, rocsym; rocsym.plot, rocsym.export; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
