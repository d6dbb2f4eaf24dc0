"""Each quick path gives what the careful one does: the same columns, lines and refusals."""

import csv
import io
import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_metrics import InputError
from eval_metrics.columns import packed
from eval_metrics.columns.arrow_cells import ArrowCells
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.types import BOOLEAN, COUNT, DURATION, IDENTIFIER, NUMBER, TEXT, TIME
from eval_metrics.files.nested import cell_text
from eval_metrics.files.tables import (
    TableRequest,
    TextTable,
    delimited,
    json_lines,
    large_csv,
    read_pieces,
    records,
)
from eval_metrics.files.tables.arrow import text_array
from eval_metrics.files.tables.records import Records

KEEP = ["run_id", "note", "note.a"]
EXAMPLES = 120


def rows_of(path, *, takes_arrow):
    """Each row's line and filled cells, or the refusal."""
    rows = []
    try:
        request = TableRequest(["run_id"], KEEP, None, lambda *_: None, takes_arrow)
        for piece in read_pieces(path, request):
            table = piece if isinstance(piece, TextTable) else piece.as_text()
            for at, line in enumerate(table.lines):
                rows.append(
                    (line, {k: cells[at] for k, cells in table.columns.items() if cells[at]})
                )
    except InputError as error:
        return str(error)
    return rows


CELLS = st.sampled_from(
    ["", "a", "r1", "1", " x ", "é\xa0", "NA", 'say "hi"', "a,b\tc", "x\ny", "x\r\n\ry", "\0",
     "Note", "Total", "run_id", '{"a": 1}', "1\nr2,1,1", "1\nr2\t1\t1", "\ufeffa"]
)  # fmt: skip
EDITS = st.sampled_from(
    ['"', '""', ",", " ", "\n", "\r", "\n,,\n", "\n \n", "\nrun_id,x,note\n", "\nNOTE,run_id,x\n"]
)


@st.composite
def csv_files(draw):
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writerow(draw(st.permutations(["run_id", "x", "note"])))
    writer.writerows(draw(st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=8)))
    content = draw(st.sampled_from(["", "\ufeff", 'A "title\n\n'])) + text.getvalue()
    for edit in draw(st.lists(EDITS, max_size=2)):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + edit + content[at:]
    return content[: draw(st.sampled_from([None, -1]))].encode()


@settings(max_examples=EXAMPLES)
@given(content=csv_files(), block=st.sampled_from([20, 40, 1000]))
def test_a_large_csv_file_is_read_as_a_small_one(tmp_path_factory, content, block):
    path = tmp_path_factory.getbasetemp() / "quick.csv"
    path.write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_FILE_BYTES", 1)
        patch.setattr(large_csv, "BLOCK_BYTES", block)
        assert rows_of(path, takes_arrow=True) == rows_of(path, takes_arrow=False)


def test_a_regular_file_needs_no_careful_parser(file, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_FILE_BYTES", 1)
    path = file("t.csv", 'Title\r\n"run_id",note\r\na,"x,""é""\n\ny"\r\n\r\nb, z')
    [piece] = read_pieces(path, TableRequest(["run_id"], takes_arrow=True))
    assert piece.lines.tolist() == [3, 7]
    assert piece.as_text().columns == {"run_id": ["a", "b"], "note": ['x,"é"\n\ny', "z"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", b"run_id,x\n" + b"a,b\n" * 5000 + b"a,\xff\n"),
        ("t.jsonl", b'{"run_id": 1, "x": ""}\n' * 3 + b'{"run_id": 1, "x": "\xff"}\n'),
    ],
    ids=["csv", "jsonl"],
)
def test_a_column_that_is_skipped_must_still_be_utf_8(file, monkeypatch, name, content):
    monkeypatch.setattr(delimited, "LARGE_FILE_BYTES", 1)
    monkeypatch.setattr(json_lines, "BLOCK_BYTES", 30)
    assert "is not UTF-8" in rows_of(file(name, content), takes_arrow=True)


VALUES = st.sampled_from(
    [None, True, 0, 0.0, 0.1, 10**30, " é", "\ud800", float("nan"), {"A": [1.0]}]
)
LINES = st.dictionaries(st.sampled_from(["run_id", "note", "x", 'a"b']), VALUES).map(json.dumps)


@settings(max_examples=EXAMPLES)
@given(lines=st.lists(LINES | st.sampled_from(["", "[]", "{} {}", '{"x": 01}', '{"x": "\t"}'])))
def test_large_json_lines_are_read_as_small_ones(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "quick.jsonl"
    path.write_text("\n".join(['{"run_id": 1, "x": 1}', *lines]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_lines, "BLOCK_BYTES", 30)
        quick = rows_of(path, takes_arrow=False)
        patch.setattr(Records, "decoded", lambda *_: None)
        assert quick == rows_of(path, takes_arrow=False)


AMOUNTS = st.sampled_from([None, 0, -0.0, 1e-7, 2**53 + 1, 2.0**53, 2**63, 10**400, float("inf")])


@settings(max_examples=2 * EXAMPLES)
@given(notes=st.lists(AMOUNTS | st.floats() | st.integers(), max_size=4) | st.lists(VALUES))
def test_many_records_are_read_as_a_few(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "many.jsonl"
    path.write_text("\n".join(json.dumps({"run_id": 1, "note": note}) for note in notes))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "ARROW_FROM_ROWS", 0)
        patch.setattr(records, "ARROW_BATCH_ROWS", 1)
        assert rows_of(path, takes_arrow=True) == rows_of(path, takes_arrow=False)


TYPES = st.sampled_from([TEXT, IDENTIFIER, COUNT, NUMBER, DURATION, BOOLEAN, TIME])
NUMERALS = st.one_of(
    st.text("0123456789.-+ex", max_size=5),
    st.integers(0, 2**64).map(str),
    st.integers(0, 10**17).map("{}.0".format),
    st.floats().map(str),
    st.sampled_from(["", "NA", "-0", "-inf", "0x1F", "1e+05", "12.000", "1782986400", "é", "1_0"]),
)
ARRAYS = st.one_of(
    st.lists(NUMERALS, max_size=3).map(text_array),
    st.lists(st.none() | st.floats(), max_size=3).map(lambda v: pa.array(v, pa.float64())),
    st.lists(st.none() | st.integers(-2, 2**63 - 1), max_size=3).map(
        lambda values: pa.array(values, pa.int64())
    ),
)


@settings(max_examples=3 * EXAMPLES)
@given(ARRAYS, TYPES, st.integers(0, 1))
def test_an_array_is_parsed_as_its_text(array, kind, start):
    array = array[start:]
    careful = kind.parse(Cells.of([cell_text(value) or "" for value in array.to_pylist()]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "MIN_LABELS", 1)
        quick = ArrowCells(array).parse(kind)
    assert repr(quick.tolist()) == repr(careful.tolist())
    assert quick.recorded.tolist() == careful.recorded.tolist()
