"""Score a question router, or an application's answers, against a golden set."""

from eval_metrics.routes.answers.checking import check_answers
from eval_metrics.routes.answers.report import AnswerReport, AnswerResult, AnswerSummary
from eval_metrics.routes.reports.comparison import ChangedQuestion, ReportComparison
from eval_metrics.routes.reports.pairing import compare
from eval_metrics.routes.routing.evaluation import RoutingReport, evaluate
from eval_metrics.routes.routing.results import RoutingResult
from eval_metrics.routes.routing.summary import RoutingSummary

# The name that the reference gives it.
Comparison = ReportComparison

__all__ = [
    "AnswerReport",
    "AnswerResult",
    "AnswerSummary",
    "ChangedQuestion",
    "Comparison",
    "RoutingReport",
    "RoutingResult",
    "RoutingSummary",
    "check_answers",
    "compare",
    "evaluate",
]
