"""Ask an application each question that has checks."""

from collections.abc import Iterable, Mapping
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code import (
    Calls,
    Runner,
    RunnerOptions,
    Step,
    UnusableReplyError,
    field,
    is_async,
    load_code,
)
from eval_metrics.routes.answers.report import AnswerReport, AnswerResult, summarize
from eval_metrics.routes.asking import (
    Progress,
    Withholding,
    ask,
    checked_function,
    code_files,
    job_name,
)
from eval_metrics.routes.golden.checks import CHECK_NAMES
from eval_metrics.routes.golden.labels import as_label
from eval_metrics.routes.golden.questions import GoldenSet, Question, read_golden
from eval_metrics.routes.reports.report import (
    about,
    measures_of,
    saving,
)
from eval_metrics.stats.gate import check_threshold
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence


def check_answers(
    golden: StrPath,
    answerer: object,
    *,
    min_accuracy: float = 1.0,
    confidence: float = DEFAULT_CONFIDENCE,
    output: StrPath | None = None,
    concurrency: int = 1,
    timeout: float | None = None,
    retries: int = 0,
    resume: bool = False,
    show_answerer_logs: bool = False,
    progress: Progress | None = None,
) -> AnswerReport:
    """Ask each question that has checks, and save the report as `output` if that is given.

    The answerer is a function, or a name such as `package.module:name`.
    """
    options = RunnerOptions(concurrency, timeout, retries, resume)
    check_confidence(confidence)
    check_threshold("--min-accuracy", min_accuracy, is_rate=True)
    golden_set = read_golden(golden, with_checks=True)
    if not (scored := [question for question in golden_set.questions if question.checks]):
        raise InputError(
            f"{golden}: no question has checks, so no answer can be scored. "
            f'Give some a "checks" object with any of {", ".join(CHECK_NAMES)}.'
        )
    job = job_name(golden_set.name, answerer)
    runner = Runner(
        options, job=job, output=output, show_logs=show_answerer_logs, progress=progress
    )
    with saving(output, [golden, *code_files(answerer)]) as destination, runner:
        replies = ask(runner, [_answering(golden_set, answerer)], scored, "answers")
        positions = {question.id: at for at, question in enumerate(scored)}
        results = [
            _result(one, replies.calls, positions.get(one.id)) for one in golden_set.questions
        ]
        warnings = replies.notices + about(
            [result.id for result in results if result.passed is None],
            "answers.unscored",
            "Accuracy leaves out {} with no checks.",
            "info",
        )
        summary = summarize(results, replies.calls.summary(), confidence)
        report = AnswerReport(
            golden_set.name, summary, results, warnings, replies.receipt, confidence, min_accuracy
        )
        destination.save(report)
    return report


def _answering(golden: GoldenSet, answerer: object) -> Step:
    code, withholding = load_code(answerer), Withholding(golden)
    answer = checked_function(code.target, "--answerer", "history")

    def read(question: Question, reply: object) -> dict[str, Any]:
        checks = question.checks and question.checks.outcomes(_answer(reply), _sources(reply))
        if route := as_label(field(reply, "route")):
            route = withholding.route(route, question)
        return {"checks": checks, "actual_route": route}

    return Step(
        "answerer", code, lambda one: answer(one.text, one.history()), read, is_async(answer)
    )


def _result(question: Question, calls: Calls, at: int | None) -> AnswerResult:
    """`at` is the position of the question's call, or None if it was not asked."""
    reply = {} if at is None else calls.values[at] or {}
    failure = None if at is None else calls.failures.get(at)
    checks = reply.get("checks", {})
    return AnswerResult(
        id=question.id,
        passed=None if at is None else failure is None and all(checks.values()),
        checks=checks,
        expected_route=question.expected_route,
        actual_route=reply.get("actual_route"),
        error=str(failure) if failure else None,
        checks_digest=question.checks_digest(),
        question_digest=question.wording_digest(),
        **({} if at is None else measures_of(calls, at)),
    )


def _answer(reply: object) -> str:
    answer = reply if isinstance(reply, str) else field(reply, "answer")
    if not isinstance(answer, str | int | float):
        raise UnusableReplyError.lacking("answer", reply)
    return str(answer)


def _sources(reply: object) -> list[Mapping[str, object]]:
    sources = field(reply, "sources")
    if sources is None:
        return []
    if isinstance(sources, str | Mapping) or not isinstance(sources, Iterable):
        raise UnusableReplyError.lacking("list of sources", sources)
    return [
        source if isinstance(source, Mapping) else getattr(source, "__dict__", {})
        for source in sources
    ]
