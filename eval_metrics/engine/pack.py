"""A pack: all that the engine has to know about one kind of evaluation."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Cause
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.reading import Request
from eval_metrics.runs.runs import Runs
from eval_metrics.runs.source import Source


class Pending(NamedTuple):
    """A supplement that has been read, and waits for the runs to be merged.

    `sources` takes the place of those that it was given. `attach(runs)` then gives what the
    pack's metrics find under `Evidence.attachment`, and the notices about it.
    """

    sources: list[Source]
    notices: list[Notice]
    attach: Callable[[Runs], tuple[object, list[Notice]]]


class Demo(NamedTuple):
    """Synthetic files, by their paths in the demo's folder.

    `inputs` has, for each input option, the paths among them that the demo's report is made from.
    """

    files: Mapping[str, bytes] = {}
    inputs: Mapping[str, Sequence[str]] = {}


class Supplement(ABC):
    """The files of a pack's own kind, such as telemetry, that stand beside the run files."""

    @abstractmethod
    def paths(self) -> list[Path]:
        """All that an output must never replace."""

    @abstractmethod
    def evidence_files(self) -> list[Path]:
        """Those that are evidence by themselves. Each is one step of progress."""

    @abstractmethod
    def add_needs(self, needs: Needs, metrics: Sequence[Metric]) -> None: ...

    @abstractmethod
    def read(self, sources: list[Source], metrics: Sequence[Metric], request: Request) -> Pending:
        """`sources` are those of the run files."""


class Pack(ABC):
    """Fields with their roles, metrics, remedies for nulls, and a default layout."""

    schema: Schema = Schema()
    metrics: Sequence[Metric] = ()
    default_set: str
    # The field that names what gets compared.
    system_field: str
    layout: Path
    # Whether its default set takes in the other packs' metrics, where they have a value.
    takes_any_metric_with_a_value = False
    # Whether a number that pools several systems gets a warning, and a gate holds each alone.
    keeps_systems_apart = False

    def sets(self) -> dict[str, list[Metric]]:
        sets: dict[str, list[Metric]] = {}
        for metric in self.metrics:
            for name in metric.sets:
                sets.setdefault(name, []).append(metric)
        return sets

    def find_metric(self, name: str) -> Metric | None:
        """A metric that is in no set, or is one of a family without end."""
        return None

    def for_trials(self, metrics: list[Metric], trials: Callable[[], int]) -> list[Metric]:
        """A set of the pack's, fitted to the most trials that all tasks have."""
        return metrics

    @abstractmethod
    def recognises(self, fields: Collection[str]) -> bool:
        """Whether runs with these columns are the pack's own data."""

    def samples_tasks(self, tasks: int) -> bool:
        """Whether so many tasks are taken to be a sample of tasks, unless the user says."""
        return True

    def claims(self, path: Path, *, named: bool = True) -> bool:
        """Whether the pack itself reads this file or folder, which was named or met in a search."""
        return False

    def supplement(
        self, options: Mapping[str, Any], claimed: Mapping[Path, str | None] = {}
    ) -> Supplement | None:
        """Find the files that the pack's own input options name, and those that it `claimed`.

        Each of those has the name that NAME=PATH gave it.
        """
        return None

    def demo(self) -> Demo:
        return Demo()

    @abstractmethod
    def field_cause(self, field: str, schema: Schema, alternatives: Sequence[str]) -> Cause:
        """The remedy for a field that is not recorded."""
