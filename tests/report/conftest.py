from pathlib import Path

import pytest

from eval_metrics.report import demo
from tests.report.support import write_runs


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder. In runs.csv, full_loom passes 3 of 4 runs and lean 1 of 8."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    full = [["w", "full_loom", at < 3, 1000 * (at + 1)] for at in range(4)]
    write_runs("runs.csv", full + [["w", "lean", at < 1, 500] for at in range(8)])
    return folder


@pytest.fixture
def report(cli, project):
    """Make the report `out` from runs.csv, with a layout given as text."""

    def make(layout, *options):
        Path("paper.toml").write_text(layout, encoding="utf-8")
        arguments = ["--runs", "runs.csv", "--layout", "paper.toml", "--out-dir", "out"]
        return cli("report", *arguments, *options)

    return make


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    demo(folder)
    return folder
