"""Long work shows itself to a person and never in a log, and Ctrl-C at any moment leaves the library as it was."""

import contextvars
import io
import math
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import ctx
from scipy import integrate, stats

import rocsym as rs
from rocsym.numeric import graph, progress, work


class Terminal(io.StringIO):
    def isatty(self):
        return True


def area():
    return float(rs.auc(rs.roc(rs.Normal(0, 1), rs.Logistic(1, 1))))


@pytest.mark.parametrize(
    "stream, quiet, is_shown", [(Terminal, 0, True), (Terminal, 1000, False), (io.StringIO, 0, False)]
)
def test_only_long_work_is_shown_and_only_on_a_terminal(monkeypatch, stream, quiet, is_shown):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
    monkeypatch.setattr(sys, "stderr", screen := stream())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")  # as CI does, whose log must stay clean
    area()
    shown = screen.getvalue()
    assert ("rocsym: auc" in shown and shown.endswith("\x1b[2K")) if is_shown else shown == ""
    assert sys.stderr is screen


def test_a_notebook_shows_the_outermost_count_and_then_nothing(monkeypatch):
    lines = []
    handle = SimpleNamespace(update=lambda data, raw: lines.append(data["text/plain"].partition(" (")[0]))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=lambda *_, **__: handle))
    monkeypatch.setattr(sys, "stderr", type("OutStream", (), {"__module__": "ipykernel.iostream"})())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with progress.Task("sweep"):
        for _ in progress.counted(range(0, 2000, 1000), "points"):
            list(progress.counted(range(2), "terms"))
    assert list(dict.fromkeys(lines)) == ["sweep, 0 of 2,000 points", "sweep, 1,000 of 2,000 points", ""]


def test_a_public_function_is_one_object_and_pickles():
    assert pickle.loads(pickle.dumps(rs.auc)) is rs.auc


def interrupted(call, moment, is_watched):
    """Raise at this entry to a function, which is where Python delivers a signal. Gives the count and the error."""
    count = 0

    def trace(frame, *_):
        nonlocal count
        if is_watched(frame.f_code.co_filename) and (count := count + 1) == moment:
            raise KeyboardInterrupt

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt as stop:
        return count, stop
    finally:
        sys.settrace(before)
    return count, None


def is_free(lock):
    return lock.acquire(blocking=False) and not lock.release()


m, LEVEL = sp.Symbol("m"), np.random.default_rng(1).random()
CALLS = {
    "formula": (
        lambda: float(rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(m, 2))).subs(m=1)),
        stats.norm.cdf(5**-0.5),
    ),
    "integral": (area, integrate.quad(lambda x: stats.norm.pdf(x) * stats.logistic.sf(x, 1), -12, 12)[0]),
    "sum": (
        lambda: float(rs.total_variation(rs.Poisson(3), rs.Geometric(0.25))),
        sum(abs(stats.poisson.pmf(range(200), 3) - stats.geom.pmf(range(200), 0.25))) / 2,
    ),
    "draws": (
        lambda: rs.from_pdf(sp.exp(-m), m, (0, sp.oo)).sample(1, rng=1)[0],
        -math.log(LEVEL),
    ),
    "mpmath": (
        lambda: float(rs.Result(sp.zeta(3) * sp.gamma(m)).subs(m=0.3)),
        1.2020569031596 * math.gamma(0.3),
    ),
}


@pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning"
)  # raised as a generator is closed
@pytest.mark.parametrize("place", ["", "contextlib"], ids=["anywhere", "while a with is entered or left"])
@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_leaves_the_library_usable(name, place, times=3):
    (call, expected), rng = CALLS[name], random.Random(name)

    def state():
        return ctx.prec, mpmath.mp.prec, mpmath.iv.prec, len(graph._nodes), dict(contextvars.copy_context())

    call()
    before, stops = state(), []
    for _ in range(times):
        count, _ = interrupted(call, 0, lambda file: place in file)
        stops.append(
            interrupted(call, rng.randint(1, count), lambda file: place in file)[1]
        )  # kept, as a shell does
        assert state() == before
        with ThreadPoolExecutor(1) as other:
            assert other.submit(is_free, work._ARB_LOCK).result()
        assert call() == pytest.approx(expected, rel=1e-7)
    assert any(stops)
