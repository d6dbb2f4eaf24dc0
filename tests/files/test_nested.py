import numpy as np
import pandas as pd
import pytest

from eval_metrics.files.nested import cell_at, cell_text, split_dotted


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([0, 0.0, -0.0, np.int8(0), np.float64(0)], "0"),
        ([0.1, np.float32(0.1), np.float64(0.1), " 0.1 "], "0.1"),
        ([True, np.True_], "true"),
        ([None, float("nan"), np.float32("nan"), pd.NA, pd.NaT], None),
        ([[1, 2], (1, np.int64(2)), np.array([1, 2])], "[1,2]"),
    ],
)
def test_equal_values_get_one_spelling(values, text):
    assert {cell_text(value) for value in values} == {text}


def test_a_dotted_name_starts_with_the_longest_column_unless_it_is_one():
    assert split_dotted("a.b.c", ["a", "a.b"]) == ("a.b", "c")
    assert split_dotted("a.b", ["a", "a.b"]) is None
    assert split_dotted("x.b", ["a"]) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("leak_hits", "2"),
        ("judge.Score", "0.5"),
        ("judge.gpt-4.1.ok", "true"),
        ("steps.1", "b"),
        ("inner.x", "1"),
        ("nothing", ""),
        ("absent", None),
        ("leak_hits.deeper", None),
    ],
)
def test_a_path_reaches_into_a_cell(path, text):
    cell = (
        '{"Leak_Hits": 2.0, "judge": {"score": 0.5, "gpt-4.1": {"ok": true}}, '
        '"steps": ["a", "b"], "inner": "{\\"x\\": 1}", "nothing": NaN}'
    )
    assert cell_at(cell, path) == text


def test_a_cell_that_is_not_json_has_nothing_inside():
    assert [cell_at(cell, "a") for cell in ("", None, "{", "text", "[" * 5000)] == [None] * 5


def test_a_dict_as_pandas_saves_it_is_read_and_never_run():
    assert cell_at("{'ok': True, 'why': None}", "ok") == "true"
    assert cell_at("{'ok': len('x')}", "ok") is None
