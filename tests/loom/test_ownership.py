import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eval_metrics.loom.observer.timeline import Timeline
from fixtures.rows import UPSTREAM, ZERO, at, candidate, contract, decision, lookup, row, run, step
from tests.helpers import by_group, metrics, warnings

LATENCY = "RoutingLatencyP50P95.p95_ns"
OVERLAPPING = [run("a", start=0, end=20, config="A"), run("b", start=10, end=30, config="B")]


def test_overlapping_configurations_do_not_share_latencies(database):
    path = database(*OVERLAPPING, decision(5, 1), decision(15, 1000), decision(25, 2))
    assert by_group(LATENCY, path) == {"A": 1, "B": 2}
    assert metrics(path, runs_filter="run_id = 'a'")["RoutingLatencyP50P95"]["count"] == 1
    assert metrics(path)["RoutingLatencyP50P95"]["count"] == 3
    assert "(1 row)" in warnings(path, group_by="run_id")["rows.shared"]


def test_a_cohort_left_with_nothing_lacks_data(database):
    path = database(*OVERLAPPING, run("c", start=40, end=50, config="C"), decision(15, 9))
    assert by_group(LATENCY, path) == {"A": UPSTREAM, "B": UPSTREAM, "C": ZERO}


def test_a_metric_of_runs_leaves_out_all_who_may_own_a_shared_row(database):
    path = database(
        *OVERLAPPING, run("c", start=40, end=50), lookup(15, 0), lookup(5, 0), lookup(41, 1)
    )
    assert metrics(path)["RegistryLookupHitRate"] == 1


def test_both_ends_of_a_window_are_inside_it(database):
    edges = [decision(second, 1) for second in (-1e-9, 0, 10, 10 + 1e-9)]
    assert metrics(database(run("a"), *edges))["RoutingLatencyP50P95"]["count"] == 2


def test_the_runners_window_ends_with_its_last_second(database, file):
    path = database(decision(10.999999999, 1), decision(11, 2))
    runs = file(
        "r.csv", "run_id,passed,started_at_unix,finished_at_unix\nr,1,1782986400,1782986410\n"
    )
    assert metrics(path, runs=runs)["RoutingLatencyP50P95"]["p95_ns"] == 1


def test_a_run_id_beats_the_time_and_an_unknown_one_is_nobodys(database):
    path = database(*OVERLAPPING, lookup(5, 1, run_id="b"), lookup(5, 1, run_id="ghost"))
    assert by_group("RegistryLookupHitRate", path) == {"A": 0, "B": 1}
    assert "registry_lookup_samples 1" in warnings(path)["rows.unowned"]


def test_a_key_that_names_one_run_beats_the_time(database):
    def bind(task, *runs):
        return [row("task_run_bindings", task_id=task, run_id=id_, bound_at=at(0)) for id_ in runs]

    path = database(
        *OVERLAPPING,
        *bind("once", "b"),
        *bind("twice", "a", "b"),
        contract(5, "once", "c", {"data_contract": {"read_artifacts": []}}),
        contract(5, "twice", "c", {"data_contract": {}}),
        candidate(5, "k", run_id="b"),
        candidate(5, "k"),
        step(5, "k", "register", "ok"),
    )
    assert by_group("ContractCompleteness", path) == {"A": 0, "B": 1 / 7}
    assert by_group("UserInitiatedSynthesisSuccessRate", path) == {"A": ZERO, "B": 1}


def test_a_database_named_after_a_run_is_that_runs_and_a_stray_one_is_nobodys(database, file):
    database(decision(999, 7), name="dbs/a.db")
    stray = database(decision(1, 1000), name="dbs/crashed.db")
    runs = file("r.csv", f"run_id,passed,start_time,end_time\na,1,,\nb,1,{at(0)},{at(5)}\n")
    assert by_group(LATENCY, stray.parent, "run_id", runs=runs) == {"a": 7, "b": UPSTREAM}
    assert "crashed.db" in warnings(stray.parent, runs=runs)["database.crashed_run"]
    assert by_group(LATENCY, stray, "run_id", runs=runs) == {"a": ZERO, "b": 1000}


def test_windows_and_joins_stay_within_one_database(database):
    first = database(run("a"), decision(5, 1), candidate(1, "k"), name="dbs/one.db")
    database(run("b"), decision(5, 2), step(2, "k", "register", "ok"), name="dbs/two.db")
    assert by_group(LATENCY, first.parent, "run_id") == {"a": 1, "b": 2}
    assert metrics(first.parent)["PromotionAdoptionRate"] == 0


def test_a_database_without_the_table_does_not_dilute_a_rate(database):
    new = database(run("a"), lookup(1, 1), name="dbs/new.db")
    database(run("b"), name="dbs/old.db", tables=["runs"])
    assert metrics(new.parent)["RegistryLookupHitRate"] == 1
    assert "RegistryLookupHitRate" in warnings(new.parent)["metric.partial_coverage"]


small = st.integers(0, 6)


@given(
    st.lists(st.tuples(st.integers(0, 2), small, small, st.integers(-1, 1)), min_size=1, max_size=7)
)
def test_the_timeline_agrees_with_a_nested_loop(windows):
    scope, start, length, label = map(np.array, zip(*windows, strict=True))
    runs = np.arange(len(windows))
    timeline = Timeline(runs, scope, start, start + length)
    for where, when in np.ndindex(4, 14):
        holders = runs[(scope == where) & (start <= when) & (when <= start + length)]
        segments = timeline.segments(np.array([where]), np.array([when]))
        assert sorted(timeline.runs_in(segments)) == holders.tolist()
        assert timeline.open_runs[segments[0]] == len(holders)
        if len(holders):
            labels = set(label[holders])
            assert timeline.common(label)[segments[0]] == (labels.pop() if len(labels) == 1 else -1)
            last = max(holders, key=lambda each: (start[each] + length[each], each))
            assert timeline.last_to_end(runs)[segments[0]] == last
        if len(holders) == 1:
            assert timeline.only_run[segments[0]] == holders[0]
