"""What each kind of figure draws, read off its axes."""

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.report.drawing import BLUE, GREEN, GREY, INK, ORANGE, Drawing
from tests.report.support import FIGURE, read_rows, text, write_runs

TIME = FIGURE.replace("TaskSuccessRate", "TimeToCompletion.mean_seconds")
SVG = "out/figures/f.svg"


def near(expected):
    return pytest.approx(expected, abs=0.02)


def wilson(passes, runs):
    return [100 * end for end in proportion_confint(passes, runs, method="wilson")]


def flat(points):
    return [number for point in points for number in point]


def test_dots_stand_at_their_values_in_the_rows_of_their_labels(report):
    report(FIGURE)
    drawing = Drawing(SVG)
    (full, full_y), (lean, lean_y) = drawing.markers(BLUE)
    assert [full, lean] == near([75, 12.5])
    assert [full_y, lean_y] == pytest.approx(
        [drawing.heights[n] for n in ("full_loom", "lean")], abs=3
    )
    assert {"Task success rate (%)", "0", "100", "13"} <= set(drawing.texts)


def test_bars_run_from_zero_and_have_whiskers(report):
    report(FIGURE + 'kind = "bars"')
    drawing = Drawing(SVG)
    spans = [(min(x for x, _ in box), max(x for x, _ in box)) for box in drawing.boxes(BLUE)]
    assert flat(spans) == near([0, 75, 0, 12.5])
    assert [end for _, (end, _) in drawing.lines(INK)] == near(wilson(3, 4) + wilson(1, 8))


def test_values_far_apart_get_a_log_scale_but_bars_never_do(report):
    write_runs("runs.csv", [["w", "quick", True, 2000], ["w", "slow", True, 3_000_000]])
    report(TIME)
    drawing = Drawing(SVG, log_x=True)
    assert [x for x, _ in drawing.markers(BLUE)] == pytest.approx([2, 3000], rel=0.001)
    assert "Time to completion, mean (s), log scale" in drawing.texts
    assert "Hollow: no interval." in " ".join(drawing.texts)
    report(TIME + 'kind = "bars"', "--overwrite")
    assert max(x for x, _ in Drawing(SVG).boxes(BLUE)[1]) == pytest.approx(3000, rel=0.001)


def test_a_difference_is_drawn_from_zero_and_marked_only_if_shown(report):
    passes = {"base": 18, "close": 16, "worse": 4}
    write_runs("runs.csv", [["w", n, at < k, 1] for n, k in passes.items() for at in range(20)])
    report(FIGURE + 'baseline = "base"')
    drawing = Drawing(SVG)
    assert [x for x, _ in drawing.markers(BLUE)] == near([-10, -70])
    assert [line[0][0] for line in drawing.lines(GREY)] == near([0])
    assert {"−10", "−70*", "Task success rate (points): difference"} <= set(drawing.texts)


@pytest.fixture
def temperatures(project):
    seconds = {"a": {"2": 5, "10": 30, "6": 20}, "b": {"2": 8, "6": "", "10": 12, "14": 16}}
    rows = [
        ["w", name, True, each and each * 1000, temperature]
        for name, by_temperature in seconds.items()
        for temperature, each in by_temperature.items()
    ]
    write_runs("runs.csv", rows, "temperature")


def test_lines_run_in_numeric_order_and_break_at_a_gap(temperatures, report):
    report(TIME + 'kind = "lines"\nx = "temperature"')
    drawing = Drawing(SVG)
    [line] = drawing.lines(BLUE)
    assert flat(line) == near([2, 5, 6, 20, 10, 30])
    assert flat(drawing.lines(ORANGE)[-1]) == near([10, 12, 14, 16])
    assert flat(drawing.markers(ORANGE)[1:]) == near([2, 8, 10, 12, 14, 16])
    assert r"{f/a/6/TimeToCompletion.mean_seconds}{20.00\,s}" in text("out/numbers.tex")


