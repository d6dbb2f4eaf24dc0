"""What shows only in a process of its own: pipes, terminals, signals and limits."""

import os
import pty
import resource
import subprocess
import sys
import threading

import pytest

import eval_metrics
from eval_metrics.cli import progress
from fixtures.rows import decision


@pytest.fixture
def on_fixture(command, root):
    return lambda name, *more: [
        *command,
        name,
        "--observer-db",
        root / "fixtures/fixture_1.db",
        *more,
    ]


def test_version(cli):
    assert cli("--version").out == f"eval-metrics {eval_metrics.__version__}\n"


def test_help_loads_nothing_heavy_and_shows_examples(command):
    done = subprocess.run(
        [command[0], "-X", "importtime", *command[1:], "extract", "--help"],
        capture_output=True,
        text=True,
    )
    assert "eval-metrics extract --observer-db observer.db" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "sqlglot", "matplotlib", "jinja2"))


def test_a_closed_pipe_ends_quietly_and_keeps_the_verdict(command, on_fixture):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments, code in [
        (on_fixture("extract", "--format", "json"), 0),
        (on_fixture("gate", "--require", "TaskSuccessRate > 0.9"), 1),
        ([*command, "--help"], 0),
    ]:
        done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, "Error" in done.stderr) == (code, False)
    os.close(writer)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_exit_3(on_fixture):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            on_fixture("extract", "--format", "csv"), stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 3
    assert done.stderr.startswith(b"error: standard output")


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_ctrl_c_and_our_own_bugs_have_their_codes(cli, monkeypatch, error, code):
    def fail(**_):
        raise error

    monkeypatch.setattr(eval_metrics, "extract", fail, raising=False)
    monkeypatch.delenv("EVAL_METRICS_TRACEBACK")
    outcome = cli("extract", "--format", "csv")
    assert (outcome.code, outcome.out, "Traceback" in outcome.err) == (code, "", False)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color_is_honoured(on_fixture, no_color, coloured):
    screen, terminal = pty.openpty()
    arguments = on_fixture("extract", "--format", "csv", "--runs-filter", ";")
    subprocess.run(
        arguments, stderr=terminal, env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    )
    assert (b"31m" in os.read(screen, 4096)) is coloured
    os.close(screen)
    os.close(terminal)


def test_the_progress_bar_shows_on_a_terminal_only(monkeypatch):
    with progress.progress_bar() as advance:
        assert advance is None
    screen, terminal = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    with open(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with progress.progress_bar() as advance:
            advance(0.5)
            shown = b""
            while b"50%" not in shown:
                shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Working" in shown
    assert all(thread.name != "progress" for thread in threading.enumerate())


def test_shell_completion(command):
    asked = {"_EVAL_METRICS_COMPLETE": "complete_bash", "COMP_CWORD": "3"}
    asked["COMP_WORDS"] = "eval-metrics extract --format j"
    assert subprocess.run(command, env=os.environ | asked, capture_output=True).stdout == b"json\n"


def limited(arguments, **limits):
    def apply():
        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

    return subprocess.run(arguments, preexec_fn=apply, capture_output=True, text=True)


def test_two_thousand_databases_need_few_descriptors_and_few_lines(command, database, file):
    content = database(decision(1, 5), tables=["route_reasons"]).read_bytes()
    folder = [file(f"dbs/r{n}.db", content) for n in range(2000)][0].parent  # noqa: RUF015
    runs = file("runs.csv", "run_id,passed\n" + "".join(f"r{n},1\n" for n in range(1700)))
    arguments = ["extract", "--observer-db", folder, "--runs", runs, "--format", "csv"]
    done = limited([*command, *arguments], NOFILE=256)
    assert ",5.0,5.0,1700," in done.stdout
    assert "300 databases" in done.stderr
    assert len(done.stderr.splitlines()) <= 24


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce RLIMIT_AS")
@pytest.mark.parametrize("case", ["filter", "line", "nesting"])
def test_input_past_a_limit_is_refused_under_a_memory_and_cpu_cap(command, file, case):
    path = file("runs.csv", '{"run_id": ' + "[" * 10**7 if case == "nesting" else "run_id,passed\n")
    if case == "line":
        os.truncate(path, 3 << 30)
    more = ["--runs-filter", "(" * 90_000] if case == "filter" else []
    done = limited(
        [*command, "extract", "--runs", path, "--format", "csv", *more], AS=1 << 30, CPU=10
    )
    assert (done.returncode, "limit" in done.stderr) == (2, True)


def test_what_users_code_prints_at_exit_stays_out_of_the_result(command, file):
    router = file(
        "late.py", "import atexit\natexit.register(print, 'late')\nroute = lambda q, m: 'a'"
    )
    golden = file("golden.csv", "id,question,expected_route\n1,which?,a\n")
    arguments = ["routes", "evaluate", golden, "--router", f"{router}:route"]
    done = subprocess.run([*command, *arguments], capture_output=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("metrics >&-", 3),
        ("metrics >/dev/full", 3),
        ("--help >/dev/full", 3),
        ("extract --runs r.csv --format csv --out o.csv >&- 2>&-", 0),
        ("extract --runs r.csv --format csv 2>&- | grep -q ^agents,1,", 0),
        ("gate --mistyped 2>/dev/full", 2),
        ("gate --mistyped 2>&1 | true", 2),
    ],
)
def test_streams_that_are_closed_or_full(command, file, line, code):
    folder = file("r.csv", "run_id,passed\na,1\n").parent
    script = ["bash", "-o", "pipefail", "-c", f'"$@" {line}', "-", *command]
    done = subprocess.run(script, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False)


def test_users_code_may_wrap_or_close_the_standard_output_it_is_given(command, file):
    source = (
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nsys.stdout.close()\n"
    )
    router = file("wraps.py", source + "route = lambda question, metadata: 'a'")
    golden = file("golden.csv", "id,question,expected_route\n1,which?,a\n")
    arguments = ["routes", "evaluate", golden, "--router", f"{router}:route", "--show-router-logs"]
    done = subprocess.run([*command, *arguments], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
