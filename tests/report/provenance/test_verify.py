import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.report.support import FIGURE, TABLE, edit, text, write_runs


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
    assert cli("verify", "link").out == "Verified: 5 files follow from 2 inputs.\n"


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
        ("tables/t.tex", "& 13 &", "& 93 &", "has '93', but the inputs give '13'"),
        ("tables/t.md", "| 13", "| 93", "lean"),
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
