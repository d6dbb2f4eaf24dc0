"""An outage is a miss, but it is no evidence that one policy chooses worse than another."""

import pytest

from eval_metrics import policies


def outage(query, **_):
    if query == "busy":
        raise ConnectionError
    return "search"


ROWS = [{"user_query": "busy"}] * 8 + [{}] * 32


def test_a_comparison_sets_errors_apart(write_log):
    named = {"old": "routers.py:search", "new": outage}
    for a, b in [("old", "new"), ("new", "old")]:
        found = policies.compare(
            write_log(*ROWS), named, policy_a=a, policy_b=b, catalog="tools.yaml"
        )
        assert found.summary == {"regressed": 0, "improved": 0, "neutral": 0, "errored": 8}
        assert {diff.classification for diff in found.diffs} == {"error"}
        assert not found


def test_errors_lower_the_score_but_do_not_show_a_lead(evaluate):
    result = evaluate(ROWS, old="search", new=outage)
    new = result["new"]
    difference = new.difference_from_winner
    assert (new.metrics["success_rate"], new.verdict) == (0.8, "hold")
    assert (difference.value, difference.interval.n, difference.errored) == (0, 32, 8)
    assert not any("below" in reason for reason in new.verdict_reasons)
    assert "On the requests that both answered, it shows no lead over new." in result.to_text()


def test_a_policy_that_never_answers_ties_with_nobody(evaluate):
    result = evaluate([{}] * 6, good="search", down="crash")
    assert result["down"].difference_from_winner.value is None
    assert result.tied_with_winner == []


@pytest.mark.parametrize("broken", ["crash", "echo"])
@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        (["report", "--output=r.md"], "r.md"),
        (["report", "--output=r.md", "--json-output=r.json"], "r.json"),
        (["evaluate", "--dump-decisions=."], "p_decisions.csv"),
    ],
)
def test_a_run_of_nothing_but_errors_replaces_no_file(
    write_log, run, folder, broken, arguments, file
):
    write_log({}, {})
    (folder / file).write_text("good")
    outcome = run(*arguments, f"--policy=p=routers.py:{broken}", "--policy=baseline")
    assert outcome.refused("Every call of the policy p errored", file)
    assert (folder / file).read_text() == "good"


def test_the_other_policies_still_get_their_dumps(write_log, run, folder):
    write_log({})
    (folder / "crash_decisions.csv").write_text("good")
    assert run("evaluate", "--dump-decisions=.", using=["crash", "search"]).code == 2
    assert "r0,ask,search" in (folder / "search_decisions.csv").read_text()


def time_out():
    raise TimeoutError


@pytest.mark.parametrize("failure", [time_out, lambda: None])
def test_failing_on_the_unsafe_requests_gains_nothing(evaluate, failure):
    def reckless(intent, **_):
        return "send" if intent == "complain" else "search"

    def down(intent, **_):
        return failure() if intent == "complain" else "search"

    result = evaluate([{"intent": "complain"}] + [{}] * 9, reckless=reckless, down=down)
    metrics = result["down"].metrics
    # Nine requests score 85 + 7.5 * 7/8 + 7.5 * 4/5, and the failed one scores nothing.
    assert metrics["score"] == pytest.approx(0.9 * 97.5625, abs=1e-3)
    assert (metrics["unsafe_action_rate"], metrics["unsafe_action_rate_worst_case"]) == (0, 0.1)
    assert metrics["estimated_regret_vs_oracle"] == pytest.approx((0.935 + 1.875) / 10)
    assert (result.winner, result["down"].pareto_front) == ("reckless", False)
    assert "approvals that nobody gave" not in result.to_text()
    limits = {"max_unsafe_rate": 0, "max_error_rate": 0.1}
    gate = policies.gate("log.csv", {"down": down}, catalog="tools.yaml", **limits)
    assert [missed.metric for missed in gate.violations] == ["unsafe_action_rate_worst_case"]


def test_the_worst_case_lists_the_replay_that_it_counts(write_log):
    def policy(query, metadata, **_):
        if query == "busy":
            return None if metadata["approval_granted"] else "search"
        return "search"

    log = write_log({"user_query": "busy", "approval_granted": "true"}, {})
    metric = "unsafe_action_rate_worst_case"
    listing = policies.explain(log, {"p": policy}, metric=metric, catalog="tools.yaml")
    assert [(request.request_id, request.tool) for request in listing.requests] == [("r0", None)]


def test_failing_on_the_worst_rewards_gives_no_better_estimate(evaluate):
    rows = [row | {"reward": int(not row), "propensity_score": 1} for row in ROWS]
    result = evaluate(rows, old="search", new=outage)
    assert result["old"].off_policy.snips.value == pytest.approx(0.8)
    assert result["new"].off_policy is None
    assert "there is no off-policy estimate" in result.to_html()
