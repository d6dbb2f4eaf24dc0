import pytest

from eval_metrics import InputError, compare, extract, gate, rank
from tests.helpers import by_group, metrics, record, warnings

RUNS = """\
run_id,passed,model,Cost (USD),latency,duration_ms
a,1,small,0.25,90,1000
b,0,small,0.75,1000,3000
c,1,small,,20,
d,1,large,2,101,8000
e,1,large,4,,9000
"""
FIELDS = '[fields]\n"Cost (USD)" = "number"\nlatency = "duration"\nmodel = "text"\n'


@pytest.fixture
def inputs(file):
    def write(body, fields=FIELDS):
        return {"runs": file("runs.csv", RUNS), "define": file("mine.toml", fields + body)}

    return write


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('kind = "mean"\nof = "cost (usd)"', 7 / 4),
        ('kind = "mean"\nof = "run_seconds"\nwhere = "model = \'small\'"', 2),
        ('kind = "sum"\nof = "Cost (USD)"\nwhere = "passed = 1"', 6.25),
        ('kind = "sum"\nof = "passed"', 4),
        ('kind = "rate"\nnumerator = "latency > 100"', 2 / 4),
        ("kind = 'rate'\nnumerator = 'passed = 1'\ndenominator = '\"cost (usd)\" < 1'", 1 / 2),
        ('kind = "rate"\nnumerator = "success_oracle_result = \'FAIL\'"', 1 / 5),
        (
            'kind = "distribution"\nof = "latency"',
            {"p50": 95.5, "p95": 865.15, "mean": 302.75, "count": 4},
        ),
    ],
)
def test_each_kind(inputs, body, expected):
    assert metrics(**inputs(f"[metrics.Mine]\n{body}"), metric_set="semantic")["Mine"] == expected


def test_an_own_metric_works_in_every_command(inputs):
    given = inputs('[metrics.Cost]\nkind = "mean"\nof = "cost (usd)"')
    assert by_group("Cost", group_by="model", **given) == {"large": 3, "small": 0.5}
    assert record(**given, intervals=True).intervals["Cost"].n == 4
    [found] = compare(**given, by="model", baseline="small", metric="Cost").comparisons
    assert found.difference == 2.5
    assert not gate(**given, require="Cost < 4")
    assert gate(**given, require="Cost < 4", allow_partial=True)


def test_a_declared_field_that_no_input_has_is_null(inputs):
    given = inputs('[metrics.M]\nkind = "sum"\nof = "watts"', '[fields]\nwatts = "count"\n')
    assert record(**given).notes["M"] == "upstream data missing"


@pytest.mark.parametrize(
    ("text", "key", "remedy"),
    [
        ("[metrics.M]\nkind = mean", "line 2", "Correct the file"),
        ("[metric.M]", "metric", "Did you mean 'metrics'"),
        ("", "metrics", "defines nothing"),
        ("version = 2", "version", "Upgrade"),
        ('[fields]\nlatency = "float"', "fields.latency", "number"),
        ('[fields]\npassed = "text"', "fields.passed", "Remove the line"),
        ('[metrics.M]\nkind = "avg"', "metrics.M.kind", "mean"),
        ('[metrics.M]\nkind = "mean"', "metrics.M.of", "is missing"),
        ('[metrics.M]\nkind = "mean"\nof = "latency"', "metrics.M.of", "[fields]"),
        ('[metrics.M]\nkind = "mean"\nof = "family"', "metrics.M.of", "numeric"),
        ('[metrics.M]\nkind = "rate"\nnumerater = ""', "metrics.M.numerater", "'numerator'"),
        ('[metrics.M]\nkind = "rate"\nnumerator = "latency > 1"', "M.numerator", "[fields]"),
        ('[metrics.M]\nkind = "rate"\nnumerator = "passed = \'true\'"', "M.numerator", "1 or 0"),
        ('[metrics.M]\nkind = "rate"\nnumerator = "passed = 1; DROP"', "M.numerator", "semicolon"),
        (
            '[metrics.M]\nkind = "rate"\nnumerator = "success_oracle_result = \'ok\'"',
            "M.numerator",
            "pass, fail",
        ),
        ('[metrics.TaskSuccessRate]\nkind = "sum"', "metrics.TaskSuccessRate", "another name"),
        ('[metrics."a.b"]\nkind = "sum"', "metrics.a.b", "letters"),
    ],
)
def test_a_mistake_is_exit_2_with_the_key_and_the_remedy(cli, inputs, text, key, remedy):
    given = inputs(text, "")
    outcome = cli(
        "extract", "--runs", given["runs"], "--define", given["define"], "--format", "csv"
    )
    assert outcome.refused(given["define"], key, remedy)


