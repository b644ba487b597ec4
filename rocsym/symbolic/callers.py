"""For the few places where a SymPy function would give a wrong answer or none, and has no hook to prevent it.

A method that it calls anyway then asks who is calling. This holds for the release of SymPy that rocsym pins, and
tests/special covers each use. For any other caller, nothing changes.
"""

import sys
from collections.abc import Callable
from typing import Any


def locals_of(function: Callable[..., Any], above: int) -> dict[str, Any] | None:
    """The local variables of the function, if it is so many calls above the method that asks."""
    frame = sys._getframe(1)
    for _ in range(above):
        frame = frame.f_back or frame
    return frame.f_locals if frame.f_code is function.__code__ else None
