"""The verdict on an implementation, with the evidence."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rocsym.verification.cases import DENSITY_ENDS, Check, Inputs, Outcome, Tolerance

Verdict = Literal["correct", "inaccurate", "wrong", "inconclusive"]
_COLUMNS = ("region", "points", "failed", "unchecked", "worst relative error", "ULPs")
_LONGEST_LIST = 12


@dataclass(frozen=True, repr=False)
class Verification:
    """What `verify` and its relatives found. It prints as a table.

    Attributes:
        checks: every point, with its `inputs`, the function's `value`, the `exact` value and the `outcome`.
        diagnosis: if a point failed, a convention that explains the errors, or else what those points share.
        example: for samples, a smallest one on which the function fails.
        spare: how many extreme points may go unchecked in a verdict of "correct".
        proved: for a printed formula, whether algebra shows that it is right everywhere.
        note: how far the evidence goes.
        shortfall: if exact values were too costly for the whole grid, how few points were tried.
    """

    checks: tuple[Check, ...]
    tolerance: Tolerance
    diagnosis: str = ""
    example: Check | None = None
    spare: int = 0
    proved: bool = False
    note: str = ""
    shortfall: str = ""

    @property
    def verdict(self) -> Verdict:
        """One of "correct", "inaccurate" (only at extremes), "wrong" (at ordinary points) and "inconclusive"."""
        outcomes = {check.outcome for check in self.checks}
        ordinary = [check.outcome for check in self.checks if check.case.is_ordinary]
        if Outcome.WRONG in outcomes:
            return "wrong"
        if self.proved:
            return "correct"
        if not self.checks or Outcome.UNCHECKED in ordinary:
            return "inconclusive"
        if Outcome.INACCURATE in outcomes:
            return "inaccurate"
        return "inconclusive" if len(self.unchecked) > self.spare else "correct"

    @property
    def failures(self) -> list[Check]:
        """The points that failed, the worst first."""
        return sorted((check for check in self.checks if check.has_failed), key=_badness, reverse=True)

    @property
    def unchecked(self) -> list[Check]:
        """The points that could not be judged. The `remark` of each says why."""
        return [check for check in self.checks if check.outcome == Outcome.UNCHECKED]

    @property
    def worst(self) -> Check | None:
        """The worst point, with its `relative_error` and `ulps`. Values that may underflow do not count."""
        return _worst(self.checks)

    def assert_correct(self) -> None:
        """Raise an `AssertionError` that holds this report, unless the verdict is "correct"."""
        __tracebackhide__ = True
        if self.verdict != "correct":
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        return self.verdict == "correct"

    def _headline(self) -> str:
        precision, rtol, atol = self.tolerance
        settings = f"{precision.name}, rtol {rtol:g}" + (f", atol {atol:g}" if atol else "")
        if not self.checks:
            return "inconclusive: no point was found that meets the conditions; give some with at=..."
        return f"{self.verdict}: {len(self.failures)} of {len(self.checks)} points failed ({settings})"

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        for region in dict.fromkeys(check.case.region for check in self.checks):
            checks = [check for check in self.checks if check.case.region == region]
            failed = sum(check.has_failed for check in checks)
            unchecked = sum(check.outcome == Outcome.UNCHECKED for check in checks)
            worst = _worst(checks)
            errors = ("", "") if worst is None else (f"{worst.relative_error:.2g}", f"{worst.ulps:.2g}")
            rows.append((region, str(len(checks)), str(failed), str(unchecked), *errors))
        return rows

    def _findings(self) -> list[str]:
        lines = [f"Diagnosis: {self.diagnosis}"] if self.diagnosis else []
        for title, check in (("Worst point", self.worst), ("Smallest example", self.example)):
            if check is not None and (check.has_failed or self.tolerance.rtol):
                errors = f"relative error {check.relative_error:.2g}, {check.ulps:.2g} ULPs"
                if not check.has_failed and check.relative_error > self.tolerance.rtol:
                    errors += ", within atol or the problem's own conditioning"
                gave = check.remark or f"gave {check.value!r}"
                lines += [f"{title}: {describe(check.inputs)}", f"  {gave}; exact {check.exact!r} ({errors})"]
        if self.unchecked:
            first = self.unchecked[0]
            example = f", such as {describe(first.inputs)}" if first.inputs else ""
            lines.append(f"Unchecked: {len(self.unchecked)}{example}: {first.remark}")
        return [*lines, *filter(None, [self.shortfall, self.note])]

    def __repr__(self) -> str:
        rows = [_COLUMNS, *self._rows()] if self.checks else []
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        lines = [self._headline(), *table, *self._findings()]
        return "\n".join("".join(filter(str.isprintable, line)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        table = row(_COLUMNS, "th") + "".join(row(cells, "td") for cells in self._rows())
        findings = html.escape("\n".join(self._findings()))
        return f"<p><b>{html.escape(self._headline())}</b></p><table>{table}</table><pre>{findings}</pre>"


def describe(inputs: Inputs) -> str:
    def shown(value: object) -> str:
        if isinstance(value, list | tuple) and len(value) > _LONGEST_LIST:
            return f"[{', '.join(map(repr, value[:_LONGEST_LIST]))}, … {len(value)} in all]"
        return repr(list(value) if isinstance(value, tuple) else value)

    return ", ".join(f"{name} = {shown(value)}" for name, value in inputs.items()) or "(no inputs)"


def _badness(check: Check) -> tuple[bool, bool, bool, float]:
    # A finite relative error says more than that of a tiny value beside an exact 0.
    is_telling = check.exact != 0 or math.isinf(check.error)
    return check.outcome == Outcome.WRONG, check.has_failed, is_telling, check.relative_error


def _worst(checks: Sequence[Check]) -> Check | None:
    def counts(check: Check) -> bool:
        is_in_range = check.error == 0 or check.precision.negligible < check.error < math.inf
        was_compared = check.outcome == Outcome.PASSED and check.case.region != DENSITY_ENDS
        return check.has_failed or (was_compared and is_in_range)

    return max(filter(counts, checks), key=_badness, default=None)
