"""The lines of tables that were not taken for runs, and the check that none of them is one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from eval_metrics.errors import counted, listed
from eval_metrics.files.tables import Format, TableRequest, TextTable, format_of, read_batches
from eval_metrics.files.tables.crashes import BESIDE_THE_ROWS
from eval_metrics.files.tables.summaries import AVERAGES, figure_of
from eval_metrics.notices import Notice

_SHEETS = (Format.DELIMITED, Format.WORKBOOK)


class PassedOver:
    """What was left out of the tables. `path` is the one that is being read."""

    def __init__(self) -> None:
        self.path = Path()
        self._summaries: dict[Path, set[int]] = {}
        self._unknown: list[str] = []
        self._with_crashes: list[str] = []
        self._restored: list[str] = []

    def add(self, line: int, is_summary: bool) -> None:
        if is_summary:
            self._summaries.setdefault(self.path, set()).add(line)
        elif line == BESIDE_THE_ROWS:
            self._with_crashes.append(str(self.path))
        else:
            self._unknown.append(f"{self.path}, line {line}")

    def runs_among_summaries(
        self, request: TableRequest, header: Sequence[str], last_line: int
    ) -> Iterator[TextTable]:
        """The rows with a label such as Mean that are not the mean of all those above them."""
        lines = self._summaries.get(self.path)
        if not lines or not self.path.is_file() or format_of(self.path) not in _SHEETS:
            return
        names = list(filter(None, header))
        ends, keep = (names[0], names[-1]), {*(request.keep or ()), *names}
        above: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        suspects = []
        for batch in read_batches(self.path, request.required, keep, lambda *_: None):
            is_row = [line not in lines for line in batch.lines]
            for name, cells in batch.columns.items():
                above[name].update(compress(cells, is_row))
            suspects += [_row(batch, at) for at, line in enumerate(batch.lines) if line in lines]
        labels = [_label(row, ends) for row in suspects]
        times = Counter(labels)
        for row, label in zip(suspects, labels, strict=True):
            is_closing = row.lines[0] > last_line and times[label] == 1
            if label and not (is_closing and _holds_a_mean(row, above)):
                lines.remove(row.lines[0])
                self._restored.append(row.place(0))
                yield row

    def notices(self) -> list[Notice]:
        notices = []
        by_file = self._summaries.items()
        if places := [f"{path}, line {line}" for path, lines in by_file for line in sorted(lines)]:
            message = f"A summary of the rows is not a run, and was left out: {listed(places)}."
            notices.append(Notice("runs.summary_line", message, "info"))
        if places := self._restored:
            message = (
                "A row that is named like an average, but is not the mean of the table above it, "
                f"counts as a run: {listed(places)}. If it is a summary, remove it."
            )
            notices.append(Notice("runs.like_a_summary", message))
        if places := self._unknown:
            message = (
                f"No number counts {counted(len(places), 'line')} with no id and no outcome "
                f"({listed(places)}). Give a run that crashed its id, and remove any other line."
            )
            notices.append(Notice("runs.unknown_line", message, partial=True))
        if files := self._with_crashes:
            message = (
                f"No number counts the errors that are listed beside the runs in {listed(files)}. "
                "Give each run that crashed a row among the others, with an empty outcome."
            )
            notices.append(Notice("runs.errors_apart", message, partial=True))
        return notices


def _row(batch: TextTable, at: int) -> TextTable:
    columns = {name: cells[at : at + 1] for name, cells in batch.columns.items()}
    return replace(batch, columns=columns, lines=[batch.lines[at]])


def _label(row: TextTable, columns: Sequence[str]) -> str:
    """The word for an average in one of these columns, if there is one."""
    cells = ((row.columns[name][0] or "").lower() for name in columns)
    return next((cell for cell in cells if cell in AVERAGES), "")


def _holds_a_mean(row: TextTable, above: Mapping[str, Counter[str | None]]) -> bool:
    """A bare 0 or 1 does not show that, since it is also a run's outcome."""
    stated = ((name, cell) for name, [cell] in row.columns.items() if cell)
    return any(figure_of(cell) not in (0, 1) and _is_mean(cell, above[n]) for n, cell in stated)


def _is_mean(stated: str, cells: Counter[str | None]) -> bool:
    """To the digits that it shows, as a share or a percentage, with or without the empty cells."""
    figure = figure_of(stated)
    values = [(v, n) for cell, n in cells.items() if (v := figure_of(cell or "")) is not None]
    if figure is None or not values:
        return False
    digits = len(stated.replace(",", ".").removesuffix("%").partition(".")[2])
    slack = 0.5 * 10**-digits + 1e-9
    total = sum(value * times for value, times in values)
    means = total / sum(times for _, times in values), total / cells.total()
    scales = (1, 100) if figure > 1 or stated.endswith("%") else (1,)
    return any(abs(figure - mean * scale) <= slack for mean in means for scale in scales)
