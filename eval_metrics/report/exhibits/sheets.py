"""An exhibit's numbers as CSV: unrounded, in the engine's units and under the engine's names."""

from collections.abc import Iterator

from eval_metrics.present.formats import Scalar, csv_text
from eval_metrics.report.exhibits.entries import Census, Entry, grouped, is_sum
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.quantities import stored_unit
from eval_metrics.report.layout.items import CDF, TABLE

Record = dict[str, Scalar]


def sheet(exhibit: Exhibit) -> str:
    entries = exhibit.entries
    if exhibit.item.baseline is not None:
        return _csv([], [({}, _difference(entry)) for entry in entries])
    fields = list(dict.fromkeys(name for entry in entries for name in entry.group))
    if exhibit.kind == TABLE:
        groups = grouped(entries, lambda entry: entry.key(fields)).values()
        return _csv(fields, [(group[0].group, _group(group)) for group in groups])
    if exhibit.item.plot == CDF:
        return _csv(fields, [(entry.group, step) for entry in entries for step in _steps(entry)])
    return _csv(fields, [(entry.group, _point(entry)) for entry in entries])


def _csv(fields: list[str], records: list[tuple[dict[str, str], Record]]) -> str:
    names = list(dict.fromkeys(name for _, record in records for name in record))
    rows = ([*map(group.get, fields), *map(record.get, names)] for group, record in records)
    return csv_text([*fields, *names], rows)


def _counts(cohort: Census) -> Record:
    return {"tasks": cohort.tasks, "errors": cohort.errors, "dry_runs": cohort.dry_runs}


def _difference(entry: Entry) -> Record:
    assert entry.compared is not None
    dry_runs = entry.behind.dry_runs if entry.behind else 0
    return entry.compared.to_dict() | {"shown": entry.is_shown, "dry_runs": dry_runs}


def _group(entries: list[Entry]) -> Record:
    record: Record = {"row_count": entries[0].cohort.runs, **_counts(entries[0].cohort)}
    for entry in entries:
        name, metric, key = entry.column
        if is_sum(entry.column):
            record |= {name: entry.total, f"{name}.per_run": entry.value}
            if entry.method:
                record[f"{name}.per_run.ci_low"] = entry.low
                record[f"{name}.per_run.ci_high"] = entry.high
        else:
            record[name] = entry.value
        if key in metric.kind.estimated_keys:
            record |= {f"{name}.ci_low": entry.low, f"{name}.ci_high": entry.high}
        record[f"{name}.n"] = entry.n
    if ranks := next((entry.ranks for entry in entries if entry.ranks), None):
        record["rank_low"], record["rank_high"] = ranks
    notes = (f"{entry.column.name}: {entry.null.reason}" for entry in entries if entry.null)
    return record | {"_notes": "; ".join(notes)}


def _point(entry: Entry) -> Record:
    return {
        "metric": entry.column.name,
        "row_count": entry.cohort.runs,
        **_counts(entry.cohort),
        "value": entry.value,
        "ci_low": entry.low,
        "ci_high": entry.high,
        "n": entry.n,
        "unit": _unit(entry),
        "method": entry.method,
        "note": entry.null.reason if entry.null else None,
    }


def _steps(entry: Entry) -> Iterator[Record]:
    for at, (value, share) in enumerate(entry.steps, 1):
        yield {
            "metric": entry.column.metric.name,
            "step": at,
            "row_count": entry.cohort.runs,
            **_counts(entry.cohort),
            "value": value,
            "share": share,
            "unit": _unit(entry),
        }


def _unit(entry: Entry) -> str:
    unit = stored_unit(entry.column)
    return f"{unit} per run".strip() if is_sum(entry.column) else unit
