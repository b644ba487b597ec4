"""`plot`: curves and densities on Matplotlib, which is loaded with NumPy only when something is drawn."""

import io
import itertools
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rocsym.algebra.substitution import describe
from rocsym.curve import Curve
from rocsym.distributions.base import Distribution
from rocsym.distributions.family import Parametric
from rocsym.errors import ParameterError
from rocsym.measures.comparison import Comparison
from rocsym.measures.summary import Summary
from rocsym.paths.base import Order
from rocsym.publishing.views import SIZE, is_given_as_cdf
from rocsym.result import read_values
from rocsym.symbolic.text import to_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCALES = ("linear", "log", "probit")
_MOST_LINES, _LONGEST_LABEL = 100, 34


def plot(
    *curves: Any,
    ax: "Axes | None" = None,
    labels: Sequence[str] | None = None,
    sweep: Mapping[Any, Iterable[object]] | None = None,
    scale: str | tuple[str, str] = "linear",
    shade: bool = False,
    crossings: bool | None = None,
    densities: bool = False,
) -> "Axes":
    """Draw curves with the diagonal, or laws by their densities, and return the Matplotlib Axes.

    Args:
        curves: curves, summaries or a comparison; or laws.
        ax: where to draw; by default in a new figure.
        labels: plain text for the legend, one for each line.
        sweep: values for the symbols, as in {n: [1, 10, 100]}; a line is drawn for each combination.
        scale: "linear", "log" or "probit", or a pair of these for the two axes.
        shade: whether to shade the area between each curve and the diagonal, which is half its Gini.
        crossings: whether to mark where curves cross; by default, if there are two.
        densities: draw the densities of the controls and the cases in place of the curve.

    >>> import rocsym as rs
    >>> plot(rs.roc(rs.Normal(0, 1), rs.Normal(1, 1)), shade=True).get_xlabel()
    'False positive rate'
    """
    scales = (scale, scale) if isinstance(scale, str) else scale
    if (
        not isinstance(scales, tuple | list)
        or len(scales) != 2
        or any(each not in _SCALES for each in scales)
    ):
        raise ParameterError(f"scale must be one of {', '.join(_SCALES)}, or a pair of them, not {scale!r}")
    given = [each for item in curves for each in (item if isinstance(item, list | tuple) else [item])]
    lines = _swept([line for item in given for line in _lines(item, densities)], sweep)
    if not lines or len({isinstance(item, Curve) for item, _ in lines}) > 1:
        raise ParameterError("plot needs one or more curves, or one or more laws, and not both")
    names = (
        [label for _, label in lines] if labels is None else [labels] if isinstance(labels, str) else labels
    )
    if len(names) != len(lines):
        raise ParameterError(f"there are {len(lines)} lines, but {len(names)} labels")
    require_matplotlib()
    from rocsym.publishing import drawing

    items = [item for item, _ in lines]
    if not isinstance(items[0], Curve):
        return drawing.draw_laws(ax, items, names)
    is_marked = len(items) == 2 if crossings is None else crossings
    exact = given[0] if len(given) == 1 and isinstance(given[0], Comparison) and not sweep else None
    return drawing.draw_curves(ax, items, names, scales, shade, (exact or True) if is_marked else False)


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise ParameterError('a plot needs Matplotlib; install it with pip install "rocsym[plot]"')


def _lines(item: object, densities: bool) -> list[tuple[Any, str]]:
    if isinstance(item, Comparison):
        sides = zip(("first", "second"), item.summaries, strict=True)
        return [(line, f"{side}: {label}") for side, each in sides for line, label in _lines(each, densities)]
    item = item.curve if isinstance(item, Summary) else item
    if isinstance(item, Distribution):
        return [(item, _name(item))]
    if not isinstance(item, Curve):
        raise ParameterError(f"plot needs curves, or laws of one marker, not a {type(item).__name__}")
    if densities:
        sides_of_test = (("controls", item.controls), ("cases", item.cases))
        return [
            (law, f"{side}: {label}") for side, each in sides_of_test for law, label in _lines(each, False)
        ]
    if item.kind == "lorenz":
        return [(item, _name(item.cases if is_given_as_cdf(item) else item.controls))]
    laws = [_name(law) for law in (item.controls, item.cases)][is_given_as_cdf(item) :]
    pair = (" vs " if sum(map(len, laws)) <= _LONGEST_LABEL else "\nvs ").join(laws)
    prefix = "" if item.kind == "roc" else item.label.split("(")[0] + ": "
    order = {Order.RATIO: ", LR", Order.LOWER: ", lower" * (len(laws) - 1), Order.HIGHER: ""}[item.order]
    return [(item, prefix + pair + order * (item.kind == "roc"))]


def _name(law: object) -> str:
    if isinstance(law, Parametric):
        keywords = {each.name for each in law.parameters if each.keyword_only or each.reciprocal}
        values = (f"{name}=" * (name in keywords) + to_text(value) for name, value in law.values.items())
        text = f"{type(law).__name__}({', '.join(values)})"
    else:
        text = str(law).strip("<>").partition(" from ")[0]
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _swept(lines: list[tuple[Any, str]], sweep: object) -> list[tuple[Any, str]]:
    if not isinstance(sweep, Mapping | None):
        raise ParameterError("sweep must give values for symbols, as in sweep={n: [1, 10, 100]}")
    symbols = set().union(*(item.free_symbols for item, _ in lines))
    ranges = {
        key: list(itertools.islice(values, _MOST_LINES + 1)) if isinstance(values, Iterable) else [values]
        for key, values in (sweep or {}).items()
    }
    combinations = itertools.islice(itertools.product(*ranges.values()), _MOST_LINES + 1)
    points = [read_values(symbols, dict(zip(ranges, each, strict=True)), {}) for each in combinations]
    swept = []
    for item, label in lines:
        own = ({symbol: point[symbol] for symbol in point if symbol in item.free_symbols} for point in points)
        for values in {describe(each): each for each in own}.values():
            if left := sorted(symbol.name for symbol in item.free_symbols - values.keys()):
                raise ParameterError(
                    f"a plot needs a value for {', '.join(left)}; give it with subs or sweep"
                )
            name = (
                label
                if not values
                else describe(values)
                if len(lines) == 1
                else f"{label}, {describe(values)}"
            )
            swept.append((item.subs(values) if values else item, name))
            if len(swept) > _MOST_LINES:
                raise ParameterError(f"a plot takes at most {_MOST_LINES} lines")
    return swept


def figure_of(*curves: Any, **options: Any) -> Any:
    """A figure that pyplot does not keep, and that needs no screen."""
    require_matplotlib()
    from matplotlib.figure import Figure

    return plot(*curves, ax=Figure(SIZE, layout="constrained").subplots(), **options).figure


def image_of(figure: Any, suffix: str) -> bytes:
    """The same figure always gives the same bytes."""
    from matplotlib import rc_context

    undated: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
    image = io.BytesIO()
    # Journals refuse Type 3 fonts.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "rocsym"}):
        figure.savefig(image, format=suffix[1:], dpi=150, metadata=undated.get(suffix))
    return image.getvalue()
