"""The runs of harnesses' logs as typed columns."""

from collections import Counter
from dataclasses import fields, replace
from operator import attrgetter
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple

from eval_metrics.columns.builder import Builder
from eval_metrics.columns.cells import Cells
from eval_metrics.files.nested import cell_text
from eval_metrics.runs.readers.log import HarnessLog, LoggedRun
from eval_metrics.runs.source import Source

if TYPE_CHECKING:
    from eval_metrics.runs.reading import Request

_OWN = frozenset(each.name for each in fields(LoggedRun)) - {"metadata"}
# Metadata of these names would change what is counted.
_RESERVED = _OWN | {"system", "workload_id", "dry_run"}


class NamedLog(NamedTuple):
    """A log, the name of its system, and the namespace of its ids."""

    log: HarnessLog
    system: str
    namespace: str | None


def log_sources(logs: list[NamedLog], request: "Request") -> list[Source]:
    """One source for the logs that give their outcomes in the same way."""
    _number_trials(logs)
    alike: dict[tuple[str | None, str | None], list[NamedLog]] = {}
    for each in logs:
        alike.setdefault((each.namespace, _outcome_of(each.log)), []).append(each)
    return [_source(own, outcome, request) for (_, outcome), own in alike.items()]


def _outcome_of(log: HarnessLog) -> str | None:
    if any(run.passed is not None for run in log.runs):
        return "passed"
    is_scored = all(run.score is not None or run.errored for run in log.runs)
    return "score" if is_scored else None


def _number_trials(logs: list[NamedLog]) -> None:
    """Gives each trial of a task a number of its own within its system, and each run an id."""
    systems: dict[str, list[LoggedRun]] = {}
    for each in logs:
        systems.setdefault(each.system, []).extend(each.log.runs)
    for system, runs in systems.items():
        numbered = {(r.dataset, r.task_id, r.trial) for r in runs if r.trial is not None}
        if len(numbered) < len(runs):
            counts, by_id = Counter[tuple[str | None, str]](), dict[object, int]()
            for run in runs:
                if (key := run.run_id or id(run)) not in by_id:
                    counts[run.dataset, run.task_id] += 1
                    by_id[key] = counts[run.dataset, run.task_id]
                run.trial = by_id[key]
        for run in runs:
            if not run.run_id:
                task = f"{run.dataset}/{run.task_id}" if run.dataset else run.task_id
                run.run_id = f"{system}/{task}/{run.trial}"


def _source(logs: list[NamedLog], outcome: str | None, request: "Request") -> Source:
    schema = request.needs.schema
    types = request.needs.columns()
    if outcome != "passed":
        types["score"] = schema.type_of("score")
    builder, offered = Builder(types, keep_unreadable=True, absent=b""), set[str]()
    for file, (log, system, _) in enumerate(logs):
        columns = {name: list(map(attrgetter(name), log.runs)) for name in _OWN}
        values = {name: each for name, each in columns.items() if each.count(None) < len(each)}
        values[outcome or "score"] = columns[outcome or "score"]
        values["system"] = [system] * len(log.runs)
        labels = [run.metadata or {} for run in log.runs]
        keys = {key for key, value in log.metadata.items() if value is not None}.union(*labels)
        # A second name for a result would get past the filters' refusal of it.
        key_of = {f"metadata.{key}": key for key in keys - schema.results}
        key_of |= {key: key for key in keys - _RESERVED - set(schema.outcomes)}
        offered.update(values, key_of)
        key_of |= {name: key_of[key] for name, key in request.columns.items() if key in key_of}
        for name in (types.keys() & key_of) - {"system", "run_id"}:
            key, shared = key_of[name], log.metadata.get(key_of[name])
            values[name] = [each.get(key, shared) for each in labels]
        builder.add(file, {name: _cells(values[name]) for name in types.keys() & values})
    paths = [each.log.path for each in logs]
    source = Source(builder.build(), paths, offered=frozenset(offered), namespace=logs[0].namespace)
    return replace(source, is_unscored=outcome is None)


def _cells(values: list[Any]) -> Cells:
    kinds = set(map(type, values)) - {NoneType}
    if kinds == {str}:
        return Cells.of_texts([value.strip() if value else "" for value in values])
    if len(kinds) > 1:  # True and 1 would be one key
        return Cells.of_texts([cell_text(value) or "" for value in values])
    texts = {value: cell_text(value) or "" for value in set(values)}
    return Cells.of_texts(list(map(texts.__getitem__, values)))
