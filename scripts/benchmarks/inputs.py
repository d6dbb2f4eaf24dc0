"""Write one synthetic input for the benchmark: inputs.py SHAPE SIZE FOLDER."""

import json
import pickle
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from random import Random
from unittest.mock import patch

import matplotlib

from eval_metrics import policies, report
from eval_metrics.loom.demo import campaign_files
from eval_metrics.loom.demo.database import create_tables, insert
from eval_metrics.loom.demo.files import reference_files
from eval_metrics.loom.demo.simulation import simulate


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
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


def full(runs, folder, overlapping=1):
    """One database with every table and every optional field filled."""
    write(folder, reference_files())
    with closing(sqlite3.connect(folder / "observer.db")) as database:
        create_tables(database)
        for column in next(simulate(1)).annotations():
            database.execute(f"ALTER TABLE runs ADD {column}")
        rows = (
            [("runs", run.fields() | run.annotations()), *run.telemetry()]
            for run in simulate(runs, overlapping=overlapping, seed=runs)
        )
        insert(database, (row for of_run in rows for row in of_run))


def campaign(runs, folder):
    """A database and a CSV for each run; their report; and its figures, for the baseline."""
    write(folder, campaign_files(runs))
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
    with patch("eval_metrics.present.figures.saved", keep):
        report.build(folder / "undrawn", **inputs)
    write(folder, {"figures.pickle": pickle.dumps(list(drawn.values()))})


def golden(questions, folder):
    random = Random(questions)
    routes = [f"route-{random.randrange(77)}" for _ in range(questions)]
    entries = [
        {"id": str(n), "question": f"A synthetic question for {route}", "expected_route": route}
        for n, route in enumerate(routes)
    ]
    router = b"def route(question, metadata):\n    return question.split()[-1]\n"
    write(folder, {"golden.json": json.dumps({"questions": entries}).encode(), "router.py": router})


SHAPES = {
    "plain": plain,
    "full": full,
    "overlapping": lambda runs, folder: full(runs, folder, overlapping=50),
    "campaign": campaign,
    "log": lambda rows, folder: policies.generate_data(folder / "log.csv", rows=rows),
    "golden": golden,
}

if __name__ == "__main__":
    shape, size, folder = sys.argv[1:]
    SHAPES[shape](int(size), Path(folder))
