"""The runs behind each number or, where they are too many for a page, the command to list them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from eval_metrics.analysis.listing import own_values
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import labels_of
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.report.exhibits.entries import Entry, grouped
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.page.commands import input_arguments, listing_command
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.stats.kinds import Distribution, Mean, Rate, Sum

OwnValue = float | Mapping[str, float | None] | None
OwnValues = Mapping[int, OwnValue]

MOST_RUNS_OF_A_NUMBER = 100
MOST_RUNS_OF_A_PAGE = 10_000

_LONGEST_INPUTS = 300
_INPUTS = "INPUTS"


@dataclass(frozen=True)
class RunList:
    """What lies behind the numbers of one metric in one group. `table` is None past the limits.

    There is no `command` for runs that were never in a file.
    """

    id: str
    title: str
    remark: str
    table: Table | None
    command: str


class RunLists:
    """Makes a list for each number that is linked to. Numbers with the same runs share one."""

    def __init__(self, study: Study, sources: Sources) -> None:
        self._study, self._sources = study, sources
        self._linked: dict[tuple[str, str, bytes], tuple[str, Exhibit, Entry]] = {}
        arguments = input_arguments(sources)
        # Inputs that are too long to repeat in every command are given once.
        self.long_inputs = arguments if len(arguments) > _LONGEST_INPUTS else ""
        self._inputs = _INPUTS if self.long_inputs else arguments

    def link(self, exhibit: Exhibit, entry: Entry) -> str:
        if not len(entry.members):
            return ""
        key = (
            _title(exhibit, entry),
            exhibit.quantity(entry).unit,
            sha256(entry.members.tobytes()).digest(),
        )
        name, *_ = self._linked.setdefault(key, (f"runs-{len(self._linked) + 1}", exhibit, entry))
        return f"#{name}"

    def __len__(self) -> int:
        return len(self._linked)

    def __iter__(self) -> Iterator[RunList]:
        listed = self._within_limits()
        values = self._own_values(listed.values())
        for name, exhibit, entry in self._linked.values():
            runs, table, remarks = len(entry.members), None, []
            if name in listed:
                table = self._table(exhibit, entry, values.get(entry.column.metric.name))
            elif runs > MOST_RUNS_OF_A_NUMBER:
                remarks.append(f"This page lists up to {MOST_RUNS_OF_A_NUMBER} runs for a number.")
            else:
                remarks.append(f"This page lists up to {MOST_RUNS_OF_A_PAGE:,} runs in all.")
            if exhibit.scope.unshared_runs or entry.compared:
                remarks.append("The number uses only the tasks that the compared systems share.")
            title = f"{_title(exhibit, entry)}: {counted(runs, 'run')}"
            command = ""
            if not self._sources.in_memory:
                command = listing_command(self._study, exhibit, entry, self._inputs)
            yield RunList(name, title, " ".join(remarks), table, command)

    def _within_limits(self) -> dict[str, Entry]:
        listed, room = {}, MOST_RUNS_OF_A_PAGE
        for name, _, entry in self._linked.values():
            if len(entry.members) <= min(room, MOST_RUNS_OF_A_NUMBER):
                listed[name] = entry
                room -= len(entry.members)
        return listed

    def _own_values(self, entries: Iterable[Entry]) -> dict[str, OwnValues]:
        """By the metric's name, for the kinds of metric in which one run has a value."""
        study = self._study
        values: dict[str, OwnValues] = {}
        for name, alike in grouped(entries, lambda entry: entry.column.metric.name).items():
            metric = alike[0].column.metric
            if isinstance(metric.kind, Rate | Mean | Distribution | Sum):
                chosen = np.zeros(len(study.evidence.runs), bool)
                chosen[np.concatenate([entry.members for entry in alike])] = True
                values[name] = own_values(metric, study.tally(metric, study.cohorts(chosen)).sample)
        return values

    def _table(self, exhibit: Exhibit, entry: Entry, values: OwnValues | None) -> Table:
        """It leaves out line numbers, so that the order of an input's rows changes no byte."""
        study, members = self._study, entry.members
        runs = study.evidence.runs
        origins = (runs.origin(run) for run in members.tolist())
        texts = {
            "Run": runs.text("run_id").take(members).tolist(),
            "Task": study.tasks.names(members),
            "Outcome": self._outcomes(members),
        }
        if entry.compared:
            by = exhibit.item.group_by[0]
            labels = labels_of(study.evidence, by).take(members).tolist()
            texts = {exhibit.item.style.field_label(by): labels} | texts
        columns = {
            Heading(name, numeric=False): list(map(Cell, column))
            for name, column in texts.items()
            if any(column)
        }
        if values is not None:
            quantity = exhibit.quantity(entry)
            own = (_of_column(values.get(run), entry.column.key) for run in members.tolist())
            heading = Heading(f"Value ({quantity.symbol})" if quantity.symbol else "Value")
            columns[heading] = list(map(quantity.format.cell, own))
        columns[Heading("File", numeric=False)] = [
            Cell(self._sources.name(source.path(row))) for source, row in origins
        ]
        lines = sorted(zip(*columns.values(), strict=True), key=lambda row: [c.text for c in row])
        return Table(list(columns), list(map(Row, lines)))

    def _outcomes(self, members: Array) -> list[str]:
        runs = self._study.evidence.runs
        passed = runs.columns["passed"].take(members)
        cases = [runs.errored[members], ~passed.recorded, passed.values.astype(bool)]
        outcomes: list[str] = np.select(cases, ["errored", "", "passed"], "failed").tolist()
        return outcomes


def _of_column(value: OwnValue, key: str) -> float | None:
    return value.get(key) if isinstance(value, Mapping) else value


def _title(exhibit: Exhibit, entry: Entry) -> str:
    quantity = exhibit.quantity(entry)
    name = quantity.subject if isinstance(entry.column.metric.kind, Distribution) else quantity.name
    if not entry.group:
        return name
    title = f"{name} of {exhibit.label(entry, tuple(entry.group))}"
    return f"{title} against {exhibit.item.baseline}" if entry.compared else title
