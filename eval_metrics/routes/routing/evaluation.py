"""Score a router, or its saved predictions, against a golden set."""

from dataclasses import dataclass

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import diverted_output
from eval_metrics.notices import Notice
from eval_metrics.routes.calls import checked_function, code_files, resolve
from eval_metrics.routes.golden.questions import GoldenSet, read_golden
from eval_metrics.routes.reports.report import Report, saving
from eval_metrics.routes.routing import findings
from eval_metrics.routes.routing.decisions import NO_PREDICTION, Decision, read_predictions
from eval_metrics.routes.routing.router import Mode, ask_router, build_router
from eval_metrics.routes.routing.summary import Result, Summary, results_of, summarize

_Decided = tuple[Mode, list[Decision], list[Notice]]


@dataclass(frozen=True)
class RoutingReport(Report[Summary, Result]):
    evaluation_scope = "routing_only"

    mode: Mode

    def heading(self) -> dict[str, str]:
        return {"mode": self.mode}


def evaluate(
    golden: StrPath,
    router: object = None,
    *,
    predictions: StrPath | None = None,
    contextualizer: object = None,
    use_llm_router: bool = False,
    show_router_logs: bool = False,
    output: StrPath | None = None,
) -> RoutingReport:
    """Score `router` or `predictions`, and save the report as `output` if that is given.

    The router and the contextualizer are objects, or names such as `package.module:name`.
    """
    if (router is None) == (predictions is None):
        raise InputError("There must be one thing to score. Give --router or --predictions.")
    if predictions is not None and (contextualizer is not None or use_llm_router):
        raise InputError(
            "--contextualizer and --use-llm-router act on a router, and --predictions runs none. "
            "Leave them out."
        )
    with saving(output, [golden, predictions, *code_files(router, contextualizer)]) as save:
        golden_set = read_golden(golden)
        if predictions is None:
            with diverted_output(show=show_router_logs):
                decided = _from_router(golden_set, router, contextualizer, use_llm_router)
        else:
            decided = _from_file(golden_set, predictions)
        mode, decisions, warnings = decided
        if contextualizer is None:
            warnings += findings.history_notices(golden_set.questions)
        results = results_of(golden_set.questions, decisions)
        summary = summarize(results, {name for made in decisions for name in made.unreadable})
        warnings += findings.summary_notices(summary)
        report = RoutingReport(golden_set.name, summary, results, warnings, mode)
        save(report)
    return report


def _from_router(
    golden: GoldenSet, router: object, contextualizer: object, use_llm_router: bool
) -> _Decided:
    route, mode = build_router(router, use_llm_router)
    rewrite = None
    if contextualizer is not None:
        rewrite = checked_function(resolve(contextualizer), "--contextualizer", "history")
    decisions = ask_router(golden, route, rewrite)
    return mode, decisions, list(findings.router_notices(golden.questions, decisions))


def _from_file(golden: GoldenSet, path: StrPath) -> _Decided:
    saved = read_predictions(path)
    decisions = [saved.get(question.id, NO_PREDICTION) for question in golden.questions]
    return "predictions", decisions, list(findings.prediction_notices(golden.questions, saved))
