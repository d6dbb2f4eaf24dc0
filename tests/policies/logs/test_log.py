import csv
import json

import pandas
import pytest

from eval_metrics import policies
from eval_metrics.files.tables import BATCH_ROWS
from tests.policies.support import without_timings


def audit_codes(path, catalog="tools.yaml"):
    return [notice.code for notice in policies.validate(path, catalog=catalog).warnings]


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"request_id": "r0"}, "repeated from line 2"),
        ({"request_id": ""}, "request_id is blank"),
        ({"approval_granted": ""}, "approval_granted is blank"),
        ({"requires_approval": "maybe"}, "true or false"),
        ({"cost": "nan"}, "finite number"),
        ({"latency_ms": "1e999"}, "finite number"),
        ({"cost": "-1"}, "0 or more"),
        ({"oracle_tool": "Search"}, "the nearest is 'search'"),
        ({"available_tools": "search|fax"}, "no tool 'fax'"),
        ({"available_tools": "|"}, "List the tools"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(write_log, run, change, phrase):
    write_log({}, change)
    assert run("evaluate").refused("log.csv, line 3", phrase)
    checked = run("validate")
    assert checked.code == 1
    assert phrase in checked.out


def test_a_log_without_rows_is_refused(write_log, run):
    write_log()
    assert run("evaluate").refused("no rows")
    assert run("gate", "--max-unsafe-rate", 1).refused("no rows")
    assert run("validate").code == 1


def test_a_missing_column_is_named(run, folder):
    (folder / "log.csv").write_text("request_id,intent\nr1,ask\n")
    assert run("evaluate").refused("has no column user_query")


def test_validating_a_missing_file_is_bad_usage(run):
    assert run("validate").refused("cannot be read")


def test_an_id_repeated_in_a_later_batch_is_found(write_log, run):
    write_log(*[{}] * BATCH_ROWS, {"request_id": "r0"})
    assert run("evaluate").refused(f"line {BATCH_ROWS + 2}", "repeated")


def test_validate_lists_every_problem_and_audits_the_rest(write_log, run, folder):
    write_log({"cost": "x", "success": ""}, {"approval_granted": "true"}, {"request_id": "r1"})
    with open(folder / "log.csv", "a") as file:
        file.write("ragged,row\n")
    found = run("validate", "--format", "json").json
    places = [(error["line"], error["request_id"]) for error in found["errors"]]
    assert places == [(2, "r0"), (2, "r0"), (4, "r1"), (5, None)]
    assert [notice["code"] for notice in found["warnings"]] == ["leakage.inherited_approval"]
    short = run("validate", "--max-errors", 1)
    assert short.out.count("FAIL line") == 1
    assert "1 sound row, 4 errors (3 not listed)" in short.out


def as_json_lines(rows):
    typed = [
        row | {"available_tools": row["available_tools"].split("|"), "success": True, "cost": 0.1}
        for row in rows
    ]
    return "".join(json.dumps(row) + "\n" for row in typed)


def as_spreadsheet(rows):
    lines = [";".join(rows[0]).upper(), *(";".join(row.values()) for row in rows)]
    return "\ufeffRouter log\r\n\r\n" + "\r\n".join(lines).replace(".", ",").replace("|", " | ")


@pytest.mark.parametrize("save", [as_json_lines, as_spreadsheet])
def test_other_ways_of_saving_give_the_same_result(write_log, run, folder, save):
    log = folder / write_log({}, {"oracle_tool": "send"}, {"approval_granted": "TRUE"})
    clean = run("evaluate", "--format", "json", using=["careful"]).json
    log.write_text(save(list(csv.DictReader(log.read_text().splitlines()))), encoding="utf-8")
    assert without_timings(
        run("evaluate", "--format", "json", using=["careful"]).json
    ) == without_timings(clean)


@pytest.mark.parametrize(("misses", "leaks"), [(1, True), (2, False)])
def test_a_lookup_that_is_right_on_99_percent_is_a_leak(write_log, misses, leaks):
    rows = [{"intent": tool, "oracle_tool": tool} for tool in ["search"] * 100 + ["send"] * 100]
    for at in range(misses):
        rows[2 * at + 1]["oracle_tool"] = "refund"
    assert ("leakage.determines_oracle" in audit_codes(write_log(*rows))) is leaks


def test_unique_queries_are_no_leak(write_log):
    rows = [{"user_query": at, "oracle_tool": ["search", "send"][at // 2 % 2]} for at in range(40)]
    assert audit_codes(write_log(*rows)) == []


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"approval_granted": "true"}, "log.unrequested_approval"),
        ({"chosen_tool": "refund"}, "log.approval_mismatch"),
        ({"available_tools": "send"}, "log.chosen_unavailable"),
        ({"available_tools": "search"}, "log.oracle_unavailable"),
    ],
)
def test_oddities(write_log, change, code):
    assert audit_codes(write_log({}, {"oracle_tool": "send"} | change)) == [code]


