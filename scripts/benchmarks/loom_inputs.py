"""Synthetic inputs in Loom's formats."""

import pickle
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import patch

import matplotlib

from eval_metrics import report
from eval_metrics.loom.demo import campaign_files
from eval_metrics.loom.demo.database import create_tables, insert
from eval_metrics.loom.demo.references import reference_files
from eval_metrics.loom.demo.simulation import simulate

# A campaign has these runs besides those of its matrix.
_RUNS_OF_E4 = 140


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def plain(runs, folder):
    """Only runs and routing decisions, as the extractor that we replace reads."""
    with closing(sqlite3.connect(folder / "observer.db")) as database:
        create_tables(database)
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for table in {name for (name,) in tables} - {"runs", "route_reasons"}:
            database.execute(f"DROP TABLE {table}")
        rows = ([("runs", run.fields()), *run.routing()] for run in simulate(runs, seed=runs))
        insert(database, (row for of_run in rows for row in of_run))


def full(runs, folder, at_a_time=1):
    """One database with every table and every optional field filled."""
    write(folder, reference_files())
    with closing(sqlite3.connect(folder / "observer.db")) as database:
        create_tables(database)
        for column in next(simulate(1)).annotations():
            database.execute(f"ALTER TABLE runs ADD {column}")
        rows = (
            [("runs", run.fields() | run.annotations()), *run.telemetry()]
            for run in simulate(runs, overlapping=at_a_time, seed=runs)
        )
        insert(database, (row for of_run in rows for row in of_run))


def overlapping(runs, folder):
    full(runs, folder, at_a_time=50)


def campaign(runs, folder):
    """A database and a CSV for each run; their report; and its figures, for the baseline."""
    write(folder, campaign_files(runs - _RUNS_OF_E4))
    drawn = {}

    def keep(figure, _):
        settings = {key: value for key, value in matplotlib.rcParams.items() if key != "backend"}
        drawn[figure] = settings, pickle.dumps(figure)
        return b""

    inputs = {
        "observer_db": folder / "dbs",
        "runs": [folder / "runs", folder / "annotations.csv"],
        "labels": folder / "labels",
        "bench": list((folder / "bench").iterdir()),
    }
    report.build(folder / "report", **inputs)
    with (
        chdir(folder),
        patch("eval_metrics.present.fonts._scratch_folder", lambda: Path("fonts")),
        patch("eval_metrics.report.figures.drawing.saved", keep),
    ):
        report.build(folder / "undrawn", **inputs)
    write(folder, {"figures.pickle": pickle.dumps(list(drawn.values()))})
