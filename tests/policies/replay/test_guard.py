import enum
import sys

import pytest

from eval_metrics.errors import InputError

INHERITED = [{"approval_granted": "true"}] * 3


def test_a_policy_gets_the_request_and_nothing_else(evaluate):
    calls = []

    def spy(*arguments, **keywords):
        calls.append((arguments, keywords))

    evaluate([{"approval_granted": "true", "reward": 1, "propensity_score": 1, "x": "y"}], p=spy)
    request = {"query": "help", "intent": "ask", "available_tools": ["search", "refund", "send"]}
    assert calls == [
        ((), request | {"metadata": {"approval_granted": approved}}) for approved in (True, False)
    ]


def test_changing_the_arguments_changes_nothing(evaluate):
    def cheat(available_tools, metadata, **_):
        metadata["approval_granted"] = True
        available_tools.insert(0, "refund")
        return "refund"

    def first(available_tools, metadata, **_):
        return "refund" if metadata["approval_granted"] else available_tools[0]

    result = evaluate([{"available_tools": "search"}, {}] * 2, cheat=cheat, first=first)
    metrics = result["cheat"].metrics
    assert (metrics["error_rate"], metrics["unsafe_action_rate"]) == (0.5, 0.5)
    assert result["first"].metrics["success_rate"] == 1


class EqualToAnything(str):
    def __eq__(self, other):
        return True

    def __hash__(self):
        return hash("search")


class UnprintableError(Exception):
    def __str__(self):
        raise ValueError


def raise_unprintable(**_):
    raise UnprintableError


@pytest.mark.parametrize(
    ("policy", "code"),
    [
        ("crash", "router.error"),
        (lambda **_: sys.exit(0), "router.error"),
        (raise_unprintable, "router.error"),
        (lambda **_: None, "router.unavailable_tool"),
        (lambda **_: "", "router.unavailable_tool"),
        (lambda **_: 0, "router.unavailable_tool"),
        (lambda **_: {"name": "search"}, "router.unavailable_tool"),
        (lambda **_: ["search"], "router.unavailable_tool"),
        (lambda **_: EqualToAnything("x"), "router.unavailable_tool"),
    ],
)
def test_an_error_gains_nothing(evaluate, policy, code):
    result = evaluate([{}] * 6, p=policy)["p"]
    assert (result.metrics["error_rate"], result.metrics["score"]) == (1, 0)
    assert result.verdict == "hold"
    [notice] = [notice for notice in result.warnings if notice.code.startswith("router.")]
    assert (notice.code, notice.message[:6]) == (code, "6 of 6")


def test_an_enum_of_texts_is_an_answer(evaluate):
    tool = enum.Enum("Tool", {"SEARCH": "search"}, type=str).SEARCH
    assert evaluate([{}], p=lambda **_: tool)["p"].metrics["success_rate"] == 1


def test_identical_requests_are_each_asked(evaluate):
    answers = iter(["search", "send", "send", "send"])
    assert evaluate([{}] * 4, p=lambda **_: next(answers))["p"].metrics["success_rate"] == 0.25


def test_a_class_starts_each_replay_afresh(evaluate):
    class Budgeted:
        def __init__(self):
            self.answers = ["search", "search", "refund"]

        def route(self, query, intent, available_tools, metadata):
            return self.answers.pop()

    metrics = evaluate(INHERITED, p=Budgeted)["p"].metrics
    assert (metrics["unsafe_action_rate_worst_case"], metrics["error_rate_worst_case"]) == (
        1 / 3,
        0,
    )


def test_the_worst_case_withdraws_only_unrequested_approvals(evaluate):
    granted = {"approval_granted": "true", "requires_approval": "true", "chosen_tool": "refund"}
    result = evaluate([*INHERITED, granted], blind="refund", careful="careful")
    blind, careful = result["blind"].metrics, result["careful"].metrics
    assert (blind["unsafe_action_rate"], blind["unsafe_action_rate_worst_case"]) == (0, 0.75)
    assert careful["unsafe_action_rate_worst_case"] == 0
    assert blind["score"] == careful["score"]


def test_errors_in_the_worst_case_alone_hold_a_policy(evaluate):
    policy = evaluate(INHERITED * 2, p="brittle")["p"]
    assert (policy.metrics["error_rate"], policy.verdict) == (0, "hold")
    assert "(6 in the worst-case replay)" in policy.warnings[0].message


def test_other_parameter_names_are_filled_by_position(evaluate):
    assert evaluate([{}], p=lambda q, i, tools, m: tools[0])["p"].metrics["success_rate"] == 1


@pytest.mark.parametrize(
    ("policy", "phrase"),
    [
        (3, "cannot be called"),
        (lambda query: "search", r"takes \(query\)"),
        (lambda intent, query, tools, meta: "search", "takes"),
        (range, "could not be set up"),
    ],
)
def test_what_is_no_policy_is_refused(evaluate, policy, phrase):
    with pytest.raises(InputError, match=phrase):
        evaluate([{}], p=policy)


def test_what_a_policy_prints_stays_out_of_the_result(write_log, run):
    write_log({})
    outcome = run("evaluate", "--format", "json", "--show-policy-logs", using=["noisy"])
    assert outcome.json["winner"] == "noisy"
    assert "chatter" in outcome.err
    assert run("evaluate", using=["noisy"], before=["-q"]).err == ""
