import sqlite3
from contextlib import closing

import eval_metrics


def record(observer_db=None, **options):
    """The one record of an ungrouped extraction."""
    [only] = eval_metrics.extract(observer_db=observer_db, **options).records
    return only


def metrics(observer_db=None, **options):
    return record(observer_db, **options).metrics


def by_group(metric, observer_db=None, group_by="baseline_or_ablation", **options):
    """Each group's value, or the reason for its null."""
    result = eval_metrics.extract(observer_db=observer_db, group_by=group_by, **options)
    return {
        "/".join(each.group.values()): each.note(metric) or each.value(metric)
        for each in result.records
    }


def warnings(observer_db=None, **options):
    result = eval_metrics.extract(observer_db=observer_db, **options)
    return {warning.code: warning.message for warning in result.warnings}


def alter(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path
