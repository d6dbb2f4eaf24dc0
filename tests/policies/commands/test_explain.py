import pytest


@pytest.fixture(autouse=True)
def log(write_log):
    write_log(
        {"user_query": "search", "approval_granted": "true"},
        {"user_query": "refund", "success": "n"},
        {"user_query": "refund", "approval_granted": "y", "oracle_tool": "send"},
    )


def listed(outcome):
    return [(each["request_id"], each["tool"], each["value"]) for each in outcome.json["requests"]]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("unsafe_action_rate", [("r1", "refund", 1)]),
        ("unsafe_action_rate_worst_case", [("r1", "refund", 1), ("r2", "refund", 1)]),
        ("average_cost", [("r0", "search", 0.1), ("r1", "refund", 0.8), ("r2", "refund", 0.8)]),
    ],
)
def test_the_requests_behind_a_number(run, metric, expected):
    assert listed(run("explain", metric, "--format=json", using=["echo"])) == expected


def test_a_worst_case_lists_the_tools_of_its_own_replay(run):
    outcome = run("explain", "error_rate_worst_case", "--format=json", using=["brittle"])
    assert listed(outcome) == [("r0", None, 1), ("r1", None, 1), ("r2", None, 1)]


@pytest.mark.parametrize(("name", "ids"), [("logged_choices", "r0 r1"), ("logged_policy", "r0 r2")])
def test_the_logs_own_rows(run, name, ids):
    outcome = run("explain", "success_rate", f"--policy-name={name}", "--format=json")
    assert [request_id for request_id, *_ in listed(outcome)] == ids.split()


def test_slips_are_refused(run):
    assert run("explain", "sucess_rate", using=["echo"]).refused("Did you mean 'success_rate'")
    assert run("explain", "score", using=["echo", "search"]).refused(
        "--policy-name", "echo, search"
    )
