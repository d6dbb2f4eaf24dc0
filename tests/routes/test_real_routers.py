"""Routers as they are deployed: async clients of a rate-limited service, and runs cut short."""

import json
import os
import signal
import subprocess
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from eval_metrics.routes import check_answers, evaluate

CLIENT = """
    import asyncio, json, os

    class Client:
        '''Keeps its connections open, as real clients do, which ties it to one event loop.'''

        idle = []

        async def plan(self, question, metadata):
            port = int(os.environ["MOCK_PORT"])
            connect = asyncio.open_connection
            link = self.idle.pop() if self.idle else await connect("127.0.0.1", port)
            reader, writer = link
            writer.write(f"GET /{question.split()[-1]} HTTP/1.1\\r\\n\\r\\n".encode())
            head, body = await reader.readuntil(b"\\r\\n\\r\\n"), await reader.readline()
            self.idle.append(link)
            if b" 429 " in head:
                raise ConnectionRefusedError(question)
            return json.loads(body)
"""
STOPPING = """
    import os, time

    def route(question, metadata):
        with open("asked", "a") as asked:
            print(question.split()[-1], file=asked)
        if question.endswith(" 36") and "STOP" in os.environ:
            os.kill(os.getpid(), int(os.environ["STOP"]))
            time.sleep(60)
        return "sql"
"""


class Service(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        self.server.asked[self.path] += 1
        limited = self.path in self.server.limited and self.server.asked[self.path] == 1
        usage = {"prompt_tokens": 10, "completion_tokens": 2}
        body = json.dumps({"route": "sql", "cost_usd": 0.5, "usage": usage}).encode() + b"\n"
        self.send_response(429 if limited else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(write, monkeypatch):
    """A mock service, which refuses the first request for each path in `limited`."""
    write("client.py", CLIENT)
    monkeypatch.setattr("eval_metrics.files.user_code.calls.FIRST_BACKOFF_SECONDS", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.limited = Counter(), {"/2", "/5"}
        monkeypatch.setenv("MOCK_PORT", str(server.server_port))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_an_async_client_is_retried_and_measured(cli, golden, service):
    options = ["--router", "client.py:Client", "--concurrency", 3, "--retries", 1, "--timeout", 30]
    summary = cli("routes", "evaluate", golden(*["sql"] * 8), *options).json
    assert (summary["accuracy"], service.asked.total()) == (1, 10)
    calls = summary["calls"]
    assert calls["cost_usd"] == {"n": 8, "total": 4, "mean": 0.5}
    assert (calls["total_tokens"]["total"], calls["latency_ms"]["n"]) == (96, 8)


def test_resuming_asks_only_what_errored_or_changed(golden, service):
    def resume(*questions):
        before = service.asked.copy()
        report = evaluate(golden(*questions), "client.py:Client", output="r.json", resume=True)
        return report.summary, sorted(service.asked - before)

    assert resume(*["sql"] * 6)[0].errors == 2
    summary, asked = resume(*["sql"] * 6)
    assert (summary.accuracy, summary.calls.cost_usd.total, asked) == (1, 3, ["/2", "/5"])
    assert not Path("r.json.resume").exists()
    summary, asked = resume({"question": "reworded 1"}, "search", *["sql"] * 5)
    assert (summary.matched, summary.total, asked) == (6, 7, ["/1", "/7"])
    Path("client.py").write_text(Path("client.py").read_text() + "# edited")
    assert len(resume(*["sql"] * 6)[1]) == 6


def test_a_changed_check_is_not_resumed(golden):
    def answer(question, history):
        return "1"

    assert check_answers(golden({"checks": {"count": 1}}), answer, output="r.json")
    again = check_answers(golden({"checks": {"count": 1}}), answer, output="r.json", resume=True)
    assert (bool(again), again.warnings[0].code) == (True, "runner.resumed")
    assert not check_answers(golden({"checks": {"count": 2}}), answer, output="r.json", resume=True)


@pytest.mark.parametrize(
    ("stop", "output", "code"),
    [(signal.SIGINT, [], 130), (signal.SIGTERM, [], 143), (signal.SIGKILL, ["--output", "r"], -9)],
)
def test_a_run_stopped_at_call_36_of_40_loses_no_answer(
    cli, command, golden, write, stop, output, code
):
    write("stopping.py", STOPPING)
    arguments = ["routes", "evaluate", golden(*["sql"] * 40), "--router", "stopping:route", *output]
    environment = os.environ | {"STOP": str(stop.value)}
    done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (code, "")
    assert output or "after 35 of 40 calls" in done.stderr
    write("asked", "")
    assert cli(*arguments, "--resume").json["matched"] == 40
    assert Path("asked").read_text().split() == ["36", "37", "38", "39", "40"]


def test_two_checkouts_each_run_their_own_rules(golden, write):
    for checkout, route in [("main", "sql"), ("pr", "search")]:
        os.mkdir(checkout)
        write(f"{checkout}/router.py", "from rules import route")
        write(f"{checkout}/rules.py", f"route = lambda question, metadata: {route!r}")
    reports = [evaluate(golden("sql"), f"{name}/router.py:route") for name in ("main", "pr")]
    assert [report.summary.accuracy for report in reports] == [1, 0]