def test_a_value_that_no_run_has_gets_a_warning(inputs):
    given = inputs('[metrics.M]\nkind = "rate"\nnumerator = "model = \'smal\' AND run_seconds = 1"')
    assert "(nearest: 'small')" in warnings(**given)["definition.unknown_value"]


def test_a_sum_of_nothing_is_0_only_if_no_run_is_unknown(inputs):
    body = '[metrics.M]\nkind = "sum"\nof = "{}"\nwhere = "run_id = \'{}\'"'
    assert metrics(**inputs(body.format("passed", "nobody")))["M"] == 0
    assert record(**inputs(body.format("latency", "e"))).notes["M"] == "upstream data missing"


def test_a_null_names_the_column_that_it_waits_for(inputs):
    given = inputs('[metrics.M]\nkind = "sum"\nof = "watts"', '[fields]\nwatts = "count"\n')
    assert any("watts (from you)" in cause for cause in extract(**given).null_causes)


def test_a_ratio_has_a_statistic_and_a_condition_for_each_term(inputs):
    body = """[metrics.M]
kind = "ratio"
numerator = { kind = "median", of = "latency", where = "model = 'small'" }
denominator = { kind = "mean", of = "cost (usd)", where = "model = 'large'" }
"""
    assert metrics(**inputs(body))["M"] == 90 / 3
    assert gate(**inputs(body), require="M >= 30", group_by="none")


def test_a_ratios_term_must_be_a_table(inputs):
    with pytest.raises(InputError, match=r'M\.numerator: .* numerator = \{ kind = "sum"'):
        metrics(**inputs('[metrics.M]\nkind = "ratio"\nnumerator = "latency"'))


@pytest.mark.parametrize(("direction", "best"), [("higher", "large"), ("lower", "small")])
def test_a_direction_says_which_system_leads(inputs, direction, best):
    body = f'[metrics.M]\nkind = "mean"\nof = "cost (usd)"\ndirection = "{direction}"'
    assert rank(**inputs(body), metric="M").to_dict()["boards"][0]["rows"][0]["system"] == best


def test_a_run_that_where_leaves_out_need_not_record_the_value(inputs):
    body = '[metrics.M]\nkind = "mean"\nof = "latency"\nwhere = "run_id != \'{}\'"'
    assert gate(**inputs(body.format("e")), require="M < 999")
    assert not gate(**inputs(body.format("d")), require="M < 999")


@pytest.mark.parametrize(
    ("conditions", "is_whole"),
    [
        ("numerator = \"verdict = 'bad'\"", False),
        ("numerator = \"verdict IN ('bad', '')\"", True),
        ("numerator = \"verdict = 'bad'\"\ndenominator = \"part = 'x'\"", True),
        ("numerator = \"part = 'y'\"\ndenominator = \"verdict = 'ok'\"", False),
    ],
)
def test_blank_text_that_no_condition_mentions_is_partial(file, conditions, is_whole):
    runs = file("r.csv", "passed,verdict,part\n1,ok,x\n1,NA,y\n")
    fields = '[fields]\nverdict = "text"\npart = "text"\n'
    define = file("m.toml", f'{fields}[metrics.M]\nkind = "rate"\n{conditions}')
    assert gate(runs=runs, define=define, require="M <= 1").passed == is_whole
