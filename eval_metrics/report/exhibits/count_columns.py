"""The columns of a table that say where each row stands, and how many runs it rests on."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from eval_metrics.present.table import Cell, Heading, Row
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import DRY_RUN_MARK, span_text

NO_RUNS = Cell("–")
_RANK = Heading("Rank", definition="The places that the system could truly have. 1 is the best.")
_TASKS = Heading("Tasks", definition="The number of different tasks in the row.")
_RUNS = Heading("n", definition="The number of runs in the row.")
_CELL_RUNS = Heading("n", definition="The number of runs in each cell of the row.")
_ERRORS = Heading("Errors", definition="The runs that ended with no outcome, as a crash does.")


def count_columns(exhibit: Exhibit, lines: Sequence[list[Entry]]) -> dict[Heading, list[Cell]]:
    """`lines` has the entries of each row."""
    return _cell_sizes(lines) if exhibit.item.columns_by else _row_counts(lines)


def _row_counts(lines: Sequence[list[Entry]]) -> dict[Heading, list[Cell]]:
    cohorts = [line[0].cohort for line in lines]
    ranks = [next((entry.ranks for entry in line if entry.ranks), None) for line in lines]
    columns = {}
    if any(ranks):
        columns[_RANK] = list(map(_rank_cell, ranks))
    if len({cohort.tasks for cohort in cohorts}) > 1:
        columns[_TASKS] = [_count_cell(cohort.tasks or 0) for cohort in cohorts]
    if any(cohort.runs for cohort in cohorts):
        columns[_RUNS] = [
            replace(_count_cell(cohort.runs), marks=DRY_RUN_MARK if cohort.dry_runs else "")
            for cohort in cohorts
        ]
    if any(cohort.errors for cohort in cohorts):
        columns[_ERRORS] = [
            replace(_count_cell(cohort.errors), warns=cohort.errors > 0) for cohort in cohorts
        ]
    return columns


def _cell_sizes(lines: Sequence[list[Entry]]) -> dict[Heading, list[Cell]]:
    """A column for the runs of a cell, if that number differs between rows but not along one."""
    sizes = [{entry.cohort.runs for entry in line} for line in lines]
    if any(len(of_row) > 1 for of_row in sizes) or len(set().union(*sizes)) == 1:
        return {}
    return {_CELL_RUNS: [_count_cell(size) for [size] in sizes]}


def _rank_cell(ranks: tuple[int, int] | None) -> Cell:
    if ranks is None:
        return NO_RUNS
    best, worst = ranks
    return Cell(str(best) if best == worst else f"{best}–{worst}", sort_value=(best + worst) / 2)


def count_notes(exhibit: Exhibit, rows: Sequence[Row], counts: Container[Heading]) -> Iterator[str]:
    if not (sizes := [entry.cohort.runs for entry in exhibit.printed if entry.cohort.runs]):
        return
    if not exhibit.item.columns_by:
        yield "n counts runs."
        return
    if _CELL_RUNS in counts:
        yield "n counts the runs of each cell."
    else:
        yield f"Runs per cell: {span_text(sizes)}."
    if any(cell is NO_RUNS for row in rows for cell in row.cells):
        yield f"A dash ({NO_RUNS.text}) stands where there are none."


def _count_cell(count: int) -> Cell:
    return Cell(f"{count:,}", sort_value=count)
