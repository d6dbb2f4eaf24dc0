from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval_metrics.columns import packed
from eval_metrics.columns.builder import Builder
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Texts, combinations
from eval_metrics.columns.types import (
    COUNT,
    DURATION,
    IDENTIFIER,
    NUMBER,
    PRESENCE,
    TEXT,
    TIME,
    text_type,
)
from eval_metrics.files.values import read_amount, read_number

TEN_O_CLOCK = 1_782_986_400 * 10**9  # 2026-07-02T10:00:00Z


def parsed(kind, *texts):
    return kind.parse(Cells.of(texts)).or_none()


def test_counts_with_thousands_separators():
    assert parsed(COUNT, "12,000", "1 234 567", "1\xa0200") == [12_000, 1_234_567, 1_200]
    assert parsed(COUNT, "12.000", "1,234 567", "0,500", "1,20") == [None] * 4


def test_counts_with_an_exponent():
    assert parsed(COUNT, "1e+05", "1.5E3", "2,5e+01") == [100_000, 1_500, 25]
    assert parsed(COUNT, "1.25e1", "1e19", "-1e3", "1e999") == [None] * 4


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-02T18:00:00+0800",
        "2026-07-02 04:30:00.000-0530",
        "2026-07-02 12:00:00+02",
        "1782986400",
        "1782986400.0",
        "1782986400000",
        "1782986400000.0",
        "1782986400000000",
        "1782986400000000000",
        "1.7829864e+12",
        "1.7829864e+09",
    ],
)
def test_spellings_of_one_instant(text):
    assert parsed(TIME, text) == [TEN_O_CLOCK]
    assert parsed(TIME, "2026-07-02T10:00:00Z", text, None) == [TEN_O_CLOCK, TEN_O_CLOCK, None]


@pytest.mark.parametrize(
    "text",
    ["60", "20260702", "202607021000", "20260702100000", "1.78299E+12", "1782986400.1.2", "NA"],
)
def test_numbers_that_are_no_time(text):
    assert parsed(TIME, text) == [None]


@given(st.integers(5 * 10**17, 5 * 10**18 - 1), st.sampled_from([0, 3, 6, 9]))
def test_epochs_keep_every_digit(nanoseconds, places):
    assert parsed(TIME, f"{Decimal(nanoseconds).scaleb(-places):f}") == [nanoseconds]


def test_words_for_a_missing_value_are_empty_text_for_a_metric_and_stay_as_labels():
    words = ["NA", "N/A", "NaN", "null", "None", "none", "x", None]
    texts = TEXT.parse(Cells.of(words))
    assert texts.or_none() == words
    assert texts.blank_missing().or_none() == [*[""] * 5, "none", "x", None]
    assert parsed(PRESENCE, *words) == [*[""] * 5, "*", "*", None]
    lower = text_type("text", str.lower).parse(Cells.of(["NA", "X"]))
    assert (lower.tolist(), lower.blank_missing().tolist()) == (["NA", "x"], ["", "x"])


def test_a_missing_number_is_not_an_unreadable_one():
    builder = Builder({"cost": NUMBER}, keep_unreadable=True)
    builder.add(0, {"cost": Cells.of(["NA", "nan", "none", "", None, "free", "2"])})
    built = builder.build()
    assert built.columns["cost"].or_none() == [*[None] * 6, 2]
    assert built.unreadable == {"cost": {5: "free"}}


LABELS = st.lists(
    st.tuples(
        st.sampled_from(["", "a-long-prefix-", "another-prefix"]), st.text("abNA\0é", max_size=2)
    ).map("".join),
    min_size=1,
    max_size=12,
)


@given(LABELS, LABELS, st.booleans())
def test_packed_labels_behave_as_a_list(first, second, hashes_collide):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "MIN_LABELS", 1)
        if hashes_collide:
            patch.setattr(packed, "_MIXER", np.uint64(0))
        texts = IDENTIFIER.parse(Cells.of(first)).followed_by([Texts.of(second)])
        rows = first + second
        filled = list(filter(None, rows))
        assert texts.tolist() == texts.distinct().tolist() == rows
        assert list(texts.distinct().labels) == list(dict.fromkeys(["", *rows]))
        assert texts.has_repeats() == (len(set(filled)) < len(filled))
        alone = [Texts.of([row]).hashes()[0] for row in rows]
        assert texts.hashes().tolist() == alone
        assert hashes_collide or len(set(alone)) == len(set(rows))
        ends = texts.take(np.array([-1])).followed_by([Texts.of(["z"]), texts.take(np.array([0]))])
        assert ends.tolist() == [rows[-1], "z", rows[0]]
        assert texts.filled.tolist() == list(map(bool, rows))
        assert texts.equals(rows[0]).tolist() == [row == rows[0] for row in rows]
        assert texts.sort_keys().tolist() == list(map(sorted({"", *rows}).index, rows))
        assert texts.blank_missing().tolist() == ["" if row == "NA" else row for row in rows]


@given(st.lists(st.none() | st.text("019.-+e", max_size=5), max_size=3))
def test_a_column_of_numbers_is_read_as_each_alone(texts):
    assert repr(parsed(NUMBER, *texts)) == repr([read_number(text or "") for text in texts])
    assert parsed(DURATION, *texts) == [read_amount(text or "") for text in texts]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-1, 3), st.integers(0, 5), st.booleans())))
def test_combinations_are_numbered_in_sorted_order(rows):
    arrays = [np.array([row[at] for row in rows], kind) for at, kind in enumerate("iil?")]
    numbers, examples = combinations(arrays)
    assert [rows[at] for at in examples] == sorted(set(rows))
    assert [rows[examples[number]] for number in numbers] == rows
