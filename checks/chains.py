"""Check seeded chains of a law, a measure and up to three further steps against the numbers put in first.

Then check a tenth as many nested constructions against simulation from SciPy's laws.

Usage: chains.py [FIRST_SEED [LAST_SEED]] [--refusals] [--constructions]
"""

import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support import chains, constructed
from tests.support.chains import SOUND

MOST_SECONDS = 60


def _give_up(*_):
    raise KeyboardInterrupt(f"no answer in {MOST_SECONDS} s")  # which nothing on the way catches


def check(name, run, first, last, shows_refusals):
    signal.signal(signal.SIGVTALRM, _give_up)
    counts, slowest = Counter(), 0
    for seed in range(first, last):
        start = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        try:
            text, verdicts = run(seed)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise
            counts["crashed"] += 1
            print(f"CRASH, seed {seed}: {traceback.format_exc(limit=-14)}", flush=True)
            continue
        seconds = time.process_time() - start
        slowest = max(slowest, seconds)
        if seconds > 10:
            print(f"slow, seed {seed}: {text}: {seconds:.0f} s", flush=True)
        for point, verdict in verdicts:
            counts[verdict if verdict in SOUND else "wrong"] += 1
            if verdict not in SOUND or (shows_refusals and verdict == "refused"):
                print(
                    f"{'WRONG, ' * (verdict not in SOUND)}seed {seed}: {text} at {point}: {verdict}",
                    flush=True,
                )
    totals = ", ".join(f"{counts[kind]} {kind}" for kind in (*SOUND, "wrong", "crashed"))
    print(f"{last - first} {name}: {totals}; slowest {slowest:.0f} s")
    return 1 if counts["wrong"] or counts["crashed"] else 0


def main(first=0, last=5000, options=()):
    shows_refusals = "--refusals" in options
    if "--constructions" in options:
        return check("nested constructions", constructed.run, first, last, shows_refusals)
    status = check("chains, each at two points", chains.run, first, last, shows_refusals)
    return check("nested constructions", constructed.run, first // 10, last // 10, shows_refusals) or status


if __name__ == "__main__":
    sys.exit(main(*(int(each) for each in sys.argv[1:] if each.isdigit()), options=sys.argv[1:]))
