import json

import pytest

from eval_metrics import InputError
from eval_metrics.loom.capabilities import count_present, matches_glob, read_snapshot
from fixtures.rows import UPSTREAM, ZERO, row, run
from tests.helpers import by_group, metrics, record, warnings

SNAPSHOT = {
    "os": "linux",
    "arch": "arm64",
    "network": "intranet",
    "tools": [{"name": "python", "version": "Python 3.10"}, {"name": "make"}],
    "mcp_tools": [{"name": "search"}],
    "command_interfaces": [{"skill": "bash"}],
    "files": [{"kind_detail": "dataset", "path_pattern": "/srv/*/sales.csv"}],
    "credentials": ["warehouse"],
}


@pytest.mark.parametrize(
    ("capability", "present"),
    [
        ({"kind": "tool", "name": "search"}, 1),
        ({"kind": "tool", "name": "bash"}, 1),
        ({"kind": "tool", "name": "search", "min_version": "0"}, 0),
        ({"kind": "tool", "name": "make", "min_version": "0"}, 0),
        ({"kind": "tool", "name": "python", "min_version": "3.9"}, 1),
        ({"kind": "tool", "name": "python", "min_version": "3.10.0"}, 1),
        ({"kind": "tool", "name": "python", "min_version": "3.10.1"}, 0),
        ({"kind": "platform", "os": "linux"}, 1),
        ({"kind": "platform", "os": "linux", "arch": "amd64"}, 0),
        ({"kind": "file", "kind_detail": "dataset", "path_pattern": "/srv/**"}, 1),
        ({"kind": "file", "kind_detail": "dataset", "path_pattern": "/srv/eu/sales.csv"}, 1),
        ({"kind": "file", "kind_detail": "repo", "path_pattern": "/srv/**"}, 0),
        ({"kind": "network", "reach": "internet"}, 0),
        ({"kind": "credential", "alias": "warehouse"}, 1),
    ],
)
def test_when_a_snapshot_has_a_capability(capability, present):
    assert count_present(read_snapshot(json.dumps(SNAPSHOT)), [capability]) == present


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("a/*", "a/b", True),
        ("a/*", "a/b/c", False),
        ("a/**", "a/b/c", True),
        ("a?b", "a/b", False),
        ("a?b", "a.b", True),
        ("[ab]", "a", False),
        ("*a" * 40 + "b", "a" * 90, False),
    ],
)
def test_globs(pattern, path, matches):
    assert matches_glob(pattern, path) is matches


def label(*required, workload="w1"):
    truth = {"required_capabilities": list(required)}
    return json.dumps({"task_id": workload, "context_ground_truth": truth})


def test_only_runs_with_labels_and_a_readable_snapshot_are_measured(database, file):
    path = database(
        *(run(name, capability_snapshot_hash=name) for name in ["good", "bad", "absent"]),
        run("unlabelled", workload="w2", capability_snapshot_hash="good"),
        row("capability_snapshots", hash="good", snapshot_json=SNAPSHOT),
        row("capability_snapshots", hash="bad", snapshot_json={"tools": 5}),
    )
    folder = file("labels/w1.labels.json", label({"kind": "platform", "os": "linux"})).parent
    found = by_group("CapabilityRecall", path, "run_id", labels=folder)
    assert found == {"absent": UPSTREAM, "bad": UPSTREAM, "good": 1, "unlabelled": UPSTREAM}
    assert "(bad)" in warnings(path, labels=folder)["snapshots.unreadable"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"task_id": "w1"}', "required_capabilities: is missing"),
        (label({"kind": "tool", "name": " "}), "name: is empty"),
        (label({"kind": "tol"}), r"\[1\].kind.*Did you mean 'tool'"),
        (
            label({"kind": "tool", "name": "python", "min_version": 3.10}),
            "min_version: must be text",
        ),
        (label({"kind": "network", "reach": "none"}, workload="other"), "different labels"),
    ],
)
def test_bad_labels_are_refused(database, file, text, cause):
    file("labels/a.labels.json", label(workload="other"))
    with pytest.raises(InputError, match=cause):
        record(database(), labels=file("labels/b.labels.json", text).parent)


