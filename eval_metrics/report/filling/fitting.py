"""Fit an item to the runs that there are: its fields, its parts and its placeholders."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from eval_metrics.analysis.comparison import STRATA_FIELDS
from eval_metrics.analysis.comparison.pairing import as_spelt
from eval_metrics.analysis.defaults import EXPERIMENT_FIELDS
from eval_metrics.columns.columns import Array
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.files.section import Section
from eval_metrics.files.values import read_number
from eval_metrics.report.exhibits.exhibit import CannotFillError, NotApplicableError
from eval_metrics.report.filling.counting import all_groups
from eval_metrics.report.layout.items import TRIALS, Item, Panel
from eval_metrics.report.layout.keys import LEADER, TASK, at_key
from eval_metrics.report.layout.style import Style

MAX_PARTS = 500


class Part(NamedTuple):
    """The runs of one part of an item, with their values of the fields that split it."""

    values: dict[str, str]
    runs: Array


def fields_to_read(item: Item) -> list[str]:
    return [*(name for name in item.fields if name != TASK), *EXPERIMENT_FIELDS, *STRATA_FIELDS]


def fitted(study: Study, item: Item, selected: Array) -> Item:
    """The item without the fields that no selected run records, if it can do without them.

    The values that it names get the spelling that the runs have.
    """
    item = _with_task_field(study, item)
    values = {
        name: _values(study, item, selected, section, key, name)
        for section, key, name in _named_fields(item)
    }
    if not selected.any() and item.needs_runs:
        matching = f" matches {item.condition.fragment}" if item.condition else " was read"
        raise CannotFillError(f"No run{matching}.")

    def recorded(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if values[name] != [""])

    group_by = recorded(item.group_by)
    if item.optional and item.group_by and not group_by:
        raise NotApplicableError(f"No selected run records {' or '.join(item.group_by)}.")
    if item.optional and item.columns_by and all(len(values[n]) < 2 for n in item.row_fields):
        raise NotApplicableError(
            f"The selected runs have only one {' and '.join(item.row_fields)}."
        )
    if item.balanced and len(group_by) > 1:
        group_by = tuple(n for n in group_by if n not in EXPERIMENT_FIELDS or len(values[n]) > 1)
    return replace(
        item,
        group_by=item.group_by if item.baseline is not None else group_by,
        columns_by=recorded(item.columns_by),
        split_by=recorded(item.split_by),
        within=None if item.within is None else recorded(item.within),
        panels=[_fitted_panel(study, panel, values) for panel in item.panels],
        baseline=_baseline(study, item, values),
        targets=_targets(study, item, values),
        style=_fitted_style(study, item.style, recorded(tuple(values))),
    )


def parts_of(study: Study, item: Item, selected: Array) -> list[Part]:
    """A balanced item is also split by experiment and dataset, unless it shows them."""
    if not selected.any():
        return [Part({}, selected)]
    fields = list(item.split_by)
    if item.balanced:
        shown = {name for panel in item.panels for name in item.key_fields(panel)}
        fields += [name for name in EXPERIMENT_FIELDS if name not in {*fields, *shown}]
    cohorts = all_groups(study, selected, fields)
    if len(cohorts) > MAX_PARTS:
        raise item.source.error("split_by", f"makes over {MAX_PARTS} parts. Use group_by instead.")
    in_order = sorted(enumerate(cohorts.keys), key=lambda pair: item.style.rank(pair[1]))
    return [Part(dict(zip(fields, key, strict=True)), cohorts.of_run == at) for at, key in in_order]


def _with_task_field(study: Study, item: Item) -> Item:
    if TASK not in (*item.group_by, *item.columns_by):
        return item
    if not study.tasks.fields:
        raise CannotFillError("The runs name no task.")

    def resolved(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(each for n in names for each in (study.tasks.fields if n == TASK else [n]))

    return replace(item, group_by=resolved(item.group_by), columns_by=resolved(item.columns_by))


def _named_fields(item: Item) -> list[tuple[Section, str, str]]:
    """Each field, with the section and the key that name it."""
    keys = {
        "split_by": item.split_by,
        "group_by": item.group_by,
        "columns_by": item.columns_by,
        "within": item.within or (),
    }
    named = [(item.source, key, name) for key, names in keys.items() for name in names]
    for panel in item.panels:
        named += [(panel.source, "x" if n == panel.x else "series_by", n) for n in panel.fields]
    return named


def _values(
    study: Study, item: Item, selected: Array, source: Section, key: str, name: str
) -> list[str]:
    try:
        with at_key(source, key):
            return [value for (value,) in study.cohorts(selected, [name]).keys]
    except InputError:
        if key not in ("series_by", "x") and name in study.registry.schema.types:
            return [""]  # another pack's field, which these runs do not record
        if item.optional and name not in study.evidence.fields:
            raise NotApplicableError(f"No input has the field {name}.") from None
        raise


def _fitted_panel(study: Study, panel: Panel, values: dict[str, list[str]]) -> Panel:
    if panel.x is not None and panel.x != TRIALS:
        for value in values[panel.x]:
            if read_number(value) is None:
                raise panel.source.error(
                    "x",
                    f"some runs have {panel.x} {quoted(value)}, which is no number. "
                    'Leave them out with a filter, or use kind = "dots".',
                )
    series = as_spelt(study, panel.series_by[0], panel.series) if panel.series else []
    return replace(panel, series=series)


def _fitted_style(study: Study, style: Style, fields: Iterable[str]) -> Style:
    labels, order = dict(style.labels), [[value] for value in style.order]
    for name in fields:
        # A label for one field comes before a label for any.
        keys = sorted(style.labels, key=lambda key: not key.startswith(f"{name}."))
        written = [key.removeprefix(f"{name}.") for key in keys]
        spelt = as_spelt(study, name, [*written, *style.order])
        for key, value, found in zip(keys, written, spelt, strict=False):
            if found != value and found not in style.labels:
                labels.setdefault(f"{name}.{found}", style.labels[key])
        for spellings, found in zip(order, spelt[len(keys) :], strict=True):
            spellings.append(found)
    return replace(style, labels=labels, order=list(dict.fromkeys(chain(*order))))


def _targets(
    study: Study, item: Item, values: dict[str, list[str]]
) -> dict[str, list[MetricColumn]]:
    if not item.targets or values[item.group_by[0]] == [""]:
        return item.targets
    names = as_spelt(study, item.group_by[0], item.targets)
    return dict(zip(names, item.targets.values(), strict=True))


def _baseline(study: Study, item: Item, values: dict[str, list[str]]) -> str | None:
    if item.baseline is None or item.baseline == LEADER:
        return item.baseline
    [by], baseline = item.group_by, item.baseline
    if values[by] != [""]:
        [baseline] = as_spelt(study, by, [baseline])
    if baseline not in values[by]:
        problem = (
            f"No selected run has {by} {quoted(baseline)}, so the layout needs "
            f"another baseline. {suggestion(baseline, filter(None, values[by]))}"
        )
        raise CannotFillError(problem) if item.optional else item.source.error("baseline", problem)
    return baseline
