"""The `routes` results for people. The verdict comes last, where a terminal leaves it in view."""

from collections.abc import Mapping, Sequence

from eval_metrics.cli.terminal import table_text
from eval_metrics.errors import counted
from eval_metrics.present.formats import Cell
from eval_metrics.routes import AnswerReport, Change, Comparison, Result, RoutingReport, Summary
from eval_metrics.stats.classification import Calibration, Tally
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval

MOST_ROWS = 10
NO_ROUTE = "(no route)"

_SCORE_COLUMNS = ("Precision", "Recall", "F1", "Accuracy", "Mean confidence")


def routing_view(report: RoutingReport, verbose: bool) -> str:
    summary, most = report.summary, None if verbose else MOST_ROWS
    has_sources = any(summary.by_source)
    return _joined(
        _questions(report.results, has_sources) if verbose else "",
        _calibration(summary.calibration) if summary.calibration else "",
        _tallies("Matches by source", "Source", summary.by_source, most) if has_sources else "",
        _routes(summary, most),
        _confusions(summary, most),
        _routing_verdict(report),
    )


def answers_view(report: AnswerReport, verbose: bool) -> str:
    summary, verdicts = report.summary, {True: "passed", False: "failed", None: "unscored"}
    rows = [
        (
            result.id,
            verdicts[result.passed],
            result.actual_route or "",
            result.error or ", ".join(name for name, ok in result.checks.items() if not ok),
        )
        for result in report.results
        if verbose or result.passed is False
    ]
    title, most = ("Questions", None) if verbose else ("Failed questions", MOST_ROWS)
    return _joined(
        _tallies("Checks", "Check", summary.by_check, None),
        _table(title, ("Id", "Result", "Route", "Failed on"), rows, most),
        _facts(
            {
                "Answer accuracy": _share(
                    summary.passed, summary.scored, summary.accuracy_interval
                ),
                "Unscored": f"{counted(summary.unscored, 'question')} with no checks",
            }
        ),
    )


def comparison_view(comparison: Comparison) -> str:
    what = "Answer" if comparison.evaluation_scope == "answers" else "Routing"
    return _joined(
        _changes("Fixed", comparison.fixed),
        _changes("Broke", comparison.broke),
        _facts(
            {
                f"{what} accuracy": f"{comparison.old_accuracy:.1%} to "
                f"{comparison.new_accuracy:.1%} on {counted(comparison.paired, 'paired question')}",
                "Changes": f"{len(comparison.broke):,} broke, {len(comparison.fixed):,} fixed",
                "McNemar exact": f"p = {comparison.p_value:.3g}",
            }
        ),
    )


def _routing_verdict(report: RoutingReport) -> str:
    summary = report.summary
    facts = {
        "Mode": report.mode,
        "Routing accuracy": _share(summary.matched, summary.total, summary.accuracy_interval),
        "Macro-F1": f"{summary.macro_f1:.3f} over {counted(len(summary.by_route), 'route')}",
    }
    if chain := summary.fallback_chain:
        facts["In fallback chain"] = _share(chain.matched, summary.total, chain.interval)
    if summary.contextualized:
        facts["Contextualized"] = (
            f"{summary.contextualized_matched:,} of {summary.contextualized:,} matched"
        )
    if calibration := summary.calibration:
        facts["Calibration"] = (
            f"expected error {calibration.expected_calibration_error:.3f}, "
            f"Brier score {calibration.brier_score:.3f}"
        )
    return _facts(facts)


def _questions(results: list[Result], has_sources: bool) -> str:
    header = ["Id", "Result", "Expected", "Chosen", *(["Source"] if has_sources else [])]
    rows = [
        (
            result.id,
            "match" if result.matched else "MISS",
            result.expected_route,
            result.actual_route or f"({result.error})",
            result.source,
        )[: len(header)]
        for result in results
    ]
    return _table("Questions", header, rows)


def _routes(summary: Summary, most: int | None) -> str:
    rows = [
        (route, score.expected, _score(score.precision), _score(score.recall), _score(score.f1))
        for route, score in sorted(summary.by_route.items(), key=lambda item: item[1].f1)
    ]
    header = ("Route", "N", "Precision", "Recall", "F1")
    return _table("Routes, weakest first", header, rows, most)


def _confusions(summary: Summary, most: int | None) -> str:
    rows = [
        (cell.expected_route, cell.actual_route or NO_ROUTE, cell.count)
        for cell in summary.confusion_matrix
        if cell.actual_route != cell.expected_route
    ]
    return _table("Commonest confusions", ("Expected", "Chosen", "Times"), rows, most)


def _tallies(title: str, name: str, tallies: Mapping[str, Tally], most: int | None) -> str:
    most_misses_first = sorted(tallies.items(), key=lambda item: item[1].matched - item[1].total)
    rows = [
        (key or "(none)", tally.total, tally.matched, _score(tally.share))
        for key, tally in most_misses_first
    ]
    return _table(title, (name, "Questions", "Right", "Accuracy"), rows, most)


def _calibration(calibration: Calibration) -> str:
    rows = [
        (
            f"{part.low:.1f} to {part.high:.1f}",
            part.n,
            _score(part.mean_confidence),
            _score(part.accuracy),
        )
        for part in calibration.bins
    ]
    return _table("Calibration", ("Confidence", "Questions", "Mean confidence", "Accuracy"), rows)


def _changes(title: str, changes: list[Change]) -> str:
    rows = [
        (item.id, item.expected_route, item.old_route or NO_ROUTE, item.new_route or NO_ROUTE)
        for item in changes
    ]
    return _table(title, ("Id", "Expected", "Old route", "New route"), rows)


def _table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[Cell]], most: int | None = None
) -> str:
    if most and len(rows) > most:
        title = f"{title} ({most} of {len(rows):,}; --verbose shows all)"
    return table_text(header, rows[:most], title=title, numeric=_SCORE_COLUMNS) if rows else ""


def _facts(facts: Mapping[str, str]) -> str:
    width = max(map(len, facts))
    return "".join(f"{name:<{width}}  {value}\n" for name, value in facts.items())


def _share(hits: int, total: int, interval: Interval) -> str:
    return (
        f"{hits / total:.1%} ({hits:,} of {total:,}; "
        f"{DEFAULT_CONFIDENCE:.0%} interval {interval.low:.1%} to {interval.high:.1%})"
    )


def _score(value: float | None) -> str:
    return "null" if value is None else f"{value:.3f}"


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))
