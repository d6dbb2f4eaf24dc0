import zipfile

import pytest

from eval_metrics.errors import InputError
from eval_metrics.runs.readers.inspect_ai import files
from fixtures.harnesses import inspect_sample, write_inspect
from tests.helpers import record, warnings
from tests.runs.reading import doubts, scores, sizes, tally, value

both_kinds = pytest.mark.parametrize("name", ["log.eval", "log.json"])


def graded(*grades):
    return [inspect_sample(n, grade) for n, grade in enumerate(grades)]


@both_kinds
def test_inspects_own_figure_comes_out_without_the_errors(tmp_path, name):
    epochs = {"a": ["C", "C"], "b": ["I", None], "c": ["C", "I"]}
    samples = [inspect_sample(k, v, n) for k, each in epochs.items() for n, v in enumerate(each, 1)]
    log = write_inspect(tmp_path / name, samples[:1] + samples, accuracy=0.5, total=6)
    assert tally(log) == {"lab/small": (6, 1, 0.5)}
    assert "accuracy for log." in warnings(runs=log)["runs.harness_figure"]
    assert "is 0.5, because" in warnings(runs=log)["runs.harness_figure"]
    assert "runs.harness_figure" not in warnings(runs=log, errors="exclude")
    found = record(runs=log, errors="exclude", intervals=True)
    assert found.value("MeanScore") == 0.5
    # The samples' means are 1, 0 and 0.5.
    assert found.intervals["MeanScore"].se == pytest.approx(0.5 / 3**0.5)


def test_every_kind_of_value(tmp_path):
    values = ["C", "P", "I", "N", "Yes", "no", True, 0.25, "0.75", float("nan")]
    log = write_inspect(tmp_path / "a.eval", graded(*values))
    assert list(scores(log, "task_id").values()) == [1, 0.5, 0, 0, 1, 0, 1, 0.25, 0.75, 0]
    assert tally(log) == {"lab/small": (10, 1, None)}
    assert value("TaskSuccessRate", log, pass_score=0.75) == 0.4


def test_score_picks_a_scorer_or_a_key_of_its_values(tmp_path):
    found = {"label": {"value": "cat"}, "rubric": {"value": {"style": 0.5, "facts": "C"}}}
    log = write_inspect(tmp_path / "a.eval", [inspect_sample(1, "C", scores=found)])
    assert value("MeanScore", log) == 0.5
    assert value("MeanScore", log, score="rubric.facts") == value("MeanScore", log, score="facts")
    assert value("MeanScore", log, score="facts") == 1
    with pytest.raises(InputError, match=r"Did you mean 'rubric\.style'"):
        record(runs=log, score="rubric.styl")
    with pytest.raises(InputError, match="not numbers or grades"):
        record(runs=log, score="label")


@both_kinds
def test_usage_time_and_metadata(tmp_path, name):
    usage = {"input_tokens": 5, "input_tokens_cache_read": 95, "output_tokens": 7, "total_cost": 2}
    metadata = {
        "Level": "hard",
        "passed": False,
        "trial": "z",
        "by": {"team": "x"},
        "patch": "+" * 300,
    }
    sample = inspect_sample(1, "C", model_usage={"m": usage}, total_time=1.5, metadata=metadata)
    log = write_inspect(tmp_path / name, [sample, inspect_sample(2, "C", model_usage={})])
    found = record(runs=log)
    assert found.metrics["TokenUsage"] == {"input_tokens": 100, "output_tokens": 7, "count": 1}
    assert found.value("TimeToCompletion.mean_seconds") == 1.5
    assert found.value("MeanCost") == 2
    assert found.value("TaskSuccessRate") == 1
    assert sizes(log, "level,by.team,metadata.trial") == {"//": 1, "hard/x/z": 1}
    with pytest.raises(InputError, match="patch"):
        sizes(log, "patch")


@both_kinds
@pytest.mark.parametrize(
    ("status", "words"),
    [("cancelled", "was cancelled"), ("started", "being written"), ("error", "with an error")],
)
def test_an_unfinished_log_is_read_and_is_partial(tmp_path, name, status, words):
    log = write_inspect(tmp_path / name, graded(*"CI" * 6), status=status)
    assert tally(log) == {"lab/small": (12, 0, 0.5)}
    assert words in doubts(log)["runs.log_unfinished"]


def test_a_log_that_disagrees_with_its_samples_is_partial(tmp_path):
    edited = write_inspect(tmp_path / "a.eval", graded("C", "C"), accuracy=0.5)
    assert (
        "states 0.5 as its accuracy, but its trials give 1" in doubts(edited)["runs.log_disagrees"]
    )
    short = write_inspect(tmp_path / "b.eval", graded("C", "C"), accuracy=1, total=3)
    assert "2 of its 3 trials" in doubts(short)["runs.log_unfinished"]


def test_a_retry_counts_each_sample_once(tmp_path):
    first = write_inspect(tmp_path / "z.eval", graded("C", None), status="error", task_id="T")
    retry = write_inspect(
        tmp_path / "a.eval", graded("C", "I", "C", "C"), task_id="T", created="2026-03-02"
    )
    for runs in (tmp_path, [first, retry]):
        assert tally(runs) == {"lab/small": (4, 0, 0.75)}
        assert not doubts(runs)


def test_a_retry_that_was_cancelled_too_keeps_the_earlier_samples(tmp_path):
    write_inspect(tmp_path / "a.eval", graded("C", None, "I"), status="error", task_id="T")
    later = {"task_id": "T", "created": "2026-03-02"}
    write_inspect(tmp_path / "b.eval", graded("C", "C"), status="cancelled", **later)
    assert tally(tmp_path) == {"lab/small": (3, 0, 2 / 3)}
    assert doubts(tmp_path)


def test_a_log_and_its_copies_count_once(tmp_path):
    for name in ("a.eval", "a.json", "backup/a.eval"):
        write_inspect(tmp_path / name, graded("C", "I"))
    assert sizes(tmp_path) == {"lab/small": 2}


def test_a_log_without_scores_has_runs_but_no_success_rate(tmp_path):
    log = write_inspect(tmp_path / "a.eval", [inspect_sample(1, "C", scores={})])
    assert tally(log) == {"lab/small": (1, 0, None)}
    assert "inspect score" in warnings(runs=log)["runs.log_unscored"]


def test_a_broken_archive_stops_only_itself(cli, tmp_path):
    good = write_inspect(tmp_path / "a.eval", graded("C"))
    (tmp_path / "b.eval").write_bytes(good.read_bytes()[:-30])
    assert cli("extract", tmp_path / "b.eval", "--format", "csv").refused("b.eval", "not a whole")
    assert sizes(tmp_path) == {"lab/small": 1}
    assert "b.eval" in doubts(tmp_path)["runs.log_unusable"]


def test_an_archive_that_expands_without_bound_is_refused(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", b" " * (33 << 20))
    assert cli("extract", tmp_path / "a.eval", "--format", "csv").refused("500 times")


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MEMBERS"])
def test_an_archive_past_a_limit_is_refused(cli, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 3)
    write_inspect(tmp_path / "a.eval", graded("C"))
    assert cli("extract", tmp_path, "--format", "csv").refused("a.eval", "over the limit")


@pytest.mark.parametrize(("grade", "words"), [("correct", "'correct'"), ("a b c", "a text")])
def test_a_grade_that_inspect_has_no_number_for_is_refused(cli, tmp_path, grade, words):
    log = write_inspect(tmp_path / "a.json", graded("C", grade))
    assert cli("rank", log).refused(words, "--score")
