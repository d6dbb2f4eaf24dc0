"""Fill a layout's items from the runs, or say why one cannot be filled."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from eval_metrics.analysis.comparison import Comparison
from eval_metrics.analysis.extraction import Extraction
from eval_metrics.columns.columns import Array
from eval_metrics.engine.study import Study
from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.present.formats import printable
from eval_metrics.report.exhibits.cells import Cell, compared_cells, extracted_cells
from eval_metrics.report.exhibits.quantities import Quantity, quantities_of
from eval_metrics.report.layout.items import FIGURE, Item, Layout, blaming_key

MAX_PARTS = 500
MAX_POINTS = 150


class CannotFillError(Exception):
    """The inputs have nothing for an item. The message is the reason."""


@dataclass(frozen=True)
class Exhibit:
    """A table or figure, or one part of a split one. `cells` are in the order of its rows."""

    item: Item
    name: str
    caption: str
    confidence: float
    synthetic: bool
    cells: list[Cell]
    quantities: dict[str, Quantity]

    @property
    def stem(self) -> str:
        """The path of its files in the report, but for the suffix."""
        return f"{self.item.kind}s/{self.name}"

    @property
    def level(self) -> str:
        return f"{self.confidence * 100:g}%"

    def quantity(self, cell: Cell) -> Quantity:
        return self.quantities[cell.column.name]


@dataclass(frozen=True)
class Filled:
    """What became of an item. `null_causes` says what its nulls are waiting for."""

    exhibits: list[Exhibit]
    null_causes: list[str]
    notices: list[Notice]


def fill(study: Study, item: Item, layout: Layout) -> Filled:
    item = _fitted(study, item)
    results: list[Extraction | Comparison] = []
    if item.baseline is None:
        cells = []
        for at in range(len(item.panels)):
            found, extraction = extracted_cells(study, item, at, layout.confidence)
            cells += found
            results.append(extraction)
    else:
        cells, comparison = compared_cells(study, item, item.baseline, layout.confidence)
        results.append(comparison)
    causes = list(dict.fromkeys(cause for result in results for cause in result.null_causes))
    if all(cell.value is None for cell in cells):
        raise CannotFillError(f"It has no values: {'; '.join(causes) or 'nothing to count'}.")
    notices = [notice for result in results for notice in result.warnings]
    return Filled(_parts(item, cells, layout), causes, notices)


def _fitted(study: Study, item: Item) -> Item:
    """The item without the fields that no selected run records, if it can do without them."""
    selected, _ = study.select(item.condition)
    keys = {"split_by": item.split_by, "group_by": item.group_by, "within": item.within}
    named = [(item.source, key, name) for key, names in keys.items() for name in names]
    named += [(p.source, "series_by", name) for p in item.panels for name in p.series_by]
    values = {name: _values(study, item, selected, where, key, name) for where, key, name in named}
    if not selected.any():
        matching = f" matches {item.condition.fragment}" if item.condition else " was read"
        raise CannotFillError(f"No run{matching}.")
    if item.baseline is not None:
        _check_baseline(item, item.baseline, values[item.group_by[0]])
    group_by = tuple(name for name in item.group_by if values[name] != [""])
    if item.optional and item.group_by and not group_by:
        raise CannotFillError(f"No selected run records {' or '.join(item.group_by)}.")
    if len(study.cohorts(selected, item.split_by)) > MAX_PARTS:
        raise item.source.error("split_by", f"makes over {MAX_PARTS} parts. Use group_by instead.")
    return replace(
        item,
        group_by=group_by,
        split_by=tuple(name for name in item.split_by if values[name] != [""]),
    )


def _values(
    study: Study, item: Item, selected: Array, source: Section, key: str, name: str
) -> list[str]:
    try:
        with blaming_key(source, key):
            return [value for (value,) in study.cohorts(selected, [name]).keys]
    except InputError:
        if item.optional and name not in study.campaign.fields():
            raise CannotFillError(f"No input has the field {name}.") from None
        raise


def _check_baseline(item: Item, baseline: str, values: list[str]) -> None:
    if baseline not in values:
        problem = (
            f"No selected run has {item.group_by[0]} {quoted(baseline)}, so the layout needs "
            f"another baseline. {suggestion(baseline, filter(None, values))}"
        )
        raise CannotFillError(problem) if item.optional else item.source.error("baseline", problem)
    if len(values) == 1:
        raise CannotFillError(f"Every selected run is of the baseline, {quoted(baseline)}.")


def _parts(item: Item, cells: list[Cell], layout: Layout) -> list[Exhibit]:
    style, quantities = item.style, quantities_of(cells, item.style)
    parts = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: style.rank(cell.key(item.split_by + item.group_by))):
        metric = [cell.column.metric.name] * item.split_metrics
        parts[*cell.key(item.split_by), *metric].append(cell)
    if item.kind == FIGURE and (points := max(map(len, parts.values()))) > MAX_POINTS:
        raise CannotFillError(
            f"It has {points:,} points, and a figure takes up to {MAX_POINTS}. "
            "Filter it, split it, or make it a table."
        )
    exhibits = []
    for name, part in zip(_file_names(item.name, list(parts)), parts.values(), strict=True):
        which = [
            f"{style.field_label(field)}: {style.value_label(field, part[0].group[field])}."
            for field in item.split_by
        ]
        metric = [f"{quantities[part[0].column.name].subject}."] * item.split_metrics
        sentences = [*metric, printable(item.caption), *which, "Synthetic data." * layout.synthetic]
        caption = " ".join(filter(None, sentences))
        exhibits.append(
            Exhibit(item, name, caption, layout.confidence, layout.synthetic, part, quantities)
        )
    return exhibits


def _file_names(name: str, keys: Sequence[tuple[str, ...]]) -> list[str]:
    """A name for each part. One that does not spell its values out gets their digest as well."""
    spelt = ["-".join(filter(None, [name, *key])) for key in keys]
    safe = [re.sub(r"[^A-Za-z0-9_-]+", "_", each)[:100] for each in spelt]
    uses = Counter(each.lower() for each in safe)
    return [
        short
        if short == full and uses[short.lower()] == 1
        else f"{short}-{sha256(ascii(key).encode()).hexdigest()[:8]}"
        for key, full, short in zip(keys, spelt, safe, strict=True)
    ]
