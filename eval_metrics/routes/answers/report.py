"""The verdicts on an application's answers, and their summary."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import counted
from eval_metrics.files.user_code import (
    CallSummary,
)
from eval_metrics.present.view import View
from eval_metrics.routes.reports.plain import plain_fields
from eval_metrics.routes.reports.report import (
    QuestionResult,
    ScoredReport,
)
from eval_metrics.routes.reports.views import (
    call_facts,
    error_sentences,
    share_text,
    shortened,
    tally_table,
    text_table,
)
from eval_metrics.stats import classification
from eval_metrics.stats.classification import HitCount
from eval_metrics.stats.intervals import Interval

_VERDICTS = {True: "passed", False: "failed", None: "unscored"}


@dataclass(frozen=True, slots=True)
class AnswerResult(QuestionResult):
    """The verdict on one answer, or None if its question has no checks. Routes are not scored."""

    id: str
    passed: bool | None
    checks: dict[str, bool]
    expected_route: str
    actual_route: str | None
    error: str | None
    checks_digest: str | None

    def to_dict(self) -> dict[str, Any]:
        own = ("id", "passed", "checks", "expected_route", "actual_route", "error", "checks_digest")
        return {name: getattr(self, name) for name in own} | self.measures()


@dataclass(frozen=True)
class AnswerSummary:
    """The scores of an application on the questions that have checks."""

    total: int
    scored: int
    unscored: int
    passed: int
    failed: int
    errors: int
    accuracy: float
    accuracy_interval: Interval
    by_check: dict[str, HitCount]
    calls: CallSummary

    @property
    def all_errored(self) -> bool:
        return self.errors == self.scored

    def to_dict(self) -> dict[str, Any]:
        return plain_fields(self)


class AnswerReport(ScoredReport[AnswerSummary, AnswerResult]):
    """The verdicts on an application's answers."""

    evaluation_scope = "answers"
    columns = ("id", "passed", "expected_route", "actual_route", "error")

    def view(self, verbose: bool = False) -> View:
        summary = self.summary
        accuracy = share_text(
            summary.passed, summary.scored, summary.accuracy_interval, self.confidence
        )
        rows = [
            (
                result.id,
                _VERDICTS[result.passed],
                result.actual_route or "",
                result.error or ", ".join(name for name, met in result.checks.items() if not met),
            )
            for result in self.results
            if verbose or result.passed is False
        ]
        title = "Questions" if verbose else "Failed questions"
        questions = text_table(title, ("Id", "Result", "Route", "Failed on"), rows)
        facts = {"Unscored": f"{counted(summary.unscored, 'question')} with no checks"}
        return View(
            "Answer accuracy",
            [f"Answer accuracy is {accuracy}.", *error_sentences(summary.errors)],
            facts | call_facts(summary.calls),
            [self.check()],
            [tally_table("Checks", "Check", summary.by_check), shortened(questions, verbose)],
            warnings=self.warnings,
        )


def summarize(results: list[AnswerResult], calls: CallSummary, level: float) -> AnswerSummary:
    hits = [result.passed for result in results if result.passed is not None]
    accuracy, interval = classification.accuracy(hits, level)
    return AnswerSummary(
        total=len(results),
        scored=len(hits),
        unscored=len(results) - len(hits),
        passed=sum(hits),
        failed=hits.count(False),
        errors=sum(result.error is not None for result in results),
        accuracy=accuracy,
        accuracy_interval=interval,
        by_check=classification.tallies(
            [name for result in results for name in result.checks],
            [passed for result in results for passed in result.checks.values()],
        ),
        calls=calls,
    )
