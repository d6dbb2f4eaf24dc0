import sqlite3
from contextlib import closing

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from eval_metrics import FilterError
from eval_metrics.columns.columns import Columns, Texts
from eval_metrics.columns.filter import lexer, walker
from eval_metrics.columns.filter.condition import runs_filter
from eval_metrics.columns.types import TEXT
from fixtures.rows import run
from tests.helpers import by_group, record, warnings

VALUES = ["", "a", "A", "ab", "a%", "a--b", "it's", "create-index", "-1", "1", "1.0", "007", "难"]
RUNS = [(first, second) for first in VALUES for second in VALUES[:3]]
COLUMNS = Columns(
    dict(zip(["run_id", "workload_id"], map(Texts.of, zip(*RUNS, strict=True)), strict=True))
)


def ours(fragment):
    condition = runs_filter(fragment)
    condition.refuse_unknown(COLUMNS.columns)
    return condition.select(COLUMNS).tolist()


def sqlites(fragment):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE runs (run_id TEXT, workload_id TEXT)")
        connection.executemany("INSERT INTO runs VALUES (?, ?)", RUNS)
        query = f"SELECT rowid FROM runs WHERE {fragment.replace('ILIKE', 'LIKE')}"
        chosen = {rowid for (rowid,) in connection.execute(query)}
    return [rowid in chosen for rowid in range(1, len(RUNS) + 1)]


@pytest.mark.parametrize(
    "fragment",
    [
        "run_id = 'create-index'",
        "run_id = 'a--b' OR run_id = 'x; DROP /*'",
        "RUN_ID == 'it''s'",
        "run_id NOT LIKE 'a%'",
        "NOT run_id NOT LIKE 'a%'",
        "run_id NOT ILIKE 'a!%' ESCAPE '!'",
        r"run_id LIKE 'a\%' ESCAPE '\'",
        "run_id NOT IN ('a', 1, 1.0, -(1))",
        "run_id = 007",
        "run_id NOT BETWEEN 'a' AND 'b' AND workload_id <> ''",
        "NOT run_id = 'a' AND workload_id = 'a' OR run_id = 'ab'",
        "NOT (run_id = 'a' OR workload_id = 'a') AND (run_id >= 'A' OR run_id < '1')",
        "run_id IN (" + ", ".join(f"'{n}'" for n in range(500)) + ")",
        " OR ".join(f"run_id = '{n}'" for n in range(200)),
        "(" * 32 + "run_id IN ('a')" + ")" * 32,
        "NOT (" * 32 + "run_id = 'a'" + ")" * 32,
    ],
    ids=lambda fragment: fragment[:40],
)
def test_accepted(fragment):
    assert ours(fragment) == sqlites(fragment)


def test_the_deepest_nesting_fits_sqlites_parser():
    fragment = "run_id = 'x' OR workload_id != 'x' AND NOT (" * 32 + "run_id = 'a'" + ")" * 32
    assert ours(fragment) == [first == "a" for first, _ in RUNS]


@pytest.mark.parametrize(
    ("fragment", "advice"),
    [
        ("", "is empty"),
        ("run_id = 'a", "at character 10.*never closed"),
        ('experiment_id = "E1"', "at character 17.*single quotes: 'E1'"),
        ("run_id = \u2018a\u2019", "plain quote"),
        ("runs . run_id = 'a'", "a dot may only join"),
        ("run_id = ?", "placeholders"),
        ("run_id IS NULL", "write = ''"),
        ("run_id = 'a' OR 1 = 1", "at character 17.*bare column"),
        ("+run_id = 1", "not allowed"),
        ("run_id = 0x10", "not allowed"),
        ("run_id = ", "not valid SQL"),
        ("(run_id = 'a'", "close every bracket"),
        ("run_id = 'a') OR (run_id = 'b'", "closes nothing"),
        ("run_id IN ('a',)", "missing or extra"),
        ("run_id BETWEEN 1 2", "missing or extra"),
        ("run_id LIKE 'a' ESCAPE 'ab'", "one character"),
        ("run_id = '\0'", "not valid text"),
    ],
)
def test_a_refusal_says_where_and_what_to_write(fragment, advice):
    with pytest.raises(FilterError, match=advice) as refusal:
        runs_filter(fragment)
    assert "\x1b" not in str(refusal.value)


