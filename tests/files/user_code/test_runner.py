import asyncio
import sys
import threading
from types import SimpleNamespace

import pytest

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import RunnerOptions, UnusableReplyError
from eval_metrics.files.user_code.calls import backoff_seconds
from eval_metrics.files.user_code.usage import CallSummary

EVERY_WAY = pytest.mark.parametrize("options", [{}, {"concurrency": 3}, {"timeout": 30}])


async def doubled(item):
    await asyncio.sleep(0)
    return item * 2


@EVERY_WAY
@pytest.mark.parametrize("code", [lambda item: item * 2, doubled, lambda item: doubled(item)])
def test_plain_and_async_code_give_the_same(run, code, options):
    shares = []
    assert run(code, list("abcd"), progress=shares.append, **options).values == [
        "aa",
        "bb",
        "cc",
        "dd",
    ]
    assert shares == [0.25, 0.5, 0.75, 1]


def test_calls_overlap_up_to_the_limit_and_keep_their_order(run):
    together, threads = threading.Barrier(4, timeout=30), set()

    def code(item):
        threads.add(threading.current_thread())
        together.wait()
        return item

    assert run(code, range(1, 13), concurrency=4).values == list(range(1, 13))
    assert len(threads) == 4


def test_coroutines_share_one_loop_across_runs_and_from_a_notebook(run):
    loops = set()

    async def code(item):
        loops.add(asyncio.get_running_loop())
        return item

    async def notebook_cell():
        return run(code, "ab")

    assert run(code, "ab", concurrency=2).values == asyncio.run(notebook_cell()).values == [*"ab"]
    assert len(loops) == 1


@EVERY_WAY
@pytest.mark.parametrize("error", [KeyError("private"), SystemExit(1), asyncio.CancelledError()])
def test_a_failure_is_known_by_its_type_and_place(run, error, options):
    def code(item):
        if item == "b":
            raise error
        return item

    calls = run(code, "abc", **options)
    assert (calls.values, list(calls.failures)) == (["a", None, "c"], [1])
    assert str(calls.failures[1]).startswith(f"code raised {type(error).__name__} at test_runner")


@EVERY_WAY
@pytest.mark.parametrize(
    ("error", "retries", "attempts", "value"),
    [(OSError, 1, 2, None), (OSError, 5, 3, "a"), (UnusableReplyError, 5, 1, None)],
)
def test_retries(run, options, error, retries, attempts, value):
    seen = []

    def code(item):
        seen.append(item)
        if len(seen) < 3:
            raise error
        return item

    assert run(code, "a", retries=retries, **options).values == [value]
    assert len(seen) == attempts


def test_waits_double_and_heed_the_server(monkeypatch):
    monkeypatch.setattr("eval_metrics.files.user_code.calls.FIRST_BACKOFF_SECONDS", 1)
    for attempt, most in [(0, 1), (1, 2), (4, 16), (50, 60)]:
        assert 0.75 * most <= backoff_seconds(OSError(), attempt) <= most
    limited = OSError()
    limited.response = SimpleNamespace(headers={"Retry-After": "7"})
    assert backoff_seconds(limited, 0) == 7


def test_a_coroutine_past_the_time_limit_is_cancelled(run):
    async def code(item):
        return await asyncio.sleep(600) if item == "a" else item

    calls = run(code, "ab", timeout=0.2)
    assert (calls.values, str(calls.failures[0])) == ([None, "b"], "code timed out after 0.2 s")


def test_a_function_past_the_time_limit_prints_nothing_later(run, capfd):
    release, threads = threading.Event(), []

    def code(item):
        threads.append(threading.current_thread())
        release.wait()
        print(item, file=sys.stderr)

    assert list(run(code, ["private"], timeout=0.2).failures) == [0]
    release.set()
    threads[0].join()
    assert capfd.readouterr() == ("", "")


def test_cost_and_tokens_are_summed_over_the_calls_that_report_them(run):
    replies = [
        {"value": "a", "cost_usd": 0.25, "input_tokens": 10, "output_tokens": 1},
        SimpleNamespace(value="b", cost=0.5, usage=SimpleNamespace(prompt_tokens=20)),
        {"value": "c", "cost_usd": float("nan"), "tokens": ["not", "a", "count"]},
    ]
    summary = run(replies.__getitem__, range(3)).summary().to_dict()
    assert summary["cost_usd"] == {"n": 2, "total": 0.75, "mean": 0.375}
    assert summary["input_tokens"] == {"n": 2, "total": 30, "mean": 15}
    assert summary["total_tokens"] == {"n": 1, "total": 11, "mean": 11}


def test_latency_is_over_the_answered_calls():
    latency = CallSummary.of([0.1, None, 0.2, 0.6], []).to_dict()["latency_ms"]
    assert latency == {"n": 3, "mean": 300, "p50": 200, "p95": 560, "max": 600}


@pytest.mark.parametrize(
    "options", [{"concurrency": 0}, {"retries": -1}, {"timeout": 0}, {"timeout": float("nan")}]
)
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} is"):
        RunnerOptions(**options)
