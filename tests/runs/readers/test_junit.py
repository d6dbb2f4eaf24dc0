import subprocess
import sys

import pytest

from eval_metrics import gate
from eval_metrics.runs.readers.junit import parser
from fixtures.harnesses import junit_case, write_junit
from tests.helpers import record
from tests.runs.reading import doubts, sizes, tally, value

SUITE = """
import pytest

@pytest.fixture
def bad_teardown():
    yield
    raise OSError

def test_passes(record_property): record_property("cost_usd", 0.5)
def test_fails(): assert False
def test_fails_twice(bad_teardown): assert False
def test_errors(no_such_fixture): pass
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_expected_to_fail(): assert False
"""


def test_what_pytest_writes(tmp_path):
    (tmp_path / "test_it.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "--junitxml=out.xml", "--disable-plugin-autoload"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert tally(tmp_path / "out.xml") == {"out": (4, 1, 0.25)}
    assert value("MeanCost", tmp_path / "out.xml") == 0.5
    assert not doubts(tmp_path / "out.xml")


def test_properties_are_fields(tmp_path):
    cases = [
        junit_case("a", input_tokens=7, output_tokens=2, quality=0.5, level="easy"),
        junit_case("b", "failure", input_tokens=None, quality=0.25, level="hard"),
    ]
    path = write_junit(tmp_path / "t.xml", cases)
    found = record(runs=path, score="quality")
    assert found.metrics["TokenUsage"] == {"input_tokens": 7, "output_tokens": 2, "count": 1}
    assert (found.value("MeanScore"), found.value("TimeToCompletion.p50_seconds")) == (0.375, 1.5)
    assert sizes(path, "level,task_id") == {"easy/suite::a": 1, "hard/suite::b": 1}


def test_a_file_for_each_class_is_one_system_and_two_runs_are_two(tmp_path):
    for run in ("before", "after"):
        for name in "ab":
            write_junit(tmp_path / run / f"TEST-{name}.xml", [junit_case(name)])
    (tmp_path / "coverage.xml").write_text("<coverage/>")
    assert sizes(tmp_path) == {"after": 2, "before": 2}


def test_a_suite_that_lacks_cases_is_partial(tmp_path):
    path = write_junit(tmp_path / "t.xml", [junit_case("a")], tests=2)
    assert "1 of its 2" in doubts(path)["runs.log_unfinished"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('<!DOCTYPE x [<!ENTITY a "b">]><testsuite name="&a;"/>', "entities"),
        ("<testsuite>" * 101, "nested deeper"),
        ('<testsuite name="' + "x" * 5000, "in one tag: is over the limit"),
        ("<testsuite><testcase", "not well-formed"),
    ],
    ids=["entities", "depth", "tag", "cut"],
)
def test_xml_that_is_unsafe_or_broken_is_refused(cli, file, monkeypatch, content, words):
    monkeypatch.setattr(parser, "MAX_TAG_BYTES", 4000)
    assert cli("extract", file("t.xml", content), "--format", "csv").refused("t.xml", words)


@pytest.mark.parametrize(
    ("suite", "task"), [('name="{}"', "firefox::a"), ('name="s" hostname="{}"', "s@firefox::a")]
)
def test_tests_of_one_name_in_two_suites_are_two_tasks(file, suite, task):
    def write(name, inside):
        cases = {"chromium": "", "firefox": inside}
        suites = (
            f'<testsuite {suite.format(browser)}><testcase name="a">{each}</testcase></testsuite>'
            for browser, each in cases.items()
        )
        return file(name, f"<testsuites>{''.join(suites)}</testsuites>")

    old = write("old.xml", "")
    verdict = gate(write("new.xml", "<failure/>"), against=old, max_broke=0)
    assert (verdict.passed, verdict.broke) == (False, [task])
    assert gate(write("skips.xml", "<skipped/>"), against=old).missing == [task]


def test_repeats_in_one_suite_are_trials_and_a_status_is_a_verdict(file):
    cases = '<testcase name="a" status="passed"/><testcase name="a" status="failed"/>'
    assert tally(file("t.xml", f"<testsuite>{cases}</testsuite>"), "task_id") == {"a": (2, 0, 0.5)}
