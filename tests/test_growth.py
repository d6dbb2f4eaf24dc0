"""Work grows in step with the input. It is counted, never timed."""

import sqlite3
import sys
import tracemalloc
from collections import Counter

import pytest

from eval_metrics import compare, extract, policies, routes
from eval_metrics.loom.demo.simulation import simulate

pytestmark = pytest.mark.perf

# Metrics that need no resampling, whose memory is bounded but does not grow evenly.
COMPARED = ["TaskSuccessRate", "WrongContextFailureRate", "TimeToCompletion.p50_seconds"]


def work(job):
    """Lines of Python, SQLite's steps and statements, and the peak of allocated bytes."""
    counts, connect = Counter(), sqlite3.connect

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: counts.update(["steps"]), 100)
        connection.set_trace_callback(lambda _: counts.update(["statements"]))
        return connection

    def trace(*_):
        counts["lines"] += 1
        return trace

    job()  # imports and caches are not the job's work
    tracer = sys.gettrace()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", counting)
        tracemalloc.start()
        sys.settrace(trace)
        try:
            job()
        finally:
            sys.settrace(tracer)
            counts["bytes"] = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    return counts


def assert_linear(small, large, factor):
    for measure in large:
        assert large[measure] <= 1.25 * factor * small[measure], measure


def rows_of(run):
    return [("runs", run.fields() | run.annotations()), *run.telemetry()]


@pytest.mark.parametrize(
    ("all_overlap", "job"),
    [
        (False, lambda path: extract(observer_db=path)),
        (True, lambda path: extract(observer_db=path, group_by="workload_id", intervals=True)),
        (False, lambda path: extract(observer_db=path, group_by="run_id").to_csv()),
        (False, lambda path: compare(observer_db=path, baseline="full_loom", metric=COMPARED)),
    ],
    ids=["plain", "overlapping", "by run", "compare"],
)
def test_four_times_the_runs_take_four_times_the_work_and_no_more_queries(
    database, all_overlap, job
):
    def measured(runs):
        simulated = simulate(runs, overlapping=runs if all_overlap else 1)
        path = database(*(row for run in simulated for row in rows_of(run)), name=f"{runs}.db")
        return work(lambda: job(path))

    small, large = measured(200), measured(800)
    assert_linear(small, large, 4)
    assert large["statements"] <= small["statements"] + 1


def test_each_database_costs_a_statement_for_each_table_and_a_few_to_open(database):
    def measured(runs):
        paths = [database(*rows_of(run), name=f"{runs}/{run.id}.db") for run in simulate(runs)]
        return work(lambda: extract(observer_db=paths))

    small, large = measured(10), measured(40)
    assert_linear(small, large, 4)
    assert large["statements"] - small["statements"] <= 30 * (12 + 12)


def test_policies(tmp_path):
    def measured(rows):
        policies.generate_data(tmp_path / "log.csv", rows=rows)
        return work(lambda: policies.evaluate(tmp_path / "log.csv"))

    assert_linear(measured(500), measured(2000), 4)


def test_routes_with_as_many_routes_as_questions(file):
    def measured(questions):
        rows = "".join(f"{n},question {n},route-{n}\n" for n in range(questions))
        golden = file("golden.csv", f"id,question,expected_route\n{rows}")
        return work(lambda: routes.evaluate(golden, lambda question, _: question[9:]).to_dict())

    assert_linear(measured(200), measured(800), 4)
