"""Cost against success, as SVG."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eval_metrics.policies.ranking.measures import Measures
from eval_metrics.policies.ranking.results import Evaluation
from eval_metrics.present.figures import plain_settings, saved

# Okabe and Ito's colours, with a shape each so that colour is never the only cue.
_ON_FRONT = {"label": "Pareto front", "color": "#0072B2", "marker": "o"}
_DOMINATED = {"label": "Dominated", "color": "#D55E00", "marker": "s"}
_LOGGED = {"label": "As logged", "color": "#555555", "marker": "D"}


def cost_against_success(evaluation: Evaluation) -> str:
    """Points carry ranks, not names: any name fits in a caption, and not every name in a font."""
    with plain_settings():
        figure = Figure(figsize=(5, 3.6), layout="constrained")
        axes = figure.subplots()
        policies = evaluation.policies
        _draw(axes, [policy for policy in policies if policy.pareto_front], _ON_FRONT)
        _draw(axes, [policy for policy in policies if not policy.pareto_front], _DOMINATED)
        _draw(axes, [evaluation.logged_policy], _LOGGED)
        ranks = defaultdict(list)
        for rank, policy in enumerate(policies, 1):
            ranks[_point(policy)].append(str(rank))
        for point, labels in ranks.items():
            axes.annotate(", ".join(labels), point, (6, 4), textcoords="offset points")
        dearest = max(_point(measures)[0] for measures in [*policies, evaluation.logged_policy])
        axes.set(xlabel="Average cost", xlim=(0, 1.15 * dearest or 1))
        axes.set(ylabel="Success", ylim=(-0.03, 1.07))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e6e6")
        figure.legend(loc="outside upper center", ncols=3, frameon=False, handletextpad=0.1)
        svg = saved(figure, "svg").decode()
    return "<svg" + svg.partition("<svg")[2]


def _point(measures: Measures) -> tuple[float, float]:
    return measures.metrics["average_cost"], measures.metrics["success_rate"]


def _draw(axes: Axes, group: Sequence[Measures], style: dict[str, Any]) -> None:
    if group:
        costs, successes = zip(*map(_point, group), strict=True)
        intervals = [measures.intervals["success_rate"] for measures in group]
        lows, highs = np.array([(interval.low, interval.high) for interval in intervals]).T
        axes.vlines(costs, lows, highs, color=style["color"], clip_on=False)
        axes.plot(costs, successes, linestyle="none", clip_on=False, **style)
