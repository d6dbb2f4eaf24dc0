"""The least that each job could cost: floors.py NAME, in the input's folder."""

import sys


def harbor():
    """Parse each trial's file."""
    import json
    from pathlib import Path

    for trial in Path("job").glob("*/result.json"):
        json.loads(trial.read_bytes())


def figures():
    """Import Matplotlib, and save the report's figures, which are ready made."""
    import io
    import pickle

    import matplotlib

    with open("figures.pickle", "rb") as file:
        for settings, figure in pickle.load(file):
            with matplotlib.rc_context(settings):
                drawn = pickle.loads(figure)
                for suffix in ("pdf", "svg", "png"):
                    drawn.savefig(io.BytesIO(), format=suffix)


def policies():
    """One pass of csv.DictReader, and a call of each built-in policy on each row."""
    import csv

    from eval_metrics.policies.logs.catalog import read_catalog
    from eval_metrics.policies.replay.built_in import built_in_policies

    routes = list(built_in_policies(read_catalog()).values())
    with open("log.csv", newline="") as log:
        for row in csv.DictReader(log):
            tools, approved = row["available_tools"].split("|"), row["approval_granted"] == "True"
            for route in routes:
                route(row["user_query"], row["intent"], tools, {"approval_granted": approved})


def golden():
    """Load the golden set, and call the router on each question."""
    import json
    import runpy

    route = runpy.run_path("router.py")["route"]
    with open("golden.json") as file:
        print(
            sum(
                route(q["question"], {}) == q["expected_route"]
                for q in json.load(file)["questions"]
            )
        )


if __name__ == "__main__":
    {job.__name__: job for job in (harbor, figures, policies, golden)}[sys.argv[1]]()
