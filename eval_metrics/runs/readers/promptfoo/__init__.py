"""promptfoo: one JSON file, with a result for each test, prompt, provider and repeat."""

import json
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Any

from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    MAX_LABEL_LENGTH,
    SYSTEM_DIGEST,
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
from eval_metrics.runs.readers.promptfoo.files import (
    PromptfooExport,
    PromptfooPrompt,
    PromptfooRow,
    PromptfooSummary,
    PromptfooTest,
    PromptfooTokens,
)


def _has_rows(file: Outline, *inside: str) -> bool:
    if "stats" not in file.keys(*inside):
        return False
    return "provider" in file.record_keys({"success"}, *inside, "results")


def _knows(file: Outline) -> bool:
    is_export = file.keys("results") >= {"results", "stats", "prompts"}
    return is_export or _has_rows(file, "results") or _has_rows(file)


def _read(path: Path, score: str | None) -> Logs:
    if _has_rows(Outline(path)):
        export = PromptfooExport(read_as(path, PromptfooSummary, "promptfoo"))
    else:
        export = read_as(path, PromptfooExport, "promptfoo")
    summary = export.results
    # A column of promptfoo's table is one provider with one prompt.
    columns: dict[tuple[int, str], list[PromptfooRow]] = {}
    for row in summary.results:
        columns.setdefault((row.prompt_idx, row.provider.label or row.provider.id), []).append(row)
    prompts, seen = Counter(provider for _, provider in columns), Counter[str]()
    names = ["score", *{name: 0 for row in summary.results for name in row.named_scores or {}}]
    for (_, provider), rows in sorted(columns.items()):
        seen[provider] += 1
        system = provider if prompts[provider] == 1 else f"{provider}/prompt-{seen[provider]}"
        log = HarnessLog(path, [path], system=system, scores=names)
        digest = _prompt_digest(provider, rows[0]) if prompts[provider] > 1 else None
        log.metadata = {"provider": provider, "prompt": seen[provider], SYSTEM_DIGEST: digest}
        log.lacks_score = score not in (None, *names)
        if not log.lacks_score:
            log.runs = _runs(rows, None if score == "score" else score, export.repeats)
        yield log
    yield HarnessLog(path, [path], notices=_notices(path, summary))


def _prompt_digest(provider: str, row: PromptfooRow) -> str | None:
    label = json.loads(bytes(row.prompt.label)) if isinstance(row.prompt, PromptfooPrompt) else None
    return _digest(provider, label) if label else None


def _runs(rows: list[PromptfooRow], named: str | None, repeats: int) -> list[LoggedRun]:
    runs = [_run(row, named, repeats) for row in rows]
    if named is None:
        return runs
    # A test without an assertion of that name is not measured by it.
    unmeasured = {run.task_id for run in runs if run.score is None and not run.errored}
    unmeasured -= {run.task_id for run in runs if run.score is not None}
    runs = [run for run in runs if run.task_id not in unmeasured]
    for run in runs:
        run.passed, run.errored = None, run.score is None
    return runs


def _run(row: PromptfooRow, named: str | None, repeats: int) -> LoggedRun:
    test = row.test_case
    given = (row.vars if test.vars is None else test.vars) or {}
    variables = {name: value for name, value in given.items() if not name.startswith("_")}
    usage = row.token_usage or (row.response and row.response.token_usage) or PromptfooTokens()
    input_tokens, output_tokens = measured_tokens(usage.prompt, usage.completion)
    assertions = (row.grading_result and row.grading_result.component_results) or []
    score = row.score if named is None else (row.named_scores or {}).get(named)
    return LoggedRun(
        task_id=_task_id(test, variables, row.test_idx // repeats),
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


def _task_id(test: PromptfooTest, variables: dict[str, Any], place: int) -> str:
    """The description, and a digest of the variables: they are inputs, and may be private.

    A test that has neither is told by its assertions, or else by its place among the tests.
    """
    if not test.description and not variables:
        return f"test#{_digest(json.loads(bytes(test.assertions)) or place)}"
    return (
        f"{(test.description or 'test')[:MAX_LABEL_LENGTH]}#{_digest(test.description, variables)}"
    )


def _digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _notices(path: Path, summary: PromptfooSummary) -> list[Notice]:
    totals, rows = summary.stats, summary.results
    if totals.successes is None or totals.failures is None:
        return []
    promised = totals.successes + totals.failures + totals.errors
    return checks.missing_trials(path, promised, len(rows)) or checks.disagreement(
        path, "number of successes", totals.successes, sum(row.success for row in rows)
    )


READER = Reader(_knows, each_file(_read))
