import pytest

from tests.helpers import record, warnings

ROWS = "task_id,score,cost_usd\na,1,1\nb,0,2\nc,1,6\n"


@pytest.mark.parametrize("last", ["Average,0.667,3", "mean,0.67,", "Overall,66.7%,3", "Avg:,,3"])
def test_an_average_below_the_table_is_no_run(file, last):
    path = file("r.csv", ROWS + last)
    assert record(runs=path).row_count == 3
    assert record(runs=path).value("MeanScore") == pytest.approx(2 / 3)
    assert "line 5" in warnings(runs=path)["runs.summary_line"]


@pytest.mark.parametrize(
    ("more", "runs", "mean"),
    [
        ("Mean,0.2,1", 4, 0.55),
        ("mean,1,1", 4, 0.75),
        ("mean,,9", 4, 0.5),
        ("Mean,0.7,1\nd,0.3,1", 5, 0.6),
    ],
)
def test_a_task_of_such_a_name_is_a_run(file, more, runs, mean):
    path = file("r.csv", ROWS + more)
    found = record(runs=path)
    assert (found.row_count, found.value("MeanScore")) == (runs, pytest.approx(mean))
    assert "line 5" in warnings(runs=path)["runs.like_a_summary"]
    assert "runs.summary_line" not in warnings(runs=path)


def test_a_task_of_such_a_name_in_a_large_table_is_a_run(file):
    rows = "".join(f"task-{n:060},1\n" for n in range(40_000))
    assert record(runs=file("r.csv", f"task_id,passed\nmean,0\n{rows}")).row_count == 40_001


def test_a_last_task_of_such_a_name_in_a_large_table_is_a_run(file):
    rows = "".join(f"t{n},1\n" for n in range(20_001))
    found = record(runs=file("r.csv", f"task_id,passed\n{rows}mean,0\n"))
    assert found.value("TaskSuccessRate") == 20_001 / 20_002
