"""A saved report is a log like any other."""

import json
from pathlib import Path

import pytest

from eval_metrics.runs.readers import reader_of
from eval_metrics.runs.readers.outline import Outline

STORED = Path(__file__).with_name("stored_v1")


def read(path):
    [log] = reader_of(Outline(Path(path))).read([Path(path)], None)
    return log


@pytest.mark.parametrize(
    ("name", "passed"), [("routing", [True, False, None, True]), ("answers", [True, False, None])]
)
def test_reports_of_the_first_release_are_read(name, passed):
    log = read(STORED / f"{name}.json")
    assert [run.passed for run in log.runs] == passed
    assert [run.task_id for run in log.runs if run.errored] == ["q3"]
    assert (log.runs[0].dataset, log.runs[0].metadata["route"], log.notices) == (name, "sql", [])


def test_a_report_that_lost_a_result_is_partial(write):
    report = json.loads((STORED / "routing.json").read_text())
    del report["results"][1]
    assert [notice.partial for notice in read(write("cut.json", report)).notices] == [True]
