import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from eval_metrics.packs import InputOptions
from eval_metrics.report import Discrepancy, Verification, build
from eval_metrics.runs.digests import Digests
from tests.report.support import FIGURE, TABLE, edit, read_rows, text, write_runs


def failed(outcome, *phrases):
    return outcome.code == 1 and all(phrase in outcome.out for phrase in phrases)


def change_manifest(**changes):
    Path("out/manifest.json").write_text(
        json.dumps(json.loads(text("out/manifest.json")) | changes)
    )


def renew_digests():
    names = json.loads(text("out/manifest.json"))["outputs"]
    change_manifest(
        outputs={name: hashlib.sha256(Path("out", name).read_bytes()).hexdigest() for name in names}
    )


def test_it_passes_after_the_project_has_moved(report, cli, project, monkeypatch):
    outside = Path("runs.csv").rename(project.parent / "outside.csv")
    Path("runs.csv").symlink_to(outside)
    report(TABLE)
    monkeypatch.chdir(project.parent)
    Path("deeper").mkdir()
    project.rename("deeper/moved")
    Path("link").symlink_to("deeper/moved/out")
    assert cli("verify", "link").out == "Verified: 7 files follow from 2 inputs.\n"


def test_it_passes_when_the_report_is_written_through_a_link(cli, project):
    (project.parent / "far/away").mkdir(parents=True)
    Path("results").symlink_to(project.parent / "far/away")
    Path("paper.toml").write_text(TABLE)
    cli("report", "--runs", "runs.csv", "--layout", "paper.toml", "--out-dir", "results/out")
    assert cli("verify", "results/out").code == 0


def test_the_order_of_rows_does_not_count(report, cli):
    report(TABLE)
    header, *rows = text("runs.csv").splitlines()
    Path("runs.csv").write_text("\n".join([header, *reversed(rows)]))
    assert cli("verify", "out").code == 0


def test_an_edited_outcome_is_named_with_its_cells(report, cli):
    report(TABLE)
    edit("runs.csv", "full_loom,True", "full_loom,False")
    assert failed(
        cli("verify", "out"),
        "input ../runs.csv: has changed",
        "row full_loom, column TaskSuccessRate: has '0.75', but the inputs give '0.5'",
    )


