"""What a reader of a harness's files is, and what it yields."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.notices import Notice

if TYPE_CHECKING:
    from eval_metrics.runs.readers.outline import Outline

# Longer text is a prompt, a patch or an answer, and not a label to group by.
MAX_LABEL_LENGTH = 200
_MAX_LABEL_DEPTH = 3

# Keys of a log's metadata. The first names the scorer that gave `score`, and the second is "lower"
# where a lower one is better. The third tells a system whose name is only its place in a list.
SCORE_NAME, SCORE_DIRECTION, SYSTEM_DIGEST = "score_name", "score_direction", "system_digest"


@dataclass(slots=True)
class LoggedRun:
    """One trial of one task, in the fields that every harness shares. None is no value.

    `errored` is true where a crash left no verdict. `passed` stays None where the harness gives
    only scores. `run_id` is the harness's own id, if it has one that no other trial shares.
    `metadata` gives further fields, by names in lower case.
    """

    task_id: str
    run_id: str | None = None
    dataset: str | None = None
    trial: int | None = None
    passed: bool | None = None
    score: float | None = None
    errored: bool = False
    cost_usd: float | None = None
    model_input_tokens: float | None = None
    model_output_tokens: float | None = None
    duration_ms: float | None = None
    start_time: str | None = None
    end_time: str | None = None
    metadata: Mapping[str, Any] | None = None


@dataclass
class HarnessLog:
    """The runs of one system in one evaluation.

    `path` is the file or folder that stands for it, and `files` are all that were read for it.
    `system` is given only where the log names it reliably. Logs in one folder that have the same
    `setup` are repeats of one evaluation, unless it is None. `metadata` holds for every run.
    `scores` are the names that `--score` can choose from; a log that lacks the chosen one has no
    runs, and says so in `lacks_score`.
    """

    path: Path
    files: list[Path]
    runs: list[LoggedRun] = field(default_factory=list)
    system: str | None = None
    setup: Hashable = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    scores: Sequence[str] = ()
    lacks_score: bool = False
    notices: list[Notice] = field(default_factory=list)


class UnusableLogError(InputError):
    """A log is damaged, or holds nothing to measure. Others in its folder can still be read."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.path = path


Logs = Iterable[HarnessLog | UnusableLogError]


class Reader(NamedTuple):
    """How to tell one harness's files, and how to read them.

    `read(paths, score)` gets all of its files at once, so that it can count each trial once, and
    the name that `--score` gave. It yields the error of an unusable log, and goes on.
    `beside` lists the other files that it reads when given this one. `fills_folder` says of a
    known file whether all else in its folder is that trial's own output.
    """

    knows: Callable[["Outline"], bool]
    read: Callable[[list[Path], str | None], Logs]
    beside: Callable[["Outline"], list[Path]] = lambda _: []
    fills_folder: Callable[["Outline"], bool] = lambda _: False


def each_file(
    read_one: Callable[[Path, str | None], Logs],
) -> Callable[[list[Path], str | None], Logs]:
    """The `read` of a harness whose files each stand alone."""

    def read(paths: list[Path], score: str | None) -> Iterator[HarnessLog | UnusableLogError]:
        for path in paths:
            try:
                yield from read_one(path, score)
            except UnusableLogError as error:
                yield error

    return read


def measured(amount: float | None) -> float | None:
    """A cost, for which harnesses write 0 when they did not measure it."""
    return amount or None


def measured_tokens(read: float | None, written: float | None) -> tuple[float | None, float | None]:
    """Input and output tokens. A call that was measured has used some of at least one kind."""
    return (read, written) if read or written else (None, None)


def labels_in(metadata: Mapping[str, Any] | None, prefix: str = "") -> dict[str, Any]:
    """The part of a user's metadata that can label a run: numbers, booleans and short text.

    Each has its dotted name in lower case, as a table's columns do.
    """
    labels: dict[str, Any] = {}
    for key, value in (metadata or {}).items():
        if isinstance(value, str):
            if len(value) <= MAX_LABEL_LENGTH:
                labels[prefix + key.lower()] = value
        elif isinstance(value, dict):
            if prefix.count(".") < _MAX_LABEL_DEPTH:
                labels |= labels_in(value, f"{prefix}{key.lower()}.")
        elif not isinstance(value, list):
            labels[prefix + key.lower()] = value
    return labels


def setup_of(*settings: object) -> int:
    """What stands for these settings in a log's `setup`. They may hold secrets, so none is kept."""
    return hash(json.dumps(settings, sort_keys=True))


def folder_above(folder: Path) -> Path:
    """The parent of a folder, also of one that is named as `.` or `..`."""
    return folder / ".." if folder.name in ("", "..") else folder.parent
