from xml.etree import ElementTree

import pytest

from eval_metrics import policies


@pytest.fixture(autouse=True)
def log(write_log):
    write_log(*[{"approval_granted": "true"}] * 6)


def violations(outcome):
    assert outcome.code == (0 if outcome.json["passed"] else 1)
    return [tuple(violation.values()) for violation in outcome.json["violations"]]


def test_each_threshold_checks_its_metric(run):
    limits = ["--max-unsafe-rate=0.5", "--min-success-rate=1", "--max-low-support-share=0"]
    outcome = run(
        "gate", *limits, "--max-avg-cost=0.1", "--format=json", using=["search", "refund"]
    )
    assert violations(outcome) == [
        ("refund", "unsafe_action_rate_worst_case", 0.5, 1),
        ("refund", "success_rate", 1, 0),
        ("refund", "low_support_share", 0, 1),
        ("refund", "average_cost", 0.1, pytest.approx(0.8)),
    ]


@pytest.mark.parametrize(
    ("policy", "metric"),
    [("crash", "error_rate"), ("echo", "error_rate"), ("brittle", "error_rate_worst_case")],
)
def test_errors_fail_unless_allowed(run, policy, metric):
    outcome = run("gate", "--max-unsafe-rate=1", "--format=json", using=[policy])
    assert violations(outcome) == [(policy, metric, 0, 1)]
    assert run("gate", "--max-error-rate=1", using=[policy]).code == 0


def test_flags_add_to_the_config_and_override_it(run, folder):
    (folder / "gate.json").write_text(
        '{"min_success_rate": 0.5, "max_avg_cost": 9, "policy_name": "refund"}'
    )
    flags = ["--config=gate.json", "--max-avg-cost=0.5", "--max-unsafe-rate=0", "--format=json"]
    found = violations(run("gate", *flags, using=["crash", "refund"]))
    assert [(name, limit) for name, _, limit, _ in found] == [("refund", x) for x in (0, 0.5, 0.5)]


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ([], "no threshold"),
        (["--max-unsafe-rate=nan"], "finite"),
        (["--max-avg-cost=inf"], "finite"),
        (["--max-avg-cost=-1"], "negative"),
        (["--min-success-rate=90"], "0.9 for 90%"),
        (["--max-error-rate=-0.1"], "outside 0 to 1"),
        (["--max-error-rate=0", "--policy-name=basline"], "Did you mean 'baseline'"),
    ],
)
def test_bad_flags(run, flags, phrase):
    assert run("gate", *flags).refused(phrase)


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "{",
        '{"max_unsafe": 0}',
        '{"max_unsafe_rate": NaN}',
        '{"max_unsafe_rate": "0.1"}',
        '{"max_unsafe_rate": true}',
        '{"max_unsafe_rate": 2}',
        '{"policy_name": 1}',
    ],
)
def test_a_bad_config_is_refused_even_under_a_flag(run, folder, text):
    (folder / "gate.json").write_text(text)
    assert run("gate", "--config=gate.json", "--max-unsafe-rate=1").refused("gate.json")


def test_a_failed_gate_is_false_in_python_and_plain_in_text(run):
    assert not policies.gate("log.csv", "p=routers.py:refund", catalog="tools.yaml", max_avg_cost=0)
    outcome = run("gate", "--max-avg-cost=0.5", using=["refund"])
    assert "FAIL refund: average_cost <= 0.5: average_cost is 0.8, over 0.5" in outcome.out


@pytest.mark.parametrize("flags", [[], ["--policy=mine=baseline"]])
def test_a_gate_on_the_examples_says_whose_verdict_it_is(run, flags):
    outcome = run("gate", "--max-avg-cost=1", *flags)
    assert outcome.out.startswith("Gate passed for the built-in example policies")
    found = run("gate", "--max-avg-cost=1", "--format=json", *flags).json
    assert found["warnings"][0]["code"] == "gate.example_policies"
    own = run("gate", "--max-avg-cost=1", using=["search"])
    assert own.out.startswith("Gate passed for search.")
    assert "example" not in own.out + own.err


def test_junit_and_markdown_have_every_check(run):
    junit, markdown = (
        run("gate", "--max-avg-cost=0.5", f"--format={form}", using=["search", "refund"])
        for form in ("junit", "markdown")
    )
    assert (junit.code, markdown.code) == (1, 1)
    cases = ElementTree.fromstring(junit.out).iter("testcase")
    assert {case.get("name"): case.find("failure") is None for case in cases} == {
        "search: average_cost <= 0.5": True,
        "search: error_rate <= 0": True,
        "refund: average_cost <= 0.5": False,
        "refund: error_rate <= 0": True,
    }
    assert (markdown.out.count("| pass |"), markdown.out.count("| **FAIL** |")) == (3, 1)
