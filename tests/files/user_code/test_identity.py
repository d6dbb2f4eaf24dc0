"""Saved answers are used for unchanged code of a script or a notebook, and for no other."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from eval_metrics.files.user_code import Interrupted

# Each defines a `route` that answers with what stands in place of ANSWER.
CELLS = [
    "def pick(): return ANSWER\ndef route(item): return pick()",
    "RULE = ANSWER\ndef route(item): return [RULE for _ in 'a'][0]",
    "RULES = {'a': [ANSWER]}\ndef route(item): return RULES['a'][0]",
    "RULES = {ANSWER}\ndef route(item): return min(RULES)",
    "def route(item, answer=ANSWER): return answer",
    "def route(item, *, answer=ANSWER): return answer",
    "route = (lambda answer: lambda item: answer)(ANSWER)",
    "from functools import partial\nroute = partial(lambda a, item: a, ANSWER)",
    "from functools import partial\nroute = partial(lambda item, a: a, a=ANSWER)",
    "from functools import cache\n@cache\ndef route(item): return ANSWER",
    "import re\nRULE = re.compile(ANSWER)\ndef route(item): return RULE.pattern",
    "import numpy\nRULE = numpy.array([ANSWER])\ndef route(item): return str(RULE[0])",
    "import pandas\nT = pandas.DataFrame({'a': [ANSWER]})\ndef route(item): return T.a[0]",
    "from types import SimpleNamespace as N\nC = N(m=N(a=ANSWER))\ndef route(item): return C.m.a",
    "import types\nm = types.ModuleType('m')\nm.A = ANSWER\ndef route(item): return m.A",
    "route = {'a': ANSWER}.get",
    "class R:\n def go(self, item): return self._a\nr = R()\nr._a = ANSWER\nroute = r.go",
    "class R:\n __slots__ = 'a'\n def __call__(s, item): return s.a\nroute = R()\nroute.a = ANSWER",
    "class A:\n @property\n def a(s): return ANSWER\n"
    "class B(A):\n def __call__(s, item): return s.a\nroute = B()",
]
SCRIPT = """
    import argparse, dataclasses, enum, logging, os, sys, threading
    from eval_metrics import routes

    class Kind(enum.Enum):
        A, B, C = "abc"

    @dataclasses.dataclass
    class Settings:
        kinds: frozenset = frozenset(Kind)

    args = argparse.Namespace(resume=RESUME, settings=Settings(), words={"a", "b", "c"})
    log, lock, seen = logging.getLogger("app"), threading.Lock(), {}

    def pick(): return "sql"

    def route(question, metadata):
        with lock, open("asked", "a") as asked:
            log.info("%s", args)
            seen[question] = asked.write(question)
        if question == "b" and os.path.exists("stop"):
            os.remove("stop")
            raise KeyboardInterrupt
        return pick()

    report = routes.evaluate("g.csv", ROUTER, output="r.json", resume=args.resume)
    print(report.summary.accuracy)
"""


@pytest.mark.parametrize("cell", CELLS)
def test_only_an_unchanged_cell_is_resumed(run, cell):
    def answer(text):
        notebook = {"__name__": "__main__"}
        exec(cell.replace("ANSWER", repr(text)), notebook)

        def stop(share):
            raise KeyboardInterrupt

        # The first answer is kept by an interrupt, which comes only if the call is made.
        try:
            return run(notebook["route"], "a", resume=True, progress=stop).values
        except Interrupted:
            return "asked"

    assert [answer(text) for text in ("x", "y", "y")] == ["asked", "asked", ["y"]]


def test_a_notebook_resumes_after_other_variables_have_changed(run):
    notebook = {"__name__": "__main__", "upper": 1}
    exec("asked = []\ndef route(item): return asked.append(item) or item.upper()", notebook)
    run(notebook["route"], ["a", None], output="r.json")
    notebook["upper"] = 2
    assert run(notebook["route"], "ab", output="r.json", resume=True).values == ["A", "B"]
    assert notebook["asked"] == ["a", None, "b"]


@pytest.mark.parametrize("router", ["route", "'__main__:route'"])
def test_a_script_resumes_until_its_router_is_edited(write, router):
    def start(script, seed):
        write("script.py", script.replace("ROUTER", router))
        write("asked", "")
        environment = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "script.py"], env=environment, capture_output=True)
        return done.stdout.strip(), Path("asked").read_text()

    write("g.csv", "id,question,expected_route\n1,a,sql\n2,b,sql\n")
    write("stop", "")
    assert start(SCRIPT.replace("RESUME", "False"), "1") == (b"", "ab")
    resuming = "\n" + SCRIPT.replace("RESUME", "True")
    assert start(resuming, "2") == (b"1.0", "b")
    assert start(resuming.replace('"sql"', '"junk"'), "3") == (b"0.0", "ab")
