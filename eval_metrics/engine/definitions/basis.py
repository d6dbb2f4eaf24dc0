"""What a user's metric observes, and which runs it is measured on."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Columns, Texts
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Observed, OverRuns
from eval_metrics.engine.observations import Observations
from eval_metrics.notices import Notice
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Kind


class Term(NamedTuple):
    """A numeric field, or whether a condition holds, in the runs that are in `scope`."""

    of: str | Condition
    scope: Condition | None

    @property
    def value_fields(self) -> list[str]:
        return [self.of] if isinstance(self.of, str) else self.of.fields

    @property
    def scope_fields(self) -> list[str]:
        return self.scope.fields if self.scope else []

    def values(self, runs: Columns) -> Array:
        if not isinstance(self.of, str):
            return self.of.select(runs)
        values = runs[self.of]
        return values.astype(np.int64) if values.dtype == bool else values

    def covers(self, runs: Columns, count: int) -> Array:
        return self.scope.select(runs) if self.scope else np.ones(count, bool)


@dataclass(frozen=True)
class Defined(OverRuns):
    """The basis of a user's metric: one term, or the two of a ratio.

    `stored` gives the field or fact behind each name that the definition uses.
    """

    name: str = ""
    terms: Sequence[Term] = ()
    stored: Mapping[str, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, name: str, terms: Sequence[Term], facts: Mapping[str, str]) -> "Defined":
        used = (field for term in terms for field in term.value_fields + term.scope_fields)
        stored = {field: facts.get(field, field) for field in used}

        def observe(runs: Columns) -> Observed:
            return Observed(*(term.values(runs) for term in terms))

        return cls(observe, list(stored.values()), (), name, terms, stored)

    def add_needs(self, needs: Needs) -> None:
        needs.fields.update(self.fields)

    def columns(self, evidence: Evidence) -> Columns:
        columns = super().columns(evidence).columns
        return Columns({name: columns[source] for name, source in self.stored.items()})

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        """A run that a term's scope leaves out need not record that term's value."""
        runs, count = self.columns(evidence), len(evidence.runs)
        observed, covered = self.observe(runs), [term.covers(runs, count) for term in self.terms]
        measured = np.ones(count, bool)
        doubts: dict[str, Array] = {}
        for term, in_scope in zip(self.terms, covered, strict=True):
            needed = dict.fromkeys(term.value_fields, in_scope)
            needed |= dict.fromkeys(term.scope_fields, np.ones(count, bool))
            for field, where in needed.items():
                measured &= runs.columns[field].recorded | ~where
                if (blank := self._unexplained_blanks(runs, field) & where).any():
                    doubts[_blank_doubt(field)] = blank | doubts.get(_blank_doubt(field), False)
        among = measured & np.logical_or.reduce(covered)
        found = self.of_runs(evidence, observed)
        if not among.any():  # then what is missing, if anything is, is the reason for the null
            measured &= found.measured
        values = observed.values
        if len(self.terms) > 1:
            values = values[0], covered[0], values[1], covered[1]
        doubts = {doubt: blank & measured for doubt, blank in doubts.items()}
        found = found._replace(measured=measured, values=values, among=among, doubts=doubts)
        return found.observations(kind)

    def notices(self, evidence: Evidence) -> list[Notice]:
        runs = self.columns(evidence)
        unknown = filter(None, (each.unknown_values(runs) for each in self._conditions))
        return [Notice("definition.unknown_value", f"{self.name}: {each}") for each in unknown]

    @property
    def _conditions(self) -> list[Condition]:
        return [part for term in self.terms for part in term if isinstance(part, Condition)]

    def _unexplained_blanks(self, runs: Columns, field: str) -> Array:
        column = runs.columns[field]
        if not isinstance(column, Texts) or any(c.names(field, "") for c in self._conditions):
            return np.zeros(len(column), bool)
        return ~column.filled


def _blank_doubt(field: str) -> str:
    return f"{field} is blank in some runs, and no condition says what {field} = '' means"
