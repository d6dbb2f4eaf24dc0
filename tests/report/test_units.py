import pytest

from eval_metrics.present.wrapping import wrap
from eval_metrics.report.units import readable_unit


@pytest.mark.parametrize(
    ("stored", "values", "unit"),
    [
        ("ns", [24305690], "ms"),
        ("ns", [-85000, 0], "µs"),
        ("ns", [4e12], "s"),
        ("ns", [], "ns"),
        ("B/s", [2.9e8], "MB/s"),
        ("s", [4000], "s"),
        ("s", [0.5], "s"),
        ("s", [3.7e-6], "µs"),
        ("USD", [0.001], "USD"),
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