@pytest.mark.parametrize(
    ("fragment", "rule"),
    [
        ("run_id = '" + "a" * 100_000 + "'", "100,000 characters"),
        ("run_id IN (" + "1," * 5_000 + "1)", "5,000 values"),
        (" OR ".join(["run_id = 1"] * 501), "500 comparisons"),
        ("(" * 33 + "run_id = 1" + ")" * 33, "limit of 32"),
        ("NOT " * 33 + "run_id = 1", "limit of 32"),
        ("run_id = " + "- " * 33 + "1", "limit of 32"),
        ("run_id IN (" * 40, "limit of 32"),
        ("run_id = 'a';", "second statement"),
        ("run_id = 'a' -- b", "comments"),
        ("run_id = /* b */ 'a'", "comments"),
        ("drop", "DROP belongs to statements"),
    ],
    ids=lambda text: text[:30],
)
def test_the_scan_alone_refuses(fragment, rule):
    with pytest.raises(FilterError, match=rule):
        lexer.scan(fragment)


@pytest.mark.parametrize(
    "fragment",
    [
        "run_id = 'a'; run_id = 'b'",
        "run_id = 'a' /* b */",
        "run_id IN runs",
        "run_id IN (SELECT 1)",
        "run_id IN ()",
        "runs.run_id = 'a'",
        "run_id = run_id",
        "run_id = 'a' || 'b'",
        "run_id = 'a' 'b'",
        "run_id = 'a' COLLATE NOCASE",
        "run_id = NULL",
        "run_id = -'a'",
        "run_id = :a",
        "run_id GLOB 'a'",
        "run_id BETWEEN SYMMETRIC 1 AND 2",
        "lower(run_id) = 'a'",
        "TRUE",
        "run_id",
    ],
)
def test_the_parse_and_the_walker_alone_refuse(fragment):
    with pytest.raises(FilterError):
        walker.check(fragment, {"run_id": TEXT}, "")


def test_no_text_of_the_users_reaches_the_sql():
    checked = walker.check("Run_Id = 'x'' OR ''1' AND run_id > -2", {"run_id": TEXT}, "")
    assert checked.template == "({0}) AND ({1})"
    assert [each.values for each in checked.predicates] == [["x' OR '1"], [-2]]


literal = st.sampled_from(
    ["'" + value.replace("'", "''") + "'" for value in VALUES]
    + ["1", "-1", "- ( 1 )", "1.0", "1.", ".1e1", "007", "1e999", "99999999999999999999", "'_%'"]
).map(str.split)
negation = st.sampled_from([[], ["NOT"]])


def joined(*parts):
    pieces = [st.just([part]) if isinstance(part, str) else part for part in parts]
    return st.tuples(*pieces).map(lambda lists: [token for tokens in lists for token in tokens])


def one_of(*tokens):
    return st.sampled_from([[token] for token in tokens])


column = one_of("run_id", "Workload_ID")
predicate = st.one_of(
    joined(column, one_of("=", "==", "!=", "<>", "<", "<=", ">", ">="), literal),
    joined(column, negation, "IN", "(", literal, ",", literal, ")"),
    joined(column, negation, one_of("LIKE", "ILIKE"), literal),
    joined(column, negation, "LIKE", literal, "ESCAPE", one_of("'a'", "'%'")),
    joined(column, negation, "BETWEEN", literal, "AND", literal),
)
condition = st.recursive(
    predicate,
    lambda inner: (
        joined("NOT", inner) | joined("(", inner, ")") | joined(inner, one_of("AND", "OR"), inner)
    ),
    max_leaves=5,
)
NOISE = [*"(),-='\"", "", "NOT", "AND", "IN", "IS", "NULL", "1", "'a'", "run_id", "AS", "ANY", "x"]


@settings(max_examples=200)
@given(condition)
def test_the_grammar_is_accepted_and_selects_as_sqlite_does(tokens):
    try:
        assert ours(" ".join(tokens)) == sqlites(" ".join(tokens))
    except FilterError as error:
        assume("is compared with a number" not in str(error))
        raise


