"""A routing report as people read it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from eval_metrics.errors import counted
from eval_metrics.present.numbers import PERCENT, NumberFormat, number, percent
from eval_metrics.present.table import Cell, Heading, Table
from eval_metrics.present.view import View
from eval_metrics.routes.reports.views import (
    NO_ROUTE,
    call_facts,
    error_sentences,
    share_text,
    shortened,
    tally_table,
    text_table,
)
from eval_metrics.routes.routing.results import RoutingResult
from eval_metrics.routes.routing.summary import RoutingSummary
from eval_metrics.routes.routing.thresholds import OperatingPoint, Threshold
from eval_metrics.stats.classification import Calibration

if TYPE_CHECKING:
    from eval_metrics.routes.routing.evaluation import RoutingReport

_SCORE = NumberFormat(3, whole=1)


def routing_view(report: "RoutingReport", verbose: bool) -> View:
    summary, confidence = report.summary, report.confidence
    accuracy = share_text(summary.matched, summary.total, summary.accuracy_interval, confidence)
    answer = [f"Routing accuracy is {accuracy}.", *error_sentences(summary.errors)]
    if summary.threshold:
        answer.append(_threshold_sentence(summary.threshold, confidence))
    tables = [_confusions(summary), _routes(summary)]
    if any(summary.by_source):
        tables.append(tally_table("Matches by source", "Source", summary.by_source))
    tables = [shortened(table, verbose) for table in tables]
    if summary.calibration and summary.accuracy_by_coverage:
        tables += [_calibration(summary.calibration), _coverage(summary.accuracy_by_coverage)]
    if verbose:
        tables.append(_questions(report.results))
    facts = {"Mode": report.mode} | _facts(summary, confidence) | call_facts(summary.calls)
    return View("Routing accuracy", answer, facts, [report.check()], tables, (), report.warnings)


def _threshold_sentence(chosen: Threshold, confidence: float) -> str:
    checked = chosen.checked_on
    accuracy = share_text(checked.matched, checked.answered, checked.accuracy_interval, confidence)
    # In full, since a rounded threshold would answer other questions.
    return (
        f"A confidence of at least {chosen.threshold} reaches the target of "
        f"{percent(chosen.target_accuracy)} on one half of the questions. On the other half it "
        f"answers {percent(checked.coverage)} of them, with an accuracy of {accuracy}."
    )


def _facts(summary: RoutingSummary, confidence: float) -> dict[str, str]:
    routes = counted(len(summary.by_route), "route")
    facts = {"Macro-F1": f"{_SCORE.text(summary.macro_f1)} over {routes}"}
    if summary.abstained:
        answered = summary.answered
        facts["Abstained"] = share_text(summary.abstained, summary.total, None, confidence)
        facts["When it answers"] = share_text(answered.matched, answered.total, None, confidence)
    if chain := summary.fallback_chain:
        facts["In fallback chain"] = share_text(
            chain.matched, summary.total, chain.interval, confidence
        )
    if summary.contextualized:
        facts["Contextualized"] = (
            f"{summary.contextualized_matched:,} of {summary.contextualized:,} matched"
        )
    if calibration := summary.calibration:
        facts["Calibration"] = (
            f"expected error {_SCORE.text(calibration.expected_calibration_error)}, "
            f"Brier score {_SCORE.text(calibration.brier_score)}"
        )
    return facts


def _confusions(summary: RoutingSummary) -> Table:
    rows: list[Sequence[str | int]] = [
        (cell.expected_route, cell.actual_route or NO_ROUTE, cell.count)
        for cell in summary.confusion_matrix
        if cell.actual_route != cell.expected_route
    ]
    return Table.of(("Expected", "Chosen", "Times"), rows, labels=2, title="Commonest confusions")


def _routes(summary: RoutingSummary) -> Table:
    headings = (
        "Route",
        Heading("Asked", definition="The number of questions that expect the route."),
        Heading("Precision", definition="How often the route was right when it was chosen."),
        Heading("Recall", definition="How often the route was chosen when it was expected."),
        Heading("F1", definition="The harmonic mean of precision and recall."),
    )
    rows: list[Sequence[Cell | str | int]] = [
        (route, score.expected, *map(_SCORE.cell, (score.precision, score.recall, score.f1)))
        for route, score in sorted(summary.by_route.items(), key=lambda item: item[1].f1)
    ]
    return Table.of(headings, rows, title="Routes, weakest first")


def _calibration(calibration: Calibration) -> Table:
    rows: list[Sequence[Cell | str | int]] = [
        (
            f"{number(part.low)} to {number(part.high)}",
            part.n,
            PERCENT.cell(part.mean_confidence),
            PERCENT.cell(part.accuracy),
        )
        for part in calibration.bins
    ]
    headings = ("Confidence", "Questions", "Mean confidence", "Accuracy")
    return Table.of(headings, rows, title="Calibration")


def _coverage(points: list[OperatingPoint]) -> Table:
    rows: list[Sequence[Cell | str | int]] = [
        (
            number(point.threshold, 6),
            point.answered,
            PERCENT.cell(point.coverage),
            PERCENT.cell(point.accuracy),
        )
        for point in points
    ]
    coverage = Heading("Coverage", definition="The share of all questions that are answered.")
    headings = ("Confidence at least", "Answered", coverage, "Accuracy")
    return Table.of(headings, rows, title="Accuracy against coverage")


def _questions(results: list[RoutingResult]) -> Table:
    rows = [
        (
            result.id,
            "match" if result.matched else "MISS",
            " or ".join(result.accepted_routes),
            result.actual_route or f"({result.error or 'abstained'})",
            result.source,
        )
        for result in results
    ]
    table = text_table("Questions", ("Id", "Result", "Expected", "Chosen", "Source"), rows)
    return table if any(result.source for result in results) else table.with_columns(range(4))
