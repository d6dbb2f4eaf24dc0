"""SWE-bench, tau-bench and promptfoo, each of which writes one JSON file."""

import json

import pytest

from eval_metrics import gate
from fixtures import harnesses
from fixtures.harnesses import promptfoo_row, swe_bench_details, write_json, write_promptfoo
from tests.helpers import record
from tests.runs.reading import doubts, scores, sizes, tally, value


def test_a_leaderboard_has_a_system_for_each_model(tmp_path):
    board = {"a": swe_bench_details([True, False]), "b": swe_bench_details([True, True], cost=0)}
    path = write_json(tmp_path / "board.json", board)
    assert tally(path) == {"a": (2, 0, 0.5), "b": (2, 0, 1)}
    assert sizes(path, "repo") == {"shop__cart": 2, "shop__web-app": 2}
    assert value("MeanCost", path) == 0.25


def test_details_are_named_after_their_folder(tmp_path):
    for model in ("gpt-4", "gpt-5"):
        write_json(tmp_path / model / "per_instance_details.json", swe_bench_details([True]))
    assert sizes(tmp_path) == {"gpt-4": 1, "gpt-5": 1}


def test_a_reports_score_is_over_all_instances(tmp_path):
    counts = {"resolved": 2, "unresolved": 1, "empty_patch": 1, "error": 1, "incomplete": 3}
    path = harnesses.write_swe_bench_report(tmp_path / "gpt-4.1.monday.json", **counts)
    own = {"shop__resolved-0": {"patch_exists": True, "resolved": True}}
    write_json(tmp_path / "logs" / "shop__resolved-0" / "report.json", own)
    assert tally(tmp_path) == {"gpt-4.1": (8, 4, 0.25)}
    assert not doubts(tmp_path)
    write_json(path, json.loads(path.read_text()) | {"total_instances": 9})
    assert "8 of its 9" in doubts(path)["runs.log_unfinished"]


def test_tau_bench_gives_pass_hat_k_and_no_cost_of_the_agent(tmp_path):
    path = harnesses.write_tau_bench(tmp_path / "m-airline.json", [[1, 1, 0], [1, None, 0]])
    found = record(runs=path)
    assert (found.errors, found.value("PassHat1"), found.value("MeanCost")) == (1, 0.5, None)
    assert found.value("PassHat2") == pytest.approx(1 / 6)


def test_the_tasks_of_two_domains_are_not_the_same(tmp_path):
    harnesses.write_tau_bench(tmp_path / "a-airline.json", [[1]])
    harnesses.write_tau_bench(tmp_path / "b-retail.json", [[1]])
    assert sizes(tmp_path, "system,dataset") == {"a-airline/airline": 1, "b-retail/retail": 1}


def test_repeats_of_a_promptfoo_test_are_trials_of_one_task(tmp_path):
    rows = [
        promptfoo_row("a", n % 2, success) for n, success in enumerate([True, False, True, None])
    ]
    path = write_promptfoo(tmp_path / "out.json", rows)
    assert sorted(tally(path, "task_id").values()) == [(2, 0, 1), (2, 1, 0)]
    found = record(runs=path)
    assert (found.value("MeanScore"), found.value("MeanCost")) == (0.625, 0.01)
    assert found.value("TimeToCompletion.count") == 3
    assert sizes(path, "vars.topic") == {"sums": 4}


def test_each_prompt_of_a_provider_is_a_system(tmp_path):
    rows = [promptfoo_row("a", 0, True), promptfoo_row("a", 0, False, prompt=1)]
    path = write_promptfoo(tmp_path / "out.json", rows)
    assert tally(path) == {"a/prompt-1": (1, 0, 1), "a/prompt-2": (1, 0, 0)}


def test_a_named_score_decides_in_place_of_the_verdict(tmp_path):
    rows = [promptfoo_row("a", 0, False, namedScores={"tone": 1}), promptfoo_row("a", 1, False)]
    path = write_promptfoo(tmp_path / "out.json", rows)
    assert tally(path, score="tone") == {"a": (1, 0, 1)}
    assert scores(path, "system") == {"a": 0.5}


def test_promptfoos_totals_are_checked(tmp_path):
    rows = [promptfoo_row("a", 0, True)]
    assert "runs.log_unfinished" in doubts(write_promptfoo(tmp_path / "a.json", rows, errors=1))
    edited = write_promptfoo(tmp_path / "b.json", rows, successes=0, failures=1)
    assert "runs.log_disagrees" in doubts(edited)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_windows_saved_again_reads_the_same(tmp_path, encoding):
    path = harnesses.write_tau_bench(tmp_path / "m.json", [[1, 0]])
    path.write_text(path.read_text().replace("secret", "\\ud83d"), encoding, newline="\r\n")
    assert tally(path) == {"m": (2, 0, 0.5)}


def test_a_users_table_with_a_harnesss_keys_keeps_its_models(tmp_path):
    rows = [{"model": name, "task_id": 1, "reward": 1, "info": {}} for name in "ab"]
    assert sizes(write_json(tmp_path / "t.json", rows), score="reward") == {"a": 1, "b": 1}


@pytest.mark.parametrize("labels", [["bad", "good"], ["edited", "good"], ["good", "edited"]])
def test_a_gate_matches_prompts_by_their_labels_and_then_by_place(tmp_path, labels):
    def write(name, labels):
        rows = [
            promptfoo_row("a", test, label == "good", prompt=at) | {"prompt": {"label": label}}
            for at, label in enumerate(labels)
            for test in range(10)
        ]
        return write_promptfoo(tmp_path / name, rows)

    verdict = gate(write("new.json", labels), against=write("old.json", ["good", "bad"]))
    assert verdict
    assert [(each.old_value, each.value) for each in verdict.changes] == [(1, 1), (0, 0)]


def test_promptfoo_tests_without_a_description_or_variables_stay_apart(tmp_path):
    tests = [{}] * 4 + [{"assert": [{"type": "is-json"}]}] * 2
    rows = [promptfoo_row("a", 0, True, testCase=test, vars={}) for test in tests]
    path = write_promptfoo(tmp_path / "out.json", rows)
    write_json(path, json.loads(path.read_text()) | {"runtimeOptions": {"repeat": 2}})
    assert [*sizes(path, "task_id").values()] == [2, 2, 2]
