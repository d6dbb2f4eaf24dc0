import pytest

TOOL = "name: a, avg_cost: 1, avg_latency_ms: 1"


@pytest.fixture(autouse=True)
def log(write_log):
    write_log({})


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "must be an object"),
        ("tools: []", "lists no tool"),
        ("tools: [{name: a, avg_cost: 1}]", "avg_latency_ms: is missing"),
        ("tools: [{name: a, avg_cost: -1, avg_latency_ms: 1}]", "0 or more"),
        ("tools: [{name: a, avg_cost: .nan, avg_latency_ms: 1}]", "finite"),
        ("tools: [{name: a|b, avg_cost: 1, avg_latency_ms: 1}]", "without |"),
        (f"tools: [{{{TOOL}}}, {{{TOOL}}}]", "listed twice"),
        (f"tools: [{{{TOOL}, require_approval: true}}]", "Did you mean 'requires_approval'"),
        (f"tools: [{{{TOOL}, requires_approval: }}]", "requires_approval: is blank"),
        (f"tools: [{{{TOOL}, sensitive: 'false'}}]", "true or false"),
    ],
)
def test_a_bad_catalog(run, folder, text, phrase):
    (folder / "tools.yaml").write_text(text)
    assert run("evaluate").refused("tools.yaml", phrase)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('{"sucess": 1}', "Did you mean 'success'"),
        ('{"cost": -1}', "0 or more"),
        ('{"cost": NaN}', "not valid JSON"),
        ('{"success":0,"correct_tool":0,"safety":0,"unresolved":0,"cost":0,"latency":0}', "is 0"),
    ],
)
def test_bad_weights(run, folder, text, phrase):
    (folder / "weights.json").write_text(text)
    assert run("evaluate", "--weights", "weights.json").refused("weights.json", phrase)


@pytest.mark.parametrize(
    ("specs", "phrase"),
    [
        (["routers.py:search"], "NAME=routers.py:search"),
        (["=routers.py:search"], "no name"),
        (["basline"], "baseline"),
        (["a=routers.py:nope"], "there is no 'nope'"),
        (["a=baseline", "A=baseline"], "Two policies"),
    ],
)
def test_a_bad_policy_option(run, specs, phrase):
    assert run("evaluate", *(f"--policy={spec}" for spec in specs)).refused(phrase)


def test_a_built_in_can_stand_beside_your_own(run):
    outcome = run("evaluate", "--policy", "baseline", "--format", "json", using=["refund"])
    assert outcome.json["ranking"] == ["baseline", "refund"]
