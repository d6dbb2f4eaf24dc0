import json

import pandas as pd
import pytest

import eval_metrics
from eval_metrics import InputError
from eval_metrics.columns import builder
from eval_metrics.files.tables import delimited, json_lines, large_csv
from eval_metrics.runs.fields import COMMON
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.readers import table
from eval_metrics.runs.reading import Request
from tests.helpers import by_group, metrics, record, warnings

RATE = "TaskSuccessRate"
ERROR_RATE = '[fields]\nnote = "text"\n[metrics.Noted]\nkind = "rate"\nnumerator = "note != \'\'"'


def lines(*objects):
    return "\n".join(each if isinstance(each, str) else json.dumps(each) for each in objects)


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_FILE_BYTES", 1)
        monkeypatch.setattr(json_lines, "BLOCK_BYTES", 1)
        monkeypatch.setattr(table, "CHUNK_ROWS", 1)
        monkeypatch.setattr(builder, "CHUNK_ROWS", 1)
        monkeypatch.setattr(builder, "LARGE_TABLE_ROWS", 1)


@pytest.mark.usefixtures("any_size")
def test_only_the_needed_columns_are_read_and_all_are_offered(file):
    path = file("r.csv", "run_id,passed,score,transcript,duration_ms\na,1,0.5,secret,3\n")
    request = Request(Needs(COMMON), has_several_inputs=False)
    [source] = table.read_tables([path], request).sources
    assert source.built.columns.keys() == {"run_id", "passed"}
    assert source.offered == {"run_id", "passed", "score", "transcript", "duration_ms"}


@pytest.mark.usefixtures("any_size")
def test_without_ids_each_row_is_a_run_and_the_model_is_the_system(file):
    path = file("r.csv", "Model,Task ID,passed\na,t,1\na,t,1\na,t,0\na,t,\nb,t,0\n")
    assert by_group(RATE, runs=path, group_by=["system", "task_id"]) == {"a/t": 0.5, "b/t": 0}


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "passed,note\n1,NA\n1,\n0,boom\n1,null\n"),
        (
            "r.jsonl",
            lines(
                {"passed": 1},
                {"passed": 1.0, "note": None},
                {"passed": 0, "note": "boom"},
                '{"passed": true, "note": NaN}',
            ),
        ),
    ],
)
def test_every_way_to_write_nothing_is_an_empty_cell(file, name, text):
    found = metrics(runs=file(name, text), define=file("m.toml", ERROR_RATE))
    assert (found[RATE], found["Noted"]) == (0.75, 0.25)


@pytest.mark.usefixtures("any_size")
def test_equal_numbers_are_one_label_in_json_and_keep_their_spelling_in_csv(file):
    rows = lines({"v": 0, "passed": True}, {"v": 0.0, "passed": False})
    assert by_group(RATE, runs=file("r.jsonl", rows), group_by="v") == {"0": 0.5}
    path = file("r.csv", "v,passed\n1.10,1\n1.1,0\nNA,1\n")
    assert by_group(RATE, runs=path, group_by="v") == {"1.10": 1, "1.1": 0, "NA": 1}


NESTED = [{"id": n, "result": {"ok": n < 3, "by": "ab"[n % 2]}} for n in range(4)]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_dotted_path_maps_a_field_and_names_a_group(tmp_path, suffix):
    path, frame = tmp_path / f"r.{suffix}", pd.DataFrame(NESTED)
    if suffix == "csv":
        frame.assign(result=frame["result"].map(json.dumps)).to_csv(path)
    elif suffix == "parquet":
        frame.to_parquet(path)
    else:
        path.write_text(lines(*NESTED))
    found = by_group(RATE, runs=path, column="passed=Result.ok", group_by="result.by")
    assert found == {"a": 1, "b": 0.5}


@pytest.mark.parametrize("convert", [list, pd.DataFrame])
def test_runs_from_python(convert):
    rows = [{"model": "a", "passed": outcome} for outcome in (True, "error", None, True)]
    assert by_group(RATE, runs=convert(rows), group_by="system") == {"a": 0.5}


@pytest.mark.parametrize(
    ("name", "text", "option"),
    [
        ("r.csv", "id,cached,is_resolved,said\n1,no,True,secret\n", "passed=is_resolved"),
        ("r.csv", "run_id,failed,Judge Score\n1,no,0.5\n", "'score=judge score'"),
        ("r.jsonl", lines(*NESTED), "passed=result.ok"),
        ("r.json", json.dumps({"rows": NESTED}), "passed=result.ok"),
    ],
)
def test_a_table_with_no_outcome_is_told_the_option_to_add(cli, file, name, text, option):
    outcome = cli("extract", "--runs", file(name, text), "--format", "csv")
    assert outcome.refused(name, f"add --column {option}.")
    assert "secret" not in outcome.err