OBSERVER = "no_observer,p50_ns,p95_ns,samples\ntrue,5,9,10\nfalse,4,12,8\n"


def test_an_absent_optional_column_nulls_its_key_alone(database, file):
    found = record(database(), bench=file("o.csv", OBSERVER))
    assert found.metrics["ObserverOverhead"]["latency_p50_ns"] == -1
    assert found.notes["ObserverOverhead.cpu_delta_pct"] == UPSTREAM
    assert "ObserverOverhead" not in found.notes


def test_benchmarks_ignore_the_filter_and_belong_to_no_group(database, file):
    path, bench = database(run("a")), file("o.csv", OBSERVER)
    assert metrics(path, bench=bench, runs_filter="run_id = ''")["ObserverOverhead"]["count"] == 8
    assert by_group("ObserverOverhead.count", path, bench=bench) == {"full_loom": UPSTREAM}


@pytest.mark.parametrize(
    ("text", "reason"),
    [(OBSERVER.replace("true,5,9,10\n", ""), UPSTREAM), (OBSERVER.replace(",8", ",0"), ZERO)],
)
def test_a_difference_needs_samples_on_both_sides(database, file, text, reason):
    assert record(database(), bench=file("o.csv", text)).notes["ObserverOverhead"] == reason


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([OBSERVER, OBSERVER], "both observer benchmarks"),
        ([OBSERVER + "YES,1,2,3\n"], "line 4: a second row"),
        ([OBSERVER.replace("12", "inf")], "line 3: p95_ns is 'inf'"),
        ([OBSERVER.replace("samples", "n")], "has no column samples"),
        (["a,b\n1,2\n"], "no header with a column named size_bytes"),
    ],
)
def test_bad_benchmarks_are_refused(database, file, texts, cause):
    with pytest.raises(InputError, match=cause):
        record(database(), bench=[file(f"{n}.csv", text) for n, text in enumerate(texts)])


@pytest.mark.parametrize(
    "capability",
    [
        {"kind": "Platform", "os": "Linux", "arch": "AArch64"},
        {"kind": "tool", "name": " Python", "min_version": "3.9"},
        {"kind": "tool", "name": "SEARCH"},
        {"kind": "network", "reach": "Intranet."},
        {"kind": "credential", "alias": "Warehouse"},
        {"kind": "file", "kind_detail": "Dataset", "path_pattern": "/srv/**"},
    ],
)
def test_a_label_matches_however_a_person_types_it(database, file, capability):
    path = database(
        run("a", capability_snapshot_hash="h"),
        row("capability_snapshots", hash="h", snapshot_json=SNAPSHOT),
    )
    folder = file("labels/w1.labels.json", label(capability)).parent
    assert metrics(path, labels=folder)["CapabilityRecall"] == 1


@pytest.mark.parametrize(("system", "present"), [("windows", 1), ("linux", 0)])
def test_only_on_windows_do_paths_match_in_any_case(system, present):
    wanted = {"kind": "file", "kind_detail": "dataset", "path_pattern": "/SRV/**"}
    assert count_present(read_snapshot(json.dumps(SNAPSHOT | {"os": system})), [wanted]) == present


def test_a_label_gives_the_right_context_to_the_runs_that_record_none(file):
    for task, context in {"w1": "laptop", "logs-reuse-1": "server"}.items():
        document = json.loads(label(workload=task))
        document["ground_truth_context"] = {"context_id": context}
        folder = file(f"labels/{task}.labels.json", json.dumps(document)).parent
    runs = [
        file(
            "runs.csv",
            "run_id,passed,workload_id,task,selected_context\n"
            "e1,true,w1,,Laptop\ne4,true,logs,reuse-1,laptop\nown,true,w1,,laptop\nother,true,w2,,x\n",
        ),
        file("truth.csv", "run_id,ground_truth_context\nown,server\n"),
    ]
    found = by_group("RoutingAccuracy", runs=runs, labels=folder, group_by="run_id")
    assert found == {"e1": 1, "e4": 0, "own": 0, "other": UPSTREAM}
