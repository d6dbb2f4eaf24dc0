import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest

from eval_metrics.engine import study
from eval_metrics.report import build
from tests.report.support import FIGURE, TABLE, tree


def test_the_same_inputs_give_the_same_bytes(report, project, command):
    Path("notes.csv").write_text("run_id,family\nr0,a\n")
    report(TABLE + FIGURE, "--runs", "notes.csv")
    (elsewhere := project.parent / "elsewhere").mkdir()
    (elsewhere / "matplotlibrc").write_text("font.size: 20\nsavefig.bbox: tight\ntext.usetex: 1\n")
    paths = {"--layout": "paper.toml", "--out-dir": "again"}.items()
    paths = [("--runs", "notes.csv"), ("--runs", "runs.csv"), *paths]
    arguments = [f"{option}={project / name}" for option, name in paths]
    environment = os.environ | {"SOURCE_DATE_EPOCH": "1", "PYTHONHASHSEED": "7"}
    subprocess.run([*command, "report", *arguments], cwd=elsewhere, env=environment, check=True)
    assert tree("again") == tree("out")
    assert not any(str(project).encode() in content for content in tree("out").values())


def test_overwrite_replaces_a_report_and_nothing_else(report):
    report(TABLE)
    assert report(TABLE).refused("--overwrite")
    assert report(TABLE.replace('"t"', '"u"'), "--overwrite").code == 0
    assert sorted(os.listdir("out/tables")) == ["u.csv", "u.md", "u.pdf", "u.tex"]
    Path("out/tables/mine.tex").touch()
    assert report(TABLE, "--overwrite").refused("tables/mine.tex")
    Path("out/manifest.json").write_text('{"outputs": {}}')
    assert report(TABLE, "--overwrite").refused("no manifest.json of ours")


def test_the_inputs_are_read_once(report, monkeypatch):
    real, calls = study.read_evidence, []
    monkeypatch.setattr(study, "read_evidence", lambda *a: calls.append(a) or real(*a))
    assert report(TABLE + TABLE.replace('"t"', '"u"') + 'baseline = "lean"').code == 0
    assert len(calls) == 1


def test_the_api_is_quiet_and_leaves_matplotlib_as_it_was(project, capfd):
    Path("paper.toml").write_text(FIGURE)
    with matplotlib.rc_context({"font.size": 20}):
        before = matplotlib.rcParams.copy()
        result = build("out", runs=Path().glob("*.csv"), layout="paper.toml")
        assert matplotlib.rcParams.copy() == before
    assert (result.runs, result.tables, result.figures) == (12, [], ["f"])
    assert capfd.readouterr() == ("", "")
    with pytest.raises(TypeError, match="benchmarks"):
        build("other", runs="runs.csv", benchmarks="x.csv")


def test_verifying_loads_neither_the_command_line_nor_matplotlib(report):
    report(FIGURE)
    script = """
import sys, eval_metrics.report
assert eval_metrics.report.verify("out").passed
print({"typer", "rich", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_reports_built_in_threads_are_the_same_and_leave_matplotlib_as_it_was(project):
    Path("paper.toml").write_text(FIGURE)
    with matplotlib.rc_context({"font.size": 20}):
        before = matplotlib.rcParams.copy()
        build("alone", runs="runs.csv", layout="paper.toml")
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda name: build(name, runs="runs.csv", layout="paper.toml"), "abc"))
        assert matplotlib.rcParams.copy() == before
    assert [tree(name) for name in "abc"] == [tree("alone")] * 3