@settings(max_examples=400)
@given(condition, st.integers(0, 20), st.integers(0, 1), st.sampled_from(NOISE))
def test_a_damaged_filter_is_refused_or_selects_as_sqlite_does(tokens, at, removed, noise):
    at %= len(tokens) + 1
    fragment = " ".join([*tokens[:at], noise, *tokens[at + removed :]])
    try:
        selected = ours(fragment)
    except FilterError:
        return
    assert selected == sqlites(fragment)


def test_warnings_name_near_values_and_idle_filters(database):
    path = database(run("a", experiment_id="E1"), run("b", experiment_id="E2"))
    slip = warnings(path, runs_filter="experiment_id = 'e1'")
    assert "'e1' (nearest: 'E1')" in slip["filter.unknown_value"]
    assert "filter.selects_none" in slip
    assert "filter.selects_all" in warnings(path, runs_filter="run_id LIKE '%'")
    assert not warnings(path, runs_filter="experiment_id = 'E1'")


@pytest.fixture
def described(file):
    return file(
        "runs.csv",
        "run_id,passed,experiment_id,version,verdict,region,cost_usd,is_ok,dry_run\n"
        "aB,true,2,1.10,SAFE,NA,1,1,false\n"
        "ab,false,10,1.1,safe,Caf\u00e9,2,0,false\n"
        "c,true,1,2,Unsafe,CAFE\u0301,3,1,false\n"
        "d,true,,,safe,,4,1,\n",
    )


@pytest.mark.parametrize(
    ("fragment", "runs"),
    [
        ("experiment_id >= 2", 2),
        ("experiment_id >= '2'", 2),
        ("experiment_id BETWEEN 2 AND 9", 1),
        ("NOT experiment_id >= 2", 2),
        ("version = 1.1", 2),
        ("version != 1.1", 2),
        ("version = '1.10'", 1),
        ("verdict = 'Safe'", 3),
        ("region = 'caf\u00e9'", 2),
        ("region LIKE 'CAF\u00c9'", 2),
        ("region = 'NA'", 1),
        ("run_id = 'ab'", 1),
        ("dry_run = 'false'", 3),
    ],
)
def test_any_descriptive_field_is_compared_as_people_mean_it(described, fragment, runs):
    assert record(runs=described, runs_filter=fragment).row_count == runs


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [
        ("passed = 1", "something that a run produced"),
        ("success_oracle_result = 'pass'", "something that a run produced"),
        ("cost_usd < 2", "something that a run produced"),
        ("is_ok = 1", "something that a run produced"),
        ("oracle_metrics_json.leak_hits = 0", "something that a run produced"),
        ("verdct = 'safe'", "no input has a field 'verdct'. Did you mean 'verdict'"),
        ("runs.run_id = 'a'", "no input has a field 'runs.run_id'"),
        ("verdict > 2", "a run has 'SAFE' there"),
    ],
)
def test_results_and_unknown_fields_are_refused(described, fragment, cause):
    with pytest.raises(FilterError, match=cause):
        record(runs=described, runs_filter=fragment, column="score=is_ok")


@pytest.mark.parametrize(
    ("field", "groups"),
    [
        ("experiment_id", ["", "1", "2", "10"]),
        ("version", ["", "1.1", "1.10", "2"]),
        ("verdict", ["Unsafe", "safe"]),
        ("region", ["", "CAFE\u0301", "NA"]),
        ("run_id", ["aB", "ab", "c", "d"]),
    ],
)
def test_groups_ignore_case_but_in_ids_and_sort_as_numbers(described, field, groups):
    assert list(by_group("TaskSuccessRate", runs=described, group_by=field)) == groups


@pytest.mark.parametrize("name", ["commit", "group", "order", "index", "date", "meta.level"])
def test_a_field_may_have_the_name_of_a_keyword(file, name):
    path = file("r.csv", f"run_id,passed,{name}\na,true,x\nb,true,y\n")
    assert record(runs=path, runs_filter=f"{name} = 'x' AND {name} NOT IN ('y')").row_count == 1
