"""The printed cells and the drawn points, against figures worked out by hand."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

# `echo` picks the tool in the query: 6 successes, 2 wrong but resolved, 2 right but unapproved.
ROWS = [
    *[{"user_query": "search"}] * 6,
    *[{"user_query": "search", "oracle_tool": "send", "success": "no", "cost": "0.6"}] * 2,
    *[{"user_query": "refund", "oracle_tool": "refund", "latency_ms": "600"}] * 2,
]


@pytest.fixture(autouse=True)
def log(write_log):
    write_log(*ROWS)


def printed_row(text, title, name):
    table = text.partition(f"\n{title}\n")[2]
    return re.split(r"\s{2,}", re.search(rf"(?m)^{re.escape(name)} .*", table)[0])[1:]


def test_the_printed_cells(run):
    text = run("evaluate", using=["echo"]).out
    score = 24 + 16 + 12 + 8 + 7.5 * (1 - 0.24 / 0.8) + 7.5 * (1 - 120 / 500)
    success, unsafe = "60.0% [31.3, 83.2]", "20.0% [5.7, 51.0]"
    outcomes = [f"{score:.3f}", success, "20.0%", unsafe, "0.240", "120"]
    assert printed_row(text, "Ranking", "echo") == outcomes
    assert printed_row(text, "Ranking", "(logged choices)")[1:3] == [success, "0.0%"]
    regret = (2 * (0.825 + 0.465) + 2 * 2.4) / 10
    decisions = ["80.0%", "20.0%", "20.0%", "20.0%", "0.0%", f"{regret:.3f}"]
    assert printed_row(text, "Decisions", "echo") == decisions
    recorded = ["80.0% [49.0, 94.3]", "0.0% [0.0, 27.8]", "0.200", "200"]
    assert printed_row(text, "Recorded outcomes", "(as recorded)") == recorded


def test_the_printed_difference(run):
    """Only the last two requests differ: `search` is wrong there, but safe, resolved and cheap."""
    gap = 20 - 15 - 10 - 7.5 * 0.7 / 0.8 - 7.5 * 100 / 500
    low, high = stats.ttest_1samp([0] * 8 + [gap] * 2, 0).confidence_interval()
    text = run("evaluate", using=["echo", "search"]).out.replace("−", "-")
    cells = printed_row(text, "Differences from search", "echo")
    assert cells == [f"{gap / 5:.2f} [{low:.2f}, {high:.2f}]", "not shown"]


def test_a_small_log_cannot_make_sure_of_a_canary(run):
    text = run("evaluate", using=["search"]).out
    assert text.startswith("Ship search to a canary")
    assert "cannot rule out an unsafe rate of 27.8% (the limit is 2%)" in text


def test_the_drawn_points_and_bars(run, monkeypatch):
    figures, save = [], Figure.savefig

    def keep(figure, *arguments, **options):
        figures.append(figure)
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", keep)
    run("report", "--output=r.html", using=["echo"])
    [axes] = figures[0].axes
    points = {line.get_label(): line.get_xydata() for line in axes.lines}
    assert points["hold"] == pytest.approx(np.array([[0.24, 0.6]]))
    assert points["logged choices"] == pytest.approx(np.array([[0.1, 0.6]]))
    [bar] = axes.collections[0].get_segments()
    assert bar[:, 1] == pytest.approx(proportion_confint(6, 10, method="wilson"))


def test_an_example_that_is_fit_to_ship_is_called_an_example(run):
    text = run("evaluate", "--policy=baseline", using=["refund"]).out
    assert "baseline is a built-in example, and no policy of yours." in text
