"""Score a question router, or an application's answers, against a golden set."""

from eval_metrics.routes.answers import AnswerReport, AnswerResult, AnswerSummary, check_answers
from eval_metrics.routes.reports.comparison import Change, Comparison, compare
from eval_metrics.routes.routing.evaluation import RoutingReport, evaluate
from eval_metrics.routes.routing.summary import Result, Summary

__all__ = [
    "AnswerReport",
    "AnswerResult",
    "AnswerSummary",
    "Change",
    "Comparison",
    "Result",
    "RoutingReport",
    "Summary",
    "check_answers",
    "compare",
    "evaluate",
]
