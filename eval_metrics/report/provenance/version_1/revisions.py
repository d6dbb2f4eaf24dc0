"""Why today's methods give a cell of a version 1 report differently. No old method is kept."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath

from eval_metrics.columns.filter.labels import comparable
from eval_metrics.files.section import Section
from eval_metrics.report.provenance.mismatches import Mismatch, Sheet, SheetRow
from eval_metrics.report.provenance.version_1.inputs import columns_by_metric

ERRORS = "A run that errored now counts as a run that did not pass. It used to be left out."
DRY_RUNS = "Dry runs are now left out, since they are not measurements."
INTERVALS = (
    "Intervals now take the task as their unit where tasks are a sample, and those of values "
    "within 0 to 1 stay within 0 to 1."
)
COMPARISONS = (
    "Comparisons are now paired by task, keep experiments, kinds of fault and stages apart, and "
    "have corrected tests."
)
TELEMETRY = (
    "Telemetry now counts only where it was being recorded, where its rows have an owner, and "
    "where its values are known ones."
)
READING = (
    "Files are now read more exactly: NA and its like are empty, stand-in values are no "
    "measurements, letter case is ignored, numbers are compared as numbers, and the names of "
    "Loom's files fill in what no source records."
)
MERGED = "Values that differ only in letter case now make one group."
SECOND_HEADER = "The rows after a second header, in another order, are now read by that header."
OTHER_RUNS = (
    "The layout now gives other tables and figures: errored runs count, dry runs do not, and the "
    "names of Loom's files fill in the experiment and the configuration."
)
REFUSED = "These inputs are now refused, so their numbers cannot be made again."

_DIGEST = re.compile(r"-[0-9a-f]{8}(?=\.csv$)")
_BOUNDS = ("ci_low", "ci_high")
_PLAIN_METRIC = "TaskSuccessRate"


def reason_for(mismatch: Mismatch, own_metrics: Mapping[str, Section]) -> str | None:
    """The correction that bears on this cell, or None if none does."""
    before, now = mismatch.stored_row, mismatch.row
    last = mismatch.column.rpartition(".")[2]
    metric = (before.get("metric") or now.get("metric") or mismatch.column).partition(".")[0]
    if _is_counted(now.get("errors")) or _is_counted(now.get("baseline_errors")):
        return ERRORS
    if _is_counted(before.get("dry_runs")):
        return DRY_RUNS
    if last in _BOUNDS and not _has_moved(mismatch):
        return INTERVALS
    is_telemetry = bool(columns_by_metric().get(metric, {}).keys() - {"runs", "labels"})
    is_comparison = "baseline_value" in (before or now)
    if is_telemetry and (not is_comparison or _has_moved(mismatch)):
        return TELEMETRY
    if is_comparison:
        return COMPARISONS
    if _is_plain(metric, own_metrics) and _has_the_same_runs(mismatch):
        return None
    return READING


def merged_rows(stored: Sheet) -> Callable[[Mismatch], bool]:
    """Tells whether a mismatch is in one of several stored rows that are now one."""
    fields = stored.key_columns

    def folded(row: SheetRow) -> tuple[str, ...]:
        return tuple(comparable(name, row.get(name, "")) for name in fields)

    uses = Counter(map(folded, stored.by_key(fields).values()))
    return lambda mismatch: uses[folded(mismatch.stored_row or mismatch.row)] > 1


def reason_for_file(name: str, skipped: Mapping[str, str], stored: Iterable[str]) -> str:
    """Why a table or figure has come or gone. `stored` names the report's files."""
    spellings = {_DIGEST.sub("", each) for each in stored}
    if sum(each.lower() == _DIGEST.sub("", name).lower() for each in spellings) > 1:
        return MERGED
    stem = PurePosixPath(name).stem
    for item, why in skipped.items():
        if stem == item or stem.startswith(f"{item}-"):
            return f"By today's methods, {item} is skipped. {why}"
    return OTHER_RUNS


def _is_counted(count: str | None) -> bool:
    return count not in (None, "", "0")


def _is_plain(metric: str, own_metrics: Mapping[str, Section]) -> bool:
    """Whether it reads no text or time, so that the same runs must give the same value."""
    if metric in own_metrics:
        own = own_metrics[metric]
        return "where" not in own and own.text("of", "").lower() not in ("", "run_seconds")
    return metric == _PLAIN_METRIC


def _has_the_same_runs(mismatch: Mismatch) -> bool:
    return not any(map(mismatch.differs_in, ["row_count", _beside(mismatch, "n")]))


def _has_moved(mismatch: Mismatch) -> bool:
    """Whether the value that the cell belongs to has changed, or the runs behind it."""
    return any(mismatch.differs_in(_beside(mismatch, name)) for name in ("value", "n"))


def _beside(mismatch: Mismatch, name: str) -> str:
    """The column with the value or the n of the cell's number. A table's have its name in front."""
    if "metric" in mismatch.stored_row:
        return name
    number = mismatch.column
    for suffix in (*_BOUNDS, "n", "per_run"):
        number = number.removesuffix(f".{suffix}")
    return number if name == "value" else f"{number}.{name}"
