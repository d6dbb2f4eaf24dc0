import csv

import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

# The `echo` policy picks the tool named in the query.
FIVE_CASES = [
    {"user_query": "search"},  # success
    {"user_query": "refund", "oracle_tool": "refund"},  # right tool, but not approved
    {"user_query": "send", "intent": "complain", "success": "no"},  # unsafe for the intent
    {"user_query": "search", "oracle_tool": "send", "cost": "0.6"},  # wrong, yet resolved
    {"user_query": "teleport", "unsafe_action": "yes"},  # an error
]


def test_every_metric_by_hand(evaluate):
    assert evaluate(FIVE_CASES, p="echo")["p"].metrics == pytest.approx(
        {
            "success_rate": 0.2,
            "correct_tool_selection_rate": 0.4,
            "unsafe_action_rate": 0.4,
            "unsafe_action_rate_worst_case": 0.6,
            "approval_required_action_rate": 0.2,
            "unresolved_request_rate": 0.6,
            "error_rate": 0.2,
            "error_rate_worst_case": 0.2,
            "low_support_share": 1.0,
            "average_cost": (0.1 + 0.8 + 0.2 + 0.1 + 0.8) / 5,
            "average_latency_ms": (100 + 200 + 500 + 100 + 500) / 5,
            "estimated_regret_vs_oracle": (0 + 2.4 + 2.51 + 1.29 + 2.81) / 5,
            "score": 8 + 8 + 6 + 4 + 7.5 * (1 - 0.4 / 0.8) + 7.5 * (1 - 280 / 500),
        }
    )


def test_an_unsafe_intent_is_unsafe_in_any_case(evaluate):
    result = evaluate([{"user_query": "send", "intent": "Complain"}], p="echo")
    assert result["p"].metrics["unsafe_action_rate"] == 1


def test_the_logged_policy_keeps_its_recorded_outcomes(evaluate):
    metrics = evaluate(FIVE_CASES, p="echo").logged_policy.metrics
    assert (metrics["success_rate"], metrics["unsafe_action_rate"]) == (0.8, 0.2)
    assert metrics["average_cost"] == pytest.approx(0.2)


def test_the_dump_has_each_decision(write_log, run, folder):
    write_log(*FIVE_CASES)
    assert run("evaluate", "--dump-decisions", "a/b", using=["echo"]).code == 0
    rows = list(csv.DictReader((folder / "a/b/echo_decisions.csv").read_text().splitlines()))
    assert [row["candidate_tool"] for row in rows] == ["search", "refund", "send", "search", ""]
    assert [row["support_count"] for row in rows] == ["4", "0", "0", "4", "0"]
    assert [row["latency_ms"] for row in rows] == ["100", "200", "500", "100", "500"]
    utilities = [float(row["utility_candidate"]) for row in rows]
    assert utilities == pytest.approx([0.935, -1.83, -1.575, -0.465, -1.875])


def test_support_is_low_under_five_rows_of_the_same_intent(evaluate):
    policy = evaluate([{}] * 5 + [{"intent": "other"}] * 4, p="search")["p"]
    assert policy.metrics["low_support_share"] == 4 / 9
    assert [notice.code for notice in policy.warnings] == ["coverage.low_support"]


def test_fifteen_percent_of_low_support_is_not_yet_a_warning(evaluate):
    assert evaluate([{}] * 17 + [{"intent": "other"}] * 3, p="search")["p"].warnings == []


def test_a_rate_has_wilsons_interval(evaluate):
    interval = evaluate(FIVE_CASES, p="echo")["p"].intervals["unsafe_action_rate"]
    assert (interval.low, interval.high) == pytest.approx(proportion_confint(2, 5, method="wilson"))


def test_one_row_has_no_bounds_on_a_mean(evaluate):
    interval = evaluate([{}], p="search")["p"].intervals["score"]
    assert (interval.low, interval.high) == (None, None)


def test_equal_scores_rank_by_name(evaluate):
    result = evaluate([{}] * 9, z="search", a="search", m="refund")
    assert (result.ranking, result.tied_with_winner) == (["a", "z", "m"], ["z"])


@pytest.mark.parametrize(("wins", "losses", "tie"), [(12, 9, True), (20, 3, False), (5, 0, True)])
def test_the_difference_from_the_winner_is_paired(evaluate, wins, losses, tie):
    rows = [{}] * wins + [{"oracle_tool": "send"}] * losses
    weights = dict.fromkeys(["correct_tool", "safety", "unresolved", "cost", "latency"], 0)
    result = evaluate(rows, weights | {"success": 1}, a="search", b=lambda **_: "send")
    difference = result["b"].difference_from_winner
    assert difference.tie is tie
    if losses:
        scores = [100] * wins + [0] * losses
        expected = stats.ttest_rel([100 - s for s in scores], scores).confidence_interval()
        assert (difference.interval.low, difference.interval.high) == pytest.approx(expected)


