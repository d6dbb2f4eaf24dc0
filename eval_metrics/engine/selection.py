"""Which runs a query is about, and what there is to say about those that it leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns, Texts, combinations
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TIME
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.settings import Settings
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.runs import Runs

_EXAMPLES = 3


class Selection(NamedTuple):
    """For each run, whether it is selected; and what there is to say about the choice."""

    runs: Array
    notices: list[Notice]


def matching(evidence: Evidence, condition: Condition | None) -> Selection:
    """The runs that meet the condition."""
    if condition is None:
        return Selection(np.ones(len(evidence.runs), bool), [])
    condition.refuse_unknown(evidence.fields)
    columns = Columns({name: _comparable(evidence, name) for name in condition.fields})
    selected = condition.select(columns)
    notices = condition.notices(columns, selected)
    if (doubtful := _may_be_of_the_selection(columns, selected, evidence.runs)).any():
        message = (
            f"The filter leaves out {counted(int(doubtful.sum()), 'run')} that did not pass "
            f"({_examples(evidence, doubtful)}) only for want of a value in "
            f"{' or '.join(condition.fields)}, so the selected runs may have failed more often "
            "than the numbers show. Give those runs the field, or filter on another."
        )
        notices.append(Notice("filter.errors_left_out", message, partial=True))
    return Selection(selected, notices)


def _may_be_of_the_selection(columns: Columns, selected: Array, runs: Runs) -> Array:
    """The failures outside it that differ from a selected run only in fields that they lack.

    A crash often leaves no more than the run's id, and no filter would then select it. A run that
    merely failed is in doubt only if no run that lacks the same fields passed.
    """
    failed = runs.failed
    doubtful, outside = np.zeros_like(selected), failed & ~selected
    if not outside.any() or not selected.any():
        return doubtful
    fields = list(columns.columns.values())
    has = np.array([c.filled if isinstance(c, Texts) else c.recorded for c in fields])
    outside &= ~has.all(axis=0)
    lacking = has[:, outside]
    for pattern in lacking[:, combinations(list(lacking))[1]].T:
        known = [
            column.values for column, is_known in zip(fields, pattern, strict=True) if is_known
        ]
        values, _ = combinations(known or [np.zeros(len(selected), np.intp)])
        alike = (has == pattern[:, None]).all(axis=0)
        is_suspect = runs.errored | failed[alike].all()
        doubtful |= outside & alike & is_suspect & np.isin(values, values[selected])
    return doubtful


def select(
    evidence: Evidence, settings: Settings, condition: Condition | None, fields: Sequence[str]
) -> Selection:
    """The runs that meet the condition, dry runs aside. `fields` name the groups in notices."""
    runs, (selected, notices) = evidence.runs, matching(evidence, condition)
    if (dry_runs := selected & runs["dry_run"]).any():
        notices.append(_dry_run_notice(evidence, settings, dry_runs, fields))
        if not settings.include_dry_runs:
            selected = selected & ~dry_runs
    if (errored := selected & runs.errored).any():
        which = f"{counted(int(errored.sum()), 'run')} errored ({_examples(evidence, errored)})"
        if settings.errors == "exclude":
            message = f"{which}, and --errors exclude leaves such runs out."
        else:
            message = f"{which}. A run that errored counts as one that did not pass."
        notices.append(Notice("runs.errored", message))
    return Selection(selected, notices)


def _comparable(evidence: Evidence, field: str) -> Column:
    column = evidence.runs.columns[field]
    return as_texts(column) if evidence.schema.type_of(field) is TIME else column


def _dry_run_notice(
    evidence: Evidence, settings: Settings, dry_runs: Array, fields: Sequence[str]
) -> Notice:
    groups = Cohorts.of(evidence, dry_runs, fields, with_errored=True)
    sizes = zip(groups.keys, groups.sizes.tolist(), strict=True)
    named = [f"{size:,} of {quoted('/'.join(key))}" for key, size in sizes if any(key)]
    examples = listed(named, most=12) or _examples(evidence, dry_runs)
    which = f"{counted(int(dry_runs.sum()), 'dry run')} ({examples})"
    if settings.include_dry_runs:
        return Notice("runs.rehearsal", f"The numbers include {which}.")
    message = f"The numbers leave out {which}. Add --include-dry-runs to count dry runs."
    return Notice("runs.dry_run", message)


def _examples(evidence: Evidence, which: Array) -> str:
    """The first few of these runs by id, without making a name for each of a million."""
    runs = np.flatnonzero(which)
    order = np.argsort(evidence.runs.text("run_id").take(runs).sort_keys(), kind="stable")
    names = ", ".join(evidence.runs.ids(runs[order[:_EXAMPLES]]))
    return f"{names} and {len(runs) - _EXAMPLES:,} more" if len(runs) > _EXAMPLES else names
