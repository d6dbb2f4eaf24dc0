"""The numbers of an item that shows a sweep, which needs no runs."""

from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.engine.study import Study
from eval_metrics.engine.sweep import Swept
from eval_metrics.errors import suggestion
from eval_metrics.report.exhibits.entries import Entry, grouped
from eval_metrics.report.exhibits.exhibit import CannotFillError, Scope
from eval_metrics.report.exhibits.notes import span_text
from eval_metrics.report.filling.measuring import Measured
from eval_metrics.report.layout.items import Item
from eval_metrics.stats.kinds import COUNT

_ONLY_FOR_RUNS = ("filter", "baseline", "balanced", "unprinted", "limit")


def is_sweep(item: Item) -> bool:
    return any(isinstance(column.metric.basis, Swept) for column in item.columns)


def measure_sweep(study: Study, item: Item) -> list[Measured]:
    """A setting that the item does not vary is held at its least value, since none are pooled."""
    _check(item)
    entries, samples = [], []
    held: dict[tuple[str, str], None] = {}
    for at, panel in enumerate(item.panels):
        varied = (*item.split_by, *item.key_fields(panel))
        for column in panel.columns:
            basis = column.metric.basis
            assert isinstance(basis, Swept)
            points = basis.points(study.evidence)
            if not points:
                raise CannotFillError("No --bench file is a sweep.")
            least = dict(zip(basis.fields, min(points, key=_as_numbers), strict=True))
            fixed = {name: value for name, value in least.items() if name not in varied}
            held |= dict.fromkeys(fixed.items())
            for setting, figures in points.items():
                values = dict(zip(basis.fields, setting, strict=True))
                is_in_series = not panel.series or values[panel.series_by[0]] in panel.series
                if is_in_series and fixed.items() <= values.items():
                    estimate = Estimate(figures.get(column.key), None, 0)
                    if not figures[COUNT]:
                        estimate = Estimate(None, Null(Reason.DENOMINATOR_ZERO), 0)
                    elif estimate.value is None:
                        null = Null(Reason.UPSTREAM_MISSING, (basis.cause(study.evidence),))
                        estimate = Estimate(None, null, 0)
                    else:
                        samples.append(int(figures[COUNT]))
                    entries.append(Entry(values, column, at, estimate))
    remarks = [f"Samples per value: {span_text(samples)}."] if samples else []
    if held:
        style = item.style
        settings = (f"{style.field_label(n).lower()} {style.value_label(n, v)}" for n, v in held)
        remarks.append(f"Unless varied: {', '.join(settings)}.")
    parts = grouped(entries, lambda entry: entry.key(item.split_by))
    return [
        Measured(item, parts[key], Scope(remarks=tuple(remarks)))
        for key in sorted(parts, key=item.style.rank)
    ]


def _as_numbers(setting: tuple[str, ...]) -> list[float]:
    return list(map(float, setting))


def _check(item: Item) -> None:
    source = item.source
    for key in _ONLY_FOR_RUNS:
        if key in source:
            raise source.error(key, "is about runs, and a sweep has none. Remove this key.")
    bases = [column.metric.basis for column in item.columns]
    sweeps = [basis for basis in bases if isinstance(basis, Swept)]
    if len(sweeps) < len(bases) or item.placeholders:
        raise source.error("metrics", "mixes a sweep with other numbers. Give each its own item.")
    for name in item.fields:
        if name not in sweeps[0].fields:
            remedy = suggestion(name, sweeps[0].fields)
            raise source.error("", f"names {name}, which the sweep does not vary. {remedy}")
