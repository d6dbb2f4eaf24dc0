"""Check an application's answers. Reports hold verdicts, never an answer's text."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import diverted_output
from eval_metrics.routes.calls import (
    CallFailedError,
    Function,
    UnusableResultError,
    blamed_on,
    checked_function,
    code_files,
    field,
    resolve,
    withheld,
)
from eval_metrics.routes.golden.checks import CHECK_NAMES
from eval_metrics.routes.golden.labels import as_label
from eval_metrics.routes.golden.questions import Question, read_golden
from eval_metrics.routes.reports.report import Report, saving
from eval_metrics.routes.routing import findings
from eval_metrics.stats import classification
from eval_metrics.stats.classification import Tally
from eval_metrics.stats.intervals import Interval


@dataclass(frozen=True, slots=True)
class AnswerResult:
    """`passed` is None for a question with no checks. The routes are shown, and not scored."""

    id: str
    passed: bool | None
    checks: dict[str, bool]
    expected_route: str
    actual_route: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class AnswerSummary:
    total: int
    scored: int
    unscored: int
    passed: int
    failed: int
    errors: int
    accuracy: float
    accuracy_interval: Interval
    by_check: dict[str, Tally]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class AnswerReport(Report[AnswerSummary, AnswerResult]):
    evaluation_scope = "answers"


def check_answers(
    golden: StrPath,
    answerer: object,
    *,
    show_answerer_logs: bool = False,
    output: StrPath | None = None,
) -> AnswerReport:
    """Ask each question that has checks, and save the report as `output` if that is given.

    The answerer is a function, or a name such as `package.module:name`.
    """
    with saving(output, [golden, *code_files(answerer)]) as save:
        golden_set = read_golden(golden, with_checks=True)
        unscored = [question.id for question in golden_set.questions if not question.checks]
        if len(unscored) == len(golden_set.questions):
            raise InputError(
                f"{golden}: no question has checks, so no answer can be scored. "
                f'Give some a "checks" object with any of {", ".join(CHECK_NAMES)}.'
            )
        with diverted_output(show=show_answerer_logs):
            answer = checked_function(resolve(answerer), "--answerer", "history")
            results = [_result(question, answer) for question in golden_set.questions]
        warnings = findings.failures("answerer", ((result.id, result.error) for result in results))
        warnings += findings.about(
            unscored, "answers.unscored", "Accuracy leaves out {} with no checks.", "info"
        )
        report = AnswerReport(golden_set.name, _summarize(results), results, warnings)
        save(report)
    return report


def _result(question: Question, answerer: Function) -> AnswerResult:
    unscored = AnswerResult(question.id, None, {}, question.expected_route)
    if question.checks is None:
        return unscored
    try:
        with blamed_on("answerer"):
            reply = answerer(question.text, question.history())
            checks = question.checks.outcomes(_answer(reply), _sources(reply))
            route = as_label(field(reply, "route"))
    except CallFailedError as error:
        return replace(unscored, passed=False, error=str(error))
    shown_route = route and withheld(route, question.private_texts())
    return replace(unscored, passed=all(checks.values()), checks=checks, actual_route=shown_route)


def _answer(reply: object) -> str:
    answer = reply if isinstance(reply, str) else field(reply, "answer")
    if not isinstance(answer, str | int | float):
        raise UnusableResultError(reply, "answer")
    return str(answer)


def _sources(reply: object) -> list[Mapping[str, object]]:
    sources = field(reply, "sources")
    if sources is None:
        return []
    if isinstance(sources, str | Mapping) or not isinstance(sources, Iterable):
        raise UnusableResultError(sources, "list of sources")
    return [
        source if isinstance(source, Mapping) else getattr(source, "__dict__", {})
        for source in sources
    ]


def _summarize(results: list[AnswerResult]) -> AnswerSummary:
    hits = [result.passed for result in results if result.passed is not None]
    accuracy, interval = classification.accuracy(hits)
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
    )
