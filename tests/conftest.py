import json
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from eval_metrics.cli.main import run
from fixtures.database import write_database
from tests.browser import chromium, open_page  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, *phrases):
        """Exit 2, with nothing on standard output and each phrase in the message."""
        return (self.code, self.out) == (2, "") and all(str(p) in self.err for p in phrases)


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the tests of interrupts need it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run the command line in this process."""
    monkeypatch.setenv("EVAL_METRICS_TRACEBACK", "1")
    monkeypatch.delenv("COLUMNS", raising=False)

    def invoke(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capfd.readouterr())

    return invoke


@pytest.fixture(scope="session")
def command():
    """The start of a command line, for tests that need a process of their own."""
    return [sys.executable, "-m", "eval_metrics"]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def database(tmp_path):
    """Write rows into a new observer database."""

    def write(*rows, name="observer.db", tables=None):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return write_database(tmp_path / name, rows, tables)

    return write


@pytest.fixture
def file(tmp_path):
    """Write a text or bytes into a new file."""

    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
