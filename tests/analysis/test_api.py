import subprocess
import sys

import pytest

import eval_metrics
from fixtures.rows import run


def test_a_result_is_the_commands_json_and_a_data_frame(cli, root):
    path = root / "fixtures/fixture_1.db"
    result = eval_metrics.extract(observer_db=str(path), group_by=["Experiment_ID"], intervals=True)
    options = ["--group-by", "experiment_id", "--intervals", "--format", "json"]
    assert result.to_dict() == cli("extract", "--observer-db", path, *options).json
    frame = result.to_pandas().set_index("experiment_id")
    assert frame["TaskSuccessRate"].to_dict() == {"E1": 2 / 3, "E2": 1 / 2}
    assert frame["TaskSuccessRate.n"].tolist() == [3, 2]


def test_the_notebook_table_keeps_text_as_text(database):
    result = eval_metrics.extract(observer_db=database(run("<b>")), group_by="run_id")
    assert ">&lt;b&gt;<" in result._repr_html_()


def test_without_pandas_the_error_says_what_to_install(database, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(eval_metrics.EvalMetricsError, match="pip install pandas"):
        eval_metrics.extract(observer_db=database()).to_pandas()


def test_the_library_prints_nothing_and_loads_only_what_it_needs(root):
    script = f"""
import sys, eval_metrics
eval_metrics.extract(observer_db={str(root / "fixtures/fixture_3.db")!r})
assert not {{"typer", "rich", "sqlglot", "scipy", "pandas", "matplotlib"}} & set(sys.modules)
eval_metrics.compare(observer_db={str(root / "fixtures/fixture_3.db")!r}, baseline="full_loom")
assert not {{"typer", "rich", "sqlglot", "pandas"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
