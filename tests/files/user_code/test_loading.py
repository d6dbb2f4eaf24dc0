"""Each spec runs its own code."""

import sys
from types import ModuleType

import pytest

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import load_code

ROUTERS = {
    "at the top": "import rules\ndef route(item): return item + rules.NAME",
    "in a call": "def route(item):\n    import rules\n    return item + rules.NAME",
    "in a coroutine": "async def route(item):\n    import rules\n    return item + rules.NAME",
    "by name": "from importlib import import_module as m\nroute = lambda x: x + m('rules').NAME",
    "from a bare folder": "def route(item):\n    from lib import deep\n    return item + deep.NAME",
    "from a folder that it adds": """
        import os, sys
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
        def route(item):
            import deep
            return item + deep.NAME
    """,
}


@pytest.fixture(params=ROUTERS)
def checkouts(request, write):
    for name in ("main", "pr"):
        write(f"{name}/router.py", ROUTERS[request.param])
        write(f"{name}/rules.py", f"NAME = {name!r}")
        write(f"{name}/lib/deep.py", f"NAME = {name!r}")


@pytest.mark.usefixtures("checkouts")
class TestTwoCheckouts:
    def test_one_after_the_other(self, run):
        path = sys.path.copy()
        for name in ("main", "pr", "main"):
            assert run(f"{name}/router.py:route", [""]).values == [name]
        assert sys.path == path
        assert not {"rules", "lib", "deep"} & set(sys.modules)

    def test_as_modules_of_two_working_folders(self, run, tmp_path, monkeypatch):
        for name in ("main", "pr"):
            monkeypatch.chdir(tmp_path / name)
            assert run("router:route", [""]).values == [name]

    @pytest.mark.parametrize("concurrency", [1, 3])
    def test_as_two_steps_of_one_run(self, run, concurrency):
        steps = ["main/router.py:route", "pr/router.py:route"]
        values = run(steps, list("abcd"), concurrency=concurrency).values
        assert values == ["amainpr", "bmainpr", "cmainpr", "dmainpr"]


def test_the_callers_module_of_the_same_name_is_neither_used_nor_lost(run, write, monkeypatch):
    theirs = ModuleType("rules")
    monkeypatch.setitem(sys.modules, "rules", theirs)
    write("pr/router.py", ROUTERS["in a call"])
    write("pr/rules.py", "NAME = 'pr'")
    assert run("pr/router.py:route", [""]).values == ["pr"]
    assert sys.modules["rules"] is theirs


def test_code_is_imported_once_and_again_when_it_is_edited(run, write):
    write("router.py", ROUTERS["at the top"])
    write("rules.py", "NAME = 'first'")
    assert load_code("router.py:route").target is load_code("router.py:route").target
    write("rules.py", "NAME = 'other'")
    assert run("router.py:route", [""]).values == ["other"]


def test_parts_of_one_application_share_their_state(write):
    write("state.py", "SHARED = []")
    write("a.py", "from state import SHARED")
    first = load_code("a.py:SHARED")
    assert load_code("state:SHARED", beside=first).target is first.target


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import sys; sys.exit(3)", "SystemExit: 3"), ("def", "SyntaxError"), ("", "no 'route'")],
)
def test_code_that_cannot_be_loaded_is_named_with_the_cause(write, source, cause):
    write("router.py", source)
    with pytest.raises(InputError, match=cause):
        load_code("router.py:route")
