"""The runs that a filter selects, sorted into groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array, Texts, combinations
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TIME
from eval_metrics.engine.evidence import Evidence
from eval_metrics.errors import InputError, quoted, suggestion

OUTSIDE = -1


def field_names(fields: str | Iterable[str] | None) -> tuple[str, ...]:
    """From 'a,b' or ['a', 'b'], in any case."""
    parts = fields.split(",") if isinstance(fields, str) else fields or ()
    names = tuple(part.strip().lower() for part in parts)
    if "" in names or len(set(names)) < len(names):
        raise InputError(
            f"{quoted(fields)} is no list of fields. Name each field once, with commas between."
        )
    return names


@dataclass(frozen=True)
class Cohorts:
    """`of_run` is each run's place in `keys`, or OUTSIDE. With no fields, there is one cohort."""

    fields: tuple[str, ...]
    keys: list[tuple[str, ...]]
    of_run: Array

    @classmethod
    def of(cls, evidence: Evidence, selected: Array, fields: Sequence[str]) -> "Cohorts":
        of_run = np.where(selected, np.int32(0), np.int32(OUTSIDE))
        if not fields:
            return cls((), [()], of_run)
        columns = [_text_field(evidence, name).take(selected) for name in fields]
        of_run[selected], examples = combinations([column.sort_keys() for column in columns])
        keys = zip(*(column.take(examples).tolist() for column in columns), strict=True)
        return cls(tuple(fields), list(keys), of_run)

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
        return np.bincount(self.of_run[runs] + 1, minlength=len(self) + 1)[1:]


def _text_field(evidence: Evidence, name: str) -> Texts:
    known, kind = evidence.fields, evidence.schema.type_of(name)
    if name not in known:
        texts = sorted(field for field in known if evidence.schema.type_of(field).is_text)
        raise InputError(f"No input has a field {quoted(name)}. {suggestion(name, texts)}")
    if kind is TIME:
        return as_texts(evidence.runs.columns[name])
    if not kind.is_text:
        raise InputError(
            f"{name} is a {kind.name}, and runs are grouped by text. Name a text field."
        )
    return evidence.runs.text(name)
