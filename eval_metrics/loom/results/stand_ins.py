"""Take out the stand-ins that Loom's runner writes for what it did not measure."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from eval_metrics.columns.columns import Columns
from eval_metrics.errors import counted, listed
from eval_metrics.files.documents import json_or_none
from eval_metrics.loom.schema import NOTED_CONTEXTS, NOTES, PROBE_FIELDS
from eval_metrics.notices import Notice
from eval_metrics.runs.source import Source

_STAND_IN_SOURCES = ("absent", "fallback_passed", "malformed")
_TOKENS = ("model_input_tokens", "model_output_tokens")


def without_stand_ins(sources: list[Source]) -> tuple[list[Source], list[Notice]]:
    """The sources, with the two contexts in the probes' notes added as columns."""
    stand_ins: Counter[str] = Counter()
    bad_notes: list[str] = []
    sources = [
        _apply_notes(source, stand_ins, bad_notes) if NOTES in source.built.columns else source
        for source in sources
    ]
    return sources, _notices(+stand_ins, bad_notes)


def _apply_notes(source: Source, stand_ins: Counter[str], bad_notes: list[str]) -> Source:
    columns = dict(source.built.columns)
    texts = Columns(columns).text(NOTES)
    del columns[NOTES]
    notes: list[Any] = [{} if text in ("", "null") else json_or_none(text) for text in texts.labels]
    # Without its notes, a probe cannot be told from a stand-in.
    is_bad = np.array([not isinstance(each, dict) for each in notes])[texts.values]
    bad_notes += source.ids.take(is_bad).tolist()

    is_stand_in = {}
    for name in PROBE_FIELDS.keys() & columns.keys():
        origins = (_label(each, name.removeprefix("probe_"), "source") for each in notes)
        by_label = np.array([origin in _STAND_IN_SOURCES for origin in origins])
        is_stand_in[name] = is_bad | by_label[texts.values]
    if columns.keys() >= set(_TOKENS):
        zeros = [columns[name].recorded & (columns[name].values == 0) for name in _TOKENS]
        is_stand_in |= dict.fromkeys(_TOKENS, texts.recorded & zeros[0] & zeros[1])
    for name, dropped in is_stand_in.items():
        stand_ins[name] += int(np.sum(dropped & columns[name].recorded))
        columns[name] = columns[name].without(dropped)
    for name, label in NOTED_CONTEXTS.items():
        contexts = [_label(each, "wrong_context_failure_rate", label) for each in notes]
        columns[name] = texts.relabelled(contexts)
    return replace(source, built=source.built._replace(columns=columns))


def _label(notes: Any, probe: str, label: str) -> str | None:
    note = notes.get(probe) if isinstance(notes, dict) else None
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
