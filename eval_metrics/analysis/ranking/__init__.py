"""`rank`: who is best, and whether the data shows it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Unpack

from eval_metrics.analysis import defaults
from eval_metrics.analysis.design import design_notices, outage_notices, outages
from eval_metrics.analysis.ranking.boards import Board, Place, boards, on_frontier
from eval_metrics.analysis.views.ranking import ranking_view
from eval_metrics.analysis.views.wording import group_name
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names, labels_of
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, counted
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.present.formats import Scalar
from eval_metrics.present.result import Result
from eval_metrics.present.view import View
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence

# What else the data says of each system of a board: by the key in JSON, a value for each row.
Extras = dict[str, list[Any]]


@dataclass(frozen=True)
class Ranking(Result):
    """The result of `rank`: a board for each group, and for each board its `extras`."""

    column: MetricColumn = field(repr=False)
    by: str
    has_tasks: bool
    confidence: float
    boards: list[Board]
    extras: list[Extras]
    warnings: list[Notice]
    null_causes: list[str]

    @property
    def metric(self) -> str:
        return self.column.name

    def to_dict(self) -> dict[str, Any]:
        found = [
            {
                "group": board.group,
                "leader": board.leader.system if board.leader else None,
                "rows": _rows(board.rows, extras),
                "pairs": list(map(asdict, board.pairs)),
                "tasks_left_out": board.tasks_left_out,
                "runs_left_out": board.runs_left_out,
            }
            for board, extras in zip(self.boards, self.extras, strict=True)
        ]
        warnings = [warning.to_dict() for warning in self.warnings]
        return {"metric": self.metric, "boards": found, "warnings": warnings}

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        rows = [each["group"] | row for each in self.to_dict()["boards"] for row in each["rows"]]
        header = list(dict.fromkeys(name for row in rows for name in row))
        return header, [[row.get(name) for name in header] for row in rows]

    def view(self) -> View:
        return ranking_view(self)


def _rows(places: list[Place], extras: Extras) -> list[dict[str, Any]]:
    return [
        asdict(place) | {key: values[at] for key, values in extras.items()}
        for at, place in enumerate(places)
    ]


def rank(
    *paths: StrPath,
    metric: str | None = None,
    by: str | None = None,
    group_by: str | Iterable[str] | None = None,
    runs_filter: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Ranking:
    """Rank the systems on the tasks that all of them ran."""
    check_confidence(confidence)
    condition, files = filtering.runs_filter(runs_filter), find_inputs(inputs, paths)
    registry, fields, by_fields = files.registry, field_names(group_by), defaults.one_field(by)
    chosen = defaults.compared_column(registry, metric) if metric else None
    metrics = [*defaults.headline_metrics(registry), *metrics_of(registry.named(defaults.COST))]
    read = [*fields, *by_fields, *defaults.design_fields(registry)]
    metrics += [chosen.metric] if chosen else []
    study = Study(files, metrics, read, [condition], progress=progress)

    [system] = by_fields or [study.system_field]
    selected, notices = study.select(condition, [system])
    if not selected.any():
        raise InputError(" ".join(["There is no run to rank.", *(n.message for n in notices)]))
    if group_by is None:
        experiments = (name for name in defaults.EXPERIMENT_FIELDS if name != system)
        fields = tuple(defaults.recorded_fields(study, selected, experiments))
    if system in fields:
        raise InputError(f"{system} names the systems, so it cannot be in --group-by as well.")
    column = chosen or defaults.headline(study, selected)
    found = boards(study, column, selected, system, fields, confidence)
    cohorts = study.cohorts(selected, [*fields, system])
    estimates = [study.estimate(column.metric, cohorts)]
    notices += coverage_notices(study.evidence, cohorts, estimates)
    notices += design_notices(study, cohorts)
    notices += outage_notices(int((outages(study) & selected).sum()))
    notices += [notice for board in found for notice in _board_notices(board)]
    if column.metric.higher_is_better is None:
        message = (
            f"{column.metric.name} does not say which direction is better, so the highest value "
            "comes first. Give a defined metric its direction."
        )
        notices.append(Notice("rank.no_direction", message))
    extras = [_extras(study, column, board) for board in found]
    warnings = [*study.evidence.notices, *notices]
    has_tasks = bool(study.tasks.named)
    causes = summarise_nulls(estimates)
    return Ranking(column, system, has_tasks, confidence, found, extras, warnings, causes)


def _board_notices(board: Board) -> list[Notice]:
    where = f" of {group_name(board.group)}" if board.group else ""
    message = (
        f"The board{where} leaves out {counted(board.runs_left_out, 'run')}, since not every "
        "system has a result for their task under the same conditions."
    )
    return [Notice("rank.tasks_left_out", message)] if board.runs_left_out else []


def _extras(study: Study, column: MetricColumn, board: Board) -> Extras:
    def values(name: str) -> list[Any]:
        _, metric, key = defaults.compared_column(study.registry, name)
        found = study.estimate(metric, board.cohorts, balanced=True).values[key]
        return [found[board.cohort_of(row)] for row in board.rows]

    extras: Extras = {}
    systems = labels_of(study.evidence, board.cohorts.fields[0]).values
    if (k := study.tasks.most_trials(systems, board.cohorts.selected)) > 1:
        extras = {"k": [k] * len(board.rows), "pass_at_k": values(f"PassAt{k}")}
        extras["pass_hat_k"] = values(f"PassHat{k}")
        if all(value is None for value in extras["pass_at_k"]):
            extras = {}
    costs = values(defaults.COST)
    if any(cost is not None for cost in costs):
        extras["cost"] = costs
        if column.metric.higher_is_better and not board.obstacle:
            extras["frontier"] = on_frontier(costs, [row.value for row in board.rows])
    return extras
