"""The time to import rocsym, as a ratio to `import sympy`, each in fresh processes taken in turn.

The package loads on the first use of a name, so one formula is timed too. Times are CPU times, with
bytecode cached as it is after an installation.
"""

import os
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 9
MOST_RATIO = 1.3
FORMULA = "import rocsym as rs, sympy; rs.auc(rs.roc(rs.Normal(0, 1), rs.Normal(sympy.Symbol('m'), 1))).expr"
STATEMENTS = {"import sympy": "import sympy", "import rocsym": "import rocsym", "with one formula": FORMULA}


def seconds(statement: str, cache: str) -> float:
    code = f"import time; start = time.process_time(); {statement}; print(time.process_time() - start)"
    env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    return float(
        subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        rounds = [[seconds(code, cache) for code in STATEMENTS.values()] for _ in range(ROUNDS + 1)][1:]
    peer, plain, used = (statistics.median(column) for column in zip(*rounds, strict=True))
    for statement, time in zip(STATEMENTS, (peer, plain, used), strict=True):
        print(f"{statement:<28}{1000 * time:7.1f} ms{time / peer:7.2f} times import sympy")
    if plain > MOST_RATIO * peer:
        raise SystemExit(f"import rocsym takes more than {MOST_RATIO} times import sympy")


if __name__ == "__main__":
    main()
