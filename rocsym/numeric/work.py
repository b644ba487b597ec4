"""The state of one evaluation: Arb's precision, and the work that is left."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import ClassVar

from flint import ctx

from rocsym.errors import PrecisionError
from rocsym.numeric.graph import scratch
from rocsym.numeric.progress import tell

MAX_EVALUATIONS = 2_000_000
REPORT_EVERY = 500

_ARB_LOCK = threading.RLock()
_current: ContextVar["Work"] = ContextVar("work")


class Unresolved(Exception):
    """No ball was found at this precision; a higher one may succeed. The message says why."""


@dataclass
class Work:
    """The accounts of one evaluation.

    Attributes:
        may_estimate: whether a value without a proof is of any use to the caller.
        allowance: how many evaluations of integrands and equations it may spend.
        estimated: whether anything so far rests on an estimate.
        usual_bits: the precision that the digits need. An evaluation at a multiple of it counts so many times.
        is_searching: whether values serve a search for a root, which needs no digits of a small one.
    """

    may_estimate: bool
    allowance: int = MAX_EVALUATIONS
    estimated: bool = False
    spent: int = 0
    usual_bits: int | None = None
    is_searching: bool = False
    total: ClassVar[int] = 0  # of all finished work; an estimate pays extra for its search for breaks

    def spend(self, evaluations: int) -> None:
        cost = max(ctx.prec // self.usual_bits, 1) if self.usual_bits else 1
        before, self.spent = self.spent, self.spent + evaluations * cost
        if self.spent > self.allowance:
            raise PrecisionError(
                f"the value was not settled by {self.allowance:,} evaluations; ask for fewer digits"
            )
        if before // REPORT_EVERY != self.spent // REPORT_EVERY:
            tell(f"{self.spent:,} evaluations at {ctx.dps} digits")

    def estimate(self, reason: str) -> None:
        """Give up the proof, or refuse if the caller needs one."""
        if not self.may_estimate:
            raise PrecisionError(f"there is no proved enclosure: {reason}; evalf may still give an estimate")
        self.estimated = True


def current() -> Work:
    return _current.get()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Hold Arb, whose precision is process-wide, at this many bits."""
    with _ARB_LOCK:
        before = ctx.prec
        try:
            ctx.prec = bits
            yield
        finally:
            ctx.prec = before


@contextmanager
def working(may_estimate: bool, allowance: int = MAX_EVALUATIONS, bits: int = 64) -> Iterator[Work]:
    """Start an evaluation with accounts of its own."""
    tell()
    token = _current.set(Work(may_estimate, allowance))
    try:
        with precision(bits), scratch():
            yield current()
    finally:
        Work.total += current().spent + (min(3 * current().spent, 60_000) if current().estimated else 0)
        _current.reset(token)
