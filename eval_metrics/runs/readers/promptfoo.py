"""promptfoo: one JSON file, with a result for each test, prompt, provider and repeat."""

import json
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    MAX_LABEL_LENGTH,
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    each_file,
    labels_in,
    measured,
    measured_tokens,
)
from eval_metrics.runs.readers.outline import Outline, read_as

_ERROR = 2  # the failureReason of a row that crashed; 1 is a failed assertion


class _Provider(Struct):
    id: str = "unknown"
    label: str | None = None


class _TestCase(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None


class _Tokens(Struct):
    prompt: float | None = None
    completion: float | None = None


class _Assertion(Struct):
    passed: bool = field(default=False, name="pass")


class _Grading(Struct, rename="camel"):
    component_results: list[_Assertion] | None = None


class _Answer(Struct, rename="camel"):
    token_usage: _Tokens | None = None


class _PromptfooRow(Struct, rename="camel"):
    success: bool
    id: str | None = None
    provider: _Provider = field(default_factory=_Provider)
    prompt_idx: int = 0
    test_case: _TestCase = field(default_factory=_TestCase)
    vars: dict[str, Any] | None = None
    score: float | None = None
    named_scores: dict[str, float | None] | None = None
    failure_reason: int | None = None
    grading_result: _Grading | None = None
    cost: float | None = None
    latency_ms: float | None = None
    token_usage: _Tokens | None = None
    response: _Answer | None = None

    @property
    def errored(self) -> bool:
        if self.failure_reason is None:  # as in older releases
            return not self.success and self.grading_result is None
        return self.failure_reason == _ERROR


class _Totals(Struct):
    successes: int | None = None
    failures: int | None = None
    errors: int = 0


class _PromptfooSummary(Struct):
    results: list[_PromptfooRow]
    stats: _Totals = field(default_factory=_Totals)


class _Export(Struct):
    results: _PromptfooSummary


def _has_rows(file: Outline, *inside: str) -> bool:
    return "stats" in file.keys(*inside) and file.keys(*inside, "results") >= {
        "provider",
        "success",
    }


def _knows(file: Outline) -> bool:
    is_export = file.keys("results") >= {"results", "stats", "prompts"}
    return is_export or _has_rows(file, "results") or _has_rows(file)


def _read(path: Path, score: str | None) -> Logs:
    if _has_rows(Outline(path)):
        summary = read_as(path, _PromptfooSummary, "promptfoo")
    else:
        summary = read_as(path, _Export, "promptfoo").results
    # A column of promptfoo's table is one provider with one prompt.
    columns: dict[tuple[int, str], list[_PromptfooRow]] = {}
    for row in summary.results:
        columns.setdefault((row.prompt_idx, row.provider.label or row.provider.id), []).append(row)
    prompts, seen = Counter(provider for _, provider in columns), Counter[str]()
    names = ["score", *{name: 0 for row in summary.results for name in row.named_scores or {}}]
    for (_, provider), rows in sorted(columns.items()):
        seen[provider] += 1
        system = provider if prompts[provider] == 1 else f"{provider}/prompt-{seen[provider]}"
        log = HarnessLog(path, [path], system=system, scores=names)
        log.metadata = {"provider": provider, "prompt": seen[provider]}
        log.lacks_score = score not in (None, *names)
        if not log.lacks_score:
            log.runs = _runs(rows, None if score == "score" else score)
        yield log
    yield HarnessLog(path, [path], notices=_notices(path, summary))


def _runs(rows: list[_PromptfooRow], named: str | None) -> list[LoggedRun]:
    runs = [_run(row, named) for row in rows]
    if named is None:
        return runs
    # A test without an assertion of that name is not measured by it.
    unmeasured = {run.task_id for run in runs if run.score is None and not run.errored}
    unmeasured -= {run.task_id for run in runs if run.score is not None}
    runs = [run for run in runs if run.task_id not in unmeasured]
    for run in runs:
        run.passed, run.errored = None, run.score is None
    return runs


def _run(row: _PromptfooRow, named: str | None) -> LoggedRun:
    test = row.test_case
    given = (row.vars if test.vars is None else test.vars) or {}
    variables = {name: value for name, value in given.items() if not name.startswith("_")}
    usage = row.token_usage or (row.response and row.response.token_usage) or _Tokens()
    input_tokens, output_tokens = measured_tokens(usage.prompt, usage.completion)
    assertions = (row.grading_result and row.grading_result.component_results) or []
    score = row.score if named is None else (row.named_scores or {}).get(named)
    return LoggedRun(
        task_id=_task_id(test.description, variables),
        run_id=row.id,
        passed=None if row.errored else row.success,
        score=None if row.errored else score,
        errored=row.errored,
        cost_usd=measured(row.cost),
        model_input_tokens=input_tokens,
        model_output_tokens=output_tokens,
        duration_ms=measured(row.latency_ms) if row.errored else row.latency_ms,
        metadata=labels_in({**variables, **(test.metadata or {}), "vars": variables})
        | labels_in({"description": test.description})
        | {
            "assertions_passed": sum(each.passed for each in assertions),
            "assertions_failed": sum(not each.passed for each in assertions),
        },
    )


def _task_id(description: str | None, variables: dict[str, Any]) -> str:
    """The description, and a digest of the variables: they are inputs, and may be private."""
    digest = sha256(json.dumps([description, variables], sort_keys=True).encode()).hexdigest()
    return f"{(description or 'test')[:MAX_LABEL_LENGTH]}#{digest[:12]}"


def _notices(path: Path, summary: _PromptfooSummary) -> list[Notice]:
    totals, rows = summary.stats, summary.results
    if totals.successes is None or totals.failures is None:
        return []
    promised = totals.successes + totals.failures + totals.errors
    return checks.missing_trials(path, promised, len(rows)) or checks.disagreement(
        path, "number of successes", totals.successes, sum(row.success for row in rows)
    )


READER = Reader(_knows, each_file(_read))
