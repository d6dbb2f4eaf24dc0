"""What a row of the benchmark is made of."""

import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Job(NamedTuple):
    """A process, and the input in whose folder it runs, named as SHAPE-SIZE."""

    input: str
    arguments: tuple[str, ...]


class Baseline(NamedTuple):
    """A job to compare with, and the targets for our ratios. A peer prints numbers that we do."""

    name: str
    job: Job
    time_target: float | None = None
    memory_target: float | None = None
    is_peer: bool = False


class Case(NamedTuple):
    """One piece of work, through the command and, if `call` is given, through Python."""

    work: str
    command: Job
    baselines: list[Baseline]
    call: str | None = None

    @property
    def from_python(self):
        code = f"import eval_metrics; print(eval_metrics.{self.call}.to_csv(), end='')"
        return python(self.command.input, "-c", code) if self.call else None


def python(folder, *arguments):
    return Job(folder, (sys.executable, *arguments))


def ours(folder, words):
    return python(folder, "-m", "eval_metrics", *words.split())


def script(folder, name, *arguments):
    return python(folder, str(HERE / name), *arguments)
