from pathlib import Path
from textwrap import dedent

import pytest

from eval_metrics.files.user_code import Runner, RunnerOptions, Step, field, is_async, load_code


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("eval_metrics.files.user_code.calls.FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture
def write():
    def save(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text))

    return save


@pytest.fixture
def run():
    """Put the items through one or more functions or specs. A reply's `value` is kept."""

    def step(code):
        return Step(
            "code",
            code,
            code.target,
            lambda _, reply: field(reply, "value") or reply,
            is_async(code.target),
        )

    def run(given, items, *, output=None, progress=None, show_logs=False, **options):
        runner = Runner(
            RunnerOptions(**options),
            job="test",
            output=output,
            progress=progress,
            show_logs=show_logs,
        )
        with runner:
            codes = map(load_code, given if isinstance(given, list) else [given])
            return runner.run([step(code) for code in codes], items, key=repr)

    return run
