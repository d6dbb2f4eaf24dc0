"""Run jobs as whole processes, and check that peers print our numbers."""

import csv
import io
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[2]
FEWEST_ROUNDS, MOST_ROUNDS = 2, 9


class Cost(NamedTuple):
    """Seconds on the clock and peak megabytes of one process, with what it printed."""

    seconds: float
    megabytes: float
    output: str


def best_costs(jobs, root, seconds):
    """Each job's quickest round. The jobs take turns, so that a busy moment strikes them all."""
    rounds = []
    while len(rounds) < MOST_ROUNDS:
        rounds.append([run(job, root) for job in jobs])
        spent = sum(cost.seconds for costs in rounds for cost in costs)
        if len(rounds) >= FEWEST_ROUNDS and spent > seconds:
            break
    return dict(zip(jobs, map(min, zip(*rounds, strict=True)), strict=True))


def run(job, root):
    folder = prepared(job.input, root)
    # An installed package has its bytecode, so a checkout is allowed to keep some too.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    out, err = root / "stdout", root / "stderr"
    with out.open("w") as stdout, err.open("w") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            job.arguments, cwd=folder, env=environment, stdout=stdout, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
    if status:
        sys.exit(f"{' '.join(job.arguments)} failed:\n{err.read_text()}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    # A child's peak memory includes this process's, which therefore must not hold a large output.
    with out.open() as printed:
        return Cost(seconds, megabytes, printed.read(500_000))


def prepared(name, root):
    """The folder of an input, which is written if it is not there yet."""
    if not (root / name).exists():
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            unfinished = Path(scratch, name)
            unfinished.mkdir()
            writer = [sys.executable, "-m", "scripts.benchmarks.inputs", *name.split("-")]
            subprocess.run([*writer, unfinished], cwd=PROJECT, check=True)
            unfinished.rename(root / name)
    return root / name


def check_agreement(our_csv, their_csv, peer):
    ours, theirs = (list(csv.DictReader(io.StringIO(text))) for text in (our_csv, their_csv))
    if not theirs or len(ours) != len(theirs):
        sys.exit(f"We have {len(ours)} groups, and {peer} has {len(theirs)}.")
    for our_row, their_row in zip(ours, theirs, strict=True):
        for column, expected in their_row.items():
            if not _agree(column, our_row[column], expected):
                sys.exit(f"{column} differs: we have {our_row[column]}, and {peer} has {expected}.")


def _agree(column, ours, theirs):
    # The peers' intervals are plain normal ones, and so are not the same as ours.
    if ours == theirs or column.endswith((".ci_low", ".ci_high")):
        return True
    return math.isclose(float(ours), float(theirs), rel_tol=1e-9)