@pytest.mark.parametrize("header", ["run_id,is_resolved", "id,is_resolved", "passed,is_resolved"])
def test_a_column_that_no_table_has_is_refused(file, header):
    with pytest.raises(InputError, match="Did you mean 'is_resolved'"):
        record(runs=file("r.csv", f"{header}\n1,1\n"), column="passed=is_resolve")


def test_score_picks_a_column(file):
    path = file("r.csv", "score,f1\n1,0\n1,1\n")
    assert metrics(runs=path, score="F1")[RATE] == 0.5
    with pytest.raises(InputError, match="no table has a column 'f2'"):
        record(runs=path, score="f2")


TRIALS = [{"task_id": "t1", "passed": True}, {"task_id": "t2", "passed": False}]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    "summary",
    [
        {"pass@1": 0.5},
        {"model": "m", "total": 2, "passed": 1, "errors": 0},
        {"task_id": "summary", "accuracy": 0.5},
        {"summary": {"n": 2}},
        "{'pass@1': 0.5}",
        "pass@1: 0.5",
    ],
    ids=str,
)
def test_an_appended_summary_is_no_run(file, summary):
    path = file("r.jsonl", lines(*TRIALS, summary, *TRIALS, summary))
    assert (record(runs=path).row_count, record(runs=path).errors) == (4, 0)
    assert "line 3" in warnings(runs=path)["runs.summary_line"]
    assert eval_metrics.gate(runs=path, require=f"{RATE} >= 0.5").passed


@pytest.mark.parametrize(
    "crash", [{"task_id": "t3"}, {"task_id": "t3", "total": 0}, {"error": "timeout"}, {}], ids=str
)
def test_a_crash_is_never_taken_for_a_summary(file, crash):
    found = record(runs=file("r.jsonl", lines(*TRIALS, crash)))
    assert (found.row_count, found.errors) == (3, 1)


def test_a_line_that_may_be_either_changes_no_number_and_fails_the_gate(file):
    path = file("r.jsonl", lines(*TRIALS, {"note": "stopped here"}))
    assert metrics(runs=path)[RATE] == 0.5
    assert not eval_metrics.gate(runs=path, require=f"{RATE} >= 0.5").passed


def test_a_message_names_the_row_of_a_file_that_has_no_lines(tmp_path):
    pd.DataFrame({"passed": ["yes", "maybe"]}).to_parquet(tmp_path / "r.parquet")
    with pytest.raises(InputError, match=r"r\.parquet, row 2: passed is 'maybe'"):
        record(runs=tmp_path / "r.parquet")


@pytest.mark.usefixtures("any_size")
def test_a_spreadsheets_total_is_no_run(file):
    path = file("r.csv", "task_id,passed,cost_usd\nTotal,true,1\ntotal,0,2\nTotal,,3\n")
    assert (record(runs=path).row_count, metrics(runs=path)[RATE]) == (2, 0.5)


def test_a_count_that_may_have_a_thousands_point_is_refused(file):
    with pytest.raises(InputError, match=r"line 2: in model_input_tokens, '12\.000' is ambiguous"):
        record(runs=file("r.csv", "passed;model_input_tokens\n1;12.000\n"))


@pytest.mark.usefixtures("any_size")
def test_decimal_commas_in_any_block(file, monkeypatch):
    monkeypatch.setattr(large_csv, "BLOCK_BYTES", 30)
    text = "passed;cost_usd;note\n" + "1;0,5;\n" * 9
    assert metrics(runs=file("a.csv", f"{text}1;5.5;\n"))["MeanCost"] == 1
    with pytest.raises(InputError, match=r"line 11: in cost_usd, '1\.234' is ambiguous"):
        record(runs=file("b.csv", f"{text}1;1.234;\n"))
    with pytest.raises(InputError, match="line 2: in cost_usd"):
        record(runs=file("c.csv", "passed;cost_usd;note\n" + "1;1.234;\n" * 9 + "1;;0,5\n"))


@pytest.mark.usefixtures("any_size")
def test_in_a_table_of_outcomes_alone_an_empty_row_is_a_crash(file):
    assert metrics(runs=file("a.csv", 'passed\nTrue\n""\n\n'))[RATE] == 0.5
    assert metrics(runs=file("b.csv", "passed,score\n1,1\n\n,\n"))[RATE] == 0.5
    assert metrics(runs=file("c.csv", "task_id,passed\nt,1\n,\n"))[RATE] == 1
    with pytest.raises(InputError, match="line 3: is empty"):
        record(runs=file("d.csv", "passed\n1\n\n1\n"))
