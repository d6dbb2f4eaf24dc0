"""Short ways to ask what came of reading some run files."""

import eval_metrics
from tests.helpers import by_group, record


def tally(runs, group_by="system", **options):
    """For each group: its runs, its errors and its success rate."""
    result = eval_metrics.extract(runs=runs, group_by=group_by, **options)
    return {
        "/".join(each.group.values()): (each.row_count, each.errors, each.value("TaskSuccessRate"))
        for each in result.records
    }


def sizes(runs, group_by="system", **options):
    return {name: each[0] for name, each in tally(runs, group_by, **options).items()}


def value(metric, runs, **options):
    return record(runs=runs, **options).value(metric)


def scores(runs, group_by, **options):
    return by_group("MeanScore", runs=runs, group_by=group_by, **options)


def doubts(runs, **options):
    """The warnings that fail a gate as partial evidence, which the gate is checked to do."""
    result = eval_metrics.gate(runs=runs, require="ErrorRate <= 1", **options)
    partial = {each.code: each.message for each in result.warnings if each.partial}
    assert bool(result) == (not partial)
    return partial
