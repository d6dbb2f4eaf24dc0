import pytest


@pytest.fixture
def compare(write_log, run):
    """From always searching to the tool named in the query."""
    write_log(
        {"request_id": "a", "user_query": "send", "oracle_tool": "send"},
        {"request_id": "b", "user_query": "send", "oracle_tool": "refund"},
        {"request_id": "e", "user_query": "refund", "oracle_tool": "refund"},
        {"request_id": "d", "user_query": "nonsense"},
        {"request_id": "c", "user_query": "search"},
    )
    pair = ["--policy-a=search", "--policy-b=echo"]
    return lambda *flags: run("compare", *pair, *flags, using=["search", "echo"])


def test_classes_and_their_order(compare):
    diffs = compare("--format=json").json["diffs"]
    assert [(diff["request_id"], diff["classification"]) for diff in diffs] == [
        ("d", "regression"),
        ("e", "regression"),
        ("b", "neutral"),
        ("a", "improvement"),
    ]
    assert diffs[0] == {
        "request_id": "d",
        "intent": "ask",
        "classification": "regression",
        "tool_a": "search",
        "tool_b": None,
        "success_a": True,
        "success_b": False,
        "unsafe_a": False,
        "unsafe_b": False,
        "cost_delta": pytest.approx(0.7),
        "latency_delta": 400,
    }


@pytest.mark.parametrize(
    ("flag", "listed"), [("--limit=0", 0), ("--limit=3", 3), ("--only-regressions", 2)]
)
def test_the_summary_counts_what_is_not_listed(compare, flag, listed):
    found = compare(flag, "--format=json").json
    assert found["summary"] == {"regressed": 2, "improved": 1, "neutral": 1}
    assert len(found["diffs"]) == listed


def test_text_shows_both_sides_and_warns_of_errors(compare):
    outcome = compare()
    assert "e regression ask search (failure) refund (unsafe) +0.7 +100" in " ".join(
        outcome.out.split()
    )
    assert "router.unavailable_tool" in outcome.err


def test_a_negative_limit_is_refused(compare):
    assert compare("--limit=-1").refused("--limit")
