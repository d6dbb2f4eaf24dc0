"""A report that `routes evaluate` or `routes answers` saved: each scored question is a task."""

from hashlib import blake2b
from pathlib import Path
from typing import Literal

from msgspec import Struct

from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    each_file,
)
from eval_metrics.runs.readers.outline import Outline, read_as


class _SavedResult(Struct):
    id: str | int
    expected_route: str | int
    matched: bool | None = None
    passed: bool | None = None
    error: str | None = None
    accepted_routes: list[str] = []
    question_digest: str | None = None
    checks_digest: str | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None

    @property
    def verdict(self) -> bool | None:
        return self.passed if self.matched is None else self.matched


class _SavedSummary(Struct):
    total: int | None = None
    accuracy: float | None = None


class _SavedReport(Struct):
    results: list[_SavedResult]
    summary: _SavedSummary | None = None
    evaluation_scope: Literal["routing_only", "answers"] = "routing_only"
    mode: str | None = None
    golden_set: str | None = None
    version: Literal[1] = 1


def _knows(file: Outline) -> bool:
    result = file.keys("results")
    return result >= {"id", "expected_route"} and bool(result & {"matched", "passed"})


def _read(path: Path, score: str | None) -> Logs:
    report = read_as(path, _SavedReport, "eval-metrics routes")
    is_answers = report.evaluation_scope == "answers"
    scored = [one for one in report.results if one.verdict is not None or not is_answers]
    if len({str(result.id) for result in scored}) < len(scored):
        raise UnusableLogError(path, "repeats the id of a question. Write the report again.")
    log = HarnessLog(
        path, [path], [_run(one, "answers" if is_answers else "routing") for one in scored]
    )
    log.metadata = {"mode": report.mode, "golden_set": report.golden_set}
    stated, accuracy = (
        report.summary or _SavedSummary(),
        checks.mean(bool(one.verdict) for one in scored),
    )
    log.notices = checks.missing_trials(path, stated.total, len(report.results))
    log.notices = log.notices or checks.disagreement(path, "accuracy", stated.accuracy, accuracy)
    yield log


def _run(result: _SavedResult, dataset: str) -> LoggedRun:
    errored, route = result.error is not None or result.verdict is None, str(result.expected_route)
    return LoggedRun(
        task_id=str(result.id),
        dataset=dataset,
        passed=None if errored else result.verdict,
        errored=errored,
        cost_usd=result.cost_usd,
        model_input_tokens=result.input_tokens,
        model_output_tokens=result.output_tokens,
        duration_ms=result.latency_ms,
        metadata={
            "route": route,
            "expected_route": route,
            "outage": errored,
            "task_version": _task_version(result),
        },
    )


def _task_version(result: _SavedResult) -> str | None:
    """What is asked and what is demanded. The first release saved no digest of the wording."""
    if result.question_digest is None:
        return None
    routes = sorted(
        route.casefold() for route in result.accepted_routes or [str(result.expected_route)]
    )
    return blake2b(
        repr([result.question_digest, result.checks_digest, routes]).encode(), digest_size=12
    ).hexdigest()


READER = Reader(_knows, each_file(_read))
