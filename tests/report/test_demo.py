"""The default report of the synthetic campaign, held against `extract` and `compare`."""

import pytest

import eval_metrics
from tests.report.support import read_rows, text, tree

E1 = "experiment_id = 'E1'"
FAULTS = "baseline_or_ablation = 'full_loom' AND fault_kind <> ''"


@pytest.fixture(scope="module")
def inputs(demo_folder):
    return {"runs": demo_folder, "bench": list((demo_folder / "bench").iterdir())}


def as_text(values):
    return ["" if value is None else str(value) for value in values]


def test_it_has_every_item_in_every_format(demo_folder):
    def of_experiments(*names):
        return [f"{name}-{experiment}" for name in names for experiment in ("E1", "E4")]

    tables = [
        f"tables/{name}.{suffix}"
        for name in of_experiments("main", "outcomes", "ablation")
        for suffix in ("csv", "md", "pdf", "tex")
    ]
    figures = [
        f"figures/{name}.{suffix}"
        for name in [*of_experiments("success", "routing"), "faults", "reuse", "overhead", "scale"]
        for suffix in ("csv", "pdf", "png", "svg", "tex")
    ]
    expected = {*tables, *figures, "numbers.tex", "all.tex", "index.html", "manifest.json"}
    assert set(tree(demo_folder / "report")) == expected


def test_each_table_fits_one_page(demo_folder):
    for path in demo_folder.glob("report/tables/*.tex"):
        assert text(path).count(r"\caption") == 1, path


def test_all_that_people_read_says_that_it_is_synthetic(demo_folder):
    for name, content in tree(demo_folder / "report").items():
        if name.endswith((".md", ".tex", ".svg", ".html")) and name != "all.tex":
            assert b"synthetic" in content.lower(), name


def test_it_verifies_and_is_never_written_over(cli, demo_folder):
    assert cli("verify", demo_folder / "report").code == 0
    assert cli("demo", demo_folder).refused("already exists")


def test_the_main_table_is_extracts(demo_folder, inputs):
    fields = "experiment_id,workload_id,baseline_or_ablation"
    result = eval_metrics.extract(
        **inputs, runs_filter=E1, group_by=fields, metric_set="lifecycle", intervals=True
    )
    header, rows = result.to_rows()
    table = read_rows(demo_folder / "report/tables/main-E1.csv")
    shared = [name for name in table[0] if name in header and name != "_notes"]
    assert len(shared) == 4 + 6 * 4 + 1  # the group and its size, six estimates, and a sum
    expected = [as_text(row[header.index(name)] for name in shared) for row in rows]
    assert sorted([row[name] for name in shared] for row in table) == sorted(expected)


def test_the_ablation_table_is_compares(demo_folder, inputs):
    table = read_rows(demo_folder / "report/tables/ablation-E1.csv")
    metrics = {row["metric"] for row in table}
    header, rows = eval_metrics.compare(
        **inputs, runs_filter=E1, baseline="full_loom", metric=metrics
    ).to_rows()
    expected = [as_text(row) for row in rows]
    assert len(table) == 11 + 17  # success for each configuration, and the targets
    assert all([row[name] for name in header] in expected for row in table)


@pytest.mark.parametrize(
    ("name", "group_by", "runs_filter", "points"),
    [("faults", ["fault_kind"], FAULTS, 8), ("overhead", [], None, 12)],
)
def test_the_figures_are_extracts(demo_folder, inputs, name, group_by, runs_filter, points):
    rows = read_rows(demo_folder / f"report/figures/{name}.csv")
    metrics = [row["metric"] for row in rows]
    result = eval_metrics.extract(
        **inputs, metric=metrics, group_by=group_by, runs_filter=runs_filter
    )
    records = {tuple(record.group.values()): record for record in result.records}
    assert len(rows) == points
    for row in rows:
        record = records[tuple(row[field] for field in group_by)]
        assert float(row["value"]) == record.value(row["metric"])


def test_nanoseconds_are_shown_as_milliseconds(demo_folder):
    # The tunnel benchmark's smallest size has a p50 of 410,000 ns.
    macro = r"{overhead/TunnelOverhead.p50_ns}{0.410\,ms}"
    assert macro in text(demo_folder / "report/numbers.tex")
