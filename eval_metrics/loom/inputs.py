"""Loom's own inputs: the observer's databases, the labels and the benchmarks."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.pack import Pending, Supplement
from eval_metrics.errors import InputError
from eval_metrics.files.paths import Paths, as_paths, reading, reraise
from eval_metrics.loom import runner
from eval_metrics.loom.campaign import Tables, read_campaign
from eval_metrics.loom.labels import LABEL_FACTS, LABEL_FIELDS
from eval_metrics.loom.metrics.bases import ReadsTelemetry
from eval_metrics.loom.observer.opener import SIDECARS
from eval_metrics.runs.inputs import each_once, expand, is_listed
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.reading import Request
from eval_metrics.runs.source import Source


@dataclass(frozen=True)
class LoomFiles(Supplement):
    """The files that `--observer-db`, `--labels` and `--bench` name, each once.

    `databases` has the names of each without `.db`, since one of them may be a run's.
    """

    databases: dict[Path, frozenset[str]]
    label_files: list[Path]
    bench_files: list[Path]

    @classmethod
    def find(
        cls, observer_db: Paths | None, labels: Paths | None, bench: Paths | None
    ) -> "LoomFiles":
        databases = each_once(expand(as_paths(observer_db), (".db",)))
        return cls(
            {_with_its_wal(names): _stems(names) for names in databases.values()},
            list(each_once(path for folder in as_paths(labels) for path in _label_files(folder))),
            list(each_once(as_paths(bench))),
        )

    def paths(self) -> list[Path]:
        sidecars = [
            Path(os.path.realpath(path) + suffix) for path in self.databases for suffix in SIDECARS
        ]
        return [*self.databases, *sidecars, *self.label_files, *self.bench_files]

    def evidence_files(self) -> list[Path]:
        return list(self.databases)

    def add_needs(self, needs: Needs, metrics: Sequence[Metric]) -> None:
        if self.label_files and not needs.wanted.isdisjoint(LABEL_FACTS):
            needs.fields.update(LABEL_FIELDS)

    def read(self, sources: list[Source], metrics: Sequence[Metric], request: Request) -> Pending:
        sources, notices = runner.without_stand_ins(sources)
        pending = read_campaign(self, _tables_of(metrics), sources, request)
        return pending._replace(notices=pending.notices + notices)


def _tables_of(metrics: Sequence[Metric]) -> Tables:
    tables: dict[str, set[str]] = {}
    for metric in metrics:
        if isinstance(metric.basis, ReadsTelemetry):
            for table, columns in metric.basis.all_tables.items():
                tables.setdefault(table, set()).update(columns)
    return tables


def _stems(names: list[Path]) -> frozenset[str]:
    resolved = [path.resolve() for path in names if path.is_symlink()]
    return frozenset(path.stem for path in names + resolved if path.suffix.lower() == ".db")


def _with_its_wal(names: list[Path]) -> Path:
    """Of several hard links, only the one that the writer used has the WAL beside it."""
    if len(names) == 1:
        return names[0]
    wals = {path: Path(f"{path.resolve()}-wal") for path in names}
    return max(names, key=lambda path: wals[path].stat().st_size if wals[path].exists() else 0)


def _label_files(folder: Path) -> list[Path]:
    with reading(folder):
        found = [
            Path(parent, name)
            for parent, _, names in os.walk(folder, onerror=reraise)
            for name in names
            if is_listed(name, (".labels.json",))
        ]
    if not found:
        raise InputError(f"{folder}: holds no *.labels.json file. Name the folder that does.")
    return found
