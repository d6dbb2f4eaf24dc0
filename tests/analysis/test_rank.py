import pytest
from scipy.stats import binomtest
from statsmodels.stats.multitest import multipletests

from eval_metrics import InputError, rank


@pytest.fixture
def runs(file):
    def write(passes, name="runs.csv", more=""):
        """`passes` has, for each system, a text for each task with a 1 or 0 for each trial."""
        rows = (
            f"{system},t{task},{'' if outcome == 'e' else outcome}\n"
            for system, tasks in passes.items()
            for task, trials in enumerate(tasks)
            for outcome in trials
        )
        return file(name, "system,task_id,passed\n" + "".join(rows) + more)

    return write


THREE = {"mid": "1" * 12 + "0" * 18, "top": "1" * 28 + "00", "twin": "0" + "1" * 10 + "0" * 19}


def test_ranks_follow_from_mcnemars_tests_after_holm(runs):
    [board] = rank(runs(THREE)).to_dict()["boards"]
    ranks = [(row["system"], row["rank_low"], row["rank_high"]) for row in board["rows"]]
    assert ranks == [("top", 1, 1), ("mid", 2, 3), ("twin", 2, 3)]
    assert [row["value"] for row in board["rows"]] == pytest.approx([28 / 30, 0.4, 1 / 3])
    exact = [binomtest(0, differing).pvalue for differing in (16, 18, 2)]
    assert [pair["p_value"] for pair in board["pairs"]] == pytest.approx(exact)
    holm = multipletests(exact, method="holm")[1]
    assert [pair["p_adjusted"] for pair in board["pairs"]] == pytest.approx(holm)
    assert (board["pairs"][0]["a"], board["pairs"][0]["b"]) == ("top", "mid")
    assert board["pairs"][0]["difference"] == pytest.approx(16 / 30)


def test_the_answer_comes_first_and_the_cells_are_the_numbers(runs, cli):
    first, *lines = cli("rank", runs(THREE)).out.splitlines()
    assert first.startswith("top leads, with TaskSuccessRate 0.933")
    assert "mid and twin cannot be told apart" in first
    mid = next(line.split() for line in lines if line.startswith("mid"))
    assert mid == ["mid", "2–3", "0.400", "[0.246,", "0.577]", "30", "30", "0"]


def test_no_leader_is_named_unless_the_lead_is_shown(runs):
    result = rank(runs({"a": "1110", "b": "1000"}))
    assert result.boards[0].leader is None
    assert "No system is shown to lead" in result.to_text()
    assert "cannot be told apart from b" in result.to_text()


def test_each_shared_task_weighs_the_same_and_the_rest_is_left_out(runs):
    easy_heavy = ["1" * 36 + "0" * 4, "11" + "0" * 8, "1" * 50]
    result = rank(runs({"full": ["1" * 10, "1" * 20 + "0" * 20], "rival": easy_heavy}))
    [board] = result.boards
    found = [(row.system, row.value, row.tasks, row.runs) for row in board.rows]
    assert found == [("full", 0.75, 2, 50), ("rival", pytest.approx(0.55), 2, 50)]
    assert "1 task (50 runs)" in result.to_text()


def test_errors_count_against_a_system_and_are_shown(runs):
    rows = rank(runs({"a": "11ee", "b": "1110"})).boards[0].rows
    assert [(row.system, row.value, row.errors) for row in rows] == [("b", 0.75, 0), ("a", 0.5, 2)]


def test_trials_add_pass_at_k_and_pass_hat_k(runs):
    row = rank(runs({"a": ["11", "10", "00", "11"]})).to_dict()["boards"][0]["rows"][0]
    assert (row["k"], row["pass_at_k"], row["pass_hat_k"]) == (2, 0.75, 0.5)


COSTS = """\
dataset,system,task_id,score,cost_usd
x,cheap,t,0.25,1
x,dear,t,0.75,4
x,wasteful,t,0.5,5
y,cheap,t,0.5,1
"""


def test_a_board_for_each_dataset_with_the_frontier_of_cost(file):
    result = rank(file("r.csv", COSTS)).to_dict()
    assert result["metric"] == "MeanScore"
    assert [board["group"] for board in result["boards"]] == [{"dataset": "x"}, {"dataset": "y"}]
    rows = [(r["system"], r["cost"], r["frontier"]) for r in result["boards"][0]["rows"]]
    assert rows == [("dear", 4, True), ("wasteful", 5, False), ("cheap", 1, True)]
    assert len(rank(file("r.csv", COSTS), group_by="none").boards) == 1


def test_the_lowest_comes_first_where_lower_is_better(file):
    board = rank(file("r.csv", COSTS), metric="MeanCost").boards[0]
    assert [row.system for row in board.rows] == ["cheap", "dear", "wasteful"]


def test_systems_with_no_task_in_common_are_not_ranked(file):
    result = rank(file("r.csv", "system,task_id,passed\na,1,true\nb,2,false\n"))
    assert [row.value for row in result.boards[0].rows] == [None, None]
    assert "no task in common" in result.to_text()


def test_with_no_run_there_is_nothing_to_rank(runs):
    with pytest.raises(InputError, match="no run to rank"):
        rank(runs(THREE), runs_filter="system = 'nobody'")


def test_faults_that_only_one_system_met_do_not_count_against_it(file):
    rows = [f"a,t{n},none,true\na,t{n},kill,false\nb,t{n},none,{n < 21}\n" for n in range(30)]
    [board] = rank(file("r.csv", "system,task_id,fault_kind,passed\n" + "".join(rows))).boards
    assert [(row.system, row.value) for row in board.rows] == [("a", 1), ("b", 0.7)]
    assert (board.tasks_left_out, board.runs_left_out) == (0, 30)


def test_a_system_does_not_lead_by_crashing_where_no_score_is_the_worst(file):
    steady = (f"steady,t{task},{5 + task % 2}\n" for task in range(30))
    crashy = (f"crashy,t{task},{9 if task < 15 else ''}\n" for task in range(30))
    result = rank(file("runs.csv", "system,task_id,score\n" + "".join([*steady, *crashy])))
    assert result.boards[0].leader is None
    assert "but that leaves out 15 runs of it that errored" in result.to_text()


def test_a_column_that_may_name_the_task_is_pointed_out(file, cli):
    path = file("runs.csv", "system,question,passed\na,q1,1\na,q2,1\nb,q1,0\nb,q2,1\n")
    outcome = cli("rank", path)
    assert "add --task question" in outcome.err
    assert "task by task" not in outcome.out
    assert cli("rank", path, "--task", "question").err == ""


@pytest.mark.parametrize(("slip", "meant"), [("taks_id", "task_id"), ("cost", "cost_usd")])
def test_a_slip_in_the_name_of_a_mapped_field_is_refused(file, cli, slip, meant):
    path = file("runs.csv", "system,x,passed\na,1,1\nb,2,0\n")
    assert cli("rank", path, "--column", f"{slip}=x").refused(f"Did you mean {meant}?")
    assert cli("rank", path, "--column", f"{slip}=x", "--group-by", slip).code == 0
