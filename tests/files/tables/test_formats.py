import gzip
import io
import json
import pickle
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from eval_metrics import InputError
from eval_metrics.files.tables import (
    InMemory,
    NoHeaderError,
    is_table_name,
    json_document,
    json_lines,
    limits,
    read_table,
)

ROWS = [
    {"Run_ID": 1, "passed": True, "cost": 0.5, "tries": 2.0, "note": " x ", "info": {"hits": 3}},
    {"Run_ID": 2, "passed": None, "cost": None, "tries": None, "note": None, "info": {"hits": 0}},
]
CELLS = {
    "run_id": ["1", "2"],
    "passed": ["true", ""],
    "cost": ["0.5", ""],
    "tries": ["2", ""],
    "note": ["x", ""],
    "info.hits": ["3", "0"],
}


def cells(source):
    table = read_table(source, ["run_id", "passed"], CELLS)
    return {name: [cell or "" for cell in column] for name, column in table.columns.items()}


def saved(write):
    buffer = io.BytesIO()
    write(pd.DataFrame(ROWS), buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in content.items():
            sheet[place] = value
    book.save(buffer)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_json_cells(frame):
    return frame.assign(info=frame["info"].map(json.dumps))


FILES = {
    "t.csv": b'Run_ID,passed,cost,tries,note,info\n1,true,0.5,2,x,"{""hits"": 3}"\n'
    b'2,,,,,"{""hits"": 0}"\n',
    "t.jsonl": "\n".join(map(json.dumps, ROWS)).replace("null", "NaN").encode(),
    "lines.json": "\n".join(map(json.dumps, ROWS)).encode(),
    "array.json": json.dumps(ROWS, indent=2).encode(),
    "array.jsonl": json.dumps(ROWS).encode(),
    "wrapped.json": json.dumps({"passed": 1, "results": ROWS}).encode(),
    "lists.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}).encode(),
    **{
        f"{orient}.json": pd.DataFrame(ROWS).to_json(orient=orient).encode()
        for orient in ("columns", "records", "index", "split", "table")
    },
    "t.parquet": saved(pd.DataFrame.to_parquet),
    "t.xlsx": saved(lambda frame, to: with_json_cells(frame).to_excel(to, startrow=2, startcol=1)),
}


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cells(file, name, suffix):
    assert is_table_name(name + suffix)
    content = gzip.compress(FILES[name]) if suffix else FILES[name]
    assert cells(file(name + suffix, content)) == CELLS


@pytest.mark.parametrize("name", ["t.jsonl", "array.json"])
def test_large_json_gives_the_same_cells(file, monkeypatch, name):
    monkeypatch.setattr(json_lines, "BLOCK_BYTES", 1)
    monkeypatch.setattr(json_document, "LARGE_DOCUMENT_BYTES", 1)
    monkeypatch.setattr(json_document, "BATCH_ROWS", 1)
    assert cells(file(name, FILES[name])) == CELLS


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).convert_dtypes().set_index("Run_ID"),
        lambda rows: pd.DataFrame(rows).astype({"note": "category", "cost": "float32"}),
    ],
)
def test_a_table_in_memory_gives_the_same_cells(convert):
    assert cells(InMemory(convert(ROWS))) == CELLS


def test_one_object_is_one_row_even_with_rows_inside(file):
    path = file("r.json", '{\n"run_id": "a", "passed": false, "tests": [{"passed": true}]}')
    assert cells(path) == {"run_id": ["a"], "passed": ["false"]}


def test_rows_are_numbered_as_their_program_shows_them(file):
    path = file("t.xlsx", FILES["t.xlsx"])
    assert read_table(path, ["run_id"]).place(0) == f"{path}, row 4"


BAD_FILES = [
    (zipped(a="run_id"), "zip archive that holds 'a'"),
    (b"SQLite format 3\0", "SQLite database"),
    (pickle.dumps([]), "pickle"),
    (b"<!DOCTYPE html>", "web page"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
    (b'{"name": "x"}', "is valid JSON with the keys 'name'"),
    (b'[{"run_id": "a"}, 3]', "row 2: is not a JSON object"),
    (b'{"a": [{"run_id": 1}], "b": [{"run_id": 2}]}', "more than one list"),
    (b'[{"run_id": "a"}', "is not valid JSON"),
    (b"[" * 100_000, "nested too deeply"),
    (b'{"run_id": 1}\n{"run_id": ' + b"[" * 100_000, "line 2: is nested too deeply"),
    (gzip.compress(FILES["t.csv"])[:-12], "unfinished gzip"),
    (FILES["t.parquet"][:-20], "Parquet file that cannot be read"),
    (FILES["t.xlsx"][:-200], "workbook or zip archive that cannot be read"),
    (workbook(a={"A1": "run_id"}, b={"A1": "run_id"}), r"more than one sheet \('a', 'b'\)"),
    (workbook(a={"A1": "run_id", "XFD1048576": 1}), "row 1,048,576 and column 16,384"),
]


@pytest.mark.parametrize(("content", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_a_file_that_cannot_be_read_is_named_for_what_it_is(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(file("results.dat", content), ["run_id"])


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"run_id\n" + b"a" * 2**21),
        gzip.compress(b"run_id\n" + b"a" * 2**21) + gzip.compress(b"\n"),
        zipped(**{"xl/workbook.xml": " " * 2**21}),
    ],
    ids=["gzip", "gzip that declares less", "workbook"],
)
def test_an_archive_may_not_unpack_past_its_limit(file, monkeypatch, content):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than 1 MiB"):
        read_table(file("t", content), ["run_id"])


@pytest.mark.parametrize(("name", "text"), [("t.csv", "\n"), ("t.jsonl", ""), ("t.json", "[]")])
def test_an_empty_file_says_so(file, name, text):
    with pytest.raises(NoHeaderError) as refusal:
        read_table(file(name, text), ["run_id"])
    assert refusal.value.is_empty


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    frame = pd.DataFrame({"model": [*"aab"], "run_id": [1, 2, 3], "passed": True})
    frame.set_index(["model", "run_id"]).to_excel(tmp_path / "t.xlsx", startrow=1, startcol=2)
    assert read_table(tmp_path / "t.xlsx", ["run_id"]).columns["model"] == [*"aab"]


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (pa.DictionaryArray.from_arrays([0, None], pa.array([" a"], pa.string_view())), "a"),
        (pa.array([0, None], pa.timestamp("s", "Asia/Tokyo")), "1970-01-01 00:00:00"),
        (pa.array([b"\xff", None]), "\\xff"),
        (pa.array([[1], None]), "[1]"),
    ],
    ids=["category", "zoned time", "bytes", "list"],
)
def test_arrows_own_types(array, text):
    assert cells(InMemory(pa.table({"run_id": array}))) == {"run_id": [text, ""]}
