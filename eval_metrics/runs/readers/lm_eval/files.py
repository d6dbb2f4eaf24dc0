"""The files that one call of lm-eval writes, and the keys that are read from them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.runs.readers.outline import decode_as

_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
SAMPLES_NAME = re.compile(rf"samples_(?P<task>.+)_(?P<time>{_TIME})\.jsonl")
RESULTS_NAME = re.compile(rf".*_(?P<time>{_TIME})\.json")


class _DeclaredMetric(Struct):
    metric: str = ""
    aggregation: Any = None


class _Task(Struct):
    metric_list: list[_DeclaredMetric] | None = None
    num_fewshot: int | None = None


class _Count(Struct):
    effective: int | None = None


class _Settings(Struct):
    model: Any = None
    model_args: Any = None
    gen_kwargs: Any = None


class LmEvalResults(Struct):
    """A results file: each task's figures, and the settings of the call."""

    results: dict[str, dict[str, Any]] = {}
    configs: dict[str, _Task] = {}
    config: _Settings = field(default_factory=_Settings)
    counts: dict[str, _Count] = field(default={}, name="n-samples")
    group_subtasks: dict[str, list[str]] = {}
    higher_is_better: dict[str, dict[str, bool | None]] = {}
    model_name: str | None = None
    git_hash: str | None = None
    system_instruction_sha: str | None = None
    chat_template_sha: str | None = None


class LineMetrics(Struct):
    """The names of the metrics in one line of a samples file."""

    metrics: list[str] = []
    filter: str = "none"


def time_of(path: Path) -> str:
    match = SAMPLES_NAME.fullmatch(path.name) or RESULTS_NAME.fullmatch(path.name)
    return match["time"] if match else path.name


def files_of(folder: Path, time: str) -> list[Path]:
    endings = (f"_{time}.json", f"_{time}.jsonl")
    with reading(folder):
        names = sorted(os.listdir(folder))
    return [folder / name for name in names if name.endswith(endings) and name[0] != "."]


def decoded_lines(path: Path, kind: Any) -> Iterator[Any]:
    with reading(path):
        require_regular_file(path, path.stat())
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if not line.isspace():
                    yield decode_as(line, kind, path, "lm-eval", f"line {number}")
