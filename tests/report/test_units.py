import pytest

from eval_metrics.report.exhibits.quantities import Quantity
from eval_metrics.report.units import readable_unit
from eval_metrics.report.wrapping import wrap


@pytest.mark.parametrize(
    ("stored", "unit", "digits", "value", "shown"),
    [
        ("ns", "ms", 1, 24305690, "24.3"),
        ("ns", "ms", 2, -85000.0, "−0.09"),
        ("s", "min", 1, 90, "1.5"),
        ("rate", "%", 0, 0.125, "13"),
        ("rate", "%", 0, 0.285, "29"),
        ("rate", "%", 0, 1.0, "100"),
        ("rate", "%", 0, 0.9996, "99.96"),
        ("rate", "%", 0, 0.0004, "0.04"),
        ("", "", 1, -0.0, "0.0"),
        ("", "", 1, 2e-15, "2.00e−15"),
        ("", "", 1, 3e100, "3.00e+100"),
        ("", "", 1, None, "n/a"),
    ],
)
def test_numbers_in_print(stored, unit, digits, value, shown):
    assert Quantity("x", "", stored, unit, False, digits).text(value) == shown


@pytest.mark.parametrize(
    ("stored", "values", "unit"),
    [
        ("ns", [24305690], "ms"),
        ("ns", [-85000, 0], "µs"),
        ("ns", [4e12], "s"),
        ("ns", [], "ns"),
        ("B/s", [2.9e8], "MB/s"),
        ("s", [4000], "s"),
        ("USD", [4000], "USD"),
    ],
)
def test_the_unit_suits_the_values(stored, values, unit):
    assert readable_unit(stored, values) == unit


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("NoDryRunAtAll", ["NoDryRun", "AtAll"]),
        ("full_loom two", ["full_", "loom two"]),
        ("x" * 10, ["x" * 8, "xx"]),
    ],
)
def test_labels_break_where_a_reader_would(label, lines):
    assert wrap(label, 8, len) == lines
