"""The synthetic campaign, read as any results folder is."""

import pytest

from eval_metrics import extract, gate
from eval_metrics.loom.demo import campaign_files
from tests.helpers import record


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    for name, content in campaign_files(matrix_runs=120).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def test_every_metric_has_a_value(campaign):
    found = record(runs=campaign, labels=campaign / "labels", bench=(campaign / "bench").iterdir())
    assert [name for name in found.notes if "." not in name] == []
    assert (found.row_count, found.errors) == (120 + 140, 2)


def test_it_leaves_no_trace_that_would_fail_a_gate(campaign):
    assert gate(runs=campaign, require="TaskSuccessRate >= 0.5").passed


def test_its_parts_give_the_same_numbers_as_the_whole(campaign):
    parts = {
        "observer_db": campaign / "dbs",
        "runs": [campaign / "runs", campaign / "annotations.csv"],
    }
    by = {"group_by": "experiment_id,baseline_or_ablation"}
    assert extract(**parts, **by).records == extract(runs=campaign, **by).records
