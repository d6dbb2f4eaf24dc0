import pytest

from fixtures.harnesses import inspect_sample, swe_bench_details, write_inspect, write_json
from tests.helpers import warnings
from tests.runs.reading import doubts, sizes, tally

TASKS = "task_id,passed\nt1,true\nt2,false\n"
IDS = "run_id,passed\nr1,true\nr2,false\n"
SAMPLES = [inspect_sample(1, "C"), inspect_sample(2, "I")]


@pytest.mark.parametrize("content", [TASKS, IDS, "passed\ntrue\nfalse\n"])
def test_tables_of_the_same_tasks_are_systems_however_they_are_given(file, tmp_path, content):
    paths = [file(f"gpt-{n}.csv", content) for n in (4, 5)]
    assert sizes(paths) == sizes(paths[::-1]) == sizes(tmp_path) == {"gpt-4": 2, "gpt-5": 2}


def test_shards_are_one_system(file, tmp_path):
    paths = [file(f"m/part-{n}.csv", f"task_id,passed\na{n},true\nb{n},true\n") for n in (1, 2)]
    assert sizes(tmp_path / "m") == {"m": 4}
    assert "part-1.csv, part-2.csv" in warnings(runs=tmp_path / "m")["runs.files_pooled"]
    assert sizes(paths) == {"part-1": 2, "part-2": 2}


def test_the_shards_of_two_systems_in_one_folder(file, tmp_path):
    for name in ("old", "new"):
        for n in (1, 2):
            file(f"{name}-{n}.csv", f"task_id,passed\na{n},true\nb{n},true\n")
    assert sizes(tmp_path) == {"new": 4, "old": 4}


def test_a_file_for_each_run_is_one_system(file, tmp_path):
    paths = [file(f"m/{name}.csv", f"run_id,task_id,passed\n{name},t,true\n") for name in "abc"]
    assert sizes(paths) == sizes(tmp_path / "m") == {"m": 3}


def test_tables_with_other_ids_are_one_only_in_one_folder_and_then_it_is_said(file, tmp_path):
    paths = [file("m/a.csv", IDS), file("m/b.csv", IDS.replace("\nr", "\ns"))]
    assert sizes(paths) == {"a": 2, "b": 2}
    assert sizes(tmp_path / "m") == {"m": 4}
    assert "'m' (a.csv, b.csv)" in warnings(runs=tmp_path / "m")["runs.files_pooled"]


def test_files_of_one_name_take_their_folders(file):
    assert sizes([file("old/runs.csv", IDS), file("new/runs.csv", IDS)]) == {"new": 2, "old": 2}


def test_a_table_names_its_own_systems(file):
    path = file("t.csv", "model,task_id,passed\na,t,true\nb,t,false\n")
    assert sizes(path) == {"a": 1, "b": 1}
    assert sizes(f"x={path}") == {"x/a": 1, "x/b": 1}


def test_the_same_ids_under_two_names_are_different_runs(file):
    path = file("t.csv", IDS)
    assert tally([f"a={path}", f"b={path}"]) == {"a": (2, 0, 0.5), "b": (2, 0, 0.5)}
    assert sizes([f"a={path}", f"a={file('u.csv', IDS)}"]) == {"a": 2}


def test_a_path_that_exists_stays_a_path(cli, file):
    path = file("t=0.7.csv", IDS)
    assert sizes(str(path)) == {"t=0.7": 2}
    assert sizes(f"k=1={path}") == {"k=1": 2}
    assert cli("extract", "a=nowhere.csv", "--format", "csv").refused("nowhere.csv", "no such")
    assert cli("extract", "a=", "--format", "csv").refused("NAME=PATH")


def test_a_table_without_outcomes_annotates_every_system(file):
    notes = file("notes.csv", "run_id,level\nr1,easy\nr2,hard\n")
    runs = [file("a.csv", IDS), file("b.csv", IDS), notes]
    assert "notes.csv" in warnings(runs=runs)["runs.shared_annotation"]
    found = sizes(runs, "system,level")
    assert found == {"a/easy": 1, "a/hard": 1, "b/easy": 1, "b/hard": 1}


def test_an_annotation_beside_one_systems_runs_is_about_those(file, tmp_path):
    for name in "ab":
        file(f"{name}/runs.csv", IDS)
        file(f"{name}/notes.csv", f"run_id,by\nr1,{name}\nr2,{name}\n")
    assert sizes([tmp_path / "a", tmp_path / "b"], "system,by") == {"a/a": 2, "b/b": 2}


def test_an_annotation_may_name_the_systems(file):
    runs, notes = file("runs.csv", IDS), file("notes.csv", "run_id,model\nr1,x\nr2,y\n")
    assert tally([runs, notes]) == {"x": (1, 0, 1), "y": (1, 0, 0)}
    assert sizes([f"mine={runs}", notes]) == {"mine": 2}


