"""Which ids are runs, which of those errored, and which passed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns
from eval_metrics.errors import InputError, quoted
from eval_metrics.runs.fields import ERROR, Schema
from eval_metrics.runs.source import Source


class Outcomes(NamedTuple):
    """For each merged row: whether it is a run, whether it errored, and whether it passed.

    `passed` is not recorded for a run that has only a score, unless a verdict follows from it.
    """

    is_run: Array
    errored: Array
    passed: Column


def outcome_fields(sources: Sequence[Source], schema: Schema) -> list[list[str]]:
    """For each source, the columns that give its outcomes. One with none only annotates runs.

    A score is the outcome where there is no verdict, unless it is a score of others' runs.
    """
    verdicts = [[name for name in schema.outcomes if name in s.built.columns] for s in sources]
    judged = [source for source, names in zip(sources, verdicts, strict=True) if names]
    found = []
    for source, names in zip(sources, verdicts, strict=True):
        has_scores = "score" in source.built.columns and not schema.type_of("score").is_text
        if not names and has_scores and not any(_share_ids(source, other) for other in judged):
            names = ["score"]
        _check_words(source, names, schema)
        _check_repeats(source, names)
        found.append(names)
    return found


def _share_ids(source: Source, other: Source) -> bool:
    if source.namespace is not None or not (source.has_ids and other.has_ids):
        return False
    both = source.ids.followed_by([other.ids]).distinct().values
    own, others = both[: len(source)], both[len(source) :]
    return bool(np.isin(own[own > 0], others).any())


def _check_words(source: Source, names: list[str], schema: Schema) -> None:
    for name in names:
        for row, text in source.built.unreadable.get(name, {}).items():
            if text.strip().lower() != ERROR:
                raise InputError(
                    f"{source.place(row)}: {name} is {quoted(text)}, which is no outcome that we "
                    f"know. Write {schema.type_of(name).expected}; for a run that crashed, write "
                    f"{ERROR} or leave the cell empty."
                )


def _check_repeats(source: Source, names: list[str]) -> None:
    if not names or not source.has_ids or source.has_distinct_ids or not source.ids.has_repeats():
        return
    ids = source.ids.distinct()
    has_outcome = np.logical_or.reduce([_stated(source.built.columns[name]) for name in names])
    rows = np.flatnonzero(has_outcome & ids.filled)
    keys = source.built.file[rows].astype(np.int64) * len(ids.labels) + ids.values[rows]
    order = np.argsort(keys, kind="stable")
    if len(repeats := np.flatnonzero(np.diff(keys[order]) == 0)):
        first, second = rows[order[repeats[0] : repeats[0] + 2]].tolist()
        raise InputError(
            f"The run_id {quoted(ids.at(first))} has an outcome twice in one file: "
            f"{source.place(first)}, and {source.place(second)}. Give each run an id of its own. "
            "If these are trials of one task, call the column task_id."
        )


def _stated(column: Column) -> Array:
    stated: Array = column.recorded & getattr(column, "filled", True)
    return stated


def decide(
    merged: Columns, judged: Array, scored: Array, schema: Schema, pass_score: float | None
) -> Outcomes:
    """`judged` marks the rows of sources with a verdict column, and `scored` those with scores."""
    passed, scored = merged.columns["passed"], scored & ~judged
    errored = judged & ~passed.recorded
    if scored.any():
        errored |= scored & ~merged.columns["score"].recorded
    if "errored" in merged.columns and schema.type_of("errored").name == "boolean":
        errored |= merged["errored"]
    values, has_verdict = passed.values, judged
    if scored.any():
        derived = _from_scores(merged, scored, errored, pass_score)
        values, has_verdict = values | derived.values, judged | derived.recorded
    return Outcomes(judged | scored, errored, Column(values & ~errored, has_verdict))


def _from_scores(runs: Columns, scored: Array, errored: Array, pass_score: float | None) -> Column:
    score = runs["score"]
    if pass_score is not None:
        return Column(scored & (score >= pass_score), scored)
    # Over all the systems of a dataset, since one of them may score only 0 or 1 by chance.
    dataset = runs.text("dataset").distinct()
    is_graded = scored & ~errored & (score != 0) & (score != 1)
    graded_datasets = np.bincount(dataset.values[is_graded], minlength=len(dataset.labels)) > 0
    is_binary = scored & ~graded_datasets[dataset.values]
    return Column(is_binary & (score == 1), is_binary)
