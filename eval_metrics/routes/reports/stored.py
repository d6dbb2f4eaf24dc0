"""Read a saved report. Only the keys that every release has written are required."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.routes.golden.labels import as_label, read_label
from eval_metrics.routes.reports.report import Report

ReportOrPath = Report[Any, Any] | StrPath

_VERDICT_KEYS = {"routing_only": "matched", "answers": "passed"}


@dataclass(frozen=True, slots=True)
class Outcome:
    expected_route: str
    actual_route: str | None
    right: bool


@dataclass(frozen=True)
class StoredReport:
    """The scored questions of a report, by id."""

    scope: str
    mode: str | None
    outcomes: dict[str, Outcome]


def read_report(given: ReportOrPath) -> StoredReport:
    source, content = (
        ("report", given.to_dict()) if isinstance(given, Report) else (given, read_json(given))
    )
    if not isinstance(content, dict) or "results" not in content:
        raise InputError(
            f"{source}: is not a report, as it has no results. Name a file that --output wrote."
        )
    report = Section(content, source)
    report.require_version(1)
    scope = report.choice("evaluation_scope", _VERDICT_KEYS, "routing_only")
    verdict, outcomes = _VERDICT_KEYS[scope], {}
    for result in report.sections("results"):
        if scope == "answers" and verdict not in result:
            continue
        if (identifier := read_label(result, "id")) in outcomes:
            raise result.error("id", f"{quoted(identifier)} is repeated. Write the report again.")
        outcomes[identifier] = Outcome(
            read_label(result, "expected_route"),
            as_label(result.content.get("actual_route")),
            result.boolean(verdict),
        )
    return StoredReport(scope, report.text("mode", None), outcomes)
