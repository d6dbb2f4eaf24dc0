"""The phrases and number formats that the views of several results share."""

from collections.abc import Iterable, Mapping, Sequence

from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import NumberFormat, level
from eval_metrics.stats.intervals import scope
from eval_metrics.stats.kinds import COUNT


def format_of(column: MetricColumn, values: Iterable[float | None]) -> NumberFormat:
    """In the metric's own unit, which is the one that a requirement is written in."""
    values = list(values)
    if column.key == COUNT or all(isinstance(value, int | None) for value in values):
        return NumberFormat(0)
    if column.metric.unit_of(column.key) == "rate":
        return NumberFormat(3, whole=1)
    return NumberFormat.fitting(values)


def intervals_note(confidence: float, *, sampled: bool, tasks: int, runs: int) -> str:
    lead = f"Brackets hold {level(confidence)} intervals"
    if not tasks:
        return f"{lead}, from {counted(runs, 'run')}, each of which is taken as a task of its own."
    return f"{lead} {scope(tasks, runs, sampled)}."


def group_name(group: Mapping[str, str]) -> str:
    return ", ".join(f"{field}={value}" for field, value in group.items())


def in_words(names: Sequence[str], most: int = 6) -> str:
    """A list for a sentence: a, b and c."""
    if len(names) > most:
        return listed(names, most)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
