"""The runs that a filter selects, sorted into groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array, Texts, combinations, where_true
from eval_metrics.columns.filter.labels import one_spelling, sort_keys
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TIME
from eval_metrics.engine.evidence import Evidence
from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.files.nested import cell_text

OUTSIDE = -1


def field_names(fields: str | Iterable[str] | None) -> tuple[str, ...]:
    """From 'a,b' or ['a', 'b'], in any case. The word `none` names no field."""
    parts = fields.split(",") if isinstance(fields, str) else fields or ()
    names = tuple(part.strip().lower() for part in parts)
    if "" in names or len(set(names)) < len(names):
        raise InputError(
            f"{quoted(fields)} is no list of fields. Name each field once, with commas between."
        )
    return () if names == ("none",) else names


@dataclass(frozen=True)
class Cohorts:
    """The selected runs, sorted into groups. With no fields, there is one cohort.

    `of_run` is each run's place in `keys`, or OUTSIDE. `errors` counts each cohort's errored runs,
    even where they are left out of it, and `of_any_run` places those too.
    """

    fields: tuple[str, ...]
    keys: list[tuple[str, ...]]
    of_run: Array
    errors: Array
    of_any_run: Array

    @classmethod
    def of(
        cls, evidence: Evidence, selected: Array, fields: Sequence[str], *, with_errored: bool
    ) -> "Cohorts":
        of_run = np.where(selected, np.int32(0), np.int32(OUTSIDE))
        keys: list[tuple[str, ...]] = [()]
        if fields:
            columns = [labels_of(evidence, name).take(selected) for name in fields]
            numbers, examples = combinations(list(map(sort_keys, columns)))
            of_run[where_true(selected)] = numbers
            keys = list(zip(*(column.take(examples).tolist() for column in columns), strict=True))
        errored = evidence.runs.errored
        errors = np.bincount(of_run[errored & selected], minlength=len(keys))
        counted = of_run if with_errored else np.where(errored, np.int32(OUTSIDE), of_run)
        return cls(tuple(fields), keys, counted, errors, of_run)

    def narrowed(self, runs: Array, errored: Array) -> "Cohorts":
        """The same cohorts, with only these of their runs."""
        errors = self.errors - self.count(errored & ~runs)
        of_run, of_any_run = np.where(runs, [self.of_run, self.of_any_run], np.int32(OUTSIDE))
        return Cohorts(self.fields, self.keys, of_run, errors, of_any_run)

    def with_errored(self) -> "Cohorts":
        return self if self.of_run is self.of_any_run else replace(self, of_run=self.of_any_run)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def selected(self) -> Array:
        selected: Array = self.of_run != OUTSIDE
        return selected

    @cached_property
    def sizes(self) -> Array:
        return self.count(self.selected)

    def count(self, runs: Array) -> Array:
        """How many of these runs are in each cohort."""
        of_runs = self.of_run[where_true(runs) if runs.dtype == bool else runs]
        return np.bincount(of_runs + 1, minlength=len(self) + 1)[1:]


def labels_of(evidence: Evidence, name: str) -> Texts:
    """A field as the labels of groups, which take no account of letter case or Unicode form."""
    if name not in evidence.fields:
        known = sorted(evidence.fields)
        raise InputError(f"No input has a field {quoted(name)}. {suggestion(name, known)}")
    column = evidence.runs.columns[name]
    if isinstance(column, Texts):
        return one_spelling(name, column)
    if evidence.schema.type_of(name) is TIME:
        return as_texts(column)
    distinct, codes = np.unique(column.values, return_inverse=True)
    return Texts.of(list(map(cell_text, distinct.tolist()))).take(codes).without(~column.recorded)
