"""CPU seconds of `rocsym derive --data` on a million rows, beside pandas and scikit-learn, start-up included."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

RIVAL = (
    "import sys, pandas; from sklearn.metrics import roc_auc_score; "
    "table = pandas.read_csv(sys.argv[1]); roc_auc_score(table.label, table.score)"
)


def seconds(*arguments):
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 2, 10**6)
    table = pd.DataFrame({"label": labels, "score": generator.normal(labels - 0.5)})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        for name, scores in {"17 digits": table, "3 decimals": table.round(3)}.items():
            scores.to_csv(path, index=False)
            ours, theirs = seconds("-m", "rocsym", "derive", "--data", path), seconds("-c", RIVAL, path)
            print(f"{name:<12}rocsym {ours:.1f} s, read_csv and roc_auc_score {theirs:.1f} s")
