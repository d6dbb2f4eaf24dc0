"""Labels never reach users' code, and questions never reach our output."""

import copy
import subprocess
from pathlib import Path

import pytest

from eval_metrics.routes import check_answers, evaluate

TURN = {"role": "user", "content": "private earlier turn"}

LEAKY = """
    import logging, os, subprocess, sys

    print("private import")
    logging.basicConfig(stream=sys.stdout)

    def loud(question, context):
        print(question)
        print(question, file=sys.stderr)
        print(question, file=sys.__stdout__)
        logging.error(question)
        os.write(1, question.encode())
        subprocess.run(["echo", question])
        return "sql"

    def raising(question, context):
        raise ValueError(question, context)

    def echo(question, context):
        said = f"I saw {question.upper()}."
        return dict(route=question, reason=said, source=said, candidates=[said], answer=said)

    def joined(question, history):
        return f"{history[0]['content']} {question}"
"""


@pytest.fixture
def follow_up(golden, write):
    write("leaky.py", LEAKY)
    return golden({"history": [TURN], "checks": {"count": 5}})


def test_users_code_receives_no_label_and_no_annotation(golden):
    notes = {"expected_route": "hidden", "note": "hidden"}
    path = golden(
        notes | {"history": [TURN | notes], "checks": {"contains": "hidden"}},
        profile=notes | {"sheets": [notes | {"name": "S", "detected": notes}]},
        **notes,
    )
    calls = []

    def spy(*arguments, **keywords):
        calls.append((arguments, keywords))
        return arguments[0]

    evaluate(path, spy, contextualizer=spy)
    check_answers(path, spy)
    assert [arguments[0] for arguments, _ in calls] == ["private question 1"] * 3
    assert "hidden" not in repr(calls)


def test_a_router_that_changes_its_metadata_changes_nothing(golden):
    seen = []

    def router(question, metadata):
        seen.append(copy.deepcopy(metadata))
        metadata["tables"][0]["columns"].clear()
        metadata["datasets"].append(1)
        return "sql"

    evaluate(golden("sql", "sql", profile={"sheets": [{"columns": ["x"]}]}), router)
    assert seen[0] == seen[1]


@pytest.mark.parametrize("on_terminal", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate --router leaky.py:raising",
        "evaluate --router leaky.py:raising --contextualizer leaky.py:raising",
        "evaluate --router leaky.py:echo",
        "evaluate --router leaky.py:echo --contextualizer leaky.py:joined",
        "answers --answerer leaky.py:raising",
        "answers --answerer leaky.py:echo",
    ],
)
def test_no_question_reaches_any_output(cli, follow_up, monkeypatch, arguments, on_terminal):
    monkeypatch.setattr("sys.stdout.isatty", lambda: on_terminal)
    outcome = cli("routes", *arguments.split(), follow_up, "--verbose", "--output", "r.json")
    assert outcome.code == 1
    assert "q1" in outcome.out
    assert "private" not in (outcome.out + outcome.err + Path("r.json").read_text()).lower()


def test_no_five_words_of_any_question_reach_a_report_or_the_saved_calls(golden, replying):
    asked = "How many private jobs are still open?"
    path = golden({"question": asked}, "sql", "sql")
    replies = [{"route": "sql", "reason": f"like {part}"} for part in (asked[:-1], asked[4:])]
    report = evaluate(path, replying(*replies, KeyError(asked)), output="r.json")
    assert [result.reason for result in report.results] == [
        "like [withheld]",
        "like [withheld]?",
        "",
    ]
    assert "private" not in Path("r.json").read_text() + Path("r.json.resume").read_text()


def test_an_applications_log_file_gets_no_question(cli, golden, write):
    source = """
        import logging
        log = logging.Logger("application")
        log.manager = logging.root.manager
        log.addHandler(logging.FileHandler("application.log"))
        route = lambda question, metadata: log.error(question) or "sql"
    """
    write("logs.py", source)
    assert cli("routes", "evaluate", golden("sql"), "--router", "logs.py:route").code == 0
    assert Path("application.log").read_text() == ""


def test_a_question_that_is_its_own_route_still_matches(golden):
    path = golden({"question": "cancel my order", "expected_route": "Cancel my order"})
    assert evaluate(path, lambda question, _: question).summary.matched == 1


@pytest.mark.parametrize("flags", [[], ["--show-router-logs"]])
def test_what_a_router_prints_stays_out_of_standard_output(command, follow_up, flags):
    arguments = ["routes", "evaluate", follow_up, "--router", "leaky:loud", *flags]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    [line] = done.stdout.splitlines()
    assert done.returncode == 0
    assert line.startswith('{"mode": "as-supplied", "total": 1, "matched": 1,')
    assert done.stderr.count("private") == (7 if flags else 0)