def test_lines_may_take_their_field_from_group_by(temperatures, report):
    layout = TIME.replace("baseline_or_ablation", "temperature")
    report(layout + 'kind = "lines"\nseries_by = "baseline_or_ablation"\nseries = ["A"]')
    assert flat(Drawing(SVG).lines(BLUE)[0]) == near([2, 5, 6, 20, 10, 30])


def test_the_whiskers_of_a_line_are_its_intervals(report):
    rows = [["w", "a", at < size, 1, size] for size in (1, 3) for at in range(4)]
    write_runs("runs.csv", rows, "size")
    report(FIGURE + 'kind = "lines"\nx = "size"')
    *whiskers, _ = Drawing(SVG).lines(BLUE)
    assert [end for _, (_, end) in whiskers] == near(wilson(1, 4) + wilson(3, 4))


def test_lines_over_a_field_that_is_no_number_are_refused(report):
    outcome = report(FIGURE + 'kind = "lines"\nx = "workload_id"')
    assert outcome.refused("figure[1].x", "'w', which is no number")


def test_a_scatter_has_both_numbers_and_a_frontier(report):
    systems = {"a_cheap": (1, 1000), "b_good": (3, 4000), "c_beaten": (2, 5000), "d": (4, "")}
    rows = [["w", name, at < k, ms] for name, (k, ms) in systems.items() for at in range(4)]
    write_runs("runs.csv", rows)
    report(FIGURE.replace('["', '["TimeToCompletion.mean_seconds", "') + 'kind = "scatter"')
    drawing = Drawing(SVG)
    points = [drawing.markers(colour)[-1] for colour in (BLUE, ORANGE, GREEN)]
    assert flat(points) == near([1, 25, 4, 75, 5, 50])
    assert flat(drawing.lines(GREY)[-1]) == near([1, 25, 4, 75])
    assert [end for _, (_, end) in drawing.lines(GREEN)] == near(wilson(2, 4))
    assert "Left out, with no value: d." in " ".join(drawing.texts)


def test_a_cdf_steps_up_at_each_value(report):
    write_runs("runs.csv", [["w", "a", True, 1000 * each] for each in (4, 1, 2, 2)])
    report(FIGURE.replace("TaskSuccessRate", "TimeToCompletion") + 'kind = "cdf"')
    steps = Drawing(SVG).lines(BLUE)[-1]
    assert flat(steps) == near([1, 0, 1, 25, 2, 25, 2, 75, 4, 75, 4, 100])
    rows = [(row["value"], row["share"], row["unit"]) for row in read_rows("out/figures/f.csv")]
    assert rows == [("1.0", "0.25", "s"), ("2.0", "0.75", "s"), ("4.0", "1.0", "s")]


def test_a_long_cdf_keeps_its_ends_and_true_shares(report):
    write_runs("runs.csv", [["w", "a", True, 1000 * each] for each in range(1, 1001)])
    report(TIME + 'kind = "cdf"')
    steps = [(float(r["value"]), float(r["share"])) for r in read_rows("out/figures/f.csv")]
    assert (len(steps), steps[0][0], steps[-1][0]) == (200, 1, 1000)
    assert all(share == value / 1000 for value, share in steps)


def test_a_rate_has_no_cdf(report):
    assert report(FIGURE + 'kind = "cdf"').refused("figure[1].metrics", "TaskSuccessRate")


def test_full_width_and_a_serif_font(report):
    report(FIGURE)
    assert (Drawing(SVG).width, "DejaVu Sans" in text(SVG)) == (240, True)
    assert r"\begin{figure}" in text("out/figures/f.tex")
    report('font = "serif"' + FIGURE + 'width = "full"', "--overwrite")
    assert (Drawing(SVG).width, "DejaVu Sans" in text(SVG)) == (496, False)
    assert "@font-face {font-family: 'STIXGeneral'; src: url(data:" in text(SVG)
    assert r"\begin{figure*}" in text("out/figures/f.tex")


def test_a_panel_with_no_value_is_left_out_and_named(report):
    report(FIGURE.replace('"]', '", "TokenUsage.input_tokens"]'))
    texts = Drawing(SVG).texts
    assert not any(each.startswith("n/a") for each in texts)
    assert "Left out, with no value: Token usage, input tokens." in " ".join(texts)
