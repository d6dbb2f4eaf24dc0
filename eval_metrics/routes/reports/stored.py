"""Read a saved report. Only the keys that every release has written are required."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.files.user_code import FinishedRun, Receipt
from eval_metrics.files.user_code.usage import read_usage
from eval_metrics.routes.golden.labels import as_label, folded, read_label, read_labels
from eval_metrics.routes.reports.report import ScoredReport

ReportOrPath = ScoredReport[Any, Any] | StrPath

_VERDICT_KEYS = {"routing_only": "matched", "answers": "passed"}


@dataclass(frozen=True, slots=True)
class StoredResult:
    """One scored question of a report. Reports of the first release have no digests."""

    expected_route: str
    accepted_routes: frozenset[str]
    actual_route: str | None
    right: bool
    errored: bool
    question_digest: str | None
    checks_digest: str | None


@dataclass(frozen=True)
class StoredReport:
    """The scored questions of a report, by id."""

    scope: str
    mode: str | None
    results: dict[str, StoredResult]


def read_report(given: ReportOrPath) -> StoredReport:
    source, content = (
        ("report", given.to_dict())
        if isinstance(given, ScoredReport)
        else (given, read_json(given))
    )
    if not isinstance(content, dict) or "results" not in content:
        raise InputError(
            f"{source}: is not a report, as it has no results. Name a file that --output wrote."
        )
    report = Section(content, source)
    report.require_version(1)
    scope = report.choice("evaluation_scope", _VERDICT_KEYS, "routing_only")
    verdict, results = _VERDICT_KEYS[scope], {}
    for result in report.sections("results"):
        if scope == "answers" and verdict not in result:
            continue
        if (identifier := read_label(result, "id")) in results:
            raise result.error("id", f"{quoted(identifier)} is repeated. Write the report again.")
        expected = read_label(result, "expected_route")
        results[identifier] = StoredResult(
            expected,
            frozenset(map(folded, read_labels(result, "accepted_routes") or [expected])),
            as_label(result.content.get("actual_route")),
            result.boolean(verdict),
            "error" in result,
            result.text("question_digest", None),
            result.text("checks_digest", None),
        )
    return StoredReport(scope, report.text("mode", None), results)


def call_key(identifier: str, question_digest: str, checks_digest: str | None) -> str:
    return repr((identifier, question_digest, checks_digest))


def finished_calls(path: StrPath) -> FinishedRun | None:
    """The answered calls of a saved report, for resuming. A result serves as its call's value."""
    content = read_json(path)
    if not isinstance(content, dict) or not content.get("code"):
        return None
    report = Section(content, path)
    code, files = report.section("code"), report.section("code").section("files")
    receipt = Receipt(code.text("digest"), {file: files.text(file) for file in files.content})
    finished = FinishedRun(receipt, {})
    for result in report.sections("results"):
        if "latency_ms" in result:
            digests = result.text("question_digest"), result.text("checks_digest", None)
            seconds = result.number("latency_ms") / 1000
            key = call_key(result.text("id"), *digests)
            finished.calls[key] = result.content, seconds, read_usage(result.content)
    return finished
