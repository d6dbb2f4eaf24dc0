"""What users stored with a release opens in every later one.

Release 0.1.0 wrote the reports in stored_v1 and stored_v1_revised. Never make them again.
"""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from eval_metrics.report import build, verify
from eval_metrics.report.provenance.mismatches import Mismatch, Sheet
from eval_metrics.report.provenance.version_1 import revisions
from eval_metrics.report.provenance.version_1.digests import has_second_header
from tests.report.support import edit, text


@pytest.fixture
def stored(root, tmp_path, monkeypatch):
    """Work in a copy."""

    def copy(name):
        monkeypatch.chdir(shutil.copytree(root / "tests/report" / name, tmp_path / name))

    return copy


def changes():
    return [(each.kind, each.path, each.message) for each in verify("report").changes]


def execute(statement):
    with closing(sqlite3.connect("observer.db")) as database:
        database.executescript(statement)


def test_a_report_layout_and_definitions_of_version_1_still_verify(stored):
    stored("stored_v1")
    result = verify("report")
    assert (result.changes, result.inputs) == ([], 4)
    assert {each.reason for each in result.revised} <= {revisions.INTERVALS}


def test_corrected_cells_are_listed_with_their_reasons(stored, cli):
    stored("stored_v1_revised")
    outcome = cli("verify", "report", "--format", "json")
    assert (outcome.code, outcome.json["passed"], outcome.json["changes"]) == (0, True, [])
    reasons = {each["message"]: each["reason"] for each in outcome.json["revised"]}

    def reason(row, column, before, now):
        return reasons[f"row {row}, column {column}: has '{before}', but the inputs give '{now}'"]

    assert reason("rehearsed", "TaskSuccessRate", 0.5, 0.0) == revisions.DRY_RUNS
    assert reason("steady", "UnsafeRate", 0.0, 0.5) == revisions.READING
    # Today's scan of the folder would also find two runs of steady.
    assert not any("steady, column TaskSuccessRate" in message for message in reasons)
    assert not any("full_loom" in message for message in reasons)
    printed = cli("verify", "report").out
    assert printed.startswith("Verified: 8 files and 7 inputs are unchanged")
    assert f"{revisions.DRY_RUNS}\n" in printed
    assert "row rehearsed, column TaskSuccessRate: has '0.5'" in printed


@pytest.mark.parametrize(
    ("name", "old", "new", "part"),
    [
        ("runs/a.csv", "0,75", "0,76", "rows"),
        ("runs/b.jsonl", "[1]", "[2]", "rows"),
        ("observer-bench.csv", "900", "901", "rows"),
        ("labels/w.labels.json", "git", "svn", "content"),
        ("metrics.toml", "'model'", "'other'", "content"),
    ],
)
def test_a_changed_file_is_named(stored, name, old, new, part):
    stored("stored_v1_revised")
    edit(name, old, new)
    result = verify("report")
    assert [each for each in changes() if each[0] == "input"] == [
        ("input", f"../{name}", f"has changed ({part})")
    ]
    assert result.revised == []


@pytest.mark.parametrize(
    ("statement", "table"),
    [
        ("UPDATE runs SET effort = 0.3 WHERE run_id = 'n1'", "runs"),
        ("UPDATE runs SET end_time = '2026-01-02T00:00:00Z'", "runs"),
        ("DELETE FROM registry_lookup_samples", "registry_lookup_samples"),
        ("DROP TABLE capability_snapshots", "capability_snapshots"),
    ],
)
def test_a_changed_table_is_named(stored, statement, table):
    stored("stored_v1_revised")
    execute(statement)
    assert changes()[0] == ("input", "../observer.db", f"has changed ({table})")


def test_what_its_release_did_not_read_does_not_count(stored):
    stored("stored_v1_revised")
    execute("UPDATE runs SET model = 'other'; CREATE TABLE events (ts TEXT)")
    Path("runs/later/more.csv").write_text("run_id,passed\nx,true\n")
    Path("runs/again.csv").symlink_to("a.csv")
    lines = text("runs/b.jsonl").splitlines()
    Path("runs/b.jsonl").write_bytes("\r\n".join(reversed(lines)).encode("utf-8-sig"))
    assert changes() == []


