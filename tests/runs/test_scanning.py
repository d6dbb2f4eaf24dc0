import gzip

from fixtures.harnesses import inspect_sample, write_inspect
from tests.helpers import warnings
from tests.runs.reading import doubts, sizes


def one_run(name, separator=","):
    return f"run_id{separator}passed\n{name}{separator}true\n"


def test_a_folder_gives_its_tables_in_every_format_and_names_those_below(file, tmp_path):
    file("m/a.csv", one_run("a"))
    file("m/b.TSV", one_run("b", "\t"))
    file("m/c.csv.gz", gzip.compress(one_run("c").encode()))
    file("m/d.json", '[{"run_id": "d", "passed": true}]')
    file("m/e.ndjson", '{"run_id": "e", "passed": true}\n')
    file("m/f.json", '{"run_id": "f", "passed": true}\n{"run_id": "g", "passed": true}\n')
    file("m/._a.csv", b"\0\5")
    assert sizes(tmp_path / "m") == {"m": 7}
    assert not doubts(tmp_path / "m")
    below = file("m/day2/h.csv", one_run("h"))
    assert sizes(tmp_path / "m") == {"m": 7}
    assert str(below) in doubts(tmp_path / "m")["runs.unread_table"]
    assert not doubts([tmp_path / "m", below.parent])


def test_files_that_are_no_evidence_stop_nothing(file, tmp_path):
    file("runs.csv", one_run("a"))
    file("README.md", "# Results")
    file("settings.json", '{"temperature": 0.7}')
    file("data/questions.csv", "question,answer\n1+1,2\n")
    file("data/config.json", '{"run_id": "a"}')
    (tmp_path / "data" / "loop").symlink_to(tmp_path)
    assert [*sizes(tmp_path).values()] == [1]
    assert not doubts(tmp_path)
    assert "settings.json" in warnings(runs=tmp_path)["runs.passed_over"]


def test_a_table_whose_outcome_has_another_name_is_partial(cli, file, tmp_path):
    file("b.csv", "instance,is_resolved\nx,false\ny,true\n")
    assert cli("extract", tmp_path, "--format", "csv").refused("--column passed=is_resolved")
    file("a.csv", one_run("a"))
    assert "b.csv" in doubts(tmp_path)["runs.unknown_table"]


def test_a_log_that_was_cut_short_is_partial(cli, tmp_path):
    cut = write_inspect(tmp_path / "day2" / "b.json", [inspect_sample(1, "I")])
    cut.write_bytes(cut.read_bytes()[:-40])
    assert cli("extract", tmp_path, "--format", "csv").refused("b.json", "not whole JSON")
    write_inspect(tmp_path / "a.json", [inspect_sample(1, "C")])
    assert "b.json" in doubts(tmp_path)["runs.unreadable_file"]


def test_a_folder_with_tables_only_below_says_what_to_name(cli, file, tmp_path):
    file("a/runs.csv", one_run("a"))
    assert cli("extract", tmp_path, "--format", "csv").refused("runs.csv", "name them")


def test_a_glob_may_name_what_a_harness_leaves_beside_its_logs(file, tmp_path):
    write_inspect(tmp_path / "a.eval", [inspect_sample(1, "C")])
    file("logs.json", '{"a.eval": {"status": "success"}}')
    file("notes.md", "A first try.\n")
    assert sizes([*tmp_path.iterdir()]) == {"lab/small": 1}
    assert not doubts([*tmp_path.iterdir()])


def test_a_report_inside_the_folder_is_no_input(file, tmp_path):
    file("runs.csv", one_run("a"))
    file(
        "out/manifest.json", '{"format": "eval-metrics report", "tool_version": "1", "outputs": {}}'
    )
    file("out/runs.csv", one_run("a"))
    assert not doubts(tmp_path)
