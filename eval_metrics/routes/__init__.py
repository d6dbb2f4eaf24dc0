"""Score a question router, or an application's answers, against a golden set."""

from eval_metrics.routes.answers import AnswerReport, AnswerResult, AnswerSummary, check_answers
from eval_metrics.routes.comparison import Change, Comparison, compare
from eval_metrics.routes.evaluation import RoutingReport, evaluate
from eval_metrics.routes.result import Result
from eval_metrics.routes.summary import Summary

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
