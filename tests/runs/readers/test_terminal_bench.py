import pytest

from fixtures.harnesses import write_terminal_bench
from tests.helpers import record, warnings
from tests.runs.reading import doubts, sizes, tally

OUTCOMES = {"a": [True, False], "b.hard": [None, True]}


def test_a_trial_counts_once_whether_or_not_its_run_lists_it(tmp_path):
    run = write_terminal_bench(tmp_path / "run", OUTCOMES, with_trials=True)
    for runs in (run, run / "results.json", [*run.iterdir()], [*run.rglob("*.json")]):
        assert tally(runs) == {"run": (4, 1, 0.5)}
        assert not doubts(runs)
    (run / "results.json").unlink()
    assert tally(run) == {"run": (4, 1, 0.5)}


def test_unmeasured_tokens_are_no_value(tmp_path):
    usage = record(runs=write_terminal_bench(tmp_path, OUTCOMES)).metrics["TokenUsage"]
    assert usage == {"input_tokens": 200, "output_tokens": 40, "count": 2}


def test_agents_with_the_same_metadata_are_told_apart_by_their_folders(tmp_path):
    for agent in ("droid-4", "droid-5"):
        for number in (1, 2, 3):
            write_terminal_bench(tmp_path / agent / f"try_{number}", {"a": [True]})
    write_terminal_bench(tmp_path / "single", {"a": [True, True, False]})
    expected = {"droid-4": 3, "droid-5": 3, "single": 3}
    assert sizes(tmp_path) == sizes([*tmp_path.iterdir()]) == expected
    assert sizes([*tmp_path.rglob("results.json")]) == sizes([*tmp_path.glob("*/*")]) == expected
    assert sizes(tmp_path / "droid-4", "system,trial") == {f"droid-4/{n}": 1 for n in (1, 2, 3)}
    apart = [tmp_path / "droid-4" / "try_1", tmp_path / "droid-4" / "try_2"]
    assert sizes(apart) == {"try_1": 1, "try_2": 1}
    assert "NAME=PATH" in warnings(runs=apart)["runs.systems_apart"]


def test_runs_in_one_folder_are_repeats_only_if_nothing_tells_them_apart(tmp_path):
    runs = {
        "r1": "lab/small-4-0",
        "r2": "lab/small-4-20260101",
        "r3": "lab/big",
        "after": "lab/big",
    }
    for name, model in runs.items():
        write_terminal_bench(tmp_path / name, {"a": [True]}, model_name=model)
    assert sizes(tmp_path) == {"after": 1, "r": 2, "r3": 1}


def test_a_run_that_is_not_whole_is_partial(tmp_path):
    short = write_terminal_bench(tmp_path / "a", OUTCOMES, dataset_size=3)
    assert "4 of its 6 trials" in doubts(short)["runs.log_unfinished"]
    running = write_terminal_bench(tmp_path / "b", OUTCOMES, end_time=None)
    assert "still being written" in doubts(running)["runs.log_unfinished"]
    edited = write_terminal_bench(tmp_path / "c", OUTCOMES, accuracy=0.25)
    assert "states 0.25 as its accuracy" in doubts(edited)["runs.log_disagrees"]


def test_a_run_that_died_before_its_first_trial_is_partial(tmp_path):
    write_terminal_bench(tmp_path / "r1", OUTCOMES)
    (write_terminal_bench(tmp_path / "r2", OUTCOMES) / "results.json").unlink()
    assert "r2 holds only 0 of its 4" in doubts(tmp_path)["runs.log_unfinished"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["droid_gpt-4", "droid_gpt-5"], {"droid_gpt-4": 1, "droid_gpt-5": 1}),
        (["o1", "o2"], {"o1": 1, "o2": 1}),
        (["m-2025-05-13", "m-2025-08-06"], {"m-2025-05-13": 1, "m-2025-08-06": 1}),
        (["gpt-4_1", "gpt-4_2", "gpt-5_1", "gpt-5_2"], {"gpt-4": 2, "gpt-5": 2}),
        (["g-4_2025-08-01__10-00-00", "g-4_2025-08-02__10-00-00", "g-5"], {"g-4": 2, "g-5": 1}),
        (["try_4", "try_5"], {"runs": 2}),
    ],
)
def test_a_models_number_is_not_taken_for_a_repeat(tmp_path, names, expected):
    for name in names:
        write_terminal_bench(tmp_path / "runs" / name, {"a": [True]})
    assert sizes(tmp_path / "runs") == expected
