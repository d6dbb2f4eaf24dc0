"""Loom's own inputs: its results, the observer's databases, the labels and the benchmarks."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.pack import Pending, Supplement
from eval_metrics.errors import InputError
from eval_metrics.files.paths import as_paths, reading, reraise
from eval_metrics.loom.campaign import Tables
from eval_metrics.loom.labels import CONTEXT_FIELDS, LABEL_FACTS, LABEL_FIELDS, TASK_FIELDS
from eval_metrics.loom.metrics.telemetry import ReadsTelemetry
from eval_metrics.loom.observer.files import DatabaseFile, find_databases
from eval_metrics.loom.reading import read_campaign
from eval_metrics.loom.results.folder import ResultFiles
from eval_metrics.loom.schema import NOTES
from eval_metrics.runs.inputs import each_once, is_listed
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.reading import Request
from eval_metrics.runs.source import Source


@dataclass(frozen=True)
class LoomFiles(Supplement):
    """The files of `--observer-db`, `--labels` and `--bench`, and Loom's own among `--runs`.

    `results` has the last of these under the NAME of NAME=PATH, or else under None.
    """

    results: dict[str | None, ResultFiles]
    databases: list[DatabaseFile]
    label_files: list[Path]
    bench_files: list[Path]

    @classmethod
    def find(cls, options: Mapping[str, Any], claimed: Mapping[Path, str | None]) -> "LoomFiles":
        results = {
            system: ResultFiles.of(path for path in claimed if claimed[path] == system)
            for system in sorted(set(claimed.values()), key=str)
        }
        named, folders = (as_paths(options.get(name)) for name in ("observer_db", "labels"))
        databases = find_databases(named, results)
        runs = options.get("runs")
        if named and not databases and (runs is None or (isinstance(runs, list) and not runs)):
            raise InputError(f"{named[0]}: holds no *.db file. Name the folder that does.")
        return cls(
            results,
            databases,
            list(each_once(path for folder in folders for path in _label_files(folder))),
            list(each_once(as_paths(options.get("bench")))),
        )

    def paths(self) -> list[Path]:
        databases = (path for file in self.databases for path in file.with_sidecars())
        return [*databases, *self._tables(), *self.label_files, *self.bench_files]

    def evidence_files(self) -> list[Path]:
        return [*(file.path for file in self.databases), *self._tables(), *self.bench_files]

    def _tables(self) -> list[Path]:
        return [path for files in self.results.values() for path in files.tables()]

    def add_needs(self, needs: Needs, metrics: Sequence[Metric]) -> None:
        needs.fields.add(NOTES)
        if any(self.results):
            needs.fields.add("system")
        if self.label_files and not needs.wanted.isdisjoint([*LABEL_FACTS, *CONTEXT_FIELDS]):
            needs.fields.update(TASK_FIELDS)
        if self.label_files and not needs.wanted.isdisjoint(LABEL_FACTS):
            needs.fields.update(LABEL_FIELDS)

    def read(self, sources: list[Source], metrics: Sequence[Metric], request: Request) -> Pending:
        return read_campaign(self, _tables_of(metrics), sources, request)


def _tables_of(metrics: Sequence[Metric]) -> Tables:
    tables: dict[str, set[str]] = {}
    for metric in metrics:
        if isinstance(basis := metric.basis, ReadsTelemetry):
            for table, columns in basis.all_tables.items():
                tables.setdefault(table, set()).update(columns)
    return tables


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
