"""What there is to say about Loom's runs and telemetry, once each row has its owner."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.errors import counted, listed, quoted, suggestion
from eval_metrics.loom.campaign import Campaign, Tables, lacking
from eval_metrics.loom.facts import has_window
from eval_metrics.loom.observer.files import DatabaseFile
from eval_metrics.loom.observer.ownership import Ownership
from eval_metrics.loom.observer.rows import NOBODY
from eval_metrics.loom.observer.tables import TELEMETRY
from eval_metrics.loom.schema import FAILURE_CATEGORIES
from eval_metrics.notices import Notice
from eval_metrics.runs.runs import Runs, backwards_notices


def campaign_notices(
    campaign: Campaign, files: Sequence[DatabaseFile], tables: Tables
) -> list[Notice]:
    return [
        *_window_notices(campaign.runs),
        *_category_notices(campaign.runs),
        *_database_notices(campaign, files, tables),
        *_ownership_notices(campaign),
    ]


def _window_notices(runs: Runs) -> list[Notice]:
    if "WINDOW_END" not in runs.columns:
        return []
    edges = runs.columns["WINDOW_START"].recorded & runs.columns["WINDOW_END"].recorded
    return backwards_notices(runs.ids(edges & ~has_window(runs)))


def _category_notices(runs: Runs) -> list[Notice]:
    if "failure_category" not in runs.columns:
        return []
    categories = runs.text("failure_category").blank_missing()
    unknown = sorted(set(categories.take(~categories.is_in(FAILURE_CATEGORIES)).tolist()))
    if not unknown:
        return []
    message = (
        f"Loom has no failure_category {listed(map(quoted, unknown))}, so none "
        f"counts as a wrong context. {suggestion(unknown[0], FAILURE_CATEGORIES[1:])}"
    )
    return [Notice("runs.unknown_category", message)]


def _database_notices(
    campaign: Campaign, files: Sequence[DatabaseFile], tables: Tables
) -> Iterator[Notice]:
    if empty := [file.path.name for file in files if file.is_empty]:
        message = (
            f"There is no telemetry in {counted(len(empty), 'database')} of zero bytes "
            f"({listed(empty)}). Loom's harness leaves such a file where no observer wrote."
        )
        yield Notice("database.empty", message, "info")
    missing = {
        f"{column} in {files[file].path.name}"
        for at, layout in enumerate(campaign.layouts)
        for table in tables.keys() & layout.keys()
        for column in lacking(layout, table, tables[table])
        for file in np.flatnonzero(campaign.layout_of == at).tolist()
    }
    if missing:
        message = (
            f"Metrics that read a missing column skip its database: {listed(sorted(missing))}."
        )
        yield Notice("database.missing_column", message)
    if lost := [file.path.name for file in compress(files, campaign.ownership.without_run)]:
        message = (
            f"No run is recorded for {counted(len(lost), 'database')} ({listed(lost)}). A run "
            "that crashed leaves such a file, and no number counts it. Give each such run a row "
            "with an empty outcome, or remove the file."
        )
        yield Notice("database.crashed_run", message, partial=True)


def _ownership_notices(campaign: Campaign) -> Iterator[Notice]:
    rows = dict(sorted(campaign.rows.items()))
    unowned = {name: int(np.sum(each.owner == NOBODY)) for name, each in rows.items()}
    if not (total := sum(unowned.values())):
        return
    by_table = ", ".join(f"{name} {count:,}" for name, count in unowned.items() if count)
    message = (
        f"No run owns {counted(total, 'row')} ({by_table}). Each has an unknown run_id, or a time "
        "that is unreadable or in no run's window."
    )
    yield Notice("rows.unowned", message)


def unknown_run_notices(ownership: Ownership, tables: Mapping[str, Built]) -> list[Notice]:
    """Whatever the metric, a row of an unknown run shows that a run may be missing."""
    with_ids = (built for name, built in tables.items() if TELEMETRY[name].has_run_id)
    unknown = sorted({run_id for built in with_ids for run_id in ownership.unknown_ids(built)})
    message = (
        f"The telemetry names {counted(len(unknown), 'run')} that no other input knows "
        f"({listed(map(quoted, unknown))}), so no number counts them. Correct each run_id, or "
        "give the run a row, with an empty outcome if it crashed."
    )
    return [Notice("rows.unknown_run", message, partial=True)] if unknown else []
