import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eval_metrics
from eval_metrics.errors import InputError
from fixtures.harnesses import SECRET, write_each
from tests.runs.reading import doubts, tally

SYSTEMS = {
    "inspect-eval": "lab/small",
    "inspect-json": "lab/big",
    "lm-eval": "lm",
    "harbor": "scout/small",
    "terminal-bench": "run",
    "swe-bench": "coder",
    "swe-bench-report": "fixer",
    "tau-bench": "helper",
    "promptfoo": "bot",
    "junit": "tests",
}
EXPECTED = {system: (4, int(system != "lm"), 0.5) for system in SYSTEMS.values()}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return write_each(tmp_path_factory.mktemp("logs") / "deep" / "down")


@pytest.mark.parametrize("harness", SYSTEMS)
def test_a_log_is_read_as_it_is(logs, harness):
    assert tally(logs[harness]) == {SYSTEMS[harness]: EXPECTED[SYSTEMS[harness]]}
    assert not doubts(logs[harness])


def test_logs_are_found_at_any_depth_and_through_a_glob(logs):
    folder = logs["junit"].parent
    assert tally(folder.parents[1]) == EXPECTED
    assert tally(list(folder.iterdir())) == EXPECTED
    assert tally([folder, folder.parent, *logs.values()]) == EXPECTED


def test_no_output_holds_a_transcript(cli, logs):
    folder = logs["junit"].parent
    for command in (["extract", "--group-by", "run_id,task_id"], ["explain", "--list-runs"]):
        metric = ["TaskSuccessRate"] if command[0] == "explain" else []
        shown = cli(*command, *metric, folder, "--format", "json")
        assert shown.code == 0
        assert SECRET not in shown.out + shown.err


@pytest.mark.parametrize("harness", SYSTEMS)
def test_an_unknown_score_is_refused(cli, logs, harness):
    assert cli("extract", logs[harness], "--score", "x", "--format", "csv").refused("no score 'x'")


def test_an_output_never_replaces_a_file_that_a_log_brings_along(cli, logs):
    [samples] = logs["lm-eval"].parent.glob("samples_*")
    before = samples.read_bytes()
    assert cli(
        "extract", logs["lm-eval"], "--format", "json", "--out", samples, "--overwrite"
    ).refused("input")
    assert samples.read_bytes() == before


@pytest.mark.parametrize("harness", ["harbor", "lm-eval", "inspect-json"])
def test_verify_sees_a_change_in_any_file_of_a_log(cli, tmp_path, harness):
    log = write_each(tmp_path / "logs")[harness]
    layout = tmp_path / "layout.toml"
    layout.write_text('version = 1\n[[table]]\nname = "t"\nmetrics = ["TaskSuccessRate"]\n')
    assert cli("report", f"new={log}", "--layout", layout, "--out-dir", tmp_path / "out").code == 0
    assert cli("verify", tmp_path / "out").code == 0
    pattern = {"harbor": "job/t0*/*", "lm-eval": "lm/samples_*", "inspect-json": "b.json"}[harness]
    [part] = (tmp_path / "logs").glob(pattern)
    part.write_text(part.read_text().replace("secret", "public"))
    assert cli("verify", tmp_path / "out").code == 1


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@settings(max_examples=150)
@given(st.data())
def test_a_log_with_any_one_value_changed_is_read_or_refused(logs, data):
    folder = logs["junit"].parent
    path = data.draw(st.sampled_from(sorted(folder.rglob("*.json"))))
    original = path.read_bytes()
    content = inner = json.loads(original)
    *above, key = data.draw(st.sampled_from(list(places(content))[1:]))
    for step in above:
        inner = inner[step]
    odd = [None, "", "x", -1, 1e308, 10**400, True, [], [[1]], {}, {"a": {}}, float("nan")]
    inner[key] = data.draw(st.sampled_from(odd))
    path.write_text(json.dumps(content))
    try:
        result = eval_metrics.extract(runs=folder / path.relative_to(folder).parts[0])
        assert SECRET not in result.to_json()
    except InputError as error:
        assert SECRET not in str(error)  # noqa: PT017
    finally:
        path.write_bytes(original)
