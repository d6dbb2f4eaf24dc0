"""Simulate the coverage, width and false positives of each method, as Markdown tables.

    python scripts/simulate.py [--repeats N] [PART ...]

It exits with 1 if a method misses the figure that docs/statistics.md promises for it.
"""

import argparse
import sys

from simulation import decisions, fixed_tasks, sampled_tasks
from simulation.promises import FULL_REPEATS, Promises

PARTS = {"sampled": sampled_tasks, "decisions": decisions, "fixed": fixed_tasks}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--repeats", "--trials", type=int, default=FULL_REPEATS)
    arguments = parser.parse_args()
    promises = Promises(arguments.repeats)
    for name in arguments.parts or PARTS:
        PARTS[name].simulate(promises)
    if promises.missed:
        sys.exit("\n".join(["Short of the promise:", *promises.missed]))
