"""The printed cells and the drawn points, against figures worked out by hand."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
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
    outcomes = [f"{score:.3f}", "60.0%", "20.0%", "20.0%", "0.24", "120"]
    assert printed_row(text, "Ranking", "echo") == outcomes
    assert printed_row(text, "Ranking", "(as logged)") == ["-", "80.0%", "0.0%", "-", "0.2", "200"]
    regret = (2 * (0.825 + 0.465) + 2 * 2.4) / 10
    decisions = ["80.0%", "20.0%", "20.0%", "20.0%", "0.0%", f"{regret:.3f}"]
    assert printed_row(text, "Decisions", "echo") == decisions
    assert printed_row(text, "95% intervals", "echo") == ["31.3% to 83.2%", "5.7% to 51.0%", "-"]


def test_the_drawn_points_and_bars(run, monkeypatch):
    figures, save = [], Figure.savefig

    def keep(figure, *arguments, **options):
        figures.append(figure)
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", keep)
    run("report", "--output=r.html", using=["echo"])
    [axes] = figures[0].axes
    points = {line.get_label(): line.get_xydata() for line in axes.lines}
    assert points["Pareto front"] == pytest.approx(np.array([[0.24, 0.6]]))
    assert points["As logged"] == pytest.approx(np.array([[0.2, 0.8]]))
    [bar] = axes.collections[0].get_segments()
    assert bar[:, 1] == pytest.approx(proportion_confint(6, 10, method="wilson"))