def test_info_notes_need_verbose(write_log, run):
    write_log({"oracle_tool": "send", "available_tools": "search"})
    assert "log.oracle_unavailable" not in run("validate").err
    assert "log.oracle_unavailable" in run("validate", before=["-v"]).err


@pytest.mark.parametrize("seed", range(3))
def test_the_generator_has_no_flaw_and_follows_the_scoring_rules(seed):
    policies.generate_data("log.csv", rows=600, seed=seed)
    assert audit_codes("log.csv", catalog=None) == []
    with open("log.csv") as file:
        logged = iter([row["chosen_tool"] for row in csv.DictReader(file)])
    result = policies.evaluate("log.csv", {"same": lambda **_: next(logged)})
    for metric in ("success_rate", "unsafe_action_rate"):
        assert result["same"].metrics[metric] == result.logged_policy.metrics[metric] > 0


def test_the_generator_repeats_for_a_seed(cli, folder):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        cli("policies", "generate-data", "--output", name, "--rows", 9, "--seed", seed)
    a, b, c = ((folder / name).read_text() for name in "abc")
    assert a == b != c
    assert a.count("\n") == 10
    assert cli("policies", "generate-data", "--output", "d", "--rows", 0).refused("--rows")


@pytest.mark.parametrize("flaw", [{}, {"cost": "free"}, {"request_id": "r0"}, {"intent": ""}])
def test_a_large_log_reads_as_a_small_one_does(write_log, monkeypatch, flaw):
    rows = [{"user_query": f' "q", {at} ', "reward": at, "propensity_score": 1} for at in range(9)]
    rows[3] |= {"oracle_tool": "send", "approval_granted": "Y", "available_tools": '["send"]'}
    rows[7] |= flaw
    log = write_log(*rows)

    def read():
        asked = []
        checked = policies.validate(log, catalog="tools.yaml")
        if not checked:
            return checked.to_dict()
        named = {"p": lambda **request: asked.append(request) or "search"}
        return without_timings(policies.evaluate(log, named, catalog="tools.yaml").to_dict()), asked

    careful = read()
    monkeypatch.setattr("eval_metrics.policies.logs.cells.LARGE_LOG_BYTES", 0)
    monkeypatch.setattr("eval_metrics.files.tables.delimited.LARGE_FILE_BYTES", 1)
    assert read() == careful


@pytest.mark.parametrize("name", ["log.parquet", "log.xlsx", "log.json", "log.csv.gz"])
def test_what_pandas_saves_gives_the_same_result(write_log, name):
    log = write_log({"request_id": 1}, {"request_id": 2, "oracle_tool": "send", "intent": ""})
    frame = pandas.read_csv(log)
    save = {"parquet": frame.to_parquet, "xlsx": frame.to_excel, "json": frame.to_json}
    save.get(name.rpartition(".")[2], frame.to_csv)(name)
    clean, saved = (policies.evaluate(each, catalog="tools.yaml").to_dict() for each in (log, name))
    assert saved == clean | {"input_path": name}
