"""An example answerer, which finds repair jobs in a synthetic table by keyword."""

import re
from typing import Any

from eval_metrics.routes.example.router import Router, contextualize

JOBS = [
    {"row_id": "J-101", "status": "open", "bike": "road", "note": "brakes squeal in the rain"},
    {"row_id": "J-102", "status": "done", "bike": "cargo", "note": "chain slips uphill"},
    {"row_id": "J-103", "status": "open", "bike": "cargo", "note": "battery drains overnight"},
    {"row_id": "J-104", "status": "waiting", "bike": "folding", "note": "hinge rattles"},
    {"row_id": "J-105", "status": "done", "bike": "road", "note": "brakes rub after a crash"},
    {"row_id": "J-106", "status": "open", "bike": "road", "note": "rear wheel wobbles"},
]


def answer(question: str, history: list[dict[str, str]]) -> dict[str, Any]:
    question = contextualize(question, history)
    route = Router().plan(question, {})["route"]
    words = set(re.findall(r"[\w-]{4,}", question.lower()))
    jobs = JOBS
    for column in ("row_id", "status", "bike", "note"):
        jobs = [job for job in jobs if words & set(job[column].lower().split())] or jobs
    if route == "count":
        text = f"Jobs that match: {len(jobs)}."
    else:
        text = " ".join(f"{job['row_id']} is {job['status']}: {job['note']}." for job in jobs)
    return {"answer": text, "route": route, "sources": jobs}
