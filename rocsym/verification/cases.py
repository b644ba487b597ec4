"""One comparison of a number with an exact value, and what counts as agreement."""

import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real
from typing import Any, NamedTuple

from rocsym.errors import ParameterError

Inputs = Mapping[str, Any]
# Some regions have rules of their own. They go by their names, which reference files carry.
LARGE_SIZES = (
    "large sizes"  # an overflow or a loss of digits is excusable here, but not a number that is far off
)
EXTREME_SIZES = "extreme sizes"
LARGE_SAMPLES = "large samples"  # as for large sizes
DENSITY_ENDS = "end of a density"  # any value passes
_GROSS = 1e-3


class Precision(NamedTuple):
    """A floating-point format, and the relative error that is asked of it by default."""

    name: str
    bits: int
    smallest: float
    largest: float
    rtol: float

    @property
    def epsilon(self) -> float:
        return 2.0 ** (1 - self.bits)

    @property
    def negligible(self) -> float:
        """Sound code may underflow on its way to a value below this."""
        return self.smallest / self.epsilon**2

    def rounded(self, value: float) -> float:
        if self.bits == DOUBLE.bits:
            return value
        return (
            struct.unpack("f", struct.pack("f", value))[0] if abs(value) <= self.largest else value * math.inf
        )

    def ulp(self, value: float) -> float:
        return math.ulp(max(abs(value), self.smallest)) * 2.0 ** (DOUBLE.bits - self.bits)


DOUBLE = Precision("float64", 53, 2.0**-1022, 1.7976931348623157e308, 1e-9)
SINGLE = Precision("float32", 24, 2.0**-126, 3.4028234663852886e38, 1e-4)


def read_precision(dtype: object) -> Precision:
    """From "float32", or from NumPy's or PyTorch's type of that name."""
    name = str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]
    if name not in ("float", DOUBLE.name, SINGLE.name):
        raise ParameterError(f'dtype must be "float64" or "float32", not {dtype!r}')
    return SINGLE if name == SINGLE.name else DOUBLE


class Tolerance(NamedTuple):
    precision: Precision
    rtol: float
    atol: float


def read_tolerance(rtol: object, atol: object, dtype: object) -> Tolerance:
    precision = read_precision(dtype)
    return Tolerance(
        precision, _bound(precision.rtol if rtol is None else rtol, "rtol"), _bound(atol, "atol")
    )


