"""Policies that are async, slow, paid for or unreliable."""

import asyncio
import json
import os
import signal
import subprocess
import threading

import pytest

from eval_metrics import policies

# Records each query that it is asked, and sends itself a signal at one of them.
STOPPING = """\
import os
def route(query, **_):
    if query == os.environ.get("STOP_AT"):
        os.kill(os.getpid(), int(os.environ["SIGNAL"]))
    with open("asked.txt", "a") as file:
        print(query, file=file)
    if query in os.environ.get("FAIL_AT", "").split():
        raise ConnectionError
    return "search"
"""


def numbered(count):
    return [{"user_query": f"q{at}"} for at in range(count)]


def evaluate(policy, **options):
    return policies.evaluate("log.csv", {"p": policy}, catalog="tools.yaml", **options)["p"]


@pytest.mark.parametrize("router", ["from rules import TOOL\n", ""], ids=["at once", "lazily"])
def test_two_checkouts_each_run_their_own_modules(write_log, run, folder, router):
    write_log(*[{}] * 6)
    for checkout, tool in [("main", "search"), ("pr", "send")]:
        (folder / checkout).mkdir()
        (folder / checkout / "rules.py").write_text(f"TOOL = {tool!r}\n")
        (folder / checkout / "router.py").write_text(
            f"{router}def route(**_):\n    from rules import TOOL\n    return TOOL\n"
        )
    both = ["--policy=main=main/router.py:route", "--policy=pr=pr/router.py:route"]
    compared = run("compare", *both, "--policy-a=main", "--policy-b=pr", "--format=json")
    assert compared.json["summary"]["regressed"] == 6
    assert run("gate", *both, "--policy-name=pr", "--min-success-rate=0.9").code == 1
    rates = [evaluate(f"{name}/router.py:route").metrics["success_rate"] for name in ("main", "pr")]
    assert rates == [1, 0]


def test_coroutines_share_one_loop_across_policies_and_replays(write_log):
    write_log(*[{"approval_granted": "true"}] * 3)
    loops = []

    async def route(**_):
        loops.append(asyncio.get_running_loop())
        return "search"

    class Router:
        async def route(self, q, i, tools, m):
            return await route()

    result = policies.evaluate("log.csv", {"a": route, "b": Router}, catalog="tools.yaml")
    assert [policy.metrics["success_rate"] for policy in result.policies] == [1, 1]
    assert (len(loops), len(set(loops))) == (12, 1)


def test_an_async_policy_runs_from_a_notebooks_loop(write_log):
    write_log({})

    async def route(**_):
        await asyncio.sleep(0)
        return "search"

    async def cell():
        return evaluate(route)

    assert asyncio.run(cell()).metrics["success_rate"] == 1


def test_overlapping_calls_keep_the_order_of_the_log(write_log):
    tools = ["search", "send", "send", "search"]
    write_log(*({"user_query": tool, "oracle_tool": tool} for tool in tools))
    all_four = threading.Barrier(4, timeout=30)

    def route(query, **_):
        all_four.wait()
        return query

    assert evaluate(route, concurrency=4).metrics["success_rate"] == 1


def test_a_call_past_its_time_is_an_error(write_log):
    write_log(*numbered(2))

    async def route(query, **_):
        if query == "q1":
            await asyncio.Event().wait()
        return "search"

    result = evaluate(route, timeout=0.2)
    assert result.metrics["error_rate"] == 0.5
    assert "on request 'r1', timed out after 0.2 s" in result.error_warnings[0].message


def test_a_passing_fault_is_retried(write_log):
    write_log({})
    answers = iter([lambda: 1 / 0, lambda: "search"])
    assert evaluate(lambda **_: next(answers)(), retries=1).metrics["success_rate"] == 1


def test_cost_and_tokens_are_added_up_apart_from_the_tools(write_log):
    write_log(*numbered(4))
    reply = {"tool": "search", "cost_usd": 0.25, "input_tokens": 30, "output_tokens": 2}
    result = evaluate(lambda **_: reply)
    calls = result.to_dict()["calls"]
    assert (calls["cost_usd"]["total"], calls["total_tokens"]["total"]) == (1, 128)
    assert calls["latency_ms"]["n"] == 4
    assert (result.metrics["success_rate"], result.metrics["average_cost"]) == (1, 0.1)


@pytest.fixture
def stopping(write_log, folder, command):
    """Run a subcommand in a process of its own. Gives it, and the queries that were asked."""
    write_log(*numbered(10))
    (folder / "stopping.py").write_text(STOPPING)
    inputs = ["--input=log.csv", "--catalog=tools.yaml", "--policy=p=stopping.py:route"]

    def start(*arguments, **variables):
        (folder / "asked.txt").write_text("")
        line = [*command, "policies", *arguments, *inputs]
        done = subprocess.run(line, env=os.environ | variables, capture_output=True, text=True)
        return done, (folder / "asked.txt").read_text().split()

    return start


def test_an_interrupt_loses_no_answer(stopping):
    stopped, _ = stopping("evaluate", STOP_AT="q8", SIGNAL=str(signal.SIGTERM.value))
    assert stopped.returncode == 143
    assert "8 of 10 calls" in stopped.stderr
    assert stopping("explain", "score")[0].returncode == 0
    resumed, asked = stopping("evaluate", "--resume", "--format=json")
    assert asked == ["q8", "q9"]
    assert json.loads(resumed.stdout)["policies"][0]["metrics"]["success_rate"] == 1
    assert "8 finished calls" in resumed.stderr


def test_a_report_survives_a_kill_and_asks_again_where_it_errored(stopping, folder):
    report = ["report", "--output=new/r.md"]
    stopping(*report, FAIL_AT="q2", STOP_AT="q8", SIGNAL=str(signal.SIGKILL.value))
    assert stopping(*report, "--resume")[1] == ["q2", "q8", "q9"]
    assert [path.name for path in (folder / "new").iterdir()] == ["r.md"]


def test_a_changed_request_is_asked_again(write_log):
    asked = []

    def route(query, **_):
        asked.append(query)
        return None if query == "q2" else "search"

    write_log(*numbered(3))
    evaluate(route, resume=True)
    write_log({"user_query": "q0"}, {"user_query": "reworded"}, {"user_query": "q2"})
    evaluate(route, resume=True)
    assert asked[3:] == ["reworded", "q2"]
