"""All that a report says, from one reading of its inputs."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain

from eval_metrics.analysis.design import version_fields
from eval_metrics.columns.filter.condition import runs_filter
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import listed
from eval_metrics.files.documents import read_toml
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.exhibit import CannotFillError, Exhibit, NotApplicableError
from eval_metrics.report.filling.fitting import fields_to_read
from eval_metrics.report.filling.items import fill
from eval_metrics.report.filling.placeholders import columns_to_read
from eval_metrics.report.layout.items import Layout
from eval_metrics.report.layout.reading import read_layout
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.runs.digests import Digests

_MOST_FINDINGS = 3


@dataclass(frozen=True)
class Contents:
    """What a report holds.

    `document` is the layout as it was written. `filled` and `skipped` go by the item's name, and
    `inapplicable` names the skipped items that are for other data. `digests` notes what was read.
    """

    document: Section
    layout: Layout
    study: Study
    runs: int
    runs_filter: str | None
    filled: dict[str, list[Exhibit]]
    skipped: dict[str, str]
    inapplicable: set[str]
    warnings: list[Notice]
    digests: Digests

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for each in self.filled.values() for exhibit in each]

    @property
    def findings(self) -> list[str]:
        """The answer: who leads in the first ranked item, and the first differences beside it."""
        items = [
            found for parts in self.filled.values() if (found := [e for e in parts if e.findings])
        ]
        ranked = next((parts for parts in items if parts[0].item.baseline is None), [])
        compared = next((parts for parts in items if parts[0].item.baseline is not None), [])
        told = ranked[:_MOST_FINDINGS]
        places = [exhibit.place for exhibit in told]
        chosen = [exhibit for exhibit in compared if exhibit.place in places][:1] or compared[:1]
        for exhibit in chosen:
            told.insert(
                places.index(exhibit.place) + 1 if exhibit.place in places else len(told), exhibit
            )
        answer = [finding for exhibit in told for finding in exhibit.findings]
        if more := len(ranked[_MOST_FINDINGS:]):
            answer.append(f"The tables give the answer for {more:,} more.")
        return answer


def compute(
    sources: Sources, document: Section | None, progress: OnProgress | None = None
) -> Contents:
    """`document` is the layout. With none, it is that of the pack whose data the inputs are."""
    inputs = sources.inputs
    registry, condition = inputs.registry, runs_filter(sources.runs_filter)
    # Which pack that is shows only once the inputs are read, so they are read for all of them.
    documents = {
        pack: document or Section(read_toml(pack.layout), "the default layout")
        for pack in inputs.packs
    }
    layouts = {pack: read_layout(each, registry, condition) for pack, each in documents.items()}
    items, digests = [item for layout in layouts.values() for item in layout.items], Digests()
    study = Study(
        inputs,
        metrics_of(column for item in items for column in columns_to_read(item, registry)),
        [*(name for item in items for name in fields_to_read(item)), *version_fields(registry)],
        [condition, *(item.condition for item in items)],
        digests=digests,
        progress=progress,
    )
    document, layout = documents[study.evidence.pack], layouts[study.evidence.pack]
    selected, filter_notices = study.select(condition)

    filled, skipped, inapplicable = {}, {}, set()
    for item in layout.items:
        try:
            filled[item.name] = fill(study, item, layout)
        except CannotFillError as reason:
            skipped[item.name] = str(reason)
            if isinstance(reason, NotApplicableError):
                inapplicable.add(item.name)
    warnings = _warnings([*study.evidence.notices, *filter_notices], filled)
    runs = int(study.cohorts(selected).sizes.sum())
    contents = Contents(
        document,
        layout,
        study,
        runs,
        sources.runs_filter,
        filled,
        skipped,
        inapplicable,
        warnings,
        digests,
    )
    _check_names(contents.exhibits)
    return contents


def _warnings(general: list[Notice], filled: dict[str, list[Exhibit]]) -> list[Notice]:
    """Each warning once, led by the names of its tables and figures unless it is about all."""
    items: dict[Notice, dict[str, None]] = defaultdict(dict)
    for exhibit in chain(*filled.values()):
        for notice in exhibit.notices:
            if notice not in general and notice.severity != "info":
                items[notice][exhibit.name] = None
    return general + [
        replace(notice, message=f"{listed(names, most=6)}: {notice.message}")
        for notice, names in items.items()
    ]


def _check_names(exhibits: list[Exhibit]) -> None:
    named: dict[str, Exhibit] = {}
    for exhibit in exhibits:
        if (earlier := named.setdefault(exhibit.name.lower(), exhibit)) is not exhibit:
            raise exhibit.item.source.error(
                "name", f"{exhibit.name} is also made by {earlier.item.source.where}. Rename one."
            )
