import csv
import json
import re
import subprocess
import sys

import pytest

from eval_metrics import policies
from tests.policies.support import without_timings


@pytest.fixture(autouse=True)
def log(write_log):
    write_log({"request_id": "=1+1", "user_query": "private words"}, {"oracle_tool": "send"})


def test_report_replaces_earlier_outputs_and_writes_the_json_of_evaluate(run, folder):
    (folder / "r.md").write_text("old")
    assert run("report", "--output=r.md", "--json-output=r.json", using=["search"]).out == ""
    assert r"| 50.0% \[9.5, 90.5\] | 0.0% |" in (folder / "r.md").read_text()
    printed = run("evaluate", "--format=json", using=["search"]).json
    written = json.loads((folder / "r.json").read_text())
    assert without_timings(written) == without_timings(printed)


@pytest.mark.parametrize("name", ["log.csv", "tools.yaml", "routers.py"])
def test_an_input_is_never_replaced(run, folder, name):
    before = (folder / name).read_bytes()
    assert run("report", "--output", name, using=["search"]).refused("one of the inputs")
    assert (folder / name).read_bytes() == before


def test_a_dump_never_replaces_the_log(cli, folder):
    (folder / "log.csv").rename("baseline_decisions.csv")
    flags = ["--input=baseline_decisions.csv", "--catalog=tools.yaml", "--dump-decisions=."]
    assert cli("policies", "evaluate", *flags).refused("one of the inputs")


def test_outputs_that_cannot_be_made_are_refused(run):
    assert run("report", "--output=r", "--json-output=./r").refused("both name")
    assert run("evaluate", "--dump-decisions=log.csv").refused("not a folder")


def test_a_dump_stays_in_its_folder_and_holds_no_formula(run, folder):
    run("evaluate", "--dump-decisions=out", "--policy=../up=routers.py:search")
    [dump] = folder.rglob("*_decisions.csv")
    assert dump == folder / "out" / "..%2Fup_decisions.csv"
    assert "\n'=1+1," in dump.read_text()


def test_names_stay_text_and_queries_stay_private(run, folder):
    policy = "--policy=<b>a|[/x]$y$\x1b难=routers.py:search"
    assert "<b>a|[/x]$y$\\x1b难" in run("evaluate", policy).out
    for name in ("r.md", "r.html"):
        assert run("report", "--output", name, policy).code == 0
    markdown, html = ((folder / name).read_text(encoding="utf-8") for name in ("r.md", "r.html"))
    assert r"| \<b\>a\|\[/x\]\$y\$\\x1b难 |" in markdown
    assert "&lt;b&gt;a|" in html
    assert "<b>a" not in html
    assert "private words" not in markdown + html


def test_the_demo_is_self_contained_and_fits_80_columns(cli, folder, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    outcome = cli("policies", "demo", "--output-dir", "new")
    assert max(map(len, outcome.out.splitlines())) <= 80
    assert "synthetic" in outcome.out
    html = (folder / "new/synthetic_report.html").read_text(encoding="utf-8")
    assert "image/svg+xml" in html
    assert re.findall(r'(?:src="|href="|url\()(?!#|data:)', html) == []


def test_a_tie_is_called_a_tie(run):
    assert "it is a tie with search" in run("evaluate", using=["search", "careful"]).out


def test_python_gives_the_json_of_the_command_and_prints_nothing(run, capfd):
    result = policies.evaluate("log.csv", catalog="tools.yaml")
    assert tuple(capfd.readouterr()) == ("", "")
    assert result.to_dict() == run("evaluate", "--format=json").json


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("eval_metrics.policies", {"typer", "rich", "matplotlib", "jinja2", "scipy"}),
        ("eval_metrics.cli.policies", {"numpy", "eval_metrics.policies"}),
    ],
)
def test_imports_stay_light(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert unwanted.isdisjoint(loaded)


def test_missing_folders_are_created(run, cli, folder):
    assert run("report", "--output=a/b/r.md", "--json-output=c/r.json").code == 0
    assert cli("policies", "generate-data", "--output=d/log.csv").code == 0
    assert all((folder / name).exists() for name in ("a/b/r.md", "c/r.json", "d/log.csv"))


def test_csv_has_a_row_for_each_policy(run):
    outcome = run("evaluate", "--format=csv", using=["refund", "search"])
    rows = csv.DictReader(outcome.out.splitlines())
    found = [(row["policy_name"], row["success_rate"]) for row in rows]
    assert found == [("search", "0.5"), ("refund", "0.0")]


def test_text_is_the_same_as_table(run):
    assert run("evaluate", "--format=text").out == run("evaluate", "--format=table").out != ""
