import shutil

from fixtures.harnesses import harbor_trial, junit_case, write_harbor, write_junit
from tests.helpers import record, warnings
from tests.runs.reading import doubts, sizes, tally, value

TRIALS = [harbor_trial("a", 1.0), harbor_trial("a", 0.0), harbor_trial("b", None)]


def test_however_a_job_is_named_each_trial_counts_once(tmp_path, monkeypatch):
    job = write_harbor(tmp_path / "job", TRIALS)
    write_junit(job / "a__job0" / "verifier" / "junit.xml", [junit_case("own test")])
    (job / "a__job0" / "made_by_the_agent.csv").write_text("run_id,passed\nx,true\n")
    (job / "job.log").write_text("started\n")
    ways = [tmp_path, job, job / "result.json", [*job.iterdir()], [*job.glob("*/result.json")]]
    monkeypatch.chdir(job)
    for runs in [*ways, ".", "result.json"]:
        assert tally(runs) == {"scout/small": (3, 1, 1 / 3)}
        assert not doubts(runs)
    assert sizes(job, "task_id,trial") == {"a/1": 1, "a/2": 1, "b/1": 1}


def test_a_timed_out_agent_keeps_its_reward_and_an_invalid_one_is_an_error(tmp_path):
    timed_out = harbor_trial("a", 1.0, exception_info={"exception_type": "AgentTimeoutError"})
    job = write_harbor(tmp_path, [timed_out, harbor_trial("b", 1.0, reward_valid=False)])
    assert tally(job) == {"scout/small": (2, 1, 0.5)}
    assert value("TaskSuccessRate", job, errors="exclude") == 1
    assert "is 1, because it leaves out 1 errored run" in warnings(runs=job)["runs.harness_figure"]


def test_an_older_job_counts_an_error_as_we_do(tmp_path):
    trials = [{k: v for k, v in each.items() if k != "reward_valid"} for each in TRIALS]
    job = write_harbor(
        tmp_path, trials, evals={"scout__small__chores": {"metrics": [{"mean": 1 / 3}]}}
    )
    assert tally(job) == {"scout/small": (3, 1, 1 / 3)}
    assert not doubts(job)
    assert "runs.harness_figure" not in warnings(runs=job)


def test_steps_add_up_and_a_stand_in_zero_is_no_value(tmp_path):
    step = {"agent_result": {"n_input_tokens": 10, "n_output_tokens": 2, "cost_usd": 0.5}}
    steps = harbor_trial("a", 1.0, agent_result=None, step_results=[step, step])
    found = record(runs=write_harbor(tmp_path, [steps, harbor_trial("b", 1.0)]))
    assert found.metrics["TokenUsage"] == {"input_tokens": 20, "output_tokens": 4, "count": 1}
    assert found.value("MeanCost") == 1
    assert found.value("TimeToCompletion.mean_seconds") == 30


def test_score_picks_a_reward(tmp_path):
    rewards = {"rewards": {"speed": 0.25, "reward": 1}}
    job = write_harbor(tmp_path, [harbor_trial("a", 1, verifier_result=rewards)])
    assert (value("MeanScore", job), value("MeanScore", job, score="speed")) == (1, 0.25)


def test_the_agents_of_one_job_are_systems(tmp_path):
    tuned = harbor_trial("a", 0, config={"agent": {"kwargs": {"effort": "low"}}})
    job = write_harbor(tmp_path, [harbor_trial("a", 1), harbor_trial("a", 0, model="big"), tuned])
    assert sorted(tally(job).values()) == [(1, 0, 0), (1, 0, 0), (1, 0, 1)]


def test_a_lost_or_broken_trial_is_partial(tmp_path):
    job = write_harbor(tmp_path / "job", TRIALS)
    (job / "b__job2" / "result.json").write_text('{"task_name": "b", "agent_')
    assert "b__job2" in doubts(job)["runs.log_unusable"]
    shutil.rmtree(job / "b__job2")
    assert "2 of its 3 trials" in doubts(job)["runs.log_unfinished"]


def test_a_job_that_disagrees_with_its_trials_is_partial(tmp_path):
    stats = {"scout__small__chores": {"reward_stats": {"reward": {"0.0": ["x", "y"]}}}}
    assert "runs.log_disagrees" in doubts(write_harbor(tmp_path / "a", TRIALS, evals=stats))
    assert "runs.log_unfinished" in doubts(
        write_harbor(tmp_path / "b", TRIALS, n_cancelled_trials=1)
    )


def test_errors_exclude_is_advised_only_where_it_gives_harbors_figure(tmp_path):
    job = write_harbor(tmp_path, [*TRIALS, harbor_trial("c", None, reward_valid=True)])
    message = warnings(runs=job)["runs.harness_figure"]
    assert "is 0.3333, because it leaves out 1 errored run and counts 1 more as 0" in message
    assert "--errors exclude" not in message
