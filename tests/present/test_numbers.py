import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval_metrics.present.numbers import (
    PERCENT,
    POINTS,
    NumberFormat,
    level,
    number,
    p_equals,
    p_value,
    percent,
)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0, "0"),
        (-0.0, "0"),
        (12, "12"),
        (0.5, "0.5"),
        (0.1 + 0.2, "0.3"),
        (0.0355, "0.0355"),
        (-2.345, "−2.35"),
        (1234.5, "1235"),
        (100.0, "100"),
        (99.96, "100"),
        (0.9996, "0.9996"),
        (1.0004, "1.0004"),
        (1e-7, "0.0000001"),
        (1e-9, "0.000000001"),
        (1e-10, "1.00e−10"),
        (2e-15, "2.00e−15"),
        (10**12 - 1, "999999999999"),
        (10**12, "1.00e+12"),
        (3e100, "3.00e+100"),
        (math.inf, "∞"),
        (-math.inf, "−∞"),
        (math.nan, "n/a"),
        (None, "n/a"),
    ],
)
def test_a_number_on_its_own(value, shown):
    assert number(value) == shown


@pytest.mark.parametrize(
    ("share", "shown"),
    [(1, "100.0%"), (0, "0.0%"), (2499 / 2500, "99.96%"), (0.0004, "0.04%"), (0.2855, "28.6%")],
)
def test_percentages(share, shown):
    assert percent(share) == shown


@given(st.floats(0, 1 - 1e-12, exclude_min=True, allow_subnormal=False))
def test_some_is_never_printed_as_none_or_all(share):
    assert 0 < float(percent(share).removesuffix("%").replace("−", "-")) < 100


def test_a_difference_has_its_sign_and_its_bounds_have_theirs():
    assert str(POINTS.cell(0.056, -0.002, 0.113, signed=True)) == "+5.6 [−0.2, 11.3]"
    assert [number(value, signed=True) for value in (0.2, 0, -0.2)] == ["+0.2", "0", "−0.2"]
    assert POINTS.interval(0.01, 0.02, signed=True) == "[+1.0, +2.0]"


def test_a_cell_sorts_by_its_unrounded_value_and_says_which_bound_it_lacks():
    cell = PERCENT.cell(0.12345, 0.1, None)
    assert (cell.text, cell.interval, cell.sort_value) == ("12.3%", "[10.0, ?]", 0.12345)
    assert (str(PERCENT.cell(0.5)), str(PERCENT.cell(None, 0, 1))) == ("50.0%", "n/a")
    assert PERCENT.interval(0.1, 0.2) == "[10.0%, 20.0%]"


@pytest.mark.parametrize(
    ("column", "estimate", "shown"),
    [
        ([1.2, 3.4, 0.0355], (3.4, 3.1, 3.777), "3.40 [3.10, 3.78]"),
        ([1.2, 3.4, 0.0355], (0.0355, 0.0312, 0.04), "0.0355 [0.0312, 0.0400]"),
        ([1.2, 3.4, 0.0355], (0.25, 0.1, 0.4), "0.25 [0.10, 0.40]"),
        ([0.5, 120, None, 0, 130, 4000], (120.4, 110, 130), "120 [110, 130]"),
        ([0.5, 120], (120.4,), "120.400"),
        ([120], (120.2, 120.1, 120.3), "120.2 [120.1, 120.3]"),
        ([120], (120, 120, 120), "120 [120, 120]"),
        ([120], (0, -0.02, 0.03), "0.0000 [−0.0200, 0.0300]"),
        ([12000], (12345.6,), "12346"),
        ([1.5], (1.5, 1, math.inf), "1.50 [1.00, ∞]"),
        ([0, None], (0,), "0"),
        ([0.5], (0.9999,), "0.9999"),
    ],
)
def test_a_column_shares_its_decimals_but_loses_no_significant_digit(column, estimate, shown):
    assert str(NumberFormat.fitting(column).cell(*estimate)) == shown


def test_a_scale_changes_the_unit_and_chosen_decimals_are_kept():
    assert NumberFormat.fitting([24305690], scale=1e-6).text(24305690) == "24.3"
    assert NumberFormat(2).text(0.0355) == "0.04"


@pytest.mark.parametrize(
    ("p", "shown"),
    [
        (0.00099, "<0.001"),
        (0.001, "0.001"),
        (0.0064, "0.006"),
        (0.05, "0.050"),
        (0.04996, "0.04996"),
        (0.0504, "0.0504"),
        (0.9995, ">0.999"),
        (1, "1.000"),
        (None, "n/a"),
    ],
)
def test_p_values(p, shown):
    assert p_value(p) == shown


def test_phrases():
    assert (p_equals(0.006), p_equals(1e-9)) == ("p = 0.006", "p < 0.001")
    assert (level(0.95), level(0.999), level(0.57)) == ("95%", "99.9%", "57%")
