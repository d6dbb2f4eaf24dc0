"""All that a report says, from one reading of its inputs."""

from collections import defaultdict
from dataclasses import dataclass, replace

from eval_metrics.columns.filter.condition import runs_filter
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.filling import CannotFillError, Exhibit, Filled, fill
from eval_metrics.report.layout.items import Layout, read_layout
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.runs.digests import Digests


@dataclass(frozen=True)
class Contents:
    """`filled` and `skipped` go by the item's name. `digests` notes what was read."""

    layout: Layout
    runs: int
    runs_filter: str | None
    filled: dict[str, Filled]
    skipped: dict[str, str]
    warnings: list[Notice]
    digests: Digests

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for each in self.filled.values() for exhibit in each.exhibits]


def compute(sources: Sources, document: Section, progress: OnProgress | None = None) -> Contents:
    """`document` is the layout."""
    inputs = sources.inputs
    registry, condition = inputs.registry, runs_filter(sources.runs_filter)
    layout, digests = read_layout(document, registry, condition), Digests()
    study = Study(
        inputs,
        metrics_of(column for item in layout.items for column in item.columns),
        [name for item in layout.items for name in item.fields],
        [condition, *(item.condition for item in layout.items)],
        digests=digests,
        progress=progress,
    )

    filled, skipped = {}, {}
    for item in layout.items:
        try:
            filled[item.name] = fill(study, item, layout)
        except CannotFillError as reason:
            skipped[item.name] = str(reason)
    selected, filter_notices = study.select(condition)
    warnings = _warnings([*study.evidence.notices, *filter_notices], filled)
    runs = int(selected.sum())
    contents = Contents(layout, runs, sources.runs_filter, filled, skipped, warnings, digests)
    _check_names(contents.exhibits)
    return contents


def _warnings(general: list[Notice], filled: dict[str, Filled]) -> list[Notice]:
    """Each warning once, led by the names of its items unless it is about the whole campaign."""
    items: dict[Notice, dict[str, None]] = defaultdict(dict)
    for name, each in filled.items():
        for notice in each.notices:
            if notice not in general and notice.severity != "info":
                items[notice][name] = None
    return general + [
        replace(notice, message=f"{', '.join(names)}: {notice.message}")
        for notice, names in items.items()
    ]


def _check_names(exhibits: list[Exhibit]) -> None:
    named: dict[str, Exhibit] = {}
    for exhibit in exhibits:
        if (earlier := named.setdefault(exhibit.name.lower(), exhibit)) is not exhibit:
            raise exhibit.item.source.error(
                "name", f"{exhibit.name} is also made by {earlier.item.source.where}. Rename one."
            )
