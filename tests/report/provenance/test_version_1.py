"""What users stored with a release opens in every later one. Never make stored_v1 again."""

from eval_metrics.report import verify


def test_a_report_layout_and_definitions_of_version_1_still_verify(root):
    result = verify(root / "tests/report/stored_v1/report")
    assert (result.changes, result.inputs) == ([], 4)
