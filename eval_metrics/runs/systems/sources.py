"""Put the systems' names into the sources, and keep the same ids of two systems apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from eval_metrics.columns.builder import Built
from eval_metrics.notices import Notice
from eval_metrics.runs.log_columns import NamedLog, log_sources
from eval_metrics.runs.logs import HarnessLogs
from eval_metrics.runs.outcomes import outcome_fields
from eval_metrics.runs.scanning import Found
from eval_metrics.runs.source import Source
from eval_metrics.runs.systems.annotations import place_annotations
from eval_metrics.runs.systems.naming import name_systems
from eval_metrics.runs.systems.parts import RunsPart, sharing
from eval_metrics.runs.systems.tables import add_keys, divide, in_namespaces

if TYPE_CHECKING:
    from eval_metrics.runs.reading import Request


def with_systems(
    sources: list[Source],
    files: Sequence[Found],
    logs: HarnessLogs,
    task_fields: Sequence[str],
    request: "Request",
) -> tuple[list[Source], list[Notice]]:
    """The sources of the tables in `files` and of the logs, each with a `system`."""
    schema = request.needs.schema
    is_lone = len(files) + len(logs.parts) == 1
    if is_lone:  # nothing has to be held against it
        outcomes = [
            [n for n in (*schema.outcomes, "score") if n in s.built.columns] for s in sources
        ]
    else:
        outcomes = outcome_fields(sources, schema)
    if not schema.type_of("system").is_text:  # the user's own field of that name
        outcomes = [[] for _ in sources]
    pairs = list(zip(sources, outcomes, strict=True))
    tables = [divide(source, files) for source, names in pairs if names]
    annotations = [source for source, names in pairs if not names]
    parts = [*(part for table in tables for part in table.parts), *logs.parts]
    if not is_lone:
        logs.add_keys()
        for table, names in zip(tables, filter(None, outcomes), strict=True):
            add_keys(table, names, task_fields)
    system_of, notices = name_systems(parts)
    # One table may well repeat an id, and is refused for it elsewhere.
    collide = any(a.path != b.path or a.name != b.name or a.kind for a, b in sharing(parts, "ids"))
    collide |= any(files[at].name for each in annotations for at in set(each.built.file.tolist()))
    space_of: Mapping[RunsPart, str | None] = system_of if collide else dict.fromkeys(parts)
    has_own = any(part.name or part.system or part.kind for part in parts)
    is_annotated = not has_own and any("system" in each.built.columns for each in annotations)

    named: list[Source] = []
    for table in tables:
        spaces = [space_of[part] for part in table.parts]
        for source in in_namespaces(table.named(system_of), table.part_of_row, spaces):
            named += _yielding_system(source) if is_annotated and source.has_ids else [source]
    annotations = [_without_system(source) if has_own else source for source in annotations]
    if collide:
        annotations, shared = place_annotations(annotations, files, system_of)
        notices += shared
    named_logs = [NamedLog(log, system_of[p], space_of[p]) for p, log in logs.parts.items()]
    return [*named, *annotations, *log_sources(named_logs, request)], notices


def _without_system(source: Source) -> Source:
    columns = {name: column for name, column in source.built.columns.items() if name != "system"}
    return replace(source, built=source.built._replace(columns=columns))


def _yielding_system(source: Source) -> list[Source]:
    """A file's name stands for the system only where no annotation names one."""
    columns = {name: source.built.columns[name] for name in ("run_id", "system")}
    default = replace(source, built=Built(columns, source.built.file, {}), fills_in=True)
    return [_without_system(source), default]
