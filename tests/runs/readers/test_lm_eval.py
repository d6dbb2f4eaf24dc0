import pytest

from eval_metrics.errors import InputError
from fixtures.harnesses import TIME, write_lm_eval
from tests.helpers import record, warnings
from tests.runs.reading import doubts, scores, sizes

TASKS = {
    "add_up": {"acc,none": [1, 0, 0, 0], "acc_norm,none": [1, 1, 1, 0]},
    "take_away": {"acc,none": [1, 1], "acc_norm,none": [0, 0]},
    "spell": {"exact,strict": [0, 0], "exact,loose": [True, False]},
}


def test_each_task_gives_its_first_metric_and_each_document_counts_once(tmp_path):
    results = write_lm_eval(tmp_path, TASKS)
    for runs in (results, tmp_path, list(tmp_path.iterdir())):
        assert scores(runs, "dataset") == {"add_up": 0.25, "spell": 0, "take_away": 1}
        assert sizes(runs) == {"lab/small": 8}
        assert not doubts(runs)


def test_score_picks_a_metric_and_a_filter(tmp_path):
    write_lm_eval(tmp_path, TASKS)
    assert scores(tmp_path, "dataset", score="exact,loose") == {"spell": 0.5}
    assert scores(tmp_path, "dataset", score="acc_norm") == {"add_up": 0.75, "take_away": 0}
    assert "samples_spell" in warnings(runs=tmp_path, score="acc_norm")["runs.score_missing"]


def test_a_samples_file_alone_is_that_task(tmp_path):
    results = write_lm_eval(tmp_path, TASKS)
    samples = tmp_path / f"samples_add_up_{TIME}.jsonl"
    assert sizes(samples, "system,dataset") == {"lab/small/add_up": 4}
    assert not doubts(samples)
    results.unlink()
    assert scores(samples, "dataset") == {"add_up": 0.25}
    assert "no results file" in doubts(samples)["runs.log_unfinished"]


def test_groups_are_fields(tmp_path):
    groups = {"sums": ["add_up", "take_away"], "school": ["sums", "spell"]}
    write_lm_eval(tmp_path, TASKS, group_subtasks=groups)
    assert sizes(tmp_path, "suite,task_group") == {"school/school": 2, "school/sums": 6}


@pytest.mark.parametrize(
    ("name", "values", "aggregation"),
    [("bleu", [["a", "b"]], "bleu"), ("perplexity", [-1.5], None), ("gap", [1, 2, 9], "median")],
)
def test_a_metric_that_is_no_mean_is_refused(tmp_path, name, values, aggregation):
    configs = {"t": {"metric_list": [{"metric": name, "aggregation": aggregation}]}}
    stated = {f"{name},none": 2}
    write_lm_eval(tmp_path, {"t": {f"{name},none": values}}, stated=stated, configs=configs)
    for score in (None, name):
        with pytest.raises(InputError, match=f"does not take '{name},none' as a mean"):
            record(runs=tmp_path, score=score)


def test_lost_samples_are_partial(tmp_path):
    write_lm_eval(tmp_path, TASKS)
    samples = tmp_path / f"samples_add_up_{TIME}.jsonl"
    samples.write_text(samples.read_text().splitlines()[0])
    assert "1 of its 4 trials" in doubts(tmp_path)["runs.log_unfinished"]
    samples.unlink()
    assert "no samples file for add_up" in doubts(tmp_path)["runs.log_unfinished"]


def test_a_figure_that_the_samples_do_not_give_is_partial(tmp_path):
    write_lm_eval(tmp_path, {"t": {"acc,none": [1, 1]}}, stated={"acc,none": 0.5})
    assert "acc,none on t" in doubts(tmp_path)["runs.log_disagrees"]


def test_a_metric_in_which_lower_is_better_is_not_taken_for_success(tmp_path):
    tasks = {"t": {"wrong,none": [1, 0, 0, 0], "acc,none": [0, 1, 1, 1]}}
    write_lm_eval(tmp_path, tasks, higher_is_better={"t": {"wrong": False, "acc": True}})
    assert scores(tmp_path, "dataset") == {"t": 0.75}
    assert "runs.lower_is_better" in doubts(tmp_path, score="wrong")


def test_totals_alone_ask_for_the_samples(cli, tmp_path):
    results = write_lm_eval(tmp_path, TASKS)
    for samples in tmp_path.glob("samples_*"):
        samples.unlink()
    assert cli("extract", results, "--format", "csv").refused("--log_samples")
    assert cli("extract", tmp_path, "--format", "csv").refused("--log_samples")