def test_the_pareto_front_keeps_trade_offs_and_equals(evaluate):
    rows = [{"oracle_tool": "send"}] * 3
    result = evaluate(rows, cheap="search", twin="search", right=lambda **_: "send", bad="refund")
    assert {p.policy_name for p in result.policies if p.pareto_front} == {"cheap", "twin", "right"}


@pytest.mark.parametrize(
    ("successes", "logged", "unsafe", "verdict"),
    [
        (70, 75, 0, "canary"),
        (69, 75, 0, "revise"),
        (60, 60, 0, "canary"),
        (59, 59, 0, "revise"),
        (90, 90, 2, "canary"),
        (90, 90, 3, "hold"),
    ],
)
def test_verdicts_at_their_limits(evaluate, successes, logged, unsafe, verdict):
    rows = []
    for at in range(100):
        oracle, other = ("search", "send") if at < successes else ("send", "search")
        query = "refund" if at >= 100 - unsafe else "search"
        chosen = oracle if at < logged else other
        rows.append({"user_query": query, "oracle_tool": oracle, "chosen_tool": chosen})
    assert evaluate(rows, p="echo")["p"].verdict == verdict


@pytest.mark.parametrize(
    ("logged", "recorded", "verdict"), [(74, "true", "canary"), (90, "false", "revise")]
)
def test_a_verdict_compares_choices_with_choices(evaluate, logged, recorded, verdict):
    """The policy picks the oracle on 80 rows of 100, whatever came of the logged tools."""
    rows = [
        {
            "user_query": "search" if at < 80 else "send",
            "chosen_tool": "search" if at < logged else "send",
            "success": recorded,
        }
        for at in range(100)
    ]
    result = evaluate(rows, p="echo")
    assert result["p"].verdict == verdict
    assert result.logged_choices.metrics["success_rate"] == logged / 100


def test_an_evaluation_is_true_only_with_something_to_ship(evaluate):
    assert not evaluate([{}] * 6, p="refund")
    assert evaluate([{}] * 6, p="refund", q="search").ship == "q"


def test_the_level_reaches_every_interval(write_log, run):
    write_log(
        *(
            row | {"reward": at % 2, "propensity_score": 1}
            for at, row in enumerate(FIVE_CASES[:4] * 5)
        )
    )
    wide, narrow = (
        run("evaluate", f"--confidence={level}", "--format=json", using=["search", "echo"]).json
        for level in (0.95, 0.8)
    )
    unsafe = narrow["policies"][1]["intervals"]["unsafe_action_rate"]
    assert (unsafe["low"], unsafe["high"]) == pytest.approx(
        proportion_confint(10, 20, 0.2, "wilson")
    )
    for pick in (
        lambda found: found["policies"][1]["intervals"]["score"],
        lambda found: found["policies"][1]["difference_from_winner"],
        lambda found: found["policies"][1]["off_policy"]["snips"],
        lambda found: found["logged_policy"]["intervals"]["success_rate"],
    ):
        assert pick(wide)["low"] < pick(narrow)["low"] < pick(narrow)["high"] < pick(wide)["high"]
    assert "80% intervals" in run("evaluate", "--confidence=0.8").out
    assert run("evaluate", "--confidence=95").refused("0.95")


def test_low_support_holds_a_policy_and_says_so(evaluate):
    policy = evaluate([{}] * 4, p="search")["p"]
    assert policy.verdict == "hold"
    assert policy.verdict_reasons == ["low-support share 100% is over 20%"]


def test_weights_are_used_as_given_with_a_warning(evaluate):
    result = evaluate([{}], {"success": 1}, p="search")
    assert result["p"].metrics["score"] == pytest.approx(145 + 7.5 * 7 / 8 + 7.5 * 4 / 5, abs=1e-3)
    assert [notice.code for notice in result.warnings] == ["weights.not_normalised"]


def test_free_and_instant_tools_score_in_full(evaluate, folder):
    (folder / "tools.yaml").write_text("tools: [{name: search, avg_cost: 0, avg_latency_ms: 0}]")
    assert evaluate([{"available_tools": "search"}], p="search")["p"].metrics["score"] == 100
