"""The fast reader against a plain cursor, and the parsers against the standard library."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from eval_metrics.columns import builder
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.timestamps import parse_timestamps
from eval_metrics.columns.types import COUNT
from eval_metrics.loom.observer import scan
from eval_metrics.loom.schema import OUTLINES, RUN_FIELDS
from fixtures import fixture_2
from fixtures.rows import decision, row, run
from tests.helpers import alter, by_group, metrics, record, warnings

cell = st.one_of(
    st.none(),
    st.text(".\0\x1fa难", max_size=3),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.sampled_from([b"", b"\xff", b"a\xffb", b"\x80"]),
)
rowid = st.one_of(st.integers(-5, 20), st.sampled_from([-(2**63), 2**63 - 1, 10**12]))


@given(
    rows=st.dictionaries(rowid, st.tuples(cell, cell, st.floats(allow_nan=False)), max_size=12),
    ending=st.sampled_from(["", "WITHOUT ROWID"]),
    encoding=st.sampled_from(["UTF-8", "UTF-16le"]),
)
def test_chunks_equal_a_plain_cursor(monkeypatch, rows, ending, encoding):
    monkeypatch.setattr(scan, "CHUNK_ROWS", 3)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.text_factory = bytes
        connection.execute(f"PRAGMA encoding = '{encoding}'")
        connection.execute(f'CREATE TABLE t (id INTEGER PRIMARY KEY, a, "b`c", f) {ending}')
        connection.executemany(
            "INSERT INTO t VALUES (?, ?, ?, ?)", [(k, *v) for k, v in rows.items()]
        )
        chunks = list(scan.Scanner(connection, {}).chunks("t", ["a", "b`c", "f"]))
        plain = connection.execute("SELECT * FROM t ORDER BY id").fetchall()
    for at, name in enumerate(["a", "b`c", "f"], 1):
        found = Cells.chained([chunk[name] for chunk in chunks])
        assert found == Cells.of(values[at] for values in plain)


def test_tiny_chunks_change_no_value(database, monkeypatch):
    monkeypatch.setattr(scan, "CHUNK_ROWS", 2)
    monkeypatch.setattr(builder, "CHUNK_ROWS", 2)
    monkeypatch.setattr(builder, "LARGE_TABLE_ROWS", 2)
    assert fixture_2.EXPECTED.items() <= metrics(database(*fixture_2.ROWS)).items()


_RFC_3339 = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt ]((?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.(\d{1,9}))?"
    r"([Zz]|[+-]\d\d(?::?[0-5]\d)?)?",
    re.A,
)


def nanoseconds(text):
    if not (match := _RFC_3339.fullmatch(text)):
        return None
    try:
        instant = datetime.fromisoformat(f"{match[1]}T{match[2]}{(match[4] or 'Z').upper()}")
    except ValueError:
        return None
    seconds = (instant - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(seconds=1)
    return (
        seconds * 10**9 + int((match[3] or "").ljust(9, "0"))
        if 1678 <= instant.year <= 2261
        else None
    )


@st.composite
def near_timestamps(draw):
    text = draw(st.datetimes(datetime(1670, 1, 1), datetime(2270, 1, 1))).isoformat(
        draw(st.sampled_from("Tt ")), "seconds"
    )
    text += draw(st.from_regex(r"(\.[0-9]{0,10})?(Z|z|[+-][0-2][0-9]:[0-6]0)?", fullmatch=True))
    at = draw(st.integers(0, 70))
    edit = draw(st.sampled_from(["", "0", "3", "9", "-", ":", ".", "Z", " ", "٣"]))
    return text if at > len(text) else text[:at] + edit + text[at + draw(st.integers(0, 1)) :]


@settings(max_examples=300)
@given(st.lists(st.one_of(near_timestamps(), st.text(max_size=5)), max_size=6))
@example(["2024-02-29T00:00:00", "2100-02-29T00:00:00", "0001-01-01T00:00:00Z", "", "+08:00"])
def test_timestamps_agree_with_datetime(texts):
    assert parse_timestamps(Cells.of(texts)).or_none() == list(map(nanoseconds, texts))


@pytest.mark.parametrize(
    ("texts", "counts"),
    [
        (["0", "007", "999999999999999999"], [0, 7, 10**18 - 1]),
        (["9223372036854775807", "9223372036854775808"], [2**63 - 1, None]),
        (["1", "", "2"], [1, None, 2]),
        (["3.0", "3,00", "3.000", "3.5", "-1", "1e-3", "1_0", "٣"], [3, 3, *[None] * 6]),
    ],
)
def test_counts(texts, counts):
    assert COUNT.parse(Cells.of(texts)).or_none() == counts


def test_a_tenth_to_three_tenths_is_exactly_a_fifth(database):
    times = {"start_time": "2026-07-02T10:00:00.1Z", "end_time": "2026-07-02 12:00:00.3+02:00"}
    assert metrics(database(run("r", **times)))["TimeToCompletion"]["mean_seconds"] == 0.2


@pytest.mark.parametrize("bad", ["many", -1, 1.5, float("inf"), b"\xff\x00"])
def test_a_bad_cell_costs_one_run_or_row(database, bad):
    path = database(
        run("a", human_intervention_count=4),
        run("b", start=20, end=30, human_intervention_count=bad),
        decision(1, 7),
        decision(2, bad),
    )
    found = metrics(path)
    assert (found["HumanContextSelectionCount"], found["RoutingLatencyP50P95"]["p95_ns"]) == (4, 7)
    assert "human_intervention_count" in warnings(path)["runs.unreadable_value"]
    assert "RoutingLatencyP50P95 (1 row)" in warnings(path)["rows.unreadable"]


def test_text_that_is_not_utf_8_is_unreadable(database):
    path = database(
        run("a", failure_category="missing_file"),
        run("b", failure_category=b"\xc3("),
        row("resume_task_attempts", run_id="a", outcome="replayed"),
        row("resume_task_attempts", run_id="a", outcome=b"\xc3("),
        row("resume_task_attempts", run_id=b"\xc3(", outcome="error"),
    )
    found = metrics(path)
    assert found["WrongContextFailureRate"] == found["RecoverySuccessRate"] == 1


def test_a_stored_float_keeps_every_digit(database):
    path = database(run("a", time_to_first_task_seconds=0.1 + 0.2))
    assert metrics(path)["TimeToFirstTask"] == 0.30000000000000004


def test_sums_past_64_bits_are_exact(database):
    path = database(*(run(name, human_intervention_count=2**63 - 1) for name in "abc"))
    assert metrics(path)["HumanContextSelectionCount"] == 3 * (2**63 - 1)


def test_a_missing_column_nulls_only_the_metrics_that_read_it(database):
    path = alter(
        database(*fixture_2.ROWS),
        "ALTER TABLE runs DROP failure_category; ALTER TABLE events DROP payload;"
        "ALTER TABLE route_reasons DROP decision_started_at",
    )
    found = record(path)
    for name in ("WrongContextFailureRate", "PreExecutionFaultCatchRate", "RoutingLatencyP50P95"):
        assert found.notes[name] == "upstream data missing"
    assert found.metrics["StateContinuityRate"] == 1 / 3
    assert "events.payload" in warnings(path)["database.missing_column"]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*'[]{}":,\\ a_', '"a"', '["', '"]', '","', '":"']), max_size=7).map(
        "".join
    )
)
@example('[{"artifact_id":"abc"}]')
def test_the_outline_of_artifact_hashes_is_as_readable_as_the_whole(text):
    whole, outline = (
        each["artifact_hashes"].parse(Cells.of([text])) for each in (RUN_FIELDS, OUTLINES)
    )
    assert whole.recorded == outline.recorded
    assert (whole.at(0)[:1], whole.at(0) == "[]") == (outline.at(0)[:1], outline.at(0) == "[]")


@given(st.lists(st.none() | st.text("\x1fa难", max_size=3), max_size=4))
def test_texts_are_joined_as_any_cells_are(texts):
    assert Cells.of_texts(texts) == Cells.of(texts)


def test_a_covering_index_does_not_swap_the_values_of_runs(database):
    path = database(
        run("b", config="slow", time_to_first_task_seconds=9.5, padding="x" * 500),
        run("a", config="fast", time_to_first_task_seconds=0.5, padding="x" * 500),
    )
    covering = "run_id, baseline_or_ablation, success_oracle_result, time_to_first_task_seconds"
    alter(path, f"CREATE INDEX covering ON runs ({covering}); ANALYZE")
    found = by_group("TimeToFirstTask", path, metric_set="overhead")
    assert found == {"fast": 0.5, "slow": 9.5}


def test_the_order_in_which_sqlite_joins_rows_does_not_matter(monkeypatch):
    monkeypatch.setattr(scan, "_IN_RANGE", "INDEXED BY i WHERE _rowid_ BETWEEN :low AND :high")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.text_factory = bytes
        connection.executescript(
            "CREATE TABLE unordered (a TEXT, f REAL); CREATE INDEX i ON unordered (a);"
            "INSERT INTO unordered VALUES ('y', 2.5), ('x', 1.5), ('z', 3.5)"
        )
        [chunk] = scan.Scanner(connection, {}).chunks("unordered", ["a", "f"])
    assert chunk == {"a": Cells.of("xyz"), "f": Cells.of([1.5, 2.5, 3.5])}


def test_a_real_label_is_its_shortest_exact_spelling(database):
    path = database(*(run(str(n), heat=heat) for n, heat in enumerate([0.3, 0.1 + 0.2, 1 / 3])))
    labels = by_group("TaskSuccessRate", path, group_by="heat")
    assert list(labels) == ["0.3", "0.30000000000000004", "0.3333333333333333"]


@pytest.mark.parametrize("expression", ["json_extract(extra, '$.model')", "lower(extra)"])
def test_an_index_on_an_expression_is_no_damage(database, expression):
    path = alter(database(run("a", extra="{}")), f"CREATE INDEX i ON runs ({expression})")
    assert record(path).row_count == 1


def test_an_index_in_the_writers_own_collation_is_no_damage(database):
    path = database(run("a"))
    with closing(sqlite3.connect(path)) as writer:
        writer.create_collation("own", lambda left, right: 0)
        writer.execute("CREATE INDEX i ON runs (claim_id COLLATE own)")
    assert record(path).row_count == 1


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 31), reason="needs generated columns")
@pytest.mark.parametrize("storage", ["STORED", "VIRTUAL"])
def test_generated_columns_are_read(tmp_path, storage):
    path = alter(
        tmp_path / "observer.db",
        f"""CREATE TABLE runs (run_id, body,
            success_oracle_result TEXT AS (json_extract(body, '$.outcome')) {storage},
            model AS (upper(run_id)) {storage});
        INSERT INTO runs VALUES ('a', '{{"outcome": "pass"}}'), ('b', '{{"outcome": "fail"}}')""",
    )
    assert by_group("TaskSuccessRate", path, group_by="model") == {"A": 1, "B": 0}


def test_a_dotted_name_reaches_into_a_json_column(database):
    path = database(run("a", oracle='{"leaks": 0}'), run("b", "fail", oracle='{"leaks": 2.0}'))
    assert by_group("TaskSuccessRate", path, group_by="oracle.leaks") == {"0": 1, "2": 0}


def test_a_list_of_hashes_is_read_as_pandas_saves_it(database):
    path = database(run("a", artifact_hashes="['sha256:1', 'b']"), run("b", "fail"))
    assert metrics(path)["ArtifactCorrectnessRate"] == 1
