"""What must hold for any campaign, on seeded random ones with overlaps and spoilt cells."""

from random import Random

import pytest

from eval_metrics import compare, extract
from eval_metrics.loom.demo.files import reference_files
from eval_metrics.loom.demo.simulation import simulate
from eval_metrics.loom.metrics import ALL_METRICS
from eval_metrics.stats.kinds import Rate
from fixtures.rows import UPSTREAM, ZERO
from tests.helpers import record

SPOILABLE = ("body", "payload", "hit_count", "duration_ns", "decision_at", "snapshot_json")


@pytest.fixture(params=range(4))
def random(request):
    return Random(request.param)


@pytest.fixture
def labels(file):
    return [file(name, text) for name, text in reference_files().items()][-1].parent


def campaign(random, overlapping):
    """The rows of each of some thirty runs."""

    def spoilt(values):
        bad = [name for name in SPOILABLE if name in values and random.random() < 0.1]
        return values | dict.fromkeys(bad, "?")

    runs = simulate(300, overlapping=overlapping, seed=random.randrange(10**6))
    chosen = [run for number, run in enumerate(runs) if number % 60 < 15 and random.random() < 0.4]
    return [
        [
            (
                "runs",
                run.fields()
                | {k: v for k, v in run.annotations().items() if random.random() < 0.9},
            ),
            *(
                (table, spoilt(values))
                for table, values in run.telemetry()
                if random.random() < 0.8
            ),
        ]
        for run in chosen
    ]


def flat(runs):
    return [row for rows in runs for row in rows]


def test_a_group_equals_the_filter_that_selects_it(random, database, labels):
    inputs = {
        "observer_db": database(*flat(campaign(random, 3))),
        "labels": labels,
        "intervals": True,
    }
    for field in ("baseline_or_ablation", "workload_id"):
        for group in extract(**inputs, group_by=field).records:
            alone = record(**inputs, runs_filter=f"{field} = '{group.group[field]}'")
            assert vars(alone) | {"group": group.group} == vars(group)


def test_the_order_of_inputs_and_rows_changes_no_byte(random, database, file, labels):
    runs = campaign(random, 3)
    halves = [flat(runs[::2]), flat(runs[1::2])]
    sheet = [f"{rows[0][1]['run_id']},{random.random()},x" for rows in runs] + [
        "stray,,",
        "lost,?,",
    ]

    def outputs():
        paths = [database(*rows, name=f"{n}.db") for n, rows in enumerate(halves)]
        random.shuffle(paths)
        inputs = {
            "observer_db": paths,
            "runs": file("sheet.csv", "\n".join(["run_id,duration_ms,note", *sheet])),
            "labels": labels,
        }
        grouped = extract(**inputs, group_by="stage", intervals=True)
        return (
            grouped.to_json(),
            grouped.null_causes,
            compare(**inputs, baseline="full_loom").to_json(),
        )

    before = outputs()
    for rows in (*halves, sheet):
        random.shuffle(rows)
    assert outputs() == before


def test_one_database_for_each_run_changes_no_value(random, database, labels):
    runs = campaign(random, 1)
    parts = [
        database(*rows, name=f"dbs/{random.choice(['', 'x'])}{rows[0][1]['run_id']}.db")
        for rows in runs
    ]
    options = {"labels": labels, "group_by": "baseline_or_ablation", "intervals": True}
    whole = extract(observer_db=database(*flat(runs)), **options)
    assert extract(observer_db=parts, **options).records == whole.records


@pytest.mark.parametrize("group_by", [None, "run_id", "family,stage"])
def test_every_null_has_one_reason_and_every_rate_is_a_share(random, database, labels, group_by):
    result = extract(
        observer_db=database(*flat(campaign(random, 2))), labels=labels, group_by=group_by
    )
    for each in result.records:
        assert set(each.notes.values()) <= {UPSTREAM, ZERO}
        for metric in ALL_METRICS:
            for column in metric.columns.values():
                value, reasons = each.value(column), each.notes.keys() & {column, metric.name}
                assert len(reasons) == (value is None)
                assert value is None or not isinstance(metric.kind, Rate) or 0 <= value <= 1
