import os
import signal
import threading
from pathlib import Path

import pytest

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import Interrupted

ITEMS = ["private one", "private two", "private three"]
ROUTER = """
    import os

    def route(item):
        import rules
        with open("asked", "a") as asked:
            print(item, file=asked)
        if item.endswith("two") and os.path.exists("outage"):
            raise ConnectionError
        return {"value": rules.NAME, "cost_usd": 1}
"""


@pytest.fixture
def resume(run, write):
    """After a run in which the second call failed: resume, and give the items that were asked."""
    write("router.py", ROUTER)
    write("rules.py", "NAME = 'sql'")
    write("outage", "")
    assert run("router.py:route", ITEMS, output="r.json").values == ["sql", None, "sql"]
    os.remove("outage")

    def again(items=ITEMS, spec="router.py:route"):
        write("asked", "")
        calls = run(spec, items, output="r.json", resume=True)
        assert calls.summary().cost_usd.total == 3
        return Path("asked").read_text().splitlines()

    return again


def test_only_the_errored_call_is_made_again(resume):
    assert "private" not in Path("r.json.resume").read_text()
    assert resume() == ["private two"]
    assert not Path("r.json.resume").exists()


def test_a_reworded_item_is_asked_again(resume):
    assert resume(["private 1", *ITEMS[1:]]) == ["private 1", "private two"]


def test_nothing_is_kept_once_a_lazily_imported_file_has_changed(resume, write):
    write("rules.py", "NAME = 'search'")
    assert resume() == ITEMS


def test_nothing_is_kept_for_other_code(resume, write):
    write("other.py", ROUTER)
    assert resume(spec="other.py:route") == ITEMS


def test_a_line_that_a_kill_cut_short_costs_one_call(resume):
    journal = Path("r.json.resume")
    journal.write_bytes(journal.read_bytes()[:-9])
    assert resume() == ITEMS[1:]


def test_a_file_that_is_not_ours_is_never_replaced(run, write):
    write("r.json.resume", "mine")
    with pytest.raises(InputError, match=r"r.json.resume"):
        run(str, ITEMS, output="r.json")
    assert Path("r.json.resume").read_text() == "mine"


@pytest.mark.parametrize("options", [{}, {"timeout": 30}])
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_finished_calls_survive_a_signal_that_the_code_swallows(run, number, code, options):
    asked = []

    def route(item):
        asked.append(item)
        try:
            if len(asked) == 3:
                signal.raise_signal(number)
                threading.Event().wait(30)
        except BaseException:
            return "fallback"
        return "sql"

    with pytest.raises(Interrupted, match=r"after 2 of 3 calls.*--resume") as stop:
        run(route, ITEMS, **options)
    assert stop.value.exit_code == code
    assert run(route, ITEMS, resume=True, **options).values == ["sql"] * 3
    assert asked == [*ITEMS, ITEMS[2]]
    assert os.listdir() == []
