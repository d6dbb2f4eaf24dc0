from pathlib import Path

import pytest

from eval_metrics.report import DEFAULT_LAYOUT
from tests.report.support import FIGURE, TABLE, text, tree

BASELINE = TABLE + 'baseline = "full_loom"\n'


@pytest.mark.parametrize(
    ("layout", "key", "remedy"),
    [
        ("[[table", "not valid TOML", "Correct the file"),
        ("", "has 0 items", "[[table]]"),
        (TABLE * 101, "has 101 items", "1 to 100"),
        ("version = 2" + TABLE, "version", "Upgrade"),
        ("confidence = 95" + TABLE, "confidence: The confidence level is 95", "such as 0.95"),
        (TABLE.replace("[[table]]", "[table]"), "table", "double brackets"),
        (TABLE.replace("[[table]]", "[[tables]]"), "tables", "'table'"),
        (TABLE + "grop_by = 1", "table[1].grop_by", "'group_by'"),
        (TABLE + TABLE.replace('"t"', '"T"'), "table[2].name", "Choose another"),
        (TABLE.replace('"t"', '"../t"'), "table[1].name", "A-Z"),
        (TABLE.replace("Success", "Sucess"), "table[1].metrics", "'TaskSuccessRate'"),
        (TABLE.replace('"TaskSuccessRate"', ""), "table[1].metrics", "Add a list"),
        (TABLE.replace("_or_", "_"), "table[1].group_by", "'baseline_or_ablation'"),
        (TABLE + 'split_by = "baseline_or_ablation"', "table[1]", "Keep one"),
        (TABLE + 'filter = "passed = 1"', "table[1].filter", "a run produced"),
        (TABLE + "digits = 12", "table[1].digits", "0 to 9"),
        (TABLE + 'digits.TaskSuccessRate = "2"', "digits.TaskSuccessRate", "whole number"),
        (TABLE + 'units.TaskSuccessRate = "ms"', "units.TaskSuccessRate", "%, rate"),
        (TABLE + "labels.lean = 1", "table[1].labels.lean", "in quotes"),
        (TABLE + 'within = "none"', "table[1].within", "needs a baseline"),
        (TABLE + 'baseline = "ful_loom"', "table[1].baseline", "'full_loom'"),
        (BASELINE + 'targets.lean = "TunnelOverhead"', "targets.lean", "Use extract"),
        (TABLE + "limit = 3", "table[1].limit", "needs a sort_by"),
        (TABLE + 'sort_by = "TaskSuccessRate"\nlimit = 0', "table[1].limit", "rows to keep"),
        (TABLE + 'sort_by = "TokenUsage"', "table[1].sort_by", "not among the metrics"),
        (TABLE + 'sort_by = "<headline>"', "table[1].sort_by", "Add <headline>"),
        (TABLE + 'sort_by = "<spread>"', "table[1].sort_by", "needs columns_by"),
        (TABLE + 'columns_by = ["family", "stage"]', "table[1].columns_by", "the one field"),
        (TABLE + "ranks = true", "table[1].ranks", "balanced = true"),
        (TABLE + 'baseline = "<leader>"', "table[1].baseline", "balanced = true"),
        (TABLE + 'tasks = "some"', "table[1].tasks", "sampled"),
        (BASELINE + 'columns_by = "family"', "table[1].columns_by", "Remove one"),
        (FIGURE + 'kind = "bar"', "figure[1].kind", "'bars'"),
        (FIGURE + 'kind = "scatter"', "figure[1].metrics", "two numbers"),
        (FIGURE + 'kind = "cdf"\nbaseline = "lean"', "figure[1].kind", "dots or bars"),
        (FIGURE + 'kind = "lines"\nx = "k"', "figure[1].metrics", "PassAt<k>"),
        (FIGURE + 'x = "size"', "figure[1].x", "only for lines"),
        (FIGURE + 'series = ["A"]', "figure[1].series_by", "one field"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_layout_is_refused_with_its_key_and_the_remedy(report, layout, key, remedy):
    assert report(layout).refused("paper.toml", key, remedy)
    assert sorted(path.name for path in Path().iterdir()) == ["paper.toml", "runs.csv"]


def test_a_failure_leaves_the_earlier_report_whole(report):
    report(TABLE)
    before = tree("out")
    assert report(TABLE + 'baseline = "nobody"', "--overwrite").code == 2
    assert tree("out") == before


def test_an_item_that_the_inputs_cannot_fill_is_skipped(report):
    outcome = report(TABLE + 'baseline = "nobody"\noptional = true')
    assert outcome.code == 0
    assert "skipped: t: No selected run has baseline_or_ablation 'nobody'" in outcome.err


def test_the_default_layout_can_be_printed(cli):
    assert cli("report", "--print-layout").out == text(DEFAULT_LAYOUT)


def test_an_empty_report_does_not_replace_an_earlier_one(report):
    report(TABLE)
    before = tree("out")
    assert report(TABLE, "--overwrite", "--runs-filter", "run_id = 'typo'").refused("is kept")
    assert tree("out") == before
