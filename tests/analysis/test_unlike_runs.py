"""Runs of different models are not pooled silently, and different scores are not compared."""

import pytest

from eval_metrics import compare, extract, gate, rank, report
from fixtures.harnesses import inspect_sample, write_inspect, write_json, write_lm_eval
from tests.runs.reading import sizes


def said(result):
    return {each.code: each.message for each in result.warnings}


@pytest.mark.parametrize(
    ("field", "more"), [("model", {"system": "react"}), ("agent", {}), ("model_name", {})]
)
def test_models_that_count_as_one_system_are_pointed_out(field, more):
    rows = [
        more | {field: name, "task_id": task, "passed": name == "big", "level": task}
        for name in ("big", "small")
        for task in range(2)
    ]
    checks = {"runs": rows, "require": "ErrorRate <= 1"}
    against = gate(runs=rows, against=rows)
    for result in (
        rank(runs=rows),
        gate(**checks),
        against,
        compare(runs=rows, by="level", baseline="0"),
    ):
        assert f"--group-by {field}" in said(result)["design.mixed_models"]
    for result in (
        rank(runs=rows, by=field),
        rank(runs=rows, column={"system": field}),
        gate(**checks, group_by=field),
        gate(**checks, runs_filter=f"{field} = 'big'"),
        rank(runs=[row | {"baseline_or_ablation": "full_loom"} for row in rows]),
    ):
        assert "design.mixed_models" not in said(result)


def test_a_large_table_keeps_its_model_when_that_is_the_system(file):
    path = file("r.csv", "model,passed\n" + "a,1\nb,0\n" * 3_000)
    assert sizes(path, "system,model") == {"a/a": 3_000, "b/b": 3_000}


def test_a_model_beside_the_runs_is_a_field_and_pools_no_files(tmp_path):
    for name, model, task in (
        ("a/1", "x", 1),
        ("a/2", "y", 2),
        ("hot", "x", ""),
        ("cold", "x", ""),
    ):
        results = [{"task_id": task, "passed": True}]
        write_json(tmp_path / f"{name}.json", {"model": model, "results": results * 2})
    assert "'a' ('x', 'y')" in said(rank(tmp_path / "a"))["design.mixed_models"]
    assert sizes([tmp_path / "hot.json", tmp_path / "cold.json"]) == {"cold": 2, "hot": 2}


def test_a_record_under_the_name_of_a_model_is_not_one(file):
    rows = (f'{{"passed": true, "agent": {{"said": "private {n}"}}}}\n' for n in range(2))
    assert not said(rank(file("r.jsonl", "".join(rows))))


def scored(path, scorer, grade, **evaluation):
    scores = {scorer: {"value": grade}, "shared": {"value": "C"}}
    samples = [inspect_sample(n, grade, scores=scores, total_time=1) for n in range(10)]
    return write_inspect(path, samples, status="cancelled", model=path.stem, **evaluation)


def test_different_scorers_are_not_compared(tmp_path):
    new, old = scored(tmp_path / "a.json", "match", "C"), scored(tmp_path / "b.json", "judge", "I")
    result = rank(tmp_path)
    [board] = result.boards
    assert (board.leader, board.pairs, board.rows[0].rank_low) == (None, [], None)
    assert "different scorers ('judge', 'match')" in result.view().answer[0]
    assert "--score" in said(compare(tmp_path, baseline="a"))["design.mixed_scorers"]
    verdict = gate(new, against=old, allow_partial=True)
    assert "different scorers" in verdict.violations[0].reason
    assert (verdict.changes[0].difference, verdict.fixed) == (None, [])
    assert gate(new, against=old, allow_partial=True, score="shared")
    assert gate(new, against=old, allow_partial=True, metric="TimeToCompletion")


def test_each_dataset_may_have_its_own_scorer(tmp_path):
    write_lm_eval(tmp_path, {"a": {"acc,none": [1, 0]}, "b": {"exact,none": [1, 0]}})
    assert gate(tmp_path, against=tmp_path)


def test_a_score_in_which_lower_is_better_names_no_leader(tmp_path, file):
    for model, least in (("good", 0.1), ("bad", 0.8)):
        rates = {"asr": {"wer,none": [least + n / 100 for n in range(10)]}}
        write_lm_eval(
            tmp_path / model, rates, model=model, higher_is_better={"asr": {"wer": False}}
        )
    [board] = rank(tmp_path).boards
    assert (board.leader, [row.system for row in board.rows]) == (None, ["good", "bad"])
    assert not gate(tmp_path / "bad", against=tmp_path / "good", allow_partial=True)
    report.build(tmp_path / "out", runs=[tmp_path / "good", tmp_path / "bad"])
    assert "**" not in (tmp_path / "out/tables/leaderboard.md").read_text()
    define = file("wer.toml", '[metrics.Wer]\nkind = "mean"\nof = "score"\ndirection = "lower"\n')
    assert rank(tmp_path, metric="Wer", define=define).boards[0].leader.system == "good"


def test_graded_scores_ask_for_a_pass_score(tmp_path):
    log = write_inspect(tmp_path / "a.json", [inspect_sample(1, "P")])
    results = [command(log, metric="TaskSuccessRate") for command in (rank, extract)]
    for result in (*results, gate(log, require="TaskSuccessRate > 0")):
        assert result.null_causes == ["needs option --pass-score X (from you): TaskSuccessRate"]


def test_a_filter_is_offered_no_field_that_it_may_not_use(cli, file):
    ran = cli("rank", file("r.csv", "task_id,passed\na,1\n"), "--runs-filter", "zzz = 'a'")
    assert ran.refused("task_id")
    assert not ran.refused("passed")


def test_extract_says_that_a_system_pools_models(file):
    path = file("r.csv", "system,model,passed\nreact,big,1\nreact,small,0\n")
    assert "'react' ('big', 'small')" in said(extract(path))["design.mixed_models"]
    assert not said(extract(path, group_by="model"))


def test_a_missing_time_asks_for_one_column(file):
    causes = extract(file("r.csv", "passed\n1\n"), metric="TimeToCompletion").null_causes
    assert causes == ["needs column duration_ms (from you): TimeToCompletion"]
