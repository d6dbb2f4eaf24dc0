import csv
import io

import pytest

from fixtures.rows import run


@pytest.fixture
def extract(cli, root):
    def invoke(*arguments, database=root / "fixtures/fixture_1.db"):
        return cli("extract", "--observer-db", database, *arguments)

    return invoke


def test_csv(extract):
    outcome = extract("--format", "csv", "--metric-set", "semantic", "--group-by", "experiment_id")
    notes = "CapabilityRecall: upstream data missing; CapabilityPrecision: upstream data missing"
    assert outcome.out == (
        "metric_set,experiment_id,row_count,HumanContextSelectionCount,WrongContextFailureRate,"
        "RoutingAccuracy,CapabilityRecall,CapabilityPrecision,_notes\n"
        f"semantic,E1,3,2,{1 / 3},{2 / 3},,,{notes}\n"
        f"semantic,E2,2,5,0.0,1.0,,,{notes}\n"
    )


def test_intervals_in_csv_follow_their_column_and_sums_have_none(extract):
    [row] = csv.DictReader(io.StringIO(extract("--format", "csv", "--intervals").out))
    assert list(row)[2:6] == [f"TaskSuccessRate{end}" for end in ("", ".ci_low", ".ci_high", ".n")]
    assert (row["TaskSuccessRate.n"], row["TimeToCompletion.p95_seconds.ci_high"]) == ("5", "")
    assert "HumanContextSelectionCount.n" not in row
    assert None not in row.values()


def test_json_shapes(extract):
    assert list(extract("--format", "json").json) == [
        "metric_set",
        "row_count",
        "errors",
        "metrics",
        "notes",
        "warnings",
    ]
    grouped = extract("--format", "json", "--group-by", "workload_id, experiment_id").json
    assert list(grouped) == ["metric_set", "group_by", "groups", "warnings"]
    assert list(grouped["groups"][0]) == ["group", "row_count", "errors", "metrics", "notes"]
    assert [list(each["group"].values()) for each in grouped["groups"]] == [
        [workload, experiment] for workload in ("w1", "w2") for experiment in ("E1", "E2")
    ]


def test_no_runs_give_one_record_and_no_group(extract, database):
    assert len(extract("--format", "csv", database=database()).out.splitlines()) == 2
    grouped = ["--group-by", "run_id,start_time", "--intervals", "--format"]
    assert extract(*grouped, "json", database=database()).json["groups"] == []
    assert extract(*grouped, "table", database=database()).code == 0


def test_text_stays_text_in_csv_and_numbers_stay_numbers(extract, database, root):
    labels = ["\tx", "\n", "\ra", "+1", "-1", "=A1", "@a"]
    path = database(*(run(label) for label in [*labels, 'a"\rb']))
    rows = csv.reader(
        io.StringIO(extract("--format", "csv", "--group-by", "run_id", database=path).out)
    )
    assert [row[1] for row in rows][1:] == [*(f"'{label}" for label in labels), 'a"\rb']
    assert (
        ",-10.0," in extract("--format", "csv", "--bench", root / "fixtures/bench/observer.csv").out
    )


def test_text_stays_text_on_the_terminal(extract, database):
    labels = ["llama[instruct]", "[/INST]", ":100:"]
    path = database(*(run(label) for label in [*labels, "\x1b[2J"]))
    shown = extract("--format", "table", "--group-by", "run_id", database=path).out
    assert all(label in shown for label in [*labels, r"\x1b[2J"])
    assert "\x1b" not in shown


@pytest.mark.parametrize("columns", ["12", "40", "80"])
def test_a_narrow_terminal_cuts_off_no_digit(extract, database, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    path = database(run("r", human_intervention_count=777_777_777_777))
    for grouping in ([], ["--group-by", "run_id"]):
        shown = extract(
            "--format", "table", "--metric-set", "semantic", *grouping, database=path
        ).out
        assert (shown.count("7"), shown.count("…")) == (12, 0)


def test_nulls_are_summed_up_by_cause_in_one_screenful(extract):
    lines = extract("--format", "json", "--group-by", "run_id").err.splitlines()
    assert len(lines) <= 20
    [probes] = [line for line in lines if "probe_events" in line and "needs" in line]
    assert all(word in probes for word in ("the observer", "DriverPlanning", "TaskDispatch"))


def test_out_writes_the_same_bytes_once(extract, tmp_path):
    out = ["--format", "csv", "--out", tmp_path / "out.csv"]
    assert extract(*out).out == ""
    assert (tmp_path / "out.csv").read_text() == extract("--format", "csv").out
    assert extract(*out).refused("already exists")
    assert extract(*out, "--overwrite").code == 0


def test_out_never_replaces_an_input_found_in_a_folder(extract, database):
    path = database(run("r"))
    assert extract("--format", "csv", "--out", path, "--overwrite", database=path.parent).refused(
        "inputs"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--format"),
        (["--format", "xml"], "xml"),
        (["--format", "csv", "--format", "json"], "given 2 times"),
        (
            ["--format", "csv", "--runs-filter", "run_id = 'a'", "--runs-filter=run_id = 'b'"],
            "2 times",
        ),
        (["--format", "csv", "--runs-filter", "run_id = 'a"], "never closed"),
        (["--format", "csv", "--metric-set", "life"], "'lifecycle'"),
        (["--format", "csv", "--group-by", "workload"], "'workload_id'"),
        (["--format", "csv", "--group-by", "run_id,"], "each field once"),
        (["--format", "csv", "--group-by", "workload"], "workload_id"),
        (["--format", "csv", "--intervals", "--confidence", "95"], "such as 0.95"),
    ],
)
def test_bad_usage_is_exit_2(extract, arguments, cause):
    assert extract(*arguments).refused(cause)


def test_no_input_is_exit_2(cli):
    assert cli("extract", "--format", "csv").refused("--observer-db")
