"""Time and memory of exact sample curves, side by side with scikit-learn. Exits with 1 if a target is missed."""

import math
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import mpmath
import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

import rocsym as rs

SIZE = 1_000_000
MOST_RATIO = 3
MOST_MEGABYTES = 500
MOST_EXCESS_GROWTH = 2


def seconds(call: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(call: Callable[[], object]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def data(size: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    labels = (random.random(size) < 0.3).astype(int)
    return labels, random.normal(size=size) + labels


def exact_auc(labels: object, scores: object, weights: object = None) -> float:
    return float(rs.auc(rs.roc_from_scores(labels, scores, weights=weights)))


def as_float(measure: Callable[[], rs.Result]) -> float:
    return float(measure())


def compare_areas() -> bool:
    labels, scores = data(SIZE)
    random, met = np.random.default_rng(1), True
    inputs = {
        "distinct scores": (labels, scores, None),
        "scores to 2 decimals": (labels, scores.round(2), None),
        "Python lists": (labels.tolist(), scores.tolist(), None),
        "whole weights": (labels, scores, random.integers(1, 10, SIZE)),
        "weights to 3 decimals": (labels, scores, random.random(SIZE).round(3)),
        "weights of 17 digits": (labels, scores, random.random(SIZE)),
        "float32 weights": (labels, scores, (1000 * random.random(SIZE)).astype(np.float32)),
        "weights over 100 decades": (labels, scores, 10 ** random.uniform(-50, 50, SIZE)),
    }
    print(f"{'roc_from_scores and auc':<26}{'rocsym':>8}{'sklearn':>9}{'ratio':>7}{'MB':>6}")
    for name, (y, x, weights) in inputs.items():
        ours, theirs = partial(exact_auc, y, x, weights), partial(roc_auc_score, y, x, sample_weight=weights)
        assert math.isclose(ours(), theirs(), rel_tol=1e-9)
        own, peer, peak = seconds(ours), seconds(theirs), megabytes(ours)
        print(f"{name:<26}{own:>7.2f}s{peer:>8.2f}s{own / peer:>7.2f}{peak:>6.0f}")
        met &= peak <= MOST_MEGABYTES and own <= MOST_RATIO * peer
    return met


def compare_growth() -> bool:
    small, large = SIZE // 4, 4 * SIZE
    growth = seconds(partial(exact_auc, *data(large))) / seconds(partial(exact_auc, *data(small)))
    expected = large * math.log(large) / (small * math.log(small))
    print(
        f"\nFrom {small:,} to {large:,} scores, time grows {growth:.1f}-fold; n log n grows {expected:.1f}-fold\n"
    )
    return growth <= MOST_EXCESS_GROWTH * expected


def time_measures() -> bool:
    labels, scores = data(SIZE)
    curve, unit = rs.roc_from_scores(labels, scores), seconds(partial(roc_auc_score, labels, scores))
    assert math.isclose(
        float(rs.average_precision(curve)), average_precision_score(labels, scores), rel_tol=1e-9
    )
    measures = {
        "partial auc": lambda: rs.auc(curve, fpr=(0, 0.1)),
        "best_threshold": lambda: rs.best_threshold(curve),
        "equal_error_rate": lambda: rs.equal_error_rate(curve),
        "average_precision": lambda: rs.average_precision(curve),
        "auc_variance": lambda: rs.auc_variance(curve, 100, 100),
        "auc of lr_roc": lambda: rs.auc(rs.lr_roc(curve)),
        "dinegentropy": lambda: rs.dinegentropy(curve),
        "gini of lorenz_curve": lambda: rs.gini(rs.lorenz_curve(rs.Sample(np.exp(scores)))),
    }
    print("Other measures, as a multiple of the time of roc_auc_score")
    ratios = {name: seconds(partial(as_float, measure)) / unit for name, measure in measures.items()}
    for name, ratio in ratios.items():
        print(f"{name:<26}{ratio:>7.2f}")
    return max(ratios.values()) <= MOST_RATIO


def time_delong() -> bool:
    labels, scores = data(SIZE)
    other, unit = np.random.default_rng(3).normal(scores), seconds(partial(roc_auc_score, labels, scores))
    calls = {
        "delong_variance": lambda: rs.delong_variance(rs.roc_from_scores(labels, scores)),
        "delong_test": lambda: rs.delong_test(labels, scores, other).p_value,
    }
    ratios = {name: seconds(partial(as_float, call)) / unit for name, call in calls.items()}
    for name, ratio in ratios.items():
        print(f"{name:<26}{ratio:>7.2f}")
    return max(ratios.values()) <= 2


def time_against_a_law() -> None:
    scores = np.random.default_rng(2).normal(1, 1, SIZE // 10)
    peers = {
        "auc, over a sum of mpmath.ncdf": (
            rs.auc,
            lambda: mpmath.fsum(map(mpmath.ncdf, scores)) / len(scores),
        ),
        "youden, over scipy's ks_1samp": (
            rs.youden,
            lambda: stats.ks_1samp(scores, stats.norm.cdf, alternative="less")[0],
        ),
    }
    print(f"\nA normal law against {len(scores):,} scores")
    for name, (measure, peer) in peers.items():

        def ours(measure: Callable[[rs.Curve], rs.Result] = measure) -> float:
            return float(measure(rs.roc(rs.Normal(0, 1), rs.Sample(scores))))

        # Once only, since a repeat would find SymPy's cache filled.
        own, theirs = seconds(ours, 1), seconds(peer, 1)
        assert math.isclose(ours(), peer(), rel_tol=1e-9)
        print(f"{name:<33}{own / theirs:>7.2f}")


if __name__ == "__main__":
    targets_met = compare_areas() & compare_growth() & time_measures() & time_delong()
    time_against_a_law()
    sys.exit(0 if targets_met else "a target was missed")
