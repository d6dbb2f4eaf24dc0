import json

import pytest

from fixtures import fixture_2
from fixtures.build import FIXTURES
from fixtures.database import write_database
from fixtures.rows import UPSTREAM, ZERO
from tests.helpers import metrics, record


@pytest.mark.parametrize("number", FIXTURES)
def test_a_fixture_gives_its_hand_worked_values(cli, root, number):
    expected = json.loads((root / f"fixtures/expected_{number}.json").read_text())
    database = root / f"fixtures/fixture_{number}.db"
    result = cli("extract", "--observer-db", database, "--format", "json").json
    assert result["row_count"] == expected["row_count"]
    for name, value in expected["metrics"].items():
        # As JSON, so that 3 and 3.0 differ.
        assert json.dumps(result["metrics"][name]) == json.dumps(value), name
        assert result["notes"].get(name) == expected["notes"].get(name), name


@pytest.mark.parametrize("number", FIXTURES)
def test_the_stored_files_follow_from_the_scripts(root, tmp_path, number):
    fixture = FIXTURES[number]
    rebuilt = write_database(tmp_path / "rebuilt.db", fixture.ROWS, fixture.TABLES)
    assert record(rebuilt) == record(root / f"fixtures/fixture_{number}.db")
    stored = json.loads((root / f"fixtures/expected_{number}.json").read_text())
    assert fixture.EXPECTED.items() <= (stored["metrics"] | stored["notes"]).items()


def test_labels_and_benchmarks_give_the_rest_a_value(root):
    folder = root / "fixtures"
    found = metrics(folder / "fixture_2.db", labels=folder / "labels", bench=folder.glob("bench/*"))
    expected = fixture_2.EXPECTED | fixture_2.WITH_LABELS_AND_BENCHMARKS
    assert len(expected) == 41
    assert {name: found[name] for name in expected} == expected


def test_an_empty_cohort_has_sums_of_zero_where_the_columns_exist(root):
    nobody = "run_id = 'nobody'"
    full = record(root / "fixtures/fixture_2.db", runs_filter=nobody)
    assert (full.row_count, full.metrics["HumanEditCount"]) == (0, 0)
    assert full.metrics["TokenUsage"] == {"input_tokens": 0, "output_tokens": 0, "count": 0}
    assert full.notes["TaskSuccessRate"] == full.notes["AdHocScriptTaskShare"] == ZERO
    old = record(root / "fixtures/fixture_1.db", runs_filter=nobody)
    assert old.notes["HumanEditCount"] == old.notes["RecoverySuccessRate"] == UPSTREAM
    assert old.notes["RoutingLatencyP50P95"] == ZERO
