import pytest

from eval_metrics import InputError
from eval_metrics.files import tables
from eval_metrics.files.documents import parse_json, read_json, read_toml, read_yaml
from eval_metrics.files.tables import read_table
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
        '{"Run_ID": "007", "note": "x, y"}\n\n{"Run_ID": "b", "note": ""}\n',
    ],
)
@pytest.mark.parametrize("batch", [1, 2, 100])
def test_a_table_as_people_save_it(file, monkeypatch, text, batch):
    monkeypatch.setattr(tables, "BATCH_ROWS", batch)
    assert read_table(file("t.csv", text), ["run_id"]).columns == CLEAN


def test_json_lines_may_gain_keys(file, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 1)
    table = read_table(file("t.jsonl", '{"run_id": 7}\n{"run_id": "b", "x": [true]}'), ["run_id"])
    assert table.columns == {"run_id": ["7", "b"], "x": [None, "[true]"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,passed\na,1\n", "no header with a column named run_id"),
        ('title\nrun_id,passed\n"a\nb",1\nc\n', "line 5: has 1 cell .* 'passed'"),
        ("run_id,passed\na,1,\n", "line 2: has 3 cells"),
        ('run_id,passed\n"a,1\nb,0\n', "line 2: is not valid CSV"),
        ("run_id,passed,Passed\n", "'passed' twice"),
        ("run_id,passed\né,1\n".encode("latin-1"), "CSV UTF-8"),
        ("run_id,passed\n".encode("utf-16"), "CSV UTF-8"),
        ('{"run_id": "a"}\n[1]\n', "line 2: is not a JSON object"),
        ('{"run_id": NaN}\n', "line 1: is not valid JSON"),
        ('{"id": "a"}\n', "no line with a key named run_id"),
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
    monkeypatch.setattr(tables, "BATCH_ROWS", batch)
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


def test_json_nesting_has_a_limit_that_strings_do_not_count_towards():
    assert parse_json("[" * 100 + "]" * 100)
    assert parse_json('["' + '[\\"' * 500 + '"]')
    with pytest.raises(ValueError, match="limit of 100"):
        parse_json("[" * 101 + "]" * 101)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_json, '{"a": 1, "a": 2}', "'a' is given twice"),
        (read_yaml, "a: 1\na: 2", "'a' is given twice"),
        (read_toml, "a = " + "[" * 5000, "nested"),
        (read_toml, "#" * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=["json key", "yaml key", "deep", "large"],
)
def test_bad_documents(file, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file("document", text))


def test_yaml_numbers_may_have_an_exponent(file):
    assert read_yaml(file("a.yaml", "cost: 1e-3")) == {"cost": 0.001}
