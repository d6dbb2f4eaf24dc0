import json
import sys
from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def write():
    """Save text, or anything else as JSON, and give the file's name."""

    def save(name, content):
        text = dedent(content) if isinstance(content, str) else json.dumps(content)
        Path(name).write_bytes(text.encode())
        return name

    return save


@pytest.fixture
def golden(write):
    """Save golden.json. Each question is its expected route, or the keys that it overrides."""

    def save(*questions, **document):
        entries = [
            {"id": f"q{number}", "question": f"private question {number}", "expected_route": "sql"}
            | ({"expected_route": given} if isinstance(given, str) else given)
            for number, given in enumerate(questions, 1)
        ]
        return write("golden.json", {"questions": entries, **document})

    return save


@pytest.fixture
def replying():
    """Users' code that gives these replies in turn, and raises those that are exceptions."""

    def make(*replies):
        pending = iter(replies)

        def reply(question, context):
            if isinstance(value := next(pending), BaseException):
                raise value
            return value

        return reply

    return make
