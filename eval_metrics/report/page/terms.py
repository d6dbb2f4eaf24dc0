"""The meaning of the terms in an exhibit, to stand right under it."""

import re
from collections.abc import Iterator

from eval_metrics.present.numbers import level
from eval_metrics.present.table import Table
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.layout.items import TRIALS
from eval_metrics.report.layout.keys import family_of


class Glossary:
    """Defines a metric under each exhibit that has it, and a general term under the first."""

    def __init__(self) -> None:
        self._defined: set[str] = set()

    def terms(self, exhibit: Exhibit, table: Table) -> dict[str, str]:
        terms = {}
        for entry in exhibit.printed:
            if entry.value is not None:
                metric = entry.column.metric
                parts = (text.removesuffix(".") for text in (metric.formula, metric.caveat) if text)
                term, meaning = exhibit.quantity(entry).subject, f"{'. '.join(parts)}."
                if exhibit.item.panels[entry.panel].x == TRIALS and (
                    member := family_of(metric.name)
                ):
                    term = exhibit.item.style.family_label(member.family).replace("<k>", "k")
                    meaning = re.sub(rf"\b{member.k}\b", "k", meaning)
                terms[term] = meaning
        general = {t: text for t, text in _general(exhibit, table) if t not in self._defined}
        self._defined.update(general)
        return general | terms


def _general(exhibit: Exhibit, table: Table) -> Iterator[tuple[str, str]]:
    entries = exhibit.printed
    headings = {word for heading in table.headings for word in str(heading).split()}
    if exhibit.scope.census.tasks is not None:
        yield "Run", "One attempt by one system at one task. A task's runs are its trials."
    if any(entry.has_bounds for entry in entries):
        yield (
            f"{level(exhibit.confidence)} interval",
            "The values that the data leave plausible. Intervals made in this way hold the true "
            f"value about {level(exhibit.confidence)} of the time.",
        )
    if any(entry.cohort.errors for entry in entries) and "Errors" not in table.definitions:
        yield "Errored run", "A run that ended with no outcome, as after a crash."
    if "p50" in headings:
        yield "p50", "The median: half of the values are at or below it."
    if "p95" in headings:
        yield "p95", "The value that 95% of the values are at or below."
    if "p" in headings:
        yield (
            "Adjusted p",
            "How often chance alone would give so large a difference, after Holm's adjustment.",
        )
    if any(entry.compared or entry.ranks for entry in entries):
        yield (
            "Holm's adjustment",
            "It raises each p for the number of comparisons, so that making many of them does not "
            "show a difference by luck.",
        )
        yield (
            "Shown",
            "Too large to put down to chance, by the adjusted p. An inconclusive difference "
            "may still be real: more tasks or runs could show it.",
        )
