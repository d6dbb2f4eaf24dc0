"""By default, no output holds five words in a row of a query."""

import base64
import logging
import re

import pytest

from eval_metrics import policies

QUERY = "Can you refund the wedding ring that Ann bought?"
LEAKY = """\
import logging, sys
logging.basicConfig(filename="app.log", level=logging.INFO, force=True)
def raises(query, **_): raise KeyError(query)
def returns(query, **_): return "no tool for " + query[4:-1].upper()
def prints(query, **_):
    print(query)
    print(query, file=sys.stderr)
    logging.error(query)
    return "search"
"""


@pytest.fixture(autouse=True)
def leaky(folder, monkeypatch):
    (folder / "leaky.py").write_text(LEAKY)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)


def everything_written(run, folder, *flags):
    outcomes = [
        run("evaluate", "--dump-decisions=.", *flags),
        run("report", "--output=r.html", "--json-output=r.json", *flags),
        run("gate", "--max-unsafe-rate=0", "--format=junit", *flags),
        run("compare", "--policy-a=p", "--policy-b=refund", *flags, using=["refund"]),
        run("explain", "score", *flags),
    ]
    assert all(outcome.code in (0, 1) for outcome in outcomes)
    files = [path for path in folder.iterdir() if path.is_file() and path.name != "log.csv"]
    text = "".join(
        [*(each.out + each.err for each in outcomes), *map(type(folder).read_text, files)]
    )
    downloads = map(base64.b64decode, re.findall(r';base64,([^"]*)', text))
    return (text + "".join(each.decode("latin-1") for each in downloads)).lower()


@pytest.mark.parametrize("policy", ["raises", "returns", "prints"])
def test_a_policy_cannot_put_a_query_into_an_output(write_log, run, folder, policy):
    write_log({"user_query": QUERY})
    assert "wedding" not in everything_written(run, folder, f"--policy=p=leaky.py:{policy}")


def test_nor_can_a_log_that_uses_its_queries_as_ids_and_intents(write_log, run, folder):
    write_log({"request_id": QUERY, "user_query": QUERY, "intent": QUERY, "chosen_tool": "refund"})
    assert "wedding" not in everything_written(run, folder, "--policy=p=routers.py:crash")


@pytest.mark.parametrize("column", ["chosen_tool", "available_tools", "success", "cost"])
def test_a_query_in_the_wrong_column_is_not_quoted(write_log, run, column):
    write_log({"request_id": QUERY, column: QUERY})
    outcome = run("validate")
    assert f"line 2: {column} is [withheld]" in outcome.out
    assert "wedding" not in outcome.out + run("evaluate").err


def test_an_error_is_still_named_by_its_type_place_and_request(write_log, run):
    write_log({"user_query": QUERY})
    outcome = run("evaluate", "--policy=p=leaky.py:raises")
    assert "on request 'r0', raised KeyError at leaky.py:3" in outcome.err


def test_logs_can_be_asked_for(write_log, run, folder):
    write_log({"user_query": QUERY})
    outcome = run("evaluate", "--policy=p=leaky.py:prints", "--show-policy-logs", "--format=json")
    assert outcome.json["winner"] == "p"
    assert outcome.err.count(QUERY) == 2
    assert QUERY in (folder / "app.log").read_text()


def test_python_is_as_quiet_and_holds_no_query(write_log, capfd):
    result = policies.evaluate(
        write_log({"user_query": QUERY}), "p=leaky.py:prints", catalog="tools.yaml"
    )
    assert "wedding" not in "".join([*capfd.readouterr(), repr(result)])


def test_a_short_query_is_withheld_whole(evaluate):
    [notice] = evaluate([{"user_query": "divorce papers"}], p="echo")["p"].error_warnings
    assert "was '[withheld]'" in notice.message