def test_a_table_may_give_the_outcome_that_another_lacks(file):
    first = file("a.csv", "run_id,passed\nr1,\nr2,false\n")
    assert [*tally([first, file("b.csv", "run_id,passed\nr1,true\n")]).values()] == [(2, 0, 0.5)]


def test_looms_tables_merge_by_id(file):
    content = "run_id,baseline_or_ablation,passed\nr1,full_loom,true\n"
    paths = [file("a.csv", content), file("b.csv", content)]
    assert sizes(paths, "baseline_or_ablation") == {"full_loom": 1}


def test_two_logs_of_one_model_given_apart_are_a_before_and_an_after(tmp_path):
    paths = [write_inspect(tmp_path / f"{name}.eval", SAMPLES) for name in ("before", "after")]
    assert sizes(paths) == {"after": 2, "before": 2}
    assert sizes(tmp_path) == {"lab/small": 4}
    assert "after.eval, before.eval" in warnings(runs=tmp_path)["runs.files_pooled"]
    other = write_inspect(tmp_path / "c.eval", SAMPLES, model="big")
    assert [*sizes([*paths, other])] == ["big", "lab/small (after)", "lab/small (before)"]


def test_logs_of_one_model_with_other_settings_or_folders_stay_apart(tmp_path):
    write_inspect(tmp_path / "a/cold.eval", SAMPLES, model_generate_config={"temperature": 0})
    write_inspect(tmp_path / "a/warm.eval", SAMPLES, model_generate_config={"temperature": 1})
    assert sizes(tmp_path / "a") == {"cold": 2, "warm": 2}
    for side in ("old", "new"):
        for task in ("x", "y"):
            write_inspect(tmp_path / "b" / side / f"{side}{task}.eval", SAMPLES, task=task)
    assert sizes(tmp_path / "b") == sizes([*tmp_path.glob("b/*")]) == {"new": 4, "old": 4}


def test_one_models_logs_of_different_datasets_are_one_system(tmp_path):
    paths = [write_inspect(tmp_path / task / f"{task}.eval", SAMPLES, task=task) for task in "xy"]
    assert sizes(paths) == sizes(tmp_path) == {"lab/small": 4}


def test_a_name_does_not_pool_the_models_of_one_file(tmp_path):
    path = write_json(tmp_path / "b.json", {name: swe_bench_details([True]) for name in "ab"})
    assert sizes(f"june={path}") == {"june/a": 1, "june/b": 1}


def test_rows_in_memory_stand_beside_files(file):
    rows = [{"system": "mine", "task_id": "t1", "passed": True}]
    assert sizes(rows) == {"mine": 1}
    assert sizes([file("a.csv", TASKS), rows]) == {"a": 2, "mine": 1}


def test_an_annotation_does_not_reach_into_another_systems_folder_or_name(file):
    a, b = file("a/runs.csv", IDS), file("b/runs.csv", IDS)
    notes = file("a/notes.csv", "run_id,by\nr1,x\nr2,x\n")
    assert sizes([a, notes, b], "system,by") == {"a/x": 2, "b/": 2}
    assert sizes([f"A={a}", f"B={notes}", f"B={b}"], "system,by") == {"A/": 2, "B/x": 2}
    assert sizes([f"A={a}", f"C={notes}"], "system,by") == {"A/": 2}
    assert "runs.no_outcome" in doubts([f"A={a}", f"C={notes}"])


def test_a_crash_that_names_no_model_is_of_the_only_one_in_its_file(file):
    assert tally(file("a.csv", "model,passed\nm,true\n,error\n")) == {"m": (2, 1, 0.5)}
    assert "runs.no_system" in doubts(file("b.csv", "model,passed\nm,true\nn,true\n,error\n"))


def test_tables_of_one_model_on_the_same_tasks_are_pooled_only_with_a_note(file, tmp_path):
    for name in "ab":
        file(f"{name}.csv", "model,task_id,passed\nm,t1,true\nm,t2,false\n")
    assert "'m' (a.csv, b.csv)" in warnings(runs=tmp_path)["runs.files_pooled"]


def test_a_name_does_not_pool_the_systems_of_one_folder(file, tmp_path):
    for name in "ab":
        file(f"{name}.csv", TASKS)
    assert sizes(f"x={tmp_path}") == {"x/a": 2, "x/b": 2}


def test_names_that_would_be_lost_are_refused(cli, file):
    path = file("t.csv", IDS)
    assert cli("extract", f"A={path}", f"a={path}", "--format", "csv").refused("only in case")
    looms = file("matrix__w__full_loom__r1.csv", "run_id,passed\nr1,true\n")
    assert cli("extract", f"x={looms}", f"y={looms}", "--format", "csv").refused("given twice")
