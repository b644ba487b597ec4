"""Lines, axes and legends. Lines differ in their dashes as well as their colour, so that they read in grey."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from scipy.special import ndtr, ndtri

from rocsym.curve import Curve
from rocsym.distributions.base import Distribution
from rocsym.errors import RocsymError
from rocsym.measures.comparison import Comparison
from rocsym.publishing import tracing
from rocsym.publishing.tracing import SMALLEST_RATE, Floats
from rocsym.publishing.views import SIZE, VIEWS

# The darker colours of Okabe and Ito's palette for colour-blind readers.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7")
_DASHES = ((), (5, 2), (1, 1.4), (6, 1.6, 1, 1.6), (10, 2.5), (5, 1.4, 1, 1.4, 1, 1.4))
_MARKERS = "osD^v"
_PROBIT_TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
_LIMITS = {"linear": (-0.015, 1.015), "log": (1e-4, 1.15), "probit": (5e-4, 1 - 5e-4)}
_OURS = "rocsym-line"


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=SIZE, layout="constrained")[1]


def _style(ax: Axes, label: object) -> dict[str, Any]:
    count = sum((line.get_gid() or "").startswith(_OURS) for line in ax.lines)
    # Matplotlib reads mathematics between dollar signs, and hides a label that starts with an underscore.
    text = str(label).replace("$", r"\$")
    return {
        "color": _COLOURS[count % len(_COLOURS)],
        "linestyle": (0, _DASHES[count % len(_DASHES)]),
        "label": f" {text}" if text.startswith("_") else text,
        "gid": f"{_OURS}-{count}",
    }


def draw_curves(
    ax: Axes | None,
    curves: Sequence[Curve],
    labels: Sequence[str],
    scales: Sequence[str],
    shade: bool,
    crossings: Comparison | bool,
) -> Axes:
    traces = [tracing.trace(curve, tails=set(scales) != {"linear"}) for curve in curves]
    ax = _axes(ax)
    chance = np.union1d(np.linspace(0, 1, 50), ndtr(np.linspace(-6, 6, 100)))
    for falls in {curve.kind == "tradeoff" for curve in curves}:
        diagonal = ax.plot(chance, 1 - chance if falls else chance, color="0.6", linewidth=0.7, zorder=1)
        diagonal[0].set_gid("diagonal")
    for curve, (x, y), label in zip(curves, traces, labels, strict=True):
        (line,) = ax.plot(x, y, linewidth=1.6, **_style(ax, label))
        if shade:
            ax.fill_between(
                x, y, 1 - x if curve.kind == "tradeoff" else x, color=line.get_color(), alpha=0.13, lw=0
            )
    if crossings and (marks := _crossings(curves, traces, crossings)).size:
        ax.plot(*marks, "o", color="black", markerfacecolor="white", zorder=3, label="crossing")
    kinds = {curve.kind for curve in curves}
    names = VIEWS[curves[0].kind].axes if len(kinds) == 1 else ("p", "Value of the curve at p")
    for axis, name, scale in zip("xy", names, scales, strict=True):
        ax.set(**{f"{axis}label": name})
        _scale(ax, axis, scale)
    if scales[1] == "linear" and (lowest := min(y.min() for _, y in traces)) < 0:  # debts
        ax.set_ylim(bottom=lowest + _LIMITS["linear"][0])
    ax.set_box_aspect(1)
    corner = VIEWS[curves[0].kind].free_corner
    is_free = len(kinds) == 1 and "log" not in scales
    ax.legend(loc=corner if is_free else "best", fontsize="small", handlelength=3, edgecolor="none")
    return ax


def _scale(ax: Axes, axis: str, scale: str) -> None:
    set_scale, ticks = getattr(ax, f"set_{axis}scale"), getattr(ax, f"{axis}axis")
    if scale == "probit":
        set_scale("function", functions=(lambda p: ndtri(np.clip(p, SMALLEST_RATE, 1 - SMALLEST_RATE)), ndtr))
        ticks.set_ticks(_PROBIT_TICKS, [f"{tick:g}" for tick in _PROBIT_TICKS], fontsize="x-small")
        ticks.set_minor_locator(NullLocator())
    else:
        set_scale(scale)
    ax.set(**{f"{axis}lim": _LIMITS[scale]})


def _crossings(curves: Sequence[Curve], traces: Sequence[Floats], known: Comparison | bool) -> Floats:
    if isinstance(known, Comparison):
        try:
            rates = np.array([float(each.evalf(8)) for each in known.crossings])
        except RocsymError:
            pass  # those that the eye can see are still marked
        else:
            # On a vertical segment, the curves meet at the higher of their lower ends.
            return np.array(
                [rates, np.max([np.interp(rates * (1 - 1e-7), *each) for each in traces], axis=0)]
            )
    pairs = combinations(zip(curves, traces, strict=True), 2)
    found = [tracing.crossings(one, other) for (a, one), (b, other) in pairs if a.kind == b.kind]
    return np.hstack([np.empty((2, 0)), *found])


def draw_laws(ax: Axes | None, laws: list[Distribution], labels: Sequence[str]) -> Axes:
    shapes = tracing.shapes(laws)
    ax = _axes(ax)
    for number, (shape, label) in enumerate(zip(shapes, labels, strict=True)):
        style = _style(ax, label)
        if shape.x.size:
            ax.plot(shape.x, shape.density, linewidth=1.6, **style)
            style = {"color": style["color"]}
        if shape.atoms.size:
            ax.vlines(shape.atoms, 0, shape.masses, color=style["color"], linewidth=0.6)
            marker: dict[str, Any] = {
                "marker": _MARKERS[number % len(_MARKERS)],
                "linestyle": "none",
                "fillstyle": "none",
            }
            ax.plot(shape.atoms, shape.masses, **(style | marker))
    # A pole must not flatten all the rest.
    heights = [min(np.nanmax(each.density), 4 * _typical_height(each)) for each in shapes if each.x.size]
    heights += [each.masses.max() for each in shapes if each.atoms.size]
    has = [any(each.x.size for each in shapes), any(each.atoms.size for each in shapes)]
    name = "Density or probability" if all(has) else "Density" if has[0] else "Probability"
    ax.set(xlabel="Marker", ylabel=name, ylim=(0, 1.25 * max(heights, default=1)))
    ax.legend(loc="upper right", fontsize="small", handlelength=3, edgecolor="none")
    return ax


def _typical_height(shape: tracing.Shape) -> float:
    """The density that half of the mass on view lies under."""
    heights = np.nan_to_num(np.minimum(shape.density[:-1], shape.density[1:]), posinf=0)
    order = np.argsort(heights)
    masses = np.cumsum((heights * np.diff(shape.x))[order])
    return float(heights[order][np.searchsorted(masses, masses[-1] / 2)])
