"""Read run files, without the stand-ins that Loom's runner writes for what it did not measure."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from eval_metrics.columns.builder import Builder
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.types import TEXT, Type
from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.documents import json_or_none
from eval_metrics.files.tables import Table, read_batches
from eval_metrics.files.values import read_count
from eval_metrics.loom.schema import OUTCOME, PROBE_FIELDS
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.merge import Source

NOTES = "probe_notes_json"
# The columns that we add, for the two contexts in the notes, and the label of each there.
NOTED_CONTEXTS = {f"{NOTES}.selected": "selected", f"{NOTES}.ground_truth": "ground_truth"}

_STAND_IN_SOURCES = ("absent", "fallback_passed")
_TOKENS = ("model_input_tokens", "model_output_tokens")


class RunFiles(NamedTuple):
    """One source for all the files that have the same columns."""

    sources: list[Source]
    notices: list[Notice]


def read_run_files(
    paths: list[Path],
    types: Mapping[str, Type],
    digests: Digests | None,
    advance: Callable[[float], None],
) -> RunFiles:
    by_header: dict[frozenset[str], tuple[Builder, list[int]]] = {}
    stand_ins: Counter[str] = Counter()
    bad_notes: list[str] = []
    for file, table in _batches(paths, advance):
        _require_ids(table)
        if digests:
            digests.add_rows(table)
        if NOTES in table.columns:
            stand_ins.update(_apply_notes(table, bad_notes))
        header = frozenset(table.columns)
        if header not in by_header:
            known = {name: types.get(name, TEXT) for name in sorted(header)}
            by_header[header] = Builder(known, keep_unreadable=True), []
        builder, lines = by_header[header]
        builder.add(file, {name: _cells(table, name, types.get(name, TEXT)) for name in header})
        lines += table.lines
    sources = [Source(builder.build(), paths, lines) for builder, lines in by_header.values()]
    return RunFiles(sources, _notices(stand_ins, bad_notes))


def _batches(paths: list[Path], advance: Callable[[float], None]) -> Iterator[tuple[int, Table]]:
    for file, path in enumerate(paths):
        yield from ((file, batch) for batch in read_batches(path, ["run_id"]))
        advance(1)


def _cells(table: Table, name: str, kind: Type) -> Cells:
    if not kind.is_fractional:
        return Cells.of_texts(table.columns[name])
    return Cells.of_texts(table.number_cells(name, usually_whole=name == "duration_ms"))


def _require_ids(table: Table) -> None:
    outcomes = [table.columns[name] for name in (OUTCOME, "passed") if name in table.columns]
    for row, run_id in enumerate(table.columns["run_id"]):
        if not run_id and any(cells[row] for cells in outcomes):
            raise InputError(
                f"{table.path}, line {table.lines[row]}: has an outcome but no run_id. "
                "Give the run its id, or remove the row."
            )


def _apply_notes(table: Table, bad_notes: list[str]) -> Iterable[str]:
    """Blank each stand-in and yield its field; add the noted contexts as columns."""
    columns = table.columns
    probes = [name for name in PROBE_FIELDS if name in columns]
    contexts: dict[str, list[str | None]] = {name: [] for name in NOTED_CONTEXTS}
    for row, text in enumerate(columns.pop(NOTES)):
        notes = json_or_none(text) if text and text != "null" else {}
        if isinstance(notes, dict):
            blanked = [
                name
                for name in probes
                if _label(notes, name.removeprefix("probe_"), "source") in _STAND_IN_SOURCES
            ]
        else:  # without its notes, a probe cannot be told from a stand-in
            bad_notes.append(columns["run_id"][row] or "")
            notes, blanked = {}, list(probes)
        tokens = [read_count(columns[name][row] or "") for name in _TOKENS if name in columns]
        if text is not None and tokens == [0, 0]:
            blanked += _TOKENS
        for name in blanked:
            if columns[name][row]:
                yield name
            columns[name][row] = None
        for name, label in NOTED_CONTEXTS.items():
            contexts[name].append(_label(notes, "wrong_context_failure_rate", label))
    columns.update(contexts)


def _label(notes: dict[str, Any], probe: str, label: str) -> str | None:
    note = notes.get(probe)
    value = note.get(label) if isinstance(note, dict) else None
    return value if isinstance(value, str) else None


def _notices(stand_ins: Counter[str], bad_notes: list[str]) -> list[Notice]:
    notices = []
    if stand_ins:
        fields = ", ".join(f"{name} ({times:,})" for name, times in sorted(stand_ins.items()))
        message = f"The runner's stand-in values are not taken as measurements: {fields}."
        notices.append(Notice("runs.stand_in", message))
    if bad_notes:
        message = (
            f"{NOTES} is not a JSON object in {counted(len(bad_notes), 'run')} "
            f"({listed(sorted(bad_notes))}), so their probes are not used."
        )
        notices.append(Notice("runs.unreadable_notes", message))
    return notices
