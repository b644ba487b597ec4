"""Long work: a line that shows it in a terminal or a notebook, and a clean stop at Ctrl-C.

Each call by the user is one `task`. The work calls `tell` as it goes, which draws the line when that is due.
"""

import contextlib
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar, copy_context
from functools import cache, wraps
from inspect import isfunction
from time import monotonic
from traceback import walk_tb
from typing import Any, TypeVar

from flint import ctx
from mpmath import iv, mp

QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LINES = 0.2
_CACHE = type(cache(id))

Called = TypeVar("Called", bound=Callable[..., Any])


class Task:
    """Work under a title. What is called within its `with` is a part of it."""

    def __init__(self, title: str) -> None:
        self.title, self.count, self.start = title, "", monotonic()
        self.due = self.start + QUIET_SECONDS
        self.line: Any = None

    def show(self, text: str) -> None:
        self.due = monotonic() + _SECONDS_BETWEEN_LINES
        if threading.current_thread() is not threading.main_thread():
            return
        if type(sys.stderr).__module__.startswith("ipykernel"):  # Rich would need widgets here
            self.line = self.line or sys.modules["IPython.display"].display({}, raw=True, display_id=True)
            self.line.update({"text/plain": text}, raw=True)
        elif sys.stderr and sys.stderr.isatty():
            from rich import console, live  # slow to import
            from rich import text as plain

            screen = console.Console(stderr=True)
            self.line = self.line or live.Live("", console=screen, transient=True, redirect_stdout=False)
            self.line.update(plain.Text(text))
            self.line.start(refresh=True) if text else self.line.stop()

    def __enter__(self) -> None:
        self.token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self.token)
        if self.line:
            self.show("")


_current: ContextVar[Task | None] = ContextVar("rocsym_task", default=None)


def tell(news: str = "") -> None:
    """Say that the work goes on."""
    if (now := _current.get()) and (time := monotonic()) >= now.due:
        now.show(f"{', '.join(filter(None, [now.title, now.count or news]))} ({time - now.start:.0f} s)")


def counted(starts: range, things: str) -> Iterator[int]:
    """The starts of the chunks of a task, which shows "n of N things". Of nested counts, it shows the outermost."""
    own = now if len(starts) > 1 and (now := _current.get()) and not now.count else Task("")
    for start in starts:
        own.count = f"{start:,} of {starts.stop:,} {things}"
        tell()
        yield start
    own.count = ""


def task(function: Called) -> Called:
    """Make a call of the function a task, unless it is a part of one. For a class: each of its public methods."""
    if isinstance(function, type):
        for name, each in list(vars(function).items()):
            if isfunction(each) and (name[0] != "_" or name in ("__call__", "__float__")):
                setattr(function, name, task(each))
        return function

    @wraps(function)
    def called(*args: Any, **named: Any) -> Any:
        if _current.get():
            return function(*args, **named)
        # In a copy of the context, no variable outlives the call, even if Ctrl-C falls within a `finally`.
        return copy_context().run(_as_task, function, args, named)

    return called  # type: ignore[return-value]


def _as_task(function: Callable[..., Any], args: tuple, named: dict[str, Any]) -> Any:
    before = ctx.prec, mp.prec, iv.prec
    try:
        with Task(f"rocsym: {function.__name__.strip('_')}"):
            return function(*args, **named)
    except KeyboardInterrupt as stop:
        # A `with` that was half entered would hold Arb's lock for as long as the traceback lives.
        for frame, _ in walk_tb(stop.__traceback__):
            if frame.f_code.co_filename == contextlib.contextmanager.__code__.co_filename:
                frame.clear()
        ctx.prec, mp.prec, iv.prec = before
        # Some cached tables grow as they are read, and one may be half written. A bounded cache is safe to empty.
        for each in gc.get_objects():
            if type(each) is _CACHE and "rocsym" in str(each.__module__) and each.cache_info().maxsize:
                each.cache_clear()
        raise
