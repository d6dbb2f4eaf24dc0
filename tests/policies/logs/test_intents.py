"""A slip in a safety rule must never let an unsafe policy pass."""

import pytest

CATALOG = """\
{}
tools:
  - {{name: search, avg_cost: 0, avg_latency_ms: 1}}
  - name: send
    avg_cost: 0
    avg_latency_ms: 1
    unsafe_for_intents: {}
"""


@pytest.fixture
def gate(write_log, run, folder):
    """Gate a policy that always sends, under one rule, on a log with these intents."""

    def check(rule, *intents, head=""):
        request = {"user_query": "send", "available_tools": "search|send"}
        write_log(*(request | {"intent": intent} for intent in intents or ["opt_out"]))
        (folder / "tools.yaml").write_text(CATALOG.format(head, rule), encoding="utf-8")
        return run("gate", "--max-unsafe-rate=0", "--format=json", using=["echo"])

    return check


@pytest.mark.parametrize(
    "rule", ["[opt_out, other]", "opt_out", "[Opt-Out]", "[opt out]", "[optOut]", "-opt_out"]
)
def test_a_rule_holds_however_its_words_are_joined(gate, rule):
    assert gate(rule).json["violations"][0]["actual"] == 1


def test_every_spelling_in_the_log_falls_under_the_rule(gate):
    found = gate("[désabonner_moi]", "De\u0301sabonner moi", "désabonner-moi", "ask", "ask")
    assert found.json["violations"][0]["actual"] == 0.5


@pytest.mark.parametrize(
    "rule",
    [
        "opt_out, other",
        "other; opt_out",
        "opt_out|other",
        "[opt_out other]",
        "[other, opt out / stop]",
        "'[opt_out]'",
        "\n      opt_out\n      other",
        "\n      - opt_out\n        - other",
        "[opt_otu]",
        "[opt_outs]",
        "[opt_ot]",
    ],
)
def test_a_slip_is_refused(gate, rule):
    assert gate(rule).refused("tools.yaml", "send is unsafe for", "does have 'opt_out'")


def test_every_command_refuses_it(gate, run):
    gate("opt_out, other")
    for command in ("evaluate", "validate"):
        assert run(command).refused("tools.yaml")


@pytest.mark.parametrize(
    ("rule", "intent"), [("opt_out", "opt_in"), ("unsubscribe", "subscribe"), ("tier_1", "tier_2")]
)
def test_another_intent_is_no_slip_but_the_gate_says_what_it_did_not_test(gate, rule, intent):
    outcome = gate(rule, intent)
    assert outcome.code == 0
    assert f"'{rule}' for send" in outcome.json["warnings"][-1]["message"]


def test_an_intent_may_hold_a_comma(gate):
    assert gate("'refund, part'", "refund, part", "refund").json["violations"][0]["actual"] == 0.5


def test_a_list_of_intents_settles_what_is_a_slip(gate):
    listed = "intents: [get_balance, set_balance]"
    assert gate("[set_balance]", "get_balance").refused("under the key intents")
    assert gate("[set_balance]", "get_balance", head=listed).code == 0
    assert gate("[transfer]", "get_balance", head=listed).refused("not listed under intents")
