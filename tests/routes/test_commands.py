import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from statsmodels.stats.proportion import proportion_confint

ROUTER = "--router w/router.py:Router"
IN_FULL = f"{ROUTER} --contextualizer w/router.py:contextualize --use-llm-router"
ANSWERER = "--answerer w/answerer.py:answer"


@pytest.fixture
def routes(cli):
    """Run a `routes` command beside the example, which is in w/."""
    assert cli("routes", "example", "w").code == 0
    return lambda line: cli("routes", *line.split())


@pytest.fixture
def screen(routes, monkeypatch):
    """The lines that a command shows on a terminal of 80 columns, with spaces collapsed."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")

    def show(line):
        monkeypatch.setattr("sys.stdout.isatty", lambda: True)
        lines = routes(line).out.splitlines()
        assert max(map(len, lines)) <= 80
        return [" ".join(line.split()) for line in lines]

    return show


@pytest.mark.parametrize(
    ("gate", "code"), [("", 1), ("--min-accuracy 0.91", 1), ("--min-accuracy 0.9", 0)]
)
def test_exit_1_is_low_accuracy_and_the_report_is_still_written(routes, gate, code):
    outcome = routes(f"evaluate w/golden.json {IN_FULL} --output r.json {gate}")
    report = json.loads(Path("r.json").read_text())
    assert outcome.code == code
    assert outcome.json == {"mode": "full-router", **report["summary"]}
    # The example's rules take these two searches for a listing and a lookup.
    assert [row["id"] for row in report["results"] if not row["matched"]] == ["q16", "q17"]


def test_verbose_adds_a_line_for_each_question(routes):
    out = routes(f"evaluate w/golden.json {ROUTER} --verbose").out
    *questions, summary = map(json.loads, out.splitlines())
    assert [row["id"] for row in questions] == [f"q{number:02}" for number in range(1, 21)]
    assert summary["total"] == 20


def test_answers_name_their_scope(routes):
    outcome = routes(f"answers w/golden.json {ANSWERER} --min-accuracy 0.9")
    assert (outcome.code, outcome.json["evaluation_scope"]) == (0, "answers")
    assert (outcome.json["passed"], outcome.json["scored"]) == (10, 11)
    assert routes(f"answers w/golden.json {ANSWERER}").code == 1


def test_a_regression_is_listed_and_is_no_failure(routes):
    routes(f"evaluate w/golden.json {IN_FULL} --output old.json")
    routes(f"evaluate w/golden.json {ROUTER} --output new.json")
    outcome = routes("compare old.json new.json --output c.json")
    assert outcome.code == 0
    assert [change["id"] for change in outcome.json["broke"]] == ["q04", "q05", "q13"]
    assert outcome.json == json.loads(Path("c.json").read_text())
    assert routes("compare old.json new.json --output old.json").refused("one of the inputs")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"evaluate absent.json {ROUTER}", "absent.json: cannot be read"),
        ("evaluate w/golden.json --router absent:route", "cannot import absent"),
        ("evaluate w/golden.json --router w/router.py:Ruoter", "Did you mean 'Router'"),
        (f"evaluate w/golden.json {ROUTER} --contextualizer w/router.py:Rule", "cannot be called"),
        (f"evaluate w/golden.json {ROUTER} --min-accuracy 90", "0.9 for 90%"),
        (f"evaluate w/golden.json {ROUTER} --min-accuracy nan", "finite"),
        (f"answers w/golden.json {ANSWERER} --min-accuracy -1", "outside 0 to 1"),
        ("evaluate w/golden.json", "Give --router or --predictions"),
        (f"evaluate w/golden.json {ROUTER} --predictions p.csv", "one thing to score"),
        ("evaluate w/golden.json --predictions p.csv --use-llm-router", "runs none"),
        ("evaluate w/golden.json --predictions p.csv --contextualizer a:b", "runs none"),
        (f"evaluate w/golden.json {ROUTER} --output w/golden.json", "one of the inputs"),
        (f"evaluate w/golden.json {ROUTER} --output w/router.py", "one of the inputs"),
        ("evaluate w/golden.json --router w.router:Router --output w/router.py", "the inputs"),
        (f"evaluate w/golden.json {ROUTER} --output w/router.py/r.json", "not a folder"),
        (f"evaluate w/golden.json {ROUTER} --target-accuracy 95", "0.9 for 90%"),
        (f"evaluate w/golden.json {ROUTER} --confidence 95", "such as 0.95"),
        (f"answers w/golden.json {ANSWERER} --concurrency 0", "from 1 to 1,000"),
        ("example w", "already holds"),
    ],
)
def test_bad_usage_is_exit_2_with_the_cause(routes, line, cause):
    assert routes(line).refused(cause)


def test_77_routes_fit_a_terminal_and_the_weakest_comes_first(screen, golden, write):
    names = [f"balance_not_updated_after_a_cheque_deposit_{number}" for number in range(77)]
    chosen = [*names[:76], "[/INST]:100:"]
    rows = "".join(f"q{number},{route}\n" for number, route in enumerate(chosen, 1))
    write("p.csv", "id,predicted_route\n" + rows)
    line = f"evaluate {golden(*names)} --predictions p.csv"
    lines = screen(line)
    assert len(lines) <= 40
    assert lines[lines.index("Routes, weakest first") + 3] == f"{names[76]} 1 n/a 0.000 0.000"
    assert f"{names[76]} [/INST]:100: 1" in lines
    assert lines[0].startswith("Routing accuracy is 98.7% (76 of 77; 95% interval")
    assert f"{names[40]} 1 1.000 1.000 1.000" in screen(f"{line} --verbose")


def test_the_other_terminal_views(screen):
    assert "Contextualized 2 of 2 matched" in screen(f"evaluate w/golden.json {IN_FULL} --output a")
    assert "default 5 2 40.0%" in screen(f"evaluate w/golden.json {ROUTER} --output b")
    assert {"q04 count count search", "McNemar's exact test p = 0.250"} <= set(
        screen("compare a b")
    )
    assert "q04 failed search count" in screen(f"answers w/golden.json {ANSWERER}")


def test_nearly_all_is_not_shown_as_all(screen, golden, write):
    rows = "".join(f"q{number},{'a' if number > 1 else 'b'}\n" for number in range(1, 2501))
    write("p.csv", "id,predicted_route\n" + rows)
    lines = screen(f"evaluate {golden(*'a' * 2500)} --predictions p.csv")
    assert lines[0].startswith("Routing accuracy is 99.96% (2,499 of 2,500;")
    assert "a 2,500 1.000 0.9996 0.9998" in lines


@pytest.mark.parametrize(("least", "code"), [(0.8, 0), (0.95, 1)])
@pytest.mark.parametrize(
    "line", [f"evaluate w/golden.json {IN_FULL}", f"answers w/golden.json {ANSWERER}"]
)
def test_each_gate_writes_junit_and_markdown(routes, line, least, code):
    junit = routes(f"{line} --min-accuracy {least} --format junit")
    suite = ElementTree.fromstring(junit.out).find("testsuite")
    assert (junit.code, suite.get("tests"), suite.get("failures")) == (code, "1", str(code))
    markdown = routes(f"{line} --min-accuracy {least} --format markdown")
    assert (markdown.code, "**FAIL**" in markdown.out) == (code, bool(code))


def test_csv_has_a_row_for_each_question(routes):
    header, *rows = routes(f"evaluate w/golden.json {ROUTER} --format csv").out.splitlines()
    assert header.startswith("id,expected_route,actual_route,matched,")
    assert (len(rows), rows[0][:21]) == (20, "q01,count,count,True,")


def test_the_interval_is_at_the_level_asked_for(routes):
    outcome = routes(f"evaluate w/golden.json {IN_FULL} --confidence 0.8")
    interval = outcome.json["accuracy_interval"]
    expected = proportion_confint(18, 20, alpha=0.2, method="wilson")
    assert (interval["low"], interval["high"]) == pytest.approx(expected)


def test_a_missing_output_folder_is_made(routes):
    routes(f"evaluate w/golden.json {ROUTER} --output new/deep/r.json")
    assert [path.name for path in Path("new/deep").iterdir()] == ["r.json"]


def test_the_python_api_prints_nothing_and_loads_no_terminal_library():
    script = """if True:
        import sys
        from eval_metrics import routes
        from eval_metrics.routes.example import GOLDEN
        assert routes.evaluate(GOLDEN, lambda question, metadata: print(question)).warnings
        assert not {"typer", "rich", "scipy"} & set(sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
