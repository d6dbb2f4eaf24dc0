import pytest

from eval_metrics import InputError
from eval_metrics.files.tables import json_lines, read_table, rows
from tests.helpers import metrics

CLEAN = {"run_id": ["007", "b"], "note": ["x, y", ""]}


@pytest.mark.parametrize(
    "text",
    [
        'run_id,note\n007,"x, y"\nb,\n',
        '\ufeffrun_id,note\r\n007,"x, y"\r\nb,',
        'run_id,note\r007,"x, y"\rb,\r',
        "run_id;note\n007;x, y\nb;\n",
        "run_id\tnote\n007\tx, y\nb\t\n",
        'sep=,\nResults by run_id; "July\n\n,\nrun_id,note\n007,"x, y"\nb,\n',
        ' Run_ID , NOTE\n 007 , "x, y"\nb , \n',
        'run_id,note\n\n007,"x, y"\n,\n  \nb,\n,,,\n',
        ',run_id,note,\n0,007,"x, y",\n1,b,,\n',
        'run_id,note\n007,"x, y"\nrun_id,note\nb,\n',
        'run_id,note\n007,"x, y"\n\ufeff"Note","Run_ID"\n,b\n',
        'Run ID,note\n007,"x, y"\nRun ID,note\nb,\n',
        '{"runId": "007", "note": "x, y"}\n{"runId": "b", "note": ""}\n',
        '{"Run_ID": "007", "note": "x, y"}\n\n{"Run_ID": "b", "note": ""}\n',
    ],
)
@pytest.mark.parametrize("batch", [1, 2, 100])
def test_a_table_as_people_save_it(file, monkeypatch, text, batch):
    monkeypatch.setattr(rows, "BATCH_ROWS", batch)
    assert read_table(file("t.csv", text), ["run_id"]).columns == CLEAN


def test_json_lines_may_gain_keys(file, monkeypatch):
    monkeypatch.setattr(json_lines, "BLOCK_BYTES", 1)
    table = read_table(file("t.jsonl", '{"run_id": 7}\n{"run_id": "b", "x": [true]}'), ["run_id"])
    assert table.columns == {"run_id": ["7", "b"], "x": [None, "[true]"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,ok\na,1\n", "no header with a column named run_id"),
        ('title\nrun_id,passed\n"a\nb",1\nc\n', "line 5: has 1 cell .* 'passed'"),
        ("run_id,ok\na,1,\n", "line 2: has 3 cells"),
        ('run_id,passed\n"a,1\nb,0\n', "line 2: is not valid CSV"),
        ("m,run_id,passed\nx,a,1\nsystem,run_id,passed\n", "line 3: is a second header"),
        (
            'run_id\tpassed\tsaid\na\ttrue\t"To be\nb\tfalse\tno\nc\tfalse\t12"\n',
            "line 2: .* line 4",
        ),
        ('run_id,said,passed\nr1,"so,pass\n\nr2,5",fail\n', "line 2: has a quote"),
        ("run_id,passed,Passed\n", "'passed' twice"),
        ("run_id,passed\né,1\n".encode("latin-1"), "CSV UTF-8"),
        ("run_id,passed\n".encode("utf-16"), "CSV UTF-8"),
        ('{"run_id": "a"}\n[1]\n', "line 2: is not a JSON object"),
        ('{"run_id": "a"}\n{"run_id": b}\n', "line 2: is not valid JSON"),
        ('{"id": "a"}\n{"id": "b"}\n', "no line with a key named run_id"),
        ("run_id" + "," * 2000, "over 2,000 columns"),
    ],
    ids=lambda text: repr(text)[:30],
)
def test_a_bad_table_names_the_file_and_the_cause(cli, file, content, cause):
    path = file("t.csv", content)
    with pytest.raises(InputError, match=cause):
        read_table(path, ["run_id"])
    assert cli("extract", "--runs", path, "--format", "csv").refused(path)


@pytest.mark.parametrize("batch", [1, 100])
def test_decimal_commas(file, monkeypatch, batch):
    monkeypatch.setattr(rows, "BATCH_ROWS", batch)
    header = "run_id;passed;time_to_first_task_seconds\n"
    assert (
        metrics(runs=file("a.csv", f"{header}a;1;244,125\nb;1;3\n"))["TimeToFirstTask"] == 123.5625
    )
    assert metrics(runs=file("b.csv", f"{header}a;1;244.125\n"))["TimeToFirstTask"] == 244.125
    for doubtful in [
        "latency;time_to_first_task_seconds\na;1;0,5;1.234",
        "duration_ms\na;1;12.500",
    ]:
        with pytest.raises(InputError, match="is ambiguous"):
            metrics(runs=file("d.csv", f"run_id;passed;{doubtful}"))
    with pytest.raises(InputError, match=r"line 3: .*'1\.234' is ambiguous"):
        metrics(runs=file("c.csv", f"{header}a;1;0,5\nb;1;1.234\n"))


@pytest.mark.parametrize(
    "cell",
    ["Hello\nwell, then, yes", "def f(x):\n    return g(a,b,c)", "a\nb\nc", "x\nr2,1,y\nend"],
)
def test_a_cell_of_several_lines_is_no_stray_quote(file, cell):
    table = read_table(file("t.csv", f'run_id,passed,said\nr1,1,"{cell}"\nr2,0,\n'), ["run_id"])
    assert (table.columns["said"], table.lines) == ([cell, ""], [2, 3 + cell.count("\n")])


def test_a_row_whose_values_are_names_of_columns_is_no_header(file):
    path = file("t.csv", "run_id,score,result,passed,error\na,0,error,passed,\nb,,passed,passed,\n")
    assert read_table(path, ["run_id"]).columns["run_id"] == ["a", "b"]


def test_a_title_or_a_note_that_names_a_column_is_no_header(file):
    path = file("t.csv", "Score,\npassed,47\nrun_id,passed\na,1\n")
    assert read_table(path, ["run_id", "passed", "score"]).lines == [4]
