"""Score a router, or its saved predictions, against a golden set."""

from contextlib import ExitStack
from dataclasses import dataclass

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import Calls, Receipt, Runner, RunnerOptions
from eval_metrics.notices import Notice
from eval_metrics.present.view import View
from eval_metrics.routes.asking import Progress, Withholding, ask, code_files, job_name
from eval_metrics.routes.golden.labels import without_decimal_zero
from eval_metrics.routes.golden.questions import GoldenSet, read_golden
from eval_metrics.routes.reports.report import ScoredReport, saving
from eval_metrics.routes.routing import findings
from eval_metrics.routes.routing.decisions import NO_PREDICTION, Decision, read_predictions
from eval_metrics.routes.routing.results import RoutingResult, results_of
from eval_metrics.routes.routing.router import Mode, routing_steps
from eval_metrics.routes.routing.summary import RoutingSummary, summarize
from eval_metrics.routes.routing.view import routing_view
from eval_metrics.stats.gate import check_threshold
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence


@dataclass(frozen=True)
class RoutingReport(ScoredReport[RoutingSummary, RoutingResult]):
    """The scores of a router. `mode` says whether its LLM fallback was on."""

    evaluation_scope = "routing_only"
    columns = (
        "id",
        "expected_route",
        "actual_route",
        "matched",
        "abstained",
        "confidence",
        "reason",
        "source",
        "error",
    )

    mode: Mode

    def view(self, verbose: bool = False) -> View:
        return routing_view(self, verbose)

    def heading(self) -> dict[str, str]:
        return {"mode": self.mode}


@dataclass(frozen=True)
class _Decided:
    """A decision for each question, and how they came about."""

    mode: Mode
    decisions: list[Decision]
    warnings: list[Notice]
    calls: Calls | None = None
    receipt: Receipt | None = None


def evaluate(
    golden: StrPath,
    router: object = None,
    *,
    predictions: StrPath | None = None,
    contextualizer: object = None,
    use_llm_router: bool = False,
    min_accuracy: float = 1.0,
    target_accuracy: float | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    output: StrPath | None = None,
    concurrency: int = 1,
    timeout: float | None = None,
    retries: int = 0,
    resume: bool = False,
    show_router_logs: bool = False,
    progress: Progress | None = None,
) -> RoutingReport:
    """Score `router` or `predictions`, and save the report as `output` if that is given.

    The router and the contextualizer are objects, or names such as `package.module:name`.
    """
    options = RunnerOptions(concurrency, timeout, retries, resume)
    if (router is None) == (predictions is None):
        raise InputError("There must be one thing to score. Give --router or --predictions.")
    if predictions is not None and (contextualizer is not None or use_llm_router):
        raise InputError(
            "--contextualizer and --use-llm-router act on a router, and --predictions runs none. "
            "Leave them out."
        )
    check_confidence(confidence)
    check_threshold("--min-accuracy", min_accuracy, is_rate=True)
    if target_accuracy is not None:
        check_threshold("--target-accuracy", target_accuracy, is_rate=True)
    golden_set = read_golden(golden)
    inputs = [golden, predictions, *code_files(router, contextualizer)]
    # The runner stays open, and so keeps its saved calls, until the report is written.
    with saving(output, inputs) as destination, ExitStack() as stack:
        if predictions is None:
            job = job_name(golden_set.name, router, contextualizer, str(use_llm_router))
            runner = Runner(
                options, job=job, output=output, show_logs=show_router_logs, progress=progress
            )
            stack.enter_context(runner)
            decided = _from_router(golden_set, runner, router, contextualizer, use_llm_router)
        else:
            decided = _from_file(golden_set, predictions)
        results = results_of(golden_set.questions, decided.decisions, decided.calls)
        calls = decided.calls.summary() if decided.calls else None
        summary = summarize(results, calls, target_accuracy, confidence)
        warnings = [*decided.warnings, *findings.result_notices(results)]
        if contextualizer is None:
            warnings += findings.history_notices(golden_set.questions)
        warnings += findings.summary_notices(summary)
        report = RoutingReport(
            golden_set.name,
            summary,
            results,
            warnings,
            decided.receipt,
            confidence,
            min_accuracy,
            decided.mode,
        )
        destination.save(report)
    return report


def _from_router(
    golden: GoldenSet, runner: Runner, router: object, contextualizer: object, use_llm_router: bool
) -> _Decided:
    steps, mode = routing_steps(golden, router, contextualizer, use_llm_router)
    replies = ask(runner, steps, golden.questions, mode + golden.tables_json)
    failures = replies.calls.failures
    decisions = [
        Decision(error=str(failures[at])) if at in failures else Decision.from_saved(value)
        for at, value in enumerate(replies.calls.values)
    ]
    return _Decided(mode, decisions, replies.notices, replies.calls, replies.receipt)


def _from_file(golden: GoldenSet, path: StrPath) -> _Decided:
    ids = {question.id for question in golden.questions}
    given = read_predictions(path)
    whole_ids = {without_decimal_zero(one): one for one in ids if one not in given}
    saved = {
        one if one in ids else whole_ids.get(without_decimal_zero(one), one): decision
        for one, decision in given.items()
    }
    withholding = Withholding(golden)
    decisions = []
    for question in golden.questions:
        made = saved.get(question.id, NO_PREDICTION)
        route = made.actual_route and withholding.route(made.actual_route, question)
        decisions.append(made if route == made.actual_route else made._replace(actual_route=route))
    missing = [one.id for one, made in zip(golden.questions, decisions, strict=True) if made.error]
    unknown = [withholding.text(one) for one in saved if one not in ids]
    return _Decided("predictions", decisions, list(findings.prediction_notices(missing, unknown)))