def test_an_edit_that_is_still_in_the_wal_is_noticed(report, cli):
    with closing(sqlite3.connect("o.db", isolation_level=None)) as database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE runs (run_id TEXT, success_oracle_result TEXT);
            INSERT INTO runs VALUES ('x', 'pass');
            PRAGMA wal_checkpoint(TRUNCATE);
        """)
        report(TABLE, "--observer-db", "o.db")
        size = Path("o.db-wal").stat().st_size
        database.execute("UPDATE runs SET success_oracle_result = 'fail'")
        assert Path("o.db-wal").stat().st_size > size
        assert failed(cli("verify", "out"), "input ../o.db: has changed (runs)")


@pytest.mark.parametrize("with_digest", [False, True])
@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("tables/t.csv", "0.125", "0.925", "row lean, column TaskSuccessRate: has '0.925'"),
        ("tables/t.tex", "& 8 &", "& 9 &", "has '9', but the inputs give '8'"),
        ("tables/t.md", "| 8 |", "| 9 |", "lean"),
        ("numbers.tex", "{13", "{93", "t/lean/TaskSuccessRate"),
        ("index.html", ">13<", ">93<", "has '93'"),
    ],
)
def test_an_edited_cell_is_named(report, cli, name, old, new, named, with_digest):
    report(TABLE)
    edit(f"out/{name}", old, new)
    if with_digest:
        renew_digests()
    assert failed(cli("verify", "out"), f"cell {name}", named)


def test_a_forged_row_cannot_hide_behind_the_true_one(report, cli):
    report(TABLE)
    header, first, second = text("out/tables/t.csv").splitlines()
    Path("out/tables/t.csv").write_text("\n".join([header, first + "9", first, second]))
    renew_digests()
    assert failed(cli("verify", "out"), "has 3 rows, but the inputs give 2")


def test_files_that_come_to_or_go_from_an_input_folder_are_named(report, cli):
    Path("more").mkdir()
    Path("more/a.csv").write_text("run_id,family\nr0,a\n")
    report(TABLE, "--runs", "more")
    Path("more/a.csv").rename("more/b.csv")
    outcome = cli("verify", "out", "--format", "json")
    assert outcome.json["changes"] == [
        {"kind": "input", "path": "../more/a.csv", "message": "is missing"},
        {"kind": "input", "path": "../more/b.csv", "message": "is new"},
    ]
    shutil.rmtree("more")
    assert failed(cli("verify", "out"), "input ../more/a.csv: is missing")


def test_an_edited_layout_or_definition_is_named(report, cli):
    Path("own.toml").write_text('[metrics.Wait]\nkind = "mean"\nof = "duration_ms"')
    report(TABLE, "--define", "own.toml")
    edit("own.toml", "mean", "sum")
    edit("paper.toml", "TaskSuccessRate", "Wait")
    assert failed(cli("verify", "out"), "../own.toml: has changed", "../paper.toml: has changed")


def test_inputs_that_now_contradict_each_other_fail_the_check(report, cli):
    write_runs("copy.csv", [["w", "full_loom", True, 1000]])
    report(TABLE, "--runs", "copy.csv")
    edit("copy.csv", "True", "False")
    assert failed(cli("verify", "out"), "can no longer be used", "copy.csv", "r0")


def test_a_figure_is_held_to_its_digest_and_its_data_to_the_inputs(report, cli):
    report(FIGURE)
    Path("out/figures/f.png").write_bytes(b"as another Matplotlib would draw it")
    assert failed(cli("verify", "out"), "file figures/f.png: was edited")
    renew_digests()
    assert cli("verify", "out").code == 0
    Path("out/figures/f.pdf").unlink()
    assert failed(cli("verify", "out"), "file figures/f.pdf: is missing")


def test_another_releases_report_is_held_to_its_numbers_and_not_its_wording(report, cli):
    report(TABLE)
    edit("out/tables/t.md", "n counts runs", "n is the number of runs")
    edit("out/tables/t.csv", "0.125", "0.12500000000000003")
    renew_digests()
    change_manifest(tool_version="0.0.1")
    assert cli("verify", "out").code == 0
    edit("out/tables/t.csv", "0.75", "0.76")
    renew_digests()
    assert failed(cli("verify", "out"), "has '0.76'")


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"version": 3}, "Upgrade"),
        ({"format": "other"}, "no manifest.json of ours"),
        ({"outputs": {"../runs.csv": ""}}, "is no file of a report"),
        ({"inputs": []}, "inputs"),
    ],
)
def test_a_manifest_that_cannot_be_used_is_bad_input(report, cli, changes, phrase):
    report(TABLE)
    change_manifest(**changes)
    assert cli("verify", "out").refused(phrase)


def test_the_manifest_names_the_columns_of_each_digest(report, cli, database):
    path = database(("runs", {"run_id": "x", "success_oracle_result": "pass", "mood": "a"}))
    report(TABLE, "--observer-db", path)
    inputs = json.loads(text("out/manifest.json"))["inputs"]
    assert {"run_id", "passed"} <= set(inputs["../runs.csv"]["rows"]["columns"])
    covered = inputs["../../observer.db"]["runs"]["columns"]
    assert "success_oracle_result" in covered
    assert "mood" not in covered
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("UPDATE runs SET mood = 'b'")
    assert cli("verify", "out").code == 0


def test_a_later_release_may_read_more_columns_and_tables(report, cli, database, monkeypatch):
    path = database(("runs", {"run_id": "x", "success_oracle_result": "pass", "mood": "a"}))
    report(TABLE, "--observer-db", path)
    add_table = Digests.add_table

    def add_more(self, path, table, columns):
        add_table(self, path, table, [*columns, "mood"])

    monkeypatch.setattr(Digests, "add_table", add_more)
    assert failed(cli("verify", "out"), "observer.db: has changed (")
    change_manifest(tool_version="0.0.1")
    assert cli("verify", "out").code == 0


def test_every_option_of_the_engine_is_recorded_and_used_again(report, cli):
    edit("runs.csv", "lean,False", "lean,")
    report(TABLE, "--errors", "exclude", "--tasks", "fixed")
    options = json.loads(text("out/manifest.json"))["options"]
    assert options.keys() >= InputOptions.__annotations__.keys()
    assert (options["errors"], options["tasks"]) == ("exclude", "fixed")
    assert cli("verify", "out").code == 0
    change_manifest(options=options | {"errors": "count"})
    assert failed(cli("verify", "out"), "row lean, column TaskSuccessRate")


@pytest.mark.parametrize("option", [{"errors": "x"}, {"task": 1}, {"column": 1}, {"other": 1}])
def test_an_option_that_cannot_be_used_is_bad_input(report, cli, option):
    report(TABLE)
    change_manifest(options=json.loads(text("out/manifest.json"))["options"] | option)
    assert cli("verify", "out").refused("manifest.json: options")


def test_it_is_a_gate_in_every_format(report, cli):
    report(TABLE)
    assert 'tests="3" failures="0"' in cli("verify", "out", "--format", "junit").out
    Path("out/tables/t.md").unlink()
    outcome = cli("verify", "out", "--format", "markdown")
    assert failed(outcome, "**Not verified: 1 change.**", "| file tables/t.md | is missing |")


def test_only_the_first_changes_of_a_kind_are_printed():
    changes = [Discrepancy("cell", "t.csv", f"row {at}") for at in range(22)]
    *_, last, rest = Verification(1, 1, changes).to_text().splitlines()
    assert (last, rest) == (
        "FAIL cell t.csv: row 19",
        "FAIL 2 more cells: --format json lists them all.",
    )


def test_named_systems_are_recorded(cli, project):
    Path("paper.toml").write_text(TABLE.replace("baseline_or_ablation", "system"))
    Path("a.csv").write_text("task_id,passed\nt1,1\nt2,0\n")
    Path("b=1.csv").write_text("task_id,passed\nt1,1\nt2,1\n")
    cli("report", "old=a.csv", "b=1.csv", "--layout", "paper.toml", "--out-dir", "out")
    options = json.loads(text("out/manifest.json"))["options"]
    assert (options["runs"], options["systems"]) == (["../b=1.csv"], {"old": ["../a.csv"]})
    assert [row["system"] for row in read_rows("out/tables/t.csv")] == ["b=1", "old"]
    assert cli("verify", "out").code == 0


def test_a_harness_log_is_held_to_its_bytes(cli, project):
    Path("paper.toml").write_text(TABLE.replace("baseline_or_ablation", "system"))
    Path("logs").mkdir()
    Path("logs/a.xml").write_text('<testsuite><testcase name="t" time="1"/></testsuite>')
    cli("report", "logs", "--layout", "paper.toml", "--out-dir", "out")
    assert cli("verify", "out").code == 0
    edit("logs/a.xml", 'time="1"', 'time="2"')
    assert failed(cli("verify", "out"), "input ../logs/a.xml: has changed (bytes)")


def test_a_report_of_a_table_in_memory_is_written_but_never_verified(cli, project):
    Path("paper.toml").write_text(TABLE)
    rows = [{"baseline_or_ablation": "lean", "passed": passed} for passed in (True, False)]
    build("out", runs=rows, layout="paper.toml")
    assert read_rows("out/tables/t.csv")[0]["TaskSuccessRate"] == "0.5"
    assert "--list-runs" not in text("out/index.html")
    assert failed(cli("verify", "out"), "a table in memory")


def test_warnings_name_files_from_the_report_so_that_it_can_move(cli, project, monkeypatch):
    Path("paper.toml").write_text(TABLE)
    Path("logs").mkdir()
    Path("logs/a.csv").write_text("baseline_or_ablation,passed\nlean,1\nlean,\n")
    cli("report", "logs", "--layout", "paper.toml", "--out-dir", "out")
    assert "errored (../logs/a.csv" in text("out/index.html")
    assert str(project) not in text("out/index.html") + text("out/manifest.json")
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    assert cli("verify", "out").code == 0


def test_a_default_report_is_checked_with_all_that_was_read_to_choose_its_layout(cli, project):
    write_runs("runs.csv", [["w", "full_loom", True, 1, "free"]], "cost_usd")
    assert "'free'" in cli("report", "runs.csv", "--out-dir", "out").err
    assert cli("verify", "out").code == 0
