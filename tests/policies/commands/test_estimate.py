import pytest

from eval_metrics import policies

# The weights are 2, 0.5, 4 and 0.
LOG = "R,p,t,q,v\n1,0.5,1,0.5,0.6\n0,0.5,0.25,0.2,0.4\n3,0.25,1,2,1\n1,0.1,0,1,0.5\n"


@pytest.fixture
def estimate(cli, folder):
    def run(*flags, log=LOG, target="t"):
        (folder / "rewards.csv").write_text(log)
        columns = ["--reward=R", "--propensity=p", f"--target-prob={target}"]
        return cli("policies", "estimate", "--input=rewards.csv", *columns, *flags)

    return run


def test_the_estimates_by_hand(estimate):
    found = estimate("--reward-model=q", "--target-reward-model=v", "--format=json").json
    values = [found[name]["value"] for name in ("ips", "snips", "dr")]
    assert values == pytest.approx([14 / 4, 14 / 6.5, (2.5 + 1 - 0.1 + 4) / 4])
    assert (found["n"], found["max_weight"]) == (4, 4)
    assert found["effective_sample_size"] == pytest.approx(6.5**2 / 20.25)
    assert [notice["code"] for notice in found["warnings"]] == ["estimator.low_confidence"]


def test_clipping(estimate):
    found = estimate("--clip=2", "--format=json").json
    assert (found["ips"]["value"], found["max_weight"], found["dr"]) == (2, 2, None)
    assert found["warnings"][-1]["code"] == "estimator.clipped"


def test_one_probability_for_all_rows(estimate):
    assert estimate("--format=json", target=0.5).json["ips"]["value"] == (1 + 6 + 5) / 4
    assert "needs --reward-model" in estimate(target=0.5).out


@pytest.mark.parametrize(
    ("flags", "options", "phrase"),
    [
        ([], {"log": "R,p,t\n"}, "no rows"),
        ([], {"log": "R,p,t\n1,0,1\n"}, "line 2: p is '0'"),
        ([], {"log": "R,p,t\n1,1.5,1\n"}, "at most 1"),
        ([], {"log": "R,p,t\n,1,1\n"}, "r is blank"),
        ([], {"log": "R,p,t\n1,1,2\n"}, "from 0 to 1"),
        ([], {"target": "1.5"}, "--target-prob"),
        ([], {"target": "nan"}, "no column nan"),
        (["--clip=nan"], {}, "--clip"),
        (["--clip=0"], {}, "--clip"),
        (["--reward-model=q"], {}, "Give both"),
    ],
)
def test_bad_input(estimate, flags, options, phrase):
    assert estimate(*flags, **options).refused(phrase)


EXPLORED = [
    {"propensity_score": 0.8, "reward": 1},
    {"propensity_score": 0.2, "reward": 1, "chosen_tool": "send"},
]


def test_evaluate_weights_the_rows_on_which_a_policy_agrees(evaluate):
    result = evaluate(EXPLORED, agrees="search", never="refund")
    assert result["agrees"].to_dict()["off_policy"]["ips"]["value"] == 1.25 / 2
    assert result["never"].off_policy.snips is None


def test_evaluate_gives_no_estimate_from_part_of_a_log(evaluate):
    result = evaluate([*EXPLORED, {"propensity_score": 0.5, "reward": ""}], p="search")
    assert result["p"].off_policy is None
    assert result.warnings[-1].code == "estimator.incomplete_log"


def test_a_reward_column_alone_is_ignored(evaluate):
    assert "off_policy" not in evaluate([{"reward": "gold"}], p="search")["p"].to_dict()


def test_the_estimator_can_be_replaced(write_log):
    own, calls = policies.Estimates(2, 1.0, 1.0, None, None, None), []

    def estimator(*arrays):
        calls.append([array.tolist() for array in arrays])
        return own

    log = write_log(*EXPLORED)
    result = policies.evaluate(
        log, "p=routers.py:search", catalog="tools.yaml", estimator=estimator
    )
    assert result["p"].off_policy is own
    assert calls == [[[1, 1], [0.8, 0.2], [1, 0]]]