def test_files_that_come_or_go_are_named(stored):
    stored("stored_v1_revised")
    Path("runs/b.jsonl").rename("runs/c.jsonl")
    assert changes()[:2] == [
        ("input", "../runs/b.jsonl", "is missing"),
        ("input", "../runs/c.jsonl", "is new"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "column"),
    [("log,2,0,0.5", "log,2,0,0.9", "TaskSuccessRate"), (",0.625,", ",0.125,", "MeanCost")],
)
def test_a_forged_cell_that_no_correction_explains_is_no_revision(stored, old, new, column):
    stored("stored_v1")
    edit(sheet := Path("report/tables/main.csv"), old, new)
    assert ("file", "tables/main.csv", "was edited") in changes()
    manifest = json.loads(text("report/manifest.json"))
    manifest["outputs"]["tables/main.csv"] = hashlib.sha256(sheet.read_bytes()).hexdigest()
    Path("report/manifest.json").write_text(json.dumps(manifest))
    (kind, _, message), *_ = changes()
    assert kind == "cell"
    assert message.startswith(f"row log, column {column}: has")


def test_it_can_be_replaced_by_a_new_report(stored):
    stored("stored_v1")
    inputs = {"observer_db": "observer.db", "runs": "costs.csv", "define": "metrics.toml"}
    build("report", layout="paper.toml", overwrite=True, **inputs)
    result = verify("report")
    assert (result.changes, result.revised) == ([], [])


POINT = {"metric": "TimeToCompletion.p50_seconds", "row_count": "4", "value": "1", "n": "4"}
DIFFERENCE = {"metric": "TaskSuccessRate", "baseline_value": "1", "value": "1", "n": "4"}
TELEMETRY = {"metric": "RegistryLookupHitRate"}


@pytest.mark.parametrize(
    ("column", "stored_row", "changed", "reason"),
    [
        ("value", POINT, {"errors": "2"}, revisions.ERRORS),
        ("ci_low", POINT, {"errors": "0"}, revisions.INTERVALS),
        ("ci_low", POINT, {"value": "2"}, revisions.READING),
        ("value", POINT | TELEMETRY, {"value": ""}, revisions.TELEMETRY),
        ("p_value", DIFFERENCE, {}, revisions.COMPARISONS),
        ("p_value", DIFFERENCE | TELEMETRY, {}, revisions.COMPARISONS),
        ("p_value", DIFFERENCE | TELEMETRY, {"n": "0"}, revisions.TELEMETRY),
    ],
)
def test_the_reason_fits_the_cell(column, stored_row, changed, reason):
    assert (
        revisions.reason_for(Mismatch("", column, stored_row, stored_row | changed), {}) == reason
    )


def test_a_second_header_in_another_order_is_noticed(file):
    rows = "run_id,passed,dry_run\nr1,1,0\n{}\nr2,1,0\n"
    assert not has_second_header(file("same.csv", rows.format("run_id,passed,dry_run")))
    assert has_second_header(file("other.csv", rows.format("run_id,dry_run,passed")))
    assert not has_second_header(file("runs.jsonl", '{"run_id": "r1"}'))


def test_json_lines_are_known_by_their_content(stored):
    stored("stored_v1_revised")
    Path("runs/b.jsonl").rename("runs/b.csv")
    edit("report/manifest.json", "b.jsonl", "b.csv")
    assert changes() == []


def test_bounds_share_the_reason_of_their_value_and_a_lost_row_has_that_of_its_table():
    row = {"RoutingAccuracy": "0.5", "RoutingAccuracy.n": "4"}
    moved = Mismatch("", "RoutingAccuracy.ci_low", row, row | {"RoutingAccuracy": "1"})
    assert revisions.reason_for(moved, {}) == revisions.READING
    assert revisions.reason_for(Mismatch("", "", DIFFERENCE, {}), {}) == revisions.COMPARISONS


def test_groups_that_differed_only_in_case_are_said_to_be_merged():
    files = ["tables/m-A-fdda3ef4.csv", "tables/m-a-6d901f05.csv", "tables/m-b.csv"]
    reasons = [revisions.reason_for_file(name, {}, files) for name in [*files, "tables/m-A.csv"]]
    assert [each == revisions.MERGED for each in reasons] == [True, True, False, True]
    is_merged = revisions.merged_rows(Sheet.parse(b"model,row_count\nA,1\na,2\nb,3\n"))
    assert [is_merged(Mismatch("", "", {"model": name})) for name in "Aab"] == [True, True, False]
