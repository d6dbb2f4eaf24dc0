from eval_metrics import extract
from eval_metrics.loom.demo.simulation import simulate


def test_two_threads_give_what_one_does(database, monkeypatch):
    runs = simulate(60, overlapping=3)
    path = database(*(row for run in runs for row in [("runs", run.fields()), *run.telemetry()]))
    alone = extract(observer_db=path, group_by="workload_id", intervals=True).to_json()
    monkeypatch.setattr("eval_metrics.engine.study.THREADS_FROM_RUNS", 0)
    assert extract(observer_db=path, group_by="workload_id", intervals=True).to_json() == alone
