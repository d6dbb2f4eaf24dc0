"""Read Loom's run files, and fill in what only their names and failures.jsonl know."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Column, Texts
from eval_metrics.errors import InputError, quoted
from eval_metrics.loom.results.failures import read_failures
from eval_metrics.loom.results.folder import ResultFiles
from eval_metrics.loom.results.names import Fields, RunName, run_name
from eval_metrics.loom.results.traces import marker_notices, unread_notices
from eval_metrics.notices import Notice
from eval_metrics.runs.readers.table import empty_file_notices, read_tables
from eval_metrics.runs.reading import Request
from eval_metrics.runs.source import Source

# For the id in a file's name, the different id that the run has in that file.
Aliases = Mapping[str, str]


class Results(NamedTuple):
    """What was read of one system's files. The sources that only fill in come last."""

    sources: list[Source]
    aliases: Aliases
    notices: list[Notice]


class _Mention(NamedTuple):
    """A run as a file's name or a line of failures.jsonl knows it: without an outcome."""

    fields: Fields
    path: Path
    line: int = 1


def read_results(files: ResultFiles, system: str | None, request: Request) -> Results:
    paths = [*files.run_files, *files.other_tables]
    tables = read_tables(paths, request, optional=set(paths))
    names = {path: name for path in files.run_files if (name := run_name(path))}
    for path in names.keys() & tables.others:
        raise InputError(
            f"{path}: is named as one of Loom's run files, but has no header with run_id. "
            "Restore the file, or empty it so that its run counts as errored."
        )
    sources = [_with_ids(source, names) for source in tables.sources if len(source)]
    without_ids = {s.path(row) for s in sources if not s.has_ids for row in range(len(s))}
    sources = [source for source in sources if source.has_ids]

    own_ids = _own_ids(sources, names)
    mentions = [
        _Mention(name.fields | {"run_id": run_id}, path)
        for path, name in names.items()
        for run_id in own_ids.get(path, [name.run_id])
    ]
    aliases = _aliases(names, own_ids)
    mentions += list(_failed_runs(files.failure_lists, mentions, aliases, request))
    if mentions:
        sources.append(_filling_in(mentions, request))
    if system is not None:
        sources = [of_system(source, system, request) for source in sources]
    empty = [path for path in tables.empty if path not in names and path.parent.name == "runs"]
    traces = empty_file_notices(empty) + unread_notices(without_ids, files.unread)
    traces += marker_notices(names, lambda: {i for s in sources for i in s.ids.tolist()})
    return Results(sources, aliases, tables.notices + traces)


def with_own_ids(source: Source, aliases: Aliases) -> Source:
    """The source, with each run under the id that its run file gives it."""
    if not aliases or not source.has_ids:
        return source
    ids = source.ids.relabelled([aliases.get(label, label) for label in source.ids.labels])
    return _with_column(source, "run_id", ids)


def _with_ids(source: Source, names: Mapping[Path, RunName]) -> Source:
    """A run file without the column run_id has the id in its name."""
    if source.has_ids:
        return source
    found = [names.get(source.path(row)) for row in range(len(source))]
    if not all(found):
        return source
    return _with_column(source, "run_id", Texts.of([name.run_id for name in found if name]))


def _with_column(source: Source, name: str, column: Column) -> Source:
    built = source.built._replace(columns=source.built.columns | {name: column})
    return replace(source, built=built, offered=source.offered | {name})


def of_system(source: Source, system: str, request: Request) -> Source:
    """The source, with its runs kept apart under the NAME of NAME=PATH."""
    column = request.needs.schema.type_of("system").parse(Cells.of([system] * len(source)))
    return replace(_with_column(source, "system", column), namespace=system)


def _own_ids(sources: list[Source], names: Mapping[Path, RunName]) -> dict[Path, list[str]]:
    own_ids = defaultdict(list)
    for source in sources:
        for file, run_id in zip(source.built.file.tolist(), source.ids.tolist(), strict=True):
            if run_id and source.paths[file] in names:
                own_ids[source.paths[file]].append(run_id)
    return own_ids


def _aliases(names: Mapping[Path, RunName], own_ids: Mapping[Path, list[str]]) -> Aliases:
    """A baseline chooses its own run_id, while the harness goes on calling it by another."""
    files_of = defaultdict(list)
    for path, ids in own_ids.items():
        if len(ids) == 1:
            files_of[ids[0]].append(path)
    for run_id, paths in files_of.items():
        first, *others = sorted(paths, key=lambda path: names[path].run_id)
        for path in others:
            if not names[path].run_id.startswith(names[first].run_id):  # else it is a copy
                raise InputError(
                    f"{first} and {path} are named as two runs, but both have the run_id "
                    f"{quoted(run_id)}. Give each run an id of its own, or remove one file."
                )
    return {
        names[path].run_id: run_id
        for run_id, paths in files_of.items()
        for path in paths
        if names[path].run_id not in files_of
    }


def _failed_runs(
    paths: list[Path], named: list[_Mention], aliases: Aliases, request: Request
) -> Iterator[_Mention]:
    """A failure that has lost its run file is of the experiment that runs its workload."""
    known = {mention.fields["run_id"] for mention in named}
    by_workload = defaultdict(list)
    for mention in named:
        by_workload[mention.fields["workload_id"]].append(mention.fields)
    experiment_of = {workload: _experiment(each) for workload, each in by_workload.items()}
    only_experiment = _experiment(mention.fields for mention in named)
    for path in paths:
        if request.digests:
            request.digests.add_file(path)
        for line, fields in read_failures(path):
            if aliases.get(fields["run_id"], fields["run_id"]) in known:
                continue
            workload = fields.get("workload_id", "")
            experiment = experiment_of.get(workload, only_experiment)
            if experiment:
                fields["experiment_id"] = experiment
            if experiment == "E4" and workload:
                fields["family"] = workload
            yield _Mention(fields, path, line)
        request.advance(1)


def _experiment(runs: Iterable[Fields]) -> str | None:
    """The experiment of these runs, if they are all of one."""
    experiments = {fields["experiment_id"] for fields in runs}
    return experiments.pop() if len(experiments) == 1 else None


def _filling_in(mentions: list[_Mention], request: Request) -> Source:
    """A source whose outcomes are all empty, so that a run which no other knows has errored."""
    names = frozenset({"passed"}).union(*(mention.fields for mention in mentions))
    columns = {
        name: request.needs.schema.type_of(name).parse(
            Cells.of(mention.fields.get(name) for mention in mentions)
        )
        for name in sorted(names)
    }
    built = Built(columns, np.arange(len(mentions), dtype=np.int32), {})
    paths, lines = [each.path for each in mentions], [each.line for each in mentions]
    return Source(built, paths, lines, names, fills_in=True)