def _bound(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ParameterError(f"{name} must be a number from 0 to below 1, such as 1e-9, not {value!r}")
    return float(value)


@dataclass(frozen=True)
class Case:
    """Inputs, and the exact value there.

    Attributes:
        region: why these inputs were chosen.
        is_ordinary: whether any user would meet them; if not, they are an extreme.
        exact: correctly rounded, or `None` if rocsym has no value.
        digits: the exact value as text, or why there is none.
        leeway: how far rounding the inputs can move the exact value. It is told the error to excuse, or 0.
    """

    inputs: Inputs
    region: str
    is_ordinary: bool
    exact: float | None
    digits: str
    leeway: Callable[[float], float] = field(default=lambda _: 0.0, compare=False, repr=False)

    @property
    def size(self) -> int:
        """The number of rows of a sample."""
        return len(next(iter(self.inputs.values())))


class Outcome(StrEnum):
    PASSED = "passed"
    INACCURATE = "inaccurate"
    WRONG = "wrong"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Check:
    """What a function gave for one case.

    Attributes:
        value: NaN if it gave no number.
        remark: the exception that it raised, or why the case is unchecked.
        gap: the value less the exact one, where that is known better than doubles show it.
    """

    case: Case
    value: float
    outcome: Outcome
    remark: str = ""
    precision: Precision = field(default=DOUBLE, repr=False)
    gap: float | None = field(default=None, repr=False)

    @property
    def inputs(self) -> Inputs:
        return self.case.inputs

    @property
    def exact(self) -> float | None:
        return self.case.exact

    @property
    def has_failed(self) -> bool:
        return self.outcome in (Outcome.INACCURATE, Outcome.WRONG)

    def matches(self, prediction: Any, tolerance: Tolerance, typical: float) -> bool:
        """Whether the value is this one, but for rounding errors of the size that `typical` values have."""
        return agrees(self.value, prediction, tolerance, rounding_noise(tolerance, typical))

    def is_single(self, typical: float) -> bool:
        """Whether the value is a float32, and as good as one."""
        rough = Tolerance(SINGLE, SINGLE.rtol, 0.0)
        return SINGLE.rounded(self.value) == self.value and self.matches(self.exact, rough, typical)

    @property
    def error(self) -> float:
        if self.gap is not None:
            return abs(self.gap)
        return math.nan if self.exact is None else distance(self.value, self.exact)

    @property
    def relative_error(self) -> float:
        """Infinite if the exact value is 0 or infinite and the function's is not, or if it gave no number."""
        if self.exact is None or not 0 < self.error < math.inf:
            return self.error
        return self.error / abs(self.exact) if self.exact else math.inf

    @property
    def ulps(self) -> float:
        """The error in units of the last place of the exact value."""
        if self.exact is None or not 0 < self.error < math.inf:
            return self.error
        return self.error / self.precision.ulp(self.exact)


def distance(value: float, exact: float) -> float:
    return 0.0 if value == exact else math.inf if math.isnan(value) else abs(value - exact)


def agrees(value: float, exact: float, tolerance: Tolerance, leeway: float = 0.0) -> bool:
    """Whether a value is as good as can be asked, with underflow and overflow allowed for."""
    precision = tolerance.precision
    if math.isinf(value) and value * exact > 0 and abs(exact) > precision.largest * precision.epsilon**2:
        return True
    if math.isinf(exact) or not math.isfinite(value):
        return False
    relative = max(tolerance.rtol, precision.epsilon) * abs(exact)
    return abs(value - exact) <= relative + tolerance.atol + precision.negligible + leeway


def judge(case: Case, value: float, remark: str, tolerance: Tolerance, typical: float) -> Check:
    """Compare a value with the exact one. `typical` is the size of the exact values at ordinary points."""
    exact = case.exact
    if exact is None:
        return Check(case, value, Outcome.UNCHECKED, case.digits, tolerance.precision)
    if case.region == DENSITY_ENDS:
        return Check(case, value, Outcome.PASSED, "", tolerance.precision)
    at_size = _rounding_at_size(case, tolerance.precision) * abs(exact)
    if agrees(value, exact, tolerance, at_size) or (
        math.isfinite(value)
        and agrees(value, exact, tolerance, at_size + case.leeway(distance(value, exact)))
    ):
        return Check(case, value, Outcome.PASSED, "", tolerance.precision)
    # An error that is small beside the usual values is a loss of digits, wherever it occurs.
    is_off = not agrees(value, exact, tolerance, rounding_noise(tolerance, typical))
    is_usual = exact == 0 or math.isinf(exact) or 1e-12 < abs(exact) / typical < 1e12
    nearer_tail = min(abs(exact), abs(1 - exact))
    is_gross = (
        case.region in (LARGE_SIZES, LARGE_SAMPLES)
        and _GROSS * nearer_tail < distance(value, exact) < math.inf
    )
    outcome = Outcome.WRONG if (case.is_ordinary or is_gross) and is_usual and is_off else Outcome.INACCURATE
    return Check(case, value, outcome, remark, tolerance.precision)


def _rounding_at_size(case: Case, precision: Precision) -> float:
    """The relative error of sound code that adds up logarithms, which grow as fast as the square of a size."""
    if case.is_ordinary or case.region not in (LARGE_SIZES, EXTREME_SIZES):
        return 0.0
    size = max(map(abs, case.inputs.values()))
    return min(4 * precision.epsilon * size * size, 30 * math.sqrt(precision.epsilon))


def rounding_noise(tolerance: Tolerance, typical: float) -> float:
    return max(tolerance.rtol, 1000 * tolerance.precision.epsilon) * typical


def typical_size(values: list[float | None]) -> float:
    sizes = sorted(abs(value) for value in values if value and math.isfinite(value))
    return sizes[len(sizes) // 2] if sizes else 1.0
